"""Tables, bases and units, as base R holds them."""

import pytest
from r_kernel import needs_r
from worksheets import written

from nbexact._catalogue import in_dialect
from nbexact._exercise.variant import Worksheet
from nbexact._marking.exercise import mark_exercise
from nbexact._notebooks.release.cells import exercise_cells
from nbexact._student import r as in_r

pytestmark = needs_r

EXERCISE = """
import pandas as pd

def draw(rng):
    return dict(sales=pd.DataFrame(dict(
        shop=list("nnssnnss"), day=list("abababab"),
        price=[3, 5, 8, 13, 4, 7, 2, 1], items=[1, 2, 4, 4, 6, 9, 7, 5]
    )))

exercise = Exercise(draw, en="## Kinds")
for name in ("by_shop", "by_both", "wide", "wide_by_both", "dear", "busy", "takings", "bands"):
    exercise.ask(name, Table(), en="?")
for name in ("plane", "nothing"):
    exercise.ask(name, Basis(), en="?")
exercise.ask("axes", Basis(orthonormal=True), en="?")
exercise.ask("speed", Number(unit="m/s"), en="?")
"""
SOLUTION = """
import pandas as pd
def by_shop(sales): return sales.groupby("shop").price.mean()
def by_both(sales): return sales.groupby(["shop", "day"]).price.mean()
def wide(sales): return sales.groupby("shop")[["price", "items"]].mean()
def wide_by_both(sales): return sales.groupby(["shop", "day"]).mean()
def dear(sales): return sales[sales.price > 4]
def busy(sales): return sales[sales.price > 4].groupby(["shop", "day"]).size()
def takings(sales): return sales[sales.price > 7].pivot_table("price", "items", "day", "sum")
def bands(sales): return pd.cut(sales.price, [0, 4, 20]).value_counts()
def plane(): return [[1, -1, 0], [1, 0, -1]]
def nothing(): return []
def axes(): return [[0.6, 0.8, 0], [0, 0, 1]]
def speed(): return 12.5
"""


@pytest.fixture(scope="module")
def quiz(tmp_path_factory):
    solved = written(tmp_path_factory.mktemp("course"), EXERCISE, SOLUTION)
    return solved, {"sales": {"data_frame": solved.draw.function(None)["sales"].to_dict("list")}}


def test_the_solution_is_ticked_and_earns_full_marks_and_no_prompt_speaks_python(r, quiz):
    solved, parameters = quiz
    r.set_up(solved, [parameters])
    cells = in_dialect("r", exercise_cells, solved, None, "en", parameters, True, in_r)
    ran = [r.run(cell["source"]) for cell in cells if cell["cell_type"] == "code"]
    assert "".join(each.stdout for each in ran).count("✓") == len(solved.parts)
    marked = r.marked(Worksheet(solved, parameters))
    assert {name: record.outcome for name, record in marked.items()} == dict.fromkeys(marked, "correct")
    assert not [word for word in ("pandas", "dict", "[]") if word in str([cell["source"] for cell in cells])]


def test_each_ordinary_form_is_read_by_the_check_and_by_the_grader(r, quiz):
    solved, parameters = quiz
    r.set_up(solved, [parameters])
    r.run(".nbexact$data('quiz')")
    for part, code, outcome, sign in [
        ("by_shop", "tapply(sales$price, sales$shop, mean)", "correct", "✓"),
        ("by_shop", "aggregate(price ~ shop, sales, mean)", "correct", "✓"),
        ("by_shop", "c(s = 6, n = 4.75)", "correct", "✓"),
        ("by_shop", "c(n = 6, s = 4.75)", "wrong", "✓"),
        ("by_shop", "c(4.75, 6)", "review", "✗"),
        ("by_shop", "4.75", "unreadable", "✗"),
        ("by_both", "with(sales, tapply(price, list(day, shop), mean))", "correct", "✓"),
        ("by_both", "xtabs(price / 2 ~ shop + day, sales)", "correct", "✓"),
        ("wide", "aggregate(cbind(items, price) ~ shop, sales, mean)", "correct", "✓"),
        ("wide", "sapply(split(sales[3:4], sales$shop), colMeans)", "correct", "✓"),
        ("wide_by_both", "aggregate(. ~ day + shop, sales, mean)", "correct", "✓"),
        ("dear", "subset(sales, price > 4)", "correct", "✓"),
        ("dear", "sales[order(-sales$price)[1:4], ]", "correct", "✓"),
        ("dear", "subset(sales, price > 3)", "wrong", "✓"),
        ("busy", "with(subset(sales, price > 4), table(shop, day))", "correct", "✓"),
        ("busy", "table(subset(sales, price > 4, c(day, shop)))", "correct", "✓"),
        ("busy", "as.data.frame(xtabs(~ shop + day, sales, price > 4))", "correct", "✓"),
        ("busy", "ftable(xtabs(~ shop + day, sales, price > 4))", "correct", "✓"),
        ("busy", "addmargins(xtabs(~ shop + day, sales, price > 4))", "review", "✓"),
        ("busy", "table(sales$shop, sales$day)", "wrong", "✓"),
        ("takings", "xtabs(price ~ items + day, sales, price > 7)", "correct", "✓"),
        ("bands", "table(cut(sales$price, c(0, 4, 20)))", "correct", "✓"),
        ("by_shop", "by(sales$price, sales$shop, mean)", "correct", "✓"),
        ("plane", "eigen(matrix(1, 3, 3))$vectors[, 2:3]", "correct", "✓"),
        ("plane", "list(c(0, 2, -2), c(1, -1, 0))", "correct", "✓"),
        ("plane", "rbind(c(0, 2, -2), c(1, -1, 0))", "correct", "✓"),
        ("plane", "c(1, -1, 0)", "wrong", "✓"),
        ("plane", "2", "unreadable", "✗"),
        ("nothing", "list()", "correct", "✓"),
        ("nothing", "diag(3)[, FALSE]", "correct", "✓"),
        ("axes", "qr.Q(qr(cbind(c(3, 4, 1), c(3, 4, 7))))", "correct", "✓"),
        ("speed", "'45 km/h'", "correct", "?"),
        ("speed", "25 / 2", "correct", "✓"),
        ("speed", "integrate(identity, 0, 5)", "correct", "✓"),
        ("speed", "as.difftime(5, units = 'mins')", "wrong", "?"),
        ("speed", "c(1, 2)", "unreadable", "✗"),
    ]:
        r.run(f"{part} <- {code}")
        said = r.run(f".nbexact$check('quiz', '{part}')")
        record = mark_exercise(Worksheet(solved, parameters), {part: r.captured(part)})[part]
        assert (record.outcome, (said.stdout + said.stderr)[0]) == (outcome, sign), (code, record)
