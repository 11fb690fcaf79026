"""The class as a witness: hold the misses on a question when its solution may be what is wrong."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum
from fractions import Fraction

from nbexact._records import PartRecord

#: A question with fewer answers has no witness.
QUORUM = 10
#: Fewer misses than this are never "many", whatever share they are.
FEWEST = 4
#: Many miss alike when this share of the answers are wrong in one way.
ALIKE_SHARE = Fraction(1, 5)
#: Few pass when this share miss unexplained, of those who do that or pass: more miss than pass.
MISSING_SHARE = Fraction(51, 100)
#: A reference with the wrong sign makes every right answer look like the mistake that warns of that sign. So
#: named mistakes count too once they sweep a class: this many lose marks, and they are this share.
SWEPT, SWEPT_SHARE = 15, Fraction(2, 3)
#: A tolerance is in doubt when this share of the answers are right to three figures, and refused.
ROUNDED_SHARE = Fraction(3, 100)
#: The answers still to come may be worse than those so far, by this many standard errors.
CAUTION = 1.5


class Showing(StrEnum):
    PASSED = "passed"
    #: Marks were lost to a mistake that the author named, or to follow-through that earns less than all.
    NAMED = "named"
    #: Missed, in whole or in part, and nothing explains it.
    MISSED = "missed"
    #: An answer that already waits for a person, and so speaks for neither side.
    IN_REVIEW = "in_review"
    NO_WORK = "no_work"


@dataclass(frozen=True)
class Testimony:
    """How one student, or one team, did on one question."""

    who: str
    result: Showing
    #: For a miss, a key that misses of the same sort share. None where nothing is known, as for an assert.
    way: str | None = None


class Reason(StrEnum):
    MISSED_ALIKE = "missed_alike"
    FEW_PASS = "few_pass"
    #: Answers that are right to three figures were refused.
    TIGHT_TOLERANCE = "tight_tolerance"
    #: An earlier part of the exercise is held, and its fault may have been carried into this one.
    BEHIND = "behind"
    #: It needs no decision: more answers, or the deadline, end it.
    TOO_EARLY = "too_early"


@dataclass(frozen=True)
class Hold:
    reason: Reason
    #: Everyone who answered and lost marks. If the solution is at fault, any of them may be right.
    waiting: frozenset[str]
    answers: int
    passed: int
    #: The way of missing that gave the reason, if one did, and who missed in that way.
    way: str | None = None
    alike: frozenset[str] = frozenset()
    #: By later part of the exercise, who lost marks there. The fault may have been carried into those.
    behind: Mapping[str, frozenset[str]] = field(default_factory=dict)


def testimony_of(who: str, part: PartRecord) -> Testimony:
    """What a part's verdict says of the question."""
    if part.outcome == "missing":
        return Testimony(who, Showing.NO_WORK)
    if part.outcome == "review":
        return Testimony(who, Showing.IN_REVIEW)
    if part.outcome == "mistake" or (part.outcome == "follow_through" and part.credit < 1):
        return Testimony(who, Showing.NAMED)
    if part.outcome in ("correct", "follow_through"):
        return Testimony(who, Showing.PASSED)
    return Testimony(who, Showing.MISSED, _way_of(part))


def _way_of(part: PartRecord) -> str | None:
    if part.slip:
        return part.slip
    if part.outcome == "unreadable":
        return f"unreadable:{part.message['en']}"
    if part.answer:
        return f"answer:{part.answer['en']} for {part.reference['en']}"
    return None


def hold_on(
    testimonies: Iterable[Testimony], to_come: int | None, later: Mapping[str, Iterable[Testimony]] = {}
) -> Hold | None:
    """Whose marks must wait because of one question, and why.

    `to_come` counts those on the class list who have not handed in, and whose deadline is open. Without a
    class list it is None until the deadline, and 0 after it or if there is none, so that every wait ends.
    `later` holds the parts that follow this one in its exercise, under any keys.
    """
    answers = [each for each in testimonies if each.result is not Showing.NO_WORK]
    reason, way = _reason(answers, to_come)
    if reason is None:
        return None
    waiting = _losing(answers)
    behind = {key: losing for key, part in later.items() if (losing := _losing(part))}
    if not (waiting or behind):
        return None
    passed = sum(each.result is Showing.PASSED for each in answers)
    alike = frozenset(each.who for each in answers if way and each.way == way)
    return Hold(reason, waiting, len(answers), passed, way, alike, behind)


def _losing(testimonies: Iterable[Testimony]) -> frozenset[str]:
    return frozenset(each.who for each in testimonies if each.result in (Showing.MISSED, Showing.NAMED))


def _reason(answers: list[Testimony], to_come: int | None) -> tuple[Reason | None, str | None]:
    """Why a question is held, and the way of missing that shows it."""
    if len(answers) < QUORUM:
        may_reach_quorum = to_come is None or len(answers) + to_come >= QUORUM
        return Reason.TOO_EARLY if may_reach_quorum else None, None
    misses = [each for each in answers if each.result is Showing.MISSED]
    losing = len(_losing(answers))
    if not losing:
        return None, None
    passed = sum(each.result is Showing.PASSED for each in answers)
    ways = Counter(each.way for each in misses if each.way)
    rounded = ways.pop("rounded", 0)

    signs: list[tuple[Reason, str | None, _Share]] = []
    if ways:
        # A tie goes by the key, so that the order of the class does not matter.
        way = max(ways, key=lambda key: (ways[key], key))
        signs.append((Reason.MISSED_ALIKE, way, _Share(ways[way], len(answers), ALIKE_SHARE)))
    if rounded:
        signs.append((Reason.TIGHT_TOLERANCE, "rounded", _Share(rounded, len(answers), ROUNDED_SHARE, 1)))
    if misses:
        signs.append((Reason.FEW_PASS, None, _Share(len(misses), len(misses) + passed, MISSING_SHARE)))
    signs.append((Reason.FEW_PASS, None, _Share(losing, losing + passed, SWEPT_SHARE, SWEPT)))

    for reason, shared, share in signs:
        if share.is_reached():
            return reason, shared
    if any(share.may_be_reached(to_come) for _, _, share in signs):
        return Reason.TOO_EARLY, None
    return None, None


@dataclass(frozen=True)
class _Share:
    """A count of misses among some answers, and the share at which it holds a question."""

    count: float
    among: int
    limit: Fraction
    fewest: int = FEWEST

    def is_reached(self) -> bool:
        return self.count >= self.fewest and self.count >= self.limit * self.among

    def may_be_reached(self, to_come: int | None) -> bool:
        """Whether it is reached if the rest of the class misses as often as the answers so far allow."""
        rate = self._highest_rate()
        if to_come is None:
            return rate >= self.limit
        return replace(self, count=self.count + rate * to_come, among=self.among + to_come).is_reached()

    def _highest_rate(self) -> float:
        """The upper end of Wilson's score interval."""
        variance = self.count * (self.among - self.count) / self.among
        spread = CAUTION * math.sqrt(variance + CAUTION**2 / 4)
        return (self.count + CAUTION**2 / 2 + spread) / (self.among + CAUTION**2)
