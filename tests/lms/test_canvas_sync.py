"""pull and push: what is particular to Canvas."""

import pytest
from lms.canvas_site import Canvas
from lms.downloads import zipped
from lms.sites import DUE, HOUR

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


@pytest.mark.parametrize("commented_since", [False, True])
def test_a_change_of_group_gives_nobody_another_groups_mark(new, commented_since):
    site = new.site
    site.settings["group_category_id"] = 4
    site.add("ann", group=1, files=new.work(code="x = 0"))
    site.add("bob", group=1)
    site.add("cy", group=2, files=new.work(), time=DUE - 2 * HOUR)
    site.move("bob", 2)
    if commented_since:
        site.record(site.students["bob"]).group = 2
    output = new.cycle("--release")
    assert site.marks == {"ann": 6.67}
    assert "has changed since the hand-in" in output and "for the reason above (2): bob, cy" in output
    site.settings["grade_group_students_individually"] = True
    new.push()
    assert site.marks == {"ann": 6.67, "bob": 6.67, "cy": 20}
    assert "To send: 0." in new.push()


def test_a_member_who_joined_late_gets_the_mark_and_the_page(new):
    site = new.site
    site.settings["group_category_id"] = 4
    site.add("ann", group=1, files=new.work(), attempt=3)
    bob = site.add("bob")
    site.move("bob", 1)
    new.cycle("--release")
    assert site.marks == {"ann": 20, "bob": 20}
    assert [(list(files), attempt) for _, files, attempt in bob.comments] == [(["ps.html"], 1)]
    assert "To send: 0." in new.push()


def test_a_hidden_mark_is_not_revealed_and_a_posted_one_is_not_called_hidden(graded):
    site = graded.site
    graded.push()
    ann, bob = (site.record(site.students[name]) for name in ("ann", "bob"))
    before, ann.posted = site.marks, False
    graded.give_extra_credit("ann", 1)
    assert "would reveal it (1): ann" in graded.push()
    assert site.marks == before and not ann.posted
    site.settings["post_manually"] = True
    graded.give_extra_credit("bob", 1)
    output = graded.push()
    assert site.marks["ann"] > before["ann"] and not ann.posted and bob.posted
    assert "see the change at once (1): bob" in output and "until you release it in Canvas (1): ann" in output


@pytest.mark.parametrize(
    ("setting", "cause"),
    [({"published": False}, "not published"), ({"moderated_grading": True}, "moderated")],
)
def test_an_assignment_that_takes_no_marks_yet_says_why(graded, setting, cause):
    graded.site.settings |= setting
    output = graded.push(status=2)
    assert cause in output and "token" not in output and not graded.site.marks
    graded.site.settings["published"] = graded.site.grades_published = True
    graded.push()
    assert graded.site.marks["ann"] == 20


def test_a_closed_grading_period_holds_back_only_its_students(graded):
    graded.site.record(graded.site.students["ann"]).in_closed_period = True
    assert "grading period is closed (1): ann" in graded.push()
    assert list(graded.site.marks) == ["bob", "cy"]


def test_a_file_that_canvas_renamed_gets_its_name_back(new):
    ann = new.site.add("ann", files={"my utils.py": b"a", "data.csv": b"b", "part-1.csv": b"c"})
    again = {"my utils.py": "my utils-1.py", "data.csv": "data-0b6f3c1e-52a4-4d0e-9a57-7d1f0c2be914.csv"}
    new.site.record(ann).renamed = again
    new.pull()
    assert ann.files.items() <= new.handed_in("ann").items() and len(new.handed_in("ann")) == 4


def test_lateness_that_a_teacher_set_counts_and_can_be_taken_back(new):
    site = new.site
    ann, bob = (
        site.add(name, files=new.work(), time=DUE + n * HOUR) for name, n in [("ann", 3), ("bob", -1)]
    )
    new.cycle("--release")
    assert site.marks == {"ann": 0, "bob": 20}
    site.record(ann).seconds_late, site.record(bob).seconds_late = HOUR, 2 * HOUR
    new.cycle("--release")
    assert site.marks == {"ann": 13.33, "bob": 6.67}
    site.record(bob).seconds_late = None
    new.cycle("--release")
    assert site.marks["bob"] == 20


def test_a_pull_settles_the_lateness_that_a_download_left_open(new):
    ann = new.site.add("ann", files=new.work())
    new.write("roster.csv", f"Student,ID,SIS Login ID,Section\nAnn,{ann.number},ann,A\n")
    new.write("download.zip", zipped({f"ann_LATE_{ann.number}_1_ps.ipynb": ann.files["ps.ipynb"]}))
    new.run_here("import", "ps", "download.zip", "--roster", "roster.csv")
    new.cycle("--release")
    assert new.site.marks == {"ann": 20}
