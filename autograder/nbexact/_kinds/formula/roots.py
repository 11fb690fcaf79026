"""Finds where an expression vanishes as one variable moves, which is where a formula may change its form."""

import contextlib
import itertools
import math
from collections.abc import Iterable, Iterator
from fractions import Fraction
from typing import Any, NamedTuple

import sympy
from sympy.polys.rings import ring

from nbexact._answers.tree import Tree, names_in
from nbexact._kinds.intervals import Budget, Evaluation, Point, Undefined, Unsettled, enclose, middle

MAX_DEGREE = 12
MAX_BRANCHES = 16
#: How finely an irrational root is enclosed, by algebra and by bisection.
ALGEBRA_BITS, SCAN_BITS = 380, 140

_RING, _T = ring("t", sympy.QQ)
_POWERS = (-300, -100, -30, -9, -3, -1, 1, 2, 3, 6, 9, 30, 100, 300)
_GRID = {Fraction(n) + Fraction(47, 97) for n in range(-7, 7)} | {
    sign * Fraction(101, 97) * Fraction(10) ** n for n in _POWERS for sign in (1, -1)
}
#: Grid points added where a root cannot be ruled out between two others.
EXTRA_POINTS = 40


class Root(NamedTuple):
    low: Fraction
    high: Fraction


class _NotRational(Exception):
    pass


class Slice:
    """The points that differ from `base` in one variable only."""

    def __init__(self, base: Point, name: str, budget: Budget, scan_bits: int) -> None:
        self.base, self.name, self.budget, self.scan_bits = base, name, budget, scan_bits
        #: Roots closer than this many bits may have been taken for one.
        self.resolution = math.inf
        self._inexact = False

    def roots(self, trees: Iterable[Tree]) -> list[Root]:
        """In order. Of several enclosures that overlap, the narrowest stands for all."""
        found: list[Root] = []
        others = []
        for tree in trees:
            try:
                found += self._by_algebra(tree)
            except _NotRational:
                others.append(tree)
        for tree in others:
            found += self._by_scanning(tree, found)
        kept: list[Root] = []
        for root in sorted(set(found), key=lambda root: (root.high - root.low, root)):
            self.budget.spend(len(kept))
            if all(root.high < other.low or other.high < root.low for other in kept):
                kept.append(root)
        return sorted(kept)

    def _by_algebra(self, tree: Tree) -> list[Root]:
        self._inexact = False
        roots = [root for pair in self._branches(tree) for part in pair for root in self._solve(part)]
        if self._inexact:
            margins = [(abs(root.low) + Fraction(1, 2**200)) / 2**ALGEBRA_BITS for root in roots]
            roots = [Root(root.low - m, root.high + m) for root, m in zip(roots, margins, strict=True)]
        if any(root.low != root.high for root in roots):
            self.resolution = min(self.resolution, ALGEBRA_BITS)
        return roots

    def _solve(self, polynomial: Any) -> list[Root]:
        if polynomial.degree() < 1:
            return []
        coefficients = polynomial.to_dense()
        if len(coefficients) == 2:
            return [Root(*[_fraction(-coefficients[1] / coefficients[0])] * 2)]
        self.budget.spend(len(coefficients) ** 2 * (100 + _bits(polynomial)) / 2)
        whole = sympy.Poly(coefficients, sympy.Dummy(), domain=sympy.QQ)
        intervals = whole.intervals(eps=sympy.Rational(1, 2**ALGEBRA_BITS), fast=True)
        return [Root(_fraction(low), _fraction(high)) for (low, high), _ in intervals]

    def _branches(self, tree: Tree) -> list[tuple[Any, Any]]:
        """Quotients of polynomials, one of which equals the tree at each point of the line."""
        op = tree[0]
        self.budget.spend(5)
        if self.name not in names_in(tree):
            try:
                value = Evaluation(self.base, 2 * ALGEBRA_BITS + 40, self.budget).value(tree)
            except (Undefined, Unsettled):
                return []
            self._inexact |= not isinstance(value, Fraction)
            return [(_RING(sympy.QQ(*middle(value).as_integer_ratio())), _RING.one)]
        if op == "name":
            return [(_T, _RING.one)]
        if op in ("max", "min", "cases"):
            return self._bounded(
                pair for arg in tree[1 :: 1 + (op == "cases")] for pair in self._branches(arg)
            )
        if op == "abs":
            return self._bounded((sign * p, q) for p, q in self._branches(tree[1]) for sign in (1, -1))
        if op == "pow" and tree[2][0] == "number" and tree[2][1] in range(-MAX_DEGREE, MAX_DEGREE + 1):
            n = int(tree[2][1])
            pairs = [(p, q) if n > 0 else (q, p) for p, q in self._branches(tree[1]) if p]
            return self._bounded((p ** abs(n), q ** abs(n)) for p, q in pairs)
        if op not in ("add", "mul"):
            raise _NotRational
        total = self._branches(tree[1])
        for arg in tree[2:]:
            total = self._bounded(
                (p * r, q * s) if op == "mul" else (p + r, q) if q == s else (p * s + r * q, q * s)
                for (p, q), (r, s) in itertools.product(total, self._branches(arg))
            )
        return total

    def _bounded(self, pairs: Iterable[tuple[Any, Any]]) -> list[tuple[Any, Any]]:
        kept = list(itertools.islice(pairs, MAX_BRANCHES + 1))
        self.budget.spend(sum(len(p) * (2 + _bits(p) / 100) for pair in kept for p in pair))
        if len(kept) > MAX_BRANCHES or any(
            p.degree() > MAX_DEGREE or _bits(p) > 6000 for pair in kept for p in pair
        ):
            raise _NotRational
        return kept

    def _by_scanning(self, tree: Tree, known: list[Root]) -> Iterator[Root]:
        """Changes of sign on a grid, which is finer around known roots and where the tree nears zero."""
        self.resolution = min(self.resolution, self.scan_bits)
        steps = [sign * Fraction(1, 10**n) for n in (0, 3, 12) for sign in (1, -1)]
        grid = {*_GRID, *(Fraction(round(r.low * 2**60), 2**60) + s for r in known[:8] for s in steps)}
        signs = [(x, sign) for x in sorted(grid) if (sign := self._sign(tree, x, x, 80))]
        cells = sorted(itertools.pairwise(signs), key=lambda cell: -abs(cell[0][0] + cell[1][0]))
        changes = [(low, high, sign) for (low, sign), (high, other) in cells if sign != other]
        level = [(low, high, sign, 0) for (low, sign), (high, other) in cells if sign == other]
        level = [cell for cell in level if not -1e-8 < cell[0] < cell[1] < 1e-8]
        extra = EXTRA_POINTS
        while level and extra:
            low, high, sign, depth = level.pop()
            if depth < 12 and not self._sign(tree, low, high, 80):
                extra, half = extra - 1, _between(low, high)
                if (side := self._sign(tree, half, half, 80)) == -sign:
                    changes += [(low, half, sign), (half, high, -sign)]
                elif side:
                    level += [(low, half, sign, depth + 1), (half, high, sign, depth + 1)]
        for low, high, sign in sorted(changes, key=lambda change: abs(change[0] + change[1]))[:6]:
            yield self._bisect(tree, low, high, sign)

    def _bisect(self, tree: Tree, low: Fraction, high: Fraction, sign: int) -> Root:
        for _ in range(self.scan_bits + 12):
            half = _between(low, high)
            if not (side := self._sign(tree, half, half, 2 * self.scan_bits + 80)):
                return Root(half, half)
            low, high = (half, high) if side == sign else (low, half)
        return Root(low, high)

    def _sign(self, tree: Tree, low: Fraction, high: Fraction, bits: int) -> int | None:
        """The one sign that the tree has from low to high, if that can be shown."""
        work = Evaluation({**self.base, self.name: enclose(low, high, bits)}, bits, self.budget)
        with contextlib.suppress(Undefined, Unsettled):
            return work.sign(work.value(tree))
        return None


def _between(low: Fraction, high: Fraction) -> Fraction:
    """Halfway, on a logarithmic scale where the two differ greatly."""
    if low < 0 < high:
        return Fraction(0)
    ratio = high / low if low and high else Fraction(1)
    doublings = ratio.numerator.bit_length() - ratio.denominator.bit_length()
    return low * Fraction(2) ** (doublings // 2) if abs(doublings) > 3 else (low + high) / 2


def _fraction(number: Any) -> Fraction:
    return Fraction(int(number.numerator), int(number.denominator))


def _bits(polynomial: Any) -> int:
    return max((int(abs(c.numerator) + c.denominator).bit_length() for c in polynomial.values()), default=0)
