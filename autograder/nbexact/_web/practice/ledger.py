"""What has already happened on each set of numbers, so that the statistics count it once.

A page, its other tabs and its notebooks know nothing of each other, and a notebook forgets when it is run
again. The ledger holds short keyed digests alone, with no name, address, time or answer.
"""

import hmac
import json
import sqlite3
from collections.abc import Callable, Iterable
from contextlib import closing
from dataclasses import replace
from typing import TypeVar

from nbexact._web.listening import complain
from nbexact._web.practice.offer import Offer
from nbexact._web.practice.statistics import Try
from nbexact._web.practice.tasks import PracticeReply

T = TypeVar("T")
#: The digests that are kept, newest first. They take about 15 MB.
KEPT = 500_000
_VERSION = 1
_FORGET = "DELETE FROM seen WHERE rowid <= (SELECT max(rowid) FROM seen) - ?"


class _Entries:
    def __init__(self, database: sqlite3.Connection, secret: str, ticket: str) -> None:
        self._database, self._key = database, f"{secret} {ticket}".encode()

    def has(self, *fact: str) -> bool:
        return bool(
            self._database.execute("SELECT 1 FROM seen WHERE digest = ?", self._digest(fact)).fetchone()
        )

    def add(self, *fact: str) -> bool:
        """Whether it is new."""
        return bool(
            self._database.execute("INSERT OR IGNORE INTO seen VALUES (?)", self._digest(fact)).rowcount
        )

    def _digest(self, fact: tuple[str, ...]) -> tuple[bytes]:
        return (hmac.digest(self._key, json.dumps(fact).encode(), "sha256")[:8],)


class PracticeLedger:
    """Several servers may share it. If it cannot be used, practice goes on and counts nothing."""

    def __init__(self, offer: Offer) -> None:
        self._path, self._secret = offer.root / ".nbexact" / "practice" / "seen.db", offer.secret

    def enter(self, ticket: str, reply: PracticeReply) -> list[str | Try]:
        """The events that count. An answer that may be copied from the solution does not."""

        def count(entries: _Entries) -> list[str | Try]:
            counted: list[str | Try] = []
            for part in reply.revealed:
                entries.add("revealed", part)
            if reply.revealed and entries.add("solution"):
                counted.append("solutions")
            for answer, each in reply.tries:
                if each.outcome == "correct":
                    entries.add("right", each.part)
                if not entries.has("revealed", each.part) and entries.add("answer", each.part, answer):
                    counted.append(replace(each, first=entries.add("tried", each.part) and each.first))
            return counted

        return self._transaction(ticket, count)

    def right(self, ticket: str, parts: Iterable[str]) -> list[str]:
        """Those of the parts that have had a right answer."""
        return self._transaction(
            ticket, lambda entries: [part for part in parts if entries.has("right", part)]
        )

    def _transaction(self, ticket: str, work: Callable[[_Entries], list[T]]) -> list[T]:
        try:
            with closing(sqlite3.connect(self._path)) as database, database:
                # A power cut may lose some digests, which is better than waiting for the disk each time.
                database.execute("PRAGMA synchronous = OFF")
                if not database.execute("PRAGMA user_version").fetchone()[0]:
                    database.execute("CREATE TABLE IF NOT EXISTS seen (digest BLOB UNIQUE)")
                    database.execute(f"PRAGMA user_version = {_VERSION}")
                found = work(_Entries(database, self._secret, ticket))
                if database.total_changes:
                    database.execute(_FORGET, (KEPT,))
                return found
        except sqlite3.Error as error:
            complain(f"Tries are not being counted, as {self._path} cannot be used ({error}). Delete it.")
            return []
