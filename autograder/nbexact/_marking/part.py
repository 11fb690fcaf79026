"""Mark one part: against the truth, then against what the student's own earlier answers imply."""

import itertools
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

from nbexact._catalogue import Text
from nbexact._errors import AuthorError
from nbexact._exercise.loading import Rule, SolvedPart
from nbexact._exercise.worksheet import Worksheet
from nbexact._kinds.verdict import NotRead, Outcome, Verdict

#: How many mixtures of true and own earlier answers are tried for one rule.
MIXTURES = 81


@dataclass(frozen=True)
class Marked:
    verdict: Verdict
    #: The student's answer, if it could be read.
    value: Any = None
    #: The exact value that it is a rounding of, where known.
    unrounded: Any = None
    follows: tuple[str, ...] = ()
    mistake: str | None = None
    hint: Text = Text()

    @property
    def outcome(self) -> Outcome:
        return self.verdict.outcome


@dataclass(frozen=True)
class _Premise:
    """Values for earlier parts, and which of them are slips."""

    given: dict[str, Any]
    slips: tuple[str, ...]


def mark_part(sheet: Worksheet, part: SolvedPart, captured: str, earlier: Mapping[str, Marked]) -> Marked:
    """`AuthorError` means that the solution fails on the variant's true values."""
    kind, target = part.part.kind, sheet.target(part.part.name)
    try:
        value = kind._read(captured, target)
    except NotRead as rejection:
        return _misshapen_mistake(sheet, part, captured, earlier) or Marked(rejection.verdict)
    plain = Marked(kind._compare(value, target), value)
    if plain.verdict:
        return replace(plain, unrounded=target)

    implied = list(_implied(sheet, part, earlier))
    attempts = [plain]
    attempts += [
        _credited(part, kind._compare(value, other), value, other, slips) for other, slips in implied
    ]
    attempts += _by_conditions(sheet, part, plain, earlier)
    best = max(attempts, key=lambda m: (m.verdict.credit, not m.follows, bool(m.hint)))
    if best.outcome in (Outcome.CORRECT, Outcome.FOLLOW_THROUGH):
        return best
    for rule, wrong, slips in _mistakes(sheet, part, [(target, ()), *implied], earlier):
        if kind._matches(value, wrong, target):
            return _mistaken(part, rule, replace(best, unrounded=wrong, follows=slips), earlier)
    return next((attempt for attempt in attempts if attempt.outcome is Outcome.REVIEW), best)


def _premises(sheet: Worksheet, rules: Iterable[Rule], earlier: Mapping[str, Marked]) -> Iterator[_Premise]:
    """Every way in which the student may have worked on: first from the truth, last from slips alone.

    A student carries on with what they wrote, or with the unrounded value still in their calculator.
    """
    options = {}
    for name in (name for rule in rules for name in rule.arguments if name in earlier):
        own, kind = earlier[name], sheet.solved.parts[name].part.kind
        if own.value is not None:
            values = dict.fromkeys([own.value, own.unrounded])
            options[name] = [
                v for v in values if v is not None and v != sheet.target(name) and kind._in_domain(v)
            ]
    yield _Premise({}, ())
    # None stands for the truth. It comes last, so the bound drops the least likely mixtures.
    for mixture in itertools.islice(itertools.product(*([*own, None] for own in options.values())), MIXTURES):
        if given := {name: value for name, value in zip(options, mixture, strict=True) if value is not None}:
            yield _Premise(given, tuple(n for n in given if earlier[n].outcome is not Outcome.CORRECT))


def _attempt(sheet: Worksheet, part: SolvedPart, rule: Rule, given: Mapping[str, Any]) -> Any:
    try:
        return sheet.value(part, rule, given)
    except AuthorError:
        # On a student's values (a singular matrix, say) a rule implies nothing; on true ones it has a bug.
        if given:
            return None
        raise


def _implied(
    sheet: Worksheet, part: SolvedPart, earlier: Mapping[str, Marked]
) -> Iterator[tuple[Any, tuple[str, ...]]]:
    for rule in (part.reference, *part.routes):
        for premise in _premises(sheet, [rule], earlier):
            value = _attempt(sheet, part, rule, premise.given)
            if premise.given and value is not None:
                yield value, premise.slips


def _credited(part: SolvedPart, verdict: Verdict, value: Any, target: Any, slips: tuple[str, ...]) -> Marked:
    """A right answer that rests on nothing worse than earlier rounding is simply correct."""
    unrounded = target if verdict else None
    if not slips or not verdict.credit:
        return Marked(verdict, value, unrounded)
    if not part.part.follow_through:
        return Marked(Verdict(Outcome.WRONG), value)
    outcome = Outcome.FOLLOW_THROUGH if verdict else verdict.outcome
    return Marked(
        Verdict(outcome, verdict.credit * part.part.follow_through, verdict.text), value, unrounded, slips
    )


def _by_conditions(
    sheet: Worksheet, part: SolvedPart, plain: Marked, earlier: Mapping[str, Marked]
) -> Iterator[Marked]:
    for premise in _premises(sheet, part.conditions, earlier) if part.conditions else ():
        given = {**premise.given, part.part.name: plain.value}
        try:
            failed = next((rule for rule in part.conditions if not sheet.call(rule, given)), None)
        except AuthorError:
            if premise.given:
                continue
            raise
        if failed is None:
            yield _credited(part, Verdict(Outcome.CORRECT, 1.0), plain.value, None, premise.slips)
        elif not premise.given:
            yield replace(plain, hint=failed.hint)


def _mistakes(
    sheet: Worksheet,
    part: SolvedPart,
    targets: list[tuple[Any, tuple[str, ...]]],
    earlier: Mapping[str, Marked],
) -> Iterator[tuple[Rule, Any, tuple[str, ...]]]:
    """Each named mistake's values. Those made on the true values come first."""
    name, found = part.part.name, []
    for rule in part.mistakes:
        for premise in _premises(sheet, [] if part.groups else [rule], earlier):
            for index, (target, slips) in enumerate(targets if name in rule.arguments else targets[:1]):
                wrong = _attempt(
                    sheet, part, rule, {**premise.given, name: target} if index else premise.given
                )
                if wrong is not None:
                    found.append((rule, wrong, tuple(dict.fromkeys(premise.slips + slips))))
    return iter(sorted(found, key=lambda entry: bool(entry[2])))


def _mistaken(part: SolvedPart, rule: Rule, best: Marked, earlier: Mapping[str, Marked]) -> Marked:
    first = next((name for name, marked in earlier.items() if marked.mistake == rule.name), None)
    if first and part.part.follow_through > best.verdict.credit:
        verdict = Verdict(Outcome.FOLLOW_THROUGH, part.part.follow_through)
        return Marked(verdict, best.value, best.unrounded, (first,))
    # Only a function's message, its failing input, adds anything to the hint.
    verdict = Verdict(Outcome.MISTAKE, best.verdict.credit, best.verdict.text if part.groups else Text())
    return replace(best, verdict=verdict, mistake=rule.name, hint=rule.hint)


def _misshapen_mistake(
    sheet: Worksheet, part: SolvedPart, captured: str, earlier: Mapping[str, Marked]
) -> Marked | None:
    """A named mistake may have another shape than the answer: a column left out, say."""
    kind, target = part.part.kind, sheet.target(part.part.name)
    for rule in part.mistakes:
        try:
            wrong = sheet.value(part, rule)
            if wrong is not None and kind._matches(kind._read(captured, wrong), wrong, target):
                return _mistaken(part, rule, Marked(Verdict(Outcome.WRONG)), earlier)
        except NotRead:
            continue
    return None
