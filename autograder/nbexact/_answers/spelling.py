"""Puts maths into one plain spelling, whether it looks like Python, LaTeX or handwriting.

A backslash is left wherever two words meet with no space between them, as that matters in `1/2\\pi`.
"""

import re
import unicodedata
from functools import lru_cache
from typing import Any

GREEK = "alpha|beta|gamma|delta|epsilon|eta|theta|kappa|lambda|mu|nu|xi|rho|sigma|tau|phi|chi|psi|omega"
_SIGNS = str.maketrans(
    {
        **dict.fromkeys("−–—‐‑", "-"),
        **dict.fromkeys("×·⋅∙∗", "*"),
        **dict.fromkeys("÷⁄∕", "/"),
        **dict.fromkeys("≤⩽", "<="),
        **dict.fromkeys("≥⩾", ">="),
        **dict.fromkeys("│∣", "|"),
        **dict.fromkeys("≃≅", "≈"),
        **dict.fromkeys("⌋⌉", ")"),
        **dict.fromkeys("$\u200b\ufeff", ""),
        **{"≠": "!=", "∞": "\\oo\\", "∅": "{}", "∧": "&", "∨": " or ", "∈": " in ", "’": "'"},
        **{"⌊": "\\floor(", "⌈": "\\ceil(", "∛": "√[3]", "∜": "√[4]"},
    }
)
_COMMANDS = {
    **dict.fromkeys(["times", "cdot", "ast"], "*"),
    **dict.fromkeys(["le", "leq", "leqslant"], "<="),
    **dict.fromkeys(["ge", "geq", "geqslant"], ">="),
    **dict.fromkeys(["ne", "neq"], "!="),
    **dict.fromkeys(["wedge", "land"], "∧"),
    **dict.fromkeys(["vee", "lor"], "∨"),
    **dict.fromkeys(["approx", "simeq", "sim"], "≈"),
    **dict.fromkeys(["emptyset", "varnothing"], "∅"),
    **dict.fromkeys(["vert", "mid"], "|"),
    **dict.fromkeys(["quad", "qquad"], " "),
    **dict.fromkeys(["dots", "ldots"], "..."),
    **dict.fromkeys(["top", "intercal"], "T"),
    **dict.fromkeys(["displaystyle", "left", "right", "big", "Big", "bigl", "bigr", "Bigl", "Bigr"], ""),
    **{"lt": "<", "gt": ">", "div": "/", "pm": "±", "infty": "∞", "in": "∈", "cup": "∪", "setminus": "∖"},
    **{"lvert": "\\abs(", "rvert": ")", "lfloor": "⌊", "rfloor": "⌋", "lceil": "⌈", "rceil": "⌉"},
    **{"sqrt": "√", "angle": "∠", "degree": "°", "ell": "\\l", "imath": "\\i"},
}
_RAISED, _LOWERED = "[²³¹⁰-ⁿʰ-ʸˡ-ˣᴬ-ᵡᶜᶠᶻᶿ]", "[₀-ₜᵢ-ᵪⱼ]"
_GROUP = r"\{(?:[^{}]|\{[^{}]*\})*\}"
#: What Python makes of a backslash in a string that is not raw.
_ESCAPED = r"\f(?=rac)|\x08(?=[a-z])|\x07|\v(?=[a-z])|\t(?=heta|imes|an|au|ext|frac|op)|\n(?=eq? )"
_ESCAPED += r"|\r(?=ight|ho|vert|floor|ceil)"


def _rows(match: Any) -> str:
    """A LaTeX matrix as a list of rows, and its cases as a Piecewise or, without conditions, a system."""
    ending = r"\\\\" if "\\\\" in match[2] else r"\\(?=[\s\d-])"
    rows = [" ".join(row.split()).split("&") for row in re.split(ending, match[2]) if row.strip()]
    if "cases" not in match[1]:
        return "[" + "; ".join("[" + "; ".join(row) + "]" for row in rows) + "]"
    if all(len(row) == 1 or row[1].lstrip().startswith("=") for row in rows):
        return " and ".join(map("".join, rows))
    text = "; ".join(f"({row[0].rstrip(', ')}; {' '.join(row[1:])})" for row in rows)
    return "\\Piecewise(" + re.sub(r"\b(for|if|si)\b", "", re.sub("otherwise|else|sinon", "True", text)) + ")"


def _recurring(match: Any) -> str:
    period = re.sub(r"\D", "", match[3])
    return f"({match[1]}{match[2]}+{period}/{'9' * len(period)})/1{'0' * len(match[2])}".join("()")


_LATEX = (
    (_ESCAPED, lambda m: "\\" + "abtnvfr"[ord(m[0]) - 7]),
    (r"^\s*\\[(\[]|\\[)\]]\s*$", ""),
    (r"\b(numpy|np|sympy|sp|c?math|torch|scipy\.special)\.", ""),
    (r"(?<![a-zA-Z])(R|ℝ|\\mathbb\{R\}) *\\(?: *(?=\{)| +(?=[\\\[\](]))", "R∖"),
    (r"\\left\s*(\||\\vert)", r"\\lvert "),
    (r"\\right\s*(\||\\vert)", r"\\rvert "),
    (r"\^\s*(\\circ|\{\\circ\})", "°"),
    (r"\\(?:text(?:rm|it)?|mbox)\s*\{([^{}]*)\}", r"\\\1\\!"),
    (
        r"(?s) ?\\begin\{([pb]?matrix|smallmatrix|array|d?cases)\}(?:\{[lcr| ]*\})?(.{0,9999}?)\\end\{\1\}",
        _rows,
    ),
    (r"\\(?:math[a-z]{2,3}|operatorname|boldsymbol)\s*\{([^{}]*)\}", r"\\\1\\"),
    (rf"\\boxed({_GROUP})", r"\1"),
    (r"\\[dtc]?(frac|binom)(?![a-z])", r"\\\1"),
    (r"\\(frac|binom) ?(\w|\\[a-zA-Z]+)", r"\\\1{\2}"),
    (rf"(\\(?:frac|binom)\s*{_GROUP}) ?(\w|\\[a-zA-Z]+)", r"\1{\2}"),
    (r"\\([a-zA-Z]+)( ?)", lambda m: _COMMANDS.get(m[1], m[0].replace("\\var", "\\"))),
    (r"(?<=\d)\\,(?=\d{3}(?!\d))", ""),
    (r"\\[,;: ]|(?<=\S)~(?=[^\s\d])", " "),
    (r"\\!", r"\\"),
    (r"(?<![\d.])([1-9]\d{0,2})\{,\}(?=\d{3}(?!\d))|(?<=\d{3})\{,\}(?=\d{3}(?!\d))", r"\1,"),
    (r"\{,\}", "."),
)
_HANDWRITING = (
    (r"(?<![\d.,])(\d{1,20})[.,](\d{0,20}?)(\\(?:overline|bar) ?(?:\{\d+\}|\d)|(?:\d[̄̅̇])+)", _recurring),
    (r"(?<![\d.,])(\d{1,20})\.()(\(\d+\))", _recurring),
    (r"\*\*", "^"),
    (r"(,\d+)\.(?=10[\^⁻⁰¹²³⁴-⁹])", r"\1*"),
    (r"(?<=\d) E(?=[-+−]?\d)|(?<=\d)E (?=[-+−]\d)", "E"),
    (r"==", "="),
    (r"\+/-", "±"),
    (r"\) \| (?=\(|Eq|Ne)", ") or "),
    (r"(?<=\d)[\u00a0\u2009\u202f](?=\d{3}(?!\d))", ""),
    (r"(?<![\d.,])(\d+) ?([¼-¾⅐-⅞])", r"(\1+\2)"),
    (r"[¼-¾⅐-⅞]|[²³¹⁰⁴-⁹]{1,9}[⁄/][₀-₉]+", lambda m: f"({unicodedata.normalize('NFKC', m[0])})"),
    (rf"(?<![\w)\]}}|])({_RAISED})√", r"√[\1]"),
    (rf"(?<!√\[){_RAISED}+", r"^(\g<0>)"),
    (rf"{_LOWERED}+", r"_{\g<0>}"),
)
_PLAIN = (
    ("[Α-ΡΣ-Ωα-ρσ-ω]", lambda m: _spell_greek(m[0])),
    ("([lL])amda", r"\1ambda"),
    (r"(?<!log)_\{\\?(\w+)\\?\}", r"_\1\\"),
    (r"(?<=\d)\.\.\.(?!\d)", ""),
    (r"\\+(?![^\W_])|(?<![\w\\])\\+", ""),
    (r"\\+", r"\\"),
)


def normalise(text: str) -> str:
    for pattern, replacement in (*_LATEX, *_HANDWRITING):
        text = re.sub(pattern, replacement, text)
    text = unicodedata.normalize("NFKC", text).translate(_SIGNS)
    for pattern, replacement in _PLAIN:
        text = re.sub(pattern, replacement, text)
    return text.strip()


def _spell_greek(letter: str) -> str:
    name = unicodedata.name(letter).split()[-1].lower()
    return name.title() if letter.isupper() else name


@lru_cache(maxsize=1024)
def plain_name(name: str) -> str:
    """One spelling for `β₁`, `\\beta_{1}`, `beta_1` and `beta1`."""
    return re.sub(r"[_\\]", "", normalise(name))
