"""Formulas whose numbers are rounded, as those of a fitted line are."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from fractions import Fraction

from nbexact._answers.tree import EXACT, LEAVES, Tree, names_in, nodes, whole
from nbexact._kinds.formula.analysis import is_whole_power
from nbexact._kinds.intervals import Exhausted, Undefined, Unsettled
from nbexact._kinds.tolerance import fraction


def unrounded(answer: Tree, target: Tree, near: Callable[[Tree, Tree], bool]) -> Tree:
    """The answer, with the target's own constant in place of each number that is `near` one."""
    constants = dict(_constants(target))

    def restored(number: Tree) -> Tree:
        size = abs(number[1])
        closest = min(constants, key=lambda x: abs(x - size), default=size)
        if size in (0, closest) or not near(("number", size, number[2]), ("number", closest, EXACT)):
            return number
        return constants[closest] if number[1] > 0 else ("mul", whole(-1), constants[closest])

    return with_numbers(answer, restored)


def with_numbers(tree: Tree, change: Callable[[Tree], Tree]) -> Tree:
    """With each number changed, but for those that only give it its form: whole powers and signs."""
    if tree[0] in LEAVES:
        return change(tree) if tree[0] == "number" else tree
    if is_whole_power(tree):
        return ("pow", with_numbers(tree[1], change), tree[2])
    return (
        tree[0],
        *(x if tree[0] == "mul" and x == whole(-1) else with_numbers(x, change) for x in tree[1:]),
    )


def _constants(tree: Tree) -> Iterator[tuple[Fraction, Tree]]:
    """The size of each, and a tree for that size. The 2π/7 of 2πt/7 is one."""
    for node in nodes(("list", tree)):
        fixed = [] if node[0] in LEAVES or is_whole_power(node) else [x for x in node[1:] if not names_in(x)]
        for constant in [(node[0], *fixed)] if node[0] in ("add", "mul") and len(fixed) > 1 else fixed:
            with suppress(Undefined, Unsettled, Exhausted):
                if x := fraction(constant):
                    yield abs(x), constant if x > 0 else ("mul", whole(-1), constant)
