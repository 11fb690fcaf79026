"""The term's sheet."""

import csv
import itertools
import json
import random
from datetime import datetime

import pytest
from courses import TestCourse, answer, asserts, essay

from nbexact._book.term import _best_total


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    course = TestCourse(tmp_path_factory.mktemp("term"))
    for name, points, more in [("a", 10, []), ("b", 30, []), ("c", 8, [essay("why", 2)])]:
        course.source(name, [answer("work"), asserts("test", "x", points), *more])
        course.nbexact("release", name)
    scores = {"ann": {"a": 5, "b": 30, "c": 8}, "bob": {"a": 10, "c": 4}, "cy": {"a": 1, "b": 3, "c": 8}}
    for student, own in scores.items():
        for name, x in own.items():
            written = {"why": "Because."} if (student, name) == ("cy", "c") else {}
            course.hand_in(name, student, {"work": f"x = {x}", **written})
    for name in "abc":
        course.nbexact("grade", name)
    return course


def sheet(course, *options):
    course.nbexact("export", "a", "b", "c", "--format", "csv", "-o", "term.csv", *options)
    with (course.root / "term.csv").open(encoding="utf-8-sig") as file:
        return {row["student_id"]: row for row in csv.DictReader(file)}


def test_each_status_is_kept_and_the_total_goes_by_points(course):
    rows = sheet(course)
    assert [(row["status"], row["total_percent"]) for row in rows.values()] == [
        ("graded", "86"),
        ("graded", "28"),
        ("open", "24"),
    ]
    assert [rows["bob"][title] for title in ("b", "b max", "b status")] == ["", "30", "no submission"]
    assert (rows["cy"]["c"], rows["cy"]["c status"]) == ("8", "open")


def test_weights_and_dropping_the_lowest(course, request):
    options = ["--weight", "a=25%", "--weight", "b=25", "--weight", "c = 50,0", "--drop-lowest", 1]
    course.nbexact("export", "a", "b", "c", "--format", "json", "-o", "term.json", *options)
    found = json.loads((course.root / "term.json").read_text())
    totals = [(each["total_percent"], each["dropped"]) for each in found["students"]]
    assert totals == [(86.6667, ["a"]), (60, ["b"]), (56.6667, ["a"])]
    assert found == json.loads((request.config.rootpath / "tests/formats/term/v1.json").read_text())


def test_missing_work_is_not_final_before_its_deadline(course, tmp_path):
    course = course.copy(tmp_path / "copy")
    with course.gradebook() as gradebook:
        gradebook.update_or_create_assignment("b", duedate=datetime(2026, 1, 2))
    assert sheet(course)["bob"]["status"] == "graded"
    course.nbexact("extend", "b", "bob", "--until", "tomorrow UTC")
    assert sheet(course)["bob"]["status"] == "open"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--weight", "a=1"], "Missing: b."),
        (["--weight", "z=1"], "for one of a, b"),
        (["--weight", "a=nan", "--weight", "b=1"], "write a=20"),
        (["--drop-lowest", 2], "Nothing would count"),
        (["--format", "canvas"], "takes one assignment"),
    ],
)
def test_a_wrong_call_names_its_cause(course, options, message):
    assert message in course.nbexact("export", "a", "b", "--format", "csv", "-o", "x.csv", *options, status=2)


def test_what_is_dropped_gives_the_best_total():
    rng = random.Random(1)
    for _ in range(300):
        shares = {name: rng.choice([0, 1, rng.random()]) for name in "abcdef"}
        weights, drop = {name: rng.choice([1, 2, 30]) for name in shares}, rng.randrange(6)
        best = max(
            sum(shares[name] * weights[name] for name in kept) / sum(map(weights.get, kept))
            for kept in itertools.combinations(shares, 6 - drop)
        )
        share, kept = _best_total(shares, weights, drop)
        assert (share, len(kept)) == (pytest.approx(best), 6 - drop)
