"""A French class with two notebooks: why a point was lost, for the student and for the marker."""

import base64
import io
import json

import nbformat
import pytest
from bs4 import BeautifulSoup
from courses import TestCourse, answer, asserts, cell_of, essay, exercise
from matplotlib.image import imsave
from nbformat.v4 import new_code_cell, new_markdown_cell

EXERCISE = r"""
from nbexact import Exercise, Function, Matrix, Number

def draw(rng):
    return dict(a=rng.randint(101, 499), b=rng.randint(11, 99))

exercise = Exercise(draw, fr=r"## Aires" "\n" r"$\newcommand{\aire}{\mathcal A}$ Un rectangle.")
exercise.ask("area", Number(exact=True), fr=r"Donnez $\aire = ab$.")
exercise.ask("triple", Number(exact=True), fr="Triplez-la.")
exercise.ask("grid", Matrix(exact=True), fr="Donnez la matrice.")
kind = Function(Number(), small=lambda rng: dict(x=rng.randint(3, 9)), fr=dict(small="petits entiers"))
exercise.ask("twice", kind, fr="Doublez.")
"""
SOLUTION = """
from nbexact import mistake

def area(a, b):
    return a * b

def triple(area):
    return 3 * area

def grid(a, b):
    return [[a, b, 1], [2, a + b, a - b]]

def twice(x):
    return x + x  # the internals

@mistake([area, triple], fr="Un de trop.")
def one_over(answer):
    return answer + 1
"""
TESTS = """
assert square(2) == 4, "deux au carré"
### BEGIN HIDDEN TESTS
assert square(-3) == 9, "pensez aux négatifs"
### END HIDDEN TESTS
"""
ESSAY = "cell-8f53f5fd0123abcd"
RIGHT = {
    "areas-area-answer": "area = a * b",
    "areas-triple-answer": "triple = 3 * area",
    "areas-grid-answer": "grid = [[a, b, 1], [2, a + b, a - b]]",
    "areas-twice-answer": "def twice(x):\n    return 2 * x",
}


def png(shade):
    file = io.BytesIO()
    imsave(file, [[shade]], vmin=0, vmax=9, format="png")
    return file.getvalue()


def mark(course, student, notebook, cell, score):
    with course.gradebook() as gradebook:
        grade = gradebook.find_grade(cell, notebook, "ps", student)
        grade.manual_score, grade.needs_manual_grade = score, False
        gradebook.db.commit()


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    course = TestCourse(tmp_path_factory.mktemp("french"), language="fr", pool_size=12)
    course.write("exercises/areas.py", EXERCISE)
    course.write("solutions/areas.py", SOLUTION)
    course.write("source/ps/images/plan.png", png(1))
    course.source("ps", [exercise("areas")])
    asked = new_markdown_cell("![](images/plan.png)\n\n## Partie B\n\nPourquoi $x^2 \\ge 0$ ?\n\nSoyez bref.")
    course.source("ps", [answer("square"), asserts("test_square", TESTS), asked, essay(ESSAY)], name="second")
    course.nbexact("release", "ps")
    first = json.loads((course.root / "source/ps/ps.variants.json").read_text())["exercises"]["areas"]
    copied = "a, b = {a}, {b}\narea = a * b".format(**first["variants"][0])
    answers = {
        "lost": {
            "areas-area-answer": "area = -a * b",
            "areas-grid-answer": "grid = [[a, b, 1], [2, a + b, 7777]]",
            "areas-twice-answer": "def twice(x):\n    return x",
        },
        "misnamed": {"areas-area-answer": "aire = a - b", "areas-triple-answer": "triple = 7"},
        "over-1": {"areas-area-answer": "area = a * b + 1"},
        "over-2": {"areas-triple-answer": "triple = 3 * area + 1"},
        "over-3": {"areas-area-answer": "area = a * b + 1"},
        "copied": {"areas-area-answer": copied},
    }
    squares = {"lost": "x", "misnamed": "x * abs(x)"}
    for student, changes in answers.items():
        course.hand_in("ps", student, RIGHT | changes)
        code = f"def square(x):\n    return {squares.get(student, 'x * x')}"
        second = course.released("ps", {"square": code}, name="second")
        if student == "lost":
            cell_of(second, ESSAY).source = "![](mon%20scan.png) ![](../../over-1/ps/own.png)"
            second.cells += [new_code_cell("1 / 0"), new_code_cell("later"), new_code_cell("later + 1")]
        course.hand_in("ps", student, second, "second.ipynb")
    course.write("submitted/lost/ps/mon scan.png", png(2))
    course.write("submitted/over-1/ps/own.png", png(3))
    course.hand_in("ps", "torn", RIGHT, "one.ipynb")
    course.hand_in("ps", "torn", RIGHT | {"areas-area-answer": "area = 1"}, "two.ipynb")
    course.hand_in("ps", "halfway", RIGHT)
    course.summary = course.nbexact("grade", "ps", "--jobs", 1, status=None)
    mark(course, "copied", "ps", "areas-area", 0)
    mark(course, "over-3", "ps", "areas-area", 1)
    mark(course, "lost", "second", ESSAY, 0.5)
    course.nbexact("feedback", "ps")
    course.nbexact("report", "ps")
    return course


def page(course, student, notebook="ps"):
    return BeautifulSoup((course.root / f"feedback/{student}/ps/{notebook}.html").read_text(), "html.parser")


def report(course):
    return BeautifulSoup((course.root / "reports/ps.html").read_text(), "html.parser")


def text(page, selector):
    return " ".join(" ".join(element.get_text() for element in page.select(selector)).split())


def formgrader(course, student, notebook):
    return nbformat.read(course.root / f"autograded/{student}/ps/{notebook}.ipynb", 4)


def test_every_lost_point_has_a_hint_or_a_next_step(course):
    paths = list(course.root.glob("feedback/*/ps/*.html"))
    cards = [
        card for path in paths for card in BeautifulSoup(path.read_text(), "html.parser").select(".card")
    ]
    lost = [card for card in cards if {"none", "some"} & set(card["class"])]
    assert len(lost) > 12
    assert [card["id"] for card in lost if not card.select(".hint, .next")] == []


def test_the_next_step_fits_the_slip_and_names_the_entry(course):
    lost = page(course, "lost")
    assert "Vérifiez les signes" in text(lost, "#cell-areas-area .next")
    assert "ligne 2, colonne 3" in text(lost, "#cell-areas-grid .next")
    assert "Appelez votre fonction" in text(lost, "#cell-areas-twice .next")


def test_code_under_another_name_is_told_which_variable_was_empty(course):
    misnamed = page(course, "misnamed")
    assert "aucune réponse dans « area »" in text(misnamed, "#cell-areas-area .message")
    assert "Il n’y a pas de réponse" not in text(misnamed, "#cell-areas-area")
    assert text(misnamed, "#cell-areas-area .next code") == "area"


def test_a_settled_review_keeps_its_reason_without_the_variant(course):
    card = text(page(course, "copied"), "#cell-areas-area")
    assert "0 / 1" in card and "correspond à d’autres données que les vôtres" in card
    assert "variante" not in card and "sera examinée" not in card


def test_a_prompt_uses_the_macros_of_its_statement(course):
    assert text(page(course, "lost"), "#cell-areas-area .prompt math").startswith("𝒜")


def test_a_visible_assert_keeps_its_message_and_a_hidden_one_needs_the_setting(course, tmp_path):
    assert "AssertionError: deux au carré" in text(
        page(course, "lost", "second"), "#cell-test_square .failure"
    )
    assert "négatifs" not in str(page(course, "misnamed", "second"))
    other = course.copy(tmp_path / "course")
    other.configure("c.Nbexact.show_hidden_messages = True")
    other.nbexact("feedback", "ps")
    shown = text(page(other, "misnamed", "second"), "main")
    assert "AssertionError: pensez aux négatifs" in shown and "square(-3)" not in shown


def test_images_come_from_the_release_and_from_the_students_own_folder(course):
    second = page(course, "lost", "second")
    shown = [base64.b64decode(image["src"].partition(",")[2]) for image in second("img")]
    assert shown == [png(1), png(2)]
    assert "L’image ../../over-1/ps/own.png ne peut pas" in text(second, "main")


def test_a_question_with_a_generated_id_is_titled_by_its_text(course):
    second = page(course, "lost", "second")
    assert text(second, f"#cell-{ESSAY} .what") == "Question 2. Partie B — Pourquoi x2≥0 ?"
    assert ESSAY not in text(second, "main")


def test_the_report_shows_questions_and_sends_each_case_to_its_remedy(course):
    shown = report(course)
    assert "nbexact review ps" in text(shown, "#attention > .notice")
    assert "torn" in text(shown, "#which_file") and "choisissez le fichier" in text(shown, "#which_file")
    assert "torn" not in text(shown, "#review")
    assert "Resolve" not in text(shown, "main")
    assert text(shown, "#parts tbody tr:nth-child(2) td:first-child") == "ps / areas-tripleTriplez-la."


def test_a_mistake_is_one_row_for_all_its_parts_less_those_given_full_marks(course):
    [row] = report(course).select("#mistakes .shared")
    assert (text(row, "b"), text(row, "a")) == ("2", "over-1 over-2")
    assert text(row, "p code") == "ps / areas-area, areas-triple"


def test_errors_that_follow_each_other_are_one_row_which_names_the_notebook(course):
    [row] = [text(row, "p") for row in report(course).select("#fault .matter") if text(row, "a") == "lost"]
    assert row == "La cellule 5 a levé l’erreur ZeroDivisionError. Cellules suivantes en erreur : 2. second"
    assert "lost: second.ipynb: Cell 5 raised ZeroDivisionError." in course.summary


def test_the_formgrader_names_the_answer_that_was_followed(course):
    shown = " ".join(cell_of(formgrader(course, "lost", "ps"), "areas-triple").outputs[0].text.split())
    assert "réponse fausse de l’étudiant à area" in shown and "juste." not in shown.partition(" area.")[0]


def test_a_variants_number_is_the_same_in_a_preview_which_shows_a_functions_stub(course):
    own = course.verdicts("ps", "lost")["notebooks"][0]["exercises"][0]
    assert "of ps/ps" in course.nbexact("preview", "areas", "--variant", own["variant"])
    preview = BeautifulSoup((course.root / "previews/areas.html").read_text(), "html.parser")
    assert text(preview, ".data") == text(page(course, "lost"), ".data")
    stub = cell_of(course.released("ps"), "areas-twice-answer").source
    assert preview.select_one("#part-twice pre").get_text() == stub and "internals" not in str(preview)
    assert "are 0 to 11" in course.nbexact("preview", "areas", "--variant", 12, status=2)


def test_stubs_and_groups_of_cases_are_in_the_courses_language(course):
    second = course.released("ps", name="second")
    assert cell_of(second, ESSAY).source == "VOTRE RÉPONSE ICI"
    assert "# VOTRE CODE ICI\nraise NotImplementedError()" in cell_of(second, "square").source
    assert "(groupe petits entiers)" in text(page(course, "lost"), "#cell-areas-twice")


def test_a_dropped_or_given_part_says_so_and_is_no_bonus(course, tmp_path):
    other = course.copy(tmp_path / "course")
    other.nbexact("adjust", "ps", "--give", "areas-area", "--drop", "test_square")
    with other.gradebook() as gradebook:
        gradebook.find_comment("areas-grid-answer", "ps", "ps", "lost").manual_comment = "Presque **juste**."
        gradebook.db.commit()
    mark(other, "lost", "ps", "areas-grid", 0.5)
    other.nbexact("feedback", "ps")
    other.nbexact("report", "ps")
    lost = page(other, "lost")
    assert text(lost, "#cell-areas-area .verdict") == "Points accordés à tous area 1 / 1"
    assert not lost.select("#cell-areas-area .next") and "Bonus" not in text(lost, "main")
    assert text(lost, "#cell-areas-grid .comment strong") == "juste"
    dropped = text(page(other, "lost", "second"), "#cell-test_square")
    assert "Question neutralisée" in dropped and "votre réponse ne compte pas" in dropped
    counted = text(page(other, "over-1", "second"), "#cell-test_square")
    assert "Tests réussis" in counted and "Vous gardez les points" in counted
    assert "a neutralisé cette question" in text(page(other, "halfway", "second"), "main")
    assert text(report(other), "#parts .badge") == "Points accordés à tous Question neutralisée"


def test_a_mark_to_confirm_has_its_reason_in_the_formgrader_and_not_on_the_page(course, tmp_path):
    other = course.copy(tmp_path / "course")
    other.hand_in("ps", "over-3", RIGHT | {"areas-area-answer": "area = 5"})
    other.nbexact("grade", "ps", "--student", "over-3")
    assert "rendu une nouvelle version" in " ".join(c.source for c in formgrader(other, "over-3", "ps").cells)
    shown = other.page("ps", "over-3")
    assert "Provisoire" in shown and "Resolve" not in shown
