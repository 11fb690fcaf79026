"""The process in which the staff's pages are made, one at a time.

A page can take seconds of computing, or wait for a lock. In a thread, it would take turns with the saves of
students who are sitting a test.
"""

import asyncio
import multiprocessing
import os
import signal
import threading
from collections.abc import Callable
from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor
from typing import Any, TypeVar

T = TypeVar("T")


class Office:
    """The process starts with the first page that is asked for."""

    def __init__(self) -> None:
        self._pool: ProcessPoolExecutor | None = None

    async def call(self, work: Callable[..., T], *arguments: Any) -> T:
        """If the process dies, what it was asked fails, and the next page gets a new one."""
        try:
            answer = self._started().submit(work, *arguments)
        except BrokenProcessPool:
            self.close()
            answer = self._started().submit(work, *arguments)
        return await asyncio.wrap_future(answer)

    def _started(self) -> ProcessPoolExecutor:
        self._pool = self._pool or ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), _begin)
        return self._pool

    def close(self) -> None:
        if self._pool:
            self._pool.shutdown(wait=False, cancel_futures=True)
            self._pool = None


def _begin() -> None:
    # Ctrl+C reaches the whole group, and a decision that is being stored should be finished.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with_server, daemon=True).start()


def _end_with_server() -> None:
    """A server that is killed cannot close its office."""
    server = multiprocessing.parent_process()
    assert server
    server.join()
    os._exit(0)
