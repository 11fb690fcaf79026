"""Mark a function part: by its results, then as it runs once the earlier functions that it calls are right.

The second run is the grader's business. Without it, a function that may only carry an earlier slip goes
to a person. Nothing that the student's code said in that run is kept, because it ran beside a solution.
"""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import NamedTuple

from nbexact._catalogue import Text, say
from nbexact._exercise.loader import FunctionPart, Rule
from nbexact._exercise.variant import Worksheet
from nbexact._kinds.function.behaviour import Behaviour
from nbexact._kinds.function.judging import Judgement, for_a_person
from nbexact._kinds.verdict import NotRead, Outcome, Verdict
from nbexact._student.layout import interrupted, second_run


class MarkedFunction(NamedTuple):
    verdict: Verdict
    hint: Text = Text()
    mistake: str | None = None
    follows: tuple[str, ...] = ()


class _Run(NamedTuple):
    behaviour: Behaviour
    judgement: Judgement
    mistake: Rule | None

    def marked(self) -> MarkedFunction:
        verdict = self.judgement.verdict
        if not self.mistake:
            return MarkedFunction(verdict, self.judgement.hint)
        # The message, which gives a failing input, adds to the hint.
        return MarkedFunction(replace(verdict, outcome=Outcome.MISTAKE), self.mistake.hint, self.mistake.name)


def mark_function(
    sheet: Worksheet, part: FunctionPart, answers: Mapping[str, str], earlier: Mapping[str, Outcome]
) -> MarkedFunction:
    """A mistake that was made by hand does not excuse the same one in code. It may raise `NotRead`."""
    try:
        first = _run(sheet, part, answers[part.name])
    except NotRead as rejection:
        if rejection.verdict.outcome is Outcome.MISSING and (
            resumed := _resumed(sheet, part, answers, earlier, credit_before=0)
        ):
            return resumed
        raise
    verdict = first.judgement.verdict
    faulty = _faulty(first.behaviour.uses, earlier)
    if not faulty and any(result.failure == "NameError" for result in first.behaviour.each):
        return _resumed(sheet, part, answers, earlier, verdict.credit) or first.marked()
    if verdict or not (faulty and part.part.follow_through):
        return first.marked()
    to_mend = _to_mend(faulty, earlier)
    mend = say("programs.mend_first", parts=", ".join(to_mend))
    unsure = MarkedFunction(for_a_person("relies", mend + first.judgement.verdict.text))
    try:
        second = _run(sheet, part, answers.get(second_run(part.name), ""))
    except NotRead:
        return unsure
    before, after = first.judgement.verdict, second.judgement.verdict
    if after.doubt or _meets_new_errors(first.behaviour, second.behaviour):
        return unsure
    credit = after.credit * part.part.follow_through
    if credit <= before.credit:
        if before.doubt:
            return unsure
        # Its own fault is what costs the marks.
        verdict = replace(
            before, text=before.text + mend + say("programs.even_then") if not after else before.text
        )
        return second.marked()._replace(verdict=replace(verdict, outcome=_outcome(second, before.credit)))
    may_yet_be_right = any(earlier[name] is Outcome.REVIEW for name in to_mend)
    if (may_yet_be_right and credit < after.credit) or _is_done_by(sheet, part, faulty):
        return unsure
    return _followed(second, credit, mend, to_mend)


def _resumed(
    sheet: Worksheet,
    part: FunctionPart,
    answers: Mapping[str, str],
    earlier: Mapping[str, Outcome],
    credit_before: float,
) -> MarkedFunction | None:
    """The verdict if a faulty function may have stopped a cell before a definition that the part needs."""
    faulty = _faulty(part.earlier, earlier)
    if not (faulty and part.part.follow_through and interrupted(part.name) in answers):
        return None
    to_mend = _to_mend(faulty, earlier)
    mend = say("programs.stopped_by", parts=", ".join(to_mend))
    unsure = MarkedFunction(for_a_person("relies", mend))
    if second_run(part.name) not in answers:
        return unsure
    try:
        second = _run(sheet, part, answers[second_run(part.name)])
    except NotRead as rejection:
        return unsure if rejection.verdict.doubt else None
    after = second.judgement.verdict
    credit = after.credit * part.part.follow_through
    if after.doubt:
        return unsure
    if credit <= credit_before:
        return None
    if _is_done_by(sheet, part, faulty):
        return unsure
    return _followed(second, credit, mend, to_mend)


def _faulty(names: Iterable[str], earlier: Mapping[str, Outcome]) -> list[str]:
    return [name for name in names if earlier.get(name, Outcome.CORRECT) != Outcome.CORRECT]


def _to_mend(faulty: list[str], earlier: Mapping[str, Outcome]) -> tuple[str, ...]:
    return tuple(name for name in faulty if earlier[name] is not Outcome.FOLLOW_THROUGH) or tuple(faulty)


def _followed(second: _Run, credit: float, mend: Text, to_mend: tuple[str, ...]) -> MarkedFunction:
    if second.judgement.verdict:
        return MarkedFunction(Verdict(Outcome.FOLLOW_THROUGH, credit, mend), follows=to_mend)
    text = mend + say("programs.even_then") + second.judgement.where
    return second.marked()._replace(verdict=Verdict(_outcome(second, credit), credit, text), follows=to_mend)


def _run(sheet: Worksheet, part: FunctionPart, captured: str) -> _Run:
    target = sheet.target(part.name)
    behaviour = part.kind.read(captured, target)
    judgement = part.kind.judge(behaviour, target)
    if not (judgement.verdict or judgement.verdict.doubt or behaviour.forbidden):
        for rule in part.mistakes:
            if any(part.kind.matches(behaviour, wrong, target) for wrong in sheet.values(part, rule)):
                return _Run(behaviour, judgement, rule)
    return _Run(behaviour, judgement, None)


def _outcome(run: _Run, credit: float) -> Outcome:
    if run.mistake:
        return Outcome.MISTAKE
    return Outcome.PARTIAL if credit else Outcome.WRONG


def _meets_new_errors(first: Behaviour, second: Behaviour) -> bool:
    """The solution's function may not take all that the student's own did, such as a list or a keyword."""
    pairs = zip(first.each, second.each, strict=True)
    return any(
        after.failure not in (None, "unreadable") and after.text != before.text for before, after in pairs
    )


def _is_done_by(sheet: Worksheet, part: FunctionPart, names: list[str]) -> bool:
    """Whether the reference of one of these parts would itself pass, so that merely calling it is no work."""
    target = sheet.target(part.name)
    for name in names:
        other = sheet.solved.function_parts[name]
        kinds, other_kinds = (list(map(type, each.kind.returns.kinds)) for each in (part, other))
        if len(other.inputs) != len(part.inputs) or kinds != other_kinds:
            continue
        call = sheet.target(name).call
        inputs = (
            dict(zip(other.inputs, case.arguments.values(), strict=False)) for case in target.cases.each
        )
        if part.kind.compare(Behaviour(target.cases, tuple(map(call, inputs))), target):
            return True
    return False
