"""Decides whether two formulas are the same.

Expressions are compared at seeded points, and on each side of every place where either may change
its form. Equations and inequalities are compared as sets of solutions, along lines that cross them.
"""

import contextlib
import itertools
import math
from collections.abc import Iterable, Iterator
from fractions import Fraction

from nbexact._answers.tree import Tree, form_of, has_float, names_in, nodes
from nbexact._catalogue import say
from nbexact._kinds.doubt import in_doubt
from nbexact._kinds.formula.analysis import breaks, canonical, gap, is_smooth, substitute, without_infinity
from nbexact._kinds.formula.points import Points, Variable, ordinary_points, special_points
from nbexact._kinds.formula.roots import SCAN_BITS, Root, Slice
from nbexact._kinds.formula.systems import same_solutions
from nbexact._kinds.intervals import (
    FIRST_BITS,
    MAX_BITS,
    Budget,
    Evaluation,
    Exhausted,
    Point,
    Undefined,
    Unsettled,
    enclose,
    equal_at,
    middle,
)
from nbexact._kinds.tolerance import EXACT_WANTED
from nbexact._kinds.verdict import CORRECT, UNDECIDED, Outcome, Verdict

NOT_EQUAL = Verdict(Outcome.WRONG, 0.0, say("kinds.not_equal"))
BOUNDARY = Verdict(Outcome.WRONG, 0.0, say("kinds.boundary"))
#: Points of agreement below which nothing is accepted.
ENOUGH = 4
#: Whoever writes one of these has thought of negative values.
_OF_SIGNS = ("abs", "sign", "max", "min", "cases")

Variables = tuple[Variable, ...]


def judge(answer: Tree, target: Tree, variables: Variables) -> Verdict:
    if (form_of(answer) == "expression") != (form_of(target) == "expression"):
        return NOT_EQUAL
    if canonical(answer) == canonical(target):
        return CORRECT
    signs_stated = any(variable.positive for variable in variables)
    used = names_in(answer) | names_in(target)
    variables = tuple(variable for variable in variables if variable.name in used)
    try:
        if form_of(target) == "expression":
            return _with_any_signs(answer, target, variables, signs_stated)
        for values in _solved_alike(answer, target):
            if (verdict := _with_any_signs(*values, variables, signs_stated)).outcome is not Outcome.WRONG:
                return verdict
        if form_of(answer) == form_of(target) == "equation" and _is_system(("list", answer, target)):
            return _systems(answer, target, variables, Budget())
        return _relations(without_infinity(answer), without_infinity(target), variables, Budget())
    except Exhausted:
        return UNDECIDED


def judge_complex(answer: Tree, target: Tree, variables: Variables) -> Verdict:
    """For expressions, whose real and imaginary parts must each agree."""
    verdicts = [judge((part, answer), (part, target), variables) for part in ("re", "im")]
    return NOT_EQUAL if NOT_EQUAL in verdicts else worst(verdicts)


def worst(verdicts: Iterable[Verdict]) -> Verdict:
    """The first that is wrong, or else one that is undecided."""
    doubt = CORRECT
    for verdict in verdicts:
        if verdict.outcome is Outcome.WRONG:
            return verdict
        doubt = doubt if verdict else verdict
    return doubt


def _solved_alike(answer: Tree, target: Tree) -> Iterator[tuple[Tree, Tree]]:
    """The formulas that two equations give for one unknown, which are compared as expressions are."""
    if answer[0] == target[0] == "=":
        for (x, ours), (y, theirs) in itertools.product(
            *(itertools.permutations(e[1:]) for e in (answer, target))
        ):
            names = names_in(ours) | names_in(theirs)
            if x == y and x[0] == "name" and names and x[1] not in names:
                yield ours, theirs


def _with_any_signs(answer: Tree, target: Tree, variables: Variables, signs_stated: bool) -> Verdict:
    """Unless the author or the student has thought of signs, both may take the variables to be positive."""
    verdict = _expressions(answer, target, variables, Budget())
    if verdict and _differ_at_nested_powers(answer, target, variables):
        verdict = NOT_EQUAL
    both = ("list", answer, target)
    if verdict is not NOT_EQUAL or signs_stated or any(node[0] in _OF_SIGNS for node in nodes(both)):
        return verdict
    if is_smooth(answer, variables) and is_smooth(target, variables):
        return verdict
    positive = tuple(variable._replace(positive=True) for variable in variables)
    return in_doubt("positive") if _expressions(answer, target, positive, Budget()) else verdict


def _differ_at_nested_powers(answer: Tree, target: Tree, variables: Variables) -> bool:
    """(p^q)^r is not p^(qr) where p is negative, q is 2 and r is 1/2, which no ordinary point has."""
    nested = (node for node in nodes(("list", answer, target)) if node[0] == "pow" and node[1][0] == "pow")
    for _, (_, base, inner), outer in itertools.islice(nested, 10):
        if not (names_in(inner) and names_in(outer)):
            continue
        values = dict.fromkeys(names_in(base), Fraction(-3))
        values |= dict.fromkeys(names_in(inner), Fraction(2)) | dict.fromkeys(names_in(outer), Fraction(1, 2))
        point = ordinary_points(variables)[0] | values
        with contextlib.suppress(Undefined):
            allowed = all(variable.allows(point[variable.name]) for variable in variables)
            if allowed and equal_at(answer, target, point, Budget()) is False:
                return True
    return False


def _expressions(answer: Tree, target: Tree, variables: Variables, budget: Budget) -> Verdict:
    smooth = is_smooth(answer, variables) and is_smooth(target, variables)
    ordinary, special = ordinary_points(variables), special_points(variables)
    # Analytic functions that agree at a few unrelated points agree everywhere.
    stages: list[Iterable[Point]] = [ordinary[:8], special[:3]] if smooth else [ordinary, special]
    crossings = (
        {**line.base, line.name: x}
        for line, variable, roots in _lines([answer, target], variables, 0 if smooth else 3, budget, 48)
        for x in _stops(variable, roots)
        if isinstance(x, Fraction)
    )
    tallies = []
    for stage in [*stages, crossings]:
        agreed = unsure = lacking = 0
        for point in stage:
            try:
                equal = equal_at(answer, target, point, budget)
            except Undefined:
                lacking += _is_defined(target, point, budget)
                continue
            if equal is False:
                return EXACT_WANTED if _only_rounded(answer, target, ordinary[:8], budget) else NOT_EQUAL
            agreed, unsure = agreed + bool(equal), unsure + (not equal)
        tallies.append((agreed, unsure, lacking))
    agreed, unsure, lacking = tallies[0]
    if agreed and lacking and any(node[0] == "abs" for node in nodes(target)):
        # A reference with an absolute value, such as ln|x|, is meant for negative values too.
        return in_doubt("domain")
    if agreed + unsure + lacking >= ENOUGH:
        # log(x) + log(y) + log(z) has a quarter of the domain of log(xyz), and is accepted.
        if agreed >= max(ENOUGH, lacking / 5, unsure):
            return CORRECT
    else:  # The target's own domain is narrow.
        agreed, unsure, lacking = map(sum, zip(*tallies, strict=True))
        if agreed >= max(ENOUGH, lacking, unsure):
            return CORRECT
    return NOT_EQUAL if lacking and not any(tally[0] or tally[1] for tally in tallies) else UNDECIDED


def _is_defined(tree: Tree, point: Point, budget: Budget) -> bool:
    try:
        Evaluation(point, FIRST_BITS, budget).value(tree)
    except (Undefined, Unsettled):
        return False
    return True


def _only_rounded(answer: Tree, target: Tree, points: Points, budget: Budget) -> bool:
    """Whether the answer is everywhere near the target without being equal, as 0.333x is to x/3."""
    errors = []
    for point in points:
        work = Evaluation(point, 100, budget)
        with contextlib.suppress(Undefined, Unsettled, ZeroDivisionError):
            errors.append(abs(middle(work.value(answer)) / middle(work.value(target)) - 1))
            if errors[-1] > Fraction(1, 50):
                return False
    return bool(errors) and min(errors) > 1e-13


def nearly_proportional(answer: Tree, target: Tree, variables: Variables) -> bool:
    """Whether one equation is within 2% of a multiple of the other, at most points."""
    ratios: list[Fraction] = []
    for point in ordinary_points(variables)[:12] if answer[0] == target[0] == "=" else ():
        with contextlib.suppress(Undefined, Unsettled, Exhausted, ZeroDivisionError):
            work = Evaluation(point, 100, Budget())
            ratios.append(middle(work.value(gap(answer))) / middle(work.value(gap(target))))
    usual = sorted(ratios)[len(ratios) // 2] if ratios else Fraction(0)
    return sum(50 * abs(ratio - usual) < abs(usual) for ratio in ratios) >= 10


def _lines(
    trees: list[Tree], variables: Variables, count: int, budget: Budget, scan_bits: int
) -> Iterator[tuple[Slice, Variable, list[Root]]]:
    found = list(dict.fromkeys(part for tree in trees for part in breaks(tree, variables))) if count else []
    bases = ordinary_points(variables)[: count if len(variables) > 1 else min(count, 1)]
    for base, variable in itertools.product(bases, variables):
        line = Slice(base, variable.name, budget, scan_bits)
        yield line, variable, line.roots(tree for tree in found if variable.name in names_in(tree))


def _stops(variable: Variable, roots: list[Root]) -> Iterator[Fraction | Root]:
    """Two values in each stretch between roots, then the roots themselves."""
    if variable.integer:
        near = {Fraction(math.floor(root.low) + step) for root in roots for step in (-1, 0, 1, 2)}
        yield from filter(variable.allows, sorted(near))
        return
    inside = [root for root in roots if root.low > 0 or not variable.positive]
    if not inside:
        return
    first, last = inside[0].low, inside[-1].high
    ends = [Fraction(0) if variable.positive else first - 1 - abs(first), *itertools.chain(*inside)]
    ends.append(last + 1 + abs(last))
    for low, high in zip(ends[::2], ends[1::2], strict=True):
        step = Fraction(2) ** (
            math.floor(math.log2((high - low).numerator) - math.log2((high - low).denominator)) - 12
        )
        yield from (
            round((low + (high - low) * share) / step) * step for share in (Fraction(1, 97), Fraction(5, 7))
        )
    yield from (root.low if root.low == root.high else root for root in inside)


def _is_system(tree: Tree) -> bool:
    return len(names_in(tree)) > 1 and any(node[0] == "and" for node in nodes(tree))


def _systems(answer: Tree, target: Tree, variables: Variables, budget: Budget) -> Verdict:
    if (same := same_solutions(answer, target, variables, budget)) is not None:
        return CORRECT if same else NOT_EQUAL
    if answer[0] == target[0] and all(
        any(_proportional(one, other, variables, budget) for other in theirs[1:])
        for ours, theirs in ((answer, target), (target, answer))
        for one in ours[1:]
    ):
        return CORRECT
    return NOT_EQUAL if _relations(answer, target, variables, budget) is NOT_EQUAL else UNDECIDED


def _differ_at_even_powers(answer: Tree, target: Tree, variables: Variables, budget: Budget) -> bool:
    """A negative number has a power only where the exponent is whole, which no ordinary point makes it."""
    powers = [node for node in nodes(("list", answer, target)) if node[0] == "pow" and names_in(node[1])]
    exponents = {name: Fraction(2) for node in powers for name in names_in(node[2])}
    found = [part for tree in (answer, target) for part in breaks(tree, variables)] if exponents else []
    others = [variable for variable in variables if exponents and variable.name not in exponents]
    for base, variable in itertools.product(ordinary_points(variables)[3:4], others):
        far = {name: 40 * x for name, x in base.items()} | exponents
        roots = Slice(far, variable.name, budget, 48).roots(x for x in found if variable.name in names_in(x))
        for point in ({**far, variable.name: x} for x in _stops(variable, roots) if isinstance(x, Fraction)):
            with contextlib.suppress(Unsettled):
                if _holds(answer, point, budget) != _holds(target, point, budget):
                    return True
    return False


def _relations(answer: Tree, target: Tree, variables: Variables, budget: Budget) -> Verdict:
    sides = [side for tree in (answer, target) for side in tree[1:]]
    simple = all(is_smooth(side, variables) for side in sides) or any(map(has_float, sides))
    if simple and _proportional(answer, target, variables, budget):
        return CORRECT
    seen, differs_on_boundary, unsure = set(), False, False
    resolution = math.inf

    def points() -> Iterator[tuple[Point, bool]]:
        nonlocal resolution
        yield from ((point, False) for point in ordinary_points(variables)[:12])
        for line, variable, roots in _lines([answer, target], variables, 4, budget, SCAN_BITS):
            resolution = min(resolution, line.resolution)
            for x in _stops(variable, roots):
                at = enclose(*x, 4 * FIRST_BITS) if isinstance(x, Root) else x
                yield {**line.base, line.name: at}, isinstance(x, Root) or Root(x, x) in roots

    for point, on_boundary in points():
        try:
            ours, theirs = (_holds(tree, point, budget) for tree in (answer, target))
        except Unsettled:
            unsure = True
            continue
        if ours != theirs and not (on_boundary and form_of(target) == "inequality"):
            return NOT_EQUAL
        differs_on_boundary |= ours != theirs
        seen.add(theirs)
    if differs_on_boundary:
        return BOUNDARY
    if len(seen) == 2 and not unsure and _spread([answer, target], variables, budget) < resolution - 36:
        return UNDECIDED if _differ_at_even_powers(answer, target, variables, budget) else CORRECT
    return CORRECT if _proportional(answer, target, variables, budget) else UNDECIDED


def _holds(tree: Tree, point: Point, budget: Budget) -> bool:
    work = Evaluation(point, FIRST_BITS, budget)
    try:
        return work.truth(tree)
    except Unsettled:
        on_root = not all(isinstance(x, Fraction) for x in point.values())
        if work.bits_needed > MAX_BITS and not on_root:
            raise
    bits = min(MAX_BITS, max(2 * FIRST_BITS, work.bits_needed))
    return Evaluation(point, int(bits), budget, settle=True).truth(tree)


def _spread(trees: list[Tree], variables: Variables, budget: Budget) -> float:
    """How small, in bits, a term of the relations is beside the others."""
    spreads = []
    for point in ordinary_points(variables)[:3]:
        work = Evaluation(point, FIRST_BITS, budget)
        for part in (part for tree in trees for part in breaks(tree, variables)):
            with contextlib.suppress(Undefined, Unsettled):
                work.value(part)
        spreads.append(work.spread)
    return min(spreads)


def _proportional(answer: Tree, target: Tree, variables: Variables, budget: Budget) -> bool:
    """Whether one relation is the other times a constant, which must be positive for an inequality."""
    if answer[0] != target[0] or answer[0] in ("and", "or", "true"):
        return False
    ours, theirs = gap(answer), gap(target)
    for point in ordinary_points(variables):
        work = Evaluation(point, FIRST_BITS, budget)
        with contextlib.suppress(Undefined, Unsettled):
            if sign := work.sign(work.value(ours)) * work.sign(work.value(theirs)):
                left, right = (
                    ("mul", ours, substitute(theirs, point)),
                    ("mul", theirs, substitute(ours, point)),
                )
                return (sign > 0 or "<" not in answer[0]) and bool(
                    _expressions(left, right, variables, budget)
                )
    return False
