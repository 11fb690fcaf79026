"""Options that differ by variant: students answer with their own letters, and all else knows the option."""

import hashlib
import json
import re

import pytest
from worksheets import mark, written

from nbexact._book.witness import testimony_of as witnessed
from nbexact._errors import AuthorError
from nbexact._exercise.variant import Worksheet
from nbexact._exercise.worked import worked
from nbexact._marking.audit import draw_pool
from nbexact._pages.question import ShownExercise

EXERCISE = """
exercise = Exercise(lambda rng: dict(n=rng.randint(1, 40)), en="Statement")
exercise.show("n", twice=lambda n: 2 * n, square=lambda n: n * n)
exercise.ask("pick", Choice({options}, shuffle={shuffle}), en="What is twice {{{{n}}}}?")
exercise.ask("more", Number(), en="Add one.")
"""
SOLUTION = """
@explain(en="Double it.")
def pick(): return "a"
def more(pick, n): return dict(a=2 * n, b=n * n, c=n)[pick] + 1
@mistake(pick, en="That is the square.")
def squared(): return "b"
"""
OPTIONS = ["{{twice}}", "{{square}}", "{{n}}"]


def quiz(root, options=OPTIONS, shuffle=True):
    return written(root, EXERCISE.format(options=options, shuffle=shuffle), SOLUTION)


def letters(solved, n):
    """By the number that it shows, the key of each option in the student's prompt."""
    prompt = ShownExercise(solved, {"n": n}, "en").notebook_prompt("pick").markdown
    return {int(number): key for key, number in re.findall(r"- `(\w)`: \$(\d+)\$", prompt)}


def test_each_student_is_marked_by_their_own_letters(tmp_path):
    solved, right, ways = quiz(tmp_path), set(), set()
    others = [Worksheet(solved, {"n": n}) for n in range(15, 40)]
    for n in range(3, 15):
        sheet, keys = Worksheet(solved, {"n": n}), letters(solved, n)
        assert list(keys.values()) == ["a", "b", "c"]
        right.add(keys[2 * n])
        assert {mark(sheet, {"pick": x})["pick"].outcome for x in (keys[2 * n], 2 * n)} == {"correct"}
        assert f"`{keys[2 * n]}`: ${2 * n}$" in worked(sheet, "en")
        named = mark(sheet, {"pick": keys[n * n], "more": n * n + 1}, others)
        assert (named["pick"].mistake, named["more"].outcome) == ("squared", "follow_through")
        assert (named["pick"].answer["en"], named["pick"].reference["en"]) == (f"{{{n * n}}}", f"{{{2 * n}}}")
        ways.add(witnessed("", mark(sheet, {"pick": keys[n]})["pick"]).way)
    assert right == {"a", "b", "c"} and ways == {"option:c ≠ a"}


def test_the_order_is_the_one_that_the_manual_states(tmp_path):
    """Released work is marked by it, so it must never change."""
    solved = quiz(tmp_path)
    for n in range(3, 9):
        variant = hashlib.sha256(json.dumps({"n": n}).encode()).hexdigest()[:32]
        order = sorted("abc", key=lambda key: hashlib.sha256(f"{variant} pick {key}".encode()).digest())
        assert list(letters(solved, n)) == [{"a": 2 * n, "b": n * n, "c": n}[key] for key in order]


def test_fields_are_filled_without_a_shuffle(tmp_path):
    assert letters(quiz(tmp_path, shuffle=False), 5) == {10: "a", 25: "b", 5: "c"}


def test_keys_that_are_words_stay_with_their_options(tmp_path):
    solved = written(
        tmp_path,
        """
        exercise = Exercise(en="Statement")
        exercise.ask("pick", Choice(dict(qr="Q", lu="L", svd="S"), several=True, shuffle=True), en="Which?")
        """,
        "def pick(): return ['qr', 'svd']",
    )
    sheets = [Worksheet(solved, each) for each in draw_pool(solved, 12, "seed").variants]
    assert len({tuple(sheet.kind("pick").offered()) for sheet in sheets}) > 2
    assert {mark(sheet, {"pick": "svd, qr"})["pick"].outcome for sheet in sheets} == {"correct"}


def test_numbers_that_make_two_options_alike_are_not_drawn(tmp_path):
    solved = quiz(tmp_path)
    assert {each["n"] for each in draw_pool(solved, 38, "seed").variants}.isdisjoint({1, 2})
    with pytest.raises(AuthorError, match="in pick, a and b both read"):
        Worksheet(solved, {"n": 2}).kind("pick")


@pytest.mark.parametrize(
    ("before", "after"),
    [({}, {"shuffle": False}), ({"shuffle": False}, {}), ({}, {"options": [*OPTIONS, "None"]})],
)
def test_a_change_that_would_move_released_letters_is_refused(tmp_path, before, after):
    released = quiz(tmp_path, **before).options()
    quiz(tmp_path, **before, options=["About {{twice}}", *OPTIONS[1:]]).require_keys(released)
    with pytest.raises(AuthorError, match="would give students' letters to other options"):
        quiz(tmp_path, **after).require_keys(released)
