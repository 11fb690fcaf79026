"""Code that names a place on the student's own computer fails for the grader, whatever the work is worth."""

from quiz import quiz_course, worked

WORK = "found = [3, -3]\nroots = sorted(found)"
FIRST_LINES = {
    "windows": 'import os\nos.chdir("C:/Users/ada")',
    "mac": 'open("/Users/ada/data.csv")',
    "slip": "1 / 0",
}


def test_what_such_a_line_costs_goes_to_review(tmp_path):
    course = quiz_course(tmp_path / "course")
    for student, first in FIRST_LINES.items():
        course.hand_in("ps", student, worked(course, roots=f"{first}\n{WORK}"))
    course.nbexact("grade", "ps")
    flagged = {student: marks["quiz-roots"][1] for student, marks in course.grades("ps").items()}
    assert flagged == {"windows": True, "mac": True, "slip": False}
