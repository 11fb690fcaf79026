"""Work whose author the LMS does not name. Only the `STUDENT_ID` in its notebook says whose it is.

Such work is anonymous, or is the one submission that Moodle gives to all who are in no group.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable
from contextlib import suppress
from pathlib import Path

from nbexact._book.people import is_pseudonym
from nbexact._lms.notices import Notices
from nbexact._notebooks.nbgrader.course import Course
from nbexact._notebooks.submission.notes import Refusal
from nbexact._notebooks.submission.reading import read_notebook
from nbexact._student.identity import id_key


def _typed_ids(folder: Path) -> list[str]:
    typed = []
    for path in folder.rglob("*.ipynb"):
        with suppress(Refusal, OSError):
            typed.append(id_key(read_notebook(path).typed_id(), fold=True))
    return typed


def warn_of_shared_ids(course: Course, assignment: str, students: Iterable[str], notices: Notices) -> None:
    """Anonymous work is marked on the numbers of the typed id, which nobody vouches for."""
    claims = defaultdict(set)
    for student in filter(is_pseudonym, students):
        for typed in _typed_ids(course.submitted(assignment, student)):
            claims[typed].add(student)
    for typed, sharing in claims.items():
        if typed and len(sharing) > 1:
            what = "Anonymous notebooks with the same STUDENT_ID, and so the same numbers"
            notices.warn_of(sorted(sharing), what, "One may be a copy of another.")


def author(folder: Path, students: Collection[str]) -> str | None:
    """The one student whose id the folder's notebooks give."""
    typed = _typed_ids(folder)
    named = [student for student in students if id_key(student, fold=True) in typed]
    return named[0] if len(named) == 1 else None


def no_author(assignment: str, students: Collection[str]) -> str:
    return (
        f"{', '.join(students)} are in no group, or in several, so Moodle gives them one submission, and "
        f"its STUDENT_ID names none of them. Copy it into submitted/<its author>/{assignment}/."
    )
