"""An answer is read in the course's language, and on the student's own numbers."""

import pytest
from worksheets import mark, written

from nbexact._exercise.variant import Worksheet

EXERCISE = r"""
exercise = Exercise(
    lambda rng: dict(big=9, mu=3, m=2, steps=7, secret=4),
    symbols={"big": "L", "mu": r"\mu"},
    hidden=["secret"],
    en=r"Recall that $\kappa = L/\mu$.",
)
exercise.ask("kappa", Number(), en="Give the condition number.")
exercise.ask("rate", Number(), en="Give the rate.")
exercise.ask("by_hand", Number(), letters=False, en="Give it as a number.")
exercise.ask("count", Number(), en="How many steps?")
exercise.ask("root", Number(), en="Give the square root of 45.")
exercise.ask("pair", Vector(), en="Give both.")
exercise.ask("line", Formula("m"), en="Give the line.")
exercise.ask("speed", Number(unit="m/s"), en="Give the speed.")
exercise.ask("C", Formula("x", up_to="constant"), en="Integrate.")
exercise.ask("general", Formula("x", up_to="constants"), en="Solve.")
"""
SOLUTION = """
def kappa(big, mu): return big / mu
def rate(kappa): return (kappa - 1) / (kappa + 1)
def by_hand(big, mu): return big - mu
def count(steps): return 21 * steps + 4
def root(): return 45**0.5
def pair(big, mu): return [big + mu, 1.25]
def line(big, mu): return f"{big}*m + {mu}"
def speed(big, m): return big * m
def C(m): return f"{m}*x^2"
def general(mu): return f"A*cos({mu}*x) + B*sin({mu}*x)"
"""


@pytest.fixture(scope="module")
def verdict(tmp_path_factory):
    solved = written(tmp_path_factory.mktemp("letters"), EXERCISE, SOLUTION)

    def verdict(part, answer, language="en", **changed):
        sheet = Worksheet(solved, {"big": 9, "mu": 3, "m": 2, "steps": 7, "secret": 4} | changed, language)
        return mark(sheet, {part: answer})[part]

    return verdict


@pytest.mark.parametrize(
    ("part", "answer", "outcome"),
    [
        ("rate", "(L - mu)/(L + mu)", "correct"),
        ("rate", r"\frac{L - \mu}{L + \mu}", "correct"),
        ("rate", "rate = (big − μ)/(big + μ)", "correct"),
        ("rate", "(L - mu)/(L + mu) = 0.5", "correct"),
        ("rate", "1 - mu/L", "wrong"),
        ("rate", "2/secret", "review"),
        ("kappa", "kappa = 3", "correct"),
        ("kappa", "L/mu = 3", "correct"),
        ("pair", "(L + mu, 1.25)", "correct"),
        ("line", "L m + mu", "correct"),
        ("speed", "L*m", "correct"),
        ("speed", "18 m/s", "correct"),
        ("C", "m x^2 + C", "correct"),
        ("C", "F(x) = 2x² + K, K ∈ ℝ", "correct"),
        ("general", "m cos 3x + μ sin 3x", "correct"),
        ("general", "x ↦ C cos(μx) + L sin(μx) avec (C, L) ∈ ℝ²", "correct"),
        ("count", "21 steps + 4", "correct"),
        ("count", "151 steps", "correct"),
        ("count", "about 151 steps", "correct"),
        ("count", "The number of steps is 151", "correct"),
        ("count", "steps = 151", "correct"),
        ("count", "151 m", "review"),
        ("count", "150 or 151", "review"),
        ("count", "149 or 150", "review"),
    ],
)
def test_letters_stand_for_the_students_numbers(verdict, part, answer, outcome):
    assert verdict(part, answer).outcome == outcome


def test_each_student_has_their_own(verdict):
    assert verdict("rate", "(L - mu)/(L + mu)", big=12.5).outcome == "correct"


@pytest.mark.parametrize(
    ("part", "answer", "words"),
    [
        ("kappa", "L/mu", "is in the question"),
        ("by_hand", "L - mu", "own numbers"),
        ("rate", "(κ - 1)/(κ + 1)", "own numbers"),
    ],
)
def test_the_student_is_told_to_substitute(verdict, part, answer, words):
    record = verdict(part, answer)
    assert record.outcome == "unreadable"
    assert words in record.message["en"]


def test_a_french_course_reads_a_decimal_comma_before_three_digits(verdict):
    assert verdict("root", "6,708", "fr").outcome == "correct"
    assert verdict("pair", "(12 ; 1,250)", "fr").outcome == "correct"
    assert verdict("root", "6,708", "en").cause == "unreadable:ambiguous_comma"


def test_a_word_of_a_phrase_is_not_taken_for_a_parameter(tmp_path):
    declared = """
        exercise = Exercise(lambda rng: dict(a=7), en="Share.")
        exercise.ask("share", Number(), en="?")
    """
    sheet = Worksheet(written(tmp_path, declared, "def share(a): return a / 21"), {"a": 7})
    assert mark(sheet, {"share": "a third"})["share"].outcome == "review"
    assert mark(sheet, {"share": "a/21"})["share"].outcome == "correct"
