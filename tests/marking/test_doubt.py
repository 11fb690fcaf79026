"""The rule of doubt, as grading applies it to every kind."""

import pytest
from worksheets import mark, written

from nbexact._exercise.variant import Worksheet
from nbexact._kinds.doubt import heading

EXERCISE = """
    exercise = Exercise(lambda rng: dict(n=1), en="Doubt")
    exercise.ask("rate", Number(), en="?")
    exercise.ask("double", Number(), en="?")
    exercise.ask("pair", Vector(), en="?")
    exercise.ask("slope", Formula("x"), en="?")
    exercise.ask("shape", Choice(["convex", "concave"]), en="?")
"""
SOLUTION = """
    def rate(n):
        return n + 0.46

    def double(rate):
        return 2 * rate

    def pair(n):
        return [n, 7]

    def slope(n):
        return f"{n}/(2*x)"

    def shape():
        return "a"
"""


@pytest.fixture(scope="module")
def solved(tmp_path_factory):
    return written(tmp_path_factory.mktemp("doubt"), EXERCISE, SOLUTION)


@pytest.fixture
def sheet(solved):
    return Worksheet(solved, {"n": 5})


@pytest.mark.parametrize(
    ("part", "text", "why"),
    [
        ("rate", "five and a bit", "word"),
        ("pair", ["5", "seven"], "word"),
        ("slope", "5/2x", "ambiguous_division"),
        ("shape", "the bowl", "unknown_key"),
    ],
)
def test_typed_text_that_cannot_be_read_goes_to_a_person(sheet, part, text, why):
    record = mark(sheet, {part: text})[part]
    assert (record.outcome, record.cause) == ("review", f"unreadable:{why}")
    assert text[-1] in record.answer["en"]
    assert heading(record.cause)["fr"]
    in_practice = record.unattended()
    assert (in_practice.outcome, in_practice.cause) == ("unreadable", None)
    assert in_practice.message["en"] and in_practice.message["fr"]


def test_an_answer_with_two_readings_is_shown_as_it_was_typed(sheet):
    record = mark(sheet, {"rate": "5.46%"})["rate"]
    assert (record.cause, record.answer["en"]) == ("other_reading:percent", r"\text{5.46}\%")


def test_like_cases_share_a_cause_across_variants(solved):
    causes = {mark(Worksheet(solved, {"n": n}), {"slope": f"{n}/2x"})["slope"].cause for n in (3, 5)}
    assert len(causes) == 1


@pytest.mark.parametrize(
    "text", ["", "...", "?", "--", "TODO", "I don't know", "<your answer here>", "Je ne sais pas.", "à faire"]
)
@pytest.mark.parametrize("part", ["rate", "pair", "slope", "shape"])
def test_a_placeholder_earns_a_final_nothing(sheet, part, text):
    record = mark(sheet, {part: text})[part]
    assert record.outcome in ("missing", "unreadable") and not record.credit


@pytest.mark.parametrize(("part", "answer"), [("pair", "(1, -2, -3)"), ("rate", "1/0"), ("rate", print)])
def test_what_is_understood_and_is_no_answer_is_final(sheet, part, answer):
    assert mark(sheet, {part: answer})[part].outcome == "unreadable"


def test_a_right_value_among_others_is_a_group_of_its_own(sheet):
    assert mark(sheet, {"rate": "5.46 or 5.5"})["rate"].cause == "other_reading:among_others"
    assert mark(sheet, {"rate": "5.4 or 5.5"})["rate"].cause.startswith("unreadable:")


def test_a_wrong_answer_waits_with_the_unread_one_that_it_may_follow_from(sheet):
    record = mark(sheet, {"rate": "six and a half", "double": 13})["double"]
    assert (record.outcome, record.cause) == ("review", "after_unreadable")
    assert record.unattended().outcome == "wrong"
    assert mark(sheet, {"rate": "six and a half", "double": 10.92})["double"].outcome == "correct"
    assert mark(sheet, {"rate": "?", "double": 13})["double"].outcome == "wrong"
