"""The queue of typed code that waits to be run, and the warm runners that it goes to."""

import asyncio
import threading
from collections import Counter, OrderedDict
from collections.abc import AsyncIterator, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, asynccontextmanager, contextmanager
from typing import TYPE_CHECKING

from nbexact._book.sitting import Typed
from nbexact._errors import CourseError
from nbexact._notebooks.nbgrader.course import Course
from nbexact._notebooks.submission.outline import Section
from nbexact._records import PartRecord
from nbexact._runner.job import RunnerError
from nbexact._web.listening import complain
from nbexact._web.refusal import Refused
from nbexact._web.site.assignments import SiteAssignment, Stamp

if TYPE_CHECKING:
    from nbexact._notebooks.grading.assignment import Session

#: For each job that runs, this many may wait.
WAITING = 25
#: How many assignments keep a warm runner.
_WARM = 3
#: An assignment's name, and the stamps of its release and of the exercises' code.
_Key = tuple[str, Stamp, Stamp]


class CodeChecks:
    """Nothing is started until some code is checked."""

    def __init__(self, course: Course, workers: int) -> None:
        # With two, one endless loop does not keep everyone waiting.
        self._course, self._slots = course, max(2, workers)
        self._threads = ThreadPoolExecutor(self._slots)
        self._students: set[str] = set()
        self._opening, self._is_closed = threading.Lock(), False
        self._sessions: OrderedDict[_Key, tuple[Session, ExitStack]] = OrderedDict()
        self._jobs = Counter[_Key]()

    @asynccontextmanager
    async def admitted(self, student: str) -> AsyncIterator[None]:
        if student in self._students:
            raise Refused("running")
        if len(self._students) >= self._slots * (1 + WAITING):
            raise Refused("queue_full")
        self._students.add(student)
        try:
            yield
        finally:
            self._students.remove(student)

    async def mark(
        self,
        work: SiteAssignment,
        sources: Stamp,
        section: Section,
        student: str,
        answers: Mapping[str, Typed],
    ) -> dict[str, PartRecord]:
        """For a student who has been admitted. `answers` are by field."""
        key = work.name, work.release, sources
        return await asyncio.wrap_future(self._threads.submit(self._mark, key, section, student, answers))

    def _mark(
        self, key: _Key, section: Section, student: str, answers: Mapping[str, Typed]
    ) -> dict[str, PartRecord]:
        # Late, as a site with no code does without all of grading.
        from nbexact._notebooks.grading.live import Unconfined, mark_live

        try:
            with self._session(key) as session:
                return mark_live(session, section.notebook, section.exercise, student, answers)
        except (CourseError, RunnerError) as error:
            complain(f"{key[0]}: {error}")
            raise Refused("cannot_run" if isinstance(error, Unconfined) else "broken") from None

    @contextmanager
    def _session(self, key: _Key) -> Iterator["Session"]:
        from nbexact._notebooks.grading.live import live_session

        with self._opening:
            if self._is_closed:
                raise RunnerError("The site is stopping.")
            if key not in self._sessions:
                stack = ExitStack()
                self._sessions[key] = (
                    stack.enter_context(live_session(self._course, key[0], self._slots)),
                    stack,
                )
            self._sessions.move_to_end(key)
            self._jobs[key] += 1
            session = self._sessions[key][0]
        try:
            yield session
        finally:
            with self._opening:
                self._jobs -= Counter([key])
                self._close_spare()

    def _close_spare(self) -> None:
        """Keep the last release of the assignments that were used last, and whatever is at work."""
        wanted = list({key[0]: key for key in self._sessions}.values())[-_WARM:]
        for key in self._sessions.keys() - {*wanted, *self._jobs}:
            self._sessions.pop(key)[1].close()

    def close(self) -> None:
        """A job that is running ends with its runner."""
        self._threads.shutdown(wait=False, cancel_futures=True)
        with self._opening:
            self._is_closed = True
            while self._sessions:
                self._sessions.popitem()[1][1].close()
        self._threads.shutdown()
