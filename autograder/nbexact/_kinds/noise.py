"""Rounding noise: the 2e-16 that a calculation in floats gives where the truth is zero."""

from collections.abc import Sequence
from fractions import Fraction

from nbexact._answers.tree import Tree, whole
from nbexact._kinds.tolerance import FLOAT_FIGURES, figures_of, is_rounded

#: A float is noise beside a number that is this many times larger.
BESIDE = 10**12
#: What rounding leaves of numbers near 1. Physics has few values of this size, and many smaller ones.
_USUAL = (Fraction(1, 10**18), Fraction(1, 10**14))


def size_of(numbers: Sequence[Tree]) -> Fraction:
    return max((abs(x[1]) for x in numbers if x[0] == "number"), default=Fraction(0))


def is_noise_beside(number: Tree, size: Fraction) -> bool:
    return number[0] == "number" and is_rounded(number) and 0 < abs(number[1]) * BESIDE < size


def without_noise(numbers: Sequence[Tree]) -> tuple[Tree, ...]:
    size = size_of(numbers)
    return tuple(whole(0) if is_noise_beside(x, size) else x for x in numbers)


def is_usual_noise(number: Tree) -> bool:
    """Whether it has the size and the many figures of noise, with no larger number to judge by."""
    return may_be_noise(number) and _is_computed(number) and _USUAL[0] < abs(number[1]) < _USUAL[1]


def may_be_noise(number: Tree) -> bool:
    return is_noise_beside(number, Fraction(1))


def may_both_be_zero(number: Tree, target: Tree) -> bool:
    """Whether a tiny target may be noise, and the answer zero or other noise."""
    if not may_be_noise(target):
        return False
    other_noise = may_be_noise(number) and _is_computed(number) and abs(target[1]) > _USUAL[0]
    return other_noise or number[:2] == ("number", 0)


def _is_computed(number: Tree) -> bool:
    return figures_of(number[1]) >= FLOAT_FIGURES
