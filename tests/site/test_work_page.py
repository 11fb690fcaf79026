"""The page of homework and tests in a real browser, used as a student would."""

import base64
import re
import signal

import pytest
from browser import chromium  # noqa: F401
from courses import TestCourse, essay, exercise
from nbformat.v4 import new_code_cell, new_markdown_cell
from playwright.sync_api import expect
from sites import add_step, field, from_now, right_answers, schedule, serving, until

expect.set_options(timeout=60_000)

STUDENTS = [f"s{number}" for number in range(30)]
SLOPE, WHY = field("hw", "slope"), "hw/why"
SQUARE = '<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"><rect width="9" height="9"/></svg>'
TOOLS = """
import pandas as pd
from nbexact import *


def draw(rng):
    return dict(n=rng.randint(3, 900), table=pd.DataFrame({"x": [rng.randint(1, 99) for _ in range(8)]}))


exercise = Exercise(draw, en="# Tools")
exercise.ask("scaled", Matrix(), en="Halve the identity of size 2.")
exercise.ask("total", Number(), en="Add up x.")
shift = Function(Number(), some=lambda rng: dict(x=rng.randint(1, 99)))
exercise.ask("shift", shift, en="Write a function that adds 7 to its argument.")
"""
TOOLS_SOLUTION = """
def scaled():
    return [[0.5, 0], [0, 0.5]]


def total(table):
    return table.x.sum()


def shift(x):
    return x + 7
"""
_unused = iter(STUDENTS)


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    course = TestCourse(tmp_path_factory.mktemp("site") / "course", pool_size=4)
    add_step(course)
    course.write("exercises/tools.py", TOOLS)
    course.write("solutions/tools.py", TOOLS_SOLUTION)
    text = new_markdown_cell("Read this first. ![attached](attachment:a.svg) ![filed](b.svg)")
    text.attachments = {"a.svg": {"image/svg+xml": base64.b64encode(SQUARE.encode()).decode()}}
    cells = [text, new_code_cell("import math"), exercise("step"), essay("why", 2), exercise("tools")]
    course.source("hw", cells)
    course.write("source/hw/b.svg", SQUARE)
    course.source("quiz", [exercise("step")])
    for name in ("hw", "quiz"):
        course.nbexact("release", name)
    schedule(course, "hw", from_now(days=1))
    schedule(course, "quiz", from_now(days=1), minutes=30)
    with serving(course, STUDENTS) as server:
        yield server


class Student:
    """With a browser of their own."""

    def __init__(self, server, context):
        self.server, self.context, self.id, self.complaints = server, context, next(_unused), []
        context.set_default_timeout(60_000)
        context.on("weberror", lambda error: self.complaints.append(str(error.error)))
        context.on("console", lambda each: "Failed to load" in each.text or self.complaints.append(each.text))
        own = (server.address, "data:", "blob:")
        context.on("request", lambda r: r.url.startswith(own) or self.complaints.append(r.url))
        self.page = self.enter(context.new_page())

    def enter(self, page):
        page.goto(self.server.links[self.id])
        page.wait_for_selector("#assignments")
        return page

    def open(self, assignment="hw", page=None):
        page = page or self.page
        page.goto(f"{self.server.address}-/work/{assignment}")
        page.wait_for_selector("main[data-ready]")
        return page

    def tab(self):
        return self.open(page=self.context.new_page())

    def stored(self, key, assignment="hw"):
        return self.server.visitor(self.id).save(assignment)["fields"][key]["answer"]


@pytest.fixture
def student(chromium, server):  # noqa: F811
    context = chromium.new_context(viewport={"width": 360, "height": 740})
    made = Student(server, context)
    yield made
    context.close()
    assert not made.complaints


def part(page, name):
    return page.locator(f'[data-part={name}], [data-field="hw/{name}"]')


def box(page, name):
    return part(page, name).locator("[name=answer]")


def type_and_save(page, name, text):
    box(page, name).fill(text)
    expect(part(page, name)).to_have_attribute("data-saved", "true")


def check(page, name, text):
    box(page, name).fill(text)
    box(page, name).press("Enter")
    expect(part(page, name)).to_have_attribute("data-outcome", re.compile("."))
    return part(page, name).get_attribute("data-outcome")


def test_a_stranger_is_told_how_to_sign_in(student):
    page = student.page
    expect(page.locator("[data-assignment=quiz]")).to_contain_text("Ready to start")
    page.get_by_role("button", name="Sign out").click()
    expect(page.locator("#stranger")).to_contain_text("follow the link")
    page.goto(student.server.links[student.id][:-3])
    expect(page.locator("#refused")).to_be_visible()


def test_homework_is_done_from_the_keyboard_and_finished(student):
    right, page = right_answers(student.server.course, "hw", student.id), student.open()
    assert page.locator(".text img").evaluate_all("all => all.map(each => each.naturalWidth)") == [9, 9]
    expect(page.locator(".text .code")).to_have_text("import math")
    for _ in range(10):
        if not box(page, "slope").evaluate("each => each === document.activeElement"):
            page.keyboard.press("Tab")
    page.keyboard.type("1\n")
    expect(page.locator("#spoken")).to_contain_text("2 tries left")
    page.keyboard.type("2")
    expect(part(page, "slope")).to_contain_text("not checked, and it is the one that counts")
    assert check(page, "slope", right["slope"]) == "correct"
    expect(box(page, "slope")).to_be_focused()
    expect(box(page, "slope")).not_to_be_editable()
    expect(page.locator("#score")).to_have_text("Checked: 1 / 6")
    box(page, "why").fill("As $x^2$ is <img src=x onerror=alert(1)> **convex**.")
    expect(part(page, "why").locator(".reading msup")).to_be_visible()
    assert page.evaluate("document.documentElement.scrollWidth") <= 360

    box(page, "moved").fill("7")
    page.locator("#finish").press("Enter")
    blank = ["Descent – Question 3", *(f"Tools – Question {number}" for number in (1, 2, 3))]
    expect(page.locator("#blank li")).to_have_text(blank)
    page.locator("#confirm").press("Enter")
    expect(page.locator("#notice")).to_contain_text("handed in")
    expect(box(page, "moved")).to_have_value("7")
    expect(box(page, "moved")).not_to_be_editable()


def test_a_grid_takes_decimal_commas_and_a_data_set_is_downloaded(student):
    page = student.open("hw?lang=fr")
    page.get_by_label("Ligne 1, colonne 1").focus()
    page.keyboard.type("0,5\n0\n0\n1")
    page.locator(".keys").get_by_role("button", name="/").click()
    page.keyboard.type("2\n")
    expect(part(page, "scaled").locator(".badge")).to_have_text("Juste")
    page.reload()
    expect(page.get_by_label("Ligne 1, colonne 1")).to_have_value("0,5")
    with page.expect_download() as download:
        page.get_by_role("button", name="Télécharger table.csv").click()
    total = sum(map(int, download.value.path().read_text().split()[1:]))
    assert check(page, "total", str(total)) == "correct"


def test_code_is_indented_and_does_not_trap_the_keyboard(student):
    page = student.open()
    area = box(page, "shift")
    expect(area).to_have_value(re.compile(r"^def shift\(x\):"))
    area.focus()
    page.keyboard.press("Tab")
    expect(area).not_to_be_focused()
    area.fill("def shift(x):")
    page.keyboard.type("\nif x:\nx += 0\n")
    for key in ("Backspace", "Tab", "Shift+Tab"):
        page.keyboard.press(key)
    page.keyboard.type("return x")
    page.keyboard.press("Escape")
    page.keyboard.press("Tab")
    expect(part(page, "shift").locator(".check")).to_be_focused()
    expect(part(page, "shift")).to_have_attribute("data-saved", "true")
    code = "def shift(x):\n    if x:\n        x += 0\n    return x"
    assert student.stored(field("hw", "shift", "tools")) == code


def test_two_tabs_erase_nothing_of_each_other(student):
    first, second = student.open(), student.tab()
    type_and_save(first, "why", "From the first tab.")
    type_and_save(second, "slope", "5")
    expect(box(second, "why")).to_have_value("From the first tab.")
    type_and_save(second, "why", "From the second.")
    type_and_save(first, "moved", "6")
    expect(box(first, "slope")).to_have_value("5")
    expect(box(first, "why")).to_have_value("From the second.")
    part(first, "why").get_by_text("Other answers").click()
    part(first, "why").get_by_role("button", name="Use this one").click()
    expect(part(first, "why")).to_have_attribute("data-saved", "true")
    assert student.stored(WHY) == "From the first tab."


def test_leaving_at_once_and_going_back_lose_nothing(student):
    page = student.open()
    box(page, "slope").fill("41")
    page.get_by_role("link", name="français").click()
    expect(box(page, "slope")).to_have_value("41")
    box(page, "slope").fill("42")
    page.go_back()
    expect(box(page, "slope")).to_have_value("42")
    box(page, "slope").fill("43")
    page.goto("about:blank")
    until(lambda: student.stored(SLOPE) == "43")


def test_a_slow_reply_does_not_overwrite_newer_typing(student):
    page, held = student.open(), []
    page.route("**/save?*", lambda route: held.append(route))
    with page.expect_request("**/save?*"):
        box(page, "slope").fill("1")
    box(page, "slope").fill("12")
    with page.expect_response("**/save?*"):
        held[0].continue_()
    with page.expect_request("**/save?*"):
        box(page, "moved").fill("3")
    assert box(page, "slope").input_value() == "12"
    assert page.locator("#saving").get_attribute("data-state") == "saving"
    page.unroute_all()


def test_what_was_typed_offline_outlives_its_tab_and_yields_to_later_typing(student):
    page = student.open()
    student.context.set_offline(True)
    box(page, "why").fill("Typed in a tunnel.")
    box(page, "slope").fill("1")
    expect(page.locator("#warning")).to_contain_text("has not reached the server")
    expect(page.locator("#saving")).to_have_text("Not saved")
    page.route("**/save?*", lambda route: route.abort())
    page.close()
    student.server.visitor(student.id).save("hw", slope="2")
    student.context.set_offline(False)
    page = student.tab()
    expect(page.locator("#saving")).to_have_text("Saved")
    assert (student.stored(WHY), student.stored(SLOPE)) == ("Typed in a tunnel.", "2")
    expect(part(page, "slope").locator(".earlier pre")).to_have_text("1")
    assert page.evaluate("localStorage.length") == 0


def test_with_no_storage_typing_outlasts_an_ended_session(student):
    student.context.add_init_script(
        "Object.defineProperty(window, 'localStorage', {get() { throw new DOMException('blocked'); }})"
    )
    page = student.open()
    student.context.clear_cookies()
    box(page, "why").fill("Still here.")
    expect(page.locator("#warning")).to_contain_text("You are signed out")
    student.enter(student.context.new_page())
    expect(page.locator("#saving")).to_have_text("Saved")
    expect(page.locator("#warning")).to_be_hidden()
    assert student.stored(WHY) == "Still here."


def test_one_persons_typing_is_never_sent_as_anothers(student):
    page, own = student.open(), student.id
    student.id = next(_unused)
    other = student.enter(student.context.new_page())
    box(page, "why").fill("Mine.")
    expect(page.locator("#warning")).to_contain_text("You are signed out")
    expect(box(student.open(page=other), "why")).to_have_value("")
    assert student.stored(WHY) is None
    student.id = own
    student.enter(other)
    until(lambda: student.stored(WHY) == "Mine.")


def test_an_answer_that_is_too_long_holds_up_no_other(student):
    page = student.open()
    box(page, "why").fill("word " * 10_001)
    type_and_save(page, "slope", "3")
    expect(page.locator("#warning")).to_contain_text("50,000 characters")
    type_and_save(page, "why", "Shorter.")
    expect(page.locator("#saving")).to_have_text("Saved")


def test_typing_that_never_pauses_is_saved_all_the_same(student):
    student.page.clock.install()
    page = student.open()
    page.clock.pause_at(page.evaluate("Date.now()") / 1000 + 5)
    for count in range(1, 21):
        box(page, "why").fill("a" * count)
        page.clock.run_for(500)
    until(lambda: student.stored(WHY))


def test_a_killed_server_gets_what_was_typed_meanwhile(student):
    page = student.open()
    type_and_save(page, "slope", "8")
    student.server.stop(signal.SIGKILL)
    try:
        box(page, "why").fill("While it was down.")
        expect(page.locator("#saving")).to_have_text("Not saved")
    finally:
        student.server.start()
    expect(page.locator("#saving")).to_have_text("Saved")
    assert (student.stored(SLOPE), student.stored(WHY)) == ("8", "While it was down.")


def test_a_test_counts_down_by_the_server_and_sends_the_last_typing(student):
    student.page.clock.install(time="2001-01-01T00:00:00")
    page = student.open("quiz")
    expect(page.locator("#allowed")).to_have_text("30 min")
    expect(page.locator("form[data-field]")).to_have_count(0)
    page.locator("#start").click()
    expect(page.locator("#countdown")).to_have_text(re.compile(r"^(30:00|2\d:\d\d)$"))
    expect(page.locator(".check")).to_have_count(0)
    box(page, "slope").fill("sqrt(2)")
    expect(part(page, "slope").locator(".reading msqrt")).to_be_visible()

    # The page's clock runs out before the server's, whose replies are held back meanwhile.
    held = []
    page.route("**/save?*", lambda route: held.append(route))
    page.clock.pause_at(page.evaluate("Date.now()") / 1000 + 5)
    box(page, "moved").fill("9")
    with page.expect_request(lambda request: '"9"' in (request.post_data or "")):
        page.clock.fast_forward("31:00")
    expect(page.locator("#warning")).to_contain_text("Time is up")
    expect(box(page, "moved")).not_to_be_editable()
    page.unroute_all()
    page.clock.resume()
    expect(box(page, "moved")).to_be_editable()

    schedule(student.server.course, "quiz", from_now(days=1), minutes=0.001)
    until(lambda: student.server.visitor(student.id).save("quiz")["phase"] == "finished")
    page.clock.fast_forward("00:31")
    expect(page.locator("#notice")).to_contain_text("handed in")
    expect(page.locator("form[data-field]")).to_have_count(0)
    assert student.stored(field("quiz", "moved"), "quiz") == "9"
