"""What marking one answer gives."""

from dataclasses import dataclass
from enum import StrEnum

from nbexact._catalogue import Text, say


class Outcome(StrEnum):
    CORRECT = "correct"
    FOLLOW_THROUGH = "follow_through"
    PARTIAL = "partial"
    MISTAKE = "mistake"
    WRONG = "wrong"
    UNREADABLE = "unreadable"
    MISSING = "missing"
    REVIEW = "review"


class Cause(StrEnum):
    """Why the rule of doubt leaves an answer to a person."""

    UNDECIDED = "undecided"
    OTHER_READING = "other_reading"
    UNREADABLE = "unreadable"
    AFTER_UNREADABLE = "after_unreadable"
    #: Its key is an entry of the catalogue's `programs` section.
    PROGRAM = "program"


@dataclass(frozen=True)
class AnswerDoubt:
    cause: Cause
    #: What like cases share, whatever their variant: which reading, or why the text could not be read.
    key: str = ""

    def __str__(self) -> str:
        return f"{self.cause}:{self.key}" if self.key else self.cause.value


@dataclass(frozen=True)
class Verdict:
    """True when the answer earns full credit, so that `assert kind.mark(...)` means what it says."""

    outcome: Outcome
    credit: float = 0.0
    #: Plain text, never markup: it may quote the student.
    text: Text = Text()
    #: In graded work a person decides, whatever the outcome. The outcome stands where nobody will look.
    doubt: AnswerDoubt | None = None

    @property
    def message(self) -> str:
        return self.text["en"]

    def __bool__(self) -> bool:
        return self.credit == 1

    def __repr__(self) -> str:
        credit = f" ({self.credit:.0%})" if 0 < self.credit < 1 else ""
        return f"<{self.outcome}{credit}: {self.message}>"


CORRECT = Verdict(Outcome.CORRECT, 1.0, say("kinds.correct"))
WRONG = Verdict(Outcome.WRONG, 0.0, say("kinds.wrong"))
UNDECIDED = Verdict(Outcome.REVIEW, 0.0, say("kinds.undecided"), AnswerDoubt(Cause.UNDECIDED))


class NotRead(Exception):
    """An answer that has no value to compare; the verdict is `missing`, `unreadable` or `review`."""

    def __init__(self, verdict: Verdict) -> None:
        super().__init__(verdict.message)
        self.verdict = verdict
