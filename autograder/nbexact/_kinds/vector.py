"""Vector: numbers in a row or a column, which may be right up to a factor."""

from collections.abc import Sequence
from typing import Any, Literal

from nbexact._answers.reading import MathsReader
from nbexact._answers.tree import whole
from nbexact._answers.value import Value
from nbexact._catalogue import Text, say
from nbexact._kinds.doubt import in_doubt
from nbexact._kinds.multiples import is_multiple, is_zero, multiple_meant, times
from nbexact._kinds.numeric import EntriesKind, Measurable
from nbexact._kinds.tolerance import FINEST, is_rounded, seems_exact
from nbexact._kinds.verdict import CORRECT, Outcome, Verdict


class Vector(Measurable, EntriesKind):
    """A row or column of numbers, each judged as a `Number`. With `partial`, each earns its share.

    `up_to="sign"` also accepts the opposite vector, and `up_to="scale"` any multiple but zero.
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
        return self._maths_reader(rank=1, shape=[target.shape[0]] if target else None)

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
        return () if self._up_to == "scale" else super().default_terms(targets)

    def meant(self, value: Value, target: Value) -> Value:
        if self._up_to is None or super().accepts(value, target):
            return target
        if self._up_to == "sign":
            return times(whole(-1), target)
        return multiple_meant(value, target, self._tolerance) or value

    def instruction(self, targets: Sequence[Value] = ()) -> Text:
        return super().instruction(targets) + (say(f"kinds.ask_{self._up_to}") if self._up_to else Text())

    def written(self, target: Value) -> object:
        return target.nested(self._write, flat_column=True)


def _wrong(key: str) -> Verdict:
    return Verdict(Outcome.WRONG, 0.0, say(f"kinds.{key}"))
