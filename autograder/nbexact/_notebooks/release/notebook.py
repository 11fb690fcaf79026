"""The stage of `generate_assignment` that turns exercise cells into questions and freezes their numbers."""

import json
import os
import secrets
import textwrap
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

from nbconvert.exporters import NotebookExporter
from nbformat import NotebookNode, ValidationError, from_dict, reads
from nbgrader.converters import NbGraderException
from nbgrader.preprocessors import ClearSolutions, ComputeChecksums, Execute, SaveCells

from nbexact._catalogue import in_dialect, say
from nbexact._clock import cores
from nbexact._errors import AuthorError, CourseError
from nbexact._exercise.pool import FIXED_SEED, read_frozen, write_frozen
from nbexact._marking.workers import Workers
from nbexact._notebooks.nbgrader.class_list import enrolled, known_of_class
from nbexact._notebooks.nbgrader.course import Course
from nbexact._notebooks.nbgrader.gradebook.balance import BALANCE
from nbexact._notebooks.nbgrader.gradebook.templates import read_templates
from nbexact._notebooks.nbgrader.secrecy import read_decisions
from nbexact._notebooks.release.fitting import require_fit
from nbexact._notebooks.release.numbers import LastRelease
from nbexact._notebooks.release.picking import balance
from nbexact._notebooks.release.request import Request, read_request
from nbexact._notebooks.release.undo import undone_on_failure
from nbexact._student.code import CODES, dialect_of
from nbexact._student.layout import check_id

#: Workers import it, and so sympy, while this process does the same.
EXPAND = "nbexact._notebooks.release.expand"


def expand_notebook(last: LastRelease, name: str, notebook: NotebookNode, solve_for: str | None) -> list[str]:
    """Change the notebook in place, and return the audit's remarks."""
    asked = _requests(f"{name}.ipynb", notebook)
    if not asked:
        return []
    count = min(cores(), sum(len(request.each()) for request in asked.values()))
    with Workers(count, ready=[EXPAND]) as workers:
        return _expand(last, name, notebook, solve_for, asked, workers)


def _expand(
    last: LastRelease,
    name: str,
    notebook: NotebookNode,
    solve_for: str | None,
    asked: dict[int, Request],
    workers: Workers,
) -> list[str]:
    course, assignment = last.course, last.assignment
    requests = {each.exercise: each for request in asked.values() for each in request.each()}
    # Imported late, as a course without exercises has no use for sympy.
    from nbexact._notebooks.release.cells import opening_cells
    from nbexact._notebooks.release.expand import POOL_SECONDS, Expansion, expand, weight
    from nbexact._notebooks.release.sizing import MAX_BYTES, Weight, cost, pool_size

    path, dialect = course.frozen(assignment, name), dialect_of(notebook.metadata)
    pools, remarks = last.pools(name, requests.values(), may_redraw=not solve_for)
    used = last.used_elsewhere(name) if any(r.exercise not in pools for r in requests.values()) else {}
    seed = os.environ.get(FIXED_SEED, secrets.token_hex())

    wanted, own_bytes = course.settings.pool_size, len(json.dumps(notebook))

    def ask(task: Callable[..., Any], request: Request, *arguments: object) -> Any:
        frozen = pools.get(request.exercise)
        return workers.call(
            in_dialect, dialect, task, course.root, request, frozen, *arguments, seconds=POOL_SECONDS
        )

    def weighed(request: Request) -> Weight | AuthorError:
        try:
            return ask(weight, request, course.language)
        except AuthorError as error:
            return error

    def expansion(request: Request) -> Expansion | str:
        key, known = request.exercise, [each for each in weights.values() if isinstance(each, Weight)]
        try:
            if isinstance(own := weights[key], AuthorError):
                raise own
            size = pool_size(own, known, wanted, own_bytes)
            own_seed = f"{seed}{assignment}/{key}"
            found = ask(expand, request, size, own_seed, used.get(key, ()), course.language, solve_for)
        except AuthorError as error:
            return f"{name}.ipynb, exercise {key}: {error}"
        return replace(found, remarks=found.remarks + cost(own, size, wanted))

    with ThreadPoolExecutor(workers.count) as threads:
        weights = dict(zip(requests, threads.map(weighed, requests.values()), strict=True))
        results = dict(zip(requests, threads.map(expansion, requests.values()), strict=True))
    by_name = {key: result for key, result in results.items() if isinstance(result, Expansion)}
    if len(by_name) < len(results):
        raise AuthorError("\n".join(result for result in results.values() if isinstance(result, str)))
    record = list(balance(name, list(asked.values()), {key: each.cells for key, each in by_name.items()}))
    remarks += [f"{key}: {remark}" for key, result in by_name.items() for remark in result.remarks]
    ids = enrolled(course, assignment)
    for result in by_name.values():
        result.entry["class"] = known_of_class(course, assignment, ids, result.pool.fold_ids)
        result.entry["file"] = f"{name}.ipynb"
    entries = {key: result.entry for key, result in by_name.items()}
    opening = in_dialect(dialect, opening_cells, entries, course.language, solve_for, CODES[dialect])
    made = {key: last.dated(result.pool, pools.get(key)) for key, result in by_name.items()}
    if not solve_for:
        remarks += _compare_parts(course, assignment, name, {k: r.parts for k, r in by_name.items()})
        remarks += last.replace_with(name, made)
    if pools | made != read_frozen(path):
        write_frozen(path, pools | made)

    cells = []
    for index, cell in enumerate(notebook.cells):
        if index == min(asked):
            cells += opening
        if index in asked:
            cells += [own for each in asked[index].each() for own in by_name[each.exercise].cells]
        else:
            # Cell ids let a notebook be repaired after an editor has stripped its metadata.
            cells.append({"id": f"cell-{index}", **cell})
    if not solve_for:
        cells += record
    notebook.update(cells=from_dict(cells), nbformat_minor=max(5, notebook.nbformat_minor))
    if (size := len(json.dumps(notebook))) > MAX_BYTES:
        remarks.append(
            f"{name}.ipynb takes {size / 1e6:.1f} MB, and may be slow to open. Split it, or make long lists "
            "data sets, with Exercise(arrays=...), whose pools are sized to fit."
        )
    return remarks


def _compare_parts(
    course: Course, assignment: str, name: str, asked: dict[str, tuple[str, ...]]
) -> list[str]:
    """With the last release. nbgrader refuses another set of cells once anyone is graded."""
    try:
        with course.gradebook(assignment) as gradebook:
            templates = {t.name: t for t in read_templates(course, gradebook, assignment)}
            graded = bool(gradebook.assignment_submissions(assignment))
    except CourseError:
        return []
    if name not in templates:
        return []
    released = templates[name].exercises
    old, new = ({check_id(e, p) for e in each for p in each[e]} for each in (released, asked))
    changes = {"adds": new - old, "removes": old - new}
    change = " and ".join(f"{verb} {', '.join(sorted(parts))}" for verb, parts in changes.items() if parts)
    if change and graded:
        raise AuthorError(
            f"{name}.ipynb now {change}, but submissions are graded. Undo that: to drop a part, give it "
            "points=0, and put a new one in another assignment."
        )
    if new - old:
        return [
            f"{name}.ipynb now {change}. Whoever fetched it earlier must fetch it again, or gets reviews."
        ]
    return []


def r_kernels(course: Course) -> dict[str, str]:
    """By exercise, the kernel of a source notebook that sets it in R. Faulty notebooks are for `release`."""
    found: dict[str, str] = {}
    for path in (path for name in course.assignments() for path in course.source(name).glob("*.ipynb")):
        with suppress(ValueError, ValidationError, AuthorError):
            notebook = reads(path.read_text("utf-8"), as_version=4)
            if dialect_of(notebook.metadata) == "r":
                kernel = notebook.metadata["kernelspec"].get("name", "ir")
                for request in filter(None, map(read_request, notebook.cells)):
                    found |= {each.exercise: kernel for each in request.each()}
    return found


def _requests(file: str, notebook: NotebookNode) -> dict[int, Request]:
    requests: dict[int, Request] = {}
    for index, cell in enumerate(notebook.cells):
        try:
            if request := read_request(cell):
                earlier = {each.exercise for other in requests.values() for each in other.each()}
                if again := [each.exercise for each in request.each() if each.exercise in earlier]:
                    raise AuthorError(f"{again[0]} is already in this notebook: put it in another one.")
                requests[index] = request
        except AuthorError as error:
            raise AuthorError(f"{file}, cell {index + 1}: {error}") from error
    if requests and dialect_of(notebook.metadata) not in CODES:
        language = notebook.metadata.kernelspec.language
        raise AuthorError(
            f"{file}: exercises need a Python or an R kernel, and this notebook's is {language}."
        )
    return requests


def log_failure(log: Any, error: Exception) -> None:
    """nbgrader logs it too, but at the foot of a traceback, outside the formgrader's small window."""
    log.error("%s", "\n".join(textwrap.fill(line, 60) for line in str(error).splitlines()))


class AssignmentExporter(NotebookExporter):
    """Adds the stage to whatever list of preprocessors the course has, after solutions are cleared."""

    parent: Any
    before: type = ComputeChecksums
    solve_for: str | None = None
    #: Whether the source is held against the stored schedule. `release` holds it against the new one.
    checks_schedule = True
    _added = False
    _last: LastRelease

    def __init__(self, **arguments: Any) -> None:
        super().__init__(**arguments)
        # nbgrader deletes the last release before any hook or stage runs, and has no setting for its
        # converter's class. It makes its exporter just before, so this is the one place to step in.
        convert = partial(type(self.parent).convert_notebooks, self.parent)
        self.parent.convert_notebooks = partial(self._convert_each, convert)

    def _convert_each(self, convert: Callable[[], None]) -> None:
        converter, failures = self.parent, []
        course, found = Course(converter.coursedir, converter), converter.assignments
        for folder, notebooks in sorted(found.items()):
            assignment = converter.init_single_notebook_resources(notebooks[0])["nbgrader"]["assignment"]
            converter.assignments, self._last = {folder: notebooks}, LastRelease(course, assignment)
            try:
                self._require_fit(course, assignment)
                with undone_on_failure(course, assignment):
                    convert()
                self._last.succeeded()
            except NbGraderException as error:
                failures.append(error)
        converter.assignments = found
        if failures:
            raise failures[0]

    def _require_fit(self, course: Course, assignment: str) -> None:
        try:
            if self.checks_schedule:
                book = read_decisions(course, assignment)
                require_fit(course, book, book.in_force.schedule)
        except CourseError as error:
            log_failure(self.log, error)
            raise NbGraderException(str(error)) from None

    def register_preprocessor(self, preprocessor: Any, enabled: bool = False) -> Any:
        if isinstance(preprocessor, ClearSolutions):
            translate_stubs(preprocessor, Course(self.parent.coursedir, self.parent).language)
        if isinstance(preprocessor, self.before) and not self._added:
            self._added = True
            super().register_preprocessor(self._expand)
        registered = super().register_preprocessor(preprocessor, enabled)
        if isinstance(preprocessor, SaveCells):
            super().register_preprocessor(_without_balance)
        return registered

    def _expand(
        self, notebook: NotebookNode, resources: dict[str, Any]
    ) -> tuple[NotebookNode, dict[str, Any]]:
        try:
            remarks = expand_notebook(self._last, resources["nbgrader"]["notebook"], notebook, self.solve_for)
        except (AuthorError, CourseError) as error:
            log_failure(self.log, error)
            raise
        for remark in remarks:
            self.log.warning("%s", remark)
        # nbgrader has copied them with the other files, those of old names and merge tools' copies too.
        for path in list(self._last.course.released(self._last.assignment).rglob("*.variants*.json*")):
            path.unlink()
        return notebook, resources


def _without_balance(
    notebook: NotebookNode, resources: dict[str, Any]
) -> tuple[NotebookNode, dict[str, Any]]:
    notebook.cells = [cell for cell in notebook.cells if cell.get("id") != BALANCE]
    return notebook, resources


class ReleaseExporter(AssignmentExporter):
    checks_schedule = False


class SolutionExporter(AssignmentExporter):
    checks_schedule = False
    before = Execute
    solve_for = "solution"


def translate_stubs(stage: ClearSolutions, language: str) -> None:
    """Translate what nbgrader leaves in place of a solution. A course's own stubs stay as they are."""
    text, code = say("notebook.text_stub"), say("notebook.code_stub")
    if stage.text_stub == text["en"]:
        stage.text_stub = text[language]
    stage.code_stub = {key: stub.replace(code["en"], code[language]) for key, stub in stage.code_stub.items()}
