"""The supervisor of one slot: runs each job to its end, starting again without any step that kills it."""

import os
import resource
import socket
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path

from nbexact._clock import Clock
from nbexact._runner import environment, faults, folders, wire
from nbexact._runner.confinement import enter, landlock
from nbexact._runner.confinement.broker import Broker
from nbexact._runner.confinement.view import View, view
from nbexact._runner.execution import Execution
from nbexact._runner.forks import ForkServer
from nbexact._runner.home import Home
from nbexact._runner.inside.main import run_notebook
from nbexact._runner.inside.shell import Shell
from nbexact._runner.job import MB, Fault, RunnerError, Setup, StepResult
from nbexact._runner.outputs import CellOutputs, Recorder
from nbexact._runner.usage import Usage

_SYSTEM = [(), ("dev",), ("etc",), ("proc",), ("run",), ("sys",)]


class Supervisor:
    def __init__(self, setup: Setup, shell: Shell, home: Path, grader: socket.socket) -> None:
        self._forks = ForkServer(partial(run_notebook, setup, shell), grader)
        self._setup = setup
        self._server_home = home
        self._home: Home | None = None
        self._grader = grader
        self._fonts = list(Path(os.environ["MPLCONFIGDIR"]).glob("fontlist-*.json"))
        self._confinement: tuple[object, View, landlock.Rules] | None = None

    def serve(self) -> None:
        with suppress(EOFError, ConnectionError), self._grader.makefile("rb") as lines:
            while True:
                job = wire.receive(lines)
                try:
                    reply = self._run(
                        Path(job["folder"]).resolve(strict=True), job["steps"], job["kernel"], job["watched"]
                    )
                except (RunnerError, OSError) as error:
                    reply = {"error": str(error)}
                wire.send(self._grader, reply)
        self._forks.close()

    def _run(
        self, folder: Path, steps: list[wire.Message], kernel: wire.Message | None, watched: bool
    ) -> wire.Message:
        count = 0
        for step in steps:
            if step.get("code", "").strip():
                step["count"] = count = count + 1
        # As in nbclient, a blank cell is not run and takes no number.
        skipped = {index for index, step in enumerate(steps) if "code" in step and "count" not in step}
        results = dict.fromkeys(skipped, StepResult())
        recorder = Recorder(self._setup.limits)
        before = folders.Snapshot(folder)
        clock = Clock()
        deadline = clock.now() + self._setup.limits.notebook_seconds
        late = False
        refused: dict[int, list[str]] = {}
        while True:
            home = self._home = self._home or Home(self._server_home, self._setup, self._fonts)
            execution = None
            try:
                execution = self._begin(folder, home, before, kernel, clock)
                for index, step in enumerate(steps):
                    if index in skipped or late:
                        continue
                    if step.get("hidden") or step.get("calls"):
                        # Or the student's code could write a secret into an earlier cell's output.
                        recorder.freeze()
                    # A step that is replayed, for the sake of its variables, keeps its first result.
                    cell = _unheard() if index in results else recorder.cell(step.get("count"))
                    opened: list[Path] = []
                    if watched and execution.broker:
                        execution.broker.opened = opened
                    fault = execution.step(step, cell, deadline - clock.now())
                    refused[index] = list(self._refused(opened, folder, home.path))
                    late = fault is Fault.NOTEBOOK_TIME
                    if not execution.usable:
                        skipped.add(index)
                        break
                    if index not in results:
                        results[index] = faults.result(cell, fault, self._setup)
                else:
                    execution.finish(_unheard())
            finally:
                exit_code, strays = execution.end() if execution else (0, 0)
                self._home = None
                if not home.remove_if_used():
                    self._home = home
            folders.unlock(folder)
            if kernel and exit_code > 128:
                exit_code = 128 - exit_code
            if execution.killed_from_outside(exit_code):
                raise RunnerError(
                    "The notebook was killed from outside, perhaps for want of memory. Grade again, if need "
                    "be with fewer --jobs."
                )
            if not execution.usable:
                results.setdefault(index, faults.result(cell, fault, self._setup, exit_code))
            if execution.usable or late:
                ordered = [results.get(index) or faults.not_run(self._setup) for index in range(len(steps))]
                replies = [vars(r) | {"refused": refused.get(index, [])} for index, r in enumerate(ordered)]
                return {"steps": replies, "strays": strays}
            before.restore()

    def _refused(self, opened: list[Path], folder: Path, home: Path) -> Iterator[str]:
        """Libraries look for settings in the system's folders and in dotfiles, and do without."""
        for path in dict.fromkeys(opened):
            if home in path.parents and not path.exists():
                path = self._setup.home / path.relative_to(home)
            own = path.is_relative_to(folder) or path.is_relative_to(self._server_home)
            settings = path.parts[1:2] in _SYSTEM or str(path).startswith(f"{self._setup.home}/.")
            shown = not self._confinement or self._confinement[1].shows(str(path))
            if not (own or settings or shown) and os.access(path, os.R_OK):
                yield str(path)

    def _begin(
        self, folder: Path, home: Home, before: folders.Snapshot, kernel: wire.Message | None, clock: Clock
    ) -> Execution:
        """A process that is ready for the first step."""
        setup = self._setup
        ruleset, listable = None, frozenset[str]()
        if setup.confined:
            visible, rules = self._rules(kernel)
            ruleset, listable = rules.ruleset([folder, home.path]), visible.listable
        broker = partial(
            Broker,
            ancestor=self._forks.pid,
            writable=(folder, home.path),
            shared_memory=home.shared_memory,
            listable=listable,
            file_bytes=setup.limits.file_mb * MB,
        )
        start = {
            "folder": str(folder),
            "environment": environment.for_notebook(setup, folder, home.path),
            "kernel": kernel and kernel["spec"],
        }
        usage = Usage(setup.limits, self._forks.pid, [folder, home.top], before, clock)
        execution = Execution(self._forks, self._grader, setup.limits, usage, ruleset)
        try:
            execution.begin(start, broker, CellOutputs(None, MB, {}))
        except (RunnerError, OSError):
            execution.end()
            raise
        return execution

    def _rules(self, kernel: wire.Message | None) -> tuple[View, landlock.Rules]:
        if not self._confinement or self._confinement[0] != kernel:
            if reason := enter.obstacle():
                raise RunnerError(
                    f"Student code cannot be confined on this host: {reason}. See `nbexact doctor`."
                )
            # Carving the bundled solutions out of site-packages takes a descriptor for each of its entries.
            _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
            resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
            readable = [*self._setup.readable, *self._fonts]
            prefixes = []
            if kernel:
                readable.append(Path(kernel["spec"]["resource_dir"]))
                prefixes = [Path(prefix) for prefix in kernel["prefixes"]]
            visible = view(self._setup.hidden, readable, [self._server_home.parent], prefixes)
            if self._confinement:
                self._confinement[2].close()
            self._confinement = kernel, visible, landlock.Rules(visible.trees, landlock.version())
        return self._confinement[1:]


def _unheard() -> CellOutputs:
    return CellOutputs(None, 0, {})
