"""A student who copies or splits a cell in JupyterLab, and follows the check's advice, can validate again."""

import os
import re

import nbformat
import pytest
from browser import chromium  # noqa: F401
from courses import KERNEL, TestCourse, exercise
from playwright.sync_api import expect
from r_kernel import KERNEL as R_KERNEL
from r_kernel import needs_r
from term.jupyter_lab import Lab, serving

EXERCISE = """
from nbexact import Exercise, Number
exercise = Exercise(lambda rng: dict(n=4), en="Statement")
exercise.ask("double", Number(), en="Double n.")
"""


@pytest.fixture(params=[KERNEL, pytest.param(R_KERNEL, marks=needs_r)], ids=["python", "r"])
def opened(request, chromium, tmp_path):  # noqa: F811
    course = TestCourse(tmp_path / "course")
    course.write("exercises/twice.py", EXERCISE)
    course.write("solutions/twice.py", "def double(n):\n    return 2 * n\n")
    course.source("ps", [exercise("twice")], kernel=request.param)
    course.nbexact("release", "ps")
    (tmp_path / "student").mkdir()
    path = tmp_path / "student/ps.ipynb"
    nbformat.write(course.released("ps"), path)
    with serving(path.parent, tmp_path / "home") as address:
        lab = Lab(chromium, address(), os.environ.get("SCREENSHOTS"))
        lab.page.locator(".jp-DirListing-item", has_text="ps.ipynb").dblclick()
        yield course, lab, path
        lab.page.context.close()


def select(lab, position, *modifiers):
    lab.tab.locator(".jp-Cell").nth(position - 1).locator(".jp-InputPrompt").click(modifiers=modifiers)


def write(lab, position, text):
    lab.tab.locator(".jp-Cell").nth(position - 1).locator(".cm-content").click()
    lab.page.keyboard.press("ControlOrMeta+a")
    lab.page.keyboard.insert_text(text)


def check(lab):
    """What the check cell says, once the notebook is saved and run."""
    lab.command("docmanager:save")
    lab.run_all()
    output = lab.cell('"double"').locator(".jp-OutputArea")
    expect(output).to_contain_text("reads as: 8")
    return output.inner_text()


def test_following_the_advice_lets_validate_run(opened):
    course, lab, path = opened
    answer = [cell.id for cell in course.released("ps").cells].index("twice-double-answer") + 1

    select(lab, answer)
    lab.command("notebook:duplicate-below")
    write(lab, answer + 1, "double = 2 * n")
    advice = check(lab)
    lab.picture("copied")
    assert "Duplicate grade id" in course.nbgrader("validate", path, status=1)
    copy, original = map(int, re.search(r"cell (\d+) from .* is a copy of cell (\d+)", advice).groups())
    write(lab, original, "double = 2 * n")
    select(lab, copy)
    lab.menu("Edit", "Delete Cell")
    assert "⚠" not in check(lab)

    write(lab, answer, "half = n\ndouble = 2 * half")
    lab.page.keyboard.press("Home")
    lab.menu("Edit", "Split Cell")
    advice = check(lab)
    lab.picture("split")
    first, second = map(int, re.search(r"cell (\d+) from .* and cell (\d+) .* are pieces", advice).groups())
    select(lab, first)
    select(lab, second, "Shift")
    lab.menu(*re.search(r"choose (\w+) > ([\w ]+),", advice).groups())
    assert "⚠" not in check(lab)
    assert "Success!" in course.nbgrader("validate", path)
