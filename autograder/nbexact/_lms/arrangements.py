"""Enter in the book what an LMS has arranged for an assignment: extensions and lateness."""

from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from datetime import UTC, datetime

from nbexact._book import decisions as acts
from nbexact._book.book import Book
from nbexact._book.decisions import Act, Signature
from nbexact._notebooks.nbgrader.course import Course
from nbexact._notebooks.nbgrader.gradebook.keeper import changing


@contextmanager
def arranging(course: Course, assignment: str) -> Iterator[tuple[Book, list[Act]]]:
    """The acts that the block lists are one decision. It lists only what is new."""
    with changing(course, assignment) as book:
        news: list[Act] = []
        yield book, news
        if news:
            book.decide("lms", Signature.now("LMS"), news)


def record_lateness(course: Course, assignment: str, late: Mapping[str, bool], new: Collection[str]) -> None:
    """By student: whether a download says, or leaves open, that they are late. `new` work has just come."""
    now = datetime.now(UTC).replace(tzinfo=None, microsecond=0)
    with arranging(course, assignment) as (book, news):
        for student, is_late in late.items():
            was_late = book.in_force.students[student].called_late is not None
            if is_late != was_late or (is_late and student in new):
                news.append(acts.CalledLate(student, now if is_late else None))


def record_extensions(course: Course, assignment: str, deadlines: Mapping[str, datetime | None]) -> None:
    """By student, with a time zone. None takes back the LMS's extension; `nbexact extend`'s always stays."""
    with arranging(course, assignment) as (book, news):
        for student, deadline in deadlines.items():
            until = deadline.astimezone(UTC).replace(tzinfo=None) if deadline else None
            before = book.in_force.extensions[student].get("lms")
            if until != (before.until if before else None):
                news.append(acts.Extended(student, "lms", until))


def record_corrected_time(course: Course, assignment: str, student: str, wrong: datetime) -> None:
    with arranging(course, assignment) as (_, news):
        news.append(acts.Retimed(student, wrong))
