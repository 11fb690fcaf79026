"""The cell by which the gradebook knows a notebook's picks. No notebook has it.

nbgrader's maximum is the sum of all the cells, and the same for everyone. This cell's negative points take
off those of the exercises that a student is not given, so every other cell keeps its true points.
"""

import json
from collections.abc import Mapping, Sequence
from math import fsum
from typing import Any

import msgspec
from nbgrader import api

from nbexact._book.picks import Pick
from nbexact._errors import CourseError

BALANCE = "nbexact--not-given"
VERSION = 1


class _Stored(msgspec.Struct):
    version: int
    picks: list[Pick]


def balance_cell(picks: Sequence[Pick], points: Mapping[str, float]) -> dict[str, Any]:
    """For nbgrader's `SaveCells`. `points` are by grade id."""
    spare = (cells for pick in picks for cells in list(pick.exercises.values())[pick.count :])
    total = fsum(points.get(cell, 0) for cells in spare for cell in cells)
    stored = _Stored(VERSION, [msgspec.structs.replace(pick, seed="") for pick in picks])
    flags = {"grade": True, "solution": False, "locked": True, "task": False, "schema_version": 3}
    return {
        "id": BALANCE,
        "cell_type": "code",
        "metadata": {"nbgrader": {**flags, "grade_id": BALANCE, "points": -total}},
        "source": msgspec.json.encode(stored).decode(),
        "outputs": [],
        "execution_count": None,
    }


def read_picks(notebook: api.Notebook) -> tuple[Pick, ...]:
    """The seed is nbgrader's key for the assignment, which is random and outlasts every release."""
    if all(cell.name != BALANCE for cell in notebook.grade_cells):
        return ()
    source = "".join(cell.source for cell in notebook.source_cells if cell.name == BALANCE)
    if not source:
        # A release was cut short, and the next one writes the cell again.
        return ()
    if json.loads(source)["version"] > VERSION:
        raise CourseError(f"{notebook.name} was released by a newer nbexact: upgrade this one.")
    stored = msgspec.json.decode(source, type=_Stored)
    return tuple(msgspec.structs.replace(pick, seed=notebook.assignment_id) for pick in stored.picks)
