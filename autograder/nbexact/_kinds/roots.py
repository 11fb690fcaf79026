"""Finds where an expression vanishes as one variable moves, which is where a formula may change its form."""

import contextlib
import itertools
import math
from collections.abc import Iterable, Iterator
from fractions import Fraction
from typing import Any, NamedTuple

import sympy
from sympy.polys.rings import ring

from nbexact._kinds.intervals import Budget, Evaluation, Point, Undefined, Unknown, middle
from nbexact._plain.tree import Tree

MAX_DEGREE = 12
MAX_BRANCHES = 16
#: How finely an irrational root is enclosed, by algebra and by bisection.
ALGEBRA_BITS, SCAN_BITS = 380, 140

_RING, _T = ring("t", sympy.QQ)
_GRID = sorted(
    {Fraction(2 * n + 1, 3) + Fraction(1, 97) for n in range(-12, 12)}
    | {
        sign * Fraction(101, 97) * Fraction(10) ** n
        for n in (-9, -6, -3, -2, -1, 1, 2, 3, 6, 9)
        for sign in (1, -1)
    }
)


class Root(NamedTuple):
    low: Fraction
    high: Fraction


class _NotRational(Exception):
    pass


def names_in(tree: Tree) -> set[str]:
    if tree[0] in ("name", "number"):
        return {tree[1]} if tree[0] == "name" else set()
    return set().union(*map(names_in, tree[1:]))


class Line:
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
            except (Undefined, Unknown):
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
        """Changes of sign on a grid, which is finer around the roots already known."""
        steps = [sign * Fraction(1, 10**n) for n in (0, 3, 12) for sign in (1, -1)]
        grid = sorted(
            {*_GRID, *(Fraction(round(r.low * 2**60), 2**60) + s for r in known[:8] for s in steps)}
        )
        signs = [(x, sign) for x in grid if (sign := self._sign(tree, x, 80))]
        changes = [(a, b, sign) for (a, sign), (b, other) in itertools.pairwise(signs) if sign != other]
        self.resolution = min(self.resolution, self.scan_bits)
        for low, high, sign in sorted(changes, key=lambda change: abs(change[0]))[:6]:
            for _ in range(self.scan_bits):
                half = (low + high) / 2
                if not (side := self._sign(tree, half, 2 * self.scan_bits + 80)):
                    low, high = (half, half) if side == 0 else (low, high)
                    break
                low, high = (half, high) if side == sign else (low, half)
            if (high - low) * 2 ** (self.scan_bits - 32) <= 1:
                yield Root(low, high)

    def _sign(self, tree: Tree, x: Fraction, bits: int) -> int | None:
        work = Evaluation({**self.base, self.name: x}, bits, self.budget)
        with contextlib.suppress(Undefined, Unknown):
            return work.sign(work.value(tree))
        return None


def _fraction(number: Any) -> Fraction:
    return Fraction(int(number.numerator), int(number.denominator))


def _bits(polynomial: Any) -> int:
    return max((int(abs(c.numerator) + c.denominator).bit_length() for c in polynomial.values()), default=0)
