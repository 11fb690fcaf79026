"""Two markers settle a class at a real desk. The tests run in order, on the same course."""

import json
import re

import pytest
from browser import chromium  # noqa: F401
from bs4 import BeautifulSoup
from desks import serving
from playwright.sync_api import expect

PATIENCE = 120_000


class Marker:
    """One person's browser, which can reach nothing but the desk."""

    def __init__(self, browser, address, name):
        self.home, self.complaints = address.partition("?")[0], []
        self.origin = self.home.partition("nbexact/")[0]
        context = browser.new_context(viewport={"width": 1100, "height": 800})
        context.set_default_timeout(PATIENCE)
        complain = self.complaints.append
        context.route(
            lambda url: not url.startswith(self.origin), lambda r: (complain(r.request.url), r.abort())
        )
        self.page = page = context.new_page()
        # A declined form is answered with 409.
        page.on("console", lambda message: "409" in message.text or complain(message.text))
        page.on("pageerror", lambda error: complain(str(error)))
        page.on("dialog", lambda dialog: (complain(dialog.message), dialog.dismiss()))
        page.goto(address)
        self.prefer(lambda form: form.locator("[name=marker]").fill(name))

    def prefer(self, change):
        self.page.locator(".preferences summary").click()
        change(self.page.locator(".preferences form"))
        with self.page.expect_navigation():
            self.page.locator(".preferences button").click()

    def open(self, link):
        self.page.goto(self.home)
        self.page.goto(self.page.locator("main a", has_text=link).first.evaluate("a => a.href"))

    def keys(self, *keys, then="Enter"):
        """Presses keys, and types what is longer than a key's name. The last key loads a page."""
        for key in keys:
            named = len(key) == 1 or key in ("Tab", "Escape", "Space")
            (self.page.keyboard.press if named else self.page.keyboard.insert_text)(key)
        with self.page.expect_navigation():
            self.page.keyboard.press(then)

    @property
    def text(self):
        return self.page.locator("main").inner_text()

    @property
    def students(self):
        return self.page.locator(".case > .verdict a").all_inner_texts()


@pytest.fixture(scope="module")
def course(graded, tmp_path_factory):
    return graded.copy(tmp_path_factory.mktemp("course"))


@pytest.fixture(scope="module")
def address(course, tmp_path_factory):
    with serving(course, tmp_path_factory.mktemp("home")) as address:
        yield address


@pytest.fixture(scope="module")
def markers(chromium, address):  # noqa: F811
    expect.set_options(timeout=PATIENCE)
    both = [Marker(chromium, address, name) for name in ("Marker A", "Marker É")]
    yield both
    assert [marker.complaints for marker in both] == [[], []]


def test_a_request_without_the_login_or_from_another_site_is_refused(chromium, markers, course):  # noqa: F811
    first = markers[0]
    links = first.page.locator("a").evaluate_all("links => links.map(a => a.href)")
    stranger = chromium.new_context().request
    for link in links:
        reply = stranger.get(link, max_redirects=0)
        assert (reply.status, reply.headers["location"].partition("?")[0]) == (302, "/login")
        # With a cookie and a field that agree, so that only the login is missing.
        forged = {"headers": {"Cookie": "_xsrf=ab"}, "form": {"_xsrf": "ab", "undo": "1"}}
        assert stranger.post(link, **forged).status == 403
    assert stranger.get(f"{first.home}?token=wrong", max_redirects=0).status == 302
    assert first.page.request.post(f"{first.home}/history", form={"undo": "1"}).status == 403
    assert first.page.request.get(f"{first.home}/student/nobody").status == 404
    assert "There is no assignment" in first.page.request.get(f"{first.home}x").text()
    assert len(links) > 15 and not (course.root / "reviews").exists()


def test_every_page_fits_a_phone_in_french_and_what_students_wrote_stays_inert(markers):
    marker, page = markers[1], markers[1].page
    marker.prefer(lambda form: form.locator("select").select_option("fr"))
    page.set_viewport_size({"width": 360, "height": 700})
    # One page of each sort, the hostile student's notebook, and his written answer.
    links = list(dict(page.locator("a").evaluate_all("links => links.map(a => [a.text, a.href])")).values())
    written = page.locator("#written a").evaluate("a => a.href")
    page.goto(f"{marker.home}/status")
    bob = page.get_by_role("link", name="bob").evaluate("a => a.href")
    links += [bob, f"{written}/{bob.rpartition('/')[2]}"]
    hostile = 0
    for link in dict.fromkeys(links):
        assert page.goto(link).ok
        assert "Poste de révision" in page.locator("nav").inner_text()
        assert page.evaluate("document.documentElement.scrollWidth") == 360, link
        assert page.locator("script").count() == 1
        assert page.locator(".prose :is(button, input, style, [onerror], [href^=javascript])").count() == 0
        hostile += "{{ 7 * 7 }}" in page.content()
    assert hostile >= 3
    page.set_viewport_size({"width": 1100, "height": 800})
    marker.prefer(lambda form: form.locator("select").select_option("en"))


def test_a_long_list_fetches_the_last_students_code(markers):
    marker = markers[0]
    marker.open("Every answer")
    last = marker.page.locator(".case").last
    assert last.locator("pre").count() == 0
    last.locator("summary").click()
    expect(last.locator("pre").first).to_contain_text("double = ")


def test_names_can_be_hidden(markers):
    marker, page = markers[0], markers[0].page
    page.goto(f"{marker.home}/status")
    page.get_by_role("link", name="Adaline Quillon").click()
    marker.prefer(lambda form: form.locator("[name=anonymous]").check())
    assert "••• ••• says" in marker.text
    own = page.url
    page.goto(marker.home)
    for link in [own, *page.locator("a").evaluate_all("links => links.map(a => a.href)")]:
        assert not re.search(r"\b(Adaline|Quillon|ada|cleo|finn|guss?|hana)\b", page.request.get(link).text())
    marker.prefer(lambda form: form.locator("[name=anonymous]").uncheck())


def test_one_decision_settles_a_group_and_the_slower_marker_overwrites_nothing(markers):
    first, second = markers
    for marker in markers:
        marker.open("A right value beside the answer")
    assert sorted(first.students) == ["bob", "cleo"]
    first.keys("s", "0,25")
    assert "tell the student why" in first.text
    first.keys("c", "You printed it, but stored 7.", then="Control+Enter")
    assert "Decision 1 is saved" in first.text
    second.keys("2")
    assert "Nothing was saved" in second.text and "by Marker A" in second.text


def test_each_case_has_its_remedy(markers):
    first, second = markers
    first.page.goto(first.home)
    first.keys("j")
    assert first.students == ["hana"] and "<b>draft.ipynb" in first.text
    first.keys()
    # Each decision opens the next group.
    assert first.students == ["ivan"]
    first.keys("c", "A PDF cannot be graded.", then="Control+Enter")
    assert first.students == ["jo"]
    first.keys()
    assert first.students == ["max"]
    first.keys()
    assert first.students == ["gus"] and "“guss”" in first.text
    first.keys()
    assert first.students == ["finn"] and "Adaline Quillon" in first.text
    first.keys("2")
    first.keys(then="u")
    assert "Decision 7 is undone" in first.text

    second.open("Answers from another variant")
    second.keys("s", "0", "Tab", "These are a classmate’s numbers.", then="Control+Enter")
    assert second.students == ["lea"]
    second.keys("s", "2")
    assert second.students == ["nia"]
    second.keys("s", "0", "Tab", "Nothing here uses your n.", then="Control+Enter")
    assert "Decisions to make: 0" in second.text

    second.open("The opposite sign")
    assert sorted(second.students) == ["dan", "eve"]
    second.keys("2", "c", "The sign is not what was tested.", then="Control+Enter")


def test_written_answers_are_marked_from_the_keyboard_with_a_shared_rubric(markers):
    first, second = markers
    first.open("why")
    first.keys("r", "Uses the factor 2", "Tab", "2")
    first.keys("1", "r", "Concludes", "Tab", "1,5")
    second.open("why")
    assert first.students != second.students
    contested = first.students

    second.page.goto(first.page.url)
    assert "Marker A has this answer open" in second.text
    second.keys("2")
    first.keys()
    assert "changed by Marker É" in first.text and first.students == contested
    first.keys("2")
    for _ in range(2):
        second.open("why")
        second.keys("1", "2")
    assert "To mark: 0 of 13" in second.text

    first.open("why")
    first.keys(then="j")
    first.page.locator(".rubric summary").click()
    first.page.get_by_label("Points of the item 2").fill("1")
    first.keys()
    assert "This changes other marks: 3" in first.text and "6.5 → 6 / 7" in first.text
    first.page.get_by_role("button", name="Go back").click()
    assert first.page.get_by_label("Points of the item 2").input_value() == "1"
    first.page.get_by_role("button", name="Save the rubric").click()
    with first.page.expect_navigation():
        first.page.get_by_role("button", name="Change these marks").click()
    first.keys(then="h")
    assert "Changed to: Concludes (+1)" in first.text and "undone by Marker A" in first.text


#: Of 0.5 + 0.5 + 2, and 3 of the written answer's 4 where there is one.
TOTALS = {
    "ada": 6, "bob": 5.75, "cleo": 5.75, "dan": 3, "eve": 3, "finn": 2, "gus": 3,
    "hana": 3, "ivan": 0, "jo": 3, "kim": 1, "lea": 3, "max": 3, "nia": 2,
}  # fmt: skip
COMMENTS = {
    "ada": "Concludes (+1)",
    "cleo": "You printed it, but stored 7.",
    "eve": "The sign is not what was tested.",
    "finn": "These are a classmate’s numbers.",
    "ivan": "A PDF cannot be graded.",
    "nia": "Nothing here uses your n.",
}


def test_the_export_the_formgrader_and_the_pages_then_agree(markers, course):
    page, origin = markers[0].page, markers[0].origin
    page.goto(f"{markers[0].home}/status")
    assert "Every mark is final" in markers[0].text

    course.grade("--force")
    course.nbexact("export", "ps", "--format", "json", "-o", "marks.json")
    exported = json.loads((course.root / "marks.json").read_text())["students"]
    assert {each["student_id"]: (each["status"], each["score"]) for each in exported} == {
        student: ("graded", total) for student, total in TOTALS.items()
    }

    students = page.request.get(f"{origin}formgrader/api/students").json()
    assert {each["id"]: each["score"] for each in students} == TOTALS
    notebooks = page.request.get(f"{origin}formgrader/api/submitted_notebooks/ps/ps").json()
    assert [each["needs_manual_grade"] for each in notebooks] == [False] * 13

    course.nbexact("feedback", "ps")
    for student, total in TOTALS.items():
        own = BeautifulSoup((course.root / f"feedback/{student}/ps/ps.html").read_text(), "html.parser")
        assert own.select_one(".total strong").text == f"{total:g}", student
        assert "Provisional" not in own.main.text and COMMENTS.get(student, "") in own.main.text
