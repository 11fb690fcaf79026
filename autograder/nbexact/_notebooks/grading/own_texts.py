"""Put a student's own statements and figures in their graded notebook, for whoever marks it by hand."""

from collections.abc import Mapping
from functools import lru_cache

from nbformat import NotebookNode
from nbformat.v4 import new_output

from nbexact._notebooks.submission.script import grade_id
from nbexact._notebooks.submission.template import Template
from nbexact._student import layout
from nbexact._student.unpacking import unpack_texts

_unpacked = lru_cache(maxsize=8)(unpack_texts)


def show_own_texts(notebook: NotebookNode, template: Template, variants: Mapping[str, int]) -> None:
    """They are read from the release, as grading runs no set-up cell."""
    setup = "".join(slot.released for slot in template.slots if slot.grade_id == layout.SETUP)
    own = {
        layout.data_id(exercise) if part == "_statement" else layout.prompt_id(exercise, part): text
        for exercise, texts in _unpacked(setup).items()
        if texts and exercise in variants
        for part, text in texts[variants[exercise]].items()
    }
    for cell in notebook.cells:
        if cell.cell_type == "code" and (text := own.get(grade_id(cell) or "")):
            cell.outputs.insert(0, new_output("display_data", {"text/markdown": text}))
