"""The assignment `derivations`, answered as students type, and checked against numpy and scipy."""

import numpy as np
import pytest
from scipy.optimize import minimize
from worksheets import bundled, chapter, mark, outcomes, pool

from nbexact._exercise.variant import Worksheet

RIDGE = {
    "expansion": "J(w) = ‖Xw − y‖² + λ‖w‖²\n= (wᵀXᵀ − yᵀ)(Xw − y) + λwᵀw\n= wᵀXᵀXw − 2wᵀXᵀy + yᵀy + λwᵀw",
    "cost_gradient": "∇J = 2XᵀXw − 2Xᵀy + 2λw",
    "cost_hessian": "2(XᵀX + λI)",
    "ridge_solution": ["2XᵀXw − 2Xᵀy + 2λw = 0", "(XᵀX + λI)w = Xᵀy", "w* = (XᵀX + λI)⁻¹Xᵀy"],
}
POINT = {"p": 5, "q": 7, "slope_x": 1, "slope_y": 2, "bound": 9}
KKT = {
    "lagrangian": "L = (x-5)² + (y-7)² + μ(x + 2y - 9)",
    "kkt_point": "2(x-5) + μ = 0\n2(y-7) + 2μ = 0\nx + 2y = 9\nμ(x + 2y - 9) = 0\nx = 5 - μ/2\ny = 7 - μ\n"
    "19 - 5μ/2 = 9\nμ = 4 > 0\nx = 5 - 2 = 3\ny = 3",
    "least_value": 20,
    "sensitivity": -4,
}


def others(name):
    return [sheet for _, sheet in pool(name, 24)]


def test_answers_as_they_are_written_by_hand_earn_full_marks():
    assert set(outcomes(chapter("ridge_derivation"), RIDGE).values()) == {"correct"}
    assert set(outcomes(Worksheet(bundled("kkt_in_steps"), POINT), KKT).values()) == {"correct"}


def test_a_lost_factor_in_the_gradient_costs_once():
    sheet = Worksheet(bundled("ridge_derivation"), {"fit_weight": 3, "penalty_weight": 7})
    answers = {
        "cost_gradient": "6X'(Xw - y) + 7λw",
        "cost_hessian": "6X'X + 7λI",
        "ridge_solution": "6X'(Xw - y) + 7λw = 0 ⇔ (6X'X + 7λI)w = 6X'y ⇔ w = 6(6X'X + 7λI)^-1 X'y",
    }
    found = outcomes(sheet, answers, others("ridge_derivation"))
    assert list(found.values()) == ["mistake", "follow_through", "follow_through"]


def test_a_bad_step_in_the_system_costs_half_a_point():
    answers = KKT | {
        "kkt_point": KKT["kkt_point"].partition("19 -")[0] + "19 - 5μ/2 = 9\n5μ = 10\nμ = 2\nx = 4\ny = 5",
        "least_value": 5,
        "sensitivity": -2,
    }
    records = mark(Worksheet(bundled("kkt_in_steps"), POINT), answers, others("kkt_in_steps"))
    assert [record.credit for record in records.values()] == [1, 0.5, 1, 1]
    assert records["kkt_point"].message["en"].startswith("Line 8 ")


def test_the_multipliers_sign_costs_once():
    answers = {
        "lagrangian": "(x-5)^2 + (y-7)^2 - mu(x + 2y - 9)",
        "kkt_point": ["2(x-5) = mu, 2(y-7) = 2mu, x + 2y = 9", "19 + 5mu/2 = 9", "mu = -4, x = 3, y = 3"],
        "least_value": 20,
    }
    found = outcomes(Worksheet(bundled("kkt_in_steps"), POINT), answers, others("kkt_in_steps"))
    assert list(found.values()) == ["mistake", "follow_through", "correct"]


def test_the_question_and_the_bare_result_earn_nothing():
    lazy = {"expansion": "‖Xw − y‖² + λ‖w‖²", "ridge_solution": RIDGE["ridge_solution"][::2]}
    assert not any(record.credit for record in mark(chapter("ridge_derivation"), lazy).values())
    lazy = {"lagrangian": "(x-5)² + (y-7)²", "kkt_point": "x = 3, y = 3, μ = 4"}
    assert not any(record.credit for record in mark(Worksheet(bundled("kkt_in_steps"), POINT), lazy).values())


@pytest.mark.parametrize("place", range(3))
def test_ridges_solution_is_what_scipy_finds(place):
    (data, sheet), rng = pool("ridge_derivation")[place], np.random.default_rng(place)
    X, y, lam = rng.normal(size=(6, 3)), rng.normal(size=6), 0.7
    best = minimize(
        lambda w: data["fit_weight"] * sum((X @ w - y) ** 2) + data["penalty_weight"] * lam * w @ w,
        np.zeros(3),
    )
    line = sheet.solved.parts["ridge_solution"].kind.written(sheet.target("ridge_solution"))[-1]
    code = line.removeprefix("w = ").replace("^T*", ".T @ ").replace("*(", "*inv(").replace(")^-1*", ") @ ")
    names = {"X": X, "y": y, "lam": lam, "d": 3, "eye": np.eye, "inv": np.linalg.inv}
    assert np.allclose(eval(code.replace("lambda", "lam"), names), best.x, atol=1e-4)


@pytest.mark.parametrize("place", range(3))
def test_the_least_value_and_its_slope_are_what_scipy_finds(place):
    data, sheet = pool("kkt_in_steps")[place]

    def least(bound):
        slack = {"type": "ineq", "fun": lambda z: bound - data["slope_x"] * z[0] - data["slope_y"] * z[1]}
        return minimize(lambda z: sum((z - [data["p"], data["q"]]) ** 2), [0, 0], constraints=slack).fun

    slope = least(data["bound"] + 0.5) - least(data["bound"] - 0.5)
    assert float(sheet.answer("least_value")) == pytest.approx(least(data["bound"]), rel=1e-4)
    assert float(sheet.answer("sensitivity")) == pytest.approx(slope, rel=1e-3)
