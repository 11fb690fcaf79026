"""Number, Vector, Matrix and Set."""

import math
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
import sympy as sp
from hypothesis import given, settings
from hypothesis import strategies as st
from sympy import Rational as R

from nbexact import Matrix, Number, Set, Vector
from nbexact._answers.capture import capture

seeded = settings(derandomize=True, deadline=None, database=None, max_examples=100)
decimals = st.builds(
    lambda n, e: Decimal(n).scaleb(e), st.integers(-(10**7), 10**7).filter(bool), st.integers(-30, 30)
)

WAYS = [
    (
        Number(),
        R(1, 500),
        ["2×10^-3", "2 x 10^-3", "2·10⁻³", "2E-3", "0,002", "2,0e-3", "2,0.10^-3", "0,2 %", " .002 "],
    ),
    (
        Number(),
        R(1, 500),
        ["a = 0.002", "≈ 0,002", r"2\times 10^{-3}", "\frac{1}{500}", "$0{,}002$", pd.Series([0.002])],
    ),
    (
        Number(),
        2 * sp.sqrt(2),
        ["2√2", "√8", "2 sqrt(2)", "2*np.sqrt(2)", "2^1,5", "4/√2", r"2\sqrt{2}", "2/√(0,5)"],
    ),
    (Number(), -12345, ["-12 345", "−12\u202f345", "-1,2345e4", "-1,234×10^4"]),
    (
        Number(),
        sp.log(1000) / sp.log(R(101, 99)),
        [345, "ln(1000)/ln(101/99)", "-3/log10(99/101)", "log(1000, 101/99)"],
    ),
    (Number(), sp.gamma(R(1, 3)), [2.68]),
    (Number(exact=True), sp.sqrt(2) / 3, [(1 / 3) * sp.sqrt(2), 2**0.5 / 3, "sqrt(2/9)", "2/(3√2)"]),
    (Number(exact=True), sp.log(6) - sp.log(2) - sp.log(3), [0, 1e-16, "sin(pi)"]),
    (Number(exact=True), sp.factorial(25), [float(math.factorial(25)), "25!"]),
    (Number(exact=True), 1 / 3, [Fraction(1, 3), 1 / 3]),
    (
        Vector(),
        [R(1, 2), R(-1, 2)],
        ["(0,5 ; −0,5)", "[0,5, -0,5]", "[0.5 -0.5]", "(1/2,-1/2)", "½(1, -1)", "[1,-1]/2"],
    ),
    (
        Vector(),
        [R(1, 2), R(-1, 2)],
        ["(0.5, -0.5)ᵀ", "c(0.5, -0.5)", "w = (0.5; -0.5)", ["1/2", "-0,5"], [[0.5], [-0.5]]],
    ),
    (Vector(), [7, 400], ["7,400", "7 400", "[  7. 400.]", "7\n400"]),
    (Vector(), [3], [3, [[3]]]),
    (
        Matrix(),
        [[5, 3], [3, 3.5]],
        ["[5 3; 3 3.5]", "[5,3;3,3.5]", "5 3\n3 3,5", "[[5 3]\n [3 3.5]]", "1/2 [[10,6],[6,7]]"],
    ),
    (Matrix(), "1,2;3,4", ["[[1,2], [3,4]]", pd.DataFrame([[1, 2], [3, 4]]), [np.array([1, 2]), (3, 4)]]),
    (
        Set(),
        {1, 2},
        ["{1,2}", "2 ; 1", "1 et 2", [1, 2, 2], sp.FiniteSet(1, 2), [2.0000000000000004, 2.0, 1]],
    ),
    (Set(), {R(1, 2), R(3, 2)}, ["{0,5 ; 1,5}"]),
    (Set(), [sp.sqrt(2), -sp.sqrt(2)], [[1.41, -1.41]]),
    (Set(), {1000, 1001}, [[1001, 1000]]),
    (Set(), set(), ["∅", {}, [], sp.EmptySet, np.array([])]),
]


@pytest.mark.parametrize(("kind", "expected", "answers"), WAYS)
def test_ordinary_ways_of_writing_a_right_answer(kind, expected, answers):
    for answer in [*answers, kind.written(kind.target(expected))]:
        assert kind.mark(answer, expected), answer


@pytest.mark.parametrize(
    ("kind", "answer", "expected", "words"),
    [
        (Number(), -0.17, R(-1, 6), "too few figures"),
        (Number(), 0.166, R(1, 6), "round only at the end"),
        (Number(), 2, R(3, 2), "not the right answer"),
        (Number(), 1e-8, 0, "not the right answer"),
        (Number(abs=1e-12), 1e-10, 0, "not the right answer"),
        (Number(exact=True), -0.1667, R(-1, 6), "exact value"),
        (Number(exact=True), Fraction(10**15 + 1, 10**15), 1, "not the right answer"),
        (Number(exact=True), "sqrt(2) + exp(-1000)", sp.sqrt(2), "not the right answer"),
        (Vector(), [0.17, 1], [R(1, 6), 1], "too few figures"),
        (Vector(), [0.17, 5], [R(1, 6), 1], "not the right answer"),
        (Vector(partial=True), [4, 5], [1, 2], "not the right answer"),
        (Set(), [1000], {1000, 1001}, "not the right answer"),
    ],
)
def test_a_wrong_answer_is_told_why(kind, answer, expected, words):
    verdict = kind.mark(answer, expected)
    assert (verdict.outcome, verdict.credit) == ("wrong", 0)
    assert words in verdict.message
    assert words in repr(verdict)


@seeded
@given(decimals, st.integers(1, 6), st.sampled_from([1, -1]))
def test_the_edge_of_figures_is_inclusive(target, figures, side):
    edge = Fraction(target) + side * Fraction(Decimal(5).scaleb(target.adjusted() - figures))
    assert Number(figures=figures).mark(edge, target)
    assert not Number(figures=figures).mark(edge + side * Fraction(1, 10**80), target)


@seeded
@given(decimals, st.integers(1, 500), decimals.map(abs), st.sampled_from([1, -1]))
def test_meeting_either_tolerance_passes(target, thousandths, margin, side):
    kind = Number(rel=thousandths / 1000, abs=float(margin))
    edge = Fraction(target) + side * max(abs(Fraction(target)) * thousandths / 1000, Fraction(margin))
    assert kind.mark(edge, target)
    assert not kind.mark(edge + side * Fraction(1, 10**80), target)


@seeded
@given(decimals, st.sampled_from([1, -1]))
def test_a_float_is_its_shortest_text_at_the_edge(target, side):
    edge = float(target + side * Decimal(5).scaleb(target.adjusted() - 3))
    assert Number().mark(edge, target)
    assert not Number().mark(math.nextafter(edge, side * math.inf), target)


@seeded
@given(
    st.fractions(-1000, 1000, max_denominator=5000),
    st.sampled_from([{}, {"rel": 0.02, "abs": 1}, {"exact": True}, {"abs": 0}]),
)
def test_every_holder_of_the_right_value_passes(x, keywords):
    kind = Number(**keywords)
    answers = [x, str(x), sp.Rational(x), [x], kind.written(kind.target(x))]
    assert all(kind.mark(answer, x) for answer in answers + [float(x)] * (keywords != {"abs": 0}))


@seeded
@given(st.lists(st.tuples(st.integers(-99, 99), st.booleans()), min_size=1, max_size=8))
def test_partial_credit_is_the_share_of_right_entries(entries):
    verdict = Vector(partial=True).mark([x + slip for x, slip in entries], [x for x, _ in entries])
    assert verdict.credit == sum(not slip for _, slip in entries) / len(entries)


def value_of(kind, answer):
    return kind.read(capture({"a": answer}, "a"), None)


def received(kind, answer):
    return kind.argument(value_of(kind, answer))


def test_values_are_exact_for_later_references():
    assert {received(Number(), 0.167)} == {R(167, 1000)}
    assert received(Matrix(), [[0.5, 0], [0, 2.0]]).inv() == sp.diag(2, R(1, 2))
    assert received(Number(exact=True), 1 / 3) * 3 == 1
    assert sp.simplify(received(Number(), "4/√2") ** 2) == 8


def test_between_bounds_follow_through_and_rejects_nothing():
    kind = Vector(between=(0, None))
    assert [kind.in_domain(value_of(kind, [1, x])) for x in (-1, 0, 1e-9)] == [False, False, True]
    assert Number(between=(0, 1)).mark(5, 5)


def test_a_target_of_another_shape_is_wrong():
    assert Vector().compare(Vector().target([1, 2]), Vector().target([1, 2, 3])).outcome == "wrong"


@pytest.mark.parametrize(
    ("kind", "answer", "language", "shown"),
    [
        (Number(), 0.167, "en", "0.167"),
        (Number(), 0.5, "fr", "0{,}5"),
        (Number(), -1 / 6, "en", "-0.166666666667"),
        (Number(), "3/2", "en", r"\frac{3}{2}"),
        (Number(), 3e-16, "en", r"3 \times 10^{-16}"),
        (Number(), 10**900, "en", r"1 \times 10^{900}"),
        (Number(), "2√2", "en", r"2 \sqrt{2}"),
        (Vector(), [0.25, "1/4"], "en", r"\begin{pmatrix}0.25 \\ \frac{1}{4}\end{pmatrix}"),
        (Set(), [2, 0.5], "fr", r"\left\{0{,}5\,;\, 2\right\}"),
    ],
    ids=range(9),
)
def test_an_answer_is_shown_as_it_was_written(kind, answer, language, shown):
    assert kind.latex(value_of(kind, answer), language) == shown


def test_a_long_answer_is_shown_in_part():
    assert len(Vector().latex(value_of(Vector(), range(5000)), "en")) < 200


def test_the_prompt_states_the_precision():
    assert "3 significant figures" in Number().instruction()["en"]
    assert "within 2%, or within ±0.5" in Number(rel=0.02, abs=0.5).instruction()["en"]
    assert "±0,5" in Number(abs=0.5).instruction()["fr"]


@pytest.mark.parametrize(
    "keywords",
    [
        {"exact": True, "rel": 0.1},
        {"figures": 0},
        {"rel": 2},
        {"abs": -1},
        {"abs": "tiny"},
        {"between": 1},
        {"between": (1, 0)},
        {"partial": True},
    ],
)
def test_wrong_keywords_are_refused_by_name(keywords):
    with pytest.raises((ValueError, TypeError), match=next(iter(keywords))):
        Number(**keywords)


@pytest.mark.parametrize(
    "expected", [None, [1, 2], sp.Symbol("x"), sp.zoo, sp.nan, sp.I, float("nan"), "1/0", sp.true]
)
def test_a_reference_without_a_value_is_the_authors_error(expected):
    with pytest.raises(ValueError, match=r"not"):
        Number().mark(1, expected)
