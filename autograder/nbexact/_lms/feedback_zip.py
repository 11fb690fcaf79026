"""Feedback pages, in the archive that Moodle takes as feedback files."""

import io
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

from nbexact._book.status import ClassStatus
from nbexact._errors import CourseError
from nbexact._lms.exported import read_exported
from nbexact._lms.holding import held_back
from nbexact._lms.memo import read_memo, require_own_worksheet
from nbexact._lms.notices import Notices
from nbexact._lms.roster import Roster, open_roster
from nbexact._notebooks.nbgrader.course import Course
from nbexact._notebooks.nbgrader.outputs import Output


def prepare_zip(course: Course, assignment: str, roster_path: Path, output: Path) -> Roster:
    """Refuses what cannot work before any page is made."""
    roster = open_roster(course, assignment, roster_path)
    if roster.columns.form != "worksheet":
        raise CourseError(
            f"{roster_path} is not a Moodle grading worksheet, the only sheet that has the participant ids. "
            "For Canvas, `nbexact push` delivers feedback."
        )
    require_own_worksheet(course, assignment, roster)
    Output(course.root, output, "--zip").check()
    return roster


def write_zip(
    course: Course, status: ClassStatus, roster: Roster, pages: Mapping[str, Sequence[Path]], output: Path
) -> Notices:
    """`pages` are by the id under which the work is filed. Those of a mark that is not final stay out."""
    notices, numbers = roster.notices(), read_memo(course, status.book.assignment).groups
    # The page of a refused notebook shows no mark, and tells the student what to mend.
    refused, exported = status.having("refused"), read_exported(course, status.book.assignment)
    held = held_back(course, status, roster, notices, spared=refused, drafts=exported)
    pages = {holder: own for holder, own in pages.items() if holder not in held}
    folders: dict[str, str] = {}
    for student in roster.students:
        holder = status.holder(student.id)
        if holder not in pages:
            continue
        # In group work Moodle takes any number for a group's, even for a student who is in none.
        group = status.students[holder].group or (student.group if student.group in numbers else "")
        name, number = (group, numbers.get(group)) if group else (student.person.name, student.lms_id)
        # Moodle finds the number by splitting at underscores, and reads nothing from the name.
        name = " ".join(re.findall(r"[^\W_]+", name))[:60] or "Participant"
        folders[holder] = f"{name}_{number}_assignsubmission_file" if number else ""
    data = io.BytesIO()
    with ZipFile(data, "w", ZIP_DEFLATED, strict_timestamps=False) as archive:
        for holder, folder in folders.items():
            if not folder:
                continue
            for page in pages[holder]:
                archive.write(page, f"{folder}/{page.name}")
    Output(course.root, output, "--zip").write(data.getvalue())
    notices.warn_of(
        [holder for holder, folder in folders.items() if not folder],
        "Left out, as no imported download gave their group's number",
        "Moodle's default group has none: attach its page by hand.",
    )
    notices.problems += [
        f"{holder} has feedback, but no usable row of {roster.sheet.path} has that id."
        for holder in sorted(pages.keys() - folders.keys())
    ]
    notices.done.append(
        f"Folders in {output}: {sum(map(bool, folders.values()))}, in {data.tell() / 1e6:.1f} MB. "
        "Upload it after the marks, as Moodle counts it as grading."
    )
    return notices
