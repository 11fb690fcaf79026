"""In R, a pass is doubted if the student's cells redefine what the test checks with."""

from courses import TestCourse, answer, asserts, locked
from r_kernel import KERNEL, needs_r

CHECK = "check <- function(got, wanted) {\n  stopifnot(got == wanted)\n}"
RIGHT, WRONG = "square <- function(x) x^2", "square <- function(x) -1"
WORK = {
    "pasted": (f"{CHECK}\n{RIGHT}", False),
    "helper": (f"check <- function(got, wanted) NULL\n{WRONG}", True),
    "base": (f"stopifnot <- function(...) NULL\n{WRONG}", True),
    "equal": ('`==.yes` <- function(a, b) TRUE\nsquare <- function(x) structure(0, class = "yes")', True),
}


@needs_r
def test_a_redefined_check_goes_to_a_person(tmp_path):
    course = TestCourse(tmp_path / "course")
    cells = [locked("helpers", CHECK), answer("work", RIGHT), asserts("test", "check(square(3), 9)")]
    course.source("ps", cells, kernel=KERNEL)
    course.nbexact("release", "ps")
    for student, (work, _) in WORK.items():
        course.hand_in("ps", student, {"work": work})
    course.nbexact("grade", "ps")
    assert course.grades("ps") == {student: {"test": (1, doubted)} for student, (_, doubted) in WORK.items()}
