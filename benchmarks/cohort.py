"""A simulated class of mixed ability, which sits one exercise. Its rates are assumed, not observed."""

import math
import random
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import students
from planting import IN_A_REFERENCE, planted_errors

from nbexact._answers.capture import capture
from nbexact._answers.value import Value
from nbexact._errors import AuthorError
from nbexact._exercise.loader import FunctionPart, Solved, ValuePart
from nbexact._exercise.parameters import Parameters
from nbexact._exercise.variant import Worksheet
from nbexact._kinds.verdict import NotRead

#: The log-odds of a right step: their mean, and their deviations between students and between parts.
EASE, BY_STUDENT, BY_PART = 1.2, 1.0, 0.8
#: What goes wrong in a step that is not right, with its weight.
FAULTS = {
    "named mistake": 30,
    "misconception": 20,
    "arithmetic": 15,
    "blank": 15,
    "sign": 5,
    "digit": 5,
    "factor": 5,
    "two figures": 5,
}
#: The share of the class that leaves the whole exercise blank.
ABSENT = 0.05


@dataclass(frozen=True)
class Student:
    name: str
    #: The position of their variant in the pool.
    variant: int
    captured: dict[str, str]


class Cohort:
    """Each part has its own difficulty, and one misconception that the class shares and nobody has named."""

    def __init__(self, solved: Solved, variants: Sequence[Parameters], rng: random.Random) -> None:
        self.solved, self.variants, self.rng = solved, variants, rng
        self.ease = {name: rng.gauss(EASE, BY_PART) for name in solved.parts}
        self.misconceived: dict[str, Solved] = {}
        for name in solved.parts:
            for sort in rng.sample(IN_A_REFERENCE, len(IN_A_REFERENCE)):
                if error := next(planted_errors(solved, sort, [name], variants[:3], rng), None):
                    self.misconceived[name] = error.solved
                    break

    def student(self, name: str) -> Student:
        """One who keeps to one form of answer, and carries every slip on rightly."""
        variant = self.rng.randrange(len(self.variants))
        if self.rng.random() < ABSENT:
            return Student(name, variant, {})
        ability, form = self.rng.gauss(0, BY_STUDENT), self.rng.choice(students.FORMS)
        sheet = Worksheet(self.solved, self.variants[variant])
        captured, own = {}, dict[str, Value]()
        for part in self.solved.parts.values():
            is_right = self.rng.random() < 1 / (1 + math.exp(-ability - self.ease[part.name]))
            [fault] = [""] if is_right else self.rng.choices(list(FAULTS), list(FAULTS.values()))
            if fault == "blank":
                continue
            with suppress(NotRead, AuthorError):
                if isinstance(part, FunctionPart):
                    captured[part.name] = self._function(sheet, variant, part, fault)
                elif value := self._value(sheet, variant, part, own, fault):
                    captured[part.name] = capture({"x": students.in_form(part, value, form)}, "x")
                    rounds = form == "rounded at each step"
                    own[part.name] = part.kind.read(captured[part.name], value) if rounds else value
        return Student(name, variant, captured)

    def _function(self, sheet: Worksheet, variant: int, part: FunctionPart, fault: str) -> str:
        """Every bug that the author has not named is the same one, which is the worst case for the rule."""
        behaviours = [sheet.target(part.name)]
        if fault == "named mistake" and part.mistakes:
            behaviours = [x for rule in part.mistakes for x in sheet.values(part, rule)] or behaviours
        elif fault:
            behaviours = self._by_misconception(variant, part.name, {}) or behaviours
        return part.kind.as_captured(self.rng.choice(behaviours))

    def _value(
        self, sheet: Worksheet, variant: int, part: ValuePart, own: dict[str, Value], fault: str
    ) -> Value | None:
        values = sheet.values(part, part.reference, own)
        if not values:
            return None
        if not fault:
            return values[0]
        if fault == "misconception" and (wrong := self._by_misconception(variant, part.name, own)):
            return wrong[0]
        if fault == "misconception" or (fault == "named mistake" and not part.mistakes):
            fault = "arithmetic"
        return students.slipped(sheet, part, values[0], own, fault, self.rng)

    def _by_misconception(self, variant: int, name: str, own: dict[str, Value]) -> list[Any]:
        if name not in self.misconceived:
            return []
        solved = self.misconceived[name]
        part = solved.parts[name]
        return list(Worksheet(solved, self.variants[variant]).values(part, part.reference, own))
