"""What a released notebook is told of the class, so that it can ask for an id and catch a mistyped one."""

from collections.abc import Sequence
from typing import Any

from nbexact._nbgrader.course import Course
from nbexact._student.identity import id_key, pick_variant

#: One unknown id in so many passes for a known one. Marks so short are each shared by countless ids.
ODDS = 4096


def known_of_class(course: Course, assignment: str, ids: Sequence[str], fold: bool) -> dict[str, Any]:
    """For `_student.identity.identify`."""
    salt, size = f"{course.directory.course_id}/{assignment}", ODDS * len(ids)
    return {
        "assignment": assignment,
        "outbound": str(course.exchange_folder / "outbound"),
        "salt": salt,
        "size": size,
        "marks": sorted({pick_variant(salt, id_key(student, fold), size) for student in ids}),
    }
