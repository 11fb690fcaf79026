"""What a student handed in, ready to be shown: their cells, and the notebooks to choose between."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import Any

from nbexact._errors import CourseError
from nbexact._notebooks.submission.files import is_notebook, list_files
from nbexact._notebooks.submission.matching import Matching
from nbexact._notebooks.submission.notes import Refusal
from nbexact._notebooks.submission.reading import read_notebook
from nbexact._notebooks.submission.work import Work, grade_id
from nbexact._pages.disclosure import ShownCell, disclose, is_for_markers, read_cells
from nbexact._student import layout
from nbexact._web.desk.desk import Desk, Paper, Place, Question

#: How many of a submission's notebooks are offered.
_CANDIDATES = 10
_Cell = dict[str, Any]
#: Takes a student's name out of a text.
Mask = Callable[[str], str]


@dataclass(frozen=True)
class Candidate:
    file: str
    #: The answer cells that are filled in, by grade id.
    answers: dict[str, str]


def mask(*names: str) -> Mask:
    words = sorted({re.escape(name) for name in names if len(name) > 2}, key=len, reverse=True)
    pattern = re.compile(rf"(?<![^\W_])({'|'.join(words)})(?![^\W_])")
    return (lambda text: pattern.sub("•••", text)) if words else str


def _masked(value: Any, hide: Mask, key: str = "") -> Any:
    if isinstance(value, dict):
        return {name: _masked(entry, hide, name) for name, entry in value.items()}
    if isinstance(value, list):
        return [_masked(entry, hide, key) for entry in value]
    return hide(value) if isinstance(value, str) and key.startswith(("source", "text", "evalue")) else value


def _cells(path: Path) -> list[_Cell]:
    """A refused notebook has none."""
    with suppress(CourseError, OSError):
        return _read(path, path.stat().st_mtime_ns)
    return []


@lru_cache(maxsize=8)
def _read(path: Path, _version: int) -> list[_Cell]:
    return [cell for cell in read_cells(path, "")["cells"] if not is_for_markers(cell)]


def _graded(desk: Desk, paper: Paper, notebook: str) -> list[_Cell]:
    if desk.record(paper, notebook).refused:
        return []
    return _cells(desk.folders(paper, notebook)[1] / f"{notebook}.ipynb")


def _shown(cells: list[_Cell], hide: Mask) -> list[ShownCell]:
    """Held against itself, as a marker may see hidden tests. That says nothing of what is untouched."""
    notebook = {"cells": _masked(cells, hide)}
    return [replace(cell, untouched=False) for cell in disclose(notebook, notebook)]


def work(desk: Desk, place: Place, hide: Mask) -> list[ShownCell]:
    cells = Work(desk.templates[place.notebook], _graded(desk, place.paper, place.notebook)).on(place.cell)
    return _shown([dict(cell) for cell in cells], hide)


def whole_notebook(desk: Desk, paper: Paper, notebook: str, hide: Mask) -> list[ShownCell]:
    return _shown([cell for cell in _graded(desk, paper, notebook) if grade_id(cell) != layout.SETUP], hide)


def model_answer(desk: Desk, question: Question) -> list[ShownCell]:
    cells = _cells(desk.course.source(desk.name) / f"{question.notebook}.ipynb")
    answers = (cell for cell in cells if cell["metadata"].get("nbgrader", {}).get("solution"))
    return _shown([cell for cell in answers if grade_id(cell) == question.cell], str)


def candidates(desk: Desk, paper: Paper, notebook: str) -> list[Candidate]:
    """Those that can be read, the fullest first."""
    template = desk.templates[notebook]
    files = list_files(desk.folders(paper, notebook)[0], desk.course.directory.ignore).files
    others = {f"{name}.ipynb" for name in desk.templates if name != notebook}

    def read() -> Iterator[Candidate]:
        for file in islice((f for f in files if is_notebook(f) and str(f) not in others), _CANDIDATES):
            with suppress(Refusal):
                matching = Matching(template, read_notebook(files[file]).cells)
                filled = (i for i in sorted(matching.recognised) if template.slots[i].answer)
                answers = {
                    str(template.slots[i].grade_id): matching.cells[matching.cell_of[i]].source
                    for i in filled
                    if not matching.untouched(i)
                }
                yield Candidate(str(file), answers)

    return sorted(read(), key=lambda candidate: -len(candidate.answers))
