"""A course that is linked to a stand-in. A test that uses these fixtures says which, as `kind`."""

import json
import shutil
from contextlib import closing

import pytest
from click.testing import CliRunner
from grading.terms import Term
from lms.sites import DUE, HOUR, TOKEN

from nbexact._cli import commands
from nbexact._lms.sync import connection

#: The test passes only for code that finds the token nowhere.
SEARCH = f"""
import os
seen = repr(os.environ).encode()
for path in ["/proc/self/environ", f"/proc/{{os.getppid()}}/environ"]:
    try:
        seen += open(path, "rb").read()
    except OSError:
        pass
x = int({TOKEN[:8]!r}.encode() not in seen)
"""


class Synced(Term):
    def link(self, site):
        self.site = site
        self.configure(f"c.Nbexact.lms_course = '{site.url}{site.path}'")
        return self

    def work(self, factor=2, code="x = 1"):
        answers = {"twice-double-answer": f"double = {factor} * n", "work": code}
        return {"ps.ipynb": json.dumps(self.released("ps", answers)).encode()}

    def id(self, login):
        return login + self.site.domain

    def run_here(self, *arguments, status=0, token=TOKEN, answer=""):
        """In this process, for commands that run no notebook."""
        with pytest.MonkeyPatch.context() as patch:
            patch.chdir(self.root)
            patch.setattr(connection, "WAITS", (0, 0))
            environment = {"NBEXACT_LMS_TOKEN": token}
            done = CliRunner().invoke(commands, arguments, answer, environment, catch_exceptions=False)
        assert done.exit_code == status, done.output
        assert TOKEN[-6:] not in done.output
        return done.output

    def pull(self, **options):
        return self.run_here("pull", "ps", **options)

    def push(self, *arguments, **options):
        return self.run_here("push", "ps", "--yes", *arguments, **options)

    def cycle(self, *arguments, status=0):
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("NBEXACT_LMS_TOKEN", TOKEN)
            return self.nbexact("cycle", "ps", "--jobs", 1, *arguments, status=status)

    def give_extra_credit(self, login, points):
        with self.gradebook() as gradebook:
            gradebook.find_grade("test", "ps", "ps", self.id(login)).extra_credit = points
            gradebook.db.commit()
        self.nbexact("feedback", "ps")

    def handed_in(self, login):
        folder = self.root / "submitted" / self.id(login) / "ps"
        return {str(p.relative_to(folder)): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


@pytest.fixture(scope="session")
def unlinked(tmp_path_factory):
    course = Synced.released_in(tmp_path_factory.mktemp("sync") / "course")
    # A late submission loses a point for each hour begun.
    course.configure(
        "from nbgrader.plugins import BasePlugin\n"
        "class Hourly(BasePlugin):\n"
        "    def late_submission_penalty(self, student, score, seconds):\n"
        "        return -(-seconds // 3600)\n"
        "c.AssignLatePenalties.plugin_class = Hourly"
    )
    return course


@pytest.fixture
def new(unlinked, kind, tmp_path):
    with closing(kind()) as site:
        yield unlinked.copy(tmp_path / "course").link(site)


@pytest.fixture(scope="module")
def cycled(unlinked, kind, tmp_path_factory):
    with closing(kind()) as site:
        course = unlinked.copy(tmp_path_factory.mktemp("cycled") / "course").link(site)
        site.add("ann", files=course.work(code=SEARCH), attempt=2)
        site.add("bob", files=course.work(factor=7))
        site.add("cy", files=course.work(), extension=DUE + 48 * HOUR, time=DUE + 49 * HOUR)
        site.add("di", files={"ps.pdf": b"%PDF-1.4"})
        site.add("ed")
        course.said = course.cycle(status=1)
        yield course


@pytest.fixture
def graded(cycled, tmp_path):
    """The course, and the site's students, as the cycle left them."""
    site, saved = cycled.site, shutil.copytree(cycled.root, tmp_path / "saved")
    with site.restored():
        yield cycled
    shutil.rmtree(cycled.root)
    saved.rename(cycled.root)
