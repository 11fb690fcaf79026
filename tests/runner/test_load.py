"""A busy machine slows a notebook down, and changes nothing else."""

import json
import os
import subprocess
import sys
from contextlib import ExitStack

import pytest

from nbexact._errors import AuthorError
from nbexact._marking.workers import Workers
from nbexact._runner.job import Capture, Fault, Limits

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="Elsewhere, limits are in real time")

WORK = """
import os, time
def work(seconds):
    end = time.thread_time() + seconds
    while time.thread_time() < end: pass
    return 1
"""
# Each rival has a session of its own, as a notebook does, because Linux may share a core out by session.
RIVAL = ["timeout", "60", "sh", "-c", "while :; do :; done"]


@pytest.fixture
def crowd():
    """Call it to start five rivals on one core. Returns the code that joins them there."""
    core = {min(os.sched_getaffinity(0))}

    def start():
        for _ in range(5):
            rival = subprocess.Popen(
                RIVAL, start_new_session=True, preexec_fn=lambda: os.sched_setaffinity(0, core)
            )
            stack.callback(rival.wait)
            stack.callback(os.killpg, rival.pid, 9)
        return f"os.sched_setaffinity(0, {core})"

    with ExitStack() as stack:
        yield start


def test_only_a_notebooks_own_time_counts(run_with, crowd):
    run = run_with(limits=Limits(cell_seconds=0.5, notebook_seconds=2.5))
    run("1")
    ran = run(
        WORK + crowd(),
        "work(0.25)",
        "for _ in range(10):\n    if not (pid := os.fork()): os._exit(work(0.015))\n    os.waitpid(pid, 0)",
        Capture("work", json.dumps({"groups": [[[0.06]] * 3], "seconds": 0.1, "total": 0.4})),
        "time.sleep(0.8)",
        "work(0.7)",
    )
    assert ran.faults == [None] * 4 + [Fault.CELL_TIME] * 2
    assert json.loads(ran.steps[3].answer) == ["calls", [["number", "1/1"]] * 3]


def test_only_a_markers_own_time_counts(crowd):
    with Workers(1) as workers:
        workers.call(exec, "")
        workers.call(exec, WORK + crowd() + "; work(0.2)", {}, seconds=0.5)
        with pytest.raises(AuthorError, match="stopped after"):
            workers.call(exec, "import time; time.sleep(60)", seconds=0.2)
