"""Turn a repaired notebook into steps for a runner, and put what came back into its cells."""

import builtins
import json
from collections.abc import Collection, Iterator, Mapping
from dataclasses import asdict, dataclass, replace
from typing import Any, cast

from nbformat import NotebookNode, from_dict

from nbexact._answers.figures import SHOWN_FIGURES
from nbexact._exercise.parameters import Parameters
from nbexact._notebooks.submission.guarding import Guard
from nbexact._notebooks.submission.names import defined
from nbexact._notebooks.submission.notes import note
from nbexact._notebooks.submission.sightings import (
    PartCells,
    PartCellsFinder,
    Sighting,
    awaits_names,
    supplied_below,
)
from nbexact._notebooks.submission.template import Template
from nbexact._records import Note
from nbexact._runner.job import Capture, Fault, Guarded, Inquiry, Limits, Run, Step, StepResult
from nbexact._runner.outputs import told
from nbexact._student import layout
from nbexact._student.code import CODES

Part = tuple[str, str]
#: Beyond the time for a function's calls, for loading libraries and describing results.
_SPARE_SECONDS = 10
#: A blank answer, and a test that finds one or a wrong one, are no news.
_EXPECTED = {"NotImplementedError"}
_EXPECTED_OF_TESTS = {*_EXPECTED, "AssertionError", "NameError"}


def grade_id(cell: NotebookNode) -> str | None:
    return cell["metadata"].get("nbgrader", {}).get("grade_id")


def _is_test(cell: NotebookNode) -> bool:
    nbgrader = cell["metadata"].get("nbgrader", {})
    return bool(nbgrader.get("grade") and not nbgrader.get("solution"))


def _capture(name: str, calls: str | None) -> Capture:
    return Capture(name, calls, json.loads(calls)["total"] + _SPARE_SECONDS if calls else 0)


def _answer(step: Capture, result: StepResult) -> str | None:
    """Calls that the runner had to stop may have been right, and merely slow."""
    stopped = step.calls and result.fault in (Fault.CELL_TIME, Fault.NOTEBOOK_TIME, Fault.MEMORY)
    return '["unfinished"]' if stopped else result.answer


@dataclass(frozen=True)
class CapturedAnswer:
    captured: str | None
    #: The first error since the previous check cell, which may be why there is no answer.
    error: str
    sightings: tuple[Sighting, ...] = ()
    defines_function: bool = False


class Script:
    """Data cells get the owner's numbers, whatever id the notebook was worked under."""

    def __init__(
        self,
        notebook: NotebookNode,
        template: Template,
        variants: Mapping[str, Parameters],
        calls: Mapping[Part, str | None],
        skip_tag: str,
        guard: Guard,
    ) -> None:
        self._parts = {slot.grade_id: slot.part for slot in template.slots if slot.part}
        code = CODES[template.dialect]
        sources = {
            layout.data_id(exercise): code.assign(parameters) for exercise, parameters in variants.items()
        }
        #: By step: its cell, with the cell's number.
        self._cells: dict[int, tuple[int, NotebookNode]] = {}
        #: By part: the student's cells, and the steps that capture their other variables, by name.
        self._work: dict[Part, tuple[PartCells, dict[str, int]]] = {}
        #: By function part: the step that calls it again, once the cells below have run.
        self._again: dict[Part, int] = {}
        #: By step that runs a cell: its code without hidden tests.
        self.shown: dict[int, str] = {}
        #: By grade id of an assert cell: the step that asks what the watch over it found, if any.
        self._inquiries: dict[str, int | None] = {}
        self._guard = guard
        #: By part, once the notebook has run: the step whose capture counts.
        self._counted: dict[Part, int] = {}
        #: The plots whose variable holds no figure, or an empty one.
        self._unnamed: set[Part] = set()
        steps: list[Step] = []
        finder = PartCellsFinder(template, [name for each in variants.values() for name in each])
        waiting: dict[Part, Capture] = {}

        def add(step: Step) -> int:
            steps.append(step)
            return len(steps) - 1

        for number, cell in enumerate(notebook.cells, 1):
            cell.metadata.pop(layout.SHOWN_OUTPUTS, None)
            if cell.cell_type != "code":
                continue
            if variants and (layout.UNPACK in cell.source or layout.UNPACK_R in cell.source):
                cell.source = code.stand_in(variants)
            cell.source = sources.get(grade_id(cell) or "", cell.source)
            if not cell.source.strip() or (skip_tag in cell.metadata.get("tags", ()) and not _is_test(cell)):
                continue
            if not (part := self._parts.get(grade_id(cell))):
                for ended in [each for each in waiting if each[1] in defined(cell.source)]:
                    self._again[ended] = add(waiting.pop(ended))
                step, shown = guard.step(cell, grade_id(cell))
                self._cells[index := add(step)] = number, cell
                self.shown[index] = shown
                if _is_test(cell) and (name := grade_id(cell)):
                    self._inquiries[name] = (
                        add(Inquiry()) if isinstance(step, Guarded) and step.plan else None
                    )
                finder.passed(cell)
                continue
            self._cells[add(own := _capture(part[1], calls.get(part)))] = number, cell
            work = finder.work(*part, is_function=own.calls is not None)
            self._work[part] = work, {name: add(replace(own, name=name)) for name in work.names()}
            if own.calls and (
                supplied_below(finder.sources, [each.source for each in notebook.cells[number:]])
                if template.dialect == "r"
                else awaits_names(finder.sources)
            ):
                waiting[part] = own
        self._again |= {part: add(capture) for part, capture in waiting.items()}
        self.steps = tuple(steps)

    def doubts(self, run: Run) -> dict[str, Note]:
        """By grade id: why a person should look, if the assert cell gives points."""
        found = {
            name: self._guard.doubt(name, None if step is None else run.steps[step])
            for name, step in self._inquiries.items()
        }
        return {name: doubt for name, doubt in found.items() if doubt}

    def fill(self, run: Run, rehearsed: Mapping[int, StepResult]) -> dict[Part, CapturedAnswer]:
        """`rehearsed` are the results, by step, of a run without hidden tests and cases."""
        answers, error = {}, ""
        for step, (_, cell) in self._cells.items():
            result = run.steps[step]
            cell.outputs, cell.execution_count = from_dict(list(result.outputs)), result.execution_count
            shown = _shown(result, rehearsed[step]) if step in rehearsed else result.outputs
            if shown != result.outputs:
                cell.metadata[layout.SHOWN_OUTPUTS] = from_dict(list(shown))
            if (
                not error
                and (raised := _error(StepResult(shown)))
                and (not _is_test(cell) or grade_id(cell) in self._parts)
            ):
                error = ": ".join(told(raised))[:300].removesuffix(": ")
            if part := self._parts.get(grade_id(cell)):
                work, others = self._work[part]
                lacked_a_name = part in self._again and '["raised","NameError",' in (result.answer or "")
                counted = self._again[part] if lacked_a_name and run.steps[self._again[part]].answer else step
                self._counted[part] = counted
                captured = _answer(cast(Capture, self.steps[counted]), run.steps[counted])
                if SHOWN_FIGURES[0] in others and '"marks":[[' not in (captured or ""):
                    self._unnamed.add(part)
                seen = work.sightings(captured, {name: run.steps[at].answer for name, at in others.items()})
                answers[part] = CapturedAnswer(captured, error, tuple(seen), work.defines_function)
                error = ""
        return answers

    def mended(
        self, repairs: Mapping[Part, str], retried: Collection[Part]
    ) -> tuple[list[Step], dict[Part, int], list[int]]:
        """The steps of a second run, with the places of its captures and of its repairs.

        A function is mended once its own turn has passed, so that all which is then built on it gets the
        right one. It is mended again before each capture, as students paste a definition into later cells.
        """
        parts = {step: part for part, step in self._counted.items()}
        steps: list[Step] = []
        captures: dict[Part, int] = {}
        mends: list[int] = []
        passed: list[Part] = []

        def mend(part: Part) -> None:
            mends.append(len(steps))
            steps.append(repairs[part])

        for index, step in enumerate(self.steps[: max(map(self._counted.__getitem__, retried)) + 1]):
            part = parts.get(index)
            if part and part in retried:
                for earlier in (each for each in passed if each[0] == part[0]):
                    mend(earlier)
                captures[part] = len(steps)
                step = Capture(SHOWN_FIGURES[0], None) if part in self._unnamed else step
            if part in retried or not isinstance(step, Capture):
                steps.append(step)
            if part and part in repairs:
                mend(part)
                passed.append(part)
        return steps, captures, mends

    def notes(self, run: Run, limits: Limits) -> Iterator[Note]:
        for step, (number, cell) in self._cells.items():
            result = run.steps[step]
            at, error = grade_id(cell), _error(result)
            if result.fault is Fault.NOT_RUN:
                if _is_test(cell):
                    yield note("review", "not_run", at)
            elif result.fault:
                yield note("fault", result.fault.value, at, cell=at or number, **asdict(limits))
            elif error and error["ename"] not in (_EXPECTED_OF_TESTS if _is_test(cell) else _EXPECTED):
                yield note("fault", "error", at, cell=at or number, error=told(error)[0][:60])
            if result.cut:
                yield note("fault", "cut", at, cell=at or number)
        if run.strays:
            yield note("fault", "strays", count=run.strays)


def _error(result: StepResult) -> dict[str, str] | None:
    return next((output for output in result.outputs if output["output_type"] == "error"), None)


def _shown(real: StepResult, rehearsed: StepResult) -> tuple[dict[str, Any], ...]:
    """The rehearsal's outputs, and the real errors. One that only the real run had may spell a secret."""
    known = {(each["ename"], each["evalue"]) for each in rehearsed.outputs if each["output_type"] == "error"}
    errors = [each for each in real.outputs if each["output_type"] == "error"]
    # The last error of a cell that met a limit is the runner's own.
    own = errors[-1:] if real.fault else []
    shown = [each for each in rehearsed.outputs if each["output_type"] != "error"]
    for each in errors:
        if each in own or (each["ename"], each["evalue"]) in known:
            shown.append(each)
        else:
            name = each["ename"] if each["ename"] in (*vars(builtins), "ERROR") else "Error"
            shown.append({**each, "ename": name, "evalue": "", "traceback": []})
    return tuple(shown)
