"""What sympy's solvers return is an answer as it stands."""

import pytest
import sympy
from sympy import Eq, Interval, Rational, oo

from nbexact import Formula, Number, Set, Table, Vector

a, b, x, w1, w2, w10 = sympy.symbols("a b x w1 w2 w10")


@pytest.mark.parametrize(
    ("kind", "answer", "expected", "outcome"),
    [
        (Set(), sympy.Matrix([[2, 1], [1, 2]]).eigenvals(), {1, 3}, "correct"),
        (Set(), sympy.roots(x**3 - 2 * x**2), {0, 2}, "correct"),
        (Set(), {0: 1, 1: 3}, {0, 1}, "unreadable"),
        (Vector(), sympy.solve([w1 + w2 - 3, w2 - w1 - 1]), [1, 2], "correct"),
        (Vector(), sympy.solve([w1 + w2 - 3, w2 - w1 - 1], dict=True), [1, 2], "correct"),
        (Vector(), {w10: 3, w2: 2, w1: 1}, [1, 2, 3], "correct"),
        (Vector(), {a: 1, b: 2}, [2, 1], "unreadable"),
        (Number(), sympy.solve([2 * x - 1]), 0.5, "correct"),
        (Number(), Eq(x, Rational(1, 2)), 0.5, "correct"),
        (Formula("x"), Eq(a, x**2), "x^2", "correct"),
        (Formula("x"), Eq(sympy.Function("f")(x), x**3), "x^2", "wrong"),
        (Formula("x"), Eq(x, x**2), "x^2", "review"),
        (Formula("x"), Interval.open(0, Rational(1, 8)), "0 < x < 1/8", "correct"),
        (Formula("x"), Interval.Lopen(0, 2), "0 < x <= 2", "correct"),
        (Formula("x"), Interval.Ropen(0, 2), "0 < x <= 2", "wrong"),
        (Formula("x"), Interval(1, oo), "x >= 1", "correct"),
        (Formula("x"), sympy.solveset(x**2 <= 4, x, sympy.Reals), "abs(x) <= 2", "correct"),
        (Formula("x"), "]0 ; 2/16[", "0 < x < 1/8", "correct"),
        (Formula("x"), "]0 ; 0,125[", "0 < x < 1/8", "correct"),
        (Formula("x"), "(0 < x, x < 1)", "0 < x < 1", "correct"),
        (Formula("x", "a"), "]0 ; 1[", "0 < x < 1", "unreadable"),
    ],
)
def test_a_result_of_sympy(kind, answer, expected, outcome):
    assert kind.mark(answer, expected).outcome == outcome


@pytest.mark.parametrize(
    ("kind", "target", "shown"),
    [
        (Number(), Rational(47, 10), r"\frac{47}{10} = 4.7"),
        (Number(), sympy.sqrt(2), r"\sqrt{2} \approx 1.4142"),
        (Number(), 12, "12"),
        (Number(), 0.123456789012345, r"\approx 0.12346"),
        (Number(rel=1e-8), 0.123456789012345, r"\approx 0.12345679"),
        (Table(), {"a": 2**0.5}, r"\approx \begin{array}{l|r}\text{a} & 1.4142\end{array}"),
        (Number(exact=True), Rational(1, 3), r"\frac{1}{3}"),
        (Set(), {Rational(1, 3)}, r"\left\{\frac{1}{3}\right\} \approx \left\{0.33333\right\}"),
    ],
)
def test_an_exact_reference_is_shown_with_its_decimals(kind, target, shown):
    assert kind.reference_latex(kind.target(target), "en") == shown
