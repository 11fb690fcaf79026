"""How near a number must be to its target. Every edge is inclusive and decided in exact arithmetic."""

import itertools
import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from functools import cached_property, lru_cache, reduce
from typing import NamedTuple

from nbexact._answers.tree import DECIMAL, EXACT, LEAVES, PADDED, Tree, nodes
from nbexact._catalogue import Text, number_text, say
from nbexact._kinds.intervals import Budget, Undefined, Unsettled, approximate, equal_at
from nbexact._kinds.verdict import WRONG, Outcome, Verdict

#: What a target of zero accepts, unless `abs=` is given.
NEAR_ZERO = Fraction(1, 10**9)
#: The figures to which a float must agree with a target that is asked for exactly.
FLOAT_FIGURES = 12
EXACT_WANTED = Verdict(Outcome.WRONG, 0.0, say("kinds.exact_wanted"))


def fraction(number: Tree) -> Fraction:
    """A rational exactly, and any other constant to 50 figures."""
    return number[1] if number[0] == "number" else _worked_out(number)


@lru_cache(maxsize=16384)
def _worked_out(constant: Tree) -> Fraction:
    return approximate(constant, Budget())


def is_rounded(number: Tree) -> bool:
    """Whether it was written as a decimal, and so may stand for a longer number."""
    return any(node[0] == "number" and node[2] != EXACT for node in nodes(number))


def _place(top: int, bottom: int, figure: int) -> tuple[int, int]:
    """The place value of the n-th significant figure of a positive top/bottom, as a ratio."""
    power = math.floor(math.log10(top) - math.log10(bottom))
    top, bottom = top * 10 ** max(0, -power), bottom * 10 ** max(0, power)
    power += (top >= 10 * bottom) - (top < bottom) + 1 - figure
    return 10 ** max(0, power), 10 ** max(0, -power)


def unit(x: Fraction, figure: int) -> Fraction:
    return Fraction(*_place(abs(x.numerator), x.denominator, figure))


def rounded(x: Fraction, figures: int) -> Fraction:
    """Halves go away from zero."""
    top, bottom = abs(x.numerator), x.denominator
    over, under = _place(top or 1, bottom, figures)
    units = (2 * top * under + bottom * over) // (2 * bottom * over)
    return Fraction(units * over if x.numerator > 0 else -units * over, under)


@lru_cache(maxsize=4096)
def _by_terms(target: Tree, figures: int) -> list[Tree]:
    """What a sum comes to when its terms are rounded first: with their factors or before, at any depth."""

    def short(tree: Tree) -> Tree:
        return ("number", rounded(fraction(tree), figures), DECIMAL)

    def worked(tree: Tree, factors_after: bool, deep: bool) -> Tree:
        if tree[0] in LEAVES:
            return tree
        args = [worked(x, factors_after, deep) if deep or tree[0] != "add" else x for x in tree[1:]]
        for place, term in enumerate(args) if tree[0] == "add" else ():
            if factors_after and term[0] == "mul" and term[1][0] == "number":
                args[place] = ("mul", term[1], short(("mul", *term[2:])))
            elif not (factors_after and term[0] == "number"):
                args[place] = short(term)
        return (tree[0], *args)

    sums = []
    for way in itertools.product([False, True], repeat=2):
        with suppress(Undefined):
            sums.append(("number", fraction(worked(target, *way)), DECIMAL))
    return sums


class Window(NamedTuple):
    """The numbers within `radius` of `centre`, both over `scale`. Integers keep the test quick."""

    centre: int
    radius: int
    scale: int

    def holds(self, number: Tree, widened: int = 1) -> bool:
        top, bottom = fraction(number).as_integer_ratio()
        return bool(abs(top * self.scale - self.centre * bottom) <= widened * self.radius * bottom)


def _window(centre: Fraction, radius: Fraction) -> Window:
    scale = math.lcm(centre.denominator, radius.denominator)
    return Window(int(centre * scale), int(radius * scale), scale)


@dataclass(frozen=True, eq=False)
class Tolerance:
    figures: int | None
    relative: Fraction | None
    absolute: Fraction | None
    exact: bool

    def window(self, target: Tree) -> Window:
        return self._around(*fraction(target).as_integer_ratio())

    @lru_cache(maxsize=65536)  # noqa: B019  (kinds last as long as the process)
    def _around(self, top: int, bottom: int) -> Window:
        centre = Fraction(top, bottom)
        if not centre:
            return _window(centre, NEAR_ZERO if self.absolute is None else self.absolute)
        figures = FLOAT_FIGURES if self.exact else self.figures
        by_figures = unit(centre, figures) / 2 if figures else Fraction(0)
        return _window(
            centre, max(by_figures, (self.relative or 0) * abs(centre), self.absolute or Fraction(0))
        )

    def accepts(self, number: Tree, target: Tree) -> bool:
        """May raise `Unsettled` or `Exhausted`."""
        if not (window := self.window(target)).holds(number):
            # A sum that cancels must still keep nearly all of its figures.
            near = self.figures and target[0] != "number" and window.holds(number, widened=10)
            return bool(near) and any(self.window(x).holds(number) for x in _by_terms(target, self.figures))
        if not self.exact or is_rounded(number) or number == target:
            return True
        if is_rounded(target) and figures_of(fraction(target)) >= FLOAT_FIGURES:
            return True  # The reference gave a float, which is itself known to no more figures.
        if number[0] == target[0] == "number":
            return number[1] == target[1]
        if (equal := equal_at(number, target, {}, Budget())) is None:
            raise Unsettled
        return equal

    def miss(self, number: Tree, target: Tree) -> Verdict:
        """Why a number that is not accepted is wrong, where it is only a matter of precision."""
        x, centre = fraction(number), fraction(target)
        top, bottom = x.numerator * centre.denominator, centre.numerator * x.denominator
        if 4 * abs(top - bottom) > abs(bottom) or not (is_rounded(number) or x.denominator == 1):
            return WRONG
        if x.denominator == 1 and (centre.denominator == 1 or 20 * abs(top - bottom) > abs(bottom)):
            return WRONG
        figures = figures_of(x)
        error = abs(x - centre) / unit(x, figures)
        if self.exact:
            return EXACT_WANTED if error <= 1 else WRONG
        if error <= Fraction(1, 2):
            return self._close if number[2] == PADDED else self._too_few_figures
        return self._close if self.figures and self.window(target).holds(number, widened=3) else WRONG

    @lru_cache(maxsize=256)  # noqa: B019
    def coarser(self) -> "Tolerance":
        """What one figure too few would meet."""
        return Tolerance(max(1, (self.figures or 4) - 1), self.relative, self.absolute, exact=False)

    @property
    def imprecise(self) -> Verdict:
        return EXACT_WANTED if self.exact else self._close

    @cached_property
    def _too_few_figures(self) -> Verdict:
        return Verdict(Outcome.WRONG, 0.0, say("kinds.too_few_figures", precision=self.wording))

    @cached_property
    def _close(self) -> Verdict:
        return Verdict(Outcome.WRONG, 0.0, say("kinds.close", precision=self.wording))

    @cached_property
    def wording(self) -> Text:
        ways = []
        if self.figures:
            ways.append(
                say("kinds.figures" if self.figures > 1 else "kinds.one_figure", figures=self.figures)
            )
        if self.relative is not None and self.relative < Fraction(1, 10_000):
            ways.append(say("kinds.tiny_relative", error=_decimal(self.relative)))
        elif self.relative is not None:
            ways.append(say("kinds.relative", percent=_decimal(100 * self.relative)))
        if self.absolute is not None:
            ways.append(say("kinds.absolute", margin=_decimal(self.absolute)))
        return reduce(lambda first, second: say("kinds.either", first=first, second=second), ways)

    def instruction(self) -> Text:
        return say("kinds.ask_exact") if self.exact else say("kinds.ask_precision", precision=self.wording)

    def shortest(self, target: Tree) -> int | float | None:
        """The target rounded as far as is accepted, or None if no float will do."""
        centre, window = fraction(target), self.window(target)
        for figures in range(1, 16) if not centre or 1e-300 < abs(centre) < 1e300 else ():
            x = rounded(centre, figures)
            if x == centre or (not self.exact and abs(x - centre) * window.scale <= window.radius):
                return int(x) if x.denominator == 1 else float(x)
        return None


#: For exact numbers against a reference that was worked out in floats.
FINEST = Tolerance(9, None, None, exact=False)


class WholeTolerance(Tolerance):
    """A whole target must be met exactly, but for the noise that a numerical routine leaves.

    A target that is not whole can only follow from a student's earlier answer. It keeps its figures.
    """

    def window(self, target: Tree) -> Window:
        centre = fraction(target)
        if not (centre and is_whole(target)):
            return super().window(target)
        return _window(centre, min(abs(centre) / 10**6, Fraction(1, 1000)))

    def miss(self, number: Tree, target: Tree) -> Verdict:
        verdict = super().miss(number, target)
        return EXACT_WANTED if verdict is not WRONG and is_whole(target) else verdict

    def instruction(self) -> Text:
        return say("kinds.ask_no_rounding")


class UnpromptedTolerance(Tolerance):
    """Where no prompt says that a whole answer is exact, it may be rounded, but not miscounted."""

    def accepts(self, number: Tree, target: Tree) -> bool:
        if not super().accepts(number, target):
            return False
        if is_rounded(number) or is_rounded(target) or not (is_whole(number) and is_whole(target)):
            return True
        x, y = number[1], target[1]
        return bool(x == y or (x % 10 == 0 and 2 * abs(x - y) <= unit(x, max(3, figures_of(x)))))


def is_whole(number: Tree) -> bool:
    """Past 1e15 every float is, so only an exact number counts there."""
    if number[0] != "number" or number[1].denominator != 1:
        return False
    return bool(number[2] == EXACT or abs(number[1]) < 10**15)


def seems_exact(numbers: Sequence[Tree], targets: Sequence[Tree]) -> bool:
    """Whether the numbers are whole, some with under three digits, and the reference was not rounded.

    It is then far-fetched to take them for roundings to three figures.
    """

    def was_rounded(y: Tree) -> bool:
        return y[0] == "number" and is_rounded(y) and not is_whole(y) and figures_of(y[1]) < FLOAT_FIGURES

    short = all(map(is_whole, numbers)) and any(0 < abs(x[1]) < 100 for x in numbers)
    return short and not any(map(was_rounded, targets))


def check_figures(figures: object) -> None:
    if type(figures) is not int or not 1 <= figures <= 15:
        raise ValueError(f"figures={figures!r} must be a whole number from 1 to 15.")


@lru_cache(typed=True)
def by_figures(figures: int) -> Tolerance:
    check_figures(figures)
    return Tolerance(figures, None, None, exact=False)


def figures_of(x: Fraction) -> int:
    return len((Decimal(x.numerator) / x.denominator).normalize().as_tuple().digits)


def _decimal(x: Fraction) -> Text:
    return number_text(f"{float(x):.12g}".replace("e-0", "e-"))
