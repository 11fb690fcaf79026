"""What a part asks for by default, as its references imply."""

import json

import pytest
from courses import TestCourse, exercise
from worksheets import mark, written

from nbexact import Formula
from nbexact._exercise.variant import Worksheet
from nbexact._marking.audit import draw_pool
from nbexact._marking.terms import likely_terms, on_terms

EXERCISE = r"""
    exercise = Exercise(
        lambda rng: dict(n=rng.randint(1200, 9000), a=rng.randint(2, 9)),
        en=r"Let $f(x) = \frac{x^2 - {{square}}}{x - a}$ and $g(x) = (x + 1)e^x$.",
    )
    exercise.show("a", square=lambda a: a * a)
    exercise.ask("count", Number(), en="How many?")
    exercise.ask("half", Number(), en="Half of two more than twice as many?")
    exercise.ask("third", Number(), en="A third?")
    exercise.ask("rough", Number(figures=2), en="Roughly?")
    exercise.ask("tally", Table(), en="By group?")
    exercise.ask("axis", Vector(up_to="scale"), en="Which way?")
    exercise.ask("root", Formula("x"), en="Solve $2x + {{a}} = 7$.")
    exercise.ask("bound", Formula("x"), en="When?")
    exercise.ask("circle", Formula("x", "y"), en="Which circle?")
    exercise.ask("simple", Formula("x"), en="Simplify $f$.")
    exercise.ask("square", Formula("x"), en="Expand $(x + a)^2$.")
    exercise.ask("slope", Formula("x"), en="Differentiate $x e^x$.")
    exercise.ask("same", Formula("x"), en="Differentiate $e^x$.")
    exercise.ask("ratio", Number(complex=True), en=r"Work out $\frac{2 + {{a}}i}{1 - 2i}$.")
    exercise.ask(
        "gradient",
        Formula("X", "w", "y", shapes={"X": ("m", "d"), "w": ("d",), "y": ("m",)}),
        en="Expand $X^T (X w - y)$, with no use of $X^T X + I$.",
    )
"""
SOLUTION = """
    from sympy import I, Rational, Symbol, exp, expand
    x = Symbol("x")

    def count(n): return n
    @mistake(count, en="Count the gaps.")
    def fencepost(n): return n + 1
    def half(count): return (2 * count + 2) / 2
    def third(n): return Rational(n, 3)
    def rough(n): return n
    def tally(n): return {"yes": n, "no": 3}
    def axis(a): return [1, a]
    def root(a): return f"x = {7 - a}/2"
    def bound(a): return f"0 < x <= {a}"
    def circle(a): return f"x^2 + y^2 = {a}"
    def simple(a): return x + a
    def square(a): return expand((x + a) ** 2)
    def slope(): return x * exp(x) + exp(x)
    def same(): return exp(x)
    def ratio(a): return expand((2 + a * I) * (1 + 2 * I) / 5)
    def gradient(): return "X^T X w - X^T y"
"""
NUMBERS = {"n": 4321, "a": 3}


@pytest.fixture(scope="module")
def loaded(tmp_path_factory):
    return written(tmp_path_factory.mktemp("terms"), EXERCISE, SOLUTION)


@pytest.fixture(scope="module")
def asked(loaded):
    return on_terms(loaded, likely_terms(loaded))


def told(solved, **answers):
    """The outcome of the last answer, or the cause of its review."""
    record = mark(Worksheet(solved, NUMBERS), answers)[list(answers)[-1]]
    return record.cause or record.outcome


def test_the_terms_come_from_all_the_references(loaded, asked):
    assert likely_terms(loaded) == {
        **dict.fromkeys(["count", "half", "tally"], ("whole",)),
        "root": ("solved", "worked_out"),
        "bound": ("solved",),
        **dict.fromkeys(["simple", "square", "gradient"], ("worked_out",)),
    }
    # To three figures, the named mistake would pass for right.
    assert len(draw_pool(asked, 3, "seed").variants) == 3


@pytest.mark.parametrize(
    ("part", "english", "french"),
    [
        ("count", "must be exact", "doit être exacte"),
        ("tally", "must be exact", "doit être exacte"),
        ("third", "3 significant figures", "3 chiffres significatifs"),
        ("root", "Solve for `x`", "Isolez `x`"),
        ("square", "Repeating a formula", "Recopier une formule"),
        ("gradient", "Repeating a formula", "Recopier une formule"),
    ],
)
def test_the_prompt_states_them(asked, part, english, french):
    text = asked.parts[part].kind.instruction([Worksheet(asked, NUMBERS).target(part)])
    assert english in text["en"] and french in text["fr"]
    assert ("figures" in text["en"]) == (part == "third")


@pytest.mark.parametrize(
    ("part", "answer", "now", "without_terms"),
    [
        ("count", 4321, "correct", "correct"),
        ("count", 4320.9999999, "correct", "correct"),
        ("count", 4322, "mistake", "correct"),
        ("count", 4320, "wrong", "correct"),
        ("tally", {"yes": 4322, "no": 3}, "wrong", "correct"),
        ("third", 1440, "correct", "correct"),
        ("rough", 4300, "correct", "correct"),
        ("axis", [0.316, 0.949], "correct", "correct"),
        ("root", "x = 2", "correct", "correct"),
        ("root", "4/2 = x", "correct", "correct"),
        ("root", "2x = 4", "wrong", "correct"),
        ("root", "2x + 3 = 7", "wrong", "other_reading:repeated"),
        ("bound", "]0, 3]", "correct", "correct"),
        ("bound", "0 < 2x <= 6", "wrong", "correct"),
        ("circle", "2x^2 + 2y^2 - 6 = 0", "correct", "correct"),
        ("simple", "3 + x", "correct", "correct"),
        ("simple", "(x^2 - 9)/(x - 3)", "wrong", "other_reading:repeated"),
        ("square", "x^2 + 6x + 9", "correct", "correct"),
        ("square", "x^2 + 2 a x + a^2", "correct", "correct"),
        ("square", "(3 + x)**2", "wrong", "other_reading:repeated"),
        ("square", "(x + 3)(x + 3)", "other_reading:repeated", "other_reading:repeated"),
        ("square", "x*x + 6x + 9", "correct", "correct"),
        ("square", "(x + a)^2", "unreadable", "unreadable"),
        ("gradient", "X'(Xw - y)", "wrong", "other_reading:repeated"),
        ("gradient", "X'Xw - X'y", "correct", "correct"),
        # The right answer may happen to be in the question.
        ("same", "e^x", "correct", "correct"),
        ("slope", "(x + 1)e^x", "other_reading:repeated", "other_reading:repeated"),
        ("ratio", "(2 + 3i)/(1 - 2i)", "other_reading:repeated", "other_reading:repeated"),
        ("ratio", "(-4 + 7i)/5", "correct", "correct"),
    ],
)
def test_answers_are_held_to_them(loaded, asked, part, answer, now, without_terms):
    assert (told(asked, **{part: answer}), told(loaded, **{part: answer})) == (now, without_terms)


def test_what_follows_from_a_slip_and_is_not_whole_may_be_rounded(asked):
    assert told(asked, count=432.1, half=433) == "follow_through"
    assert told(asked, count=4322, half=4324) == "wrong"


def test_a_function_that_counts_is_exact_too(tmp_path):
    declared = """
        exercise = Exercise(en="Count.")
        exercise.ask("pairs", Function(Number(), large=lambda rng: dict(n=rng.randint(200, 900))), en="?")
    """
    loaded = written(tmp_path, declared, "def pairs(n): return n * (n - 1) // 2")
    sheet = Worksheet(on_terms(loaded, likely_terms(loaded)), {})
    assert mark(sheet, {"pairs": lambda n: n * (n - 1) / 2})["pairs"].outcome == "correct"
    assert mark(sheet, {"pairs": lambda n: n * (n - 1) / 2 + 1})["pairs"].outcome == "wrong"
    assert "must be exact" in sheet.solved.parts["pairs"].kind.instruction([sheet.target("pairs")])["en"]


@pytest.mark.parametrize(
    ("reference", "said"), [("x < 28/19", True), ("2 pi x", True), ("x < 5/2", False), ("sqrt(x)/x", False)]
)
def test_a_prompt_says_so_where_a_rounded_number_would_be_wrong(reference, said):
    kind = Formula("x")
    assert ("do not round" in kind.instruction([kind.target(reference)])["en"]) == said


def test_an_author_may_ask_for_a_solved_answer():
    kind = Formula("x", form="solved")
    assert kind.mark("2 > x", "x < 2")
    assert "not solved for x" in kind.mark("2x < 4", "x < 2").message
    with pytest.raises(ValueError, match="stands alone"):
        kind.mark("x < 2", "2x < 4")


def test_a_released_notebook_keeps_the_terms_that_it_was_set_on(tmp_path):
    course = TestCourse(tmp_path)
    course.write(
        "exercises/count.py",
        "from nbexact import *\n"
        "exercise = Exercise(lambda rng: dict(n=rng.randint(1000, 9999)), en='Count.')\n"
        "exercise.show('n')\nexercise.ask('total', Number(), en='How many, from 1 to {{n}}?')",
    )
    course.write("solutions/count.py", "def total(n): return n")
    course.source("ps", [exercise("count", "values: {n: 4321}")])

    def outcome_and_page():
        course.nbexact("release", "ps")
        course.hand_in("ps", "ann", {"count-total-answer": "total = 4322"})
        course.nbexact("grade", "ps")
        course.nbexact("feedback", "ps")
        (part,) = course.verdicts("ps", "ann")["notebooks"][0]["exercises"][0]["parts"]
        return part["outcome"], (tmp_path / "feedback/ann/ps/ps.html").read_text()

    outcome, page = outcome_and_page()
    assert outcome == "wrong" and "must be exact" in page

    # As an earlier release froze it.
    frozen = tmp_path / "source/ps/ps.variants.json"
    pool = json.loads(frozen.read_text())["exercises"]["count"]
    assert pool["terms"] == {"total": ["whole"]}
    earlier = {key: pool[key] for key in ("origin", "variants", "options")}
    frozen.write_text(json.dumps({"version": 1, "exercises": {"count": earlier}}))
    outcome, page = outcome_and_page()
    assert outcome == "correct" and "3 significant figures" in page
