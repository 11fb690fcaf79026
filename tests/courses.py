"""Small real courses, driven through the real commands."""

import copy
import json
import shutil
import subprocess
import sys
from pathlib import Path

import nbformat
from commands import SECONDS, forked
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_raw_cell
from nbgrader.api import Gradebook

from nbexact._notebooks.grading.status import read_status
from nbexact._notebooks.nbgrader.course import Course
from nbexact._reports.feedback import feedback_page
from nbexact._setup.creating import create_course

KERNEL = {"name": "python3", "display_name": "Python 3", "language": "python"}


def tracked(cell, grade_id, **flags):
    defaults = {"grade": False, "solution": False, "locked": False, "task": False, "schema_version": 3}
    cell.metadata.nbgrader = defaults | {"grade_id": grade_id, **flags}
    return cell


def answer(grade_id, solution="pass"):
    return tracked(new_code_cell(solution), grade_id, solution=True)


def asserts(grade_id, source, points=1):
    return tracked(new_code_cell(source), grade_id, grade=True, locked=True, points=points)


def locked(grade_id, source):
    return tracked(new_code_cell(source), grade_id, locked=True)


def essay(grade_id, points=1):
    return tracked(new_markdown_cell("A model answer."), grade_id, grade=True, solution=True, points=points)


def task(grade_id, points=1):
    return tracked(new_markdown_cell("Be tidy."), grade_id, task=True, locked=True, points=points)


def exercise(name, more=""):
    return new_raw_cell(f"exercise: {name}\n{more}")


def cell_of(notebook, grade_id):
    return next(c for c in notebook.cells if c.metadata.get("nbgrader", {}).get("grade_id") == grade_id)


def _ended(status, output, expected):
    assert expected is None or status == expected, output
    return output


class TestCourse:
    """A course made by `init`. With `plain`, one that has never heard of nbexact."""

    __test__ = False

    def __init__(self, root, config="", *, plain=False, language="en", pool_size=20):
        self.root = Path(root)
        self.root.mkdir(parents=True, exist_ok=True)
        if plain:
            self.configure(f"c.CourseDirectory.course_id = 'plain'\nc.Exchange.root = '{self.root}/exchange'")
        else:
            create_course(self.root, language, None)
            self.configure(f"c.Nbexact.pool_size = {pool_size}")
        self.configure(config)

    def configure(self, lines):
        with (self.root / "nbgrader_config.py").open("a") as file:
            file.write(f"\n{lines}\n")

    def write(self, name, content):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def source(self, assignment, cells, name=None, kernel=KERNEL):
        notebook = new_notebook(cells=cells, metadata={"kernelspec": kernel})
        self.write(f"source/{assignment}/{name or assignment}.ipynb", nbformat.writes(notebook))

    def copy(self, root):
        """The same course in another folder, with its own exchange: far quicker than releasing again."""
        twin = copy.copy(self)
        twin.root = Path(shutil.copytree(self.root, root, symlinks=True, dirs_exist_ok=True))
        config = twin.root / "nbgrader_config.py"
        config.write_text(config.read_text().replace(str(self.root), str(twin.root)))
        return twin

    def run(self, *command, status=0):
        """Any program, in a new process. Returns stdout and stderr together."""
        done = subprocess.run(
            list(map(str, command)),
            cwd=self.root,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            timeout=SECONDS,
        )
        return _ended(done.returncode, done.stdout.decode(), status)

    def nbexact(self, *arguments, status=0, new_process=False):
        """Ask for a new process only where start-up is the point: it costs seconds."""
        if new_process:
            output = self.run(sys.executable, "-m", "nbexact", *arguments, status=status)
        else:
            output = _ended(*forked(["nbexact", *arguments], self.root), status)
        assert "Traceback" not in output, output
        return output

    def nbgrader(self, *arguments, status=0):
        return _ended(*forked(["nbgrader", *arguments], self.root), status)

    def released(self, assignment, answers=None, name=None):
        """The released notebook, with these sources by grade id."""
        notebook = nbformat.read(self.root / "release" / assignment / f"{name or assignment}.ipynb", 4)
        for grade_id, source in (answers or {}).items():
            cell_of(notebook, grade_id).source = source
        return notebook

    def hand_in(self, assignment, student, notebook, file=None, timestamp="2026-01-01 10:00:00.000000 UTC"):
        """Straight into `submitted/`. The notebook may be bytes, a notebook, or answers by grade id."""
        if isinstance(notebook, dict) and "cells" not in notebook:
            notebook = self.released(assignment, notebook)
        folder = f"submitted/{student}/{assignment}"
        self.write(f"{folder}/timestamp.txt", timestamp)
        self.write(f"{folder}/submission_secret.txt", f"secret of {student}")
        content = notebook if isinstance(notebook, bytes) else json.dumps(notebook)
        return self.write(f"{folder}/{file or assignment + '.ipynb'}", content)

    def gradebook(self):
        return Gradebook(f"sqlite:///{self.root}/gradebook.db")

    def grades(self, assignment):
        """By student and grade id: the automatic score, and whether a person is needed."""
        with self.gradebook() as gradebook:
            return {
                submission.student_id: {
                    grade.name: (grade.auto_score, grade.needs_manual_grade)
                    for notebook in submission.notebooks
                    for grade in notebook.grades
                }
                for submission in gradebook.assignment_submissions(assignment)
            }

    def totals(self, assignment):
        with self.gradebook() as gradebook:
            submissions = gradebook.assignment_submissions(assignment)
            return {s.student_id: s.score - s.late_submission_penalty for s in submissions}

    def page(self, assignment, student):
        """The feedback, as nbgrader's own command asks for it."""
        course = Course.open(self.root)
        return feedback_page(course, read_status(course, assignment), student, assignment)

    def verdicts(self, assignment, student):
        return json.loads((self.root / "verdicts" / student / assignment / "verdicts.json").read_text())
