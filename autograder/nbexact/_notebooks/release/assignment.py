"""Audit, freeze, generate and release an assignment."""

from nbgrader.converters import GenerateAssignment, NbGraderException

from nbexact._book import timetable
from nbexact._book.book import Book
from nbexact._book.decisions import Signature
from nbexact._book.facts import utc_now
from nbexact._errors import AuthorError, CourseError
from nbexact._notebooks.nbgrader.course import Course, require_findable
from nbexact._notebooks.nbgrader.exchange import exchange
from nbexact._notebooks.nbgrader.gradebook.keeper import changing
from nbexact._notebooks.nbgrader.secrecy import read_decisions, reopening, why_withheld
from nbexact._notebooks.release.fitting import require_fit
from nbexact._notebooks.release.notebook import ReleaseExporter
from nbexact._notebooks.release.scheduling import Options, cut_short, planned
from nbexact._notebooks.release.undo import folder_kept
from nbexact._student.identity import login_name

#: nbgrader says these whenever a release is repeated, or is the first.
_ROUTINE = ("Removing existing", "Creating exchange", "Permissions for")


def require_releasable(course: Course, assignment: str, options: Options) -> None:
    """The checks that need no audit. They change nothing."""
    course.require_source(assignment)
    require_findable(course.source(assignment), course.exchange_folder)
    book = read_decisions(course, assignment)
    schedule, _ = planned(course, book, options)
    require_fit(course, book, schedule)


def release(course: Course, assignment: str, options: Options | None = None) -> list[str]:
    """Returns the remarks of the audit and of nbgrader. A failed audit leaves the last release as it was.

    Nothing reaches students until the book has the schedule, as the site and the exchange both go by it.
    """
    options = options or Options()
    require_releasable(course, assignment, options)
    with course.without_clerk(assignment), course.listening() as heard:
        _generate(course, assignment)
        before = read_decisions(course, assignment)
        book = _set(course, before, options)
        if before.is_test:
            heard.warnings += reopening(book, timetable.is_sealed(before, utc_now()))
            heard.warnings += cut_short(course, before, book)
        outbound = course.exchange_folder / "outbound" / assignment
        if not why_withheld(course, book):
            with folder_kept(outbound):
                exchange(course, "release_assignment", assignment, force=True)
        elif outbound.exists():
            exchange(course, "list", assignment, remove=True)
            heard.warnings.append("The earlier release was taken off the exchange.")
    return [remark for remark in heard.warnings if not remark.startswith(_ROUTINE)]


def _set(course: Course, book: Book, options: Options) -> Book:
    """The schedule and the due date change in one transaction, so the site never sees one alone."""
    if planned(course, book, options) == (book.in_force.schedule, book.due):
        return book
    with changing(course, book.assignment) as locked:
        schedule, locked.due = planned(course, locked, options)
        if schedule and schedule != locked.in_force.schedule:
            locked.decide("schedule", Signature.now(login_name()), [schedule])
    return locked


def _generate(course: Course, assignment: str) -> None:
    converter = GenerateAssignment(
        coursedir=course.narrowed(assignment),
        parent=course.parent,
        force=True,
        exporter_class=ReleaseExporter,
    )
    with course.gradebook(None):
        pass  # A new one is made here, as nbgrader is slower at it.
    with course.listening() as heard:
        try:
            converter.start()
        except NbGraderException as error:
            cause = next(iter(heard.exceptions), error)
            if isinstance(cause, AuthorError | CourseError):
                raise cause from None
            if str(cause).startswith("Cannot modify existing assignment"):
                raise CourseError(
                    f"A notebook of {assignment} was renamed, added or removed, but submissions are graded. "
                    f"Give {course.source(assignment)} the same notebooks as {course.released(assignment)}."
                ) from error
            raise CourseError(f"nbgrader could not generate {assignment}: {cause}") from error
