"""Score a notebook's cells as nbgrader does, and doubt the results that it misreads."""

import re
import textwrap
from collections.abc import Mapping
from dataclasses import dataclass, replace

from nbformat import NotebookNode
from nbgrader import utils

from nbexact._catalogue import Text
from nbexact._notebooks.submission.notes import note
from nbexact._notebooks.submission.work import grade_id
from nbexact._pages.verdict import in_formgrader
from nbexact._records import Note, NotebookRecord, PartRecord
from nbexact._student import layout

#: Results that were meant as a score or a failure. Anything else is just something displayed.
_MEANT = re.compile(
    r"\bFalse_?\b|^-?(\d[\d./e+-]*|nan|inf)$|^[\w.]+\(\[?'?-?(\d|nan|inf)[^\[\]]*\]?[^\[\]]*\)$"
)


@dataclass(frozen=True)
class Score:
    #: None when only a person can give it.
    points: float | None
    doubted: bool = False


def score_notebook(
    notebook: NotebookNode,
    record: NotebookRecord,
    if_lost: Mapping[str | None, Note],
    if_earned: Mapping[str, Note],
    language: str,
) -> tuple[NotebookRecord, dict[str, Score]]:
    """The record with the doubts that the scores raise, and the scores by grade id.

    `if_lost` and `if_earned` say why a person should look at a cell, if it loses or earns points.
    """
    parts, notes = dict(record.parts()), list(record.notes)
    scores = {}
    for cell in notebook.cells:
        name = grade_id(cell)
        if not name or not (utils.is_grade(cell) or utils.is_task(cell)):
            continue
        points, doubt = None, None
        if name in parts:
            points = show_verdict(cell, parts[name], language)
        elif utils.is_grade(cell):
            points, doubt = score_cell(cell)
        if not doubt and points is not None and points < cell.metadata.nbgrader.points:
            doubt = if_lost.get(name)
        if not doubt and points:
            doubt = if_earned.get(name)
        if doubt:
            notes.append(doubt)
        reasons = [each.text[language] for each in notes if each.level == "review" and each.cell == name]
        for reason in reasons:
            show_text(cell, reason)
        scores[name] = Score(points, doubted=bool(reasons))
    return replace(record, notes=tuple(notes)), scores


def untouched_answers(notebook: NotebookNode) -> frozenset[str]:
    """The grade ids of the answer cells that are as they were released."""
    return frozenset(
        cell.metadata.nbgrader.grade_id
        for cell in notebook.cells
        if utils.is_solution(cell) and cell.metadata.nbgrader.get("checksum") == utils.compute_checksum(cell)
    )


def score_cell(cell: NotebookNode) -> tuple[float | None, Note | None]:
    name, maximum = cell.metadata.nbgrader.grade_id, float(cell.metadata.nbgrader.points)
    if utils.is_solution(cell) or cell.cell_type != "code":
        return utils.determine_grade(cell)[0], None
    if not maximum or any(output.output_type == "error" for output in cell.outputs):
        return 0.0, None
    results = (
        output.data.get("text/plain", "") for output in cell.outputs if output.output_type == "execute_result"
    )
    result = next(results, "")[:1000]
    try:
        points = utils.determine_grade(cell)[0]
    except ValueError:
        # Adding up tenths can end one rounding step above the maximum.
        if float(result) <= maximum * (1 + 1e-9):
            return maximum, None
        return maximum, note("review", "above_maximum", name)
    except KeyError:
        return maximum, None
    if points == 0 and utils.has_failed(cell):
        return points, note("review", "stderr", name)
    full = re.fullmatch(rf"([\w.]+\()?{re.escape(f'{maximum:g}')}(\.?0*)\)?", result)
    if points == maximum and not full and _MEANT.search(result) and not _is_score(result):
        return points, note("review", "misread", name)
    return points, None


def _is_score(text: str) -> bool:
    try:
        return float(text) >= 0
    except ValueError:
        return False


def show_text(cell: NotebookNode, *lines: str) -> None:
    """Under a code cell, for the formgrader, which cuts long lines off."""
    text = "".join(f"{textwrap.fill(line, 70)}\n" for line in lines if line).encode(errors="replace").decode()
    if cell.cell_type == "code":
        cell.outputs.append(NotebookNode(output_type="stream", name="stdout", text=text))


def tell_markers(notebook: NotebookNode, name: str, text: Text, language: str) -> None:
    """Add a cell under the one with this grade id, which may be a written answer and so have no output."""
    cell = NotebookNode(
        cell_type="markdown", metadata=NotebookNode(layout.FOR_MARKERS), source=f"**{text[language]}**"
    )
    for index, other in enumerate(notebook.cells):
        if grade_id(other) == name:
            if "id" in other:
                cell.id = f"nbexact--markers-{len(notebook.cells)}"
            notebook.cells.insert(index + 1, cell)
            return


def show_verdict(cell: NotebookNode, part: PartRecord, language: str) -> float | None:
    """Write a part's verdict under its check cell, for the formgrader, and return its points."""
    maximum = float(cell.metadata.nbgrader.points)
    points = min(maximum, round(maximum * part.credit, 6))
    review = part.outcome == "review"
    cell.outputs = []
    verdict = in_formgrader(part)
    texts = (verdict.label, *verdict.messages, verdict.slip, verdict.hint)
    show_text(cell, *(text[language] for text in texts))
    if verdict.reference:
        answer, reference = verdict.answer["en"] or "?", verdict.reference["en"]
        maths = rf"\text{{answer: }} {answer} \qquad \text{{reference: }} {reference}"
        cell.outputs.append(
            NotebookNode(output_type="display_data", data={"text/latex": f"${maths}$"}, metadata={})
        )
    # As a result, so that whatever reads this notebook with nbgrader's rules finds the same score.
    shown = "<b>No automatic score: give one in the box above.</b>" if review else f"{points:g} / {maximum:g}"
    data = {"text/plain": repr(points), "text/html": f"<p>{shown}</p>"}
    cell.outputs.append(
        NotebookNode(output_type="execute_result", data=data, metadata={}, execution_count=None)
    )
    return None if review else points
