"""Plots, drawn as students draw them with the real libraries."""

import base64
import json
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
import seaborn
from matplotlib.figure import Figure
from worksheets import mark, written

from nbexact import Plot
from nbexact._answers.capture import capture
from nbexact._errors import AuthorError
from nbexact._exercise.variant import Worksheet
from nbexact._kinds.verdict import NotRead
from nbexact._notebooks.release.r_audit import audit_in_r
from nbexact._pages.plots import picture

LOSS = 0.2 + 0.5 * 0.85 ** np.arange(30)
SALES = pd.Series({"North": 12.0, "South": 7.5, "East": 31.0, "West": 18.25})
YEARS = pd.Series({2019: 4.0, 2020: 9.0, 2022: 6.0})
SAMPLE = np.random.default_rng(0).normal(size=200)
CLOUD = pd.DataFrame({"a": SAMPLE[:40], "b": SAMPLE[40:80], "sort": ["p", "q"] * 20})
GRID = pd.DataFrame({"x": [1.0, 2, 3], "y": [4.0, 6, 5]}, index=["p", "q", "r"])
FINE, COARSE = np.linspace(-3, 3, 400), np.linspace(-3, 3, 50)
REFERENCES = {
    "loss": "ax.plot(LOSS)",
    "tail": "ax.semilogy(0.1 ** np.arange(9))",
    "sales": "ax.bar(SALES.index, SALES)",
    "years": "ax.bar(YEARS.index, YEARS)",
    "grouped": "GRID.plot.bar(ax=ax)",
    "sample": "ax.hist(SAMPLE, bins=8)",
    "cloud": "ax.scatter(CLOUD.a, CLOUD.b)",
    "curve": "ax.plot(FINE, np.sin(FINE))",
    "level": "ax.plot(LOSS); ax.axhline(0.2)",
}


def drawn(code):
    ax = Figure().add_subplot()
    exec(code, globals() | {"ax": ax, "sns": seaborn})
    return ax


@pytest.mark.parametrize(
    ("name", "code", "expected"),
    [
        ("loss", "ax.plot(range(30), list(LOSS), 'r--o', lw=3); ax.set_title('Loss'); ax.grid()", "correct"),
        ("loss", "pd.Series(LOSS).plot(ax=ax, logy=True)", "correct"),
        ("loss", "sns.lineplot(x=np.arange(30), y=LOSS, ax=ax)", "correct"),
        ("loss", "ax.scatter(range(30), LOSS.round(3))", "correct"),
        ("loss", "ax.plot(LOSS); ax.axhline(0); ax.axvline(3); ax.annotate('end', (29, 0.2))", "correct"),
        ("loss", "ax.plot(range(1, 31), LOSS)", "plot_axis"),
        ("loss", "ax.plot(LOSS[1:])", "plot_axis"),
        ("loss", "ax.plot(LOSS, range(30))", "plot_axis"),
        ("loss", "ax.plot(range(0, 30, 5), LOSS[::5])", "plot_less"),
        ("loss", "ax.plot(LOSS); ax.twinx().plot(1 - LOSS)", "plot_more"),
        ("loss", "ax.bar(range(30), LOSS)", "plot_form"),
        ("loss", "ax.plot(np.log(LOSS))", "plot_scale"),
        ("loss", "ax.plot(LOSS + 0.008)", "plot_near"),
        ("loss", "ax.fill_between(range(30), LOSS)", "plot_unread"),
        ("loss", "ax.plot(LOSS[::-1])", "wrong"),
        ("loss", "ax.plot(30 * LOSS)", "wrong"),
        ("loss", "ax.plot([1, 2, 3], [1, 4, 9])", "wrong"),
        ("loss", "ax.plot([0], [0.7], 'o')", "wrong"),
        ("loss", "ax.plot(LOSS * np.nan)", "wrong"),
        ("loss", "ax.axhline(0.2)", "wrong"),
        ("loss", "ax.set_title('Loss'); ax.plot([])", "missing"),
        ("tail", "ax.plot(0.1 ** np.arange(9))", "correct"),
        ("tail", "ax.plot(np.maximum(0.1 ** np.arange(9), 1e-4))", "wrong"),
        ("sales", "SALES.sort_values().plot.barh(ax=ax, color='green')", "correct"),
        (
            "sales",
            "sns.barplot(x=SALES.index, y=SALES.values, hue=SALES.index, legend=True, ax=ax)",
            "correct",
        ),
        (
            "sales",
            "sns.barplot(pd.concat([SALES - 1, SALES + 1]).reset_index(), x='index', y=0, ax=ax)",
            "correct",
        ),
        (
            "sales",
            "ax.bar(range(4), SALES, width=1); ax.set_xticks(range(4), SALES.index.str.upper())",
            "correct",
        ),
        ("sales", "[ax.bar(name, value) for name, value in SALES.items()]", "correct"),
        ("sales", "ax.bar(range(4), SALES)", "plot_axis"),
        ("sales", "ax.bar(list('NSEW'), SALES)", "plot_axis"),
        ("sales", "ax.plot(SALES.index, SALES)", "plot_form"),
        ("sales", "ax.bar(SALES.index, 100 * SALES / SALES.sum())", "plot_scale"),
        ("sales", "ax.pie(SALES)", "plot_unread"),
        ("sales", "ax.bar(SALES.index, sorted(SALES))", "wrong"),
        ("sales", "ax.bar(SALES.index, 1)", "wrong"),
        ("years", "YEARS.plot.bar(ax=ax)", "correct"),
        ("years", "sns.barplot(x=YEARS.index, y=YEARS.values, ax=ax)", "correct"),
        (
            "grouped",
            "sns.barplot(GRID.stack().reset_index(), x='level_0', y=0, hue='level_1', ax=ax)",
            "correct",
        ),
        ("grouped", "GRID.x.plot.bar(ax=ax)", "plot_less"),
        ("sample", "sns.histplot(SAMPLE, bins=8, ax=ax)", "correct"),
        ("sample", "pd.Series(SAMPLE).plot.hist(bins=8, ax=ax, rwidth=0.9)", "correct"),
        ("sample", "ax.hist(SAMPLE, bins=20)", "plot_bins"),
        ("sample", "ax.hist(SAMPLE, bins=8, density=True)", "plot_bins"),
        ("sample", "ax.hist(SAMPLE, bins=8, histtype='step')", "plot_unread"),
        ("sample", "ax.hist(SAMPLE**2, bins=8)", "wrong"),
        ("cloud", "sns.scatterplot(CLOUD, x='a', y='b', hue='sort', ax=ax)", "correct"),
        ("cloud", "[ax.plot(g.a, g.b, 'x') for _, g in CLOUD[::-1].groupby('sort')]", "correct"),
        ("cloud", "CLOUD.plot.scatter('a', 'b', c='a', ax=ax)", "correct"),
        ("cloud", "ax.scatter(CLOUD.a, -CLOUD.b)", "wrong"),
        ("curve", "ax.plot(COARSE, np.sin(COARSE))", "correct"),
        ("curve", "ax.plot(2 * FINE, np.sin(2 * FINE))", "plot_more"),
        ("curve", "ax.plot(COARSE, np.cos(COARSE))", "wrong"),
        ("level", "ax.axhline(0.2, ls=':'); ax.plot(LOSS)", "correct"),
        ("level", "ax.plot(LOSS)", "plot_less"),
    ],
)
def test_a_plot_is_marked_by_its_data(name, code, expected):
    verdict = Plot().mark(drawn(code).figure, drawn(REFERENCES[name]))
    assert (verdict.doubt.key if verdict.doubt else verdict.outcome) == expected


@pytest.mark.parametrize(
    "held", ["ax", "ax.lines", "ax.plot(LOSS)", "(ax.figure, ax)", "ax.set_title('')", "np.array([[ax]])"]
)
def test_whatever_a_plotting_function_returns_stands_for_its_figure(held):
    ax = drawn("ax.plot(LOSS)")
    assert Plot().mark(list(ax.lines) if held == "ax.lines" else eval(held), ax)


def test_what_hist_and_bar_return_too():
    for name in ("sample", "sales"):
        assert Plot().mark(eval(REFERENCES[name], globals(), {"ax": drawn("")}), drawn(REFERENCES[name]))


def test_a_huge_figure_is_not_sent_and_goes_to_a_person():
    ax = drawn("ax.plot(np.arange(500_000))")
    assert len(capture({"x": ax}, "x")) < 200
    assert Plot().mark(ax, drawn("ax.plot(LOSS)")).outcome == "review"


@pytest.mark.parametrize(
    "marks", [None, [1], [[]], [["line", [1], [], []]], [["line", ["1"], [1], []]], [[[], [1], [1], []]]]
)
def test_a_malformed_drawing_is_refused(marks):
    with pytest.raises(NotRead):
        Plot().read(json.dumps(["figure", ["other", "F"], {"marks": marks, "log": [False, False]}]), None)


@pytest.mark.parametrize(
    "code",
    [*REFERENCES.values(), "ax.bar(['</svg>\\0', '&'], [0, 0])", "ax.plot([1e299, -1e299], [5e-324, 0])"],
)
def test_a_picture_is_well_formed(code):
    url = picture(capture({"x": drawn(code)}, "x"), "fr")
    assert len(ElementTree.fromstring(base64.b64decode(url.partition(",")[2])).findall("{*}path")) > 1


@pytest.mark.parametrize("name", REFERENCES)
def test_the_solution_cell_draws_the_reference(name):
    reference = drawn(REFERENCES[name])
    assert Plot().mark(drawn(Plot().source(Plot().target(reference))), reference)


EXERCISE = """
    exercise = Exercise(lambda rng: dict(k=3), en="Lines")
    exercise.ask("slope", Number(), en="Twice k?")
    exercise.ask("line", Plot(), en="Draw the multiples of the slope.")
"""
SOLUTION = """
    def slope(k):
        return 2 * k
    def line(ax, slope):
        ax.plot([0, slope, 2 * slope])
    @mistake(line, en="Upside down.")
    def falling(ax, slope):
        ax.plot([0, -slope, -2 * slope])
"""


def test_a_plot_has_named_mistakes_and_follows_through(tmp_path):
    sheet = Worksheet(written(tmp_path, EXERCISE, SOLUTION), {"k": 3})
    assert mark(sheet, {"line": drawn("ax.plot([0, -6, -12])")})["line"].mistake == "falling"
    followed = mark(sheet, {"slope": 60, "line": drawn("ax.plot([0, 60, 120])")})["line"]
    assert (followed.outcome, followed.credit) == ("follow_through", 1)


def test_a_plot_is_refused_in_r_by_name(tmp_path):
    with pytest.raises(AuthorError, match="line is a Plot"):
        audit_in_r(written(tmp_path, EXERCISE, SOLUTION), [{"k": 3}], "en", "ir")


def test_a_reference_that_cannot_be_compared_is_refused():
    with pytest.raises(ValueError, match="leave out all else"):
        Plot().target(drawn("ax.plot(LOSS); ax.imshow(np.eye(2))"))
