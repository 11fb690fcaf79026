"""pull and push: what is particular to Moodle."""

import json
from datetime import UTC, datetime

import pytest
import requests
from click.testing import CliRunner
from desks import serving
from lms.moodle_site import PASSWORD, Moodle
from lms.sites import DUE, HOUR, TOKEN

from nbexact._book.lateness import extension
from nbexact._cli import commands
from nbexact._notebooks.nbgrader.course import Course
from nbexact._notebooks.nbgrader.gradebook.keeper import read_book

pytestmark = pytest.mark.parametrize("kind", [Moodle], scope="module")
SEE_ME = ("<p>See me.</p>", {"scan.pdf": b"%PDF"}, 1)


def saves(site):
    return sum(request.form.get("wsfunction") == "mod_assign_save_grade" for request in site.requests)


def dates(course):
    """The due date and each extension, in hours after `DUE`."""

    def hours(time):
        return (time.replace(tzinfo=UTC) - datetime.fromtimestamp(DUE, UTC)).total_seconds() / HOUR

    with course.gradebook() as gradebook:
        due = gradebook.find_assignment("ps").duedate
    book = read_book(Course.open(course.root), "ps")
    later = {student: time for student in book.people if (time := extension(book, student))}
    return hours(due), {name.partition("@")[0]: hours(time) for name, time in later.items()}


def notebook_of(student):
    cell = {"cell_type": "code", "source": f"STUDENT_ID = {student!r}", "metadata": {}, "outputs": []}
    return {"ps.ipynb": json.dumps({"nbformat": 4, "metadata": {}, "cells": [cell]}).encode()}


def test_unreleased_feedback_is_not_written_over(graded):
    site, ann, bob = graded.site, graded.site.students["ann"], graded.site.students["bob"]
    site.settings["markingworkflow"], ann.workflow, ann.comments = 1, "inreview", [SEE_ME]
    assert f"until it is released (1): {graded.id('ann')}" in graded.push()
    assert (ann.mark, ann.workflow, ann.comments) == (20, "inreview", [SEE_ME])
    assert "ps.html" in bob.comments[0][1]
    assert "To send: 0." in graded.push()

    ann.workflow = "released"
    graded.push()
    ((text, files, _),) = ann.comments
    assert text.startswith("<p>See me.</p><p>") and files.keys() == {"scan.pdf", "ps.html"}
    assert ann.workflow == "released"


def test_unreleased_feedback_that_is_written_while_the_question_waits_is_kept(graded, monkeypatch):
    graded.site.settings["markingworkflow"], ann = 1, graded.site.students["ann"]
    monkeypatch.setattr("click.confirm", lambda *_, **__: setattr(ann, "comments", [SEE_ME]))
    assert "just changed" in graded.run_here("push", "ps", status=1)
    assert ann.comments == [SEE_ME]


@pytest.mark.parametrize(
    ("before", "kept"),
    [
        ('<p>Look:\n<img src="@@PLUGINFILE@@/plot.png"></p>', None),
        ("<p>Points: 1.5 out of 3. The details are in the attached feedback. [nbexact 0a1b2c3d]</p>", ""),
        (
            "<p>Good. Points&nbsp;: 1,5 sur 3. Le détail se trouve dans la correction jointe. "
            "[nbexact 0a1b2c3d] Bravo!</p>",
            "<p>Good.  Bravo!</p>",
        ),
        ("<p>Rewritten by hand. [nbexact 0a1b2c3d]</p>", "<p>Rewritten by hand. </p>"),
    ],
)
def test_a_comment_keeps_all_that_a_teacher_wrote_and_states_no_mark(graded, before, kept):
    ann = graded.site.students["ann"]
    ann.comments = [(before, {}, 2)]
    graded.push()
    ours = "<p>The details are in the attached feedback. Your mark is scaled from the 3 points shown there."
    assert ann.comments[0][0].rpartition(" [nbexact")[0] == (before if kept is None else kept) + ours


def test_a_reopened_attempt_is_not_used_up(graded):
    site, bob = graded.site, graded.site.students["bob"]
    site.pass_mark = 15
    # The reply is lost, so the call is made again.
    site.fail(site.SAVE, None, "drop after")
    assert "Sent and read back: 3." in graded.push()
    assert (bob.attempt, bob.mark, bob.earlier[0].mark) == (2, None, 13.33)
    said = graded.pull() + graded.push()
    assert "4 unchanged" in said and "To send: 0. Already there: 3." in said
    assert "by hand" not in said and "but none in" not in said

    site.maximum, before = 21, saves(site)
    assert f"a new attempt, which a mark would use up (2): {graded.id('bob')}" in graded.push()
    assert (bob.attempt, saves(site)) == (2, before + 1)
    bob.files, bob.draft = {"ps.ipynb": b"half done"}, True
    assert "4 unchanged" in graded.pull()

    bob.files, bob.draft = graded.work(), False
    graded.cycle("--release", status=1)
    assert (bob.attempt, bob.mark, bob.earlier[0].mark) == (2, 21, 13.33)


def test_a_group_uses_one_attempt_and_every_member_is_marked_on_it(new):
    site = new.site
    site.settings["teamsubmission"], site.pass_mark = 1, 25
    ann, bob = site.add("ann", group=1, files=new.work()), site.add("bob", group=1, comments=[SEE_ME])
    assert "different feedback" in new.cycle("--release", status=1)
    assert (ann.attempt, bob.comments) == (1, [SEE_ME])
    ann.comments = [SEE_ME]
    assert "Sent and read back: 2." in new.push()
    assert [(each.attempt, each.earlier[0].mark) for each in (ann, bob)] == [(2, 20)] * 2
    assert saves(site) == 1 and "scan.pdf" in bob.earlier[0].comments[0][1]


def test_overrides_are_extensions_and_the_teachers_own_is_not_the_due_date(new):
    site = new.site
    site.teachers_due, work = DUE + 30 * HOUR, {"ps.ipynb": b"one"}
    site.add("ann", files=work)
    site.add("bob", files=work, override=DUE + 30 * HOUR, time=DUE + 29 * HOUR)
    site.add("cy", override=DUE + 30 * HOUR, extension=DUE + 40 * HOUR)
    site.add("di", files=work, override=0, time=DUE + 99 * HOUR)
    site.preferences = {"assign_filter": "requiregrading", "assign_markerfilter": "3"}
    assert "Late" not in new.pull()
    assert dates(new) == (0, {"bob": 30, "cy": 40, "di": 99})
    assert site.preferences == {"assign_filter": "requiregrading", "assign_markerfilter": "3"}

    site.preferences["flextable_mod_assign_grading-23"] = '{"i_first":"A"}'
    assert "Clear its filters" in new.pull(status=2)
    assert site.preferences["assign_filter"] == "requiregrading" and dates(new)[1]["bob"] == 30


@pytest.mark.parametrize("how", ["overridden", "locked"])
def test_a_mark_that_is_fixed_in_the_gradebook_gets_nothing(graded, how):
    bob = graded.site.students["bob"]
    setattr(bob, how, True)
    assert f"in Moodle's gradebook (1): {graded.id('bob')}" in graded.push("--overwrite", graded.id("bob"))
    assert not bob.comments and graded.site.marks.keys() == {"ann", "cy"}


def test_a_draft_is_sent_only_on_request_and_once_it_is_due(graded):
    site = graded.site
    site.students["ann"].draft = site.students["bob"].draft = True
    site.students["bob"].extension = DUE + 10**6 * HOUR
    graded.pull()
    assert f"never submitted (1): {graded.id('ann')}" in graded.push()
    assert site.marks.keys() == {"cy"}
    graded.push("--drafts")
    assert site.marks.keys() == {"ann", "cy"}


def test_what_the_assignment_cannot_take_is_named(graded):
    site = graded.site
    graded.give_extra_credit("bob", 2.5)
    assert "no mark above the maximum (1)" in graded.push()
    site.feedback, site.maximum = [], 30
    assert "tick Feedback files" in graded.push()
    site.rubric = "rubric"
    assert "Simple direct grading" in graded.push(status=2)
    assert site.marks == {"ann": 30, "cy": 20}


def test_a_scale_is_refused_before_anything_is_graded(new):
    new.site.maximum = -2
    new.site.add("ann", files=new.work())
    assert "takes no points" in new.cycle("--release", status=2)
    assert not new.handed_in("ann")
    assert "takes no points" in new.pull()


def test_a_suspended_member_keeps_the_groups_mark_here_and_a_late_one_gets_it(new):
    site = new.site
    site.settings["teamsubmission"] = 1
    site.add("ann", group=1, suspended=True)
    site.add("bob", group=1, files=new.work())
    site.add("cy", group=1, joined_late=True)
    said = new.cycle("--release")
    assert "Final marks: 3 of 3. Not handed in: 0." in said and "Sent and read back: 2." in said
    assert site.marks == {"bob": 20, "cy": 20}


def test_students_in_no_group_do_not_share_their_one_submission(new):
    site = new.site
    site.settings["teamsubmission"] = 1
    site.add("ann")
    bob = site.add("bob", files=notebook_of("zed"))
    assert "names none of them" in new.pull(status=1)
    assert not new.handed_in("ann") and not new.handed_in("bob")
    bob.files, bob.time = notebook_of(new.id("Bob")), DUE - 60
    assert "1 new, 0 replaced, 0 unchanged; 1 not handed in" in new.pull()
    assert not new.handed_in("ann") and new.handed_in("bob")
    assert not read_book(Course.open(new.root), "ps").in_force.teams
    assert "Held back: 1. Not handed in: 1." in new.push()


def test_the_desk_hides_names_for_as_long_as_moodle_does(new, tmp_path):
    new.site.settings["blindmarking"] = 1
    new.site.add("ann", files={"ps.pdf": b"%PDF-1.4"})
    assert "the review desk hides" in new.cycle(status=1) and new.handed_in("ann")
    with serving(new, tmp_path) as address:
        page = address.replace("?", "/status?")
        hidden = requests.get(page, timeout=60)
        assert hidden.ok and "Müller" not in hidden.text and "ann@" not in hidden.text
        new.site.settings["revealidentities"] = 1
        new.pull()
        assert "Müller" in requests.get(page, timeout=60).text


def test_a_login_gives_a_token_and_the_password_goes_nowhere_else(new, monkeypatch):
    def log_in(password):
        return CliRunner().invoke(commands, ["token"], f"prof\n{password}\n", catch_exceptions=False)

    monkeypatch.chdir(new.root)
    assert log_in(PASSWORD).stdout.split()[-1] == TOKEN
    refused = log_in("guess")
    assert refused.exit_code == 2 and "Invalid login" in refused.output
    new.site.fail("token.php", (307, {"Location": f"{new.site.storage.url}/0"}, b""))
    assert log_in(PASSWORD).exit_code == 2 and not new.site.storage.requests


def test_a_student_who_changes_their_address_keeps_their_id(graded, monkeypatch):
    before = read_book(Course.open(graded.root), "ps").people.keys()
    monkeypatch.setattr(graded.site, "domain", "@alumni.example.org")
    graded.pull()
    people = read_book(Course.open(graded.root), "ps").people
    assert people.keys() == before
    assert people["ann@example.org"].email == "Ann@alumni.example.org"
