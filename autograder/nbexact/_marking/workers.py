"""Processes that run authors' code and marking, where a time bound can end them.

The standard pools do not fit: they cannot end one task, and they import the caller's main script
again. These workers also end by themselves when the grader is killed.
"""

import contextlib
import gc
import os
import queue
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Sequence
from importlib import import_module
from multiprocessing.connection import Connection, Pipe
from typing import Any, TypeVar

import psutil

from nbexact._clock import Clock, activity
from nbexact._errors import AuthorError, CourseError
from nbexact._marking.time_limit import OutOfTime

T = TypeVar("T")
#: Marks must not depend on the order of a set, and each worker has one core.
ENVIRONMENT = {"PYTHONHASHSEED": "0", "OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"}


class _Worker:
    def __init__(self, *modules: str) -> None:
        self.connection, theirs = Pipe()
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__, str(theirs.fileno()), *modules],
            pass_fds=[theirs.fileno()],
            stdin=subprocess.DEVNULL,
            env=os.environ | ENVIRONMENT,
        )
        theirs.close()

    def answers_within(self, seconds: float) -> bool:
        process, clock = psutil.Process(self.process.pid), Clock()
        deadline = clock.now() + seconds
        while not self.connection.poll(0.1):
            clock.sample(*activity([process]))
            if clock.now() > deadline:
                return False
        return True

    def end(self) -> None:
        self.process.kill()
        self.process.wait()
        self.connection.close()


class Workers:
    """Up to `count` processes, started when first needed. Any thread may call."""

    def __init__(self, count: int, ready: Sequence[str] = ()) -> None:
        """Given modules to have `ready`, they all start now and import these."""
        self.count = count
        self._idle: queue.LifoQueue[_Worker | None] = queue.LifoQueue()
        for _ in range(count):
            self._idle.put(_Worker(*ready) if ready else None)

    def call(self, function: Callable[..., T], *arguments: object, seconds: float = 120) -> T:
        """Any failure, the time bound included, is an `AuthorError` unless it is a `CourseError`."""
        worker: _Worker | None = self._idle.get()
        try:
            worker = worker or _Worker()
            worker.connection.send((function, arguments))
            if not worker.answers_within(seconds):
                raise TimeoutError
            result, error = worker.connection.recv()
        except BaseException as failure:
            if worker:
                worker.end()
            worker = None
            if isinstance(failure, TimeoutError):
                raise AuthorError(f"The exercise's code was stopped after {seconds:g} s.") from None
            if isinstance(failure, EOFError | ConnectionError):
                raise AuthorError("The exercise's code ended its process.") from None
            raise
        finally:
            self._idle.put(worker)
        if error:
            raise error
        return result

    def __enter__(self) -> "Workers":
        return self

    def __exit__(self, *_: object) -> None:
        for _slot in range(self.count):
            if worker := self._idle.get():
                worker.end()


def _serve(connection: Connection, modules: Sequence[str]) -> None:
    # By default the collector takes a sixth of the time that importing sympy does.
    gc.set_threshold(50_000)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with, args=[os.getppid()], daemon=True).start()
    for module in modules:
        import_module(module)
    while True:
        function, arguments = connection.recv()
        reply: tuple[Any, Exception | None]
        try:
            reply = function(*arguments), None
        except (AuthorError, CourseError) as error:
            reply = None, error
        except (Exception, OutOfTime) as error:
            reply = None, AuthorError(f"{type(error).__name__}: {error}")
        connection.send(reply)


def _end_with(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(1)
    os._exit(0)


if __name__ == "__main__":
    with contextlib.suppress(EOFError, ConnectionError):
        _serve(Connection(int(sys.argv[1])), sys.argv[2:])
