"""A zero is final only if no ordinary reading is right, and full marks rest on no far-fetched one.

The verdicts are model-labelled.
"""

import datetime
import math

import numpy as np
import pandas as pd
import pytest

from nbexact import Basis, Choice, Formula, Matrix, Number, Set, Vector


def told(kind, answer, expected):
    """The outcome, or for another reading its key."""
    verdict = kind.mark(answer, expected)
    assert verdict.text["en"] and verdict.text["fr"]
    return verdict.doubt.key if verdict.outcome == "review" else verdict.outcome


@pytest.mark.parametrize(
    ("unit", "answer", "expected", "result"),
    [
        # A forgotten power is no product of two symbols.
        ("m^2", "35 mm", 35, "wrong"),
        ("Pa", "7 N/mm", 7, "wrong"),
        ("m/s^2", "9.81 m/ss", 9.81, "unit"),
        ("W/(m*K)", "0.6 W/mK", 0.6, "correct"),
        ("Pa", "3 kg/ms^2", 3, "correct"),
        ("N*m", "5 Nm", 5, "correct"),
        # Letter case.
        ("m", "5 M", 5, "unit_case"),
        ("s", "5 S", 5, "unit_case"),
        ("m", "5 M", 6, "wrong"),
        ("MPa", "2.5 Mpa", 2.5, "correct"),
        ("MPa", "2.5 mpa", 2.5, "unit_spelling"),
        ("mW", "5 mw", 5, "correct"),
        ("MW", "5 mw", 5, "unit_spelling"),
        ("mW", "5 MW", 5, "unit_case"),
        ("kPa", "101 kpa", 101, "correct"),
        ("Pa", "101 pa", 101, "correct"),
        ("mA", "20 ma", 20, "correct"),
        ("K", "300 k", 300, "correct"),
        ("kWh", "3 KWH", 3, "correct"),
        ("m/s", "45 KM/H", 12.5, "correct"),
        # Plurals, and loose names.
        ("kg", "3 kgs", 3, "correct"),
        ("m", "3 Kms", 3000, "correct"),
        ("m", "3 ms", 3, "unit_spelling"),
        ("N", "10 lb", 44.48, "mass_for_force"),
        ("bar", "2 kg/cm^2", 1.9613, "mass_for_force"),
        ("N", "10 kg", 10, "wrong"),
        ("delta_degC", "8 degrees", 8, "correct"),
        ("delta_degF/min", "8 degrees per minute", 8, "correct"),
        ("degC", "65°", 65, "correct"),
        ("K", "8 degrees", 8, "temperature_difference"),
        ("K", "8 °C", 8, "temperature_difference"),
        ("degC", "8 K", 8, "temperature_difference"),
        ("dBm", "100 mW", 20, "unit"),
        ("m/s", "45 kmh", 12.5, "correct"),
        ("m^2", "35 sqm", 35, "correct"),
        ("m^2", "100 sq ft", 9.29, "correct"),
        ("mol/L", "5 molL", 5, "unit"),
        ("min", "90 m", 90, "unit_spelling"),
        ("degree", "π/6", 30, "degrees"),
        ("degree", "π/3", 30, "wrong"),
        ("m", "π/6", 30, "wrong"),
        # Rates.
        ("1/s", "0.025 1/s", 0.025, "correct"),
        ("1/s", "0.025 1/s", 0.0251, "wrong"),
        ("1/s", "0.0251/s", 0.0251, "correct"),
        ("1/s", "0.025 (1/s)", 0.025, "correct"),
        ("1/s", "1.5 1/min", 0.025, "correct"),
        ("rpm", "1500 min^-1", 1500, "correct"),
        ("1/min", "1500 rpm", 1500, "correct"),
        ("rpm", "25 Hz", 1500, "correct"),
        ("Hz", "25 s^-1", 25, "correct"),
        ("1/s", "314 rad/s", 314, "correct"),
        ("1/min", "95.49 rpm", 600, "turns"),
        ("1/s", "50 Hz", 100 * math.pi, "turns"),
        ("mL/km", "6.5 L/100 km", 65, "correct"),
        ("L/100km", "6,5 l aux 100 km", 6.5, "correct"),
        ("L/(100 km)", "0.065 L/km", 6.5, "correct"),
        # LaTeX, brackets and durations.
        ("ohm", r"47\,\Omega", 47, "correct"),
        ("ohm", r"4.7\,\mathrm{k\Omega}", 4700, "correct"),
        ("nF", r"2.2\,\mu\text{F}", 2200, "correct"),
        ("K", r"20^{\circ}\mathrm{C}", 293.15, "correct"),
        ("km/h", r"10\,\frac{\text{m}}{\text{s}}", 36, "correct"),
        ("N*m", r"5\ \text{N}\cdot\text{m}", 5, "correct"),
        ("km/h", "10 [m/s]", 36, "correct"),
        ("min", datetime.timedelta(hours=1.5), 90, "correct"),
        ("h", datetime.timedelta(days=2, seconds=1800), 48.5, "correct"),
        ("s", -datetime.timedelta(seconds=1.5), -1.5, "correct"),
        ("min", pd.Timedelta("1.5h"), 90, "correct"),
        ("h", np.timedelta64(90, "m"), 1.5, "correct"),
        ("min", "1:30:00", 90, "correct"),
        ("min", 90, datetime.timedelta(hours=1.5), "correct"),
        ("min", datetime.date(2026, 1, 1), 90, "unreadable"),
    ],
)
def test_units(unit, answer, expected, result):
    assert told(Number(unit=unit), answer, expected) == result


@pytest.mark.parametrize(
    ("kind", "answer", "expected", "result"),
    [
        (Number(abs=0.05), "5.46%", 5.46, "percent"),
        (Number(), "5.46%", 0.0546, "correct"),
        (Number(), "5.46%", 7.1, "wrong"),
        (Vector(), ["20 %", "80 %"], [20, 80], "percent"),
        (Number(), "log(1000)", 3, "logarithm"),
        (Number(), "log 8", 3, "logarithm"),
        (Number(), "ln(1000)", 3, "wrong"),
        (Number(), "10 cos(60)", 5, "degrees"),
        (Number(), "12.345", 12345, "separator"),
        (Set(), "1,5", {1.5}, "separator"),
        (Number(), "12 kilometres", 12000, "words_after"),
        (Number(), "12 kilometres", 13000, "wrong"),
        (Number(), (0.25, 2.8e-15), 0.25, "among_others"),
        (Number(), "3, 4", 4, "among_others"),
        (Number(), [1, 2, 3, 4], 4, "unreadable"),
        (Vector(), "<2, -1, 7>", [2, -1, 7], "correct"),
        (Vector(), "v = ⟨2; -1; 7⟩", [2, -1, 7], "correct"),
        (Vector(), r"\langle 2, -1, 7 \rangle", [2, -1, 7], "correct"),
        (Basis(), "<1, 2, 0>, <0, 1, 3>", [[1, 2, 0], [0, 1, 3]], "correct"),
        (Vector(exact=True), [True, False, True], [1, 0, 1], "correct"),
        (Vector(), [1, 0, 1], np.array([3, 1, 4]) > 2, "correct"),
        (Matrix(), np.eye(2) > 0, [[1, 0], [1, 1]], "wrong"),
        (Set(), "ln -(3, 4)", {3, 4}, "unreadable"),
        (Basis(), [[1, 2, 0], [50, 101, 4]], [[1, 2, 0], [0, 1, 3]], "whole_as_rounded"),
        (Basis(), [[1, 2, 0], [50, 101, 3]], [[1, 2, 0], [0, 1, 3]], "correct"),
        (Basis(), [[1, 1.41, 0], [1, 1.42, 0.001]], [[1, 2**0.5, 0], [0, 0.3, 1]], "nearly_dependent"),
        (Vector(up_to="scale"), [99, 199], [1, 2], "whole_as_rounded"),
        (Vector(up_to="scale"), [1, 2, 3], [0.267, 0.535, 0.802], "correct"),
        (Choice(["convex", "concave"]), "réponse b", "b", "correct"),
        (Choice(["convex", "concave"]), "The answer is (b).", "b", "correct"),
        (Choice(["convex", "concave"]), "option a", "b", "wrong"),
        (Choice(["convex", "concave"]), "I think it is concave", "b", "among_others"),
        (Choice(["convex", "concave"]), "not b", "b", "among_others"),
    ],
)
def test_notation(kind, answer, expected, result):
    assert told(kind, answer, expected) == result


@pytest.mark.parametrize(
    ("kind", "answer", "expected", "result"),
    [
        (Vector(), [0, 5], [3e-16, 5], "correct"),
        (Vector(), [-1.1e-16, 5], [3e-16, 5], "correct"),
        (Vector(), [3.1e-8, 5e8], [0, 5e8], "correct"),
        (Vector(), [0.001, 5], [3e-16, 5], "wrong"),
        (Vector(), [0, 5e-16], [3e-16, 5e-16], "noise"),
        (Matrix(), [[1, 0], [0, 1]], [[1, math.sin(math.pi)], [0.1 + 0.2 - 0.3, 1]], "correct"),
        (Set(), {0, 3}, {-4.4e-16, 3}, "correct"),
        (Number(), 0, 0.1 + 0.2 - 0.3, "correct"),
        (Number(), math.sin(math.pi), 0.1 + 0.2 - 0.3, "noise"),
        # A small value is not noise.
        (Number(), 2.22e-16, 2.0**-52, "correct"),
        (Number(), 4.44e-16, 2.0**-52, "wrong"),
        (Number(), 0, 1.602e-19, "noise"),
        (Number(), 3.2e-19, 1.602e-19, "wrong"),
        (Number(unit="J"), 0, 1.602e-16 * math.pi, "noise"),
    ],
)
def test_rounding_noise_in_a_reference_counts_as_zero(kind, answer, expected, result):
    assert told(kind, answer, expected) == result


FACTORED = Formula("z", form="factored", complex=True)
ANTIDERIVATIVE = Formula("x", up_to="constant")


@pytest.mark.parametrize(
    ("kind", "answer", "expected", "result"),
    [
        # Equal for positive values.
        (Formula("g", "h"), "h sqrt(g/h)", "sqrt(g*h)", "positive"),
        (Formula("g", "h", positive=["g", "h"]), "h sqrt(g/h)", "sqrt(g*h)", "correct"),
        (Formula("g", "h"), "g sqrt(g/h)", "sqrt(g*h)", "wrong"),
        (Formula("v", "g", "h"), "v = h sqrt(g/h)", "v = sqrt(g*h)", "positive"),
        (Formula("p", "q", "r"), "(p^q)^r", "p^(q*r)", "positive"),
        (Formula("p", "q", "r", positive="p"), "(p^q)^r", "p^(q*r)", "correct"),
        (Formula("p", "q", "r", integer=["q", "r"]), "(p^q)^r", "p^(q*r)", "correct"),
        (Formula("x"), "sqrt(x^2)", "x", "positive"),
        (Formula("x"), "x", "|x|", "wrong"),
        (Formula("x"), "max(x, 0)", "x", "wrong"),
        (Formula("x"), "x = 2", "x^2 = 4", "wrong"),
        # Equal where both are defined.
        (Formula("v", "g", "h"), "v = sqrt(g) sqrt(h)", "v = sqrt(g*h)", "correct"),
        (Formula("v", "g", "h"), "sqrt(g) sqrt(h) = v", "v = sqrt(g*h)", "correct"),
        (Formula("v", "g", "h"), "v^2 = g h", "v = sqrt(g*h)", "wrong"),
        (ANTIDERIVATIVE, "ln|x - 4| + C", "ln(x - 4)", "correct"),
        (ANTIDERIVATIVE, "ln|4 - x|", "ln(x - 4)", "correct"),
        (ANTIDERIVATIVE, "ln|x + 4| + C", "ln(x - 4)", "wrong"),
        (ANTIDERIVATIVE, "ln|x - 40| + C", "ln(x - 40)", "correct"),
        (ANTIDERIVATIVE, "ln|x - 1|/2 - ln|x + 1|/2", "ln(x - 1)/2 - ln(x + 1)/2", "correct"),
        (ANTIDERIVATIVE, "ln(x) + C", "ln|x|", "domain"),
        (ANTIDERIVATIVE, "ln(x^2)/2 + C", "ln|x|", "correct"),
        (Formula("x", up_to="constant", positive="x"), "ln(x) + C", "ln|x|", "correct"),
        (FACTORED, "z^2 + 25", "(z - 5i)(z + 5i)", "wrong"),
        (FACTORED, "z^2 + 25", "z^2 + 25", "wrong"),
        (FACTORED, "(z + 5i)(z - 5i)", "z^2 + 25", "correct"),
        (Formula("z", form="factored"), "z^2 - 2", "(z - sqrt(2))(z + sqrt(2))", "wrong"),
        (Formula("z", form="factored"), "(z - √2)(z + √2)", "z^2 - 2", "correct"),
        (Formula("x", "y", figures=3), "5.56x - 2y = 17.2", "2.78095x - y = 8.61274", ""),
        (Formula("x", "y", figures=3), "5.56x - 2y = 12.7", "2.78095x - y = 8.61274", "wrong"),
        (Formula("x"), "log(x)", "log10(x)", "logarithm"),
    ],
)
def test_formulas(kind, answer, expected, result):
    assert told(kind, answer, expected) == result


def test_alone_a_whole_answer_may_be_rounded_but_not_miscounted():
    assert [told(Number(), x, 12345) for x in (12345, 12300, 12346)] == ["correct", "correct", "wrong"]
    assert Number(figures=3).mark(12346, 12345)


def test_a_references_labels_are_respected():
    means = pd.Series({"north": 14.25, "south": 18.0, "east": 2.5})
    for right in (means.iloc[::-1], means.sort_values().to_frame().T, means.to_dict(), means.to_numpy()):
        assert Vector().mark(right, means)
    assert Vector().mark(means.rename({"north": "N"}).iloc[::-1], means)
    assert not Vector().mark(means.set_axis(["south", "north", "east"]), means)
    assert not Vector().mark(means.to_numpy()[::-1], means)
    grid = pd.DataFrame([[1, 2], [3, 4]], index=["a", "b"], columns=["x", "y"])
    assert Matrix().mark(grid.iloc[::-1, ::-1], grid)
    assert not Matrix().mark(grid.set_axis(["y", "x"], axis=1), grid)


def test_the_row_numbers_that_a_sort_leaves_are_no_labels():
    values = pd.Series([3, 1, 2])
    assert not Vector().mark(values.sort_values(ascending=False), values.sort_values())
    assert Vector().mark(pd.Series([1, 2, 3]), values.sort_values())


@pytest.mark.parametrize(
    ("answer", "result"),
    [
        ("1/6 (16.7%)", "among_others"),
        ("17% (1/6)", "among_others"),
        ("1/5 (20%)", "wrong"),
        ("2 (1/12)", "correct"),
    ],
)
def test_a_value_may_be_said_again_in_brackets(answer, result):
    assert told(Number(), answer, 1 / 6) == result


@pytest.mark.parametrize(
    ("answer", "result"),
    [
        ({"y": -1, "x": 2}, "as_a_list"),
        ({"up": 2, "down": -1}, "as_a_list"),
        ({"y": 2, "x": -1}, "unreadable"),
    ],
)
def test_a_dict_may_stand_for_a_vector_whose_entries_have_no_names(answer, result):
    assert told(Vector(), answer, [2, -1]) == result
