"""Finds the first line of a working that does not follow from those before it.

A line follows if it has the solutions that are being sought. It may also stand for a while with more (a
squared equation, one equation of a system) or with fewer (one case of several), if a later line is whole
again.
"""

import itertools
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple

from nbexact._answers.matrix_sizes import is_algebra
from nbexact._answers.tree import EXACT, Tree, form_of, nodes, whole
from nbexact._kinds.formula.analysis import gap
from nbexact._kinds.formula.edits import edits
from nbexact._kinds.formula.solved import relations_in
from nbexact._kinds.formula.standing import Standing
from nbexact._kinds.steps.lines import Line

#: How many small changes are tried, to see whether one of them explains a bad line.
CHANGES = 50
#: How many multiples of known lines are tried, to see whether a line is one of them.
MULTIPLES = 120


class Undecided(Exception):
    """Two lines could not be compared."""


class StepFault(NamedTuple):
    #: Its place in the list of lines that was searched.
    place: int
    standing: Standing
    #: Whether it comes amid lines that each hold only a piece of the problem.
    in_pieces: bool = False


@dataclass(frozen=True)
class Follower:
    compare: Callable[[Tree, Tree], Standing]
    same: Callable[[Tree, Tree], bool]
    #: The model's result, which tells whether the problem has cases.
    result: Tree

    def standing(self, new: Tree, old: Tree) -> Standing:
        found = self.compare(new, old)
        if found is Standing.UNDECIDED:
            raise Undecided
        return found

    def first_fault(self, sought: Tree, lines: Sequence[Line]) -> StepFault | None:
        """May raise `Undecided`."""
        pieces: list[StepFault] = []
        for place, line in enumerate(lines):
            found = self.standing(line.meaning, sought)
            if found in (Standing.NARROWER, Standing.WIDER):
                pieces.append(StepFault(place, found, in_pieces=self._may_be_a_piece(found)))
                continue
            odd = next((piece for piece in pieces if not piece.in_pieces), None)
            if odd and not (found is Standing.SAME and self._make_up(sought, pieces, lines)):
                return odd
            if found is Standing.OTHER:
                return StepFault(place, found, bool(pieces))
            cases = [piece for piece in pieces if piece.standing is Standing.NARROWER]
            if cases and not self._make_up(sought, cases, lines):
                return cases[0]
            pieces = []
        return pieces[0] if pieces else None

    def _may_be_a_piece(self, standing: Standing) -> bool:
        """Any consequence of an equation is sound, and so is a case where there are several solutions."""
        return form_of(self.result) == "equation" and (standing is Standing.WIDER or self.result[0] == "or")

    def _make_up(self, sought: Tree, pieces: list[StepFault], lines: Sequence[Line]) -> bool:
        """Whether the lines are together what is sought, as x > 1 and x < 3 are for |x - 2| < 1."""
        if (
            len(pieces) < 2
            or len({piece.standing for piece in pieces}) > 1
            or self.result[0] not in ("and", "or")
        ):
            return False
        op = "and" if pieces[0].standing is Standing.WIDER else "or"
        return self.same((op, *(lines[piece.place].meaning for piece in pieces)), sought)

    def is_empty_case(self, line: Tree) -> bool:
        """Whether it has no solution, as x² = -1, in a problem whose cases would otherwise let it by."""
        cases = self.result[1:3] if self.result[0] == "or" else ()
        return bool(cases) and all(self.compare(line, case) is Standing.NARROWER for case in cases)

    def carries(self, bad: Line, result: Line, earlier: Sequence[Tree]) -> bool:
        """Whether the result is what a bad piece gives, together with the right pieces before it."""
        if result.meaning[0] == "or":
            own = [each for each in result.meaning[1:] if not self.same(each, bad.meaning)]
            within = (Standing.SAME, Standing.NARROWER)
            return len(own) < len(result.meaning[1:]) and all(
                self.compare(x, earlier[0]) in within for x in own
            )
        if result.meaning[0] != "and" or self.compare(bad.meaning, result.meaning) is not Standing.WIDER:
            return False
        known = dict.fromkeys(relation for tree in earlier for relation in relations_in(tree))
        met = [each for each in known if self.compare(each, result.meaning) is Standing.WIDER]
        return bool(met) and self.same(("and", *relations_in(bad.meaning), *met), result.meaning)

    def is_a_multiple(self, line: Tree, sources: Sequence[Tree], factors: Sequence[Tree]) -> bool:
        """Whether it is one of the sources with terms moved across, perhaps scaled by a factor."""
        scales = [whole(1), *(x for factor in factors for x in (factor, ("pow", factor, whole(-1))))]
        multiples = (
            ("mul", whole(sign), scale, gap(source))
            for scale in scales
            for source in sources
            for sign in (1, -1)
        )
        return any(self.same(gap(line), each) for each in itertools.islice(multiples, MULTIPLES))

    def rounds_the_result(self, line: Tree) -> bool:
        """Whether it gives the unknown a number that is the model's result, to the unit or to a tenth."""
        if not (line[0] == self.result[0] == "=" and line[1] == self.result[1] and line[2][0] == "number"):
            return False
        half = Fraction(1, 2 if line[2][1].denominator == 1 else 20)
        error = ("abs", gap(("=", line[2], self.result[2])))
        margin = ("number", half, EXACT)
        return self.same(("max", error, margin), margin)

    def is_a_slip(self, bad: Tree, before: Tree) -> bool:
        """Whether one sign, factor or term, changed in either line, makes the two agree."""
        if bad[0] in ("and", "or"):
            odd = [each for each in relations_in(bad) if self.compare(each, before) is Standing.OTHER]
            return len(odd) == 1 and self.is_a_slip(odd[0], before)
        if before[0] in ("and", "or"):
            return any(self.is_a_slip(bad, each) for each in itertools.islice(relations_in(before), 4))
        factors = sorted({abs(node[1]) for node in nodes(before) if node[0] == "number"} - {0, 1})[:3]
        ours = ((tree, before) for _, tree in edits(bad, factors))
        theirs = ((bad, tree) for _, tree in edits(before, ()))
        tries = itertools.chain(itertools.islice(theirs, CHANGES), itertools.islice(ours, CHANGES))
        return any(self._reworded(*pair) for pair in tries)

    def _reworded(self, new: Tree, old: Tree) -> bool:
        """Among numbers, the same solutions may be chance, so the two sides must also differ as before."""
        if is_algebra(old) or form_of(old) == "expression":
            return self.same(new, old)
        gaps = (gap(old), gap((old[0], old[2], old[1])))
        return new[0] == old[0] and any(self.same(gap(new), each) for each in gaps) and self.same(new, old)
