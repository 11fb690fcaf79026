"""Maths is shown rightly or as its source, never as other maths."""

import unicodedata

import pytest
from bs4 import BeautifulSoup
from hypothesis import given, settings
from hypothesis import strategies as st

from nbexact._pages.markup import formula, markdown, preambles


def soup(html):
    return BeautifulSoup(str(html), "html.parser")


def drawn(page):
    assert not page.select("code:not(math code)")
    return "".join(page.get_text().replace("\N{FUNCTION APPLICATION}", "").split())


def cells(*sources):
    return [
        soup(markdown(text, {}, before)) for text, before in zip(sources, preambles(sources), strict=True)
    ]


@pytest.mark.parametrize(
    ("latex", "shown"),
    [
        (r"a \not= b \not< c \not\in D", "a≠b≮c∉D"),
        (r"X \not\perp Y", "X⟂\u0338Y"),
        (r"\arg\max f + \operatorname*{arg\,min}_x g", "argmaxf+argminxg"),
        (r"\mathbb R \boldsymbol\theta \mathbf{x}", "ℝ𝜽𝐱"),
        (r"\begin{aligned} a &= b \\[2pt] c &= d \end{aligned}", "a=bc=d"),
        (r"\begin{eqnarray} a &=& b \nonumber \end{eqnarray}", "a=b"),
        (r"\begin{equation}\begin{split} a &= b \end{split}\end{equation}", "a=b"),
        (r"\lVert x \rVert \sum_{\substack{i \\ j}}", "‖x‖∑ij"),
        (r"\mbox{if $x \le 0$ only}", "ifx≤0only"),
        (r"\mathtt{x\_1} = 2", "x_1=2"),
        (r"a = b \tag{A}", "a=b(A)"),
        (r"\DeclareMathOperator*{\best}{best} \best_x", "bestx"),
        (r"\newcommand{\v}[2][n]{#2_#1} \v{a} \v[k] b", "anbk"),
        (r"\def\pair#1#2{(#2, #1)} \let\a\alpha \pair\a b", "(b,α)"),
        (r"\newcommand{\R}{\rho} \R x % \R", "ρx"),
    ],
)
def test_latex_becomes_the_characters_that_a_browser_draws(latex, shown):
    assert unicodedata.normalize("NFC", drawn(soup(formula(latex)))) == shown


def test_text_keeps_its_spaces_and_its_escaped_characters():
    assert soup(formula(r"\text{a<b \& c\_d}")).get_text() == "a<b\xa0&\xa0c_d"


def test_lines_cover_what_they_were_given():
    page = soup(formula(r"\overline{A \cup B} + \cancel{x} + \boxed{y}"))
    lines = {element["notation"]: element.get_text() for element in page.select("[notation]")}
    assert lines == {"top": "A∪B", "updiagonalstrike": "x", "box": "y"}


def test_an_array_keeps_its_rules():
    page = soup(formula(r"\begin{array}{c|c} 1 & 2 \\ \hline 3 & 4 \end{array}"))
    for side, expected in (("right", ["1", "3"]), ("top", ["3", "4"])):
        assert [cell.get_text() for cell in page.select(f"mtd[style*=border-{side}]")] == expected


def test_a_line_break_does_not_make_a_product():
    assert [row.get_text() for row in soup(formula(r"a \\ b"))("mtr")] == ["a", "b"]


def test_macros_hold_from_their_cell_on_and_not_in_code():
    first, _, second, third, _ = cells(
        r"$\norm{x}$",
        r"$\newcommand{\norm}[1]{\lVert #1 \rVert}$",
        r"$\norm{x}$ $\renewcommand{\norm}[1]{|#1|}$ $\norm y$",
        r"$\norm{z}$",
        r"`$\def\norm{0}$`",
    )
    assert (first.code.string, drawn(second), drawn(third)) == (r"\norm{x}", "‖x‖|y|", "|z|")


def test_references_name_their_equations_even_in_later_cells():
    before, equations = cells(
        r"$\eqref{b}$, $\ref{a}$, $\eqref{c}$",
        "$$x \\label{a}$$\n\n\\begin{align} y \\tag{T}\\label{b} \\\\ w \\\\ \\label{c} z \\end{align}",
    )
    assert (drawn(before), drawn(equations)) == ("(T),1,(2)", "x(1)y(T)wz(2)")


@pytest.mark.parametrize(
    "source", [r"So \\(a_1^2\\).", r"So \\[a_1^2\\].", r"So \begin{equation*}a_1^2\end{equation*}."]
)
def test_jupyters_other_delimiters_are_read(source):
    page = soup(markdown(source))
    assert page.msubsup and drawn(page) == "Soa12."


@pytest.mark.parametrize(
    "latex",
    [
        r"\def\a{\a\a}\a",
        r"\def\a#1{\a{#1#1}}\a x",
        r"\newcommand{\a}[1]{#1#1}" + r"\a{" * 40 + "x" + "}" * 40,
        "{" * 9000 + "}" * 9000,
        r"\not" * 4900 + "=",
        r"\left(" * 1400,
        r"\sqrt" * 1400 + " x",
        "x+" * 20_000,
        r"\frac{",
        r"a \unheardof b",
        r"\eqref{nowhere}",
    ],
    ids=lambda latex: latex[:24],
)
def test_a_formula_that_is_broken_unknown_or_could_grow_without_bound_shows_as_its_source(latex):
    assert soup(formula(latex)).code.get_text() == latex


PIECES = r"""\def \let \newcommand \DeclareMathOperator \a #1 # { } [ ] 1 * = \text \tag \label \eqref $ \\ &
\begin{align} \end{align} \begin{array} \hat \vec \overline \cancel \not ^ _ ' \left \right \color é \ %"""


@settings(derandomize=True, deadline=None, database=None, max_examples=400)
@given(st.lists(st.sampled_from([*PIECES.split(), " ", "\0", "\ud800"]), max_size=10).map("".join))
def test_any_formula_is_typeset_or_shown_whole(latex):
    page = soup(formula(latex))
    assert page.math or page.code or not page.get_text()
