"""Whose mark is final: `export`, `report`, `feedback` and the formgrader's buttons all say the same."""

import os
import shutil

import pytest
from bs4 import BeautifulSoup
from courses import answer, asserts, cell_of
from grading.terms import LATE, Term

from nbexact._notebooks.grading.status import read_status
from nbexact._notebooks.nbgrader.course import Course


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    course = Term.released_in(tmp_path_factory.mktemp("status"))
    course.submit("a")
    course.submit("b", x=0)
    course.grade()
    return course


@pytest.fixture
def course(graded, tmp_path):
    return graded.copy(tmp_path / "course")


FINAL = {"a": ("graded", 3), "b": ("graded", 1)}
STALE = {"a": ("outdated", 3), "b": ("outdated", 1)}


def shown(course, path, selector):
    page = BeautifulSoup((course.root / path).read_text(), "html.parser")
    return " | ".join(" ".join(found.get_text().split()) for found in page.select(selector))


def report(course, selector="#attention", status=0):
    course.nbexact("report", "ps", status=status)
    return shown(course, "reports/ps.html", selector)


def sent(course):
    return len(list(course.root.glob("exchange/*/feedback/*.html")))


def test_a_mark_follows_the_modules_and_files_that_its_solution_used(course, tmp_path, monkeypatch):
    assert course.exported() == FINAL
    course.write("solutions/_unused.py", "# Nobody imports this.")
    assert course.exported() == FINAL
    course.solve(3)
    assert course.exported() == STALE

    (tmp_path / "elsewhere/shared_maths").mkdir(parents=True)
    (module := tmp_path / "elsewhere/shared_maths/__init__.py").write_text("ONE = 1")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "elsewhere"))
    table = course.write("solutions/table.txt", "1")
    deep = course.write("solutions/lib/deep.py", "ONE = 1")
    course.write(
        "solutions/twice.py",
        "import pathlib, shared_maths\ndef double(n):\n    from .lib.deep import ONE\n"
        "    one = int(pathlib.Path(__file__).with_name('table.txt').read_text())\n"
        "    return n * (ONE + shared_maths.ONE + one)",
    )
    assert "Graded 2." in course.grade()
    for path in (module, table, deep):
        assert course.exported() == {"a": ("graded", 2), "b": ("graded", 0)}
        before = path.read_text()
        path.write_text(before.replace("1", "0"))
        assert course.exported() == {"a": ("outdated", 2), "b": ("outdated", 0)}
        path.write_text(before)


def test_a_mark_follows_the_data_that_its_tests_may_read_and_the_courses_plugins(course):
    data = course.write("heldout/h.txt", "1")
    rates = course.write("rates.py", "RATE = 1")
    course.configure("c.Nbexact.readable = ['heldout']\nimport rates")
    course.grade()
    for path in (data, rates):
        assert course.exported() == FINAL
        path.write_text(path.read_text() + "0")
        assert course.exported() == STALE
        path.write_text(path.read_text()[:-1])


@pytest.mark.parametrize("mishap", ["locked", "killed before the commit", "killed after it"])
def test_a_run_that_fails_forgets_nothing(course, mishap):
    course.mark_by_hand("b", "test", 1.5)
    course.submit("b", factor=3, x=5, timestamp="2026-01-01 11:00:00 UTC")
    if mishap == "locked":
        with course.gradebook_locked():
            assert "locked" in course.grade(status=2)
    else:
        course.exported()
        course.grade_until_killed(0 if "before" in mishap else 1)
    assert course.exported() == {"a": ("graded", 3), "b": ("outdated", 1.5 if "after" in mishap else 2.5)}
    assert "Graded 1; 1 unchanged." in course.grade()
    assert course.exported() == {"a": ("graded", 3), "b": ("open", 1.5)}


def test_marks_that_another_program_changed_are_not_final(course):
    with course.gradebook() as gradebook:
        gradebook.find_grade("test", "ps", "ps", "b").auto_score = 2
        gradebook.db.commit()
    assert course.exported() == {"a": ("graded", 3), "b": ("outdated", 3)}
    course.grade()
    assert course.exported() == FINAL


def test_one_unreadable_folder_is_named_and_hides_nobody_elses_change(course):
    course.release(x=0)
    shutil.rmtree(course.root / "submitted/a/ps")
    (course.root / "submitted/a/ps").write_text("not a folder")
    assert course.exported(status=1) == STALE
    assert "Problem: a: " in course.said and "Problem: b" not in course.said
    (course.root / "submitted/a/ps").unlink()
    assert course.exported(status=1) == STALE
    assert "Put it back" in course.said and "earlier mark (1): b." in course.said


@pytest.mark.parametrize("content", [None, "<<<<<<< HEAD"])
def test_without_the_frozen_numbers_nobody_is_final(course, content):
    path = course.root / "source/ps/ps.variants.json"
    path.write_text(content) if content else path.unlink()
    assert course.exported(status=1) == STALE
    assert "No mark is final" in course.said and path.name in course.said
    assert path.name in report(course, status=1)


def test_no_mark_depends_on_a_verdict_file(course):
    course.mark_by_hand("a", "test", 1)
    course.write("verdicts/a/ps/verdicts.json", "{")
    shutil.rmtree(course.root / "verdicts/b")
    assert course.exported() == {"a": ("graded", 2), "b": ("graded", 1)}


def test_reading_a_status_writes_nothing(course):
    course.mark_by_hand("b", "test", 1.5)
    before = (course.root / "gradebook.db").read_bytes()
    assert read_status(Course.open(course.root), "ps").students["b"].marks.score == 2.5
    assert (course.root / "gradebook.db").read_bytes() == before


def test_the_formgraders_buttons_give_out_no_stale_mark(course):
    course.nbgrader("generate_feedback", "ps")
    assert shown(course, "feedback/a/ps/ps.html", ".total") == "3 / 3"
    course.mark_by_hand("b", "test", 1)
    assert "has changed since ps.html was written" in course.nbgrader("release_feedback", "ps")
    assert sent(course) == 1

    shutil.rmtree(next(course.root.glob("exchange/*/feedback")))
    course.set(points=0.5)
    course.nbgrader("generate_assignment", "ps", "--force")
    course.nbgrader("generate_feedback", "ps", "--force")
    assert shown(course, "feedback/a/ps/ps.html", ".total") == "Out of date"
    assert "the mark is out of date" in course.nbgrader("release_feedback", "ps")
    assert "a: Not released" in course.nbexact("feedback", "ps", "--release", status=1)
    assert sent(course) == 0
    assert report(course, "#students .badge") == "Out of date | Out of date"


def test_an_unreadable_time_is_open_until_a_person_settles_it(course):
    course.submit("c", timestamp="yesterday")
    assert "c: timestamp.txt holds no date" in course.grade()
    assert course.exported()["c"] == ("open", 3)
    assert "timestamp.txt holds no date" in report(course)
    course.mark_by_hand("c", "twice-double", 1)
    assert course.exported()["c"] == ("open", 3)
    course.unflag("c")
    assert course.exported()["c"] == ("graded", 3)
    assert "every mark is settled" in report(course)


def test_under_stock_autograde_too_a_refused_resubmission_loses_nothing(course):
    course.hand_in("ps", "a", b"%PDF-1.4", timestamp=LATE.format(0))
    before = (course.root / "autograded/a/ps/ps.ipynb").read_bytes()
    assert "earlier submission stands" in course.nbgrader("autograde", "ps", "--student", "a")
    assert course.exported()["a"] == ("open", 3)
    assert (course.root / "autograded/a/ps/ps.ipynb").read_bytes() == before
    assert not list(course.root.glob(".nbexact-*"))


def test_after_a_refused_resubmission_the_earlier_mark_stands_and_can_be_accepted(course):
    course.hand_in("ps", "a", b"%PDF-1.4", timestamp=LATE.format(0))
    said = "ps.ipynb is a PDF, not a notebook. The mark of the earlier submission stands."
    for _ in range(2):
        assert f"a: {said}" in course.grade(status=1)
    assert course.grades("ps")["a"] == {"twice-double": (1, False), "test": (2, False)}
    assert course.exported()["a"] == ("open", 3)
    assert said in report(course, "#kept") and not report(course, "#refusal")
    course.nbexact("feedback", "ps")
    page = shown(course, "feedback/a/ps/ps.html", ".total, .notice, .badge")
    assert "3 / 3" in page and said in page and "Tests passed" in page

    course.unflag("a")
    course.grade()
    assert course.exported() == FINAL
    # The earlier work was kept, so a corrected test is applied to it.
    course.release(x=0)
    course.grade()
    assert course.exported()["a"] == ("graded", 1)
    shutil.rmtree(course.root / "attempts")
    course.release(x=1)
    assert "its files are gone" in course.grade()
    assert course.exported()["a"] == ("open", 1)
    course.submit("a", x=0, timestamp="2026-01-01 12:00:00 UTC")
    assert "stands" not in course.grade()


@pytest.fixture
def plain(tmp_path):
    course = Term(tmp_path / "plain", plain=True)
    for name in ("ps", "second"):
        course.source("ps", [answer("work"), asserts("test", "assert x == 1", 2)], name=name)
    course.nbgrader("generate_assignment", "ps")
    for name in ("ps", "second"):
        course.hand_in("ps", "a", course.released("ps", {"work": "x = 1"}, name), f"{name}.ipynb")
    return course


@pytest.mark.parametrize("grader", ["nbexact", "nbgrader"])
def test_a_notebook_left_out_of_a_resubmission_is_no_final_zero(plain, grader):
    plain.configure("import nbexact; nbexact.configure(c)")
    plain.grade()
    (plain.root / "submitted/a/ps/second.ipynb").unlink()
    plain.write("submitted/a/ps/timestamp.txt", "2026-01-01 11:00:00 UTC")
    plain.grade(status=1) if grader == "nbexact" else plain.nbgrader("autograde", "ps")
    assert plain.exported() == {"a": ("open", 4)}
    assert (plain.root / "autograded/a/ps/second.ipynb").exists()


def test_marks_from_nbgrader_alone_are_final_while_its_notebooks_show_that_nothing_changed(plain):
    plain.nbgrader("autograde", "ps")
    assert plain.exported() == {"a": ("graded", 4)}
    edited = plain.copy(plain.root.with_name("edited"))
    edited.hand_in("ps", "a", {"work": "x = 2"})
    plain.source("ps", [answer("work"), asserts("test", "assert x == 2", 2)])
    plain.nbgrader("generate_assignment", "ps", "--force")
    assert plain.exported() == edited.exported() == {"a": ("outdated", 4)}


def test_an_extension_given_beforehand_is_no_zero(course):
    with course.gradebook() as gradebook:
        gradebook.add_student("c")
        gradebook.add_submission("ps", "c")
    assert course.exported()["c"] == ("no submission", None)
    course.submit("c")
    assert course.exported()["c"] == ("not graded", None)


PLUGIN = """
import json, pathlib
from nbgrader.exchange import ExchangeError
from nbgrader.exchange.abc import ExchangeReleaseFeedback

class Send(ExchangeReleaseFeedback):
    '''Like ngshare's: it needs no secret, and logs a failure in place of raising it.'''
    def start(self):
        student = self.coursedir.student_id
        try:
            if student == "b":
                raise ExchangeError("the service is down")
            pathlib.Path(self.coursedir.root, f"sent-{student}").touch()
        except ExchangeError:
            self.log.error("Failed to upload feedback")

c.ExchangeFactory.release_feedback = Send
"""


def test_feedback_goes_through_an_exchange_that_uses_no_secret(course):
    course.configure(PLUGIN)
    for secret in course.root.glob("*/*/ps/submission_secret.txt"):
        secret.unlink()
    course.grade()
    output = course.nbexact("feedback", "ps", "--release", status=1)
    assert "Released through the exchange: 1." in output and "the service is down" in output
    assert [path.name for path in course.root.glob("sent-*")] == ["sent-a"]


def test_in_a_shared_course_the_group_can_replace_all_that_a_grader_wrote(course):
    course.configure("c.CourseDirectory.groupshared = True\nos.umask(0o077)")
    course.submit("c")
    course.grade()
    course.nbexact("feedback", "ps")
    course.nbexact("report", "ps")
    for top in (".nbexact", "verdicts", "autograded", "feedback", "reports"):
        for folder, _, _ in os.walk(course.root / top):
            assert os.stat(folder).st_mode & 0o070 == 0o070, folder  # noqa: PTH116
    assert (course.root / "verdicts/c/ps/verdicts.json").stat().st_mode & 0o060 == 0o060


def test_a_release_that_the_exchange_only_logs_as_failed_is_an_error(course):
    plugin = PLUGIN.replace("ReleaseFeedback", "ReleaseAssignment").replace('student == "b"', "True")
    course.configure(plugin.replace("release_feedback", "release_assignment"))
    output = course.nbexact("release", "ps", status=2)
    assert "the service is down" in output and "Released" not in output


@pytest.mark.parametrize("mishap", ["not released", "an old gradebook restored"])
def test_a_mark_from_a_test_that_has_been_corrected_is_not_final(course, mishap):
    backup = (course.root / "gradebook.db").read_bytes()
    if mishap == "not released":
        course.set(x=0)
    else:
        course.release(x=0)
        course.write("gradebook.db", backup)
    course.grade()
    assert course.exported(status=1) == STALE
    assert "are not those in" in course.said and "Run `nbexact release ps`" in course.said
    course.nbexact("release", "ps")
    course.grade()
    assert course.exported() == {"a": ("graded", 1), "b": ("graded", 3)}


def test_export_warns_of_a_manual_mark_above_the_points(course):
    course.mark_by_hand("b", "test", 20)
    assert course.exported()["b"] == ("graded", 21)
    assert "above its cell's points (1): b." in course.said


def test_syntax_of_a_newer_python_is_no_final_zero(course):
    error = {"output_type": "error", "ename": "SyntaxError", "evalue": "", "traceback": []}
    for student, version, outputs in [
        ("new", "3.99.0", []),
        ("saw", "3.99.0", [error]),
        ("old", "3.9.2", []),
    ]:
        notebook = course.released("ps", {"twice-double-answer": "double = 2 * n", "work": "x <=> 1"})
        notebook.metadata.language_info = {"name": "python", "version": version}
        cell_of(notebook, "work").outputs = outputs
        course.hand_in("ps", student, notebook)
    course.grade()
    assert course.exported() == FINAL | {"new": ("open", 1), "saw": ("graded", 1), "old": ("graded", 1)}


def test_what_the_grader_lacks_or_passed_over_is_no_final_zero(course, tmp_path, monkeypatch):
    (tmp_path / "installed").mkdir()
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "installed"))
    right = {"twice-double-answer": "double = 2 * n", "work": "x = 1"}
    for student, cells in {
        "part": {"twice-double-answer": "import rare_library\nk = 2\ndouble = k * n", "work": "x = 0"},
        "test": {"work": "%load_ext rare_library\nx = 1"},
        "harmless": {"work": "x = 1\nimport rare_library"},
    }.items():
        course.hand_in("ps", student, right | cells)
    course.hand_in("ps", "copy", {})
    course.hand_in("ps", "copy", right, "ps-Copy1.ipynb")
    course.hand_in("ps", "backup", right)
    course.hand_in("ps", "backup", {"work": "x = 0"}, "old.ipynb")
    output = course.grade()
    assert "No module named 'rare_library'" in output and "copy: ps-Copy1.ipynb holds answers" in output
    assert course.grades("ps")["part"] == {"twice-double": (0, True), "test": (0, False)}
    waiting = {"part": ("open", 0), "test": ("open", 1), "copy": ("open", 0)}
    assert course.exported() == FINAL | waiting | dict.fromkeys(["harmless", "backup"], ("graded", 3))

    (tmp_path / "installed/rare_library.py").write_text("def load_ipython_extension(shell): pass")
    assert course.exported()["test"] == ("outdated", 1)
    course.grade()
    assert course.exported().items() >= {"part": ("graded", 1), "test": ("graded", 3)}.items()
