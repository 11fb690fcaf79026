"""Audit an exercise that is set in R: what its notebook says, and its solution in the real kernel."""

import re
from collections.abc import Iterator, Sequence
from contextlib import closing
from pathlib import Path

from nbexact._catalogue import LANGUAGES, in_dialect
from nbexact._errors import AuthorError
from nbexact._exercise.loader import Solved
from nbexact._exercise.parameters import Parameters
from nbexact._exercise.variant import Worksheet
from nbexact._marking.exercise import mark_exercise
from nbexact._notebooks.release.cells import exercise_cells, helper_entry
from nbexact._pages.statements import text_of
from nbexact._runner.job import Capture, Job, RunnerError, Setup
from nbexact._runner.local import LocalRunner
from nbexact._student import r

_PYTHON = re.compile(r"```python|\b(?:numpy|pandas|sympy|scipy|sklearn|DataFrame)\b|\b(?:np|pd)\.\w+")


def audit_in_r(solved: Solved, variants: Sequence[Parameters], language: str, kernel: str) -> tuple[str, ...]:
    """Raises if it cannot be released in R, or if a right answer loses marks there. Returns remarks."""
    return in_dialect("r", lambda: (*_python_words(solved), *_tried(solved, variants, language, kernel)))


def _python_words(solved: Solved) -> Iterator[str]:
    for part in (None, *solved.parts):
        if found := _PYTHON.search("\n".join(text_of(solved, part, each) for each in LANGUAGES)):
            place = f"the prompt of {part}" if part else "the statement"
            yield f"It is set in R, but {place} speaks of Python: {found[0].strip('`')}."


def _tried(solved: Solved, variants: Sequence[Parameters], language: str, kernel: str) -> Iterator[str]:
    # Writing the set-up cell is what refuses what R cannot hold or do.
    r.setup({solved.name: helper_entry(solved, variants, language)}, language)
    translated = getattr(solved.module, "IN_R", {})
    parts = [name for name in solved.parts if name in solved.value_parts or name in translated]
    for name in solved.parts:
        if name not in parts:
            yield f"{name} has no solution in R to try or to show: add IN_R = {{{name!r}: ...}} to its file."
    sheet = Worksheet(solved, variants[0])
    cells = exercise_cells(solved, None, language, variants[0], True, r)
    steps = (
        r.stand_in({solved.name: {k: v for k, v in variants[0].items() if k not in solved.hidden}}),
        *(cell["source"] for cell in cells if cell["cell_type"] == "code"),
        *(Capture(name, sheet.calls(solved.parts[name])) for name in parts),
    )
    try:
        # All of it is the author's own code, which the audit runs with their rights.
        with closing(LocalRunner(Setup(confined=False), 1)) as runner, runner.scratch.folder(Path("r")) as at:
            results = runner.run(Job(at, steps, kernel)).steps
    except RunnerError as error:
        yield f"Its solution was not tried in R. {error}"
        return
    where = f"solutions/{solved.name}.py: in R,"
    for output in (output for result in results for output in result.outputs if "ename" in output):
        raise AuthorError(f"{where} the solution stops with an error: {output['evalue'].strip()}")
    answers = {s.name: ran.answer for s, ran in zip(steps, results, strict=True) if isinstance(s, Capture)}
    for name, record in mark_exercise(sheet, answers).items():
        if name in parts and record.outcome != "correct":
            raise AuthorError(
                f"{where} {name} does not earn full marks. {record.message.get('en', '')}".strip()
            )
