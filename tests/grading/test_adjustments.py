"""Dropping and giving parts, extensions, and penalties that follow manual marks."""

import json
import shutil

import pytest
from courses import answer, asserts, essay, exercise
from grading.terms import LATE, Term


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    """Out of 3: one point for the exercise, two for the test."""
    course = Term.released_in(tmp_path_factory.mktemp("adjusted"))
    for student, factor, x in [("both", 2, 1), ("part", 2, 0), ("test", 3, 1), ("none", 3, 0)]:
        course.submit(student, factor, x)
    course.submit("late", 3, 1, LATE.format(0))
    course.grade()
    return course


@pytest.fixture
def course(graded, tmp_path):
    return graded.copy(tmp_path / "course")


def final(course):
    """The exported marks, which nbgrader's own totals must agree with."""
    exported = course.exported()
    assert {status for status, _ in exported.values()} == {"graded"}
    with course.gradebook() as gradebook:
        for each in gradebook.assignment_submissions("ps"):
            assert each.score - each.late_submission_penalty == pytest.approx(exported[each.student_id][1])
    return {student: score for student, (_, score) in exported.items()}


def test_a_dropped_part_lowers_nobody_unless_that_is_agreed(course):
    said = course.nbexact("adjust", "ps", "--drop", "twice.double")
    assert "1 rise, 4 stay, 0 fall" in said
    assert final(course) == {"both": 3, "part": 1, "test": 3, "none": 0, "late": 0}
    said = course.nbexact("adjust", "ps", "--drop", "twice-double", "--even-if-lower")
    assert "1 fall: part." in said
    # The dropped part follows a later manual mark, a resubmission and a newcomer.
    course.mark_by_hand("none", "test", 1)
    course.submit("both", 2, 0, "2026-01-01 11:00:00 UTC")
    course.submit("new", 3, 1)
    course.grade()
    assert course.totals("ps")["new"] == 3
    assert final(course) == {"both": 0, "part": 0, "test": 3, "none": 1.5, "late": 0, "new": 3}


def test_an_adjustment_closes_the_reviews_of_its_part_and_no_others(tmp_path, graded):
    course = graded.copy(tmp_path / "course")
    course.source("two", [exercise("twice"), essay("why", 2), answer("work"), asserts("test", "assert x")])
    course.nbexact("release", "two")
    answers = {"twice-double-answer": "double = 2 * n", "why": "Because.", "work": "x = 0"}
    course.hand_in("two", "ann", answers)
    course.hand_in("two", "bob", answers, timestamp="no time")
    course.write("solutions/base.py", "FACTOR = None\n")
    course.nbexact("grade", "two", status=None)

    def exported():
        course.nbexact("export", "two", "--format", "json", "-o", "two.json")
        students = json.loads((course.root / "two.json").read_text())["students"]
        return [(each["status"], each["score"]) for each in students if each["score"] is not None]

    assert exported() == [("open", 0), ("open", 0)]
    course.nbexact("adjust", "two", "--give", "twice-double", "--drop", "why")
    assert exported() == [("graded", 2), ("open", 2)]
    course.nbexact("adjust", "two", "--undo", "twice-double", "--undo", "why")
    assert course.grades("two")["ann"] == {
        "twice-double": (None, True),
        "why": (None, True),
        "test": (0, False),
    }


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--drop", "double"], "Did you mean twice-double?"),
        (["--drop", "test", "--drop", "twice-double"], "without any points"),
        (["--undo", "test"], "nothing to undo"),
    ],
)
def test_a_wrong_adjustment_changes_nothing(course, options, message):
    assert message in course.nbexact("adjust", "ps", *options, status=2)
    assert "No part of ps is dropped" in course.nbexact("adjust", "ps")


def test_a_due_date_is_set_with_its_zone(course):
    assert "March" in course.nbexact("release", "ps", "--due", "03/04/2027", status=2)
    said = course.nbexact("release", "ps", "--due", "2026-01-03 12:00 +0200")
    assert "Saturday 3 January 2026, 12:00" in said and "which is past" in said
    with course.gradebook() as gradebook:
        assert str(gradebook.find_assignment("ps").duedate) == "2026-01-03 10:00:00"


def test_penalties_follow_extensions_and_manual_marks_without_grading(course):
    course.configure("c.Exchange.timezone = 'Europe/Paris'")
    course.mark_by_hand("late", "twice-double", 1)
    assert final(course)["late"] == 0
    # Handed in at 11:00 in Paris.
    course.nbexact("extend", "ps", "late", "--until", "3 janvier 2026 10h59")
    assert final(course)["late"] == 0
    said = course.nbexact("extend", "ps", "LATE", "early", "--until", "2026-01-03")
    assert "Saturday 3 January 2026, 23:59 (Europe/Paris)" in said
    assert "from 3 to 0" in said and "does not know early" in said
    assert final(course)["late"] == 3
    course.submit("early", timestamp=LATE.format(0))
    course.grade()
    assert final(course)["early"] == 3
    course.nbexact("extend", "ps", "late", "--cancel")
    assert final(course)["late"] == 0
    assert "not after the due date" in course.nbexact(
        "extend", "ps", "late", "--until", "2025-12-01", status=2
    )


def test_stored_adjustments_of_version_1_open(course, request):
    (course.root / "adjustments").mkdir()
    shutil.copy(
        request.config.rootpath / "tests/formats/adjustments/v1.json", course.root / "adjustments/ps.json"
    )
    course.forget_book()
    course.grade()
    assert final(course) == {"both": 3.5, "part": 1, "test": 3, "none": 0, "late": 3}
