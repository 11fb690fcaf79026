"""What one call is to return: one value, a tuple of them, or values by name. And how that is read."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from nbexact._answers.capture import describe
from nbexact._answers.reading import checked
from nbexact._answers.results import booleans_as_numbers, results_by_name, results_in_order
from nbexact._answers.tree import Rejected
from nbexact._answers.value import Value
from nbexact._catalogue import DIALECT, Text, say
from nbexact._kinds.array import Array
from nbexact._kinds.function.showing import shown_result
from nbexact._kinds.kind import ValueKind, refusal
from nbexact._kinds.numeric import Matrix, Number
from nbexact._kinds.plane import parts
from nbexact._kinds.sets import Set
from nbexact._kinds.table.column_types import has_gaps
from nbexact._kinds.table.kind import Cells
from nbexact._kinds.table.layout import TableColumn
from nbexact._kinds.vector import Vector
from nbexact._kinds.verdict import WRONG, NotRead, Outcome

#: Failures that say nothing of whether the code is right.
UNFINISHED = ("slow", "unfinished", "MemoryError")
_ARRAYS = Number | Vector | Matrix | Array


@dataclass(frozen=True)
class Returned:
    """What one call gave: a value for each kind, or else a failure."""

    values: tuple[Value, ...] = ()
    #: "slow", "unfinished", "unreadable", or the name of an exception.
    failure: str | None = None
    #: What is wrong with it, if that is known before it is compared.
    text: Text = field(default=Text(), compare=False)
    #: The student's own line, in words.
    line: Text = field(default=Text(), compare=False)
    #: As it was captured, and the part of that for each value.
    node: Any = field(default=None, compare=False, repr=False)
    nodes: Sequence[Any] = field(default=(), compare=False, repr=False)
    #: Its values were asked for by name, and were taken by their order for want of those names.
    unnamed: bool = field(default=False, compare=False)
    #: The processor time that an author's function took.
    seconds: float = field(default=0.0, compare=False)


def is_nothing(node: Any) -> bool:
    return node == ["missing"] or (isinstance(node, list) and node[:1] == ["printed"])


def raised(name: str, message: str, line: Any = ()) -> Returned:
    name = name or "Exception"  # A class can be nameless.
    error = f"{name[:60]}: {message[:200]}" if message else name[:60]
    if DIALECT.get() == "r":  # Its errors have no names.
        error = message[:200] or error
    text = say("programs.raised", error=_encodable(error).strip().rstrip("."))
    return Returned(failure=name, text=text, line=line_text(line))


def line_text(line: Any) -> Text:
    match line:
        case [str(function), str(text)]:
            return say("programs.line", function=_encodable(function[:60]), text=_encodable(text[:200]))
    return Text()


def _encodable(text: str) -> str:
    return text.encode(errors="replace").decode()


class Returns:
    def __init__(self, returns: Any) -> None:
        self.names: tuple[str, ...] = tuple(returns) if isinstance(returns, dict) else ()
        self.several = isinstance(returns, tuple | dict)
        kinds = returns.values() if isinstance(returns, dict) else returns if self.several else [returns]
        self.kinds: tuple[ValueKind, ...] = tuple(kinds)
        named_well = all(isinstance(name, str) for name in self.names)
        if not (self.kinds and named_well and all(isinstance(kind, ValueKind) for kind in self.kinds)):
            raise TypeError(
                "Function takes the kind of the results first, such as Vector(rel=1e-6), or a tuple or a "
                "dict of kinds."
            )

    def packed(self, items: Sequence[Any]) -> Any:
        """One item for each kind, in the form that a function returns them."""
        if self.names:
            return dict(zip(self.names, items, strict=True))
        return tuple(items) if self.several else items[0]

    def of_author(self, result: Any) -> Returned:
        try:
            if self.names and not (isinstance(result, Mapping) and result.keys() >= set(self.names)):
                raise ValueError(f"It must return a dict with the keys {', '.join(self.names)}.")
            items = [result[name] for name in self.names] or (result if self.several else [result])
            values = tuple(_target(kind, item) for kind, item in zip(self.kinds, items, strict=True))
        except (ValueError, TypeError) as error:
            return Returned(failure="unreadable", text=Text.untranslated(str(error)))
        return Returned(values, node=describe(result))

    def of_student(self, node: Any, wanted: Returned) -> Returned:
        match node:
            case ["raised", str(name), str(message), *line]:
                return raised(name, message, line)
            case ["slow" | "unfinished" as failure, *line]:
                return Returned(failure=failure, line=line_text(line))
        if is_nothing(node):
            return Returned(failure="unreadable", text=say("programs.returned_none"))
        try:
            return self._read(checked(node), wanted)
        except Rejected as rejection:
            return Returned(failure="unreadable", text=_unreadable(refusal(rejection)))

    def _read(self, node: Any, wanted: Returned) -> Returned:
        nodes, text = results_in_order(node) if self.several else [node], Text()
        named = results_by_name(node) if self.names else {}
        if absent := [name for name in self.names if name not in named]:
            text = say("programs.returned_unnamed", name=absent[0], names=", ".join(self.names))
        elif self.names:
            nodes = [named[name] for name in self.names]
        if nodes is None or len(nodes) != len(self.kinds):
            return Returned(
                failure="unreadable", text=text or say("programs.returned_count", count=len(self.kinds))
            )
        nodes = [_for_kind(kind, each) for kind, each in zip(self.kinds, nodes, strict=True)]
        values = []
        for place, (kind, each) in enumerate(zip(self.kinds, nodes, strict=True)):
            # A result of another shape is kept, since a named mistake may give it.
            for target in [*wanted.values[place : place + 1], None]:
                try:
                    values.append(kind.read_node(each, target))
                    break
                except Rejected as rejection:
                    if (
                        rejection.key in ("ragged", "several_things")
                        and node[0] == "tuple"
                        and not self.several
                    ):
                        text = say("programs.returned_tuple", count=len(node[1]))
                    text = text or _unreadable(refusal(rejection), self._label(place))
            else:
                return Returned(failure="unreadable", text=text)
        return Returned(tuple(values), text=text, node=node, nodes=nodes, unnamed=bool(absent))

    def _label(self, place: int) -> str:
        return self.names[place] if self.names else str(place + 1) if self.several else ""

    def agree(self, result: Returned, wanted: Returned) -> bool | None:
        """None if a person must say."""
        if result.failure or wanted.failure:
            return None if result.failure in UNFINISHED else result.failure == wanted.failure
        sure = not result.unnamed
        for kind, value, target in zip(self.kinds, result.values, wanted.values, strict=True):
            verdict = kind.compare(value, target)
            if verdict.doubt or verdict.outcome is Outcome.REVIEW:
                sure = False
            elif not verdict:
                return False
            elif _keeps_gaps(value, target) or _keeps_spelling(value, target):
                sure = False
        return True if sure else None

    def may_agree(self, result: Returned, wanted: Returned) -> bool:
        """Whether each value is right on its plain reading, or on another that its kind lists."""
        if not result.nodes:
            return False
        rows = zip(self.kinds, result.nodes, result.values, wanted.values, strict=True)
        return all(
            any(kind.accepts(each, target) for each in _readings(kind, node, value, target))
            for kind, node, value, target in rows
        )

    def why(self, result: Returned, wanted: Returned) -> Text:
        """Which value is not right, and how, without the right one."""
        if result.text or result.failure:
            return result.text
        for place, (kind, value) in enumerate(zip(self.kinds, result.values, strict=True)):
            if not (verdict := kind.compare(value, wanted.values[place])):
                how = Text() if verdict.text == WRONG.text else verdict.text
                if self.names and result.nodes:
                    shown = _encodable(shown_result(result.nodes[place]))
                    return say("programs.returned_named", name=self.names[place], result=shown) + how
                return self.shown(result, "programs.returned") + how
        return Text()

    def shown(self, result: Returned, key: str) -> Text:
        return say(key, result=_encodable(shown_result(result.node)))

    def plain(self, result: Returned) -> Any:
        """As a condition receives it."""
        return self.packed([_plain(*pair) for pair in zip(self.kinds, result.values, strict=True)])

    def form(self, result: Returned | None) -> dict[str, Any]:
        """How a check cell reads results like this one, with none of its values. None leaves shapes open."""
        targets = result.values if result else [None] * len(self.kinds)
        readers = [kind.reader(target) for kind, target in zip(self.kinds, targets, strict=True)]
        return {
            "several": self.several,
            "names": list(self.names),
            "numeric": [isinstance(kind, _ARRAYS | Set) for kind in self.kinds],
            "readers": [{"reader": type(each).__name__, **vars(each)} for each in readers],
        }


def _keeps_gaps(value: Value, target: Value) -> bool:
    """A table's missing cells are passed over when it is compared, yet dropping them may be the very task."""
    if not (isinstance(value, Cells) and isinstance(target, Cells)):
        return False
    return has_gaps(value.columns) and not has_gaps(target.columns)


def _keeps_spelling(value: Value, target: Value) -> bool:
    """The case and spacing of a table's text are passed over too, and tidying them may also be the task."""
    if not (isinstance(value, Cells) and isinstance(target, Cells)):
        return False

    def texts(columns: Iterable[TableColumn]) -> set[str]:
        return {cell[1] for column in columns for cell in column.cells if cell[0] == "text"}

    def loosely(words: set[str]) -> set[str]:
        return {" ".join(each.casefold().split()) for each in words}

    wanted = texts(target.columns)
    given = texts(column for column in value.columns if column.sort == "column")
    return not loosely(given - wanted - set(map(str.strip, wanted))).isdisjoint(loosely(wanted))


def _for_kind(kind: ValueKind, node: Any) -> Any:
    return booleans_as_numbers(node) if isinstance(kind, _ARRAYS | Set) else node


def _target(kind: ValueKind, result: Any) -> Value:
    node = describe(result)
    if (numeric := _for_kind(kind, node)) != node:
        with suppress(Rejected, NotRead):
            return kind.read_node(numeric, None)
    return kind.target(result)


def _unreadable(failure: NotRead, label: str = "") -> Text:
    key = "programs.unreadable_named" if label else "programs.unreadable"
    return say(key, name=label, reason=failure.verdict.text)


def _readings(kind: ValueKind, node: Any, value: Value, target: Value) -> Iterator[Value]:
    yield value
    with suppress(Rejected, NotRead):
        yield from (reading.value for reading in kind.other_readings(node, value, target))


def _plain(kind: ValueKind, value: Value) -> Any:
    """Numbers are Python's and numpy's, and whole ones are integers, so that they can index."""
    if not isinstance(kind, _ARRAYS | Set) or any(entry[0] == "key" for entry in value.entries):
        return kind.argument(value)
    pairs = list(map(parts, value.entries))
    numbers: list[Any] = [float(real) for real, _ in pairs]
    if any(imaginary for _, imaginary in pairs):
        numbers = [complex(*pair) for pair in pairs]
    elif all(real.denominator == 1 and abs(real) < 2**53 for real, _ in pairs):
        numbers = list(map(int, numbers))
    if isinstance(kind, Set):
        return set(numbers)
    if not value.shape:
        return numbers[0]
    is_vector = value.shape[1:] == (1,) and not isinstance(kind, Matrix)
    return np.reshape(numbers, -1 if is_vector else value.shape)
