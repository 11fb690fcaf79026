"""Starts marking workers and runners as forks of a process that has already imported what they need.

Each is still a new process that has loaded no exercise and run no cell. A command run with `new_process`
starts its own, as do the runners of `tests/runner`.
"""

import gc
import importlib
import json
import os
import runpy
import select
import socket
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

#: The variables that cannot take effect after a fork.
_READ_AT_START = ("PYTHON", "LANG", "LC_", "LD_", "TZ", "OPENBLAS", "OMP")


def for_workers():
    from nbexact._marking import workers

    modules = ("nbexact._notebooks.release.expand", "nbexact._marking.tasks", "nbexact._reports.extras")
    # These are otherwise imported on the first figure and on the first sum.
    later = ("matplotlib.figure", "sympy.tensor.tensor")
    _install(workers, os.environ | workers.ENVIRONMENT, *modules, *later)


def for_runners():
    from nbexact._runner import environment, local

    _install(local, environment.for_server(Path(os.devnull)), "nbexact._runner.server")


def _install(starter, environment, *modules):
    requests, theirs = socket.socketpair(type=socket.SOCK_DGRAM)
    # It ends when its input does, that is with this process.
    source = subprocess.Popen(
        [sys.executable, "-P", __file__, str(theirs.fileno()), *modules],
        pass_fds=[theirs.fileno()],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        env=environment,
    )
    theirs.close()

    def popen(command, env, **options):
        assert source.returncode is None
        if any(name.startswith(_READ_AT_START) for name, _ in env.items() ^ environment.items()):
            return subprocess.Popen(command, env=env, **options)
        [connection] = options["pass_fds"]
        folder, session = str(options.get("cwd", Path.cwd())), options.get("start_new_session")
        output = [options["stdout"].fileno()] * 2 if "stdout" in options else [1, 2]
        request = json.dumps([command[2:], str(connection), folder, env, session]).encode()
        reading, writing = os.pipe()
        socket.send_fds(requests, [request], [writing, *output, connection])
        os.close(writing)
        with os.fdopen(reading) as reply:
            return _started(int(reply.read()), requests)

    starter.subprocess = SimpleNamespace(Popen=popen, DEVNULL=subprocess.DEVNULL)


def _started(pid, requests):
    """As much of `Popen` as nbexact uses."""
    import psutil

    process = psutil.Process(pid)

    def wait():
        requests.send(b"%d" % pid)
        process.wait()

    def poll():
        return 0 if process.status() == psutil.STATUS_ZOMBIE else None

    return SimpleNamespace(pid=pid, kill=process.kill, wait=wait, poll=poll)


def _become(command, number, folder, environment, session, reply, stdout, stderr, connection):
    try:
        if session:
            os.setsid()
        os.write(reply, b"%d" % os.getpid())
        os.close(reply)
        for standard, descriptor in enumerate([os.open(os.devnull, os.O_RDONLY), stdout, stderr]):
            os.dup2(descriptor, standard)
            os.close(descriptor)
        os.chdir(folder)
        os.environ.clear()
        os.environ.update(environment)
        flag, program, *arguments = command
        sys.argv[1:] = [str(connection) if each == number else each for each in arguments]
        if flag == "-c":
            exec(program, {})
        else:
            sys.modules.pop(program, None)
            runpy.run_module(program, run_name="__main__")
    except Exception:
        sys.excepthook(*sys.exc_info())
    finally:
        os._exit(0)


def _serve(requests, modules):
    gc.disable()
    for name in modules:
        importlib.import_module(name)
    gc.freeze()
    gc.enable()
    while sys.stdin not in select.select([requests, sys.stdin], [], [])[0]:
        request, descriptors, _, _ = socket.recv_fds(requests, 2**20, 4)
        if not descriptors:
            os.waitpid(int(request), 0)
        elif not os.fork():
            requests.close()
            _become(*json.loads(request), *descriptors)
        for descriptor in descriptors:
            os.close(descriptor)
    os._exit(0)


if __name__ == "__main__":
    _serve(socket.socket(fileno=int(sys.argv[1])), sys.argv[2:])
