"""LaTeX as MathML Core, which browsers draw with no script and no network."""

import html
import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from typing import Literal
from xml.etree.ElementTree import Element, ParseError, SubElement, fromstring, tostring

from math_core import LatexError, LatexToMathML

from nbexact._pages.latex import Scope, Unsupported, standard

Style = Literal["text", "large", "block"]

_MAX_NESTING = 150
_MONOSPACE = re.compile("[\U0001d670-\U0001d6a3\U0001d7f6-\U0001d7ff]")
#: What `\overline` and `\underline` become, which Chromium does not stretch.
_LOW_LINE = "\N{COMBINING LOW LINE}"
#: Each accent over one letter, and over several.
_ACCENTS = {"\u0302": "ˆ\u0302", "~": "˜∼", "\u20d7": "→→"}


def mathml(latex: str, style: Style = "text", scope: Scope | None = None) -> str:
    """Not yet sanitised. What cannot be converted is shown as its source."""
    try:
        converted = _converted(standard(latex, scope or Scope()), style)
    except Unsupported:
        converted = None
    if converted is None:
        source = f"<code>{html.escape(latex)}</code>"
        return f"<center>{source}</center>" if style == "block" else source
    return converted


@lru_cache(maxsize=8192)
def _converted(latex: str, style: Style) -> str | None:
    converter = LatexToMathML(fancy_error=False, allow_unreliable_rendering=True)
    try:
        text = converter.convert_with_local_state(latex, displaystyle=style != "text")
        math = fromstring(text.replace("&ApplyFunction;", "\N{FUNCTION APPLICATION}"))
    except (LatexError, ParseError, UnicodeError):
        return None
    level = [math]
    for _ in range(_MAX_NESTING):
        level = [child for element in level for child in element]
        for element in level:
            _mend(element)
    if level:
        return None
    pieces = [
        "".join(tostring(child, "unicode", short_empty_elements=False) for child in piece)
        for piece in _pieces(math)
    ]
    if style == "block" and len(pieces) == 1:
        return f'<math display="block">{pieces[0]}</math>'
    opening = "<math>" if style == "text" else '<math displaystyle="true">'
    row = "".join(f"{opening}{piece}</math>" for piece in pieces)
    return f"<center>{row}</center>" if style == "block" and row else row


def _pieces(row: Element) -> Iterator[list[Element]]:
    """A browser breaks no line inside a formula, so a long one is cut where a line may end."""
    piece = []
    for child in row:
        piece.append(child)
        if child.tag == "mo" and child.text in ("+", "−") and _is_long(piece) and piece[-2].tag != "mo":
            # At the end of a piece, a sign would lose its spaces.
            child.set("form", "infix")
            yield piece
            piece = []
            continue
        wide = child.tag == "mspace" and child.get("width") in ("1em", "2em")
        if wide or (child.tag == "mo" and child.text in (",", ";", "=") and len(piece) >= 10):
            yield piece
            piece = []
    if piece:
        yield piece


def _is_long(piece: list[Element]) -> bool:
    """Whether it is nearly as wide as a phone."""
    return len(piece) > 1 and sum(len(text) for each in piece for text in each.itertext()) >= 24


def _mend(element: Element) -> None:
    """What Chromium would misplace. The page's style draws the lines over, under and through."""
    if element.tag in ("mover", "munder") and element[-1].text == _LOW_LINE:
        element.remove(element[-1])
        element.attrib = {"notation": "top" if element.tag == "mover" else "bottom"}
        element.tag = "mrow"
    elif element.tag == "menclose":
        element[:] = [child for child in element if "class" not in child.attrib]
        element.tag = "mrow"
    elif element.tag == "mover" and element.get("accent") and element[-1].text in _ACCENTS:
        narrow, wide = tuple(_ACCENTS[element[-1].text])
        element[-1].text = wide if len(element[0]) > 1 else narrow
        if narrow == "→":
            element[-1].attrib = {"scriptlevel": "+1", "stretchy": str(len(element[0]) > 1).lower()}
    elif element.tag in ("msup", "msubsup") and element[-1].text in ("′", "″", "‴"):
        # The font's primes are raised already.
        element[-1].set("notation", "prime")
    elif element.tag == "msqrt":
        # Over a short letter, the sign would hang below the line.
        SubElement(element, "mspace", height="0.7em")
    elif element.tag in ("mi", "mn") and element.text and _MONOSPACE.search(element.text):
        # A variable's name, which a student may copy or search for.
        SubElement(element, "code").text = unicodedata.normalize("NFKC", element.text)
        element.tag, element.text, element.attrib = "mtext", None, {}
