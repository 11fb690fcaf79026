"""Put back what a failed release has changed."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from nbformat import from_dict
from nbgrader.preprocessors import SaveCells

from nbexact._errors import CourseError
from nbexact._exercise.pool import SUFFIX
from nbexact._notebooks.nbgrader.course import Course
from nbexact._notebooks.nbgrader.gradebook.balance import balance_cell
from nbexact._notebooks.nbgrader.gradebook.templates import read_templates
from nbexact._notebooks.submission.template import Template
from nbexact._storage import write_whole


@contextmanager
def folder_kept(folder: Path) -> Iterator[None]:
    with tempfile.TemporaryDirectory() as scratch:
        copy, before = Path(scratch, "copy"), _times(folder)
        if folder.is_dir():
            shutil.copytree(folder, copy, symlinks=True)
        try:
            yield
        except BaseException:
            # Where nothing has changed, the folder may well be someone else's.
            if copy.is_dir() and _times(folder) != before:
                shutil.rmtree(folder, ignore_errors=True)
                shutil.copytree(copy, folder, symlinks=True, dirs_exist_ok=True)
            raise


def _times(folder: Path) -> dict[Path, int]:
    return {path: path.lstat().st_mtime_ns for path in folder.rglob("*")}


@contextmanager
def undone_on_failure(course: Course, assignment: str) -> Iterator[None]:
    """The released folder, the frozen files and the gradebook's cells change together or not at all."""
    source, templates = course.source(assignment), _templates(course, assignment)
    frozen = {path: path.read_bytes() for path in source.glob(f"*{SUFFIX}")}
    try:
        with folder_kept(course.released(assignment)):
            yield
    except BaseException:
        if templates:
            for path in list(source.glob(f"*{SUFFIX}")):
                if path not in frozen:
                    path.unlink()
                elif path.read_bytes() != frozen[path]:
                    write_whole(path, frozen[path])
            if _templates(course, assignment) != templates:
                _save(course, assignment, templates)
        raise


def _templates(course: Course, assignment: str) -> dict[str, Template]:
    try:
        with course.gradebook(assignment) as gradebook:
            return {template.name: template for template in read_templates(course, gradebook, assignment)}
    except CourseError:
        return {}


def _save(course: Course, assignment: str, templates: dict[str, Template]) -> None:
    with course.gradebook(assignment) as gradebook:
        for name in {notebook.name for notebook in gradebook.find_assignment(assignment).notebooks}:
            if name not in templates:
                gradebook.remove_notebook(name, assignment)
    for name, template in templates.items():
        cells = [
            {"cell_type": s.cell_type, "source": s.master, "metadata": s.metadata} for s in template.slots
        ]
        if template.picks:
            cells.append(balance_cell(template.picks, template.points))
        ids = {"notebook": name, "assignment": assignment, "db_url": course.directory.db_url}
        SaveCells().preprocess(from_dict({"cells": cells, "metadata": template.metadata}), {"nbgrader": ids})
