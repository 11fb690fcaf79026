"""The clerk's own process. It watches for anything to do, and has a round do it.

A round is a process of its own, so it sees edited code, leaves no memory behind, and can be ended at any
moment: grading is made to be killed.
"""

import os
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import redirect_stdout, suppress
from dataclasses import dataclass, field, replace
from datetime import datetime
from pathlib import Path

from filelock import FileLock, Timeout
from nbgrader.api import Gradebook
from sqlalchemy import Engine

from nbexact._book import timetable
from nbexact._book.book import Book
from nbexact._book.facts import utc_now
from nbexact._book.sitting_store import revisions, sittings
from nbexact._book.uploads import last_uploads
from nbexact._errors import CourseError
from nbexact._notebooks.nbgrader.course import Course
from nbexact._notebooks.nbgrader.gradebook.keeper import BookKeeper
from nbexact._notebooks.nbgrader.sharing import shared_with_graders
from nbexact._notebooks.nbgrader.site_database import site_database
from nbexact._runner.folders import remove
from nbexact._web.clerk import basis, lifeline, ripeness
from nbexact._web.listening import complain
from nbexact._web.site import published
from nbexact._web.site.published import Published

NICENESS = 5
#: The time between looks, and between those that cost more: at students' folders, and at the gradebook.
LOOK_SECONDS, FOLDERS_SECONDS, BOOKS_SECONDS = 1, 60, 3
#: While this many are sitting a test, nothing is graded, and looks are this far apart.
HALL, HALL_SECONDS = 20, 5
#: What a round has failed to do is tried again after the first wait, which doubles up to the second.
RETRY_SECONDS = 30, 3600
#: New work is tried sooner, but not at once.
AFTER_FAILURE_SECONDS = 5


@dataclass
class Watched:
    """What was last seen of one assignment on the site."""

    book: Book
    of_book: str
    of_authored: str = ""
    of_handed_in: str = ""
    #: The sum of its sittings' revisions, and when time alone will next change anything.
    revisions: int | None = None
    wake: datetime = datetime.min
    behind: list[object] = field(default_factory=list)
    sitters: int = 0
    #: The published rows, less their questions. They are read again after each round.
    rows: dict[str, Published] | None = None
    #: What the last round set out to do, when it ended, and the wait before the same is tried again.
    tried: object = None
    tried_at: float = float("-inf")
    wait: float = 0

    @property
    def basis(self) -> str:
        return basis.basis(self.of_book, self.of_authored, self.of_handed_in)


class Clerk:
    def __init__(self, course: Course, gradebook: Gradebook, site: Engine) -> None:
        self._course, self._gradebook, self._site = course, gradebook, site
        self._watched: dict[str, Watched] = {}
        self._books: dict[str, str] = {}
        self._gradebook_seen = ""
        self._folders_seen = self._books_read = float("-inf")

    def look(self) -> list[str]:
        """The assignments that need a round now. It also withdraws its word for marks that may be stale."""
        self._follow_books()
        looks_at_folders = time.monotonic() > self._folders_seen + FOLDERS_SECONDS
        if looks_at_folders:
            self._folders_seen = time.monotonic()
        with self._site.connect() as connection:
            bases, troubles = published.bases(connection), published.troubles(connection)
        self._follow_sittings()
        due = []
        for name, watched in self._watched.items():
            before, watched.of_authored = watched.of_authored, basis.of_authored(self._course, name)
            if looks_at_folders or not watched.of_handed_in:
                watched.of_handed_in = basis.of_handed_in(self._course, name)
            is_stale = bases.get(name) != watched.basis
            if is_stale and bases.get(name):
                self._withdraw(name)
            if not (is_stale or watched.behind or name in troubles):
                watched.tried, watched.wait = None, 0
            # Files that are still being saved are left until the next look.
            elif before in ("", watched.of_authored) and self._may_try(watched, name in troubles):
                due.append(name)
        # Students wait for new work to be graded, and nobody for an old assignment to be looked at again.
        due.sort(key=lambda name: not self._watched[name].behind)
        return [] if self.has_hall() else [name for name in due if not self._is_wanted(name)]

    def _may_try(self, watched: Watched, has_failed: bool) -> bool:
        waited = time.monotonic() - watched.tried_at
        if watched.tried == (watched.basis, watched.behind):
            return waited >= watched.wait
        return not has_failed or waited >= AFTER_FAILURE_SECONDS

    def _follow_books(self) -> None:
        engine = self._gradebook.engine
        if self._gradebook_seen and time.monotonic() < self._books_read + BOOKS_SECONDS:
            return
        seen = basis.of_database(engine)
        if seen == self._gradebook_seen:
            return
        self._books_read = time.monotonic()
        with engine.connect() as connection:
            books = basis.of_books(connection)
        for name in self._watched.keys() - books.keys():
            del self._watched[name]
        for name, of_book in books.items():
            # Free late days tie each assignment to the earlier ones.
            if of_book != self._books.get(name) or self._course.settings.free_late_days:
                self._read_book(name, of_book)
        self._books, self._gradebook_seen = books, seen

    def _read_book(self, name: str, of_book: str) -> None:
        self._gradebook.db.expire_all()
        try:
            book = BookKeeper(self._course, self._gradebook, name).read(students=())
        finally:
            self._gradebook.db.rollback()
        if not book.in_force.schedule:
            self._watched.pop(name, None)
            return
        watched = self._watched.setdefault(name, Watched(book, of_book))
        watched.book, watched.of_book, watched.wake = book, of_book, datetime.min

    def _follow_sittings(self) -> None:
        with self._site.connect() as connection:
            sums, moment = revisions(connection), utc_now()
            for name, watched in self._watched.items():
                if sums.get(name) == watched.revisions and moment < watched.wake:
                    continue
                book, sat = watched.book, {each.student: each for each in sittings(connection, name)}
                watched.revisions = sums.get(name)
                watched.wake = ripeness.next_moment(book, sat.values(), moment)
                at_work = (timetable.phase(book, each, moment) == "open" for each in sat.values())
                watched.sitters = sum(at_work) if book.is_test else 0
                if watched.sitters >= HALL:
                    continue
                if watched.rows is None:
                    stored = published.stored(connection, name)
                    watched.rows = {student: replace(row, questions=()) for student, row in stored.items()}
                watched.behind = ripeness.behind(
                    book, sat, last_uploads(connection, name), watched.rows, moment
                )

    def has_hall(self) -> bool:
        return sum(each.sitters for each in self._watched.values()) >= HALL

    def _is_wanted(self, name: str) -> bool:
        lock = self._course.wanting(name)
        is_free = _take(lock)
        lock.release()
        return not is_free

    def run_round(self, names: list[str]) -> None:
        """It gives way to a person who wants to grade, to a hall, and to the end of the server."""
        aims = {name: (self._watched[name].basis, self._watched[name].behind) for name in names}
        status = self._wait_for_round(names)
        self._gradebook_seen = ""
        for name, aim in aims.items():
            watched = self._watched[name]
            watched.of_handed_in, watched.wake, watched.rows = "", datetime.min, None
            if status is not None:
                again = min(2 * watched.wait, RETRY_SECONDS[1]) if watched.tried == aim else 0
                watched.tried, watched.tried_at = aim, time.monotonic()
                watched.wait = max(again, RETRY_SECONDS[0])
        with self._site.begin() as connection:
            bases = published.bases(connection)
            for name in names:
                if status and not bases.get(name):
                    published.note_trouble(connection, name, f"Grading was cut short, with status {status}.")
            troubles = published.troubles(connection)
        for name, trouble in troubles.items():
            complain(f"{name}: {trouble}")

    def _doubt_edited(self) -> None:
        """A round may be long, and a solution may be corrected meanwhile."""
        with self._site.begin() as connection:
            vouched = [name for name, seen in published.bases(connection).items() if seen]
        for name in vouched:
            watched = self._watched.get(name)
            if watched and basis.of_authored(self._course, name) != watched.of_authored:
                self._withdraw(name)

    def _withdraw(self, name: str) -> None:
        with self._site.begin() as connection:
            published.note_round(connection, name, basis="")

    def _wait_for_round(self, names: list[str]) -> int | None:
        """Its exit status, or None if it was ended."""
        # A round that is killed cannot remove its copies of students' files.
        scratch = tempfile.mkdtemp(prefix="nbexact-")
        process = subprocess.Popen(
            lifeline.command("nbexact._web.clerk.round", *names),
            stdin=subprocess.PIPE,
            stdout=sys.stderr,
            env=os.environ | {"TMPDIR": scratch},
            start_new_session=True,
        )
        try:
            while process.poll() is None:
                self._follow_sittings()
                self._doubt_edited()
                if lifeline.is_cut(LOOK_SECONDS / 2) or self.has_hall() or any(map(self._is_wanted, names)):
                    return None
            return process.returncode
        finally:
            with process, suppress(ProcessLookupError, PermissionError):
                os.killpg(process.pid, signal.SIGKILL)
            remove(Path(scratch))


def _take(lock: FileLock) -> bool:
    try:
        lock.acquire(blocking=False)
    except Timeout:
        return False
    return True


def _watch() -> None:
    """It returns when the configuration changes, and the server then starts a clerk who reads it."""
    course = Course.open()
    configuration = basis.of_configuration(course)
    with shared_with_graders(course):
        post = FileLock(course.root / ".nbexact" / "clerk.post", mode=0o664)
        while not _take(post):
            if lifeline.is_cut(LOOK_SECONDS):
                return
        with site_database(course) as site, course.gradebook(None) as gradebook:
            clerk = Clerk(course, gradebook, site)
            due = clerk.look()
            with site.begin() as connection:
                published.note_trouble(connection, published.EVERYTHING, "")
            while basis.of_configuration(course) == configuration:
                if due:
                    clerk.run_round(due)
                if lifeline.is_cut(HALL_SECONDS if clerk.has_hall() else LOOK_SECONDS):
                    return
                due = clerk.look()


def main() -> None:
    """Its output is only why it failed, which the server passes on to staff."""
    os.nice(NICENESS)
    try:
        with redirect_stdout(sys.stderr):
            _watch()
    except (CourseError, OSError) as error:
        print(error)
        raise SystemExit(2) from None
