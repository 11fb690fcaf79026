"""The marks that were exported for an LMS. Any other mark in its sheet is a person's."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from nbexact._notebooks.nbgrader.course import Course
from nbexact._storage import restore, store


@dataclass
class _Exported:
    #: By student, on the LMS's scale. Which of them were uploaded is not known.
    marks: dict[str, list[float]] = field(default_factory=dict)


def _path(course: Course, assignment: str) -> Path:
    return course.root / "imports" / f"{assignment}.exported.json"


def read_exported(course: Course, assignment: str) -> dict[str, list[float]]:
    path = _path(course, assignment)
    return restore(path, _Exported, "Delete it, and export again.").marks if path.exists() else {}


def add_exported(course: Course, assignment: str, marks: Mapping[str, float]) -> None:
    known = read_exported(course, assignment)
    for student, mark in marks.items():
        known[student] = sorted({*known.get(student, ()), mark})
    store(_path(course, assignment), _Exported(known))
