"""Function, through the same capture that runs beside the student's notebook."""

import json

import numpy as np
import pytest
import scipy.linalg

from nbexact import Function, Number, Vector
from nbexact._answers.capture import capture
from nbexact._kinds.function.cases import draw_cases
from nbexact._kinds.verdict import NotRead


class Bench:
    def __init__(self, kind, reference):
        self.kind, self.cases = kind, draw_cases(kind.groups)
        self.target = kind.behaviour(self.cases, reference)

    def value(self, function):
        return self.kind.read(
            capture({"f": function}, "f", self.kind.calls(lambda: self.target)), self.target
        )

    def mark(self, function):
        return self.kind.compare(self.value(function), self.target)

    def matches(self, function, mistake):
        return self.kind.matches(self.value(function), self.kind.behaviour(self.cases, mistake), self.target)


def easy(rng):
    X = np.array([[rng.uniform(-3, 3), 1] for _ in range(4)])
    return {"X": X, "y": X @ [2, 3]}


def ill_conditioned(rng):
    X = np.array([[1 + 1e-7 * rng.random(), 1] for _ in range(8)])
    return {"X": X, "y": X @ [2, 3]}


def normal_equations(X, y):
    return np.linalg.solve(X.T @ X, X.T @ y)


def by_qr(matrix, values):
    q, r = np.linalg.qr(matrix)
    return np.linalg.solve(r, q.T @ values)


FIT = Bench(
    Function(Vector(rel=1e-5), easy=easy, hard=ill_conditioned), lambda X, y: scipy.linalg.lstsq(X, y)[0]
)
SPLIT = Bench(
    Function(
        (Number(), Number()),
        positive=lambda rng: {"a": rng.randint(20, 99), "b": rng.randint(2, 9)},
        negative=lambda rng: {"a": rng.randint(-99, -20), "b": 100},
    ),
    lambda a, b: divmod(a, b),
)


def test_a_right_function_passes_whatever_it_does_to_its_arguments():
    def destructive(X, y):
        result = by_qr(X, y)
        X[:] = y[:] = 0
        return result.tolist()

    assert FIT.mark(by_qr) and FIT.mark(destructive) and FIT.mark(by_qr)


def test_cases_are_the_same_every_time():
    assert [c.text for c in draw_cases(FIT.kind.groups).each] == [c.text for c in FIT.cases.each]


def test_credit_is_the_share_of_groups():
    verdict = FIT.mark(normal_equations)
    assert (verdict.outcome, verdict.credit) == ("partial", 0.5)
    assert "X = array([[1.0000" in verdict.message
    assert "group hard" in verdict.message


@pytest.mark.parametrize(
    ("function", "words"),
    [
        (lambda a, b: (0, 0.25), "returned [0, 0.25]"),
        (lambda a, b: None if a > 0 else (0, 0), "returned nothing"),
        (lambda a, b: a, "the 2 values"),
        (lambda a, b: (a, float("nan")), "not a finite real number"),
        (lambda a: a, "raised TypeError"),
    ],
)
def test_the_message_shows_an_input_and_what_came_back(function, words):
    verdict = SPLIT.mark(function)
    assert verdict.outcome == "wrong"
    assert verdict.message.index(words) < verdict.message.index("Input (group positive): a = ")


@pytest.mark.parametrize(
    ("function", "matched"),
    [
        (normal_equations, True),
        (lambda X, y: np.linalg.inv(X.T @ X) @ X.T @ y, True),
        (lambda X, y: scipy.linalg.cho_solve(scipy.linalg.cho_factor(X.T @ X), X.T @ y), True),
        (lambda X, y: -by_qr(X, y), False),
        (lambda X, y: by_qr(X, y) if len(y) == 4 else y[99], False),
        (by_qr, False),
    ],
)
def test_an_unstable_mistake_is_known_by_where_it_fails(function, matched):
    assert FIT.matches(function, normal_equations) == matched


def test_a_stable_mistake_is_known_by_its_results():
    def truncating(a, b):
        return int(a / b), a - b * int(a / b)

    assert SPLIT.matches(truncating, truncating)
    assert not SPLIT.matches(lambda a, b: divmod(abs(a), b), truncating)


def test_a_mistake_may_raise_or_have_another_shape():
    def rooted(a, b):
        return divmod(a, b if a > 0 else 0)

    assert SPLIT.matches(rooted, rooted)
    assert not SPLIT.matches(lambda a, b: 1 / 0, rooted)
    assert FIT.matches(lambda X, y: y, lambda X, y: y)
    assert "length 2" in FIT.mark(lambda X, y: y).message


@pytest.mark.parametrize("bench", [FIT, SPLIT])
def test_the_least_precise_right_results_pass(bench):
    kind, target = bench.kind, bench.target
    assert kind.compare(kind.read(kind.as_captured(target), target), target)


@pytest.mark.parametrize("last", [["unfinished"], ["slow"]])
def test_a_call_that_did_not_end_goes_to_review(last):
    results = json.loads(SPLIT.kind.as_captured(SPLIT.target))[1]
    value = SPLIT.kind.read(json.dumps(["calls", [*results[:-1], last]]), SPLIT.target)
    assert SPLIT.kind.compare(value, SPLIT.target).outcome == "review"


def test_a_reference_that_raises_gives_review():
    verdict = Bench(SPLIT.kind, lambda a, b: 1 / 0).mark(divmod)
    assert verdict.outcome == "review"
    assert "ZeroDivisionError" in verdict.message


@pytest.mark.parametrize(("answer", "outcome"), [(..., "missing"), (3, "unreadable")])
def test_what_is_not_a_function_is_not_read(answer, outcome):
    with pytest.raises(NotRead) as caught:
        SPLIT.value(answer)
    assert caught.value.verdict.outcome == outcome


def test_the_authors_errors_say_what_to_do():
    with pytest.raises(TypeError, match="kind of the results"):
        Function(Number, small=easy)
    with pytest.raises(TypeError, match="groups of cases"):
        Function(Number())
    with pytest.raises(ValueError, match="by name"):
        draw_cases({"small": lambda rng: (1, 2)})
    with pytest.raises(ValueError, match="cannot be a set"):
        draw_cases({"small": lambda rng: {"x": {1}}})


def test_a_function_left_as_it_was_handed_out_is_missing():
    with pytest.raises(NotRead) as caught:
        FIT.mark(lambda X, y: None)
    assert caught.value.verdict.outcome == "missing"
    assert "End it with `return`" in caught.value.verdict.message


def test_all_that_lstsq_returns_is_called_a_tuple():
    assert "a tuple of 4 values" in FIT.mark(lambda X, y: np.linalg.lstsq(X, y, rcond=None)).message
