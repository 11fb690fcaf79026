"""One class graded by nbexact and one by stock nbgrader. Tests that change a course work on a copy."""

import json
import shutil

import pytest
from courses import TestCourse, answer, asserts, cell_of, essay, exercise, task
from nbformat.v4 import new_code_cell, new_markdown_cell

from nbexact._notebooks.grading.status import read_status
from nbexact._notebooks.nbgrader.course import Course
from nbexact._reports.classreport import write_report
from nbexact._reports.feedback import write_feedback

EXERCISE = r"""
from nbexact import Exercise, Matrix, Number

def draw(rng):
    return dict(a=rng.randint(101, 499), b=rng.randint(11, 99))

exercise = Exercise(draw, en="## Areas\nA rectangle has sides $a$ and $b$.", fr="## Aires\nUn rectangle.")
exercise.ask("area", Number(exact=True), points=2, en="Give $ab$.", fr="Donnez $ab$.")
exercise.ask("triple", Number(exact=True), en="Triple it.", fr="Triplez-la.")
exercise.ask("sides", Matrix(exact=True), en="Give the diagonal matrix.", fr="Donnez la matrice diagonale.")
"""
SOLUTION = r"""
from nbexact import mistake

def area(a, b):
    return a * b

def triple(area):
    return 3 * area

def sides(a, b):
    return [[a, 0], [0, b]]

@mistake(area, en="That is the *perimeter*, $2(a+b)$.", fr="C’est le *périmètre*.")
def perimeter(a, b):
    return 2 * (a + b)

def worked(area):
    return f"Multiply the sides: $ab = {area}$."

def figure(ax, area):
    if area is None:
        return False
    ax.bar([0], [float(area)], label=f"drawn {area}")
    ax.legend()
"""
HIDDEN = """
assert square(2) == 4
### BEGIN HIDDEN TESTS
def secret_helper(n):
    import warnings; warnings.warn("careful")
    raise ValueError("secret message")
print("secret output")
assert square(7919) == 62710561, "secret reason"
### END HIDDEN TESTS
assert square(0) == 0
"""
SQUARE = "def square(x):\n    return x * x"
RIGHT = {
    "areas-area-answer": "area = a * b",
    "areas-triple-answer": "triple = 3 * area",
    "areas-sides-answer": "sides = [[a, 0], [0, b]]",
    "square": SQUARE,
}
MARKUP = (
    '<script>alert(1)</script><img src=x onerror="alert(2)"><b class="badge" style="position:fixed">hi</b>'
)


def own_cells():
    scheme = task("tidy")
    scheme.source += "\n=== BEGIN MARK SCHEME ===\nsecret scheme\n=== END MARK SCHEME ==="
    return [answer("square", SQUARE), asserts("test_square", HIDDEN, points=2), essay("why"), scheme]


def prying(notebook):
    """Cells after the hidden tests that bring them up, by accident or not."""
    notebook.cells += [
        new_code_cell("secret_helper(1)"),
        new_code_cell("print(In[-3])"),
        new_code_cell("print('my own ' + 'output')"),
    ]
    return notebook


def with_markup(notebook):
    cell_of(notebook, "why").source = (
        MARKUP + r" $\text{<img src=x onerror=alert(3)>}$ [go](javascript:alert(4))"
    )
    svg = '<svg xmlns="http://www.w3.org/2000/svg" onload="alert(5)" width="9" height="9"/>'
    notebook.cells += [
        new_markdown_cell('<iframe src="page.html"></iframe><style>body {display: none}</style>![](x.png)'),
        new_code_cell(
            "from IPython.display import HTML, SVG, Javascript, display\n"
            f"print({MARKUP!r})\ndisplay(HTML({MARKUP!r}), SVG({svg!r}), Javascript('alert(6)'))\n"
            f"raise ValueError({MARKUP!r})"
        ),
    ]
    return notebook


def publish(course):
    opened = Course.open(course.root)
    status = read_status(opened, "ps")
    problems = write_feedback(opened, status, 1, lambda: None)
    write_report(opened, status)
    return problems


@pytest.fixture(scope="session")
def graded(tmp_path_factory):
    penalty = "c.LateSubmissionPlugin.penalty_method = 'zero'"
    course = TestCourse(tmp_path_factory.mktemp("graded"), penalty, pool_size=40)
    course.write("exercises/areas.py", EXERCISE)
    course.write("solutions/areas.py", SOLUTION)
    course.source("ps", [exercise("areas"), *own_cells()])
    course.nbexact("release", "ps")
    with course.gradebook() as gradebook:
        gradebook.update_or_create_assignment("ps", duedate="2026-01-02 10:00:00")
        gradebook.add_student("absent")
        gradebook.add_student("markup", first_name=MARKUP[:60], last_name='"><u>=1+1')
    pool = json.loads((course.root / "source/ps/ps.variants.json").read_text())["exercises"]["areas"]
    other = pool["variants"][0]
    slips = {
        "right": {},
        "slip": {"areas-area-answer": "area = 2 * (a + b)"},
        "half-1": {"areas-area-answer": "area = a * b / 2", "square": "def square(x):\n    return x + x"},
        "half-2": {"areas-area-answer": "area = a * b / 2", "square": "def square(x):\n    return x"},
        "same-1": {"areas-triple-answer": "triple = 7"},
        "same-2": {"areas-triple-answer": "triple = 7", "areas-area-answer": "area = ..."},
        "copied": {"areas-area-answer": f"a, b = {other['a']}, {other['b']}\narea = a * b"},
    }
    for student, changes in slips.items():
        course.hand_in("ps", student, RIGHT | changes)
    course.hand_in("ps", "late", RIGHT, timestamp="2026-01-03 12:30:00.000000 UTC")
    course.hand_in("ps", "prying", prying(course.released("ps", RIGHT)))
    course.hand_in(
        "ps",
        "markup",
        with_markup(course.released("ps", RIGHT | {"areas-area-answer": f"area = {MARKUP!r}"})),
    )
    repaired = course.released("ps", RIGHT)
    repaired.cells.remove(cell_of(repaired, "test_square"))
    course.hand_in("ps", "repaired", repaired)
    course.hand_in("ps", "refused", b"%PDF-1.4")
    course.nbexact("grade", "ps", "--jobs", 1, status=1)
    with course.gradebook() as gradebook:
        for submission in gradebook.assignment_submissions("ps"):
            if submission.student_id != "slip":
                grade = gradebook.find_grade("tidy", "ps", "ps", submission.student_id)
                grade.manual_score, grade.needs_manual_grade = 0.5, False
        gradebook.find_comment("tidy", "ps", "ps", "right").manual_comment = "Neat: $x^2$ is a*b*c <b>."
        gradebook.find_comment("why", "ps", "ps", "markup").manual_comment = MARKUP
        gradebook.db.commit()
    # The late student's penalty depends on their manual mark.
    course.nbexact("grade", "ps", "--student", "late")
    assert publish(course) == {}
    return course


@pytest.fixture(scope="session")
def plain(tmp_path_factory):
    course = TestCourse(tmp_path_factory.mktemp("plain"), plain=True)
    course.source("ps", own_cells())
    course.source("ps", [answer("one", "x = 1"), asserts("test_one", "assert x == 1")], name="second")
    course.nbgrader("generate_assignment", "ps")
    notebook = course.released("ps", {"square": "def square(x):\n    return [0, 1, 4][x]"})
    course.hand_in("ps", "prying", prying(notebook))
    course.nbgrader("autograde", "ps")
    assert publish(course) == {}
    return course


@pytest.fixture
def copy_of(tmp_path):
    def copy(course):
        shutil.copytree(course.root, tmp_path / "course")
        return TestCourse(tmp_path / "course", plain=True)

    return copy
