"""Bases, and vectors up to a factor. Expected values come from scipy and sympy."""

import numpy as np
import pytest
import scipy.linalg
import sympy as sp
from worksheets import in_floats, outcomes, written

from nbexact import Basis, Vector
from nbexact._exercise.context import context
from nbexact._exercise.variant import Worksheet
from nbexact._marking.audit import draw_pool
from nbexact._notebooks.release.cells import helper_entry

PLANE = [[1, 0, -2], [0, 1, 3]]


def short(array):
    return np.vectorize(lambda x: in_floats(sp.Float(x), 3))(array)


@pytest.mark.parametrize("seed", range(25))
def test_any_change_of_basis_leaves_the_verdict(seed):
    rng = np.random.default_rng(seed)
    n = int(rng.integers(3, 7))
    A = rng.integers(1, 9, (int(rng.integers(1, n)), n)) * rng.choice([-1, 1], n)
    expected, found = sp.Matrix(A).nullspace(), scipy.linalg.null_space(A)
    k = found.shape[1]
    mixed = found @ (scipy.linalg.orth(rng.normal(size=(k, k))) * 10.0 ** rng.integers(-9, 9, k))
    for answer in (expected, sp.Matrix.hstack(*expected), mixed, mixed.T, list(mixed.T), short(mixed)):
        assert Basis().mark(answer, expected)
        assert Basis().mark(answer, found)
    assert Basis(orthonormal=True).mark(short(found), expected)
    assert "length 1" in Basis(orthonormal=True).mark(2 * found, expected).message
    tilted = mixed + 0.1 * np.outer(A[0] / np.linalg.norm(A[0]), np.linalg.norm(mixed, axis=0))
    assert "not in the space" in Basis().mark(tilted, expected).message
    assert "whole space" in Basis().mark(mixed[:, 1:], expected).message
    if k > 1:
        repeated = short(np.column_stack([found[:, 1:], found[:, 1] / 3]))
        assert not Basis().mark(repeated, expected)


@pytest.mark.parametrize(
    "answer",
    [
        "{(1, 0, -2), (1, 1, 1)}",
        "(1, 0, -2) and (1, 1, 1)",
        "Vect((1 ; 0 ; -2), (0,5 ; 0,5 ; 0,5))",
        "span{(1, 0, -2)ᵀ, (1, 1, 1)ᵀ}",
        ["(1, 0, -2)", "(1, 1, 1)"],
        {(1, 0, -2), (1, 1, 1)},
        [np.array(PLANE).T],
        [[1000, 1001, 1003], [1001, 1002, 1004]],
    ],
)
def test_ways_to_write_a_basis(answer):
    assert Basis().mark(answer, PLANE)


@pytest.mark.parametrize(
    ("answer", "words"),
    [
        ([[1, 1, 1], [1, 1, 1.0001]], "nearly parallel"),
        ([*PLANE, [1, 1, 1]], "not independent"),
        ([[1, 1, 1], [0, 0, 0]], "zero vector"),
        ([1, 1, 1], "whole space"),
        ([], "whole space"),
        ([[1, 0], [0, 1]], "number of entries"),
        (np.eye(3), "not in the space"),
        (np.ones((3, 3000)), "not independent"),
        ([[1e300, 0, -2e300], [1e-300, 0, -2e-300]], "not independent"),
        (4, "list of vectors"),
        (np.zeros((2, 2, 2)), "too many dimensions"),
        ([{1, 2, 3}], "no order"),
    ],
)
def test_what_is_off_is_named(answer, words):
    verdict = Basis().mark(answer, PLANE)
    assert (verdict.credit, words in verdict.message) == (0, True), verdict


def test_the_zero_space_has_an_empty_basis():
    assert Basis().mark(scipy.linalg.null_space(np.eye(2)), sp.eye(2).nullspace())
    assert not Basis().mark([[0, 0]], [])
    assert "not orthogonal" in Basis(orthonormal=True).mark(PLANE, PLANE).message


def test_a_list_holds_vectors_and_an_array_has_them_as_columns():
    rows = [[1, 2], [0, 1]]
    kind = Basis()
    assert kind.received(rows) == sp.Matrix(rows).T
    assert kind.received(np.array(rows)) == kind.received(sp.Matrix(rows)) == sp.Matrix(rows)


@pytest.mark.parametrize("seed", range(25))
def test_any_rescaling_leaves_the_verdict(seed):
    rng = np.random.default_rng(seed)
    v = np.append(rng.uniform(1, 9, 3) * rng.choice([-1, 1], 3), 0)
    factor = rng.choice([-1, 1]) * 10 ** rng.uniform(-20, 20)
    for kind in (Vector(up_to="scale"), Vector(up_to="scale", abs=0.05, figures=3)):
        assert kind.mark(short(factor * v), v)
        assert kind.mark(factor * (v + 1e-15), v)
        assert not kind.mark(factor * v * [1.2, 1, 1, 1], v)
    assert "zero vector" in kind.mark(0 * v, v).message
    assert Vector(up_to="sign").mark(short(-v), v)
    assert "not the right length" in Vector(up_to="sign").mark(-3 * v, v).message
    assert Vector(up_to="sign", partial=True).mark(v * [-1, -1, 1, 1], v).credit == 0.75


def test_precision_up_to_scale():
    assert "close" in Vector(up_to="scale").mark([0.33, 0.68], [1, 2]).message
    assert Vector(up_to="scale", exact=True).mark("(1/sqrt(10), 3/sqrt(10))", [1, 3])
    assert not Vector(up_to="scale", exact=True).mark([0.333, 1], [1, 3])
    with pytest.raises(ValueError, match="scale"):
        Vector(up_to="length")


EXERCISE = """
    exercise = Exercise(lambda rng: dict(a=rng.randint(2, 9)), en="The kernel of (1, a, 3).")
    exercise.ask("kernel", Basis(), en="?")
    exercise.ask("size", Number(exact=True), en="?")
    exercise.ask("normal", Vector(up_to="scale"), en="?")
    exercise.ask("total", Number(), en="?")
    """
SOLUTION = """
    import sympy as sp
    def kernel(a): return sp.Matrix([[1, a, 3]]).nullspace()
    def size(kernel): return kernel.cols
    def normal(kernel): return kernel[:, 0].cross(kernel[:, 1])
    def total(normal): return sum(normal)
    @mistake(kernel, en="One is enough.")
    def repeated(kernel): return kernel.row_join(kernel[:, 0] + kernel[:, 1])
    """


def test_in_an_exercise(tmp_path):
    solved = written(tmp_path, EXERCISE, SOLUTION)
    variants = draw_pool(solved, 4, "seed").variants
    settings = helper_entry(solved, variants)["readers"]["kernel"]
    assert settings == {"reader": "BasisReader", **context(solved, "kernel", "en")}
    sheet = Worksheet(solved, {"a": 7})
    own = {"kernel": scipy.linalg.null_space([[1, 7, 3]]), "size": 2, "normal": [-0.130, -0.911, -0.391]}
    assert set(outcomes(sheet, own | {"total": -11 / 59**0.5}).values()) == {"correct"}
    slipped = {"kernel": [[7, 1, 0], [-3, 0, 1]], "normal": [2, -14, 6], "total": -6}
    assert list(outcomes(sheet, slipped).values()) == ["wrong", "follow_through", "follow_through"]
    assert outcomes(sheet, {"kernel": [[-7, 1, 0], [-3, 0, 1], [-10, 1, 1]]}) == {"kernel": "mistake"}
    assert outcomes(sheet, {"kernel": [], "size": 2}) == {"kernel": "wrong", "size": "correct"}


def test_a_basis_may_be_a_matrix_in_latex_brackets():
    assert Basis().mark(
        r"\left[\begin{matrix}2 & -1\\1 & 0\\0 & 1\end{matrix}\right]", [[2, 1, 0], [1, 1, 1]]
    )
