"""Where notebooks are handed out and in: threads and a worker of their own, so that no answer waits."""

import asyncio
from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from typing import Any, TypeVar
from weakref import WeakSet

from nbexact._marking.workers import Workers

T = TypeVar("T")


class NotebookCounter(ExitStack):
    def __init__(self) -> None:
        super().__init__()
        self.workers = self.enter_context(Workers(2))
        self._threads = self.enter_context(ThreadPoolExecutor(2))
        #: By person: the requests whose uploads are in memory.
        self.sending: defaultdict[str, WeakSet[object]] = defaultdict(WeakSet)

    async def in_thread(self, work: Callable[..., T], *arguments: Any) -> T:
        return await asyncio.wrap_future(self._threads.submit(work, *arguments))
