"""What holds for each of the bundled exercises."""

import io
import re
from collections import Counter
from fractions import Fraction

import nbformat
import pandas as pd
import pytest
import sympy
import yaml
from matplotlib.figure import Figure
from worksheets import NAMES, ROOT, all_correct, bundled, carried_on, in_floats, mark, outcomes, pool, truth

from nbexact import Choice
from nbexact._exercise.files import exercise_names
from nbexact._exercise.worked import worked
from nbexact._marking.exercise import mark_exercise
from nbexact._pages.maths import mathml

DRAWN = [name for name in NAMES if bundled(name).figure]
every = pytest.mark.parametrize("name", NAMES)
#: No value of `logistic_regression` is worked from another.
CHAINED = [name for name in NAMES if name != "logistic_regression"]


def maths(text):
    return [display or inline for display, inline in re.findall(r"\$\$(.+?)\$\$|\$(.+?)\$", text, re.DOTALL)]


def each_entry(value, change):
    if isinstance(value, set | frozenset):
        return set(map(change, value))
    if isinstance(value, pd.Series):
        return value.map(change)
    return value.applyfunc(change) if value.is_Matrix else change(value)


def test_the_assignments_hold_each_exercise_once_and_nothing_else():
    found = {}
    for path in (ROOT / "source").glob("*/*.ipynb"):
        notebook = nbformat.read(path, as_version=4)
        nbformat.validate(notebook)
        assert {cell.cell_type for cell in notebook.cells} == {"raw"}
        found[path.stem] = [yaml.safe_load(cell.source)["exercise"] for cell in notebook.cells]
    assert found["optimisation"] == ["normal_equations", "ridge_conditioning", "support_vectors"]
    assert sorted(name for names in found.values() for name in names) == exercise_names(ROOT)
    assert len(exercise_names(ROOT)) == 20
    table = (ROOT / "docs/exercises.md").read_text().splitlines()
    for assignment, held in found.items():
        names = [name for name in held if name in NAMES]
        variables = [
            variable for name in names for variable in (*bundled(name).parameters, *bundled(name).parts)
        ]
        assert len(set(variables)) == len(variables)
        for name in names:
            row = next(line for line in table if line.startswith(f"| `{name}` | `{assignment}` |"))
            assert all(f"`{part}`" in row for part in bundled(name).parts)


@every
@pytest.mark.parametrize("language", ["en", "fr"])
def test_all_text_exists_in_the_language_and_its_maths_renders(name, language):
    solved = bundled(name)
    texts = [solved.statement]
    for part in solved.parts.values():
        texts += [
            part.part.prompt,
            *(rule.hint for rule in (*part.mistakes, *getattr(part, "conditions", ()))),
        ]
    assert all(text["en"] and text["fr"] and text["en"] != text["fr"] for text in texts)
    assert solved.statement[language].startswith("## ")
    solutions = [worked(sheet, language) for _, sheet in pool(name)[:4]]
    assert len(set(solutions)) == 4
    for text in [*(text[language] for text in texts), *solutions]:
        assert text.count("$") % 2 == 0
        for formula in maths(text):
            assert re.fullmatch(r"<math[^\\@]*", mathml(formula)), formula
            assert language == "en" or not re.search(r"\d\.\d", formula), formula


@every
def test_right_answers_earn_full_marks_in_any_ordinary_form(name):
    for _, sheet in pool(name)[:4]:
        answers = truth(sheet)
        all_correct(sheet, answers)
        all_correct(sheet, {part: in_floats(value) for part, value in answers.items()})


@every
def test_each_named_mistake_is_recognised(name):
    solved = bundled(name)
    unseen = {rule for part in solved.parts.values() for rule in part.mistakes}
    for _, sheet in pool(name):
        right = {key: part.kind.as_captured(sheet.target(key)) for key, part in solved.parts.items()}
        for key, part in solved.parts.items():
            for rule in unseen.intersection(part.mistakes):
                for wrong in sheet.values(part, rule):
                    earlier = dict(list(right.items())[: list(right).index(key)])
                    record = mark_exercise(sheet, earlier | {key: part.kind.as_captured(wrong)})[key]
                    assert (record.outcome, record.credit < 1) == ("mistake", True), rule.where
                    if record.hint == rule.hint:
                        unseen.discard(rule)
    assert not [rule.where for rule in unseen]


# A slip in a derivation is no multiple of the answer: test_derivations.py has those.
@pytest.mark.parametrize(
    "name", [name for name in CHAINED if name not in ("ridge_derivation", "kkt_in_steps")]
)
@pytest.mark.parametrize("as_typed", [False, True])
def test_a_slip_carried_on_costs_only_its_own_part(name, as_typed):
    followed = 0
    for _, sheet in pool(name)[:2]:
        for key, value in truth(sheet).items():
            kind = sheet.solved.parts[key].part.kind
            if isinstance(kind, Choice) or key in ("factors", "stable_steps", "dropped", "support"):
                continue
            # With no other part to be right, only a slip that is recognised is credited without a person.
            alone = key in ("scores", "errors") or (name, key) == ("saddle_points", "eigenvalues")
            slip = each_entry(value, (lambda x: 2 * x) if alone else lambda x: x * 5 / 7 + Fraction(1, 13))
            answers = carried_on(sheet, {key: slip})
            if as_typed:
                answers = {
                    k: str(v.tolist()) if getattr(v, "is_Matrix", 0) else v for k, v in answers.items()
                }
                answers = {k: str(v) if isinstance(v, sympy.Basic) else v for k, v in answers.items()}
            records = mark(sheet, answers)
            assert {part for part in answers if records[part].credit < 1} <= {key}, (key, records)
            followed += sum(record.outcome == "follow_through" for record in records.values())
    assert followed


@pytest.mark.parametrize("name", CHAINED)
def test_a_classmates_answers_earn_no_follow_through(name):
    sheets = [sheet for _, sheet in pool(name)]
    for own, classmate in zip(sheets[:5], sheets[5:], strict=True):
        found = outcomes(own, truth(classmate), [sheet for sheet in sheets if sheet is not own])
        assert "review" in found.values()
        assert "follow_through" not in found.values()


@every
@pytest.mark.parametrize(
    "number", [0, -1, sympy.S(10) ** 400, 1e-300], ids=["zero", "negative", "huge", "tiny"]
)
def test_absurd_answers_are_marked_without_a_failure(name, number):
    sheet = pool(name)[0][1]
    answers = {
        key: number * sympy.ones(*value.shape) if isinstance(value, sympy.MatrixBase) else number
        for key, value in truth(sheet).items()
        if isinstance(value, sympy.Expr)
    }
    assert {record.cause for record in mark(sheet, answers).values()} <= {None, "unearned"}


@pytest.mark.parametrize("name", [name for name in NAMES if bundled(name).options()])
def test_a_blind_guess_at_a_choice_is_right_in_at_most_half_the_variants(name):
    for part in bundled(name).options():
        answers = Counter(sheet.answer(part) for _, sheet in pool(name, 40))
        assert answers.total() == 40 and max(answers.values()) <= 20


def picture(sheet, answers):
    figure = Figure()
    given = dict.fromkeys(sheet.solved.parts) | answers | {"ax": figure.add_subplot(), "language": "fr"}
    sheet.call(sheet.solved.figure, given)
    if not given["ax"].has_data():
        return None
    image = io.BytesIO()
    figure.savefig(image, format="raw", dpi=30)
    return image.getvalue()


@pytest.mark.parametrize("name", DRAWN)
def test_a_figure_shows_the_students_own_answer(name):
    sheet = pool(name)[0][1]
    right = truth(sheet)

    def scaled(factor):
        tables = {k: v * min(float(factor), 1e300) for k, v in right.items() if isinstance(v, pd.Series)}
        sets = {k: {x * factor for x in v} for k, v in right.items() if k == "eigenvalues"}
        return (
            tables
            | sets
            | {key: value * factor for key, value in right.items() if isinstance(value, sympy.Expr)}
        )

    assert picture(sheet, {}) is None
    assert picture(sheet, right) != picture(sheet, scaled(sympy.Rational(2, 3))) is not None
    for factor in (0, -1, sympy.S(10) ** 400, sympy.S(10) ** -400):
        picture(sheet, scaled(factor))
    for left_out in list(right)[:4]:
        picture(sheet, right | {left_out: None})


def test_the_figure_of_a_saddle_tells_nothing_of_its_hessian():
    (_, first), (_, second) = pool("saddle_points")[:2]
    assert picture(first, truth(first)) == picture(second, truth(first)) is not None


def test_the_step_count_cannot_be_read_from_the_figure_of_a_right_factor():
    sheet = pool("ridge_conditioning")[0][1]
    assert picture(sheet, {"rate": truth(sheet)["rate"]}) is None
    ax = Figure().add_subplot()
    given = dict.fromkeys(sheet.solved.parts) | {"rate": truth(sheet)["rate"], "steps": sympy.S(10**4)}
    sheet.call(sheet.solved.figure, given | {"ax": ax, "language": "en"})
    assert all(set(line.get_xdata()) <= {0, 1} for line in ax.lines)
