"""Recognises the usual slips of matrix algebra, by finding the one change that makes an answer right."""

import itertools
from collections.abc import Iterator
from fractions import Fraction
from functools import lru_cache

from nbexact._answers.matrix_sizes import SCALAR
from nbexact._answers.tree import LEAVES, Tree, form_of, nodes
from nbexact._kinds.formula.edits import Edit, edits, scalings
from nbexact._kinds.formula.matrices.equality import standing
from nbexact._kinds.formula.matrices.samples import Letters
from nbexact._kinds.formula.standing import Standing

#: How many changes are tried, and the most nodes of an answer that is searched.
TRIED, LARGEST = 120, 80


@lru_cache(maxsize=4096)
def slip_of(answer: Tree, target: Tree, letters: Letters) -> str | None:
    """The name of an entry of the catalogue's `algebra` section, without its `slip_`."""
    if sum(1 for _ in nodes(answer)) > LARGEST:
        return None
    factors = [Fraction(2)]
    whole = scalings(answer, factors) if form_of(answer) == "expression" else ()
    # A term that the answer lacks shows only when it is taken from the target.
    lacking = ((name, answer, tree) for name, tree in edits(target, ()) if name == "term")
    changed = itertools.chain(whole, matrix_edits(answer, letters), edits(answer, factors))
    tries = itertools.chain(((name, tree, target) for name, tree in changed), lacking)
    for name, ours, theirs in itertools.islice(tries, TRIED):
        if standing(ours, theirs, letters) is Standing.SAME:
            return name
    return None


def matrix_edits(tree: Tree, letters: Letters) -> Iterator[Edit]:
    """Changes that keep each shape: a square matrix transposed or inverted, or factors in another order."""
    if tree[0] not in ("=", "<", "<=") and _is_square(tree, letters):
        yield "transpose", ("transpose", tree)
        if tree[0] in ("name", "add", "inv"):
            yield "inverse", tree[1] if tree[0] == "inv" else ("inv", tree)
    if tree[0] in LEAVES:
        return
    op, args = tree[0], tree[1:]
    places = [place for place, arg in enumerate(args) if op == "mul" and _is_square(arg, letters)]
    for first, second in itertools.pairwise(places):
        if all(letters.shape_of(arg) == SCALAR for arg in args[first + 1 : second]):
            swapped = list(args)
            swapped[first], swapped[second] = args[second], args[first]
            yield "order", (op, *swapped)
    for place, arg in enumerate(args):
        for name, changed in matrix_edits(arg, letters):
            yield name, (op, *args[:place], changed, *args[place + 1 :])


def _is_square(tree: Tree, letters: Letters) -> bool:
    rows, columns = letters.shape_of(tree)
    return rows == columns != "1"
