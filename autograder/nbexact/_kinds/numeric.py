"""Number, Matrix and sets of numbers, and what they share with other numbers within a tolerance."""

import copy
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import partial
from itertools import starmap
from statistics import mean
from typing import Any, ClassVar, Self

import sympy

from nbexact._answers.capture import describe
from nbexact._answers.reading import MathsReader
from nbexact._answers.sets import SetReader
from nbexact._answers.tree import (
    DECIMAL,
    EXACT,
    FLOAT,
    PADDED,
    Rejected,
    Tree,
    cartesian,
    combine,
    has_float,
    literal,
    nodes,
    simple_fraction,
)
from nbexact._answers.value import Value
from nbexact._catalogue import Text, say
from nbexact._kinds.conversions import (
    SAME,
    Conversion,
    Measured,
    check_unit,
    conversion,
    other_conversions,
    unit_latex,
)
from nbexact._kinds.doubt import Reading, in_doubt
from nbexact._kinds.intervals import Budget, Exhausted, Undefined, Unsettled
from nbexact._kinds.labels import in_order_of, labels_of
from nbexact._kinds.maths import MathsKind
from nbexact._kinds.noise import is_noise_beside, is_usual_noise, may_both_be_zero, size_of, without_noise
from nbexact._kinds.plane import ComplexTolerance, as_written, paired, parts
from nbexact._kinds.printing import typed
from nbexact._kinds.symbolic import tree_of
from nbexact._kinds.tolerance import (
    FLOAT_FIGURES,
    Tolerance,
    UnpromptedTolerance,
    WholeTolerance,
    by_figures,
    check_figures,
    figures_of,
    fraction,
    is_rounded,
    is_whole,
    rounded,
)
from nbexact._kinds.units import UnitReader
from nbexact._kinds.verdict import CORRECT, UNDECIDED, WRONG, NotRead, Outcome, Verdict

#: Anything that reads as a number: an int, a float, a fraction, a sympy constant.
Amount = Any
#: How people round what they go on working with, whatever they write down: by figures or by decimals.
_WORKING: tuple[Callable[[Fraction], Fraction], ...] = (
    *(partial(rounded, figures=figures) for figures in (3, 4, 5, 6)),
    *(partial(round, ndigits=places) for places in (3, 4)),
)
_MANY_DIGITS = r"(?=\d+\.)[\d.]{9}|\\frac\{\d{9}"
#: What words after a number may multiply or divide it by, as `kilometres` or `hours` would.
_SCALES = (*(10**n for n in (1, 2, 3, 4, 6, 9)), 12, 24, 60, 3600)
#: Among what is `authored`: the labels that the reference came with.
_LABELLED = ("labelled",)


def _amount(keyword: str, given: Amount) -> Fraction | None:
    try:
        return None if given is None else fraction(Number().target(given).entries[0])
    except ValueError:
        raise TypeError(f"{keyword} takes numbers, not {given!r}.") from None


def _decimal(x: Fraction) -> Tree:
    return ("number", x, EXACT if x in (0, 1, -1) else DECIMAL)


def _with_parts(number: Tree, rounding: Callable[[Fraction], Fraction]) -> Tree:
    return cartesian(*(_decimal(rounding(part)) for part in parts(number)))


class Numeric(MathsKind):
    #: The entry of the catalogue that asks for this kind.
    _ask: ClassVar[str]
    _partial = False
    _unit: str | None = None

    def __init__(
        self,
        *,
        figures: int | None = None,
        rel: Amount = None,
        abs: Amount = None,
        exact: bool = False,
        between: tuple[Amount, Amount] | None = None,
        complex: bool = False,
    ) -> None:
        stated = any(given is not None for given in (figures, rel, abs))
        if exact and stated:
            raise ValueError("exact=True leaves no tolerance: remove it, or remove figures=, rel= and abs=.")
        if figures is not None:
            check_figures(figures)
        relative, absolute = _amount("rel=", rel), _amount("abs=", abs)
        if relative is not None and not 0 <= relative < 1:
            raise ValueError(f"rel={rel!r} must be at least 0 and below 1: write rel=0.02 for 2%.")
        if absolute is not None and absolute < 0:
            raise ValueError(f"abs={abs!r} must not be negative.")
        if complex and between is not None:
            raise ValueError("complex numbers have no order: remove between=.")
        self._complex, tolerance = complex, ComplexTolerance if complex else Tolerance
        self._tolerance = tolerance(figures if stated or exact else 3, relative, absolute, exact)
        self._unstated = not (stated or exact)
        if between is not None and not (isinstance(between, tuple | list) and len(between) == 2):
            raise TypeError("between= takes a pair, such as (0, 1) or (0, None).")
        ends = [None if end in (sympy.oo, -sympy.oo) else end for end in between or (None, None)]
        self._low, self._high = (_amount("between=", end) for end in ends)
        if self._low is not None and self._high is not None and self._low >= self._high:
            raise ValueError(f"between={between!r} is empty: give the lower end first.")

    def mark(self, answer: object, expected: object) -> Verdict:
        return super(Numeric, self._with_tolerance(UnpromptedTolerance)).mark(answer, expected)

    def default_terms(self, targets: Sequence[Value]) -> tuple[str, ...]:
        numbers = [x for target in targets for x in self._numbers(target)]
        all_whole = bool(numbers) and all(map(is_whole, numbers))
        return ("whole",) if all_whole and self._unstated and not self._complex else ()

    def on_terms(self, terms: Collection[str]) -> Self:
        kind = super().on_terms(terms)
        return kind._with_tolerance(WholeTolerance) if "whole" in terms else kind

    def _with_tolerance(self, default: type[Tolerance]) -> Self:
        """A copy with another default, unless the author has stated a tolerance."""
        kind = copy.copy(self)
        if self._unstated and not self._complex:
            kind._tolerance = default(3, None, None, exact=False)
        return kind

    def _numbers(self, value: Value) -> Sequence[Tree]:
        return value.entries

    def target(self, reference: object) -> Value:
        return self._without_noise(super().target(reference))

    def _without_noise(self, target: Value) -> Value:
        entries = without_noise(target.entries)
        return target if entries == target.entries else self._settle(replace(target, entries=entries), None)

    def other_readings(self, node: Any, value: Value | None, target: Value) -> Iterator[Reading]:
        yield from super().other_readings(node, value, target)
        # With no unit= to convert to, the words after a number were passed over.
        if not self._unit and value and node[0] == "text" and re.search(r"\d +[^\W\d]{3,}\D*$", node[1]):
            for factor in (Fraction(scale) ** sign for scale in _SCALES for sign in (1, -1)):
                scaled = value.each(partial(combine, "mul", ("number", factor, EXACT)))
                if self.accepts(scaled, target):
                    yield Reading("words_after", scaled)

    def _adopt(self, item: Any, authored: dict[Tree, Any]) -> Tree:
        if item.is_Rational:
            return ("number", Fraction(item.p, item.q), EXACT)
        if not isinstance(item, sympy.Expr) or item.free_symbols:
            raise ValueError(f"{item} is not a number: substitute its symbols, or ask for a Formula.")
        if item.is_Float:
            return literal(repr(float(item)) if item == sympy.Float(float(item)) else str(item))
        try:
            imaginary = parts(tree := tree_of(item))[1]
        except (ValueError, Undefined, Unsettled, Exhausted):
            # Special functions, or roots by way of complex numbers.
            real, other = item.evalf(50).as_real_imag()
            if not all(x.is_Float or x == 0 for x in (real, other)):
                raise ValueError(f"{item} is not a finite real number.") from None
            imaginary = literal(str(other))[1] if abs(other) > abs(real) / 10**40 else Fraction(0)
            tree = cartesian(_decimal(literal(str(real))[1]), _decimal(imaginary))
        else:
            if item.has(sympy.Float):
                tree = _with_parts(tree, partial(rounded, figures=15))
            elif self._complex or not item.has(sympy.I):
                authored[tree] = item
            elif not imaginary:
                tree = _decimal(parts(tree)[0])
        if imaginary and not self._complex:
            raise ValueError(f"{item} is not a finite real number: for complex ones, give complex=True.")
        return tree

    def _entry(self, tree: Tree, budget: Budget) -> Tree:
        if tree[0] != "number":
            inexact = self._complex and is_rounded(tree)
            tree = tree if inexact and as_written(tree) else super()._entry(tree, budget)
            return _with_parts(tree, partial(rounded, figures=15)) if inexact or has_float(tree) else tree
        # Exact later answers follow from the 1/3 that was typed, not from the float that Python made.
        meant = simple_fraction(tree[1]) if self._tolerance.exact and tree[2] == FLOAT else None
        if tree[2] == EXACT or (tree[2] == PADDED and tree[1] not in (0, 1, -1)):
            return tree
        return _decimal(tree[1] if meant is None or abs(meant) == 1 else meant)

    def _pairs(self, value: Value, target: Value) -> Iterable[tuple[Tree, Tree]] | None:
        """Each entry with the one that it must be near, if there are as many."""
        return zip(value.entries, target.entries, strict=True) if value.shape == target.shape else None

    def _passes(self, number: Tree, target: Tree, among: Sequence[Tree] = ()) -> bool:
        """Whether it is within the tolerance, or is zero but for noise. `among` are the target's fellows."""
        if self._tolerance.accepts(number, target):
            return True
        if target[:2] == ("number", 0):
            return is_noise_beside(number, size_of(among))
        return number[:2] == ("number", 0) and not self._unit and is_usual_noise(target)

    def accepts(self, value: Value, target: Value) -> bool:
        try:
            pairs = self._pairs(value, target)
            return pairs is not None and all(self._passes(*pair, target.entries) for pair in pairs)
        except (Unsettled, Exhausted):
            return False

    def compare(self, value: Value, target: Value) -> Verdict:
        if (pairs := self._pairs(value, target)) is None:
            return WRONG
        try:
            missed = [pair for pair in pairs if not self._passes(*pair, target.entries)]
        except (Unsettled, Exhausted):
            return UNDECIDED
        if missed and self._tolerance.absolute is None and all(starmap(may_both_be_zero, missed)):
            return in_doubt("noise")
        # Precision is blamed only when it accounts for every entry that is wrong.
        verdict = CORRECT
        for pair in missed:
            if (verdict := self._tolerance.miss(*pair)) is WRONG:
                break
        total = len(target.entries)
        if not (self._partial and 0 < (right := total - len(missed)) < total):
            return verdict
        text = say("kinds.partial", right=right, total=total)
        return Verdict(Outcome.PARTIAL, right / total, text if verdict is WRONG else text + verdict.text)

    def precision(self) -> Text:
        return self._tolerance.instruction()

    def instruction(self, targets: Sequence[Value] = ()) -> Text:
        if self._tolerance.exact and targets and all(is_whole(x) for each in targets for x in each.entries):
            # Indices or counts. It is not said that they are whole, as that could give a single answer away.
            text = say(self._ask, first=4) + say("kinds.ask_no_rounding")
        elif isinstance(self._tolerance, WholeTolerance):
            text = say(self._ask, first=4) + self.precision()
        else:
            text = say(self._ask, first=1.5) + self.precision()
        text += say("kinds.ask_complex") if self._complex else Text()
        return text + say("kinds.ask_partial") if self._partial else text

    def _near(self, value: Value, rounding: Callable[[Fraction], Fraction]) -> Value:
        return self._settle(
            Value(value.shape, tuple(self._rounded(x, rounding) for x in value.entries)), None
        )

    def _rounded(self, number: Tree, rounding: Callable[[Fraction], Fraction]) -> Tree:
        return _with_parts(number, rounding)

    def reference_latex(self, target: Value, language: str) -> str:
        """With its decimals where it has fractions or roots, as the student's answer has decimals."""
        if short := self._shortened(target, language):
            return short
        exact = self.latex(target, language)
        if self._tolerance.exact or not re.search(r"\\(frac|sqrt|pi|operatorname)|e\^", exact):
            return exact
        near = self._near(target, partial(rounded, figures=max(5, self._tolerance.figures or 0)))
        sign = "=" if near == target else r"\approx"
        return f"{exact} {sign} {self.latex(near, language)}"

    def _shortened(self, target: Value, language: str) -> str:
        """Rounded as far as is still right, if it has a float's many digits. Otherwise empty."""
        if not self._tolerance.exact and re.search(_MANY_DIGITS, self.latex(target, "en")):
            for figures in range(max(5, self._tolerance.figures or 0), 12):
                near = self._near(target, partial(rounded, figures=figures))
                if near != target and self.accepts(near, target):
                    return rf"\approx {self.latex(near, language)}"
        return ""

    def written(self, target: Value) -> object:
        return target.nested(self._write)

    def _write(self, target: Tree) -> object:
        if self._complex:
            nearby = (_with_parts(target, partial(rounded, figures=figures)) for figures in range(1, 16))
            exact = self._tolerance.exact and not is_rounded(target)
            near = next((z for z in nearby if not exact and self._tolerance.accepts(z, target)), None)
            return _complex_text(near) if near else typed(target)
        if (short := self._tolerance.shortest(target)) is not None:
            return short
        if is_rounded(target) and 1e-300 < abs(target[1]) < 1e300:
            return float(target[1])
        return int(target[1]) if is_whole(target) else typed(target)

    def roundings(self, value: Value) -> tuple[Value, ...]:
        nearby = (self._near(value, rounding) for rounding in _WORKING)
        return tuple(near if self.accepts(near, value) else value for near in nearby)

    def in_domain(self, value: Value) -> bool:
        return self._complex or all(
            (self._low is None or self._low < x) and (self._high is None or x < self._high)
            for x in map(fraction, value.entries)
        )


def _complex_text(number: Tree) -> str:
    x, y = (repr(float(part)).removesuffix(".0") for part in parts(number))
    return x if y == "0" else f"{y}i" if x == "0" else f"{x} + {y}i".replace("+ -", "- ")


class Measurable(Numeric):
    """Numbers that may have a `unit`. References, later parts and bare answers are in that unit."""

    def __init__(self, *, unit: str | None = None, **keywords: Any) -> None:
        super().__init__(**keywords)
        if unit is not None:
            check_unit(unit)
        self._unit = unit

    def _maths_reader(self, **settings: Any) -> MathsReader:
        return (UnitReader if self._unit else MathsReader)(complex=self._complex, **settings)

    def read_node(self, node: Any, target: Value | None) -> Value:
        """Where they make no unit that suits, the last letters may be the exercise's, as in `2 pi f`."""
        try:
            return super().read_node(node, target)
        except NotRead as failure:
            with suppress(Rejected):
                return self._settle(self._reader(target).but(letters_first=True).read(node), target)
            raise failure

    def _read_reference(self, reference: object) -> Value:
        if self._unit:
            with suppress(Rejected):
                value = self.reader(None).read(describe(reference))
                if any(entry[0] == "unit" for entry in value.entries):
                    return value
        return super()._read_reference(reference)

    def _settle(self, value: Value, target: Value | None) -> Value:
        if not (self._unit and any(entry[0] == "unit" for entry in value.entries)):
            return super()._settle(value, target)
        return self._converted(value, target, {})

    def other_readings(self, node: Any, value: Value | None, target: Value) -> Iterator[Reading]:
        yield from super().other_readings(node, value, target)
        if not self._unit:
            return
        reader = self._reader(target)
        given = reader.read(node)
        units = dict.fromkeys(entry[2] for entry in given.entries if entry[0] == "unit")
        for unit in list(units)[:3]:
            for way, key in other_conversions(unit, self._unit).items():
                with suppress(NotRead):
                    yield Reading(key, self._converted(given, target, {unit: way}))
        if (in_radians := given.each(_with_radians)) != given:
            with suppress(NotRead):
                yield Reading("degrees", self._settle(in_radians, target))
        if units and (in_letters := reader.but(letters_first=True).read(node)) != given:
            yield Reading("letter_or_unit", self._settle(in_letters, target))

    def _converted(self, value: Value, target: Value | None, chosen: dict[str, Conversion]) -> Value:
        """In the reference's unit. A unit for which no conversion is `chosen` is read the ordinary way."""
        assert self._unit
        units = (x[2] if x[0] == "unit" else "" for x in value.entries)
        ways = tuple(chosen.get(unit) or conversion(unit, self._unit) if unit else SAME for unit in units)
        numbers = (
            way.to_reference(x[1]) if x[0] == "unit" else x
            for way, x in zip(ways, value.entries, strict=True)
        )
        return Measured(
            value.shape, super()._settle(Value(value.shape, tuple(numbers)), target).entries, {}, ways
        )

    def _pairs(self, value: Value, target: Value) -> Iterable[tuple[Tree, Tree]] | None:
        """Figures are counted in the unit that the student wrote them in, too."""
        pairs = super()._pairs(value, target)
        if pairs is None or not isinstance(value, Measured) or not self._tolerance.figures or self._complex:
            return pairs
        figures = by_figures(self._tolerance.figures)

        def is_rounding(way: Conversion, x: Tree, y: Tree) -> bool:
            if way == SAME or (isinstance(self._tolerance, WholeTolerance) and is_whole(y)):
                return False
            return figures.accepts(way.to_student(fraction(x)), way.to_student(fraction(y)))

        return [
            (y, y) if is_rounding(way, x, y) else (x, y)
            for way, (x, y) in zip(value.conversions, pairs, strict=True)
        ]

    def instruction(self, targets: Sequence[Value] = ()) -> Text:
        return super().instruction(targets) + (
            say("kinds.ask_unit", unit=self._unit) if self._unit else Text()
        )

    def latex(self, value: Value, language: str) -> str:
        return super().latex(value, language) + (unit_latex(self._unit) if self._unit else "")


class Number(Measurable):
    """One number.

    It passes if it meets any of `figures` (3 when nothing is stated), `rel` and `abs`, or with
    `exact` if it is equal. Later parts follow through only from values strictly `between` two ends.
    With `complex`, it may be a complex number, and must be near in modulus. With `infinite`, it may
    also be ∞ or -∞, or have no value, for which the reference is `nan`.
    """

    _ask = "kinds.ask_number"
    #: The subclass that `infinite` asks for. Its own module sets this, as it imports this one.
    when_infinite: ClassVar[type["Number"]]

    def __new__(cls, *, infinite: bool = False, **keywords: Any) -> "Number":
        return super().__new__(cls.when_infinite if infinite else cls)

    def __init__(self, *, infinite: bool = False, **keywords: Any) -> None:
        super().__init__(**keywords)

    def reader(self, target: Value | None) -> MathsReader:
        return self._maths_reader()


class EntriesKind(Numeric):
    """Several numbers, each in a place of its own. With `partial`, each earns its share."""

    def __init__(self, *, partial: bool = False, **keywords: Any) -> None:
        super().__init__(**keywords)
        self._partial = partial

    def _read_reference(self, reference: object) -> Value:
        value = super()._read_reference(reference)
        if hasattr(reference, "iloc") and any(labels := labels_of(describe(reference))):
            return replace(value, authored={**value.authored, _LABELLED: labels})
        return value

    def read_node(self, node: Any, target: Value | None) -> Value:
        if target and (labels := target.authored.get(_LABELLED)):
            node = in_order_of(node, labels)
        return super().read_node(node, target)

    def instruction(self, targets: Sequence[Value] = ()) -> Text:
        labelled = any(_LABELLED in target.authored for target in targets)
        return super().instruction(targets) + (say("terms.labels") if labelled else Text())

    @property
    def is_complex(self) -> bool:
        return self._complex

    def margin(self, x: float) -> float:
        """How far from what it stands for an entry may be."""
        window = self._tolerance.window(("number", Fraction(x), EXACT))
        return window.radius / window.scale if x or self._tolerance.absolute else 0


class Matrix(EntriesKind):
    """Rows of numbers, each judged as a `Number`. With `partial`, each earns its share."""

    _ask = "kinds.ask_matrix"

    def reader(self, target: Value | None) -> MathsReader:
        return MathsReader(
            rank=2, rows=True, shape=list(target.shape) if target else None, complex=self._complex
        )


class NumberSet(Numeric):
    """Numbers in any order, each judged as a `Number`. Repeats count once."""

    _ask = "kinds.ask_set"
    by_entry = False

    def reader(self, target: Value | None) -> MathsReader:
        return SetReader(complex=self._complex)

    def _settle(self, value: Value, target: Value | None) -> Value:
        once = {Value((), (entry,)): entry for entry in reversed(super()._settle(value, target).entries)}
        return replace(value, shape=(len(once),), entries=tuple(sorted(once.values(), key=parts)))

    def _pairs(self, value: Value, target: Value) -> Iterable[tuple[Tree, Tree]] | None:
        given, wanted = value.entries, target.entries
        if self._complex:
            return paired(given, wanted)
        if len(given) != len(wanted):
            given, wanted = _distinct(given), _distinct(wanted)
        if len(given) > len(wanted):
            given = _gathered(given)
        return zip(given, wanted, strict=True) if len(given) == len(wanted) else None

    def written(self, target: Value) -> object:
        short = target.nested(self._write)
        return short if len(set(short)) == len(short) else target.nested(typed)


def _gathered(ordered: tuple[Tree, ...]) -> tuple[Tree, ...]:
    """Floats scatter around a multiple root, which is their mean."""
    groups: list[list[Tree]] = []
    for number in ordered:
        x, first = fraction(number), fraction(groups[-1][0]) if groups else None
        floats = first and is_rounded(number) and max(figures_of(x), figures_of(first)) >= FLOAT_FIGURES
        if first and floats and (x - first) * SetReader.clarity <= abs(first):
            groups[-1].append(number)
        else:
            groups.append([number])
    return tuple(_decimal(mean(map(fraction, each))) if len(each) > 1 else each[0] for each in groups)


def _distinct(ordered: tuple[Tree, ...]) -> tuple[Tree, ...]:
    """A double eigenvalue comes out of numpy as two floats that differ by noise."""
    kept = list(ordered[:1])
    for number in ordered[1:]:
        x, last = fraction(number), fraction(kept[-1])
        noise = max(abs(x), abs(last)) / 10**12 if abs(x) > 1e-12 else Fraction(1, 10**12)
        if x - last > (noise if is_rounded(number) or is_rounded(kept[-1]) else 0):
            kept.append(number)
    return tuple(kept)


def _with_radians(entry: Tree) -> Tree:
    """Nobody writes the unit after π/6."""
    return ("unit", entry, "rad") if entry[0] != "unit" and ("pi",) in nodes(entry) else entry
