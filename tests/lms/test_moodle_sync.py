"""pull and push: what is particular to Moodle."""

import pytest
from lms.moodle_site import Moodle
from lms.sites import DUE, HOUR

pytestmark = pytest.mark.parametrize("kind", [Moodle], scope="module")


def test_a_draft_waits_for_its_due_date(graded):
    bob = graded.site.students["bob"]
    bob.draft, bob.extension = True, DUE + 10**6 * HOUR
    graded.pull()
    graded.push()
    assert "bob" not in graded.site.marks


def test_moodle_has_its_own_rules_for_marks(graded):
    site, ann = graded.site, graded.site.students["ann"]
    graded.give_extra_credit("bob", 2.5)
    site.settings["markingworkflow"], ann.workflow = 1, "inreview"
    ann.comments = [("<p>See me.</p>", {"scan.pdf": b"%PDF"}, 1)]
    output = graded.push()
    assert "no mark above the maximum (1)" in output and "until you release it" in output
    ((text, files, _),) = ann.comments
    assert text.startswith("<p>See me.</p><p>Points") and files.keys() == {"scan.pdf", "ps.html"}
    assert (ann.workflow, site.marks) == ("inreview", {"ann": 20, "cy": 13.33})
    site.feedback, site.maximum = [], 30
    assert "tick Feedback files" in graded.push()
    site.maximum = -2
    assert "takes no points" in graded.push(status=2)


def test_anonymous_marking(new):
    new.site.settings["blindmarking"] = 1
    new.site.add("ann", files={"ps.ipynb": b"one"})
    assert "anonymous in Moodle, but not here" in new.pull() and new.handed_in("ann")
