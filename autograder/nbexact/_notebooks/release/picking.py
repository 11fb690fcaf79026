"""The exercise cells that give each student some of a list."""

from collections.abc import Iterator, Mapping, Sequence
from math import fsum
from typing import Any

from nbexact._book.picks import Pick
from nbexact._errors import AuthorError
from nbexact._notebooks.nbgrader.gradebook.balance import balance_cell
from nbexact._notebooks.release.request import Request

Cell = dict[str, Any]


def balance(notebook: str, requests: Sequence[Request], cells: Mapping[str, list[Cell]]) -> Iterator[Cell]:
    """The gradebook's record of the notebook's picks, if it has any. `cells` are by exercise."""
    tracked = {name: [cell["metadata"]["nbgrader"] for cell in own] for name, own in cells.items()}
    picks = []
    for request in (each for each in requests if each.pick):
        worth = {name: fsum(cell.get("points", 0) for cell in tracked[name]) for name in request.listed}
        if len({round(points, 6) for points in worth.values()}) > 1:
            listed = ", ".join(f"{name} has {points:g}" for name, points in worth.items())
            raise AuthorError(
                f"{notebook}.ipynb: the exercises of a `pick` must have equal points, but {listed}. "
                "Add `points:` to that cell, with what each is to be worth."
            )
        ids = {name: tuple(cell["grade_id"] for cell in tracked[name]) for name in request.listed}
        picks.append(Pick(notebook, ids, request.pick))
    if picks:
        yield balance_cell(
            picks, {cell["grade_id"]: cell.get("points", 0) for own in tracked.values() for cell in own}
        )
