"""Decide which lost marks are not final, because the student's work was not all in its place.

A test depends on every cell before it. So from the first cell that is damaged, or the first answer
that may lie elsewhere, a person sees each test that fails, unless its question was plainly left blank.
"""

import re
from collections.abc import Iterator

from nbformat import NotebookNode

from nbexact._notebooks.submission.matching import Matching
from nbexact._notebooks.submission.names import defined, provided
from nbexact._notebooks.submission.template import TestedAnswers, bare
from nbexact._student.layout import IDENTITY

_UNDEFINED = re.compile(r"(?:name|object) '(\w+)' (?:is )?not")


def doubtful(matching: Matching, ran: NotebookNode) -> dict[str | None, str]:
    """By grade id, the cells that a person should see if they lose marks, each with its note's cause."""
    work = _Writing(matching)
    damaged = {slot for slot in work.damaged() if matching.slots[slot].cell_type == "code"}
    first_damaged = min(damaged, default=len(matching.slots))
    first_too_early = min(work.too_early(ran), default=len(matching.slots))
    found = dict.fromkeys(work.written_elsewhere(), "guessed")
    astray: set[str | None] = set()
    for question in matching.template.questions:
        if work.answered_elsewhere(question):
            astray.add(question.exercise)
        elif work.blank(question) and not damaged.intersection(question.answers + question.tests):
            continue
        for test in question.tests:
            if test >= first_damaged or question.exercise in astray:
                found[test] = "guessed"
            elif test >= first_too_early:
                found[test] = "defined_below"
    return {matching.slots[index].grade_id: cause for index, cause in found.items()}


class _Writing:
    """What the student wrote, and where."""

    def __init__(self, matching: Matching) -> None:
        self.matching, self.slots, self.cells = matching, matching.slots, matching.cells
        self.cell_of, self.slot_of = matching.cell_of, matching.slot_of
        self.question_of = {slot: q for q in matching.template.questions for slot in q.answers}
        edited = [
            cell
            for slot, cell in (self.cell_of | matching.put_back).items()
            if (slot in matching.changed or not self.slots[slot].locked)
            and bare(self.cells[cell].source) != bare(self.slots[slot].released)
        ]
        #: The names that each of the student's cells defines.
        self.written = {cell: defined(self.cells[cell].source) for cell in [*edited, *matching.loose]}

    def damaged(self) -> Iterator[int]:
        """The slots that were guessed, moved, edited, lost or copied, and those that a copy came before."""
        matching = self.matching
        yield from (*matching.ambiguous, *matching.guessed, *matching.moved, *matching.changed)
        own = [self.cells[cell].source for cell in matching.loose if self.cells[cell].cell_type == "code"]
        for index, slot in enumerate(self.slots):
            if index in self.cell_of or index in matching.put_back or slot.id == IDENTITY:
                continue
            # A tracked cell is put back, at a guessed place if the student added any; another is gone.
            if slot.answer or (
                own if slot.grade_id else provided(slot.released).difference(*map(provided, own))
            ):
                yield index
        for cell, original in matching.copies():
            if self._changes_nothing(cell, original):
                continue
            yield original
            if self.cells[cell].cell_type == "code" and (home := matching.home(cell)):
                yield home.tests[0]

    def too_early(self, ran: NotebookNode) -> Iterator[int]:
        """The tests that follow a cell which lacked a name that the student defines further down."""
        indexes = {slot.grade_id: index for index, slot in enumerate(self.slots) if slot.grade_id}
        later, test = set[str](), len(self.slots)
        for cell in (cell for cell in reversed(ran.cells) if cell.cell_type == "code"):
            index = indexes.get(cell.metadata.get("nbgrader", {}).get("grade_id"))
            if index is not None and self.slots[index].test:
                test = index
                continue
            if later.intersection(_UNDEFINED.findall(" ".join(o.get("evalue", "") for o in cell.outputs))):
                yield test
            if index is None or index in self.matching.adopted:
                later |= provided(cell.source)
            elif index in self.question_of:
                later |= provided(cell.source) - self.question_of[index].needs

    def blank(self, question: TestedAnswers) -> bool:
        tried = any(question.needs & self.written[cell] for cell in self.written if cell not in self.slot_of)
        untouched = all(map(self.matching.untouched, question.answers))
        return bool(question.answers and question.needs and untouched and not tried)

    def answered_elsewhere(self, question: TestedAnswers) -> bool:
        """Whether a name that its tests need is given a value where that cannot count."""
        own = {self.cell_of[slot]: self.slots[slot] for slot in question.answers if slot in self.cell_of}
        if not own or self.matching.adopted.intersection(question.answers):
            return bool(own)
        end = max([*own, *(self.cell_of.get(test, 0) for test in question.tests)])
        following = min((cell for cell in self.slot_of if cell > end), default=len(self.cells))
        counted = {cell: names for cell, names in self.written.items() if cell <= end and self._runs(cell)}
        lacking = question.needs.difference(*counted.values())
        for cell, slot in own.items():
            # What is left of a stub undoes whatever came before it.
            if (
                slot.defines
                and slot.released.rstrip().splitlines()[-1] in self.cells[cell].source.splitlines()
            ):
                lacking |= slot.defines
        tried = question.needs & lacking.union(*(self.written.get(cell, ()) for cell in own))
        return any(
            names & tried if end < cell < following else (names - self._claimed(cell, question)) & lacking
            for cell, names in self.written.items()
            if cell not in counted or cell < min(own)
        )

    def written_elsewhere(self) -> Iterator[int]:
        """Blank answers of the kind that a person marks, with the student's writing near by."""
        others = [c for c in self.written if c not in self.slot_of or not self.slots[self.slot_of[c]].answer]
        for index, slot in enumerate(self.slots):
            if slot.graded and slot.placed and self.matching.untouched(index):
                near = (c for c in others if abs(c - self.cell_of[index]) == 1 or self.matching.stripped)
                if any(self.cells[cell].cell_type == slot.cell_type for cell in near):
                    yield index

    def _changes_nothing(self, copy: int, slot: int) -> bool:
        """An exact copy of a test, with none of the student's work between the two."""
        if not self.slots[slot].test or slot not in self.cell_of:
            return False
        low, high = sorted((copy, self.cell_of[slot]))
        exact = bare(self.cells[copy].source) == bare(self.slots[slot].released)
        return exact and not any(low < cell < high for cell in self.written)

    def _runs(self, cell: int) -> bool:
        locked = cell in self.slot_of and self.slots[self.slot_of[cell]].locked
        return self.cells[cell].cell_type == "code" and not locked

    def _claimed(self, cell: int, question: TestedAnswers) -> frozenset[str]:
        """The names that a cell defines for the sake of another question."""
        if owner := self.question_of.get(self.slot_of.get(cell, -1)):
            return owner.needs if owner.exercise == question.exercise else question.needs
        home = self.matching.home(cell)
        return home.defines if home and home is not question else frozenset()
