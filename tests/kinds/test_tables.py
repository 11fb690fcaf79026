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
from nbexact._pages.maths import mathml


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
        (MEANS.to_dict() | {"Emperor": 3}, 3 / 4, "“Emperor” is not asked for"),
        (MEANS * [1, 1, 2], 2 / 3, "not right"),
        (MEANS.round(), 1 / 3, "too few figures"),
        (pd.concat([MEANS, MEANS]), 0, "more than once"),
        (DATA.groupby("species")[["bill", "mass"]].sum(), 0, "several columns"),
        (2 * MEANS.reset_index(drop=True), 0, "Check the labels"),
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
    assert Vector().mark({"a": 1, "b": 2}, [1, 2]).outcome == "review"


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


ORDERS = pd.DataFrame(
    {
        "day": pd.to_datetime(["2026-01-05", "2026-01-20", "2026-02-03", "2026-03-11", "2026-03-12"]),
        "shop": ["a", "b", "a", "a", "b"],
        "size": ["S", "S", "L", "S", "S"],
        "cost": [4.5, 18.0, 7.25, 31.0, 2.0],
    }
)
DEAR = ORDERS.loc[ORDERS.cost > 5, ["shop", "cost"]]
RENUMBERED = DEAR.reset_index(drop=True)
COUNTS, GRID = ORDERS.groupby(["shop", "size"]).size(), pd.crosstab(ORDERS.shop, ORDERS["size"])
MONTHS = ORDERS.groupby(ORDERS.day.dt.to_period("M")).cost.sum()
BY_YEAR = pd.DataFrame({"low": [1.5, 2.5], "high": [7.5, 9.5]}, index=[2020, 2021])
BY_SHOP = ORDERS.groupby("shop").cost.mean()


@pytest.mark.parametrize(
    ("answer", "expected", "result"),
    [
        # The numbers that a filter or a sort leaves on the rows.
        (DEAR, RENUMBERED, "correct"),
        (RENUMBERED, DEAR, "correct"),
        (DEAR.reset_index(), RENUMBERED, "correct"),
        (DEAR.set_index("shop"), RENUMBERED, "correct"),
        (DEAR.sort_values("cost"), RENUMBERED, "correct"),
        (DEAR.sort_values("cost").to_dict("records"), DEAR, "correct"),
        (DEAR.cost, RENUMBERED.cost, "correct"),
        (RENUMBERED.cost, DEAR.cost, "correct"),
        (DEAR.cost.sort_values(), RENUMBERED.cost, "row_numbers"),
        (DEAR.assign(shop=["a", "b", "a"]), RENUMBERED, "wrong"),
        (DEAR.iloc[[0, 1, 1]], RENUMBERED, "wrong"),
        (DEAR.iloc[[0, 1, 2, 2]], RENUMBERED, "wrong"),
        (ORDERS[["shop", "cost"]], RENUMBERED, "wrong"),
        (BY_YEAR.set_axis([2021, 2020]), BY_YEAR, "wrong"),
        (BY_YEAR.iloc[::-1].set_axis([1, 2]), BY_YEAR, "row_numbers"),
        # An empty group, as a zero or left out.
        (GRID, COUNTS, "correct"),
        (COUNTS, GRID, "correct"),
        (GRID.replace(0, 1), COUNTS, "wrong"),
        (COUNTS.iloc[1:], GRID, "wrong"),
        ({"a": 3, "b": 2, "c": 0}, {"a": 3, "b": 2}, "zero_cells"),
        ({"a": 3, "b": 2}, {"a": 3, "b": 2, "c": 0}, "zero_cells"),
        # Other names for the same labels.
        (ORDERS.resample("MS", on="day").cost.sum(), MONTHS, "correct"),
        (MONTHS, MONTHS.to_timestamp(how="end").rename(pd.Timestamp.normalize), "correct"),
        (MONTHS.set_axis(["Jan", "Feb", "Mar"]), MONTHS, "other_labels"),
        (MONTHS.set_axis(["Jan", "Feb", "Mar"]) + 1, MONTHS, "wrong"),
        ({"(0,5]": 2, "(5,40]": 3}, pd.cut(ORDERS.cost, [0, 5, 40]).value_counts(), "correct"),
        (list(BY_SHOP), BY_SHOP, "other_labels"),
        (list(DEAR.cost), RENUMBERED.cost, "other_labels"),
        (list(BY_SHOP + 1), BY_SHOP, "unreadable"),
        # More than was asked for.
        (pd.crosstab(ORDERS.shop, ORDERS["size"], margins=True), GRID, "extra_cells"),
        (ORDERS.groupby("shop").cost.agg(["size", "mean"]), BY_SHOP, "extra_cells"),
        (ORDERS[ORDERS.cost > 5], RENUMBERED, "extra_cells"),
        ({**BY_SHOP, "c": 4}, BY_SHOP, "wrong"),
        ({"a": "5.46%", "b": "7%"}, {"a": 5.46, "b": 7}, "percent"),
        ({"a": 0, "b": 2.5}, {"a": 4.4e-16, "b": 2.5}, "correct"),
    ],
)
def test_the_same_table_as_other_code_gives_it(answer, expected, result):
    verdict = Table().mark(answer, expected)
    assert (verdict.doubt.key if verdict.outcome == "review" else verdict.outcome) == result, verdict


def test_unlabelled_rows_must_be_in_order_only_if_that_is_asked():
    ranked = DEAR.sort_values("cost")
    assert Table(ordered=True).mark(ranked, ranked.reset_index(drop=True))
    assert Table(ordered=True).mark(DEAR, ranked.reset_index(drop=True)).outcome == "wrong"
