"""A student gets the numbers that they are marked on, or is asked who they are."""

import base64
import hashlib
import json
import os
import re
import shutil
import zlib
from unittest.mock import patch

import nbformat
import pytest
from courses import TestCourse, cell_of, exercise
from nbgrader.utils import get_username

from nbexact._student.identity import login_name

FROZEN = "source/ps/ps.variants.json"
CLASS = ["Ann.Lee", "bob", "Group 3", "20417"]


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    """`open` is released before the class is known, and `ps` after."""
    course = TestCourse(tmp_path_factory.mktemp("ids") / "course", pool_size=30)
    course.write(
        "exercises/double.py",
        "from nbexact import Exercise, Number\n"
        "exercise = Exercise(lambda rng: dict(n=rng.randrange(1, 10**9)), en='Statement')\n"
        "exercise.ask('result', Number(), en='Double n.')\n",
    )
    course.write("solutions/double.py", "def result(n):\n    return 2 * n\n")
    for name in ("open", "ps"):
        course.source(name, [exercise("double")])
    course.nbexact("release", "open")
    with course.gradebook() as gradebook:
        for student in CLASS:
            gradebook.add_student(student)
    course.nbexact("release", "ps")
    return course


def number_of(course, key, assignment="ps"):
    """By the rule in docs/formats.md."""
    frozen = json.loads((course.root / f"source/{assignment}/{assignment}.variants.json").read_text())
    variants = frozen["exercises"]["double"]["variants"]
    return variants[int(hashlib.sha256(f"double\n{key}".encode()).hexdigest(), 16) % len(variants)]["n"]


def opened(kernel, notebook, folder, identity="STUDENT_ID = None", **environment):
    """What the set-up cell and the data cell show."""
    folder.mkdir(exist_ok=True)
    kernel.restart(folder, **environment)
    kernel.run(identity)
    return [kernel.run(cell_of(notebook, name).source) for name in ("nbexact--setup", "double--data")]


@pytest.mark.parametrize(
    ("identity", "environment"),
    [
        ("STUDENT_ID = None", {}),
        ("STUDENT_ID = ' '", {}),
        ("STUDENT_ID = ...", {}),
        ("STUDENT_ID = bob", {}),
        ("STUDENT_ID = None", {"JUPYTERHUB_USER": "repo-x1y2", "BINDER_SERVICE_HOST": "binder"}),
    ],
)
def test_outside_an_exchange_the_id_is_asked_for(course, kernel, tmp_path, identity, environment):
    setup, data = opened(kernel, course.released("open"), tmp_path, identity, **environment)
    assert "id, which is not set" in setup.text and "✓" not in setup.text
    assert data.raised and "STUDENT_ID = " in data.text and "Traceback" not in data.text
    assert kernel.run("n").raised
    kernel.run("STUDENT_ID = 'zoe'")
    shown = kernel.run(cell_of(course.released("open"), "double--data").source)
    assert f"n = {number_of(course, 'zoe', 'open')}" in shown.text


def test_a_folder_that_only_bears_the_assignments_name_is_no_exchange(course, kernel, tmp_path):
    outbound = course.root / "exchange/course/outbound"
    away = outbound.rename(outbound.with_name("away"))
    try:
        assert opened(kernel, course.released("open"), tmp_path / "open")[1].raised
    finally:
        away.rename(outbound)


def test_a_fetched_notebook_takes_the_login_even_of_a_latecomer(course, kernel, tmp_path):
    setup, data = opened(kernel, course.released("ps"), tmp_path / "ps")
    assert "✓" in setup.text and f"n = {number_of(course, login_name().lower())}" in data.text
    kernel.run("%cd ..")
    assert not kernel.run(cell_of(course.released("ps"), "double--data").source).raised


@pytest.mark.parametrize("account", ["root", "jovyan"])
def test_beside_the_exchange_the_id_is_the_one_that_it_files_under(course, kernel, tmp_path, account):
    setup = (
        f"from unittest.mock import patch\npatch('pwd.getpwuid').start().return_value.pw_name = {account!r}"
    )
    as_account = patch("nbgrader.utils.get_osusername", return_value=account)
    with as_account, patch.dict(os.environ, JUPYTERHUB_USER="bob"):
        filed_under = get_username()
    try:
        _, data = opened(kernel, course.released("ps"), tmp_path / "ps", setup, JUPYTERHUB_USER="bob")
        assert f"n = {number_of(course, filed_under)}" in data.text
    finally:
        kernel.run("from unittest.mock import patch\npatch.stopall()")


def test_the_set_up_cell_is_a_few_lines_where_nothing_folds_it(course):
    notebook = course.released("ps")
    lines = cell_of(notebook, "nbexact--setup").source.splitlines()
    assert len(lines) < 10 and sum(len(line) > 100 for line in lines) == 1
    assert "The long line" in lines[1] and "folded" not in notebook.cells[0].source


def test_on_a_hub_the_login_is_the_id(course, kernel, tmp_path):
    jovyan = "from unittest.mock import patch\npatch('pwd.getpwuid').start().return_value.pw_name = 'jovyan'"
    try:
        _, data = opened(kernel, course.released("ps"), tmp_path, jovyan, JUPYTERHUB_USER="bob")
        assert f"n = {number_of(course, 'bob')}" in data.text
        _, data = opened(kernel, course.released("ps"), tmp_path, jovyan, JUPYTERHUB_USER="campus-77")
        assert data.raised and "“campus-77” is not on the class list" in data.text
    finally:
        kernel.run("from unittest.mock import patch\npatch.stopall()")


@pytest.mark.parametrize(
    ("typed", "key"),
    [
        ("Ann.Lee", "ann.lee"),
        (" ANN.lee\xa0", "ann.lee"),
        ("group3", "group3"),
        ("20 417", "20417"),
        (20417, "20417"),
    ],
)
def test_case_and_spaces_do_not_matter(course, kernel, tmp_path, typed, key):
    _, data = opened(kernel, course.released("ps"), tmp_path, f"STUDENT_ID = {typed!r}")
    assert f"n = {number_of(course, key)}" in data.text


def test_a_mistyped_id_is_caught_and_a_latecomer_confirms_theirs(course, kernel, tmp_path):
    setup, data = opened(kernel, course.released("ps"), tmp_path, "STUDENT_ID = 'ann.le'")
    assert "not on the class list" in setup.text and data.raised
    line = re.search(r"CONFIRMED_ID = .*", data.text)[0]
    _, data = opened(kernel, course.released("ps"), tmp_path, f"STUDENT_ID = 'ann.le'\n{line}")
    assert f"n = {number_of(course, 'ann.le')}" in data.text
    assert opened(kernel, course.released("ps"), tmp_path, f"STUDENT_ID = 'bbo'\n{line}")[1].raised


def test_a_handout_needs_no_confirming(course, kernel, tmp_path):
    course = course.copy(tmp_path / "course")
    course.nbexact("handout", "ps", "--roster", course.write("late.csv", "id\nlate\n"))
    notebook = nbformat.read(course.root / "handouts/ps/late/ps.ipynb", 4)
    identity = next(cell.source for cell in notebook.cells if cell.id == "nbexact--id")
    assert f"n = {number_of(course, 'late')}" in opened(kernel, notebook, tmp_path, identity)[1].text


def test_the_notebook_does_not_list_the_class(course):
    packed = re.search(r'b64decode\("(.*?)"', cell_of(course.released("ps"), "nbexact--setup").source)[1]
    program = zlib.decompress(base64.b64decode(packed)).decode().lower()
    assert '"marks": [' in program and not re.search(r"ann\.lee|\bbob\b|group ?3|\b20417\b", program)


def test_no_tick_for_the_numbers_of_an_id_that_was_then_changed(course, kernel, tmp_path):
    assert number_of(course, "bob") != number_of(course, "20417")
    opened(kernel, course.released("ps"), tmp_path, "STUDENT_ID = 'bob'")
    kernel.run("STUDENT_ID = 20417\nresult = 2 * n")
    check = kernel.run(cell_of(course.released("ps"), "double-result").source)
    assert check.failed and "Your id has changed" in check.text


def test_validate_fails_without_an_id(course, tmp_path):
    nbformat.write(course.released("ps", {"double-result-answer": "result = 8"}), tmp_path / "ps.ipynb")
    output = " ".join(course.nbgrader("validate", tmp_path / "ps.ipynb").split())
    assert "VALIDATION FAILED" in output and "Your numbers depend on your id" in output


def test_the_grader_follows_the_same_rule_even_once_the_frozen_file_is_rebuilt(course, tmp_path):
    course = course.copy(tmp_path / "course")
    assert number_of(course, "ann.lee") != number_of(course, "Ann.Lee")
    course.hand_in("ps", "Ann.Lee", {"double-result-answer": f"result = {2 * number_of(course, 'ann.lee')}"})
    before = (course.root / FROZEN).read_text()
    (course.root / FROZEN).unlink()
    shutil.rmtree(course.root / ".nbexact/draws")
    course.nbexact("release", "ps")
    assert (course.root / FROZEN).read_text() == before
    course.nbexact("grade", "ps")
    assert course.totals("ps") == {"Ann.Lee": 1}


def test_a_pool_frozen_earlier_keeps_its_numbers(course, kernel, tmp_path):
    course = course.copy(tmp_path / "course")
    variants = json.loads((course.root / FROZEN).read_text())["exercises"]["double"]["variants"]
    earlier = {"version": 1, "exercises": {"double": {"origin": "drawn", "variants": variants}}}
    course.write("source/old/old.variants.json", json.dumps(earlier))
    course.source("old", [exercise("double")])
    mine = number_of(course, "Ann.Lee")
    # While another assignment has these numbers, they would be drawn anew.
    shutil.rmtree(course.root / "source/ps")
    course.nbexact("release", "old")
    assert f"n = {mine}" in opened(kernel, course.released("old"), tmp_path, "STUDENT_ID = 'Ann.Lee'")[1].text
    assert opened(kernel, course.released("old"), tmp_path, "STUDENT_ID = 'ann.lee'")[1].raised
    course.hand_in("old", "Ann.Lee", {"double-result-answer": f"result = {2 * mine}"})
    course.nbexact("grade", "old")
    assert course.totals("old") == {"Ann.Lee": 1}
