"""The inputs on which functions are called: drawn once, and kept as JSON so that every call gets a copy."""

import copy
import itertools
import json
import random
import sys
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, wraps
from typing import Any

from nbexact._kinds.function.encoding import encoded

CASES_PER_GROUP = 5
#: Of each group, the cases that a submission meets alone, and the draws in which they are looked for.
OWN_CASES, OWN_DRAWS = 2, 20


@dataclass(frozen=True, eq=False)
class Case:
    group: str
    #: In the order of the call, in the form that `_answers.arguments.rebuild` takes.
    arguments: dict[str, Any]

    @cached_property
    def text(self) -> str:
        return json.dumps(self.arguments)

    @property
    def size(self) -> int:
        return len(self.text)


@dataclass(frozen=True, eq=False)
class Cases:
    each: tuple[Case, ...]
    #: Those of one submission, which a table of the others cannot answer.
    own: tuple[Case, ...] = ()

    def in_groups(self) -> list[list[Case]]:
        """In the order of the calls."""
        return [
            list(group)
            for cases in (self.each, self.own)
            for _, group in itertools.groupby(cases, lambda case: case.group)
        ]


Generators = Mapping[str, Callable[[random.Random], dict[str, Any]]]


def draw_cases(generators: Generators) -> Cases:
    cases = []
    for group, generator in generators.items():
        rng = random.Random(group)
        cases += [encoded_case(group, generator(rng)) for _ in range(CASES_PER_GROUP)]
    return Cases(tuple(cases))


def with_own_cases(cases: Cases, generators: Generators, seed: str) -> Cases:
    """A group that draws nothing new, such as one fixed input, gets no further case."""
    seen = {case.text for case in cases.each}
    own: list[Case] = []
    for group, generator in generators.items():
        rng, wanted = random.Random(f"{group} {seed}"), len(own) + OWN_CASES
        for _ in range(OWN_DRAWS):
            # No audit has seen these draws, and one that fails must cost the student nothing.
            with suppress(Exception):
                case = encoded_case(group, generator(rng))
                if case.text not in seen:
                    seen.add(case.text)
                    own.append(case)
            if len(own) == wanted:
                break
    return Cases(cases.each, tuple(own))


def encoded_case(group: str, arguments: Any) -> Case:
    if not isinstance(arguments, dict) or not all(isinstance(name, str) for name in arguments):
        raise ValueError(f"the group {group} must return one case's arguments by name, such as dict(x=1.5).")
    return Case(group, {name: encoded(value, name) for name, value in arguments.items()})


def seeding_torch(draw: Callable[..., Any]) -> Callable[..., Any]:
    """PyTorch's layers and `randn` draw from its global generator, which is made to follow `rng`."""

    @wraps(draw)
    def seeded(rng: random.Random, **parameters: Any) -> Any:
        if not (torch := sys.modules.get("torch")):
            return draw(rng, **parameters)
        state = torch.default_generator.manual_seed(copy.copy(rng).getrandbits(32)).get_state()
        case = draw(rng, **parameters)
        if not torch.equal(state, torch.get_rng_state()):
            rng.random()  # The next case must differ, even if this one took nothing from `rng`.
        return case

    return seeded


def nudged(case: Case) -> dict[str, Any]:
    """The arguments with the last bits of each float changed, which only an unstable method notices."""
    rng = random.Random(0)

    def nudge(text: str) -> float:
        return float(text) * (1 + rng.uniform(-1e-15, 1e-15))

    return json.loads(json.dumps(case.arguments), parse_float=nudge)
