"""The book's own tables. They stand beside nbgrader's, so that one transaction changes both."""

import json
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import msgspec
from sqlalchemy import Column, Connection, Integer, MetaData, String, Table, Text, func, inspect, select

from nbexact._book.decisions import Decision
from nbexact._book.facts import Attempt
from nbexact._errors import CourseError, NewerFormat
from nbexact._storage import convert

VERSION = 1
TABLES = MetaData()


def _table(name: str, *columns: Column[Any]) -> Table:
    """Rows belong to an assignment by nbgrader's key for it, so a removed assignment leaves no heir."""
    return Table(f"nbexact_{name}", TABLES, Column("book", String(32), primary_key=True), *columns)


def _student() -> Column[str]:
    return Column("student", String(128), primary_key=True)


_BOOKS = _table("book", Column("version", Integer, nullable=False))
_ATTEMPTS = _table("attempt", _student(), Column("place", Integer, primary_key=True), Column("data", Text))
_DECISIONS = _table("decision", Column("number", Integer, primary_key=True), Column("data", Text))
_IMAGES = _table("image", _student(), Column("data", Text))


@dataclass(frozen=True)
class Rows:
    """One book as it is stored. Decoding comes later, so that the database is not held for it."""

    attempts: list[tuple[str, str]]
    decisions: list[str]
    #: By student: what the adapter last wrote in nbgrader's tables.
    images: dict[str, str]

    def decoded(self) -> tuple[dict[str, list[Attempt]], list[Decision]]:
        attempts = defaultdict(list)
        for student, data in self.attempts:
            attempts[student].append(_attempt(data))
        return dict(attempts), [_decision(data) for data in self.decisions]


def encode(value: object) -> str:
    # The standard library writes ASCII, in which a student's text cannot upset any database.
    return json.dumps(msgspec.to_builtins(value), separators=(",", ":"))


def decode(data: str, shape: type[Any]) -> Any:
    try:
        return convert(json.loads(data), shape)
    except (ValueError, msgspec.ValidationError) as error:
        raise CourseError(f"The gradebook is damaged ({error}). Put back a copy of it.") from error


# The desk reads the book for every page, and few rows change in between.
@lru_cache(maxsize=1024)
def _attempt(data: str) -> Attempt:
    return decode(data, Attempt)


@lru_cache(maxsize=65536)
def _decision(data: str) -> Decision:
    return decode(data, Decision)


def decision_counts(connection: Connection) -> dict[str, int]:
    """By nbgrader's key for each assignment that has decisions: a cheap sign of a change to its book."""
    if not inspect(connection).has_table(_DECISIONS.name):
        return {}
    query = select(_DECISIONS.c.book, func.max(_DECISIONS.c.number)).group_by(_DECISIONS.c.book)
    return dict(connection.execute(query).all())


class Store:
    """One book's rows. The caller owns the transaction."""

    def __init__(self, connection: Connection, key: str) -> None:
        self._connection, self._key = connection, key

    def read(self, students: Collection[str] | None = None) -> Rows | None:
        """All the decisions, and the rest for these students or for all. None if no book was ever written."""
        run = self._connection.execute
        if not inspect(self._connection).has_table(_BOOKS.name):
            return None
        version = run(select(_BOOKS.c.version).where(_BOOKS.c.book == self._key)).scalar()
        if version is None:
            return None
        if version > VERSION:
            raise NewerFormat(f"The gradebook has format version {version}, from a newer nbexact: upgrade.")

        def own(table: Table) -> Any:
            query = select(table.c.student, table.c.data).where(table.c.book == self._key)
            return query if students is None else query.where(table.c.student.in_(students))

        decisions = select(_DECISIONS.c.data).where(_DECISIONS.c.book == self._key)
        return Rows(
            [(student, data) for student, data in run(own(_ATTEMPTS).order_by(_ATTEMPTS.c.place))],
            list(run(decisions.order_by(_DECISIONS.c.number)).scalars()),
            {row.student: row.data for row in run(own(_IMAGES))},
        )

    def create(self) -> None:
        TABLES.create_all(self._connection)
        self._insert(_BOOKS, [{"version": VERSION}])

    def add_decisions(self, decisions: Iterable[Decision]) -> None:
        self._insert(_DECISIONS, [{"number": each.number, "data": encode(each)} for each in decisions])

    def put_attempts(self, attempts: Mapping[str, list[Attempt]]) -> None:
        """Replace all the attempts of these students."""
        self._forget(_ATTEMPTS, attempts)
        rows = [
            {"student": student, "place": place, "data": encode(attempt)}
            for student, own in attempts.items()
            for place, attempt in enumerate(own)
        ]
        self._insert(_ATTEMPTS, rows)

    def put_images(self, images: Mapping[str, str | None]) -> None:
        self._forget(_IMAGES, images)
        self._insert(_IMAGES, [{"student": each, "data": data} for each, data in images.items() if data])

    def _forget(self, table: Table, students: Collection[str]) -> None:
        if students:
            own = table.delete().where(table.c.book == self._key, table.c.student.in_(students))
            self._connection.execute(own)

    def _insert(self, table: Table, rows: list[dict[str, Any]]) -> None:
        if rows:
            self._connection.execute(table.insert(), [{"book": self._key, **row} for row in rows])
