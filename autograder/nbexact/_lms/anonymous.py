"""Anonymous work is marked on the numbers of the id in its notebook, which nobody vouches for."""

from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress

from nbexact._book.people import is_pseudonym
from nbexact._lms.notices import Notices
from nbexact._nbgrader.course import Course
from nbexact._student.identity import id_key
from nbexact._submission.notes import Refusal
from nbexact._submission.reading import read_notebook
from nbexact._submission.typed_id import typed_id


def warn_of_shared_ids(course: Course, assignment: str, students: Iterable[str], notices: Notices) -> None:
    claims = defaultdict(set)
    for student in filter(is_pseudonym, students):
        for path in course.submitted(assignment, student).rglob("*.ipynb"):
            with suppress(Refusal, OSError):
                claims[id_key(typed_id(read_notebook(path)), fold=True)].add(student)
    for typed, sharing in claims.items():
        if typed and len(sharing) > 1:
            what = "Anonymous notebooks with the same STUDENT_ID, and so the same numbers"
            notices.warn_of(sorted(sharing), what, "One may be a copy of another.")
