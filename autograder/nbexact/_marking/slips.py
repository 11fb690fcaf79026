"""Recognise how a wrong answer stands to its reference: a sign, a digit, a factor, a few entries.

Students have different numbers, so the same slip seldom gives the same answer twice.
"""

import cmath
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache

from nbexact._answers.matrix_sizes import is_algebra
from nbexact._answers.tree import Tree, form_of, names_in, nodes
from nbexact._answers.value import Value
from nbexact._catalogue import Text, say
from nbexact._digests import digest
from nbexact._kinds.function.behaviour import Behaviour
from nbexact._kinds.intervals import FIRST_BITS, Budget, Evaluation, Exhausted, Undefined, Unsettled, middle
from nbexact._kinds.kind import ValueKind
from nbexact._kinds.plane import parts
from nbexact._kinds.tolerance import rounded, unit

FACTORS = (2, 3, 4, 10, 100, 1000)
#: What rounding to three figures can change.
CLOSE = 0.005
#: What rounding too early can.
NEAR = 0.02
#: The precision that is asked for unless an author says otherwise, and that students give by habit.
USUAL_FIGURES = 3
#: More entries than this are not listed by position.
LISTED = 4

#: An entry at three points, of which each is the last times the same ratio. Or a label, or a condition.
_Entry = tuple[complex, ...] | Tree


@dataclass(frozen=True)
class Slip:
    #: An entry of the catalogue's `slips` section.
    name: str
    #: A factor, positions counted from 1, an error's name or a digest.
    detail: str = ""

    @property
    def key(self) -> str:
        return f"{self.name}:{self.detail}" if self.detail else self.name

    @property
    def text(self) -> Text:
        return say(f"slips.{self.name}", detail=self.detail.replace(",", ", "))


def recognise(kind: ValueKind, value: Value, target: Value) -> Slip | None:
    """The first relation that holds between a wrong value and its target."""
    if kind.options:
        return None
    if kind.names_slips:
        name = kind.slip(value, target)
        return Slip(name) if name else None
    value, target = kind.essence(value), kind.essence(target)
    given, wanted = _entries(value), _entries(target)
    if not kind.by_entry:
        return _of_members(given, wanted)
    if value.shape != target.shape or all(map(_is_zero, given)):
        return None
    slip = next(_of_whole(given, wanted, target.shape), None) or _of_entries(given, wanted)
    return slip or (Slip("term") if not target.shape and _is_one_term(given[0], target.entries[0]) else None)


def is_rounding(kind: ValueKind, value: Value, target: Value) -> bool:
    """Whether a value is its target rightly rounded, to three figures or more."""
    given, wanted = _entries(value), _entries(target)
    if value.shape != target.shape or len(given) != len(wanted) or given == wanted:
        return False
    if not all(_is_sampled(entry) and len(set(entry)) == 1 for entry in (*given, *wanted)):
        return False
    numbers = [[(entry[0].real, entry[0].imag) for entry in entries] for entries in (given, wanted)]
    pairs = zip(*(numbers if kind.by_entry else map(sorted, numbers)), strict=True)
    return all(_rounds_to(y, x) for own, true in pairs for x, y in zip(own, true, strict=True))


def _rounds_to(number: float, short: float) -> bool:
    if not (number and cmath.isfinite(number) and cmath.isfinite(short)):
        return number == short
    figures = len(f"{abs(short):.11e}".partition("e")[0].replace(".", "").rstrip("0"))
    # The margin lets a half go either way.
    return abs(short - number) <= 0.500001 * unit(Fraction(number), max(figures, USUAL_FIGURES))


def recognise_bug(behaviour: Behaviour, target: Behaviour) -> Slip | None:
    """What a wrong function has in common with others that have the same bug."""
    errors = {result.failure for result in behaviour.each} - {None, "unreadable", "slow", "unfinished"}
    if len(errors) == 1:
        return Slip("raises", str(errors.pop())[:60])
    given, wanted = (
        [[entry for value in result.values for entry in _entries(value)] for result in each.each]
        for each in (behaviour, target)
    )
    if list(map(len, given)) == list(map(len, wanted)) and any(given):
        flat = ([entry for entries in results for entry in entries] for results in (given, wanted))
        slip = next(_of_whole(next(flat), next(flat), ()), None)
        if slip and slip.name not in ("digit", "near"):
            return slip
    if not any(given):
        return Slip("no_result") if all(result.failure == "unreadable" for result in behaviour.each) else None
    return Slip("same_results", digest(map(_roughly, given))[:8])


def _roughly(entries: Sequence[_Entry]) -> str:
    """One result, without the digits that depend on the order of the operations."""
    scale = max((abs(entry[0]) for entry in entries if _is_sampled(entry)), default=0) or 1
    # Adding zero turns -0.0 into 0.0.
    shares = [round(entry[0].real / scale, 2) + 0 if _is_sampled(entry) else entry for entry in entries]
    return f"{scale:.3g} {shares}"


def numbers_in(value: Value) -> set[Fraction]:
    """All that are written in it, without their signs."""
    return {abs(node[1]) for entry in value.entries for node in nodes(entry) if node[0] == "number"}


def is_plain(value: Value) -> bool:
    """Made of 0 and 1, as a placeholder is."""
    return numbers_in(value) <= {0, 1} and not any(x[0] == "key" or is_algebra(x) for x in value.entries)


@lru_cache(maxsize=16384)
def one_in_so_many(value: Value) -> float:
    """A small pool says little of how common an answer is, but few digits leave few possibilities."""
    digits = 0
    for x in numbers_in(value):
        decimal = next((count for count in range(1, 12) if rounded(x, count) == x), 12)
        short = max(x.numerator, x.denominator) < 10**6
        digits += min(decimal, len(f"{x.numerator}{x.denominator}")) if short else decimal
    return float(10.0**-digits)


def distance(value: Value, target: Value) -> float:
    """From 0, where every entry agrees, to 1. An entry that agrees counts for more than one that is close."""

    def apart(x: _Entry, y: _Entry) -> float:
        if _same(x, y):
            return 0
        if not (_is_sampled(x) and _is_sampled(y)):
            return 1
        return min(
            1, 0.25 + 0.75 * max(abs(a - b) / (abs(a) + abs(b) or 1) for a, b in zip(x, y, strict=True))
        )

    if value.shape != target.shape or not target.entries:
        return 1
    return sum(map(apart, _entries(value), _entries(target))) / len(target.entries)


def _mistyped(given: str, wanted: str) -> bool:
    """Whether one character is changed, or two neighbours are swapped."""
    if len(given) != len(wanted):
        return False
    at = [i for i in range(len(given)) if given[i] != wanted[i]]
    return len(at) == 1 or (len(at) == 2 and given[at[0] : at[1] + 1] == wanted[at[1]] + wanted[at[0]])


@lru_cache(maxsize=16384)
def _entries(value: Value) -> tuple[_Entry, ...]:
    return tuple(map(_sampled, value.entries))


def _sampled(tree: Tree) -> _Entry:
    if tree[0] in ("key", "working") or form_of(tree) != "expression" or is_algebra(tree):
        return tree
    try:
        if not (names := names_in(tree)):
            return (complex(*parts(tree)),) * 3
        # Whole and positive, which every variable may be.
        ratios = {name: 2 + sum(i * ord(c) for i, c in enumerate(name, 1)) % 11 for name in names}
        points = ({name: Fraction((r + 1) * r**n) for name, r in ratios.items()} for n in range(3))
        return tuple(complex(middle(Evaluation(p, FIRST_BITS, Budget()).value(tree))) for p in points)
    except (Undefined, Unsettled, Exhausted, OverflowError):
        return tree


def _is_sampled(entry: _Entry) -> bool:
    return isinstance(entry[0], complex)


def _is_zero(entry: _Entry) -> bool:
    return not any(entry)


def _same(x: _Entry, y: _Entry, within: float = CLOSE) -> bool:
    if not (_is_sampled(x) and _is_sampled(y)):
        return x == y
    return all(cmath.isclose(a, b, rel_tol=within, abs_tol=1e-300) for a, b in zip(x, y, strict=True))


def _of_whole(given: Sequence[_Entry], wanted: Sequence[_Entry], shape: tuple[int, ...]) -> Iterator[Slip]:
    def equals(entries: Sequence[_Entry], within: float = CLOSE) -> bool:
        return all(_same(x, y, within) for x, y in zip(given, entries, strict=True))

    def follows(change: Callable[[complex], complex], within: float = CLOSE) -> bool:
        return all(_same(x, tuple(map(change, y)), within) for x, y in zip(given, wanted, strict=True))

    if len(shape) == 2 and not equals(wanted):
        rows, columns = shape
        if rows == columns and equals([x for j in range(columns) for x in wanted[j::columns]]):
            yield Slip("transposed")
        if equals(wanted[::-1]):
            yield Slip("reversed")
    if not all(map(_is_sampled, (*given, *wanted))):
        return
    if follows(lambda x: -x):
        yield Slip("opposite")
    pivot, beside = max(zip(wanted, given, strict=True), key=lambda pair: abs(pair[0][0]))
    if pivot[0] and beside[0] and cmath.isfinite(ratio := beside[0] / pivot[0]):
        scaled = follows(lambda x: ratio * x, 2 * CLOSE)
        for factor in FACTORS if scaled else ():
            if cmath.isclose(ratio, factor, rel_tol=CLOSE):
                yield Slip("times", str(factor))
            if cmath.isclose(ratio * factor, 1, rel_tol=CLOSE):
                yield Slip("divided", str(factor))
        # Any number is a multiple of any other.
        if scaled and abs(ratio - 1) > NEAR and len({x for entry in wanted for x in entry if x}) > 1:
            yield Slip("multiple")
    if follows(lambda x: x + 1, 1e-9):
        yield Slip("one_more")
    if follows(lambda x: x - 1, 1e-9):
        yield Slip("one_less")
    if len(wanted) > 1:
        if follows(lambda x: x, NEAR) and not any(
            _same(x, y, 1e-12) for x, y in zip(given, wanted, strict=True)
        ):
            yield Slip("near")
        return
    if not equals(wanted, NEAR):
        changes: dict[str, Callable[[complex], complex]] = {
            "reciprocal": lambda x: 1 / x if x else x,
            "complement": lambda x: 1 - x,
            "square": lambda x: x * x,
            "root": cmath.sqrt,
        }
        yield from (Slip(name) for name, change in changes.items() if follows(change))
    if name := _of_one(given[0], wanted[0]):
        yield Slip(name)


def _of_one(given: _Entry, wanted: _Entry) -> str | None:
    if not (_is_sampled(given) and _is_sampled(wanted)):
        return None
    if len(set(given)) > 1 or len(set(wanted)) > 1:
        first, second, third = (x - y for x, y in zip(given, wanted, strict=True))
        # Only a single term grows by the same ratio from each point to the next.
        return (
            "term" if second and cmath.isclose(first / second, second / (third or 1), rel_tol=1e-6) else None
        )
    x, y = given[0], wanted[0]
    if not (x.imag or y.imag) and x.real * y.real > 0:
        digits = f"{x.real:.12g}"
        figures = len(digits.partition("e")[0].replace(".", "").lstrip("-0"))
        for count in range(max(figures, 2), max(figures, 3) + 1):
            (own, power), (true, true_power) = (f"{abs(z):.{count - 1}e}".split("e") for z in (x, y))
            # A single digit is one digit away from too many numbers, and 4 is not 4.7 mistyped.
            if figures > 1 and power == true_power and _mistyped(own.replace(".", ""), true.replace(".", "")):
                return "digit"
    return "near" if _same(given, wanted, NEAR) else None


def _is_one_term(given: _Entry, target: Tree) -> bool:
    """Whether a formula is off by a multiple of one of its target's terms, such as a cosine."""
    if target[0] != "add" or not (_is_sampled(given) and _is_sampled(wanted := _sampled(target))):
        return False
    gaps = [x - y for x, y in zip(given, wanted, strict=True)]
    terms = (term for term in map(_sampled, target[1:]) if _is_sampled(term) and len(set(term)) > 1)
    return all(gaps) and any(
        all(
            cmath.isclose(gap * term[0], gaps[0] * x, rel_tol=1e-6) for gap, x in zip(gaps, term, strict=True)
        )
        for term in terms
    )


def _of_entries(given: Sequence[_Entry], wanted: Sequence[_Entry]) -> Slip | None:
    pairs = list(enumerate(zip(given, wanted, strict=True), 1))
    off = [(i, x, y) for i, (x, y) in pairs if not _same(x, y)]
    off = off or [(i, x, y) for i, (x, y) in pairs if not _same(x, y, 1e-12)]
    if len(wanted) < 2 or not off:
        return None
    positions = ",".join(str(i) for i, _, _ in off)
    if all(_is_sampled(y) and _same(x, tuple(-z for z in y)) for _, x, y in off):
        return Slip("signs", positions) if len(off) <= LISTED else Slip("some_signs")
    # Zeros that agree say nothing.
    agreeing = sum(not _is_zero(y) and _same(x, y) for x, y in zip(given, wanted, strict=True))
    if agreeing >= len(off) or (len(off) == 1 and _of_one(*off[0][1:])):
        return Slip("entries", positions) if len(off) <= LISTED else Slip("some_entries")
    return Slip("terms") if all(_of_one(x, y) == "term" for _, x, y in off) else None


def _of_members(given: Sequence[_Entry], wanted: Sequence[_Entry]) -> Slip | None:
    """For entries in no order."""
    if len(given) * len(wanted) > 10_000:
        return None
    extra = sum(not any(_same(x, y) for y in wanted) for x in given)
    missing = sum(not any(_same(x, y) for x in given) for y in wanted)
    if len(given) == len(wanted):
        for entries in (given, given[::-1]):
            if slip := next(_of_whole(entries, wanted, ()), None) if entries else None:
                return slip
    names = {(1, 0): "extra_member", (0, 1): "missing_member", (1, 1): "other_member"}
    return Slip(names[extra, missing]) if (extra, missing) in names and extra < len(given) else None
