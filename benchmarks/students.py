"""Simulated students, who hand in their answers to one exercise as the grader captures them."""

import json
import random
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np
import sympy

from nbexact._answers.capture import capture
from nbexact._answers.value import Value
from nbexact._errors import AuthorError
from nbexact._exercise.loader import FunctionPart, ValuePart
from nbexact._exercise.parameters import Parameters
from nbexact._exercise.variant import Worksheet
from nbexact._kinds.steps.kind import Steps
from nbexact._kinds.verdict import NotRead

#: How a right answer is handed in.
FORMS = ("sympy", "numpy", "text", "LaTeX", "rounded", "rounded at each step")
SLIPS = ("named mistake", "sign", "digit", "factor", "arithmetic", "misread datum")
#: For each part but the one where a student is sure to slip.
SLIPS_AGAIN, LEAVES_BLANK = 0.1, 0.05
_NUMBER = re.compile(r"(?<![\w.^])\d+(?:\.\d+)?(?:e[+-]?\d+)?")


@dataclass(frozen=True)
class Work:
    captured: dict[str, str]
    #: The parts that are rightly worked from an earlier slip, and differ from the true answer.
    carried: tuple[str, ...] = ()


def right(sheet: Worksheet, form: str) -> Work:
    """Every value, by the solution's own method."""
    captured, own = {}, dict[str, Value]()
    for name, part in sheet.solved.value_parts.items():
        for value in _worked(sheet, part, own):
            captured[name] = capture({name: in_form(part, value, form)}, name)
            if form == "rounded at each step":
                own[name] = part.kind.read(captured[name], value)
    return Work(captured)


def code(sheet: Worksheet) -> Work:
    """Every function, as the solution has it."""
    parts = {name: part for name, part in sheet.solved.parts.items() if isinstance(part, FunctionPart)}
    return Work({name: part.kind.as_captured(sheet.target(name)) for name, part in parts.items()})


def slipping(sheet: Worksheet, parameters: Parameters, slip: str, rng: random.Random) -> Work | None:
    """One slip of this sort, perhaps others, and all carried on rightly. None if it made no difference."""
    parts = sheet.solved.value_parts
    first, unrounded, has_slipped = rng.choice(list(parts)), rng.random() < 0.5, False
    captured, carried, own = {}, [], dict[str, Value]()
    # A misread number stays misread to the end.
    seen = Worksheet(sheet.solved, _misread(parameters, rng)) if slip == "misread datum" else sheet
    for name, part in parts.items():
        fault = slip if name == first else rng.choice(SLIPS[:-1]) if rng.random() < SLIPS_AGAIN else ""
        with suppress(NotRead, AuthorError):
            for value in _worked(seen, part, own):
                wrong = slipped(seen, part, value, own, fault, rng) if fault in SLIPS[:-1] else value
                text = part.kind.as_captured(wrong)
                given = part.kind.read(text, wrong)
                follows = any(part.kind.accepts(given, each) for each in _worked(sheet, part, own))
                if follows and rng.random() < LEAVES_BLANK:
                    own[name] = value
                    continue
                own[name] = wrong if unrounded else given
                captured[name] = text
                has_slipped |= not follows
                if has_slipped and follows and not part.kind.accepts(given, sheet.target(name)):
                    carried.append(name)
    return Work(captured, tuple(carried)) if has_slipped else None


def _worked(sheet: Worksheet, part: ValuePart, own: dict[str, Value]) -> tuple[Value, ...]:
    """Nothing where a slip has left the student with no way on, as with a singular matrix."""
    with suppress(AuthorError):
        return sheet.values(part, part.reference, own)
    return ()


def in_form(part: ValuePart, value: Value, form: str) -> object:
    exact = part.kind.argument(value)
    # Later parts receive only the result of a working, which must be handed in whole.
    as_written = form.startswith("rounded") or isinstance(part.kind, Steps)
    if as_written or not isinstance(exact, sympy.Basic | sympy.MatrixBase):
        return part.kind.written(value)
    if form == "numpy" and isinstance(exact, sympy.Expr | sympy.MatrixBase) and not exact.free_symbols:
        return np.real_if_close(np.array(exact, dtype=complex)).squeeze()[()]
    if form == "text":
        return str(exact.tolist() if isinstance(exact, sympy.MatrixBase) else exact)
    return sympy.latex(exact) if form == "LaTeX" else exact


def slipped(
    sheet: Worksheet, part: ValuePart, value: Value, own: dict[str, Value], slip: str, rng: random.Random
) -> Value:
    if slip == "named mistake":
        given = own | {part.name: value}
        return rng.choice([x for rule in part.mistakes for x in sheet.values(part, rule, given)] or [value])
    if part.kind.options:
        return part.kind.read(capture({"x": rng.choice(list(part.kind.options))}, "x"), value)
    text, factor = json.dumps(part.kind.written(value)), rng.choice([2, 0.5, 10, 0.1])
    if slip == "factor":
        text = _edited(text, lambda x: f"{float(x) * factor:.12g}", rng, every='"' not in text)
    elif slip == "two figures":
        text = _edited(text, lambda x: x if x.isdecimal() else f"{float(x):.2g}", rng, every=True)
    else:
        change = {"sign": lambda x: f"-{x}", "digit": lambda x: _other_digit(x, rng)}.get(slip)
        # A wrong sum on the way leaves no trace of the right value in any entry.
        text = _edited(text, change or (lambda x: _miscalculated(x, rng)), rng, every=not change)
    return part.kind.read(capture({"x": json.loads(text)}, "x"), value)


def _misread(parameters: Parameters, rng: random.Random) -> Any:
    text = json.dumps(parameters)
    return json.loads(_edited(text, lambda x: f"-{x}" if rng.random() < 0.3 else _other_digit(x, rng), rng))


def _edited(text: str, change: Callable[[str], str], rng: random.Random, every: bool = False) -> str:
    """JSON with one of its numbers changed, or all of them."""
    place = rng.choice([match.start() for match in _NUMBER.finditer(text)] or [-1])
    return _NUMBER.sub(lambda m: change(m[0]) if every or m.start() == place else m[0], text).replace(
        "--", ""
    )


def _other_digit(number: str, rng: random.Random) -> str:
    digits = list(re.finditer(r"\d", number.partition("e")[0]))
    first = next((i for i, digit in enumerate(digits) if digit[0] != "0"), 0)
    digit = rng.choice(digits[first:])
    other = rng.choice([d for d in "0123456789"[digit is digits[first] :] if d != digit[0]])
    return number[: digit.start()] + other + number[digit.end() :]


def _miscalculated(number: str, rng: random.Random) -> str:
    if number.isdecimal():
        return str(abs(int(number) + rng.choice([-1, 1]) * rng.randint(1, max(3, int(number) // 3))))
    return f"{float(number) * rng.uniform(0.5, 1.5):.3g}"
