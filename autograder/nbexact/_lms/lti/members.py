"""The table of the LMS's users, each tied for good to one person of the course."""

from dataclasses import dataclass

from sqlalchemy import Column, Connection, String, Table, Text, select

from nbexact._book.sitting_store import SITE_TABLES, upsert
from nbexact._book.store import decode, encode
from nbexact._lms.lti.profiles import Profile

_MEMBERS = Table(
    "nbexact_site_lti_member",
    SITE_TABLES,
    Column("lms_user", String(255), primary_key=True),
    Column("data", Text, nullable=False),
)


@dataclass(frozen=True)
class Member:
    profile: Profile
    #: Their id here. It is None while staff must say who they are, of `candidates` perhaps.
    person: str | None = None
    candidates: tuple[str, ...] = ()
    staff: bool = False
    #: Whether the LMS's list has them as a teacher. Moodle's has a non-editing teacher as a student.
    teaches: bool = False
    #: Whether the course first heard of them from the LMS.
    added: bool = False


def members(connection: Connection) -> dict[str, Member]:
    """By user."""
    return {user: decode(data, Member) for user, data in connection.execute(select(_MEMBERS))}


def member(connection: Connection, user: str) -> Member | None:
    data = connection.scalar(select(_MEMBERS.c.data).where(_MEMBERS.c.lms_user == user))
    return decode(data, Member) if data else None


def put_member(connection: Connection, one: Member) -> None:
    insert = upsert(connection, _MEMBERS).values(lms_user=one.profile.user, data=encode(one))
    connection.execute(insert.on_conflict_do_update(index_elements=["lms_user"], set_={"data": encode(one)}))


def forget_members(connection: Connection) -> None:
    connection.execute(_MEMBERS.delete())
