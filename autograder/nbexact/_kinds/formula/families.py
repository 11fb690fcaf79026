"""Compares formulas up to a constant, and families of functions with several free constants."""

import itertools
import random
from collections.abc import Callable, Sequence
from contextlib import suppress
from fractions import Fraction
from typing import Any

import mpmath

from nbexact._answers.tree import LEAVES, Tree, has_float, names_in, nodes
from nbexact._catalogue import say
from nbexact._kinds.formula.analysis import gap, substitute
from nbexact._kinds.formula.equivalence import ENOUGH, Variables
from nbexact._kinds.formula.points import ordinary_points
from nbexact._kinds.intervals import (
    FIRST_BITS,
    Budget,
    Evaluation,
    Exhausted,
    Undefined,
    Unsettled,
    equal_at,
    magnitude,
    middle,
)
from nbexact._kinds.verdict import CORRECT, UNDECIDED, Outcome, Verdict

NOT_BY_A_CONSTANT = Verdict(Outcome.WRONG, 0.0, say("kinds.not_by_a_constant"))
TOO_FEW = Verdict(Outcome.WRONG, 0.0, say("kinds.too_few_solutions"))
OTHER_FAMILY = Verdict(Outcome.WRONG, 0.0, say("kinds.other_family"))
MAX_CONSTANTS = 12
BITS = 1200
#: A context of our own, as the precision of mpmath's is global.
_PRECISE = mpmath.mp.clone()
_PRECISE.prec = BITS


def constants_of(trees: Sequence[Tree], variables: Variables) -> list[str]:
    return sorted(names_in(("list", *trees)) - {variable.name for variable in variables})


def _settings(constants: Sequence[str], count: int) -> list[dict[str, Fraction]]:
    """Unrelated values for the constants. They are positive, for the sake of ln(Cx)."""
    rng = random.Random(3)
    return [{name: Fraction(rng.randint(300, 3000), 1009) for name in constants} for _ in range(count)]


def up_to_a_constant(
    answer: Tree, target: Tree, variables: Variables, judge: Callable[[Tree, Tree, Variables], Verdict]
) -> Verdict:
    """Both must rise by the same from one point to any other, whatever their constants are."""
    answer, target = (substitute(x, _settings(constants_of([x], variables), 1)[0]) for x in (answer, target))

    def rises(point: dict[str, Fraction]) -> list[Tree]:
        return [gap(("=", tree, substitute(tree, point))) for tree in (answer, target)]

    # A real formula is tried only where it is real, though ln(x - 4) has a real part everywhere.
    parts: list[Tree] = [answer, target]
    if ("i",) in nodes(("list", *parts)):
        parts = list(itertools.product(("re", "im"), parts))
    budget, anchors, locally = Budget(), [], []
    try:
        for point in ordinary_points(variables):
            near = {
                v.name: point[v.name] + Fraction(1, 1 if v.integer else 997 + 13 * i)
                for i, v in enumerate(variables)
            }
            with suppress(Undefined, Unsettled):
                for part in parts:
                    Evaluation(point, FIRST_BITS, budget).value(part)
                ours, theirs = rises(point)
                locally.append(all(equal_at((p, ours), (p, theirs), near, budget) for p in ("re", "im")))
                anchors.append(point)
            if len(anchors) == 12 or False in locally:
                break
    except Exhausted:
        return UNDECIDED
    if len(anchors) < ENOUGH and (wider := _with_absolute_logarithms(target)) != target:
        return up_to_a_constant(answer, wider, variables, judge)
    if not anchors:
        return UNDECIDED
    ours, theirs = rises(anchors[0])
    if (verdict := judge(ours, theirs, variables)).outcome is not Outcome.WRONG:
        return verdict
    # -atan(1/x) is atan(x) plus a constant on each side of zero: that is for a person to weigh.
    return UNDECIDED if all(locally) and len(locally) >= ENOUGH else NOT_BY_A_CONSTANT


def _with_absolute_logarithms(tree: Tree) -> Tree:
    """ln|x - 40| for ln(x - 40), which is defined at none of the points."""
    if tree[0] in LEAVES:
        return tree
    args = tuple(map(_with_absolute_logarithms, tree[1:]))
    return ("log", ("abs", *args)) if tree[0] == "log" and args[0][0] != "abs" else (tree[0], *args)


class _Samples:
    """Members of some families, each as its values at the points where all of them are defined."""

    def __init__(self, families: Sequence[Sequence[Tree]], variables: Variables, complex: bool) -> None:
        self.budget, self.complex = Budget(1_500_000), complex
        constants = [constants_of(family, variables) for family in families]
        if max(map(len, constants)) > MAX_CONSTANTS:
            raise Exhausted
        members = []
        for place, names in enumerate(constants):
            first, *others = _settings(names, len(names) + 2)
            # In a linear family, the last member is halfway between the first two.
            halfway = {name: (first[name] + others[0][name]) / 2 for name in names}
            members += [(place, setting) for setting in (first, *others, halfway)]
        rows: list[list[Any]] = []
        wanted = sum(map(len, constants)) + 10
        for point in ordinary_points(variables):
            for entry in range(len(families[0])) if len(rows) < wanted * len(families[0]) else ():
                with suppress(Undefined, Unsettled):
                    row = [self._value(families[i][entry], point | setting) for i, setting in members]
                    rows.append([x / (max(map(abs, row)) or 1) for x in row])
        if len(rows) < wanted - 6:
            raise Unsettled
        self.families = [
            [[row[i] for row in rows] for i, member in enumerate(members) if member[0] == place]
            for place in range(len(families))
        ]
        floats = any(has_float(tree) for family in families for tree in family)
        self.noise = _PRECISE.mpf(2) ** (-33 if floats else -BITS // 3)

    def _value(self, tree: Tree, point: dict[str, Fraction]) -> Any:
        work = Evaluation(point, BITS, self.budget)
        parts = work.complex(tree) if self.complex else [work.value(tree)]
        if any(BITS < abs(magnitude(part)) < float("inf") and middle(part) for part in parts):
            raise Unsettled
        return _PRECISE.mpc(*(_PRECISE.mpf(x.numerator) / x.denominator for x in map(middle, parts)))

    def dimension(self, members: list[list[Any]]) -> int:
        """Of the least flat that holds them all, by Gram and Schmidt's method."""
        basis: list[list[Any]] = []
        for member in members[1:]:
            rest = [x - y for x, y in zip(member, members[0], strict=True)]
            for unit in basis:
                self.budget.spend(10 * len(unit))
                share = _PRECISE.fdot(rest, unit, conjugate=True)
                rest = [x - share * y for x, y in zip(rest, unit, strict=True)]
            if (length := _PRECISE.norm(rest)) > self.noise:
                basis.append([x / length for x in rest])
        return len(basis)

    def is_linear(self, members: list[list[Any]]) -> bool:
        return all(
            abs(a + b - 2 * c) <= self.noise for a, b, c in zip(*members[:2], members[-1], strict=True)
        )


def is_linear(family: Sequence[Tree], variables: Variables, complex: bool) -> bool:
    """False only where it can be shown not to be."""
    with suppress(Unsettled, Exhausted):
        samples = _Samples([family], variables, complex)
        return samples.is_linear(samples.families[0])
    return True


def same_family(
    answer: Sequence[Tree], target: Sequence[Tree], variables: Variables, complex: bool
) -> Verdict:
    """The entries of a vector share their constants."""
    try:
        samples = _Samples([answer, target], variables, complex)
        ours, theirs = samples.families
        if samples.dimension(theirs + ours) > (dimension := samples.dimension(theirs)):
            return OTHER_FAMILY
        if min(samples.dimension(ours), len(constants_of(answer, variables))) < dimension:
            return TOO_FEW
    except (Unsettled, Exhausted):
        return UNDECIDED
    # A cos(x + B) reaches every solution, but e^(x + C) reaches only the positive ones.
    return CORRECT if samples.is_linear(ours) else UNDECIDED
