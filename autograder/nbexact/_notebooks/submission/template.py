"""What a submitted notebook is held against: the notebook as released, with its hidden tests."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

from nbexact._book.picks import Pick, not_given
from nbexact._notebooks.submission.names import defined, imported, used
from nbexact._student.code import dialect_of
from nbexact._student.layout import checked_part


def bare(source: str) -> str:
    """Editors change line endings and trailing spaces."""
    return " ".join(source.split())


@dataclass(frozen=True)
class Slot:
    """A cell of the assignment."""

    cell_type: str
    #: As students got it.
    released: str
    #: As it is graded.
    master: str
    id: str | None
    #: With nbgrader's entry as the gradebook has it, if the gradebook tracks the cell.
    metadata: dict[str, Any]
    attachments: dict[str, Any]
    #: False if the released notebook lacks it, so that its place among the others is unknown.
    placed: bool = True

    @cached_property
    def _nbgrader(self) -> dict[str, Any]:
        return self.metadata.get("nbgrader", {})

    @cached_property
    def grade_id(self) -> str | None:
        return self._nbgrader.get("grade_id")

    @cached_property
    def locked(self) -> bool:
        return self._nbgrader.get("locked", False)

    @cached_property
    def answer(self) -> bool:
        return self._nbgrader.get("solution", False)

    @cached_property
    def graded(self) -> bool:
        return self._nbgrader.get("grade", False)

    @cached_property
    def test(self) -> bool:
        return self.graded and not self.answer

    @cached_property
    def defines(self) -> frozenset[str]:
        """The names that an answer cell's stub leaves to be filled in."""
        return defined(self.released) if self.answer and self.cell_type == "code" else frozenset()

    @cached_property
    def part(self) -> tuple[str, str] | None:
        """The exercise and the part, for a check cell."""
        return checked_part(self.grade_id, self.master) if self.grade_id and self.test else None


@dataclass(frozen=True)
class TestedAnswers:
    """Answer cells of code, and the tests that follow them, by their indexes among the slots."""

    answers: tuple[int, ...]
    tests: tuple[int, ...]
    #: The names that the stubs define.
    defines: frozenset[str]
    #: With them, all that the tests use and the assignment does not provide.
    needs: frozenset[str]
    exercise: str | None


@dataclass(frozen=True)
class Template:
    name: str
    slots: tuple[Slot, ...]
    #: `kernelspec` and `language_info`.
    metadata: dict[str, Any]
    picks: tuple[Pick, ...] = ()

    def given_to(self, holder: str) -> Self:
        """Without the exercises that the student or team was not given."""
        if not self.picks:
            return self
        left_out = not_given(self.picks, holder)
        slots = tuple(slot for slot in self.slots if (self.name, slot.grade_id) not in left_out)
        return replace(self, slots=slots, picks=())

    @cached_property
    def dialect(self) -> str:
        """The programming language of its exercises."""
        return dialect_of(self.metadata) if self.exercises else "python"

    @cached_property
    def points(self) -> dict[str, float]:
        """What each graded cell or task is worth, by grade id."""
        tracked = (slot.metadata.get("nbgrader", {}) for slot in self.slots)
        return {cell["grade_id"]: cell["points"] for cell in tracked if "points" in cell}

    @cached_property
    def questions(self) -> list[TestedAnswers]:
        code = {index: slot for index, slot in enumerate(self.slots) if slot.cell_type == "code"}
        given = "\n".join(slot.master for slot in code.values() if not slot.answer)
        provided = defined(given).union(*(imported(slot.master) for slot in code.values()))
        groups: list[tuple[list[int], list[int]]] = [([], [])]
        for index, slot in code.items():
            if slot.answer and groups[-1][1]:
                groups.append(([], []))
            if slot.answer or slot.test:
                groups[-1][slot.test].append(index)
        questions = []
        for answers, tests in groups:
            defines = frozenset[str]().union(*(code[index].defines for index in answers))
            needs = defines.union(*(used(code[index].master) - provided for index in tests))
            exercise = next((part[0] for index in tests if (part := code[index].part)), None)
            questions.append(TestedAnswers(tuple(answers), tuple(tests), defines, needs, exercise))
        return questions

    @cached_property
    def exercises(self) -> dict[str, list[str]]:
        """The parts that the notebook asks, by exercise."""
        exercises: dict[str, list[str]] = {}
        for exercise, part in (slot.part for slot in self.slots if slot.part):
            exercises.setdefault(exercise, []).append(part)
        return exercises
