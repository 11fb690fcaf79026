"""When work on the site is ready to be graded, and when time alone changes what is published."""

from collections.abc import Iterable, Mapping
from datetime import datetime, timedelta

from nbexact._book import lateness, timetable
from nbexact._book.book import Book
from nbexact._book.sitting import Sitting
from nbexact._web.site.published import Published

#: Homework that is still open is graded once it has been left alone for this long.
QUIET = timedelta(minutes=10)
#: Such work is worth a round only this much later, so that one round takes several students.
GATHERING = timedelta(minutes=2)
_DAY = timedelta(days=1)


def is_ripe(book: Book, sitting: Sitting, uploaded: datetime | None, now: datetime, quiet: timedelta) -> bool:
    """`uploaded` is when a notebook was last handed in."""
    if sitting.changed is None:
        return False
    phase = timetable.phase(book, sitting, now)
    if phase not in ("open", "late"):
        return True
    if book.is_test:
        return False
    is_due = phase == "late" and sitting.changed <= (timetable.ends(book, sitting) or now)
    return is_due or uploaded == sitting.changed or sitting.changed + quiet <= now


def ripe(
    book: Book,
    sittings: Iterable[Sitting],
    uploaded: Mapping[str, datetime],
    now: datetime,
    quiet: timedelta = QUIET,
) -> dict[str, datetime | None]:
    """By student: the last change to each sitting that is ready."""
    return {
        each.student: each.changed
        for each in sittings
        if is_ripe(book, each, uploaded.get(each.student), now, quiet)
    }


def standing(book: Book, student: str, sittings: Mapping[str, Sitting], now: datetime) -> tuple[bool, bool]:
    """A published row's `visible` and `awaited`."""
    holder = book.holder(student)
    sitting = sittings.get(holder) or Sitting(book.assignment, holder)
    return timetable.may_see_results(book, sitting, now), lateness.is_open(book, holder, now)


def behind(
    book: Book,
    sittings: Mapping[str, Sitting],
    uploaded: Mapping[str, datetime],
    rows: Mapping[str, Published],
    now: datetime,
) -> list[object]:
    """What the published rows have yet to catch up with."""
    ready = ripe(book, sittings.values(), uploaded, now, QUIET + GATHERING)
    lacking: list[object] = [
        (each, time) for each, time in ready.items() if each not in rows or rows[each].collected != time
    ]
    for student, row in rows.items():
        if standing(book, student, sittings, now) != (row.visible, row.awaited):
            lacking.append(student)
    return lacking


def next_moment(book: Book, sittings: Iterable[Sitting], now: datetime) -> datetime:
    """The earliest time at which `behind` could change by itself. Late days end at the hour of a deadline."""
    extended = [*book.in_force.extensions, *book.in_force.extra_time]
    ends = {book.due, *(lateness.deadline(book, student) for student in extended)}
    moments = []
    for sitting in sittings:
        ends.add(timetable.ends(book, sitting))
        if sitting.changed:
            moments.append(sitting.changed + QUIET + GATHERING)
    for end in filter(None, ends):
        days = max(0, (now - end - timetable.GRACE) // _DAY + 1)
        moments.append(end + timetable.GRACE + days * _DAY)
    return min((each for each in moments if each > now), default=datetime.max)
