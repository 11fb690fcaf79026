"""The decisions that are in force, arranged for look-up. On one subject, the latest holds."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from msgspec.structs import replace

from nbexact._book import decisions as acts
from nbexact._book.decisions import Adjustment, Decision, undoings
from nbexact._book.facts import Team
from nbexact._book.rubrics import Rubric

#: A notebook's name and a grade id.
Cell = tuple[str, str]


@dataclass
class Appeal:
    """What a student asked about the mark of a part, and the reply once there is one."""

    asked: acts.Appealed
    made: acts.Signature
    reply: str | None = None

    @property
    def cell(self) -> Cell:
        return self.asked.notebook, self.asked.cell


class OnStudent:
    """What has been decided about one student's work."""

    def __init__(self) -> None:
        #: Every score and comment, oldest first, as each holds for the work that it was given for.
        self.scores: dict[Cell, list[tuple[Decision, acts.Scored]]] = defaultdict(list)
        self.comments: dict[Cell, list[acts.Commented]] = defaultdict(list)
        self.extra_credit: dict[Cell, float] = {}
        #: The attempt, notebook and cause of each doubt that is closed.
        self.settled: set[tuple[str, str, str]] = set()
        self.rulings: list[acts.Ruled] = []
        self.appeals: list[Appeal] = []
        self.wrong_times: set[datetime] = set()
        self.called_late: datetime | None = None


class InForce:
    def __init__(self, decisions: Sequence[Decision]) -> None:
        self.undone = undoings(decisions)
        self.students: dict[str, OnStudent] = defaultdict(OnStudent)
        self.rubrics: dict[Cell, Rubric] = {}
        self.adjustments: dict[Cell, Adjustment] = {}
        self.upheld: dict[Cell, acts.Upheld] = {}
        #: By student, then by source.
        self.extensions: dict[str, dict[str, acts.Extended]] = defaultdict(dict)
        #: None unless the assignment is on the site.
        self.schedule: acts.Scheduled | None = None
        self.extra_time: dict[str, acts.ExtraTime] = {}
        self.solutions: acts.SolutionsSent | None = None
        #: By the member under whose id the work is filed.
        self.teams: dict[str, Team] = {}
        self.holders: dict[str, str] = {}
        #: By id: the last team whose work was filed under it, even one that no longer exists.
        self.held_for: dict[str, Team] = {}
        for decision in decisions:
            if decision.number not in self.undone:
                self.add(decision)

    def add(self, decision: Decision) -> None:
        for act in decision.acts:
            match act:
                case acts.Scored():
                    self.students[act.student].scores[act.notebook, act.cell].append((decision, act))
                case acts.Commented():
                    self.students[act.student].comments[act.notebook, act.cell].append(act)
                case acts.ExtraCredit():
                    self.students[act.student].extra_credit[act.notebook, act.cell] = act.points
                case acts.Settled():
                    self.students[act.student].settled.add((act.attempt, act.notebook, act.cause))
                case acts.Ruled():
                    self.students[act.student].rulings.append(act)
                case acts.Appealed():
                    self.students[act.student].appeals.append(Appeal(act, decision.made))
                case acts.Replied():
                    for appeal in self.students[act.student].appeals:
                        if appeal.reply is None and appeal.cell == (act.notebook, act.cell):
                            appeal.reply = act.text
                case acts.Retimed():
                    self.students[act.student].wrong_times.add(act.wrong)
                case acts.CalledLate():
                    self.students[act.student].called_late = act.by
                case acts.Removed():
                    self.students.pop(act.student, None)
                case acts.Refiled():
                    self.students[act.new] = self.students.pop(act.old, OnStudent())
                    self.held_for.pop(act.old, None)
                    for appeal in self.students[act.new].appeals:
                        appeal.asked = replace(appeal.asked, student=act.new)
                case acts.RubricSet():
                    self.rubrics[act.notebook, act.cell] = act.rubric
                case acts.Adjusted(how=None):
                    self.adjustments.pop((act.notebook, act.cell), None)
                case acts.Adjusted(how=how) if how:
                    self.adjustments[act.notebook, act.cell] = how
                case acts.Upheld():
                    self.upheld[act.notebook, act.cell] = act
                case acts.Extended():
                    self.extensions[act.student][act.source] = act
                case acts.Scheduled():
                    self.schedule = act
                case acts.ExtraTime():
                    self.extra_time[act.student] = act
                case acts.SolutionsSent():
                    self.solutions = act
                case acts.Teamed():
                    self.teams = act.teams
                    self.held_for |= act.teams
                    self.holders = {
                        member: holder for holder, team in act.teams.items() for member in team.members
                    }
