"""How far each student has come with an assignment, and their mark."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from sqlalchemy import Connection

from nbexact._book import timetable
from nbexact._book.book import Book
from nbexact._book.facts import Person, utc_now
from nbexact._book.people import is_pseudonym
from nbexact._book.sitting import Sitting
from nbexact._book.status import State
from nbexact._notebooks.grading.status import read_status
from nbexact._notebooks.nbgrader.course import Course
from nbexact._web.site import accounts, published

#: Each has the entry `staff.stage_<stage>`. Work has `ended` when time ran out before it was finished.
Stage = Literal["not_started", "working", "finished", "ended"]


@dataclass(frozen=True)
class Standing:
    state: State = "no submission"
    score: float | None = None
    #: False while the clerk has yet to take in a decision, or a change to the assignment.
    is_vouched: bool = True


@dataclass(frozen=True)
class Progress:
    person: Person
    sitting: Sitting
    stage: Stage
    ends: datetime | None
    #: In a test that they are sitting now.
    seconds_left: float | None
    result: Standing


def results(course: Course, connection: Connection, book: Book) -> dict[str, Standing]:
    """By student. For an assignment on the site, the clerk has them ready."""
    if not book.in_force.schedule:
        everyone = read_status(course, book.assignment).everyone
        return {
            each: Standing(own.state, own.marks.score if own.marks else None)
            for each, own in everyone.items()
        }
    found = {}
    for student, row in published.marks(connection, book).items():
        if row.of_latest_work:
            found[student] = Standing(row.state, row.score, row.current)
        elif row.score is not None:
            found[student] = Standing("outdated", row.score)
    return found


def students(course: Course, connection: Connection, book: Book) -> list[Person]:
    """The class by name, less the staff and those whom the course leaves out."""
    staff = {each.id for each in accounts.accounts(connection).values() if each.staff}
    ids = {*book.people, *course.students(book.assignment)} - staff
    ids.difference_update(course.directory.student_id_exclude.split(","))
    people = [book.person(each) for each in ids if not is_pseudonym(each)]
    return sorted(people, key=lambda each: ((each.last_name or each.id).casefold(), each.first_name, each.id))


def progress(
    book: Book, person: Person, sittings: Mapping[str, Sitting], marks: Mapping[str, Standing]
) -> Progress:
    holder, time = book.holder(person.id), utc_now()
    sitting = sittings.get(holder) or Sitting(book.assignment, holder)
    ends, result = timetable.ends(book, sitting), marks.get(person.id, Standing())
    if sitting.changed and result.state == "no submission":
        result = Standing("not graded")
    stage: Stage
    if sitting.finished:
        stage = "finished"
    elif not (sitting.started or result.state != "no submission"):
        stage = "not_started"
    elif not book.in_force.schedule:
        stage = "finished"
    else:
        stage = "working" if timetable.phase(book, sitting, time) in ("open", "late") else "ended"
    is_timed = book.is_test and stage == "working"
    left = max(0.0, (ends - time).total_seconds()) if ends and is_timed else None
    return Progress(person, sitting, stage, ends, left, result)
