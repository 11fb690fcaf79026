"""One copy of a released assignment for each student, with their id filled in."""

import re
from pathlib import Path
from typing import BinaryIO
from zipfile import ZIP_DEFLATED, ZipFile

import nbformat
from nbgrader.utils import find_all_files

from nbexact._book.people import is_pseudonym
from nbexact._errors import CourseError
from nbexact._lms.notices import Notices
from nbexact._lms.roster import enrol, open_roster
from nbexact._notebooks.nbgrader.course import Course
from nbexact._notebooks.nbgrader.outputs import Output
from nbexact._notebooks.nbgrader.secrecy import read_decisions, why_withheld
from nbexact._student.layout import IDENTITY

_UNSET = re.compile(r"^STUDENT_ID (= None|<- NULL)$", re.MULTILINE)


def hand_out(course: Course, assignment: str, roster_path: Path) -> Notices:
    released = course.released(assignment)
    notebooks = {path.name: _read(path, assignment) for path in sorted(released.glob("*.ipynb"))}
    if not notebooks:
        course.require_source(assignment)
        raise CourseError(f"{released} has no notebook yet: run `nbexact release {assignment}` first.")
    if reason := why_withheld(course, read_decisions(course, assignment)):
        raise CourseError(f"No handout was written, as {reason}.")
    roster = open_roster(course, assignment, roster_path)
    if any(map(is_pseudonym, roster.people)):
        raise CourseError(
            f"{roster_path} is anonymous, and a handout needs each student's own id. "
            "Give Moodle's gradebook export, or post the one released notebook."
        )
    enrol(course, assignment, roster.people.values())
    identities = [(c, c.source) for nb in notebooks.values() for c in nb.cells if c.get("id") == IDENTITY]
    paths = map(Path, find_all_files(str(released), course.directory.ignore))
    files = {path.relative_to(released): path.read_bytes() for path in paths}
    notices = roster.notices()
    for student in roster.people:
        for cell, source in identities:
            cell.source = _filled(source, student)
        own = {Path(name): f"{nbformat.v4.writes(nb)}\n".encode() for name, nb in notebooks.items()}
        notices.problems += _write(course, course.handouts(assignment) / student, files | own)
    notices.done.append(f"Wrote a folder for each in {course.handouts(assignment)}.")
    if not identities:
        notices.warnings.append(
            f"{assignment} has no numbers of each student's own: all copies are the same."
        )
    return notices


def pack_own_copy(course: Course, assignment: str, student: str, file: BinaryIO) -> str:
    """Write one student's copy: the notebook if it is alone, or else a zip. Returns a name for it."""
    released = course.released(assignment)
    paths = sorted(map(Path, find_all_files(str(released), course.directory.ignore)))
    own = {}
    for path in released.glob("*.ipynb"):
        notebook = _read(path, assignment)
        for cell in notebook.cells:
            if cell.get("id") == IDENTITY:
                cell.source = _filled(cell.source, student)
        own[path] = f"{nbformat.v4.writes(notebook)}\n".encode()
    if not own:
        raise CourseError(f"{released} has no notebook: run `nbexact release {assignment}` again.")
    if len(paths) == 1:
        file.write(own[paths[0]])
        return paths[0].name
    with ZipFile(file, "w", ZIP_DEFLATED, compresslevel=1, strict_timestamps=False) as archive:
        for path in paths:
            name = f"{assignment}/{path.relative_to(released).as_posix()}"
            if path in own:
                archive.writestr(name, own[path])
            else:
                archive.write(path, name)
    return f"{assignment}.zip"


def _write(course: Course, folder: Path, files: dict[Path, bytes]) -> list[str]:
    """Returns why any file could not be written. A file that is no longer released is taken back."""
    problems = []
    for path in list(folder.rglob("*")):
        if path.relative_to(folder) not in files:
            Output(course.root, path).discard()
    for name, content in files.items():
        try:
            Output(course.root, folder / name).write(content)
        except CourseError as error:
            problems.append(str(error))
    return problems


def _filled(source: str, student: str) -> str:
    """Confirmed, as the release may not have known this student."""
    names = ("STUDENT_ID", "CONFIRMED_ID")
    return _UNSET.sub(
        lambda unset: "\n".join(f"{name} {unset[1].split()[0]} {student!r}" for name in names), source
    )


def _read(path: Path, assignment: str) -> nbformat.NotebookNode:
    try:
        return nbformat.read(path, 4)
    except (ValueError, nbformat.ValidationError) as error:
        raise CourseError(f"{path} is damaged: run `nbexact release {assignment}` again.") from error
