"""Which graded work is over, so that practice need no longer keep its answers, and which tests are open."""

from contextlib import suppress
from typing import NamedTuple

from nbexact._book import timetable
from nbexact._book.facts import utc_now
from nbexact._errors import CourseError
from nbexact._exercise.pool import SUFFIX
from nbexact._notebooks.nbgrader.course import Course
from nbexact._notebooks.nbgrader.secrecy import read_decisions


class GradedWork(NamedTuple):
    #: Where the frozen files of the work that is over lie. Work whose deadline is unknown is not over.
    closed: frozenset[str] = frozenset()
    #: The exercises of the tests that someone may be sitting. A worked example would help on any numbers.
    in_tests: frozenset[str] = frozenset()


def graded_work(course: Course) -> GradedWork:
    closed, in_tests, now = set[str](), set[str](), utc_now()
    for name in course.assignments():
        if not any(course.source(name).glob(f"*{SUFFIX}")):
            continue
        with suppress(CourseError, OSError):
            book = read_decisions(course, name)
            if timetable.is_over(book, now):
                closed |= {str(course.source(name)), str(course.draws(name))}
            elif book.is_test and timetable.has_opened(book, now):
                in_tests.update(cell.name.partition("-")[0] for cell in book.cells if not cell.manual)
    return GradedWork(frozenset(closed), frozenset(in_tests))
