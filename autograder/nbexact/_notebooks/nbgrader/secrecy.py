"""What the course site alone may give out, and no exchange, handout or LMS."""

from collections.abc import Iterator

from nbgrader.exchange.default import ExchangeReleaseAssignment

from nbexact._book import lateness, timetable
from nbexact._book.book import Book
from nbexact._book.facts import utc_now
from nbexact._notebooks.nbgrader.course import Course
from nbexact._notebooks.nbgrader.dates import spelt_utc
from nbexact._notebooks.nbgrader.gradebook.keeper import BookKeeper


def read_decisions(course: Course, name: str) -> Book:
    """The book without its attempts. It is empty before the first release, and no database is made for it."""
    if not course.lacks_gradebook_file:
        with course.gradebook(None) as gradebook:
            if any(each.name == name for each in gradebook.assignments):
                return BookKeeper(course, gradebook, name).read(students=())
    return Book(name, None, (), ())


def why_withheld(course: Course, book: Book) -> str:
    """Why students may not have the released notebooks, if so."""
    schedule = book.in_force.schedule
    if book.is_test:
        return f"{book.assignment} is a test, which is sat on the site alone"
    if book.picks:
        return f"{book.assignment} gives each student their own exercises, which only the site can do"
    if schedule and schedule.opens and not timetable.has_opened(book, utc_now()):
        return f"{book.assignment} does not open until {spelt_utc(course, schedule.opens)}"
    return ""


def why_no_files(book: Book) -> str:
    """Why no file that is handed in counts, if so."""
    if timetable.is_site_only(book):
        return f"{book.assignment} is answered on the site alone, so no file that is handed in counts"
    return ""


def why_results_wait(course: Course, book: Book) -> str:
    """The reason for `timetable.results_wait`."""
    name, last = book.assignment, lateness.last_deadline(book)
    if last is None:
        return f"{name} is on the site with no due date, so answers can still change: give it one, with --due"
    if book.is_test:
        return f"{name} is a test, and closes for its last student on {spelt_utc(course, last)}"
    return "they can still change their answers on the site, until their deadline"


def reopening(book: Book, was_sealed: bool) -> Iterator[str]:
    """The warning for a test that had closed, and that a change of time has just opened again."""
    if not was_sealed and timetable.is_sealed(book, utc_now()):
        yield (
            f"Warning: {book.assignment} had closed, so students may have seen and shared its results. They "
            "are hidden again until it closes. For a resit, release a copy under a new name."
        )


class ReleaseAssignment(ExchangeReleaseAssignment):
    """Stops nbgrader's own command, and the formgrader's button, from giving out what is withheld."""

    def init_src(self) -> None:
        super().init_src()
        course = Course(self.coursedir, self)
        if reason := why_withheld(course, read_decisions(course, self.coursedir.assignment_id)):
            self.fail(f"Not released, as {reason}.")
