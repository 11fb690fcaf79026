from datetime import datetime

import pytest
from click.testing import CliRunner
from courses import TestCourse, answer, asserts, essay
from lms.downloads import CANVAS, zipped
from lms.synced import cycled, graded, new, unlinked  # noqa: F401

from nbexact._cli import commands


class LmsCourse(TestCourse):
    """Runs commands in this process, where SQLAlchemy keeps the queries that it has compiled."""

    def nbexact(self, *arguments, status=0):
        with pytest.MonkeyPatch.context() as patch:
            patch.chdir(self.root)
            done = CliRunner().invoke(commands, list(map(str, arguments)), catch_exceptions=False)
        assert done.exit_code == status, done.output
        return done.output

    def take(self, files, roster=CANVAS, status=0, day=1, assignment="ps1"):
        self.write("roster.csv", roster)
        self.write("download.zip", files if isinstance(files, bytes) else zipped(files, day))
        return self.nbexact("import", assignment, "download.zip", "--roster", "roster.csv", status=status)

    def files(self, folder):
        top = self.root / folder
        return {str(p.relative_to(top)): p.read_bytes() for p in top.rglob("*") if p.is_file()}


@pytest.fixture(scope="session")
def released_ps1(tmp_path_factory):
    """A plain nbgrader course: 2 + 3 points of tests and 3 of essay, due at midnight in Paris."""
    course = LmsCourse(tmp_path_factory.mktemp("lms") / "course", plain=True)
    tests = [asserts("one", "assert x > 0", 2), asserts("two", "assert x > 1", 3)]
    course.source("ps1", [answer("x", "x = 2"), *tests, essay("why", 3)])
    course.write("source/ps1/data.csv", "1,2\n")
    course.nbgrader("generate_assignment", "ps1")
    with course.gradebook() as gradebook:
        gradebook.update_or_create_assignment("ps1", duedate=datetime(2026, 2, 2, 22, 59))
    return course


@pytest.fixture
def course(released_ps1, tmp_path):
    return released_ps1.copy(tmp_path / "course")


@pytest.fixture
def our_course(tmp_path):
    return LmsCourse(tmp_path / "course", pool_size=8)
