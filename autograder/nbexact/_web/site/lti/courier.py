"""Keep the class in step with the LMS's list, and its gradebook with our marks. One process does this."""

import secrets
import threading
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import partial

from sqlalchemy import Column, Engine, Float, String, Table

from nbexact._book.book import Book
from nbexact._book.sitting_store import SITE_TABLES, upsert
from nbexact._errors import CourseError
from nbexact._lms.lti import calls
from nbexact._lms.lti.deliveries import Delivery, activities, deliveries, put_deliveries
from nbexact._lms.lti.delivering import FinalMark, deliver, withdraw
from nbexact._lms.lti.members import members
from nbexact._lms.lti.platform import LtiError
from nbexact._lms.lti.services import Services
from nbexact._notebooks.nbgrader.site_database import setting
from nbexact._web.site.lti import standing
from nbexact._web.site.lti.enrolling import Enroller
from nbexact._web.site.lti.standing import Destination, Report, Trouble

#: Launches store the first two. The third is changed to have the courier try everything at once.
ROSTER_URL, COLUMNS_URL, NUDGE = "lti roster", "lti columns", "lti nudge"
#: Before a column's address, this names the errand that takes another assignment's marks out of it.
_STRAYS = "strays "
_ROSTER_SECONDS, _COLUMNS_SECONDS, _LONGEST_WAIT_SECONDS = 600, 60, 300
#: If the process that has the turn is killed, another takes over after this long.
_TURN_SECONDS = 4 * calls.SECONDS
_TURN = Table(
    "nbexact_site_lti_turn",
    SITE_TABLES,
    Column("name", String(16), primary_key=True),
    Column("holder", String(32), nullable=False),
    Column("until", Float, nullable=False),
)


class _Interrupted(Exception):
    """The site is stopping, or another process has the turn."""


@dataclass(frozen=True)
class _Errand:
    due: float = 0.0
    failures: int = 0
    trouble: Trouble | None = None


class Courier:
    """`round` blocks, and is for one thread at a time."""

    def __init__(self, engine: Engine, services: Services, enroller: Enroller) -> None:
        self._engine, self._services, self._enroller = engine, services, enroller
        self.stopping = threading.Event()
        self._name, self._renewed = secrets.token_hex(16), float("-inf")
        self._errands: dict[str, _Errand] = {}
        self._destinations: list[Destination] = []
        self._nudge: str | None = None

    def round(self, books: Mapping[str, Book]) -> bool:
        """Returns whether more marks are ready to go."""
        try:
            self._keep_turn()
            with self._engine.connect() as connection:
                roster, columns, nudge = (
                    setting(connection, name) for name in (ROSTER_URL, COLUMNS_URL, NUDGE)
                )
            if nudge != self._nudge:
                self._nudge, self._errands = nudge, {}
            if roster:
                self._attempt(ROSTER_URL, _ROSTER_SECONDS, partial(self._read_roster, roster))
            if columns:
                self._attempt(COLUMNS_URL, _COLUMNS_SECONDS, partial(self._read_columns, columns))
            return self._send(books)
        except _Interrupted:
            return False

    def leave(self) -> None:
        with self._engine.begin() as connection:
            connection.execute(_TURN.delete().where(_TURN.c.holder == self._name))

    def _keep_turn(self) -> None:
        if self.stopping.is_set():
            raise _Interrupted
        if time.monotonic() < self._renewed + _TURN_SECONDS / 8:
            return
        ours = {"holder": self._name, "until": time.time() + _TURN_SECONDS}
        is_free = (_TURN.c.holder == self._name) | (_TURN.c.until < time.time())
        with self._engine.begin() as connection:
            insert = upsert(connection, _TURN).values(name="courier", **ours)
            taking = insert.on_conflict_do_update(index_elements=["name"], set_=ours, where=is_free)
            if not connection.scalar(taking.returning(_TURN.c.holder)):
                raise _Interrupted
        self._renewed = time.monotonic()

    def _attempt(self, name: str, pause: float, work: Callable[[], bool | None]) -> bool:
        """Do this if its time has come. Each failure doubles the wait."""
        errand = self._errands.get(name, _Errand())
        if time.monotonic() < errand.due:
            return False
        self._keep_turn()
        try:
            outcome = work()
        except CourseError as failure:
            error = failure if isinstance(failure, LtiError) else LtiError("failed_here", failure)
            wait = min(2 ** min(errand.failures + 1, 20), _LONGEST_WAIT_SECONDS)
            trouble = error.reason, error.detail
            self._errands[name] = _Errand(time.monotonic() + wait, errand.failures + 1, trouble)
            return False
        self._errands[name] = _Errand(time.monotonic() + pause)
        return bool(outcome)

    def _trouble(self, name: str) -> Trouble | None:
        return self._errands.get(name, _Errand()).trouble

    def _read_roster(self, url: str) -> None:
        self._enroller.take(self._services.roster(url))

    def _read_columns(self, url: str) -> None:
        columns = self._services.columns(url)
        with self._engine.connect() as connection:
            opens = activities(connection)
        self._destinations = []
        for column in columns:
            made_for = column.resource_id or opens.get(column.id, "")
            # An activity that was copied and then edited would give one assignment's marks to another.
            trouble = None if opens.get(column.id, made_for) == made_for else ("mismatch", made_for)
            self._destinations.append(Destination(column.id, column.label, made_for, trouble))

    def _send(self, books: Mapping[str, Book]) -> bool:
        with self._engine.connect() as connection:
            everyone = members(connection).values()
        users, has_more, destinations = standing.users_of(everyone), False, []
        attention = sum(not each.person for each in everyone)
        for place in self._destinations:
            if place.assignment not in books:
                continue
            with self._engine.connect() as connection:
                marks = standing.final_marks(connection, books[place.assignment])
            if not place.trouble:
                theirs = {users[student]: mark for student, mark in marks.items() if student in users}
                has_more |= self._fill(place, theirs)
            trouble = place.trouble or self._trouble(place.url) or self._trouble(_STRAYS + place.url)
            destinations.append(replace(place, trouble=trouble))
            with self._engine.connect() as connection:
                late = standing.missing(connection, place.url, marks, users)
            attention += bool(destinations[-1].trouble) + sum(
                each.why[0] not in ("on_its_way", "overridden") for each in late
            )
        troubles = tuple(dict.fromkeys(filter(None, map(self._trouble, (ROSTER_URL, COLUMNS_URL)))))
        report = Report(tuple(destinations), troubles, attention + len(troubles))
        with self._engine.begin() as connection:
            if report != standing.read_report(connection):
                standing.put_report(connection, report)
        return has_more

    def _fill(self, place: Destination, marks: Mapping[str, FinalMark]) -> bool:
        """`marks` are by user. Returns whether more are ready to go."""
        with self._engine.connect() as connection:
            known = deliveries(connection, place.url)
        keep = partial(self._keep, place)
        strays = {user: each for user, each in known.items() if each.assignment != place.assignment}
        if strays:
            self._attempt(_STRAYS + place.url, 0, partial(withdraw, self._services, place.url, strays, keep))
        else:
            self._errands.pop(_STRAYS + place.url, None)
        ready = {user: mark for user, mark in marks.items() if user not in strays}
        return self._attempt(place.url, 0, partial(deliver, self._services, place.url, ready, known, keep))

    def _keep(self, place: Destination, by_user: dict[str, Delivery]) -> None:
        self._keep_turn()
        named = {user: replace(each, assignment=place.assignment) for user, each in by_user.items()}
        with self._engine.begin() as connection:
            put_deliveries(connection, place.url, named)
