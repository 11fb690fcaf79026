"""An assignment as the site shows it: its notebooks' texts, exercises and written questions, in order."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from nbexact._book.picks import not_given
from nbexact._book.sitting import field_id
from nbexact._notebooks.submission.template import Slot, Template
from nbexact._student import layout


@dataclass(frozen=True)
class Field:
    """A place for an answer."""

    notebook: str
    #: The grade id of the answer cell.
    cell: str
    #: The grade id of the cell that carries the points.
    graded: str
    points: float
    #: Empty for a written answer.
    exercise: str = ""
    part: str = ""

    @property
    def id(self) -> str:
        return field_id(self.notebook, self.cell)


@dataclass(frozen=True)
class Section:
    sort: Literal["text", "code", "exercise", "written"]
    notebook: str
    #: The cell as it was released, unless this is an exercise.
    slot: Slot | None = None
    exercise: str = ""
    fields: tuple[Field, ...] = ()


@dataclass(frozen=True)
class Outline:
    templates: tuple[Template, ...]

    @cached_property
    def sections(self) -> tuple[Section, ...]:
        return tuple(section for template in self.templates for section in _sections(template))

    @cached_property
    def notebook_only(self) -> bool:
        """Assert cells, and the code that they test, have no place on a page."""
        on_page = {(field.notebook, field.cell) for section in self.sections for field in section.fields}
        return any(
            (slot.test and not slot.part) or (slot.answer and (template.name, slot.grade_id) not in on_page)
            for template in self.templates
            for slot in template.slots
        )

    def sections_for(self, student: str) -> Sequence[Section]:
        """`student` is the id under which the work is filed, so a team has the same exercises."""
        if self.notebook_only:
            return ()
        left_out = not_given((pick for each in self.templates for pick in each.picks), student)
        return [
            section
            for section in self.sections
            if (section.notebook, layout.statement_id(section.exercise)) not in left_out
        ]

    def fields_for(self, student: str) -> dict[str, Field]:
        return {field.id: field for section in self.sections_for(student) for field in section.fields}


def _sections(template: Template) -> Iterator[Section]:
    name = template.name
    statements = {layout.statement_id(exercise): exercise for exercise in template.exercises}
    generated = {layout.INTRODUCTION, layout.SETUP, *map(layout.data_id, template.exercises)}
    for exercise, parts in template.exercises.items():
        for part in parts:
            generated |= {layout.prompt_id(exercise, part), layout.answer_id(exercise, part)}
    for slot in template.slots:
        if slot.grade_id in statements:
            exercise = statements[slot.grade_id]
            yield Section("exercise", name, exercise=exercise, fields=tuple(_parts(template, exercise)))
        elif slot.grade_id in generated or slot.id == layout.IDENTITY or slot.test or not slot.placed:
            continue
        elif slot.answer and slot.cell_type == "markdown" and slot.grade_id:
            points = template.points.get(slot.grade_id, 0)
            yield Section("written", name, slot, fields=(Field(name, slot.grade_id, slot.grade_id, points),))
        elif not slot.answer and slot.cell_type != "raw" and slot.released.strip():
            yield Section("code" if slot.cell_type == "code" else "text", name, slot)


def _parts(template: Template, exercise: str) -> Iterator[Field]:
    for part in template.exercises[exercise]:
        cell, graded = layout.answer_id(exercise, part), layout.check_id(exercise, part)
        yield Field(template.name, cell, graded, template.points[graded], exercise, part)
