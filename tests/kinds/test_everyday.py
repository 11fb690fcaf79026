"""Matching, intervals, infinite answers, words, sets of tuples and named entries, as students type them."""
# ruff: noqa: C408

import math

import numpy as np
import pandas as pd
import pint
import pytest
import scipy.stats
import sympy as sp

from nbexact import Choice, Interval, Match, Number, Set, Vector, Words

X, Y = sp.symbols("x y")
MATCH = Match(["$x^2$", "$-x^2$", "$x^3$"], [("concave", "concave"), ("convex", "convexe"), "neither"])
PAIRS = {1: "b", 2: "a", 3: "c"}
ENDS = (147.2134, 151.6266)
POLAR = dict(r=5, θ=math.degrees(math.atan2(4, 3)), z=2)
RELATION = {(1, 2), (2, 3), (1, 3)}
LIMIT = Number(infinite=True)

#: A kind, its reference, and answers by their outcome.
CASES = [
    (MATCH, PAIRS, dict(
        correct=[
            PAIRS, {"3": "C", "1": "B", "2": "A"}, ["b", "a", "c"], "bac", "b, a, c", "1-b, 2-a, 3-c",
            "1b 2a 3c",
            "1: b\n2: a\n3: c", "2 → a ; 1 → b et 3 → c", "1) b 2) a 3) c", "1. b, 2. a, 3. c",
            "{1:'b',2:'a',3:'c'}",
            [(1, "b"), (3, "c"), (2, "a")], {(1, "b"), (3, "c"), (2, "a")}, {"b": 1, "a": 2, "c": 3},
            "a2, b1, c3",
            {"a": [2], "b": [1], "c": [3]}, {1: "Convexe", 2: "concave", 3: "neither"}, pd.Series(PAIRS),
            pd.Series(["b", "a", "c"]), "1 is convex, 2 is concave and 3 is neither",
            r"1 -> b, 2 -> a, 3 -> c",
        ],
        partial=[{1: "b", 2: "a"}, {1: "b", 2: None, 3: "..."}, ["b", "", ""], "1b 2c 3a", "1-b"],
        wrong=["a, c, b"],
        unreadable=[{1: ["a", "b"], 2: "a", 3: "c"}, "1 is not b", "b, a", {1: "d"}, "1, 2, 3",
        ["concave", 3.5]],
        missing=[{"1": "…", "2": "…", "3": "…"}, ["", "", ""], {}],
    )),
    (Match({"a": "QR", "b": "LU"}, ["orthogonal", "triangular"]), {"a": "b", "b": "a"}, dict(
        correct=[{"b": "a", "a": "b"}, "a: b, b: a", ["b", "a"]], wrong=[{"a": "a", "b": "b"}],
        partial=[{"a": "b"}],
    )),
    (Choice(["$b$", "$a$", "$17$"]), "b", dict(correct=["b"], review=["a"], wrong=["c", 17])),
    (Interval(figures=5), ENDS, dict(
        correct=[
            ENDS, [147.21, 151.63], np.array([ENDS]), sp.Interval(*ENDS), sp.Interval.open(*ENDS),
            "149.42 ± 2.2066",
            "149,42 +/- 2,21", "149.42 +- 2.21", r"149.42 \pm 2.21", "149.42 plus or minus 2.21",
            "[149.42 ± 2.21]",
            "147.21 < μ < 151.63", r"151.63 \geq \mu \geq 147.21", "147,21 ≤ m ≤ 151,63", "147.21 to 151.63",
            "[147,21 ; 151,63]", "]147,21;151,63[", "(147.21, 151.63)", "[147.21,151.63)", "[147,21, 151,63]",
            "[147.21 151.63]", "entre 147,21 et 151,63", "de 147,21 à 151,63", "between 147.21 and 151.63.",
            "IC à 95 % : [147,21 ; 151,63]", "95% CI = (147.21, 151.63)", "μ ∈ [147.21, 151.63]",
            "147.21..151.63",
            "The interval is [147.21, 151.63]", "μ = 149.42 ± 2.21", "[149.42 - 2.21, 149.42 + 2.21]",
            "c(147.21, 151.63)",
            "149.42 ± 1.96 × 1.1258", ["147,21", "151,63"], scipy.stats.norm.interval(0.95, 149.42, 1.12584),
            "ConfidenceInterval(low=147.2134, high=151.6266)", dict(low=147.21, high=151.63),
            "147.21 – 151.63",
            "[147.21 - 151.63]",
        ],
        wrong=["149.42 ± 2.5", [147.21, 151.7], [149.42, 2.21], (147.21, math.inf), "149.42 ± 0"],
        review=[[151.63, 147.21]],
        unreadable=[149.42, "149,42", (147, 21, 151, 63), "149.42 ± 1.5%", "x̄ ± t s/√n", [math.nan, 1],
        "1 < 2 < 3"],
    )),
    (Interval(), (0.1432, 4.5512), dict(correct=["2.35 ± 2.20"], wrong=["[0.15, 4.55]", "2.35 ± 2.3"])),
    (Interval(), (-3, 2), dict(correct=["[-3,2]", "-0.5 ± 2.5", "-3 to 2", "[−3 ; 2]"], wrong=["[3, 2]"])),
    (Interval(), (0.412, 0.588), dict(
        correct=["50% ± 8.8%", "[41,2 % ; 58,8 %]", "41.2-58.8%", "de 41,2 à 58,8 %"],
    )),
    (Interval(), (-sp.oo, sp.sqrt(2)), dict(
        correct=[(-math.inf, 1.41), "]-∞ ; √2]", "(-inf, 1.414)", "μ < 1.41", "1.41 ≥ μ"],
        wrong=["[0, 1.41]", "μ > 1.41"],
    )),
    (Interval(unit="m"), (1.47, 1.52), dict(
        correct=["[147; 152] cm", "147 cm to 152 cm", "149.5 ± 2.5 cm", "(149.5 ± 2.5) cm",
        "[1.47 m, 1.52 m]",
                 "1.47 m to 152 cm", pint.Quantity([147, 152], "cm"), (1.47, 1.52)],
        wrong=["[1.47; 1.52] cm", "[1.47; 1.52] kg"], unreadable=["1.495 m ± 2.5 cm"],
    )),
    (LIMIT, sp.oo, dict(
        correct=[math.inf, np.inf, sp.oo, "∞", "+∞", r"+\infty", "oo", "Inf", "infinity", "plus l’infini",
        "infini",
                 "lim = +∞", "L = oo", "diverges to infinity", "tend vers +∞", "The limit is infinite.",
                 [np.inf]],
        wrong=["-∞", 1e300, 0], review=["diverges", "n'existe pas"],
        unreadable=["±∞", "∞ or -∞", "not infinite"],
    )),
    (LIMIT, -math.inf, dict(correct=["−∞", "moins l'infini", "minus infinity", -sp.oo], wrong=["∞"])),
    (LIMIT, math.nan, dict(
        correct=[math.nan, sp.nan, "DNE", "does not exist", "It doesn’t exist.", "undefined",
        "la série diverge",
                 "N’existe pas", "pas de limite", "il n'y a pas de limite", "no limit",
                 "la limite n'existe pas",
                 r"\text{DNE}", sp.limit(sp.sin(X), X, sp.oo), "non définie"],
        wrong=[0, "∞"], unreadable=["0/0", "exists", sp.Limit(sp.sin(X), X, sp.oo)], missing=[None],
    )),
    (LIMIT, sp.Rational(3, 2), dict(correct=["1,5", "about 1.5"], wrong=["∞", "DNE"],
        review=["1.5 or infinite"])),
    (LIMIT, 4321, dict(correct=[4321], wrong=[4322])),
    (Words(), ["normal", "Gaussian", "loi normale"], dict(
        correct=["Normal", " NORMAL. ", "the normal", "gaussian", "La loi  normale", ["normal"], "“normal”"],
        review=["normale", "nromal", "a normal distribution", "gaussienne", "not normal",
        "normal or Poisson"],
        wrong=["Poisson", "binomial", "Name the distribution", 3],
        unreadable=[["normal", "Poisson"], "a" * 201, "?"],
    )),
    (Words(), "Décomposition en valeurs singulières", dict(
        correct=["decomposition en valeurs singulieres"], review=["valeurs singulières", "DEVS"],
        wrong=["QR"],
    )),
    (Words(), "Cauchy–Schwarz", dict(correct=["cauchy schwarz", "Cauchy-Schwarz"],
        review=["Schwarz-Cauchy"])),
    (Words(), "C++", dict(correct=["c ++"], wrong=["C#"])),
    (Words(), "A-", dict(correct=["a-"], wrong=["A+", "B-"])),
    (Set(), RELATION, dict(
        correct=[
            RELATION, [[2, 3], [1, 2], [1, 3], [1, 2]], np.array([[1, 3], [1, 2], [2, 3]]),
            sp.FiniteSet(*RELATION),
            "{(1,2),(2,3),(1,3)}", "R = {(1 ; 2) ; (2 ; 3) ; (1 ; 3)}", "(1,2) (2,3) (1,3)",
            "(1, 2), (2, 3) et (1, 3)",
            r"\{(1,2), (2,3), (1,3)\}", "[[1,2],[2,3],[1,3]]", "<1,2>, <2,3>, <1,3>",
            ["(1,2)", "(2,3)", "(1,3)"],
            "(1,2)\n(2,3)\n(1,3)", pd.DataFrame(sorted(RELATION)),
        ],
        wrong=[{(2, 1), (2, 3), (1, 3)}, {(1, 2), (2, 3)}, {*RELATION, (1, 1)}, set(), "∅", {(1, 2, 3)}],
        unreadable=[{1, 2, 3}, "{{1,2},{2,3},{1,3}}", "{(a, b) : a < b}", "12, 23, 13"],
    )),
    (Set(), {(sp.Rational(1, 2), sp.sqrt(2))}, dict(correct=["(0,5 ; 1,41)", (0.5, 1.414)],
        wrong=["(0.5, 1.5)"])),
    (Set(), {("a", "e"), ("e", 1)}, dict(correct=["{(e, 1), (A, E)}", "[('a','e'), ('e',1)]"],
        wrong=["(e, a), (e, 1)"])),
    (Set(), {"mean", "médiane", "trial and error"}, dict(
        correct=["Mean, mediane and trial and error", "{'mean', 'médiane', 'trial and error'}",
                 ["MEAN", "Médiane", "trial and error", "mean"], "[mean; médiane; trial and error]"],
        review=["mean, median, trial and error"], wrong=["mean, mode, trial and error", "mean", "none"],
    )),
    (Set(), {"HT", "TH"}, dict(correct=["{th, ht}"], review=["HT TH"], wrong=["HH, TT", "HH, HT, TH, TT"])),
    (Set(), {"a", "b", "e"}, dict(correct=["{e, b, a}", set(sp.symbols("a b e"))], wrong=["a, b, c"])),
    (Vector(), POLAR, dict(
        correct=[
            "r = 5, θ = 53.13°, z = 2", "z=2; theta=53,1°; r=5", r"\theta = 53.1^\circ, R = 5 and z = 2",
            "r=5 θ=53.1 z=2", "r = 5,z = 2,θ = 53,13 degrés", "(z, r, θ) = (2, 5, 53.13°)", "(5, 53.13°, 2)",
            [5, 53.13, 2], "(5 ; 53,13 ; 2)", dict(z=2, r=5, theta=53.1), pd.Series(dict(z=2, r=5, θ=53.1)),
            ["z = 2", "r = √25", "θ = 53.1°"], "r: 5\nθ: 53.1 deg\nz: 2", "{'z': 2, 'r': 5, 'θ': 53.1}",
            [5, "53.1°", 2],
        ],
        wrong=["r = 2, θ = 53.13°, z = 5", "r = 5, θ = 36.87°, z = 2", "r = 5, θ = 0.927, z = 2"],
        unreadable=["x = 3, y = 4, z = 2", "r = 5, z = 2", "r = 5, r = 6, θ = 53.1, z = 2",
        "ρ = 5, φ = 53.1°, z = 2",
                    dict(a=5, b=2, c=53.1), "r = …, θ = …, z = …", "r = 5, θ = 53.1, z = 2, w = 2"],
    )),
    (Vector(), dict(r=5, theta=sp.atan(sp.Rational(4, 3))), dict(
        correct=["θ = 53.1°, r = 5", "r = 5, θ = atan(4/3) ≈ 0.927"], review=["r = 5, θ = 0.927°"],
        wrong=["r = 5, θ = 53.1"],
    )),
    (Vector(), dict(r=0.866, t=300), dict(correct=["r = cos 30°, t = 300°"], review=["r = 0.866, t = -60°"])),
    (Vector(), dict(x=1, y=2), dict(correct=[sp.solve([X - 1, Y - 2], dict=True)], review=[dict(y=2, a=1)])),
    (Set(), {"A", "B"}, dict(correct=["B et A"], review=["AB", "a or b"], wrong=["AC"])),
    (Interval(), (1, 5), dict(correct=["3+-2", "1 < x and x < 5"], unreadable=["1 < x or x < 5"])),
    (Vector(), dict(r=1, R=2, x=2), dict(correct=["x = R = 2, r = 1"], wrong=["r = 2, R = 1, x = 2"])),
    (Vector(unit="m", partial=True), dict(h=2, w=3), dict(correct=["w = 300 cm, h = 2 m"],
        partial=["w = 3, h = 1"])),
]  # fmt: skip


@pytest.mark.parametrize(("kind", "reference", "answers"), CASES, ids=[type(x[0]).__name__ for x in CASES])
def test_answers_as_students_give_them(kind, reference, answers):
    found = [(x, outcome, kind.mark(x, reference)) for outcome, each in answers.items() for x in each]
    assert not [(x, outcome, verdict) for x, outcome, verdict in found if verdict.outcome != outcome]
    target = kind.target(reference)
    assert kind.mark(kind.written(target), reference) and kind.compare(target, target)
    assert kind.reference_latex(target, "fr") and kind.instruction([target])["fr"]


def test_a_pool_tells_that_a_small_angle_is_in_degrees():
    terms = Vector().default_terms([Vector().target(dict(r=1.5, t=t)) for t in (5.7, 53.1)])
    assert Vector().on_terms(terms).mark("t = 5.7°, r = 1.5", dict(r=1.5, t=5.7))


def test_a_narrow_interval_asks_for_enough_figures_to_be_told_from_a_point():
    ends = (1203.14, 1204.62)
    kind = Interval().on_terms(Interval().default_terms([Interval().target(ends)]))
    assert "5 significant figures" in kind.instruction()["en"]
    assert [
        bool(kind.compare(kind.target(x), kind.target(ends))) for x in ([1203.1, 1204.6], [1204, 1204])
    ] == [True, False]


def test_each_item_of_a_match_earns_its_share():
    assert MATCH.mark("1b 2c 3a", PAIRS).credit == pytest.approx(1 / 3)


@pytest.mark.parametrize(
    ("kind", "reference", "cause"),
    [
        (MATCH, {1: "b", 2: "a"}, "gives item 3 no option"),
        (MATCH, {1: "b", 2: "a", 3: "z"}, "“z” is not the key"),
        (Interval(), (2, 1), "lower end first"),
        (Interval(), (1, math.nan), "not a finite real"),
        (Interval(), 3, "two ends"),
        (Number(), sp.oo, "not a finite real"),
        (Set(), {"Aa", "aa"}, "differ only by case"),
        (Set(), {frozenset({1, 2})}, "must be a tuple"),
        (Vector(), {"two words": 1, "b": 2}, "one distinct word"),
        (Words(), [], "one word"),
    ],
)
def test_a_reference_that_does_not_suit_is_told_why(kind, reference, cause):
    with pytest.raises(ValueError, match=cause):
        kind.target(reference)


@pytest.mark.parametrize(
    ("kind", "reference"),
    [(MATCH, PAIRS), (Interval(), ENDS), (LIMIT, 1), (Words(), "x y"), (Set(), RELATION), (Vector(), POLAR)],
)
def test_answers_at_and_past_the_limits_earn_nothing(kind, reference):
    assert "limit is 10000" in kind.mark("1, " * 4000, reference).message.replace(",", "")
    for text in (
        "(" * 9000,
        "a " * 4500,
        "(1,2)," * 1500,
        "r=" * 4500,
        "1 ± " * 2000,
        "a" + " " * 9000 + "b",
    ):
        assert not kind.mark(text, reference).credit


def test_words_that_are_spelt_as_tuples_go_to_a_person():
    assert Set().mark("{(H,H), (H, T), (T;H)}", {"HH", "HT", "TH"}).outcome == "review"
    assert Set().mark("(H,H), (H,T), (T,T)", {"HH", "HT", "TH"}).outcome == "wrong"
