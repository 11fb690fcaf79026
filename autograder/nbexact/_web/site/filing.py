"""Put an upload in `submitted/`, and on disk. What was there before is kept."""

import os
from datetime import datetime
from pathlib import Path, PurePath

from nbexact._lms.history import SECRET, TIMESTAMP, SubmissionArchive
from nbexact._notebooks.nbgrader.course import Course
from nbexact._notebooks.nbgrader.typed_files import making_way
from nbexact._notebooks.submission.files import copy_files, is_notebook, list_files
from nbexact._web.site.examining import Expected


def file_upload(
    course: Course, assignment: str, student: str, staged: Path, time: datetime, expected: Expected
) -> dict[PurePath, int]:
    """Returns the size of each file that is now handed in."""
    archive = SubmissionArchive(course, assignment, student)
    current = archive.current
    with making_way(course, assignment, student):
        if current.is_dir():
            _carry_over(current, staged, expected)
        sizes = {
            file: path.stat().st_size for file, path in list_files(staged, expected.ignore).files.items()
        }
        (staged / TIMESTAMP).write_text(f"{time:%Y-%m-%d %H:%M:%S.%f} UTC", encoding="utf-8")
        for path in [*staged.rglob("*"), staged]:
            _flush(path)
        if (course.time_in(current) or time) > time:
            # Another device was quicker with later work.
            archive.keep(staged)
        else:
            archive.put_in_place(staged)
        _flush_folders(course, archive.folder)
        _flush_folders(course, current)
    return sizes


def _carry_over(current: Path, staged: Path, expected: Expected) -> None:
    """The notebooks of one assignment may come one at a time. The others stay, with the files beside them."""
    old, new = (list_files(folder, expected.ignore).files for folder in (current, staged))
    before = expected.find(old)
    kept = {file for name, files in expected.find(new).items() if not files for file in before[name]}
    if kept:
        kept |= {file for file in old if not is_notebook(file) and str(file) not in (TIMESTAMP, SECRET)}
    taken = {*new, *(parent for file in new for parent in file.parents)}
    free = (file for file in kept if file not in taken and new.keys().isdisjoint(file.parents))
    copy_files({file: old[file] for file in free}, staged)


def _flush_folders(course: Course, folder: Path) -> None:
    """A new folder is on disk only once the one that holds it is."""
    for each in (folder, *folder.parents):
        if each == folder or each.is_relative_to(course.root):
            _flush(each)


def _flush(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
