"""Accept the solution of two equations as it comes by hand: one unknown rounded, then substituted."""

from collections.abc import Sequence
from typing import Any

from nbexact import Number, Vector

from ._algebra import solve

NUMBER, VECTOR = Number(), Vector()


def follows(w: Any, unknown: int, row: Sequence[Any], right: Any) -> bool:
    """Whether an entry of w is what the equation gives for the other entry."""
    other = 1 - unknown
    return bool(row[unknown] and NUMBER.mark(w[unknown], (right - row[other] * w[other]) / row[unknown]))


def solves(w: Any, rows: Sequence[Sequence[Any]], right: Sequence[Any]) -> bool:
    exact = solve(rows, right)
    return bool(VECTOR.mark(w, exact)) or any(
        follows(w, 1 - first, *equation)
        for first in (0, 1)
        if len(exact) == 2 and NUMBER.mark(w[first], exact[first])
        for equation in zip(rows, right, strict=True)
    )
