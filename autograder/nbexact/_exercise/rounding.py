"""Makes a reference such as `ceiling(log(1000) / -log(rate))` quick, with the same result.

sympy spends 5 ms deducing facts about such a constant, and marking calls a reference many times.
"""

import ast
import inspect
from contextlib import suppress
from functools import partial
from pathlib import Path
from types import ModuleType
from typing import Any

import sympy

from nbexact._kinds.intervals import FIRST_BITS, Budget, Evaluation, Exhausted, Undefined, Unsettled, middle
from nbexact._kinds.symbolic import tree_of


def quicken_rounding(solution: ModuleType) -> None:
    """Rebind the solution's own names for `floor` and `ceiling`, unless it does more than call them."""
    nodes = list(ast.walk(ast.parse(Path(inspect.getfile(solution)).read_bytes())))
    called = {node.func for node in nodes if isinstance(node, ast.Call)}
    otherwise = {node.id for node in nodes if isinstance(node, ast.Name) and node not in called}
    for name, value in vars(solution).items():
        if (value is sympy.floor or value is sympy.ceiling) and name not in otherwise:
            setattr(solution, name, partial(_rounded, value))


def _rounded(rounding: Any, x: Any, **options: Any) -> Any:
    """By an enclosing interval where that proves the result, and else by sympy."""
    if isinstance(x, sympy.Expr) and x.is_number and not (options or x.is_Number or x.has(sympy.Float)):
        with suppress(ValueError, Undefined, Unsettled, Exhausted):
            tree = tree_of(rounding(x, evaluate=False))
            return sympy.Integer(int(middle(Evaluation({}, FIRST_BITS, Budget()).value(tree))))
    return rounding(x, **options)
