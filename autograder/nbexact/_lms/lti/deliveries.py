"""The tables of what the LMS's gradebook has been sent, and of which activity opens what."""

from dataclasses import dataclass

from sqlalchemy import Column, Connection, String, Table, Text, select

from nbexact._book.sitting_store import SITE_TABLES, upsert
from nbexact._book.store import decode, encode

_DELIVERIES = Table(
    "nbexact_site_lti_delivery",
    SITE_TABLES,
    Column("column_url", String(1000), primary_key=True),
    Column("lms_user", String(255), primary_key=True),
    Column("data", Text, nullable=False),
)
_ACTIVITIES = Table(
    "nbexact_site_lti_activity",
    SITE_TABLES,
    Column("column_url", String(1000), primary_key=True),
    # What it opened at its last launch. It is empty if that was no assignment.
    Column("assignment", Text, nullable=False),
)


@dataclass(frozen=True)
class Delivery:
    """One student's place in one column. Marks are shares of the maximum, since the LMS rescales them."""

    #: The mark that the fields below are about.
    share: float | None = None
    arrived: bool = False
    #: Why not: an entry of the catalogue, and its detail.
    reason: str = ""
    detail: str = ""
    failures: int = 0
    #: When to look at the LMS again, in seconds since 1970.
    due: float = 0.0
    #: The last of our marks that the LMS was seen to hold, and those sent since. Any other is a teacher's.
    held: float | None = None
    sent: tuple[float, ...] = ()
    #: Staff have asked that it be sent, whatever the LMS holds.
    insist: bool = False
    #: Whose mark it is, since a teacher can give the column's activity other content.
    assignment: str = ""


def deliveries(connection: Connection, column: str) -> dict[str, Delivery]:
    """By user."""
    query = select(_DELIVERIES.c.lms_user, _DELIVERIES.c.data).where(_DELIVERIES.c.column_url == column)
    return {user: decode(data, Delivery) for user, data in connection.execute(query)}


def put_deliveries(connection: Connection, column: str, by_user: dict[str, Delivery]) -> None:
    insert = upsert(connection, _DELIVERIES)
    rows = [{"column_url": column, "lms_user": user, "data": encode(each)} for user, each in by_user.items()]
    if rows:
        keys = ["column_url", "lms_user"]
        connection.execute(
            insert.on_conflict_do_update(index_elements=keys, set_={"data": insert.excluded.data}), rows
        )


def activities(connection: Connection) -> dict[str, str]:
    return {row.column_url: row.assignment for row in connection.execute(select(_ACTIVITIES))}


def put_activity(connection: Connection, column: str, assignment: str) -> None:
    insert = upsert(connection, _ACTIVITIES).values(column_url=column, assignment=assignment)
    connection.execute(
        insert.on_conflict_do_update(index_elements=["column_url"], set_={"assignment": assignment})
    )
