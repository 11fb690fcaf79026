"""Rebuild a submitted notebook around the assignment's own cells, and note each repair."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from nbformat import NotebookNode, from_dict

from nbexact._notebooks.submission.matching import Matching
from nbexact._notebooks.submission.names import defined
from nbexact._notebooks.submission.notes import note
from nbexact._notebooks.submission.reading import Submitted, SubmittedCell
from nbexact._notebooks.submission.template import Slot, Template
from nbexact._records import Note
from nbexact._student.layout import INTRODUCTION, SETUP


@dataclass(frozen=True)
class Repaired:
    #: Valid, without outputs, and with each cell that the gradebook tracks exactly once.
    notebook: NotebookNode
    notes: tuple[Note, ...]
    matching: Matching


def repair(template: Template, submitted: Submitted) -> Repaired:
    slots, cells = template.slots, submitted.cells
    matching = Matching(template, cells)
    slot_of = {cell: slots[slot] for slot, cell in matching.cell_of.items()}

    restored: dict[int, list[Slot]] = {}
    for run, stretch in matching.gaps():
        # Set-up goes before whatever the student added here, and tests after it.
        place = stretch.start
        for slot in (slots[index] for index in run if slots[index].grade_id):
            place = stretch.stop if slot.answer or slot.graded else place
            restored.setdefault(place, []).append(slot)

    rebuilt = []
    for index in range(len(cells) + 1):
        rebuilt += [_rebuild(slot, None) for slot in restored.get(index, ())]
        if index < len(cells) and index not in matching.dropped:
            rebuilt.append(_rebuild(slot_of.get(index), cells[index]))
    _make_ids_unique(rebuilt)
    metadata = submitted.metadata | template.metadata
    notebook = from_dict({"cells": rebuilt, "metadata": metadata, "nbformat": 4, "nbformat_minor": 5})

    return Repaired(notebook, tuple(_notes(submitted, matching)), matching)


def _rebuild(slot: Slot | None, cell: SubmittedCell | None) -> dict[str, Any]:
    if slot and slot.grade_id:
        # A lost answer cell comes back empty: its stub could undo an answer given elsewhere.
        source = slot.master if slot.locked else cell.source if cell else ""
        cell_type, metadata = slot.cell_type, slot.metadata
        attachments = slot.attachments | (cell.attachments if cell and not slot.locked else {})
    else:
        assert cell
        source, cell_type, metadata, attachments = (
            cell.source,
            cell.cell_type,
            cell.metadata,
            cell.attachments,
        )
    ids = [*([slot.id] if slot and slot.id else []), *(cell.ids if cell else [])]
    rebuilt = {"id": next(iter(ids), ""), "cell_type": cell_type, "metadata": metadata, "source": source}
    if cell_type == "code":
        return rebuilt | {"outputs": [], "execution_count": None}
    return rebuilt | ({"attachments": attachments} if attachments else {})


def _make_ids_unique(cells: list[dict[str, Any]]) -> None:
    seen = set()
    for index, cell in enumerate(cells):
        if cell["id"] in seen or not re.fullmatch(r"(?!repaired-)[\w-]{1,64}", cell["id"], re.ASCII):
            cell["id"] = f"repaired-{index}"
        seen.add(cell["id"])


def is_unrelated(matching: Matching) -> bool:
    """Whether it has no cell of this assignment's own, and defines nothing that its tests need."""
    # Given code, such as imports, and the cells that open every notebook of exercises, tell nothing.
    telling = {
        index
        for index, slot in enumerate(matching.slots)
        if (slot.grade_id or slot.cell_type == "markdown") and slot.grade_id not in (INTRODUCTION, SETUP)
    }
    needs = {name for question in matching.template.questions for name in question.needs}
    return (
        bool(telling)
        and not telling & matching.recognised
        and not any(needs & defined(cell.source) for cell in matching.cells)
    )


def _notes(submitted: Submitted, matching: Matching) -> Iterator[Note]:
    template, slots = matching.template, matching.slots
    if submitted.old_format:
        yield note("repair", "old_format")
    kernel = template.metadata.get("kernelspec", {}).get("name")
    if kernel and submitted.kernel != kernel:
        yield note("repair", "kernel", kernel=kernel)
    for cause, group in {
        "stripped": matching.stripped,
        "duplicated": matching.duplicated,
        "edited": matching.changed,
        "adopted": sorted(matching.adopted),
        "moved": matching.put_back,
        "deleted": sorted(set(range(len(slots))) - {*matching.cell_of, *matching.put_back}),
    }.items():
        if names := [name for index in group if (name := slots[index].grade_id)]:
            yield note("repair", cause, cells=", ".join(names[:6]) + (", …" if len(names) > 6 else ""))
    for index in sorted(matching.ambiguous):
        if slots[index].graded:
            yield note("review", "which_answer", slots[index].grade_id)
