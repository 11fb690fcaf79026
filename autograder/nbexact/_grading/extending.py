"""Give students more time, before or after they hand in."""

import difflib
from collections.abc import Collection, Iterator, Sequence
from datetime import UTC, datetime

from nbexact._errors import CourseError
from nbexact._grading.status import read_status
from nbexact._nbgrader.adjustments import editing
from nbexact._nbgrader.class_list import enrolled
from nbexact._nbgrader.course import Course
from nbexact._nbgrader.dates import read_deadline, spelt


def extend(course: Course, name: str, typed: Sequence[str], until: str | None) -> list[str]:
    """With no date, their extensions are cancelled. Returns what to tell the instructor."""
    course.require_source(name)
    with course.changing_marks(name):
        return list(_change(course, name, typed, until))


def _change(course: Course, name: str, typed: Sequence[str], until: str | None) -> Iterator[str]:
    before = read_status(course, name)
    if not (due := before.marks.due):
        raise CourseError(f"{name} has no due date to extend. Set one: `nbexact release {name} --due DATE`.")
    known = {*before.everyone, *before.adjustments.extensions}
    students = list(dict.fromkeys(_known_as(each.strip(), known) for each in typed))
    if (strangers := [each for each in students if each not in known]) and enrolled(course, name):
        raise CourseError(
            f"{strangers[0]} is not on the class list.{_suggestion(strangers[0], known)} "
            "To add a student, run `nbgrader db student add ID`."
        )
    if until is None:
        with course.gradebook(name) as gradebook, editing(course, name) as adjustments:
            for student in students:
                adjustments.extensions.pop(student, None)
                if (holder := before.holder(student)) in before.marks.submissions:
                    gradebook.grant_extension(name, holder)
            kept = [student for student in students if student in adjustments.deadlines]
        if ended := [student for student in students if student not in kept]:
            yield f"No extension for {', '.join(ended)}."
        if kept:
            yield f"An extension from the LMS, or another member's, still holds for {', '.join(kept)}."
    else:
        deadline = read_deadline(until, course.zone, datetime.now(UTC))
        if deadline <= due.replace(tzinfo=UTC):
            usual = due.replace(tzinfo=UTC).astimezone(deadline.tzinfo)
            raise CourseError(f"{spelt(deadline)} is not after the due date, {spelt(usual)}.")
        with editing(course, name) as adjustments:
            adjustments.extensions |= dict.fromkeys(students, deadline.astimezone(UTC).replace(tzinfo=None))
        yield f"{name} is due on {spelt(deadline)} for {', '.join(students)}."
    after = read_status(course, name)
    for student in students:
        old, new = (status.marks.submissions.get(before.holder(student)) for status in (before, after))
        if student not in known:
            yield f"Warning: the course does not know {student} yet.{_suggestion(student, known)}"
        elif student in after.everyone and after.everyone[student].needs_grading:
            yield f"{student}: run `nbexact grade {name}`."
        elif old and new and old.late_penalty != new.late_penalty:
            yield f"{student}: the late penalty goes from {old.late_penalty:g} to {new.late_penalty:g}."


def _suggestion(student: str, known: Collection[str]) -> str:
    return "".join(f" Did you mean {each}?" for each in difflib.get_close_matches(student, known, 1))


def _known_as(student: str, known: Collection[str]) -> str:
    alike = [each for each in known if each.casefold() == student.casefold()]
    return alike[0] if len(alike) == 1 else student
