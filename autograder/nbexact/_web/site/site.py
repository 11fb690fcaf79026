"""What one server process holds for the course site: its database, its assignments and its workers."""

import asyncio
import secrets
from collections.abc import Awaitable, Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import AsyncExitStack
from datetime import timedelta
from typing import TYPE_CHECKING, Any, Self, TypeVar
from urllib.parse import urlsplit

from sqlalchemy import Connection
from tornado.log import app_log

from nbexact._book import timetable
from nbexact._book.facts import utc_now
from nbexact._catalogue import Text
from nbexact._notebooks.nbgrader.course import Course
from nbexact._notebooks.nbgrader.site_database import put_setting, setting, site_database
from nbexact._web.limits import Gate, RequestLimits
from nbexact._web.site.assignments import Assignments
from nbexact._web.site.code_checks import CodeChecks
from nbexact._web.site.counter import NotebookCounter
from nbexact._web.site.marker import Marker
from nbexact._web.site.office import Office

if TYPE_CHECKING:
    from nbexact._web.site.lti.lms import Lms

T = TypeVar("T")
#: A release, an extension or extra time takes effect within this long.
_REFRESH_SECONDS = 1
#: A test's questions are drawn this long before it opens.
_AHEAD = timedelta(hours=1)


class Site(AsyncExitStack):
    #: It is added once the site is open, as it builds on the site.
    lms: "Lms"

    def __init__(self, course: Course, prefix: str, practice: Mapping[str, Text], workers: int) -> None:
        """`practice` has the titles of the exercises that are offered for it."""
        super().__init__()
        self.course, self.prefix, self.practice = course, prefix, practice
        self.limits = RequestLimits()
        self.gate = Gate(self.limits, workers)
        self.marker = Marker(course, workers)
        self.counter = self.enter_context(NotebookCounter())
        self.code = CodeChecks(course, workers)
        self.push_async_callback(asyncio.to_thread, self.code.close)
        self.office = Office()
        self.callback(self.office.close)
        self._prepared: set[object] = set()
        #: The site's public address, as `links` or `lti` was given it. It ends with a slash.
        self.url = ""
        #: The origins that may show the site in a frame.
        self.framed_by: frozenset[str] = frozenset()

    async def __aenter__(self) -> Self:
        try:
            await self._open()
        except BaseException:
            await self.aclose()
            raise
        return self

    async def _open(self) -> None:
        self.engine = self.enter_context(site_database(self.course))
        # SQLite's writers would only wait for each other, and it has them poll.
        self._writers = self.enter_context(
            ThreadPoolExecutor(1 if self.engine.dialect.name == "sqlite" else 4)
        )
        self._readers = self.enter_context(ThreadPoolExecutor(2))
        await self.write(put_setting, "secret", secrets.token_hex(32), False)
        #: It signs the sessions of every process that serves the course.
        self.secret = str(await self.read(setting, "secret"))
        self.assignments = Assignments(self.course, self.enter_context(self.course.gradebook(None)))
        await self.enter_async_context(self.marker)
        await self._refresh()
        self.repeat(self._refresh, _REFRESH_SECONDS)
        self.repeat(self._prepare_tests, _REFRESH_SECONDS)

    async def _refresh(self) -> None:
        url = await self.read(setting, "url")
        self.url = url or ""
        await asyncio.to_thread(self.assignments.refresh)
        await self.marker.follow(self.assignments)

    async def _prepare_tests(self) -> None:
        for assignment in self.assignments.current.values():
            book, key = assignment.book, (assignment.name, self.assignments.sources)
            is_near = timetable.has_opened(book, utc_now() + _AHEAD) and timetable.is_sealed(book, utc_now())
            if is_near and key not in self._prepared:
                self._prepared.add(key)
                await self.marker.draw_ahead(assignment)

    @property
    def path(self) -> str:
        """Where the site starts, as a browser sees it."""
        return urlsplit(self.url).path if self.url else self.prefix

    def repeat(self, work: Callable[[], Awaitable[None]], seconds: float) -> None:
        """Do this after each such pause, until the site stops. A failure is logged, and stops nothing."""

        async def again_and_again() -> None:
            while True:
                await asyncio.sleep(seconds)
                try:
                    await work()
                except Exception:
                    app_log.exception("The site could not do some of its regular work")

        self.callback(asyncio.create_task(again_and_again()).cancel)

    async def read(self, work: Callable[..., T], *arguments: Any) -> T:
        """Call `work` in a thread, with a connection to the site's database as its first argument."""
        return await self._transaction(self._readers, work, arguments)

    async def write(self, work: Callable[..., T], *arguments: Any) -> T:
        """As `read`, in one transaction, which is on disk when this returns."""
        return await self._transaction(self._writers, work, arguments)

    async def _transaction(self, threads: ThreadPoolExecutor, work: Callable[..., T], arguments: Any) -> T:
        def run() -> T:
            connection: Connection
            with self.engine.begin() as connection:
                return work(connection, *arguments)

        return await asyncio.wrap_future(threads.submit(run))
