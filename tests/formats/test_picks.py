"""A gradebook's record of `pick` must give each student the same exercises in every later release."""

from pathlib import Path

import pytest
from nbgrader.api import GradeCell, Notebook, SourceCell

from nbexact._book.picks import not_given
from nbexact._errors import CourseError
from nbexact._notebooks.nbgrader.gradebook.balance import read_picks

SAMPLE = (Path(__file__).parent / "picks/v1.json").read_text()


def notebook(source):
    cell = "nbexact--not-given"
    found = Notebook(name="ps", assignment_id="key", source_cells=[SourceCell(name=cell, source=source)])
    found._base_cells = [GradeCell(name=cell)]
    return found


@pytest.mark.parametrize(("student", "left_out"), [("ada", "ab"), ("bob", "ac")])
def test_version_1_gives_the_exercise_with_the_lowest_sha256(student, left_out):
    cells = {("ps", name + end) for name in left_out for end in ("--statement", "-x")}
    assert not_given(read_picks(notebook(SAMPLE)), student) == cells


def test_a_later_version_is_refused():
    with pytest.raises(CourseError, match="newer nbexact"):
        read_picks(notebook('{"version": 2, "picks": "in another form"}'))
