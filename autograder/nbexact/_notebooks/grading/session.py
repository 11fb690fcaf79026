"""Start the processes that grade an assignment, if the host can confine them."""

import os
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from functools import cache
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
from nbexact._runner.interface import Runner
from nbexact._runner.job import Setup
from nbexact._runner.kernels import needs_kernel


@contextmanager
def open_session(
    assignment: Assignment, students: Sequence[str], jobs: int, scheduler: str | None
) -> Iterator[Session]:
    """Call `require_confinement` before any code is run in it. The students' work says what to preload."""
    tasks = [TASKS] if any(assignment.pools.values()) else []
    with ExitStack() as stack:

        @cache
        def start_runner() -> Runner:
            return stack.enter_context(closing(_runner(_setup(assignment, students), jobs, scheduler)))

        workers = stack.enter_context(Workers(jobs, tasks))
        kernels = {template.name: _kernel(assignment, template) for template in assignment.templates}
        yield Session(assignment, start_runner, workers, kernels)


def _setup(assignment: Assignment, students: Sequence[str]) -> Setup:
    course, settings = assignment.course, assignment.course.settings
    if not settings.sandbox and os.environ.get(TOKEN):
        raise CourseError(
            f"Without the sandbox, students' code could read {TOKEN}. Leave it unset: `pull`, `push` and "
            "`cycle` then ask for the token."
        )
    return Setup(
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


def _absolute(course: Course, folder: str) -> Path:
    """Its own links are kept, as notebooks know it by those names."""
    return Path(os.path.normpath(course.root.resolve() / Path(folder).expanduser()))


def _runner(setup: Setup, slots: int, scheduler: str | None) -> Runner:
    if scheduler:
        from nbexact._runner.dask.client import ClusterRunner

        return ClusterRunner(setup, scheduler)
    from nbexact._runner.local import LocalRunner

    return LocalRunner(setup, slots)


def require_confinement(course: Course) -> None:
    if not course.settings.sandbox:
        return
    # Late, as work with no code is graded on hosts that have none of this.
    from nbexact._runner.host_check import check_host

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
