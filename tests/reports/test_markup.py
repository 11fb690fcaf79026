import pytest
from bs4 import BeautifulSoup
from hypothesis import given, settings
from hypothesis import strategies as st

from nbexact._reports.markup import code_lines, formula, markdown

LATEX = r"""$ $$ { } \text{ \href{ \style{ \class{ \unicode{ \color{ \operatorname{ \frac \left \right ^ _ &
\begin{pmatrix} \end{pmatrix} \\ x ' [ ]( ) ` &#x3c; &lt;"""
HTML = """--> <!-- </math> <math> <mtext> <table> <script> <style> <svg> javascript:f() ">"""
TAGS = ["<img src=x onerror=f()>", '<a href="', '<p class="badge" id="a" style="top:0">']
PIECES = [*LATEX.split(), *HTML.split(), *TAGS, " ", "\n"]


def soup(html):
    return BeautifulSoup(str(html), "html.parser")


@settings(derandomize=True, deadline=None, database=None, max_examples=300)
@given(st.lists(st.sampled_from(PIECES), max_size=14).map("".join))
def test_nothing_active_survives(source):
    for element in soup(markdown(source) + markdown(f"${source}$") + formula(source)).find_all():
        assert element.name not in ("script", "style", "svg", "iframe")
        assert not element.attrs.keys() & {"onerror", "src", "href", "class", "id", "style"}


@pytest.mark.parametrize(
    "latex",
    [
        r"\def\a{\a\a}\a",
        r"\newcommand{\a}[1]{#1#1}" + r"\a{" * 40 + "x" + "}" * 40,
        r"\sideset{_a}{_b}{" * 40 + "x" + "}" * 40,
        "{" * 5000,
        "x+" * 20_000,
        r"\frac{",
    ],
    ids=["recursive", "doubling", "sideset", "deep", "long", "broken"],
)
def test_a_formula_that_is_broken_or_could_grow_without_bound_shows_as_its_source(latex):
    assert soup(formula(latex)).code.get_text() == latex


@pytest.mark.parametrize(
    ("latex", "shown"),
    [
        (r"\mathbb R \boldsymbol\theta \mathbf{x}", "ℝ𝜽𝐱"),
        (r"\text{a<b \& c\_d}", "a<b\xa0&\xa0c_d"),
        (r"\begin{aligned} a &= b \\[2pt] c &= d \end{aligned}", "a=bc=d"),
        (r"\lVert x \rVert", "‖x‖"),
    ],
)
def test_latex_becomes_the_characters_that_a_browser_draws(latex, shown):
    assert soup(formula(latex)).math.get_text() == shown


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


def test_an_attachment_is_embedded():
    url = "data:image/png;base64,AAAA"
    assert soup(markdown("![](attachment:my%20work.png)", {"my work.png": url})).img["src"] == url


def test_code_keeps_its_text_line_for_line():
    source = '\nif a<b:  # <i>\n    s = """x\n</pre>"""\n%time f()'
    assert [soup(f"<pre>{line}</pre>").get_text() for line in code_lines(source)] == source.split("\n")
