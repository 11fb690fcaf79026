"""Typed code that cannot be taken is refused, with a reason."""

import asyncio
from contextlib import AsyncExitStack
from types import SimpleNamespace

import pytest
from courses import TestCourse

from nbexact._notebooks.nbgrader.course import Course
from nbexact._runner import host_check
from nbexact._web.refusal import Refused
from nbexact._web.site.code_checks import WAITING, CodeChecks


@pytest.fixture
def checks(tmp_path):
    checks = CodeChecks(Course.open(TestCourse(tmp_path / "course").root), workers=2)
    yield checks
    checks.close()


def test_the_queue_is_bounded_and_empties(checks):
    async def crowd():
        async with AsyncExitStack() as stack:
            for number in range(2 + 2 * WAITING):
                await stack.enter_async_context(checks.admitted(f"s{number}"))
            with pytest.raises(Refused, match="queue_full"):
                await stack.enter_async_context(checks.admitted("last"))
        async with checks.admitted("last"):
            return "admitted"

    assert asyncio.run(crowd()) == "admitted"


@pytest.mark.parametrize("cause", ["sandbox is off", "cannot confine"])
def test_the_site_never_runs_code_unconfined(checks, monkeypatch, capsys, cause):
    if cause == "sandbox is off":
        checks._course.settings.sandbox = False
    else:
        monkeypatch.setattr(
            host_check, "check_host", lambda: [host_check.Diagnosis("sandbox", False, "None.")]
        )
    with pytest.raises(Refused, match="cannot_run"):
        asyncio.run(checks.mark(SimpleNamespace(name="hw", release=()), (), None, "ada", {}))
    assert cause in capsys.readouterr().err
