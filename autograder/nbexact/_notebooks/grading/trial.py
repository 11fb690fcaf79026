"""Try the instructor's own notebooks in the runner, lest a class be given zeros for what confinement does."""

import hashlib
import os
import socket
import sys
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from nbexact._errors import CourseError
from nbexact._notebooks.grading.assignment import Session
from nbexact._notebooks.grading.submission import working_folder
from nbexact._notebooks.submission.files import copy_files
from nbexact._notebooks.submission.notes import Refusal
from nbexact._notebooks.submission.reading import read_notebook
from nbexact._runner.job import Fault, Job, RunnerError, StepResult
from nbexact._storage import write_whole
from nbexact._student.code import CODES

_ADVICE = {
    Fault.DENIED: (
        "A notebook writes only in its own folder. To let it read another, add that to c.Nbexact.readable; "
        "to let it use the network, set c.Nbexact.network = True"
    ),
    Fault.MEMORY: "Raise c.Nbexact.memory_mb",
    Fault.FILE_SIZE: "Raise c.Nbexact.file_mb",
    Fault.PROCESSES: "Raise c.Nbexact.processes",
    Fault.NOTEBOOK_TIME: "Raise c.Nbexact.notebook_seconds",
}


def try_source(session: Session, student: str, scheduler: str | None) -> None:
    """Raises CourseError if the runner is why a source notebook fails. It runs under this student's id."""
    assignment, course = session.assignment, session.assignment.course
    sources = {t.name: course.source(assignment.name) / f"{t.name}.ipynb" for t in assignment.templates}
    sources = {name: path for name, path in sources.items() if path.exists()}
    # A pass is remembered, because stock nbgrader opens a session for each student.
    memo = course.root / ".nbexact" / f"{assignment.name}.tried"
    files = [(path, path.stat().st_mtime_ns) for path in assignment.source_files.values()]
    libraries = sorted(item for item in os.environ.items() if item[0].startswith(("R_", "PYTHON")))
    setup = replace(session.runner.setup, warm=())
    host = (scheduler, socket.gethostname(), sys.prefix, libraries)
    digest = hashlib.sha256(ascii([files, setup, session.kernels, host]).encode()).digest()
    with suppress(OSError):
        if memo.read_bytes() == digest:
            return
    with working_folder(session, student) as folder:
        beside = assignment.source_files
        copy_files({file: path for file, path in beside.items() if file.suffix != ".ipynb"}, folder)
        passed = [_passes(session, name, path, folder) for name, path in sources.items()]
    if all(passed):
        with suppress(OSError):
            write_whole(memo, digest)


def _passes(session: Session, name: str, source: Path, folder: Path) -> bool:
    try:
        notebook = read_notebook(source)
    except Refusal:
        # Marks come from the release, so a source that is being edited stops nothing.
        return False
    cells = {
        number: cell
        for number, cell in enumerate(notebook.cells, 1)
        if cell.cell_type == "code" and "skip-execution" not in cell.metadata.get("tags", ())
    }
    # An exercise is a raw cell here. Later cells may use its numbers.
    pools = session.assignment.pools[name]
    code = next(CODES[t.dialect] for t in session.assignment.templates if t.name == name)
    data = "\n".join(code.assign(pool.given(0)) for pool in pools.values())
    job = Job(folder, (data, *(cell.source for cell in cells.values())), session.kernels[name], watched=True)
    try:
        results = dict(zip(cells, session.runner.run(job).steps[1:], strict=True))
    except RunnerError as error:
        raise CourseError(f"{source} could not be tried, so nobody was graded. {error}") from error
    failed = {number: _error(result) for number, result in results.items() if _error(result)}
    # Any cell may be what an exercise's answer needs.
    last = max((number for number in failed if pools or cells[number].nbgrader.get("grade")), default=0)
    refused: list[str] = []
    for number, result in results.items():
        refused += result.refused
        if number in failed and number <= last:
            for advice in _advice(result, refused, session.assignment.course.root):
                raise CourseError(
                    f"Cell {number} of {source} fails as students' notebooks are run ({failed[number]}), "
                    f"so nobody was graded. {advice}. If no mark depends on that cell, tag it skip-execution."
                )
    return not failed


def _error(result: StepResult) -> str:
    errors = (f"{o['ename']}: {o['evalue'][:300].strip()}" for o in result.outputs if "ename" in o)
    return next(errors, "")


def _advice(result: StepResult, refused: Sequence[str], root: Path) -> Iterator[str]:
    if refused:
        paths = list(map(Path, dict.fromkeys(reversed(refused))))[:3]
        names = ", ".join(repr(str(p.relative_to(root) if root in p.parents else p)) for p in paths)
        yield (
            f"It may not read {', '.join(map(str, paths))}. In nbgrader_config.py, add {names}, or a folder "
            "that holds it, to c.Nbexact.readable, which all students' code may read"
        )
    if result.fault in _ADVICE:
        yield _ADVICE[result.fault]
    if (variable := _error(result).removeprefix("KeyError: ").strip("'")) in os.environ:
        yield f"It does not see your environment variable {variable}: set that in the `env` of its kernel"
