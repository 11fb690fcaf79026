"""The types that a `Table` insists on. Without them, the text "07" and the float 7.0 both pass for 7."""

from collections.abc import Mapping, Sequence

from nbexact._answers.tree import EXACT, Tree
from nbexact._catalogue import Text, say
from nbexact._kinds.table.layout import BLANK, Spellings, TableColumn


class ColumnTypes:
    def __init__(self, types: Mapping[str, type]) -> None:
        if not (isinstance(types, Mapping) and all(each in (int, float, str) for each in types.values())):
            raise TypeError('types= gives int, float or str for a column, as in types={"age": int}.')
        self._types = dict(types)

    def check_reference(self, columns: Sequence[TableColumn]) -> None:
        for name in self._types.keys() - {column.name for column in columns if column.sort == "column"}:
            raise ValueError(f"types= names {name}, which is not a column of the expected table.")
        if fault := self.fault(columns, columns):
            raise ValueError(f"the expected table does not have its own types=. {fault['en']}")

    def fault(self, columns: Sequence[TableColumn], expected: Sequence[TableColumn]) -> Text:
        """What is wrong with the first column that has another type, if any has."""
        spelt = Spellings(self._types)
        for column in columns:
            name = spelt(column.name)
            wanted = self._types.get(name) if column.sort == "column" else None
            if wanted and not all(_has_type(cell, wanted) for cell in column.cells if cell != BLANK):
                return _requirement(name, wanted)
            if wanted and BLANK in column.cells and not has_gaps([c for c in expected if c.name == name]):
                return say("programs.column_without_gaps", name=name)
        return Text()

    def instruction(self) -> Text:
        return sum((_requirement(f"`{name}`", wanted) for name, wanted in self._types.items()), Text())


def has_gaps(columns: Sequence[TableColumn]) -> bool:
    return any(BLANK in column.cells for column in columns)


def _has_type(cell: Tree, wanted: type) -> bool:
    if wanted is str:
        return cell[0] == "text"
    return cell[0] == "number" and (wanted is float or (cell[2] == EXACT and cell[1].denominator == 1))


def _requirement(name: str, wanted: type) -> Text:
    return say(f"programs.column_of_{wanted.__name__}", name=name)
