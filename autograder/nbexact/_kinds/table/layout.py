"""Finds the labels of a table's cells, whether they stand in its index, its columns or its headings."""

import calendar
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from nbexact._answers.tree import Tree

Heading = tuple[str, ...]
#: A text for each level of the rows, and then one for the column if there are several.
Key = tuple[str, ...]
BLANK = ("blank",)
#: What `reset_index` makes of rows that were merely numbered.
_LEFT_OVER = (("index",), ("level_0",))


class TableColumn(NamedTuple):
    sort: str
    heading: Heading
    cells: tuple[Tree, ...]

    @property
    def name(self) -> str:
        return ", ".join(filter(None, self.heading))

    def labels(self) -> list[str]:
        return list(map(label_of, self.cells))


def label_of(cell: Tree) -> str:
    """The same for 4, 4.0 and "4", and for a date with or without its midnight."""
    if cell[0] == "number":
        return str(cell[1]) if cell[1].denominator == 1 or abs(cell[1]) > 1e300 else repr(float(cell[1]))
    text = unicodedata.normalize("NFC", cell[1]).strip() if cell[0] == "text" else "nan"
    return re.sub(r"^(-?\d+)\.0$|^([-\d]{10})[ T]00:00:00$", r"\1\2", text)


class Spellings:
    """Some labels, which may be written in another case or spacing where that leaves no doubt."""

    def __init__(self, labels: Iterable[str]) -> None:
        self.known = dict.fromkeys(labels)
        self._spelling = _month if all(map(_month, self.known)) else _loose
        self._loose: dict[str, str | None] = {}
        for label in self.known:
            spelling = self._spelling(label)
            self._loose[spelling] = None if spelling in self._loose else label

    def __call__(self, label: str) -> str:
        return label if label in self.known else self._loose.get(self._spelling(label)) or label

    def shared(self, labels: Iterable[str]) -> int:
        return len(self.known.keys() & map(self, set(labels)))


def _loose(label: str) -> str:
    """Also the same for pandas's interval `(0.0, 5.0]` and R's `(0,5]`."""
    label = re.sub(r"(?<=\d)\.0(?=[,)\]])|(?<=,) ", "", label)
    return " ".join(label.replace("_", " ").casefold().split())


def _month(label: str) -> str:
    """The month that a label names, as itself or by its first or last day. Otherwise empty."""
    found = re.fullmatch(r"(\d{4})-(0[1-9]|1[0-2])(?:-(\d\d))?", label)
    if not found:
        return ""
    last = calendar.monthrange(int(found[1]), int(found[2]))[1]
    return label[:7] if int(found[3] or 1) in (1, last) else ""


@dataclass(frozen=True, eq=False)
class Layout:
    """How a reference labels its cells."""

    levels: tuple[TableColumn, ...]
    values: tuple[TableColumn, ...]

    @property
    def wide(self) -> bool:
        return len(self.values) > 1

    @cached_property
    def has_row_numbers(self) -> bool:
        """Whether its labels may be no more than the numbers of rows, perhaps as a filter left them."""
        return self.levels[0].sort == "numbers" or row_numbers(self.levels) is not None

    @cached_property
    def numbered(self) -> "Layout":
        return Layout((_numbering(self.values),), self.values)

    @cached_property
    def axes(self) -> list[Spellings]:
        rows = [Spellings(level.labels()) for level in self.levels]
        return rows + [Spellings(column.name for column in self.values)] * self.wide

    def cells(self) -> Iterator[tuple[Key, Tree]]:
        for place, row in enumerate(zip(*(level.labels() for level in self.levels), strict=True)):
            for column in self.values:
                yield (*row, column.name) if self.wide else row, column.cells[place]


def layout_of(columns: Sequence[TableColumn]) -> Layout:
    """The labels are the index. Where that only numbers the rows, they are the first columns if they can."""
    index = [column for column in columns if column.sort == "index"]
    data = [column for column in columns if column.sort == "column"]
    numbers = _numbering(data)
    shuffled = not index or sorted(index[0].labels()) == sorted(numbers.labels())
    if not index or row_numbers(index):
        for count, column in enumerate(data[:-1], 1):
            whole = shuffled and column.name and not column.name.isdecimal()
            if not all(
                x[0] == "text" or (whole and label_of(x).lstrip("-").isdecimal()) for x in column.cells
            ):
                break
            if len(set(zip(*(each.labels() for each in data[:count]), strict=True))) == len(column.cells):
                return Layout(tuple(data[:count]), tuple(data[count:]))
    if len(data) > 1:
        data = [each if each.name else each._replace(heading=(str(j),)) for j, each in enumerate(data)]
    return Layout(tuple(index or [numbers]), tuple(data))


def row_numbers(columns: Sequence[TableColumn]) -> TableColumn | None:
    """The index, if it has no name and holds only whole numbers."""
    index = [column for column in columns if column.sort == "index"]
    unnamed = len(index) == 1 and not index[0].name and all(map(str.isdecimal, index[0].labels()))
    return index[0] if unnamed else None


def in_rows(columns: Sequence[TableColumn], layout: Layout) -> list[tuple[Key, Tree]]:
    """A table's cells under the numbers of their rows. An index that has a name is one more column."""
    data = [column._replace(sort="column") for column in columns if column.sort == "column" or column.name]
    return aligned(data, layout.numbered)


def _numbering(columns: Sequence[TableColumn]) -> TableColumn:
    return TableColumn("numbers", (), tuple(("text", str(i)) for i in range(len(columns[0].cells))))


def aligned(columns: Sequence[TableColumn], layout: Layout) -> list[tuple[Key, Tree]]:
    """A table's cells under the layout's keys. It may be stacked, unstacked or transposed."""
    wanted = {key for key, _ in layout.cells()}
    last = len(layout.axes) - 1
    # Which axis runs across the table. The reference's own way wins a tie.
    ways = dict.fromkeys([last if layout.wide else None, None, *range(last, -1, -1)])
    readings = [_read(columns, layout, across) for across in ways]
    return max(readings, key=lambda cells: (len(wanted & {key for key, _ in cells}), bool(cells)))


def _read(columns: Sequence[TableColumn], layout: Layout, across: int | None) -> list[tuple[Key, Tree]]:
    left = [*columns, *([] if columns[0].sort == "index" else [_numbering(columns)])]
    labels = []
    for place, axis in enumerate(layout.axes):
        if place != across:
            if (column := _labelling(left, layout, place)) is None:
                return []
            left = [other for other in left if other is not column]
            labels.append(list(map(axis, column.labels())))
    names = {_loose(column.name) for column in layout.values}
    # A level of the index that has a name may stand for a column of the reference's.
    data = [c for c in left if c.sort == "column" or (layout.wide and c.name and _loose(c.name) in names)]
    data = [c for c in data if c.heading not in _LEFT_OVER or c.name in names] or data
    rows = list(zip(*labels, strict=True)) if labels else [()] * len(columns[0].cells)
    if across is None:
        marks = [(column.name or str(j + 1),) * bool(j) for j, column in enumerate(data)]
        return [
            ((*row, *m), c.cells[i]) for i, row in enumerate(rows) for m, c in zip(marks, data, strict=True)
        ]
    headings = [_heading(column, j, layout, across) for j, column in enumerate(data)]
    return [
        ((*row[:across], heading, *row[across:]), column.cells[i])
        for i, row in enumerate(rows)
        for heading, column in zip(headings, data, strict=True)
    ]


def _labelling(columns: Sequence[TableColumn], layout: Layout, place: int) -> TableColumn | None:
    """The column that holds one axis's labels: by its name, or else by what it holds."""
    axis = layout.axes[place]
    name = _loose(layout.levels[place].name) if place < len(layout.levels) else ""
    values = {_loose(column.name) for column in layout.values if column.name}
    if sum(column.sort == "column" for column in columns) == 1:
        columns = [column for column in columns if column.sort != "column"]

    def fit(column: TableColumn) -> tuple[bool, bool, int, bool]:
        own = _loose(column.name)
        return (
            bool(name) and own == name,
            own not in values,
            axis.shared(column.labels()),
            column.sort != "numbers",
        )

    return max(columns, key=fit, default=None)


def _heading(column: TableColumn, place: int, layout: Layout, across: int) -> str:
    """`agg` and `unstack` may put a level above the headings, on either side."""
    axis, parts = layout.axes[across], [label_of(("text", part)) for part in column.heading if part]
    # R's `aggregate` joins them with a dot.
    for name in map(axis, [column.name or str(place), *reversed(parts), column.name.rpartition(".")[2]]):
        if name in axis.known:
            return name
    holders = (
        [c.name for c in layout.values if column.name in c.heading] if across == len(layout.levels) else []
    )
    return holders[0] if len(holders) == 1 else column.name or str(place)
