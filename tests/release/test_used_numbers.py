"""Numbers that a class has had do not come back in a resit, or in a later course."""

import json
import re
import shutil

import pytest
from courses import TestCourse, exercise


def new_course(root, variants=40):
    course = TestCourse(root, pool_size=15)
    course.write(
        "exercises/double.py",
        "from nbexact import Exercise, Number\n"
        f"exercise = Exercise(lambda rng: dict(n=rng.randint(1, {variants})), en='Statement')\n"
        "exercise.ask('result', Number(), en='Double n.')\n",
    )
    course.write("solutions/double.py", "def result(n):\n    return 2 * n\n")
    return course


def frozen(course, assignment):
    return course.root / "source" / assignment / "ps.variants.json"


def numbers(course, assignment):
    variants = json.loads(frozen(course, assignment).read_text())["exercises"]["double"]["variants"]
    return {variant["n"] for variant in variants}


@pytest.fixture(scope="module")
def first(tmp_path_factory):
    course = new_course(tmp_path_factory.mktemp("used") / "ml-2027")
    course.source("ps", [exercise("double")])
    course.nbexact("release", "ps")
    return course


def test_resits_get_numbers_that_the_course_has_not_used_while_there_are_enough(first, tmp_path):
    course = first.copy(tmp_path / "course")
    shutil.copytree(course.root / "source/ps", course.root / "source/copied")
    assert "numbers of the assignment ps" in course.nbexact("release", "copied")
    for name in ("third", "fourth"):
        course.source(name, [exercise("double")], name="ps")
    assert "only 10 good variants that this course has not used" in course.nbexact("release", "third")
    drawn = [numbers(course, name) for name in ("ps", "copied", "third")]
    assert sorted(n for pool in drawn for n in pool) == list(range(1, 41))
    assert "come back" in course.nbexact("release", "fourth")
    assert len(numbers(course, "fourth")) == 15


@pytest.mark.parametrize(("name", "day"), [("ml-2028", None), ("ml-2027", "2020-09-01")])
def test_a_pool_copied_into_a_later_course_is_drawn_anew_and_can_be_put_back(first, tmp_path, name, day):
    course = new_course(tmp_path / name)
    shutil.copytree(first.root / "source/ps", course.root / "source/ps")
    if day:
        file = frozen(course, "ps")
        file.write_text(re.sub(r"\d{4}-\d\d-\d\d", day, file.read_text()))
    said = course.nbexact("release", "ps")
    assert not numbers(course, "ps") & numbers(first, "ps")
    shutil.copyfile(re.search(r"copy (\S+) over it", said)[1], frozen(course, "ps"))
    course.nbexact("release", "ps")
    assert numbers(course, "ps") == numbers(first, "ps")


def test_a_colleagues_clone_of_this_terms_course_keeps_the_numbers(first, tmp_path):
    course = new_course(tmp_path / "ml-2027")
    shutil.copytree(first.root / "source/ps", course.root / "source/ps")
    assert "They are kept" in course.nbexact("release", "ps")
    assert frozen(course, "ps").read_bytes() == frozen(first, "ps").read_bytes()
