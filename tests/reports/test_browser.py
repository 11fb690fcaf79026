"""The pages in a real browser, with the network off."""

import pytest
from browser import chromium, visit  # noqa: F401

from nbexact._pages.markup import formula
from nbexact._pages.templating import font

# ruff: noqa: F811


def feedback(course, student):
    return course.root / "feedback" / student / "ps/ps.html"


def test_maths_and_figures_are_drawn_without_scripts(graded, visit):
    opened = visit(feedback(graded, "slip"), java_script_enabled=False)
    matrix = opened.page.locator("#cell-areas-sides dd")
    table, bracket = (matrix.locator(name).first.bounding_box() for name in ("mtable", "mo"))
    assert table["height"] > 1.8 * matrix.locator("mn").first.bounding_box()["height"]
    assert bracket["height"] > 0.9 * table["height"]
    assert opened.page.evaluate("[...document.fonts].map(font => font.status)") == ["loaded"]
    assert opened.page.locator("figure img").evaluate("image => image.naturalWidth") > 300
    assert opened.complaints == []


@pytest.mark.parametrize("bypass_csp", [False, True])
def test_markup_in_answers_outputs_comments_and_names_stays_inert(graded, visit, bypass_csp):
    for path, scripts in [(feedback(graded, "markup"), 0), (graded.root / "reports/ps.html", 1)]:
        opened = visit(path, bypass_csp=bypass_csp)
        assert '"><u>=1+1' in opened.page.inner_text("main")
        assert opened.page.locator("script").count() == scripts
        assert opened.page.locator("main :is(u, svg, iframe, style, [onerror], b.badge)").count() == 0
        assert opened.complaints == []


def test_the_table_sorts_both_ways_with_blanks_last(graded, visit):
    opened = visit(graded.root / "reports/ps.html")
    totals = sorted(graded.totals("ps").values())
    for expected in (totals, totals[::-1]):
        opened.page.locator("#students").get_by_role("button", name="Mark").click()
        column = opened.page.locator("#students td:nth-child(3)").all_inner_texts()
        assert column == [*(f"{total:g}" for total in expected), "–", "–"]
    opened.page.get_by_role("button", name="Id").click()
    assert opened.page.locator("#students td").first.inner_text().strip() == "absent"
    assert opened.complaints == []


def test_the_parts_sort_from_the_keyboard(graded, visit):
    page = visit(graded.root / "reports/ps.html").page
    page.locator("#parts").get_by_role("button", name="Full marks").focus()
    page.keyboard.press("Tab")
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    earned = [int(text.rstrip("%")) for text in page.locator("#parts td:nth-child(5)").all_inner_texts()]
    assert earned == sorted(earned) and earned[0] < earned[-1]


def test_the_embedded_font_draws_common_maths(visit, tmp_path):
    names = """ne notin nleq nsubseteq perp parallel nmid cong ncong approx propto oplus otimes cup bigcup
    bigoplus iint oint partial nabla aleph ell hbar Re forall nexists emptyset implies iff mapsto nearrow
    hookrightarrow rightharpoonup langle llbracket lfloor top vdash models therefore square dagger star
    varepsilon vartheta varrho varphi varpi Gamma Omega leqslant succeq lesssim triangleq coloneqq ddots"""
    alphabets = ["mathbb", "mathcal", "mathfrak", "mathbf", "mathsf", "boldsymbol", "mathit"]
    latex = [f"\\{name}" for name in names.split()] + [rf"\{a}{{{c}}}" for a in alphabets for c in "ACLNRZ"]
    latex += [
        r"\not\perp",
        r"\mathbb{1} \mathbf{0 x} \boldsymbol{\beta \Sigma}",
        r"\hat x \vec v \tilde x f''",
    ]
    maths = formula(" ".join(latex))
    (path := tmp_path / "maths.html").write_text(
        f"<meta charset=utf-8>{font()}<style>math{{font-family:'Page Math'}}</style>{maths}"
    )
    page = visit(path).page
    page.evaluate("document.fonts.ready")
    tools = page.context.new_cdp_session(page)
    root = tools.send("DOM.getDocument")["root"]["nodeId"]
    tools.send("CSS.enable")
    nodes = tools.send("DOM.querySelectorAll", {"nodeId": root, "selector": "mi, mo, mn"})["nodeIds"]
    used = [tools.send("CSS.getPlatformFontsForNode", {"nodeId": node})["fonts"] for node in nodes]
    assert len(nodes) > 100 and {each["isCustomFont"] for fonts in used for each in fonts} == {True}


def test_french_pages_fit_a_phone_and_print_the_code(graded, copy_of, visit):
    course = copy_of(graded)
    course.configure("c.Nbexact.language = 'fr'")
    course.nbexact("grade", "ps", status=1)
    course.nbexact("feedback", "ps")
    course.nbexact("report", "ps")
    report = course.root / "reports/ps.html"
    pages = {report: ("Bilan du devoir ps", "6,5"), feedback(course, "markup"): ("Votre réponse", "0,5")}
    for path, words in pages.items():
        opened = visit(path, width=340)
        assert all(word in opened.page.inner_text("main") for word in words)
        assert opened.page.evaluate("document.documentElement.scrollWidth") == 340
        assert opened.complaints == []
    code = opened.page.locator("#cell-areas-sides pre")
    assert not code.evaluate("code => code.checkVisibility()")
    opened.page.emulate_media(media="print")
    assert code.evaluate("code => code.checkVisibility()")
