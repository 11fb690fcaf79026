"""Starts a forked command's marking workers as forks of a process that has already imported sympy.

Each is still a new process that has loaded no exercise. A command run with `new_process` starts its own.
"""

import gc
import importlib
import json
import os
import runpy
import select
import signal
import socket
import subprocess
import sys
from types import SimpleNamespace

#: What nbexact sets for a worker and cannot take effect after a fork.
_FIXED = {"PYTHONHASHSEED": "0", "OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"}
_PRELOADED = (
    *("nbexact._release.expand", "nbexact._marking.tasks", "nbexact._reports.extras"),
    # These are otherwise imported on the first figure and on the first sum.
    *("matplotlib.figure", "sympy.tensor.tensor"),
)


def install():
    from nbexact._marking import workers

    requests, theirs = socket.socketpair(type=socket.SOCK_DGRAM)
    # It ends when its input does, that is with this process.
    source = subprocess.Popen(
        [sys.executable, "-P", __file__, str(theirs.fileno())],
        pass_fds=[theirs.fileno()],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        env=os.environ | _FIXED,
    )
    theirs.close()

    def popen(command, pass_fds, stdin, env):
        assert _FIXED.items() <= env.items() and source.returncode is None
        module, _, *arguments = command[command.index("-m") + 1 :]
        reading, writing = os.pipe()
        request = json.dumps([module, arguments, os.getcwd(), env]).encode()  # noqa: PTH109
        socket.send_fds(requests, [request], [writing, 1, 2, *pass_fds])
        os.close(writing)
        with os.fdopen(reading) as reply:
            pid = int(reply.read())
        return SimpleNamespace(
            pid=pid, kill=lambda: os.kill(pid, signal.SIGKILL), wait=lambda: requests.send(b"%d" % pid)
        )

    workers.subprocess = SimpleNamespace(Popen=popen, DEVNULL=subprocess.DEVNULL)


def _work(module, arguments, folder, environment, reply, stdout, stderr, connection):
    try:
        os.write(reply, b"%d" % os.getpid())
        os.close(reply)
        for number, descriptor in enumerate([os.open(os.devnull, os.O_RDONLY), stdout, stderr]):
            os.dup2(descriptor, number)
        os.chdir(folder)
        os.environ.clear()
        os.environ.update(environment)
        sys.argv[1:] = [str(connection), *arguments]
        sys.modules.pop(module, None)
        runpy.run_module(module, run_name="__main__")
    except Exception:
        sys.excepthook(*sys.exc_info())
    finally:
        os._exit(0)


def _serve(requests):
    gc.disable()
    for name in _PRELOADED:
        importlib.import_module(name)
    gc.freeze()
    gc.enable()
    while sys.stdin not in select.select([requests, sys.stdin], [], [])[0]:
        request, descriptors, _, _ = socket.recv_fds(requests, 2**20, 4)
        if not descriptors:
            os.waitpid(int(request), 0)
        elif not os.fork():
            _work(*json.loads(request), *descriptors)
        for descriptor in descriptors:
            os.close(descriptor)
    os._exit(0)


if __name__ == "__main__":
    _serve(socket.socket(fileno=int(sys.argv[1])))
