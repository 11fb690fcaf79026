"""A mark as everything shows it: by question, by notebook, and in all. Only `scoring` makes these."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from math import fsum
from typing import Literal

from nbexact._book.decisions import Decision, Scored, Settled, Shown
from nbexact._book.facts import Attempt, GradedCell
from nbexact._catalogue import Text, say
from nbexact._records import Note, NotebookRecord

#: The causes for which a question waits that come from the book, and not from grading.
WRITTEN = "written"
#: The score was given by hand for other work.
REPLACED = "replaced"
#: The score was given by hand, and the automatic score or the maximum has changed since.
CONFIRM = "confirm"
#: The class's answers cast doubt on the solution, or are still too few to vouch for it.
WITNESS, TOO_EARLY = "witness", "too_early"
#: The doubt about a notebook that is taken from an earlier attempt.
KEPT = "kept"
#: The LMS has the work as late, and nothing here says by how much.
LATENESS = "lateness"
#: The files of an earlier attempt are gone, so its automatic scores cannot be checked.
UNCHECKED = "unchecked"
REFUSAL = "refusal"
#: With these, nothing in a notebook was graded: its questions wait for the one doubt about it.
UNGRADED = (REFUSAL, "which_notebook")


@dataclass(frozen=True)
class CellMark:
    cell: GradedCell
    #: What counts: the manual score, else the automatic one, else 0, with extra credit and any adjustment.
    score: float
    auto_score: float | None = None
    manual_score: float | None = None
    extra_credit: float = 0.0
    #: Why it is not final, if it is not.
    waits: str = ""
    #: "counted" is dropped, but not for this student, whom it helps.
    adjusted: Literal["", "given", "dropped", "counted"] = ""
    #: What the student reads about the manual score.
    comment: str = ""
    #: The decision that gave the manual score.
    given: tuple[Decision, Scored] | None = field(default=None, repr=False)

    @property
    def needs_manual_grade(self) -> bool:
        return bool(self.waits)

    @property
    def earned(self) -> float | None:
        """The score before extra credit and adjustments, if there is one."""
        return self.auto_score if self.manual_score is None else self.manual_score


@dataclass(frozen=True)
class NotebookMarks:
    name: str
    #: The attempt that it comes from: an earlier one, if a later copy could not be graded.
    attempt: Attempt = field(repr=False)
    record: NotebookRecord
    #: By grade id, in the notebook's order.
    cells: Mapping[str, CellMark]
    #: What people wrote, by the grade id of the answer cell.
    comments: Mapping[str, str]
    #: The open doubts about the notebook as a whole.
    doubts: tuple[Note, ...]
    late_penalty: float = 0.0

    @property
    def raw_score(self) -> float:
        return fsum(mark.score for mark in self.cells.values())

    @property
    def maximum(self) -> float:
        return fsum(mark.cell.maximum for mark in self.cells.values())

    @property
    def by_hand(self) -> bool:
        return any(mark.manual_score is not None for mark in self.cells.values())

    @property
    def needs_manual_grade(self) -> bool:
        return bool(self.doubts) or any(mark.waits for mark in self.cells.values())

    def beside(self, answer: str) -> tuple[str, ...]:
        """The comments of the scores, among what stands beside this answer cell."""
        return tuple(m.comment for m in self.cells.values() if m.cell.commented == answer and m.comment)

    def shown(self, cell: str) -> Shown:
        return shown(self.attempt, self.name, cell)


def shown(attempt: Attempt, notebook: str, cell: str) -> Shown:
    verdict = attempt.verdict
    answers = verdict.notebooks[notebook].answers if notebook in verdict.notebooks else {}
    return Shown(attempt.id, verdict.ruling.files.get(notebook, ""), answers.get(cell, ""))


@dataclass(frozen=True)
class Doubt:
    """One thing that keeps a mark from being final until a person has decided."""

    student: str
    attempt: str
    notebook: str
    #: A grade id. It is empty for a doubt about the whole notebook.
    cell: str
    cause: str
    #: In words, for the instructor.
    reason: Text


@dataclass(frozen=True)
class SubmissionMarks:
    """The mark of one attempt."""

    attempt: Attempt = field(repr=False)
    timestamp: datetime | None
    #: Counted from the student's own deadline.
    seconds_late: float
    #: How many of the student's free late days it uses.
    free_days: int
    notebooks: Mapping[str, NotebookMarks]

    @property
    def raw_score(self) -> float:
        return fsum(notebook.raw_score for notebook in self.notebooks.values())

    @property
    def late_penalty(self) -> float:
        return fsum(notebook.late_penalty for notebook in self.notebooks.values())

    @property
    def score(self) -> float:
        """As `nbgrader export` has it."""
        return max(0.0, self.raw_score - self.late_penalty)

    @property
    def cells(self) -> list[CellMark]:
        return [mark for notebook in self.notebooks.values() for mark in notebook.cells.values()]

    @property
    def refused(self) -> bool:
        """Whether a notebook could not be graded, and nobody has marked it by hand."""
        return any(each.record.refused and not each.by_hand for each in self.notebooks.values())

    def settling(self, notebook: str) -> list[Settled]:
        """What closes the open doubts about a whole notebook."""
        marks, student = self.notebooks[notebook], self.attempt.student
        return [
            Settled(
                student, self.attempt.id if note.cause == KEPT else marks.attempt.id, notebook, key_of(note)
            )
            for note in marks.doubts
            if note.level == "review" and note.cause not in UNGRADED
        ]

    def doubts(self) -> Iterator[Doubt]:
        student, attempt = self.attempt.student, self.attempt.id
        for name, notebook in self.notebooks.items():
            for note in notebook.doubts:
                cause = REFUSAL if note.level == "refusal" else note.cause
                yield Doubt(student, attempt, name, "", cause, note.text)
            for cell, mark in notebook.cells.items():
                if mark.waits and mark.waits not in UNGRADED:
                    reason = _reason(notebook.record, cell, mark.waits)
                    yield Doubt(student, attempt, name, cell, mark.waits, reason)


def key_of(note: Note) -> str:
    """A doubt is known by its cause and, where it can arise anew on the same work, by its occasion."""
    return f"{note.cause} {note.occasion}".strip()


def _reason(record: NotebookRecord, cell: str, cause: str) -> Text:
    if cause in (WRITTEN, REPLACED, CONFIRM, WITNESS, TOO_EARLY, "flagged"):
        return say(f"waiting.{cause}")
    parts = (part.reason for name, part in record.parts() if name == cell and part.cause == cause)
    notes = (note.text for note in record.notes if note.cell == cell and note.cause == cause)
    return next(parts, None) or next(notes, Text())


@dataclass(frozen=True)
class Mark:
    """A student's mark, from all their attempts."""

    latest: SubmissionMarks
    #: For each of `lateness.graces`: the last attempt within it, which the latest never scores below.
    floors: Mapping[float, SubmissionMarks] = field(default_factory=dict)

    @property
    def earlier(self) -> list[SubmissionMarks]:
        """The floors, the later first. One attempt may be the floor of several graces."""
        return list({each.attempt.id: each for each in reversed(list(self.floors.values()))}.values())

    @property
    def counted(self) -> SubmissionMarks:
        """The best. Free days are not spent on an attempt that gains nothing."""
        if not self.floors:
            return self.latest
        return max(
            [self.latest, *self.earlier], key=lambda each: (not each.refused, each.score, -each.free_days)
        )

    @property
    def attempts(self) -> list[Attempt]:
        """Every attempt that the mark rests on, the latest first."""
        found = {}
        for marks in (self.latest, *self.floors.values()):
            for attempt in (marks.attempt, *(notebook.attempt for notebook in marks.notebooks.values())):
                found[attempt.id] = attempt
        return list(found.values())

    @property
    def deciding(self) -> list[SubmissionMarks]:
        """The attempts on which the mark depends. An earlier one drops out once it cannot be the best."""
        counted = self.counted
        rivals = (each for each in self.earlier if each is counted or _may_exceed(each, counted.score))
        return [self.latest, *rivals]

    def doubts(self) -> list[Doubt]:
        """What needs a person. Every list of that, in any command or page, is made from these."""
        return [doubt for marks in self.deciding for doubt in marks.doubts()]


def _may_exceed(marks: SubmissionMarks, score: float) -> bool:
    """Whether settling what waits in this attempt could lift it above the score."""
    if any(notebook.doubts for notebook in marks.notebooks.values()):
        return True
    if any(each.adjusted for each in marks.cells):
        # A dropped part follows the others, so it would rise with them.
        return any(each.waits for each in marks.cells)
    at_best = (max(each.score, each.cell.maximum) if each.waits else each.score for each in marks.cells)
    return fsum(at_best) > score
