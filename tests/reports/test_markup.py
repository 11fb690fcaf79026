import runpy
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pytest
from bs4 import BeautifulSoup
from hypothesis import given, settings
from hypothesis import strategies as st

from nbexact._pages import markup
from nbexact._pages.markup import code_lines, comment, formula, markdown

LATEX = r"""$ $$ { } \text{ \href{ \style{ \class{ \unicode{ \color{ \operatorname{ \frac \left \right ^ _ &
\begin{pmatrix} \end{pmatrix} \\ x ' [ ]( ) ` &#x3c; &lt;"""
HTML = """--> <!-- </math> <math> <mtext> <table> <script> <style> <svg> javascript:f() ">"""
TAGS = ["<img src=x onerror=f()>", '<a href="', '<p class="badge" id="a" style="top:0">']
TAGS += ['<mi style="position:fixed;top:0">', '<img alt="', "<img src='//a/b'>", "![", "](a)"]
PIECES = [*LATEX.split(), *HTML.split(), *TAGS, " ", "\n"]


def soup(html):
    return BeautifulSoup(str(html), "html.parser")


@settings(derandomize=True, deadline=None, database=None, max_examples=300)
@given(st.lists(st.sampled_from(PIECES), max_size=14).map("".join))
def test_nothing_active_survives(source):
    for element in soup(markdown(source) + markdown(f"${source}$") + formula(source)).find_all():
        assert element.name not in ("script", "style", "svg", "iframe")
        assert not element.attrs.keys() & {"onerror", "src", "href", "class", "id"}
        assert "top:0" not in element.get("style", "")


def test_a_displayed_formula_may_have_lines_that_look_like_a_list():
    page = soup(markdown("So\n$$\na\n- b\n$$"))
    assert page.math.get_text() == "a−b" and not page.ul


def test_maths_inside_html_is_typeset():
    assert soup(markdown('<div class="alert">\nNote that $a<b$.\n</div>')).math.get_text() == "a<b"


@pytest.mark.parametrize(
    "source",
    [
        "<div>" + "".join(f"<b a{n}>" for n in range(1500)) + "</div>" + "<p>x</p>" * 2000,
        "[a]: https://" + "b" * 14_000 + "\n\n" + "[a]" * 5000,
    ],
    ids=["unclosed tags", "a link used again and again"],
)
def test_markup_that_a_parser_would_multiply_is_shown_as_text(source):
    assert len(markdown(source)) < 2 * len(source)


def test_an_attachment_is_embedded_each_time_it_is_used():
    url, text = (
        "data:image/png;base64,AAAA",
        '![](attachment:my%20work.png) <img src="attachment:my work.png">',
    )
    assert [image["src"] for image in soup(markdown(text, {"my work.png": url}))("img")] == [url, url]


def test_an_image_that_cannot_be_shown_is_named_and_never_fetched():
    page = soup(markdown("![](scan%201.png) ![](https://example.org/a.png)", language="fr"))
    assert not page.img and page.a["href"] == "https://example.org/a.png"
    assert "L’image scan 1.png ne peut pas" in page.get_text()


def test_a_comment_is_markdown_that_keeps_its_code_products_and_brackets():
    page = soup(comment("**No**: a*b*c and x**2 + y**2, <b>.\nSee $x^2$\n```\nif x:\n    f()\n```\n- one"))
    assert page.p.get_text() == "No: a*b*c and x**2 + y**2, <b>.\nSee x2"
    assert (page.strong.string, page.pre.get_text(), page.li.string) == ("No", "if x:\n    f()\n", "one")
    assert page.br and page.math


def test_code_keeps_its_text_line_for_line():
    source = '\nif a<b:  # <i>\n    s = """x\n</pre>"""\n%time f()'
    assert [soup(f"<pre>{line}</pre>").get_text() for line in code_lines(source)] == source.split("\n")


def test_no_line_starts_with_french_punctuation():
    page = soup(markdown("Que vaut « a < b » ? Voir `x ? y`, ou :name."))
    assert page.p.text == "Que vaut «\xa0a < b\xa0»\xa0? Voir x ? y, ou :name."


@pytest.mark.parametrize("name", ["markdown", "comment"])
def test_threads_that_begin_together_each_get_the_whole_text(name, request):
    request.addfinalizer(partial(sys.setswitchinterval, sys.getswitchinterval()))
    sys.setswitchinterval(1e-6)
    together = threading.Barrier(4)

    def render(function):
        together.wait(30)
        return function("*b* `c`").strip()

    with ThreadPoolExecutor(4) as threads:
        for _ in range(40):
            unused = runpy.run_path(markup.__file__)[name]
            assert set(threads.map(render, [unused] * 4)) == {"<p><em>b</em> <code>c</code></p>"}


@pytest.mark.parametrize("cell", ["$P(A|B)$", "$$P(A|B)$$", r"\\(P(A|B)\\)", r"$\|x\|$ and $|y|$"])
def test_a_bar_in_a_formula_ends_no_cell_of_a_table(cell):
    page = BeautifulSoup(markdown(f"| Event | Value |\n|---|---|\n| {cell} | 0.42 |"), "html.parser")
    event, value = page.select("td")
    assert value.text == "0.42" and event.text == BeautifulSoup(markdown(cell), "html.parser").text.strip()
    assert "|" in event.math.text or "‖" in event.math.text


def test_a_bar_outside_a_formula_still_does():
    table = "| a | b |\n|---|---|\n| `$` | `$` |\n| \\$1 | \\$2 |"
    assert [td.text for td in BeautifulSoup(markdown(table), "html.parser").select("td")] == [
        "$",
        "$",
        "$1",
        "$2",
    ]
