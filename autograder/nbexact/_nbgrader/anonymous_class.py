"""The class of an assignment whose work was imported anonymously, which the gradebook does not list."""

from dataclasses import dataclass, field
from pathlib import Path

from nbexact._book.people import is_pseudonym
from nbexact._nbgrader.course import Course
from nbexact._storage import restore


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
