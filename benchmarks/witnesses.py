"""Hold the class as a witness to its targets: on sound solutions, and on those with a planted error."""

import argparse
import itertools
import random
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from cohort import Cohort, Student
from planting import SORTS, Planted, planted_errors
from tallies import Tally, count

from nbexact._book.witness import Hold, hold_on, testimony_of
from nbexact._exercise.loader import Solved
from nbexact._exercise.parameters import Parameters
from nbexact._exercise.variant import Worksheet
from nbexact._marking.audit import fault_of
from nbexact._marking.exercise import mark_exercise
from nbexact._records import PartRecord

CLASS = 30
#: How many errors of one sort are tried, at most, for each one that is to harm somebody.
TRIES = 3

#: By student, in the order of handing in, then by part.
Verdicts = dict[str, dict[str, PartRecord]]


@dataclass(frozen=True)
class Trial:
    """A class of 30 that was marked by a solution with an error in it."""

    sort: str
    about: str
    verdicts: Verdicts
    #: The students and parts that have less credit than the sound solution gives, and no review.
    harmed: frozenset[tuple[str, str]]


def sat(
    solved: Solved, variants: Sequence[Parameters], options: argparse.Namespace
) -> tuple[Verdicts, list[Trial]]:
    """The verdicts of a large class by the sound solution, and those of its parts by planted errors."""
    rng = random.Random(f"{solved.name} witness {options.seed}")
    cohort = Cohort(solved, variants, rng)
    everyone = [cohort.student(f"s{number}") for number in range(max(CLASS, options.size))]
    sound = _marked(solved, variants, everyone)
    classes = itertools.cycle(everyone[at : at + CLASS] for at in range(0, len(everyone) - CLASS + 1, CLASS))
    trials = []
    for sort in SORTS:
        errors = planted_errors(solved, sort, list(solved.parts), variants[:CLASS], rng)
        released = (error for error in errors if _passes_the_audit(error, variants))
        tried = (
            _trial(error, variants, next(classes), sound)
            for error in itertools.islice(released, TRIES * options.errors)
        )
        trials += itertools.islice((trial for trial in tried if trial.harmed), options.errors)
    return sound, trials


def _passes_the_audit(error: Planted, variants: Sequence[Parameters]) -> bool:
    """An error that a release refuses never meets a class."""
    return any(fault_of(error.solved, parameters) is None for parameters in variants[:5])


def _marked(solved: Solved, variants: Sequence[Parameters], members: Sequence[Student]) -> Verdicts:
    sheets = {str(number): Worksheet(solved, parameters) for number, parameters in enumerate(variants)}
    verdicts = {}
    for student in members:
        others = dict(sheets)
        own = others.pop(str(student.variant))
        verdicts[student.name] = mark_exercise(own, student.captured, others)
    return verdicts


def _trial(error: Planted, variants: Sequence[Parameters], members: list[Student], sound: Verdicts) -> Trial:
    verdicts = _marked(error.solved, variants, members)
    harmed = frozenset(
        (student, name)
        for student, parts in verdicts.items()
        for name, part in parts.items()
        if part.outcome != "review" and part.credit < sound[student][name].credit
    )
    return Trial(error.sort, f"{error.solved.name}, {error.part}: {error.change}", verdicts, harmed)


def holds(verdicts: Verdicts, to_come: int) -> dict[str, Hold]:
    names = list(next(iter(verdicts.values())))
    said = {name: [testimony_of(who, parts[name]) for who, parts in verdicts.items()] for name in names}
    found = {}
    for at, name in enumerate(names):
        if hold := hold_on(said[name], to_come, {later: said[later] for later in names[at + 1 :]}):
            found[name] = hold
    return found


def _escaped(trial: Trial) -> set[tuple[str, str]]:
    """The harmed marks that are final at some time, as the class hands in one by one."""
    escaped = set()
    for size in range(1, CLASS + 1):
        arrived = dict(itertools.islice(trial.verdicts.items(), size))
        final = {(student, name) for student, name in trial.harmed if student in arrived}
        for name, hold in holds(arrived, CLASS - size).items():
            for part, waiting in {name: hold.waiting, **hold.behind}.items():
                final -= {(student, part) for student in waiting}
        escaped |= final
    return escaped


def _looks_named(trial: Trial) -> bool:
    """Whether most of the harmed answers are taken for a mistake that the author named."""
    named = sum(trial.verdicts[student][name].outcome == "mistake" for student, name in trial.harmed)
    return 2 * named > len(trial.harmed)


def judged(sound: Verdicts, trials: list[Trial], show_cases: bool) -> Tally:
    tally: Tally = defaultdict(float)
    for trial in trials:
        escaped = _escaped(trial)
        count(tally, "planted", not escaped, trial.sort)
        count(tally, "planted, looks named" if _looks_named(trial) else "planted, unexplained", not escaped)
        if show_cases and escaped:
            print(f"{trial.about}: {len(escaped)} of {len(trial.harmed)} harmed marks were final")

    students = list(sound)
    for at in range(0, len(students) - CLASS + 1, CLASS):
        held = holds({student: sound[student] for student in students[at : at + CLASS]}, 0)
        for name in sound[students[0]]:
            count(tally, "not held", name not in held)
    outcomes = [part.outcome for parts in sound.values() for part in parts.values()]
    tally["passing"] = len(outcomes)
    tally["passing: good"] = outcomes.count("correct") + outcomes.count("follow_through")
    # The desk makes one group of a part's cases that have the same cause.
    groups = {(name, part.cause) for parts in sound.values() for name, part in parts.items() if part.cause}
    tally["decisions"] = len(holds(sound, 0)) + len(groups)
    return tally
