"""Decides whether two formulas in matrix letters are the same, and how two equations stand to each other."""

import itertools
import math
from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from functools import lru_cache

from nbexact._answers.matrix_sizes import SCALAR
from nbexact._answers.tree import Tree, form_of, names_in
from nbexact._kinds.formula.analysis import gap
from nbexact._kinds.formula.matrices.evaluation import Algebra, flat, is_zero, transposed
from nbexact._kinds.formula.matrices.samples import SAMPLES, Grid, Letters, sample_of
from nbexact._kinds.formula.standing import Standing
from nbexact._kinds.intervals import Budget, Exhausted, Undefined, Unsettled, holds_zero, magnitude

#: The samples on which two formulas must agree, and the fewest that will do if no more suit them both.
WANTED, FEWEST = 4, 2
#: The work allowed for one formula on one sample, in the units of `Budget`.
WORK = 50_000
#: A kink may lie between so few samples.
_KINKS = ("abs", "sign", "relu", "max", "min", "floor", "ceil", "norm1")


@lru_cache(maxsize=16384)
def standing(new: Tree, old: Tree, letters: Letters, unknown: str | None = None) -> Standing:
    """How `new` stands to `old`. Equations are solved for `unknown`, or for any letter that allows it."""
    if new == old:
        return Standing.SAME
    if form_of(new) != form_of(old):
        return Standing.OTHER
    algebra = Algebra(Budget())
    try:
        if form_of(old) == "expression":
            return _expressions(new, old, letters, algebra)
        return _relations(new, old, letters, unknown, algebra)
    except Exhausted:
        return Standing.UNDECIDED


def has_value(tree: Tree, letters: Letters) -> bool:
    """Whether it can be worked out on enough samples."""
    tree = tree if form_of(tree) == "expression" else gap(tree)
    defined = (index for index in range(SAMPLES) if _defined(tree, letters, index) is not None)
    with suppress(Exhausted):
        return len(list(itertools.islice(defined, FEWEST))) == FEWEST
    return False


@lru_cache(maxsize=8192)
def _value(tree: Tree, letters: Letters, index: int) -> Grid:
    """It is remembered, as one answer meets the references of many variants."""
    return Algebra(Budget(WORK)).value(tree, sample_of(letters, index))


def _defined(tree: Tree, letters: Letters, index: int) -> Grid | None:
    try:
        return _value(tree, letters, index)
    except (Undefined, Unsettled):
        return None


def _expressions(new: Tree, old: Tree, letters: Letters, algebra: Algebra) -> Standing:
    """They must agree wherever both are defined."""
    wanted = 6 * WANTED if _has_kink(("list", new, old)) else WANTED
    agreed = unsure = 0
    for index in range(SAMPLES):
        if (theirs := _defined(old, letters, index)) is None:
            continue
        try:
            if not _equal(algebra, _value(new, letters, index), theirs):
                return Standing.OTHER
            agreed += 1
        except Unsettled:
            unsure += 1
        except Undefined:
            continue
        if agreed == wanted:
            break
    if agreed >= max(FEWEST, unsure):
        return Standing.SAME
    return Standing.UNDECIDED if agreed or unsure else Standing.OTHER


def _has_kink(tree: Tree) -> bool:
    """The root of a square has one too."""
    if tree[0] in ("name", "number"):
        return False
    root = tree[0] == "pow" and tree[2][0] == "number" and tree[2][1].denominator > 1
    return root or tree[0] in _KINKS or any(map(_has_kink, tree[1:]))


def _equal(algebra: Algebra, a: Grid, b: Grid) -> bool:
    sizes = [(len(grid), len(grid[0])) for grid in (a, b)]
    if sizes[0] != sizes[1] and [[0]] not in (a, b):
        return False
    gaps = flat(algebra.difference(a, b))
    if not all(map(holds_zero, gaps)):
        return False
    scale = max(0, *map(magnitude, flat(b)))
    if max(map(magnitude, gaps)) > scale - 30:
        raise Unsettled
    return True


def _relations(new: Tree, old: Tree, letters: Letters, unknown: str | None, algebra: Algebra) -> Standing:
    ours, theirs = gap(new), gap(old)
    for name in [unknown] if unknown else _candidates(theirs, letters):
        if old[0] == "=" and max(degree(ours, name), degree(theirs, name)) <= 1:
            found = _linear(ours, theirs, name, letters, algebra)
            if found is not Standing.UNDECIDED:
                return found
    if new[0] == old[0] and _proportional(ours, theirs, letters, algebra, either_sign=old[0] == "="):
        return Standing.SAME
    if old[0] != "=" and _truths_differ(new, old, letters, algebra):
        return Standing.OTHER
    return Standing.UNDECIDED


def _candidates(tree: Tree, letters: Letters) -> list[str]:
    """The letters to solve for: vectors first, then numbers, then matrices."""
    names = [name for name in letters.names if name in names_in(tree) and name not in letters.sizes]
    return sorted(
        names, key=lambda name: (letters.shape(name).count("1") != 1, letters.shape(name) != SCALAR)
    )


def degree(tree: Tree, name: str) -> float:
    """As a polynomial in the entries of one letter, or infinite."""
    op = tree[0]
    if op in ("name", "number") or len(tree) == 1:
        return tree == ("name", name)
    degrees = [degree(arg, name) for arg in tree[1:]]
    if op in ("mul", "hadamard"):
        return sum(degrees)
    if op in ("add", "transpose", "trace", "diag", "sum"):
        return max(degrees)
    return math.inf if any(degrees) else 0


def _proportional(ours: Tree, theirs: Tree, letters: Letters, algebra: Algebra, either_sign: bool) -> bool:
    """Whether one side is the other times a number. Only a constant will do where both are numbers."""
    numbers, ratios = algebra.numbers, []
    for index in range(SAMPLES):
        with suppress(Undefined, Unsettled):
            a, b = (flat(_value(tree, letters, index)) for tree in (ours, theirs))
            if len(a) != len(b):
                return False
            place = max(range(len(b)), key=lambda i: magnitude(b[i]))
            if is_zero(b[place]):
                continue
            ratios.append(numbers.multiply(a[place], numbers.power(b[place], Fraction(-1))))
            ratio = ratios[0] if len(b) == 1 else ratios[-1]
            if is_zero(ratio) or not (either_sign or numbers.sign(ratio) > 0):
                return False
            if not _equal(algebra, [a], algebra.product([[ratio]], [b])):
                return False
        if len(ratios) == WANTED:
            return True
    return False


def _truths_differ(new: Tree, old: Tree, letters: Letters, algebra: Algebra) -> bool:
    for index in range(SAMPLES):
        with suppress(Undefined, Unsettled):
            signs = [
                map(algebra.numbers.sign, flat(_value(gap(tree), letters, index))) for tree in (new, old)
            ]
            ours, theirs = (all(sign < 0 for sign in each) for each in signs)
            if ours != theirs:
                return True
    return False


def _linear(ours: Tree, theirs: Tree, name: str, letters: Letters, algebra: Algebra) -> Standing:
    """Compares the solutions of two equations that are linear in one letter, by the ranks of their rows."""
    seen = []
    for index in range(SAMPLES):
        with suppress(Undefined, Unsettled):
            a, b = (_rows(tree, name, letters, index) for tree in (ours, theirs))
            if a is None and b is None:
                continue
            if a is None or b is None:
                seen.append(Standing.NARROWER if a is None else Standing.WIDER)
            elif a == b:
                seen.append(Standing.SAME)
            else:
                rank = len(algebra.reduced(a + b)[0])
                seen.append(Standing.of(within=rank == len(a), around=rank == len(b)))
        if len(seen) == WANTED or Standing.OTHER in seen:
            break
    return Standing.together(seen) if len(seen) >= FEWEST or Standing.OTHER in seen else Standing.UNDECIDED


@lru_cache(maxsize=8192)
def _rows(tree: Tree, name: str, letters: Letters, index: int) -> Grid | None:
    """The equations in reduced form, each with its constant last. None if they have no solution."""
    algebra, sample = Algebra(Budget(2 * WORK)), sample_of(letters, index)
    basis = list(_basis(sample[name], name in letters.symmetric))
    origin, *steps = algebra.values(tree, sample, name, basis)
    steps = steps or [origin] * (len(basis) - 1)
    columns = [flat(algebra.difference(step, origin)) for step in steps]
    rows, _ = algebra.reduced(transposed([*columns, flat(origin)]))
    return None if rows and all(map(is_zero, rows[-1][:-1])) else rows


def _basis(like: Grid, symmetric: bool) -> Iterator[Grid]:
    """Zero, then each matrix of that shape with a single 1, or with two that mirror each other."""
    rows, columns = range(len(like)), range(len(like[0]))
    for place in [None, *((i, j) for i in rows for j in columns if i <= j or not symmetric)]:
        ones = {place, place[::-1]} if place and symmetric else {place}
        yield [[Fraction((i, j) in ones) for j in columns] for i in rows]
