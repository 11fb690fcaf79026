"""A class does homework and sits a test in real browsers, and their teacher works in one too."""

import csv
import io
import signal

import pytest
from browser import chromium  # noqa: F401
from courses import TestCourse, essay, exercise
from playwright.sync_api import expect
from sites import add_step, from_now, numbers, right_answers, schedule, serving, until

expect.set_options(timeout=120_000)
CLASS = ("ada", "bob", "cy")


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    course = TestCourse(tmp_path_factory.mktemp("site") / "course", pool_size=6)
    add_step(course)
    course.source("hw", [exercise("step"), essay("why", 2)])
    course.source("quiz", [exercise("step")])
    due = f"{from_now(days=2):%Y-%m-%d %H:%M} UTC"
    course.nbexact("release", "hw", "--site", "--due", due, "--tries", 2)
    course.nbexact("release", "quiz", "--site", "--due", due, "--minutes", 60)
    with serving(course, CLASS) as server:
        yield server


@pytest.fixture
def pages(server, chromium):  # noqa: F811
    """By person: a browser of their own, in which they have followed their link."""
    pages, errors = {}, []
    for person in (*CLASS, "teacher"):
        page = pages[person] = chromium.new_context().new_page()
        page.set_default_timeout(120_000)
        page.on("pageerror", errors.append)
        page.goto(server.links[person])
        page.wait_for_url(lambda address: "enter" not in address)
    yield pages
    for page in pages.values():
        page.context.close()
    assert not errors


def open_work(page, assignment):
    page.locator(f"li[data-assignment={assignment}] a").first.click()
    page.wait_for_selector("main[data-ready]")


def give(page, part, answer):
    form = page.locator(f"form[data-part={part}]")
    if part == "shape":
        form.locator(f"[value={answer}]").check()
    else:
        form.locator("[name=answer]").fill(answer)
    return form


def check(page, part, answer, outcome):
    form = give(page, part, answer)
    form.locator("button.check").click()
    expect(form).to_have_attribute("data-outcome", outcome)
    return form


def finish(page):
    page.click("#finish")
    page.click("#confirm")
    page.wait_for_selector("main[data-phase=finished]")


def shown_mark(server, page, assignment):
    page.goto(f"{server.address}-/marks/{assignment}")
    return float(page.inner_text(".total strong")) if page.locator(".total").count() else None


def assert_all_agree(server, pages, assignment, expected):
    """The site, its export, the command's export, and the tables that the formgrader shows."""
    until(lambda: {each: shown_mark(server, pages[each], assignment) for each in expected} == expected)
    teacher, course = pages["teacher"], server.course
    teacher.goto(f"{server.address}-/staff/work/{assignment}")
    with teacher.expect_download() as download:
        teacher.click("a[href$='export/csv']")
    course.nbexact("export", assignment, "--format", "csv", "-o", f"{assignment}.csv")
    for path in (download.value.path(), course.root / f"{assignment}.csv"):
        rows = csv.DictReader(io.StringIO(path.read_text("utf-8-sig")))
        assert {
            row["student_id"]: float(row["score"]) for row in rows if row["status"] == "graded"
        } == expected
    assert course.totals(assignment) == expected


def test_homework_with_a_written_answer_and_a_questioned_mark(server, pages):
    ada, bob, cy, teacher = pages.values()
    for student in CLASS:
        open_work(pages[student], "hw")
    for part, answer in right_answers(server.course, "hw", "ada").items():
        check(ada, part, answer, "correct")
    ada.locator("form[data-control=written] textarea").fill("Because $f'' > 0$.")
    # Bob forgets the 2, and goes on rightly from there.
    given = numbers(server.course, "hw", "bob")
    slip = given["c"] * given["start"]
    expect(check(bob, "slope", str(slip), "mistake")).to_contain_text("The derivative of")
    check(bob, "moved", f"{given['start'] - slip / 100:.2f}", "follow_through")
    check(bob, "shape", "convex", "correct")
    # Cy checks nothing, and the answer counts all the same.
    give(cy, "slope", right_answers(server.course, "hw", "cy")["slope"])
    for student in CLASS:
        finish(pages[student])

    def shows(selector):
        teacher.goto(f"{server.address}-/staff/desk/hw")
        return teacher.locator(selector).count()

    until(lambda: (shown_mark(server, bob, "hw"), shown_mark(server, cy, "hw")) == (2, 1))
    until(lambda: shows("a[href*='/written/']"))
    assert shown_mark(server, ada, "hw") is None
    teacher.click("a[href*='/written/']")
    expect(teacher.locator("main")).to_contain_text("Because")
    teacher.fill("input[name=points]", "1.5")
    teacher.fill("textarea[name=comment]", "Say for which $x$.")
    teacher.click("button[value=mark]")
    expect(teacher.locator("main")).to_contain_text("Undo")

    bob.click("a[href*='/appeal/']")
    bob.locator("summary").first.click()
    bob.locator("textarea").first.fill("I only <b>dropped</b> a 2.")
    bob.locator("section.appeal button").first.click()
    until(lambda: shows("a.step[href*='/group/']"))
    teacher.click("a.step[href*='/group/']")
    expect(teacher.locator("main")).to_contain_text("I only <b>dropped</b> a 2.")
    teacher.check("input[name=remedy][value=score]")
    teacher.fill("input[name=points]", "0.5")
    teacher.fill("textarea[name=comment]", "Half for the method.")
    teacher.click("button.main")

    assert_all_agree(server, pages, "hw", {"ada": 4.5, "bob": 2.5, "cy": 1})
    bob.click("a[href*='/appeal/']")
    expect(bob.locator("main")).to_contain_text("Half for the method.")


def test_a_test_with_extra_time_and_a_server_killed_midway(server, pages):
    ada, bob, cy, teacher = pages.values()
    right = {each: right_answers(server.course, "quiz", each) for each in CLASS}
    teacher.goto(f"{server.address}-/staff/work/quiz")
    teacher.locator("details summary").first.click()
    form = teacher.locator("form:has([name=amount])")
    form.locator("[name=students]").fill("bob")
    form.locator("[name=amount]").fill("50%")
    form.locator("button").click()
    for student in CLASS:
        open_work(pages[student], "quiz")
        expect(pages[student].locator("form[data-part]")).to_have_count(0)
        pages[student].click("#start")
        pages[student].wait_for_selector("main[data-ready][data-phase=open]")
        expect(give(pages[student], "slope", right[student]["slope"])).to_have_attribute("data-saved", "true")
    expect(bob.locator("#allowed")).to_contain_text("30")

    server.stop(signal.SIGKILL)
    give(ada, "moved", right["ada"]["moved"])
    expect(ada.locator("#saving")).to_have_attribute("data-state", "not_saved")
    cy.close()
    server.start()
    expect(ada.locator("#saving")).to_have_attribute("data-state", "saved")
    cy = pages["cy"] = cy.context.new_page()
    cy.goto(f"{server.address}-/work/quiz")
    expect(cy.locator("form[data-part=slope] [name=answer]")).to_have_value(right["cy"]["slope"])

    # The window closes, and bob alone goes on, in his extra time.
    schedule(server.course, "quiz", from_now(), minutes=60)
    until(lambda: server.visitor("ada").save("quiz")["phase"] == "finished")
    give(bob, "moved", right["bob"]["moved"])
    expect(give(bob, "shape", "convex")).to_have_attribute("data-saved", "true")
    assert shown_mark(server, ada, "quiz") is None
    assert "Descend" not in server.visitor("ada").get("-/work/quiz").text

    # Bob's time then runs out too, with nothing handed in by hand.
    server.course.nbexact("extend", "quiz", "bob", "--cancel")
    assert_all_agree(server, pages, "quiz", {"ada": 2, "bob": 3, "cy": 1})
