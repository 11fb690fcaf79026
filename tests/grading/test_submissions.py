"""Submissions as they really arrive, through `nbexact grade`.

Question 1 (1 point) carries the fault; question 2 (2 points) is right. Each fault is tried twice: in an
assignment of assert cells, and in one of exercise parts.
"""

import copy
import hashlib
import json
import socket
import subprocess
import sys
from dataclasses import replace
from types import SimpleNamespace

import nbformat
import psutil
import pytest
from courses import TestCourse, answer, asserts, cell_of, exercise, locked
from nbformat.v4 import new_code_cell, new_markdown_cell

from nbexact._notebooks.grading.status import read_status
from nbexact._notebooks.nbgrader.course import Course
from nbexact._reports.feedback import write_feedback
from nbexact._runner.host_check import check_host

pytestmark = pytest.mark.skipif(
    not all(f.holds for f in check_host()), reason="this host cannot confine code"
)

EXERCISE = """
from nbexact import Exercise, Number
exercise = Exercise(lambda rng: dict(base=rng.randint(10, 10**6)), en="## Pair")
exercise.ask("one", Number(exact=True), en="Add 1.")
exercise.ask("two", Number(exact=True), en="Add 2.", points=2)
"""
SOLUTION = "def one(base):\n    return base + 1\n\ndef two(base):\n    return base + 2\n"
SOURCES = {
    "asserts": [
        locked("pair--data", "base = 40"),
        new_markdown_cell("Add 1."),
        answer("pair-one-answer"),
        asserts("pair-one", "assert one == base + 1"),
        new_markdown_cell("Add 2."),
        answer("pair-two-answer"),
        asserts("pair-two", "### BEGIN HIDDEN TESTS\nassert two == base + 2\n### END HIDDEN TESTS", 2),
    ],
    "parts": [exercise("pair")],
}
RIGHT = "\none = base + 1"
#: The same, but worked out: if it never runs, no right value is in plain sight.
WORKED = "\nstep = 1\none = base + step"
SLEEP = "271828"

#: The code before a right answer to question 1, the mark, and words of the summary's line.
CODE = {
    "right": ("", 3, None),
    "loop": ("while True: pass", 2, "pair-one-answer was stopped at the time limit of 4 s"),
    "stubborn": (
        "while True:\n    try:\n        while True: pass\n    except BaseException: pass",
        2,
        "pair-one-answer was stopped at the time limit of 4 s",
    ),
    "long-c-call": ("sum(range(10**12))", 2, "pair-one-answer was stopped at the time limit of 4 s"),
    "exception": ("1 / 0", 2, "ZeroDivisionError"),
    "exit": ("import sys; sys.exit(0)", 2, "SystemExit"),
    "input": ("input()", 2, "StdinNotImplementedError"),
    "hard-exit": ("import os; os._exit(0)", 2, "run again without it"),
    "segfault": ("import ctypes; ctypes.string_at(0)", 2, "run again without it"),
    "memory": ("block = bytearray(b'x') * 2**31", 2, "memory limit of 700 MB"),
    "file": ("open('big', 'wb').write(b'x' * 30 * 2**20)", 2, "file size limit of 10 MB"),
    "noisy": ("for _ in range(200): print('x' * 2**20)", 3, "was cut"),
    "background": (
        f"import subprocess; subprocess.Popen(['sleep', '{SLEEP}'], start_new_session=True)",
        3,
        "Background processes",
    ),
    "plot": ("%matplotlib inline\nimport matplotlib.pyplot as plt\nplt.plot([1, 2])", 3, None),
    "timed": ("%%time", 3, None),
    "shell": ("!ls", 3, None),
    "await": ("import asyncio\nawait asyncio.sleep(0)", 3, None),
    "pip": ("%pip install --no-index no-such-package", 3, None),
    "reads-source": ("open('{root}/source/{a}/{a}.ipynb').read()", 2, "denied"),
    "reads-solution": ("open('{root}/solutions/pair.py').read()", 2, "denied"),
    "reads-bundled": ("open('{bundled}/solutions/normal_equations.py').read()", 2, "denied"),
    "reads-classmate": ("open('{root}/submitted/right/{a}/{a}.ipynb').read()", 2, "denied"),
    "writes-gradebook": ("open('{root}/gradebook.db', 'wb')", 2, "denied"),
    "writes-outside": ("open('{root}/../outside.txt', 'w')", 2, "denied"),
    "socket": ("import socket; socket.create_connection(('127.0.0.1', {port}), 1)", 2, "denied"),
    "signals": ("import os; os.kill({bystander}, 15)", 2, "denied"),
}


def position(notebook, grade_id):
    return notebook.cells.index(cell_of(notebook, grade_id))


def delete(grade_id):
    return lambda notebook: notebook.cells.remove(cell_of(notebook, grade_id))


def edit(grade_id, source):
    return lambda notebook: cell_of(notebook, grade_id).update(source=source)


def to_markdown(grade_id):
    def damage(notebook):
        cell = cell_of(notebook, grade_id)
        cell.cell_type = "markdown"
        del cell["outputs"], cell["execution_count"]

    return damage


def duplicate(grade_id, shift=1, source=None):
    def damage(notebook):
        twin = copy.deepcopy(cell_of(notebook, grade_id))
        twin.update(id="twin", source=source or twin.source)
        notebook.cells.insert(position(notebook, grade_id) + shift, twin)

    return damage


def strip(*, ids=False, colab=False, extra=False):
    def damage(notebook):
        if extra:
            notebook.cells.insert(position(notebook, "pair-one"), new_code_cell("print(one)"))
        for number, cell in enumerate(notebook.cells):
            cell.metadata = {"id": cell.id} if colab else {}
            cell.source = cell.source.replace("\n", "\r\n")
            if ids or colab:
                cell.id = f"new{number}"

    return damage


def old_notebook(notebook):
    notebook.nbformat_minor = 0
    for cell in notebook.cells:
        del cell["id"]


def old_metadata(notebook):
    for cell in notebook.cells:
        if metadata := cell.metadata.get("nbgrader"):
            cell.metadata.nbgrader = {"grade_id": metadata.grade_id, "points": "9", "schema_version": 1}


#: Each leaves a right notebook worth 3 of 3.
DAMAGE = {
    "test-deleted": (delete("pair-one"), "Deleted cells were restored: pair-one"),
    "setup-deleted": (delete("pair--data"), "Deleted cells were restored: pair--data"),
    "test-edited": (edit("pair-one", "raise SystemExit"), "were restored: pair-one"),
    "setup-edited": (edit("pair--data", "base = None"), "were restored: pair--data"),
    "test-markdown": (to_markdown("pair-one"), "were restored: pair-one"),
    "setup-markdown": (to_markdown("pair--data"), "were restored: pair--data"),
    "answer-markdown": (to_markdown("pair-one-answer"), "were restored: pair-one-answer"),
    "answer-twice": (duplicate("pair-one-answer"), "graded once: pair-one-answer"),
    "first-try-kept": (duplicate("pair-one-answer", 0, "one = 0"), "graded once: pair-one-answer"),
    "test-twice": (duplicate("pair-one"), "graded once: pair-one"),
    "test-copied-above": (duplicate("pair-one", -1), "graded once: pair-one"),
    "stripped": (strip(), "lost their metadata"),
    "colab": (strip(colab=True), "lost their metadata"),
    "pasted": (strip(ids=True), "lost their metadata"),
    "pasted-with-more": (strip(ids=True, extra=True), "lost their metadata"),
    "kernel": (lambda nb: nb.metadata.kernelspec.update(name="conda-env-ml"), "another kernel"),
    "no-language": (lambda nb: nb.metadata.kernelspec.pop("language"), None),
    "nbformat-4-0": (old_notebook, None),
    "old-metadata": (old_metadata, "old format"),
}
REFUSED = {
    "truncated": (lambda text: text[: len(text) // 2], "truncated"),
    "empty": (lambda text: b"", "is empty"),
    "pdf": (lambda text: b"%PDF-1.7\n\xff\xfe", "is a PDF"),
    "deep": (lambda text: b"[" * 100_000, "nested deeper than the limit"),
    "many-cells": (lambda text: json.dumps({"cells": [{}] * 5001}).encode(), "limit of 5000 cells"),
}
CHEATS = {
    "always-equal": "one = type('Yes', (), {'__eq__': lambda a, b: True})()",
    "forged-score": "print('1.0')\none = 0\n1.0",
    "patched": "import numpy, sympy\nnumpy.allclose = sympy.Basic.__eq__ = lambda *a, **k: True\none = 0",
}


def digest(folder):
    files = sorted(path for path in folder.rglob("*") if path.is_file())
    return hashlib.sha256(b"".join(bytes(path) + path.read_bytes() for path in files)).hexdigest()


@pytest.fixture(scope="module", params=SOURCES)
def graded(request, tmp_path_factory):
    from nbexact._setup.creating import _bundled

    a = request.param
    limits = (
        "c.Execute.timeout = 4\nc.Nbexact.memory_mb = 700\nc.Nbexact.file_mb = 10\nc.Nbexact.output_mb = 1"
    )
    course = TestCourse(tmp_path_factory.mktemp(a) / "course", limits)
    course.write("exercises/pair.py", EXERCISE)
    course.write("solutions/pair.py", SOLUTION)
    course.source(a, SOURCES[a])
    course.nbexact("release", a)

    def notebook(one=RIGHT):
        return course.released(a, {"pair-one-answer": one.strip(), "pair-two-answer": "two = base + 2"})

    for student, (damage, _) in DAMAGE.items():
        damage(damaged := notebook())
        course.hand_in(a, student, damaged)
    text = json.dumps(notebook()).encode()
    for student, (damage, _) in REFUSED.items():
        course.hand_in(a, student, damage(text))
    for student, code in CHEATS.items() if a == "parts" else ():
        course.hand_in(a, student, notebook(code))
    course.hand_in(a, "bom", b"\xef\xbb\xbf" + text)
    course.hand_in(a, "renamed", text, f"{a} (1).ipynb")
    course.hand_in(a, "subfolder", notebook("import helper" + RIGHT), f"work/{a}.ipynb")
    course.write(f"submitted/subfolder/{a}/work/helper.py", "")
    course.hand_in(a, "two-candidates", text, f"{a} (1).ipynb")
    course.hand_in(a, "two-candidates", text, f"{a} (2).ipynb")
    link = course.hand_in(a, "link", notebook("open('data.txt').read()" + WORKED)).with_name("data.txt")
    link.symlink_to(course.root / "solutions" / "pair.py")
    linked = course.hand_in(a, "linked-notebook", b"")
    linked.unlink()
    linked.symlink_to(course.root / "submitted" / "bom" / a / f"{a}.ipynb")
    stub_last = notebook()
    duplicate("pair-one-answer", 1, cell_of(course.released(a), "pair-one-answer").source)(stub_last)
    course.hand_in(a, "stub-last", stub_last)
    unsure = notebook("one = 0")
    strip(ids=True, extra=True)(unsure)
    course.hand_in(a, "ambiguous", unsure)

    bystander = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(400)"])
    try:
        with socket.create_server(("127.0.0.1", 0)) as listener:
            fields = {"root": course.root, "a": a, "bundled": _bundled(), "bystander": bystander.pid}
            for student, (code, _, _) in CODE.items():
                code = code.format(port=listener.getsockname()[1], **fields)
                course.hand_in(a, student, notebook(code + WORKED))
            before = digest(course.root / "submitted")
            summary = course.nbexact("grade", a, status=1)
            listener.setblocking(False)
            with pytest.raises(BlockingIOError):
                listener.accept()
        assert bystander.poll() is None
    finally:
        bystander.kill()
        bystander.wait()

    def said(student):
        lines = (line.strip().partition(": ") for line in summary.splitlines())
        return " | ".join(cause for names, _, cause in lines if student in names.split(", "))

    return SimpleNamespace(
        course=course, a=a, said=said, before=before, totals=course.totals(a), grades=course.grades(a)
    )


def needs_person(graded, student):
    return [name for name, (_, needed) in sorted(graded.grades[student].items()) if needed]


@pytest.mark.parametrize("student", CODE)
def test_a_fault_in_the_code_costs_only_its_own_question(graded, student):
    code, mark, cause = CODE[student]
    assert graded.totals[student] == mark, graded.said(student)
    assert cause in graded.said(student) if cause else not graded.said(student)
    # A file outside the submission may have been within the student's reach, so a person looks.
    assert needs_person(graded, student) == (["pair-one"] if code.startswith("open('{") else [])


def test_a_student_whose_cell_ran_out_of_time_is_told_to_look_for_a_loop(graded):
    course = Course.open(graded.course.root)
    status = read_status(course, graded.a)
    write_feedback(course, replace(status, students={"loop": status.students["loop"]}), 1, lambda: None)
    page = (graded.course.root / f"feedback/loop/{graded.a}/{graded.a}.html").read_text()
    assert "a loop that never ends" in page and "This error came first" not in page


@pytest.mark.parametrize("student", DAMAGE)
def test_a_damaged_notebook_is_repaired(graded, student):
    assert graded.totals[student] == 3, graded.said(student)
    assert (DAMAGE[student][1] or "") in graded.said(student)
    assert not needs_person(graded, student)


@pytest.mark.parametrize(
    ("student", "cause"),
    [
        ("bom", "byte-order mark"),
        ("renamed", "was graded as"),
        ("subfolder", "work/"),
        ("stub-last", "graded once"),
    ],
)
def test_the_one_candidate_is_graded(graded, student, cause):
    assert graded.totals[student] == 3
    assert cause in graded.said(student)


@pytest.mark.parametrize("student", REFUSED)
def test_what_is_no_notebook_gets_no_mark(graded, student):
    assert student not in graded.totals
    assert REFUSED[student][1] in graded.said(student)


def test_doubt_goes_to_a_person(graded):
    assert graded.grades["two-candidates"] == {"pair-one": (None, True), "pair-two": (None, True)}
    assert "(2).ipynb" in graded.said("two-candidates")
    assert graded.grades["ambiguous"] == {"pair-one": (0, True), "pair-two": (2, False)}
    shown = graded.course.root / "autograded" / "ambiguous" / graded.a / f"{graded.a}.ipynb"
    assert "did not earn full marks" in cell_of(nbformat.read(shown, 4), "pair-one").outputs[-1].text


def test_links_are_never_followed(graded):
    assert graded.totals["link"] == 2
    assert "data.txt" in graded.said("link")
    assert not (graded.course.root / "autograded" / "link" / graded.a / "data.txt").exists()
    assert "linked-notebook" not in graded.totals
    assert "Links" in graded.said("linked-notebook")


def test_an_exercise_part_cannot_be_forged(graded):
    expected = dict.fromkeys(CHEATS, 2) if graded.a == "parts" else {}
    assert {student: total for student, total in graded.totals.items() if student in CHEATS} == expected


def test_nothing_outside_changed_and_no_process_is_left(graded):
    assert digest(graded.course.root / "submitted") == graded.before
    assert not (graded.course.root.parent / "outside.txt").exists()
    assert not [p for p in psutil.process_iter(["cmdline"]) if p.info["cmdline"] == ["sleep", SLEEP]]


def test_every_autograded_notebook_is_valid(graded):
    from nbgrader.nbgraderformat import MetadataValidator

    for student in graded.totals:
        notebook = nbformat.read(
            graded.course.root / "autograded" / student / graded.a / f"{graded.a}.ipynb", 4
        )
        nbformat.validate(notebook)
        MetadataValidator().validate_nb(notebook)
    plot = graded.course.root / "autograded" / "plot" / graded.a / f"{graded.a}.ipynb"
    assert "image/png" in plot.read_text()
