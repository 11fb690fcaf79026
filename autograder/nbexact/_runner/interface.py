"""What grading needs of a runner, be it on this machine or on a cluster."""

from typing import Protocol

from nbexact._runner.job import Job, Run, Setup
from nbexact._runner.scratch import Scratch


class Runner(Protocol):
    #: How many notebooks can run at once. Further calls wait for a slot.
    slots: int
    setup: Setup
    #: Makes the folders for its jobs.
    scratch: Scratch

    def run(self, job: Job) -> Run:
        """Run a notebook to its end. Any thread may call this."""

    def close(self) -> None:
        """End every process that the runner started."""
