"""Start the processes that grade an assignment, if the host can confine them."""

import os
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

from nbexact._errors import CourseError
from nbexact._marking.sources import TASKS
from nbexact._marking.workers import Workers
from nbexact._notebooks.grading.assignment import Assignment, Session
from nbexact._notebooks.grading.preload import modules_to_preload
from nbexact._notebooks.grading.submission import workplace
from nbexact._notebooks.nbgrader.course import Course
from nbexact._notebooks.nbgrader.folders import private
from nbexact._notebooks.nbgrader.settings import TOKEN
from nbexact._notebooks.submission.template import Template
from nbexact._runner.host_check import check_host
from nbexact._runner.interface import Runner
from nbexact._runner.job import Setup
from nbexact._runner.kernels import needs_kernel
from nbexact._runner.local import LocalRunner


@contextmanager
def open_session(
    assignment: Assignment, students: Sequence[str], jobs: int, scheduler: str | None
) -> Iterator[Session]:
    course, settings = assignment.course, assignment.course.settings
    if not settings.sandbox and os.environ.get(TOKEN):
        raise CourseError(
            f"Without the sandbox, students' code could read {TOKEN}. Leave it unset: `pull`, `push` and "
            "`cycle` then ask for the token."
        )
    setup = Setup(
        limits=assignment.limits,
        confined=settings.sandbox,
        network=settings.network,
        readable=tuple(_absolute(course, folder) for folder in settings.readable),
        workplace=workplace(assignment),
        hidden=private(course),
        warm=modules_to_preload(assignment, students),
        environment=(("NBGRADER_EXECUTION", "autograde"),),
        language=course.language,
    )
    count = min(jobs, len(students))
    tasks = [TASKS] if any(assignment.pools.values()) else []
    with closing(_runner(setup, count, scheduler)) as runner, Workers(count, tasks) as workers:
        # They warm up meanwhile, and have run nothing of a student's.
        if setup.confined and not scheduler:
            _require_confinement()
        kernels = {template.name: _kernel(assignment, template) for template in assignment.templates}
        yield Session(assignment, runner, workers, kernels)


def _absolute(course: Course, folder: str) -> Path:
    """Its own links are kept, as notebooks know it by those names."""
    return Path(os.path.normpath(course.root.resolve() / Path(folder).expanduser()))


def _runner(setup: Setup, slots: int, scheduler: str | None) -> Runner:
    if scheduler:
        from nbexact._runner.dask.client import ClusterRunner

        return ClusterRunner(setup, scheduler)
    return LocalRunner(setup, slots)


def _require_confinement() -> None:
    failed = [diagnosis for diagnosis in check_host() if not diagnosis.holds]
    if failed:
        raise CourseError(
            f"Students' code cannot be confined on this host ({failed[0].name}: {failed[0].detail}). "
            "`nbexact doctor` says more. To run it with your own rights all the same, add --no-sandbox, "
            "or set c.Nbexact.sandbox = False."
        )


def _kernel(assignment: Assignment, template: Template) -> str | None:
    name = assignment.stages.kernel_name or template.metadata.get("kernelspec", {}).get("name", "python3")
    return name if assignment.course.settings.real_kernel or needs_kernel(name) else None
