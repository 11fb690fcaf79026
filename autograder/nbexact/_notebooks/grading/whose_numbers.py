"""Decide on whose numbers a notebook is marked, from the submission's id and the id typed in the notebook."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from nbexact._book.people import is_pseudonym
from nbexact._catalogue import say
from nbexact._notebooks.submission.graded import Submission
from nbexact._notebooks.submission.notes import note
from nbexact._records import ExerciseRecord, Note, PartRecord
from nbexact._student.identity import id_key


@dataclass(frozen=True)
class Ownership:
    #: The id whose numbers are used.
    owner: str
    #: A person chose that id.
    ruled: bool
    #: The id typed in the notebook, where it is not the one expected.
    other_id: str | None
    #: For anonymous work or a team's that names no owner: why a person should look, if it loses marks.
    doubt: Note | None


def ownership(submission: Submission, notebook: str, typed: str, fold_ids: bool) -> Ownership:
    """Anonymous work gets the numbers of the `typed` id, and so does a team's if that id is a member's."""
    anonymous = is_pseudonym(submission.student)
    if anonymous:
        named = typed
    else:
        named = next((member for member in submission.team if _is_same(member, typed, fold=True)), "")
    expected = named or submission.student
    other_id = typed if typed and not _is_same(typed, expected, fold_ids) else None
    ruled = submission.ruling.numbers.get(notebook)
    doubt = None
    if not named and not ruled and (anonymous or len(submission.team) > 1):
        doubt = note("review", "anonymous_numbers" if anonymous else "group_numbers", student=expected)
    return Ownership(ruled or expected, bool(ruled), other_id, doubt)


def _is_same(one: str, other: str, fold: bool) -> bool:
    return id_key(one, fold) == id_key(other, fold)


def beside_typed_numbers(
    own: ExerciseRecord, there: Mapping[str, PartRecord], typed: str, student: str
) -> ExerciseRecord:
    """A student who typed another id saw that id's numbers, and has copied nothing by working on them.

    `there` holds the verdicts on those numbers. Where they are better, a person decides.
    """
    better = {part.name for part in own.parts if part.name in there and there[part.name].credit > part.credit}
    cause = "typed_case" if _is_same(typed, student, fold=True) else "typed_id"
    reason = say(f"marking.{cause}", typed=typed, student=student)

    def settled(part: PartRecord) -> PartRecord:
        explained = part.cause in ("fits", "unearned") or (part.follows and part.credit)
        return part.in_review(reason, cause) if part.name in better or (better and explained) else part

    return replace(own, parts=tuple(map(settled, own.parts)))
