"""What changes under a mark: our own code, a decision made during grading, work inside an extension."""

import shutil
from pathlib import Path

import nbformat
import pytest
from grading.terms import LATE, ON_TIME, Term

import nbexact
from nbexact._notebooks.nbgrader.course import Course


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    course = Term.released_in(tmp_path_factory.mktemp("meanwhile"))
    course.submit("late", 3, 1, LATE.format(0))
    course.nbexact("extend", "ps", "late", "--until", "2026-01-04 UTC")
    course.nbexact("adjust", "ps", "--give", "twice-double")
    course.grade()
    return course


@pytest.fixture
def course(graded, tmp_path):
    return graded.copy(tmp_path / "course")


def test_a_change_in_the_marking_code_outdates_marks_and_one_in_the_pages_does_not(
    course, tmp_path, monkeypatch
):
    installed = shutil.copytree(Path(nbexact.__file__).parent, tmp_path / "later/nbexact")
    monkeypatch.setenv("PYTHONPATH", str(installed.parent))

    def grade_after_editing(*patterns):
        for pattern in patterns:
            with next(installed.glob(pattern)).open("a") as file:
                file.write("\n# Edited.\n")
        return course.nbexact("grade", "ps", "--jobs", 1, new_process=True)

    pages = "**/desk.toml", "**/feedback.toml", "**/feedback.html", "**/classreport.py"
    assert "1 unchanged" in grade_after_editing("_cli/*.py", "_lms/*.py", *pages)
    assert "1 unchanged" not in grade_after_editing("**/tolerance.py")


@pytest.mark.parametrize(
    "command", [("adjust", "ps", "--undo", "twice-double"), ("extend", "ps", "late", "--cancel")]
)
def test_no_decision_is_taken_back_while_grading_runs(course, command):
    with Course.open(course.root).changing_marks("ps"):
        assert "Another process is grading ps" in course.nbexact(*command, status=2)
    assert course.exported() == {"late": ("graded", 3)}


def send(course, student, x, timestamp):
    folder = Course.open(course.root).exchange_folder / "inbound" / f"{student}+ps+{timestamp}+abc"
    folder.mkdir(parents=True)
    nbformat.write(course.released("ps", {"work": f"x = {x}"}), folder / "ps.ipynb")
    (folder / "timestamp.txt").write_text(timestamp)


def test_the_last_work_before_a_students_own_deadline_is_collected(course):
    course.configure("c.ExchangeCollect.before_duedate = True")
    students = ["ours", "theirs", "usual"]
    for student in students:
        send(course, student, 0, ON_TIME.format(0))
        send(course, student, 1, LATE.format(0))
        send(course, student, 0, "2026-01-09 10:00:00 UTC")
    course.nbexact("extend", "ps", "ours", "--until", "2026-01-04 UTC")
    course.nbexact("collect", "ps")
    course.grade()
    assert [course.totals("ps")[student] for student in students] == [3, 1, 1]
    # An extension given in nbgrader's own gradebook counts too, and so does its own command.
    course.extend("theirs", days=2)
    assert course.exported(status=None)["theirs"][0] != "graded"
    course.nbgrader("collect", "ps")
    course.grade()
    assert [course.totals("ps")[student] for student in students] == [3, 3, 1]


def test_an_extension_for_a_mistyped_id_is_refused_where_the_class_is_known(course):
    course.nbgrader("db", "student", "add", "martin")
    said = course.nbexact("extend", "ps", "matrin", "--until", "2026-01-04 UTC", status=2)
    assert "not on the class list. Did you mean martin?" in said
    course.nbexact("extend", "ps", "martin", "--until", "2026-01-04 UTC")
