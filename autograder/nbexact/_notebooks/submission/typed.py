"""Put answers that were typed on the site in a notebook's cells. Only a field for code is ever run."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from nbformat import NotebookNode
from nbformat.v4 import new_code_cell

from nbexact._book.sitting import Typed, field_id
from nbexact._book.typed_work import Told, TypedIn
from nbexact._notebooks.submission.matching import Matching
from nbexact._notebooks.submission.reading import Submitted, SubmittedCell
from nbexact._notebooks.submission.template import Slot, Template, bare
from nbexact._notebooks.submission.work import grade_id
from nbexact._student import layout
from nbexact._student.code import CODES

#: An exercise, and one of its parts.
Part = tuple[str, str]


@dataclass(frozen=True)
class TypedCells:
    """The typed answers that count in one notebook."""

    #: By grade id, the new source of each cell of code and of each written answer.
    code: dict[str, str] = field(default_factory=dict)
    written: dict[str, str] = field(default_factory=dict)
    #: These are marked as they were typed.
    values: dict[Part, Typed] = field(default_factory=dict)
    #: The parts with a typed answer of either sort.
    parts: set[Part] = field(default_factory=set)
    #: By grade id, for each of the student's own cells that typed code replaces: a line to unset its answer.
    replaced: dict[str, str] = field(default_factory=dict)
    told: dict[Part, Told] = field(default_factory=dict)

    @property
    def questions(self) -> set[str]:
        """The grade ids of the cells that carry their points."""
        return {*self.written, *(layout.check_id(*part) for part in self.parts)}

    def fill(self, notebook: NotebookNode) -> None:
        """Before it runs. A value's cell stays as it is, since the student's later cells may rely on it."""
        sources, cells = self.code | self.written, list[NotebookNode]()
        answers = {layout.check_id(*part): layout.answer_id(*part) for part in self.parts}
        for cell in notebook.cells:
            if grade_id(cell) in self.replaced:
                # Their later cells may rely on its imports and helpers, so it still runs.
                for source in (cell.source, self.replaced[grade_id(cell)]):
                    cells.append(new_code_cell(source, id=f"nbexact--typed-{len(cells)}"))
            cell.source = sources.get(grade_id(cell), cell.source)
            answer = answers.get(grade_id(cell))
            if answer in self.code and cells and grade_id(cells[-1]) != answer:
                # A cell that the student added here could define the name anew, and so get round the tries.
                cells.append(new_code_cell(self.code[answer], id=f"nbexact--typed-{len(cells)}"))
            cells.append(cell)
        notebook.cells = cells

    def show(self, notebook: NotebookNode, template: Template, alone: bool) -> None:
        """Once it has run. `alone` is true if the student has no notebook, so even a blank is the site's."""
        sources, parts, with_code = self.value_sources(template), _parts(template), code_parts(template)
        answers = {slot.grade_id for slot in template.slots if slot.answer and alone}
        answers |= {*sources, *self.code, *self.written}
        for cell in notebook.cells:
            name = grade_id(cell)
            # A student could otherwise show a marker another answer than the one that was marked.
            cell.metadata.pop(layout.TYPED, None)
            if name in sources:
                cell.source, cell.outputs = sources[name], []
            if name in answers:
                shown = NotebookNode()
                if name in parts and parts[name] not in with_code:
                    value = self.values.get(parts[name], "")
                    shown["text"] = value if isinstance(value, str) else ", ".join(value)
                cell.metadata = NotebookNode(cell.metadata | {layout.TYPED: shown})

    def value_sources(self, template: Template) -> dict[str, str]:
        assign = CODES[template.dialect].assign
        return {layout.answer_id(*part): assign({part[1]: each}) for part, each in self.values.items()}


def typed_cells(template: Template, typed: TypedIn, matching: Matching | None = None) -> TypedCells:
    """`matching` is that of the student's own notebook, if they have one."""
    found, parts = TypedCells(), _parts(template)
    for index, slot in enumerate(template.slots):
        name = slot.grade_id or ""
        key = field_id(template.name, name)
        if not slot.answer or key not in typed.answers:
            continue
        is_answered = matching and index in matching.cell_of and not matching.untouched(index)
        if is_answered and key not in typed.firm:
            continue
        answer = typed.answers[key]
        if name in parts and key in typed.told:
            found.told[parts[name]] = typed.told[key]
        if slot.cell_type == "markdown":
            found.written[name] = _text(answer)
        elif name in parts and _is_value(template, slot, parts[name]):
            found.values[parts[name]] = answer
            found.parts.add(parts[name])
        elif name in parts and bare(_text(answer)) != bare(slot.released):
            found.code[name] = _text(answer)
            found.parts.add(parts[name])
            if is_answered:
                found.replaced[name] = CODES[template.dialect].blank_value(parts[name][1])
    return found


def has_code(template: Template, typed: TypedIn) -> bool:
    """Whether marking these answers takes a run. An assert cell that was not run would earn its points."""
    has_asserts = any(slot.test and not slot.part for slot in template.slots)
    return has_asserts or bool(typed_cells(template, typed).code)


def code_parts(template: Template) -> set[Part]:
    parts = _parts(template)
    answers = ((slot, parts[slot.grade_id]) for slot in template.slots if slot.grade_id in parts)
    return {part for slot, part in answers if not _is_value(template, slot, part)}


def as_released(template: Template, student: str) -> Submitted:
    """What stands for the notebook of a student who has handed in none."""
    cells = (
        SubmittedCell(
            slot.cell_type,
            source,
            (slot.id,) if slot.id else (),
            slot.metadata.get("nbgrader", {}),
            {key: value for key, value in slot.metadata.items() if key != "nbgrader"},
            slot.attachments,
        )
        for slot, source in _released(template, student)
    )
    return Submitted(tuple(cells), {}, template.metadata.get("kernelspec", {}).get("name"), old_format=False)


def slim_notebook(template: Template, student: str, answers: Mapping[str, Typed]) -> bytes:
    """The released notebook with these answers in it, less its large set-up cell."""
    typed = typed_cells(template, TypedIn(dict(answers)))
    sources = typed.code | typed.written | typed.value_sources(template)
    cells: list[dict[str, object]] = [
        {
            "id": slot.id or f"cell-{index}",
            "cell_type": slot.cell_type,
            "metadata": slot.metadata,
            "source": sources.get(slot.grade_id or "", source),
            **({"outputs": [], "execution_count": None} if slot.cell_type == "code" else {}),
        }
        for index, (slot, source) in enumerate(_released(template, student))
        if slot.grade_id != layout.SETUP
    ]
    notebook = {"cells": cells, "metadata": template.metadata, "nbformat": 4, "nbformat_minor": 5}
    return json.dumps(notebook).encode()


def _released(template: Template, student: str) -> Iterator[tuple[Slot, str]]:
    identity = CODES[template.dialect].assign({"STUDENT_ID": student})
    return ((slot, identity if slot.id == layout.IDENTITY else slot.released) for slot in template.slots)


def _parts(template: Template) -> dict[str, Part]:
    """By the grade id of the answer cell."""
    return {layout.answer_id(*slot.part): slot.part for slot in template.slots if slot.part}


def _is_value(template: Template, slot: Slot, part: Part) -> bool:
    return slot.released.strip() == CODES[template.dialect].blank_value(part[1])


def _text(answer: Typed) -> str:
    return answer if isinstance(answer, str) else "\n".join(answer)
