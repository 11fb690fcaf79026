"""What a dropped or given part counts for.

A dropped part is scored at the student's share of the other points. That gives the same share of the whole
as leaving it out, and the assignment keeps its total.
"""

from collections.abc import Mapping
from dataclasses import replace
from math import fsum

from nbexact._book.decisions import Adjustment
from nbexact._book.in_force import Cell
from nbexact._book.marks import CONFIRM, REPLACED, CellMark


def adjusted(marks: Mapping[Cell, CellMark], adjustments: Mapping[Cell, Adjustment]) -> dict[Cell, CellMark]:
    """The marks of the adjusted parts of one attempt."""
    result = {}
    counted = [mark for cell, mark in marks.items() if cell not in adjustments]
    for cell in marks:
        if adjustments.get(cell) == "give":
            mark = marks[cell]
            score = max(mark.score, mark.cell.maximum)
            above = min(mark.extra_credit, score - mark.cell.maximum)
            result[cell] = replace(mark, score=score, extra_credit=above, adjusted="given", waits="")
            counted.append(result[cell])

    optional = [cell for cell in marks if adjustments.get(cell) == "drop"]
    for cell in sorted(optional, key=lambda cell: -marks[cell].score / (marks[cell].cell.maximum or 1e-9)):
        mark = marks[cell]
        if mark.score > _share(counted) * mark.cell.maximum:
            result[cell] = replace(mark, adjusted="counted", waits=_still_waits(mark))
            counted.append(mark)

    for cell in marks:
        if cell in adjustments and cell not in result:
            score = round(_share(counted) * marks[cell].cell.maximum, 6)
            waits = _still_waits(marks[cell]) if cell in optional else ""
            result[cell] = replace(
                marks[cell], score=score, extra_credit=0.0, adjusted="dropped", waits=waits
            )
    return result


def _still_waits(mark: CellMark) -> str:
    """A manual score that was given for something else decides whether an optional part helps."""
    return mark.waits if mark.waits in (CONFIRM, REPLACED) else ""


def _share(marks: list[CellMark]) -> float:
    """Extra credit elsewhere never lifts a dropped part above its own points."""
    possible = fsum(mark.cell.maximum for mark in marks)
    return min(1.0, fsum(mark.score for mark in marks) / possible) if possible else 0.0
