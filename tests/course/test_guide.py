"""The README's exercise and the author's guide, run as they are printed."""

import re
from pathlib import Path

from courses import TestCourse, exercise

GUIDE = Path(__file__).parents[2] / "docs" / "authoring.md"
RIGHT = {
    "slope": "slope = 2 * c * start",
    "moved": "moved = start - step * slope",
    "factor": "factor = f'-{2 * c} η + 1'",
    "shape": "shape = 'convex'",
    "safe": "safe = 0.001",
    "descend": "def descend(x, rate, count):\n"
    "    for _ in range(count):\n        x -= rate * 2 * c * x\n    return x",
}
FAULTY = {
    "slope": "slope = 2 * c * start + 0.77 * start",
    "safe": "safe = 1",
    "descend": "def descend(x, rate, count):\n    while True: pass",
}


def files_in(page):
    return re.findall(r"```python\n# (\S+\.py)[^\n]*\n(.*?)```", page.read_text(), re.DOTALL)


def test_the_readmes_student_gets_the_hint_and_keeps_a_point(tmp_path):
    course = TestCourse(tmp_path, pool_size=10)
    for name, code in files_in(GUIDE.parents[1] / "README.md"):
        course.write(name, code)
    course.source("ps", [exercise("step")])
    course.nbexact("release", "ps")
    answers = {"step-slope-answer": "slope = c * start", "step-moved-answer": "moved = start - 0.01 * slope"}
    course.hand_in("ps", "s001", answers)
    course.nbexact("grade", "ps")
    assert course.grades("ps") == {"s001": {"step-slope": (0, False), "step-moved": (1, False)}}
    course.nbexact("feedback", "ps")
    assert "The derivative of" in (tmp_path / "feedback/s001/ps/ps.html").read_text()


def test_the_guides_exercise_is_checked_released_marked_and_shown(tmp_path):
    course = TestCourse(tmp_path)
    blocks = files_in(GUIDE.with_name("first-exercise.md")) + files_in(GUIDE)
    assert len(blocks) == 8
    for number, (name, code) in enumerate(blocks, 1):
        with (tmp_path / name).open("a") as file:
            file.write(code)
        if number == 2:
            assert "ok      descent" in course.nbexact("check", "descent")
    course.source("ps", [exercise("descent")])
    course.nbexact("release", "ps")
    uphill = {"moved": "moved = start + step * slope"}
    halved = {"slope": "slope = c * start", "factor": "factor = f'1 - {c} eta'"}
    changes = {"right": {}, "faulty": FAULTY, "uphill": uphill, "halved": halved}
    for student, answers in ((student, RIGHT | own) for student, own in changes.items()):
        course.hand_in("ps", student, {f"descent-{part}-answer": code for part, code in answers.items()})
    course.nbexact("grade", "ps")
    assert course.totals("ps") == {"right": 7, "faulty": 3, "uphill": 6, "halved": 6}

    course.nbexact("feedback", "ps", "--solutions")
    page = (tmp_path / "feedback/uphill/ps/ps.html").read_text()
    assert "You went uphill" in page and "so the slope at" in page and "<figure" in page
    assert "The step lowers the cost" in page
    data = course.verdicts("ps", "uphill")["notebooks"][0]["exercises"][0]["parameters"]
    assert ("passes the minimum" in page) == (2 * data["c"] * data["step"] > 1)
    assert "The derivative of" in (tmp_path / "feedback/halved/ps/ps.html").read_text()
    assert "strictly between" in (tmp_path / "feedback/faulty/ps/ps.html").read_text()
