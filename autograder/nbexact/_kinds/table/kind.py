"""Table: a Series, a data frame or a dict, whose values are compared label by label."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property
from itertools import pairwise
from typing import Any

import sympy

from nbexact._answers.capture import describe
from nbexact._answers.reading import MathsReader, checked
from nbexact._answers.tree import Rejected, Tree
from nbexact._answers.value import Value
from nbexact._catalogue import Text, say
from nbexact._kinds.doubt import Reading
from nbexact._kinds.intervals import Budget, Exhausted, Unsettled
from nbexact._kinds.noise import without_noise
from nbexact._kinds.numeric import EntriesKind
from nbexact._kinds.printing import MAX_SIDE, latex, text_latex
from nbexact._kinds.symbolic import sympy_of
from nbexact._kinds.table.column_types import ColumnTypes
from nbexact._kinds.table.layout import (
    BLANK,
    Key,
    Layout,
    Spellings,
    TableColumn,
    aligned,
    in_rows,
    label_of,
    layout_of,
    row_numbers,
)
from nbexact._kinds.table.matching import (
    Found,
    by_content,
    by_position,
    rank,
    under_other_names,
    with_zeros_alike,
    without_extras,
)
from nbexact._kinds.table.reader import TableReader
from nbexact._kinds.tolerance import FLOAT_FIGURES, fraction, is_rounded, is_whole, rounded
from nbexact._kinds.verdict import CORRECT, UNDECIDED, WRONG, Outcome, Verdict


@dataclass(frozen=True, eq=False)
class Cells(Value):
    """Each entry is `("key", labels, cell)`, row by row. Blank cells are left out."""

    #: The table as it was given, to be read again for a target that is laid out differently.
    columns: tuple[TableColumn, ...] = field(default=(), repr=False)
    layout: Layout = field(default=Layout((), ()), repr=False)
    #: What the reference returned.
    model: Any = field(default=None, repr=False)

    @cached_property
    def by_key(self) -> dict[Key, Tree]:
        return {key: cell for _, key, cell in self.entries}

    @cached_property
    def rows(self) -> dict[Key, dict[str, Tree]]:
        """By column, within each row. The one column of a Series has no name."""
        rows: dict[Key, dict[str, Tree]] = {}
        depth = len(self.layout.levels)
        for _, key, cell in self.entries:
            rows.setdefault(key[:depth], {})["".join(key[depth:])] = cell
        return rows

    def found(self) -> Found:
        return [(key, cell) for _, key, cell in self.entries]

    def holding(self, found: Found, columns: tuple[TableColumn, ...]) -> "Cells":
        """A table that was given as `columns`, and was found to have these cells under this one's layout."""
        entries = tuple(("key", key, cell) for key, cell in found)
        return Cells((len(entries),), entries, {}, columns, self.layout, self.model)

    def numbers(self) -> Value:
        cells = tuple(cell for _, _, cell in self.entries if cell[0] != "text")
        return Value((len(cells),), cells)


class Table(EntriesKind):
    """Numbers and text under labels. Rows come in any order, unless they are `ordered`.

    `types` gives int, float or str for the columns whose type matters.
    """

    _ask = "kinds.ask_table"
    by_entry = False
    control = "table"

    def __init__(self, ordered: bool = False, *, types: Mapping[str, type] = {}, **tolerance: Any) -> None:
        super().__init__(**tolerance)
        if self._complex:
            raise ValueError("a Table holds real numbers and text: remove complex=, or ask for a Matrix.")
        self._ordered, self.types = ordered, ColumnTypes(types)

    def reader(self, target: Value | None) -> Any:
        return TableReader()

    def read_node(self, node: Any, target: Value | None) -> Value:
        value = super().read_node(node, target)
        if target is not None and node[0] == "labelled" and node[2].get("typed"):
            _require_well_cut(_cells(value).columns, _cells(target))
        return value

    def _read_reference(self, reference: object) -> Value:
        table = TableReader().read(describe(reference))
        maths = {sympy.sstr(x, full_prec=False) for x in _objects(reference) if isinstance(x, sympy.Expr)}

        def cell(given: Tree) -> Tree:
            return (
                MathsReader().typed(given[1]).entries[0]
                if given[0] == "text" and given[1] in maths
                else given
            )

        layout = layout_of([TableColumn(*column) for column in table.entries])
        values = tuple(each._replace(cells=tuple(map(cell, each.cells))) for each in layout.values)
        columns = tuple(TableColumn(*column) for column in table.entries)
        self.types.check_reference(columns)
        return Cells((), (), {}, columns, replace(layout, values=values), reference)

    def _settle(self, value: Value, target: Value | None) -> Cells:
        given = (
            value.columns if isinstance(value, Cells) else tuple(TableColumn(*each) for each in value.entries)
        )
        if target is not None:
            return _cells(target).holding(self._matched(given, _cells(target)), given)
        own = value if isinstance(value, Cells) else Cells((), (), {}, given, layout_of(given))
        found = list(own.layout.cells())
        if twice := _repeated(key for key, _ in found):
            raise Rejected("repeated_label", found=_shown(twice))
        return own.holding(self._cells_like(found, own), given)

    def _matched(self, columns: tuple[TableColumn, ...], wanted: Cells) -> Found:
        """A table's cells under the reference's keys, by its labels or, where it has none, by its rows."""
        layout, cells = wanted.layout, wanted.by_key
        found = self._cells_like(aligned(columns, layout), wanted)
        # An empty group has a count or a sum of zero. In a wide table of other values, a gap means more.
        if not layout.wide or all(map(is_whole, wanted.numbers().entries)):
            found = with_zeros_alike(found, cells, gaps_only=True)
        if not _rows_will_do(columns, wanted):
            return found
        rows = self._cells_like(in_rows(columns, layout), wanted)
        rows = (
            by_content(rows, cells, self._surely_agree) if _has_records(layout) else by_position(rows, cells)
        )

        def fit(way: Found) -> int:
            return sum(1 if key in cells and self._surely_agree(x, cells[key]) else -1 for key, x in way)

        return max(found, rows, key=fit)

    def _cells_like(self, found: Found, like: Cells) -> Found:
        """Without blanks, and as numbers, except in the columns where the reference has text."""
        budget, depth = Budget(), len(like.layout.levels)
        words = Spellings(label_of(cell) for cell in like.by_key.values() if cell[0] == "text")
        of_column = {key[depth:]: cell for key, cell in like.by_key.items()}

        def settled(key: Key, cell: Tree) -> Tree:
            if like.by_key.get(key, of_column.get(key[depth:], cell))[0] == "text":
                return ("text", words(label_of(cell)))
            if cell[0] == "text":
                try:
                    cell = MathsReader().typed(cell[1]).entries[0]
                except Rejected:
                    return cell
            return self._entry(cell, budget)

        return [(key, settled(key, cell)) for key, cell in found if cell != BLANK]

    def accepts(self, value: Value, target: Value) -> bool:
        return bool(self.compare(value, target))

    def compare(self, value: Value, target: Value) -> Verdict:
        given, wanted = _cells(value), _cells(target)
        if mistyped := self.types.fault(given.columns, wanted.columns):
            return Verdict(Outcome.WRONG, 0.0, mistyped)
        labelled_alike = given.by_key.keys() == wanted.by_key.keys() and not wanted.layout.has_row_numbers
        if given.layout is not wanted.layout and not labelled_alike:
            given = self._settle(given, wanted)
        if any(len(key) > len(wanted.layout.axes) for key in given.by_key):
            return Verdict(Outcome.WRONG, 0.0, say("kinds.extra_columns"))
        if twice := _repeated(key for _, key, _ in given.entries):
            return Verdict(Outcome.WRONG, 0.0, say("kinds.label_twice", label=_shown(twice)))
        pairs = [(given.by_key[key], cell) for key, cell in wanted.by_key.items() if key in given.by_key]
        try:
            missed = [pair for pair in pairs if not self._agree(*pair)]
        except (Unsettled, Exhausted):
            return UNDECIDED
        extra = [key for key in given.by_key if key not in wanted.by_key]
        muddled = self._ordered and not _in_order(given, wanted)
        faults = [
            *([say("kinds.label_missing")] if len(pairs) < len(wanted.entries) else []),
            *([say("kinds.label_extra", label=_shown(extra[0]))] if extra else []),
            *([self._why(missed)] if missed else []),
            *([say("kinds.row_order")] if muddled else []),
        ]
        if not faults:
            return CORRECT
        text, right = sum(faults, Text()), len(pairs) - len(missed)
        if not (self._partial and right):
            return Verdict(Outcome.WRONG, 0.0, text)
        total = len(wanted.entries) + len(extra) + muddled
        return Verdict(Outcome.PARTIAL, right / total, say("kinds.partial", right=right, total=total) + text)

    def other_readings(self, node: Any, value: Value | None, target: Value) -> Iterator[Reading]:
        yield from super().other_readings(node, value, target)
        if value is None:
            # A plain list has lost its labels, and may have the right values in the reference's order.
            if checked(node)[0] in ("list", "tuple"):
                node = ["labelled", ["list", node[1]], {"rows": [], "levels": [], "columns": []}]
                yield from self._reread("other_labels", node, target)
                yield from self.other_readings(node, self.read_node(node, target), target)
            return
        given, wanted = _cells(value), _cells(target)
        found, cells = given.found(), wanted.by_key
        others = [
            ("zero_cells", with_zeros_alike(found, cells, gaps_only=False)),
            *(("extra_cells", each) for each in without_extras(found, cells, wanted.layout.wide)),
            *(("other_labels", each) for each in under_other_names(found, cells)),
        ]
        # Where both tables have the same numbers in an index of their own, those are labels.
        same_labels = wanted.layout.levels[0].sort == "index" and given.rows.keys() == wanted.rows.keys()
        done = _has_records(wanted.layout) and _rows_will_do(given.columns, wanted)
        if wanted.layout.has_row_numbers and not (same_labels or done):
            rows = self._cells_like(in_rows(given.columns, wanted.layout), wanted)
            others.append(("row_numbers", by_content(rows, cells, self._surely_agree)))
        yield from (
            Reading(key, wanted.holding(each, given.columns)) for key, each in others if each != found
        )

    def _surely_agree(self, cell: Tree, wanted: Tree) -> bool:
        with suppress(Unsettled, Exhausted):
            return self._agree(cell, wanted)
        return False

    def _agree(self, cell: Tree, wanted: Tree) -> bool:
        return cell == wanted if "text" in (cell[0], wanted[0]) else self._passes(cell, wanted)

    def _why(self, missed: list[tuple[Tree, Tree]]) -> Text:
        with suppress(Unsettled, Exhausted):
            ranked = (sorted(side, key=rank) for side in zip(*missed, strict=True))
            if all(map(self._agree, *ranked)):
                return say("kinds.labels_swapped")
        near = [WRONG if "text" in (a[0], b[0]) else self._tolerance.miss(a, b) for a, b in missed]
        return say("kinds.cells_wrong") if any(each is WRONG for each in near) else near[-1].text

    def instruction(self, targets: Sequence[Value] = ()) -> Text:
        text = say(self._ask) + say("kinds.ask_ordered" if self._ordered else "kinds.ask_unordered")
        headings = {tuple(column.name for column in _cells(each).layout.values) for each in targets}
        if len(headings) == 1 and 1 < len(names := headings.pop()) <= MAX_SIDE:
            text += say("kinds.ask_columns", names=", ".join(f"`{name.replace('`', '')}`" for name in names))
        text += self.types.instruction()
        if not targets or any(_cells(each).numbers().entries for each in targets):
            text += self.precision()
        return text + say("kinds.ask_partial") if self._partial else text

    def argument(self, value: Value) -> Any:
        """In the form that the part's own reference returned: pandas with floats, or dicts with sympy."""
        table = _cells(value)
        model, layout = table.model, table.layout
        known = {label_of(("text", str(x))): x for x in _objects(model, labels=True)}
        known |= {
            column.name: tuple(known.get(x, x) for x in column.heading)
            for column in layout.values
            if len(column.heading) > 1
        }
        in_pandas = hasattr(model, "iloc")

        def label(key: Key) -> Any:
            return known.get(key[0], key[0]) if len(key) == 1 else tuple(known.get(x, x) for x in key)

        def plain(cell: Tree) -> Any:
            if cell[0] == "text":
                return {"True": True, "False": False}.get(cell[1], cell[1])
            if not in_pandas:
                return sympy_of(Value((), (cell,)))
            return int(x) if (x := fraction(cell)).denominator == 1 else float(x)

        columns = _by_column(table, label, plain)
        if not in_pandas:
            return {label((name,)): cells for name, cells in columns.items()} if layout.wide else columns[""]
        import pandas as pd

        rows = list(map(label, table.rows))
        frame = pd.DataFrame(
            {label((c.name,)): list(columns[c.name * layout.wide].values()) for c in layout.values},
            index=pd.Index(rows),
        )
        names = [known.get(level.name, level.name) or None for level in layout.levels]
        frame = frame.rename_axis(names if rows else None)
        if model.ndim == 1:
            return frame.iloc[:, 0].rename(model.name)
        return frame.reset_index() if layout.levels[0].sort == "column" else frame

    def written(self, target: Value) -> object:
        columns = _by_column(
            _cells(target),
            lambda key: key[0] if len(key) == 1 else key,
            lambda cell: cell[1] if cell[0] == "text" else self._write(cell),
        )
        return columns if _cells(target).layout.wide else columns[""]

    def latex(self, value: Value, language: str) -> str:
        table = _cells(value)
        names = list(dict.fromkeys(name for row in table.rows.values() for name in row))

        def cell(tree: Tree) -> str:
            if tree[0] == "number" and is_rounded(
                tree
            ):  # A mean is not shown as the fraction that it is near.
                tree = ("number", rounded(tree[1], FLOAT_FIGURES), tree[2])
            return _text(tree[1]) if tree[0] == "text" else latex(Value((), (tree,)), language)

        lines = [["", *map(_text, names[:MAX_SIDE])]] if any(names) else []
        for key, row in list(table.rows.items())[:MAX_SIDE]:
            lines.append(
                [_text(", ".join(key)), *(cell(row[n]) if n in row else "" for n in names[:MAX_SIDE])]
            )
        lines = [line + [r"\cdots"] * (len(names) > MAX_SIDE) for line in lines]
        body = r" \\ ".join([*map(" & ".join, lines), *[r"\vdots"] * (len(table.rows) > MAX_SIDE)])
        return (
            rf"\begin{{array}}{{l|{'r' * (len(lines[0]) - 1)}}}{body}\end{{array}}" if lines else r"\emptyset"
        )

    def reference_latex(self, target: Value, language: str) -> str:
        return self._shortened(target, language) or self.latex(target, language)

    def _near(self, value: Value, rounding: Callable[[Fraction], Fraction]) -> Value:
        def near(cell: Tree) -> Tree:
            return cell if cell[0] == "text" else self._rounded(cell, rounding)

        return replace(value, entries=tuple(("key", key, near(cell)) for _, key, cell in value.entries))

    def _numbers(self, value: Value) -> Sequence[Tree]:
        return _cells(value).numbers().entries

    def _without_noise(self, target: Value) -> Value:
        """Column by column, since each may have a scale of its own."""
        table = _cells(target)
        values = tuple(each._replace(cells=without_noise(each.cells)) for each in table.layout.values)
        if values == table.layout.values:
            return table
        return self._settle(replace(table, layout=replace(table.layout, values=values)), None)

    def in_domain(self, value: Value) -> bool:
        return super().in_domain(_cells(value).numbers())


def _cells(value: Value) -> Cells:
    assert isinstance(value, Cells)
    return value


def _require_well_cut(typed: tuple[TableColumn, ...], wanted: Cells) -> None:
    """Cutting a text into cells is a guess, and a bad guess must not be called a wrong answer.

    Only the sorts of the reference's labels and values are used, which are no secret.
    """
    texts = [cell[1] for column in typed for cell in column.cells if cell[0] == "text"]
    has_words = bool(texts) or any(column.heading for column in typed)
    if not has_words and not wanted.layout.wide and all(key[0][:1].isalpha() for key in wanted.by_key):
        raise Rejected("typed_labels")
    if any(cell[0] == "text" for cell in wanted.by_key.values()):
        return
    for cell in typed[-1].cells:
        if cell[0] == "text" and any(map(str.isdigit, cell[1])):
            try:
                MathsReader().typed(cell[1])
            except Rejected:
                raise Rejected("typed_cell", found=cell[1][:40]) from None


def _has_records(layout: Layout) -> bool:
    """Whether each row is a record with named fields, which is the same record in any place."""
    return layout.wide and not any(column.name.isdecimal() for column in layout.values)


def _rows_will_do(columns: tuple[TableColumn, ...], wanted: Cells) -> bool:
    """Whether it is ordinary to pass over the numbers that the rows of either table have."""
    layout, own = wanted.layout, row_numbers(columns)
    if layout.levels[0].sort != "numbers":
        # The reference's numbers may be labels, such as years. A table that has other ones contradicts them.
        return layout.has_row_numbers and hasattr(wanted.model, "iloc") and own is None
    return _has_records(layout) or own is None or set(own.labels()) != layout.axes[0].known.keys()


def _objects(table: Any, labels: bool = False) -> Iterator[Any]:
    """The cells of an author's table, after its labels if those are asked for."""
    if isinstance(table, Mapping) or hasattr(table, "iloc"):
        for label, item in table.items():
            yield from _objects(item, labels)
            yield from _objects(label) if labels else ()
    elif isinstance(table, list | tuple):
        for item in table:
            yield from _objects(item, labels)
    else:
        yield table


def _by_column(table: Cells, label: Callable[[Key], Any], plain: Callable[[Tree], Any]) -> dict[str, Any]:
    names = [column.name for column in table.layout.values] if table.layout.wide else [""]
    return {
        name: {label(key): plain(row[name]) if name in row else None for key, row in table.rows.items()}
        for name in names
    }


def _repeated(keys: Iterable[Key]) -> Key | None:
    return next((key for key, count in Counter(keys).items() if count > 1), None)


def _in_order(given: Cells, wanted: Cells) -> bool:
    """Rows that tie in the column that the reference is sorted by may come either way."""
    own = [key for key in given.rows if key in wanted.rows]
    right = [key for key in wanted.rows if key in given.rows]
    if own == right:
        return True
    for name in wanted.rows[right[0]]:
        ranks = {key: rank(wanted.rows[key].get(name, ("text", ""))) for key in right}
        if len({a < b for a, b in pairwise(ranks.values()) if a != b}) == 1:
            return [ranks[key] for key in own] == list(ranks.values())
    return False


def _shown(key: Key) -> str:
    return "".join(x if x.isprintable() else " " for x in ", ".join(key)[:40])


def _text(words: str) -> str:
    return text_latex(_shown((words,)))
