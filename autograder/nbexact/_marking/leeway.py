"""A student may write a wrong answer rounded, and go on with the longer number that nobody else knows."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from fractions import Fraction

from nbexact._answers.tree import DECIMAL
from nbexact._answers.value import Value
from nbexact._kinds.intervals import Exhausted, Undefined, Unsettled
from nbexact._kinds.kind import ValueKind
from nbexact._kinds.tolerance import figures_of, fraction, unit

#: The rounding of earlier answers is never taken to move a result by more than this share.
WIDEST = Fraction(5, 100)
#: With more entries than this in the earlier answers, their rounding is not allowed for.
ENTRIES = 20


def nearest(
    value: Value,
    given: Mapping[str, Value],
    loose: Mapping[str, ValueKind],
    work: Callable[[Mapping[str, Value]], tuple[Value, ...]],
) -> Value | None:
    """The result nearest to `value` that `work` can give, if the `loose` answers were written rounded."""
    if sum(len(given[name].entries) for name in loose) > ENTRIES:
        return None

    def results(inputs: Mapping[str, Value]) -> list[list[Fraction]]:
        return [list(map(fraction, each.entries)) for each in work(inputs)[:1] if each.shape == value.shape]

    try:
        written = list(map(fraction, value.entries))
        for centre in results(given):
            if any(abs(x - y) > 2 * WIDEST * abs(y) for x, y in zip(written, centre, strict=True) if y):
                break
            nudges = ({name: x} for name, kind in loose.items() for x in _nudged(kind, given[name]))
            moved = [result for nudge in nudges for result in results({**given, **nudge})]
            slacks = (min(sum(abs(m[i] - y) for m in moved), WIDEST * abs(y)) for i, y in enumerate(centre))
            ends = zip(written, centre, slacks, strict=True)
            return Value(
                value.shape, tuple(("number", min(max(x, y - d), y + d), DECIMAL) for x, y, d in ends)
            )
    except (Undefined, Unsettled, Exhausted):
        pass
    return None


def _nudged(kind: ValueKind, value: Value) -> Iterator[Value]:
    """Each entry in turn, moved by as much as rounding can hide."""
    for place, entry in enumerate(value.entries):
        # A table's cell has its label first.
        labelled = entry[0] == "key" and len(entry) == 3
        label, number = (entry[:2], entry[2]) if labelled else ((), entry)
        if number[0] == "number" and (x := number[1]):
            moved = ("number", x + unit(x, max(3, figures_of(x))) * Fraction(499, 1000), DECIMAL)
            entries = (
                *value.entries[:place],
                (*label, moved) if label else moved,
                *value.entries[place + 1 :],
            )
            nudged = replace(value, entries=entries)
            # A whole number that was asked for exactly is no rounding, though a longer one may be rounded.
            is_exact = "whole" in kind.terms and x.denominator == 1
            if not is_exact and kind.accepts(value, nudged):
                yield nudged
