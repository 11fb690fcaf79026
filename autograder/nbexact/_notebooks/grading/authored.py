"""Read the code around a notebook: the instructor's model answers and modules, and the student's modules."""

from contextlib import suppress
from functools import lru_cache
from itertools import islice
from pathlib import Path

from nbexact._notebooks.grading.assignment import Assignment
from nbexact._notebooks.submission.helpers import Authored
from nbexact._notebooks.submission.notes import Refusal
from nbexact._notebooks.submission.reading import read_notebook

#: How many of a student's modules are read, and how much of any module.
_MODULES, _BYTES = 50, 200_000


@lru_cache(maxsize=16)
def authored(assignment: Assignment, notebook: str) -> Authored:
    template = next(each for each in assignment.templates if each.name == notebook)
    answers = [slot.released for slot in template.slots if slot.answer and slot.cell_type == "code"]
    with suppress(Refusal, OSError):
        cells = read_notebook(assignment.course.source(assignment.name) / f"{notebook}.ipynb").cells
        answers += [
            cell.source for cell in cells if cell.cell_type == "code" and cell.nbgrader.get("solution")
        ]
    modules = (path for file, path in assignment.masters.items() if file.suffix == ".py")
    return Authored(tuple(answers), "\n".join(map(_start_of, modules)))


def own_modules(assignment: Assignment, folder: Path) -> str:
    """An earlier notebook may have left anything in the folder, so links and pipes are passed over."""
    found = (path for path in folder.glob("*.py") if path.is_file() and not path.is_symlink())
    own = (path for path in found if path.relative_to(folder) not in assignment.masters)
    return "\n".join(map(_start_of, islice(own, _MODULES)))


def _start_of(path: Path) -> str:
    with path.open(encoding="utf-8", errors="replace") as file:
        return file.read(_BYTES)
