"""The inputs on which functions are called: drawn once, and kept as JSON so that every call gets a copy."""

import itertools
import json
import numbers
import random
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from nbexact._catalogue import DIALECT

CASES_PER_GROUP = 5
#: Of each group, the cases that a submission meets alone, and the draws in which they are looked for.
OWN_CASES, OWN_DRAWS = 2, 20
#: The characters of one argument or result that a message shows.
SHOWN = 240


@dataclass(frozen=True, eq=False)
class Case:
    group: str
    #: In the order of the call, in the form that `_answers.capture.rebuild` takes.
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

    @cached_property
    def calls(self) -> str:
        """The text for `_answers.capture.capture`."""
        groups = (
            [list(case.arguments.values()) for case in group]
            for cases in (self.each, self.own)
            for _, group in itertools.groupby(cases, lambda case: case.group)
        )
        return json.dumps(list(groups))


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
    return Case(group, {name: _encode(value) for name, value in arguments.items()})


def _encode(value: Any) -> Any:
    if isinstance(value, np.ndarray) and value.dtype.kind in "biuf":
        return {"array": value.ravel().tolist(), "dtype": value.dtype.name, "shape": list(value.shape)}
    if isinstance(value, np.generic):
        value = value.item()
    if value is None or isinstance(value, bool | str):
        return value
    if isinstance(value, numbers.Real):
        return int(value) if isinstance(value, numbers.Integral) else float(value)
    if isinstance(value, list | tuple):
        items = [_encode(item) for item in value]
        return items if isinstance(value, list) else {"tuple": items}
    if isinstance(value, dict) and all(isinstance(key, str | int) for key in value):
        return {"dict": [[key, _encode(item)] for key, item in value.items()]}
    raise ValueError(
        f"an argument cannot be a {type(value).__name__}: use numbers, text, lists, dicts or numeric arrays."
    )


def nudged(case: Case) -> dict[str, Any]:
    """The arguments with the last bits of each float changed, which only an unstable method notices."""
    rng = random.Random(0)

    def nudge(text: str) -> float:
        return float(text) * (1 + rng.uniform(-1e-15, 1e-15))

    return json.loads(json.dumps(case.arguments), parse_float=nudge)


def brief(value: Any) -> str:
    text = _show_in_r(value) if DIALECT.get() == "r" else _show(value)
    return text if len(text) <= SHOWN else f"{text[:SHOWN]}…"


def _show_in_r(value: Any) -> str:
    value = value.tolist() if isinstance(value, np.ndarray) else value
    if isinstance(value, list | tuple):
        items = [_show_in_r(item) for item in value[:SHOWN]]
        rows = {len(item) if isinstance(item, list) else None for item in value}
        return f"{'list' if len(rows) > 1 else 'rbind' if any(rows) else 'c'}({', '.join(items)})"
    return str(value).upper() if isinstance(value, bool) else _show(value).removesuffix(".0")


def _show(value: Any) -> str:
    if isinstance(value, np.ndarray):
        return f"array({_show(value.tolist())})"
    if isinstance(value, list):
        return f"[{', '.join(map(_show, value[:SHOWN]))}]"
    return repr(float(f"{value:.10g}") if isinstance(value, float) else value)
