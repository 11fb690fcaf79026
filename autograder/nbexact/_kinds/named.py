"""Reads a vector whose entries have names, as in `r = 5, θ = 53.13°, z = 2`."""

import math
import re
from collections.abc import Collection, Sequence
from typing import Any

from nbexact._answers.notes import without_notes
from nbexact._answers.phrases import LABEL, outside_brackets
from nbexact._answers.reading import MathsReader
from nbexact._answers.spelling import normalise, plain_name
from nbexact._answers.tree import COLLECTIONS, Rejected
from nbexact._answers.value import Value
from nbexact._kinds.conversions import SAME, Conversion, conversion
from nbexact._kinds.plane import parts
from nbexact._kinds.units import UnitReader


class NamedReader(UnitReader):
    """Entries come by name in any order, or without names in the order of `entry_names`."""

    notes = ("quantity", "label", "dict", "labelled")
    entry_names: Any = ()
    #: Whether the kind has a unit. If not, an entry in degrees still becomes `("unit", number, "°")`.
    measured = False
    #: Whether entries under unknown names take the places that are left, in order.
    any_names = False

    def answer(self, node: Any) -> Value:
        node = without_notes(self.in_order(node), UnitReader.notes if self.measured else ())
        if self.measured:
            return super().answer(node)
        items = list(node[1]) if node[0] in COLLECTIONS else []
        angles = set()
        for place, item in enumerate(items):
            degrees = r"(?i)(?:°|º|deg(?:rees?|r[ée]s?)?)\.?$"
            # In `cos 30°` and `2∠45°`, the degrees are not those of the entry.
            is_plain = item[0] == "text" and not re.search(
                r"(?<![a-z])(sin|cos|tan|cis)|∠|angle|exp|e ?\^", item[1]
            )
            if is_plain and (found := re.search(degrees, normalise(item[1]))):
                items[place] = ["text", found.string[: found.start()]]
                angles.add(place)
        value = MathsReader.answer(self, [node[0], items] if angles else node)
        entries = (("unit", x, "°") if place in angles else x for place, x in enumerate(value.entries))
        return Value(value.shape, tuple(entries))

    def stated(self, text: str) -> "Value | None":
        return super().stated(text) if self.measured else MathsReader.stated(self, text)

    def sightings(self, node: Any) -> list[Value]:
        return []

    def in_order(self, node: Any) -> Any:
        """A list of the entries, if the answer names them or may hold degrees. Else the answer as it is."""
        if node[0] in COLLECTIONS and len(node[1]) == 1 and node[1][0][0] == "dict":  # From sympy's `solve`.
            node = node[1][0]
        if node[0] == "dict":
            node = node[2]
        if node[0] == "labelled":
            names = [" ".join(row) for row in node[2]["rows"]]
            return self.by_name(names, node[1][1]) if names else node[1]
        if node[0] in COLLECTIONS and node[1] and all(x[0] == "text" and "=" in x[1] for x in node[1]):
            node = ["text", "; ".join(item[1] for item in node[1])]
        if node[0] != "text":
            return node
        text = normalise(node[1].replace("º", "°")).rstrip(". ")
        text = re.sub(r"['\"](\w+)['\"](?= ?:)", r"\1", text)
        if head := re.match(rf"[(\[]({LABEL}(?:\s*[,;]\s*{LABEL})+)[)\]]\s*[=≈]", text):
            return self.by_name(re.findall(LABEL, head[1]), self.pieces(text[head.end() :].strip()))
        inside = re.sub(r"(?s)^(?:c|list|dict)?[(\[{](.*)[)\]}]$", r"\1", text)
        labels = re.finditer(rf"(?:^|(?<=[,;\s=]))({LABEL})\s*[=≈:]", inside)
        named = [label for label in labels if self.place_of(label[1]) is not None]
        if not named and len(re.findall("[=:]", text)) < 2:
            return ["list", self.pieces(text)] if "°" in text or "deg" in text else node
        if not named or inside[: named[0].start()].strip():
            raise self.misnamed()
        ends = [*(label.start() for label in named[1:]), len(inside)]
        texts = [re.sub(r"\s(and|et)\s*$", "", inside[x.end() : ends[n]]) for n, x in enumerate(named)]
        texts = [each.strip(" \t\r\n,;") for each in texts]
        for place in reversed(range(len(texts) - 1)):  # As in `x = y = 0`.
            if not inside[named[place].end() : ends[place]].strip():
                texts[place] = texts[place + 1]
        if not all(each.strip(". ") for each in texts):
            raise Rejected("gap")
        return self.by_name([label[1] for label in named], [["text", each] for each in texts])

    def pieces(self, text: str) -> list[Any]:
        inside = re.sub(r"(?s)^[(\[](.*)[)\]]$", r"\1", text)
        for separator in (";", r",\s", ","):
            if len(found := outside_brackets(inside, separator)) == len(self.entry_names):
                return [["text", each] for each in found]
        raise self.misnamed()

    def place_of(self, name: str) -> "int | None":
        """Letter case counts only where two names differ by nothing else."""
        names = [plain_name(each) for each in self.entry_names]
        name = plain_name(name)
        places = [n for n, each in enumerate(names) if each == name]
        places = places or [n for n, each in enumerate(names) if each.lower() == name.lower()]
        return places[0] if len(places) == 1 else None

    def by_name(self, names: list[str], items: list[Any]) -> Any:
        places = [self.place_of(name) for name in names]
        if self.any_names:
            free = iter([place for place in range(len(self.entry_names)) if place not in places])
            places = [next(free, None) if place is None else place for place in places]
        if not len(places) == len(items) == len(self.entry_names) or set(places) != set(range(len(items))):
            raise self.misnamed()
        return ["list", [items[places.index(place)] for place in range(len(items))]]

    def misnamed(self) -> Rejected:
        return Rejected("entry_names", names=", ".join(self.entry_names))


def in_degrees(targets: Sequence[Value]) -> tuple[str, ...]:
    """A term for each entry that cannot be an angle in radians, as some reference is past a full turn."""
    places = {n for target in targets for n, x in enumerate(target.entries) if abs(parts(x)[0]) > math.tau}
    return tuple(f"large_{place}" for place in sorted(places))


def ways_of_degrees(
    value: Value, target: Value, terms: Collection[str], plain: bool
) -> tuple[Conversion, ...]:
    """How to take each entry to the reference's unit, which the author has not stated.

    The plain reading takes the reference to be in radians if it can be, and the other reading does not.
    """
    large = {*terms, *in_degrees([target])}
    return tuple(
        conversion("degree", "radian")
        if own[0] == "unit" and (f"large_{place}" not in large) == plain
        else SAME
        for place, own in enumerate(value.entries)
    )
