"""Any damaged notebook ends in a notebook fit to grade, or in a named refusal."""

import copy
import json
from pathlib import PurePath

import msgspec
import nbformat
import pytest
from courses import KERNEL, answer, asserts, essay, locked, task
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from nbgrader.nbgraderformat import MetadataValidator

from nbexact._notebooks.submission.files import MAX_DEPTH, find_notebooks, list_files
from nbexact._notebooks.submission.notes import Refusal
from nbexact._notebooks.submission.reading import read_notebook
from nbexact._notebooks.submission.repair import repair
from nbexact._notebooks.submission.template import Slot, Template

CELLS = [
    locked("setup", "base = 1"),
    nbformat.v4.new_markdown_cell("Question 1"),
    answer("a1", "# YOUR CODE"),
    asserts("t1", "assert one"),
    answer("a2", "# YOUR CODE"),
    asserts("t2", ""),
    essay("essay"),
    task("task"),
]
SLOTS = tuple(Slot(c.cell_type, c.source, c.source, f"id{n}", c.metadata, {}) for n, c in enumerate(CELLS))
TEMPLATE = Template("ps", SLOTS, {"kernelspec": KERNEL})
NOTEBOOK = json.loads(json.dumps(nbformat.v4.new_notebook(cells=CELLS, metadata={"kernelspec": KERNEL})))
for number, cell in enumerate(NOTEBOOK["cells"]):
    cell["id"] = f"id{number}"
NOTEBOOK["cells"][2]["source"], NOTEBOOK["cells"][4]["source"] = "one = 1", "two = 2"

KEYS = [
    "cells",
    "metadata",
    "nbgrader",
    "grade_id",
    "source",
    "cell_type",
    "id",
    "tags",
    "attachments",
    "name",
]
TEXT = st.sampled_from([*KEYS, "code", "a1", "t1", "id3", "image/png", "worksheets", "\ud800"]) | st.text(
    max_size=4
)
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | TEXT,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(TEXT, inner, max_size=3),
    max_leaves=6,
)
quick = settings(
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=400,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)


def repaired(tmp_path, content):
    (path := tmp_path / "ps.ipynb").write_bytes(content)
    try:
        notebook = repair(TEMPLATE, read_notebook(path)).notebook
    except Refusal as refusal:
        assert "ps.ipynb" in refusal.note.text["en"] and "ps.ipynb" in refusal.note.text["fr"]
        return None
    written = nbformat.from_dict(json.loads(msgspec.json.encode(notebook)))
    assert not list(nbformat.validator.iter_validate(written))
    MetadataValidator().validate_nb(written)
    tracked = {c.metadata.nbgrader.grade_id: c.source for c in written.cells if "nbgrader" in c.metadata}
    assert tracked.keys() == {slot.grade_id for slot in SLOTS} - {None}
    assert tracked["t1"] == "assert one"
    return written


def containers(node):
    if isinstance(node, dict | list):
        yield node
        for child in node.values() if isinstance(node, dict) else node:
            yield from containers(child)


@quick
@given(st.data())
def test_damaged_structure(tmp_path, data):
    notebook = copy.deepcopy(NOTEBOOK)
    for _ in range(data.draw(st.integers(1, 5))):
        choices = list(containers(notebook))
        node = choices[data.draw(st.integers(0, len(choices) - 1))]
        keys = list(node if isinstance(node, dict) else range(len(node)))
        if keys and data.draw(st.booleans()):
            del node[data.draw(st.sampled_from(keys))]
        elif isinstance(node, dict):
            node[data.draw(st.sampled_from(keys + KEYS))] = data.draw(JSON)
        else:
            node.append(data.draw(JSON))
    repaired(tmp_path, json.dumps(notebook).encode())


@quick
@given(st.integers(0, 2000), st.integers(0, 50), st.binary(max_size=8))
def test_damaged_bytes(tmp_path, start, length, junk):
    content = json.dumps(NOTEBOOK).encode()
    repaired(tmp_path, content[:start] + junk + content[start + length :])


@quick
@given(st.lists(st.tuples(st.integers(0, 7), st.booleans(), st.booleans()), max_size=12))
def test_no_shuffling_or_stripping_loses_a_students_code(tmp_path, picks):
    cells = [
        NOTEBOOK["cells"][index] | ({"metadata": {}} if bare else {}) | ({"id": "x"} if new else {})
        for index, bare, new in picks
    ]
    notebook = repaired(tmp_path, json.dumps(NOTEBOOK | {"cells": cells}).encode())
    own = ("one = 1", "two = 2")
    code = [cell.source for cell in notebook.cells if cell.cell_type == "code" and cell.source in own]
    assert code == [cell["source"] for cell in cells if cell["source"] in own]


def test_a_pasted_notebook_without_its_tests_gets_each_after_its_answer(tmp_path):
    cells = [{"cell_type": "code", "source": text} for text in ("one = 1", "two = 2")]
    notebook = repaired(tmp_path, json.dumps({"cells": cells}).encode())
    assert [c.source for c in notebook.cells[:5]] == ["base = 1", "one = 1", "assert one", "two = 2", ""]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_an_editors_encoding_changes_nothing(tmp_path, encoding):
    text = json.dumps(NOTEBOOK, ensure_ascii=False).replace("one = 1", "one = 'é'")
    assert repaired(tmp_path, text.encode(encoding)) == repaired(tmp_path, text.encode())


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b" \n", "empty"),
        (b"%PDF-1.7\n\xff", "pdf"),
        (b"PK\x03\x04\x14\x00\x00\x00\x08\x00" + bytes(40), "archive"),
        (b"\n<!doctype html><html>", "web_page"),
        (b"<!DOCTYPE html>\n<html>", "web_page"),
        (b'\xef\xbb\xbf{\n "cells": [', "truncated"),
        (b"{", "truncated"),
        (b"import numpy", "not_notebook"),
        (b"my answers", "not_notebook"),
    ],
)
def test_another_kind_of_file_is_called_what_it_is(tmp_path, content, cause):
    (path := tmp_path / "ps.ipynb").write_bytes(content)
    with pytest.raises(Refusal) as refused:
        read_notebook(path)
    assert refused.value.note.cause == cause


def test_a_version_3_notebook_is_converted(tmp_path):
    old = nbformat.v3.new_notebook(
        worksheets=[nbformat.v3.new_worksheet(cells=[nbformat.v3.new_code_cell("one = 1")])]
    )
    assert "one = 1" in [cell.source for cell in repaired(tmp_path, json.dumps(old).encode()).cells]


@pytest.mark.parametrize(
    ("names", "files", "expected"),
    [
        (["ps1"], ["ps1.ipynb", "ps1 (1).ipynb"], {"ps1": ["ps1.ipynb"]}),
        (["ps1"], ["Untitled.ipynb", "PS1-Copy1.ipynb"], {"ps1": ["PS1-Copy1.ipynb"]}),
        (["ps1"], ["ps1.ipynb.txt", "__MACOSX/._ps1.ipynb"], {"ps1": ["ps1.ipynb.txt"]}),
        (["ps1"], ["mine.ipynb", "lecture.ipynb"], {"ps1": ["mine.ipynb"]}),
        (["ps1", "ps10"], ["ps10 (1).ipynb"], {"ps1": [], "ps10": ["ps10 (1).ipynb"]}),
        (["a", "b"], ["a.ipynb", "other.ipynb"], {"a": ["a.ipynb"], "b": ["other.ipynb"]}),
        (["a", "b"], ["a.ipynb", "a-Copy1.ipynb"], {"a": ["a.ipynb"], "b": []}),
    ],
)
def test_renamed_notebooks_are_found(names, files, expected):
    found = find_notebooks(names, map(PurePath, files), [PurePath("lecture.ipynb")])
    assert {name: list(map(str, paths)) for name, paths in found.items()} == expected


def test_a_stray_notebook_that_could_be_either_is_not_guessed():
    found = find_notebooks(["x1", "x2"], [PurePath("work.ipynb")], [])
    assert all(len(candidates) > 1 for candidates in found.values())


def test_folders_past_the_limit_are_refused(tmp_path):
    tmp_path.joinpath(*"d" * (MAX_DEPTH + 2)).mkdir(parents=True)
    assert list_files(tmp_path, ()).too_large
