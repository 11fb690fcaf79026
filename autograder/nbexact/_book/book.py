"""One assignment's book: its questions, people, attempts and decisions."""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cached_property
from math import fsum

from nbexact._book.decisions import Act, Decision, Refiled, Signature
from nbexact._book.facts import Attempt, GradedCell, Person
from nbexact._book.in_force import InForce
from nbexact._book.picks import Pick, not_given


@dataclass(frozen=True)
class LatePolicy:
    #: The points to take off, given the student's id, a notebook's score and the seconds of lateness.
    penalty: Callable[[str, float, float], float] | None = None
    #: Days of lateness that each student may use over the term.
    free_days: int = 0
    #: By student: how many of them went on assignments that were due before this one.
    spent: Counter[str] = field(default_factory=Counter)
    #: The books of those assignments, with the attempts of those who were late for them.
    earlier: tuple["Book", ...] = ()


@dataclass
class Book:
    assignment: str
    due: datetime | None
    notebooks: tuple[str, ...]
    #: By notebook, then in the released notebook's order.
    cells: tuple[GradedCell, ...]
    people: dict[str, Person] = field(default_factory=dict)
    #: By student. The one that they last handed in comes last.
    attempts: dict[str, list[Attempt]] = field(default_factory=dict)
    decisions: list[Decision] = field(default_factory=list)
    policy: LatePolicy = field(default_factory=LatePolicy)
    #: That of the comments which a rubric writes.
    language: str = "en"
    picks: tuple[Pick, ...] = ()

    @cached_property
    def in_force(self) -> InForce:
        return InForce(self.decisions)

    @property
    def maximum(self) -> float:
        """It is the same for everyone, as the exercises of a pick have equal points."""
        return fsum(cell.maximum for cell in self.cells_for(""))

    @property
    def is_test(self) -> bool:
        return bool(self.in_force.schedule and self.in_force.schedule.minutes)

    def cells_for(self, holder: str) -> list[GradedCell]:
        """The questions that were put to the student or team whose work is filed under this id."""
        left_out = not_given(self.picks, holder)
        return [cell for cell in self.cells if (cell.notebook, cell.name) not in left_out]

    def person(self, student: str) -> Person:
        return self.people.get(student) or Person(student)

    def holder(self, student: str) -> str:
        """The id under which this student's work is filed: their own, or a team-mate's."""
        return self.in_force.holders.get(student, student)

    def team(self, student: str) -> tuple[str, ...]:
        """The members of the student's team. Empty for someone who works alone."""
        team = self.in_force.teams.get(self.holder(student))
        return team.members if team else ()

    def decide(self, action: str, made: Signature, acts: Iterable[Act], sort: str = "") -> Decision:
        decision = Decision(len(self.decisions) + 1, action, made, tuple(acts), sort)
        self.in_force.add(decision)
        self.decisions.append(decision)
        if decision.undoes:
            self.in_force = InForce(self.decisions)
        for act in decision.acts:
            if isinstance(act, Refiled):
                self.attempts.pop(act.new, None)
                if moved := self.attempts.pop(act.old, None):
                    self.attempts[act.new] = [replace(each, student=act.new) for each in moved]
        return decision

    def record(self, attempt: Attempt, latest: bool = True) -> None:
        """Add an attempt, or replace its verdict. One that is not the latest takes its place by its time."""
        known = self.attempts.get(attempt.student, [])
        others = [each for each in known if each.id != attempt.id]
        if latest:
            place = len(others)
        elif len(others) < len(known):
            place = [each.id for each in known].index(attempt.id)
        else:
            place = sum(_is_before(each, attempt) for each in others[:-1])
        self.attempts[attempt.student] = [*others[:place], attempt, *others[place:]]

    def find_attempt(self, student: str, files: str, time: datetime | None) -> Attempt | None:
        """nbgrader knows a submission by its time alone, so that identifies the attempts that it graded."""
        for attempt in reversed(self.attempts.get(student, [])):
            if attempt.files == files or (not attempt.files and time and attempt.time == time):
                return attempt
        return None


def _is_before(first: Attempt, second: Attempt) -> bool:
    return first.time is None or second.time is None or first.time <= second.time
