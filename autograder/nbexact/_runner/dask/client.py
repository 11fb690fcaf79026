"""Run notebooks on an existing Dask cluster. This is the grader's end; `worker` is the other."""

import threading
import time
import uuid
import warnings
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from importlib.metadata import PackageNotFoundError, version
from typing import Any

from nbexact._digests import own_code_digest
from nbexact._errors import CourseError
from nbexact._runner.dask import transfer
from nbexact._runner.job import Job, Run, RunnerError, Setup
from nbexact._runner.scratch import Scratch

_CONNECT_SECONDS = 10
#: How long a cluster may have no worker, while a batch system or Kubernetes replaces them.
_DESERTED_SECONDS = 120


class ClusterRunner:
    def __init__(self, setup: Setup, address: str) -> None:
        try:
            from distributed import Client
        except ImportError:
            raise CourseError(
                "Grading on a cluster needs Dask. Install nbexact with its `cluster` extra, "
                "here and on the workers."
            ) from None
        self.setup = setup
        self._address = address
        self._token = uuid.uuid4().hex
        try:
            self._client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError, RuntimeError, TypeError) as error:
            raise CourseError(
                f"The Dask scheduler at {address} cannot be reached: {error}. "
                "Check the address, and that `dask scheduler` is running."
            ) from None
        try:
            # Twice the threads, so that each has its next notebook at hand.
            self.slots = 2 * self._threads()
        except CourseError:
            self._client.close()
            raise
        self.scratch = Scratch(setup)
        self._free = threading.Semaphore(self.slots)
        # Files travel inside the task: scattered data would be lost with the worker that held it.
        warnings.filterwarnings("ignore", "Sending large graph", UserWarning)

    def _threads(self) -> int:
        threads: dict[str, int] = self._client.nthreads()
        if not threads:
            raise CourseError(
                f"The cluster at {self._address} has no workers. "
                f"Start one with `dask worker {self._address}`."
            )
        ours = version("nbexact")
        for worker, theirs in self._client.run(version, "nbexact", on_error="return").items():
            if theirs != ours and isinstance(theirs, str | PackageNotFoundError):
                found = f"nbexact {theirs}" if isinstance(theirs, str) else "no nbexact"
                raise CourseError(f"The worker {worker} has {found}. Install nbexact {ours} on every worker.")
        try:
            builds = set(self._client.run(own_code_digest, __name__).values())
        except AttributeError:
            builds = set()
        if builds != {own_code_digest(__name__)}:
            raise CourseError(
                f"A worker of {self._address} has another build of nbexact {ours}. "
                "Install this one on every worker, and restart them."
            )
        return sum(threads.values())

    def run(self, job: Job) -> Run:
        from nbexact._runner.dask import worker

        with self._free:
            inside = job.folder.relative_to(self.scratch.workplace)
            order = worker.Order(self._token, self.setup, job, inside, transfer.pack(job.folder))
            try:
                result, changes = self._result(self._client.submit(worker.run, order, pure=False))
            except RunnerError:
                raise
            except Exception as error:
                raise RunnerError(
                    f"The cluster at {self._address} could not run the notebook ({error!r}). Grade again."
                ) from error
        transfer.unpack(changes, job.folder)
        return result

    def _result(self, future: Any) -> tuple[Run, transfer.Files]:
        """The scheduler hands a lost worker's task to another, and would wait for one for ever."""
        # In a thread, because a timeout on `result` would also cut a slow download short, every time.
        thread = ThreadPoolExecutor(1)
        fetching, manned = thread.submit(future.result), time.monotonic()
        thread.shutdown(wait=False)
        while time.monotonic() - manned < _DESERTED_SECONDS:
            if wait([fetching], _CONNECT_SECONDS).done:
                return fetching.result()
            if self._client.nthreads():
                manned = time.monotonic()
        future.cancel()
        raise RunnerError(f"The cluster at {self._address} has no workers left. Start some, and grade again.")

    def close(self) -> None:
        from nbexact._runner.dask import worker

        if self._client.status == "running":
            with suppress(OSError):
                self._client.run(worker.release, self._token, on_error="ignore")
        self._client.close()
        self.scratch.close()
