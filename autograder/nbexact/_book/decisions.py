"""What people decide. A decision is only ever added: undoing one is one more, and so is redoing it."""

from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Literal, Self

from msgspec import Struct

from nbexact._book.facts import Team
from nbexact._book.rubrics import Rubric

Adjustment = Literal["drop", "drop even if lower", "give"]


class _Act(Struct, frozen=True, tag=True, omit_defaults=True):
    """One thing that a decision lays down. The names of these classes and their fields are stored."""


class Shown(Struct, frozen=True):
    """The work that a person had before them."""

    attempt: str
    #: The file that was chosen as the notebook, if one was.
    file: str
    #: The digest of the answer, or nothing if it is not known.
    answer: str

    def is_same_work(self, other: Self) -> bool:
        same_file = (self.attempt, self.file) == (other.attempt, other.file)
        return same_file or (bool(self.answer) and self.answer == other.answer)


class Scored(_Act, frozen=True):
    """A score given by hand."""

    student: str
    notebook: str
    cell: str
    shown: Shown
    #: The automatic score and the maximum at the time. None asks for the score to be confirmed.
    against: tuple[float | None, float] | None
    #: None goes back to the automatic score. Beside ticked items, these are the other points.
    points: float | None
    comment: str = ""
    #: The ids of the rubric's items.
    ticked: tuple[str, ...] = ()


class Commented(_Act, frozen=True):
    """The whole text beside an answer cell, as it was typed in the formgrader."""

    student: str
    notebook: str
    cell: str
    shown: Shown
    text: str
    #: The comments of scores that stood in the box when it was edited, and which it may quote.
    over: tuple[str, ...] = ()


class ExtraCredit(_Act, frozen=True):
    student: str
    notebook: str
    cell: str
    points: float


class Settled(_Act, frozen=True):
    """A doubt about a whole notebook of one attempt is closed."""

    student: str
    attempt: str
    notebook: str
    cause: str


class Ruled(_Act, frozen=True):
    """Which file of an attempt is a notebook, or on whose numbers it is marked."""

    student: str
    attempt: str
    notebook: str
    what: Literal["files", "numbers"]
    choice: str


class RubricSet(_Act, frozen=True):
    notebook: str
    cell: str
    rubric: Rubric


class Adjusted(_Act, frozen=True):
    notebook: str
    cell: str
    #: None counts the part as usual again.
    how: Adjustment | None


class Upheld(_Act, frozen=True):
    """The solution of a question is right, whatever the class answered."""

    notebook: str
    cell: str
    #: The attempts that passed at the time. If one of them no longer does, the solution has changed.
    passed: tuple[str, ...]


class Extended(_Act, frozen=True):
    """A student's own deadline. With neither field, it is cancelled."""

    student: str
    source: Literal["staff", "lms"]
    until: datetime | None = None
    #: nbgrader's own extensions are this many seconds after the due date, and move with it.
    seconds: float = 0


class Scheduled(_Act, frozen=True):
    """The assignment is on the course site. Its due date is the gradebook's."""

    opens: datetime | None = None
    #: A test's time limit. Homework has none.
    minutes: float = 0
    #: How many checks that lose marks each part of homework allows.
    tries: int = 3


class ExtraTime(_Act, frozen=True):
    """More time in a test: a share of its minutes, and further minutes. With neither, it is cancelled."""

    student: str
    share: float = 0
    minutes: float = 0


class SolutionsSent(_Act, frozen=True):
    """Students have been given the references and worked solutions."""

    #: True if that was asked for while someone's deadline was open, or with no due date.
    early: bool = False


class Teamed(_Act, frozen=True):
    #: All the teams, each by the member under whose id its work is filed.
    teams: dict[str, Team]


class Refiled(_Act, frozen=True):
    """A team's work goes under another member's id, with all that was decided on it."""

    #: Empty to start anew, with nothing in place of what `new` had.
    old: str
    new: str


class Retimed(_Act, frozen=True):
    """The time that a student's work was first given has been corrected, so nothing came at that time."""

    student: str
    wrong: datetime


class CalledLate(_Act, frozen=True):
    """An LMS's download does not have the student's work as on time."""

    student: str
    #: When the work was imported, so the latest that it can have come. None if it is on time after all.
    by: datetime | None


class Removed(_Act, frozen=True):
    """The student's submission was removed from nbgrader's gradebook, with all that was given for it."""

    student: str


class Appealed(_Act, frozen=True):
    """A student questions the mark of one part. Their decision is signed with their own id."""

    student: str
    notebook: str
    cell: str
    text: str


class Replied(_Act, frozen=True):
    """A marker answers what a student has asked about this part. A new score is an act of its own."""

    student: str
    notebook: str
    cell: str
    text: str


class Undone(_Act, frozen=True):
    number: int


Act = (
    Scored
    | Commented
    | ExtraCredit
    | Settled
    | Ruled
    | RubricSet
    | Adjusted
    | Upheld
    | Extended
    | Scheduled
    | ExtraTime
    | SolutionsSent
    | Teamed
    | Refiled
    | Retimed
    | CalledLate
    | Removed
    | Appealed
    | Replied
    | Undone
)


class Signature(Struct, frozen=True):
    by: str
    at: datetime

    @classmethod
    def now(cls, by: str) -> Self:
        return cls(by, datetime.now(UTC).replace(microsecond=0))


class Decision(Struct, frozen=True):
    #: From 1, in order, within its assignment.
    number: int
    #: What was done, as the entry `desk.did_<action>` words it.
    action: str
    made: Signature
    acts: tuple[Act, ...]
    #: The sort of case that it settled at the desk, if it did.
    sort: str = ""

    @property
    def students(self) -> list[str]:
        return list(dict.fromkeys(act.student for act in self.acts if hasattr(act, "student")))

    @property
    def undoes(self) -> int | None:
        return next((act.number for act in self.acts if isinstance(act, Undone)), None)


def undoings(decisions: Sequence[Decision]) -> dict[int, Decision]:
    """By the number of each decision that is not in force: the one that undid it."""
    undone: dict[int, Decision] = {}
    for decision in reversed(decisions):
        if decision.number not in undone and decision.undoes:
            undone[decision.undoes] = decision
    return undone
