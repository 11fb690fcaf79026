"""Works out a tree of matrix algebra on a sample: exactly while that is possible, then with intervals."""

import math
import operator
from collections.abc import Callable, Iterable
from fractions import Fraction
from functools import reduce
from typing import Any

from nbexact._answers.functions import FUNCTIONS
from nbexact._answers.tree import Tree
from nbexact._kinds.formula.matrices.samples import Grid, Sample
from nbexact._kinds.intervals import (
    FIRST_BITS,
    Budget,
    Evaluation,
    Real,
    Undefined,
    Unsettled,
    holds_zero,
    magnitude,
    middle,
)

_ZERO, _ONE = Fraction(0), Fraction(1)
#: An interval around zero counts as zero if it is narrower than 2 to this power. Floats leave 2^-40 or so.
_NOISE = -25
_LONG = 2**400


def transposed(grid: Grid) -> Grid:
    return [list(column) for column in zip(*grid, strict=True)]


def flat(grid: Grid) -> list[Real]:
    return [entry for row in grid for entry in row]


def is_zero(x: Real) -> bool:
    """May raise `Unsettled`."""
    if holds_zero(x) and magnitude(x) > _NOISE:
        raise Unsettled
    return holds_zero(x)


def _is_number(grid: Grid) -> bool:
    return len(grid) == len(grid[0]) == 1


def _are_short(entries: list[Real]) -> bool:
    """Whether all are fractions that are quick to work with."""
    return all(type(x) is Fraction and -_LONG < x.numerator < _LONG > x.denominator for x in entries)


def _exact_product(rows: Any, columns: Any) -> Grid:
    """In whole numbers over a common denominator, which is many times quicker than in fractions."""

    def whole(entries: list[Fraction]) -> tuple[list[int], int]:
        common = math.lcm(*(x.denominator for x in entries))
        return [x.numerator * (common // x.denominator) for x in entries], common

    left, right = list(map(whole, rows)), list(map(whole, columns))
    return [[Fraction(sum(map(operator.mul, xs, ys)), p * q) for ys, q in right] for xs, p in left]


class Algebra:
    """Its methods may raise `Undefined`, `Unsettled` or `Exhausted`."""

    def __init__(self, budget: Budget) -> None:
        self.budget, self.numbers = budget, Evaluation({}, FIRST_BITS, budget)

    def value(self, tree: Tree, sample: Sample) -> Grid:
        if tree[0] == "name":
            return sample[tree[1]]
        if tree[0] in ("number", "pi"):
            return [[self.numbers.value(tree)]]
        return self.applied(tree[0], [self.value(arg, sample) for arg in tree[1:]])

    def values(self, tree: Tree, sample: Sample, name: str, grids: list[Grid]) -> list[Grid]:
        """For each of several values of one letter. There is only one where the tree lacks that letter."""
        if tree[0] in ("name", "number", "pi"):
            return grids if tree == ("name", name) else [self.value(tree, sample)]
        args = [self.values(arg, sample, name, grids) for arg in tree[1:]]
        count = max(map(len, args))
        return [self.applied(tree[0], [arg[i % len(arg)] for arg in args]) for i in range(count)]

    def applied(self, op: str, args: list[Grid]) -> Grid:
        first, *others = args
        self.budget.spend(len(first) * len(first[0]))
        if op == "mul":
            return reduce(self.product, args)
        if op == "transpose":
            return transposed(first)
        if op == "inv":
            return self.inverse(first)
        if op == "matpow":
            return self.power(first, others[0][0][0])
        if op in ("eye", "ones"):
            size = int(middle(first[0][0]))
            return self.diagonal([_ONE] * size) if op == "eye" else [[_ONE] for _ in range(size)]
        if op == "diag":
            vector = 1 in (len(first), len(first[0]))
            return self.diagonal(flat(first)) if vector else [[row[i]] for i, row in enumerate(first)]
        if op in ("sum", "trace", "det", "norm", "norm1"):
            return [[self.summary(op, first)]]
        return self.entrywise(self.function(op, len(args)), args)

    def function(self, op: str, count: int) -> Callable[..., Real]:
        """Of one entry of each operand."""
        numbers = self.numbers
        if op == "add":
            return lambda *entries: self.total(entries)
        if op in ("hadamard", "pow"):
            return numbers.multiply if op == "hadamard" else numbers.power
        names = ["u", "v"][:count]
        formula = FUNCTIONS[op](*(("name", name) for name in names))
        return lambda *entries: numbers.at(formula, dict(zip(names, entries, strict=True)))

    def entrywise(self, function: Callable[..., Real], grids: list[Grid]) -> Grid:
        """A number stands for itself in every entry."""
        like = next((grid for grid in grids if not _is_number(grid)), grids[0])
        full = [[grid[0] * len(like[0])] * len(like) if _is_number(grid) else grid for grid in grids]
        return [list(map(function, *rows)) for rows in zip(*full, strict=True)]

    def total(self, entries: Iterable[Real]) -> Real:
        terms = list(entries)
        self.budget.spend(len(terms))
        return sum(terms[1:], terms[0]) if _are_short(terms) else self.numbers.add(terms)

    def difference(self, a: Grid, b: Grid) -> Grid:
        return self.entrywise(self.numbers.subtract, [a, b])

    def product(self, a: Grid, b: Grid) -> Grid:
        times = self.numbers.multiply
        if _is_number(a) or _is_number(b):
            self.budget.spend(len(a) * len(a[0]) * len(b) * len(b[0]))
            return self.entrywise(times, [a, b])
        columns = transposed(b)
        if _are_short(flat(a)) and _are_short(flat(b)):
            self.budget.spend(len(a) * len(b) * len(columns))
            return _exact_product(a, columns)
        return [[self.total(map(times, row, column)) for column in columns] for row in a]

    def diagonal(self, entries: list[Real]) -> Grid:
        return [[x if i == j else _ZERO for j in range(len(entries))] for i, x in enumerate(entries)]

    def summary(self, op: str, grid: Grid) -> Real:
        numbers, entries = self.numbers, flat(grid)
        if op == "det":
            rows, determinant = self.reduced(grid)
            return determinant if len(rows) == len(grid) else _ZERO
        if op == "norm":
            return numbers.power(self.total(numbers.power(x, Fraction(2)) for x in entries), Fraction(1, 2))
        if op == "norm1":
            entries = [numbers.function("abs", x) for x in entries]
        return self.total([row[i] for i, row in enumerate(grid)] if op == "trace" else entries)

    def power(self, grid: Grid, exponent: Real) -> Grid:
        if not isinstance(exponent, Fraction) or exponent.denominator != 1:
            raise Undefined
        base, result = self.inverse(grid) if exponent < 0 else grid, self.diagonal([_ONE] * len(grid))
        for bit in f"{abs(exponent.numerator):b}":
            result = self.product(result, result)
            result = self.product(result, base) if bit == "1" else result
        return result

    def inverse(self, grid: Grid) -> Grid:
        size, identity = len(grid), self.diagonal([_ONE] * len(grid))
        rows, _ = self.reduced([row + unit for row, unit in zip(grid, identity, strict=True)])
        if is_zero(rows[size - 1][size - 1]):
            raise Undefined
        return [row[size:] for row in rows]

    def reduced(self, grid: Grid) -> tuple[Grid, Real]:
        """The rows of its reduced echelon form that are not zero, and the signed product of the pivots."""
        numbers, rows, done = self.numbers, [list(row) for row in grid], 0
        product: Real = _ONE
        for column in range(len(rows[0]) if rows else 0):
            usable = [i for i in range(done, len(rows)) if not is_zero(rows[i][column])]
            if not usable:
                continue
            self.budget.spend(2 * len(rows) * len(rows[0]))
            best = max(usable, key=lambda i: magnitude(rows[i][column]))
            rows[done], rows[best] = rows[best], rows[done]
            pivot = rows[done][column]
            product = numbers.multiply(product, pivot if best == done else numbers.subtract(_ZERO, pivot))
            scale = numbers.power(pivot, Fraction(-1))
            rows[done] = lead = [numbers.multiply(scale, x) for x in rows[done]]
            for i, row in enumerate(rows):
                if i != done:
                    rows[i] = [
                        numbers.subtract(x, numbers.multiply(row[column], y))
                        for x, y in zip(row, lead, strict=True)
                    ]
            done += 1
        return rows[:done], product
