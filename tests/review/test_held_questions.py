"""What an instructor and a student are told while a wrong solution is held."""

from courses import TestCourse, exercise
from desks import DOUBLE, EXERCISE, SOLUTION, SQUARE

from nbexact._notebooks.nbgrader.course import Course
from nbexact._web.desk import cases
from nbexact._web.desk.desk import reading


def test_one_wrong_solution_is_one_decision(tmp_path):
    course = TestCourse(tmp_path, pool_size=12)
    course.write("exercises/pair.py", EXERCISE)
    course.write("solutions/pair.py", SOLUTION.replace("2 * n", "4 * n"))
    course.source("ps", [exercise("pair")])
    course.nbexact("release", "ps")
    for number in range(10):
        square = "square = double**2" if number else "square = 7"
        course.hand_in("ps", f"s{number}", {DOUBLE: "double = 2 * n", SQUARE: square})
    said = course.nbexact("grade", "ps", "--jobs", 1)
    assert "pair-double: The class’s answers suggest" in said and "pair-square: An earlier part" in said

    with reading(Course.open(course.root), "ps") as desk:
        groups = [(x.likeness.cell, x.likeness.sort, x.needed) for x in cases.groups(desk)]
    assert groups == [("pair-double", "witness", True), ("pair-square", "behind", False)]

    course.nbexact("feedback", "ps")
    page = (course.root / "feedback/s1/ps/ps.html").read_text()
    assert "until the solution is confirmed" in page and "not the right answer" not in page
