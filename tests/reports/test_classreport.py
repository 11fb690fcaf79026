import shutil
import statistics

import pytest
from bs4 import BeautifulSoup

from nbexact._book.scoring import mark_of, totals
from nbexact._notebooks.nbgrader.course import Course
from nbexact._notebooks.nbgrader.gradebook.keeper import read_book


def report(course):
    return BeautifulSoup((course.root / "reports/ps.html").read_text(), "html.parser")


def texts(page, selector):
    return [" ".join(element.get_text(" ").split()) for element in page.select(selector)]


def test_the_marks_are_those_of_nbgraders_own_api(graded):
    book = read_book(Course.open(graded.root), "ps")
    assert totals(book) == graded.totals("ps")
    names = ["areas-area", "areas-triple", "areas-sides", "test_square", "why", "tidy"]
    assert [(cell.name, cell.manual) for cell in book.cells] == [(n, n in names[4:]) for n in names]
    assert mark_of(book, "late").latest.seconds_late == 26.5 * 3600
    assert "absent" in book.people and mark_of(book, "absent") is None


def test_what_needs_a_person_comes_first_with_its_reason(graded):
    page = report(graded)
    assert page.select_one("section")["id"] == "attention"
    assert texts(page, "#refusal .matter") == ["refused ps.ipynb is a PDF, not a notebook."]
    [copied] = texts(page, "#other_variant .matter")
    assert copied.startswith("copied Right answers, of the 3 given: 3 on the numbers of variant 0, 0 on the")
    assert copied.endswith("areas-area, areas-triple, areas-sides")
    assert "review desk" in texts(page, "#other_variant")[0]
    assert texts(page, "#manual .people a") == ["markup", "slip"]
    assert texts(page, "#repair .matter") == ["repaired Deleted cells were restored: test_square."]
    assert texts(page, "#absent li") == ["absent"]


def test_mistakes_are_counted_with_or_without_a_name(graded):
    page = report(graded)
    assert texts(page, "#mistakes .shared > b, #mistakes strong, #mistakes a") == ["1", "perimeter", "slip"]
    found = {texts(group, "strong")[0]: texts(group, "a") for group in page.select("#unexplained .shared")}
    assert found == {"2 times too small": ["half-1", "half-2"], "The same answer": ["same-1", "same-2"]}


def test_the_figures_are_the_gradebooks_and_a_small_class_gets_no_correlation(graded):
    page, totals = report(graded), graded.totals("ps").values()
    mean, median, deviation = map(float, texts(page, "#distribution dd")[:3])
    expected = [statistics.mean(totals), statistics.median(totals), statistics.stdev(totals)]
    assert [mean, median, deviation] == pytest.approx(expected, abs=0.05)
    assert texts(page, "#parts tbody tr")[3] == "test_square 2 9 / 11 82% –"


def test_every_link_leads_to_a_students_page(graded):
    links = report(graded).select("#students a")
    assert len(links) == 12
    for link in links:
        target = (graded.root / "reports" / link["href"]).resolve(strict=True)
        assert target == graded.root / "feedback" / link.get_text() / "ps/ps.html"


def test_a_plain_course_of_one_student_gets_a_report_without_statistics(plain):
    page = report(plain)
    assert "Too few marks" in texts(page, "#distribution")[0]
    assert texts(page, "#manual .matter") == ["prying ps / tidy Be tidy."]
    assert not page.select("#mistakes")


def test_the_report_follows_the_gradebook_and_the_folders(graded, copy_of):
    course = copy_of(graded)
    course.hand_in("ps", "new", {})
    shutil.rmtree(course.root / "submitted/late")
    with course.gradebook() as gradebook:
        for grade in gradebook.find_submission_notebook("ps", "ps", "copied").grades:
            grade.manual_score, grade.needs_manual_grade = 0, grade.name == "tidy"
        gradebook.db.commit()
    course.nbexact("report", "ps", status=1)
    page = report(course)
    assert not page.select("#other_variant")
    assert texts(page, "#confirm .matter") == ["copied tidy Be tidy."]
    assert texts(page, "#ungraded li") == ["late", "new"]
    assert "is gone" in texts(page, "#ungraded")[0]

    (course.root / "solutions/areas.py").unlink()
    course.nbexact("report", "ps", status=1)
    page = report(course)
    assert "Final" not in texts(page, "#students .badge")
    assert texts(page, "#unexplained strong") == ["2 times too small", "The same answer"]
