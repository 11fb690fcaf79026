"""The verdict file: the details of a student's latest grading, for scripts. No mark is read from it."""

from dataclasses import dataclass, field
from pathlib import Path

from nbexact._book.marks import SubmissionMarks
from nbexact._records import NotebookRecord
from nbexact._storage import restore, store

VERSION = 2


@dataclass(frozen=True)
class StoredRuling:
    #: The digest of the submitted files for which it holds.
    handed_in: str = ""
    files: dict[str, str] = field(default_factory=dict)
    numbers: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class VerdictFile:
    """docs/formats.md describes the fields."""

    student: str
    assignment: str
    fingerprint: str
    sandbox: bool
    notebooks: tuple[NotebookRecord, ...]
    handed_in: str = ""
    points: dict[str, dict[str, float]] = field(default_factory=dict)
    sources: dict[str, str] = field(default_factory=dict)
    gradebook: str = ""
    ruling: StoredRuling = field(default_factory=StoredRuling)
    group: tuple[str, ...] = ()


def read_verdict_file(path: Path) -> VerdictFile:
    return restore(path, VerdictFile, "Run `nbexact grade --force` to write it again.", VERSION)


def write_verdict_file(path: Path, assignment: str, marks: SubmissionMarks) -> None:
    attempt, verdict = marks.attempt, marks.attempt.verdict
    ruled = verdict.ruling.files or verdict.ruling.numbers
    points = {
        name: {cell: mark.cell.maximum for cell, mark in notebook.cells.items()}
        for name, notebook in marks.notebooks.items()
    }
    content = VerdictFile(
        student=attempt.student,
        assignment=assignment,
        fingerprint=verdict.fingerprint,
        sandbox=verdict.sandbox,
        notebooks=tuple(notebook.record for notebook in marks.notebooks.values()),
        handed_in=attempt.files,
        points=points,
        sources=verdict.sources,
        ruling=StoredRuling(attempt.files if ruled else "", verdict.ruling.files, verdict.ruling.numbers),
        group=verdict.team,
    )
    store(path, content, VERSION)
