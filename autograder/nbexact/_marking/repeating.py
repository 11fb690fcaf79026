"""Find the answers that only repeat a formula of the question, as `(x + 3)^2` does for "Expand (x + 3)²"."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache

import sympy

from nbexact._answers.phrases import outside_brackets
from nbexact._answers.spelling import normalise
from nbexact._answers.tree import LEAVES, Rejected, Tree, nodes, whole
from nbexact._answers.value import Value
from nbexact._catalogue import Text, say
from nbexact._errors import AuthorError
from nbexact._exercise.context import letters_of_data
from nbexact._exercise.loader import ValuePart
from nbexact._exercise.variant import Worksheet
from nbexact._kinds.doubt import in_doubt
from nbexact._kinds.formula.analysis import canonical
from nbexact._kinds.formula.matrices.kind import MatrixFormula
from nbexact._kinds.maths import MathsKind, tidied
from nbexact._kinds.verdict import Outcome, Verdict

#: The term by which a prompt says that a formula of the question earns nothing.
WORKED_OUT = "worked_out"
_FIELD = re.compile(r"\{\{ *(\w+) *\}\}")


def verdict_on_repeat(sheet: Worksheet, part: ValuePart, value: Value) -> Verdict | None:
    """For an answer that equals its reference. None if it is the student's own.

    The right answer may happen to be a formula that the question holds. So a repeat earns a final nothing
    only where the prompt says so and work is plainly left to do. Otherwise a person decides.
    """
    if value.shape or value.entries[0][0] in LEAVES:
        return None
    spelling = _spelling(value.entries[0])
    formulas = list(_repeatable(sheet, part))
    if (
        any(plain and _spelling(formula) == spelling for formula, plain in formulas)
        and WORKED_OUT in part.kind.terms
    ):
        return Verdict(Outcome.WRONG, 0.0, say("doubt.repeated"))
    # (x + 3)(x + 3) is no nearer to an expansion than (x + 3)², but it may be the factors that are asked for.
    loosely = _spelling(_with_powers(value.entries[0]))
    if not any(_spelling(_with_powers(formula)) == loosely for formula, _ in formulas):
        return None
    return None if spelling == _spelling(sheet.target(part.name).entries[0]) else in_doubt("repeated")


def holds_its_answer(sheet: Worksheet, part: ValuePart) -> bool:
    """Whether the question has a formula that equals the answer, and plainly leaves work to do."""
    target = sheet.target(part.name)
    formulas = (formula for formula, plain in _repeatable(sheet, part) if plain)
    return any(part.kind.accepts(Value((), (formula,)), target) for formula in formulas)


def _repeatable(sheet: Worksheet, part: ValuePart) -> Iterator[tuple[Tree, bool]]:
    """The question's formulas, other than the reference as it is written.

    With each, whether work is plainly left: it is in the part's own prompt, or longer than the reference.
    """
    target = sheet.target(part.name)
    if not isinstance(part.kind, MathsKind | MatrixFormula) or target.shape:
        return
    reference = target.entries[0]
    letters = tuple(letters_of_data(sheet.solved).items())
    for text in (part.part.prompt, sheet.solved.statement):
        for formula in _formulas(part.kind, _filled(sheet, text), letters, tuple(sheet.numbers.items())):
            if _spelling(formula) != _spelling(reference):
                yield formula, text is part.part.prompt or _size(formula) > _size(reference)


def _filled(sheet: Worksheet, text: Text) -> tuple[str, ...]:
    """The maths of a text in every language, with the student's values in its fields."""
    fields = sheet.solved.fields

    def value(field: re.Match[str]) -> str:
        if field[1] not in fields:
            return field[0]
        if (rule := fields[field[1]]) is None:
            return "{" + sheet.data_behind(field[1])[field[1]].strip('"') + "}"
        with suppress(AuthorError):
            shown = sheet.call(rule, {"language": "en"})
            return shown if isinstance(shown, str) else "{" + sympy.latex(shown) + "}"
        return field[0]

    words = "\n".join(dict.fromkeys(text.values()))
    # A field that stands in prose is typeset as maths.
    spans = re.finditer(rf"\$+([^$]+)\$+|`([^`]+)`|({_FIELD.pattern})", words)
    return tuple(_FIELD.sub(value, maths) for maths in dict.fromkeys(x[1] or x[2] or x[3] for x in spans))


@lru_cache(maxsize=4096)
def _formulas(
    kind: MathsKind | MatrixFormula,
    spans: tuple[str, ...],
    letters: tuple[tuple[str, str], ...],
    data: tuple[tuple[str, float], ...],
) -> list[Tree]:
    """Each equation or inequality that the kind can read, and each of its sides."""
    reader = kind.reader(None).but(rank=0, letters=dict(letters), data=dict(data))
    found: list[Tree] = []
    for span in spans:
        for piece in outside_brackets(normalise(re.sub(r"\\q?quad", ";", span)), r";|, "):
            for text in dict.fromkeys([piece, *outside_brackets(piece, r"[=≈<>]+")]):
                with suppress(Rejected):
                    entries = reader.read(["text", text.rstrip(".,?")]).entries
                    found += map(tidied, entries) if isinstance(kind, MathsKind) else entries
    return [formula for formula in found if formula[0] not in LEAVES]


def _spelling(tree: Tree) -> str:
    return canonical(_with_flat_sums(tree))


def _with_flat_sums(tree: Tree) -> Tree:
    if tree[0] in LEAVES:
        return tree
    args = [_with_flat_sums(arg) if isinstance(arg, tuple) else arg for arg in tree[1:]]
    if tree[0] == "add":
        args = [term for arg in args for term in (arg[1:] if arg[0] == "add" else [arg])]
    return (tree[0], *args)


def _with_powers(tree: Tree) -> Tree:
    """With each factor that is repeated written as a power."""
    if tree[0] in LEAVES:
        return tree
    args = [_with_powers(arg) if isinstance(arg, tuple) else arg for arg in tree[1:]]
    if tree[0] == "mul":
        args = [x if count == 1 else ("pow", x, whole(count)) for x, count in Counter(args).items()]
    return (tree[0], *args)


def _size(tree: Tree) -> int:
    return sum(1 for _ in nodes(tree))
