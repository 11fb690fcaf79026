"""Whose marks wait on a question, given how the whole class did on it."""

import random

import pytest

from nbexact._book import witness
from nbexact._book.witness import Reason, Showing, hold_on
from nbexact._catalogue import Text
from nbexact._records import PartRecord


def a_class(passed=0, named=0, no_work=0, in_review=0, missed=0, **ways):
    """`missed` have nothing in common. Any other keyword is a way of missing."""
    results = {"passed": passed, "named": named, "no_work": no_work, "in_review": in_review, "missed": missed}
    alone = [(f"{name}{n}", Showing(name), None) for name, size in results.items() for n in range(size)]
    alike = [(f"{way}{n}", Showing.MISSED, way) for way, size in ways.items() for n in range(size)]
    return [witness.Testimony(*each) for each in alone + alike]


def reason(members, to_come=0):
    hold = hold_on(members, to_come)
    return hold and hold.reason


def test_a_shared_way_of_missing_holds_every_answer_that_lost_marks():
    hold = hold_on(a_class(passed=5, named=2, no_work=3, opposite=4, digit=1), 0)
    assert (hold.reason, hold.way, hold.answers, hold.passed) == (Reason.MISSED_ALIKE, "opposite", 12, 5)
    assert hold.alike == {"opposite0", "opposite1", "opposite2", "opposite3"}
    assert hold.waiting == hold.alike | {"digit0", "named0", "named1"}


def test_marks_lost_in_later_parts_wait_behind_a_held_one():
    later = {"slope": a_class(passed=8, named=1, missed=1, no_work=2), "intercept": a_class(passed=12)}
    assert hold_on(a_class(opposite=12), 0, later).behind == {"slope": {"named0", "missed0"}}
    assert hold_on(a_class(passed=12), 0, later) is None


@pytest.mark.parametrize(
    ("members", "expected"),
    [
        ({"passed": 1, "missed": 9}, Reason.FEW_PASS),
        ({"passed": 30, "missed": 270}, Reason.FEW_PASS),
        ({"passed": 15, "missed": 15}, None),
        ({"passed": 7, "opposite": 3}, None),
        ({"passed": 280, "opposite": 20}, None),
        ({"passed": 200, "opposite": 100}, Reason.MISSED_ALIKE),
        ({"opposite": 9, "no_work": 20}, None),
        ({"opposite": 10, "no_work": 200}, Reason.MISSED_ALIKE),
        ({"passed": 14, "missed": 16}, Reason.FEW_PASS),
        ({"named": 14}, None),
        ({"named": 18, "passed": 12}, None),
        ({"named": 180, "passed": 110, "missed": 10}, None),
        ({"named": 30}, Reason.FEW_PASS),
        ({"named": 20, "passed": 5, "missed": 5}, Reason.FEW_PASS),
        ({"in_review": 22, "missed": 8}, Reason.FEW_PASS),
        ({"passed": 29, "rounded": 1}, Reason.TIGHT_TOLERANCE),
        ({"passed": 295, "rounded": 5}, None),
        ({}, None),
    ],
)
def test_once_everyone_has_handed_in(members, expected):
    assert reason(a_class(**members)) == expected


@pytest.mark.parametrize(
    ("members", "to_come", "expected"),
    [
        ({"missed": 1}, 29, Reason.TOO_EARLY),
        ({"missed": 1}, None, Reason.TOO_EARLY),
        ({"passed": 1, "no_work": 1}, 28, None),
        ({"named": 1}, 29, Reason.TOO_EARLY),
        ({"named": 10}, 20, Reason.TOO_EARLY),
        ({"named": 10}, 4, None),
        ({"missed": 1}, 5, None),
        ({"missed": 1, "no_work": 25}, 4, None),
        ({"passed": 7, "opposite": 3}, 20, Reason.TOO_EARLY),
        ({"passed": 5, "missed": 5}, 20, Reason.TOO_EARLY),
        ({"passed": 26, "opposite": 3}, 1, None),
        ({"passed": 36, "digit": 2, "missed": 2}, 260, None),
        ({"passed": 36, "digit": 2, "missed": 2}, None, None),
        ({"opposite": 10}, 290, Reason.MISSED_ALIKE),
    ],
)
def test_while_answers_may_still_come(members, to_come, expected):
    assert reason(a_class(**members), to_come) == expected


def test_the_order_does_not_matter_and_no_wait_outlasts_the_last_answer_without_a_decision_to_make():
    rng = random.Random(0)
    for _ in range(300):
        sizes = {key: rng.randrange(8) for key in ("passed", "named", "no_work", "missed", "digit", "near")}
        members = a_class(**sizes)
        assert hold_on(members, 0) == hold_on(rng.sample(members, len(members)), 0)
        assert reason(members) != Reason.TOO_EARLY


def test_a_wrong_solution_makes_no_zero_final_as_work_arrives():
    rng = random.Random(0)
    for _ in range(50):
        members = rng.sample(a_class(passed=2, named=3, no_work=3, missed=22), 30)
        for size in range(1, 31):
            missed = {each.who for each in members[:size] if each.result in ("missed", "named")}
            assert not missed or hold_on(members[:size], 30 - size).waiting == missed


@pytest.mark.parametrize(
    ("outcome", "result"),
    [
        ("correct", Showing.PASSED),
        ("follow_through", Showing.PASSED),
        ("mistake", Showing.NAMED),
        ("wrong", Showing.MISSED),
        ("partial", Showing.MISSED),
        ("unreadable", Showing.MISSED),
        ("review", Showing.IN_REVIEW),
        ("missing", Showing.NO_WORK),
    ],
)
def test_what_a_verdict_says_of_its_question(outcome, result):
    assert witness.testimony_of("ada", PartRecord("x", outcome, credit=1)).result is result


def test_misses_are_alike_by_their_slip_or_by_the_same_answer_to_the_same_numbers():
    def way(answer, reference, slip=None):
        shown = {"answer": Text.untranslated(answer), "reference": Text.untranslated(reference)}
        return witness.testimony_of("ada", PartRecord("x", "wrong", slip=slip, **shown)).way

    assert way("-3", "3", "opposite") == way("-8", "8", "opposite") == "opposite"
    assert way("17", "3") == way("17", "3") != way("17", "8")
    assert way("", "") is None
