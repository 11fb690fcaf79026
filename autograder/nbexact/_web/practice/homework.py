"""The parts that practice neither marks nor solves, because open homework asks them on the same inputs."""

import json
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace

from nbexact._errors import AuthorError
from nbexact._exercise.loader import Solved
from nbexact._exercise.parameters import Parameters
from nbexact._exercise.variant import Worksheet


class Homework:
    """One exercise's variants in the homework that is open."""

    def __init__(self, solved: Solved, variants: Sequence[Parameters], unvarying: Iterable[str]) -> None:
        """The `unvarying` parts have one answer for everyone, as a function has."""
        self._solved = solved
        self._always = set(unvarying) if variants else set()
        self._inputs = {each for variant in variants for each in self._inputs_of(variant).items()}

    def withheld(self, parameters: Parameters) -> set[str]:
        if not self._inputs:
            return self._always
        return self._always | {
            name for name, each in self._inputs_of(parameters).items() if (name, each) in self._inputs
        }

    def is_avoidable(self, withheld: Collection[str]) -> bool:
        """Whether other numbers might have fewer parts withheld."""
        return len(withheld) > len(self._always)

    def _inputs_of(self, parameters: Parameters) -> dict[str, object]:
        """By part: what its reference takes, be it data or the answers to earlier parts."""
        sheet, inputs = Worksheet(self._solved, parameters), dict[str, object]()
        for name, part in self._solved.value_parts.items():
            earlier = [each for each in part.reference.arguments if each in self._solved.parts]
            data = tuple(each for each in part.reference.arguments if each not in earlier)
            # A variant may date from before an edit, and then nobody can be marked on this part of it.
            with suppress(AuthorError, KeyError):
                inputs[name] = likeness(parameters, data), *map(sheet.target, earlier)
        return inputs


def without(solved: Solved, withheld: Collection[str]) -> Solved:
    """The exercise with only those steps of its worked solution that cannot show a withheld value."""
    values = solved.value_parts.keys() & withheld
    if not values:
        return solved
    steps = (step for step in solved.steps if step.rule.name in solved.parts.keys() - values)
    return replace(solved, steps=tuple(steps), worked=None)


def likeness(parameters: Parameters, names: tuple[str, ...]) -> str:
    """A key that two variants share if they agree on these parameters. 2 and 2.0 agree."""

    def number(text: str) -> float | int:
        value = float(text)
        return int(value) if value.is_integer() else value

    values = json.loads(json.dumps([parameters[name] for name in names]), parse_float=number)
    return json.dumps(values)
