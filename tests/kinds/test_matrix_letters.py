"""Formulas in matrix letters. What is equal to what comes from numpy, or from a textbook."""

import random

import numpy as np
import pytest
import sympy as sp
from worksheets import written

from nbexact import Formula
from nbexact._marking.audit import draw_pool
from nbexact._pages.maths import mathml

SHAPES = {"X": ("n", "d"), "w": ("d",), "y": ("n",)}
RIDGE = Formula("X", "w", "y", "lam", shapes=SHAPES, positive=["lam"])
GLM = Formula("theta", "x", "y", "alpha", shapes={"theta": ("d",), "x": ("d",)})
SQUARE = Formula("A", "B", "x", "k", shapes={"A": ("d", "d"), "B": ("d", "d"), "x": ("d",)}, integer=["k"])
GRADIENT, SOLUTION = "2 X^T (X w - y)", "(X^T X + lam I)^-1 X^T y"
COST, UPDATE = "||Xw - y||^2/(2n) + lam/2 ||w||^2", "theta + alpha (y - sigmoid(theta^T x)) x"
HESSIAN = "X^T diag(sigmoid(Xw) ⊙ (1 - sigmoid(Xw))) X"
n, d = sp.symbols("n d")
X, w, y = sp.MatrixSymbol("X", n, d), sp.MatrixSymbol("w", d, 1), sp.MatrixSymbol("y", n, 1)

RIGHT = [
    (RIDGE, GRADIENT, ["2Xᵀ(Xw − y)", "2X'(Xw-y)", "2XTXw-2XTy", "2ᵗX(Xw-y)", "-2X^t(y-Xw)", "2X⊤(Xw−y)"]),
    (RIDGE, GRADIENT, [r"2\mathbf{X}^{\mathsf{T}}(\mathbf{X}\mathbf{w}-\mathbf{y})", r"$2X^\top(Xw - y)$"]),
    (RIDGE, GRADIENT, ["2*X.T@(X@w-y)", "2*(X@w-y)@X", "2*X.T.dot(X.dot(w)-y)", "2*(w.T @ X.T - y) @ X"]),
    (RIDGE, GRADIENT, ["2 * t(X) %*% (X %*% w - y)", "2*crossprod(X, X %*% w - y)", "2*X'*(X*w-y)"]),
    (RIDGE, GRADIENT, ["∇J(w) = 2X^T(Xw-y) = 2X^TXw - 2X^Ty.", "2·Xᵀ·(X·w − y)", 2 * X.T * (X * w - y)]),
    (
        RIDGE,
        SOLUTION,
        ["Xᵀ(XXᵀ + λI)⁻¹y", "w* = (X^TX+λId)^(-1)X^Ty", r"\hat{w} = (X^TX+\lambda I_d)^{-1}X^Ty"],
    ),
    (RIDGE, SOLUTION, ["np.linalg.solve(X.T@X + lam*np.eye(d), X.T@y)", "(ᵗXX+λI)⁻¹ᵗXy"]),
    (RIDGE, SOLUTION, ["solve(t(X) %*% X + lam*diag(d)) %*% t(X) %*% y"]),
    (RIDGE, COST, ["1/(2n) (Xw-y)^T(Xw-y) + λ/2 w^Tw", "0,5*mean((Xw-y)^2)+0.5λ<w,w>"]),
    (RIDGE, COST, [r"\frac{1}{2n}\|Xw-y\|_2^2+\frac{\lambda}{2}\|w\|^2_2", "‖Xw−y‖₂²/(2n)+½λ tr(wwᵀ)"]),
    (RIDGE, HESSIAN, ["X^T diag(σ(Xw)(1-σ(Xw))) X", "X^T diag(σ(Xw)) (I - diag(σ(Xw))) X"]),
    (RIDGE, "(X^TX + lam I)w = X^Ty", ["2X^T(Xw-y) + 2λw = 0", "w^T(X^TX+λI) = y^TX", f"w = {SOLUTION}"]),
    (RIDGE, f"w = {SOLUTION}", ["X^T(XX^T+λI)^-1y = w"]),
    (GLM, UPDATE, ["θ := θ + α(y − σ(θᵀx))x", "θ ← θ - α x (1/(1+e^(-θ·x)) - y)"]),
    (GLM, UPDATE, ["theta <- theta + alpha*(y - plogis(sum(theta*x)))*x", "θ+αxy-αx/(1+exp(-x^Tθ))"]),
    (SQUARE, "x^Tx/x^TAx", [r"\frac{\|x\|^2}{x^T A^T x}"]),
    (SQUARE, "A + 2k I", ["(k I)(2 I) + A"]),
    (SQUARE, "exp(x)", ["e^x"]),
    (SQUARE, "log det(A^TA)", ["2log|det A|"]),
    (SQUARE, "(I - A)^k x", ["(I-A)^(k-1)(x - Ax)"]),
]


@pytest.mark.parametrize(("kind", "expected", "answers"), RIGHT)
def test_a_right_answer_in_any_notation(kind, expected, answers):
    assert [answer for answer in answers if not kind.mark(answer, expected)] == []


@pytest.mark.parametrize(
    ("kind", "expected", "answer", "said"),
    [
        (RIDGE, GRADIENT, "X^T(Xw - y)", "factor of 2"),
        (RIDGE, GRADIENT, "2X^T(y - Xw)", "sign"),
        (RIDGE, GRADIENT, "2X^T X w", "term"),
        (RIDGE, GRADIENT, "0", "not equivalent"),
        (RIDGE, SOLUTION, "(X^TX + λI) X^T y", "inverse"),
        (RIDGE, SOLUTION, "(X^TX + 2λI)^-1 X^T y", "factor of 2"),
        (RIDGE, COST, "||Xw - y||^2/(2d) + lam/2 ||w||^2", "not equivalent"),
        (RIDGE, "n w", "(d + 1) w", "not equivalent"),
        (RIDGE, "(X^TX)^-1 X^T y", "X^T (XX^T)^-1 y", "not equivalent"),
        (RIDGE, "X^T X w = X^T y", "Xw = y", "not equivalent"),
        (RIDGE, "X^T X w = X^T y", "w = w", "not equivalent"),
        (RIDGE, f"w = {SOLUTION}", "(X^TX + λI)w = X^Ty", "w does not stand alone"),
        (RIDGE, "max(0, 1 - Xw)", "1 - Xw", "not equivalent"),
        (SQUARE, "(AB)^-1", "A^-1 B^-1", "order"),
        (SQUARE, "(A + A^T)x", "(A + A)x", "transpose"),
    ],
)
def test_a_wrong_answer_is_told_its_slip(kind, expected, answer, said):
    verdict = kind.mark(answer, expected)
    assert (verdict.outcome, verdict.doubt) == ("wrong", None) and said in verdict.message


@pytest.mark.parametrize(
    ("expected", "answer", "said"),
    [
        (SOLUTION, "(X X^T + λI)^-1 y X^T", "size n × 1 times size d × n"),
        (GRADIENT, "2X(Xw - y)", "size n × d times size n × 1"),
        (GRADIENT, "2X^T(w - y)", "size d × 1 plus size n × 1"),
        (GRADIENT, "||Xw - y||^2", "size d × 1 is asked for"),
        (SOLUTION, "X^-1 y", "needs a square matrix"),
        (GRADIENT, "(" * 50 + "w" + ")" * 50, "nested too deeply"),
        (GRADIENT, "w" + "'" * 9000, "nested too deeply"),
        (GRADIENT, "w" + "+w" * 6000, "too long"),
        (GRADIENT, "10^(10^7) w", "too large"),
        (GRADIENT, np.ones(3), "not its value"),
    ],
    ids=range(10),
)
def test_what_cannot_be_an_answer_is_refused_with_its_cause(expected, answer, said):
    verdict = RIDGE.mark(answer, expected)
    assert (verdict.outcome, verdict.doubt) == ("unreadable", None) and said in verdict.message


@pytest.mark.parametrize(
    ("kind", "expected", "answer"),
    [
        (RIDGE, GRADIENT, "2(Xw - y)^T X"),
        (RIDGE, SOLUTION, "(X^TX + λ)^-1 X^T y"),
        (RIDGE, SOLUTION, "X^T y/(X^TX + λI)"),
        (RIDGE, SOLUTION, "(XTX+λI)-1XTy"),
        (RIDGE, SOLUTION, r"(X'*X + lam*eye(d))\(X'*y)"),
        (RIDGE, COST, "(Xw - y)^2/(2n) + λw^2/2"),
        (RIDGE, COST, "1/2n||Xw-y||^2 + λ/2||w||^2"),
        (RIDGE, HESSIAN, "X.T * (sigmoid(X@w)*(1 - sigmoid(X@w))) @ X"),
        (RIDGE, GRADIENT, "w" + " + exp(X^TX)^999999 w" * 200),
        (RIDGE, GRADIENT, "2X^*(Xw - y)"),
        (RIDGE, "(X^TX)^-1 X^T y", "X†y"),
        (RIDGE, "||w||_1", "sum(|w|)"),
        (GLM, UPDATE, "θ + α(y - σ(θx))x"),
        (GLM, UPDATE, "θ + α(y - 1/(1 + e^-θ^Tx))x"),
        (GLM, UPDATE, "θ_j + α(y - σ(θ^Tx))x_j"),
    ],
    ids=range(15),
)
def test_what_may_be_right_goes_to_a_person(kind, expected, answer):
    verdict = kind.mark(answer, expected)
    assert verdict.doubt and not verdict.credit


def test_symmetry_holds_only_where_it_is_declared():
    shapes = {"A": ("d", "d"), "x": ("d",)}
    assert Formula("A", "x", shapes=shapes, symmetric=["A"]).mark("(A + A^T)x", "2Ax")
    assert not Formula("A", "x", shapes=shapes).mark("(A + A^T)x", "2Ax")


def test_a_size_may_be_a_number():
    kind = Formula("X", "y", shapes={"X": ("n", 3), "y": "n"})
    assert kind.mark("inv(X'X + 0 I_3) X'y", "(X^TX)^-1 X^T y")


def test_the_question_does_not_pass_for_its_expansion():
    kind, expanded = Formula("X", "w", "y", shapes=SHAPES, form="expanded"), "w'X'Xw - 2y'Xw + y'y"
    assert kind.mark("||Xw||^2 - 2<Xw, y> + ||y||^2", expanded)
    for answer in ("||Xw - y||^2", "(Xw - y)'(Xw - y)"):
        assert "not expanded" in kind.mark(answer, expanded).message


@pytest.mark.parametrize(
    "expected",
    [GRADIENT, SOLUTION, COST, HESSIAN, "lam ||w||_1", "softmax(Xw)", "X'(Xw - y) + w = 0", "2 I_d"],
)
def test_a_value_survives_being_written_shown_and_handed_to_an_author(expected):
    target = RIDGE.target(expected)
    assert RIDGE.mark(RIDGE.written(target), expected)
    assert RIDGE.mark(expected, RIDGE.argument(target))
    assert mathml(RIDGE.latex(target, "fr")).startswith("<math")


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        ("X y lam T I", SOLUTION),
        ("X w y T", "(Xw - y)^T (Xw - y)"),
        ("theta x T", "theta^T x"),
        ("X y", "Xᵀy"),
        ("X w", X * w),
        ("X y T", sp.Symbol("X") ** sp.Symbol("T") * sp.Symbol("y")),
    ],
)
def test_matrix_letters_without_shapes_are_refused(names, expected):
    with pytest.raises(ValueError, match="give their sizes"):
        Formula(*names.split()).mark("1", expected)


@pytest.mark.parametrize("expected", ["A^-1 b", "A⁻¹b", "A**(-1)*b", "b - A^{-1}b"])
def test_an_inverse_without_a_shape_is_refused(expected):
    with pytest.raises(ValueError, match="If it is a number, write 1/A"):
        Formula("A", "b").mark("b/A", expected)


def test_a_number_may_still_be_inverted():
    assert Formula("A", "b").mark("A^-1 b", "b/A")
    assert Formula("A", "b").mark("b/A", sp.Symbol("A") ** -1 * sp.Symbol("b"))
    assert Formula("R", "u", positive=["R"]).mark("u/R", "R^-1 u")


@pytest.mark.parametrize("answer", ["(u·v/u·u)u", "(u · v / u · u) u"])
def test_a_denominator_without_brackets_goes_to_a_person(answer):
    kind, expected = Formula("u", "v", shapes={"u": ("n",), "v": ("n",)}), "(u'v)/(u'u) u"
    assert kind.mark(answer, expected).outcome == "review"
    assert kind.mark(answer, f"2({expected})").outcome != "review"


def test_t_may_still_be_a_number():
    assert Formula("P", "r", "T").mark("(r + 1)^T P", "P(1 + r)^T")
    assert Formula("g", "r", "T", integer=["T"]).mark("r g^T", "g^T r")


@pytest.mark.parametrize(
    ("keywords", "said"),
    [
        ({"shapes": {"Z": ("n",)}}, "not among the variables"),
        ({"shapes": {"X": ("n", "d", "k")}}, "one size or two"),
        ({"shapes": {"X": (100, 2)}}, "up to 8"),
        ({"shapes": {"X": ("n", "d")}, "symmetric": ["X"]}, "square"),
        ({"shapes": {"X": ("n", "T")}}, "T is the transpose"),
        ({"shapes": {"X": ("n", "d")}, "figures": 3}, "does not go with"),
        ({"symmetric": ["X"]}, "needs shapes"),
    ],
)
def test_an_authors_slip_is_named(keywords, said):
    with pytest.raises(ValueError, match=said):
        Formula("X", **keywords)


def test_a_power_that_is_not_worked_out_earns_nothing():
    M, k = sp.ImmutableMatrix([[2, 1], [0, 3]]), sp.Symbol("n", integer=True)
    kind, expected = Formula("n", integer=["n"]), [["2^n", "3^n - 2^n"], ["0", "3^n"]]
    assert kind.mark(M**k, expected)
    for answer in (sp.MatPow(M, k), sp.MatMul(sp.eye(2), sp.MatPow(M, k))):
        verdict = kind.mark(answer, expected)
        assert (verdict.credit, verdict.doubt) == (0, None) and "calculation to be done" in verdict.message


DECLARED = {"A": "dd", "B": "dd", "C": "nn", "X": "nd", "Y": "dk", "Z": "nk"}
ALL = Formula(*DECLARED, shapes={name: tuple(shape) for name, shape in DECLARED.items()})


def in_numpy(text):
    rng, sizes = np.random.default_rng(0), {"n": 7, "d": 5, "k": 4}
    values = {name: rng.normal(size=[sizes[x] for x in shape]) for name, shape in DECLARED.items()}
    return eval(text, {"inv": np.linalg.inv, "eye": np.eye, **sizes, **values})


def twice_written(rng, rows, columns, depth):
    """A random formula, and the same after some identities of matrix algebra."""
    named = [name for name, shape in DECLARED.items() if shape == rows + columns]
    named += [f"{name}.T" for name, shape in DECLARED.items() if shape == columns + rows]
    if depth <= 0 and named:
        return (rng.choice(named),) * 2
    between = rng.choice("ndk") if depth > 0 else "d"
    (a, a2), (b, b2) = (
        twice_written(rng, *shape, depth - 1) for shape in ((rows, between), (between, columns))
    )
    c, c2 = twice_written(rng, between, columns, 0) if depth > 0 else (b, b2)
    gram, other = f"({a}).T @ ({a}) + eye({between})", f"({a2}) @ ({a2}).T + eye({rows})"
    return rng.choice(
        [
            (f"({a}) @ ({b})", f"(({b2}).T @ ({a2}).T).T"),
            (f"({a}) @ ({b} - 3 * ({c}))", f"({a2}) @ ({b2}) - ({a2}) @ ({c2}) * 3"),
            (f"({a}) @ inv({gram}) @ ({b})", f"inv({other}) @ ({a2}) @ ({b2})"),
        ]
    )


@pytest.mark.parametrize("seed", range(25))
def test_a_true_identity_never_changes_a_verdict(seed):
    rng = random.Random(seed)
    shape = rng.choices("ndk", k=2)
    (first, second), (other, _) = (twice_written(rng, *shape, 2) for _ in range(2))
    assert np.allclose(in_numpy(first), in_numpy(second))
    assert ALL.mark(second, first) and ALL.mark(first.replace(" @ ", " ").replace(".T", "ᵀ"), second)
    outcome = "correct" if np.allclose(in_numpy(other), in_numpy(first)) else "wrong"
    assert ALL.mark(first, other).outcome == ALL.mark(second, other).outcome == outcome


@pytest.mark.parametrize("seed", range(25))
def test_swapping_two_factors_is_wrong_unless_they_commute(seed):
    rng = random.Random(seed)
    squares = ["A", "B", "A.T", "inv(A)", "inv(B)", "(X.T @ X)", "(Y @ Y.T)", "(A + 2 * eye(d))"]
    factors, place = ["X", *rng.sample(squares, 3), "Y"], rng.choice([1, 2])
    swapped = [*factors[:place], factors[place + 1], factors[place], *factors[place + 2 :]]
    expected, answer = " @ ".join(factors), " @ ".join(swapped)
    verdict = ALL.mark(answer, expected)
    if np.allclose(in_numpy(answer), in_numpy(expected)):
        assert verdict
    else:
        assert verdict.outcome == "wrong" and "wrong order" in verdict.message


def test_the_audit_tells_of_a_matrix_that_has_no_shape(tmp_path):
    exercise = """
        exercise = Exercise(lambda rng: dict(k=rng.randint(2, 99)), en="The matrix $A$ is invertible.")
        exercise.ask("x", Formula("A", "b"), en="Solve $Ax = kb$.")
        """
    solved = written(tmp_path, exercise, "def x(k): return f'{k} b/A'")
    assert "x takes A for numbers" in " ".join(draw_pool(solved, 3, "").remarks)
