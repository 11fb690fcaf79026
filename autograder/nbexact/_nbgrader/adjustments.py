"""The file of what was decided for one assignment: parts dropped or given, extensions and groups."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Literal

from filelock import FileLock

from nbexact._nbgrader.course import Course
from nbexact._storage import restore, store

Action = Literal["drop", "drop even if lower", "give"]


@dataclass(frozen=True)
class Adjustment:
    notebook: str
    #: The grade id.
    cell: str
    action: Action
    #: By student: the extra credit that the cell had, as the adjustment takes that column over.
    extra: dict[str, float] = field(default_factory=dict)


@dataclass(frozen=True)
class Group:
    name: str
    members: tuple[str, ...]


@dataclass
class Adjustments:
    parts: list[Adjustment] = field(default_factory=list)
    #: By student, in UTC. The gradebook has no place for one until the student hands in.
    extensions: dict[str, datetime] = field(default_factory=dict)
    #: The same, from Canvas or Moodle.
    lms_extensions: dict[str, datetime] = field(default_factory=dict)
    #: By holder: the member under whose id the group's work is filed, graded and reviewed.
    groups: dict[str, Group] = field(default_factory=dict)
    #: By student whom an LMS's download does not have as on time: when the work was imported, in UTC.
    lms_late: dict[str, datetime] = field(default_factory=dict)

    @property
    def deadlines(self) -> dict[str, datetime]:
        """Of those who have an extension: the latest of theirs, and of their group's."""
        fellows = {member: group.members for group in self.groups.values() for member in group.members}
        latest: dict[str, datetime] = {}
        for student, deadline in (*self.extensions.items(), *self.lms_extensions.items()):
            for each in fellows.get(student, [student]):
                latest[each] = max(deadline, latest.get(each, deadline))
        return latest

    def members(self, holder: str) -> tuple[str, ...]:
        """Empty for work that is not a group's."""
        return self.groups[holder].members if holder in self.groups else ()

    @property
    def by_cell(self) -> dict[tuple[str, str], Adjustment]:
        return {(part.notebook, part.cell): part for part in self.parts}


def _path(course: Course, assignment: str) -> Path:
    return course.root / "adjustments" / f"{assignment}.json"


def read_adjustments(course: Course, assignment: str) -> Adjustments:
    path = _path(course, assignment)
    return restore(path, Adjustments, "Put back a copy of it.") if path.exists() else Adjustments()


@contextmanager
def editing(course: Course, assignment: str) -> Iterator[Adjustments]:
    """They are stored if the block ends well."""
    with FileLock(course.root / ".nbexact" / f"{assignment}.adjustments.lock", mode=0o664):
        yield (adjustments := read_adjustments(course, assignment))
        store(_path(course, assignment), adjustments)
