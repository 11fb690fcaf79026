from fractions import Fraction

import pytest

from nbexact._errors import AuthorError
from nbexact._notebooks.release.request import Request, read_request

VALUES = {"xs": [0, Fraction(1, 10), -2], "lam": Fraction(1, 1000)}


def read(source, cell_type="raw"):
    return read_request({"cell_type": cell_type, "source": source})


@pytest.mark.parametrize(
    "source",
    [
        "exercise: line\nvalues: {xs: [0, 0.1, -2], lam: 0.001}\npoints: 1.5",
        "---\r\nExercise: line  # the first\r\n\r\n"
        "Values:\r\n\txs: [0,.1,-2]\r\n\tlam: 1e-3\r\nPoints: 1,5\r\n---\r\n",
        "\ufeffexercice\u00a0: line\nvalues :\n  xs: [00, 1/10, −2]\n  lam: 0,001\npoints: '1.50'",
        '{"exercise": "line", "values": {"xs": [0, 0.1, -2.0], "lam": 0.001}, "points": 1.5}',
        "  exercise: line\n  points: 3/2\n  values:\n    lam: 0.001\n    xs:\n    - 0\n    - 0.1\n    - -2",
        "```yaml\nexercise: line\npoints: 1.5\nvalues: {lam: 0.001, xs: [0, 0.1, -2]}\n```\n",
    ],
)
def test_a_cell_as_people_type_it(source):
    assert read(source) == Request("line", None, VALUES, 1.5)


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("exercise:line", "space after the colon"),
        ("exercise: line\nvalues: {lam: 1,5}", "1,5 could be one number or two"),
        ("exercise: line\nvalues: {xs: [0,5, 1,5]}", "0,5 could be one number or two"),
        ("exercise: line\nvalues: {xs: [0,5; 1]}", "0,5 could be one number or two"),
        ("exercise: line\nvalues:\n  n: 1,000", "1,000 is in doubt"),
        ("exercise: line\nvalues:\n  n: 12\u202f500", "12 500 is in doubt"),
        ("exercise: line\nvalues:\n  n: 1.000.000", "in doubt"),
        ("exercise: line\nvalues:\n  xs:\n  - 1,000.5", "in doubt"),
        ("exercise: line\npoints: 1,000", "in doubt"),
        ("exercise: line\nvalues: {xs: [1,000]}", "1,000 could be one number or two"),
        ("exercise: line\nvalues: {n: 1, n: 2}", "given twice"),
        ("exercise: line\npoints: 1\nPoints: 2", "given twice"),
        ("exercise: line\nvariant:", "one name"),
        ("exercise: line\nvalues: {xs: [1", "not valid YAML"),
        ("exercise: line\nvalue: {}", "'value' is not a key"),
        ("exercise: line\nexercise: other", "one cell for each"),
        ("exercise: line\nvariant: a\nvalues: {}", "not both"),
        ("exercise: line\npoints: many", "give a number"),
        ("exercise: line\nvalues: {a: &x [1], b: *x}", "alias"),
        ("exercise: line\nvalues: {a: " + "[" * 5000, "limit of 10"),
        ("exercise: line\n" + "#" * 300_000, "limit of 200,000"),
    ],
    ids=lambda text: text[:40],
)
def test_a_doubtful_cell_is_refused_by_name(source, message):
    with pytest.raises(AuthorError, match=message):
        read(source)


def test_other_cells_are_left_alone():
    assert read(r"\newpage") is None
    assert read("Exercise: prove that it converges.", "markdown") is None
    for text in ("Exercise 2", r"\section{Exercise two}", "# exercise: adam", "---\ntitle: exercises\n---"):
        assert read(text) is None


@pytest.mark.parametrize("cell_type", ["code", "markdown"])
@pytest.mark.parametrize(
    "source",
    ["exercise: adam\npoints: 2", "- exercise: adam", "exercice = adam", "```yaml\nexercise: adam\n```"],
)
def test_a_cell_of_another_type_is_not_released_as_it_is(source, cell_type):
    with pytest.raises(AuthorError, match="make it a raw cell"):
        read(source, cell_type)


@pytest.mark.parametrize(
    "source",
    [
        "excercise: line",
        "Exercises: line\npoints: 2",
        "variant: chapter",
        "- exercise: adam\n  points: 2",
        "exercise = adam",
        'Exercise="adam"',
        "exercise adam",
        "1. exercise: adam",
        "**exercise**: adam",
        "exercise\uff1aadam",
        "nbexact:\n  exercise: adam",
        "points: 2\nexercise - adam",
    ],
)
def test_a_misspelt_cell_is_not_released_as_text(source):
    with pytest.raises(AuthorError, match="check the spelling"):
        read(source)
