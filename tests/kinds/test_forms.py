"""Formulas in a required form, up to constants, and with complex values. sympy gives the expected values."""

import math
import random

import pytest
import sympy as sp

from nbexact import Formula

x, a, t, C1, C2 = sp.symbols("x a t C1 C2")
f = sp.Function("f")

#: The form, the question, answers in that form, and equal answers in another.
FORMS = [
    (
        "factored",
        "6x^2 - 21x + 18",
        ["3(2x - 3)(x - 2)", "(6x - 9)(x - 2)", "6(x - 1.5)(x - 2)", "-3(2 - x)(2x - 3)", "y = (2x-3)(3x-6)"],
        ["3(2x^2 - 7x + 6)", "3x(2x - 7) + 18", "1*(6x^2 - 21x + 18)", "max(6x^2 - 21x + 18, -9)"],
    ),
    ("factored", "x^4 - 1", ["(x - 1)(x + 1)(x^2 + 1)"], ["(x^2 - 1)(x^2 + 1)"]),
    ("factored", "x^2 + 2x + 1", ["(x + 1)^2", "(x + 1)(1 + x)"], ["(x + 1)^2 + x - x"]),
    ("factored", "x^3 - 2x", ["x(x^2 - 2)", "x(x - √2)(x + √2)"], ["(x^2 - 2)(x^2 + x)/(x + 1)"]),
    ("factored", "2x + 4", ["2(x + 2)", sp.factor(2 * x + 4)], []),
    ("factored", "x^2 - a^2", ["(x - a)(x + a)"], ["x x - a a"]),
    ("factored", "exp(2x) - exp(x)", ["e^x (e^x - 1)"], []),
    ("factored", "x^2 - 3x + 2 = 0", ["(x - 1)(x - 2) = 0"], []),
    (
        "expanded",
        "(x + 2)^3",
        ["x^3 + 6x^2 + 12x + 8", "8 + 12x + 6x² + x³", "x^3 + 3*2x^2 + 3*4x + 8", sp.expand((x + 2) ** 3)],
        ["(x + 2)(x^2 + 4x + 4)", "x^3 + 6x(x + 2) + 8", "x^3 - (-6x^2 - 12x) + 8", "cbrt((x + 2)^9)"],
    ),
    ("expanded", "(x + 1)(x + sqrt(2))", ["x^2 + (1 + √2)x + √2"], []),
    ("expanded", "(1 + sqrt(2))^2", ["3 + 2√2"], []),
    (
        "single_fraction",
        "1/x + 1/(x + 1)",
        ["(2x + 1)/(x(x + 1))", r"\frac{2x + 1}{x^2 + x}", sp.together(1 / x + 1 / (x + 1))],
        ["(2 + 1/x)/(x + 1)", "(1/x + 1/(x + 1))/1", "1/x * (2x + 1)/(x + 1)", "(2x + 1)/(x^2 + x) + x - x"],
    ),
    ("single_fraction", "x/2 + 1/3", ["(3x + 2)/6"], []),
    (
        "partial_fractions",
        "1/(x^2 - 1)",
        ["1/(2(x - 1)) - 1/(2x + 2)", "(1/2)(1/(x - 1) - 1/(x + 1))", "0.5/(x - 1) - 0.5/(x + 1)"],
        ["1/((x - 1)(x + 1))", "x/(x^2 - 1) - 1/(x + 1)"],
    ),
    ("partial_fractions", "(2x + 1)/(x + 1)^2", ["2/(x + 1) - 1/(x^2 + 2x + 1)"], ["2x/(x+1)^2 + 1/(x+1)^2"]),
    ("partial_fractions", "x^3/(x^2 + 1)", ["x - x/(x^2 + 1)"], ["x(1 - 1/(x^2 + 1))"]),
    ("partial_fractions", "1/(x(x + a))", ["1/(a x) - 1/(a(x + a))", "(1/x - 1/(x + a))/a"], []),
]


@pytest.mark.parametrize(("form", "question", "right", "others"), FORMS)
def test_the_form_is_required(form, question, right, others):
    kind = Formula("x", "a", form=form)
    for expected in (question, right[0]):
        for answer in (*right, kind.written(kind.target(expected))):
            assert kind.mark(answer, expected), answer
        for answer in (question, *others):
            verdict = kind.mark(answer, expected)
            assert (verdict.outcome, "is equal to" in verdict.message) == ("wrong", True), answer


def test_the_form_alone_earns_nothing():
    assert "not equivalent" in Formula("x", form="factored").mark("(x - 1)(x - 3)", "x^2 - 3x + 2").message


def test_each_of_sympys_forms_has_that_form_and_no_other():
    rng = random.Random(5)
    for _ in range(8):
        p, q, r, s = rng.sample(range(1, 9), 4)
        product = rng.randint(2, 5) * (x - p) ** rng.randint(1, 2) * (x**2 + q) * (r * x + s)
        quotient = (x + 11) / product
        for pair in (
            {"factored": sp.factor(product), "expanded": sp.expand(product)},
            {"single_fraction": sp.cancel(quotient), "partial_fractions": sp.apart(quotient)},
        ):
            for form, expected in pair.items():
                for written, answer in pair.items():
                    assert bool(Formula("x", form=form).mark(answer, expected)) == (form == written)


def test_a_polynomial_too_large_to_factor_goes_to_a_person():
    assert Formula("x", form="factored").mark("x^9999 - 1", "x^9999 - 1").outcome == "review"
    assert Formula("x", form="factored").mark("(x + 1)^9999", "(1 + x)^9999")


ANTIDERIVATIVE, GENERAL = Formula("x", up_to="constant"), Formula("x", up_to="constants")
FORCED = sp.dsolve(f(x).diff(x, 2) - f(x).diff(x) - 2 * f(x) - 4)
WAVE = sp.dsolve(f(x).diff(x, 2) + 4 * f(x))
ROWS = [
    (ANTIDERIVATIVE, "x^3/3 + C", "correct", ["x^3/3", "x³/3 + c", "K + x^3/3 - 7", "F(x) = x^3/3 + C_1"]),
    (ANTIDERIVATIVE, x**3 / 3, "correct", ["x^3/3 + cte", "(x^3 + k)/3", "x^3/3 + const", x**3 / 3 + C1]),
    (ANTIDERIVATIVE, x**3 / 3, "correct", ["the answer is x^3/3 + C", sp.integrate(x**2, x), "x^3/3 + λ"]),
    (ANTIDERIVATIVE, x**3 / 3, "wrong", ["x^2", "C", "C x^3/3", "x^3/3 + Cx", "x^3 + C", "x^3/3 + x/10^9"]),
    (ANTIDERIVATIVE, x**3 / 3, "unreadable", ["sen(x)", "x^3/3 + i", "x^3/3 < C"]),
    (ANTIDERIVATIVE, "sin(x)^2/2", "correct", ["-cos(x)^2/2 + C", "-cos(2x)/4"]),
    (ANTIDERIVATIVE, "ln(abs(x))", "correct", ["ln|2x|", "ln|Cx|"]),
    (ANTIDERIVATIVE, "atan(x)", "review", ["-atan(1/x)"]),
    (ANTIDERIVATIVE, "asin(x)", "correct", ["C - acos(x)"]),
    (ANTIDERIVATIVE, "x abs(x)/2", "wrong", ["x^2/2"]),
    (Formula("x", "y", up_to="constant"), "x y", "wrong", ["x y + y"]),
    (Formula("x", complex=True, up_to="constant"), "-i e^(i x)", "correct", ["sin x - i cos x + 2i + C"]),
    (GENERAL, FORCED, "correct", [FORCED, FORCED.rhs, sp.latex(FORCED.rhs), "y = Ae^(2x) + Be^(-x) - 2"]),
    (GENERAL, FORCED, "correct", ["y(x) = λ e^(-x) + μ e^(2x) - 2 + 5e^(2x)", "(A e^(3x) - 2B)/e^x - 2"]),
    (GENERAL, FORCED, "correct", ["c_1e^(2x) + c_2e^(-x) - 2", "(A + B)e^(2x) + (A - B + K)e^(-x) - 2"]),
    (GENERAL, FORCED, "wrong", ["A e^(2x) + B e^(-x)", "A e^(2x) + B e^x - 2", "A e^(2x) + B e^(-x) + C"]),
    (GENERAL, FORCED, "wrong", ["A e^(2x) + B e^(-1.0001x) - 2", "A", "0", "A x^B"]),
    (GENERAL, WAVE, "correct", ["Acos(2x) + Bsin(2x)", "a cos 2x + b sin 2x", "A sin(2x + 1) + B cos(2x)"]),
    (GENERAL, WAVE, "review", ["A cos(2x + φ)"]),
    (GENERAL, WAVE, "unreadable", ["A e^(2ix) + B e^(-2ix)", "acos(2x) + bsin(2x)"]),
    (Formula("x", complex=True, up_to="constants"), WAVE, "correct", ["A e^(2ix) + B e^(-2ix)"]),
    (GENERAL, "(C1 + C2 x) exp(-50x)", "correct", ["Axe^(-50x) + Be^(-50x)"]),
    (GENERAL, "A exp(sqrt(2) x) + B", "correct", [C1 * sp.exp(math.sqrt(2) * x) + C2]),
    (GENERAL, ["A e^x + B e^(-x)", "A e^x - B e^(-x)"], "correct", [["P ch x + Q sh x", "P sh x + Q ch x"]]),
    (GENERAL, ["A e^x + B e^(-x)", "A e^x - B e^(-x)"], "wrong", [["P ch x + Q sh x", "P ch x + Q sh x"]]),
    (GENERAL, "A x", "review", ["x(" + "+".join(f"c{n}" for n in range(500)) + ")"]),
    (Formula("t", complex=True), sp.exp(sp.I * t), "correct", ["cos t + i sin t", "e^(jt)", "1/cis(-t)"]),
    (Formula("t", complex=True), sp.exp(sp.I * t), "wrong", ["cos t - i sin t", "cos t", "e^t"]),
    (Formula("t", complex=True), "1/(1 + j t)", "correct", ["(1 - it)/(1 + t^2)", 1 / (1 + 1j * t)]),
    (Formula("i", complex=True), "i + j", "wrong", ["2j", "2i"]),
    (Formula("x", complex=True, form="expanded"), "(x + i)^2", "correct", ["x^2 + 2ix - 1"]),
    (Formula("t"), "t", "unreadable", ["t + i", "t + sqrt(-1)"]),
]


@pytest.mark.parametrize(
    ("kind", "expected", "outcome", "answer"),
    [(*row[:3], answer) for row in ROWS for answer in row[3]],
    ids=lambda value: ascii(value)[:40] if isinstance(value, str) else "",
)
def test_verdict(kind, expected, outcome, answer):
    assert kind.mark(answer, expected).outcome == outcome


@pytest.mark.parametrize("answer", ["A e^(2x) - 2", "A e^(2x) + A e^(-x) - 2", "(A + B) e^(2x) - 2", "-2"])
def test_a_missing_constant_is_named(answer):
    assert "only some of the solutions" in GENERAL.mark(answer, FORCED).message


def test_any_change_of_basis_gives_the_same_family():
    rng, (A, B) = random.Random(8), sp.symbols("A B")
    for solution in [FORCED, WAVE] * 6:
        change = sp.Matrix(2, 2, [rng.randint(-2, 2) for _ in range(4)])
        first, second = change * sp.Matrix([A, B]) + sp.Matrix([1, -3])
        answer = solution.rhs.subs({C1: first, C2: second})
        assert bool(GENERAL.mark(answer, solution)) == (change.det() != 0)


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda: Formula("x", form="factorised"), "'factored'"),
        (lambda: Formula("x", up_to="scale"), "'constants'"),
        (lambda: Formula(up_to="constant"), "needs a variable"),
        (lambda: GENERAL.mark("x", -1 / (C1 + x)), "not linear"),
        (lambda: Formula("x").mark("x", sp.I * x), "complex=True"),
    ],
)
def test_an_author_is_told_what_to_give(make, words):
    with pytest.raises(ValueError, match=words):
        make()
