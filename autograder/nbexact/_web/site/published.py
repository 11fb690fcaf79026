"""The marks that students and an LMS are told. They are a copy of the book's, which the clerk can rebuild."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path

from sqlalchemy import Column, Connection, Integer, String, Table, Text, select

from nbexact._book import timetable
from nbexact._book.book import Book
from nbexact._book.facts import utc_now
from nbexact._book.sitting import Sitting
from nbexact._book.sitting_store import SITE_TABLES, sittings, upsert
from nbexact._book.status import State
from nbexact._book.store import decode, encode
from nbexact._notebooks.nbgrader.course import Course

_MARKS = Table(
    "nbexact_site_mark",
    SITE_TABLES,
    Column("assignment", String(128), primary_key=True),
    Column("student", String(128), primary_key=True),
    Column("data", Text, nullable=False),
)
_ROUNDS = Table(
    "nbexact_site_round",
    SITE_TABLES,
    Column("assignment", String(128), primary_key=True),
    # A digest of all that the marks were worked out from. It is emptied when any of that changes.
    Column("basis", String(64), nullable=False, default=""),
    Column("decisions", Integer, nullable=False, default=0),
    Column("trouble", Text, nullable=False, default=""),
)
#: Stands for an assignment's name where a trouble is the clerk's own.
EVERYTHING = ""


@dataclass(frozen=True)
class QuestionScore:
    notebook: str
    #: The grade id.
    cell: str
    #: What it asks, in one line of Markdown.
    title: str
    #: The exercise that it is a part of, if any.
    exercise: str
    score: float
    maximum: float
    #: True while it waits for a person.
    waits: bool


@dataclass(frozen=True)
class Published:
    student: str
    state: State
    score: float | None
    maximum: float
    late_penalty: float = 0.0
    handed_in: datetime | None = None
    questions: tuple[QuestionScore, ...] = ()
    #: Whether the student may see results.
    visible: bool = False
    #: Whether work was still free of a penalty. The class's answers hold marks back only until then.
    awaited: bool = False
    #: The sitting's last change that has been collected.
    collected: datetime | None = None
    #: The folder of the feedback pages, if they are written, and whether they hold solutions.
    pages: str = ""
    solutions: bool = False
    #: These two are found out as the row is read. The first is false if the student has worked since.
    of_latest_work: bool = False
    #: False if anything that could move the mark has happened since.
    current: bool = False

    @property
    def shown(self) -> bool:
        return self.visible and self.of_latest_work and self.state == "graded"

    @property
    def is_absent(self) -> bool:
        return self.of_latest_work and self.state == "no submission"

    @property
    def sendable(self) -> bool:
        return self.shown and self.current


def marks(connection: Connection, book: Book, student: str | None = None) -> dict[str, Published]:
    """By student. An extension or a reopening hides a mark at once, whatever the clerk is doing."""
    name = book.assignment
    # Read first, so that the marks are no older than what vouches for them.
    last = connection.execute(select(_ROUNDS).where(_ROUNDS.c.assignment == name)).first()
    is_vouched = bool(last and last.basis and last.decisions >= len(book.decisions))
    rows = stored(connection, name, student)
    sat = {each.student: each for each in sittings(connection, name, student and book.holder(student))}
    for person, row in rows.items():
        holder = book.holder(person)
        sitting = sat.get(holder) or Sitting(name, holder)
        rows[person] = _checked(row, book, sitting, is_vouched)
    return rows


def own(connection: Connection, book: Book, student: str) -> Published:
    """Also for a student whom the clerk has not come to yet."""
    if row := marks(connection, book, student).get(student):
        return row
    holder = book.holder(student)
    (sitting,) = sittings(connection, book.assignment, holder) or [Sitting(book.assignment, holder)]
    return _checked(Published(student, "no submission", None, book.maximum), book, sitting, False)


def _checked(row: Published, book: Book, sitting: Sitting, is_vouched: bool) -> Published:
    visible = timetable.may_see_results(book, sitting, utc_now())
    # A mark from before the deadline has not met the answers that came in at the last moment.
    is_early = visible and not row.visible and row.state != "no submission"
    is_latest = row.collected == sitting.changed and not is_early
    return replace(row, visible=visible, of_latest_work=is_latest, current=is_vouched and is_latest)


def stored(connection: Connection, assignment: str, student: str | None = None) -> dict[str, Published]:
    """As the clerk left them."""
    query = select(_MARKS.c.student, _MARKS.c.data).where(_MARKS.c.assignment == assignment)
    if student is not None:
        query = query.where(_MARKS.c.student == student)
    return {person: decode(data, Published) for person, data in connection.execute(query)}


def publish(connection: Connection, assignment: str, rows: Mapping[str, Published]) -> None:
    """Only what differs is written, as students' saves wait meanwhile."""
    old = stored(connection, assignment)
    changed = [
        {"assignment": assignment, "student": student, "data": encode(row)}
        for student, row in rows.items()
        if row != old.get(student)
    ]
    if stale := [student for student, row in old.items() if row != rows.get(student)]:
        connection.execute(
            _MARKS.delete().where(_MARKS.c.assignment == assignment, _MARKS.c.student.in_(stale))
        )
    if changed:
        connection.execute(_MARKS.insert(), changed)


def bases(connection: Connection) -> dict[str, str]:
    return dict(connection.execute(select(_ROUNDS.c.assignment, _ROUNDS.c.basis)).all())


def troubles(connection: Connection) -> dict[str, str]:
    """For staff: why work is not being graded, by assignment or for `EVERYTHING`."""
    query = select(_ROUNDS.c.assignment, _ROUNDS.c.trouble).where(_ROUNDS.c.trouble != "")
    return dict(connection.execute(query).all())


def note_round(connection: Connection, assignment: str, **values: object) -> None:
    """Sets `basis`, `decisions` or `trouble`."""
    insert = upsert(connection, _ROUNDS).values(assignment=assignment, **values)
    connection.execute(insert.on_conflict_do_update(index_elements=["assignment"], set_=values))


def note_trouble(connection: Connection, assignment: str, trouble: str) -> None:
    note_round(connection, assignment, trouble=trouble)


def pages_folder(course: Course, assignment: str) -> Path:
    return course.root / "site" / "feedback" / assignment


def doubt_all(connection: Connection) -> None:
    """Anything may have changed while no clerk was watching."""
    connection.execute(_ROUNDS.update().values(basis=""))
