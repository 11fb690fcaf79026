import re
import subprocess
import sys

import pytest
from courses import TestCourse

from nbexact._runner.host_check import check_host


@pytest.fixture
def course(tmp_path):
    return TestCourse(tmp_path)


def test_help_imports_neither_nbgrader_nor_sympy():
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "nbexact", "--help"], capture_output=True, text=True
    )
    imported = {line.rpartition("|")[2].strip().partition(".")[0] for line in done.stderr.splitlines()}
    assert "click" in imported
    assert not imported & {"nbgrader", "sympy", "numpy", "nbformat"}
    assert "grade" in done.stdout


def test_the_demo_runs_in_french_and_replaces_only_itself(course, small_pools):
    """In a new process, so that each command of the cycle has to import what it needs."""
    output = course.nbexact("demo", "tried", "--students", 9, "--lang", "fr", new_process=True)
    demo = TestCourse(course.root / "tried", plain=True)
    totals = demo.totals("optimisation")
    assert totals["s001"] == 16
    assert len(totals) == 8
    copier = demo.verdicts("optimisation", "s004")["notebooks"][0]["exercises"]
    assert "follow_through" not in {part["outcome"] for exercise in copier for part in exercise["parts"]}
    assert re.search("s004.*: Right answers, of the .* on the numbers of", output) and "16/16" in output
    command, student, teacher = output.splitlines()[-3:]
    assert "cd tried && nbexact serve normal_equations" in command
    links = (demo.root / "links.csv").read_text()
    assert f"s002,{student.split()[-1]}" in links and f"teacher,{teacher.split()[-1]}" in links
    assert 'lang="fr"' in (demo.root / "feedback/s002/optimisation/optimisation.html").read_text()
    assert (demo.root / "reports/optimisation.html").exists()
    assert len(list(demo.root.glob("exchange/tried/feedback/*.html"))) == 8
    assert "not an earlier demo" in course.nbexact("demo", "exercises", status=2)


def test_a_new_exercise_passes_check_and_previews(course):
    course.nbexact("new", "parabola")
    said = course.nbexact("check", "exercises/parabola.py")
    assert "ok      parabola: 20 variants" in said and "Answers that ignore the data earn about" in said
    assert "already exists" in course.nbexact("new", "parabola", status=2)
    course.nbexact("preview", "parabola")
    assert "<math" in (course.root / "previews/parabola.html").read_text()
    path = course.root / "solutions/parabola.py"
    path.write_text(path.read_text().replace("def best(a, b)", "def best(a, bb)"))
    output = course.nbexact("check", "parabola", "ridge_conditioning", status=1)
    assert "solutions/parabola.py, line 4" in output and "Did you mean b?" in output
    assert "ok      ridge_conditioning" in output
    assert "ridge_conditioning" in course.nbexact("list", status=1)


def test_init_in_an_existing_course_overwrites_nothing(tmp_path):
    course = TestCourse(tmp_path, plain=True)
    mine = course.write("exercises/adam.py", "# mine")
    config = (tmp_path / "nbgrader_config.py").read_text()
    assert "nbexact.configure(c)" in course.nbexact("init", ".")
    assert (mine.read_text(), (tmp_path / "nbgrader_config.py").read_text()) == ("# mine", config)
    assert "NO  nbgrader's own commands" in course.nbexact("doctor", status=2)


def test_init_with_a_shared_exchange_makes_it_and_closes_the_course(course):
    course.nbexact("init", "shared", "--exchange", "for-all")
    modes = [(course.root / name).stat().st_mode & 0o7777 for name in ("shared", "for-all")]
    assert modes == [0o700, 0o1777]


def test_doctor_passes_a_new_course(course):
    confined = all(finding.holds for finding in check_host())
    host, _, findings = course.nbexact("doctor", status=0 if confined else 1).partition("The course in")
    assert ("NO " not in host) == confined
    assert "ok  nbgrader's own commands" in findings
    assert {line.split()[0] for line in findings.splitlines()[1:]} == {"ok"}


@pytest.mark.parametrize(
    ("config", "arguments", "message"),
    [
        ("", ["release", "optimization"], "Did you mean optimisation?"),
        ("", ["grade", "optimisation"], "no submission"),
        ("", ["report", "optimisation"], "nbexact release optimisation"),
        ("c.Nbexact.langage = 'fr'", ["list"], "c.Nbexact.langage is no setting"),
        ("c.Nbexact.language = 'de'", ["list"], "'de'"),
    ],
)
def test_a_wrong_call_is_one_message(course, config, arguments, message):
    course.configure(config)
    output = course.nbexact(*arguments, status=2)
    assert message in output
    assert output.count("\n") == 1
