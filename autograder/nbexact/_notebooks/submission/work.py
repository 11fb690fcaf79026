"""The cells of a graded notebook that hold a student's work on a question."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from nbexact._digests import digest
from nbexact._notebooks.submission.template import Template

Cell = Mapping[str, Any]
#: An answer may be a picture or a file beside the notebook.
_LINK = re.compile(r"\]\(|<img")


def grade_id(cell: Cell) -> str:
    return str(cell["metadata"].get("nbgrader", {}).get("grade_id") or "")


class Work:
    def __init__(self, template: Template, cells: Sequence[Cell]) -> None:
        self._cells, self._names = cells, [grade_id(cell) for cell in cells]
        self._given = {slot.released for slot in template.slots}
        self._slots = {slot.grade_id: slot for slot in template.slots if slot.grade_id}

    def on(self, question: str) -> list[Cell]:
        """The answer cells before a graded one, those that the student added there, and any test."""
        if question not in self._names:
            return []
        end, slot = self._names.index(question), self._slots[question]
        if not (slot.graded or slot.answer):
            # A task is about all that the student wrote.
            return [
                cell for cell, name in zip(self._cells, self._names, strict=True) if self._is_own(cell, name)
            ]
        found, answered = [] if slot.part else [self._cells[end]], not slot.test
        for index in reversed(range(end)):
            cell, above = self._cells[index], self._slots.get(self._names[index])
            if above and above.answer and slot.test and not above.graded:
                found, answered = [cell, *found], True
            elif not above and cell["source"] not in self._given:
                found = [cell, *found]
            elif answered:
                break
        return found

    def digest(self, question: str, result: object, files: str) -> str:
        """Of the work and of what it came to. `files` is the digest of all that was handed in."""
        cells = self.on(question)
        facts = [result, *((cell["source"], cell.get("attachments")) for cell in cells)]
        if not cells or any(cell["cell_type"] != "code" and _LINK.search(cell["source"]) for cell in cells):
            facts.append(files)
        return digest(map(repr, facts))[:16]

    def _is_own(self, cell: Cell, name: str) -> bool:
        return self._slots[name].answer if name in self._slots else cell["source"] not in self._given
