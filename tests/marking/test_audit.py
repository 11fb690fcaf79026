"""Pools hold only variants that can be marked fairly."""

import pytest
from worksheets import written

from nbexact._errors import AuthorError
from nbexact._marking.audit import audit_fixed, draw_pool

SQUARE = "def square(n):\n    return n**2\n"
DOUBLED = '@mistake(square, en="Not twice.")\ndef doubled(n):\n    return 2 * n\n'


@pytest.fixture
def quiz(tmp_path):
    def build(solution=SQUARE, kind="Number()", top=30):
        exercise = f"""
            exercise = Exercise(lambda rng: dict(n=rng.randint(1, {top})), en="Squares")
            exercise.ask("square", {kind}, en="The square of n?")
        """
        return written(tmp_path, exercise, solution)

    return build


def numbers(audit):
    return [variant["n"] for variant in audit.variants]


def test_a_pool_is_distinct_and_depends_only_on_its_seed(quiz):
    pool = draw_pool(quiz(), 20, "a")
    assert (len(set(numbers(pool))), pool.remarks) == (20, ())
    assert pool == draw_pool(quiz(), 20, "a") != draw_pool(quiz(), 20, "b")


def test_a_draw_on_which_a_mistake_is_right_is_redrawn(quiz):
    pool = draw_pool(quiz(SQUARE + DOUBLED, top=5), 200, "a")
    assert sorted(numbers(pool)) == [1, 3, 4, 5]
    assert pool.remarks == ("draw() gives only 4 good variants, not 200: widen its ranges.",)


def test_fixed_numbers_on_which_a_mistake_is_right_get_a_remark(quiz):
    (remark,) = audit_fixed(quiz(SQUARE + DOUBLED), [{"n": 2}]).remarks
    assert remark.startswith("solutions/quiz.py, line 4: the mistake doubled earns full marks")


def test_a_value_error_redraws_quietly_and_stops_fixed_numbers(quiz):
    solved = quiz(
        'def square(n):\n    if n == 3:\n        raise ValueError("give another n.")\n    return n**2'
    )
    pool = draw_pool(solved, 29, "a")
    assert (3 in numbers(pool), pool.remarks) == (False, ())
    with pytest.raises(AuthorError, match=r"^solutions/quiz.py, line 4: give another n\.$"):
        audit_fixed(solved, [{"n": 3}])


def test_a_crash_on_some_draws_is_reported(quiz):
    (remark,) = draw_pool(quiz("def square(n):\n    return n**2 if n != 3 else oops"), 29, "a").remarks
    assert "solutions/quiz.py, line 3: NameError" in remark


def test_an_answer_that_hardly_varies_is_reported(quiz):
    (remark,) = draw_pool(quiz("def square(n):\n    return min(n, 3)"), 30, "a").remarks
    assert remark == "square hardly varies: 28 of 30 variants have the same answer."


@pytest.mark.parametrize(
    ("solution", "kind", "message"),
    [
        ("def square(n):\n    n**2", "Number()", r"line 2: square\(\) must end with `return`"),
        ("def square(n):\n    return [n, n]", "Number()", "line 2: .*does not suit Number"),
        (SQUARE, "Number(between=(-1, 0))", "line 2: .*outside the part's between="),
        (SQUARE + "@also(square)\ndef route(n):\n    return -n", "Number()", r"line 4: route\(\) disagrees"),
        (
            SQUARE + '@condition(square, en="?")\ndef c(square):\n    return square < 0',
            "Number()",
            "line 4: .*fails",
        ),
        (SQUARE + DOUBLED, "Number(abs=1000)", "line 4: the mistake doubled earns full marks"),
    ],
)
def test_a_fault_on_every_draw_names_its_line(quiz, solution, kind, message):
    with pytest.raises(AuthorError, match=f"^solutions/quiz.py, {message}"):
        draw_pool(quiz(solution, kind), 5, "a")


def test_a_condition_must_allow_the_rounding_that_the_prompt_does(quiz):
    solution = """
        def square(n):
            return n / 7

        @condition(square, en="?")
        def exactly(square, n):
            return 7 * square == n
    """
    assert sorted(numbers(draw_pool(quiz(solution), 200, "a"))) == [7, 14, 21, 28]


def test_a_function_that_depends_on_the_variant_is_audited_on_each(quiz):
    solution = SQUARE.replace("(n)", "(n, x)").replace("**2", "**2 * x") + DOUBLED.replace("(n)", "(n, x)")
    solved = quiz(solution.replace("2 * n", "2 * n * x"), "Function(Number(), all=lambda rng: dict(x=3))", 4)
    assert sorted(numbers(draw_pool(solved, 9, "a"))) == [1, 3, 4]


@pytest.mark.parametrize(
    ("kind", "solution", "words"),
    [
        ("Number()", "import random\ndef square(n):\n    return random.gauss(0, 1)", r"square\(\) changes"),
        (
            "Function(Number(), all=lambda rng: dict(x=__import__('numpy').random.randn()))",
            "def square(x):\n    return x**2",
            r"line 3: the cases of square change .* `rng`",
        ),
    ],
)
def test_what_is_random_without_rng_is_refused(quiz, kind, solution, words):
    with pytest.raises(AuthorError, match=words):
        draw_pool(quiz(solution, kind), 3, "a")
    with pytest.raises(AuthorError, match=words):
        audit_fixed(quiz(solution, kind), [{"n": 2}])
