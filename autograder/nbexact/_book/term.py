"""The term's total: several assignments with their weights, resits, and the lowest dropped."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import fsum, isfinite

from nbexact._book.facts import Person
from nbexact._book.people import is_pseudonym
from nbexact._book.status import ClassStatus, Status
from nbexact._errors import CourseError


@dataclass(frozen=True)
class Scheme:
    """How the total is made."""

    #: By assignment. Those of one resit have the same weight, which counts once.
    weights: dict[str, float]
    #: Each holds an assignment and its resits, of which the best counts.
    best_of: tuple[tuple[str, ...], ...]
    drop_lowest: int

    @property
    def items(self) -> list[tuple[str, ...]]:
        """What counts in the total: assignments alone, and with their resits."""
        together = {name: names for names in self.best_of for name in names}
        found = (together.get(name, (name,)) for name, weight in self.weights.items() if weight)
        return list(dict.fromkeys(found))


@dataclass(frozen=True)
class TermRow:
    person: Person
    #: By assignment.
    results: Mapping[str, Status]
    final: bool
    #: What does not count: the lowest, and the worse of a resit.
    dropped: tuple[str, ...]
    percent: float


def read_scheme(
    maxima: Mapping[str, float], weighed: Sequence[str], resits: Sequence[str], drop: int
) -> Scheme:
    """From options such as `ps1=20` and `exam,resit`. Without weights, an assignment weighs its points."""
    if empty := [name for name, maximum in maxima.items() if not maximum]:
        raise CourseError(f"{empty[0]} has no points, so it cannot count in a total. Leave it out.")
    best_of = _read_resits(resits, list(maxima))
    weights = _read_weights(weighed, list(maxima))
    for names in best_of:
        given = {weights[name] for name in names if name in weights}
        if len(given) > 1:
            raise CourseError(f"{' and '.join(names)} count as one, so give them one --weight.")
        weights |= dict.fromkeys(names, given.pop()) if given else {}
    if weights and (missing := [name for name in maxima if name not in weights]):
        raise CourseError(f"Give a --weight to every assignment or to none. Missing: {', '.join(missing)}.")
    if not weights:
        weights = {**maxima, **{name: maxima[names[0]] for names in best_of for name in names}}
    scheme = Scheme({name: weights[name] for name in maxima}, best_of, drop)
    if drop >= len(scheme.items):
        raise CourseError(
            f"Nothing would count: {len(scheme.items)} assignments have a weight, and {drop} are dropped."
        )
    return scheme


def _read_resits(given: Sequence[str], known: Sequence[str]) -> tuple[tuple[str, ...], ...]:
    resits = tuple(tuple(name.strip() for name in text.split(",")) for text in given)
    named = [name for names in resits for name in names]
    for text, names in zip(given, resits, strict=True):
        if len(names) < 2 or any(name not in known or named.count(name) > 1 for name in names):
            raise CourseError(
                f"--best-of {text}: name two or more of {', '.join(known)}, with commas, and each only once."
            )
    return resits


def _read_weights(given: Sequence[str], known: Sequence[str]) -> dict[str, float]:
    weights = {}
    for text in given:
        name, _, number = (piece.strip() for piece in text.rpartition("="))
        try:
            weights[name] = float(number.rstrip("% ").replace(",", "."))
        except ValueError:
            name = ""
        if name not in known or not (isfinite(weights[name]) and weights[name] >= 0):
            raise CourseError(f"--weight {text}: write {known[0]}=20, for one of {', '.join(known)}.")
    return weights


def term_rows(
    classes: Mapping[str, ClassStatus], roster: Mapping[str, Person], scheme: Scheme
) -> list[TermRow]:
    people = dict(roster)
    for own in (own for each in classes.values() for own in each.everyone.values()):
        if own.person.name or own.person.id not in people:
            people[own.person.id] = own.person
    return [_row(classes, people[student], scheme) for student in sorted(people)]


def _row(classes: Mapping[str, ClassStatus], person: Person, scheme: Scheme) -> TermRow:
    absent = Status(person, "no submission")
    results = {name: each.everyone.get(person.id, absent) for name, each in classes.items()}

    def share(name: str) -> float:
        marks = results[name].marks
        return marks.score / classes[name].book.maximum if marks else 0.0

    def is_final(name: str) -> bool:
        if results[name] is absent and (is_pseudonym(person.id) or classes[name].is_anonymous):
            # Their work may be there under another id.
            return False
        missed = results[name].state == "no submission" and classes[name].is_past_due(person.id)
        return missed or results[name].state == "graded"

    weighted = [name for names in scheme.items for name in names]
    best = [max(names, key=share) for names in scheme.items]
    total, kept = _best_total({name: share(name) for name in best}, scheme.weights, scheme.drop_lowest)
    dropped = tuple(name for name in classes if name in weighted and name not in kept)
    return TermRow(person, results, all(map(is_final, weighted)), dropped, 100 * total)


def _best_total(
    shares: Mapping[str, float], weights: Mapping[str, float], drop: int
) -> tuple[float, list[str]]:
    """Drops what costs most, by Dinkelbach's method: with unequal weights it is not always the lowest."""
    best: tuple[float, list[str]] = -1.0, []
    while True:
        kept = sorted(shares, key=lambda name: weights[name] * (shares[name] - best[0]))[drop:]
        total = fsum(weights[name] * shares[name] for name in kept) / fsum(weights[name] for name in kept)
        if total <= best[0]:
            return best
        best = total, kept
