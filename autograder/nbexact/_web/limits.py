"""How much one visitor, one address and everyone together may ask for. Nothing here is stored."""

import asyncio
import time
from collections import Counter
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, nullcontext
from dataclasses import dataclass
from weakref import WeakValueDictionary

from nbexact._web.refusal import Refused

WINDOW_SECONDS = 10


@dataclass(frozen=True)
class RequestLimits:
    body_bytes: int = 1_000_000
    #: Requests in one window. A visitor is a browser's tab or a kernel; a lecture hall has one address.
    per_visitor: int = 100
    per_address: int = 10_000
    #: Requests that wait for a worker, from one address and from all.
    waiting_per_address: int = 1000
    waiting: int = 2000
    #: Previews can be done without, so they are the first to go.
    waiting_for_previews: int = 20


class Gate:
    def __init__(self, limits: RequestLimits, workers: int) -> None:
        self._limits, self._workers = limits, workers
        self._drawing = asyncio.Semaphore(max(1, workers - 1))
        self._window, self._counts, self._waiting = 0.0, Counter[object](), Counter[str]()
        self._turns: WeakValueDictionary[object, asyncio.Semaphore] = WeakValueDictionary()

    def count(self, address: str, visitor: str | None = None) -> None:
        if time.monotonic() > self._window:
            self._window, self._counts = time.monotonic() + WINDOW_SECONDS, Counter()
        self._counts[address, visitor] += 1
        if self._counts[address, visitor] > (
            self._limits.per_visitor if visitor else self._limits.per_address
        ):
            raise Refused("too_fast")

    @property
    def idle(self) -> bool:
        return not self._waiting

    @property
    def crowded(self) -> bool:
        return self._waiting.total() >= self._limits.waiting_for_previews

    @asynccontextmanager
    async def admitted(self, address: str, visitor: str) -> AsyncIterator[None]:
        """A visitor's requests are served one at a time."""
        if self._waiting[address] >= self._limits.waiting_per_address:
            raise Refused("busy")
        if self._waiting.total() >= self._limits.waiting:
            raise Refused("busy")
        self._waiting[address] += 1
        try:
            async with self._turns.setdefault((address, visitor), asyncio.Semaphore(1)):
                yield
        finally:
            self._waiting -= Counter([address])

    @asynccontextmanager
    async def turn(self, address: str, drawing: bool) -> AsyncIterator[None]:
        """Each address queues by itself, and new numbers leave a worker free for verdicts."""
        own = self._turns.setdefault((address, drawing), asyncio.Semaphore(2 * self._workers))
        async with own, self._drawing if drawing else nullcontext():
            yield
