"""Turns a tree of matrix algebra into sympy's matrix expressions, for an author's function, and back."""

from functools import reduce
from typing import Any

import sympy
from sympy.printing.str import StrPrinter

from nbexact._answers.functions import FUNCTIONS
from nbexact._answers.matrix_sizes import SCALAR
from nbexact._answers.tree import CONDITIONS, Tree
from nbexact._answers.value import Value
from nbexact._kinds.formula.matrices.samples import Letters
from nbexact._kinds.symbolic import sympy_of

_RELATIONS = {"=": sympy.Eq, "<": sympy.Lt, "<=": sympy.Le}


class _Printer(StrPrinter):
    """Writes what sympy's own text leaves out, or writes in a way that only sympy reads."""

    def _print_Identity(self, matrix: Any) -> str:
        return f"eye({matrix.rows})"

    def _print_OneMatrix(self, matrix: Any) -> str:
        return f"(ones({matrix.rows})*ones({matrix.cols}).T)".replace("ones(1)*", "").replace(
            "*ones(1).T", ""
        )

    def _print_HadamardProduct(self, product: Any) -> str:
        return f"(({') ⊙ ('.join(map(self._print, product.args))}))"

    def _print_DiagMatrix(self, matrix: Any) -> str:
        return f"diag({self._print(matrix.args[0])})"

    _print_DiagonalOf = _print_DiagMatrix

    def _print_ElementwiseApplyFunction(self, applied: Any) -> str:
        return f"({self._print(applied.function(sympy.Symbol(f'({self._print(applied.expr)})')))})"


def text_of(expression: Any) -> str:
    return str(_Printer().doprint(expression))


def expression_of(tree: Tree, letters: Letters) -> Any:
    """Unsimplified. Each matrix or vector is a `MatrixSymbol`, and each size and number a plain `Symbol`."""
    op = tree[0]
    if op == "name" and letters.shape(tree[1]) != SCALAR:
        return sympy.MatrixSymbol(tree[1], *map(_size, letters.shape(tree[1])))
    if op in ("name", "number", "pi"):
        return sympy_of(Value((), (tree,)))
    first, *others = args = [expression_of(arg, letters) for arg in tree[1:]]
    if op in ("add", *CONDITIONS):
        args = _spread(args)
        if op != "add":
            return _RELATIONS[op](*args, evaluate=False)
        return sympy.MatAdd(*args) if args[0].is_Matrix else sympy.Add(*args)
    if op == "mul":
        return reduce(_times, args)
    if op in ("eye", "ones"):
        return sympy.Identity(first) if op == "eye" else sympy.OneMatrix(first, 1)
    if not any(arg.is_Matrix for arg in args):
        return _of_numbers(op, args)
    if op in ("inv", "matpow"):
        return sympy.MatPow(first, *others) if others else sympy.Inverse(first)
    if op == "hadamard":
        return sympy.HadamardProduct(*args)
    if op == "diag":
        return sympy.DiagMatrix(first) if 1 in first.shape else sympy.DiagonalOf(first)
    if op == "norm":
        return sympy.sqrt(sympy.Trace(sympy.MatMul(sympy.Transpose(first), first)))
    if op in ("sum", "norm1"):
        entries = first if op == "sum" else first.applyfunc(sympy.Abs)
        return sympy.Trace(sympy.OneMatrix(1, first.rows) * entries * sympy.OneMatrix(first.cols, 1))
    if op in ("transpose", "trace", "det"):
        return {"transpose": sympy.Transpose, "trace": sympy.Trace, "det": sympy.Determinant}[op](first)
    matrix, entry = next(arg for arg in args if arg.is_Matrix), sympy.Dummy()
    return matrix.applyfunc(sympy.Lambda(entry, _of_numbers(op, [entry if x is matrix else x for x in args])))


def _size(size: str) -> Any:
    return int(size) if size.isdecimal() else sympy.Symbol(size)


def _spread(terms: list[Any]) -> list[Any]:
    """A number among matrices stands for itself in each entry."""
    like = next((term for term in terms if term.is_Matrix), None)
    return [x if like is None or x.is_Matrix else x * sympy.OneMatrix(*like.shape) for x in terms]


def _times(a: Any, b: Any) -> Any:
    """A product of size 1 × 1 becomes a number, as its trace."""
    if not (a.is_Matrix or b.is_Matrix):
        return a * b
    product = sympy.MatMul(*(a.args if isinstance(a, sympy.MatMul) else [a]), b)
    return sympy.Trace(product) if product.shape == (1, 1) else product


def _of_numbers(op: str, args: list[Any]) -> Any:
    if op in ("transpose", "trace", "det", "sum"):
        return args[0]
    if op in ("sigmoid", "relu"):  # Kept whole, as their definitions would add a number to a matrix.
        return sympy.Function(op)(*args)
    names = [("name", name) for name in "uv"[: len(args)]]
    formula = FUNCTIONS["abs" if op.startswith("norm") else op](*names)
    return sympy_of(Value((), (formula,), dict(zip(names, args, strict=True))))
