"""Runs `nbexact` and `nbgrader` in forks of a process that has already imported them.

Imports take most of a short command's time. A fork skips them, and still has its own folder,
environment, modules and exit status, so no command leaves anything behind for the next.
"""

import atexit
import functools
import gc
import importlib
import json
import os
import pkgutil
import queue
import select
import signal
import subprocess
import sys
import tempfile
import traceback
from collections import defaultdict

SECONDS = 400
_PRELOADED = ("_setup", "_lms", "_reports", "_notebooks")
#: Servers, by the variables that Python reads only when it starts.
_idle = defaultdict(queue.LifoQueue)


def forked(command, folder):
    """The exit status of the command, and its stdout and stderr together."""
    idle = _idle[frozenset(item for item in os.environ.items() if item[0].startswith("PYTHON"))]
    try:
        server = idle.get_nowait()
    except queue.Empty:
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        server = subprocess.Popen([sys.executable, __file__], text=True, **pipes)
        atexit.register(server.communicate)
    with tempfile.NamedTemporaryFile() as output:
        request = [list(map(str, command)), str(folder), dict(os.environ), output.name]
        print(json.dumps(request), file=server.stdin, flush=True)
        child = int(server.stdout.readline())
        print(file=server.stdin, flush=True)
        try:
            assert select.select([server.stdout], [], [], SECONDS)[0], f"{command} did not end"
        except BaseException:
            os.kill(child, signal.SIGKILL)
            raise
        status = int(server.stdout.readline())
        idle.put(server)
        return status, output.read().decode()


def ask_alembic_directly():
    """For each new gradebook, nbgrader starts the `alembic` program to learn this one constant."""
    from nbgrader import api, dbutil

    @functools.cache
    def head():
        from alembic.script import ScriptDirectory

        return ScriptDirectory(dbutil.ALEMBIC_DIR).get_current_head()

    api.get_alembic_version = head
    return head


def _preload():
    import warm_starts

    from nbexact import _cli

    # This folder was needed for that import alone, and a course must not find modules in it.
    del sys.path[0]
    gc.disable()
    warm_starts.for_workers()
    warm_starts.for_runners()
    _cli.skip_unused_grammar()
    import nbformat
    from nbgrader.apps import nbgraderapp
    from sqlalchemy.orm import configure_mappers

    for name in _PRELOADED:
        package = importlib.import_module(f"nbexact.{name}")
        for module in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
            importlib.import_module(module.name)
    ask_alembic_directly()()
    configure_mappers()
    nbformat.validate(nbformat.v4.new_notebook())
    gc.freeze()
    gc.enable()
    return {"nbexact": _cli.main, "nbgrader": nbgraderapp.main}


def _run(programs, command, folder, environment, output):
    status = 0
    try:
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(os.open(output, os.O_WRONLY | os.O_APPEND), 1)
        os.dup2(1, 2)
        os.chdir(folder)
        os.environ.clear()
        os.environ.update(environment)
        tempfile.tempdir = None
        sys.argv = command
        programs[command[0]]()
    except SystemExit as ending:
        status = ending.code or 0
        if not isinstance(status, int):
            print(status, file=sys.stderr)
            status = 1
    except BaseException:
        traceback.print_exc()
        status = 1
    finally:
        # As the interpreter would end, less the slow dismantling of every module.
        atexit._run_exitfuncs()
        sys.stdout.flush()
        sys.stderr.flush()
        os._exit(status)


def _serve():
    programs = _preload()
    for line in sys.stdin:
        if not (child := os.fork()):
            _run(programs, *json.loads(line))
        print(child, flush=True)
        # Two replies must not meet in the reader's buffer, where `select` cannot see the second.
        sys.stdin.readline()
        print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), flush=True)
    os._exit(0)


if __name__ == "__main__":
    _serve()
