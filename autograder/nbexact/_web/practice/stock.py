"""Numbers that are drawn and audited while the server is idle, so that a class need not wait."""

import asyncio
from collections import deque
from collections.abc import Awaitable, Callable, Iterable

from nbexact._errors import AuthorError, CourseError
from nbexact._web.practice.tasks import Spare

#: What an exercise's spare pages may take, compressed. Only those with figures come near it.
MOST_BYTES = 4_000_000
_PAUSE_SECONDS = 0.5


class Stock:
    def __init__(self, names: Iterable[str], size: int, stamp: Callable[[], object]) -> None:
        """`size` is for each exercise. `stamp` changes with what is graded, on which a draw depends."""
        self._size, self._read_stamp = size, stamp
        self._stamp: object = None
        self._spares = {name: deque[Spare]() for name in names}
        #: The exercises whose draw has failed. A student who asks for one is told why.
        self._failed: set[str] = set()

    def take(self, name: str) -> Spare | None:
        self._drop_stale()
        return self._spares[name].popleft() if self._spares[name] else None

    async def keep_full(self, draw: Callable[[str], Awaitable[Spare | None]]) -> None:
        """Until it is cancelled. `draw` gives None when there is more pressing work."""
        while True:
            self._drop_stale()
            wanting = [name for name in self._spares if self._has_room(name)]
            if not (
                wanting and await self._add(min(wanting, key=lambda name: len(self._spares[name])), draw)
            ):
                await asyncio.sleep(_PAUSE_SECONDS)

    async def _add(self, name: str, draw: Callable[[str], Awaitable[Spare | None]]) -> bool:
        stamp = self._stamp
        try:
            spare = await draw(name)
        except (AuthorError, CourseError, OSError):
            self._failed.add(name)
            return True
        if spare and stamp == self._stamp:
            self._spares[name].append(spare)
        return spare is not None

    def _has_room(self, name: str) -> bool:
        spares = self._spares[name]
        weight = len(spares) * len(spares[0].page) if spares else 0
        return name not in self._failed and len(spares) < self._size and weight < MOST_BYTES

    def _drop_stale(self) -> None:
        stamp = self._read_stamp()
        if stamp != self._stamp:
            self._stamp = stamp
            self._failed.clear()
            for spares in self._spares.values():
                spares.clear()
