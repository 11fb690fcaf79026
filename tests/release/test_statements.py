"""What one student reads, and what the audit says of it. No notebook is run here."""

import base64
import io
import random
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
import sympy
from bs4 import BeautifulSoup
from PIL import Image
from sympy.abc import x
from worksheets import written

from nbexact._errors import AuthorError
from nbexact._exercise.datasets import rebuilt
from nbexact._exercise.fields import filled, split
from nbexact._exercise.parameters import datasets_in, plain_parameters
from nbexact._exercise.typesetting import typeset
from nbexact._marking.audit import draw_pool
from nbexact._notebooks.release.proofreading import proofread
from nbexact._notebooks.release.sizing import ROOM, Weight, pool_size, weigh
from nbexact._pages.markup import markdown
from nbexact._pages.question import ShownExercise
from nbexact._pages.statements import Wording

y = sympy.Function("y")(x)


def quiz(root, statement="Text.", more="", options="", draw="a=rng.randint(-9, 9)", answer="a"):
    return written(
        root,
        f"import numpy as np, pandas as pd, sympy; x = sympy.Symbol('x')\n"
        f"exercise = Exercise(lambda rng: dict({draw}), en={statement!r}, {options})\n"
        f"exercise.ask('result', Number(), en='Give it.')\n{more}",
        f"def result(a):\n    return {answer}\n",
    )


def remarks(solved):
    return "\n".join(proofread(solved, draw_pool(solved, 12, "").variants, "en"))


@pytest.mark.parametrize(
    ("value", "latex"),
    [
        (6 * x**2 - 21 * x + 18, "6x^{2}-21x+18"),
        (-(x**2) + x - 1, "-x^{2}+x-1"),
        (0.5 * x**2 - 1.0 * x + 1.0, "0{,}5x^{2}-x+1"),
        (sympy.Mul(3, x + 1, evaluate=False), r"3\left(x+1\right)"),
        (x > 3, "x>3"),
        (sympy.sec(x), r"\sec{\left(x\right)}"),
        (sympy.Eq(y.diff(x, 2) - x * y.diff(x) + 2 * y, 0), "y''-xy'+2y=0"),
        (
            sympy.Piecewise((x, x > 1.0), (0, True)),
            r"\begin{cases}x&\text{si}\:x>1\\0&\text{sinon}\end{cases}",
        ),
        (sympy.Poly(x**2 - 1), "x^{2}-1"),
        (2 - 3j, "2-3i"),
        (0.1 + 0.2, "0{,}3"),
        (Fraction(1, 3), r"\frac{1}{3}"),
        (np.array([1.5, -2]), r"\left(1{,}5\,;\;-2\right)"),
        ([[1, 2], [3, x]], r"\begin{pmatrix}1&2\\3&x\end{pmatrix}"),
        ({10, -2, 3}, r"\left\{-2\,;\,3\,;\,10\right\}"),
    ],
    ids=str,
)
def test_a_value_is_written_as_in_a_textbook(value, latex):
    assert typeset(value, "fr").replace(" ", "") == latex


def test_any_quadratic_is_written_as_by_hand():
    rng = random.Random(0)
    for _ in range(100):
        a, b, c = rng.randint(1, 3), rng.randint(-2, 2), rng.randint(-2, 2)
        terms = [(k, power) for k, power in [(a, "x^{2}"), (b, "x"), (c, "")] if k]
        by_hand = "".join("+-"[k < 0] + (p if p and abs(k) == 1 else f"{abs(k)}{p}") for k, p in terms)
        assert typeset(a * x**2 + b * x + c, "en").replace(" ", "") == by_hand.lstrip("+")


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("Take {{n}} steps.", "Take $12$ steps."),
        (r"It costs \$5, or {{ n }}.", r"It costs \$5, or $12$."),
        (r"$x^{{n}} + \frac{{n}}{{m}} = {{n}}$", r"$x^{12} + \frac{12}{{m}} = 12$"),
        ("Call `f({{n}})`.", "Call `f(12)`."),
    ],
)
def test_a_field_suits_its_place(text, shown):
    assert filled(text, ["n"], lambda name: 12, "en") == shown


def test_what_everyone_reads_ends_at_a_paragraph_outside_any_formula():
    assert split("# T\n\nAll.\n\n$$a\n\n{{n}}$$\n\nEnd.", ["n"]) == ("# T\n\nAll.", "$$a\n\n{{n}}$$\n\nEnd.")


def test_braces_in_a_statement_without_show_stay_and_get_no_remark(tmp_path):
    text = r"$\frac{{a}}{2} + x^{{a}} + \mathbf{{a}}_{{i}} + \{a\}$"
    solved = quiz(tmp_path, text)
    assert Wording(solved, {"a": 3}, "en").statement().markdown == text
    assert remarks(solved) == ""


def test_decimals_are_worked_exactly_and_stay_decimals(tmp_path):
    solved = quiz(tmp_path, "${{f}}$", "exercise.show(f=lambda a: (a - 100) * x + a / 4)")
    shown = [Wording(solved, {"a": a}, "en").statement().markdown for a in (100.1, 101)]
    assert shown == ["$0.1 x + 25.025$", r"$x + \frac{101}{4}$"]


@pytest.mark.parametrize(
    ("changes", "remark"),
    [
        ({"statement": "Take {{a}}."}, "{{a}} is left as it is written"),
        ({"statement": "Take {a}.", "more": "exercise.show('a')"}, "no text has {{a}}"),
        ({"statement": "$x + {{a}}$", "more": "exercise.show('a')"}, "`+ -3`"),
        (
            {"statement": "{{b}}", "more": "exercise.show(b=lambda a: a * x)", "options": "hidden=['a']"}
            | {"draw": "a=rng.randint(2, 99)"},
            "a is hidden, but every variant shows it in the statement",
        ),
        (
            {"draw": "a=(n := rng.randint(2, 99)), b=[0, n]", "options": "hidden=['a']"},
            "shows it in the parameter b",
        ),
    ],
)
def test_the_audit_remarks_on_a_text(tmp_path, changes, remark):
    assert remark in remarks(quiz(tmp_path, **changes))


def test_a_field_may_be_used_in_an_option_alone(tmp_path):
    solved = written(
        tmp_path,
        "exercise = Exercise(lambda rng: dict(a=rng.randint(2, 99)), en='A')\nexercise.show('a')\n"
        "exercise.ask('pick', Choice(['{{a}}', 'none']), en='Which?')",
        "def pick(a):\n    return 'ab'[a % 2]",
    )
    assert "{{a}}" not in remarks(solved)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"options": "hidden=['b']"}, "hidden= names b, which draw"),
        ({"options": "hidden=['a']", "more": "exercise.show('a')"}, "a is hidden, and show"),
        ({"options": "hidden=['a']"}, "result cannot be answered from what students get.*differ in a"),
        (
            {"statement": "{{b}}", "more": "exercise.show(b=lambda a: a**2)", "options": "hidden=['a']"},
            "result cannot be answered",
        ),
        ({"statement": "{{b}}", "more": "exercise.show(b=lambda a: None)"}, "a field cannot show NoneType"),
        (
            {"statement": "{{b}}", "more": "exercise.show(b=lambda a: 1 if a < 0 else [][a])"},
            r"(?s)exercises/quiz.py, line 5: IndexError.*cannot be shown for a = \d",
        ),
        ({"more": "exercise.plot(lambda ax: None, en='None.')"}, "the figure is empty"),
        ({"more": "exercise.plot(lambda ax: 0, part='resul', en='None.')"}, "Did you mean result"),
    ],
)
def test_the_audit_stops_a_question_that_cannot_be_set(tmp_path, changes, message):
    with pytest.raises(AuthorError, match=message):
        remarks(quiz(tmp_path, **changes))


def test_a_hidden_sign_that_the_answer_does_not_need_is_no_fault(tmp_path):
    more = "exercise.show(b=lambda a: a**2 + 100)"
    assert remarks(quiz(tmp_path, "{{b}}", more, "hidden=['a']", answer="abs(a)")) == ""


def test_a_functions_cases_cannot_carry_a_hidden_parameter(tmp_path):
    with pytest.raises(AuthorError, match="the cases of f take a, which is hidden"):
        written(
            tmp_path,
            "exercise = Exercise(lambda rng: dict(a=rng.random()), hidden=['a'], en='Text.')\n"
            "exercise.ask('f', Function(Number(), few=lambda rng, a: dict(t=a)), en='Write f.')",
            "def f(t):\n    return t",
        )


def as_html(passage):
    return BeautifulSoup(markdown(passage.markdown, passage.images), "html.parser")


def test_a_question_is_html_for_numbers_of_no_pool_with_its_figure_where_they_put_it(tmp_path):
    more = (
        "exercise.show(b=lambda a: a * x - 1)\n"
        "def bar(ax, a):\n    ax.axvspan(0, float(a), color='red'); ax.set_xlim(0, 1000)\n"
        "exercise.plot(bar, part='result', en='A \"bar\" <b>{{b}}</b>')"
    )
    solved = quiz(tmp_path, "Let ${{b}}$.", more)

    def red_pixels(a):
        asked = ShownExercise(solved, {"a": a}, "en")
        assert as_html(asked.statement).math.get_text() == f"{a}x−1"
        image = as_html(asked.notebook_prompt("result")).img
        assert image["alt"] == f'A "bar" <b>{a}*x - 1</b>'
        pixels = Image.open(io.BytesIO(base64.b64decode(image["src"].partition(",")[2])))
        assert not pixels.info
        return (np.abs(np.array(pixels.convert("RGB"), int) - (255, 0, 0)).sum(axis=2) < 30).sum()

    assert red_pixels(900) / red_pixels(300) == pytest.approx(3, rel=0.03)


def stored(value, arrays=()):
    return plain_parameters({"a": value}, None, datasets_in({"a": value}, arrays))


def test_a_data_set_comes_back_as_it_was_drawn():
    table = pd.DataFrame({"z": [3, 1], "é": [0.1, np.nan], "t": ["x", None], "b": [True, False]})
    pd.testing.assert_frame_equal(rebuilt(stored(table)["a"]), table)
    for array in (np.arange(6).reshape(3, 2), np.array([0.1, 1e-300])):
        np.testing.assert_array_equal(rebuilt(stored(array, ["a"])["a"]), array, strict=True)


@pytest.mark.parametrize(
    ("value", "message"),
    [
        (pd.DataFrame({"n": [1]}, index=["first"]), "reset_index"),
        (pd.DataFrame([[1, 2]]), "a name in text"),
        (pd.DataFrame([[1, 2]], columns=["n", "n"]), "same name"),
        (pd.DataFrame({"n": []}), "one row or more"),
        (pd.DataFrame({"n": [1, "one"]}), "column n of a"),
        (pd.DataFrame({"n": [np.inf]}), "finite"),
        (pd.DataFrame({"n": pd.to_datetime(["2026-01-01"])}), "dates"),
        (pd.DataFrame({"n": np.zeros(100_001)}), "limit is 100,000"),
        (np.zeros((2, 2, 2)), "rows of the same length"),
        ([[1], [2, 3]], "rows of the same length"),
        ([1, np.nan], "nan or inf"),
    ],
    ids=lambda given: given if isinstance(given, str) else "",
)
def test_a_data_set_that_cannot_be_stored_is_refused_with_the_cause(value, message):
    with pytest.raises(ValueError, match=message):
        stored(value, [] if isinstance(value, pd.DataFrame) else ["a"])


def test_a_preview_is_short_and_its_text_stays_text(tmp_path):
    solved = quiz(tmp_path, draw="a=pd.DataFrame({'n': [1]})", answer="1")
    odd = ["<b>x</b> | *y*", "$1 or $2", None]
    table = pd.DataFrame({"a|b": odd * 100, **{f"c{n}": 1.5 for n in range(20)}})
    page = as_html(ShownExercise(solved, stored(table), "fr").statement)
    rows = [[cell.get_text() for cell in row.select("th, td")] for row in page.select("tr")]
    assert "300 × 21" in page.get_text() and [len(row) for row in rows] == [9] * 7
    assert [row[0] for row in rows[:4]] == ["a|b", *odd[:2], "(manquant)"] and rows[1][1] == "1,5"


def test_heavy_exercises_share_a_notebook_and_light_ones_keep_their_pools():
    table, figure, light = Weight(each=ROOM // 100), Weight(each=ROOM // 400), Weight()
    assert [pool_size(own, [table, figure, light], 200) for own in (table, figure, light)] == [80, 80, 200]
    assert pool_size(table, [table, Weight(settled=ROOM // 2)], 200) == 50
    with pytest.raises(AuthorError, match="no room for two variants"):
        pool_size(table, [table, Weight(settled=ROOM)], 200)


def test_a_hidden_data_set_takes_no_room(tmp_path):
    draw = "a=rng.randint(1, 99), b=[rng.random() for _ in range(999)]"
    assert weigh(quiz(tmp_path, draw=draw, options="arrays=['b'], hidden=['b']"), [], "en") == Weight()
