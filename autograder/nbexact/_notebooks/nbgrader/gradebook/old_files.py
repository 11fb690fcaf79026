"""Read the files in which decisions were stored before the book held them. Nothing writes these."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import TypeVar

from nbexact._book.decisions import Adjustment, Signature
from nbexact._book.facts import Team
from nbexact._book.rubrics import Rubric
from nbexact._notebooks.nbgrader.course import Course
from nbexact._notebooks.nbgrader.verdict_file import StoredRuling
from nbexact._storage import restore

T = TypeVar("T")


@dataclass(frozen=True)
class AdjustedPart:
    notebook: str
    cell: str
    action: Adjustment
    #: By student: the extra credit that the cell had before.
    extra: dict[str, float] = field(default_factory=dict)


@dataclass(frozen=True)
class Adjustments:
    parts: list[AdjustedPart] = field(default_factory=list)
    extensions: dict[str, datetime] = field(default_factory=dict)
    lms_extensions: dict[str, datetime] = field(default_factory=dict)
    groups: dict[str, Team] = field(default_factory=dict)


@dataclass(frozen=True)
class Ticks:
    items: tuple[str, ...] = ()
    adjustment: float = 0.0
    remark: str = ""


@dataclass(frozen=True)
class GivenMark:
    score: float | None
    comment: str = ""
    ticks: Ticks | None = None


@dataclass(frozen=True)
class Change:
    student: str
    notebook: str
    cell: str
    after: GivenMark
    #: A digest of the files that had been handed in.
    handed_in: str


@dataclass(frozen=True)
class RulingChange:
    student: str
    after: StoredRuling


@dataclass(frozen=True)
class RubricEdit:
    #: `<notebook>/<grade id>`
    question: str
    after: Rubric


@dataclass(frozen=True)
class DeskDecision:
    number: int
    action: str
    sort: str
    made: Signature
    changes: tuple[Change, ...] = ()
    rulings: tuple[RulingChange, ...] = ()
    edit: RubricEdit | None = None
    undone: Signature | None = None


@dataclass(frozen=True)
class DeskLedger:
    decisions: list[DeskDecision] = field(default_factory=list)
    rubrics: dict[str, Rubric] = field(default_factory=dict)


@dataclass(frozen=True)
class Rulings:
    students: dict[str, StoredRuling] = field(default_factory=dict)


def read_old_files(course: Course, assignment: str) -> tuple[Adjustments, DeskLedger, Rulings]:
    def read(name: str, shape: type[T]) -> T:
        path = course.root / name
        return restore(path, shape, "Put back a copy of it.") if path.exists() else shape()

    return (
        read(f"adjustments/{assignment}.json", Adjustments),
        read(f"reviews/{assignment}/decisions.json", DeskLedger),
        read(f"reviews/{assignment}/rulings.json", Rulings),
    )
