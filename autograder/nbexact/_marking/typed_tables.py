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
#: Between a label and its value. A colon within a time of day is not one.
_GIVES = re.compile(r"(?<!\d):|:(?![0-5]\d(?!\d))|(?<=\d{3}):|=|≈|≃|->|→")
#: Between one label's value and the next label.
_NEXT = re.compile(r"[\n;]|, ?(?=[\"']?[^\W\d][^,;:=≈\n]{0,99}[:=≈])|(?<=\d) +(?=[^\W\d]\w{0,99} ?[:=≈])")
#: Words, then a number and perhaps its unit.
_SPACED = re.compile(r"((?:[^\W\d][\w'’-]{0,99} ){1,9}) *([-+−]?\d+(?:[.,]\d+)?(?: [^\s\d,][^\s,]*)?)")
_THOUSANDS = re.compile(r"[-−]?\d{1,3}([ \N{NO-BREAK SPACE}\N{NARROW NO-BREAK SPACE}]\d{3})+([.,]\d+)?")
#: A value with a unit, or a calculation, which is no column's heading.
_QUANTITY = re.compile(r"^[-+−≈~ ]*\d|[(/*^]\d")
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
    if pairs := _pairs(lines):
        return [[cell.strip().strip("\"'") for cell in pair] for pair in pairs]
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


def _pairs(lines: list[str]) -> list[list[str]]:
    """Labels with one value each, however they are punctuated. Empty if the text is anything else."""
    text = "\n".join(lines).strip("{}")
    if "\t" in text or "|" in text:
        return []
    pieces = [piece for each in _NEXT.split(text) if (piece := each.strip().rstrip(",. "))]
    if all(map(_GIVES.search, pieces)):
        pairs = [_GIVES.split(piece, maxsplit=1) for piece in pieces]
        # A second sign in a value shows that this is some other layout.
        return [] if any(re.search("[:=]", value) for _, value in pairs) else pairs
    if all(map(_SPACED.fullmatch, pieces)):
        return [list(found.groups()) for found in map(_SPACED.fullmatch, pieces) if found]
    is_number = [bool(_NUMBER.fullmatch(piece)) for piece in pieces]
    if len(lines) == 1 and is_number == [False, True] * (len(pieces) // 2):
        return [pieces[place : place + 2] for place in range(0, len(pieces), 2)]
    return []


def _node(rows: list[list[str]]) -> list[Any]:
    cells = [[_cell(text) for text in row] for row in rows]
    words = [all(cell[0] == "text" for cell in row) for row in cells]
    # Two columns of words alone are labels and their values.
    headed = len(rows) > 1 and (not rows[0][0] or (words[0] and (len(rows[0]) > 2 or not all(words))))
    if headed and rows[0][0] and len(rows[0]) == 2 and _QUANTITY.search(rows[0][1]):
        headed = False
    body = ["list", [["list", row] for row in cells[headed:]]]
    columns = [[x] for x in rows[0]] if headed else []
    return ["labelled", body, {"rows": [], "levels": [], "columns": columns, "typed": True}]


def _cell(text: str) -> list[str]:
    if _THOUSANDS.fullmatch(text):
        text = "".join(text.split())
    number = text.replace("\N{MINUS SIGN}", "-").removeprefix("+")
    if _NUMBER.fullmatch(number):
        return ["number", number.replace(",", ".")]
    return ["text", text] if text else ["missing"]
