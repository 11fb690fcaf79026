"""Write a value of a question as a textbook would.

The printer of answers will not do: it abridges, and rewrites `x > 3` and `sec(x)` in the grader's own terms.
"""

import re
from decimal import Context
from typing import Any

import sympy
from sympy.core.function import AppliedUndef

from nbexact._catalogue import NOTATION, latex_decimals, say
from nbexact._exercise.datasets import is_frame

#: As many as a float holds, which leaves out the noise in 0.1 + 0.2.
_FIGURES = Context(prec=15)


def typeset(value: Any, language: str) -> str:
    """As LaTeX."""
    if value is None or isinstance(value, dict) or is_frame(value):
        raise ValueError(f"a field cannot show {type(value).__name__}: return a number, a formula or text.")
    if hasattr(value, "dtype"):
        value = value.tolist()
    if isinstance(value, bool | str):
        return rf"\text{{{value}}}"
    if isinstance(value, set | frozenset):
        shown = (typeset(entry, language) for entry in sorted(map(sympy.sympify, value), key=_by_size))
        return rf"\left\{{{NOTATION['latex_set'][language].join(shown)}\right\}}"
    if isinstance(value, list | tuple):
        if value and all(isinstance(row, list) for row in value):
            rows = r" \\ ".join(" & ".join(typeset(entry, language) for entry in row) for row in value)
            return rf"\begin{{pmatrix}}{rows}\end{{pmatrix}}"
        shown = (typeset(entry, language) for entry in value)
        return rf"\left({NOTATION['latex_list'][language].join(shown)}\right)"
    value = value.as_expr() if isinstance(value, sympy.Poly) else sympy.sympify(value, strict=True)
    latex = _formula(_without_ones(value))
    latex = re.sub(r"\d+\.\d+", lambda x: f"{_FIGURES.create_decimal(x[0]).normalize():f}", latex)
    for word in ("for", "otherwise"):
        latex = latex.replace(rf"\text{{{word}}}", rf"\text{{{say(f'statement.{word}')[language]}}}")
    return latex_decimals(latex, language)


def in_decimals(value: Any) -> Any:
    """With 0.35 for 7/20, other than in a power. Nothing is worked out."""
    if isinstance(value, list | tuple | set):
        return type(value)(map(in_decimals, value))
    if isinstance(value, sympy.MatrixBase):
        return value.applyfunc(in_decimals)
    if isinstance(value, sympy.Rational):
        return sympy.Float(value) if value.q > 1 and pow(10, value.q.bit_length(), value.q) == 0 else value
    if isinstance(value, sympy.Pow):
        return sympy.Pow(in_decimals(value.base), value.exp, evaluate=False)
    if isinstance(value, sympy.Piecewise):
        return sympy.Piecewise(*(tuple(map(in_decimals, case.args)) for case in value.args), evaluate=False)
    if isinstance(value, sympy.Add | sympy.Mul | sympy.Function | sympy.Rel):
        return value.func(*map(in_decimals, value.args), evaluate=False)
    return value


def _by_size(entry: Any) -> Any:
    return (0, float(entry)) if entry.is_comparable else (1, sympy.default_sort_key(entry))


def _without_ones(value: Any) -> Any:
    """sympy drops the 1 of `1 x`, but not that of `1.0 x`."""
    factors = {product: product.as_coeff_Mul() for product in value.atoms(sympy.Mul)}
    return value.xreplace(
        {
            product: int(c) * rest
            for product, (c, rest) in factors.items()
            if c.is_Float and abs(float(c)) == 1
        }
    )


def _formula(value: Any) -> str:
    """A differential equation has primes, and its highest derivative first."""
    orders = {
        derivative: derivative.derivative_count
        for derivative in value.atoms(sympy.Derivative)
        if isinstance(derivative.expr, AppliedUndef) and len(derivative.expr.args) == 1
    }
    if not orders:
        return str(sympy.latex(value, ln_notation=True, mat_str="pmatrix", mat_delim=""))
    primed = {each: sympy.Symbol(each.expr.name + "'" * order) for each, order in orders.items()}
    primed |= {each.expr: sympy.Symbol(each.expr.name) for each in orders}

    def rank(term: Any) -> int:
        return -max((orders.get(each, 0) + 1 for each in primed if term.has(each)), default=0)

    def side(terms: Any) -> str:
        ordered = sorted(terms.as_ordered_terms(), key=rank) if terms.is_Add else [terms]
        return " + ".join(_formula(term.xreplace(primed)) for term in ordered).replace("+ -", "-")

    return " = ".join(map(side, value.args if isinstance(value, sympy.Eq) else [value]))
