"""The seccomp filter: the system calls that Landlock leaves open are refused or sent to the broker."""

import ctypes
import errno
import os
import socket
import struct
from contextlib import suppress
from functools import cache

from nbexact._runner.confinement.libc import call
from nbexact._runner.confinement.syscalls import AUDIT_ARCH, FIRST_UNKNOWN, MACHINE, NUMBER, numbers

#: Classic BPF instructions: operation, jump if true, jump if false, operand.
Code = list[tuple[int, int, int, int]]
_LOAD, _AND, _IF_EQUAL, _IF_AT_LEAST, _RETURN = 0x20, 0x54, 0x15, 0x35, 0x06

ALLOW: Code = [(_RETURN, 0, 0, 0x7FFF0000)]
ASK: Code = [(_RETURN, 0, 0, 0x7FC00000)]

_NEW_NAMESPACES = 0x7E020000
_F_SETOWN, _F_SETOWN_EX, _F_SETLEASE = 8, 15, 1024
_TIOCSTI, _TIOCLINUX, _TERMINAL_IOCTLS = 0x5412, 0x541C, 0x5400
_AF_NETLINK = 16
_SET_MODE_FILTER, _NEW_LISTENER, _WAIT_KILLABLE = 1, 8, 32


def _fail(number: int) -> Code:
    return [(_RETURN, 0, 0, 0x50000 | number)]


def _when(argument: int, value: int, then: Code, mask: int = 0xFFFFFFFF) -> Code:
    """Run `then` if the argument's low 32 bits, masked, equal `value`; else go on."""
    return [(_LOAD, 0, 0, 16 + 8 * argument), (_AND, 0, 0, mask), (_IF_EQUAL, 0, len(then), value), *then]


def _opening(flags: int) -> Code:
    # Before Landlock's third version, O_TRUNC empties a file that was only opened for reading.
    mask, refuse = os.O_TRUNC | os.O_ACCMODE, _fail(errno.EACCES)
    return _when(flags, os.O_TRUNC, refuse, mask) + _when(flags, mask, refuse, mask) + ASK


def _policy(network: bool) -> dict[str, Code]:
    refuse = _fail(errno.EPERM)
    # A datagram socket can send to any address without connecting, where the broker would not see it.
    local_stream = _when(0, socket.AF_UNIX, _when(1, socket.SOCK_STREAM, ALLOW, 0xF)) + _fail(errno.EACCES)
    # ZeroMQ aborts if listing the network interfaces fails in any other way.
    local_stream = _when(0, _AF_NETLINK, _fail(errno.EOPNOTSUPP)) + local_stream
    return {
        "open": _opening(1),
        "openat": _opening(2),
        "chmod fchmod fchmodat utimensat truncate link linkat unlink unlinkat": ASK,
        "kill tkill tgkill rt_sigqueueinfo rt_tgsigqueueinfo setsid setpgid": ASK,
        "prlimit64 sched_setaffinity sched_setattr sched_setparam sched_setscheduler": _when(0, 0, ALLOW)
        + ASK,
        "setpriority": _when(0, os.PRIO_PROCESS, _when(1, 0, ALLOW)) + refuse,
        "socket socketpair": ALLOW if network else local_stream,
        "connect": ALLOW if network else ASK,
        "clone": _when(0, 0, ALLOW, _NEW_NAMESPACES) + refuse,
        "fcntl": [
            *_when(1, _F_SETOWN, refuse),
            *_when(1, _F_SETOWN_EX, refuse),
            *_when(1, _F_SETLEASE, refuse),
            *ALLOW,
        ],
        "ioctl": [
            *_when(1, _TIOCSTI, refuse),
            *_when(1, _TIOCLINUX, refuse),
            *_when(1, _TERMINAL_IOCTLS, ALLOW, 0xFF00),
            *_fail(errno.ENOTTY),
        ],
        # Archivers run as root restore owners, and stop if they cannot. Nothing is changed.
        "chown fchown lchown fchownat": _fail(0),
        "setxattr lsetxattr fsetxattr removexattr lremovexattr fremovexattr": _fail(errno.ENOTSUP),
        # Their arguments are out of a filter's sight, and libraries fall back on the older calls.
        "clone3 openat2 io_uring_setup pidfd_send_signal": _fail(errno.ENOSYS),
        "utime utimes futimesat open_by_handle_at inotify_add_watch fanotify_init": refuse,
        "ptrace process_vm_readv process_vm_writev process_madvise pidfd_getfd": refuse,
        "migrate_pages move_pages ioprio_set unshare setns bpf perf_event_open userfaultfd syslog": refuse,
        "add_key request_key keyctl mq_open mq_unlink msgget msgsnd msgrcv msgctl": refuse,
        "shmget shmat shmctl semget semop semtimedop semctl": refuse,
    }


@cache
def program(network: bool, machine: str = MACHINE) -> bytes:
    absent = _fail(errno.ENOSYS)
    code: Code = [(_LOAD, 0, 0, 4), (_IF_EQUAL, 1, 0, AUDIT_ARCH[machine]), *absent]
    code += [(_LOAD, 0, 0, 0), (_IF_AT_LEAST, 0, 1, FIRST_UNKNOWN), *absent]
    known = numbers(machine)
    for names, then in _policy(network).items():
        group = [known[name] for name in names.split() if name in known]
        for place, number in enumerate(group, 1):
            later = len(group) - place
            code.append((_IF_EQUAL, later, 0 if later else len(then), number))
        code += then if group else []
    return b"".join(struct.pack("HBBI", *instruction) for instruction in code + ALLOW)


def install(network: bool) -> int:
    """Filter this process for good. Returns the descriptor on which the broker hears its calls."""
    code = program(network)
    header = struct.pack("HP", len(code) // 8, ctypes.cast(ctypes.c_char_p(code), ctypes.c_void_p).value)
    # From Linux 5.19, a signal need not interrupt a call that the broker has begun to answer.
    with suppress(OSError):
        return call("syscall", NUMBER["seccomp"], _SET_MODE_FILTER, _NEW_LISTENER | _WAIT_KILLABLE, header)
    return call("syscall", NUMBER["seccomp"], _SET_MODE_FILTER, _NEW_LISTENER, header)
