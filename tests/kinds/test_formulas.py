"""Formula: what is accepted, and above all what is not."""

import pytest
import sympy as sp
from hypothesis import given, settings
from hypothesis import strategies as st

from nbexact import Formula
from nbexact._answers.capture import capture

seeded = settings(derandomize=True, deadline=None, database=None, max_examples=60)
x, y, eta, n = sp.symbols("x y eta n")
XY = Formula("x", "y")
STEP = Formula("eta", "L", positive=["eta", "L"])
WHOLE = Formula("n", "k", integer=["n", "k"], positive="n")
GREEK = Formula("beta_1", "lambda", "w1")

#: A kind, the expected formula, right answers, wrong answers.
ROWS = [
    (XY, "x*y + x", ["xy+x", "x(y+1)", "(y+1)x", "x·y + x", "f(x,y) = xy+x", sp.Poly(x * y + x)], ["xy"]),
    (XY, "exp(2*x)", ["e^(2x)", "e^{2x}", "(e^x)²", "exp 2x", sp.E ** (2 * x), "np.exp(2*x)"], ["e^2 x"]),
    (XY, "sin(2*x)", ["2 sin x cos x", "2sinxcosx", "sin 2x", "2tan(x)/(1+tan²x)"], ["2 sin x"]),
    (
        XY,
        x / 3,
        [1 / 3 * x, "1/3 x", "(1/3)x"],
        ["0.333x", "x/3 + 1e-30", "x/3 + exp(-1000)", "x/3*(1 + 1e-30)"],
    ),
    (XY, "sqrt(2)*x", [2**0.5 * x, "x√2", "√2x"], ["1.41421356x", "√2 x + sin(1e-100) - 1e-100"]),
    (
        XY,
        "x",
        ["x^2/x", "log(exp(x))", "exp(log(x))", "max(x,y) + min(x,y) - y", "sign(x)|x|", "tan(atan x)"],
        [],
    ),
    (XY, "x", [], ["abs(x)", "asin(sin x)", "min(x, 10^50)", "x + sign(x)^2 - 1", "x + 1 - erf(15)"]),
    (
        XY,
        "x",
        [],
        ["x + max(0, 1e-6 - (x-3.3)^2)", "x + max(0, sin(x) - 0.9999)", "x + max(0, -log(x^2) - 100)"],
    ),
    (
        XY,
        sp.Max(0, 1 - x * y),
        ["max(0,1-xy)", "(1-xy+|1-xy|)/2", sp.Piecewise((1 - x * y, x * y < 1), (0, True))],
        ["1-xy"],
    ),
    (XY, "log(x^2)", ["2ln|x|", "2 ln x"], ["2 log10(x)"]),
    (XY, "log(x)", [], ["log(-x)"]),
    (XY, "log(1 + exp(-x))", ["-log(sigmoid(x))", "log(1 + e^x) - x"], ["log(1 + e^x)"]),
    (XY, "(x+1)^100000", ["(x^2+2x+1)^50000"], ["(x+1)^100001", "(x+1)^100000 + 1"]),
    (XY, 0, ["sin(x)^2 + cos(x)^2 - 1", "x - x"], ["exp(-1000)", "1e-500 x"]),
    (XY, "sqrt(1 - (x-100)^2)", ["sqrt((101-x)(x-99))"], ["1 - (x-100)^2"]),
    (
        STEP,
        "eta < 2/L",
        ["0 < η < 2/L", "ηL < 2", "|1 - eta L| < 1", "0 < eta, eta < 2/L", "η ∈ ]0 ; 2/L["],
        [],
    ),
    (
        STEP,
        "eta < 2/L",
        [r"\eta < \frac{2}{L}"],
        ["eta <= 2/L", "eta > 2/L", "eta < 2/L + 1e-30", "1e-9 < eta < 2/L"],
    ),
    (XY, "0 < x < 2", ["x(2-x) > 0", sp.And(x > 0, x < 2), "1/x > 1/2"], ["x < 2", "0 <= x < 2"]),
    (XY, x < 2, [sp.solve(x < 2)], ["x != 2", "sqrt(x) < sqrt(2)"]),
    (XY, "x <= sqrt(2)", ["x^3 <= 2√2", x <= 2**0.5], ["x^2 <= 2", "x^3 < 2√2", "x <= 1.414"]),
    (XY, "x > log(2)", ["e^x > 2"], ["e^x >= 2", "e^x > 2 + 1e-20"]),
    (XY, "x^2 > 1", ["x < -1 or x > 1", sp.solve(x**2 > 1)], ["x > 1"]),
    (
        XY,
        "y = 2x + 1",
        ["x = (y-1)/2", sp.Eq(2 * y, 4 * x + 2), "(y-1)/x == 2"],
        ["0 = 0", "x(y-2x-1) = 0", "y^2 = (2x+1)^2"],
    ),
    (XY, "(x-50)^2 + (y-30)^2 <= 1", ["2 >= 2(x-50)^2 + 2(y-30)^2"], []),
    (XY, ["2x", x + y], ["(2x, y+x)", "2*[x; (x+y)/2]", sp.Matrix([[2 * x, x + y]])], [["x+y", "2x"]]),
    (XY, sp.Matrix([[2, x], [y, 0.5]]), ["[[2,x],[y,1/2]]"], ["[[2,y],[x,1/2]]"]),
    (XY, ["x = 1", sp.Eq(x + y, 2)], ["2x = 2, y = 2 - x"], [["x = 1", "y = 2"]]),
    (WHOLE, "(-1)^k", ["cos(pi k)"], ["1"]),
    (WHOLE, "n >= 2.5", ["n > 2"], ["n >= 2"]),
    (WHOLE, sp.ceiling(n / 32), ["floor((n+31)/32)"], ["floor(n/32) + 1"]),
    (WHOLE, "n(n+1)/2", [sp.summation(x, (x, 1, n))], ["n(n-1)/2"]),
    (GREEK, "beta_1 + lambda*w1", ["β₁ + λw₁", "beta1 + lamda w_1", r"\beta_{1} + \lambda w_1"], []),
]


@pytest.mark.parametrize(("kind", "expected", "right", "wrong"), ROWS, ids=range(len(ROWS)))
def test_right_and_wrong_answers(kind, expected, right, wrong):
    for answer in [*right, kind.written(kind.target(expected))]:
        assert kind.mark(answer, expected), answer
    for answer in wrong:
        assert kind.mark(answer, expected).outcome == "wrong", answer


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        ("x + 0*sqrt(1e-6 - x^2)", "x"),
        ("x + 0*sqrt(-x^2)", "x"),
        ("x*(1 + exp(-10^6))", "x"),
        ("x*(1 + exp(-(x-1e5)^2))", "x"),
        ("x < sqrt(2) + exp(-1000)", "x < sqrt(2)"),
        ("(x-50)^2 + (y-30)^2 <= 2", "(x-50)^2 + (y-30)^2 <= 1"),
    ],
)
def test_what_cannot_be_decided_goes_to_review(answer, expected):
    assert XY.mark(answer, expected).outcome == "review"


@pytest.mark.parametrize(
    "answer",
    [
        "x^x^x^x^x",
        "(((2x)^-99999)^99999)^-99999",
        "max(1, sqrt(x^999999 - x^3 + 1))",
        "asin(" * 38 + "x" + ")" * 38,
        "1/(1+" * 38 + "x" + ")" * 38,
        "2^(x - x + 10^9)",
        "Piecewise((1, (x < 0.999^999999) & (-x > -exp(700))), (x!, True))",
    ],
    ids=range(7),
)
def test_monstrous_formulas_get_a_verdict_and_can_be_shown(answer):
    target = XY.target(sp.Symbol("x", positive=True))
    value = XY.read(capture({"a": answer}, "a"), target)
    assert XY.compare(value, target).outcome in ("wrong", "review")
    assert len(XY.latex(value, "fr")) <= 2000
    assert isinstance(XY.argument(value), sp.Basic)


def test_near_misses_are_explained():
    assert "exact value" in XY.mark("0.333x", "x/3").message
    assert "strict" in XY.mark("x < 2", "x <= 2").message
    assert "“z”" in XY.mark("z", "x").message


def test_an_answer_uses_the_references_own_symbols():
    own = sp.Symbol("x", positive=True)
    value = XY.read(capture({"a": "3x^2"}, "a"), XY.target(own**2))
    assert sp.expand(XY.argument(value).diff(own)) == 6 * own


@pytest.mark.parametrize(
    ("answer", "shown"),
    [
        ("1 - (x+1)/(2y)", r"1 - \frac{x + 1}{2 y}"),
        ("-(x - y)^2", r"-\left(x - y\right)^{2}"),
        ("x - (y - 1)", r"x - \left(y - 1\right)"),
        ("e^-x ln|y|", r"e^{-x} \operatorname{ln}\left(\left| y \right|\right)"),
        ("2 >= x", r"x \le 2"),
    ],
)
def test_a_formula_is_shown_as_it_was_read(answer, shown):
    assert XY.latex(XY.target(answer.replace("e^-x ", "e^(-x)")), "en") == shown


def test_the_authors_errors_say_what_to_do():
    with pytest.raises(ValueError, match="each variable apart"):
        Formula("x, y")
    with pytest.raises(ValueError, match="'z' is not among"):
        Formula("x", positive=["z"])
    with pytest.raises(ValueError, match="uses eta"):
        XY.mark("x", x + eta)
    with pytest.raises(ValueError, match="cannot be worked out"):
        XY.mark("x", sp.zeta(x))
    with pytest.raises(ValueError, match="as text"):
        XY.mark("x > 0", sp.Symbol("x", positive=True) > 0)


#: Textbook identities, in placeholders A and B.
IDENTITIES = [
    ("sin(A + B)", "sin(A)*cos(B) + cos(A)*sin(B)"),
    ("cos(2*A)", "1 - 2*sin(A)^2"),
    ("tanh(A)", "2/(1 + exp(-2*A)) - 1"),
    ("log((1 + A^2)*(2 + B^2))", "log(1 + A^2) + log(2 + B^2)"),
    ("log(1 + exp(A))", "A + log(1 + exp(-A))"),
    ("1/(sqrt(A^2 + 1) + A)", "sqrt(A^2 + 1) - A"),
    ("sqrt(A^2*B^2)", "abs(A)*abs(B)"),
    ("max(A, B)", "(A + B + abs(A - B))/2"),
    ("1/(A^2 + 1) - 1/(A^2 + 2)", "1/(A^4 + 3*A^2 + 2)"),
    ("(A^2 - B^2)^200", "(A - B)^200*(A + B)^200"),
]
linear = st.builds(
    "({}*{} + {})".format, st.integers(-5, 5).filter(bool), st.sampled_from("xy"), st.integers(-9, 9)
)
identities = st.builds(
    lambda pair, a, b: [side.replace("A", a).replace("B", b) for side in pair],
    st.sampled_from(IDENTITIES),
    linear,
    st.one_of(linear.map("({}/7 + 1/11)".format), st.just("(x*y)")),
)


@seeded
@given(identities)
def test_rewriting_keeps_a_formula_right(sides):
    assert XY.mark(sides[0], sides[1])
    assert XY.mark(sides[1], sides[0])


@seeded
@given(
    identities,
    st.sampled_from(["({})*(1 + 1/10^{})", "{} + 1/10^{}", "{} + sin(y)/10^{}"]),
    st.integers(0, 80),
)
def test_perturbing_makes_a_formula_wrong(sides, perturbation, digits):
    assert XY.mark(perturbation.format(sides[0], digits), sides[1]).outcome == "wrong"


@seeded
@given(linear, st.integers(-9, 9).filter(bool), st.sampled_from(["<", "<=", "="]), st.integers(0, 60))
def test_a_relation_may_be_scaled_and_rearranged_but_not_moved(side, factor, sign, digits):
    expected = f"{side} {sign} x*y"
    scaled = f"{factor}*({side} - x*y) {sign if factor > 0 else sign.replace('<', '>')} 0"
    assert XY.mark(scaled, expected)
    assert XY.mark(f"{scaled} + 1/10^{digits}", expected).outcome == "wrong"
