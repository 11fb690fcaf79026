"""An assignment's questions, from the gradebook, in the order of the released notebooks."""

import json
from pathlib import Path

from nbgrader import api

from nbexact._book.facts import GradedCell
from nbexact._notebooks.nbgrader.gradebook.balance import BALANCE


def graded_cells(assignment: api.Assignment, released: Path) -> tuple[GradedCell, ...]:
    cells = []
    for notebook in assignment.notebooks:
        order = _positions(released / f"{notebook.name}.ipynb")
        points = {cell.name: cell.max_score for cell in notebook.grade_cells + notebook.task_cells}
        points.pop(BALANCE, None)
        answers = [cell.name for cell in notebook.solution_cells + notebook.task_cells]
        names = sorted(dict.fromkeys([*answers, *points]), key=lambda name: order.get(name, 0))
        commented = next((name for name in names if name in answers), None)
        for name in names:
            if name in answers:
                commented = name
            if name in points:
                cells.append(GradedCell(notebook.name, name, points[name], name in answers, commented))
    return tuple(cells)


def _positions(path: Path) -> dict[str, int]:
    """The gradebook keeps no order of cells. Without the released notebook, the database's own will do."""
    try:
        cells = json.loads(path.read_bytes())["cells"]
    except (OSError, ValueError):
        return {}
    return {cell["metadata"].get("nbgrader", {}).get("grade_id"): n for n, cell in enumerate(cells)}
