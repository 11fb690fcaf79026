"""Make the notes of a verdict file."""

from typing import Literal

from nbexact._catalogue import say
from nbexact._records import Note


def note(
    level: Literal["refusal", "review", "repair", "fault"],
    cause: str,
    at: str | None = None,
    **fields: object,
) -> Note:
    """`at` is a grade id. The text calls the cell by it, unless `cell=` gives another name."""
    return Note(level, cause, say(f"notes.{cause}", **{"cell": at, **fields}), at)


class Refusal(Exception):
    """A notebook that cannot be given a mark."""

    def __init__(self, cause: str, **fields: object) -> None:
        self.note = note("refusal", cause, None, **fields)
        super().__init__(self.note.text["en"])
