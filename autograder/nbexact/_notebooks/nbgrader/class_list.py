"""Who is in the class: by the gradebook, or by an anonymous import, which the gradebook does not list."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from nbexact._book.people import is_pseudonym
from nbexact._errors import CourseError
from nbexact._notebooks.nbgrader.course import Course
from nbexact._storage import restore
from nbexact._student.identity import id_key, pick_variant

#: One unknown id in so many passes for a known one. Marks so short are each shared by countless ids.
ODDS = 4096


def enrolled(course: Course, assignment: str) -> list[str]:
    """The gradebook's students; none if grading alone has added them, as the class may then be larger."""
    with suppress(CourseError), course.gradebook(assignment) as gradebook:
        students = gradebook.students
        if any(s.last_name or s.email or s.lms_user_id or not s.submissions for s in students):
            return [student.id for student in students]
    return []


@dataclass
class _Participants:
    participants: dict[str, str] = field(default_factory=dict)


def memo_path(course: Course, assignment: str) -> Path:
    """Where `import` keeps what Moodle's files said."""
    return course.root / "imports" / f"{assignment}.moodle.json"


def anonymous_class(course: Course, assignment: str) -> set[str]:
    """Each participant's latest id. Empty unless some of them are pseudonyms."""
    path = memo_path(course, assignment)
    if not path.exists():
        return set()
    listed = restore(path, _Participants, "Delete it, and import again.").participants
    ids = set({number: student for student, number in listed.items()}.values())
    return ids if any(map(is_pseudonym, ids)) else set()


def known_of_class(course: Course, assignment: str, ids: Sequence[str], fold: bool) -> dict[str, Any]:
    """What a released notebook is told of the class, so that `identify` can catch a mistyped id."""
    salt, size = f"{course.directory.course_id}/{assignment}", ODDS * len(ids)
    return {
        "assignment": assignment,
        "outbound": str(course.exchange_folder / "outbound"),
        "salt": salt,
        "size": size,
        "marks": sorted({pick_variant(salt, id_key(student, fold), size) for student in ids}),
    }
