"""Shuffled options, matching and typed intervals, on the page in a real browser."""

from textwrap import dedent

from browser import chromium  # noqa: F401
from courses import TestCourse
from playwright.sync_api import expect
from practising import started

from nbexact._notebooks.nbgrader.course import Course
from nbexact._web.practice.offer import offer_of

EXERCISE = """
exercise = Exercise(lambda rng: dict(n=rng.randint(3, 900)), en="## Everyday")
exercise.show("n", twice=lambda n: 2 * n)
slopes = Choice(["${{twice}} x$", "${{n}} x$", "None"], shuffle=True)
shapes = Match(["${{n}} x^2$", r"$\\ln x$"], ["Convex", "Concave", "Neither"], shuffle=True)
exercise.ask("slope", slopes, en="The slope of ${{n}} x^2$?")
exercise.ask("shapes", shapes, en="Sort.")
exercise.ask("around", Interval(), en="Within 1.5 of {{n}}?")
exercise.ask("limit", Number(infinite=True), en="The limit of ${{n}} x$ at infinity?")
exercise.ask("place", Vector(), en="The polar coordinates of $(0, {{n}})$?")
"""
SOLUTION = """
def slope(): return "a"
def shapes(): return {1: "a", 2: "b"}
def around(n): return n - 1.5, n + 1.5
def limit(): return float("inf")
def place(n): return dict(r=n, θ=90)
"""


def test_a_student_answers_by_what_the_page_shows(chromium, tmp_path):  # noqa: F811
    course = TestCourse(tmp_path)
    for folder, text in [("exercises", EXERCISE), ("solutions", SOLUTION)]:
        course.write(f"{folder}/everyday.py", "from nbexact import *\n" + dedent(text))
    with started(offer_of(Course.open(course.root), solutions=True), ["everyday"], "/") as server:
        ticket, parameters, _ = server.drawn("everyday")
        n, page = parameters["n"], chromium.new_page(viewport={"width": 700, "height": 800})
        page.set_default_timeout(60_000)
        page.goto(f"{server.address}everyday#{ticket}")

        def check(part, outcome):
            page.locator(f"#part-{part} .check").click()
            expect(page.locator(f"#part-{part}")).to_have_attribute("data-outcome", outcome, timeout=60_000)

        page.locator("#part-slope label", has_text=str(2 * n)).click()
        check("slope", "correct")
        for item, label, outcome in [(2, "Concave", "partial"), (1, "Convex", "correct")]:
            key = page.locator("#part-shapes li", has_text=label).locator("code").inner_text()
            page.get_by_label(f"The option for item {item}").select_option(key)
            check("shapes", outcome)
        for part, text in {"around": f"{n} ± 1,5", "limit": "+∞", "place": f"θ = 90°, r = {n}"}.items():
            page.locator(f"#part-{part}").get_by_role("textbox").fill(text)
            check(part, "correct")
        page.reload()
        expect(page.get_by_label("The option for item 1")).to_have_value(key, timeout=60_000)
        page.locator("#reveal").click()
        expect(page.locator("#solution")).to_contain_text("→ Concave", timeout=60_000)
        page.close()
