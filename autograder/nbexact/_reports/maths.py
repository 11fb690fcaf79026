"""LaTeX as MathML Core, which browsers draw with no script and no network."""

import html
import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from typing import Literal
from xml.etree.ElementTree import Element, SubElement, tostring

from latex2mathml.commands import FUNCTIONS
from latex2mathml.converter import convert_to_element

#: Longer formulas are shown as their source.
MAX_CHARACTERS = 20_000

# These repeat their arguments, so a short formula could grow without bound.
_REPEATING = re.compile(r"\\(newcommand|newenvironment|def|DeclareMathOperator|sideset)")
#: LaTeX that the converter gets wrong, as LaTeX that it gets right.
_REWRITES = (
    (r"\\(begin|end)\{(aligned|eqnarray\*?)\}", r"\\\1{align*}"),
    (r"\\(begin|end)\{(gather|gathered|equation)\*?\}", r"\\\1{matrix}"),
    # Braces keep a matrix's brackets from stretching to the height of its neighbours.
    (r"\\begin\{[pbBvV]matrix\}", r"{\g<0>"),
    (r"\\end\{[pbBvV]matrix\}", r"\g<0>}"),
    (r"\\[lr]Vert(?![a-zA-Z])", r"\\|"),
    (r"\\[lr]vert(?![a-zA-Z])", "|"),
    (r"\\mathrm\s*\{(\w)\}", r"\\text{\1}"),
    (r"\\\\\[[\d.]+(pt|em|ex|mm)\]", r"\\\\"),
)
_OPENING, _BARS = set("([{⟨⌊⌈"), set("|‖")
_CLOSING = set(")]}⟩⌋⌉!") | _BARS
_ORDINARY = set("∇∂∞⊤/.…") | _BARS
_ALPHABETS = {
    "bold": "BOLD",
    "bold-italic": "BOLD ITALIC",
    "double-struck": "DOUBLE-STRUCK",
    "fraktur": "FRAKTUR",
    "script": "SCRIPT",
}
_ACCENTS = {"^": "ˆ", "~": "˜", "¯": "¯"}
_ROWS = ("mrow", "mtd", "mstyle", "msqrt")
_SCRIPTED = ("msub", "msup", "msubsup", "munder")


@lru_cache(maxsize=8192)
def mathml(latex: str, style: Literal["text", "large", "block"] = "text") -> str:
    """Not yet sanitised. What cannot be converted is shown as its source."""
    source = f"<code>{html.escape(latex)}</code>"
    if len(latex) > MAX_CHARACTERS or _REPEATING.search(latex):
        return source
    for pattern, replacement in _REWRITES:
        latex = re.sub(pattern, replacement, latex)
    try:
        # The library's own serialiser writes the contents of \text{} as markup.
        math = convert_to_element(latex, display="inline" if style == "text" else "block")
        for element in math.iter():
            _mend_token(element)
        for element in list(math.iter()):
            _mend_spacing(element)
        pieces = [tostring(piece, "unicode", short_empty_elements=False) for piece in _pieces(math[0])]
    except Exception:
        return source
    if style == "block" and len(pieces) == 1:
        return f'<math display="block">{pieces[0]}</math>'
    opening = "<math>" if style == "text" else '<math displaystyle="true">'
    row = "".join(f"{opening}{piece}</math>" for piece in pieces)
    return f"<center>{row}</center>" if style == "block" else row


def _pieces(row: Element) -> Iterator[Element]:
    """A browser breaks no line inside a formula, so a long one is cut where a line may end."""
    piece = Element("mrow")
    for child in row:
        piece.append(child)
        wide = child.tag == "mspace" and child.get("width") in ("1em", "2em")
        if wide or (child.tag == "mo" and child.text in (",", ";", "=") and len(piece) >= 10):
            yield piece
            piece = Element("mrow")
    if len(piece):
        yield piece


def _mend_token(element: Element) -> None:
    text = re.sub(r"&#x\w+;", lambda reference: html.unescape(reference[0]), element.text or "")
    if element.tag == "mtext":
        text = re.sub(r"\\([_%&#$])", r"\1", text)
    if alphabet := _ALPHABETS.get(element.get("mathvariant", "")):
        text = "".join(_in_alphabet(letter, alphabet) for letter in text)
    if len(text) == 1 and "MONOSPACE" in unicodedata.name(text, ""):
        # The same type as longer names, which the page's style sets.
        text = unicodedata.normalize("NFKC", text)
        element.set("mathvariant", "monospace")
    element.text = text
    if element.tag == "mi" and text in {":", ";", "⟹", "⟺", "⟶", "⩽", "⩾", "⪯", "⪰", "±", "×", "·"}:
        element.tag = "mo"
    if element.tag == "mi" and text in _OPENING | _CLOSING:
        element.tag = "mo"
        element.set("stretchy", "false")
    if element.tag == "mi" and "Α" <= text <= "Ω":
        element.set("mathvariant", "normal")
    if element.tag == "mo" and text in _ORDINARY:
        element.attrib.update(lspace="0", rspace="0")


def _in_alphabet(letter: str, alphabet: str) -> str:
    """Browsers ignore `mathvariant`, so bold and the like are other characters."""
    name = re.sub(r"LATIN |GREEK |LETTER ", "", unicodedata.name(letter, ""))
    for candidate in (f"MATHEMATICAL {alphabet} {name}", f"{alphabet} {name}"):
        try:
            return unicodedata.lookup(candidate)
        except KeyError:
            continue
    return letter


def _mend_spacing(parent: Element) -> None:
    """TeX spaces an operator by its neighbours; a browser only by its place in the row."""
    if parent.tag == "mover" and parent[-1].text in _ACCENTS:
        parent.set("accent", "true")
        parent[-1].text = _ACCENTS[parent[-1].text]
    if parent.tag == "msup" and parent[-1].text in ("′", "″", "‴"):
        # The font's primes are raised already.
        parent.tag = "mrow"
    if parent.tag == "msqrt":
        # Over a short letter, the sign would hang below the line.
        SubElement(parent, "mspace", height="0.7em")
    if parent.tag not in _ROWS:
        return
    children = [child for child in parent if child.tag != "mspace" and child.text != "\xa0"]
    if parent.tag == "mrow" and len(children) == 1 and children[0].tag == "mo":
        # An operator in braces, as in the decimal comma of 1{,}5.
        children[0].attrib.update(lspace="0", rspace="0")
    for before, child, after in zip([None, *children], children, [*children[1:], None], strict=False):
        base = child[0] if child.tag in _SCRIPTED and len(child) else child
        text = base.text or ""
        leading = before is None or (before.tag == "mo" and before.text not in _CLOSING)
        if child.tag == "mo" and text in ("−", "+", "±") and leading:
            child.attrib.update(lspace="0", rspace="0")
        elif (base.tag == "mo" and text.isalpha()) or (base.tag == "mi" and f"\\{text}" in FUNCTIONS):
            bracket = after is None or "".join(after.itertext())[:1] in _OPENING
            base.tag = "mo"
            base.attrib.update(lspace="0" if leading else "0.17em", rspace="0" if bracket else "0.17em")
