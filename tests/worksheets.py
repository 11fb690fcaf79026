"""Mark answers as a student holds them, on a bundled exercise or one that a test writes."""

from functools import cache
from importlib.util import find_spec
from pathlib import Path
from textwrap import dedent

import numpy as np
import sympy

from nbexact import Steps
from nbexact._answers.capture import capture
from nbexact._exercise.files import exercise_names
from nbexact._exercise.loader import load, load_once
from nbexact._exercise.variant import Worksheet
from nbexact._marking.audit import draw_pool
from nbexact._marking.exercise import mark_exercise

ROOT = Path(__file__).parents[1]
#: The bundled exercises that load here.
NAMES = [name for name in exercise_names(ROOT) if name != "torch_training" or find_spec("torch")]
#: Those that can be set in R, and whose values can all be typed.
PORTABLE = [name for name in NAMES if name not in ("logistic_regression", "torch_training")]


def bundled(name):
    return load_once(ROOT, name)


@cache
def pool(name, size=10):
    """Pairs of parameters and their worksheet."""
    solved = bundled(name)
    return [(p, Worksheet(solved, p)) for p in draw_pool(solved, size, name).variants]


def chapter(name):
    return Worksheet(bundled(name), bundled(name).variants["chapter"])


def written(root, exercise, solution):
    """Load the exercise `quiz` from its two texts, whose own line 1 is the file's line 2."""
    for folder, text in [("exercises", exercise), ("solutions", solution)]:
        (root / folder).mkdir(exist_ok=True)
        (root / folder / "quiz.py").write_text("from nbexact import *\n" + dedent(text).lstrip("\n"))
    return load(root, "quiz")


def mark(sheet, answers, others=()):
    parts = sheet.solved.parts
    captured = {name: capture(answers, name, sheet.calls(parts[name])) for name in answers}
    return mark_exercise(sheet, captured, {str(n): other for n, other in enumerate(others)})


def outcomes(sheet, answers, others=()):
    """Those of the parts that were answered."""
    records = mark(sheet, answers, others)
    return {name: records[name].outcome for name in answers}


def all_correct(sheet, answers):
    records = mark(sheet, answers)
    wrong = {name: (answers[name], records[name]) for name in answers if records[name].outcome != "correct"}
    assert not wrong


def truth(sheet):
    """The true answers, without the functions. A working is its lines, and not its result alone."""
    return {
        name: part.kind.written(sheet.target(name)) if isinstance(part.kind, Steps) else sheet.answer(name)
        for name, part in sheet.solved.value_parts.items()
    }


def in_floats(value, figures=17):
    if isinstance(value, sympy.MatrixBase) and not value.free_symbols:
        return np.vectorize(lambda x: in_floats(x, figures), otypes=[float])(np.array(value)).squeeze()
    if isinstance(value, sympy.Expr) and value.is_number:
        return float(f"{float(value):.{figures}g}")
    return value


def carried_on(sheet, own):
    """All the answers of a student who gives those in `own` and makes no other slip."""
    parts, values = sheet.solved.value_parts, {}
    for name, part in parts.items():
        (values[name],) = (
            [part.kind.target(own[name])] if name in own else sheet.values(part, part.reference, values)
        )
    return {name: parts[name].kind.argument(value) for name, value in values.items()}
