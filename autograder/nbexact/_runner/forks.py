"""The fork server: starts each notebook's process, and ends all that it leaves behind.

It handles descriptors and process ids only, because every later notebook inherits its memory.
"""

import os
import signal
import socket
import struct
import sys
from collections.abc import Callable
from contextlib import suppress

from nbexact._runner import processes
from nbexact._runner.confinement.libc import PR_SET_CHILD_SUBREAPER, PR_SET_PDEATHSIG, prctl

_START, _STOP, _SWEEP = b"+", b"-", b"*"
_REPLY = struct.Struct("ii")


class ForkServer:
    def __init__(self, work: Callable[[list[int]], None], *unwanted: socket.socket) -> None:
        self._control, theirs = socket.socketpair()
        with theirs:
            self.pid = processes.fork(_serve, theirs, work, (self._control, *unwanted))

    def start(self, descriptors: list[int]) -> int:
        """Fork a process that calls `work` with these descriptors."""
        socket.send_fds(self._control, [_START], descriptors)
        return self._reply()[0]

    def stop(self) -> tuple[int, bool]:
        """Kill that process. Returns its exit code, and whether it left others running."""
        self._control.sendall(_STOP)
        code, others = self._reply()
        return code, bool(others)

    def sweep(self) -> None:
        """Kill those others."""
        self._control.sendall(_SWEEP)
        self._reply()

    def close(self) -> None:
        self._control.close()
        os.waitpid(self.pid, 0)

    def _reply(self) -> tuple[int, int]:
        if reply := self._control.recv(_REPLY.size):
            return _REPLY.unpack(reply)
        raise EOFError


def _serve(
    control: socket.socket, work: Callable[[list[int]], None], unwanted: tuple[socket.socket, ...]
) -> None:
    def begin(descriptors: list[int]) -> None:
        control.close()
        os.setsid()
        if sys.platform == "linux":
            prctl(PR_SET_PDEATHSIG, signal.SIGKILL)
        work(descriptors)

    for connection in unwanted:
        connection.close()
    if sys.platform == "linux":
        prctl(PR_SET_CHILD_SUBREAPER, 1)
    child = 0
    with suppress(ConnectionError):
        while True:
            request, descriptors, _, _ = socket.recv_fds(control, 1, 8)
            if request == _START:
                child = processes.fork(begin, descriptors)
                for descriptor in descriptors:
                    os.close(descriptor)
                control.sendall(_REPLY.pack(child, 0))
            elif request == _STOP:
                os.kill(child, signal.SIGKILL)
                code = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
                others = processes.has_children()
                # The rest of its group is held still to be counted; without a subreaper it cannot be found.
                processes.signal_group(child, signal.SIGSTOP if others else signal.SIGKILL)
                control.sendall(_REPLY.pack(code, others))
            elif request == _SWEEP:
                processes.end_descendants()
                control.sendall(_REPLY.pack(0, 0))
            else:
                break
    processes.end_descendants()
