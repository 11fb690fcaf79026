"""How near a complex number must be to its target, and which numbers of two sets go together."""

import cmath
import math
from collections.abc import Sequence
from contextlib import suppress
from fractions import Fraction
from functools import lru_cache

import numpy as np

from nbexact._answers.tree import DECIMAL, Tree
from nbexact._kinds.intervals import Budget, Undefined, Unsettled, equal_at
from nbexact._kinds.tolerance import EXACT_WANTED, Tolerance, fraction, is_rounded, rounded, unit
from nbexact._kinds.verdict import WRONG, Verdict


def as_written(number: Tree) -> tuple[Fraction, Fraction] | None:
    """The parts of what `cartesian` makes, which need no working out."""
    match number:
        case ("mul", ("number", y, _), ("i",)):
            return Fraction(0), y
        case ("add", ("number", x, _), ("mul", ("number", y, _), ("i",))):
            return x, y
    return None


@lru_cache(maxsize=16384)
def parts(number: Tree) -> tuple[Fraction, Fraction]:
    """The real and imaginary parts of any constant, each as `fraction` gives it."""
    if written := as_written(number):
        return written
    with suppress(Undefined):
        return fraction(number), Fraction(0)
    return fraction(("re", number)), fraction(("im", number))


def roughly(number: Tree) -> complex:
    bound = Fraction(10**300)
    return complex(*(max(-bound, min(bound, part)) for part in parts(number)))


def _modulus(number: Tree) -> Tree:
    """A fraction where it is one, so that the edge of a tolerance is exact."""
    top, bottom = sum(part**2 for part in parts(number)).as_integer_ratio()
    return ("number", Fraction(math.isqrt(top * bottom << 400), bottom << 200), DECIMAL)


class ComplexTolerance(Tolerance):
    def _within(self, number: Tree, target: Tree, widened: int = 1) -> bool:
        x, y = (abs(a - b) / widened for a, b in zip(parts(number), parts(target), strict=True))
        window = self.window(size := _modulus(target))
        if x**2 + y**2 <= Fraction(window.radius, window.scale) ** 2:
            return True
        # Each part is rounded on its own, which may take the number a little further.
        return bool(self.figures and size[1] and max(x, y) <= unit(size[1], self.figures) / 2)

    def _polar_rounding(self, number: Tree, target: Tree) -> bool:
        """Whether its modulus is near enough, and its angle is the target's, rounded."""
        if not self.figures or not self.window(_modulus(target)).holds(_modulus(number)):
            return False
        for turn, more in ((math.tau, 0), (math.tau, 1), (360, 0), (360, 1)):
            ours, theirs = (cmath.phase(roughly(z)) * turn / math.tau for z in (number, target))
            theirs = theirs % turn if more else theirs
            for figures in range(self.figures, self.figures + 3):
                if abs(math.remainder(ours - rounded(Fraction(theirs), figures), turn)) < 1e-10:
                    return True
        return False

    def accepts(self, number: Tree, target: Tree) -> bool:
        if not self._within(number, target):
            return self._polar_rounding(number, target)
        if not self.exact or is_rounded(number) or is_rounded(target):
            return True
        equal = [equal_at((part, number), (part, target), {}, Budget()) for part in ("re", "im")]
        if None in equal:
            raise Unsettled
        return all(equal)

    def miss(self, number: Tree, target: Tree) -> Verdict:
        near = is_rounded(number) and abs(roughly(number) - roughly(target)) < abs(roughly(target)) / 50
        if near and self.exact:
            return EXACT_WANTED
        return self._close if near and self.figures and self._within(number, target, widened=10) else WRONG


def paired(given: Sequence[Tree], wanted: Sequence[Tree]) -> list[tuple[Tree, Tree]] | None:
    """Each number with the nearest of the other set. A double root may come as two, parted by noise."""

    def nearest(numbers: Sequence[Tree], among: Sequence[Tree]) -> list[Tree]:
        points = np.array(list(map(roughly, among)))
        return [among[abs(points - roughly(number)).argmin()] for number in numbers]

    if not given or not wanted or len(given) > 10 * len(wanted):
        return [] if len(given) == len(wanted) else None
    return list(zip([*given, *nearest(wanted, given)], [*nearest(given, wanted), *wanted], strict=True))
