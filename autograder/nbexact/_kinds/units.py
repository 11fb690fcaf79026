"""Splits a unit from its number. This runs in the student's notebook too, where units are not known."""

import re
from typing import Any

from nbexact._answers.reading import MathsReader
from nbexact._answers.spelling import plain_name
from nbexact._answers.tree import COLLECTIONS, Rejected
from nbexact._answers.value import Value


class UnitReader(MathsReader):
    """An entry that has a unit becomes `("unit", number, text)`. Only the grader knows units."""

    notes: Any = ("quantity", "label")
    letter = r"(?:[^\W\d⁰¹²³⁴-⁹½¼¾π]|[°%‰℃℉'’])"
    word = rf"(?!(?:pi|sqrt|exp|ln|log|sin|cos|tan|[eEx])(?!{letter})){letter}+(?!{letter})"
    power = r"(?:(?:\^|\*\*) ?| \*\* )?[({]?[-−+⁻]?[\d¹²³⁴-⁹](?!\d)\}?"
    per_hundred = rf" ?(?:/|per|aux?|pour) ?\(?1000? ?{word}"
    unit = rf"(?:\(?(?:1 ?)?/ ?)?\(?{word}(?:{per_hundred}|[-. */·⋅×]{{0,3}}\(?{word}|{power}|\))*\.?$"
    #: How LaTeX writes units, with what stands in its place.
    latex = (
        (r"\\Omega|\\ohm", "Ω"),
        (r"\^\{?\\circ(?:(?<=\{\\circ)\})?|\\degree", "°"),
        (r"\\(?:text|mathrm)\{((?:[^{}]|\{[^{}]*\})*)\}|\\[,; ]|[$~]", r" \1"),
        (r"\\(?:up)?mu *(?=[^\W\d])", "µ"),
        (r"\\frac\{ *([^\W\d_]+)\}\{ *([^\W\d_][^{}]*)\}$", r" \1/(\2)"),
        (r"\\cdot", "·"),
        (r"\\%", "%"),
    )

    #: Whether the exercise's letters stand for its data even where they might be a unit.
    letters_first = False

    def answer(self, node: Any) -> Value:
        units: list[str] = []
        bare = self.bare_node(node, "", units)
        value = super().answer(bare)
        units = units * len(value.entries) if len(units) == 1 else units
        if len(units) != len(value.entries):
            raise Rejected("garbled")
        entries = (("unit", x, units[i]) if units[i] else x for i, x in enumerate(value.entries))
        return Value(value.shape, tuple(entries))

    def bare_node(self, node: Any, unit: str, units: list[str]) -> Any:
        """The node without its units, which are added to `units` entry by entry."""
        if node[0] == "quantity":
            return self.bare_node(node[1], node[2], units)
        if node[0] in COLLECTIONS:
            return [node[0], [self.bare_node(item, unit, units) for item in node[1]]]
        if node[0] == "label":  # A date, or a duration such as a timedelta.
            is_duration = "timedelta" in str(node[1][-1]).lower()
            node = ["text", node[2]] if is_duration else node[1]
        if node[0] == "text":
            text = node[1]
            for pattern, plain in self.latex:
                text = re.sub(pattern, plain, text)
            text, own = self.duration(text) or self.split(text)
            node, unit = ["text", text], own or unit
        units.append(unit)
        return node

    def split(self, text: str) -> "tuple[str, str]":
        """A number or a vector, and the unit that follows it or each of its entries."""
        text = " ".join(text.split()) if "\n" not in text.strip() else text.strip()
        if self.rank == 0 and (mixed := self.sexagesimal(text)):
            return mixed
        if self.rank == 0:
            text = re.sub(r"(?<=\d) ?\[([^\W\d][^\[\]]*)\]$", r" \1", text)
        inside = text[:-1] if self.rank == 1 and text[:1] in "([" and text[-1:] in ")]" else text
        last = r"[\d⁰¹²³⁴-⁹½¼¾π)\]}]\.?|pi\b"
        if self.complex:  # Neither the imaginary unit nor the degrees of an angle begin a unit.
            last = rf"(?:{last})(?![ *]*(?:[ijI]\b|°(?![CF])))|(?<![^\W\d])[ijI]\b|°(?![CF])"
        for whole in dict.fromkeys([text, inside]):
            for end in re.finditer(last, whole[-100:]):
                start = max(0, len(whole) - 100) + end.end()
                unit = whole[start:].lstrip(" *")
                if not (unit.count("(") == unit.count(")") and re.match(self.unit, unit)):
                    continue
                # A unit such as 1/s stands apart from its number: 0.251/s is not 0.25 1/s.
                if unit[0] == "1" and unit == whole[start:]:
                    continue
                rest = whole[:start] + text[len(whole) :]
                if self.rank == 1:
                    rest = re.sub(rf"(?<=[\d)]) ?{re.escape(unit)}(?= ?[,;])", "", rest)
                if not self.is_data(whole[start:]):
                    return rest, unit.rstrip(".")
        return text, ""

    def duration(self, text: str) -> "tuple[str, str] | None":
        """`1:30:00` or `2 days, 1:30:00`, in seconds."""
        found = re.fullmatch(r"(?:(-?\d+) days?,? \+?)?(\d+):(\d\d):(\d\d(?:\.\d+)?)", text.strip())
        return ("{}*86400 + {}*3600 + {}*60 + {}".format(*found.groups("0")), "s") if found else None

    def sexagesimal(self, text: str) -> "tuple[str, str] | None":
        """`1 h 30`, `21 min 5 s` or `12° 30'`, in the smallest of its units."""
        for units, *signs in (
            (("h", "min", "s"), "h(?:rs?|ours?|eures?)?", "mi?n(?:ute)?s?|m", "s(?:ec(?:onde?)?s?)?"),
            (("degree", "arcmin", "arcsec"), "°", "['’′]", "[\"″]|''"),
        ):
            pieces = (rf"(?:(\d+(?:[.,]\d+)?) ?(?:{sign}|(?<=\d\d)$),? ?(?:and |et )?)?" for sign in signs)
            found = re.fullmatch(r"(?:\w+ ?= ?)?" + "".join(pieces), text) if len(text) < 60 else None
            places = [place for place in range(3) if found and found[place + 1]]
            if found and len(places) > 1:
                terms = (f"{found[i + 1].replace(',', '.')}*{60 ** (places[-1] - i)}" for i in places)
                return " + ".join(terms), units[places[-1]]
        return None

    def stated(self, text: str) -> "Value | None":
        """Words after the number may hold a unit, so they are never passed over."""
        if re.search(r"\d", text) and re.search(r"[^\W\d]", re.split(r"\d|pi\b", text)[-1]):
            raise Rejected("unit_last")
        return super().stated(text)

    def is_data(self, text: str) -> bool:
        """Whether `*g` or `/m` goes on with a sum in the letters of the question."""
        words = re.findall(r"[^\W\d]\w*", text)
        goes_on = self.letters_first or text.lstrip()[0] in "*/"
        return goes_on and bool(words) and all(plain_name(word) in (self.letters or ()) for word in words)
