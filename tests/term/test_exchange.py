"""A shared exchange: what `doctor` says of it, and what one odd submission does to the others."""

import re
import subprocess
import tempfile
from pathlib import Path

import pytest
from courses import TestCourse
from nbgrader.exchange import ExchangeFactory
from nbgrader.utils import notebook_hash

from nbexact._notebooks.nbgrader.course import Course
from nbexact._notebooks.nbgrader.exchange import exchange
from nbexact._setup.doctor import examine_course


@pytest.fixture
def course():
    # Not pytest's folder, which other users cannot enter.
    with tempfile.TemporaryDirectory(dir="/tmp") as name:
        Path(name).chmod(0o755)
        course = TestCourse(Path(name, "a course"), f"c.Exchange.root = '{name}/exchange'")
        course.root.chmod(0o750)
        course.exchange = Path(name, "exchange")
        yield course


def advice(course):
    findings = examine_course(Course.open(course.root))
    return [re.search("`(.*)`", finding.detail)[1] for finding in findings if not finding.holds]


def test_doctors_advice_makes_a_shared_exchange_safe(course):
    for command in advice(course):
        subprocess.run(command, shell=True, check=True)
    assert advice(course) == []
    assert course.exchange.stat().st_mode & 0o7777 == 0o1777
    assert course.root.stat().st_mode & 0o777 == 0o700

    course.exchange.chmod(0o777)
    assert advice(course) == [f"chmod 1777 {course.exchange}"]


def test_a_misnamed_folder_does_not_stop_the_collection(course):
    for name in ("s001+week1+2026-01-01 10:00:00.000000 UTC+abc", "s001+week1+final"):
        (course.exchange / "a-course/inbound" / name).mkdir(parents=True)
    (problem,) = exchange(Course.open(course.root), "collect", "week1").problems
    assert "s001+week1+final" in problem
    assert [path.name for path in (course.root / "submitted").iterdir()] == ["s001"]


def test_feedback_is_released_past_a_submission_from_outside_the_exchange(course):
    course.exchange.mkdir()
    for student in ("s001", "s002", "s003"):
        course.write(f"feedback/{student}/week1/week1.html", f"for {student}").chmod(0o600)
        course.write(f"feedback/{student}/week1/timestamp.txt", "2026-01-01 10:00:00.000000 UTC")
    course.write("feedback/s002/week1/submission_secret.txt", "secret")
    exchange(Course.open(course.root), "release_feedback", "week1")
    (page,) = (course.exchange / "a-course/feedback").iterdir()
    assert (page.stem, page.read_text()) == (notebook_hash(secret="secret", notebook_id="week1"), "for s002")
    assert page.stat().st_mode & 0o777 == 0o644


def test_collecting_loses_no_work_that_came_another_way(course):
    for student in ("dated", "undated"):
        sent = course.exchange / "a-course/inbound" / f"{student}+optimisation+2026-01-02 10:00:00 UTC+abc"
        sent.mkdir(parents=True)
        (sent / "timestamp.txt").write_text("2026-01-02 10:00:00 UTC")
        course.write(f"submitted/{student}/optimisation/emailed.ipynb", "only here")
    course.write("submitted/dated/optimisation/timestamp.txt", "2026-01-01 10:00:00 UTC")
    said = course.nbexact("collect", "optimisation", status=1)
    assert "undated was not collected" in said
    assert (course.root / "submitted/undated/optimisation/emailed.ipynb").exists()
    assert Path(re.search("is now in (.*)[.]", said)[1], "emailed.ipynb").read_text() == "only here"
    assert "01-02" in (course.root / "submitted/dated/optimisation/timestamp.txt").read_text()


def test_a_new_course_is_closed_to_other_users(course):
    course.nbexact("init", "next year")
    assert (course.root / "next year").stat().st_mode & 0o777 == 0o700


@pytest.mark.parametrize(
    ("line", "collector"),
    [
        ("", "nbexact._notebooks.nbgrader.exchange"),
        ("import nbexact; nbexact.configure(c)", "nbexact._notebooks.nbgrader.exchange"),
        (
            "c.ExchangeFactory.collect = 'nbgrader.exchange.abc.ExchangeCollect'",
            "nbgrader.exchange.abc.collect",
        ),
    ],
)
def test_an_exchange_set_for_the_whole_site_is_guarded_unless_it_is_a_plugin(
    course, monkeypatch, line, collector
):
    site = course.write("site/nbgrader_config.py", f"c.Exchange.root = '{course.exchange}'\n{line}")
    monkeypatch.setenv("JUPYTER_CONFIG_DIR", str(site.parent))
    course.write("nbgrader_config.py", "import nbexact\nnbexact.configure(c)")
    assert ExchangeFactory(parent=Course.open(course.root).parent).collect.__module__ == collector
