"""Answers put straight into the site's database, at times that a test chooses."""

from contextlib import contextmanager

from nbexact._book.sitting import Check, Save
from nbexact._book.sitting_store import SittingStore
from nbexact._notebooks.nbgrader.course import Course
from nbexact._notebooks.nbgrader.site_database import site_database


@contextmanager
def _sitting(course, assignment, student):
    with site_database(Course.open(course.root)) as engine, engine.begin() as connection:
        store = SittingStore(connection, assignment, student)
        yield store, store.take()


def type_in(course, assignment, student, time, answers, settles=False, due=None):
    """`answers` are by the grade id of the answer cell."""
    fields = {f"{assignment}/{cell}": answer for cell, answer in answers.items()}
    with _sitting(course, assignment, student) as (store, sitting):
        store.set_times(sitting, started=sitting.started or time, changed=time)
        store.add_saves(sitting, [Save(key, answer, time, time) for key, answer in fields.items()], due)
        if settles:
            shown = {"en": {"outcome": "wrong"}}
            checks = [Check(key, each, time, True, True, {key: shown}) for key, each in fields.items()]
            store.add_checks(sitting, checks)


def finish(course, assignment, student, time):
    with _sitting(course, assignment, student) as (store, sitting):
        store.set_times(sitting, started=sitting.started or time, finished=time)
