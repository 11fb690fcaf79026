"""pull and push: what is particular to Canvas."""

import pytest
from lms.canvas_site import Canvas

pytestmark = pytest.mark.parametrize("kind", [Canvas], scope="module")


def test_canvas_has_its_own_rules_for_marks(graded):
    site, ann = graded.site, graded.site.students["ann"]
    graded.give_extra_credit("bob", 2.5)
    site.late_policy, ann.excused = True, True
    output = graded.push()
    assert "excused in the LMS (1): ann" in output and "penalty to nbgrader's (1): cy" in output
    assert site.marks == {"bob": 30}


def test_anonymous_marking(new):
    new.site.settings["anonymize_students"] = True
    new.site.add("ann", files={"ps.ipynb": b"one"})
    assert "graded anonymously" in new.pull(status=2)
