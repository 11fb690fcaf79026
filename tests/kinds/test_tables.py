"""Tables, as pandas makes them and as students type them."""

import json
import random

import numpy as np
import pandas as pd
import pytest
import sympy as sp
from worksheets import outcomes, written

from nbexact import Matrix, Table, Vector
from nbexact._exercise.variant import Worksheet
from nbexact._kinds.verdict import NotRead
from nbexact._marking.audit import draw_pool
from nbexact._reports.maths import mathml


def sample(seed):
    rng = np.random.default_rng(seed)
    return pd.DataFrame(
        {
            "species": np.resize(["Adelie", "Gentoo", "Chinstrap"], 36),
            "year": np.resize([2007, 2008], 36),
            "day": pd.to_datetime(np.resize(["2024-01-31", "2024-02-29"], 36)),
            "mass": rng.uniform(1, 90, 36),
            "bill": rng.uniform(1, 9, 36),
        }
    )


DATA = sample(0)
MEANS = DATA.groupby("species")["mass"].mean()


def forms(table):
    yield from (table, table.reset_index(), table.to_dict(), table.iloc[::-1].reset_index().reset_index())
    yield table.map(lambda x: float(f"{x:.3g}"))
    if table.ndim == 1:
        yield from (table.to_frame("other"), table.reset_index(name="other"), table.reset_index().values)
        yield table.unstack() if table.index.nlevels > 1 else table.to_frame().T
        yield table.swaplevel() if table.index.nlevels > 1 else list(table.items())
    else:
        yield from (
            table.iloc[:, ::-1],
            table.to_dict("index") if table.index.nlevels == 1 else table.stack(),
        )
    if table.reset_index().columns.nlevels == 1:
        yield from (table.reset_index().to_dict(orient) for orient in ("records", "list", "dict"))


@pytest.mark.parametrize(
    "keys",
    ["species", "year", "day", ["species", "year"], pd.cut(DATA["bill"], 2).rename("band")],
    ids=range(5),
)
@pytest.mark.parametrize("columns", ["mass", ["mass", "bill"]], ids=["series", "frame"])
def test_a_group_by_is_right_in_any_form_and_order_and_wrong_with_swapped_labels(keys, columns):
    right = DATA.groupby(keys, observed=True)[columns].mean()
    swapped = right.set_axis(right.index[[1, 0, *range(2, len(right))]])
    for expected in (right, right.reset_index(), right.to_dict()):
        for form in forms(right.sample(frac=1, random_state=1)):
            assert Table().mark(form, expected), (form, expected)
        for form in forms(swapped):
            assert "wrong labels" in Table().mark(form, expected).message, (form, expected)


def test_headings_of_agg_match_with_or_without_their_upper_level():
    flat = DATA.groupby("species")["mass"].agg(["mean", "std"])
    nested = DATA.groupby("species").agg({"mass": ["mean", "std"]})
    for answer, expected in [(flat, nested), (nested, flat), (nested.reset_index(), nested), (flat.T, flat)]:
        assert Table().mark(answer, expected)


def test_a_square_table_is_not_right_when_transposed():
    counts = pd.DataFrame([[5, 1], [2, 7]])
    assert Table().mark([[5, 1], [2, 7]], counts)
    assert not Table().mark(counts.T, counts)
    assert not Table().mark([[2, 7], [5, 1]], counts)


def test_text_cells_blanks_and_exact_values():
    expected = {"a": "Gentoo", "b": True, "c": sp.sqrt(2), "d": None, "e": "2020-02"}
    answer = {"A ": "gentoo", "b": "TRUE", "c": "sqrt(2)", "d": np.nan, "e": "2020-02"}
    assert Table(exact=True).mark(answer, expected)
    for change in [{"A ": "Adelie"}, {"b": 1}, {"c": 1.41}, {"d": 0}, {"e": "2021-03"}]:
        assert Table(exact=True).mark(answer | change, expected).outcome == "wrong"
    assert not Table().mark({"aa": 2, "Aa": 1}, {"Aa": 2, "aa": 1})


@pytest.mark.parametrize(
    ("answer", "credit", "words"),
    [
        (MEANS.iloc[1:], 2 / 3, "is missing"),
        (MEANS.to_dict() | {"All": 3}, 3 / 4, "“All” is not asked for"),
        (MEANS * [1, 1, 2], 2 / 3, "not right"),
        (MEANS.round(), 1 / 3, "too few figures"),
        (pd.concat([MEANS, MEANS]), 0, "more than once"),
        (DATA.groupby("species")[["bill", "mass"]].mean(), 0, "several columns"),
        (MEANS.reset_index(drop=True), 0, "Check the labels"),
    ],
)
def test_the_message_says_what_is_off_and_names_no_right_label(answer, credit, words):
    verdict = Table(partial=True).mark(answer, MEANS)
    assert (verdict.credit, Table().mark(answer, MEANS).credit) == (credit, 0)
    assert words in verdict.message
    assert verdict.text["fr"] != verdict.message
    assert "Adelie" not in verdict.message or "Adelie" in str(answer)


def test_order_counts_only_when_asked_and_never_among_ties():
    expected, kind = pd.Series({"a": 9, "b": 4, "c": 4}), Table(ordered=True)
    assert kind.mark({"a": 9, "c": 4, "b": 4}, expected)
    assert "order" in kind.mark({"b": 4, "a": 9, "c": 4}, expected).message
    ranked = MEANS.reset_index().sort_values("mass")
    assert kind.mark(MEANS.sort_values(), ranked)
    assert not kind.mark(MEANS.sort_values(ascending=False), ranked)


@pytest.mark.parametrize(
    ("answer", "words"),
    [
        ([1, 2, 3], "with labels"),
        (3, "with labels"),
        (DATA.groupby("species"), "with labels"),
        (pd.DataFrame(), "empty"),
        ({"a": [1, 2], "b": [1]}, "differ in length"),
        ({"a": 1, "b": [1]}, "one number or one text"),
        ({"a": 1, ("b", "c"): 1}, "levels"),
        ({"a": np.inf}, "finite"),
        (pd.DataFrame(np.zeros((10**5, 5))), "too many entries"),
        ([{i: 1} for i in range(3000)], "differ in length"),
    ],
)
def test_what_is_no_table_is_named(answer, words):
    verdict = Table().mark(answer, MEANS)
    assert (verdict.outcome, words in verdict.message) == ("unreadable", True), verdict


def test_forged_captures_are_refused_or_marked():
    rng, kind = random.Random(0), Table(ordered=True, partial=True)
    target = kind.target(DATA.groupby(["species", "year"])[["mass", "bill"]].mean())

    def node(depth):
        labels = {
            name: [
                [rng.choice(["", "a", "mass", "2007"])] * rng.randrange(3) for _ in range(rng.randrange(3))
            ]
            for name in ("rows", "columns")
        } | {"levels": ["species"] * rng.randrange(3)}
        cells = ["list", [node(depth - 1) for _ in range(rng.randrange(3))] if depth else []]
        labelled = ["labelled", cells, labels]
        plain = [
            ["number", "1"],
            ["text", "a"],
            ["missing"],
            ["label", ["missing"], "x"],
            ["array", cells, ""],
        ]
        return rng.choice(
            [cells, labelled, labelled, ["dict", ["missing"], labelled], rng.choice(plain)]
            if depth
            else plain
        )

    seen = set()
    for _ in range(3000):
        try:
            value = kind.read(json.dumps(node(rng.randrange(1, 3))), target)
            seen.add(kind.compare(value, target).outcome)
            kind.latex(value, "en")
        except NotRead as refusal:
            seen.add(refusal.verdict.outcome)
    assert seen == {"wrong", "unreadable", "missing"}


def test_labels_stay_text_on_the_page():
    kind = Table()
    shown = mathml(kind.latex(kind.target({r"<b>\x}_5%": 0.5, "b": "a&b"}), "fr"))
    assert "<mtable" in shown
    assert "<b>" not in shown


@pytest.mark.parametrize(
    "expected", [MEANS, MEANS.reset_index(), DATA.groupby(["day", "year"])[["mass", "bill"]].sum()]
)
def test_later_parts_get_the_form_that_the_reference_returned(expected):
    check = pd.testing.assert_series_equal if expected.ndim == 1 else pd.testing.assert_frame_equal
    check(Table().received(expected), expected, check_index_type=False)


def test_other_kinds_read_the_cells_alone():
    assert Vector().mark(MEANS, list(MEANS))
    assert Matrix().mark(DATA[["mass", "bill"]], DATA[["mass", "bill"]].to_numpy())
    assert Vector().mark({"a": 1, "b": 2}, [1, 2]).outcome == "unreadable"


def test_in_an_exercise(tmp_path):
    exercise = """
        import pandas as pd
        def draw(rng):
            return dict(df=pd.DataFrame({"g": list("abc") * 3, "x": [rng.randint(1, 99) for _ in range(9)]}))
        exercise = Exercise(draw, en="Group.")
        exercise.ask("means", Table(), en="?")
        exercise.ask("gap", Number(), en="?")
        exercise.ask("sums", Vector(), en="?")
        """
    solution = """
        def means(df): return df.groupby("g")["x"].mean()
        def gap(means): return means["a"] - means["c"]
        def sums(df): return df.groupby("g")["x"].sum()
        @mistake(means, en="Divide.")
        def summed(df): return df.groupby("g", as_index=False)["x"].sum()
        """
    solved = written(tmp_path, exercise, solution)
    audit = draw_pool(solved, 4, "seed")
    sheet = Worksheet(solved, audit.variants[0])
    a, b, c = map(int, sheet.answer("sums"))
    answers = {"means": {"c": c, "b": b, "a": a}, "gap": a - c}
    assert outcomes(sheet, answers) == {"means": "mistake", "gap": "follow_through"}
