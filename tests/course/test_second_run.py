"""Follow-through between functions, through the real commands: what it gives, and what it never shows."""

import pytest
from courses import TestCourse, exercise
from r_kernel import KERNEL, needs_r
from worksheets import written

from nbexact._catalogue import in_dialect
from nbexact._errors import AuthorError
from nbexact._notebooks.release.cells import helper_entry

EXERCISE = """
case = lambda rng: dict(x=[rng.uniform(1, 2) for _ in range(3)])
exercise = Exercise(en="Spread.")
exercise.ask("centre", Function(Vector(), some=case), en="Take the mean away.")
exercise.ask("spread", Function(dict(low=Number(), high=Number()), some=case), en="Its extremes.")
exercise.ask("order", Function(Vector(), some=case), en="Its entries, in any order.")
"""
SOLUTION = """
IN_R = {"centre": "centre <- function(x) { kept_from_students <- mean(x); x - kept_from_students }"}

def centre(x):
    kept_from_students = sum(x) / len(x)
    return [each - kept_from_students for each in x]

def spread(x):
    return dict(low=min(centre(x)), high=max(centre(x)))

def order(x):
    return x

@condition(order, en="The same entries.")
def same(x, result):
    return max(abs(a - b) for a, b in zip(sorted(x), sorted(result))) < 1e-9
"""
SLIP = "def centre(x):\n    return [each - max(x) for each in x]"
SPREAD = "def spread(x):\n    return {'low': min(centre(x)), 'high': max(centre(x))}"
#: It shows whatever it can find of the function that it calls.
CURIOUS = """
def spread(x):
    seen = repr([cell.cell_contents.__code__.co_cellvars for cell in centre.__closure__ or ()])
    print(seen)
    open("seen.txt", "w").write(seen)
    raise ValueError(seen)
"""


def released(root, config="", **kernel):
    course = TestCourse(root, config)
    written(course.root, EXERCISE, SOLUTION)
    course.source("ps", [exercise("quiz")], **kernel)
    course.nbexact("release", "ps")
    return course


def parts(course, student):
    (found,) = course.verdicts("ps", student)["notebooks"][0]["exercises"]
    return {part["name"]: part for part in found["parts"]}


def test_a_slip_costs_once_and_nothing_of_the_solution_is_kept(tmp_path):
    course = released(tmp_path)
    handed_in = {"ann": SPREAD, "pasted": f"{SLIP}\n{SPREAD}", "curious": CURIOUS}
    for student, code in handed_in.items():
        course.hand_in("ps", student, {"quiz-centre-answer": SLIP, "quiz-spread-answer": code})
    course.hand_in("ps", "skipped", {"quiz-spread-answer": SPREAD})
    course.nbexact("grade", "ps")
    course.nbexact("feedback", "ps")
    for student in ("ann", "pasted", "skipped"):
        assert parts(course, student)["spread"]["follows"] == ["centre"]
        assert course.totals("ps")[student] == 1
    assert course.totals("ps")["curious"] == 0
    for folder in ("autograded", "feedback", "verdicts"):
        files = [path for path in (course.root / folder).rglob("*") if path.is_file()]
        assert files and not any(b"kept_from_students" in path.read_bytes() for path in files)


def test_a_cell_that_stops_at_the_faulty_function_loses_nothing_more(tmp_path):
    course = TestCourse(tmp_path)
    asked = EXERCISE + 'exercise.ask("top", Number(), en="The greatest entry of [1, 2, 6], once centred.")'
    written(course.root, asked, SOLUTION + "\ndef top():\n    return max(centre([1, 2, 6]))")
    course.source("ps", [exercise("quiz")])
    course.nbexact("release", "ps")
    trying = "print(centre([1, 2]))\n"
    handed_in = {
        "ann": trying + SPREAD,
        "helper": SPREAD.replace("centre", "shifted") + f"\n{trying}def shifted(x):\n    return centre(x)",
        "wrong": trying + SPREAD.replace("min", "max"),
        "own_error": "1 / 0\n" + SPREAD,
        "idle": trying,
    }
    for student, code in handed_in.items():
        top = "top = max(centre([1, 2, 6]))" if student == "ann" else "top = min(centre([1, 2, 6]))"
        answers = {"centre": "def centre(x):\n    return x - max(x)", "spread": code, "top": top}
        course.hand_in("ps", student, {f"quiz-{name}-answer": each for name, each in answers.items()})
    course.nbexact("grade", "ps")
    course.nbexact("feedback", "ps")
    assert course.totals("ps") == {"ann": 2, "helper": 1, "wrong": 0, "own_error": 0, "idle": 0}
    assert parts(course, "ann")["spread"]["follows"] == ["centre"]
    assert not any(part["outcome"] == "review" for each in handed_in for part in parts(course, each).values())
    assert "ZeroDivisionError" in parts(course, "own_error")["spread"]["message"]["en"]
    (page,) = (course.root / "feedback" / "ann" / "ps").glob("*.html")
    assert "tried with a right version of" in page.read_text()


def test_in_a_real_kernel_calls_outlast_a_cells_time_and_a_loop_goes_to_a_person(tmp_path):
    course = released(tmp_path, "c.Nbexact.real_kernel = True\nc.Execute.timeout = 2")
    answers = {
        "quiz-centre-answer": "def centre(x):\n    while True:\n        pass",
        "quiz-spread-answer": SPREAD,
        "quiz-order-answer": "import time\ndef order(x):\n    time.sleep(0.4)\n    return sorted(x)",
    }
    course.hand_in("ps", "ann", answers)
    course.nbexact("grade", "ps")
    found = parts(course, "ann")
    assert [part["outcome"] for part in found.values()] == ["review", "follow_through", "correct"]
    assert found["centre"]["cause"] == "program:slow" and "in centre" in found["centre"]["reason"]["en"]


def test_with_the_network_open_there_is_no_second_run(tmp_path):
    course = released(tmp_path, "c.Nbexact.network = True")
    course.hand_in("ps", "ann", {"quiz-centre-answer": SLIP, "quiz-spread-answer": SPREAD})
    course.nbexact("grade", "ps")
    assert parts(course, "ann")["spread"]["cause"] == "program:relies"


@needs_r
def test_in_r_with_named_lists_conditions_and_the_students_line(tmp_path):
    course = released(tmp_path, kernel=KERNEL)
    answers = {
        "quiz-centre-answer": "centre <- function(x) {\n  x - max(x) + sqrt('a')\n}",
        "quiz-spread-answer": "spread <- function(x) list(high = max(centre(x)), low = min(centre(x)))",
        "quiz-order-answer": "order <- function(x) sample(x)",
    }
    course.hand_in("ps", "ann", answers)
    stopped = {"quiz-spread-answer": "centre(1:3)\n" + answers["quiz-spread-answer"]}
    course.hand_in("ps", "stopped", answers | stopped)
    course.hand_in("ps", "blank", {})
    course.nbexact("grade", "ps")
    assert parts(course, "stopped")["spread"]["outcome"] == "follow_through"
    assert {part["outcome"] for part in parts(course, "blank").values()} == {"missing"}
    found = parts(course, "ann")
    assert [part["outcome"] for part in found.values()] == ["wrong", "follow_through", "correct"]
    assert 'Your line, in centre: `sqrt("a")`' in found["centre"]["message"]["en"]


@pytest.mark.parametrize(
    ("more", "argument", "words"),
    [
        ("use=lambda f, x: f(x),", "1", "f has use="),
        ("forbid=['math'],", "1", "f has forbid="),
        ("starter='def f(x): ...',", "1", "f has starter="),
        ("", "lambda t: t", "f takes x, a function with no twin"),
        ("", "__import__('pandas').Series([1])", "f takes x, a Series"),
    ],
)
def test_what_is_for_python_alone_is_refused_in_r_by_name(tmp_path, more, argument, words):
    kind = f"Function(Number(), {more} some=lambda rng: dict(x={argument}))"
    solved = written(
        tmp_path, f"exercise = Exercise(en='R.')\nexercise.ask('f', {kind}, en='f')", "f = lambda x: 1"
    )
    with pytest.raises(AuthorError, match=words):
        in_dialect("r", helper_entry, solved, [{}])


@needs_r
def test_the_release_itself_refuses_it(tmp_path):
    course = TestCourse(tmp_path)
    written(course.root, EXERCISE.replace("some=case", "forbid='math', some=case"), SOLUTION)
    course.source("ps", [exercise("quiz")], kernel=KERNEL)
    assert "centre has forbid=. That is for Python alone." in course.nbexact("release", "ps", status=1)
