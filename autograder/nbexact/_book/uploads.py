"""The receipts of the notebooks that were handed in on the site. Their files are in `submitted/`."""

from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import Column, Connection, DateTime, String, Table, UnicodeText, func, select

from nbexact._book.sitting_store import SITE_TABLES
from nbexact._book.store import decode, encode
from nbexact._catalogue import Text

_UPLOADS = Table(
    "nbexact_site_upload",
    SITE_TABLES,
    Column("assignment", String(128), primary_key=True),
    Column("student", String(128), primary_key=True),
    # The sitting's time of change with this upload. It grows with each one.
    Column("stored", DateTime, primary_key=True),
    Column("data", UnicodeText, nullable=False),
)


@dataclass(frozen=True)
class Upload:
    #: The time that the work is marked by, in UTC.
    time: datetime
    #: The member of a team who sent it.
    sender: str
    #: Each file's size in bytes, by its path.
    files: dict[str, int]
    #: What the student may want to put right.
    remarks: tuple[Text, ...] = ()

    @property
    def size(self) -> int:
        return sum(self.files.values())


def uploads(connection: Connection, assignment: str, student: str) -> list[Upload]:
    """Newest first."""
    query = select(_UPLOADS.c.data).filter_by(assignment=assignment, student=student)
    return [decode(data, Upload) for data in connection.scalars(query.order_by(_UPLOADS.c.stored.desc()))]


def last_uploads(connection: Connection, assignment: str) -> dict[str, datetime]:
    """By student: the change that their last upload made to the sitting."""
    query = select(_UPLOADS.c.student, func.max(_UPLOADS.c.stored)).where(_UPLOADS.c.assignment == assignment)
    return dict(connection.execute(query.group_by(_UPLOADS.c.student)).all())


def add_upload(
    connection: Connection, assignment: str, student: str, stored: datetime, upload: Upload
) -> None:
    row = {"assignment": assignment, "student": student, "stored": stored, "data": encode(upload)}
    connection.execute(_UPLOADS.insert(), row)
