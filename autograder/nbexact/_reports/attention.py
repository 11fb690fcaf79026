"""What in a graded assignment needs a person, or should at least be known to one, as the report lists it."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from nbexact._book import marks as causes
from nbexact._book.appeals import open_appeals
from nbexact._book.marks import Doubt
from nbexact._book.status import ClassStatus, Status
from nbexact._catalogue import Text, say
from nbexact._records import NotebookRecord

#: In the report's order. Each has the entries `report.<kind>` and `report.settle_<kind>`.
KINDS = (
    "refusal",
    "ungraded",
    "kept",
    "which_file",
    "other_variant",
    "review",
    "confirm",
    "manual",
    "appeal",
    "repair",
    "fault",
)
#: The doubts that have a remedy of their own. Any other is a review.
_KIND_OF = {
    causes.REFUSAL: "refusal",
    causes.KEPT: "kept",
    "which_notebook": "which_file",
    "other_copy": "which_file",
    causes.REPLACED: "confirm",
    causes.CONFIRM: "confirm",
    causes.WRITTEN: "manual",
}
#: These hold no mark back.
FOR_INFORMATION = ("repair", "fault")
#: By notebook, exercise and variant.
Owners = dict[tuple[str, str, str], list[str]]


@dataclass(frozen=True)
class Concern:
    kind: str
    student: str
    notebook: str
    reason: Text
    #: A grade id.
    cell: str = ""


@dataclass(frozen=True)
class Matter:
    """The students for whom the same reason holds in the same cells."""

    notebook: str
    cells: tuple[str, ...]
    reason: Text
    students: tuple[str, ...]


def variant_owners(students: Mapping[str, Status]) -> Owners:
    owners = defaultdict(list)
    for student, status in students.items():
        for record in status.records:
            for exercise in record.exercises:
                owners[record.name, exercise.name, str(exercise.variant)].append(student)
    return owners


def concerns(status: ClassStatus) -> Iterator[Concern]:
    owners = variant_owners(status.students)
    for student, own in status.students.items():
        # What was found about a submission that needs grading may no longer be so.
        if own.needs_grading:
            yield Concern("ungraded", student, "", Text.untranslated(own.problem or status.problem))
            continue
        for record in own.records:
            yield from (
                _concern(doubt, record, owners) for doubt in own.doubts if doubt.notebook == record.name
            )
            yield from _for_information(student, record)
    for asked in (appeal.asked for appeal in open_appeals(status.book)):
        if asked.student in status.students:
            yield Concern("appeal", asked.student, asked.notebook, Text(), asked.cell)


def _concern(doubt: Doubt, record: NotebookRecord, owners: Owners) -> Concern:
    kind, reason = _KIND_OF.get(doubt.cause, "review"), doubt.reason
    part = dict(record.parts()).get(doubt.cell)
    if kind in ("confirm", "manual"):
        reason = Text()
    elif part and part.other_variant:
        kind, exercise = "other_variant", doubt.cell.removesuffix(f"-{part.name}")
        if students := owners.get((record.name, exercise, part.other_variant)):
            reason += say("report.owners", students=", ".join(students))
    return Concern(kind, doubt.student, doubt.notebook, reason, doubt.cell)


def _for_information(student: str, record: NotebookRecord) -> Iterator[Concern]:
    errors = [note for note in record.notes if note.cause == "error"]
    if errors:
        # One error often brings on the rest.
        later = say("report.later_errors", count=len(errors) - 1) if errors[1:] else Text()
        yield Concern(errors[0].level, student, record.name, errors[0].text + later, errors[0].cell or "")
    for note in record.notes:
        if note.level in FOR_INFORMATION and note.cause != "error":
            yield Concern(note.level, student, record.name, note.text, note.cell or "")


def matters(found: list[Concern]) -> dict[str, list[Matter]]:
    """By kind. One bug in an exercise is one matter, however many students it touches."""
    cells: dict[tuple[str, str, Text, str], list[str]] = defaultdict(list)
    for concern in found:
        cells[concern.kind, concern.notebook, concern.reason, concern.student].append(concern.cell)
    students: dict[tuple[str, str, tuple[str, ...], Text], list[str]] = defaultdict(list)
    for (kind, notebook, reason, student), names in cells.items():
        together = tuple(dict.fromkeys(filter(None, names)))
        # Written answers are marked one question at a time, so each cell is a matter of its own.
        for group in [(name,) for name in together] if kind == "manual" else [together]:
            students[kind, notebook, group, reason].append(student)
    by_kind = defaultdict(list)
    for (kind, notebook, group, reason), who in students.items():
        by_kind[kind].append(Matter(notebook, group, reason, tuple(who)))
    return {kind: by_kind[kind] for kind in KINDS if kind in by_kind}
