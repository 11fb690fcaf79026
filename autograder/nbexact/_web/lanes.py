"""Two lanes of marking workers, so that a costly answer waits behind other costly ones alone."""

import asyncio
import os
import signal
import traceback
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from functools import partial
from types import FrameType
from typing import Any, TypeVar

from nbexact._errors import AuthorError
from nbexact._marking.workers import Workers
from nbexact._web.refusal import Refused

T = TypeVar("T")
#: The processor time after which a task is moved to the slow lane, and the time that it gets there.
QUICK_SECONDS, SLOW_SECONDS = 0.4, 30
#: A worker of the quick lane that cannot be interrupted is ended after this long. A new one must start in it.
STUCK_SECONDS = 10
#: The tasks that the slow lane holds, with the one that it is working on.
SLOW_PLACES = 8


class Lanes(ExitStack):
    def __init__(self, count: int) -> None:
        super().__init__()
        self.count = count
        self._quick, self._slow = self._lane(count), self._lane(1)
        self._slow_places = asyncio.Semaphore(SLOW_PLACES)

    def _lane(self, count: int) -> Callable[..., Any]:
        workers, threads = self.enter_context(Workers(count)), ThreadPoolExecutor(count)
        self.callback(threads.shutdown)
        return lambda *call, seconds: asyncio.wrap_future(
            threads.submit(partial(workers.call, *call, seconds=seconds))
        )

    async def in_each(self, task: Callable[..., T], *arguments: object) -> T:
        """Once in each worker, which must be idle, and with no hurry."""
        calls = [self._quick(task, *arguments, seconds=600) for _ in range(self.count)]
        return (await asyncio.gather(*calls, self._slow(task, *arguments, seconds=600)))[0]

    async def quickly(self, task: Callable[..., T], *arguments: object) -> T | None:
        """None if it takes too long."""
        return await _unless_ended(self._quick(_briefly, task, *arguments, seconds=STUCK_SECONDS))

    async def patiently(self, task: Callable[..., T], *arguments: object) -> T:
        """For a task that holds nothing of a student's, and so cannot be made costly by one."""
        return await self._quick(task, *arguments, seconds=SLOW_SECONDS)

    async def slowly(self, task: Callable[..., T], *arguments: object) -> T:
        if not self._slow_places.locked():
            async with self._slow_places:
                if result := await _unless_ended(self._slow(_humbly, task, *arguments, seconds=SLOW_SECONDS)):
                    return result
        raise Refused("costly")


async def _unless_ended(call: Awaitable[Any]) -> Any:
    """None if the worker did not live to reply."""
    try:
        return await call
    except AuthorError as error:
        if isinstance(error.__context__, TimeoutError | EOFError | ConnectionError):
            return None
        raise


class _Overdue(BaseException):
    """Not `OutOfTime`, which marking turns into a verdict."""


def _briefly(task: Callable[..., T], *arguments: object) -> T | None:
    overdue = False

    def stop(_: int, frame: FrameType | None) -> None:
        nonlocal overdue
        if overdue:
            _give_up()
        # A first import is no fault of this answer's, and must not be left half done.
        if not any("importlib" in each.f_code.co_filename for each, _ in traceback.walk_stack(frame)):
            overdue = True
            raise _Overdue

    signal.signal(signal.SIGVTALRM, stop)
    try:
        try:
            signal.setitimer(signal.ITIMER_VIRTUAL, QUICK_SECONDS, QUICK_SECONDS)
            result = task(*arguments)
        finally:
            signal.setitimer(signal.ITIMER_VIRTUAL, 0)
    except _Overdue:
        return None
    if overdue:
        _give_up()
    return result


def _give_up() -> None:
    """Some code caught the interruption, so a cache may hold a wrong value. A new worker takes over."""
    os._exit(1)


def _humbly(task: Callable[..., T], *arguments: object) -> T:
    os.setpriority(os.PRIO_PROCESS, 0, 19)
    return task(*arguments)
