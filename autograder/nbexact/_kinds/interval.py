"""Interval: two ends, such as those of a confidence interval."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any, Self

import sympy

from nbexact._answers.capture import describe
from nbexact._answers.notes import without_notes
from nbexact._answers.phrases import LABEL, outside_brackets
from nbexact._answers.spelling import normalise
from nbexact._answers.tree import COLLECTIONS, DECIMAL, Rejected, Tree
from nbexact._answers.value import Value
from nbexact._catalogue import NOTATION
from nbexact._kinds.conversions import unit_latex
from nbexact._kinds.doubt import Reading
from nbexact._kinds.infinite import UNDEFINED, InfiniteNumber, InfiniteReader, Unbounded, infinity_latex
from nbexact._kinds.printing import latex
from nbexact._kinds.tolerance import FLOAT_FIGURES, by_figures, fraction, is_whole, unit

#: By default, the last figure that is asked for is worth no more than the width divided by this.
RESOLUTION = 10
#: Among what is `authored`: the student gave a centre and a margin.
_CENTRED = ("centred",)


class IntervalReader(InfiniteReader):
    """Gives the two ends as a vector, in the order in which they were written."""

    notes = ("quantity", "label", "dict", "labelled")
    #: What may stand before an interval: `CI =`, `IC à 95 % :`, `μ in`, `the interval is`, `from`.
    heading = (
        r"^(?:[^<>\[\]]{0,60}?(?:(?<![<>])[=≈:]|\b(?:in|is|est|dans)\b))?\s*"
        r"(?:(?:between|from|entre|de)\b)?\s*"
    )

    def answer(self, node: Any) -> Value:
        ends, centred = self.ends(node)
        entries = [self.end(each) for each in ends]
        if ("key", "∄") in entries or (centred and any(entry[0] == "key" for entry in entries)):
            raise Rejected("not_real")
        return Value((2, 1), tuple(entries), {("centred",): True} if centred else {})

    def end(self, node: Any) -> Tree:
        return super().answer(without_notes(node, InfiniteReader.notes)).entries[0]

    def sightings(self, node: Any) -> list[Value]:
        return []

    def ends(self, node: Any) -> "tuple[list[Any], bool]":
        """The node of each end, and whether they were given as a centre and a margin."""
        while node[0] in COLLECTIONS and len(node[1]) == 1:
            node = node[1][0]
        if node[0] == "dict" and len(names := node[2][2]["rows"]) == 2:
            is_high_first = re.match("(?i)high|up|max|sup|right", " ".join(names[0]))
            node = ["list", node[2][1][1][:: -1 if is_high_first else 1]]
        if node[0] in ("labelled", "label"):
            return self.ends(node[1])
        if node[0] == "quantity":
            ends, centred = self.ends(node[1])
            return [["quantity", each, node[2]] for each in ends], centred
        if node[0] in COLLECTIONS and len(node[1]) == 2:
            return node[1], False
        if node[0] in COLLECTIONS and len(node[1]) in (3, 4) and node[0] == "tuple":
            raise Rejected("interval_commas")
        if node[0] != "text":
            raise Rejected("want_interval")
        text, unit = self.but(rank=1).split(node[1]) if self.measured else (node[1], "")
        if unit:  # It may follow each end.
            text = re.sub(rf"(?<=\d) ?{re.escape(unit)}(?![\w/^])", "", text)
        texts, centred = self.typed_ends(text)
        ends = [["text", each] for each in texts]
        return [["quantity", each, unit] for each in ends] if unit else ends, centred

    def typed_ends(self, text: str) -> "tuple[list[str], bool]":
        text = normalise(re.sub(r"\+ ?/? ?-|\b(plus or minus|plus ou moins)\b", "±", text)).rstrip(". ")
        text = re.sub(r"^(?:Confidence)?Interval(?:\.[LR]?open)?(?=\()|^c(?=\()|\b(?:low|high)=", "", text)
        text = re.sub(self.heading, "", text)
        if len(sides := outside_brackets(text, r"<=?|>=?")) == 3:
            if ("<" in text and ">" in text) or not re.match(r"(?!.*\bo[ru]\b).*[^\W\d]", sides[1]):
                raise Rejected("want_interval")
            return sides[::2] if "<" in text else sides[::-2], False
        if len(sides) == 2 and sum(is_name := [bool(re.fullmatch(LABEL, side)) for side in sides]) == 1:
            bound = sides[is_name.index(False)]
            return ["-oo", bound] if is_name[0] == ("<" in text) else [bound, "oo"], False
        inside = re.sub(r"(?s)^[\[\](](.*)[\[\])]$", r"\1", text).strip()
        found = self.two_ends(text) or self.two_ends(inside)
        # Without brackets, `147,21` is more likely one number than two.
        if not found or re.fullmatch(r"-?\d+,\d+", text):
            raise Rejected("want_interval")
        (low, high), centred = found
        if high.endswith("%") and re.fullmatch(
            r"-?[\d.,]+", low
        ):  # In `41 to 53%`, one sign serves both ends.
            low += "%"
        return [low, high], centred

    def two_ends(self, text: str) -> "tuple[list[str], bool] | None":
        """The text split at the likeliest separator that gives two ends. A comma may be a decimal one."""
        if text.startswith("]"):
            return None
        # As a difference, `147 - 152` would be one number, which is no interval.
        if dashed := re.fullmatch(r"(\d+(?:[.,]\d+)? ?%?) ?- ?(\d+(?:[.,]\d+)? ?%?)", text):
            return list(dashed.groups()), False
        if len(sides := outside_brackets(text, "±")) == 2 and all(sides):
            if "%" in sides[1] and "%" not in sides[0]:
                raise Rejected("relative_margin")
            return [f"({sides[0]}) {sign} ({sides[1]})" for sign in "-+"], True
        for separator in (";", r"\b(?:to|and|et|à)\b|\.\.+", r",\s", r"(?<=\d)\s+(?=-?\d)", ","):
            if len(pieces := outside_brackets(text, separator)) == 2 and all(pieces):
                return pieces, False
        return None


class Interval(Unbounded):
    """Two ends, each judged as a `Number`, and either of which may be infinite.

    The reference is a pair, or an interval of scipy's or sympy's. Whether an end is included does not count.
    """

    _ask = "everyday.ask_interval"

    def __init__(self, **keywords: Any) -> None:
        super().__init__(**keywords)
        if self._complex:
            raise ValueError("complex numbers have no order: remove complex=.")

    def reader(self, target: Value | None) -> IntervalReader:
        return IntervalReader(measured=bool(self._unit))

    def _read_reference(self, reference: object) -> Value:
        if isinstance(reference, sympy.Interval):
            reference = (reference.start, reference.end)
        if not (isinstance(reference, tuple | list) and len(reference) == 2):
            return replace(self.reader(None).read(describe(reference)), authored={})
        ends = [InfiniteNumber(unit=self._unit).target(end) for end in reference]
        if any(end.entries == (UNDEFINED,) for end in ends):
            raise Rejected("not_real")
        authored = {**ends[0].authored, **ends[1].authored}
        return Value((2, 1), (*ends[0].entries, *ends[1].entries), authored)

    def target(self, reference: object) -> Value:
        value = super().target(reference)
        low, high = (self._entry_argument(end, value) for end in value.entries)
        if low > high:
            raise ValueError("the expected value does not suit Interval: give the lower end first.")
        return value

    def _settle(self, value: Value, target: Value | None) -> Value:
        return replace(super()._settle(value, target), authored=value.authored)

    def other_readings(self, node: Any, value: Value | None, target: Value) -> Iterator[Reading]:
        if value:
            yield Reading("ends_reversed", Value(value.shape, value.entries[::-1]))
        yield from super().other_readings(node, value, target)

    def _pairs(self, value: Value, target: Value) -> Iterable[tuple[Tree, Tree]] | None:
        """A student who gives a centre and a margin rounds those to the figures asked for, not the ends."""
        ends = self._numbers(target)
        figures = self._tolerance.figures
        if _CENTRED in value.authored and figures and len(ends) == 2 and not all(map(is_whole, ends)):
            pairs = zip(_centre_and_margin(value), _centre_and_margin(target), strict=True)
            if all(by_figures(figures).accepts(own, true) for own, true in pairs):
                return zip(ends, ends, strict=True)
        return super()._pairs(value, target)

    def default_terms(self, targets: Sequence[Value]) -> tuple[str, ...]:
        """Three figures do not tell [1203.1, 1204.6] from a point, so a narrow interval asks for more."""
        if whole := super().default_terms(targets):
            return whole
        figures = max(map(self._figures_needed, targets), default=3)
        return (f"figures_{figures}",) if self._unstated and figures > 3 else ()

    def _figures_needed(self, target: Value) -> int:
        ends = list(map(fraction, self._numbers(target)))
        if len(ends) < 2 or ends[0] == ends[1]:
            return 3
        size, width = max(map(abs, ends)), ends[1] - ends[0]
        enough = (n for n in range(3, FLOAT_FIGURES) if RESOLUTION * unit(size, n) <= width)
        return next(enough, FLOAT_FIGURES)

    def on_terms(self, terms: Collection[str]) -> Self:
        kind = super().on_terms(terms)
        for term in terms:
            if self._unstated and term.startswith("figures_"):
                kind._tolerance = by_figures(int(term.removeprefix("figures_")))
        return kind

    def argument(self, value: Value) -> Any:
        return tuple(self._entry_argument(end, value) for end in value.entries)

    def latex(self, value: Value, language: str) -> str:
        ends = (infinity_latex(end) or latex(Value((), (end,)), language) for end in value.entries)
        shown = rf"\left[{NOTATION['latex_list'][language].join(ends)}\right]"
        return shown + (unit_latex(self._unit) if self._unit else "")

    def written(self, target: Value) -> object:
        return [self._write(end) for end in target.entries]


def _centre_and_margin(value: Value) -> list[Tree]:
    low, high = map(fraction, value.entries)
    return [("number", (low + high) / 2, DECIMAL), ("number", (high - low) / 2, DECIMAL)]
