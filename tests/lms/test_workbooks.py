"""A roster as an Excel workbook."""

import csv
import io

import openpyxl
import pytest
from lms.downloads import CANVAS, GRADEBOOK, WORKSHEET

from nbexact._errors import CourseError
from nbexact._lms.roster import read_roster


def workbook(path, text, *first_rows):
    """With numbers as numbers, as a spreadsheet stores them."""
    book = openpyxl.Workbook()
    for row in (*first_rows, *csv.reader(io.StringIO(text))):
        book.active.append([float(c) if c.replace(".", "").isdigit() else c or None for c in row])
    for row in book.active.iter_rows():
        for cell in (each for each in row if each.value == 417):
            cell.number_format = "00000"
    book.create_sheet("Empty", 0)
    book.save(path)
    return path


@pytest.mark.parametrize("text", [CANVAS, WORKSHEET, GRADEBOOK], ids=["canvas", "worksheet", "gradebook"])
def test_a_workbook_gives_the_same_class_as_its_csv(tmp_path, text):
    (tmp_path / "class.csv").write_text(text)
    found = read_roster(workbook(tmp_path / "class.xlsx", text, ["Week 1"], []))
    assert found.people == read_roster(tmp_path / "class.csv").people and not found.problems


def test_a_workbook_serves_to_import_and_to_export(course):
    roster = workbook(course.root / "class.xlsx", CANVAS).read_bytes()
    course.take({"lefèvrezoé_1101_1_ps1.ipynb": "z"}, roster)
    assert course.files("submitted") == {"00417/ps1/ps1.ipynb": b"z"}
    command = "export", "ps1", "--format", "canvas", "--roster", "class.xlsx", "-o"
    assert "would not be a workbook" in course.nbexact(*command, "marks.xlsx", status=2)
    course.nbexact(*command, "marks.csv", status=1)
    assert (course.root / "marks.csv").read_text().splitlines()[1] == "    Points Possible,,,,,20"


def test_a_small_workbook_with_far_cells_is_refused(tmp_path):
    book = openpyxl.Workbook()
    for row in range(1, 100):
        book.active.cell(row, 16_000, "x")
    book.save(tmp_path / "far.xlsx")
    with pytest.raises(CourseError, match="over 1,000,000 cells"):
        read_roster(tmp_path / "far.xlsx")
