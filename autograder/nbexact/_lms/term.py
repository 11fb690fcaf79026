"""The term's sheet: several assignments, with their statuses, weights, and the lowest dropped."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import fsum, isfinite

from nbexact._errors import CourseError
from nbexact._grading.status import ClassStatus, Status
from nbexact._nbgrader.gradebook.marks import Person


@dataclass(frozen=True)
class TermRow:
    person: Person
    #: By assignment.
    results: Mapping[str, Status]
    final: bool
    dropped: tuple[str, ...]
    percent: float


def read_weights(given: Sequence[str], classes: Sequence[ClassStatus]) -> dict[str, float]:
    """From `ps1=20`. Without any, an assignment weighs what it is out of."""
    maxima = {each.marks.assignment: each.marks.maximum for each in classes}
    if empty := [name for name, maximum in maxima.items() if not maximum]:
        raise CourseError(f"{empty[0]} has no points, so it cannot count in a total. Leave it out.")
    weights = {}
    for text in given:
        name, _, number = (piece.strip() for piece in text.rpartition("="))
        try:
            weights[name] = float(number.rstrip("% ").replace(",", "."))
        except ValueError:
            name = ""
        if name not in maxima or not (isfinite(weights[name]) and weights[name] >= 0):
            raise CourseError(
                f"--weight {text}: write {next(iter(maxima))}=20, for one of {', '.join(maxima)}."
            )
    if weights and (missing := [name for name in maxima if name not in weights]):
        raise CourseError(f"Give a --weight to every assignment or to none. Missing: {', '.join(missing)}.")
    return {name: weights[name] for name in maxima} if weights else maxima


def term_rows(
    classes: Sequence[ClassStatus], roster: Mapping[str, Person], weights: Mapping[str, float], drop: int
) -> list[TermRow]:
    if drop >= (count := sum(map(bool, weights.values()))):
        raise CourseError(f"Nothing would count: {count} assignments have a weight, and {drop} are dropped.")
    people = dict(roster)
    for own in (own for each in classes for own in each.everyone.values()):
        if own.person.name or own.person.id not in people:
            people[own.person.id] = own.person
    rows = []
    for student in sorted(people):
        absent = Status(people[student], "no submission")
        results = {each.marks.assignment: each.everyone.get(student, absent) for each in classes}
        shares, final = {}, True
        for each, own in zip(classes, results.values(), strict=True):
            if weights[name := each.marks.assignment]:
                shares[name] = own.marks.score / each.marks.maximum if own.marks else 0.0
                final &= own.state == "graded" or (own.state == "no submission" and each.is_past_due(student))
        share, dropped = _best(shares, weights, drop)
        rows.append(TermRow(people[student], results, final, dropped, 100 * share))
    return rows


def _best(
    shares: Mapping[str, float], weights: Mapping[str, float], drop: int
) -> tuple[float, tuple[str, ...]]:
    """Drops what costs most, by Dinkelbach's method: with unequal weights it is not always the lowest."""
    best: tuple[float, tuple[str, ...]] = -1.0, ()
    while True:
        order = sorted(shares, key=lambda name: weights[name] * (shares[name] - best[0]))
        kept = order[drop:]
        share = fsum(weights[name] * shares[name] for name in kept) / fsum(weights[name] for name in kept)
        if share <= best[0]:
            return best
        best = share, tuple(name for name in shares if name not in kept)
