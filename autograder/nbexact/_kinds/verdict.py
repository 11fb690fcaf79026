"""What marking one answer gives."""

from dataclasses import dataclass, field
from enum import StrEnum

from nbexact._catalogue import Text


class Outcome(StrEnum):
    CORRECT = "correct"
    FOLLOW_THROUGH = "follow_through"
    PARTIAL = "partial"
    MISTAKE = "mistake"
    WRONG = "wrong"
    UNREADABLE = "unreadable"
    MISSING = "missing"
    REVIEW = "review"


@dataclass(frozen=True)
class Verdict:
    """True when the answer earns full credit, so that `assert kind.mark(...)` means what it says."""

    outcome: Outcome
    credit: float = 0.0
    #: Plain text, never markup: it may quote the student.
    text: Text = field(default=Text(), repr=False)

    @property
    def message(self) -> str:
        return self.text.en

    def __bool__(self) -> bool:
        return self.credit == 1


class NotRead(Exception):
    """An answer that has no value to compare; the verdict is `missing`, `unreadable` or `review`."""

    def __init__(self, verdict: Verdict) -> None:
        super().__init__(verdict.message)
        self.verdict = verdict
