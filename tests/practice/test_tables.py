"""A table as students type or paste it."""

import json

import pandas as pd
import pytest

from nbexact import Table
from nbexact._kinds.verdict import NotRead
from nbexact._marking.typed_tables import as_table

COLUMN = {"New York": 1.5, "Paris": -20}
WIDE = {"low": {"north": 1.5, "south": 2}, "high": {"north": 3, "south": 0.25}}
YEARS = {"2020": {"a": 1, "b": 2}, "2021": {"a": 3, "b": 4}}


def verdict(text, expected):
    kind = Table()
    target = kind.target(expected)
    try:
        return kind.compare(kind.read(as_table(json.dumps(["text", text])), target), target).outcome
    except NotRead as failure:
        return failure.verdict.outcome


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("New York: 1.5\nParis: -20", COLUMN),
        ("paris : −20\r\n\r\nnew york : 1,5\r\n", COLUMN),
        ("New York = 3/2\nParis = -2e1", COLUMN),
        ("New York,1.5\nParis,-20", COLUMN),
        ("city\tmean\nNew York\t1,5\nParis\t-20", COLUMN),
        ("New York;Paris\n1,5;-20", COLUMN),
        ("{'New York': 1.5, 'Paris': -20}", COLUMN),
        ("New York: 1,5; Paris: -20", COLUMN),
        ("New York:1,5\nParis:-20", COLUMN),
        ("New York:1,5;Paris:-20", COLUMN),
        ("New York:1,5, Paris:-20.", COLUMN),
        ("New York : 1,5 ;\nParis : -20 ;", COLUMN),
        ("New York ≈ 1,5\nParis → -20", COLUMN),
        ("New York 1,5; Paris -20", COLUMN),
        ("New York;1,5;Paris;-20", COLUMN),
        ("area:1 091,89 rooms:3,5", {"area": 1091.89, "rooms": 3.5}),
        ("2020:12,5\n2021:13,5", {2020: 12.5, 2021: 13.5}),
        ("12:30 4\n13:00 6", {"12:30": 4, "13:00": 6}),
        ("12:30: 4,5\n13:00: 6", {"12:30": 4.5, "13:00": 6}),
        ("a: sqrt(4)\nb: 3", {"a": 2, "b": 3}),
        ("a: 2 rooms\nb: 3 rooms", {"a": "2 rooms", "b": "3 rooms"}),
        ("a:12\nb:30", {"a": 12, "b": 30}),
        ("a: yes\nb: no", {"a": "yes", "b": "no"}),
        ("       low  high\nnorth  1.5  3\nsouth  2.0  0.25", WIDE),
        ("low; high\nnorth; 1,5; 3\nsouth; 2; 0,25", WIDE),
        (",low,high\nnorth,1.5,3\nsouth,2,0.25", WIDE),
        ("| side | low | high |\n|---|---|---|\n| north | 1.5 | 3 |\n| south | 2 | 1/4 |", WIDE),
        ("\t2020\t2021\na\t1\t3\nb\t2\t4", YEARS),
        (str(pd.Series(COLUMN)), COLUMN),
        (str(pd.Series(COLUMN, name="mean").rename_axis("city")), COLUMN),
        (str(pd.DataFrame(WIDE).rename_axis("side")), WIDE),
        (pd.DataFrame(WIDE).to_string(show_dimensions=True), WIDE),
    ],
)
def test_a_right_table_in_an_ordinary_form_is_right(text, expected):
    assert verdict(text, expected) == "correct"


@pytest.mark.parametrize(
    "text",
    ["New York: 1,5 m²\nParis: -20 m²", "New York 1,5 m2\nParis -20", "1,5; -20", "New York: 1,5 Paris -20"],
)
def test_a_table_with_units_or_no_labels_is_unreadable_and_not_wrong(text):
    assert verdict(text, COLUMN) == "unreadable"


def test_whether_a_table_is_readable_does_not_tell_whether_its_labels_are_right():
    assert verdict("Rome: 1,5\nOslo: -20", COLUMN) == "wrong"


def test_a_wrong_or_empty_table_is_not():
    assert verdict("New York: -20\nParis: 1.5", COLUMN) == "wrong"
    assert verdict(" \n", COLUMN) == "missing"
    assert verdict("---", COLUMN) == verdict("a: 1\n" * 9000, COLUMN) == "unreadable"
    assert verdict("a", COLUMN) != "correct"
