"""Grading again: after a change, after a manual mark, after a kill, and beside another grader."""

import json
import os
import shutil
import subprocess
import sys
import time
from datetime import datetime

import psutil
import pytest
from courses import TestCourse, answer, asserts, exercise

SOLUTION = "def double(n):\n    return {factor} * n\n"


@pytest.fixture(scope="module")
def released(tmp_path_factory):
    course = TestCourse(tmp_path_factory.mktemp("released"), "c.LateSubmissionPlugin.penalty_method = 'zero'")
    course.write(
        "exercises/twice.py",
        "from nbexact import Exercise, Number\n"
        "exercise = Exercise(lambda rng: dict(n=rng.randint(1, 10**6)), en='Twice')\n"
        "exercise.ask('double', Number(exact=True), en='Double it.')\n",
    )
    course.write("solutions/twice.py", SOLUTION.format(factor=2))
    course.source("ps", [exercise("twice"), answer("work"), asserts("test", "assert x == 1", 2)])
    course.nbexact("release", "ps")
    return course


@pytest.fixture
def course(released, tmp_path):
    course = TestCourse(tmp_path, plain=True)
    shutil.copytree(released.root, tmp_path, dirs_exist_ok=True)
    return course


def hand_in(course, student, double="2 * n", x="1", **options):
    course.hand_in(
        "ps", student, {"twice-double-answer": f"double = {double}", "work": f"x = {x}"}, **options
    )


def test_a_plain_run_regrades_what_changed_and_keeps_manual_marks(course):
    for student in "abc":
        hand_in(course, student, x="0" if student == "b" else "1")
    assert "Graded 3." in course.nbexact("grade", "ps")
    with course.gradebook() as gradebook:
        grade = gradebook.find_grade("test", "ps", "ps", "b")
        grade.manual_score, grade.needs_manual_grade = 1.5, False
        gradebook.find_comment("work", "ps", "ps", "b").manual_comment = "Nearly."
        gradebook.db.commit()

    hand_in(course, "a", double="3 * n", timestamp="2026-01-03 10:00:00 UTC")
    course.write("solutions/adam.py", "# An exercise of another assignment.")
    assert "Graded 1; 2 unchanged." in course.nbexact("grade", "ps")
    assert course.totals("ps") == {"a": 2, "b": 2.5, "c": 3}

    course.write("solutions/twice.py", SOLUTION.format(factor=3))
    assert "Graded 3." in course.nbexact("grade", "ps")
    assert course.totals("ps") == {"a": 3, "b": 1.5, "c": 2}

    with course.gradebook() as gradebook:
        gradebook.update_or_create_assignment("ps", duedate=datetime(2026, 1, 2))
    shutil.rmtree(course.root / "autograded" / "b")
    # The late work of `a` falls back on the one on time, which the corrected solution has yet to reach.
    assert "Graded 2; 1 unchanged." in course.nbexact("grade", "ps")
    assert course.totals("ps") == {"a": 2, "b": 1.5, "c": 2}
    assert course.grades("ps")["b"]["test"] == (0, False)
    with course.gradebook() as gradebook:
        assert gradebook.find_comment("work", "ps", "ps", "b").comment == "Nearly."

    # The manual mark was given for other work, so it stays and a person is asked again.
    hand_in(course, "b", x="5")
    course.nbexact("grade", "ps")
    assert (course.totals("ps")["b"], course.grades("ps")["b"]["test"]) == (1.5, (0, True))


def mark_by_hand(course, student, cell, points):
    with course.gradebook() as gradebook:
        grade = gradebook.find_grade(cell, "ps", "ps", student)
        grade.manual_score, grade.needs_manual_grade = points, False
        gradebook.db.commit()


def exported(course):
    output = course.nbexact("export", "ps", "--format", "json", "-o", "marks.json")
    students = json.loads((course.root / "marks.json").read_text())["students"]
    return {s["student_id"]: (s["status"], s["score"]) for s in students}, output


def test_marks_from_before_a_change_of_points_are_not_final_and_manual_ones_are_flagged(course):
    hand_in(course, "a")
    hand_in(course, "b", double="0")
    course.nbexact("grade", "ps", "--no-sandbox", "--student", "a")
    course.nbgrader("autograde", "ps", "--student", "b")
    mark_by_hand(course, "b", "twice-double", 1)
    assert exported(course)[0] == {"a": ("graded", 3), "b": ("graded", 3)}

    course.source(
        "ps", [exercise("twice", "points: 0.5"), answer("work"), asserts("test", "assert x == 1", 2)]
    )
    os.utime(course.root / "release/ps/ps.ipynb", (time.time() - 60,) * 2)
    assert "edited since the last release: ps.ipynb" in course.nbexact("grade", "ps", "--student", "b")
    for command in ("release", "report"):
        assert "since these were graded (2): a, b" in course.nbexact(command, "ps")
    marks, output = exported(course)
    assert marks == {"a": ("outdated", 3), "b": ("outdated", 3)}
    assert "Run `nbexact grade ps`" in output
    assert "Warning" not in course.nbexact("grade", "ps")
    assert exported(course)[0] == {"a": ("graded", 2.5), "b": ("open", 3)}


@pytest.mark.parametrize(
    ("solution", "status", "reason"),
    [
        ("def double(n):\n    return oops\n", 0, "solutions/twice.py, line 2: NameError"),
        ("def double(n:\n", 1, "solutions/twice.py, line 1: SyntaxError"),
        ("import os\ndef double(n):\n    os._exit(1)\n", 1, "ended its process"),
    ],
)
def test_a_bug_in_a_solution_gives_review_and_spares_the_other_cells(course, solution, status, reason):
    hand_in(course, "a")
    course.write("solutions/twice.py", solution)
    assert reason in course.nbexact("grade", "ps", status=status)
    assert course.grades("ps")["a"] == {"twice-double": (None, True), "test": (2, False)}


def test_marks_do_not_depend_on_jobs_or_on_who_came_before(course):
    hand_in(course, "a", x="1\nimport builtins, math\nbuiltins.leak = math.leak = 1")
    for student in "bcd":
        hand_in(course, student, x="getattr(__import__('math'), 'leak', 0) or leak")
    course.nbexact("grade", "ps", "--jobs", 1)
    first = course.grades("ps")
    course.nbexact("grade", "ps", "--jobs", 3, "--force", "--no-sandbox")
    assert course.grades("ps") == first
    assert course.totals("ps") == {"a": 3, "b": 1, "c": 1, "d": 1}
    assert course.verdicts("ps", "a")["sandbox"] is False


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.001)


def test_a_killed_grader_is_finished_by_the_next_and_two_never_overlap(course):
    expected = {f"s{n:02}": 3 - n % 2 for n in range(40)}
    for student, total in expected.items():
        hand_in(course, student, double="2 * n" if total == 3 else "0")
    # Each kill comes as a landing is under way, or just after one.
    for pattern, count in [
        ("autograded/*/ps", 1),
        ("verdicts/*/ps/verdicts.json", 13),
        ("autograded/*/ps", 27),
    ]:
        grader = subprocess.Popen([sys.executable, "-m", "nbexact", "grade", "ps"], cwd=course.root)
        try:
            wait_until(lambda: len(list(course.root.glob(pattern))) >= count)  # noqa: B023
            children = psutil.Process(grader.pid).children(recursive=True)
            if count == 1:
                psutil.Process(grader.pid).suspend()
                assert "Another process is grading ps" in course.nbexact("grade", "ps", status=2)
        finally:
            grader.kill()
            grader.wait()
        assert course.totals("ps").items() <= expected.items()
        assert all((folder / "ps.ipynb").exists() for folder in course.root.glob("autograded/*/ps"))
        wait_until(lambda: all(map(has_ended, children)), seconds=20)  # noqa: B023
    course.nbexact("grade", "ps")
    assert course.totals("ps") == expected
    assert len(list(course.root.glob("autograded/*/*"))) == 40
    assert "40 unchanged" in course.nbexact("grade", "ps")
