"""One process running a notebook, seen from the supervisor: feed it steps, and keep it within its limits."""

import math
import os
import select
import signal
import socket
import time
from collections.abc import Callable
from contextlib import suppress

import psutil

from nbexact._runner import faults, outputs, processes, wire
from nbexact._runner.confinement.broker import Broker
from nbexact._runner.forks import ForkServer
from nbexact._runner.job import START_SECONDS, Fault, Limits, RunnerError
from nbexact._runner.outputs import CellOutputs, Garbled
from nbexact._runner.usage import Usage

#: Seconds that a process has to obey an interrupt, or to tidy up at the end.
_GRACE = 1.5
#: A wait is given up when it has lasted this many times its limit, and a minute, in real time.
_PATIENCE = 20
_CHUNK = 1 << 16
#: Workers that libraries keep for reuse are not the student's doing.
_LIBRARY_WORKERS = ("resource_tracker", "loky", "multiprocessing")


class Execution:
    def __init__(
        self, forks: ForkServer, grader: socket.socket, limits: Limits, usage: Usage, ruleset: int | None
    ) -> None:
        self._forks = forks
        self._grader = grader.fileno()
        self._limits = limits
        self._usage = usage
        self._channel, channel = socket.socketpair()
        (stdout, their_stdout), (stderr, their_stderr) = os.pipe(), os.pipe()
        receipts, self._receipts = os.pipe()
        theirs = [
            channel.detach(),
            receipts,
            their_stdout,
            their_stderr,
            *([] if ruleset is None else [ruleset]),
        ]
        self._pid = forks.start(theirs)
        usage.follow(self._pid)
        for descriptor in theirs:
            os.close(descriptor)
        self._streams = {stdout: "stdout", stderr: "stderr"}
        self._open = [stdout, stderr, self._receipts]
        self._poll = select.poll()
        for descriptor in (self._grader, self._channel.fileno(), stdout, stderr):
            self._poll.register(descriptor, select.POLLIN)
        for descriptor in self._open:
            os.set_blocking(descriptor, False)
        self.broker: Broker | None = None
        self._died = False
        self._received = bytearray()
        self._unsent = memoryview(b"")
        #: False once the process is dead, or past use.
        self.usable = True

    def begin(self, start: wire.Message, broker: Callable[[int], Broker], cell: CellOutputs) -> None:
        """Wait until the process is confined and ready. No code of the student's has run yet."""
        with suppress(ConnectionError):
            wire.send(self._channel, start)
            for listener in socket.recv_fds(self._channel, 1, 1)[1]:
                self._open.append(listener)
                self._poll.register(listener, select.POLLIN)
                self.broker = broker(listener)
        self._channel.setblocking(False)
        if self._wait(cell, START_SECONDS):
            said = "".join(output.get("text", "") for output in cell.outputs())
            raise RunnerError(f"The notebook's process could not start. {said[-1000:]}".strip())

    def step(self, step: wire.Message, cell: CellOutputs, seconds_left: float) -> Fault | None:
        started, seconds = (
            time.monotonic(),
            max(self._limits.cell_seconds or math.inf, step.get("seconds", 0)),
        )
        if self.broker:
            self.broker.signals.clear()
        self._send(step)
        fault = self._wait(cell, min(seconds, seconds_left))
        if fault is Fault.CELL_TIME:
            processes.signal_group(self._pid, signal.SIGINT)
            stuck = self._wait(cell, _GRACE)
            self.usable = not (stuck or self._usage.exceeded() or self._usage.crowded(self._pid))
            return fault if seconds < seconds_left else Fault.NOTEBOOK_TIME
        fault = fault or self._usage.exceeded_by_step(time.monotonic() - started)
        if fault is not Fault.FILE_SIZE and (fault or cell.outputs() or cell.answer):
            self._usage.require_room(faults.complaint_of_a_full_disk(cell))
        self.usable = not fault
        if not fault and faults.named_by(cell) in (Fault.MEMORY, Fault.PROCESSES):
            self.usable = not self._usage.crowded(self._pid)
        return fault

    def finish(self, cell: CellOutputs) -> None:
        self._send({})
        self._wait(cell, _GRACE)

    def killed_from_outside(self, exit_code: int) -> bool:
        """By an administrator, say, or by a kernel that has run out of memory."""
        own = self.broker.signals if self.broker else set()
        return self._died and -exit_code in {signal.SIGKILL, signal.SIGTERM, signal.SIGHUP} - own

    def end(self) -> tuple[int, int]:
        """End every process. Returns the first one's exit code, and how many others it left."""
        exit_code, others = self._forks.stop()
        strays = 0
        if others:
            for process in processes.below(self._forks.pid):
                with suppress(psutil.Error):
                    command, alive = " ".join(process.cmdline()), process.status() != psutil.STATUS_ZOMBIE
                    strays += alive and not any(name in command for name in _LIBRARY_WORKERS)
            self._forks.sweep()
        # Only now: a process that loses its broker or its output may end before it is counted.
        self._channel.close()
        for descriptor in self._open:
            os.close(descriptor)
        return exit_code, strays

    def _send(self, message: wire.Message) -> None:
        self._unsent = memoryview(wire.encode(message))
        self._send_more()

    def _send_more(self) -> None:
        # A process that does not read must not block the supervisor.
        with suppress(BlockingIOError, ConnectionError):
            self._unsent = self._unsent[self._channel.send(self._unsent) :]
        self._poll.register(self._channel, select.POLLIN | (select.POLLOUT if self._unsent else 0))

    def _wait(self, cell: CellOutputs, seconds: float) -> Fault | None:
        """Serve the process until it says that it is done, or has had these seconds by its own clock."""
        clock = self._usage.clock
        deadline, given_up = clock.now() + seconds, time.monotonic() + _PATIENCE * max(seconds, 0) + 60
        try:
            while (now := time.monotonic()) < given_up:
                if now >= self._usage.due:
                    # A child of the process may keep the channel open after its death.
                    if psutil.Process(self._pid).status() == psutil.STATUS_ZOMBIE:
                        self._died = True
                        raise Garbled
                    if fault := self._usage.exceeded(lambda: self._poll.poll(0)):
                        return fault
                    if clock.now() >= deadline:
                        return Fault.CELL_TIME
                timeout = max(0, self._usage.due - time.monotonic())
                for descriptor, events in self._poll.poll(timeout * 1000):
                    if self._serve(descriptor, events, cell):
                        return None
        except (Garbled, psutil.NoSuchProcess):
            self._drain(cell)
            return Fault.CRASH
        raise RunnerError("The notebook got almost no processor time. Grade again on a less busy machine.")

    def _serve(self, descriptor: int, events: int, cell: CellOutputs) -> bool:
        if descriptor == self._grader:
            raise EOFError
        if descriptor == self._channel.fileno():
            if events & select.POLLOUT:
                self._send_more()
            return events != select.POLLOUT and self._read_messages(cell)
        if not events & select.POLLIN:
            self._poll.unregister(descriptor)
        elif descriptor in self._streams:
            if self._read_stream(descriptor, cell) < _CHUNK // 8 and cell.cut:
                # Waking for each line of a flood would slow the cell down several times.
                time.sleep(0.0005)
        elif self.broker:
            self.broker.answer()
        return False

    def _read_stream(self, descriptor: int, cell: CellOutputs) -> int:
        try:
            data = os.read(descriptor, 16 * _CHUNK)
        except BlockingIOError:
            return 0
        if data:
            cell.write(self._streams[descriptor], data)
        return len(data)

    def _drain(self, cell: CellOutputs) -> None:
        """One read empties a pipe."""
        for descriptor, events in self._poll.poll(0):
            if descriptor in self._streams and events & select.POLLIN:
                self._read_stream(descriptor, cell)

    def _read_messages(self, cell: CellOutputs) -> bool:
        data = b""
        with suppress(OSError):
            data = self._channel.recv(_CHUNK)
        if not data:
            # It is dying, and is left to: its exit code tells whose fault that was.
            self._poll.unregister(self._channel)
        self._received += data
        if len(self._received) > outputs.longest_message(self._limits):
            raise Garbled
        if b"\n" not in data:
            return False
        line = bytes(self._received)
        self._received.clear()
        # The sender waits for a receipt, so what the pipes hold now was printed before this message.
        self._drain(cell)
        if cell.take(outputs.parse(line)):
            return True
        with suppress(BlockingIOError, BrokenPipeError):
            os.write(self._receipts, b".")
        return False
