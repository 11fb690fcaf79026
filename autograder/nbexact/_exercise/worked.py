"""A worked solution on one variant's numbers, as Markdown."""

import inspect
import re
from typing import Any

import numpy as np
import sympy

from nbexact._catalogue import DIALECT
from nbexact._errors import AuthorError
from nbexact._exercise.errors import explain
from nbexact._exercise.loader import Step
from nbexact._exercise.variant import Worksheet
from nbexact._kinds import Formula, Function, Matrix, Number, Set, Vector
from nbexact._kinds.kind import ValueKind
from nbexact._kinds.options import WithOptions
from nbexact._kinds.plot.kind import Plot

_LISTING = re.compile(r"```python\ndef (\w+)\(.*?```", re.DOTALL)


def worked(sheet: Worksheet, language: str) -> str:
    """The steps marked with `@explain`, then what `worked()` returns. Empty when there is neither."""
    blocks = [block for step in sheet.solved.steps for block in _step(sheet, step, language)]
    if rule := sheet.solved.worked:
        text = sheet.call(rule, {"language": language})
        if not isinstance(text, str):
            raise AuthorError(f"{rule.where}: worked() returned {type(text).__name__}: return Markdown text.")
        blocks.append(inspect.cleandoc(text))
    own = getattr(sheet.solved.module, "IN_R", {}) if DIALECT.get() == "r" else {}
    return _LISTING.sub(
        lambda found: f"```r\n{inspect.cleandoc(own[found[1]])}\n```" if found[1] in own else found[0],
        "\n\n".join(filter(None, blocks)),
    )


def value_latex(value: Any, language: str) -> str:
    """Any number, formula, vector, matrix or set of an author's, as the pages show a right answer."""
    kind: ValueKind
    if isinstance(value, set | frozenset):
        kind = Set()
    elif symbols := {s.name for entry in sympy.flatten([value]) for s in getattr(entry, "free_symbols", ())}:
        kind = Formula(*sorted(symbols))
    else:
        kind = (Number, Vector, Matrix)[min(np.ndim(value), 2)]()
    return kind.reference_latex(kind.target(value), language)


def _step(sheet: Worksheet, step: Step, language: str) -> list[str]:
    text, rule = step.rule.hint[language], step.rule
    if (asked := sheet.solved.parts.get(rule.name)) and isinstance(asked.kind, Function | Plot):
        return [text, f"```python\n{_undecorated(rule.function)}\n```"]
    if rule.name in sheet.solved.value_parts:
        kind, target = sheet.kind(rule.name), sheet.target(rule.name)
        if isinstance(kind, WithOptions):
            return [text, kind.in_words(target)[language]]
        shown = kind.reference_latex(target, language)
    else:
        value = sheet.call(rule, {"language": language})
        if value is None:
            return []
        if isinstance(value, bool | np.bool_ | sympy.logic.boolalg.BooleanAtom):
            return [text] if value else []
        if isinstance(value, str):
            return [text, inspect.cleandoc(value)]
        try:
            shown = value_latex(value, language)
        except ValueError as error:
            raise AuthorError(explain(error, sheet.solved.root, rule.where)) from error
    if step.formula and not shown.startswith(r"\approx"):
        shown = f"= {shown}"
    return [text, f"$${step.formula} {shown}$$" if step.formula else f"$${shown}$$"]


def _undecorated(function: Any) -> str:
    source = inspect.getsource(function)
    return re.sub(rf"(?s)\A.*?(?=\b(def|class) {function.__name__}\b)", "", source, count=1).strip()
