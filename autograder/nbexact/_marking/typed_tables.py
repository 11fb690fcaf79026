"""A table that a student types or pastes, as the node that a notebook's table would be captured as."""

import json
import re
from typing import Any

from nbexact._answers.capture import LIMITS
from nbexact._answers.reading import load
from nbexact._answers.tree import Rejected

#: What may stand between cells. The first that cuts all the rows alike is taken.
_BETWEEN = (r"\t", ";", r"\|", r": |=", r", ", "  +", " +", ",", ":")
#: What pandas prints under a Series or a DataFrame.
_FOOTER = re.compile(r"((Freq|Name|Length): .*, )?dtype: \S+|\[\d+ rows x \d+ columns\]")
_NUMBER = re.compile(r"-?(\d+/[1-9]\d*|(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?)", re.ASCII)


def as_table(captured: str) -> str:
    """Any answer but a text within the limit stays as it is."""
    try:
        node = load(captured)
    except Rejected:
        return captured
    match node:
        case ["text", str(text)] if text.strip() and len(text) <= LIMITS["characters"]:
            return json.dumps(_node(_rows(text)))
    return captured


def _rows(text: str) -> list[list[str]]:
    lines = [line.strip(" |") for line in text.splitlines() if line.strip(" \t|-:")]
    if lines and _FOOTER.fullmatch(lines[-1]):
        lines.pop()
    if len(lines) > 2 and not re.search("|".join(_BETWEEN), lines[1]) and " " in lines[2]:
        del lines[1]  # The name of a DataFrame's index has a line to itself.
    if len(lines) == 1:
        # As in `area: 61.5, rooms: 3`, or a dict.
        lines = re.split(r"(?:, |;)(?=[^,;:=]+[:=])", lines[0].strip("{}"))
    rows = [[line] for line in lines]
    for between in _BETWEEN if lines else ():
        cut = [re.split(between, line) for line in lines]
        width = len(cut[-1])
        # The headings may leave out the corner.
        if width > 1 and all(len(row) == width for row in cut[1:]) and width - len(cut[0]) in (0, 1):
            rows = [[""] * (width - len(cut[0])) + cut[0], *cut[1:]]
            break
    return [[cell.strip().strip("\"'") for cell in row] for row in rows]


def _node(rows: list[list[str]]) -> list[Any]:
    cells = [[_cell(text) for text in row] for row in rows]
    words = [all(cell[0] == "text" for cell in row) for row in cells]
    # Two columns of words alone are labels and their values.
    headed = len(rows) > 1 and (not rows[0][0] or (words[0] and (len(rows[0]) > 2 or not all(words))))
    body = ["list", [["list", row] for row in cells[headed:]]]
    return ["labelled", body, {"rows": [], "levels": [], "columns": [[x] for x in rows[0]] if headed else []}]


def _cell(text: str) -> list[str]:
    number = text.replace("\N{MINUS SIGN}", "-").removeprefix("+")
    if _NUMBER.fullmatch(number):
        return ["number", number.replace(",", ".")]
    return ["text", text] if text else ["missing"]
