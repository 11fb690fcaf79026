"""The formulas that are one everyday slip away from a given one."""

from collections.abc import Iterator, Sequence
from fractions import Fraction

from nbexact._answers.tree import EXACT, LEAVES, Tree, whole

Edit = tuple[str, Tree]
_RELATIONS = ("=", "<", "<=")


def edits(tree: Tree, factors: Sequence[Fraction] = (Fraction(2),)) -> Iterator[Edit]:
    """Each with the name of its slip: a sign, one of `factors`, a lost term, or a lost bracket."""
    if tree[0] in LEAVES:
        return
    op, args = tree[0], tree[1:]
    if op in ("<", "<="):
        yield "sign", (op, *args[::-1])
        yield "sign", ("<=" if op == "<" else "<", *args)
    if op == "mul" and len(args) == 2 and args[0][0] == "number" and args[1][0] == "add":
        yield "bracket", ("add", ("mul", args[0], args[1][1]), *args[1][2:])
    for place, arg in enumerate(args):
        changes = list(scalings(arg, factors)) if op in ("add", *_RELATIONS) else []
        changes += [("term", whole(0))] if op == "add" else []
        for source in (changes, edits(arg, factors)):
            for name, changed in source:
                yield name, (op, *args[:place], changed, *args[place + 1 :])


def scalings(tree: Tree, factors: Sequence[Fraction]) -> Iterator[Edit]:
    yield "sign", ("mul", whole(-1), tree)
    for factor in factors:
        yield from (("factor", ("mul", ("number", x, EXACT), tree)) for x in (factor, 1 / factor))
