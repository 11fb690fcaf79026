"""pull, push and cycle: what holds for both stand-ins."""

import logging
import os
import shutil
import signal
import subprocess
import sys
import threading
from contextlib import closing
from datetime import datetime
from pathlib import Path

import pytest
from courses import answer, asserts
from lms.canvas_site import Canvas
from lms.downloads import zipped
from lms.moodle_site import Moodle
from lms.sites import DUE, HOUR, TOKEN

from nbexact._lms.sync.ledger import SentMark, open_ledger
from nbexact._notebooks.nbgrader.course import Course

both = pytest.mark.parametrize("kind", [Moodle, Canvas], scope="module")

#: 3, 2 and 3 - 1 points of 3, out of 20.
MARKS = {"ann": 20, "bob": 13.33, "cy": 13.33}


def comment_counts(site):
    return [sum(text.count("[nbexact") for text, *_ in site.students[login].comments) for login in MARKS]


@both
def test_a_cycle_sends_nothing_and_ends_with_what_needs_a_person(graded):
    ending = graded.said.rpartition("\n\n")[2]
    assert "Final marks: 3 of 4. Not handed in: 1." in ending
    assert f"Refused, so with no mark (1): {graded.id('di')}" in ending
    assert "nbexact review ps" in ending.splitlines()[-1]
    assert (graded.root / "reports/ps.html").exists()
    assert not graded.site.marks


@both
def test_a_push_asks_delivers_and_can_be_repeated(graded, caplog):
    caplog.set_level(logging.DEBUG)
    site = graded.site
    assert f"{graded.id('bob')}: no mark -> 13.33, with feedback" in graded.push("--dry-run")
    graded.run_here("push", "ps", answer="n\n", status=1)
    assert not site.marks
    output = graded.run_here("push", "ps", answer="y\n")
    assert "Sent and read back: 3." in output and f"refused (1): {graded.id('di')}" in output
    assert site.marks == MARKS
    ((text, files, attempt),) = site.students["ann"].comments
    assert "scaled from the 3 points" in text and attempt == 2
    assert files == {"ps.html": (graded.root / "feedback" / graded.id("ann") / "ps/ps.html").read_bytes()}
    assert "To send: 0. Already there: 3." in graded.push()

    shutil.rmtree(graded.root / "lms")
    graded.pull()
    graded.push()
    assert comment_counts(site) == [1, 1, 1]

    secret = TOKEN[-6:]
    assert secret not in caplog.text
    assert not any(secret.encode() in p.read_bytes() for p in graded.root.rglob("*") if p.is_file())
    assert not any(secret.encode() in request.raw for request in site.storage.requests)


@pytest.mark.parametrize("kind", [Moodle], scope="module")
def test_free_days_go_to_earlier_work_that_is_still_in_the_lms(new):
    new.configure("c.Nbexact.free_late_days = 1")
    new.source("essay", [answer("work"), asserts("test", "assert x == 1", 4)])
    new.nbexact("release", "essay", "--due", "2026-01-02 00:00 UTC")
    ann = new.site.add("ann")
    new.run_here("pull", "essay")
    # The stand-in lists this hand-in under both of its assignments.
    ann.files, ann.time = new.work(), DUE + HOUR
    assert "Also pulled essay" in new.cycle("--release", status=1)
    assert not new.site.marks
    new.nbexact("grade", "essay")
    new.cycle("--release")
    assert new.site.marks == {"ann": 13.33}

    for folder in ("lms/essay.json", "imports/essay", f"submitted/{new.id('ann')}/essay"):
        (new.root / folder).rename(new.root.with_name(Path(folder).parent.name))
    assert "essay, which was due earlier and has no work here" in new.push(status=1)
    assert new.site.marks == {"ann": 13.33}


@both
def test_a_mark_changed_by_hand_is_replaced_only_on_request(graded):
    site = graded.site
    site.students["ann"].mark = 17.5
    assert f"{graded.id('ann')} (17.5 there, 20 here)" in graded.push()
    site.students["bob"].mark, site.students["cy"].mark = 15, None
    assert "(cleared there" in graded.push()
    assert site.marks == {"ann": 17.5, "bob": 15} and not site.students["ann"].comments
    assert "15 -> 13.33, over a change made by hand" in graded.push("--overwrite", graded.id("Bob"))
    assert site.marks == {"ann": 17.5, "bob": 13.33}
    assert "no such student" in graded.push("--overwrite", "zed", status=2)


@both
def test_what_is_not_final_is_held_back(graded):
    site = graded.site
    site.students["ann"].files, site.students["ann"].time = graded.work(factor=5), DUE - 60
    site.students["cy"].extension += HOUR
    graded.mark_by_hand(graded.id("bob"), "twice-double", 0.5)
    output = graded.push()
    assert f"changed in the LMS (2): {graded.id('ann')}, {graded.id('cy')}" in output
    assert f"out of date (1): {graded.id('bob')}" in output
    graded.pull()
    assert f"needs grading (1): {graded.id('ann')}" in graded.push()
    assert not site.marks


@both
def test_a_later_cycle_releases_only_what_changed(graded):
    site = graded.site
    graded.push()
    site.students["bob"].files, site.students["bob"].attempt = graded.work(), 2
    site.students["cy"].extension += HOUR
    del site.students["di"]
    shutil.rmtree(graded.root / "submitted" / graded.id("di"))
    shutil.rmtree(graded.root / "verdicts" / graded.id("di"))
    with graded.gradebook() as gradebook:
        gradebook.remove_student(graded.id("di"))
    # Everyone is graded again, and ann's page says what it said.
    graded.write("solutions/base.py", "FACTOR = 1 + 1\n")
    output = graded.cycle("--release")
    assert "To send: 2. Already there: 1." in output and output.endswith("No mark needs a person.\n")
    assert site.marks == dict.fromkeys(MARKS, 20)
    assert comment_counts(site) == ([1, 1, 1] if isinstance(site, Moodle) else [1, 2, 2])


@both
def test_a_broken_push_is_resumed_without_doubling_a_comment(graded):
    site = graded.site
    site.fail(site.SAVE, None, "drop after", *["drop"] * 9)
    assert graded.id("cy") in graded.push(status=1).rpartition("Problem")[2]
    assert site.marks == {"ann": 20, "bob": 13.33}
    site.recover()
    site.fail(site.SAVE, (429, {"Retry-After": "0"}, b""), (403, {}, b"403 Forbidden (Rate Limit Exceeded)"))
    graded.push()
    assert site.marks == MARKS and comment_counts(site) == [1, 1, 1]


@both
def test_a_mark_that_was_never_read_back_is_still_known_as_ours(graded):
    site = graded.site
    site.fail("get_grades|^(?!.*'page').*submission_comments", None, None, *["drop"] * 3)
    assert "could not be read back" in graded.push(status=1)
    site.maximum = 30
    assert "20 -> 30" in graded.push()
    assert site.marks == {"ann": 30, "bob": 20, "cy": 20} and comment_counts(site) == [1, 1, 1]


@both
def test_a_mark_that_is_accepted_and_not_stored_is_a_problem(graded):
    graded.site.fail(graded.site.SAVE, None, (200, {}, {}))
    output = graded.push(status=1)
    assert "Sent and read back: 2." in output and "accepted the mark but does not hold it" in output


@both
def test_a_mark_given_while_the_question_waits_is_kept(graded, monkeypatch):
    monkeypatch.setattr("click.confirm", lambda *_, **__: setattr(graded.site.students["ann"], "mark", 5))
    assert f"{graded.id('ann')}: just changed" in graded.run_here("push", "ps", status=1)
    assert graded.site.marks == MARKS | {"ann": 5}


@both
def test_a_group_is_pulled_once_and_every_member_gets_its_mark(new):
    site = new.site
    site.settings |= {"teamsubmission": 1, "group_category_id": 4}
    site.add("ann", group=1, extension=DUE + HOUR)
    site.add("bob", group=1, files=new.work(), time=DUE + 60)
    site.add("cy", group=2, files=new.work())
    site.add("di", group=2, mark=4)
    site.add("ed", files=new.work())
    output = new.cycle("--release")
    assert "Graded 3." in output
    assert ("held back from the LMS for the reason above (1): cy" in output) == isinstance(site, Canvas)
    # Canvas would give cy's mark to di as well.
    apart = {"cy": 20} if isinstance(site, Moodle) else {}
    assert site.marks == {"ann": 20, "bob": 20, "di": 4, "ed": 20, **apart}
    assert b"R &amp; D 1" in site.students["bob"].comments[0][1]["ps.html"]


@both
def test_a_pull_takes_exact_times_and_fetches_only_what_is_new(new):
    site = new.site
    site.due += HOUR
    ann = site.add("ann", files={"été (1).ipynb": b"one", "timestamp.txt": b"1999"}, time=DUE + HOUR + 40)
    site.add("bob", files={"work.zip": zipped({"ps/ps.ipynb": "two"}, 1)})
    site.add("cy")
    with new.gradebook() as gradebook:
        gradebook.add_student("s003", email="cy@example.org")
    output = new.pull()
    assert (
        "2 new" in output
        and f"extension (1): {new.id('ann')}" in output
        and "replaces the due date" in output
    )
    assert new.handed_in("ann") == {
        "été (1).ipynb": b"one",
        "student-timestamp.txt": b"1999",
        "timestamp.txt": b"2026-01-02 01:00:40.000000 UTC",
    }
    assert new.handed_in("bob")["ps.ipynb"] == b"two"
    with new.gradebook() as gradebook:
        assert gradebook.find_assignment("ps").duedate == datetime(2026, 1, 2, 1)
        names = {each.id: (each.first_name, each.last_name) for each in gradebook.students}
    assert names == {
        new.id("ann"): ("ann", "Müller"),
        new.id("bob"): ("bob", "Müller"),
        "s003": ("cy", "Müller"),
    }

    site.fail(site.FILE, *["drop"] * 9)
    assert "2 unchanged" in new.pull()
    site.recover()
    ann.files, ann.time = {"ps.ipynb": b"three"}, ann.time + 1
    assert "1 replaced" in new.pull()
    assert [path.read_bytes() for path in new.root.glob("imports/ps/*/*/*.ipynb")] == [b"one"]


@both
def test_a_pull_gets_over_faults_and_is_resumed(new):
    site = new.site
    for login in ("ann", "bob", "cy", "di", "a/../b"):
        site.add(login, files={"ps.ipynb": login.encode() * 9})
    site.add("ed", files={"..": b"x"})
    site.fail(site.LIST, "cut short", (503, {}, b""), None, (403, {}, b"403 Forbidden (Rate Limit Exceeded)"))
    site.fail(site.FILE, "drop", None, (200, {}, b"<html>Log in</html>"), *["drop"] * 3)
    output = new.pull(status=1)
    assert "cannot name a folder" in output and "came with 19 bytes of 27" in output
    assert f"stopped at {new.id('cy')}" in output
    assert os.listdir(new.root / "submitted") == [new.id("ann")]  # noqa: PTH208
    output = new.pull(status=1)
    assert "3 new, 0 replaced, 1 unchanged" in output and "'..' cannot be the name" in output


@both
def test_wrong_settings_and_tokens_are_named(new):
    site = new.site
    assert "refuses the token" in new.pull(token="wrong", status=2)
    assert "NBEXACT_LMS_TOKEN" in new.pull(token=None, status=2)
    assert "nothing else" in new.pull(token=f"{TOKEN}\nrest", status=2)
    site.fail(".", (200, {}, b"<html>Log in</html>"), (400, {}, {"errorcode": "x", "message": TOKEN}))
    assert "unexpected reply" in new.pull(status=2)
    new.pull(status=2)
    site.title = "Problem set 1"
    address = new.pull(status=2).partition("  'Problem set 1'")[0].split()[-1]
    for wanted in ("problem set 1", f"{address}#top"):
        new.configure(f"c.Nbexact.lms_assignments = {{'ps': '{wanted}'}}")
        assert "'Problem set 1': 0" in new.pull()
    new.configure("c.Nbexact.lms_assignments = {'ps': 'Essay'}")
    assert f"was linked to {address}" in new.pull(status=2)
    new.configure("c.Nbexact.lms_course = c.Nbexact.lms_course.replace('2/a', '5/a').replace('=2', '=5')")
    assert "course 5" in new.pull(status=2)
    new.configure(f"c.Nbexact.lms_course = '{site.url}'")
    assert "the course's page" in new.pull(status=2)
    # The stand-in itself, under a name that does not say that it is this machine.
    new.configure(f"c.Nbexact.lms_course = '{site.url.replace('127.0.0.1', '127.1')}{site.path}'")
    assert "https://" in new.pull(status=2)


@both
def test_the_token_does_not_follow_the_site_to_another_host(new):
    site, elsewhere = new.site, new.site.storage
    site.add("ann", files={"ps.ipynb": b"one"})
    elsewhere.files.append(("ps.ipynb", b"one"))
    site.fail(site.LIST, (200, {"Link": f'<{elsewhere.url}/api/v1/0>; rel="next"'}, []))
    new.pull(status=2)
    site.fail(site.FILE, (307, {"Location": f"{elsewhere.url}/0"}, b""))
    if isinstance(site, Moodle):
        assert "sent to no other address" in new.pull(status=1)
        site.fail(site.FILE, (303, {"Location": f"{elsewhere.url}/0"}, b""))
    assert "1 new" in new.pull()
    assert elsewhere.requests and not any(TOKEN.encode() in request.raw for request in elsewhere.requests)


def test_unconfined_code_is_not_run_beside_the_token(unlinked, tmp_path, monkeypatch):
    course = unlinked.copy(tmp_path / "course")
    course.submit("ann")
    monkeypatch.setenv("NBEXACT_LMS_TOKEN", TOKEN)
    assert "could read NBEXACT_LMS_TOKEN" in course.grade("--no-sandbox", status=2)


def test_the_stored_sample_opens_for_one_process_at_a_time(unlinked, tmp_path):
    course = unlinked.copy(tmp_path / "course")
    shutil.copy(Path(__file__).parents[1] / "formats/lms/v1.json", course.write("lms/ps.json", ""))
    with (
        closing(Moodle()) as site,
        open_ledger(
            Course.open(course.root), "ps", "https://canvas.example.edu/courses/2/assignments/7"
        ) as kept,
    ):
        assert kept.sent == {"ann": SentMark(17.5, [18], 2, "0a1b2c3d")}
        assert (kept.work, kept.terms) == ({"ann": "11" * 8}, {"ann": "22" * 8})
        assert "Another process" in course.link(site).pull(status=2)


def test_a_cycle_through_the_exchange_grades_work_as_it_arrives(unlinked, tmp_path):
    course = unlinked.copy(tmp_path / "course")
    (exchange,) = course.root.glob("exchange/*")
    (exchange / "inbound").mkdir(exist_ok=True)
    course.configure("c.ExchangeCollect.check_owner = False")
    assert "no assignment 'pss'" in course.nbexact("cycle", "pss", "--every", 1, status=2)
    command = [sys.executable, "-m", "nbexact", "cycle", "ps", "--every", "1", "--jobs", "1"]
    with subprocess.Popen(
        command, cwd=course.root, stdout=subprocess.PIPE, text=True, process_group=0
    ) as watch:
        timer = threading.Timer(200, os.killpg, [watch.pid, signal.SIGKILL])
        timer.start()
        try:
            assert any("Final marks: 0 of 0" in line for line in watch.stdout)
            stamp = "2026-01-01 10:00:00.000000 UTC"
            for name, content in (
                course.work() | {"timestamp.txt": stamp, "submission_secret.txt": "s"}
            ).items():
                course.write(f"arriving/{name}", content)
            (course.root / "arriving").rename(exchange / "inbound" / f"ann+ps+{stamp}+x")
            assert any("Final marks: 1 of 1" in line for line in watch.stdout)
        finally:
            os.killpg(watch.pid, signal.SIGINT)
            ending = watch.stdout.read()
            timer.cancel()
    assert (watch.returncode, ending.split()[-1]) == (0, "Stopped.")
    assert not list(exchange.glob("feedback/*"))
    assert "0 written, 1 unchanged" in course.cycle("--release")
    assert len(list(exchange.glob("feedback/*.html"))) == 1


@both
def test_work_that_was_never_pulled_is_held_back_and_not_called_absent(new):
    new.site.add("ann", files=new.work())
    new.site.add("bob")
    said = new.push()
    assert "Held back: 1. Not handed in: 1." in said and "nbexact cycle ps" in said
