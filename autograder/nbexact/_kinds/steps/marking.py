"""The verdict on a working: full marks, half for one slip, none for no work, and a person for the rest."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property

from nbexact._answers.matrix_sizes import is_algebra
from nbexact._answers.tree import EXACT, form_of, names_in, nodes
from nbexact._catalogue import Text, say
from nbexact._kinds.doubt import in_doubt
from nbexact._kinds.formula.solved import is_solved, relations_in
from nbexact._kinds.formula.standing import Standing
from nbexact._kinds.steps.following import Follower, StepFault, Undecided
from nbexact._kinds.steps.lines import (
    Line,
    gist,
    is_a_formula_applied,
    length,
    look,
    may_be_the_result_reworked,
    numbers_changed,
    result_of,
    usual_factors,
    without_remarks,
)
from nbexact._kinds.verdict import CORRECT, UNDECIDED, Outcome, Verdict

#: The credit for one bad step, carried on rightly.
ONE_SLIP = 0.5


class Working:
    """A student's lines, held against the model's. `is_finished` gives None where it cannot tell."""

    def __init__(
        self,
        lines: Sequence[Line],
        model: Sequence[Line],
        unknowns: frozenset[str],
        follower: Follower,
        is_finished: Callable[[Line], bool | None],
    ) -> None:
        self.model, self.follower, self.is_finished = model, follower, is_finished
        self.question, self.unknowns = model[0].meaning, unknowns
        lines = list(map(self._without_remarks, lines))
        self.asides = [line for line in lines if self._is_aside(line)]
        self.lines = [line for line in lines if line not in self.asides] or [model[0]]
        solved = [
            place for place, line in enumerate(self.lines) if unknowns and is_solved(line.meaning, unknowns)
        ]
        if solved and (
            len(unknowns) == 1 or self.lines[solved[-1]].meaning[0] == "and"
        ):  # What comes after the result is a check.
            self.asides += self.lines[solved[-1] + 1 :]
            del self.lines[solved[-1] + 1 :]
        self.last = self.lines[-1]
        self.result = result_of(self.lines, unknowns, model[-1].meaning)
        if self.result is not self.last:
            self.lines.append(self.result)

    def _without_remarks(self, line: Line) -> Line:
        """A domain beside the value of an unknown is dropped, unless it rules something out."""
        bare = without_remarks(line.meaning)
        if bare == line.meaning or not is_solved(bare, self.unknowns):
            return line
        if not self.follower.same(bare, line.meaning):
            return line
        return Line(line.number, bare, without_remarks(line.written))

    def _is_aside(self, line: Line) -> bool:
        """An identity or a check, a domain beside an equation, or the boundary of an inequality."""
        tree = line.meaning
        if form_of(tree) == "expression":
            return False
        if not names_in(tree) or (tree[0] == "=" and self.follower.same(tree[1], tree[2])):
            return True
        if any(each[0] == "=" for each in relations_in(self.question)):
            return not any(each[0] == "=" for each in relations_in(tree))
        return form_of(tree) == "equation" and self.model[-1].meaning[0] != "="

    @cached_property
    def fault(self) -> StepFault | None:
        """May raise `Undecided`."""
        return self.follower.first_fault(self.question, self.lines)

    def verdict(self) -> Verdict:
        try:
            return self._verdict()
        except Undecided:
            return UNDECIDED

    def _verdict(self) -> Verdict:
        if not self._steps(self.lines) and not self._side_steps():
            return self._without_a_step()
        finished, fault = self.is_finished(self.result), self.fault
        if finished is False:
            named = self._named(fault) if fault and not fault.in_pieces else Text()
            return _wrong(named + say("steps.unfinished"))
        verdict = self._with_a_fault(fault) if fault else self._if_worked(self.lines, CORRECT)
        return in_doubt("unfinished_working") if verdict.credit and finished is None else verdict

    def _with_a_fault(self, fault: StepFault) -> Verdict:
        before, bad, after = self.lines[: fault.place], self.lines[fault.place], self.lines[fault.place + 1 :]
        named, follower = self._named(fault), self.follower
        half = Verdict(Outcome.PARTIAL, ONE_SLIP, named + say("steps.carried_on") if after else named)
        if self._is_rounded(bad):
            return _doubted("rounded_step", named)
        if self._ends_rightly():
            # The result is right, so the line was not built on: it is a slip of the pen, or a remark.
            if follower.first_fault(self.question, before + after) or not self._is_explained(fault):
                return _doubted("stray_step", named)
            return self._if_worked(before + after, replace(half, text=named + say("steps.not_built_on")))
        second = follower.first_fault(bad.meaning, after)
        in_pieces = fault.in_pieces or self.result is not self.last or len(self.unknowns) > 1
        if second and in_pieces:
            earlier = [self.question, *(line.meaning for line in before)]
            agree = all(
                follower.standing(x.meaning, self.result.meaning) is not Standing.OTHER for x in after
            )
            if not (agree and follower.carries(bad, self.result, earlier)):
                return _doubted("working_in_pieces", named)
        elif second:
            if self._is_rounded(after[second.place]):
                return _doubted("rounded_step", named)
            return _wrong(named + say("steps.second_fault", line=after[second.place].number))
        # Anyone can write down an easier problem and solve it.
        unwritten = not before and not self._steps(after)
        if unwritten or not (self._shows_work(before) or self._is_explained(fault)):
            return _doubted("odd_step", named)
        return half if self._steps(self.lines) else _doubted("thin_working", named)

    def _without_a_step(self) -> Verdict:
        """A result such as x = (5 ± 1)/2 shows how it was reached."""
        own = self.last.written
        applied = self.unknowns and look(own) != look(self.model[-1].written) and is_a_formula_applied(own)
        if applied and self.is_finished(self.result) and self._ends_rightly():
            return in_doubt("thin_working")
        return _wrong(say("steps.no_step"))

    def _ends_rightly(self) -> bool:
        return self.follower.same(self.result.meaning, self.question)

    def _if_worked(self, lines: Sequence[Line], verdict: Verdict) -> Verdict:
        """The verdict, if the lines show as much as the model asks for."""
        steps, sides = self._steps(lines), self._side_steps()
        if not steps and not sides:
            return self._without_a_step()
        shown = self._shows_work(lines) or any(map(self._is_boundary, sides))
        return verdict if shown else in_doubt("thin_working")

    def _steps(self, lines: Sequence[Line]) -> list[Line]:
        """The lines that repeat neither the question nor the result."""
        ends = (self.model[0], self.model[-1], self.last)
        seen = look(self.result.meaning).union(*(look(end.written) for end in ends))
        new = (line for line in lines if line is not self.result and not look(line.written) <= seen)
        return [line for line in new if not self.follower.is_empty_case(line.meaning)]

    def _real_steps(self, lines: Sequence[Line]) -> list[Line]:
        """Those that do more than move the terms of one of the two about."""
        result = gist(self.last.meaning) | gist(self.model[-1].meaning)
        return [
            line
            for line in self._steps(lines)
            if (line not in self._opening and not gist(line.meaning) <= self._ends)
            or (self.unknowns and gist(line.meaning) <= result and is_a_formula_applied(line.written))
        ]

    @cached_property
    def _ends(self) -> frozenset[object]:
        """The gist of the question and of the result."""
        return frozenset().union(*(gist(end.meaning) for end in (self.model[0], self.model[-1], self.last)))

    @cached_property
    def _opening(self) -> list[Line]:
        """The first lines, which may be the question in other words unless they are steps of the model."""
        known = frozenset().union(*(gist(line.meaning) for line in self.model[1:]))
        opening, left = [], len(list(relations_in(self.question)))
        for line in self.lines:
            if left > 0 and not gist(line.meaning) <= known:
                opening.append(line)
            left -= len(list(relations_in(line.meaning)))
        return opening

    def _shows_work(self, lines: Sequence[Line]) -> bool:
        """Lesser steps will do, if the model's own are no better."""
        real = self._real_steps(lines)
        opening = [line for line in lines if line in self._opening and not gist(line.meaning) <= self._ends]
        if real and not all(map(self._may_be_made_up, real + opening)):
            return True
        if self._real_steps(self.model):
            return False
        if all(map(self._restates_the_result, self._steps(self.model))):
            return bool(self._steps(lines))
        return not all(self._restates_the_result(x) or self._may_be_made_up(x) for x in self._steps(lines))

    def _restates_the_result(self, line: Line) -> bool:
        return gist(line.meaning) <= gist(self.model[-1].meaning) - gist(self.question)

    def _may_be_made_up(self, line: Line) -> bool:
        """Whether it is easily made from the result, and comes from no earlier line of the model."""
        if len(self.unknowns) != 1 or is_algebra(self.question):
            return False
        (unknown,) = self.unknowns
        if not may_be_the_result_reworked(line.meaning, unknown):
            return False
        if is_solved(line.meaning, self.unknowns) and is_a_formula_applied(line.written):
            return False
        steps = (x.meaning for x in self.model[1:-1] if not self._restates_the_result(x))
        sources = [each for tree in (self.question, *steps) for each in relations_in(tree)]
        factors = usual_factors(self.question, unknown)
        return not any(self.follower.is_a_multiple(x, sources, factors) for x in relations_in(line.meaning))

    def _side_steps(self) -> list[Line]:
        return [line for line in self.asides if len({look(side) for side in line.written[1:]}) > 1]

    def _is_boundary(self, line: Line) -> bool:
        """Whether it is a step in solving the equation that bounds an inequality."""
        bounds = self.question[0] in ("<", "<=") and bool(self._real_steps([line]))
        return bounds and self.follower.same(line.meaning, ("=", *self.question[1:]))

    def _is_explained(self, fault: StepFault) -> bool:
        """Whether an everyday slip makes the bad line from the one before, or from the model's first step."""
        bad = self.lines[fault.place]
        before = self.lines[fault.place - 1].meaning if fault.place else self.question
        if fault.standing is Standing.WIDER and any(
            self.follower.same(bad.meaning, x.meaning) for x in self.model
        ):
            return True
        divided = fault.standing is Standing.NARROWER and form_of(bad.meaning) == "equation"
        if divided and self._steps(self.lines[: fault.place]) and not self._ends_rightly():
            return True
        known = [each for line in self.model[:-1] for each in (line.written, *relations_in(line.written))]
        changes = {numbers_changed(bad.written, each) for each in known} - {None}
        if changes and 0 not in changes:  # It is one of the model's lines, with other numbers.
            return 1 in changes and length(bad.written) > 2
        sources = dict.fromkeys([before, self.model[min(1, len(self.model) - 1)].meaning])
        alike = (source for source in sources if 3 * length(bad.meaning) >= length(source))
        return any(self.follower.is_a_slip(bad.meaning, source) for source in alike)

    def _is_rounded(self, line: Line) -> bool:
        """Whether it is the result rounded, or holds a decimal that the model does not."""
        if not is_algebra(self.question) and self.follower.rounds_the_result(line.meaning):
            return True
        known = {node[1] for each in self.model for node in nodes(each.written) if node[0] == "number"}
        numbers = (node for node in nodes(line.written) if node[0] == "number" and node[2] != EXACT)
        return any((4 * node[1]).denominator > 1 and node[1] not in known for node in numbers)

    def _named(self, fault: StepFault) -> Text:
        line = self.lines[fault.place]
        text = say("steps.fault" if fault.place else "steps.first_fault", line=line.number)
        if form_of(line.meaning) == "expression":
            return text + say("steps.unequal")
        return text + say(f"steps.{fault.standing.name.lower()}")


def _wrong(text: Text) -> Verdict:
    return Verdict(Outcome.WRONG, 0.0, text)


def _doubted(key: str, named: Text) -> Verdict:
    verdict = in_doubt(key)
    return replace(verdict, text=named + verdict.text)
