"""Shows a value as LaTeX of bounded length. No text of the student's reaches it, only numbers and known names."""

import re
from decimal import Context, Decimal
from fractions import Fraction
from typing import Any

import sympy

from nbexact._kinds.values import entries, is_rounded, is_table, shape_of

MAX_SIDE = 12
MAX_ENTRY = 600
_SHOWN = Context(prec=12)


def latex(value: Any, language: str, ordered: list[Any] | None = None) -> str:
    """`ordered` gives the entries of a set."""
    if ordered is not None:
        shown = [_entry(entry, language) for entry in ordered[: 2 * MAX_SIDE]]
        shown += [r"\dots"] * (len(ordered) > len(shown))
        separator = r"\,;\, " if language == "fr" else ", "
        return rf"\left\{{{separator.join(shown)}\right\}}" if shown else r"\emptyset"
    if not is_table(value):
        return _entry(value, language)
    (height, width), flat = shape_of(value), entries(value)
    rows = [
        [_entry(entry, language) for entry in flat[row * width :][: min(width, MAX_SIDE)]]
        + [r"\cdots"] * (width > MAX_SIDE)
        for row in range(min(height, MAX_SIDE))
    ] + [[r"\vdots"]] * (height > MAX_SIDE)
    return r"\begin{pmatrix}" + r" \\ ".join(" & ".join(row) for row in rows) + r"\end{pmatrix}"


def _entry(value: Any, language: str) -> str:
    if value.is_Rational:
        text = _rational(Fraction(value.p, value.q), is_rounded(value))
    elif sum(1 for _ in zip(sympy.preorder_traversal(value), range(MAX_ENTRY), strict=False)) == MAX_ENTRY:
        text = r"\dots"
    else:
        text = sympy.latex(value, ln_notation=True, order="none" if _is_as_typed(value) else None)
    if len(text) > MAX_ENTRY:
        return r"\dots"
    return re.sub(r"(?<=\d)\.(?=\d)", "{,}", text) if language == "fr" else text


def _is_as_typed(value: Any) -> bool:
    """Sorting terms makes sympy evaluate the constants among them, which a student's may not bear."""
    return any(
        node.is_number and not node.is_Atom and not all(arg.is_Atom for arg in node.args)
        for node in sympy.preorder_traversal(value)
        if isinstance(node, sympy.Function | sympy.Pow)
    )


def _rational(x: Fraction, as_decimal: bool) -> str:
    top, bottom = abs(x.numerator), x.denominator
    as_decimal = as_decimal and pow(10, bottom.bit_length(), bottom) == 0
    if not as_decimal and max(top, bottom) < 10**15:
        return str(x) if bottom == 1 else rf"{'-' * (x < 0)}\frac{{{top}}}{{{bottom}}}"
    shown = _SHOWN.divide(Decimal(x.numerator), Decimal(bottom)).normalize(_SHOWN)
    if -5 <= shown.adjusted() < 12:
        return f"{shown:f}"
    return rf"{shown.scaleb(-shown.adjusted(), _SHOWN):f} \times 10^{{{shown.adjusted()}}}"
