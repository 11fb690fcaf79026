"""Decide which submitted cell is which cell of the assignment: by id, text, position, then names."""

import itertools
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher

from nbformat import from_dict
from nbgrader.utils import compute_checksum

from nbexact._notebooks.submission.names import defined
from nbexact._notebooks.submission.reading import SubmittedCell
from nbexact._notebooks.submission.template import Template, TestedAnswers, bare


class Matching:
    """Slots and cells are known by their indexes."""

    def __init__(self, template: Template, cells: Sequence[SubmittedCell]) -> None:
        self.template, self.slots, self.cells = template, template.slots, cells
        self.cell_of: dict[int, int] = {}
        #: Slots that came more than once.
        self.duplicated: list[int] = []
        #: Answer slots for which another choice was possible.
        self.ambiguous: set[int] = set()
        #: Answer slots that were blank or lost, and took a cell of the student's that defines their names.
        self.adopted: set[int] = set()
        #: Cells that are left out: blank copies of an answer cell, which would undo the answer if they
        #: ran, and tests that stood before their answers.
        self.dropped: set[int] = set()
        #: Those tests, by slot.
        self.put_back: dict[int, int] = {}

        self._by_grade_id()
        by_metadata = set(self.cell_of)
        self._by_cell_id()
        self._by_text()
        #: Slots whose cell is there beyond doubt.
        self.recognised = set(self.cell_of)
        self._by_position()
        #: Slots that were given a cell for its position alone.
        self.guessed = [slot for slot in self.cell_of.keys() - self.recognised if not self.untouched(slot)]
        #: Slots that came without their nbgrader metadata.
        self.stripped = [i for i in sorted(self.cell_of.keys() - by_metadata) if self.slots[i].grade_id]
        #: Slots whose cell was changed in type, or edited though it is locked.
        self.changed = [slot for slot in sorted(self.cell_of) if self._changed(slot)]
        code = [i for i in sorted(self.cell_of) if self.slots[i].cell_type == "code" and self.slots[i].placed]
        #: Slots of code that stood where another belongs.
        self.moved = [
            a for a, b in zip(code, sorted(code, key=self.cell_of.__getitem__), strict=True) if a != b
        ]
        self._by_names()
        self._tests_after_answers()

    @property
    def slot_of(self) -> dict[int, int]:
        return {cell: slot for slot, cell in self.cell_of.items()}

    @property
    def loose(self) -> list[int]:
        """The cells that the student added."""
        return self._free(range(len(self.cells)))

    def untouched(self, slot: int) -> bool:
        """Whether it is an answer cell that is there, and blank."""
        return (
            self.slots[slot].answer and slot in self.cell_of and not self._edited(slot, [self.cell_of[slot]])
        )

    def home(self, cell: int) -> TestedAnswers | None:
        """The question whose test comes next after this cell."""
        tests = ((self.cell_of.get(test, -1), q) for q in self.template.questions for test in q.tests)
        return next((question for test, question in tests if test > cell), None)

    def copies(self) -> Iterator[tuple[int, int]]:
        """Each spare copy of a cell that the gradebook tracks, with its slot."""
        tracked = {index: slot for index, slot in enumerate(self.slots) if slot.grade_id}
        by_id = {slot.grade_id: index for index, slot in tracked.items()}
        by_text = {bare(slot.released): index for index, slot in tracked.items()}
        for cell in self.loose:
            found = by_id.get(
                str(self.cells[cell].nbgrader.get("grade_id")), by_text.get(bare(self.cells[cell].source))
            )
            if found is not None:
                yield cell, found

    def gaps(self) -> Iterator[tuple[list[int], range]]:
        """Each run of unmatched slots, with the stretch of cells between its matched neighbours."""
        start = 0
        for matched, group in itertools.groupby(range(len(self.slots)), self.cell_of.__contains__):
            run = list(group)
            if matched:
                start = self.cell_of[run[-1]] + 1
            else:
                later = (self.cell_of.get(slot, -1) for slot in range(run[-1], len(self.slots)))
                yield run, range(start, next((cell for cell in later if cell >= start), len(self.cells)))

    def _free(self, stretch: range) -> list[int]:
        taken = {*self.cell_of.values(), *self.dropped}
        return [cell for cell in stretch if cell not in taken and self.cells[cell].source.strip()]

    def _edited(self, slot: int, cells: Sequence[int]) -> list[int]:
        untouched = ("", bare(self.slots[slot].released))
        return [cell for cell in cells if bare(self.cells[cell].source) not in untouched]

    def _by_grade_id(self) -> None:
        copies: dict[str, list[int]] = {}
        for index, cell in enumerate(self.cells):
            if isinstance(grade_id := cell.nbgrader.get("grade_id"), str):
                copies.setdefault(grade_id, []).append(index)
        for index, slot in enumerate(self.slots):
            found = copies.get(slot.grade_id or "", []) if slot.grade_id else []
            if len(found) > 1:
                self.duplicated.append(index)
                if slot.answer:
                    found = self._answering(index, found) or found
                else:
                    found = [cell for cell in found if slot.id in self.cells[cell].ids] or found
            if found:
                self.cell_of[index] = found[-1]
                self.dropped.discard(found[-1])

    def _answering(self, slot: int, copies: list[int]) -> list[int]:
        """The copies to choose from. Students copy one answer cell to write another answer in it."""
        question = next((q for q in self.template.questions if slot in q.answers), None)
        edited = self._edited(slot, copies)
        self.dropped |= set(copies) - set(edited)
        others = {name for q in self.template.questions for name in q.needs}
        own = [
            cell
            for cell in edited
            if not question
            or (names := defined(self.cells[cell].source)) & question.needs
            or not names & others
        ]
        tests = [self.slots[test].grade_id for test in question.tests] if question else []
        end = max(
            (n for n, cell in enumerate(self.cells) if cell.nbgrader.get("grade_id") in tests), default=0
        )
        if len(own) > 1:
            self.ambiguous.add(slot)
        return [cell for cell in own if cell < end] or own or [cell for cell in copies if cell not in edited]

    def _by_cell_id(self) -> None:
        taken = {*self.cell_of.values(), *self.dropped}
        owners = {slot.id: index for index, slot in enumerate(self.slots)}
        for index, cell in enumerate(self.cells):
            slot = next((owners[key] for key in cell.ids if key in owners), None)
            if slot is not None and slot not in self.cell_of and index not in taken:
                self.cell_of[slot] = index

    def _by_text(self) -> None:
        # Answer cells are left out: their stubs are all alike.
        for run, stretch in list(self.gaps()):
            slots, cells = [slot for slot in run if not self.slots[slot].answer], self._free(stretch)
            texts = [bare(self.slots[slot].released) for slot in slots]
            matcher = SequenceMatcher(None, texts, [bare(self.cells[cell].source) for cell in cells], False)
            for first, second, size in matcher.get_matching_blocks():
                self.cell_of.update(
                    zip(slots[first : first + size], cells[second : second + size], strict=True)
                )

    def _by_position(self) -> None:
        for (run, stretch), cell_type in itertools.product(list(self.gaps()), ("code", "markdown")):
            slots = [
                slot
                for slot in run
                if self.slots[slot].cell_type == cell_type and not self.slots[slot].locked
            ]
            answers = [slot for slot in slots if self.slots[slot].answer]
            if not answers:
                continue
            cells = [cell for cell in self._free(stretch) if self.cells[cell].cell_type == cell_type]
            if len(cells) == len(slots):
                self.cell_of.update(zip(slots, cells, strict=True))
            elif cells and len(answers) == 1:
                self.cell_of[answers[0]] = (self._edited(answers[0], cells) or cells)[-1]
            if len(cells) not in (0, len(slots)) and len(answers) + len(cells) > 2:
                self.ambiguous.update(answers)

    def _by_names(self) -> None:
        stubs = {bare(slot.released) for slot in self.slots if slot.defines}
        self.dropped |= {cell for cell in self.loose if bare(self.cells[cell].source) in stubs}
        names = {c: defined(self.cells[c].source) for c in self.loose if self.cells[c].cell_type == "code"}
        if not names:
            return
        for question in self.template.questions:
            for slot in question.answers:
                wanted, stub = self.slots[slot].defines, self.cell_of.get(slot)
                if not wanted or (stub is not None and not self.untouched(slot)):
                    continue
                homes = {cell: self.home(cell) for cell in names if wanted <= names[cell]}
                found = [cell for cell, home in homes.items() if home is question] or [
                    cell for cell, home in homes.items() if not (home and wanted & home.defines)
                ]
                # An answer between the stub and its test counts as it stands.
                if found and not (stub is not None and stub < found[-1] and homes[found[-1]] is question):
                    self.dropped |= {stub} if stub is not None else set()
                    self.cell_of[slot] = found[-1]
                    self.adopted.add(slot)
                    del names[found[-1]]

    def _tests_after_answers(self) -> None:
        """A test that is taken out here is put back as a deleted one is."""
        for question in self.template.questions:
            answers = [self.cell_of.get(slot, -1) for slot in question.answers if self.slots[slot].placed]
            for test in (test for test in question.tests if self.slots[test].placed):
                if self.cell_of.get(test, len(self.cells)) < max(answers, default=-1):
                    self.put_back[test] = self.cell_of.pop(test)
                    self.dropped.add(self.put_back[test])

    def _changed(self, index: int) -> bool:
        slot, cell = self.slots[index], self.cells[self.cell_of[index]]
        if not slot.grade_id:
            return False
        if cell.cell_type != slot.cell_type:
            return True
        if not slot.locked or cell.source == slot.released or bare(cell.source) == bare(slot.released):
            return False
        # Its own checksum tells a student's edit from the text of an earlier release.
        received = from_dict({"cell_type": cell.cell_type, "source": cell.source, "metadata": slot.metadata})
        return bool(compute_checksum(received) != cell.nbgrader.get("checksum"))
