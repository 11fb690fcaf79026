"""Moodle gives all who are in no group one submission between them. Only its notebook says whose it is."""

from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from nbexact._student.identity import id_key
from nbexact._submission.notes import Refusal
from nbexact._submission.reading import read_notebook
from nbexact._submission.typed_id import typed_id


def author(folder: Path, students: Collection[str]) -> str | None:
    """The one student whose id the folder's notebooks give as `STUDENT_ID`."""
    typed = set()
    for path in folder.rglob("*.ipynb"):
        with suppress(Refusal, OSError):
            typed.add(id_key(typed_id(read_notebook(path)), fold=True))
    named = [student for student in students if id_key(student, fold=True) in typed]
    return named[0] if len(named) == 1 else None


def no_author(assignment: str, students: Collection[str]) -> str:
    return (
        f"{', '.join(students)} are in no group, or in several, so Moodle gives them one submission, and "
        f"its STUDENT_ID names none of them. Copy it into submitted/<its author>/{assignment}/."
    )
