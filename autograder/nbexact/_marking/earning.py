"""Decide whether follow-through was earned: anyone can make up a first answer and go on from it."""

import itertools
import math
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction

from nbexact._answers.value import Value
from nbexact._catalogue import say
from nbexact._errors import AuthorError
from nbexact._exercise.loader import Rule
from nbexact._exercise.variant import Worksheet
from nbexact._kinds.verdict import WRONG, Outcome, Verdict
from nbexact._marking.misreading import is_misread, neighbours
from nbexact._marking.part import Footing, Marked, earns_full_marks
from nbexact._marking.slips import distance, is_plain, numbers_in, one_in_so_many, recognise

#: The answers are tried on this many other variants.
SAMPLE = 60
#: They are in touch with the student's data if they would do as well on no more than this share of them.
RIVALS = 0.05
#: Up to this share they are near enough to look for a misread number, which is slow.
NEARBY = 0.5
#: So many misreadings are tried that answers with fewer digits than this would often fit one.
DIGITS = 4


def earned(
    sheet: Worksheet, marked: Mapping[str, Marked], others: Iterable[Worksheet]
) -> Iterator[tuple[str, Marked]]:
    """The parts whose follow-through does not stand, as they are marked instead.

    It stands if the work is in touch with the student's data, and rests on no placeholder and nothing in
    doubt. Otherwise a step that leaves no work earns nothing, and any other goes to a person.
    """
    work = _Answers(sheet, marked, others)
    refused, doubted = set[str](), set[str]()
    for name, own in marked.items():
        if not (own.followed and own.value):
            continue
        parts = ", ".join(own.follows)
        follows_refused = not refused.isdisjoint(own.follows)
        no_work = follows_refused or work.leaves_no_work(name, own.value)
        on_doubtful_footing = any(marked[x].footing is Footing.DOUBTFUL for x in work.slips_behind(name))
        # A part stands no better than those that it follows from.
        inherits_doubt = follows_refused or on_doubtful_footing or not doubted.isdisjoint(own.follows)
        if not (inherits_doubt or work.rests_on_a_placeholder(name, no_work)) and work.in_touch(name):
            continue
        if no_work:
            refused.add(name)
            plain = sheet.solved.value_parts[name].kind.compare(own.value, sheet.target(name))
            nothing = replace(WRONG, text=say("marking.trivial", parts=parts))
            yield name, Marked(plain if plain.outcome is Outcome.PARTIAL else nothing, own.value)
        else:
            doubted.add(name)
            reason = say("marking.remote" if on_doubtful_footing else "marking.unearned", parts=parts)
            yield name, replace(own, verdict=Verdict(Outcome.REVIEW, 0, reason))


def _numbers_among(data: object) -> Iterator[Fraction]:
    """Without their signs. A data set is too large to be copied by hand, and gives none."""
    if isinstance(data, list):
        for each in data:
            yield from _numbers_among(each)
    elif isinstance(data, int | float) and not isinstance(data, bool):
        yield abs(Fraction(str(data)))


class _Answers:
    """One student's answers to an exercise."""

    def __init__(self, sheet: Worksheet, marked: Mapping[str, Marked], others: Iterable[Worksheet]) -> None:
        self.sheet, self.marked, self.sample = sheet, marked, list(itertools.islice(others, SAMPLE))
        self.parts = sheet.solved.value_parts
        #: By the wrong answers that were taken as evidence: whether it was enough.
        self._tried: dict[tuple[str, ...], bool] = {}

    def slips_behind(self, name: str) -> set[str]:
        """The parts where the slips were made that this one carries, however far back."""
        direct = self.marked[name].follows
        return {slip for slip in direct if not self.marked[slip].accepted}.union(
            *map(self.slips_behind, direct)
        )

    def is_explained(self, name: str) -> bool:
        return self.marked[name].accepted or self._misfit(self.sheet, name) < 3

    def leaves_no_work(self, name: str, value: Value) -> bool:
        """Whether the answer repeats an unexplained one, is plain, or moves numbers past a placeholder."""
        if all(map(self.is_explained, self.slips_behind(name))):
            return False
        slips = ((self.parts[slip].kind, self.marked[slip].value) for slip in self.marked[name].follows)
        inputs = [kind.essence(given) for kind, given in slips if given]
        if value in inputs or (self.parts[name].kind.by_entry and is_plain(value)):
            return True
        before = itertools.takewhile(lambda part: part != name, self.marked)
        known = {0, 1}.union(*(numbers_in(given) for n in before if (given := self.marked[n].value)))
        data = [self.sheet.parameters.get(each) for each in self.parts[name].reference.arguments]
        return any(map(is_plain, inputs)) and numbers_in(value) <= known.union(_numbers_among(data))

    def rests_on_a_placeholder(self, name: str, no_work: bool) -> bool:
        """Whether it is worked from zeros and ones, and shows no work on the student's data."""
        slips = [slip for slip in self.marked[name].follows if not self.marked[slip].accepted]
        plain = (slip for slip in slips if (value := self.marked[slip].value) and is_plain(value))
        takes_data = any(
            each in self.sheet.solved.parameters for each in self.parts[name].reference.arguments
        )
        return (no_work or not takes_data) and not all(map(self.is_explained, plain))

    def in_touch(self, name: str) -> bool:
        """Whether the answers suit the student's own data better than they suit nearly any other variant.

        A later step that is rightly worked on the data is no evidence for this one.
        """
        answered = [each for each, part in self.parts.items() if not part.kind.options]
        if len(self.sample) < 1 / RIVALS:
            # Too few variants to judge by.
            return any(self.is_explained(each) for each in answered if not self.marked[each].follows)
        later = list(self.parts)[list(self.parts).index(name) + 1 :]
        right = tuple(each for each in answered if self.marked[each].outcome is Outcome.CORRECT)
        rest = tuple(
            each
            for each in answered
            if each not in right and self._tells(each) and not (self.marked[each].accepted and each in later)
        )
        if not any(self._tried.values()) and rest not in self._tried:
            self._tried[rest] = self._suits_own_data(right, rest)
        return any(self._tried.values())

    def _suits_own_data(self, right: tuple[str, ...], rest: tuple[str, ...]) -> bool:
        own = sum(self._misfit(self.sheet, name) for name in rest)

        def does_as_well(other: Worksheet) -> bool:
            # The students who hold a variant on which the solution fails get their own review.
            with suppress(AuthorError):
                totals = itertools.accumulate(self._misfit(other, name) for name in rest)
                return all(self._stays_right(other, name) for name in right) and all(x <= own for x in totals)
            return False

        rivals = filter(does_as_well, self.sample)
        few, some = (int(share * len(self.sample)) for share in (RIVALS, NEARBY))
        if next(itertools.islice(rivals, few, None), None) is None:
            return True
        slips = {n: value for n in rest if (value := self.marked[n].value) and not self.marked[n].accepted}
        return (
            math.prod(map(one_in_so_many, slips.values())) < 2 / 10**DIGITS
            and next(itertools.islice(rivals, some - few - 1, None), None) is None
            and neighbours(self.sheet, next(iter(slips)), self.sample) <= few
            and is_misread(self.sheet, slips)
        )

    def _tells(self, name: str) -> bool:
        """Whether the answer can tell variants apart: not if it comes from earlier answers alone."""
        own, rules = self.marked[name], (self.parts[name].reference, *self._named(name))
        if not own.value or all(self._given(name).keys() >= set(rule.arguments) for rule in rules):
            return False
        return not own.accepted or self._misfit(self.sheet, name) <= 1

    def _named(self, name: str) -> list[Rule]:
        """The mistake that was made or repeated here, if any."""
        return [rule for rule in self.parts[name].mistakes if rule.hint == self.marked[name].hint]

    def _given(self, name: str) -> dict[str, Value]:
        return {n: x for n, own in self.marked.items() if n != name and (x := own.unrounded or own.value)}

    def _misfit(self, sheet: Worksheet, name: str) -> float:
        """How far an answer is from what a variant and the student's earlier answers imply.

        0 if it is that, 1 for the named mistake, 2 to 3 for a recognised slip, and 3 to 4 for anything else.
        """
        part, own = self.parts[name], self.marked[name]

        def worked(rule: Rule) -> tuple[Value, ...]:
            with suppress(AuthorError):
                return sheet.values(part, rule, self._given(name))
            return ()

        if own.mistake and sheet is self.sheet:
            return 1
        if not (value := own.value):
            return 4
        (implied,) = worked(part.reference) or (sheet.target(name),)
        if part.kind.accepts(value, implied):
            return 0
        if any(part.kind.accepts(value, x) for rule in self._named(name) for x in worked(rule)):
            return 1
        # Matrix letters and workings have no values to measure a distance by.
        apart = 0.5 if part.kind.names_slips else distance(value, implied)
        # A wrong sign is as far as a value can be, but must stay below what nothing explains.
        return 2 + min(apart, 0.99) if recognise(part.kind, value, implied) else 3 + apart

    def _stays_right(self, other: Worksheet, name: str) -> bool:
        """A quick test, which spares most variants from being marked."""
        part, own = self.parts[name], self.marked[name]
        if not own.value or part.kind.accepts(own.value, other.target(name)):
            return True
        if own.choice:
            return earns_full_marks(other, part, own.value, {})
        # It may have been worked from rounded answers.
        return own.unrounded != self.sheet.target(name)
