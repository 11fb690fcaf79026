"""The cells of an Excel workbook, as text."""

import warnings
from contextlib import closing
from datetime import datetime
from pathlib import Path
from typing import Any
from zipfile import ZipFile

from nbexact._errors import CourseError

#: Empty cells and rows count too, as a small file can place a cell far away.
MAX_CELLS = 1_000_000


def read_workbook(path: Path, megabytes: int) -> list[list[str]]:
    """The first visible sheet that holds anything. A formula gives its saved result."""
    # It takes a fifth of a second to import, and most rosters are CSV.
    import openpyxl

    try:
        with path.open("rb") as file, warnings.catch_warnings(action="ignore"):
            if sum(member.file_size for member in ZipFile(file).infolist()) > megabytes * 2**20:
                raise CourseError(f"{path} unpacks to over {megabytes} MB, the limit for a roster.")
            with closing(openpyxl.load_workbook(file, read_only=True, data_only=True)) as book:
                sheets = (_rows(path, each) for each in book.worksheets if each.sheet_state == "visible")
                return next((rows for rows in sheets if any(map(any, rows))), [])
    except CourseError:
        raise
    # openpyxl lets through whatever its zip and XML readers raise.
    except Exception as error:
        raise CourseError(
            f"{path} is a zip, but no workbook (.xlsx) that can be read. Save it as .xlsx or as CSV UTF-8."
        ) from error


def _rows(path: Path, sheet: Any) -> list[list[str]]:
    # Some programs state a size that would cut the sheet short.
    sheet.reset_dimensions()
    rows, count = [], 0
    for cells in sheet.iter_rows():
        count += len(cells) + 1
        if count > MAX_CELLS:
            raise CourseError(f"{path} has over {MAX_CELLS:,} cells, the limit for a roster.")
        rows.append([_text(cell) for cell in cells])
    return rows


def _text(cell: Any) -> str:
    value = cell.value
    if isinstance(value, datetime):
        return value.isoformat(" ", "seconds")
    if isinstance(value, int | float):
        # The format 00000 is how a spreadsheet shows an id with its leading zeros.
        width = len(cell.number_format) if set(cell.number_format) == {"0"} else 0
        return f"{value:.15g}".zfill(width)
    return "" if value is None else str(value)
