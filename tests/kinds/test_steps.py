"""A working, line by line. In these tables, ` | ` stands for a line break."""

import random

import pytest
import sympy as sp

from nbexact import Steps
from nbexact._pages.maths import mathml

X, SHAPES = Steps("x"), {"X": ("n", "d"), "w": ("d",), "y": ("n",)}
x = sp.Symbol("x", real=True)
MODELS = {
    "linear": (X, "3(x-2) = x+8 | 3x-6 = x+8 | 2x = 14 | x = 7"),
    "thirds": (X, "3x+1 = 8 | 3x = 7 | x = 7/3"),
    "moved": (X, "3-2x > 11 | -2x > 8 | x < -4"),
    "denominators": (X, "x/4+(x+1)/6 = 1 | 5x/12 = 5/6 | x = 2"),
    "growth": (X, "200e^(x/20) = 600 | e^(x/20) = 3 | x/20 = ln(3) | x = 20ln(3)"),
    "quadratic": (X, "x^2-5x+6 = 0 | (x-2)(x-3) = 0 | x = 2 or x = 3"),
    "factor": (X, "x^2 = 4x | x(x-4) = 0 | x = 0 or x = 4"),
    "radical": (X, "sqrt(x+2) = x | x+2 = x^2 | (x-2)(x+1) = 0 | x = 2"),
    "bound": (X, "3-2x < 7 | -2x < 4 | x > -2"),
    "signs": (X, "x^2-5x+6 < 0 | (x-2)(x-3) < 0 | 2 < x < 3"),
    "band": (X, "abs(x-1) < 2 | -2 < x-1 < 2 | -1 < x < 3"),
    "inverse": (X, "1/x < 2 | (1-2x)/x < 0 | x < 0 or x > 1/2"),
    "chain": (X, "(x+1)^2-(x-1)^2 | x^2+2x+1-(x^2-2x+1) | 4x"),
    "fractions": (Steps(), "1/2+1/3 | 3/6+2/6 | 5/6"),
    "system": (Steps("x", "y"), "x+y = 3 and x-y = 1 | 2x = 4 and y = 3-x | x = 2 and y = 1"),
    "letters": (Steps("x", "a", "b"), "a x + a b = 2a | x + b = 2 | x = 2 - b"),
    "ridge": (
        Steps("X", "w", "y", "lam", shapes=SHAPES, positive=["lam"]),
        "2X'(Xw-y) + 2 lam w = 0 | X'Xw + lam w = X'y | (X'X + lam I)w = X'y | w = (X'X + lam I)^-1 X'y",
    ),
    "norm": (
        Steps("X", "w", "y", form="expanded", shapes=SHAPES),
        "||Xw-y||^2 | (Xw-y)'(Xw-y) | w'X'Xw - 2y'Xw + y'y",
    ),
}


def marked(name, answer):
    kind, model = MODELS[name]
    return kind.mark(answer.replace(" | ", "\n") if isinstance(answer, str) else answer, model.split(" | "))


@pytest.mark.parametrize(
    ("name", "answer"),
    [
        ("linear", "3x-6=x+8 | 2x=14 | x=7"),
        ("linear", "3(x-2)=x+8 <=> 2x=14 ⇔ x=7"),
        ("linear", "3(x-2)=x+8; 2x=14; x=7"),
        ("linear", "1. 3x-6=x+8 | 2. donc 2x=14 | 3. d'où x=14/2=7."),
        ("linear", "2x=14 | x=14/2 | = 7 | 3(7-2)=7+8"),
        ("linear", "3(x-2)=x+8 | x-2=(x+8)/3 | 2x/3=14/3 | S = {7}"),
        ("linear", r"\begin{align} 3x-6 &= x+8 \\ 2x &= 14 \\ x &= 7 \end{align}"),
        ("linear", [sp.Eq(3 * x - 6, x + 8), sp.Eq(2 * x, 14), sp.solveset(2 * x - 14)]),
        ("linear", "2x=14 | x=7 | 3(x-2)=15 | x+8=15"),
        pytest.param("linear", "2x=14 | x=" + " " * 9000 + "7", id="spaces"),
        ("linear", "On a 3x-6=x+8 | donc on obtient 2x=14 | Réponse : x=7"),
        ("moved", "2x<-8 | x<-4"),
        ("quadratic", "(x-5/2)^2=1/4 | x-5/2=±1/2 | x ∈ {2, 3}"),
        ("denominators", "x/4+(x+1)/6=1 | 3x+2(x+1)=12 | 5x=10 | x=2"),
        ("radical", "x+2=x² | (x-2)(x+1)=0 | x=2, x≠-1"),
        ("radical", "x+2=x² | (x-2)(x+1)=0 | x=2 and x>0"),
        ("radical", "x+2=x² | (x-2)(x+1)=0 | x=2, x≥0"),
        ("thirds", "3x=7 | x=7/3 ≈ 2.33"),
        ("thirds", "3x=7 | x=7/3 | x≈2,33"),
        ("quadratic", "(x-2)(x-3)=0 | x-2=0 ou x-3=0 | S={2;3}"),
        ("quadratic", "(x-2)(x-3)=0 | x-2=0 | x=2 | x-3=0 | x=3"),
        ("quadratic", "x²-5x+6=0 | Δ = b²-4ac = 1 > 0 | x = (5 ± √Δ)/2 | x1=2 | x2=3"),
        ("quadratic", "x_1=(5-1)/2=2 | x_2=(5+1)/2=3"),
        ("quadratic", "x²-5x+6=(x-2)(x-3)=0 | x = 2 or 3"),
        ("radical", "x+2=x² | x=2 or x=-1 | x ≥ 0 | x=2"),
        ("bound", "3<7+2x | -4<2x | x ∈ ]-2;+∞["),
        ("signs", "x^2-5x+6=0 | (x-2)(x-3)=0 | x=2 or x=3 | 2<x<3"),
        ("band", "x-1<2 | x<3 | x-1>-2 | x>-1"),
        ("chain", "f(x) = (x+1)^2-(x-1)^2 | = (2x)(2) | = 4x"),
        ("chain", "(x+1)^2-(x-1)^2 = x^2+2x+1-x^2+2x-1 | (x+1)^2-(x-1)^2 = 4x"),
        ("fractions", "1/2+1/3 = 6/12+4/12 = 10/12 = 5/6"),
        ("system", "x+y=3 | x-y=1 | 2x=4 | x=2 > 0 | y=3-2=1"),
        ("system", "x+y=3, x-y=1 | (x+y)(x-y)=3 | x=3-y | 3-2y=1 | (x, y) = (2, 1)"),
        ("letters", "a(x + b) = 2a | x + b = 2 | x = 2 - b"),
        ("ridge", "∇J(w) = 0 | 2XᵀXw-2Xᵀy+2λw = 0 | (XᵀX+λI)w=Xᵀy | w*=(XᵀX+λI)⁻¹Xᵀy"),
        ("ridge", r"X^TXw+\lambda w=X^Ty \iff \hat{w}=X^T(XX^T+\lambda I)^{-1}y"),
        ("norm", "J(w) = ||Xw-y||^2 | =(w'X'-y')(Xw-y) | =w'X'Xw-w'X'y-y'Xw+y'y"),
    ],
)
def test_any_sound_working_earns_full_marks(name, answer):
    assert marked(name, answer)


@pytest.mark.parametrize(
    ("name", "answer", "line", "said"),
    [
        ("linear", "3(x-2)=x+8 | 3x-2=x+8 | 2x=10 | x=5", 2, "loses solutions and gains others"),
        ("linear", "3x-6=x+8 | 2x=14 | x=8", 3, "loses solutions and gains others"),
        ("linear", "3x-6=x+8 | 2x=15 | x=7", 2, "The other lines are right"),
        ("factor", "x^2-4x=0 | x-4=0 | x=4", 2, "It loses solutions."),
        ("quadratic", "(x-2)(x-3)=0 | x=-2 | x=3", 2, "rightly worked"),
        ("radical", "sqrt(x+2)=x | x+2=x^2 | x=2 or x=-1", 2, "It gains solutions"),
        ("bound", "3-2x<7 | -2x<4 | x<-2", 3, "loses solutions and gains others"),
        ("bound", "3-2x<7 | -2x<4 | x>=-2", 3, "It gains solutions"),
        ("chain", "(x+1)^2-(x-1)^2 = x^2+2x+1-x^2-2x+1 = 2", 2, "value is not the same"),
        ("system", "x+y=3 | x-y=1 | x=3-y | 3-2y=1 | -2y=4 | y=-2 | x=5", 5, "rightly worked"),
        ("ridge", "2X'(Xw-y)+2λw=0 | X'Xw+2λw=X'y | w=(X'X+2λI)^-1X'y", 2, "rightly worked"),
        ("norm", "||Xw-y||^2 | (Xw-y)'(Xw-y) | w'X'Xw-y'Xw+y'y", 3, "value is not the same"),
    ],
)
def test_one_slip_earns_half_and_is_named(name, answer, line, said):
    verdict = marked(name, answer)
    assert (verdict.credit, verdict.doubt) == (0.5, None)
    assert verdict.message.startswith(f"Line {line} ") and said in verdict.message


@pytest.mark.parametrize(
    ("name", "answer", "said"),
    [
        ("linear", "x=7", "no step"),
        ("linear", "3(x-2)=x+8", "no step"),
        ("linear", "3(x-2)=x+8 | 3(x-2)=x+8 | 8+x=(x-2)*3 | 1x=7+0 | 7=x | 0=0 | x=7.0", "no step"),
        ("quadratic", "x^2-5x+6=0 | x=2 | x=3", "no step"),
        ("quadratic", "x^2-5x+6=0 | x^2=-1 | x=2 | x=3", "no step"),
        ("system", "x+y=3 | x-y=1 | x=2 | y=1", "no step"),
        ("system", "x=1 | y=2", "no step"),
        ("fractions", "1/2+1/3 = 5/6", "no step"),
        ("ridge", "2X'(Xw-y)+2λw=0 | w=(X'X+λI)^-1X'y | w=I(X'X+λI)^-1X'y", "no step"),
        ("linear", "3x-6=x+8 | 2x=14", "stops before the result"),
        ("system", "x+y=3 | x-y=1 | 2x=4 | x=2", "stops before the result"),
        ("ridge", "X'Xw+λw=X'y | w=(X'y-X'Xw)/λ", "stops before the result"),
        ("linear", "3x-6=x+8 | 2x=2 | x=3", "line 3 does not follow either"),
    ],
)
def test_no_work_and_two_slips_earn_nothing(name, answer, said):
    verdict = marked(name, answer)
    assert (verdict.outcome, verdict.credit, verdict.doubt) == ("wrong", 0, None) and said in verdict.message


@pytest.mark.parametrize(
    ("name", "answer", "key"),
    [
        ("linear", "3(x-2)=x+8 | x-7=0 | x=6+1 | x=7", "thin_working"),
        ("linear", "2(3(x-2))=2(x+8) | x=7", "thin_working"),
        ("quadratic", "x = (5 ± sqrt(25 - 24))/2", "thin_working"),
        ("ridge", "2X'Xw - 2X'y + 2λw = 0 | w=(X'X+λI)^-1X'y", "thin_working"),
        ("quadratic", "x^2-5x+6=0 | 49=4 | x=2 or x=3", "thin_working"),
        ("linear", "3(x-2)=x+8 | 100x=700 | x=7", "thin_working"),
        ("linear", "x=7 | 5x-3=32 | x^3=343 | x=7", "thin_working"),
        ("quadratic", "x^2-5x+6=0 | 2x=4 or 2x=6 | x=2 or x=3", "thin_working"),
        ("moved", "3-2x>11 | x+4<0 | x<-4", "thin_working"),
        ("moved", "3-2x>11 | 7x<-28 | x<-4", "thin_working"),
        ("growth", "e^(x/20)=3 | x/20=ln(3) | x=22.0", "rounded_step"),
        ("growth", "e^(x/20)=3 | x/20=ln(3) | x≈22", "rounded_step"),
        ("linear", "3(x-2)=x+8 | 5x=5 | x=1", "odd_step"),
        ("quadratic", "x^2-5x+6=0 | x(x-1)(x-2)(x-3)=0 | x=0 or x=1 or x=2 or x=3", "odd_step"),
        ("inverse", "x>0 | 1<2x | x>1/2 | x<0 | x<0 or x>1/2", "stray_step"),
        ("inverse", "1/x<2 | (1-2x)/x<0 | x<0, x>1/2", "listed_cases"),
        ("thirds", "3x=7 | x=2.33", "rounded_step"),
        ("radical", "x+2=x^2 | (x+2)(x-1)=0 | x=-2 or x=1 | x=1", "working_in_pieces"),
        ("fractions", "1/2+1/3 = 6/12+4/12 = 10/12", "unfinished_working"),
        ("radical", "x+2=x^2 | x=2 or x=-1 (rejected)", "line"),
        ("ridge", "X'Xw+λw=X'y | w=X'y(X'X+λI)^-1", "line"),
    ],
)
def test_doubt_goes_to_a_person(name, answer, key):
    verdict = marked(name, answer)
    assert (verdict.credit, verdict.doubt.key) == (0, key)


@pytest.mark.parametrize(
    ("answer", "said"),
    [
        ("2x=14 | x=7 $ #", "Line 2: The character “#”"),
        ("2x=14 | 7", "Line 2: An equation is asked for"),
        (" | ".join(["2x=14"] * 41), "40 lines"),
        ("2x" + "=14" * 3000, "40 lines"),
        (["2x=14" + " " * 3000] * 4, "10000 characters"),
        ("2x=14 | x=" + "(" * 50 + "7" + ")" * 50, "nested too deeply"),
        (["2x=14", 2 * 7 == 14], "True or False"),
        ({"2x=14", "x=7"}, "no order"),
    ],
    ids=range(8),
)
def test_bad_input_is_told_its_cause(answer, said):
    verdict = marked("linear", answer)
    assert verdict.outcome == "unreadable" and said in verdict.message


@pytest.mark.parametrize("model", [["2x = 4", "x = 2"], ["2x + 2 = 6", "2x = 5", "x = 5/2"]])
def test_a_model_must_earn_full_marks(model):
    with pytest.raises(ValueError, match="does not earn full marks itself"):
        X.mark("x = 2", model)


def test_only_the_verdicts_page_marks_the_bad_line():
    target = X.target(MODELS["linear"][1].split(" | "))
    value = X.read_node(["text", "3x-6=x+8\n2x=8+5\nx=13/2"], target)
    shown = X.marked_latex(value, target, "en")
    assert ["✗" in row for row in shown.split(r"\\")] == [False, True, False] and "8 + 5" in shown
    assert mathml(shown).startswith("<math") and "✗" not in X.latex(value, "en")


def a_working(rng):
    """The lines that solve a random linear or quadratic problem, as a sign and two sides."""
    a, b, c, root, other = rng.sample([-9, -7, -5, -3, 2, 4, 6, 8, 11], 5)
    sign = rng.choice(["=", "=", "<", "<="])
    if sign == "=" and rng.random() < 0.5:
        product = (x - root) * (x - other)
        sides = [
            (f"{a}*x*(x - {root + other})", -a * root * other),
            (sp.expand(a * product), 0),
            (product, 0),
        ]
        return [(sign, *pair) for pair in sides]
    right = c * x + (a - c) * root + a * b
    sides = [(f"{a}*(x + {b})", right), (a * x + a * b, right), ((a - c) * x, (a - c) * root)]
    return [(sign, *pair) for pair in sides]


def solutions(sign, left, right):
    relation = {"=": sp.Eq, "<": sp.Lt, "<=": sp.Le}[sign](
        *(sp.sympify(side, {"x": x}) for side in (left, right))
    )
    return sp.solveset(relation, x, sp.S.Reals)


def as_text(lines, found):
    if isinstance(found, sp.FiniteSet):
        last = " or ".join(f"x = {value}" for value in found)
    else:
        last = str(found.as_relational(x))
    return [*(f"{left} {sign} {right}" for sign, left, right in lines), last]


@pytest.mark.parametrize("seed", range(40))
def test_a_planted_bad_line_is_the_one_named(seed):
    rng = random.Random(seed)
    lines = a_working(rng)
    truth = solutions(*lines[0])
    model = as_text(lines, truth)
    assert X.mark([model[0], model[0], *model[2:]], model)
    place = rng.choice([1, 2])
    sign, left, right = lines[place]
    slips = [(sign, left, right + 1), (sign, left, right - 2)]
    if sign == "=":
        slips += [(sign, f"({left})*(x - 20)", f"({right})*(x - 20)"), (sign, 3 * x, 3 * min(truth))]
    bad = rng.choice([slip for slip in slips if solutions(*slip) not in (truth, sp.EmptySet)])
    found = solutions(*bad)
    verdict = X.mark(as_text([*lines[:place], bad], found), model)
    assert not verdict and verdict.message.startswith(f"Line {place + 1} does not follow")
    assert ("loses" in verdict.message) == (not truth.is_subset(found))
    assert ("gains" in verdict.message) == (not found.is_subset(truth))
    assert verdict.credit == 0.5 or (place == 1 and verdict.doubt.key == "odd_step")
