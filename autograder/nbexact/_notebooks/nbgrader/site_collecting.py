"""Collect what was typed on the course site, and tell whose work there is not yet collected."""

import os
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import datetime

from sqlalchemy import Connection

from nbexact._book import timetable
from nbexact._book.book import Book
from nbexact._book.sitting import Sitting
from nbexact._book.sitting_store import SittingStore, sittings
from nbexact._book.typed_work import TypedWork, typed_work
from nbexact._notebooks.nbgrader.course import Course
from nbexact._notebooks.nbgrader.gradebook.keeper import BookKeeper
from nbexact._notebooks.nbgrader.gradebook.templates import read_templates
from nbexact._notebooks.nbgrader.site_database import has_site, site_database, staff_ids
from nbexact._notebooks.nbgrader.typed_files import (
    Collected,
    collected,
    left_displaced,
    put,
    settle,
    submitting,
)
from nbexact._notebooks.submission.template import Template
from nbexact._notebooks.submission.typed import slim_notebook


def collect_site(course: Course, assignment: str, students: Collection[str] | None = None) -> list[str]:
    """Returns those whose typed work has changed. Any number of processes may do this at once."""
    for student in left_displaced(course, assignment):
        settle(course, assignment, student)
    with _begun(course, assignment) as (connection, begun):
        chosen = [each for each in begun if students is None or each.student in students]
        if not (connection and chosen):
            return []
        with course.gradebook(assignment) as gradebook:
            book = BookKeeper(course, gradebook, assignment).read(students=())
            behind = [each.student for each in chosen if not _is_in_step(course, book, each)]
            templates = read_templates(course, gradebook, assignment) if behind else []
        return [student for student in behind if _collect(course, connection, book, templates, student)]


@dataclass(frozen=True)
class OnTheSite:
    """The students whose marks cannot be final because of what they have done on the site."""

    uncollected: set[str] = field(default_factory=set)
    sitting_the_test: set[str] = field(default_factory=set)


def on_the_site(course: Course, book: Book, now: datetime) -> OnTheSite:
    name = book.assignment
    found = OnTheSite(uncollected=left_displaced(course, name))
    with _begun(course, name) as (connection, begun):
        for sitting in begun:
            assert connection
            student = sitting.student
            if book.is_test and timetable.phase(book, sitting, now) == "open":
                found.sitting_the_test.add(student)
            elif not _is_in_step(course, book, sitting):
                work = typed_work(book, SittingStore(connection, name, student).read(whole=True))
                if work != _known_work(course, name, student) or _lacks_folder(course, name, student, work):
                    found.uncollected.add(student)
    return found


def came_by_site(course: Course, assignment: str) -> set[str]:
    """Those who typed or uploaded their work, and so read their feedback on the site."""
    with _begun(course, assignment) as (_, begun):
        folders = {each.student: course.submitted(assignment, each.student) for each in begun}
    # Only the exchange writes a secret.
    return {each for each, folder in folders.items() if not (folder / "submission_secret.txt").exists()}


def begun_sittings(course: Course, assignment: str) -> list[Sitting]:
    """Without their saves and checks."""
    with _begun(course, assignment) as (_, begun):
        return list(begun)


def is_begun(course: Course, assignment: str) -> bool:
    """Whether any student has started on it."""
    return bool(begun_sittings(course, assignment))


@contextmanager
def _begun(course: Course, assignment: str) -> Iterator[tuple[Connection | None, list[Sitting]]]:
    """Staff try an assignment out, but hand nothing in."""
    if not has_site(course):
        yield None, []
        return
    with site_database(course) as engine, engine.connect() as connection:
        left_out = {*staff_ids(connection), *course.directory.student_id_exclude.split(","), ".", ".."}
        found = (each for each in sittings(connection, assignment) if each.started)
        yield connection, [each for each in found if each.student not in left_out and "/" not in each.student]


def _basis(book: Book, sitting: Sitting) -> tuple[int, datetime | None, bool]:
    return sitting.revision, timetable.ends(book, sitting), book.is_test


def _is_in_step(course: Course, book: Book, sitting: Sitting) -> bool:
    name, student = book.assignment, sitting.student
    known = collected(course, name, student)
    if known is None or known.basis != _basis(book, sitting):
        return False
    return not _lacks_folder(course, name, student, known.work)


def _known_work(course: Course, assignment: str, student: str) -> TypedWork:
    known = collected(course, assignment, student)
    return known.work if known else TypedWork()


def _lacks_folder(course: Course, assignment: str, student: str, work: TypedWork) -> bool:
    return bool(work.states) and not os.path.lexists(course.submitted(assignment, student))


def _collect(
    course: Course, connection: Connection, book: Book, templates: Sequence[Template], student: str
) -> bool:
    name = book.assignment
    # The sitting is read under the lock, or a slower collector could put an older one back.
    with submitting(course, name):
        sitting = SittingStore(connection, name, student).read(whole=True)
        work, before = typed_work(book, sitting), _known_work(course, name, student)
        stand_in = {}
        if work.states:
            last = work.states[-1]
            answers = last.beside(None).answers
            given = (each.given_to(student) for each in templates)
            stand_in = {f"{each.name}.ipynb": slim_notebook(each, student, answers) for each in given}
            stand_in["timestamp.txt"] = f"{last.time:%Y-%m-%d %H:%M:%S.%f} UTC".encode()
        put(course, name, student, Collected(work, _basis(book, sitting)), stand_in)
    return work != before
