"""What a check has read, as plain text. Copied into the set-up cell: standard library of Python 3.9 only."""

from __future__ import annotations

from decimal import Decimal
from typing import Any

from nbexact._answers.tree import EXACT, Tree
from nbexact._answers.value import Value

#: How each operation is written, from the loosest to the tightest.
_INFIX = {
    **{"or": " or ", "and": " and ", "=": " = ", "!=": " ≠ ", "<": " < ", "<=": " ≤ "},
    **{"add": " + ", "mul": "*", "pow": "^"},
}
_LEVELS = {op: level for level, op in enumerate(_INFIX)}


def shortened(text: str) -> str:
    return text if len(text) <= 400 else text[:400] + "…"


def value_text(value: Value, flat_column: bool) -> str:
    def listed(item: Any) -> str:
        return item if isinstance(item, str) else f"[{', '.join(map(listed, item))}]"

    first = value.entries[0][0] if value.entries else ""
    if first == "working":
        return "; ".join(f"({line[1][1]}) {tree_text(line[3])}" for line in value.entries[0][2:])
    if first == "index" and len(value.entries) == 2 and value.entries[1][0] == "column":
        labels, cells = (map(tree_text, column[2]) for column in value.entries)
        return "{" + ", ".join(map("{}: {}".format, labels, cells)) + "}"
    text = listed(value.nested(tree_text, flat_column))
    if len(value.shape) == 1:
        return text[1:-1] if first in ("key", "index", "column") else "{" + text[1:-1] + "}"
    return text


def tree_text(tree: Tree, around: int = -1) -> str:
    """In brackets, if it binds no tighter than the operation of level `around`."""
    op, operands = tree[0], tree[1:]
    level = _LEVELS.get(op, len(_LEVELS))
    if op == "number":
        text = _fraction_text(*operands)
        level = _LEVELS["mul"] if "/" in text or text[0] == "-" else level
    elif op == "mul":
        text = _product_text(operands)
    elif op == "pow" and operands[1][0] == "number" and operands[1][1] == 0.5:
        text, level = f"sqrt({tree_text(operands[0])})", len(_LEVELS)
    elif op in _INFIX:
        text = _INFIX[op].join(tree_text(each, level - (op == "add")) for each in operands)
        text = text.replace("+ -", "- ")
    elif op in ("transpose", "inv"):
        text, level = (
            tree_text(operands[0], _LEVELS["pow"]) + ("^-1" if op == "inv" else "^T"),
            _LEVELS["pow"],
        )
    elif op == "unit":
        text = f"{tree_text(operands[0])} {operands[1]}"
    elif op in ("index", "column"):  # Of a table.
        text = f"{' '.join(operands[0])}: [{', '.join(map(tree_text, operands[1]))}]".removeprefix(": ")
    elif not all(isinstance(each, tuple) for each in operands):
        text = " ".join(map(str, operands))
    else:
        name = "" if op == "tuple" else op
        text = f"{name}({', '.join(map(tree_text, operands))})" if operands else op
    return f"({text})" if level <= around else text


def _fraction_text(number: Any, notation: int) -> str:
    if notation == EXACT:
        return str(number)
    return f"{Decimal(number.numerator) / number.denominator:.17g}"


def _product_text(factors: tuple[Tree, ...]) -> str:
    text, level = "", _LEVELS["mul"]
    for factor in factors:
        if factor[0] == "pow" and factor[2][:2] == ("number", -1):
            text = f"{text or 1}/{tree_text(factor[1], level)}"
        elif text and factor[0] == "number" and factor[1].numerator == 1 and factor[2] == EXACT:
            text += f"/{factor[1].denominator}" * (factor[1] != 1)
        elif text in ("", "1"):
            text = tree_text(factor, level - 1)
        else:
            text = ("-" if text == "-1" else text + "*") + tree_text(factor, level - (factor[0] == "mul"))
    return text.replace("*-", "* -")
