"""Two ways to run a term's commands: as processes, and in this process with no notebook run."""

import io
import os
import re
import signal
import sys
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import chdir, contextmanager, nullcontext, redirect_stderr, redirect_stdout
from functools import cache
from types import SimpleNamespace

from commands import forked
from courses import TestCourse, answer, asserts, essay, exercise
from grading.term_model import DOUBLE, DUE, ESSAY, PERCENT_PER_DAY, SQUARE, TEST
from grading.terms import KILLING
from nbgrader import api
from sqlalchemy import Engine, create_engine, event

from nbexact._cli import commands, teaching
from nbexact._digests import source_digest
from nbexact._notebooks.grading import run, submission
from nbexact._notebooks.nbgrader.course import Course
from nbexact._notebooks.submission.graded import GradedNotebook
from nbexact._notebooks.submission.notes import note
from nbexact._notebooks.submission.repair import repair
from nbexact._notebooks.submission.scores import Score
from nbexact._records import ExerciseRecord, NotebookRecord, PartRecord

EXERCISE = """
from nbexact import Exercise, Number

exercise = Exercise(lambda rng: dict(n=rng.randint(10**5, 10**6)), en="## Multiples")
exercise.ask("double", Number(exact=True), en="Compute $d$.")
exercise.ask("square", Number(exact=True), en="Compute $d^2$.", follow_through=0.5)
"""
#: The named mistake earns nothing, but shows that the work was the student's own, as follow-through requires.
SOLUTION = """
from nbexact import mistake
from .base import FACTOR

def double(n): return FACTOR * n
def square(double): return double**2

@mistake(double, en="That is the other factor.")
def other_factor(n): return (5 - FACTOR) * n
"""
BASE = "solutions/base.py"


def cells(test_points):
    test = asserts(TEST, "assert x == 1", test_points)
    return [exercise("pair", "points: 2"), answer("work"), test, essay(ESSAY, 4)]


def released_in(root):
    course = TestCourse(root, f"c.Nbexact.late_percent_per_day = {PERCENT_PER_DAY}", pool_size=5)
    course.configure("c.ExchangeCollect.check_owner = False")
    course.write("exercises/pair.py", EXERCISE)
    course.write("solutions/pair.py", SOLUTION)
    course.write(BASE, "FACTOR = 2\n")
    course.source("ps", cells(2))
    course.nbexact("release", "ps", "--due", f"{DUE} UTC")
    return course


class Killed(BaseException):
    pass


class Fuse:
    """Stands for a kill: once it has blown, this process commits and renames nothing."""

    def __init__(self):
        self.left = None

    def step(self):
        if self.left is not None:
            self.left -= 1
            if self.left < 0:
                raise Killed

    def _before_commit(self, link):
        database = link.connection.dbapi_connection
        if database.in_transaction:
            try:
                self.step()
            except Killed:
                database.rollback()
                raise

    @contextmanager
    def fitted(self, monkeypatch):
        def guarded(rename):
            return lambda *paths, **options: self.step() or rename(*paths, **options)

        monkeypatch.setattr(os, "rename", guarded(os.rename))
        monkeypatch.setattr(os, "replace", guarded(os.replace))
        event.listen(Engine, "commit", self._before_commit)
        try:
            yield self
        finally:
            event.remove(Engine, "commit", self._before_commit)


class Processes:
    """The real commands, which a signal kills."""

    def __init__(self, files, fuse):
        self.files, self.fuse, self.course = files, fuse, Course.open(files.root)
        files.configure(KILLING)

    def run(self, *arguments):
        """The exit status, and what the command said."""
        if self.fuse.left is not None:
            self.files.write("kill", str(self.fuse.left))
        status, said = forked(["nbexact", *arguments], self.files.root)
        assert "Traceback" not in said, said
        if status == -signal.SIGKILL:
            raise Killed
        return status, said

    def grade_during(self, step):
        with ThreadPoolExecutor(1) as thread:
            grading = thread.submit(self.run, "grade", "ps", "--jobs", 1)
            step()
            grading.result()

    def set_points(self, points):
        self.files.source("ps", cells(points))
        self.files.nbexact("release", "ps")


class InProcess:
    """The same commands, on the real database and files. Only `NotebookGrading` has a stand-in."""

    def __init__(self, files, fuse, monkeypatch, batch):
        self.files, self.fuse, self.course = files, fuse, Course.open(files.root)
        self._meanwhile = []

        def open_session(assignment, *_):
            runner, workers = SimpleNamespace(slots=1), SimpleNamespace(count=1)
            parts = {"assignment": assignment, "runner": runner, "workers": workers}
            return nullcontext(SimpleNamespace(**parts, start_runner=lambda: runner))

        def grade_submission(*arguments):
            while self._meanwhile:
                self._meanwhile.pop()()
            return submission.grade_submission(*arguments)

        @contextmanager
        def working_folder(session, student):
            folder = files.root / "working" / student
            folder.mkdir(parents=True, exist_ok=True)
            yield folder

        lock = Course.lock
        monkeypatch.setattr(Course, "lock", lambda course, name, seconds: lock(course, name, 0))
        monkeypatch.setattr(api, "create_engine", _engine)
        monkeypatch.setattr(teaching, "_warm_a_runner", lambda assignment: None)
        monkeypatch.setattr(run, "open_session", open_session)
        monkeypatch.setattr(run, "try_source", lambda *_: None)
        monkeypatch.setattr(run, "ThreadPoolExecutor", _InTurn)
        monkeypatch.setattr(run, "BATCH", batch)
        monkeypatch.setattr(run, "grade_submission", grade_submission)
        monkeypatch.setattr(submission, "working_folder", working_folder)
        monkeypatch.setattr(submission, "NotebookGrading", _Arithmetic)

    def run(self, *arguments):
        said, status = io.StringIO(), 0
        with chdir(self.files.root), redirect_stdout(said), redirect_stderr(said):
            try:
                commands.main(list(map(str, arguments)), obj=self.course, standalone_mode=False)
            except SystemExit as ending:
                status = ending.code
        return status, said.getvalue()

    def grade_during(self, step):
        """The step comes after the run has picked out its work, and before it stores any."""
        failures, log = [], sys.stdout

        def watched():
            try:
                with redirect_stdout(log):
                    step()
            except Exception as error:
                failures.append(error)

        self._meanwhile = [watched]
        self.run("grade", "ps")
        self._meanwhile = []
        if failures:
            raise failures[0]

    def set_points(self, points):
        """What a release does to them."""
        self.files.source("ps", cells(points))
        with self.course.gradebook("ps") as gradebook:
            gradebook.update_or_create_grade_cell(TEST, "ps", "ps", max_score=points)


@cache
def _engine(url, **options):
    """A new engine compiles every query again, which would be most of a term's time."""
    engine = create_engine(url, **options)
    event.listen(engine, "connect", lambda database, _: database.execute("PRAGMA synchronous = OFF"))
    return engine


class _InTurn:
    """An executor with no threads, so that a seed always gives the same term."""

    def __init__(self, count):
        pass

    def submit(self, function, *arguments):
        future = Future()
        try:
            future.set_result(function(*arguments))
        except Exception as error:
            future.set_exception(error)
        return future

    def shutdown(self, **options):
        pass


class _Arithmetic:
    """Gives the verdicts that running and marking the notebook would. `Processes` runs the same walk."""

    def __init__(self, session, template, work, *_):
        self._assignment, self._template, self._work = session.assignment, template, work
        self.failures = {}

    def grade(self, submitted, notes):
        notebook, root = repair(self._template, submitted).notebook, self._assignment.course.root
        self._assignment.note_used({BASE: source_digest(root, BASE)})
        text = "\n".join(cell.source for cell in submitted.cells)
        factor = re.search(r"^double = (\d) \* n$", text, re.MULTILINE)[1]
        is_right = f"FACTOR = {factor}" in (root / BASE).read_text()
        double = PartRecord("double", "correct" if is_right else "mistake", float(is_right), captured=factor)
        if "square = double**2" not in text:
            square = PartRecord("square", "wrong", captured="nonsense")
        elif is_right or DOUBLE in self._work.ruling.accepted.get("ps", ()):
            square = PartRecord("square", "correct", 1.0, captured=factor)
        else:
            square = PartRecord("square", "follow_through", 0.5, captured=factor)
        if len(self._work.team) > 1 and double.credit + square.credit < 2:
            notes = [*notes, note("review", "group_numbers", student=self._work.student)]
        record = NotebookRecord("ps", (ExerciseRecord("pair", 0, {}, (double, square)),), tuple(notes))
        test = self._template.points[TEST] * bool(re.search(r"^x = 1$", text, re.MULTILINE))
        points = {DOUBLE: double.credit, SQUARE: square.credit, TEST: test, ESSAY: None}
        return GradedNotebook(record, notebook, {cell: Score(each) for cell, each in points.items()})
