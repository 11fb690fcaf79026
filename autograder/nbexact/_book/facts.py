"""What happened: who is in the class, what they handed in, and what the machine found. Times are in UTC."""

from dataclasses import dataclass, field
from datetime import UTC, datetime

from nbexact._digests import digest
from nbexact._records import NotebookRecord


@dataclass(frozen=True)
class Person:
    id: str
    first_name: str = ""
    last_name: str = ""
    email: str = ""
    lms_user_id: str = ""

    @property
    def name(self) -> str:
        return f"{self.first_name} {self.last_name}".strip()


@dataclass(frozen=True)
class Team:
    name: str
    members: tuple[str, ...]
    #: Moodle's numbers for the group, which outlast its name. By source: a download, or `pull`.
    numbers: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class GradedCell:
    """A question that carries points."""

    notebook: str
    #: The grade id.
    name: str
    maximum: float
    #: True for a written answer or a task, which no test marks.
    manual: bool = False
    #: The answer cell beside which its comments stand, as nbgrader keeps none on a test.
    commented: str | None = None


@dataclass(frozen=True)
class Finding:
    """What the machine found for one question of one attempt."""

    #: None when only a person can give the score.
    points: float | None
    #: What the question was worth at the time.
    worth: float
    #: Why a person must look, if one must. docs/formats.md lists the causes.
    doubt: str = ""


@dataclass(frozen=True)
class NotebookVerdict:
    record: NotebookRecord
    #: By grade id. A refused notebook has none.
    findings: dict[str, Finding] = field(default_factory=dict)
    #: A digest of the work behind each question and answer cell, to recognise it in another attempt.
    answers: dict[str, str] = field(default_factory=dict)
    #: The answer cells that were left as released.
    untouched: tuple[str, ...] = ()


@dataclass(frozen=True)
class Ruling:
    """How people have said that an attempt is to be graded."""

    #: By notebook: the file to grade as it.
    files: dict[str, str] = field(default_factory=dict)
    #: By notebook: the id whose numbers it is marked on.
    numbers: dict[str, str] = field(default_factory=dict)
    #: By notebook: the grade ids of the answers that later parts must take as right.
    accepted: dict[str, tuple[str, ...]] = field(default_factory=dict)


@dataclass(frozen=True)
class OwnPenalties:
    """The late penalties that a course's own stages or hooks left, which cannot be worked out again."""

    by_notebook: dict[str, float]
    #: The seconds of lateness and the score that they were given for. None if that is not known.
    given_for: tuple[float, float] | None = None


@dataclass(frozen=True)
class AttemptVerdict:
    """All that the machine found for one attempt, and what that depended on."""

    notebooks: dict[str, NotebookVerdict]
    #: A digest of the assignment and its settings. An empty one matches nothing.
    fingerprint: str = ""
    #: A digest of each module or file that the exercises used, as `_digests.source_digest` names them.
    sources: dict[str, str] = field(default_factory=dict)
    ruling: Ruling = field(default_factory=Ruling)
    #: The members, if the attempt is a team's.
    team: tuple[str, ...] = ()
    #: False under `--no-sandbox`.
    sandbox: bool = True
    #: True when nbgrader alone gave the scores, or a person marked work that was never graded.
    inherited: bool = False
    penalties: OwnPenalties | None = None


@dataclass(frozen=True)
class Attempt:
    #: Decisions and folders know the attempt by this. It never changes.
    id: str
    #: The student, or the member under whose id a team's work is filed.
    student: str
    time: datetime | None
    #: A digest of the files. It is empty for work that is known from the gradebook alone.
    files: str
    verdict: AttemptVerdict


def utc_now() -> datetime:
    """With no zone, as the book has its times."""
    return datetime.now(UTC).replace(tzinfo=None)


def attempt_id(files: str, time: datetime | None) -> str:
    return digest([files or str(time)])[:12]
