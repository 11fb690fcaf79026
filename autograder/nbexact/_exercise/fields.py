"""Fill the `{{fields}}` of an author's text with one variant's values."""

import re
from collections.abc import Callable, Collection
from typing import Any

import sympy

from nbexact._catalogue import localised
from nbexact._exercise.typesetting import typeset

FIELD = re.compile(r"\{\{ *([A-Za-z]\w*) *\}\}")
_SPANS = re.compile(
    r"\\\$|(?P<code>```.*?```|`[^`]*`)|"
    r"(?P<maths>\$\$.*?\$\$|\$(?:\\.|[^$\\])+\$|\\begin\{(?P<name>[\w*]+)\}.*?\\end\{(?P=name)\})",
    re.DOTALL,
)


def _place(text: str, index: int) -> str | None:
    """ "code", "maths", or None for prose."""
    return next((span.lastgroup for span in _SPANS.finditer(text) if span.start() < index < span.end()), None)


def split(text: str, names: Collection[str]) -> tuple[str, str]:
    """The paragraphs that everyone reads alike, and the rest, from the first that has one of these fields."""
    first = next((field.start() for field in FIELD.finditer(text) if field[1] in names), None)
    if first is None:
        return text, ""
    breaks = (found.end() for found in re.finditer(r"\n\s*\n(?=\S)", text[: first + 1]))
    cut = max((index for index in breaks if not _place(text, index)), default=0)
    return text[:cut].rstrip(), text[cut:]


def filled(
    text: str, names: Collection[str], value: Callable[[str], Any], language: str, plain: bool = False
) -> str:
    """Braces around any other name stay, as they may be LaTeX's. `plain` text has no maths."""

    def show(field: re.Match[str]) -> str:
        if field[1] not in names:
            return field[0]
        given, place = value(field[1]), _place(text, field.start())
        if isinstance(given, str):
            return given
        if place == "code":
            return str(given)
        if plain:
            return localised(str(given).replace("**", "^"), language)
        shown = typeset(given, language)
        if place != "maths":
            return f"${shown}$"
        # So that `x^{{n}}`, `\frac{{a}}{{b}}` and `\pi{{x}}` do what they seem to.
        return f"{{{shown}}}" if re.search(r"[\^_}]$|\\[a-zA-Z]+$", text[: field.start()]) else shown

    return FIELD.sub(show, text)


def misread(text: str, names: Collection[str], value: Callable[[str], Any]) -> str | None:
    """A field whose value, pasted into the formula around it, gives `+ -3`, `-3^2`, `1x` or `0x`."""
    for field in FIELD.finditer(text):
        if field[1] in names and _place(text, field.start()) == "maths":
            before, after, given = text[: field.start()].rstrip(), text[field.end() :], value(field[1])
            if not isinstance(given, int | float | sympy.Number):
                continue
            if given < 0 and (before.endswith(("+", "-", r"\times", r"\cdot")) or after.startswith("^")):
                return field[1]
            if abs(float(given)) in (0, 1) and re.match(r" *[A-Za-z(]", after):
                return field[1]
    return None
