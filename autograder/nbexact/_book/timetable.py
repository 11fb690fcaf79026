"""When an assignment on the site can be worked on, and when its results may be seen. Times are in UTC."""

from datetime import datetime, timedelta
from typing import Literal

from nbexact._book import lateness
from nbexact._book.book import Book
from nbexact._book.sitting import Sitting

#: An answer that was typed in time may take this long to arrive.
GRACE = timedelta(seconds=10)

#: Only while it is `open` or `late` does an answer count. A test is `ready` until the student starts it.
Phase = Literal["upcoming", "ready", "open", "late", "finished", "closed"]


def is_site_only(book: Book) -> bool:
    """Whether it has no notebook for students, so that only the answers typed on the site count."""
    return book.is_test or bool(book.picks)


def time_allowed(book: Book, student: str) -> timedelta:
    """For a test."""
    schedule = book.in_force.schedule
    return timedelta(minutes=schedule.minutes if schedule else 0) + lateness.extra_time(book, student)


def ends(book: Book, sitting: Sitting) -> datetime | None:
    """The student's deadline, or the end of their time in a test if that comes first."""
    deadline = lateness.deadline(book, sitting.student)
    if not (book.is_test and sitting.started):
        return deadline
    return min(sitting.started + time_allowed(book, sitting.student), deadline or datetime.max)


def has_opened(book: Book, now: datetime) -> bool:
    schedule = book.in_force.schedule
    return schedule is not None and (schedule.opens is None or schedule.opens <= now)


def phase(book: Book, sitting: Sitting, now: datetime) -> Phase:
    if not has_opened(book, now):
        return "upcoming"
    if sitting.finished:
        return "finished"
    end = ends(book, sitting)
    if book.is_test and not sitting.started:
        return "ready" if end is None or now < end else "closed"
    if end is None or now <= end + GRACE:
        return "open"
    if book.is_test:
        return "finished"
    takes_late_work = book.policy.penalty is not None and not book.in_force.solutions
    return "late" if takes_late_work or lateness.is_open(book, sitting.student, now) else "closed"


def is_over(book: Book, now: datetime) -> bool:
    """Whether everyone's deadline has passed. Never, if there is none."""
    last = lateness.last_deadline(book)
    return last is not None and last + GRACE < now


def is_sealed(book: Book, now: datetime) -> bool:
    """Whether this is a test of which no verdict, mark or solution may reach any student yet."""
    return book.is_test and not is_over(book, now)


def may_see_results(book: Book, sitting: Sitting, now: datetime) -> bool:
    """A mark would tell which answers are right, so it waits until changing them is no longer free."""
    if book.is_test:
        return is_over(book, now)
    if sitting.finished:
        return True
    end = ends(book, sitting)
    if end is None or lateness.is_open(book, sitting.student, now - GRACE):
        return False
    if sitting.changed and sitting.changed > end + GRACE and phase(book, sitting, now) == "late":
        # The penalty counts days begun, so a change costs nothing more until that day has ended.
        return now > end + timedelta(days=(sitting.changed - end).days + 1) + GRACE
    return True


def may_see_solutions(book: Book, now: datetime) -> bool:
    """Whether feedback holds them, for those who may see results."""
    sent = book.in_force.solutions
    return sent is not None and (is_over(book, now) or (sent.early and not book.is_test))


def results_wait(book: Book, student: str, now: datetime) -> bool:
    """Whether no exchange or LMS may be given the student's mark or feedback yet.

    They wait for the deadline even if the student has finished, since what is sent cannot be taken back.
    """
    unfinished = Sitting(book.assignment, book.holder(student))
    return book.in_force.schedule is not None and not may_see_results(book, unfinished, now)
