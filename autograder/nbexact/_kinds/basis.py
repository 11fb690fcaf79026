"""Basis: independent vectors that span a space."""

import re
from collections.abc import Sequence
from itertools import starmap
from typing import Any

import numpy as np
import sympy

from nbexact._answers.notes import without_notes
from nbexact._answers.reading import MathsReader
from nbexact._answers.tree import COLLECTIONS, Rejected, Tree
from nbexact._answers.value import Value, flattened
from nbexact._catalogue import Text, say
from nbexact._kinds.doubt import in_doubt
from nbexact._kinds.multiples import is_multiple, multiple_meant
from nbexact._kinds.numeric import Numeric
from nbexact._kinds.printing import MAX_SIDE, latex, typed
from nbexact._kinds.span import PRECISIONS, independent_at, margins, scaled, space_of, within
from nbexact._kinds.tolerance import fraction, seems_exact
from nbexact._kinds.verdict import CORRECT, Outcome, Verdict


class BasisReader(MathsReader):
    """Its value has a column for each vector. It is told no size, as either could give an answer away."""

    rank, rows = 2, True
    notes = ("array", "labelled")

    def answer(self, node: Any) -> Value:
        if node[0] in COLLECTIONS and len(node[1]) == 1 and node[1][0][0] in self.notes:
            node = node[1][0]
        if (
            node[0] in COLLECTIONS
            and node[1]
            and all(x[0] == "text" and x[1][:1] in "([" and re.search("[,;]", x[1]) for x in node[1])
        ):
            return self.typed(", ".join(x[1] for x in node[1]))
        value = super().answer(without_notes(node))
        table = node[0] == "array" or (node[0] == "labelled" and node[2]["columns"])
        return self.transposed(value) if table else value

    def bare(self, text: str) -> str:
        text = re.sub(r"(?i)^(span|vect)\s*", "", super().bare(text))
        return re.sub(r"(?<=[)\]])(\^?T|\^[({]T[)}])", "", text)

    def arrange(self, tree: Tree) -> Value:
        found, leaves = flattened(tree)
        if not leaves:
            return Value((0,), ())
        if not found:
            raise Rejected("want_vectors")
        count = found[0] if len(found) > 1 else 1
        if sum(size != 1 for size in found[1:]) > 1:
            if count == 1:  # A matrix in brackets, as sympy writes one in LaTeX.
                return self.arrange(tree[1])
            raise Rejected("too_deep", found=" × ".join(map(str, found)))
        if any(item[0] == "set" and len(item) > 2 for item in (tree[1:] if len(found) > 1 else [tree])):
            raise Rejected("unordered")
        return self.transposed(Value((count, len(leaves) // count), tuple(leaves)))

    @staticmethod
    def transposed(value: Value) -> Value:
        width = value.shape[-1]
        entries = tuple(entry for j in range(width) for entry in value.entries[j::width])
        return Value(value.shape[::-1], entries, value.authored)


class Basis(Numeric):
    """Independent vectors with the reference's span, to three figures.

    A list is a list of vectors, and an array's columns are the vectors. Later parts get them as columns.
    """

    _ask = "kinds.ask_basis"
    by_entry = False

    def __init__(self, orthonormal: bool = False) -> None:
        super().__init__(figures=3)
        self._orthonormal = orthonormal

    def reader(self, target: Value | None) -> MathsReader:
        return BasisReader()

    def _read_reference(self, reference: object) -> Value:
        value = super()._read_reference(reference)
        return BasisReader.transposed(value) if len(getattr(reference, "shape", ())) == 2 else value

    def _settle(self, value: Value, target: Value | None) -> Value:
        """Vectors that were stacked the other way are told by their length."""
        if target and target.entries and value.shape[0] != target.shape[0] == value.shape[-1]:
            value = BasisReader.transposed(value)
        return super()._settle(value, target)

    def compare(self, value: Value, target: Value) -> Verdict:
        if (fault := self._fault(value, target)) == "nearly_dependent":
            return in_doubt(fault)
        if fault:
            return Verdict(Outcome.WRONG, 0.0, say(f"kinds.basis_{fault}"))
        exact = [vector for vector in _vectors(value) if seems_exact(vector, target.entries)]
        if exact and not within(scaled(exact), space_of(scaled(_vectors(target))), PRECISIONS[-2]):
            return CORRECT if super().accepts(value, target) else in_doubt("whole_as_rounded")
        return CORRECT

    def _fault(self, value: Value, target: Value) -> str | None:
        if not any(map(fraction, target.entries)):
            return None if not value.entries else "outside" if any(map(fraction, value.entries)) else "zero"
        if not value.entries:
            return "short"
        if value.shape[0] != target.shape[0]:
            return "length"
        columns, space = scaled(_vectors(value)), space_of(scaled(_vectors(target)))
        if not columns.any(axis=0).all():
            return "zero"
        if not within(columns[:, : len(columns) + 1], space, PRECISIONS[0]):
            return "outside"
        # Vectors that are nearly parallel pin the space down only if they are given more precisely.
        precision = independent_at(columns) if columns.shape[1] <= space.shape[1] else None
        if precision is None:
            return "dependent"
        if precision < PRECISIONS[0] and not within(columns, space, precision):
            could_be_right = columns.shape[1] == space.shape[1] and not self._orthonormal
            return "nearly_dependent" if could_be_right else "dependent"
        if columns.shape[1] < space.shape[1]:
            return "short"
        return _not_orthonormal(value, columns) if self._orthonormal else None

    def accepts(self, value: Value, target: Value) -> bool:
        """A named mistake may be no basis at all, and then the same vectors match it."""
        if self.compare(value, target):
            return True
        if value.shape != target.shape or self.compare(target, target):
            return False
        return all(starmap(self._tolerance.accepts, zip(value.entries, target.entries, strict=True)))

    def meant(self, value: Value, target: Value) -> Value:
        """Each vector as the exact multiple of one of the target's that it is a rounding of, if it is."""
        if value.shape != target.shape or not value.entries or super().accepts(value, target):
            return target
        known = [_column(vector) for vector in _vectors(target)[:MAX_SIDE]]

        def exact(own: Value) -> Value:
            like = next((each for each in known if is_multiple(own, each, self._tolerance)), None)
            return (like and multiple_meant(own, like, self._tolerance)) or own

        entries = tuple(x for vector in _vectors(value) for x in exact(_column(vector)).entries)
        return BasisReader.transposed(Value(value.shape[::-1], entries))

    def instruction(self, targets: Sequence[Value] = ()) -> Text:
        return say("kinds.ask_orthonormal" if self._orthonormal else self._ask) + self.precision()

    def argument(self, value: Value) -> Any:
        return super().argument(value) if value.entries else sympy.ImmutableMatrix(0, 0, [])

    def latex(self, value: Value, language: str) -> str:
        vectors = _vectors(value)
        shown = [latex(_column(vector), language) for vector in vectors[:MAX_SIDE]]
        return r",\ ".join(shown + [r"\dots"] * (len(vectors) > MAX_SIDE)) or r"\emptyset"

    def written(self, target: Value) -> object:
        short = [list(map(self._write, vector)) for vector in _vectors(target)]
        if self.compare(self.target(short), target):
            return short
        return [list(map(typed, vector)) for vector in _vectors(target)]

    def _without_noise(self, target: Value) -> Value:
        """Its vectors may be of any sizes, and a span is judged with an allowance for noise."""
        return target


def _vectors(value: Value) -> list[tuple[Tree, ...]]:
    return [value.entries[j :: value.shape[-1]] for j in range(value.shape[-1])]


def _column(vector: tuple[Tree, ...]) -> Value:
    return Value((len(vector), 1), vector)


def _not_orthonormal(value: Value, columns: np.ndarray) -> str | None:
    sizes = np.abs(columns)
    slack = (sizes + margins(columns, PRECISIONS[0])).T @ (
        sizes + margins(columns, PRECISIONS[0])
    ) - sizes.T @ sizes
    if np.triu(np.abs(columns.T @ columns) > slack, 1).any():
        return "not_orthogonal"
    squares = (sum(fraction(x) ** 2 for x in vector) for vector in _vectors(value))
    return None if all(0.99 <= square <= 1.011 for square in squares) else "not_unit"
