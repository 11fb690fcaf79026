"""Shows a value as LaTeX of bounded length, or as text to type.

sympy's printers are not used, because they evaluate parts of what they print.
"""

import re
from decimal import Context, Decimal
from fractions import Fraction
from itertools import pairwise

import sympy

from nbexact._answers.tree import EXACT, FLOAT, LEAVES, Tree, names_in, whole
from nbexact._answers.value import Value
from nbexact._catalogue import NOTATION, latex_decimals

MAX_SIDE = 12
MAX_ENTRY = 1000
_SHOWN = Context(prec=12)
_RAISED = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
_SYMBOLS = {"pi": r"\pi", "oo": r"\infty", "true": r"\top", "i": r"\mathrm{i}"}
_BETWEEN = {"=": "=", "!=": r"\ne", "<": "<", "<=": r"\le", "and": r"\;\wedge\;", "or": r"\;\vee\;"}
_AROUND = {
    **{"abs": ("|", "|"), "floor": (r"\lfloor", r"\rfloor"), "ceil": (r"\lceil", r"\rceil")},
    **{"norm": (r"\|", r"\|"), "norm1": (r"\|", r"\|_{1}")},
}
#: The operations of matrix algebra that are written as a power: typed, and in LaTeX.
_SUPERSCRIPTS = {"transpose": ("T", r"\top"), "inv": ("-1", "-1")}
_OPERATORS = {"log": "ln", "trace": "tr"}
#: How tightly each operation binds when typed, and its sign.
_TYPED = {
    "or": (1, " or "),
    "and": (2, " and "),
    **{op: (3, f" {op} ") for op in ("=", "!=", "<", "<=")},
    "add": (4, " + "),
    "mul": (5, "*"),
    "pow": (6, "^"),
}


def typed(tree: Tree, within: int = 0) -> str:
    """Text that the parser reads as the same value, in brackets if it binds less tightly than `within`."""
    op, args = tree[0], tree[1:]
    if op == "number":
        text = repr(float(tree[1])) if tree[2] == FLOAT else str(tree[1])
        return text if text.isdecimal() or within <= 5 else f"({text})"
    if op == "name" or not args:
        return {"true": "True", "i": "I"}.get(op, str(tree[-1]))
    if op == "cases":
        pairs = (f"({typed(a)}, {typed(b)})" for a, b in zip(args[::2], args[1::2], strict=True))
        return f"Piecewise({', '.join(pairs)})"
    if op in _SUPERSCRIPTS or op == "matpow":
        text = f"{typed(args[0], 7)}^{typed(args[1], 7) if op == 'matpow' else _SUPERSCRIPTS[op][0]}"
        return f"({text})" if within > 6 else text
    if op == "pow" and args[1][:2] == ("number", Fraction(1, 2)):
        op, args = "sqrt", args[:1]
    if op not in _TYPED:
        return f"{op}({', '.join(map(typed, args))})"
    level, sign = _TYPED[op]
    if op == "pow" and args[1] == whole(-1):
        level, text = 5, f"1/{typed(args[0], 6)}"
    else:
        text = sign.join(typed(arg, level + (op == "pow")) for arg in args)
        text = text.replace("+ -", "- ").replace("*1/", "/")
        text = "-" + text[3:] if text.startswith("-1*") else text
    return f"({text})" if level < within else text


def latex(value: Value, language: str) -> str:
    def entry(tree: Tree) -> str:
        text = _show(tree)
        return r"\dots" if len(text) > MAX_ENTRY else latex_decimals(text, language)

    if not value.shape:
        return entry(value.entries[0])
    if len(value.shape) == 1:
        shown = [*map(entry, value.entries[: 2 * MAX_SIDE])] + [r"\dots"] * (value.shape[0] > 2 * MAX_SIDE)
        return rf"\left\{{{NOTATION['latex_set'][language].join(shown)}\right\}}" if shown else r"\emptyset"
    height, width = value.shape
    rows = [
        [*map(entry, row[:MAX_SIDE])] + [r"\cdots"] * (width > MAX_SIDE)
        for row in value.nested(tuple)[:MAX_SIDE]
    ] + [[r"\vdots"]] * (height > MAX_SIDE)
    return r"\begin{pmatrix}" + r" \\ ".join(" & ".join(row) for row in rows) + r"\end{pmatrix}"


def by_degree(tree: Tree) -> Tree:
    """With the highest powers first in each sum, unless that would make it start with a minus, as 1 - x."""
    if tree[0] in LEAVES:
        return tree
    args = list(map(by_degree, tree[1:]))
    if tree[0] == "add":
        ordered = sorted(args, key=lambda term: (-_degree(term), sorted(names_in(term))))
        args = args if _show(ordered[0]).startswith("-") and not _show(args[0]).startswith("-") else ordered
    return (tree[0], *args)


def _degree(tree: Tree) -> Fraction:
    if tree[0] == "pow" and tree[2][0] == "number":
        return _degree(tree[1]) * Fraction(tree[2][1])
    if tree[0] in ("add", "mul"):
        degrees = list(map(_degree, tree[1:]))
        return max(degrees) if tree[0] == "add" else sum(degrees, Fraction(0))
    return Fraction(bool(names_in(tree)))


def text_latex(words: str) -> str:
    """Anyone's words, as text within maths."""
    words = re.sub(r"\^(-?\d)", lambda power: power[1].translate(_RAISED), words.replace("**", "^"))
    pieces = re.split(r"([_%#&])", re.sub(r"[\\{}$^~<>]", " ", words))
    return "".join(f"\\{x}" if place % 2 else rf"\text{{{x}}}" for place, x in enumerate(pieces) if x)


def _number(x: Fraction, as_decimal: bool) -> str:
    top, bottom = abs(x.numerator), x.denominator
    # A power of ten is a sign of a decimal even where the value no longer says how it was written.
    as_decimal = (as_decimal or bottom % 50 == 0) and pow(10, bottom.bit_length(), bottom) == 0
    if not as_decimal and max(top, bottom) < 10**15:
        return str(x) if bottom == 1 else rf"{'-' * (x < 0)}\frac{{{top}}}{{{bottom}}}"
    shown = _SHOWN.divide(Decimal(x.numerator), Decimal(bottom)).normalize(_SHOWN)
    if -5 <= shown.adjusted() < 12:
        return f"{shown:f}"
    return rf"{shown.scaleb(-shown.adjusted(), _SHOWN):f} \times 10^{{{shown.adjusted()}}}"


def _show(tree: Tree) -> str:
    op, args = tree[0], tree[1:]
    if op == "number":
        return _number(tree[1], tree[2] != EXACT)
    if op == "name":
        return str(sympy.latex(sympy.Symbol(tree[1])))
    if op in _SYMBOLS:
        return _SYMBOLS[op]
    if op == "mul" or _is_divisor(tree):
        return _product(args if op == "mul" else (tree,))
    if op == "pow":
        if args[1][:2] == ("number", Fraction(1, 2)):
            return rf"\sqrt{{{_show(args[0])}}}"
        return f"{_base(args[0])}^{{{_show(args[1])}}}"
    if op in _SUPERSCRIPTS or op == "matpow":
        return f"{_base(args[0])}^{{{_show(args[1]) if op == 'matpow' else _SUPERSCRIPTS[op][1]}}}"
    if op in ("eye", "ones"):
        return ("I" if op == "eye" else r"\mathbf{1}") + f"_{{{_show(args[0])}}}"
    if op == "hadamard":
        return _bracketed(r" \odot ".join(_side_by_side([arg], False) for arg in args))
    if op == "factorial":
        return f"{_base(args[0])}!"
    if op == "and" and (chain := _chain(args)):
        return chain
    shown = [_bracketed(_show(arg)) if op == "and" and arg[0] == "or" else _show(arg) for arg in args]
    if op == "add":
        return " + ".join(shown).replace("+ -", "- ")
    if op == "root":
        return rf"\sqrt[{shown[1]}]{{{shown[0]}}}"
    if op == "binomial":
        return rf"\binom{{{shown[0]}}}{{{shown[1]}}}"
    if op == "exp":
        return "e" if args[0] == whole(1) else f"e^{{{shown[0]}}}"
    if op == "cases":
        rows = (f"{branch} & {condition}" for branch, condition in zip(shown[::2], shown[1::2], strict=True))
        return r"\begin{cases}" + r" \\ ".join(rows) + r"\end{cases}"
    if op in _BETWEEN:
        return f" {_BETWEEN[op]} ".join(shown)
    if op in _AROUND:
        return rf"\left{_AROUND[op][0]} {shown[0]} \right{_AROUND[op][1]}"
    return rf"\operatorname{{{_OPERATORS.get(op, op)}}}{_bracketed(', '.join(shown))}"


def _chain(conditions: tuple[Tree, ...]) -> str:
    """Inequalities that follow on from each other, as in 0 < x < 1. Empty if these do not."""
    if any(each[0] not in ("<", "<=") for each in conditions):
        return ""
    for links in (conditions, conditions[::-1]):
        if all(left[2] == right[1] for left, right in pairwise(links)):
            return _show(links[0][1]) + "".join(f" {_BETWEEN[link[0]]} {_show(link[2])}" for link in links)
    return ""


def _bracketed(text: str) -> str:
    return rf"\left({text}\right)"


def _base(tree: Tree) -> str:
    text = _show(tree)
    return text if tree[0] in ("name", "pi", "i", *_AROUND) or text.isdecimal() else _bracketed(text)


def _is_divisor(tree: Tree) -> bool:
    return bool(tree[0] == "pow" and tree[2][0] == "number" and tree[2][1] < 0)


def _product(factors: tuple[Tree, ...]) -> str:
    above: list[Tree] = []
    below: list[Tree] = []
    negative = False
    for factor in factors:
        if factor[0] == "number":
            negative ^= factor[1] < 0
            x = abs(factor[1])
            split = factor[2] == EXACT and x.denominator % 50 != 0 and x.denominator < 10**6
            above.append(whole(x.numerator) if split else ("number", x, factor[2]))
            below += [whole(x.denominator)] * split
        elif _is_divisor(factor):
            below.append(
                factor[1] if factor[2][1] == -1 else ("pow", factor[1], ("number", -factor[2][1], 0))
            )
        else:
            above.append(factor)
    above, below = ([factor for factor in side if factor != whole(1)] for side in (above, below))
    if below:
        return rf"{'-' * negative}\frac{{{_side_by_side(above, True)}}}{{{_side_by_side(below, True)}}}"
    return "-" * negative + _side_by_side(above, False)


def _side_by_side(factors: list[Tree], enclosed: bool) -> str:
    text = ""
    for factor in factors:
        shown = _show(factor)
        if (factor[0] == "add" or shown.startswith("-")) and not (enclosed and len(factors) == 1):
            shown = _bracketed(shown)
        text += (r" \cdot " if shown[0].isdigit() else " ") * bool(text) + shown
    return text or "1"
