"""The page in a real browser, used as a student would."""

import csv
import io
import itertools
import json
import re
from contextlib import suppress

import numpy as np
import pytest
import sympy
from browser import chromium  # noqa: F401
from PIL import Image
from playwright.sync_api import expect
from worksheets import PORTABLE

from nbexact import Formula, Table
from nbexact._answers.capture import capture
from nbexact._errors import AuthorError
from nbexact._pages.markup import formula

expect.set_options(timeout=60_000)

CUT_FORMULAS = """[...document.querySelectorAll("math:not(table math)")]
    .filter(each => each.scrollWidth > each.clientWidth + 1 && each.clientWidth
        || each.getBoundingClientRect().right
            > each.closest(".prose, .data, main").getBoundingClientRect().right + 1)
    .map(each => each.textContent)"""


@pytest.fixture(scope="module")
def context(chromium):  # noqa: F811
    made = chromium.new_context(viewport={"width": 360, "height": 740})
    yield made
    made.close()


@pytest.fixture
def page(context, server):
    opened, complaints = context.new_page(), []
    opened.on("pageerror", lambda error: complaints.append(str(error)))
    opened.on("console", lambda each: "Failed to load" in each.text or complaints.append(each.text))
    opened.on(
        "request", lambda r: r.url.startswith((server.address, "data:", "blob:")) or complaints.append(r.url)
    )
    yield opened
    opened.evaluate("localStorage.clear()")
    opened.close()
    assert not complaints


def typed(kind, value):
    written = kind.written(value)
    if isinstance(written, dict):
        return "\n".join(f"{label}: {cell}" for label, cell in written.items())
    if kind.control == "lines":
        return "\n".join(written)
    return written if kind.options else str(written).replace("'", "")


def fill(page, answers):
    """Options are given as a key or a list of keys."""
    for name, answer in answers.items():
        form = page.locator(f"#part-{name}")
        if form.get_attribute("data-control") in ("text", "table", "lines"):
            if form.locator(".grid").is_visible():
                form.get_by_role("button", name="Type it on one line").click()
            form.get_by_role("textbox").fill(answer)
            continue
        for box in form.locator("input").all():
            chosen = box.get_attribute("value") in ([answer] if isinstance(answer, str) else answer)
            if chosen or box.get_attribute("type") == "checkbox":
                box.set_checked(chosen)


def check(page, answers):
    """The outcome that each of these parts then shows."""
    fill(page, answers)
    with page.expect_response(lambda response: "/check" in response.url):
        page.locator(f"#part-{list(answers)[-1]} .check").press("Enter")
    page.wait_for_selector("[aria-busy]", state="detached")
    return {name: page.locator(f"#part-{name}").get_attribute("data-outcome") for name in answers}


def mistakes(sheet):
    for name, part in sheet.solved.value_parts.items():
        for rule in part.mistakes:
            for wrong in sheet.values(part, rule):
                yield name, rule, wrong


def carried_slip(sheet):
    """A named mistake or a doubled answer, and a later one that is worked from it alone."""
    parts = sheet.solved.value_parts
    doubled = ((name, None, parts[name].kind.target(2 * sheet.answer(name))) for name in parts)
    for name, _, wrong in itertools.chain(mistakes(sheet), doubled):
        for later, part in sheet.solved.value_parts.items():
            with suppress(AuthorError):
                usable = wrong.shape == sheet.target(name).shape and parts[name].kind.in_domain(wrong)
                if name in part.reference.arguments and usable:
                    as_typed = sheet.read(name, parts[name].kind.as_captured(wrong))
                    (value,) = sheet.values(part, part.reference, {name: as_typed})
                    known = [sheet.target(later), *(v for key, _, v in mistakes(sheet) if key == later)]
                    if not any(part.kind.compare(value, each).credit for each in known):
                        return {name: wrong, later: value}
    raise AssertionError("no later part takes a mistaken one")


@pytest.mark.parametrize("name", PORTABLE)
def test_a_bundled_exercise_is_done_through_the_page(page, server, name):
    ticket, _, sheet = server.drawn(name)
    if sheet.solved.function_parts:
        # The server remembers that the tests of notebooks had the functions right on those numbers.
        ticket, _, sheet = server.drawn(name, start=7000)
    parts = sheet.solved.value_parts
    page.goto(f"{server.address}{name}#{ticket}")
    right = {key: typed(part.kind, sheet.target(key)) for key, part in parts.items()}
    field = next(
        key for key, part in parts.items() if not (part.kind.options or isinstance(part.kind, Table))
    )

    assert check(page, {field: "3 +* ("}) == {field: "unreadable"}
    assert set(check(page, right).values()) == {"correct"}
    expect(page.locator("#mastered")).to_be_visible(visible=not sheet.solved.function_parts)
    assert page.locator("#figure").is_visible() == bool(sheet.solved.figure)

    key, rule, wrong = next(mistakes(sheet))
    assert check(page, {key: typed(parts[key].kind, wrong)}) == {key: "mistake"}
    words = [word for word in rule.hint["en"].split() if word.isalpha()]
    assert max(words, key=len) in page.locator(f"#part-{key} .hint").inner_text()

    slip = {key: typed(parts[key].kind, value) for key, value in carried_slip(sheet).items()}
    outcomes = check(page, {key: right[key]} | slip)
    assert [outcomes[key] for key in slip] in (["mistake", "follow_through"], ["wrong", "follow_through"])
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    page.locator("#reveal").click()
    expect(page.locator("#solution")).to_be_visible()
    assert not page.evaluate(CUT_FORMULAS)


def test_the_numbers_shown_are_those_marked_and_a_reload_loses_nothing(page, server):
    page.goto(server.address)
    page.get_by_role("link", name="The normal equations").click()
    shown = page.locator(".data").text_content().replace("−", "-")
    xs, ys = (json.loads(f"[{half.partition(')')[0]}]") for half in shown.split("(")[1:])
    slope = f"{np.polyfit(xs, ys, 1)[0]:.6f}"
    assert check(page, {"slope": slope}) == {"slope": "correct"}
    fill(page, {"intercept": "sqrt(2)/3"})
    expect(page.locator("#part-intercept .reading mfrac msqrt")).to_be_visible()
    page.get_by_role("button", name="Show the worked solution").click()
    expect(page.locator("#solution")).to_be_focused()
    solution = page.locator("#solution").inner_text()

    page.reload()
    expect(page.locator("#solution")).to_be_visible()
    assert page.locator("#solution").inner_text() == solution
    assert page.locator(".data").text_content().replace("−", "-") == shown
    assert page.locator("#part-intercept input").input_value() == "sqrt(2)/3"
    expect(page.locator("#part-slope .badge")).to_have_text("Correct")
    expect(page.locator("#part-intercept .badge")).to_have_count(0)

    page.get_by_role("link", name="français").click()
    expect(page.locator("#part-slope .badge")).to_have_text("Juste")
    assert check(page, {"slope": slope.replace(".", ",")}) == {"slope": "correct"}
    french = page.locator(".data").text_content()
    page.get_by_role("button", name="Nouvelles données").click()
    expect(page.locator("#part-slope input")).to_have_value("")
    expect(page.locator("h1")).to_be_focused()
    assert page.locator(".data").text_content() != french
    expect(page.locator("#solution")).to_be_hidden()


def test_the_keyboard_is_enough_and_each_verdict_is_announced(page, server):
    ticket, numbers, _ = server.drawn("clash")
    page.goto(f"{server.address}clash#{ticket}")
    field = page.get_by_role("textbox", name="Your answer to question 1")
    expect(field).to_have_accessible_description("Square it. Give a number. The answer must be exact.")
    for _ in range(3):
        page.keyboard.press("Tab")
    page.keyboard.type(f"{2 * numbers['n']}\n")
    expect(page.get_by_role("status")).to_contain_text("Question 1: A known mistake Hint You doubled it.")
    expect(field).to_be_focused()
    page.keyboard.type("1")
    expect(page.locator(".result .badge")).to_have_count(0)
    fill(page, {"square": "<img src=x onerror=alert(1)>"})
    assert check(page, {"square": "<b>x</b>"}) == {"square": "unreadable"}
    expect(page.locator("form img, form b")).to_have_count(0)


def test_mastery_needs_right_answers_without_the_solution_and_is_remembered(page, server):
    def solve():
        n = page.locator(".data mn").text_content()
        assert check(page, {"square": f"{n}^2"}) == {"square": "correct"}

    page.goto(f"{server.address}clash")
    page.get_by_role("button", name="Show the worked solution").click()
    expect(page.locator("#solution")).to_be_visible()
    solve()
    expect(page.locator("#progress")).to_contain_text("without the solution")
    expect(page.locator("#mastered")).to_be_hidden()
    page.get_by_role("button", name="New numbers").click()
    expect(page.get_by_role("textbox")).to_have_value("")
    solve()
    page.get_by_role("link", name="All exercises").click()
    expect(page.locator("[data-exercise=clash] .mastered")).to_be_visible()
    expect(page.locator("[data-exercise=few] .mastered")).to_be_hidden()


def test_a_data_set_is_downloaded_and_several_options_are_ticked(page, server):
    page.goto(f"{server.address}sample")
    with page.expect_download() as download:
        page.get_by_role("button", name="Download table.csv").click()
    total = sum(int(row["x"]) for row in csv.DictReader(download.value.path().read_text().splitlines()))
    keys = [key for key, n in zip("abc", (2, 3, 4), strict=True) if total % n == 0]
    assert check(page, {"total": str(total), "evens": keys}) == {"total": "correct", "evens": "correct"}


def test_a_lost_connection_and_a_lapsed_ticket_are_explained(page, context, server):
    page.goto(f"{server.address}clash#0.lapsed")
    expect(page.get_by_role("alert")).to_contain_text("no longer offered")
    fill(page, {"square": "5"})
    context.set_offline(True)
    page.get_by_role("textbox").press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("cannot be reached")
    context.set_offline(False)
    page.reload()
    expect(page.get_by_role("textbox")).to_have_value("5")


def test_the_notebook_that_the_page_offers_knows_the_page(page, server):
    page.goto(f"{server.address}clash?lang=fr")
    with page.expect_download() as download:
        page.get_by_role("button", name="Notebook R").click()
    notebook = json.loads(download.value.path().read_bytes())
    assert download.value.suggested_filename == "clash-practice-r.ipynb"
    assert notebook["cells"][1]["source"][-1] == f'PRACTICE_PAGE <- "{server.address}clash"'
    assert "Entraînement" in notebook["cells"][0]["source"][0]


def test_a_second_tab_and_the_back_button_erase_nothing(page, context, server):
    page.goto(f"{server.address}costly")
    fill(page, {"first": "1"})
    other = context.new_page()
    other.goto(f"{server.address}costly")
    check(other, {"second": "2"})
    other.close()
    fill(page, {"first": "11"})
    page.get_by_role("link", name="français").click()
    expect(page.locator("#part-second input")).to_have_value("2")
    fill(page, {"second": "22"})
    page.go_back()
    fill(page, {"first": "111"})
    page.reload()
    expect(page.locator("#part-first input")).to_have_value("111")
    expect(page.locator("#part-second input")).to_have_value("22")


def test_a_failed_load_is_tried_again_and_earlier_numbers_are_reopened(page, server):
    ticket, numbers, _ = server.drawn("costly")
    page.goto(f"{server.address}costly#{ticket}")
    check(page, {"first": str(numbers["n"])})
    expect(page.locator("#progress")).to_have_text("1 of 2 right. Score: 50%")
    page.route("**/question?*", lambda route: route.abort(), times=1)
    page.reload()
    page.get_by_role("button", name="Try again").click()
    expect(page.locator("#part-first")).to_have_attribute("data-outcome", "correct")
    page.get_by_role("button", name="New numbers").click()
    expect(page.locator("#part-first input")).to_have_value("")
    page.get_by_text("Your earlier numbers").click()
    expect(page.locator("#history li .points")).to_have_text("50%")
    page.get_by_role("button", name="Reopen").click()
    expect(page.locator("#part-first")).to_have_attribute("data-outcome", "correct")
    expect(page.locator(".data mn")).to_have_text(str(numbers["n"]))
    page.get_by_role("link", name="Next exercise: A sample").click()
    page.get_by_role("link", name="All exercises").click()
    expect(page.locator("[data-exercise=costly] .begun")).to_have_text("Begun · 50%")


def test_one_parts_solution_shows_no_other_and_in_another_tab_it_is_still_help(page, context, server):
    ticket, numbers, _ = server.drawn("costly", start=100)
    other, n = context.new_page(), numbers["n"]
    for tab in (page, other):
        tab.goto(f"{server.address}costly#{ticket}")
        tab.wait_for_selector("#part-second")
    other.locator("#part-second").get_by_role("button", name="Solution of this question").click()
    expect(other.locator(".worked mn")).to_have_text([str(n + 1)])
    other.close()
    assert set(check(page, {"first": str(n), "second": str(n + 1)}).values()) == {"correct"}
    expect(page.locator("#progress")).to_contain_text("without the solution")
    expect(page.locator("#mastered")).to_be_hidden()


def test_a_function_counts_towards_mastery_once_a_notebook_has_it_right(page, server):
    ticket, _, sheet = server.drawn("alone")
    page.goto(f"{server.address}alone#{ticket}")
    expect(page.locator("#progress")).to_contain_text("0 of 1 right")
    plan = sheet.calls(sheet.solved.parts["twice"])
    answers = {"twice": capture({"twice": lambda x: x + x}, "twice", plan)}
    server.ask(
        "alone/check", ticket=ticket, dialect="python", part="twice", answers=answers, tried={"twice": True}
    )
    page.evaluate("dispatchEvent(new Event('focus'))")
    expect(page.locator("#mastered")).to_be_visible()


def test_on_a_phone_the_data_stays_in_view_and_signs_have_keys(page, server):
    page.goto(f"{server.address}normal_equations?lang=fr")
    last = page.locator("form[data-control=text]").last
    last.locator(".typed:visible").first.click()
    expect(page.locator(".data")).to_be_in_viewport(ratio=0.99)
    last.get_by_role("button", name="√").click()
    page.keyboard.type("2")
    expect(last.locator(".typed:focus")).to_have_value("sqrt(2)")
    last.get_by_role("button", name="Aide à la saisie").click()
    expect(page.locator("#syntax")).to_contain_text("[1,5; -2]")


def test_the_page_follows_a_dark_theme(page, server):
    page.emulate_media(color_scheme="dark")
    page.goto(f"{server.address}clash")
    style = page.get_by_role("textbox").evaluate("each => ({...getComputedStyle(each)})")
    paper, ink = (max(map(int, re.findall(r"\d+", style[key]))) for key in ("backgroundColor", "color"))
    assert paper < 60 < 200 < ink


def test_a_double_inequality_is_shown_as_it_is_written():
    kind = Formula("eta")
    value = kind.read('["text", "0<eta<=4"]', kind.target(sympy.Symbol("eta") < 1))
    assert kind.latex(value, "fr") == r"0 < \eta \le 4"


@pytest.mark.parametrize("letter", ["m", r"\theta", r"\beta", "X"])
def test_a_hat_does_not_touch_its_letter(page, server, letter):
    page.goto(f"{server.address}clash")
    page.wait_for_selector(".data math")
    page.add_style_tag(content="#progress { font-size: 48px; }")
    show = "(place, html) => { place.innerHTML = html; return document.fonts.ready; }"
    page.locator("#progress").evaluate(show, str(formula(rf"\hat {letter}")))
    picture = np.array(Image.open(io.BytesIO(page.locator("#progress").screenshot())).convert("L"))
    inked = "".join("#" if row.min() < 200 else " " for row in picture)
    assert re.fullmatch(r"#+ {4,}#+", inked.strip())


def test_french_examples_have_decimal_commas(page, server):
    page.goto(f"{server.address}adam?lang=fr")
    expect(page.locator("form .quiet code").first).to_have_text("[1,5; -2]")
