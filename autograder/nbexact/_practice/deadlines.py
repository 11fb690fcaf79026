"""Which homework is over, so that practice need no longer keep its answers."""

from contextlib import suppress
from datetime import UTC, datetime

from nbexact._errors import CourseError
from nbexact._exercise.pool import SUFFIX
from nbexact._nbgrader.course import Course
from nbexact._nbgrader.deadlines import last_deadline


def closed_folders(course: Course) -> frozenset[str]:
    """Where the frozen files of such homework lie. Homework whose deadline is unknown is not over."""
    closed = set[str]()
    for name in course.assignments():
        with suppress(CourseError, OSError):
            last = any(course.source(name).glob(f"*{SUFFIX}")) and last_deadline(course, name)
            if last and last <= datetime.now(UTC):
                closed |= {str(course.source(name)), str(course.draws(name))}
    return frozenset(closed)
