"""Give students more time, before or after they hand in."""

import difflib
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from datetime import UTC, datetime

from nbexact._book import lateness, timetable
from nbexact._book.book import Book
from nbexact._book.decisions import Extended, ExtraTime, Signature
from nbexact._book.facts import utc_now
from nbexact._book.marks import Mark
from nbexact._book.people import Directory
from nbexact._book.scoring import mark_of
from nbexact._book.status import awaits_grading
from nbexact._errors import CourseError
from nbexact._notebooks.nbgrader.class_list import enrolled
from nbexact._notebooks.nbgrader.course import Course
from nbexact._notebooks.nbgrader.dates import read_deadline, spelt, spelt_utc
from nbexact._notebooks.nbgrader.gradebook.keeper import changing
from nbexact._notebooks.nbgrader.secrecy import reopening
from nbexact._student.identity import login_name

_AMOUNT = re.compile(r"\+?(\d{1,4}(?:[.,]\d{1,4})?) ?(%|m|mn|mins?|minutes?)", re.IGNORECASE)


def extend(course: Course, name: str, typed: Sequence[str], until: str | None, by: str = "") -> list[str]:
    """With no date, their extensions and extra time are cancelled. Returns what to tell the instructor."""
    course.require_source(name)
    has_class_list, made = bool(enrolled(course, name)), Signature.now(by or login_name())
    with course.changing_marks(name), changing(course, name) as book:
        if not book.due:
            raise CourseError(
                f"{name} has no due date to extend. Set one: `nbexact release {name} --due DATE`."
            )
        students, warnings = _find(course, book, typed, has_class_list)
        before = {student: mark_of(book, book.holder(student)) for student in students}
        was_sealed = timetable.is_sealed(book, utc_now())
        if until is None:
            said = list(_cancel(book, students, made))
        else:
            said = [_grant(book, students, read_deadline(until, course.zone, datetime.now(UTC)), made)]
            if timetable.is_sealed(book, utc_now()):
                said.append(
                    "Everyone's results wait until then. Once these students have sat the test, "
                    "--cancel ends the wait, and their answers still count."
                )
        return [*said, *warnings, *reopening(book, was_sealed), *_effects(book, before)]


def give_extra_time(course: Course, name: str, typed: Sequence[str], amount: str, by: str = "") -> list[str]:
    """`amount` is as in "33%" or "20min", and replaces what they had. Returns what to tell the instructor.

    It changes no mark, so it does not wait for grading to end: a student may be sitting the test.
    """
    found = _AMOUNT.fullmatch(" ".join(amount.split()))
    if not found:
        raise CourseError(f"{amount[:50]!r} cannot be read as extra time. Write it as 33% or as 20min.")
    number = float(found[1].replace(",", "."))
    share, minutes = (number / 100, 0.0) if found[2] == "%" else (0.0, number)
    course.require_source(name)
    has_class_list = bool(enrolled(course, name))
    with changing(course, name) as book:
        if not book.is_test:
            raise CourseError(f"{name} is not a test, so it has no time limit. Give a later date instead.")
        students, warnings = _find(course, book, typed, has_class_list)
        acts = [ExtraTime(student, share, minutes) for student in students]
        was_sealed = timetable.is_sealed(book, utc_now())
        book.decide("extra_time", Signature.now(by or login_name()), acts)
        said = [_time_in_test(course, book, student) for student in students]
        return [*said, *warnings, *reopening(book, was_sealed)]


def _time_in_test(course: Course, book: Book, student: str) -> str:
    minutes = timetable.time_allowed(book, student).total_seconds() / 60
    closes = lateness.deadline(book, student)
    window = f", which closes for them on {spelt_utc(course, closes)}" if closes else ""
    return f"{student} has {round(minutes, 1):g} minutes for {book.assignment}{window}."


def _find(
    course: Course, book: Book, typed: Sequence[str], has_class_list: bool
) -> tuple[list[str], list[str]]:
    """The students' ids, and a warning for each one that the course does not know."""
    extended = [student for student, granted in book.in_force.extensions.items() if granted]
    known = {*book.people, *course.students(book.assignment), *book.in_force.holders, *extended}
    directory = Directory(map(book.person, known))
    students = list(dict.fromkeys(directory.find(each) or each.strip() for each in typed))
    strangers = [student for student in students if student not in {*known, *book.in_force.extra_time}]
    if strangers and has_class_list:
        raise CourseError(
            f"{strangers[0]} is not on the class list.{_suggestion(strangers[0], known)} "
            "To add a student, run `nbgrader db student add ID`."
        )
    return students, [
        f"Warning: the course does not know {each} yet.{_suggestion(each, known)}" for each in strangers
    ]


def _suggestion(student: str, known: Collection[str]) -> str:
    return "".join(f" Did you mean {each}?" for each in difflib.get_close_matches(student, known, 1))


def _grant(book: Book, students: list[str], deadline: datetime, made: Signature) -> str:
    until = deadline.astimezone(UTC).replace(tzinfo=None)
    if book.due and until <= book.due:
        usual = book.due.replace(tzinfo=UTC).astimezone(deadline.tzinfo)
        raise CourseError(f"{spelt(deadline)} is not after the due date, {spelt(usual)}.")
    book.decide("extend", made, [Extended(each, "staff", until) for each in students])
    return f"{book.assignment} is due on {spelt(deadline)} for {', '.join(students)}."


def _cancel(book: Book, students: list[str], made: Signature) -> Iterator[str]:
    timed = [student for student in students if student in book.in_force.extra_time]
    book.decide("cancel", made, [*(Extended(each, "staff") for each in students), *map(ExtraTime, timed)])
    if timed:
        yield f"No extra time of their own for {', '.join(timed)}."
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
