"""An assignment on an LMS, in the terms that Canvas and Moodle share."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Protocol, TypeVar

from nbexact._book.facts import Person
from nbexact._errors import CourseError
from nbexact._lms.sheet import key

#: Ends each comment of ours, with a digest of the pages that came with it.
SIGNATURE = re.compile(r"\[nbexact ([0-9a-f]{8})\]")


@dataclass(frozen=True)
class RemoteFile:
    path: str
    size: int
    url: str
    #: Rises with each upload, if it is not 0.
    number: int = 0


@dataclass(frozen=True)
class HandIn:
    time: datetime
    files: tuple[RemoteFile, ...]
    attempt: int
    draft: bool = False
    #: A newer attempt is open, and not yet submitted.
    reopened: bool = False
    #: All who are in no group have this one submission, and the LMS does not say who made it.
    ownerless: bool = False
    #: The time from which lateness counts, where a teacher has set how late the work is.
    counted: datetime | None = None


@dataclass(frozen=True)
class Participant:
    #: The LMS's number for them.
    user: int
    person: Person
    #: With a group, this is the group's.
    work: HandIn | None
    #: Their own due date, where it is not the class's.
    deadline: datetime | None
    #: Its number and name.
    group: tuple[int, str] | None
    #: They were in the group when it handed in, but the LMS now takes no mark for them.
    suspended: bool = False
    #: Why no mark can be sent for them, as one of the causes that `pushing` lists.
    hold: str = ""


@dataclass(frozen=True)
class ClassListing:
    due: datetime | None
    participants: list[Participant]
    warnings: list[str]
    #: Markers are not to know whose work they mark.
    anonymous: bool = False


@dataclass(frozen=True)
class Posted:
    """What the LMS holds for a student."""

    mark: float | None = None
    excused: bool = False
    #: The digest in our latest comment, where the LMS lists comments with its marks.
    feedback: str = ""
    #: The mark is overridden or locked in the LMS's gradebook, which then ignores any other.
    fixed: bool = False
    #: There may be a teacher's feedback that cannot be read yet, and that ours would replace.
    sealed: bool = False
    #: Whether the student sees their mark, where the LMS tells that for each one.
    shown: bool | None = None


@dataclass(frozen=True)
class MarkRules:
    """How an assignment takes marks."""

    maximum: float | None
    allows_more: bool
    takes_files: bool = True
    #: A mark for one member of a group goes to all.
    shares_marks: bool = False
    penalises_lateness: bool = False
    #: A student sees a mark only once the teacher has released it there.
    hides_marks: bool = False


class LmsAssignment(Protocol):
    name: str
    #: Of the assignment's page.
    address: str
    title: str

    def listing(self) -> ClassListing: ...

    def download(self, file: RemoteFile) -> bytes: ...

    def rules(self) -> MarkRules: ...

    def posted(self) -> Mapping[int, Posted]: ...

    def deliver(self, who: Participant, mark: float, comment: str, pages: Sequence[Path]) -> None:
        """With no comment, the mark alone."""


class _Listed(Protocol):
    name: str


T = TypeVar("T", bound=_Listed)


def choose(assignment: str, wanted: str, by_address: Mapping[str, T]) -> tuple[str, T]:
    """The LMS's assignment with this address or title."""
    found = [
        (address, each)
        for address, each in by_address.items()
        if re.match(rf"{re.escape(address)}(?!\d)", wanted.strip(), re.I) or key(each.name) == key(wanted)
    ]
    if len(found) == 1:
        return found[0]
    choices = "".join(f"\n  {address}  {each.name!r}" for address, each in found or by_address.items())
    raise CourseError(
        f"The LMS's course has {'several assignments' if found else 'no assignment'} called {wanted!r}. In "
        f'nbgrader_config.py, set c.Nbexact.lms_assignments = {{"{assignment}": "its title or address"}}.'
        + choices
    )
