"""Compares systems of equations, whose solutions are too few for any line to meet by chance."""

import itertools
import math
from contextlib import suppress
from fractions import Fraction

from nbexact._answers.tree import Tree, has_float, names_in, nodes
from nbexact._kinds.formula.analysis import gap, substitute
from nbexact._kinds.formula.points import Variable
from nbexact._kinds.intervals import Budget, Exhausted, Undefined, Unsettled, approximate

MAX_CASES = 64
#: The coefficient of each variable in a linear equation, then its constant.
_Row = list[Fraction]


def same_solutions(a: Tree, b: Tree, variables: tuple[Variable, ...], budget: Budget) -> bool | None:
    """Decided where both are linear, or where a point that solves one fails the other. Otherwise None."""
    solver = _Solver(variables, budget, Fraction(1, 10**12 if has_float(("list", a, b)) else 10**40))
    with suppress(Undefined, Unsettled):
        ours, theirs = solver.flats(a), solver.flats(b)
        for flats, other in ((ours, b), (theirs, a)):
            points = (point for rows in flats or () for point in solver.points(rows))
            if not all(solver.holds(other, point) for point in points):
                return False
        if ours is not None and theirs is not None:
            return (solver.covers(ours, theirs) and solver.covers(theirs, ours)) or None
    return None


def holds_at_the_solution(line: Tree, system: Tree, variables: tuple[Variable, ...]) -> bool | None:
    """Whether equations hold at the one solution of a linear system. None if it has several, or none."""
    variables = tuple(variable for variable in variables if variable.name in names_in(("list", line, system)))
    solver = _Solver(
        variables, Budget(), Fraction(1, 10**12 if has_float(("list", line, system)) else 10**40)
    )
    with suppress(Undefined, Unsettled, Exhausted):
        flats = solver.flats(system) or []
        if len(flats) == 1 and len(flats[0]) == len(variables):
            return solver.holds(line, solver.points(flats[0])[0])
    return None


def _cases(tree: Tree) -> list[list[Tree]]:
    """Lists of equations, of which one list must hold."""
    if tree[0] == "=":
        return [[tree]]
    parts = [_cases(part) for part in tree[1:]]
    counts = list(map(len, parts))
    if (sum(counts) if tree[0] == "or" else math.prod(counts)) > MAX_CASES:
        raise Unsettled
    if tree[0] == "or":
        return [case for part in parts for case in part]
    return [[equation for case in choice for equation in case] for choice in itertools.product(*parts)]


def _is_linear(tree: Tree) -> bool:
    for node in nodes(tree):
        varying = 0 if node[0] in ("add", "name", "number") else sum(bool(names_in(x)) for x in node[1:])
        if varying > (node[0] == "mul"):
            return False
    return True


class _Solver:
    def __init__(self, variables: tuple[Variable, ...], budget: Budget, noise: Fraction) -> None:
        self.variables, self.budget, self.noise = variables, budget, noise

    def less(self, x: Fraction, y: Fraction) -> Fraction:
        """A difference, or zero where it is only what is left of working out a root or reading a float."""
        self.budget.spend(3 + (x.denominator.bit_length() + y.denominator.bit_length()) / 100)
        return Fraction(0) if abs(x - y) <= self.noise * abs(x) else x - y

    def value(self, tree: Tree, point: dict[str, Fraction]) -> Fraction:
        return approximate(substitute(tree, point), self.budget)

    def holds(self, tree: Tree, point: dict[str, Fraction]) -> bool:
        if tree[0] != "=":
            return (all if tree[0] == "and" else any)(self.holds(part, point) for part in tree[1:])
        try:
            left, right = (self.value(side, point) for side in tree[1:])
        except Undefined:
            return False
        return abs(left - right) <= 1000 * self.noise * (1 + abs(left) + sum(map(abs, point.values())))

    def flats(self, tree: Tree) -> list[list[_Row]] | None:
        """Each case that has solutions, in reduced form. None unless all are linear."""
        cases = [list(map(gap, case)) for case in _cases(tree)]
        if not all(_is_linear(each) for case in cases for each in case):
            return None
        reduced = (self.reduced(list(map(self.row, case))) for case in cases)
        return [rows for rows in reduced if all(any(row[:-1]) for row in rows) and self.allowed(rows)]

    def row(self, tree: Tree) -> _Row:
        origin = {variable.name: Fraction(0) for variable in self.variables}
        constant = self.value(tree, origin)
        return [*(self.less(self.value(tree, origin | {x: Fraction(1)}), constant) for x in origin), constant]

    def reduced(self, rows: list[_Row]) -> list[_Row]:
        done: list[_Row] = []
        for column in range(len(self.variables) + 1):
            if pivot := next((row for row in rows if row[column]), None):
                pivot = [x / pivot[column] for x in pivot]
                done, rows = (
                    [[self.less(x, row[column] * y) for x, y in zip(row, pivot, strict=True)] for row in some]
                    for some in (done, rows)
                )
                done.append(pivot)
        return done

    def allowed(self, rows: list[_Row]) -> bool:
        return len(rows) < len(self.variables) or bool(self.points(rows))

    def points(self, rows: list[_Row]) -> list[dict[str, Fraction]]:
        """A few solutions, among the values that the variables may take."""
        found = []
        for start in (2, 60, -7)[: 1 if len(rows) == len(self.variables) else 3]:
            xs = [Fraction(start * (place + 3) ** 3 + 1) for place in range(len(self.variables))]
            for row in rows:
                lead = row.index(Fraction(1))
                xs[lead] = -sum((row[i] * xs[i] for i in range(lead + 1, len(xs))), row[-1])
            if all(map(Variable.allows, self.variables, xs)):
                found.append({variable.name: x for variable, x in zip(self.variables, xs, strict=True)})
        return found

    def covers(self, wide: list[list[_Row]], narrow: list[list[_Row]]) -> bool:
        return all(any(len(self.reduced(rows + more)) == len(rows) for more in wide) for rows in narrow)
