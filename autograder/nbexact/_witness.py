"""The class as a witness: hold the misses on a question when its solution may be what is wrong."""

import math
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum

from nbexact._records import PartRecord

#: A question with fewer answers has no witness.
QUORUM = 10
#: Fewer misses than this are never "many", whatever share they are.
FEWEST = 4
#: Many miss alike when this share of the answers are wrong in one way.
ALIKE_SHARE = 0.2
#: Hardly anyone passes when no more than this share do, of those who pass or miss unexplained.
PASSING_SHARE = 0.25
#: The answers still to come may be worse than those so far, by this many standard errors.
CAUTION = 1.5


class Result(StrEnum):
    PASSED = "passed"
    #: Missed by a mistake that the author named.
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
    result: Result
    #: For a miss, a key that misses of the same sort share. None where nothing is known, as for an assert.
    way: str | None = None


class Reason(StrEnum):
    MISSED_ALIKE = "missed_alike"
    FEW_PASS = "few_pass"
    #: It needs no decision: more answers, or the deadline, end it.
    TOO_EARLY = "too_early"


@dataclass(frozen=True)
class Hold:
    reason: Reason
    #: Everyone whose miss is unexplained. If the solution is at fault, any of them may be right.
    waiting: frozenset[str]
    answers: int
    passed: int
    #: For `MISSED_ALIKE`, the commonest way of missing, and who missed in that way.
    way: str | None = None
    alike: frozenset[str] = frozenset()


def testimony_of(who: str, part: PartRecord) -> Testimony:
    """What a part's verdict says of the question."""
    if part.outcome == "missing":
        return Testimony(who, Result.NO_WORK)
    if part.outcome == "review":
        return Testimony(who, Result.IN_REVIEW)
    if part.outcome == "mistake":
        return Testimony(who, Result.NAMED)
    if part.outcome in ("correct", "follow_through"):
        return Testimony(who, Result.PASSED)
    return Testimony(who, Result.MISSED, _way_of(part))


def _way_of(part: PartRecord) -> str | None:
    if part.slip:
        return part.slip
    if part.outcome == "unreadable":
        return f"unreadable:{part.message['en']}"
    if part.answer:
        return f"answer:{part.answer['en']} for {part.reference['en']}"
    return None


def hold_on(testimonies: Iterable[Testimony], to_come: int | None) -> Hold | None:
    """Whose marks on one question must wait, and why.

    `to_come` counts those on the class list who have not handed in, and whose deadline is open. Without a
    class list it is None until the deadline, and 0 after it or if there is none, so that every wait ends.
    """
    answers = [each for each in testimonies if each.result is not Result.NO_WORK]
    misses = [each for each in answers if each.result is Result.MISSED]
    if not misses:
        return None
    waiting = frozenset(each.who for each in misses)
    passed = sum(each.result is Result.PASSED for each in answers)

    if len(answers) < QUORUM:
        may_reach_quorum = to_come is None or len(answers) + to_come >= QUORUM
        return Hold(Reason.TOO_EARLY, waiting, len(answers), passed) if may_reach_quorum else None

    ways = Counter(each.way for each in misses if each.way)
    # A tie goes by the key, so that the order of the class does not matter.
    way = max(ways, key=lambda key: (ways[key], key), default="")
    alike = _Share(ways[way], len(answers), ALIKE_SHARE)
    missing = _Share(len(misses), len(misses) + passed, 1 - PASSING_SHARE)
    if alike.is_reached():
        sharing = frozenset(each.who for each in misses if each.way == way)
        return Hold(Reason.MISSED_ALIKE, waiting, len(answers), passed, way, sharing)
    if missing.is_reached():
        return Hold(Reason.FEW_PASS, waiting, len(answers), passed)
    if missing.may_be_reached(to_come) or (way and alike.may_be_reached(to_come)):
        return Hold(Reason.TOO_EARLY, waiting, len(answers), passed)
    return None


@dataclass(frozen=True)
class _Share:
    """A count of misses among some answers, and the share at which it holds a question."""

    count: float
    among: int
    limit: float

    def is_reached(self) -> bool:
        return self.count >= FEWEST and self.count / self.among >= self.limit

    def may_be_reached(self, to_come: int | None) -> bool:
        """Whether it is reached if the rest of the class misses as often as the answers so far allow."""
        rate = self._highest_rate()
        if to_come is None:
            return rate >= self.limit
        return _Share(self.count + rate * to_come, self.among + to_come, self.limit).is_reached()

    def _highest_rate(self) -> float:
        """The upper end of Wilson's score interval."""
        variance = self.count * (self.among - self.count) / self.among
        spread = CAUTION * math.sqrt(variance + CAUTION**2 / 4)
        return (self.count + CAUTION**2 / 2 + spread) / (self.among + CAUTION**2)
