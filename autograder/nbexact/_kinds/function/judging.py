"""The verdict on a function, from its results case by case.

A group is lost only by a case that is surely wrong. Whatever leaves a group in doubt goes to a person.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

from nbexact._answers.arguments import rebuild
from nbexact._catalogue import Text, number_text, say
from nbexact._kinds.function.behaviour import Behaviour, Condition
from nbexact._kinds.function.cases import Case
from nbexact._kinds.function.returns import UNFINISHED, Returned, Returns
from nbexact._kinds.verdict import CORRECT, AnswerDoubt, Cause, Outcome, Verdict


@dataclass(frozen=True)
class Judgement:
    verdict: Verdict
    #: That of the condition which failed.
    hint: Text = Text()
    #: The smallest failing input, in words that hold nothing of what the student's code gave.
    where: Text = Text()


@dataclass(frozen=True)
class _Miss:
    """A case that did not plainly pass."""

    case: Case
    result: Returned
    #: Makes the words for its cause, which only one miss will need.
    cause: Callable[[], Text] = Text
    #: The entry of the catalogue that says why a person must look. Empty if it is surely wrong.
    doubt: str = ""
    hint: Text = Text()


def for_a_person(key: str, more: Text = Text()) -> Verdict:
    return Verdict(Outcome.REVIEW, 0.0, say(f"programs.{key}") + more, AnswerDoubt(Cause.PROGRAM, key))


class Judge:
    def __init__(
        self, returns: Returns, target: Behaviour, seconds: float, input_of: Callable[[Case], Text]
    ) -> None:
        self._returns, self._target, self._seconds, self._input_of = returns, target, seconds, input_of

    def judge(self, value: Behaviour) -> Judgement:
        for case, wanted in zip(self._target.cases.each, self._target.each, strict=True):
            if wanted.failure:
                return Judgement(for_a_person("broken_reference", wanted.text + self._input_of(case)))
        forbidden = value.forbidden
        called = say("programs.forbidden", name=forbidden.name) + forbidden.line if forbidden else Text()
        if forbidden and forbidden.directly:
            return Judgement(Verdict(Outcome.WRONG, 0.0, called))
        judgement = self._by_cases(value)
        if judgement.verdict.outcome is Outcome.PARTIAL and (idle := self._shows_no_work(value)):
            return replace(judgement, verdict=Verdict(Outcome.WRONG, 0.0, idle + judgement.where))
        if forbidden and judgement.verdict.credit:
            return Judgement(for_a_person("forbidden_within", called))
        return judgement

    def _by_cases(self, value: Behaviour) -> Judgement:
        cases = self._target.cases
        misses = self._misses(cases.each, value.each, self._target.each)
        wrong = [miss for miss in misses if not miss.doubt]
        lost = {miss.case.group for miss in wrong}
        # It may be a table of the shared cases. It may also be right, on a draw that no audit has seen.
        for miss in self._misses(cases.own, value.own, self._target.own):
            misses.append(replace(miss, doubt=miss.doubt or "own_cases"))
        doubts = [miss for miss in misses if miss.case.group not in lost]
        total = len({case.group for case in cases.each})
        right = total - len(lost | {miss.case.group for miss in doubts})
        passed = say("programs.groups", right=right, total=total) if right else Text()
        if doubts:
            return Judgement(for_a_person(doubts[0].doubt, self._report(doubts[0]) + passed), doubts[0].hint)
        if not wrong:
            return Judgement(CORRECT)
        smallest = min(wrong, key=lambda miss: miss.case.size)
        verdict = Verdict(
            Outcome.PARTIAL if right else Outcome.WRONG, right / total, self._report(smallest) + passed
        )
        return Judgement(verdict, smallest.hint, self._input_of(smallest.case))

    def _report(self, miss: _Miss) -> Text:
        return miss.cause() + self._input_of(miss.case) + miss.result.line

    def _misses(
        self, cases: tuple[Case, ...], results: tuple[Returned, ...], targets: tuple[Returned, ...]
    ) -> list[_Miss]:
        rows = zip(cases, results, targets, strict=False)
        misses = (self._miss(case, result, wanted) for case, result, wanted in rows if not wanted.failure)
        return [miss for miss in misses if miss]

    def _miss(self, case: Case, result: Returned, wanted: Returned) -> _Miss | None:
        miss = _Miss(case, result, lambda: self._returns.why(result, wanted))
        if result.failure == "slow":
            limit = say("programs.limit", seconds=number_text(f"{self._seconds:g}"))
            return _Miss(case, result, lambda: limit, "slow")
        if result.failure:
            return replace(miss, doubt="slow") if result.failure in UNFINISHED else miss
        agrees = self._returns.agree(result, wanted)
        if self._target.setting.conditions:
            return self._by_conditions(miss, wanted, agrees is not False)
        if agrees:
            return None
        if agrees is None or self._returns.may_agree(result, wanted):
            return replace(miss, doubt="other_form")
        return miss

    def _by_conditions(self, miss: _Miss, wanted: Returned, like_reference: bool) -> _Miss | None:
        result = miss.result
        # A condition is written for the right shape. On another it may fail, or hold by broadcasting.
        misshapen = [value.shape for value in result.values] != [value.shape for value in wanted.values]
        try:
            failed = self._failed_condition(miss.case, result)
        except Exception as error:
            reason = Text.untranslated(f"{type(error).__name__}: {error}"[:200])
            return miss if misshapen else replace(miss, cause=lambda: reason, doubt="condition_failed")
        if failed:
            unmet = result.text or self._returns.shown(result, "programs.unmet")
            doubt = "condition_strict" if like_reference else ""
            return _Miss(miss.case, result, lambda: unmet, doubt, failed.hint)
        if misshapen or result.unnamed:
            return _Miss(miss.case, result, lambda: result.text, "other_form")
        return None

    def _failed_condition(self, case: Case, result: Returned) -> Condition | None:
        for condition in self._target.setting.conditions:
            inputs = {name: rebuild(node) for name, node in case.arguments.items()}
            if not condition.test(**inputs | {"result": self._returns.plain(result)}):
                return condition
        return None

    def _shows_no_work(self, value: Behaviour) -> Text:
        """Why the groups that it passes are passed by chance, if they are."""
        if len(set(value.each)) == 1 and len(set(self._target.each)) > 1:
            return say("programs.constant")
        starter = self._target.setting.starter
        if starter and all(map(self._returns.agree, value.each, starter().each)):
            return say("programs.unchanged")
        return Text()
