"""Decide how each assert cell is watched, and make notes of what the watch found."""

from nbformat import NotebookNode

from nbexact._notebooks.submission import helpers
from nbexact._notebooks.submission.notes import note
from nbexact._notebooks.submission.template import Template, bare
from nbexact._records import Note
from nbexact._runner.job import Guarded, StepResult


class Guard:
    """It is shown a notebook's code cells in order."""

    def __init__(self, template: Template, authored: helpers.Authored, modules: str) -> None:
        """`modules` is the text of the Python files that the student handed in."""
        self._authored = authored
        self._given = [slot for slot in template.slots if slot.cell_type == "code" and not slot.answer]
        self._places = {slot.grade_id: place for place, slot in enumerate(self._given) if slot.grade_id}
        self._masters = {bare(slot.master) for slot in self._given}
        self._language = template.metadata.get("kernelspec", {}).get("language", "python").lower()
        self._own, self._count = [modules], 0
        #: The execution counts of the instructor's cells.
        self._trusted: list[int] = []
        #: By grade id: the helpers that the student's text replaces, where the kernel cannot be watched.
        self._replaced: dict[str, list[str]] = {}

    def step(self, cell: NotebookNode, name: str | None) -> tuple[str | Guarded, str]:
        """The cell as it is to run, and its code without hidden tests."""
        self._count += 1
        place = self._places.get(name or "")
        if place is None and bare(cell.source) not in self._masters:
            self._own.append(cell.source)
        else:
            self._trusted.append(self._count)
        if place is None or not name:
            return cell.source, cell.source
        slot, plan = self._given[place], None
        hidden = bare(slot.master) != bare(slot.released)
        if slot.test:
            before = [each.master for each in self._given[:place]]
            if self._language == "python":
                plan = helpers.plan(before, cell.source, self._authored, "\n".join(self._own))
                plan["trusted"] = list(self._trusted)
            elif self._language == "r":
                self._replaced[name] = helpers.replaced_in_r(before, cell.source, self._authored, self._own)
        step = Guarded(cell.source, hidden, plan) if hidden or plan else cell.source
        return step, slot.released.strip() if hidden else cell.source

    def doubt(self, name: str, inquiry: StepResult | None) -> Note | None:
        """Why the points that this test gave may not have been earned."""
        found = (inquiry.answer or "").split() if inquiry else self._replaced.get(name, [])
        if inquiry and inquiry.fault:
            return note("review", "unconfirmed", name)
        if found == ["=="]:
            return note("review", "always_equal", name)
        return note("review", "replaced_helper", name, helper=found[0][:60]) if found else None
