"""The cells that an exercise becomes in a released notebook."""

import hashlib
import itertools
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from nbexact._catalogue import DIALECT, say
from nbexact._errors import AuthorError
from nbexact._exercise.context import context
from nbexact._exercise.dealing import dealt_parts
from nbexact._exercise.loader import FunctionPart, Solved, SolvedPart
from nbexact._exercise.parameters import Parameters
from nbexact._exercise.variant import Worksheet
from nbexact._kinds.plot.kind import Plot
from nbexact._notebooks.release.samples import samples
from nbexact._pages.statements import Wording, around_prompt, common_statement, text_of, varies
from nbexact._student import layout, python
from nbexact._student.code import StudentCode

CellJson = dict[str, Any]


def part_points(solved: Solved, total: float | None) -> list[float]:
    """Rescaled so that the rounded shares still add up to the total."""
    weights = [float(part.part.points) for part in solved.parts.values()]
    if total is None or not sum(weights):
        return weights
    sums = [round(total * so_far / sum(weights), 6) for so_far in itertools.accumulate([0, *weights])]
    return [round(high - low, 6) for low, high in itertools.pairwise(sums)]


def exercise_cells(
    solved: Solved,
    total: float | None,
    language: str,
    variant: Parameters,
    filled: bool,
    code: StudentCode = python,
    pool: Sequence[Parameters] = (),
) -> list[CellJson]:
    """The answer cells are blank, or `filled` with the right answers for the variant, one of `pool`."""
    name, sheet = solved.name, Worksheet(solved, variant)
    sheets = [Worksheet(solved, parameters) for parameters in pool] or [sheet]

    def answer(part: SolvedPart) -> str:
        if not filled:
            return part.blank(code)
        if isinstance(part, FunctionPart):
            return part.solution(code, solved.module, variant)
        return replace(part, kind=sheet.kind(part.name)).solution(code, sheet.target(part.name))

    def prompt(key: str, points: float) -> CellJson:
        if varies(solved, key, language):
            return _cell("code", layout.prompt_id(name, key), code.prompt(name, key, language))
        before, after = around_prompt(solved, key, language, points, sheets)
        text = "\n\n".join([before + text_of(solved, key, language), *after])
        return _cell("markdown", layout.prompt_id(name, key), text)

    cells = [_cell("markdown", layout.statement_id(name), common_statement(solved, language))]
    if solved.parameters or varies(solved, None, language):
        given = [parameter for parameter in solved.parameters if parameter not in solved.hidden]
        cells.append(_cell("code", layout.data_id(name), code.data(name, given, language)))
    for (key, part), points in zip(solved.parts.items(), part_points(solved, total), strict=True):
        cells += [
            prompt(key, points),
            _cell("code", layout.answer_id(name, key), answer(part), solution=True, locked=False),
            _cell("code", layout.check_id(name, key), code.check(name, key), grade=True, points=points),
        ]
    return cells


def helper_entry(
    solved: Solved, pool: Sequence[Parameters], language: str = "en", total: float | None = None
) -> dict[str, Any]:
    """What `helper.Helper` knows of an exercise."""
    sheets = [Worksheet(solved, parameters) for parameters in pool]
    readers = {}
    for name, part in solved.parts.items():
        if DIALECT.get() == "r" and isinstance(part.kind, Plot):
            raise AuthorError(
                f"exercises/{solved.name}.py, line {part.part.line}: it is set in R, but {name} is a Plot. "
                "That is for Python alone."
            )
        kinds = (sheet.kind(name) if name in dealt_parts(solved) else part.kind for sheet in sheets)
        first, *others = (kind.reader(sheet.target(name)) for kind, sheet in zip(kinds, sheets, strict=True))
        # A length that depends on the variant could give an answer away.
        agreed = {
            k: v for k, v in vars(first).items() if all(getattr(other, k, None) == v for other in others)
        }
        readers[name] = {"reader": type(first).__name__, **agreed}
        if name in solved.value_parts:
            readers[name] |= context(solved, name, language)
    given = [name for name in solved.parameters if name not in solved.hidden]
    points = dict(zip(solved.parts, part_points(solved, total), strict=True))
    varying = [name for name in solved.parts if varies(solved, name, language)]
    common = {name: around_prompt(solved, name, language, points[name], sheets) for name in varying}
    texts = []
    for parameters, sheet in zip(pool, sheets, strict=True):
        wording = Wording(solved, parameters, language)
        around = common | {
            name: around_prompt(solved, name, language, points[name], [sheet]) for name in dealt_parts(solved)
        }
        prompts = {name: wording.prompt(name, *around[name]).inlined() for name in varying}
        texts.append({"_statement": wording.statement(whole=False).inlined()} | prompts)
    return {
        "names": given,
        "symbols": {name: symbol for name, symbol in solved.symbols.items() if name in given},
        "pool": [[parameters[name] for name in given] for parameters in pool],
        "readers": readers,
        "samples": {n: samples(p, sheets, pool) for n, p in solved.function_parts.items()},
        **({"texts": texts} if any(any(each.values()) for each in texts) else {}),
    }


def opening_cells(
    entries: Mapping[str, Any], language: str, student_id: str | None, code: StudentCode = python
) -> list[CellJson]:
    """The cells that come before a notebook's first exercise."""
    identity = _cell("code", layout.IDENTITY, code.identity(student_id, language))
    folded = _cell("code", layout.SETUP, code.setup(entries, language))
    # JupyterLab folds it, and Colab shows the `@title` instead. VS Code shows its few lines.
    folded["metadata"] |= {"jupyter": {"source_hidden": True}, "cellView": "form"}
    return [
        _cell("markdown", layout.INTRODUCTION, say("notebook.introduction")[language]),
        identity | {"metadata": {"deletable": False}},
        folded,
    ]


def _cell(cell_type: str, grade_id: str, source: str, **flags: object) -> CellJson:
    defaults = {"grade": False, "solution": False, "locked": True, "task": False, "schema_version": 3}
    nbgrader = {**defaults, "grade_id": grade_id, **flags}
    return {
        # nbformat allows 64 characters.
        "id": grade_id if len(grade_id) <= 64 else hashlib.sha256(grade_id.encode()).hexdigest(),
        "cell_type": cell_type,
        "metadata": {"nbgrader": nbgrader, "deletable": False, "editable": not nbgrader["locked"]},
        "source": source,
        **({"outputs": [], "execution_count": None} if cell_type == "code" else {}),
    }
