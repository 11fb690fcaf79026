"""What grading found in a notebook: the verdict on each part, and what happened to the notebook."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, Literal

from nbexact._catalogue import Text, say

#: By the cause of a review, the outcome that it replaced.
_UNATTENDED = {"unreadable": "unreadable", "overwritten": "unreadable", "after_unreadable": "wrong"}


@dataclass(frozen=True)
class PartRecord:
    name: str
    #: One of `_kinds.verdict.Outcome`.
    outcome: str
    credit: float = 0.0
    #: Plain text, which may quote the student.
    message: Text = Text()
    #: The author's Markdown.
    hint: Text = Text()
    mistake: str | None = None
    #: The earlier parts whose slips were carried on.
    follows: tuple[str, ...] = ()
    #: LaTeX; empty where there is no value to show.
    answer: Text = Text()
    reference: Text = Text()
    #: A readable answer as it left the student's process.
    captured: str | None = None
    #: Why a person must look. For the instructor only.
    reason: Text = Text()
    #: The name or position of the variant that the answers are right for, where that is the reason.
    other_variant: str | None = None
    #: Why it is in review, as a key that like cases share. docs/formats.md lists them.
    cause: str | None = None
    #: How a wrong answer stands to its reference, as a key that does not depend on the variant, and in words.
    slip: str | None = None
    slip_text: Text = Text()
    #: For a plot that is not right, the reference's, in the form of `captured`.
    reference_plot: str | None = None

    def in_review(self, reason: Text, cause: str) -> "PartRecord":
        """The same answer, for a person to mark."""
        waiting = for_review(self.name, reason, cause)
        shown = ("answer", "reference", "captured", "slip", "slip_text", "reference_plot")
        return replace(waiting, **{name: getattr(self, name) for name in shown})

    def unattended(self) -> "PartRecord":
        """The verdict where no person will look, as in practice, where advice is all that a review gives."""
        outcome = _UNATTENDED.get((self.cause or "").partition(":")[0])
        if outcome is None:
            return self
        answer = self.answer if self.captured else Text()
        return replace(self, outcome=outcome, answer=answer, reason=Text(), cause=None)


def for_review(part: str, reason: Text, cause: str = "failed") -> PartRecord:
    return PartRecord(part, "review", message=say("marking.review"), reason=reason, cause=cause)


@dataclass(frozen=True)
class ExerciseRecord:
    name: str
    #: The position in the frozen pool.
    variant: int
    parameters: dict[str, Any]
    parts: tuple[PartRecord, ...]
    #: The numbers in the student's set-up cell, as plain text, where they are not `parameters`.
    shown: str = ""


@dataclass(frozen=True)
class Note:
    """Something that happened to a notebook.

    A refusal leaves no mark, a review needs a person, a repair changed what was graded, and a fault
    is the student's code going wrong.
    """

    level: Literal["refusal", "review", "repair", "fault"]
    #: The entry of `_catalogue/notes.toml` that `text` comes from.
    cause: str
    #: Plain text, fit for the student: it never quotes a hidden test.
    text: Text
    #: The grade id of the cell concerned, if it has one.
    cell: str | None = None
    #: Tells one doubt from another of the same cause about the same work.
    occasion: str = ""


@dataclass(frozen=True)
class NotebookRecord:
    name: str
    exercises: tuple[ExerciseRecord, ...] = ()
    notes: tuple[Note, ...] = ()
    #: The file that was graded, where it had another name or place.
    renamed: str | None = None
    #: What the notebook gives as `STUDENT_ID`, where that is not the id of the submission.
    typed_id: str | None = None

    @property
    def refused(self) -> bool:
        return any(note.level == "refusal" for note in self.notes)

    @property
    def kept(self) -> Note | None:
        """Says that a later submission was refused, and that these are an earlier one's verdicts."""
        return next((note for note in self.notes if note.cause == "kept"), None)

    def parts(self) -> Iterator[tuple[str, PartRecord]]:
        """Each part, with the grade id of its check cell."""
        return ((f"{e.name}-{part.name}", part) for e in self.exercises for part in e.parts)
