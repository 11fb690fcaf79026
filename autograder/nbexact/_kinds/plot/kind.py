"""Plot: a matplotlib figure, marked by the data that it draws."""

import inspect
import json
from collections.abc import Callable, Sequence
from functools import wraps
from typing import Any

import numpy as np

from nbexact._answers.capture import LIMITS
from nbexact._answers.reading import Reader
from nbexact._answers.tree import Rejected
from nbexact._answers.value import Value
from nbexact._catalogue import Text, localised, say
from nbexact._kinds.doubt import in_doubt
from nbexact._kinds.kind import ValueKind
from nbexact._kinds.plot.comparing import Comparison
from nbexact._kinds.plot.drawing import drawing, note_of
from nbexact._kinds.printing import text_latex
from nbexact._kinds.verdict import CORRECT, Outcome, Verdict


class PlotReader(Reader):
    notes = ("figure",)
    sorts = ("line", "points", "bars", "bins", "level", "post")

    def answer(self, node: Any) -> Value:
        if node[0] != "figure":
            raise Rejected("want_figure")
        marks, other, log = map(node[2].get, ("marks", "other", "log"))
        if not (self.holds(marks, list) and self.holds(log, bool) and len(log) == 2):
            raise Rejected("garbled")
        if not all(map(self.is_mark, marks)) or sum(len(mark[1]) or 1 for mark in marks) > LIMITS["entries"]:
            raise Rejected("garbled")
        if not (marks or other):
            empty = Rejected("empty_figure")
            empty.outcome = "missing"
            raise empty
        return Value((1,), (("key", json.dumps({"marks": marks, "other": bool(other), "log": log})),))

    def holds(self, items: Any, sort: type) -> bool:
        return isinstance(items, list) and all(isinstance(item, sort) for item in items)

    def is_mark(self, mark: list[Any]) -> bool:
        if len(mark) != 4 or mark[0] not in self.sorts:
            return False
        sort, x, y, labels = mark
        if not (self.holds(x, float) and self.holds(y, float) and self.holds(labels, str)):
            return False
        fits = len(x) == len(y) and len(labels) in (0, len(x)) and (len(x) < 2 or sort not in self.sorts[4:])
        return fits and all(abs(each) < 1e300 for each in x + y) and all(len(each) <= 40 for each in labels)

    def summary(self, value: Value, say: Any) -> str:
        """The first few marks in words. `say` fills in an entry of the catalogue."""
        note = json.loads(value.entries[0][1])
        words = [
            say(f"plots.{sort}", count=len(x), x=f"{x[0]:.4g}", low=f"{min(y):.4g}", high=f"{max(y):.4g}")
            for sort, x, y, _ in note["marks"]
            if x
        ]
        words = [*words[:3], "…"] if len(words) > 3 else words
        if note["other"]:
            words.append(say("plots.other"))
        return " + ".join(words) or say("plots.not_finite")


class Plot(ValueKind):
    """A matplotlib figure or its axes, as pandas and seaborn also make. The reference draws on `ax`.

    Its lines, points and bars must show the reference's data. Order, colour and style are free.
    """

    by_entry = False
    names_slips = True
    control = "notebook"

    def drawn_by(self, function: Callable[..., Any]) -> Callable[..., Any]:
        """An author's function that takes `ax`, as one that returns what it drew, or None for nothing."""
        signature = inspect.signature(function)
        if "ax" not in signature.parameters:
            return function

        @wraps(function)
        def drawn(**arguments: Any) -> Any:
            function(ax=(ax := _new_axes()), **arguments)
            return ax.figure if any(each.has_data() for each in ax.figure.axes) else None

        others = [each for name, each in signature.parameters.items() if name != "ax"]
        drawn.__signature__ = signature.replace(parameters=others)  # type: ignore[attr-defined]
        return drawn

    def reader(self, target: Value | None) -> Reader:
        return PlotReader()

    def _read_reference(self, reference: object) -> Value:
        value = super()._read_reference(reference)
        if drawing(value).other or not drawing(value).data:
            raise ValueError(
                f"a Plot compares lines, points and bars, up to {LIMITS['entries']} points: draw some on "
                "`ax`, and leave out all else, such as images and filled areas."
            )
        return value

    def compare(self, value: Value, target: Value) -> Verdict:
        if self.accepts(value, target):
            return CORRECT
        with np.errstate(all="ignore"):
            doubt = drawing(target).data and Comparison(drawing(value), drawing(target)).doubt()
        return in_doubt(doubt) if doubt else Verdict(Outcome.WRONG, 0.0, say("plots.wrong"))

    def accepts(self, value: Value, target: Value) -> bool:
        if not (drawing(value).data and drawing(target).data):
            return False
        with np.errstate(all="ignore"):
            return value == target or Comparison(drawing(value), drawing(target)).is_same()

    def instruction(self, targets: Sequence[Value] = ()) -> Text:
        return self.precision()

    def precision(self) -> Text:
        return say("plots.ask")

    def argument(self, value: Value) -> Any:
        ax = _new_axes()
        for method, arguments in drawing(value).calls():
            getattr(ax, method)(*arguments)
        return ax

    def latex(self, value: Value, language: str) -> str:
        words = PlotReader().summary(value, lambda key, **fields: say(key, **fields)[language])
        return text_latex(localised(words, language))

    def written(self, target: Value) -> object:
        return self.argument(target)

    def as_captured(self, target: Value) -> str:
        return json.dumps(["figure", ["other", "Figure"], note_of(target)], separators=(",", ":"))

    def source(self, target: Value) -> str:
        """Code that draws it on `ax`."""
        calls = drawing(target).calls()
        return "\n".join(f"ax.{method}({', '.join(map(repr, arguments))})" for method, arguments in calls)


def _new_axes() -> Any:
    from matplotlib.figure import Figure  # Late, as matplotlib is slow to import.

    return Figure().add_subplot()
