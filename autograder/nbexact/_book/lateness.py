"""Deadlines, free late days and penalties. Each is worked out when it is needed, and never copied."""

import math
from collections.abc import Callable
from datetime import datetime, timedelta

from nbexact._book.book import Book
from nbexact._errors import CourseError

DAY = 24 * 3600


class PluginFailed(CourseError):
    """The course's own late penalty has raised an error."""


def extension(book: Book, student: str) -> datetime | None:
    """The latest extension that the student or a team-mate has, from staff or from an LMS."""
    granted = []
    for member in book.team(student) or (student,):
        for act in book.in_force.extensions.get(member, {}).values():
            if act.until:
                granted.append(act.until)
            elif act.seconds and book.due:
                granted.append(book.due + timedelta(seconds=act.seconds))
    return max(granted, default=None)


def extra_time(book: Book, student: str) -> timedelta:
    """In a test: the most that the student or a team-mate has."""
    schedule = book.in_force.schedule
    if not (schedule and schedule.minutes):
        return timedelta()
    granted = filter(None, map(book.in_force.extra_time.get, book.team(student) or (student,)))
    return timedelta(minutes=max((act.share * schedule.minutes + act.minutes for act in granted), default=0))


def deadline(book: Book, student: str) -> datetime | None:
    """Extra time also lengthens the window of a test, so that it can all be used."""
    if book.due is None:
        return None
    return max(book.due, extension(book, student) or book.due) + extra_time(book, student)


def last_deadline(book: Book) -> datetime | None:
    """The latest at which anyone can hand in without a penalty."""
    if book.due is None:
        return None
    extended = (
        deadline(book, student) or book.due
        for student in [*book.in_force.extensions, *book.in_force.extra_time]
    )
    return max([book.due, *extended]) + timedelta(days=_free_days(book))


def _free_days(book: Book) -> int:
    """A test cannot be late, so none can be used on it."""
    return 0 if book.is_test else book.policy.free_days


def is_open(book: Book, student: str, now: datetime) -> bool:
    """Whether the student can still hand in without a penalty. With no due date, nothing is waited for."""
    limit = deadline(book, student)
    free_days = free_days_used(book, student, DAY * book.policy.free_days)
    return limit is not None and now <= limit + timedelta(days=free_days)


def seconds_late(book: Book, student: str, time: datetime | None) -> float:
    """Work on a test is never late, as the site takes no answer once the student's time has ended."""
    limit = deadline(book, student)
    if limit is None or time is None or book.is_test:
        return 0.0
    return max(0.0, (time - limit).total_seconds())


def is_unknown(book: Book, student: str, time: datetime | None) -> bool:
    """Whether an LMS has the work as late under a penalty, and nothing here says by how much."""
    imported, limit = book.in_force.students[student].called_late, deadline(book, student)
    if not (book.policy.penalty and imported) or seconds_late(book, student, time):
        return False
    # With no extension to explain it, a time that contradicts the LMS may be in the wrong zone.
    latest = time if time and limit != book.due else imported
    return limit is None or latest > limit


def free_days_used(book: Book, student: str, seconds: float) -> int:
    """A team may use as many as the member who has most left, just as it has the latest extension."""
    spent = min(book.policy.spent[member] for member in book.team(student) or (student,))
    return min(math.ceil(seconds / DAY), max(0, _free_days(book) - spent))


def graces(book: Book, student: str, seconds: float) -> list[float]:
    """The limits that work so late has missed, in seconds after the deadline: it, then each free day."""
    if not (seconds and book.policy.penalty):
        return []
    limits = (DAY * days for days in range(free_days_used(book, student, seconds) + 1))
    return [limit for limit in limits if limit < seconds]


def penalty(book: Book, student: str, score: float, seconds: float) -> float:
    """What a notebook with this score loses, for this much lateness."""
    charged = seconds - DAY * free_days_used(book, student, seconds)
    if book.policy.penalty is None or charged <= 0:
        return 0.0
    try:
        points = float(book.policy.penalty(student, score, charged) or 0)
    except Exception as error:
        raise PluginFailed(f"The late penalty plugin failed for {student}: {error!r}.") from error
    return round(max(0.0, min(score, points)), 6)


def percent_per_day(percent: float) -> Callable[[str, float, float], float]:
    """That share of the mark earned, for each day begun."""
    return lambda student, score, seconds: score * percent / 100 * math.ceil(seconds / DAY)
