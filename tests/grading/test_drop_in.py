"""`nbexact grade` in a course that has never heard of it, beside stock `nbgrader autograde`."""

import shutil
from datetime import datetime
from types import SimpleNamespace

import nbformat
import pytest
from courses import TestCourse, answer, asserts, cell_of, essay, locked, task

CONFIG = """
from course_stages import Halve, Patient, Rename, Tally
from nbgrader.converters import Autograde
c.CourseDirectory.directory_structure = "{nbgrader_step}/{assignment_id}/{student_id}"
c.CourseDirectory.autograded_directory = "marked"
c.CourseDirectory.db_url = "sqlite:///gradebook.db"
c.CourseDirectory.student_id_exclude = "excluded"
c.Autograde.exclude_overwriting = {"ps": ["mine.py"]}
c.Autograde.sanitize_preprocessors.append(Rename)
stages = list(Autograde.autograde_preprocessors.default())
c.Autograde.autograde_preprocessors = [Patient, *stages[1:], Tally]
c.Autograde.post_convert_hook = lambda notebooks, **_: open("hook.log", "a").write(f"{len(notebooks)}\\n")
c.AssignLatePenalties.plugin_class = Halve
c.IgnorePattern.enabled = True
c.IgnorePattern.pattern = "harmless"
"""
STAGES = """
from nbgrader.api import Gradebook
from nbgrader.plugins import BasePlugin
from nbgrader.preprocessors import Execute, NbGraderPreprocessor

class Halve(BasePlugin):
    def late_submission_penalty(self, student_id, score, total_seconds_late):
        return score / 2

class Rename(NbGraderPreprocessor):
    def preprocess_cell(self, cell, resources, index):
        cell.source = cell.source.replace("OLD_NAME", "3")
        return cell, resources

class Patient(Execute):
    def preprocess(self, nb, resources=None, km=None):
        nb.cells[0].source += "\\ninjected = 7"
        return super().preprocess(nb, resources, km)

class Tally(NbGraderPreprocessor):
    def preprocess(self, nb, resources):
        ids = resources["nbgrader"]
        with Gradebook(ids["db_url"]) as gb:
            nb.metadata["tally"] = gb.find_submission_notebook(ids["notebook"], "ps", ids["student"]).score
        return nb, resources
"""
FIRST = [
    locked("setup", "import os, helper, mine\ndata = open('data/x.txt').read()"),
    answer("work"),
    asserts("plain", "assert x == 3"),
    asserts("hidden", "assert x\n### BEGIN HIDDEN TESTS\nassert mine.f() == 2\n### END HIDDEN TESTS", 2),
    asserts("files", "assert (data, helper.VALUE, injected) == ('master', 1, 7)"),
    asserts("partial", "share()", 2),
    asserts("nothing", "assert x == 3", 0),
    asserts("environment", "assert os.environ['NBGRADER_EXECUTION'] == 'autograde'\nprint('fine')\n'text'"),
    essay("essay", 2),
    task("tidy"),
]
SECOND = [answer("load"), asserts("handed-on", "assert saved == 'model'", 1.5)]


def work(x="3", share="2.0"):
    code = f"import sys, numpy as np\nx = {x}\ndef share():\n    return {share}\n"
    return code + "open('saved', 'w').write('model')"


WORK = {
    "right": work("OLD_NAME"),
    "wrong": work("4", "0.5")
    + "\nimport matplotlib.pyplot as plt\nplt.plot([1, 2])\nprint('a')\ndisplay(x)\n1 / 0",
    "blank": None,
    "late": work(share="print('harmless', file=sys.stderr) or 1"),
    "extended": work(share="np.array(0.0)"),
    "one-notebook": work(share="print('careful', file=sys.stderr)"),
    "excluded": work(),
}


@pytest.fixture(scope="module")
def both(tmp_path_factory):
    ours = TestCourse(tmp_path_factory.mktemp("ours"), CONFIG, plain=True)
    ours.write("course_stages.py", STAGES)
    ours.source("ps", FIRST, "first")
    ours.source("ps", SECOND, "second")
    for name, text in {"data/x.txt": "master", "helper.py": "VALUE = 1", "mine.py": "def f(): pass"}.items():
        ours.write(f"source/ps/{name}", text)
    ours.nbgrader("generate_assignment", "ps")
    with ours.gradebook() as gradebook:
        gradebook.update_or_create_assignment("ps", duedate=datetime(2026, 1, 2))
        gradebook.add_student("extended")
        gradebook.add_submission("ps", "extended")
        gradebook.grant_extension("ps", "extended", days=5)
    for student, code in WORK.items():
        folder = f"submitted/ps/{student}"
        day = 4 if student in ("late", "extended") else 1
        ours.write(f"{folder}/timestamp.txt", f"2026-01-0{day} 10:00:00.000000 UTC")
        for name, text in {
            "data/x.txt": "own",
            "helper.py": "VALUE = 0",
            "mine.py": "def f(): return 2",
        }.items():
            ours.write(f"{folder}/{name}", text)
        answers = {"work": code, "essay": "My view."} if code else {}
        ours.write(f"{folder}/first.ipynb", nbformat.writes(ours.released("ps", answers, "first")))
        if student in ("right", "late"):
            second = ours.released("ps", {"load": "saved = open('saved').read()"}, "second")
            ours.write(f"{folder}/second.ipynb", nbformat.writes(second))

    stock = TestCourse(tmp_path_factory.mktemp("stock"), plain=True)
    shutil.copytree(ours.root, stock.root, dirs_exist_ok=True)
    stock.nbgrader("autograde", "ps", "--force")
    return SimpleNamespace(ours=ours, stock=stock, summary=ours.nbexact("grade", "ps"))


def test_every_cell_has_nbgraders_score(both):
    ours, stock = (
        {
            (student, cell): score
            for student, cells in c.grades("ps").items()
            for cell, (score, _) in cells.items()
        }
        for c in (both.ours, both.stock)
    )
    assert ours == stock
    assert both.ours.totals("ps") == both.stock.totals("ps")
    totals = {"right": 8.5, "wrong": 4.5, "blank": 2, "late": 3.75, "extended": 7, "one-notebook": 5}
    assert both.ours.totals("ps") == totals


def test_only_doubtful_results_add_to_what_needs_a_person(both):
    ours, stock = (
        {
            (student, cell)
            for student, cells in c.grades("ps").items()
            for cell, (_, need) in cells.items()
            if need
        }
        for c in (both.ours, both.stock)
    )
    assert ours - stock == {("extended", "partial"), ("one-notebook", "partial")}
    assert stock <= ours


def test_comments_and_timestamps_are_nbgraders(both):
    def rows(course):
        with course.gradebook() as gradebook:
            return {
                (s.student_id, s.timestamp, comment.name, comment.auto_comment)
                for s in gradebook.assignment_submissions("ps")
                for notebook in s.notebooks
                for comment in notebook.comments
            }

    assert rows(both.ours) == rows(both.stock)


def test_autograded_holds_the_same_files_and_outputs(both):
    def files(course):
        paths = (course.root / "marked").rglob("*")
        return {(p.relative_to(course.root), p.stat().st_mode) for p in paths if "__pycache__" not in p.parts}

    def shown(course):
        notebook = nbformat.read(course.root / "marked/ps/wrong/first.ipynb", 4)
        assert "1 / 0" in nbformat.writes(nbformat.v4.new_notebook(cells=[cell_of(notebook, "work")]))
        return notebook.metadata.tally, [
            (
                o.output_type,
                o.get("text"),
                o.get("ename"),
                sorted(o.get("data", ())),
                bool(o.get("traceback")),
            )
            for cell in notebook.cells
            for o in cell.get("outputs", ())
        ]

    assert files(both.ours) == files(both.stock)
    assert shown(both.ours) == shown(both.stock)
    assert sorted((both.ours.root / "hook.log").read_text()) == sorted(
        (both.stock.root / "hook.log").read_text()
    )
