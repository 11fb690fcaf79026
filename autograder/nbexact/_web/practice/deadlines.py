"""Which homework is over, so that practice need no longer keep its answers."""

from contextlib import suppress
from datetime import UTC, datetime

from nbexact._book.lateness import last_deadline
from nbexact._errors import CourseError
from nbexact._exercise.pool import SUFFIX
from nbexact._notebooks.nbgrader.course import Course
from nbexact._notebooks.nbgrader.gradebook.keeper import read_book


def closed_folders(course: Course) -> frozenset[str]:
    """Where the frozen files of such homework lie. Homework whose deadline is unknown is not over."""
    closed = set[str]()
    for name in course.assignments():
        with suppress(CourseError, OSError):
            if any(course.source(name).glob(f"*{SUFFIX}")) and _is_over(course, name):
                closed |= {str(course.source(name)), str(course.draws(name))}
    return frozenset(closed)


def _is_over(course: Course, assignment: str) -> bool:
    last = last_deadline(read_book(course, assignment))
    return last is not None and last.replace(tzinfo=UTC) <= datetime.now(UTC)
