"""A random expression, printed and read back, has its own value or is unreadable. It never has another."""

import math
import random
import re
from contextlib import suppress

import pytest
import sympy as sp

from nbexact._answers.formulas import FormulaReader
from nbexact._answers.tree import Rejected, literal
from nbexact._kinds.intervals import FIRST_BITS, Budget, Evaluation, Unsettled, middle

x, y, theta, w1 = SYMBOLS = sp.symbols("x y theta w_1")
POINT = dict(zip(SYMBOLS, map(sp.Rational, ["0.71", "1.37", "0.43", "2.19"]), strict=True))
READER = FormulaReader(names=list(map(str, SYMBOLS)), rank=0, form="expression")
CIRCULAR = ("sin", "cos", "tan", "sec", "csc", "cot")
FUNCTIONS = [getattr(sp, a + f + h) for a in ("", "a") for f in CIRCULAR for h in ("", "h")]
FUNCTIONS += [sp.exp, sp.log, sp.sqrt, sp.Abs, sp.cbrt] * 5 + [sp.floor, sp.ceiling, sp.sign, sp.erf]
RAISED = str.maketrans("-0123456789xy", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹ˣʸ")


def expression(rng, depth):
    if not depth:
        numbers = [sp.Integer(rng.randint(2, 12)), sp.Rational(rng.randint(-9, 9), rng.randint(2, 7))]
        return rng.choice([*SYMBOLS, *numbers, *numbers, sp.pi, sp.E, sp.Float(rng.randint(1, 99) / 8)])
    a, b = (expression(rng, rng.randrange(depth)) for _ in range(2))
    ways = [
        *(lambda: a + b, lambda: a - b, lambda: a * b, lambda: a * b, lambda: a / b),
        *(lambda: a ** rng.choice([2, 3, -1, -2, x, y]), lambda: sp.binomial(a, rng.randint(2, 4))),
        *[lambda: rng.choice(FUNCTIONS)(a)] * 4,
    ]
    return rng.choice(ways)()


def by_hand(e):
    """Powers with ^, and most stars left out."""
    return re.sub(r"\*(?=[a-zE(])", " ", str(e).replace("**", "^"))


def unicode(e):
    text = re.sub(r"\*\*(\d+(?![\d.])|[xy]|\(-\d+\))", lambda m: m[1].strip("()").translate(RAISED), str(e))
    for plain, sign in {"**": "^", "sqrt": "√", "pi": "π", "theta": "θ", "_1": "₁", "-": "−"}.items():
        text = text.replace(plain, sign)
    return re.sub(r"(?<=\d)\*(?=[a-zπθ√(])", "", text).replace("*", "·")


def terse_latex(e):
    return sp.latex(e, fold_short_frac=True, ln_notation=True, inv_trig_style="full")


@pytest.fixture(scope="module")
def samples():
    rng, found = random.Random(12), []
    for _ in range(450):
        with suppress(TypeError):  # A step has no value.
            e = expression(rng, 3)
            steps = [float(sp.N(step.xreplace(POINT), 30)) for step in sp.preorder_traversal(e)]
            if all(abs(step) < 1e6 for step in steps):
                found.append((e, steps[0]))
    return found


@pytest.mark.parametrize(
    ("printed", "least"), [(str, 0.97), (sp.latex, 0.97), (by_hand, 0.9), (unicode, 0.9), (terse_latex, 0.85)]
)
def test_no_other_value_is_read(samples, printed, least):
    point, read = {str(symbol): literal(str(value))[1] for symbol, value in POINT.items()}, 0
    for e, value in samples:
        try:
            tree = READER.read(["text", printed(e)]).entries[0]
            found = middle(Evaluation(point, FIRST_BITS, Budget(), settle=True).value(tree))
        except (Rejected, Unsettled):
            continue
        assert math.isclose(found, value, rel_tol=1e-8, abs_tol=1e-10), printed(e)
        read += 1
    assert read >= least * len(samples) > 200
