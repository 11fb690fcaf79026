"""What the course site alone may give out, and no exchange, handout or LMS."""

from datetime import UTC, datetime
from pathlib import Path

from nbexact._book import timetable
from nbexact._book.book import Book
from nbexact._notebooks.nbgrader.course import Course
from nbexact._notebooks.nbgrader.dates import spelt_utc
from nbexact._notebooks.nbgrader.gradebook.keeper import BookKeeper


def utc_now() -> datetime:
    """As the book keeps times."""
    return datetime.now(UTC).replace(tzinfo=None, microsecond=0)


def read_decisions(course: Course, name: str) -> Book:
    """The book without its attempts. It is empty before the first release, and no database is made for it."""
    url = course.directory.db_url
    if not url.startswith("sqlite:///") or Path(url.removeprefix("sqlite:///")).exists():
        with course.gradebook(None) as gradebook:
            if any(each.name == name for each in gradebook.assignments):
                return BookKeeper(course, gradebook, name).read(students=())
    return Book(name, None, (), ())


def why_withheld(course: Course, book: Book) -> str:
    """Why students may not have the released notebooks, if so."""
    schedule = book.in_force.schedule
    if timetable.is_test(book):
        return f"{book.assignment} is a test, which is sat on the site alone"
    if schedule and schedule.opens and not timetable.has_opened(book, utc_now()):
        return f"{book.assignment} does not open until {spelt_utc(course, schedule.opens)}"
    return ""
