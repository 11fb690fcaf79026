"""A real Jupyter server's authorizer decides who may read the desk, and who may decide at it."""

from urllib.error import HTTPError
from urllib.request import Request, urlopen

from courses import TestCourse, answer, asserts
from desks import serving

AUTHORIZER = """
from pathlib import Path
from jupyter_server.auth import Authorizer

class Listed(Authorizer):
    def is_authorized(self, handler, user, action, resource):
        return f"{action}:{resource}" in (Path.home() / "rights").read_text().split()

c.ServerApp.authorizer_class = Listed
"""


def status(address, data=None):
    try:
        with urlopen(Request(address, data), timeout=60) as reply:
            return reply.status
    except HTTPError as refusal:
        with refusal:
            return refusal.code


def test_reading_and_deciding_each_take_their_right(tmp_path):
    course = TestCourse(tmp_path / "course")
    course.source("ps", [answer("work", "x = 1"), asserts("test", "assert x == 1")])
    course.nbexact("release", "ps")
    course.hand_in("ps", "ada", {"work": "x = 1"})
    home = tmp_path / "home"
    (home / ".jupyter").mkdir(parents=True)
    (home / ".jupyter/jupyter_server_config.py").write_text(AUTHORIZER)
    with serving(course, home) as address:
        (home / "rights").write_text("")
        assert (status(address), status(address, b"")) == (403, 403)
        (home / "rights").write_text("read:contents")
        assert (status(address), status(address, b"")) == (200, 403)
        assert course.totals("ps") == {}
        (home / "rights").write_text("read:contents write:contents")
        status(address, b"")
        assert course.totals("ps") == {"ada": 1}
