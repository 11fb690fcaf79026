"""Array, and the types of a Table's columns."""

import numpy as np
import pandas as pd
import pytest

from nbexact import Array, Table

CUBE = np.arange(12).reshape(2, 3, 2) / 7


@pytest.mark.parametrize("expected", [CUBE, CUBE[None], CUBE[0], CUBE[0, 0], CUBE[0, 0, 1]])
def test_an_array_of_any_rank_is_read_in_any_container(expected):
    kind = Array()
    for answer in (expected, expected.astype("float32"), expected.tolist(), str(expected.tolist())):
        assert kind.mark(answer, expected)
    assert kind.mark(expected + 1, expected).outcome == "wrong"
    target = kind.target(expected)
    assert kind.mark(kind.written(target), expected)
    assert np.allclose(np.array(kind.argument(target), float).reshape(expected.shape), expected)
    assert kind.latex(target, "fr").count("pmatrix") == {0: 0, 1: 2, 2: 2}.get(expected.ndim, 4)


@pytest.mark.parametrize("answer", [CUBE.ravel(), CUBE.reshape(2, 2, 3), CUBE[None], CUBE[0], 1])
def test_the_same_entries_in_another_shape_are_refused(answer):
    verdict = Array().mark(answer, CUBE)
    assert not verdict.credit and "2 × 3 × 2 is asked for" in verdict.message


def test_each_entry_may_earn_its_share():
    assert Array(partial=True).mark([CUBE[0], -CUBE[1]], CUBE).credit == 0.5


PEOPLE = pd.DataFrame({"name": ["Ada", "Bo"], "age": [7, 12], "code": ["01", "02"]})
TYPED = Table(types={"age": int, "code": str})


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"age": pd.array([7, 12], "Int8")}, "Correct"),
        ({"age": ["07", "12"]}, "age must hold integers"),
        ({"age": [7.0, 12.0]}, "age must hold integers"),
        ({"age": pd.array([7, None], "Int64")}, "no missing value"),
        ({"code": [1, 2]}, "code must hold text"),
    ],
)
def test_a_table_insists_on_its_types(change, words):
    verdict = TYPED.mark(PEOPLE.assign(**change), PEOPLE)
    assert words in verdict.message and bool(verdict) == (words == "Correct")


def test_types_must_suit_the_reference():
    with pytest.raises(ValueError, match="not a column"):
        Table(types={"aeg": int}).target(PEOPLE)
    with pytest.raises(ValueError, match="its own types"):
        Table(types={"code": float}).target(PEOPLE)
