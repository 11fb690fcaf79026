"""Whether an equation or an inequality is solved: its unknowns stand alone on one side."""

from collections.abc import Iterator, Sequence

from nbexact._answers.tree import Tree, form_of, names_in


def relations_in(tree: Tree) -> Iterator[Tree]:
    """The equations and inequalities that `and` and `or` join; or the tree itself."""
    if tree[0] in ("and", "or"):
        yield from (relation for part in tree[1:] for relation in relations_in(part))
    else:
        yield tree


def unknowns_of(result: Tree, names: Sequence[str]) -> frozenset[str]:
    """The letters that a result is solved for, if any."""
    relations = [] if form_of(result) == "expression" else list(relations_in(result))
    if left := frozenset(each[1][1] for each in relations if each[0] == "=" and each[1][0] == "name"):
        candidates = [left]
    else:
        candidates = [frozenset([name]) for name in names if relations]
    return next((unknowns for unknowns in candidates if is_solved(result, unknowns)), frozenset())


def solved_for(relation: Tree, unknowns: frozenset[str]) -> str | None:
    sides = relation[1:]
    for side, other in zip(sides, sides[::-1], strict=True):
        if side[0] == "name" and side[1] in unknowns and not names_in(other) & unknowns:
            return str(side[1])
    return None


def is_solved(tree: Tree, unknowns: frozenset[str]) -> bool:
    """Whether each unknown stands alone, and is given in terms of no other."""
    return {solved_for(relation, unknowns) for relation in relations_in(tree)} == unknowns
