"""How far the site's final marks have got towards the LMS's gradebook."""

from collections.abc import Iterable
from dataclasses import dataclass

from sqlalchemy import Connection

from nbexact._book.book import Book
from nbexact._book.store import decode, encode
from nbexact._lms.lti.deliveries import Delivery, deliveries
from nbexact._lms.lti.delivering import FinalMark
from nbexact._lms.lti.members import Member
from nbexact._notebooks.nbgrader.site_database import put_setting, setting
from nbexact._web.site import published

#: An entry of the catalogue's `lti.toml`, and its detail.
Trouble = tuple[str, str]


@dataclass(frozen=True)
class Destination:
    """A column of the LMS's gradebook."""

    url: str
    label: str
    assignment: str
    trouble: Trouble | None = None


@dataclass(frozen=True)
class Report:
    """What the process that talks to the LMS leaves for the others to show."""

    destinations: tuple[Destination, ...] = ()
    troubles: tuple[Trouble, ...] = ()
    #: How many things staff should look at.
    attention: int = 0


@dataclass(frozen=True)
class Missing:
    """A final mark that is not in the LMS."""

    student: str
    mark: FinalMark
    #: Empty for one who has no account there.
    user: str
    why: Trouble


def read_report(connection: Connection) -> Report:
    stored = setting(connection, "lti report")
    return decode(stored, Report) if stored else Report()


def put_report(connection: Connection, report: Report) -> None:
    put_setting(connection, "lti report", encode(report))


def final_marks(connection: Connection, book: Book) -> dict[str, FinalMark]:
    """By student. No LMS takes a mark below zero."""
    return {
        student: FinalMark(max(0.0, row.score), row.maximum, row.handed_in)
        for student, row in published.marks(connection, book).items()
        if row.sendable and row.score is not None and row.maximum > 0
    }


def users_of(everyone: Iterable[Member]) -> dict[str, str]:
    """By student."""
    return {each.person: each.profile.user for each in everyone if each.person and not each.staff}


def missing(
    connection: Connection, column: str, marks: dict[str, FinalMark], users: dict[str, str]
) -> list[Missing]:
    known, found = deliveries(connection, column), []
    for student, mark in sorted(marks.items()):
        user = users.get(student, "")
        delivery = known.get(user, Delivery())
        if delivery.share != mark.share:
            delivery = Delivery()
        if not delivery.arrived:
            reason = (delivery.reason or "on_its_way") if user else "not_in_lms"
            found.append(Missing(student, mark, user, (reason, delivery.detail)))
    return found
