"""Build an assignment's templates from the gradebook, which rules, and the released notebooks."""

import json
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from nbgrader.api import Gradebook, Notebook

from nbexact._errors import CourseError
from nbexact._notebooks.nbgrader.course import Course
from nbexact._notebooks.nbgrader.gradebook.balance import BALANCE, read_picks
from nbexact._notebooks.submission.template import Slot, Template


def read_templates(course: Course, gradebook: Gradebook, assignment: str) -> list[Template]:
    templates = []
    for notebook in gradebook.find_assignment(assignment).notebooks:
        released = _released(course, assignment, notebook.name)
        metadata = {
            key: value for key, value in released.get("metadata", {}).items() if key == "language_info"
        }
        if kernelspec := json.loads(notebook.kernelspec or "{}"):
            metadata["kernelspec"] = kernelspec
        slots = tuple(_slots(notebook, released.get("cells", [])))
        templates.append(Template(notebook.name, slots, metadata, read_picks(notebook)))
    if not templates:
        raise CourseError(
            f"The gradebook has no notebook for {assignment}: run `nbexact release {assignment}`."
        )
    return templates


def _released(course: Course, assignment: str, name: str) -> dict[str, Any]:
    """It gives the order, the cell ids and the text that students have. Grading can do without."""
    path = course.released(assignment) / f"{name}.ipynb"
    try:
        return json.loads(path.read_bytes()) if path.exists() else {}
    except ValueError as error:
        raise CourseError(f"{path} is damaged: run `nbexact release {assignment}` again.") from error


def _slots(notebook: Notebook, released: list[dict[str, Any]]) -> Iterator[Slot]:
    graded = {cell.name: cell.max_score for cell in notebook.grade_cells}
    tasks = {cell.name: cell.max_score for cell in notebook.task_cells}
    answers = {cell.name for cell in notebook.solution_cells}
    masters = {cell.name: cell for cell in notebook.source_cells if cell.name != BALANCE}

    def slot(cell: dict[str, Any], grade_id: str | None) -> Slot:
        text = "".join(cell["source"])
        metadata = {key: value for key, value in cell["metadata"].items() if key != "nbgrader"}
        if not (master := masters.pop(grade_id, None)):
            return Slot(cell["cell_type"], text, text, cell.get("id"), metadata, cell.get("attachments", {}))
        metadata["nbgrader"] = {
            "grade_id": grade_id,
            "grade": grade_id in graded,
            "solution": grade_id in answers,
            "task": grade_id in tasks,
            "locked": master.locked,
            "cell_type": master.cell_type,
            "schema_version": 3,
            **({"checksum": master.checksum} if master.checksum else {}),
            **({"points": (graded | tasks)[grade_id]} if grade_id in graded | tasks else {}),
        }
        return Slot(
            master.cell_type, text, master.source, cell.get("id"), metadata, cell.get("attachments", {})
        )

    for cell in released:
        yield slot(cell, cell["metadata"].get("nbgrader", {}).get("grade_id"))
    for grade_id, master in list(masters.items()):
        yield replace(slot({"source": master.source, "metadata": {}}, grade_id), placed=False)
