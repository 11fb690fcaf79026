"""The plain tree of an answer, and how one is built.

A tree is a tuple: `("number", Fraction, notation)`, `("name", "x")`, or an operation and its
operands, such as `("add", a, b)`, `("pi",)`, `("<=", a, b)` or `("list", a, b, c)`.
"""

import math
import re
from collections.abc import Iterator, Mapping
from fractions import Fraction
from typing import Any

from nbexact._answers.capture import LIMITS

Tree = tuple[Any, ...]

#: How a number was written. A padded decimal ends in a zero, which counts as a figure. A float is a decimal
#: so long that a machine must have rounded it.
EXACT, DECIMAL, PADDED, FLOAT = range(4)
LEAVES = ("number", "name")
COLLECTIONS = ("list", "tuple", "set")
CONDITIONS = ("=", "!=", "<", "<=", "and", "or", "true")
#: Functions of one argument that the `math` module knows by the same name.
ELEMENTARY = "exp log sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh erf floor ceil".split()  # noqa: SIM905


class Rejected(Exception):
    """An answer that cannot be read. `key` names an entry of the catalogue's `reading` section."""

    def __init__(self, key: str, **fields: "str | int") -> None:
        super().__init__(key)
        self.key = key
        self.fields = {k: v if str(v).isprintable() else ascii(v)[1:-1] for k, v in fields.items()}
        self.outcome = "missing" if key == "missing" else "unreadable"


def past_limit(name: str) -> Rejected:
    return Rejected(f"limit_{name}", limit=LIMITS[name])


def whole(value: int) -> Tree:
    return ("number", Fraction(value), EXACT)


def literal(text: str) -> Tree:
    match = re.fullmatch(r"-?(?=\.?\d)(\d*)(?:/(0*[1-9]\d*)|(\.\d*)?(?:[eE]([-+]?\d+))?)", text, re.ASCII)
    if not match:
        raise Rejected("not_real")
    top, bottom, decimals, exponent = (group or "" for group in match.groups())
    if max(len(top + decimals), len(bottom), len(exponent)) > LIMITS["digits"]:
        raise past_limit("digits")
    if abs(int(exponent or 0)) > LIMITS["digits"]:
        raise past_limit("digits")
    figures = len((top + decimals[1:]).strip("0"))
    notation = EXACT if not decimals + exponent else FLOAT if 12 <= figures <= 17 else DECIMAL
    padded = notation == DECIMAL and decimals.endswith("0") and decimals != ".0"
    return ("number", Fraction(text), PADDED if padded else notation)


def complex_literal(text: str) -> list[Tree]:
    """Its two parts, from the way that Python and R print it: `(1+2j)`, `2j` or `1e-05-2i`."""
    parts = re.split(r"(?<![eE])\+|(?<=[^eE])(?=-)", text[:200].strip("()").rstrip("ij"))
    if len(parts) > 2:
        raise Rejected("garbled")
    return list(map(literal, ["0", *parts][-2:]))


def cartesian(real: Tree, imaginary: Tree) -> Tree:
    """The complex number with these two numbers as its parts."""
    if not imaginary[1]:
        return real
    return ("add", real, ("mul", imaginary, ("i",))) if real[1] else ("mul", imaginary, ("i",))


def nodes(tree: Tree) -> Iterator[Tree]:
    """Each node before its operands."""
    waiting = [tree]
    while waiting:
        yield (node := waiting.pop())
        waiting += () if node[0] in LEAVES else node[1:]


def names_in(tree: Tree) -> set[str]:
    return {node[1] for node in nodes(tree) if node[0] == "name"}


def has_float(tree: Tree) -> bool:
    return any(node[0] == "number" and node[2] == FLOAT for node in nodes(tree))


def replaced(tree: Tree, values: Mapping[str, Tree]) -> Tree:
    """With values for some of its names."""
    if tree[0] in LEAVES or len(tree) == 1:
        return values.get(tree[1], tree) if tree[0] == "name" else tree
    args = [replaced(arg, values) for arg in tree[1:]]
    return (tree[0], *args) if tree[0] in COLLECTIONS else combine(tree[0], *args)


def simple_fraction(value: Fraction) -> "Fraction | None":
    """The small fraction that a long float stands for, as 0.333333333333333 does for 1/3."""
    near = value.limit_denominator(10_000)
    error = abs(near - value)
    return near if error <= abs(value) * Fraction(5, 10**15) and near.numerator < 10**7 else None


def form_of(tree: Tree) -> str:
    if tree[0] in ("and", "or"):
        return "equation" if all(form_of(part) == "equation" for part in tree[1:]) else "inequality"
    return "equation" if tree[0] == "=" else "inequality" if tree[0] in CONDITIONS else "expression"


def combine(op: str, *operands: Tree) -> Tree:
    """An operation, worked out at once where it is rational and stays small."""
    args = list(map(_unbracketed, operands))
    lists = [a for a in args if a[0] in COLLECTIONS]
    if op == "mul" and len(lists) == 1 < len(args):  # A factor in front of a vector, as on paper.
        factor = combine("mul", *(a for a in args if a is not lists[0]))
        return (lists[0][0], *(combine("mul", factor, entry) for entry in lists[0][1:]))
    for place, arg in enumerate(args):
        wanted = op in ("and", "or") or (op == "cases" and place % 2 == 1)
        if lists or (arg[0] in CONDITIONS) != wanted:
            raise Rejected("misplaced")
    if op in ("add", "mul", "and", "or") and len(args) == 1:
        return args[0]
    if op in ("add", "mul", "pow") and all(a[0] == "number" for a in args):
        value = _fold(op, [a[1] for a in args])
        if value is not None:
            return ("number", value, max(a[2] for a in args))
    return (op, *args)


def _unbracketed(tree: Tree) -> Tree:
    inner = _unbracketed(tree[1]) if tree[0] in COLLECTIONS and len(tree) == 2 else tree
    return tree if inner[0] in COLLECTIONS else inner


def _fold(op: str, values: list[Fraction]) -> "Fraction | None":
    bits = [max(abs(v.numerator), v.denominator).bit_length() for v in values]
    if op != "pow":
        if sum(bits) > 4 * LIMITS["digits"]:
            return None
        return Fraction(sum(values) if op == "add" else math.prod(values))
    base, exponent = values
    if base == 0 and exponent < 0:
        raise Rejected("not_real")
    small = exponent.denominator == 1 and bits[0] * abs(exponent) <= 4 * LIMITS["digits"]
    return base ** int(exponent) if small else None


def is_infinite(tree: Tree) -> bool:
    return tree in (("oo",), ("mul", whole(-1), ("oo",)))
