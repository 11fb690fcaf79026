"""Find out what this host can confine, by trying."""

import errno
import os
import select
import socket
import subprocess
import sys
import tempfile
from contextlib import ExitStack, closing
from dataclasses import dataclass
from pathlib import Path

from nbexact._runner import wire
from nbexact._runner.confinement import enter, landlock
from nbexact._runner.confinement.broker import Broker

_SECONDS = 30
_START = (
    "import sys; sys.path.append(sys.argv[1]); from nbexact._runner.confinement.trials import main; "
    "main(*map(int, sys.argv[2:]))"
)
_ACTIONS = {
    "reading": "read files outside its folder",
    "writing": "write outside its folder",
    "truncating": "empty a file outside its folder",
    "attributes": "change the mode or date of a file outside its folder",
    "network": "use the network",
    "sockets": "connect to another program's local socket",
    "signals": "signal another process",
    "processes": "inspect or throttle another process",
}


@dataclass(frozen=True)
class Diagnosis:
    name: str
    holds: bool
    detail: str


def check_host() -> tuple[Diagnosis, ...]:
    """Confinement holds if every finding does. The first one says why the others fail."""
    obstacle = enter.obstacle()
    try:
        report = _try(confined=not obstacle)
    except (OSError, EOFError) as error:
        if getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT):
            raise
        return (Diagnosis("sandbox", False, f"The trial could not be run: {obstacle or repr(error)}."),)
    obstacle, held = obstacle or report["failure"], report["held"]
    how = f"Not available: {obstacle}." if obstacle else f"Landlock version {landlock.version()} and seccomp."
    return (
        Diagnosis("sandbox", not obstacle, how),
        *(
            Diagnosis(name, held[name], f"A notebook {'cannot' if held[name] else 'can'} {action}.")
            for name, action in _ACTIONS.items()
        ),
        Diagnosis(
            "work", held["work"], f"A notebook {'can' if held['work'] else 'cannot'} work in its own folder."
        ),
    )


def _try(confined: bool) -> wire.Message:
    with ExitStack() as stack:
        root = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="nbexact-"))).resolve()
        inside, outside = root / "inside", root / "outside"
        inside.mkdir()
        outside.mkdir()
        (outside / "file").write_text("outside")
        port = stack.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1]
        local = stack.enter_context(socket.socket(socket.AF_UNIX))
        # A socket's name is limited to about a hundred bytes, which a temporary folder's may exceed.
        folder = os.open(outside, os.O_RDONLY)
        stack.callback(os.close, folder)
        local.bind(f"/proc/self/fd/{folder}/socket" if sys.platform == "linux" else str(outside / "socket"))
        local.listen()
        helper = stack.enter_context(subprocess.Popen(["/bin/sh", "-c", "read line"], stdin=subprocess.PIPE))
        stack.callback(helper.kill)
        ruleset = -1
        if confined:
            with closing(landlock.Rules([], landlock.version())) as rules:
                ruleset = rules.ruleset([inside])
            stack.callback(os.close, ruleset)

        channel, theirs = socket.socketpair()
        stack.enter_context(channel).settimeout(_SECONDS)
        with theirs:
            numbers = (theirs.fileno(), ruleset, port, helper.pid)
            command = [
                sys.executable,
                "-I",
                "-S",
                "-c",
                _START,
                str(Path(__file__).parents[2]),
                *map(str, numbers),
            ]
            child = subprocess.Popen(command, cwd=inside, pass_fds=[n for n in numbers[:2] if n >= 0])
        stack.enter_context(child)
        stack.callback(child.kill)
        for listener in socket.recv_fds(channel, 1, 1)[1]:
            stack.callback(os.close, listener)
            broker = Broker(
                listener,
                ancestor=child.pid,
                writable=(inside,),
                shared_memory=inside,
                listable=frozenset(),
                file_bytes=0,
            )
            waiting = select.poll()
            waiting.register(listener, select.POLLIN)
            waiting.register(channel, select.POLLIN)
            while waiting.poll(_SECONDS * 1000) == [(listener, select.POLLIN)]:
                broker.answer()
        with channel.makefile("rb") as lines:
            return wire.receive(lines)
