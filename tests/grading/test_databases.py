"""A term's cycle on each database that `db_url` may name. `.ci/postgres` starts the server."""

import csv
from concurrent.futures import ThreadPoolExecutor

from courses import TestCourse, answer, asserts, essay
from databases import url  # noqa: F401
from grading.terms import KILLING
from review.test_deciding import Marking

#: Two graders each wait here for the other, so that both have found the students to be new.
TOGETHER = """
import time

def meet(assignment, student, notebooks):
    pathlib.Path(f"{assignment}.ready").touch()
    for _ in range(3000):
        if len(list(pathlib.Path().glob("*.ready"))) == 2:
            break
        time.sleep(0.02)

c.Autograde.pre_convert_hook = meet
c.Nbexact.late_percent_per_day = 25
"""


def test_a_terms_cycle_with_two_assignments_graded_at_once(tmp_path, url):  # noqa: F811
    course = TestCourse(tmp_path / "course", f"{KILLING}{TOGETHER}c.CourseDirectory.db_url = {url!r}")
    for name in ("ps", "two"):
        course.source(name, [answer("work"), asserts("test", "assert x == 1", 4), essay("why", 4)])
        course.nbexact("release", name, "--due", "2026-01-02 00:00 UTC")
        course.hand_in(name, "ada", {"work": "x = 1", "why": "Because."})
        course.hand_in(name, "bob", {"work": "x = 2"})
        course.hand_in(name, "zoé", {"work": "x = 1"}, timestamp="2026-01-03 10:00:00 UTC")
    with ThreadPoolExecutor(2) as threads:
        said = threads.map(lambda name: course.nbexact("grade", name, "--jobs", 1), ["ps", "two"])
        assert all("Graded 3." in each for each in said)

    def exported():
        course.nbexact("export", "ps", "two", "--format", "csv", "-o", "term.csv")
        rows = csv.DictReader((course.root / "term.csv").read_text("utf-8-sig").splitlines())
        return {row["student_id"]: (row["status"], float(row["ps"]), float(row["two"])) for row in rows}

    assert exported() == {"ada": ("open", 4, 4), "bob": ("graded", 0, 0), "zoé": ("graded", 2, 2)}
    marking = Marking(course)
    marking.undo(marking.write("ada", points=1, comment="Thin."))
    marking.write("ada", points=3, comment="Très bien ✓")
    with marking.course.gradebook("ps") as gradebook:
        gradebook.find_grade("test", "ps", "ps", "bob").manual_score = 1.5
        gradebook.db.commit()
    course.nbexact("adjust", "two", "--drop", "why")
    course.nbexact("extend", "ps", "zoé", "--until", "2026-01-03 00:00 UTC")
    course.hand_in("two", "ada", {"work": "x = 2"}, timestamp="2026-01-02 10:00:00 UTC")
    course.write("kill", "1")
    course.nbexact("grade", "two", "--jobs", 1, status=-9)
    course.nbexact("grade", "two", "--jobs", 1)
    assert exported() == {"ada": ("graded", 7, 8), "bob": ("graded", 1.5, 0), "zoé": ("graded", 3, 4)}

    course.nbexact("feedback", "ps")
    assert "Très bien ✓" in (course.root / "feedback/ada/ps/ps.html").read_text()
    course.nbexact("report", "ps")
    course.nbgrader("export")
    rows = csv.DictReader((course.root / "grades.csv").read_text().splitlines())
    assert sorted(float(row["score"]) for row in rows) == [0, 1.5, 3, 4, 7, 8]
    assert not (course.root / "gradebook.db").exists()


def test_a_missing_driver_is_named(tmp_path):
    config = f"c.CourseDirectory.db_url = 'postgresql+psycopg:///marks?host={tmp_path}'"
    course = TestCourse(tmp_path, f"import sys\nsys.modules['psycopg'] = None\n{config}")
    course.source("ps", [answer("work"), asserts("test", "assert x == 1")])
    assert "psycopg" in course.nbexact("release", "ps", status=2)
    assert "`postgres` extra" in course.nbexact("adjust", "ps", status=2)
