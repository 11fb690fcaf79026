"""Word the verdict on typed code that stopped before it had given an answer."""

import re
from dataclasses import replace

from nbformat import NotebookNode

from nbexact._catalogue import Text, say
from nbexact._notebooks.submission.typed import TypedCells
from nbexact._notebooks.submission.work import grade_id
from nbexact._records import ExerciseRecord, PartRecord
from nbexact._runner.outputs import told
from nbexact._student import layout

#: How Python and R name the place of a syntax error.
_PYTHON_SYNTAX = re.compile(r"(.*) \([^()]*, line (\d+)\)", re.DOTALL)
_R_SYNTAX = re.compile(r"(?:<text>:)?(\d+):\d+: (.*)", re.DOTALL)
#: The first frame of a traceback is the cell's own.
_FRAME = re.compile(r"In ?\[\d+\](?:\x1b\[[\d;]*m)*, line (\d+)")


def with_errors(record: ExerciseRecord, typed: TypedCells, ran: NotebookNode) -> ExerciseRecord:
    cells = {grade_id(cell): cell for cell in ran.cells if grade_id(cell) in typed.code}

    def explained(part: PartRecord) -> PartRecord:
        cell = cells.get(layout.answer_id(record.name, part.name))
        if cell is None or part.outcome != "missing":
            return part
        # The real outputs may tell of a hidden case that an earlier function has met.
        outputs = cell.metadata.get(layout.SHOWN_OUTPUTS, cell.outputs)
        error = next((each for each in outputs if each["output_type"] == "error"), None)
        return replace(part, outcome="unreadable", message=_message(error, cell.source)) if error else part

    return replace(record, parts=tuple(map(explained, record.parts)))


def _message(error: NotebookNode, source: str) -> Text:
    (name, said), number, lines = told(error), 0, source.splitlines()
    # IPython counts from the first line that is not blank.
    skipped = next((index for index, line in enumerate(lines) if line.strip()), 0)
    if found := _PYTHON_SYNTAX.fullmatch(said):
        said, number = found[1], skipped + int(found[2])
    elif found := _R_SYNTAX.fullmatch(said):
        said, number = found[2].partition("\n")[0], int(found[1])
    elif found := _FRAME.search("\n".join(error["traceback"])):
        number = skipped + int(found[1])
    message = say("typed.stopped", error=f"{name}: {said}"[:300].removesuffix(": ").removesuffix(".") + ".")
    if not number or not lines:
        return message
    # Code that ends too soon is at fault past its last line.
    number = min(number, len(lines))
    return message + say("typed.line", number=number, text=lines[number - 1].strip()[:200])
