"""What one server process holds for the LMS. All that waits for the LMS runs in threads of its own."""

import asyncio
import secrets
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import AsyncExitStack
from typing import Any, Self, TypeVar

from sqlalchemy import Connection

from nbexact._lms.lti import launches
from nbexact._lms.lti.deliveries import activities, put_activity
from nbexact._lms.lti.launches import Launch, PlatformKeys
from nbexact._lms.lti.members import Member, member
from nbexact._lms.lti.platform import LtiError, Platform, origin, read_platform
from nbexact._lms.lti.profiles import Profile
from nbexact._lms.lti.services import Services
from nbexact._lms.lti.signing import read_key
from nbexact._notebooks.nbgrader.site_database import put_setting, setting
from nbexact._web.site.lti.courier import COLUMNS_URL, NUDGE, ROSTER_URL, Courier
from nbexact._web.site.lti.enrolling import Enroller
from nbexact._web.site.lti.standing import read_report
from nbexact._web.site.site import Site

T = TypeVar("T")
_PAUSE_SECONDS = 1
#: Looking for marks to send takes at most this share of a processor, however large the class.
_BUSY_SHARE = 0.02
#: After the class list has failed, newcomers are let in without it for this long.
_UNLISTED_SECONDS = 60


def nudge(connection: Connection) -> None:
    put_setting(connection, NUDGE, secrets.token_hex(8))


class Lms(AsyncExitStack):
    def __init__(self, site: Site) -> None:
        super().__init__()
        self._site, self._following = site, asyncio.Lock()
        #: None until `nbexact lti` has been run.
        self.platform: Platform | None = None
        #: How many things staff should look at.
        self.attention = 0
        self._courier: Courier | None = None
        self._rests_until = self._unlisted_until = 0.0

    async def __aenter__(self) -> Self:
        await self.follow()
        self._door, self._keyring, self._errands = (ThreadPoolExecutor(1) for _ in range(3))
        self.push_async_callback(self._stop)
        self._site.repeat(self.follow, _PAUSE_SECONDS)
        self._site.repeat(self._run_errands, _PAUSE_SECONDS)
        return self

    async def _stop(self) -> None:
        await self._dismiss_courier()
        for threads in (self._door, self._keyring, self._errands):
            threads.shutdown(cancel_futures=True)

    async def _dismiss_courier(self) -> None:
        courier, self._courier = self._courier, None
        if courier:
            courier.stopping.set()
            await _run(self._errands, courier.leave)

    async def follow(self) -> None:
        """Take up what `nbexact lti`, or a registration in any process, has changed."""
        site = self._site
        async with self._following:
            platform = await site.read(read_platform)
            if platform and platform != self.platform:
                await self._dismiss_courier()
                self.key, self._keys = await site.read(read_key), PlatformKeys(platform)
                self._services = Services(platform, self.key)
                self._enroller = Enroller(site.course, site.engine, platform)
                if platform.registration:
                    self._courier = Courier(site.engine, Services(platform, self.key), self._enroller)
                self.platform, site.framed_by = platform, frozenset({origin(platform.course.site)})
        if platform:
            self.attention = (await site.read(read_report)).attention

    async def _run_errands(self) -> None:
        while self._courier and time.monotonic() > self._rests_until:
            if not await _run(self._errands, self._round, self._courier):
                return

    def _round(self, courier: Courier) -> bool:
        start = time.thread_time()
        has_more = courier.round({name: each.book for name, each in self._site.assignments.current.items()})
        if not has_more:
            self._rests_until = time.monotonic() + min((time.thread_time() - start) / _BUSY_SHARE, 30)
        return has_more

    @property
    def tied(self) -> Platform:
        if not self.platform:
            raise LtiError("unregistered")
        return self.platform

    async def verified(self, token: str, state: str) -> Launch:
        platform = self.tied
        key = self._keys.kept(token) or await _run(self._keyring, self._keys.fetch, token)
        launch = launches.verified(platform, token, key, state)
        await self._site.write(_note, launch)
        return launch

    async def admitted(self, profile: Profile) -> Member:
        """The member has a person."""
        if profile.role in ("visitor", "dummy"):
            raise LtiError(profile.role)
        known = await self._site.read(member, profile.user)
        if not (known and _is_settled(known, profile)):
            known = await _run(self._door, self._admit, profile)
        if known.staff and profile.role == "student":
            raise LtiError("dummy")
        if not known.person:
            raise LtiError("unconfirmed")
        return known

    def _admit(self, profile: Profile) -> Member:
        """The whole class is read first, which shows whether another has a better claim to the same name."""
        with self._site.engine.connect() as connection:
            known, url = member(connection, profile.user), setting(connection, ROSTER_URL)
        if known and _is_settled(known, profile):
            return known
        listed = None
        if url and time.monotonic() > self._unlisted_until:
            try:
                listed = self._services.roster(url)
            except LtiError:
                self._unlisted_until = time.monotonic() + _UNLISTED_SECONDS
        return self._enroller.take(listed, profile)[profile.user]

    async def confirm(self, user: str, typed: str) -> None:
        await _run(self._door, self._enroller.confirm, user, typed)

    async def call(self, work: Callable[..., T], *arguments: Any) -> T:
        return await _run(self._door, work, *arguments)


def _is_settled(known: Member, profile: Profile) -> bool:
    return bool(known.person) and known.staff == (profile.role == "staff")


def _note(connection: Connection, launch: Launch) -> None:
    launches.spend(connection, launch)
    for name, url in ((ROSTER_URL, launch.roster_url), (COLUMNS_URL, launch.columns_url)):
        if url and url != setting(connection, name):
            put_setting(connection, name, url)
    if launch.column_url and activities(connection).get(launch.column_url) != launch.assignment:
        put_activity(connection, launch.column_url, launch.assignment)
        nudge(connection)


async def _run(threads: ThreadPoolExecutor, work: Callable[..., T], *arguments: Any) -> T:
    return await asyncio.wrap_future(threads.submit(work, *arguments))
