"""Confine the calling process, for good."""

import os
import struct
import sys

from nbexact._runner.confinement import landlock, seccomp
from nbexact._runner.confinement.libc import PR_SET_NO_NEW_PRIVS, call, prctl
from nbexact._runner.confinement.syscalls import MACHINE, NUMBER

_CAPABILITY_VERSION = 0x20080522
#: Root may be running a Python that lies in another user's home. Landlock still bounds these two.
_DAC_OVERRIDE_AND_READ_SEARCH = 0b110


def obstacle() -> str | None:
    """Why this host cannot confine, as far as can be told without trying."""
    if sys.platform != "linux":
        return f"confinement needs Linux, and this is {sys.platform}"
    if not NUMBER or struct.calcsize("P") != 8:
        return f"confinement needs a 64-bit Python on x86_64 or aarch64, and this is {MACHINE}"
    try:
        landlock.version()
    except OSError as error:
        return f"the kernel offers no Landlock, which came with Linux 5.13 ({error.strerror})"
    return None


def enter(ruleset: int, network: bool) -> int:
    """Returns the broker's descriptor, which must be handed over and closed before any file is opened."""
    prctl(PR_SET_NO_NEW_PRIVS, 1)
    header, held = struct.pack("Ii", _CAPABILITY_VERSION, 0), bytes(24)
    call("syscall", NUMBER["capget"], header, held)
    kept = struct.unpack("6I", held)[0] & _DAC_OVERRIDE_AND_READ_SEARCH
    call("syscall", NUMBER["capset"], header, struct.pack("6I", kept, kept, 0, 0, 0, 0))
    landlock.restrict(ruleset)
    os.close(ruleset)
    return seccomp.install(network)
