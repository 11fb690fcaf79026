"""Vector: numbers in a row or a column, which may be right up to a factor."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, Literal

from nbexact._answers.capture import describe
from nbexact._answers.phrases import evident_order
from nbexact._answers.reading import MathsReader, checked
from nbexact._answers.spelling import plain_name
from nbexact._answers.tree import combine, whole
from nbexact._answers.value import Value
from nbexact._catalogue import Text, say
from nbexact._kinds.conversions import Measured
from nbexact._kinds.doubt import Reading, in_doubt
from nbexact._kinds.labels import labels_of
from nbexact._kinds.multiples import is_multiple, is_zero, multiple_meant, times
from nbexact._kinds.named import NamedReader, in_degrees, ways_of_degrees
from nbexact._kinds.numeric import EntriesKind, Measurable
from nbexact._kinds.tolerance import FINEST, is_rounded, seems_exact
from nbexact._kinds.verdict import CORRECT, Outcome, Verdict

#: Among what is `authored`: the names of the entries, where the reference is a dict.
_NAMES = ("names",)


class Vector(Measurable, EntriesKind):
    """A row or column of numbers, each judged as a `Number`. With `partial`, each earns its share.

    `up_to="sign"` also accepts the opposite vector, and `up_to="scale"` any multiple but zero.
    Where the reference is a dict, its entries may be given by name, in any order.
    """

    _ask = "kinds.ask_vector"

    def __init__(self, *, up_to: Literal["scale", "sign"] | None = None, **keywords: Any) -> None:
        super().__init__(**keywords)
        if up_to not in (None, "scale", "sign"):
            raise ValueError(f'up_to={up_to!r} must be "scale" or "sign".')
        if up_to == "scale" and (self._partial or self._unit):
            raise ValueError('with up_to="scale" no entry has a value of its own: remove partial= and unit=.')
        self._up_to = up_to

    def reader(self, target: Value | None) -> MathsReader:
        if target and (names := target.authored.get(_NAMES)):
            return NamedReader(
                rank=1,
                shape=[len(names)],
                complex=self._complex,
                entry_names=names,
                measured=bool(self._unit),
            )
        return self._maths_reader(rank=1, shape=[target.shape[0]] if target else None)

    def target(self, reference: object) -> Value:
        # What sympy's `solve` gives for w1 and w2 is a plain vector.
        if not (isinstance(reference, Mapping) and reference) or describe(reference)[1][0] == "list":
            return super().target(reference)
        names = [str(name) for name in reference]
        spellings = {plain_name(name) for name in names}
        if len(spellings) < len(names) or not all(map(str.isidentifier, spellings)):
            raise ValueError(
                f"{', '.join(names)} cannot name a Vector's entries: use one distinct word for each."
            )
        value = super().target(list(reference.values()))
        if len(value.entries) != len(names):
            raise ValueError("the expected value does not suit Vector: give one number under each name.")
        return replace(value, authored={**value.authored, _NAMES: names})

    def _settle(self, value: Value, target: Value | None) -> Value:
        if target and not self._unit and any(entry[0] == "unit" for entry in value.entries):
            return self._from_degrees(value, target, plain=True)
        return super()._settle(value, target)

    def _from_degrees(self, value: Value, target: Value, plain: bool) -> Value:
        ways = ways_of_degrees(value, target, self.terms, plain)
        numbers = (
            way.to_reference(x[1]) if x[0] == "unit" else x
            for way, x in zip(ways, value.entries, strict=True)
        )
        return Measured(
            value.shape, super()._settle(Value(value.shape, tuple(numbers)), target).entries, {}, ways
        )

    def other_readings(self, node: Any, value: Value | None, target: Value) -> Iterator[Reading]:
        if value is None and _NAMES in target.authored:
            renamed = self._reader(target).but(any_names=True).read(node)
            yield Reading("other_names", self._settle(renamed, target))
        elif value is None and checked(node)[0] == "dict":
            # What `solve` gives for x and y, though the question names no entry.
            entries, names = node[2][1][1], list(labels_of(node[2]).rows)
            order = (len(names) == len(entries) and evident_order(names)) or range(len(entries))
            yield from self._reread("as_a_list", ["list", [entries[place] for place in order]], target)
        if value and _NAMES in target.authored and not self._unit:
            given = self._reader(target).read(node)
            yield Reading("degrees_or_radians", self._from_degrees(given, target, plain=False))
            for turn in (whole(360), whole(-360)):
                turned = (
                    ("unit", combine("add", x[1], turn), x[2]) if x[0] == "unit" else x for x in given.entries
                )
                yield Reading("other_turn", self._settle(Value(given.shape, tuple(turned)), target))
        yield from super().other_readings(node, value, target)

    def accepts(self, value: Value, target: Value) -> bool:
        return bool(self.compare(value, target)) if self._up_to else super().accepts(value, target)

    def compare(self, value: Value, target: Value) -> Verdict:
        if self._up_to is None or value.shape != target.shape:
            return super().compare(value, target)
        parallel = is_multiple(value, target, self._tolerance)
        if self._up_to == "sign":
            both = super().compare(value, target), super().compare(value, times(whole(-1), target))
            best = max(both, key=lambda verdict: (verdict.credit, verdict.text != say("kinds.wrong")))
            return _wrong("wrong_length") if parallel and best.text == say("kinds.wrong") else best
        if parallel:
            loose = seems_exact(value.entries, target.entries) and not is_multiple(value, target, FINEST)
            return in_doubt("whole_as_rounded") if loose and not super().accepts(value, target) else CORRECT
        if is_zero(value):
            return _wrong("zero_vector")
        if any(map(is_rounded, value.entries)) and is_multiple(value, target, self._tolerance.coarser()):
            return self._tolerance.imprecise
        return _wrong("not_multiple")

    def default_terms(self, targets: Sequence[Value]) -> tuple[str, ...]:
        """A multiple of a whole vector need not be whole."""
        terms = () if self._up_to == "scale" else super().default_terms(targets)
        return terms + in_degrees([target for target in targets if _NAMES in target.authored])

    def meant(self, value: Value, target: Value) -> Value:
        if self._up_to is None or super().accepts(value, target):
            return target
        if self._up_to == "sign":
            return times(whole(-1), target)
        return multiple_meant(value, target, self._tolerance) or value

    def instruction(self, targets: Sequence[Value] = ()) -> Text:
        text = super().instruction(targets) + (say(f"kinds.ask_{self._up_to}") if self._up_to else Text())
        if len(named := {tuple(target.authored.get(_NAMES, ())) for target in targets}) == 1 and any(named):
            (names,) = named
            listed, example = (
                ", ".join(f"`{name}`" for name in names),
                ", ".join(f"{name} = …" for name in names),
            )
            text += say("everyday.ask_by_name", names=listed, example=example)
        return text

    def written(self, target: Value) -> object:
        return target.nested(self._write, flat_column=True)


def _wrong(key: str) -> Verdict:
    return Verdict(Outcome.WRONG, 0.0, say(f"kinds.{key}"))
