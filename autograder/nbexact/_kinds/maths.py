"""What the kinds made of numbers and formulas share: references that return sympy, and working out."""

from abc import abstractmethod
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any

import sympy

from nbexact._answers.capture import describe
from nbexact._answers.notes import without_notes
from nbexact._answers.reading import MathsReader, checked
from nbexact._answers.tree import (
    CONDITIONS,
    EXACT,
    FLOAT,
    Rejected,
    Tree,
    has_float,
    is_infinite,
    names_in,
    nodes,
    simple_fraction,
    whole,
)
from nbexact._answers.value import Value
from nbexact._kinds.doubt import Reading, retyped
from nbexact._kinds.intervals import Budget, Exhausted, Undefined, Unsettled, approximate
from nbexact._kinds.kind import ValueKind
from nbexact._kinds.printing import latex
from nbexact._kinds.symbolic import sympy_of
from nbexact._kinds.verdict import UNDECIDED, NotRead

_RESTATED = r"^([^()]*[\d%π]) *\(([-−\d.,/ ]+%?)\) *$"
#: Notation that people use in two ways: the key of the doubt, what is typed, and its other meaning.
_TWO_USES = (
    ("percent", r"\\?%", ""),
    # A number in brackets after another is a factor, or the same value said again.
    ("among_others", _RESTATED, r"\1"),
    ("among_others", _RESTATED, r"\2"),
    ("logarithm", r"log(?![\w])|log(?=\d+\b(?!\())", "log_{10}"),
    ("logarithm", r"log(?![\w])|log(?=\d+\b(?!\())", "log_{2}"),
    ("degrees", r"((?<![a-z])(?:sin|cos|tan) ?\(? ?[\d.]+)(?![\d.°])", r"\1°"),
    ("separator", r"(?<=\d)[.,](?=\d{3}(?!\d))", ""),
    ("separator", r"(?<=\d),(?=\d)", "."),
    ("separator", r"(?<=\d),(?=\d)", ", "),
)


class MathsKind(ValueKind):
    _complex = False

    @abstractmethod
    def reader(self, target: Value | None) -> MathsReader: ...

    @abstractmethod
    def _adopt(self, item: Any, authored: dict[Tree, Any]) -> Tree:
        """The tree of an author's sympy object. What must be handed on unchanged goes in `authored`."""

    def _read_reference(self, reference: object) -> Value:
        """Sympy objects stay whole, and all else is read as a student's answer is."""
        reader, authored = self.reader(None), dict[Tree, Any]()

        def tree(item: Any) -> Tree:
            if isinstance(item, sympy.MatrixExpr) and not isinstance(item, sympy.MatrixBase):
                item = item.as_explicit()
            if hasattr(item, "tolist") and getattr(item, "dtype", "O") == "O":
                item = item.tolist()
            single = isinstance(item, sympy.Union | sympy.Complement) or not isinstance(item, Iterable)
            if isinstance(item, sympy.Basic) and single:
                return self._adopt(item, authored)
            if isinstance(item, str | Mapping) or hasattr(item, "shape") or not isinstance(item, Iterable):
                return reader.tree(without_notes(checked(describe(item))))
            unordered = isinstance(item, set | frozenset | sympy.FiniteSet)
            return ("set" if unordered else "list", *map(tree, item))

        if isinstance(reference, str | None):
            return reader.read(describe(reference))
        return replace(reader.arrange(tree(reference)), authored=authored)

    def other_readings(self, node: Any, value: Value | None, target: Value) -> Iterator[Reading]:
        yield from super().other_readings(node, value, target)
        if value is None:
            return
        for key, pattern, meaning in _TWO_USES:
            if (other := retyped(node, pattern, meaning)) != node:
                yield from self._reread(key, other, target)

    def _settle(self, value: Value, target: Value | None) -> Value:
        budget, own = Budget(), value.authored
        return value.each(lambda leaf: leaf if own and leaf in own else self._entry(leaf, budget))

    def _entry(self, tree: Tree, budget: Budget) -> Tree:
        """Refuses constants that are not real, or that nobody could work out later on."""
        try:
            for constant in _constants(tree):
                for part in [("re", constant), ("im", constant)] if self._complex else [constant]:
                    approximate(part, budget)
        except Undefined:
            raise Rejected("not_finite" if self._complex else "not_real") from None
        except (Unsettled, Exhausted):
            raise NotRead(UNDECIDED) from None
        return tidied(tree)

    def argument(self, value: Value) -> Any:
        return sympy_of(value)

    def latex(self, value: Value, language: str) -> str:
        return latex(value, language)


def _constants(tree: Tree) -> Iterator[Tree]:
    if tree[0] in ("number", "name") or is_infinite(tree):
        return
    if tree[0] in CONDITIONS or names_in(tree):
        for arg in tree[1:]:
            yield from _constants(arg)
    else:
        yield tree


def invites_rounding(tree: Tree) -> bool:
    """Whether it holds an exact constant that no decimal gives, such as 1/3 or π."""
    endless = (x for x in nodes(tree) if x[0] == "number" and 10**12 % x[1].denominator)
    return not has_float(tree) and (any(endless) or any(_constants(tree)))


def tidied(tree: Tree) -> Tree:
    """With flat products and no idle 0 or 1. A number is exact, unless it is a float near no fraction."""
    op = tree[0]
    if op == "number":
        exact = simple_fraction(tree[1]) if tree[2] == FLOAT else tree[1]
        return tree if exact is None else ("number", exact, EXACT)
    if op == "name":
        return tree
    args = [tidied(arg) for arg in tree[1:]]
    if op not in ("add", "mul"):
        return (op, *args)
    if op == "mul":
        args = [x for arg in args for x in (arg[1:] if arg[0] == "mul" and not is_infinite(arg) else [arg])]
    idle = whole(op == "mul")
    args = [arg for arg in args if arg != idle] or [idle]
    return (op, *args) if len(args) > 1 else args[0]
