"""Array: numbers with any number of axes."""

from typing import Any

import sympy

from nbexact._answers.reading import MathsReader
from nbexact._answers.tree import Rejected, Tree
from nbexact._answers.value import Value, flattened, shaped
from nbexact._catalogue import NOTATION
from nbexact._kinds.numeric import EntriesKind
from nbexact._kinds.symbolic import sympy_of

#: How many slices along an axis a page shows.
SLICES = 3


class ArrayReader(MathsReader):
    """Up to two axes it reads as a number, a vector or a matrix does. Past that, every size must agree."""

    rank = None
    rows = True

    def arrange(self, tree: Tree) -> Value:
        found, leaves = flattened(tree)
        rank = len(found) if self.rank is None else self.rank
        if rank <= 2:
            return shaped(tree, rank, self.shape)
        if len(found) != rank or self.shape not in (None, found):
            wanted = " × ".join(map(str, self.shape or "?" * rank))
            raise Rejected("array_shape", found=" × ".join(map(str, found)) or "1", wanted=wanted)
        # This refuses an empty array, and a set in place of an axis.
        for item in tree[1:]:
            self.but(rank=None, shape=None).arrange(item)
        if tree[0] == "set":
            raise Rejected("unordered")
        return Value(tuple(found), tuple(leaves))


class Array(EntriesKind):
    """An array of any rank, each entry judged as a `Number`. With `partial`, each earns its share."""

    _ask = "programs.ask_array"

    def reader(self, target: Value | None) -> MathsReader:
        if target is None:
            return ArrayReader(complex=self._complex)
        shape = list(target.shape[:1] if target.shape[1:] == (1,) else target.shape)
        return ArrayReader(rank=len(shape), shape=shape, complex=self._complex)

    def argument(self, value: Value) -> Any:
        if len(value.shape) <= 2:
            return super().argument(value)
        column = Value((len(value.entries), 1), value.entries, value.authored)
        return sympy.ImmutableDenseNDimArray(list(sympy_of(column)), value.shape)

    def latex(self, value: Value, language: str) -> str:
        if len(value.shape) <= 2:
            return super().latex(value, language)
        count = value.shape[0]
        size = len(value.entries) // count
        slices = (Value(value.shape[1:], value.entries[i * size :][:size]) for i in range(min(count, SLICES)))
        shown = [self.latex(each, language) for each in slices]
        if count > SLICES:
            shown.append(r"\dots")
        return rf"\left[{NOTATION['latex_list'][language].join(shown)}\right]"

    def written(self, target: Value) -> object:
        return target.nested(self._write, flat_column=True)
