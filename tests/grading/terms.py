"""A small course for tests that go through a term: two cells, a solution in two modules, and mishaps."""

import json
import sqlite3
from contextlib import closing, contextmanager
from datetime import datetime

from courses import TestCourse, answer, asserts, exercise

from nbexact._book.store import TABLES

#: With a file named `kill`, the grader dies before that many more steps that change what is stored.
KILLING = """
import os, pathlib, signal, sys
from sqlalchemy import Engine, event

if (order := pathlib.Path("kill")).exists():
    left = [int(order.read_text())]
    order.unlink()

    def step():
        left[0] -= 1
        if left[0] < 0:
            os.kill(os.getpid(), signal.SIGKILL)

    def has_written(link):
        if link.dialect.name == "sqlite":
            return link.connection.dbapi_connection.in_transaction
        return link.exec_driver_sql("SELECT txid_current_if_assigned()").scalar()

    event.listen(Engine, "commit", lambda link: has_written(link) and step())
    stored = ("/verdicts.json", "/ps", "/.ps.old")
    sys.addaudithook(lambda name, paths: name == "os.rename" and str(paths[1]).endswith(stored) and step())
"""
CONFIG = f"""{KILLING}
c.LateSubmissionPlugin.penalty_method = "zero"


# This outlives the test, and so meets the other tests' databases too.
@event.listens_for(Engine, "connect")
def be_impatient(connection, _):
    if type(connection).__module__ == "sqlite3" and "site.db" not in str(
        connection.execute("PRAGMA database_list").fetchall()
    ):
        connection.execute("PRAGMA busy_timeout = 200")
"""
ON_TIME, DUE, LATE = "2026-01-01 10:00:{:02} UTC", datetime(2026, 1, 2), "2026-01-03 10:00:{:02} UTC"


class Term(TestCourse):
    @classmethod
    def released_in(cls, root):
        course = cls(root, CONFIG, pool_size=5)
        course.write(
            "exercises/twice.py",
            "from nbexact import Exercise, Number\n"
            "exercise = Exercise(lambda rng: dict(n=rng.randint(1, 10**6)), en='Twice')\n"
            "exercise.ask('double', Number(exact=True), en='Double it.')\n",
        )
        course.write(
            "solutions/twice.py", "from .base import FACTOR\ndef double(n):\n    return FACTOR * n\n"
        )
        course.solve(2)
        course.release()
        with course.gradebook() as gradebook:
            gradebook.update_or_create_assignment("ps", duedate=DUE)
        return course

    def solve(self, factor):
        self.write("solutions/base.py", f"FACTOR = {factor}\n")

    def set(self, points=1, x=1):
        self.source(
            "ps",
            [exercise("twice", f"points: {points}"), answer("work"), asserts("test", f"assert x == {x}", 2)],
        )

    def release(self, points=1, x=1):
        self.set(points, x)
        return self.nbexact("release", "ps")

    def submit(self, student, factor=2, x=1, timestamp="2026-01-01 10:00:00 UTC"):
        answers = {"twice-double-answer": f"double = {factor} * n", "work": f"x = {x}"}
        self.hand_in("ps", student, answers, timestamp=timestamp)

    def grade(self, *options, status=0):
        return self.nbexact("grade", "ps", "--jobs", 1, *options, status=status)

    def grade_until_killed(self, steps):
        self.write("kill", str(steps))
        self.grade(status=None)

    @contextmanager
    def gradebook_locked(self):
        with closing(sqlite3.connect(self.root / "gradebook.db")) as other:
            other.execute("BEGIN IMMEDIATE")
            yield

    def mark_by_hand(self, student, cell, points):
        with self.gradebook() as gradebook:
            grade = gradebook.find_grade(cell, "ps", "ps", student)
            grade.manual_score, grade.needs_manual_grade = points, False
            gradebook.db.commit()

    def unflag(self, student):
        """As in the formgrader, where a doubt about a whole notebook is the notebook's flag."""
        with self.gradebook() as gradebook:
            notebook = gradebook.find_submission_notebook("ps", "ps", student)
            assert notebook.flagged
            notebook.flagged = False
            gradebook.db.commit()

    def extend(self, student, days):
        with self.gradebook() as gradebook:
            gradebook.grant_extension("ps", student, days=days)

    def forget_book(self):
        """Leave only what nbgrader's tables and the files hold, as in a course of an earlier release."""
        with closing(sqlite3.connect(self.root / "gradebook.db")) as database:
            for table in TABLES.tables:
                database.execute(f"DROP TABLE IF EXISTS {table}")

    def exported(self, status=0):
        """Each student's status and score. What the command said is left in `said`."""
        self.said = self.nbexact("export", "ps", "--format", "json", "-o", "marks.json", status=status)
        students = json.loads((self.root / "marks.json").read_text())["students"]
        return {each["student_id"]: (each["status"], each["score"]) for each in students}
