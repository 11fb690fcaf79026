"""Whether feedback may carry references and worked solutions to students."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import UTC, datetime
from enum import StrEnum

from nbexact._book.decisions import Signature, SolutionsSent
from nbexact._book.facts import utc_now
from nbexact._book.lateness import last_deadline
from nbexact._book.timetable import is_over, is_sealed, may_see_solutions
from nbexact._notebooks.nbgrader.course import Course
from nbexact._notebooks.nbgrader.dates import spelt
from nbexact._notebooks.nbgrader.gradebook.keeper import changing
from nbexact._notebooks.nbgrader.secrecy import read_decisions, why_results_wait


class Solutions(StrEnum):
    """What a page holds. Each page says so, and a command that sends pages first makes them agree with it."""

    NONE = "none"
    #: For the instructor's eyes.
    TO_READ = "read"
    TO_SEND = "send"


@dataclass(frozen=True)
class Sending:
    solutions: Solutions
    #: Why solutions that were asked for are left out.
    warning: str = ""


def sending(
    course: Course,
    assignment: str,
    asked: bool = False,
    confirmed: bool = False,
    elsewhere: Callable[[], Iterable[datetime | None]] = tuple,
) -> Sending:
    """`asked` and `confirmed` are the sending command's options. `elsewhere` gives an LMS's deadlines."""
    if not (asked or course.settings.show_solutions):
        return Sending(Solutions.NONE)
    book = read_decisions(course, assignment)
    if is_sealed(book, utc_now()):
        return Sending(Solutions.NONE, f"Worked solutions are left out, as {why_results_wait(course, book)}.")
    if confirmed:
        return Sending(Solutions.TO_SEND)
    ours = last_deadline(book)
    last = max(filter(None, [ours and ours.replace(tzinfo=UTC), *elsewhere()]), default=None)
    if last is None or last <= datetime.now(UTC):
        return Sending(Solutions.TO_SEND)
    until = spelt(last.astimezone(course.shown_zone))
    return Sending(
        Solutions.NONE,
        f"Worked solutions are left out, as work can be handed in until {until}. "
        "To send them all the same, add --before-deadline.",
    )


def record_sent(course: Course, assignment: str, by: str) -> None:
    """The site then shows solutions, and takes no more late work."""
    book = read_decisions(course, assignment)
    if book.in_force.schedule and not may_see_solutions(book, utc_now()):
        with changing(course, assignment) as book:
            book.decide("solutions", Signature.now(by), [SolutionsSent(early=not is_over(book, utc_now()))])
