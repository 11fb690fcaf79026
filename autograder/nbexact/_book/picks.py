"""Which of a list of exercises each student is given."""

from collections.abc import Iterable

from msgspec import Struct

from nbexact._book.in_force import Cell
from nbexact._digests import digest


class Pick(Struct, frozen=True, omit_defaults=True):
    """An exercise cell that lists several exercises, each worth the same points."""

    notebook: str
    #: By exercise, the grade ids of all its cells.
    exercises: dict[str, tuple[str, ...]]
    #: How many of them a student is given.
    count: int
    #: Random, and never shown to a student, who so cannot work out what anyone is given.
    seed: str = ""


def not_given(picks: Iterable[Pick], holder: str) -> set[Cell]:
    """The cells that are left out of the work that is filed under this id."""
    cells: set[Cell] = set()
    for pick in picks:
        ranked = sorted(pick.exercises, key=lambda name: digest([pick.seed, pick.notebook, holder, name]))
        for exercise in ranked[pick.count :]:
            cells.update((pick.notebook, cell) for cell in pick.exercises[exercise])
    return cells
