"""How one formula stands to another: whether it has the same solutions, fewer, or more."""

from collections.abc import Iterable, Iterator
from enum import Enum, auto
from functools import lru_cache

from nbexact._answers.tree import Tree, form_of, names_in
from nbexact._kinds.formula.analysis import substitute
from nbexact._kinds.formula.equivalence import Variables, judge
from nbexact._kinds.formula.points import ordinary_points
from nbexact._kinds.formula.systems import holds_at_the_solution
from nbexact._kinds.verdict import Outcome

#: How many values of the other letters are tried, and on how many the comparison must be decided.
TRIED, DECIDED = 4, 2

_judge = lru_cache(maxsize=16384)(judge)


class Standing(Enum):
    SAME = auto()
    #: It has lost solutions, and gained none.
    NARROWER = auto()
    #: It has gained solutions, and lost none.
    WIDER = auto()
    OTHER = auto()
    UNDECIDED = auto()

    @classmethod
    def of(cls, within: bool, around: bool) -> "Standing":
        """From whether its solutions are among the other's, and whether they include the other's."""
        if within:
            return cls.SAME if around else cls.NARROWER
        return cls.WIDER if around else cls.OTHER

    @classmethod
    def together(cls, standings: Iterable["Standing"]) -> "Standing":
        """Over several values of the other letters."""
        seen = set(standings)
        return cls.of(within=seen <= {cls.SAME, cls.NARROWER}, around=seen <= {cls.SAME, cls.WIDER})


@lru_cache(maxsize=16384)
def standing(new: Tree, old: Tree, variables: Variables, unknowns: frozenset[str]) -> Standing:
    """Letters other than the unknowns take ordinary values, so that dividing by one loses no solution."""
    if form_of(old) == "expression":
        verdict = _judge(new, old, variables)
        return Standing.UNDECIDED if verdict.outcome is Outcome.REVIEW else Standing.of(*[bool(verdict)] * 2)
    seen = []
    for pair in _cases(new, old, variables, unknowns):
        seen.append(_conditions(*pair, variables))
        if seen[-1] is Standing.OTHER:
            return Standing.OTHER
    decided = [each for each in seen if each is not Standing.UNDECIDED]
    return Standing.together(decided) if len(decided) >= min(DECIDED, len(seen)) else Standing.UNDECIDED


def is_same(new: Tree, old: Tree, variables: Variables, unknowns: frozenset[str]) -> bool:
    """Quicker than `standing` where they differ, as it does not ask how."""
    first = (new, old) if form_of(old) == "expression" else next(_cases(new, old, variables, unknowns))
    if _judge(*first, variables).outcome is Outcome.WRONG:
        return False
    return standing(new, old, variables, unknowns) is Standing.SAME


def _cases(
    new: Tree, old: Tree, variables: Variables, unknowns: frozenset[str]
) -> Iterator[tuple[Tree, Tree]]:
    given = (names_in(new) | names_in(old)) - unknowns if unknowns else set()
    for point in ordinary_points(variables)[: TRIED if given else 1]:
        values = {name: point[name] for name in given}
        yield substitute(new, values), substitute(old, values)


def _conditions(new: Tree, old: Tree, variables: Variables) -> Standing:
    verdict = _judge(new, old, variables)
    if verdict.outcome is not Outcome.WRONG:
        return Standing.SAME if verdict else Standing.UNDECIDED
    if old[0] == "and" and form_of(("and", new, old)) == "equation":
        # A system with one solution settles it, even for a line that is not linear.
        holds = holds_at_the_solution(new, old, variables)
        if holds is not None:
            return Standing.WIDER if holds else Standing.OTHER
    within, around = (_judge(("or", new, old), each, variables) for each in (old, new))
    if not (within or around) and Outcome.REVIEW in (within.outcome, around.outcome):
        return Standing.UNDECIDED
    return Standing.OTHER if within and around else Standing.of(bool(within), bool(around))
