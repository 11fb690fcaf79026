"""What runs in a student's notebook, where nothing of ours is installed: their numbers, and the checks.

This file is copied into the set-up cell, so it keeps to the standard library of Python 3.9.
"""

from __future__ import annotations

import copy
import os
import re
import textwrap
from decimal import Decimal
from importlib import import_module
from pathlib import Path
from typing import Any

from nbexact._answers.reading import Reader
from nbexact._answers.tree import Rejected
from nbexact._student.checking import Check, Unfit
from nbexact._student.copied_cells import spare_cells
from nbexact._student.identity import id_key, identify, pick_variant
from nbexact._student.runs import Runs

#: By the key of a stored data set: the library, and the function of it that makes one.
DATASETS = {"data_frame": ("pandas", "DataFrame"), "data_array": ("numpy", "array")}


def parameter_latex(value: Any, words: dict[str, str]) -> str:
    def show(entry: Any) -> str:
        return parameter_latex(entry, words)

    if isinstance(value, list) and value and all(isinstance(row, list) for row in value):
        rows = r" \\ ".join(" & ".join(map(show, row)) for row in value)
        return r"\begin{pmatrix}" + rows + r"\end{pmatrix}"
    if isinstance(value, list):
        return "(" + words["language.latex_list"].join(map(show, value)) + ")"
    if isinstance(value, (bool, str)):
        return r"\text{" + re.sub(r"[\\{}$%#&^~<>_]", " ", str(value)) + "}"
    digits, _, power = repr(value).partition("e")
    if power and -7 < int(power) < 0:
        digits, power = format(Decimal(repr(value)), "f"), ""
    digits = digits.replace(".", words["language.latex_decimal"])
    return digits + (rf" \times 10^{{{int(power)}}}" if power else "")


def parameters_latex(parameters: dict[str, Any], symbols: dict[str, str], words: dict[str, str]) -> list[str]:
    """One equation for each parameter. A data set has a preview instead."""
    return [
        symbols.get(name, r"\mathtt{" + name.replace("_", r"\_") + "}")
        + " = "
        + parameter_latex(value, words)
        for name, value in parameters.items()
        if not isinstance(value, dict)
    ]


def _received(value: Any) -> Any:
    if not isinstance(value, dict):
        return copy.deepcopy(value)
    ((form, content),) = value.items()
    library, maker = DATASETS[form]
    return getattr(import_module(library), maker)(content)


class AnswerError(Exception):
    def _render_traceback_(self) -> list[str]:
        """IPython shows this in place of a traceback through our code."""
        # Validate cuts each line at 83 characters.
        return textwrap.wrap(str(self), 80, break_on_hyphens=False)


class Helper:
    """The notebook's `_nbexact`."""

    def __init__(self, namespace: dict[str, Any], words: dict[str, str], exercises: dict) -> None:
        self._namespace, self._words, self._exercises = namespace, words, exercises
        self._folder, self._runs = Path.cwd(), Runs(namespace)
        #: By exercise: the variant that its data cell last gave.
        self._given: dict[str, int] = {}

    def begin(self) -> None:
        """End the set-up cell, which may be folded, and then has no prompt to show that it has run."""
        from IPython import get_ipython

        if shell := get_ipython():
            self._runs.listen(shell.events)
        try:
            for exercise in self._exercises:
                self._whose(exercise)
        except AnswerError as error:
            print(error)
        else:
            print(self._words["notebook.ready"])

    def data(self, exercise: str) -> Any:
        """Show the student's numbers, and return them in order."""
        from IPython.display import display

        entry = self._exercises[exercise]
        student, variant = self._whose(exercise)
        values, self._given[exercise] = entry["pool"][variant], variant
        parameters = {name: v for name, v in zip(entry["names"], values) if not isinstance(v, dict)}  # noqa: B905
        if len(entry["pool"]) > 1:
            print(self._words["notebook.numbers_of"].format(student=student))
        self.prompt(exercise, "_statement")
        maths = parameters_latex(parameters, entry["symbols"], self._words)
        shown = {
            "text/markdown": "\n".join(
                f"- `{name}`: ${maths[index]}$" for index, name in enumerate(parameters)
            ),
            "text/plain": "\n".join(f"{name} = {value!r}" for name, value in parameters.items()),
        }
        if parameters:
            display(shown, raw=True)
        values = [_received(value) for value in values]
        return values[0] if len(values) == 1 else values or None

    def prompt(self, exercise: str, part: str) -> None:
        """Show the student's own wording, with its figures."""
        from IPython.display import display

        texts = self._exercises[exercise].get("texts")
        if text := texts and texts[self._whose(exercise)[1]].get(part):
            plain = re.sub(r'<img src="[^"]*" alt="([^"]*)">', r"[\1]", text)
            display({"text/markdown": text, "text/plain": plain}, raw=True)

    def _whose(self, exercise: str) -> tuple[str, int]:
        entry = self._exercises[exercise]
        if len(entry["pool"]) == 1:
            return "", 0
        fold = entry.get("fold_ids", False)
        try:
            student = identify(self._namespace, self._folder, entry["class"], fold)
        except Rejected as refusal:
            raise AnswerError(
                "✗ " + self._words["checking." + refusal.key].format(**refusal.fields)
            ) from None
        return student, pick_variant(exercise, id_key(student, fold), len(entry["pool"]))

    def check(self, exercise: str, part: str) -> None:
        """Say what the answer reads as, or why it cannot be read."""
        from IPython import get_ipython

        # Our grader never runs this cell. If stock nbgrader does, a quiet cell would earn full marks.
        if os.environ.get("NBGRADER_EXECUTION") == "autograde":
            raise AnswerError(self._words["notebook.not_our_grader"])
        try:
            print(*self._findings(exercise, part), sep="\n")
        except (Unfit, AnswerError) as reason:
            text = " ".join(filter(None, reason.args))
            if isinstance(reason, Unfit):
                text = self._words["notebook.rejected"].format(part=part, message=text)
            # Shown, so that Validate fails, but not raised, so that Run All gets to the later questions.
            get_ipython().showtraceback((AnswerError, AnswerError(text), None))
        file = self._exercises[exercise].get("file", "")
        for cell in spare_cells(self._namespace, self._folder, file):
            print("⚠", self._words[cell["key"]].format(**cell))

    def _findings(self, exercise: str, part: str) -> list[str]:
        entry, variant = self._exercises[exercise], self._whose(exercise)[1]
        if self._given.get(exercise, variant) != variant:
            raise Unfit(self._words["checking.other_id"])
        data = dict(zip(entry["names"], entry["pool"][variant]))  # noqa: B905
        taken = {name for each in self._exercises.values() for name in (*each["names"], *each["readers"])}
        reader = _packed_reader({**entry["readers"][part], "data": data})
        check = Check(self._namespace, self._words, self._runs, part, reader, taken)
        samples = entry["samples"].get(part) or [None]
        if sample := samples[variant % len(samples)]:
            lines = [
                self._words["checking.callable"].format(part=part),
                check.function(sample, _packed_reader),
            ]
        else:
            lines = [self._words["notebook.readable"].format(part=part), check.value()]
        return [*filter(None, lines), *(f"⚠ {warning}" for warning in check.warnings())]


def _packed_reader(settings: dict[str, Any]) -> Reader:
    """The readers are packed beside this function."""
    return globals()[settings["reader"]](**settings)
