"""System calls that the standard library lacks."""

import ctypes
import os

_libc = ctypes.CDLL(None, use_errno=True)

PR_SET_PDEATHSIG = 1
PR_SET_CHILD_SUBREAPER = 36
PR_SET_NO_NEW_PRIVS = 38


def call(function: str, *arguments: int | bytes) -> int:
    """Call the C library, passing bytes by address. Raises OSError on failure."""
    # These functions are variadic, so ctypes would otherwise pass 32 bits where the kernel reads 64.
    result: int = getattr(_libc, function)(
        *[ctypes.c_long(a) if isinstance(a, int) else a for a in arguments]
    )
    if result < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return result


def prctl(option: int, value: int) -> None:
    call("prctl", option, value, 0, 0, 0)
