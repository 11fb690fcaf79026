import base64
import re
from dataclasses import replace

import pytest
from bs4 import BeautifulSoup

from nbexact._catalogue import Text
from nbexact._errors import CourseError
from nbexact._notebooks.grading.status import read_status
from nbexact._notebooks.nbgrader.course import Course
from nbexact._pages import advice
from nbexact._pages.verdict import in_feedback
from nbexact._records import PartRecord
from nbexact._reports.feedback import write_feedback


def html(course, student, notebook="ps"):
    return (course.root / "feedback" / student / "ps" / f"{notebook}.html").read_text()


def text(page, selector="main"):
    return " ".join(BeautifulSoup(page, "html.parser").select_one(selector).get_text().split())


def rewrite(course, *students):
    opened = Course.open(course.root)
    status = read_status(opened, "ps")
    chosen = replace(status, students={student: status.students[student] for student in students})
    return write_feedback(opened, chosen, 1, lambda: None)


def sides(course, student):
    parameters = course.verdicts("ps", student)["notebooks"][0]["exercises"][0]["parameters"]
    return parameters["a"], parameters["b"]


def test_a_right_notebook_shows_its_total_data_answers_and_comments(graded):
    page, (a, b) = html(graded, "right"), sides(graded, "right")
    assert text(page, ".total") == "6.5 / 8"
    assert f"a={a}" in text(page, ".data")
    assert "Correct area 2 / 2" in text(page, "#cell-areas-area")
    assert text(page, "#cell-areas-area dd") == str(a * b)
    assert "Marked by your instructor tidy 0.5 / 1" in text(page, "#cell-tidy")
    assert text(page, "#cell-tidy .comment .prose") == "Neat: x2 is a*b*c <b>."
    assert "No answer why 0 / 1" in text(page, "#cell-why")
    assert "_nbexact" not in page and "STUDENT_ID" not in page


def test_a_mistake_shows_its_hint_and_where_follow_through_applied(graded):
    page = html(graded, "slip")
    assert text(page, "#cell-areas-area .hint em") == "perimeter"
    assert "1 / 1" in text(page, "#cell-areas-triple")
    assert "given your own answer to “area”" in text(page, "#cell-areas-triple")
    assert "Follow-through" not in text(page, "#cell-areas-sides")


def test_a_repeated_mistake_is_not_called_a_right_method():
    again = PartRecord("triple", "follow_through", 1.0, hint=Text(en="Add the sides."), follows=("area",))
    (message,) = in_feedback(again, solutions=False).messages
    assert "the same mistake as in your answer to “area”" in message["en"]
    assert not advice.after_part(again, None, worked_on=True)


def test_the_figure_is_drawn_from_the_students_own_answer(graded):
    a, b = sides(graded, "slip")
    source = BeautifulSoup(html(graded, "slip"), "html.parser").select_one("figure img")["src"]
    assert f"drawn {2 * (a + b)}" in base64.b64decode(source.partition(",")[2]).decode()
    assert "<figure" not in html(graded, "same-2")


def test_a_late_penalty_is_shown_and_taken_off(graded):
    page = html(graded, "late")
    assert "1 d 2 h 30 min late" in text(page, "header")
    assert text(page, ".penalty") == "Points earned: 6.5. Late penalty: −6.5."
    assert text(page, ".total") == "0 / 8"


def test_solutions_appear_only_when_asked_for(graded, copy_of):
    a, b = sides(graded, "slip")
    without_images = re.sub(r"base64,[\w+/=]+", "", html(graded, "slip"))
    assert not any(secret in without_images for secret in (str(a * b), str(3 * a * b), "Multiply the sides"))
    course = copy_of(graded)
    course.configure("c.Nbexact.show_solutions = True")
    assert rewrite(course, "slip") == {}
    assert f"Expected{a * b}" in text(html(course, "slip"), "#cell-areas-area")
    assert f"Multiply the sides: ab={a * b}" in text(html(course, "slip"), ".worked")


def test_a_review_is_provisional_until_a_person_settles_it(graded, copy_of):
    page = html(graded, "copied")
    assert "Provisional" in text(page, ".total")
    assert "To be reviewed area … / 2" in text(page, "#cell-areas-area")
    assert "copied," not in page
    course = copy_of(graded)
    with course.gradebook() as gradebook:
        for grade in gradebook.find_submission_notebook("ps", "ps", "copied").grades:
            if grade.needs_manual_grade:
                grade.manual_score, grade.needs_manual_grade = 1, False
        gradebook.db.commit()
    page = course.page("ps", "copied")
    assert text(page, ".total") == "5.5 / 8"
    assert "Marked by your instructor area 1 / 2" in text(page, "#cell-areas-area")
    assert "will look at it" not in page

    solution = course.root / "solutions/areas.py"
    solution.write_text(solution.read_text().replace("ax.legend()", "return False"))
    assert "<figure" in page
    assert "<figure" not in course.page("ps", "copied")


def test_a_refused_notebook_gets_a_page_that_names_the_cause(graded):
    page = html(graded, "refused")
    assert text(page, ".total") == "No mark"
    assert "ps.ipynb is a PDF" in text(page)


@pytest.mark.parametrize("student", ["right", "refused"])
def test_the_files_that_release_feedback_reads_lie_beside_the_page(graded, student):
    folder = graded.root / "feedback" / student / "ps"
    assert (folder / "submission_secret.txt").read_text() == f"secret of {student}"
    assert (folder / "timestamp.txt").read_text().startswith("2026-01-01 10:00:00")


def test_a_link_in_a_refused_submission_is_not_followed(graded, copy_of):
    course = copy_of(graded)
    secret = course.root / "submitted/refused/ps/submission_secret.txt"
    secret.unlink()
    secret.symlink_to(course.root / "submitted/right/ps/submission_secret.txt")
    course.nbexact("grade", "ps", "--student", "refused", status=1)
    assert rewrite(course, "refused") == {}
    assert not (course.root / "feedback/refused/ps/submission_secret.txt").exists()


def test_one_students_problem_is_named_and_spoils_nothing_else(graded, copy_of):
    course = copy_of(graded)
    course.write("autograded/late/ps/ps.ipynb", "{")
    course.hand_in("ps", "new", {})
    solution = course.root / "solutions/areas.py"
    solution.write_text(solution.read_text().replace("ax.legend()", "1 / 0"))
    course.nbexact("grade", "ps", "--student", "right")
    problems = rewrite(course, "late", "new", "right", "same-2")
    assert list(problems) == ["late", "new", "right"]
    assert "ps.ipynb is damaged" in problems["late"]
    assert "nbexact grade ps" in problems["new"]
    assert re.search(r"figure of areas .* solutions/areas.py, line \d+: ZeroDivisionError", problems["right"])
    assert "<figure" not in html(course, "right")
    assert text(html(course, "right"), ".total") == "6.5 / 8"


def test_without_the_released_notebook_no_test_is_shown(plain, copy_of):
    course = copy_of(plain)
    (course.root / "release/ps/ps.ipynb").unlink()
    with pytest.raises(CourseError, match="generate_assignment ps"):
        rewrite(course, "prying")


def test_hidden_tests_and_mark_schemes_never_show(graded, plain):
    assert "secret reason" in (graded.root / "autograded/half-1/ps/ps.ipynb").read_text()
    pages = [*graded.root.glob("feedback/*/ps/*.html"), *plain.root.glob("feedback/*/ps/*.html")]
    assert len(pages) == 14
    for page in pages:
        shown = re.sub(r"base64,[\w+/=]+", "", page.read_text())
        assert not re.findall(r"secret \w+|7919|62710561|HIDDEN|warnings\.warn|def secret", shown), page


def test_a_failed_test_says_which_line_failed_or_that_it_was_hidden(graded):
    assert text(html(graded, "half-2"), "#cell-test_square mark") == "assert square(2) == 4"
    assert (
        text(html(graded, "half-1"), "#cell-test_square .failure") == "A hidden check failed. AssertionError"
    )
    assert "Tests passed test_square 2 / 2" in text(html(graded, "right"), "#cell-test_square")


def test_a_plain_course_gets_the_same_pages(plain):
    page = html(plain, "prying")
    failure = text(page, "#cell-test_square .failure")
    assert failure.startswith("A hidden check failed. IndexError")
    assert failure.endswith("return [0, 1, 4][x]")
    assert "Not marked yet" in text(page, "#cell-tidy")
    assert "my own output" in text(page)
    assert "Provisional total for all the notebooks of this assignment: 0 / 5" in text(page)
    assert "did not include second.ipynb" in text(html(plain, "prying", "second"))
