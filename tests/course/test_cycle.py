"""The chapter's exercises through stock nbgrader's commands and ours."""

import csv
import getpass
import json
import shutil

import nbformat
import pytest
from courses import TestCourse, answer, asserts, cell_of, essay, exercise
from nbclient import NotebookClient

from nbexact._student.identity import pick_variant

PRINTED = {
    "normal_equations": {
        "gram": "[[5, 3], [3, 3]]",
        "rhs": "[7, 4]",
        "slope": "3 / 2",
        "intercept": "-1 / 6",
        "residuals": "[1 / 6, -1 / 3, 1 / 6]",
    },
    "ridge_conditioning": {"rate": "0.980", "ridge_rate": "0.818", "steps": "345", "ridge_steps": "35"},
    "support_vectors": {
        "w": "[0.5, 0.5]",
        "b": "0",
        "margin": "2.83",
        "alpha": "[0.25, 0.25]",
        "new_w": "[0.5, 0.5]",
        "new_alpha": "[0.25, 0.25, 0]",
        "support": "{1, 2}",
    },
}
ANSWERS = {f"{e}-{part}-answer": f"{part} = {code}" for e in PRINTED for part, code in PRINTED[e].items()}
OWN = {"work": "x = 1", "essay": "My view."}


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    root = tmp_path_factory.mktemp("cycle")
    course = TestCourse(root / "course", f"c.Exchange.cache = '{root}/cache'")
    cells = [exercise(name, "variant: chapter") for name in PRINTED]
    course.source("chapter", [*cells, answer("work"), asserts("test", "assert x == 1"), essay("essay")])
    course.source("drawn", [exercise("ridge_conditioning", "points: 6")])
    course.nbgrader("generate_assignment", "chapter")
    course.nbgrader("release_assignment", "chapter")
    course.nbexact("release", "drawn")
    return course


def test_stock_commands_and_ours_give_the_same_marks_and_deliver_feedback(course):
    course.nbgrader("fetch_assignment", "chapter")
    nbformat.write(course.released("chapter", ANSWERS | OWN), course.root / "chapter" / "chapter.ipynb")
    course.nbgrader("submit", "chapter")
    course.nbgrader("collect", "chapter")
    slip = {
        "ridge_conditioning-rate-answer": "rate = 0.9",
        "ridge_conditioning-steps-answer": "steps = 66\nrate = 'reused'",
        "support_vectors-w-answer": "w = [0.5, 0.5]\nimport missing_module",
        "support_vectors-support-answer": "support = 1 / 0",
    }
    course.hand_in(
        "chapter", "slip", b"\xef\xbb\xbf" + json.dumps(course.released("chapter", ANSWERS | slip)).encode()
    )
    course.hand_in("chapter", "blank", {})

    course.hand_in("chapter", "refused", b"%PDF")
    assert "is a PDF" in course.nbgrader("autograde", "chapter", status=1)
    assert "refused" not in course.totals("chapter")
    shutil.rmtree(course.root / "submitted" / "refused")
    course.nbgrader("export", "--to", "marks.csv")
    with (course.root / "marks.csv").open() as file:
        exported = {r["student_id"]: r["score"] for r in csv.DictReader(file) if r["assignment"] == "chapter"}
    me = getpass.getuser()
    assert course.totals("chapter") == {me: 17, "slip": 14, "blank": 0}
    assert exported == {me: "", "slip": "", "blank": "0.0"}
    stock = course.grades("chapter")
    assert stock[me]["essay"] == (None, True) and any(waits for _, waits in stock["slip"].values())
    course.nbexact("grade", "chapter", "--force")
    assert course.grades("chapter") == stock

    exercises = course.verdicts("chapter", "slip")["notebooks"][0]["exercises"]
    parts = {part["name"]: part for each in exercises for part in each["parts"]}
    assert parts["steps"]["outcome"] == "follow_through"
    assert parts["support"]["outcome"] == "missing"
    assert "ZeroDivisionError" in parts["support"]["message"]["fr"]

    course.nbgrader("generate_feedback", "chapter")
    page = course.root / "feedback" / me / "chapter" / "chapter.html"
    from_stock = page.read_text()
    (course.root / "autograded" / "blank" / "chapter" / "submission_secret.txt").unlink()
    shutil.rmtree(course.root / "feedback")
    assert "blank: Not released" in course.nbexact("feedback", "chapter", "--release", status=1)
    course.nbgrader("fetch_feedback", "chapter")
    (fetched,) = course.root.glob("chapter/feedback/*/chapter.html")
    assert fetched.read_text() == page.read_text() == from_stock


def test_a_refusal_under_stock_autograde_keeps_an_enrolled_student(tmp_path):
    course = TestCourse(tmp_path / "course")
    course.source("ps", [answer("work"), asserts("test", "assert x == 1")])
    course.nbexact("release", "ps")
    course.nbgrader("db", "student", "add", "enrolled")
    for student in ("enrolled", "unknown"):
        course.hand_in("ps", student, b"%PDF")
    course.nbgrader("autograde", "ps", status=1)
    assert course.totals("ps") == {}
    listed = course.nbgrader("db", "student", "list")
    assert "enrolled" in listed
    assert "unknown" not in listed


def test_feedback_reaches_a_student_who_renamed_their_notebook(tmp_path):
    course = TestCourse(tmp_path / "course", f"c.Exchange.cache = '{tmp_path}/cache'")
    course.source("ps", [answer("work"), asserts("test", "assert x == 1")])
    course.nbexact("release", "ps")
    course.write("ps/ps (1).ipynb", nbformat.writes(course.released("ps", {"work": "x = 1"})))
    course.nbgrader("submit", "ps")
    for command in (["collect"], ["grade"], ["feedback", "--release"]):
        course.nbexact(*command, "ps")
    course.nbgrader("fetch_feedback", "ps")
    (page,) = course.root.glob("ps/feedback/*/ps (1).html")
    assert "was graded as ps.ipynb" in page.read_text()


def test_with_a_broken_config_stock_autograde_awards_no_exercise_points(course, tmp_path):
    broken = TestCourse(tmp_path, plain=True)
    shutil.copytree(course.root, tmp_path, dirs_exist_ok=True)
    broken.write("nbgrader_config.py", "import nbexact_misspelt\n")
    broken.hand_in("chapter", "right", ANSWERS | OWN)
    broken.nbgrader("autograde", "chapter", "--student", "right")
    assert broken.totals("chapter")["right"] == 1
    assert "nbgrader_config.py, line 1: ModuleNotFoundError" in broken.nbexact("grade", "chapter", status=2)


def test_validate_fails_on_a_blank_notebook_and_passes_any_readable_one(course):
    wrong = {key: code.replace("3", "4").replace("0.5", "0.7") for key, code in ANSWERS.items()}
    for name, answers in {"blank": {}, "wrong": wrong | OWN}.items():
        nbformat.write(course.released("chapter", answers), course.root / f"{name}.ipynb")
    output = course.nbgrader("validate", "blank.ipynb", "wrong.ipynb")
    assert "VALIDATION FAILED ON 18 CELL(S)" in output
    assert "Success!" in output


def test_a_student_without_nbexact_sees_their_own_numbers_and_what_is_readable(course):
    answers = {
        "ridge_conditioning-rate-answer": "rate = 0,98",
        "ridge_conditioning-steps-answer": "steps = '1/3'",
    }
    notebook = course.released("drawn", answers)
    blocked = "import sys\nfor name in ('nbexact', 'sympy', 'nbgrader'): sys.modules[name] = None"
    next(
        cell for cell in notebook.cells if "STUDENT_ID =" in cell.source
    ).source = f"{blocked}\nSTUDENT_ID = 's007'"
    notebook.cells.append(nbformat.v4.new_code_cell("low, high, lam"))
    NotebookClient(notebook, allow_errors=True).execute()

    frozen = json.loads((course.root / "source/drawn/drawn.variants.json").read_text())
    pool = frozen["exercises"]["ridge_conditioning"]["variants"]
    mine = pool[pick_variant("ridge_conditioning", "s007", len(pool))]
    assert notebook.cells[-1].outputs[0].data["text/plain"] == repr(tuple(mine.values()))
    said, shown = cell_of(notebook, "ridge_conditioning--data").outputs
    assert "s007" in said.text
    assert f"= {mine['high']}$" in shown.data["text/markdown"]
    assert "comma" in cell_of(notebook, "ridge_conditioning-rate").outputs[0].evalue
    assert "can be read" in cell_of(notebook, "ridge_conditioning-steps").outputs[0].text
    assert "no answer" in cell_of(notebook, "ridge_conditioning-ridge_rate").outputs[0].evalue


def test_points_are_rescaled_and_only_the_notebook_is_released(course):
    with course.gradebook() as gradebook:
        assert gradebook.find_assignment("drawn").max_score == 6
    assert [path.name for path in (course.root / "release" / "drawn").iterdir()] == ["drawn.ipynb"]


def test_generate_solution_fills_in_right_answers(course):
    course.nbgrader("generate_solution", "drawn")
    notebook = nbformat.read(course.root / "solution/drawn/drawn.ipynb", 4)
    assert not [o for cell in notebook.cells for o in cell.get("outputs", ()) if o.output_type == "error"]
    course.hand_in("drawn", "solution", notebook)
    course.nbexact("grade", "drawn")
    assert course.totals("drawn") == {"solution": 6}


@pytest.mark.parametrize("command", [["nbexact", "collect"], ["nbgrader", "collect"]])
def test_collecting_does_not_follow_links(course, command):
    student = command[0]
    inbound = course.root / "exchange" / "course" / "inbound"
    folder = inbound / f"{student}+drawn+2026-01-01 10:00:00.000000 UTC+abc"
    folder.mkdir()
    (folder / "notes.txt").symlink_to(course.root / "solutions" / "ridge_conditioning.py")
    getattr(course, command[0])(command[1], "drawn")
    assert (course.root / "submitted" / student / "drawn" / "notes.txt").is_symlink()
