"""Move a team's folders from one member's id to another's."""

import shutil
from collections.abc import Collection
from pathlib import Path
from secrets import token_hex

from nbexact._notebooks.nbgrader.course import Course


def refile(course: Course, assignment: str, old: str, new: str) -> None:
    """`submitted/` goes last, so that a second call finishes what a killed one began."""
    if not course.submitted(assignment, old).exists():
        return
    sources, targets = _folders(course, assignment, old), _folders(course, assignment, new)
    has_own_work = targets["submitted"].exists()
    set_aside(course, assignment, new, [kind for kind in targets if has_own_work or sources[kind].exists()])
    for kind, source in sources.items():
        _move(source, targets[kind])


def set_aside(course: Course, assignment: str, student: str, kinds: Collection[str] | None = None) -> None:
    """Take the student's folders, or these of them, to where nothing reads them."""
    aside = course.root / "imports" / assignment / ".set-aside" / f"{student}-{token_hex(4)}"
    for kind, folder in _folders(course, assignment, student).items():
        if kinds is None or kind in kinds:
            _move(folder, aside / kind)


def _folders(course: Course, assignment: str, student: str) -> dict[str, Path]:
    return {
        "pages": course.feedback(assignment, student),
        "verdicts": course.verdicts(assignment, student).parent,
        "autograded": course.autograded(assignment, student),
        "attempts": course.root / "attempts" / assignment / student,
        "imports": course.root / "imports" / assignment / student,
        "submitted": course.submitted(assignment, student),
    }


def _move(folder: Path, to: Path) -> None:
    if folder.exists():
        to.parent.mkdir(parents=True, exist_ok=True)
        shutil.move(folder, to)
