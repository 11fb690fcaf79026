"""Each setting of nbgrader's `Execute` is followed, changes no score, or is refused by name."""

import pytest
from courses import TestCourse, answer, asserts, cell_of
from nbformat.v4 import new_code_cell, new_notebook, new_output
from nbgrader.converters import Autograde
from nbgrader.preprocessors import Execute, SaveAutoGrades
from traitlets.config import Config

from nbexact._errors import CourseError
from nbexact._notebooks.nbgrader.stages import Stages

HOOKS = [name for name in Execute.class_trait_names(config=True) if name.startswith("on_")]
REFUSED = dict.fromkeys(HOOKS, print) | {
    "enabled": False,
    "timeout_func": lambda cell: 100,
    "extra_arguments": ["--InteractiveShellApp.exec_lines=import numpy"],
    "startup_timeout": 600,
}


def stages(**config):
    return Stages(Autograde(config=Config(config)))


@pytest.mark.parametrize("section", ["Execute", "ExecutePreprocessor"])
@pytest.mark.parametrize("name", REFUSED)
def test_a_setting_that_cannot_be_followed_is_named(section, name):
    with pytest.raises(CourseError, match=rf"Execute\.{name}\."):
        stages(**{section: {name: REFUSED[name]}})


def test_a_subclass_cannot_leave_tests_unrun():
    class Lazy(Execute):
        def preprocess(self, nb, resources=None, km=None):
            return nb, resources

    class Watching(Execute):
        def on_cell_executed(self, **_):
            pass

    lazy = stages(Autograde={"autograde_preprocessors": [Lazy, SaveAutoGrades]})
    with pytest.raises(CourseError, match=r"Lazy .* did not run the notebook"):
        lazy.execute(new_notebook(cells=[asserts("q", "assert False")]), {}, print)
    with pytest.raises(CourseError, match=r"Watching.* runs cells itself"):
        stages(Autograde={"autograde_preprocessors": [Watching, SaveAutoGrades]})


def test_saved_outputs_earn_nothing_and_the_courses_own_tag_skips_a_cell(tmp_path):
    course = TestCourse(tmp_path, "c.Execute.skip_cells_with_tag = 'slow'\nc.Execute.startup_timeout = 90")
    course.configure("c.Execute.iopub_timeout = 20\nc.Execute.record_timing = False")
    course.source("ps", [answer("a"), asserts("q", "assert x == 1")])
    course.nbexact("release", "ps")
    failed = course.released("ps", {"a": "x = 0"})
    cell_of(failed, "q").outputs = [new_output("error", ename="AssertionError", evalue="", traceback=[])]
    course.hand_in("ps", "failed", failed)
    for tag in ("slow", "skip-execution"):
        notebook = course.released("ps", {"a": "x = 1"})
        notebook.cells.insert(1, new_code_cell("x = 0", metadata={"tags": [tag]}))
        course.hand_in("ps", tag, notebook)

    said = course.nbgrader("autograde", "ps", "--no-execute", status=1)
    assert "Execute.enabled" in said and "Traceback" not in said
    assert course.totals("ps") == {}
    course.nbexact("grade", "ps")
    assert course.totals("ps") == {"failed": 0, "slow": 1, "skip-execution": 0}
    course.configure("c.Execute.enabled = False")
    assert "Execute.enabled" in course.nbexact("grade", "ps", "--force", status=2)
    assert course.totals("ps")["failed"] == 0
