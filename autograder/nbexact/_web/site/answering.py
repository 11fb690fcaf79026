"""Start, save, record a check and finish. Each is one transaction on one sitting."""

from collections.abc import Mapping
from dataclasses import replace
from datetime import datetime, timedelta
from typing import Annotated

from msgspec import Meta, Struct
from sqlalchemy import Connection

from nbexact._book import timetable
from nbexact._book.book import Book
from nbexact._book.facts import utc_now
from nbexact._book.sitting import Check, Save, Sitting
from nbexact._book.sitting_store import SittingStore
from nbexact._book.uploads import uploads
from nbexact._web.refusal import Refused

#: The longest answer, in characters.
LONGEST = 50_000
_Key = Annotated[str, Meta(max_length=200)]


class SentAnswer(Struct):
    """A field's content, as a tab sends it."""

    answer: str | Annotated[list[_Key], Meta(max_length=200)]
    #: It grows with each change that the tab makes, so that a request which was overtaken is known.
    count: Annotated[int, Meta(ge=0, le=2**53)]
    #: The seconds since it was typed.
    age: Annotated[float, Meta(ge=0, le=1e9)] = 0


def read(connection: Connection, book: Book, student: str) -> Sitting:
    return SittingStore(connection, book.assignment, student).read()


def start(connection: Connection, book: Book, student: str) -> Sitting:
    store = SittingStore(connection, book.assignment, student)
    sitting, time = store.take(), utc_now()
    if timetable.phase(book, sitting, time) == "ready":
        return store.set_times(sitting, started=time, changed=time)
    if not sitting.started:
        raise Refused("closed")
    return sitting


def save(
    connection: Connection, book: Book, student: str, tab: str, entries: Mapping[str, SentAnswer]
) -> Sitting:
    """What comes too late to count is stored all the same."""
    if any(len(entry.answer) > LONGEST for entry in entries.values()):
        raise Refused("too_long")
    store = SittingStore(connection, book.assignment, student)
    sitting, time = store.take(), utc_now()
    phase = timetable.phase(book, sitting, time)
    if phase == "upcoming" or (book.is_test and not sitting.started):
        raise Refused("closed")

    def is_before_upload(earlier: Save) -> bool:
        return any(earlier.time < each.time for each in uploads(connection, book.assignment, student))

    arrived, saves = in_time(book, sitting, time), []
    for field, entry in entries.items():
        new = Save(field, entry.answer, arrived, time - timedelta(seconds=entry.age), tab, entry.count)
        current = sitting.current(field)
        is_repeat = any(
            each.field == field and each.tab == tab and each.count >= new.count for each in sitting.saves
        )
        # To type the same answer again changes something only if a notebook has replaced it.
        is_same = current is not None and current.answer == new.answer and not is_before_upload(current)
        if is_repeat or is_same:
            continue
        is_open = phase in ("open", "late") and not sitting.is_settled(field)
        saves.append(replace(new, counts=is_open and (current is None or new.is_newer_than(current))))
    if any(each.counts for each in saves):
        sitting = store.set_times(sitting, started=sitting.started or time, changed=arrived)
    return store.add_saves(sitting, saves, timetable.ends(book, sitting))


def record(
    connection: Connection, book: Book, marked: Sitting, checks: list[Check], fields: list[str]
) -> Sitting:
    """The checks were made on these fields of `marked`. If another tab was quicker, they are dropped."""
    store = SittingStore(connection, book.assignment, marked.student)
    sitting, time = store.take(), utc_now()
    is_overtaken = any(each.field in fields for each in sitting.checks[len(marked.checks) :])
    if timetable.phase(book, sitting, time) not in ("open", "late") or is_overtaken:
        return sitting
    for check in checks:
        current = sitting.current(check.field)
        if check.settles and (current is None or current.answer != check.answer):
            # It was edited meanwhile. The answer that settles the part is the one that counts.
            store.add_saves(sitting, [Save(check.field, check.answer, check.time, time, tab="check")])
    store.set_times(sitting, changed=in_time(book, sitting, time))
    store.add_checks(sitting, checks)
    return store.read()


def renew(connection: Connection, book: Book, marked: Sitting, checks: list[Check]) -> Sitting | None:
    """The checks were made again on `marked`, which is no work of the student's. None if it has changed."""
    store = SittingStore(connection, book.assignment, marked.student)
    sitting = store.take()
    is_same = (sitting.saves, sitting.checks) == (marked.saves, marked.checks)
    return store.add_checks(sitting, checks) if is_same else None


def finish(connection: Connection, book: Book, student: str) -> Sitting:
    store = SittingStore(connection, book.assignment, student)
    sitting, time = store.take(), utc_now()
    if timetable.phase(book, sitting, time) not in ("open", "late"):
        return sitting
    return store.set_times(sitting, started=sitting.started or time, finished=time)


def reopen(connection: Connection, book: Book, student: str) -> Sitting:
    """For staff, when a student has finished by mistake."""
    store = SittingStore(connection, book.assignment, student)
    return store.set_times(store.take(), finished=None)


def in_time(book: Book, sitting: Sitting, time: datetime) -> datetime:
    """What arrives within the grace is dated at the end, so that it is not late."""
    end = timetable.ends(book, sitting)
    return end - timedelta(microseconds=1) if end and end <= time <= end + timetable.GRACE else time
