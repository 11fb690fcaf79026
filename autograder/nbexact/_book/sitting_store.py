"""The tables of what is typed on the site. A row is on disk before the page calls it saved."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from datetime import datetime, timedelta
from typing import Any

from sqlalchemy import (
    Boolean,
    Column,
    ColumnElement,
    Connection,
    DateTime,
    Integer,
    MetaData,
    String,
    Table,
    Text,
    and_,
    func,
    select,
)
from sqlalchemy.dialects import postgresql, sqlite

from nbexact._book.sitting import Check, Save, Sitting
from nbexact._book.store import decode, encode

#: All the site's tables share this, wherever they are declared.
SITE_TABLES = MetaData()


def _table(name: str, *columns: Column[Any]) -> Table:
    keys = (Column(key, String(128), primary_key=True) for key in ("assignment", "student"))
    return Table(f"nbexact_site_{name}", SITE_TABLES, *keys, *columns)


_SITTINGS = _table(
    "sitting",
    Column("started", DateTime),
    Column("finished", DateTime),
    Column("revision", Integer, nullable=False, default=0),
    Column("changed", DateTime),
)
_SAVES = _table(
    "save",
    Column("revision", Integer, primary_key=True),
    Column("field", String(300), primary_key=True),
    # The same tab went on from this text, so it is needed only to tell how things stood at the time.
    Column("continued", Boolean, nullable=False, default=False),
    Column("data", Text, nullable=False),
)
_CHECKS = _table(
    "check",
    Column("revision", Integer, primary_key=True),
    Column("place", Integer, primary_key=True),
    Column("data", Text, nullable=False),
)


def upsert(connection: Connection, table: Table) -> Any:
    """An insert that has `on_conflict_do_update` and `on_conflict_do_nothing`."""
    return (sqlite if connection.dialect.name == "sqlite" else postgresql).insert(table)


def sittings(
    connection: Connection, assignment: str | None = None, student: str | None = None
) -> list[Sitting]:
    """Without their saves and checks."""
    query = select(_SITTINGS)
    if assignment is not None:
        query = query.where(_SITTINGS.c.assignment == assignment)
    if student is not None:
        query = query.where(_SITTINGS.c.student == student)
    return [Sitting(*row) for row in connection.execute(query)]


def filled_sittings(connection: Connection, assignment: str) -> dict[str, Sitting]:
    """By student, each as `SittingStore.read` gives it, but in three queries for the whole class."""
    saves, checks = defaultdict(list), defaultdict(list)
    query = select(*_SAVES.c["student", "data"]).where(_SAVES.c.assignment == assignment, ~_SAVES.c.continued)
    for student, data in connection.execute(query.order_by(_SAVES.c.revision)):
        saves[student].append(decode(data, Save))
    query = select(*_CHECKS.c["student", "data"]).where(_CHECKS.c.assignment == assignment)
    for student, data in connection.execute(query.order_by(_CHECKS.c.revision, _CHECKS.c.place)):
        checks[student].append(decode(data, Check))
    return {
        each.student: replace(each, saves=tuple(saves[each.student]), checks=tuple(checks[each.student]))
        for each in sittings(connection, assignment)
    }


def revisions(connection: Connection) -> dict[str, int]:
    """By assignment: a number that grows with each change to any of its sittings."""
    query = select(_SITTINGS.c.assignment, func.sum(_SITTINGS.c.revision)).group_by(_SITTINGS.c.assignment)
    return dict(connection.execute(query).all())


class SittingStore:
    """One sitting's rows. The caller owns the transaction."""

    def __init__(self, connection: Connection, assignment: str, student: str) -> None:
        self._connection, self._assignment, self._student = connection, assignment, student
        self._key = {"assignment": assignment, "student": student}
        #: Of the saves that were last read: the revision of each field's latest, and that save.
        self._last: dict[str, tuple[int, Save]] = {}
        self._revision = 0

    def read(self, whole: bool = False) -> Sitting:
        """Unless it is `whole`, it has only the last text of each stretch of typing."""
        found = sittings(self._connection, self._assignment, self._student)
        return self._filled(found[0], whole) if found else Sitting(self._assignment, self._student)

    def take(self) -> Sitting:
        """Read it for a change. Any other change to it, in any process, waits for this transaction."""
        insert = upsert(self._connection, _SITTINGS).on_conflict_do_update(
            index_elements=list(self._key), set_={"revision": _SITTINGS.c.revision + 1}
        )
        row = self._connection.execute(insert.returning(_SITTINGS), self._key | {"revision": 1}).one()
        self._revision = row.revision
        return self._filled(Sitting(*row), whole=False)

    def clear(self) -> None:
        """Forget all that was typed. The revision goes on, so that an open page sees the change."""
        self.set_times(self.take(), started=None, finished=None, changed=None)
        for table in (_SAVES, _CHECKS):
            self._connection.execute(table.delete().where(self._own(table)))

    def set_times(self, sitting: Sitting, **times: datetime | None) -> Sitting:
        """Sets `started`, `finished` or `changed`."""
        self._connection.execute(_SITTINGS.update().where(self._own(_SITTINGS)).values(times))
        return replace(sitting, **times)  # type: ignore[arg-type]

    def add_saves(self, sitting: Sitting, saves: Iterable[Save], end: datetime | None = None) -> Sitting:
        """At most one for each field. Of a stretch of typing, the last text of each minute is kept.

        The minutes are counted from the student's `end`, so that no late text replaces one that was in time.
        """
        kept = list(sitting.saves)
        for save in saves:
            revision, last = self._last.get(save.field, (0, None))
            if last and (last.tab, last.counts) == (save.tab, save.counts):
                row = and_(self._own(_SAVES), _SAVES.c.revision == revision, _SAVES.c.field == save.field)
                same_minute = _minute(last.time, end) == _minute(save.time, end)
                change = _SAVES.delete() if same_minute else _SAVES.update().values(continued=True)
                self._connection.execute(change.where(row))
                kept.remove(last)
            values = {"revision": self._revision, "field": save.field, "data": encode(save)}
            self._connection.execute(_SAVES.insert(), self._key | values)
            kept.append(save)
        return replace(sitting, saves=tuple(kept))

    def add_checks(self, sitting: Sitting, checks: list[Check]) -> Sitting:
        for place, check in enumerate(checks):
            values = {"revision": self._revision, "place": place, "data": encode(check)}
            self._connection.execute(_CHECKS.insert(), self._key | values)
        return replace(sitting, checks=(*sitting.checks, *checks))

    def _filled(self, sitting: Sitting, whole: bool) -> Sitting:
        query = select(_SAVES.c.revision, _SAVES.c.data).where(self._own(_SAVES)).order_by(_SAVES.c.revision)
        rows = self._connection.execute(query if whole else query.where(~_SAVES.c.continued))
        saves = [(revision, decode(data, Save)) for revision, data in rows]
        self._last = {save.field: (revision, save) for revision, save in saves}
        checks = (
            select(_CHECKS.c.data).where(self._own(_CHECKS)).order_by(_CHECKS.c.revision, _CHECKS.c.place)
        )
        return replace(
            sitting,
            saves=tuple(save for _, save in saves),
            checks=tuple(decode(data, Check) for data in self._connection.scalars(checks)),
        )

    def _own(self, table: Table) -> ColumnElement[bool]:
        return and_(table.c.assignment == self._assignment, table.c.student == self._student)


def _minute(time: datetime, end: datetime | None) -> int:
    return ((end or datetime.max) - time) // timedelta(minutes=1)
