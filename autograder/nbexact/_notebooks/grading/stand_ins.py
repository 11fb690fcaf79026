"""Let a value in plain sight stand for an answer where it has one reading, and else show it to a person."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from nbexact._catalogue import say
from nbexact._notebooks.submission.script import CapturedAnswer
from nbexact._notebooks.submission.sightings import Rank, Sighting
from nbexact._records import PartRecord

#: More values than this of one rank are a shotgun, or a table of working: only the last one is looked at.
FEW = 3
#: How Python and R say that a cell could not be parsed.
_NEVER_RAN = re.compile(r"SyntaxError|.*\d:\d+: unexpected ")
_UNREAD = ("missing", "unreadable")
_MAY_BE_RIGHT = ("unearned", "undecided", "other_reading", "program")

Marker = Callable[[dict[str, str | None]], dict[str, PartRecord]]


@dataclass(frozen=True)
class _Reading:
    sighting: Sighting
    captured: str
    record: PartRecord

    @property
    def promising(self) -> bool:
        record = self.record
        cause = (record.cause or "").partition(":")[0]
        return record.outcome in ("correct", "follow_through") or cause in _MAY_BE_RIGHT


def mark_with_sightings(answers: Mapping[str, CapturedAnswer], mark: Marker) -> dict[str, PartRecord]:
    captured = {part: answer.captured for part, answer in answers.items()}
    marked = mark(captured)
    taken: dict[str, Sighting] = {}
    doubts: dict[str, Sighting] = {}
    for part, answer in answers.items():
        if part not in marked or (own := marked[part].unattended()).credit or own.outcome == "review":
            continue
        sightings = [each for each in answer.sightings if own.outcome == "unreadable" or not each.spare]
        readings = list(_readings(part, sightings, captured, mark))
        ranks = [_distinct([each for each in readings if each.sighting.rank is rank]) for rank in Rank]
        if one := _only_reading(own, next(filter(None, ranks), []), answer.error):
            captured[part], taken[part] = one.captured, one.sighting
            marked = mark(captured)
        few = (each for rank in ranks for each in (rank if len(rank) <= FEW else rank[-1:]))
        if doubt := next((each for each in few if each.promising), None):
            doubts[part] = doubt.sighting

    def settled(part: str, record: PartRecord) -> PartRecord:
        if part in doubts and not record.credit and record.unattended().outcome != "review":
            return record.in_review(say("sight.review", part=part, found=_quoted(doubts[part])), "in_sight")
        if answers[part].defines_function and record.outcome == "unreadable":
            why = say("sight.overwritten", part=part)
            return replace(record, outcome="review", message=why, reason=why, cause="overwritten")
        if part in taken:
            how = say(f"sight.{taken[part].how}", part=part, found=_quoted(taken[part]))
            return replace(record, message=record.message + how)
        return record

    return {part: settled(part, record) for part, record in marked.items()}


def _readings(
    part: str, sightings: Sequence[Sighting], captured: dict[str, str | None], mark: Marker
) -> Iterator[_Reading]:
    records: dict[str, PartRecord | None] = {}
    for sighting in sightings:
        for form in sighting.forms:
            if form not in records:
                records[form] = mark(captured | {part: form}).get(part)
            if (record := records[form]) and record.unattended().outcome not in _UNREAD:
                yield _Reading(sighting, form, record)
                break


def _distinct(readings: list[_Reading]) -> list[_Reading]:
    """In order. Right values count as one, as when a number is shown in full and then rounded."""
    found: dict[object, _Reading] = {}
    for each in readings:
        key = each.record.outcome == "correct" or each.record.answer or each.captured
        found.pop(key, None)
        found[key] = each
    return list(found.values())


def _only_reading(own: PartRecord, plainest: list[_Reading], error: str) -> _Reading | None:
    if len(plainest) != 1 or (one := plainest[0]).sighting.rank is Rank.ASIDE:
        return None
    if own.outcome != "missing" and not (own.outcome == "unreadable" and one.sighting.how == "unquoted"):
        return None
    # Where code broke off, a wrong value is likely a step on the way, and the error says more.
    return one if one.promising or not error or _NEVER_RAN.match(error) else None


def _quoted(sighting: Sighting) -> str:
    return " ".join(sighting.found.split())[:80].encode(errors="replace").decode()
