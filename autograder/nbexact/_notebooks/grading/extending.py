"""Give students more time, before or after they hand in."""

import difflib
from collections.abc import Collection, Iterator, Mapping, Sequence
from datetime import UTC, datetime

from nbexact._book import lateness
from nbexact._book.book import Book
from nbexact._book.decisions import Extended, Signature
from nbexact._book.marks import Mark
from nbexact._book.people import Directory
from nbexact._book.scoring import mark_of
from nbexact._book.status import awaits_grading
from nbexact._errors import CourseError
from nbexact._notebooks.nbgrader.class_list import enrolled
from nbexact._notebooks.nbgrader.course import Course
from nbexact._notebooks.nbgrader.dates import read_deadline, spelt
from nbexact._notebooks.nbgrader.gradebook.keeper import changing
from nbexact._student.identity import login_name


def extend(course: Course, name: str, typed: Sequence[str], until: str | None) -> list[str]:
    """With no date, their extensions are cancelled. Returns what to tell the instructor."""
    course.require_source(name)
    has_class_list = bool(enrolled(course, name))
    with course.changing_marks(name), changing(course, name) as book:
        if not book.due:
            raise CourseError(
                f"{name} has no due date to extend. Set one: `nbexact release {name} --due DATE`."
            )
        extended = [student for student, granted in book.in_force.extensions.items() if granted]
        known = {*book.people, *course.students(name), *book.in_force.holders, *extended}
        directory = Directory(map(book.person, known))
        students = list(dict.fromkeys(directory.find(each) or each.strip() for each in typed))
        strangers = [student for student in students if student not in known]
        if strangers and has_class_list:
            raise CourseError(
                f"{strangers[0]} is not on the class list.{_suggestion(strangers[0], known)} "
                "To add a student, run `nbgrader db student add ID`."
            )
        before = {student: mark_of(book, book.holder(student)) for student in students}
        if until is None:
            said = list(_cancel(book, students))
        else:
            said = [_grant(book, students, read_deadline(until, course.zone, datetime.now(UTC)))]
        for student in strangers:
            said.append(f"Warning: the course does not know {student} yet.{_suggestion(student, known)}")
        return [*said, *_effects(book, before)]


def _suggestion(student: str, known: Collection[str]) -> str:
    return "".join(f" Did you mean {each}?" for each in difflib.get_close_matches(student, known, 1))


def _grant(book: Book, students: list[str], deadline: datetime) -> str:
    until = deadline.astimezone(UTC).replace(tzinfo=None)
    if book.due and until <= book.due:
        usual = book.due.replace(tzinfo=UTC).astimezone(deadline.tzinfo)
        raise CourseError(f"{spelt(deadline)} is not after the due date, {spelt(usual)}.")
    book.decide("extend", Signature.now(login_name()), [Extended(each, "staff", until) for each in students])
    return f"{book.assignment} is due on {spelt(deadline)} for {', '.join(students)}."


def _cancel(book: Book, students: list[str]) -> Iterator[str]:
    book.decide("cancel", Signature.now(login_name()), [Extended(each, "staff") for each in students])
    kept = [student for student in students if lateness.extension(book, student)]
    if ended := [student for student in students if student not in kept]:
        yield f"No extension for {', '.join(ended)}."
    if kept:
        yield f"An extension from the LMS, or another member's, still holds for {', '.join(kept)}."


def _effects(book: Book, before: Mapping[str, Mark | None]) -> Iterator[str]:
    for student, old in before.items():
        new = mark_of(book, book.holder(student))
        if not (old and new):
            continue
        if awaits_grading(book, new):
            yield f"{student}: run `nbexact grade {book.assignment}`."
        elif old.counted.attempt is not new.counted.attempt:
            scores = f"from {old.counted.score:g} to {new.counted.score:g}"
            yield f"{student}: another attempt counts, so the mark goes {scores}."
        elif old.counted.late_penalty != new.counted.late_penalty:
            penalties = f"from {old.counted.late_penalty:g} to {new.counted.late_penalty:g}"
            yield f"{student}: the late penalty goes {penalties}."
