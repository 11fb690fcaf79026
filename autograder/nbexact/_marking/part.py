"""Mark one part: against the truth, then against what the student's own earlier answers imply."""

import itertools
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, nullcontext, suppress
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import lru_cache, partial
from typing import Any

from nbexact._answers.value import Value
from nbexact._catalogue import Text
from nbexact._errors import AuthorError
from nbexact._exercise.loader import FunctionPart, Rule, SolvedPart, ValuePart
from nbexact._exercise.variant import Worksheet
from nbexact._kinds.kind import Kind, ValueKind
from nbexact._kinds.numeric import Numeric
from nbexact._kinds.verdict import WRONG, AnswerDoubt, Cause, NotRead, Outcome, Verdict
from nbexact._marking.choices import choice_made
from nbexact._marking.computed import once_mended, once_resumed
from nbexact._marking.functions import mark_function
from nbexact._marking.leeway import nearest
from nbexact._marking.repeating import verdict_on_repeat
from nbexact._marking.slips import is_plain

#: How many mixtures of true and own earlier answers are tried for one rule.
MIXTURES = 81

#: The earlier parts whose slips a value rests on.
_Slips = tuple[str, ...]
#: Values to put in place of some earlier parts' true answers.
_Premise = tuple[dict[str, Value], _Slips]


class Footing(Enum):
    """What the later parts that take an answer can earn by following it."""

    #: Follow-through, if `earning` finds the work in touch with the student's data.
    FIRM = auto()
    #: A review. The answer fails a requirement, and by more than one slip in a product would explain.
    DOUBTFUL = auto()
    #: Nothing. The answer is a placeholder: a wrong array of zeros, or an identity that fails a requirement.
    NONE = auto()


@dataclass(frozen=True)
class Marked:
    verdict: Verdict
    #: The student's answer, if it is a value and could be read.
    value: Value | None = None
    #: The exact value that it is a rounding of, where known. For a blank, what the earlier slips imply.
    unrounded: Value | None = None
    follows: _Slips = ()
    mistake: str | None = None
    hint: Text = Text()
    #: It is right, and another answer than the reference's.
    choice: bool = False
    footing: Footing = Footing.FIRM
    #: What else a wrong answer may mean. A later part may follow from any of these.
    readings: tuple[Value, ...] = ()
    #: For a wrong answer, the values that would have followed from the student's earlier answers.
    implied: tuple[Value, ...] = ()

    @property
    def outcome(self) -> Outcome:
        return self.verdict.outcome

    @property
    def accepted(self) -> bool:
        return self.outcome in (Outcome.CORRECT, Outcome.FOLLOW_THROUGH)

    @property
    def followed(self) -> bool:
        """Whether its credit rests on an earlier slip."""
        return bool(self.follows and self.verdict.credit)

    @property
    def awaits_reading(self) -> bool:
        """Whether it is, or may rest on, typed text that only a person can read."""
        doubt = self.verdict.doubt
        return doubt is not None and doubt.cause in (Cause.UNREADABLE, Cause.AFTER_UNREADABLE)

    def exact(self, target: Value) -> Value:
        """The most precise value that the student may have had."""
        return self.unrounded or self.value or target


def as_chosen(sheet: Worksheet, earlier: Mapping[str, Marked]) -> Worksheet:
    """The worksheet whose true answers go on from the student's choices among right ones."""
    choices = {name: own.exact(sheet.target(name)) for name, own in earlier.items() if own.choice}
    return sheet.assuming(choices) if choices else sheet


def mark_part(
    sheet: Worksheet,
    part: SolvedPart,
    captured: str,
    earlier: Mapping[str, Marked],
    later: Mapping[str, str] = {},
) -> Marked:
    """`AuthorError` means that the solution fails on the variant's true values.

    `later` holds the captured answers to later parts, which a requirement may take.
    """
    if isinstance(part, FunctionPart):
        try:
            outcomes = {name: marked.outcome for name, marked in earlier.items()}
            found = mark_function(sheet, part, {**later, part.name: captured}, outcomes)
            return Marked(found.verdict, follows=found.follows, mistake=found.mistake, hint=found.hint)
        except NotRead as rejection:
            return Marked(part.kind.reconsider(rejection.verdict, captured, None, None, lambda _: 0))
    marker = _ValueMarker(as_chosen(sheet, earlier), part, earlier, later)
    try:
        plain = marker.mark(captured)
    except NotRead as rejection:
        plain = marker.passed_over(rejection.verdict)
    marked = marker.reconsider(plain, captured)
    if not marked.accepted and (solved := sheet.solved).function_parts:
        outcomes, mended = {name: each.outcome for name, each in earlier.items()}, None
        if marked.outcome is Outcome.MISSING:
            mended = once_resumed(solved, part, later, outcomes, lambda x: marker.mark(x).verdict)
        elif marked.value:
            mended = once_mended(solved, part, captured, later, outcomes, lambda x: marker.mark(x).verdict)
        marked = marked if mended is None else Marked(mended, marked.value)
    return replace(marked, footing=Footing.NONE) if _is_wrong_zeros(marked) else marked


def marked_in_turn(sheet: Worksheet, captured: Mapping[str, str]) -> Iterator[tuple[str, Marked]]:
    """The value parts, each marked only when it is asked for."""
    marked: dict[str, Marked] = {}
    for name, part in sheet.solved.value_parts.items():
        marked[name] = mark_part(sheet, part, captured[name], marked, captured)
        yield name, marked[name]


def earns_full_marks(sheet: Worksheet, part: SolvedPart, value: Any, earlier: Mapping[str, Marked]) -> bool:
    if not isinstance(part, ValuePart):
        return bool(part.kind.compare(value, sheet.target(part.name)))
    return bool(_ValueMarker(sheet, part, earlier, {}).best(value).verdict)


@lru_cache(maxsize=16384)
def written(kind: Kind, value: Any) -> str:
    """The value as a student would hand it in, rounded as far as the prompt allows."""
    return kind.as_captured(value)


@lru_cache(maxsize=16384)
def least_precise(kind: ValueKind, value: Value) -> Value:
    try:
        return kind.read(written(kind, value), value)
    except NotRead:
        return value


@lru_cache(maxsize=16384)
def _roundings(kind: ValueKind, value: Value) -> tuple[Value, ...]:
    return kind.roundings(value)


def _is_wrong_zeros(marked: Marked) -> bool:
    """A wrong vector or table of zeros leaves nothing to work out in the parts that take it."""
    if marked.value is None or marked.outcome not in (Outcome.WRONG, Outcome.PARTIAL, Outcome.MISTAKE):
        return False
    cells = [entry[-1] if entry[0] == "key" else entry for entry in marked.value.entries]
    is_array = len(marked.value.shape) == 2 or len(cells) > 1
    return is_array and all(cell[:2] == ("number", 0) for cell in cells)


def _mistaken(part: ValuePart, rule: Rule, best: Marked, earlier: Mapping[str, Marked]) -> Marked:
    first = next((name for name, marked in earlier.items() if marked.mistake == rule.name), None)
    if first and part.part.follow_through > best.verdict.credit:
        verdict = Verdict(Outcome.FOLLOW_THROUGH, part.part.follow_through)
        return Marked(verdict, best.value, best.unrounded, (first,), hint=rule.hint)
    verdict = Verdict(Outcome.MISTAKE, best.verdict.credit)
    return replace(best, verdict=verdict, mistake=rule.name, hint=rule.hint)


def _forgiving(given: Collection[str]) -> AbstractContextManager[None]:
    """On a student's values (a singular matrix, say) a rule may fail and imply nothing; on true ones not."""
    return suppress(AuthorError) if given else nullcontext()


class _ValueMarker:
    """Marks one answer to a value part."""

    def __init__(
        self, sheet: Worksheet, part: ValuePart, earlier: Mapping[str, Marked], later: Mapping[str, str]
    ) -> None:
        self.sheet, self.part, self.kind, self.earlier, self.later = sheet, part, part.kind, earlier, later
        self.target: Value = sheet.target(part.name)
        #: The answers found so far to follow from the student's earlier ones, other than the true answer.
        self.implied: list[tuple[Value, _Slips]] = []

    def mark(self, captured: str) -> Marked:
        try:
            value = self.sheet.reading(self.part.name).read(captured, self.target)
        except NotRead as rejection:
            unreadable = rejection.verdict.outcome is Outcome.UNREADABLE
            if unreadable and (rule := self._misshapen_mistake(captured)):
                return _mistaken(self.part, rule, Marked(Verdict(Outcome.WRONG)), self.earlier)
            raise
        best = self.best(value)
        if best.outcome is Outcome.CORRECT and best.unrounded == self.target:
            repeat = verdict_on_repeat(self.sheet, self.part, value)
            return best if repeat is None else Marked(repeat, value, self.target)
        for rule, wrong, slips in () if best.accepted else self._mistakes():
            if self.kind.accepts(value, wrong):
                best = replace(best, unrounded=wrong, follows=best.follows if best.verdict.credit else slips)
                return _mistaken(self.part, rule, best, self.earlier)
        return best if best.accepted else replace(best, implied=tuple(each for each, _ in self.implied))

    def reconsider(self, plain: Marked, captured: str) -> Marked:
        """Apply the rule of doubt, under which another reading may also earn follow-through."""
        if plain.accepted:
            return plain
        kind = self.sheet.reading(self.part.name)
        readings: list[Value] = []

        def credit(value: Value) -> float:
            readings.append(value)
            self.implied = []
            repeats = verdict_on_repeat(self.sheet, self.part, value) is not None
            return 0 if repeats else self.best(value).verdict.credit

        verdict = kind.reconsider(plain.verdict, captured, plain.value, self.target, credit)
        if plain.value:
            plain = replace(plain, readings=tuple(readings))
        if verdict.outcome is Outcome.REVIEW:
            return replace(plain, verdict=verdict, mistake=None, hint=Text())
        taken = (self.earlier[name] for name in self.part.reference.arguments if name in self.earlier)
        if verdict.outcome is Outcome.WRONG and any(own.awaits_reading for own in taken):
            verdict = replace(verdict, doubt=AnswerDoubt(Cause.AFTER_UNREADABLE))
        return replace(plain, verdict=verdict)

    def passed_over(self, verdict: Verdict) -> Marked:
        """A part with no value, which the student may still have worked out on the way to a later one."""
        rule = self.part.reference
        own = {name: marked.exact(target) for name, marked, _, target in self._taken([rule])}
        given, slips = self._premise({n: v for n, v in own.items() if v != self.sheet.target(n)})
        implied = self._attempt(rule, given) if slips else ()
        if not implied or not all(self.sheet.solved.value_parts[n].kind.in_domain(given[n]) for n in given):
            return Marked(verdict)
        return Marked(verdict, unrounded=implied[0], follows=slips)

    def best(self, value: Value) -> Marked:
        """The best that a value earns, before any mistake is named."""
        best = self._best(value)
        if not self.part.requirements:
            return best
        # A rounding of a known value is judged as that value, which needs no allowance.
        forms = dict.fromkeys([value, best.exact(value)])
        rules = self.part.requirements
        met = [
            slips
            for given, slips in self._premises(rules)
            if not all(self._failed(rules, form, given) for form in forms)
        ]
        if not met and (failed := self._failed(rules, value, {})):
            return self._failing(best, value, failed)
        if best.outcome is Outcome.CORRECT and all(met):
            return self._credited(best.verdict, value, best.unrounded, min(met, key=len))
        return best

    def _failing(self, best: Marked, value: Value, failed: Rule) -> Marked:
        """The mark of a value that fails a requirement, and the footing that it gives to later parts."""
        properties = [rule for rule in self.part.requirements if not rule.is_product]
        lacks_a_property = self._failed(properties, value, {}) is not None
        if is_plain(value):
            footing = Footing.NONE
        elif best.followed and (not lacks_a_property or self._follows_a_doubtful_answer(best)):
            # What is worked out from a factor without its properties cannot be expected to have its own.
            return best
        elif lacks_a_property or self._wrong_entries(value) > 1:
            footing = Footing.DOUBTFUL
        else:
            footing = Footing.FIRM
        refused = Marked(WRONG, value) if best.verdict.credit else best
        return replace(refused, hint=refused.hint or failed.hint, footing=footing)

    def _follows_a_doubtful_answer(self, marked: Marked) -> bool:
        return any(self.earlier[name].footing is Footing.DOUBTFUL for name in marked.follows)

    def _wrong_entries(self, value: Value) -> int:
        pairs = zip(value.entries, self.target.entries, strict=False)
        return sum(not self.kind.accepts(Value((), (x,)), Value((), (y,))) for x, y in pairs)

    def _best(self, value: Value) -> Marked:
        plain = Marked(self.kind.compare(value, self.target), value)
        if plain.verdict.credit and self._outdated(self.target):
            plain = Marked(WRONG, value)
        if plain.verdict:
            meant = self.kind.meant(value, self.target)
            return replace(plain, unrounded=meant, choice=meant != self.target)
        attempts = [plain]
        for other, slips in self._imply():
            attempts.append(self._credited(self.kind.compare(value, other), value, other, slips))
            if attempts[-1].verdict:
                break
        else:
            attempts += self._with_leeway(value)
        attempts += self._by_conditions(plain, value) if self.part.conditions else ()
        best = max(attempts, key=lambda m: (m.verdict.credit, not m.follows, bool(m.hint)))
        return best if best.accepted else next((a for a in attempts if a.outcome is Outcome.REVIEW), best)

    def _with_leeway(self, value: Value) -> Iterator[Marked]:
        rule, taken = self.part.reference, list(self._taken([self.part.reference]))
        given = {name: own.value or own.exact(target) for name, own, _, target in taken}
        loose = {
            name: kind for name, own, kind, _ in taken if own.value and own.outcome is not Outcome.CORRECT
        }
        if not (loose and isinstance(self.kind, Numeric) and self.kind.by_entry):
            return
        if all(kind.in_domain(given[name]) for name, kind in loose.items()):
            near = nearest(value, given, loose, partial(self._attempt, rule))
            if near and (verdict := self.kind.compare(value, near)):
                yield self._credited(verdict, value, near, self._premise(given)[1])

    def _outdated(self, answer: Value) -> bool:
        """Whether the reference's answer suits only its own choices in earlier parts, not the student's."""
        chosen = self.sheet.assumed.keys()
        if not chosen or chosen & self.part.reference.arguments:
            return False
        rules = [rule for rule in self.part.conditions if chosen & rule.arguments]
        return self._failed(rules, answer, {}) is not None

    def _failed(self, rules: Iterable[Rule], value: Value, given: Mapping[str, Value]) -> Rule | None:
        return next((rule for rule in rules if not self._meets(rule, {**given, self.part.name: value})), None)

    def _meets(self, rule: Rule, own: Mapping[str, Value]) -> bool:
        """A later part that a rule takes is the student's, or what the solution makes of this answer."""
        parts = self.sheet.solved.parts
        if not (
            ahead := [n for n in rule.arguments if n in parts and n not in self.earlier and n not in own]
        ):
            with _forgiving(own.keys() - {self.part.name}):
                return bool(self.sheet.call(rule, own))
            return False
        written = {name: value for name in ahead if (value := self.sheet.read(name, self.later.get(name)))}
        for taken in itertools.product([True, False], repeat=len(written)):
            with suppress(AuthorError):
                if self.sheet.assuming({**own, **dict(itertools.compress(written.items(), taken))}).call(
                    rule
                ):
                    return True
        return False

    def _imply(self) -> Iterator[tuple[Value, _Slips]]:
        """Add to `implied` one at a time, those that rest on the fewest slips first."""
        ways = [
            (rule, given, slips)
            for rule in (self.part.reference, *self.part.routes)
            for given, slips in (*self._premises([rule]), *self._with_guard_digits(rule))
        ]
        for rule, given, slips in sorted(ways, key=lambda way: len(way[2])):
            for value in self._attempt(rule, given):
                if value != self.target and (value, slips) not in self.implied:
                    self.implied.append((value, slips))
                    yield value, slips

    def _taken(self, rules: Iterable[Rule]) -> Iterator[tuple[str, Marked, ValueKind, Value]]:
        """Each earlier answer that the rules take and may follow from, with its kind and its target."""
        parts = self.sheet.solved.value_parts
        for name in dict.fromkeys(name for rule in rules for name in rule.arguments):
            if name in self.earlier and self.earlier[name].footing is not Footing.NONE:
                yield name, self.earlier[name], parts[name].kind, self.sheet.target(name)

    def _premise(self, given: dict[str, Value]) -> _Premise:
        slips: list[str] = []
        for name in given:
            if not (own := self.earlier[name]).value:
                slips += own.follows
            elif own.outcome is not Outcome.CORRECT:
                slips.append(name)
        return given, tuple(dict.fromkeys(slips))

    def _premises(self, rules: Iterable[Rule]) -> Iterator[_Premise]:
        """First none, which leaves the earlier parts true. Then what the student may have worked on with.

        That is what they wrote, the unrounded value still in their calculator, or a rounding of it.
        """
        yield {}, ()
        options: dict[str, list[Value | None]] = {}
        for name, own, kind, target in self._taken(rules):
            exact = own.exact(target)
            values = dict.fromkeys([own.value, exact, least_precise(kind, exact), *own.readings])
            # None stands for the truth. It comes last, so the bound drops the least likely mixtures.
            options[name] = [*(v for v in values if v and v != target and kind.in_domain(v)), None]
        for mixture in itertools.islice(itertools.product(*options.values()), MIXTURES):
            if given := {name: value for name, value in zip(options, mixture, strict=True) if value}:
                yield self._premise(given)

    def _with_guard_digits(self, rule: Rule) -> Iterator[_Premise]:
        """All the earlier parts that a rule takes, rounded alike: a student may write 1.33 and use 1.333."""
        by_precision: dict[int, dict[str, Value]] = {}
        for name, own, kind, target in self._taken([rule]):
            for precision, value in enumerate(_roundings(kind, own.exact(target))):
                if value != target and kind.in_domain(value):
                    by_precision.setdefault(precision, {})[name] = value
        return map(self._premise, by_precision.values())

    def _attempt(self, rule: Rule, given: Mapping[str, Value]) -> tuple[Value, ...]:
        with _forgiving(given):
            return self.sheet.values(self.part, rule, given)
        return ()

    def _credited(self, verdict: Verdict, value: Value, target: Value | None, slips: _Slips) -> Marked:
        """A right answer that rests on nothing worse than earlier rounding is simply correct."""
        unrounded, share = target if verdict else None, self.part.part.follow_through
        if not slips or not verdict.credit:
            return Marked(verdict, value, unrounded)
        if not share:
            return Marked(Verdict(Outcome.WRONG), value)
        outcome = Outcome.FOLLOW_THROUGH if verdict else verdict.outcome
        return Marked(
            replace(verdict, outcome=outcome, credit=verdict.credit * share), value, unrounded, slips
        )

    def _by_conditions(self, plain: Marked, value: Value) -> Iterator[Marked]:
        for given, slips in self._premises(self.part.conditions):
            failed = self._failed(self.part.conditions, value, given)
            if failed is None and slips:
                yield self._credited(Verdict(Outcome.CORRECT, 1.0), value, None, slips)
            elif failed is None:
                choice = choice_made(self.kind, value, self.target)
                yield Marked(Verdict(Outcome.CORRECT, 1.0), value, choice, choice=choice is not None)
                return
            elif not given:
                yield replace(plain, hint=failed.hint)
                if not any(name in self.earlier for name in failed.arguments):
                    return

    def _mistakes(self) -> Iterator[tuple[Rule, Value, _Slips]]:
        """Each named mistake's values, once `best` has run. Those made on the true values come first."""
        for rule in self.part.mistakes:
            yield from ((rule, wrong, ()) for wrong in self.sheet.values(self.part, rule))
        own = [({self.part.name: value}, slips) for value, slips in self.implied]
        for rule in self.part.mistakes:
            rights: list[_Premise] = [({}, ()), *(own if self.part.name in rule.arguments else [])]
            for (given, slips), (right, more) in itertools.product(self._premises([rule]), rights):
                for wrong in self._attempt(rule, given | right) if given or right else ():
                    yield rule, wrong, tuple(dict.fromkeys(slips + more))

    def _misshapen_mistake(self, captured: str) -> Rule | None:
        """A named mistake may have another shape than the answer: a column left out, say."""
        for rule in self.part.mistakes:
            for wrong in self.sheet.values(self.part, rule):
                with suppress(NotRead):
                    if self.kind.accepts(self.sheet.reading(self.part.name).read(captured, wrong), wrong):
                        return rule
        return None
