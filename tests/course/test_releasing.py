import base64
import json
import re
import zlib

import pytest
from courses import TestCourse, cell_of, exercise

from nbexact._errors import AuthorError
from nbexact._notebooks.nbgrader.course import Course
from nbexact._notebooks.release.assignment import release


@pytest.fixture
def course(tmp_path):
    return TestCourse(tmp_path, pool_size=10)


def released(course, *cells):
    course.source("ps", list(cells))
    return release(Course.open(course.root), "ps")


def test_releasing_again_never_changes_the_numbers(course):
    released(course, exercise("ridge_conditioning"))
    frozen, source = (course.root / "source/ps" / name for name in ("ps.variants.json", "ps.ipynb"))
    before = frozen.read_bytes(), source.read_bytes(), course.released("ps")
    path = course.root / "exercises/ridge_conditioning.py"
    path.write_text(path.read_text().replace("def draw(rng):", "def draw(rng):\n    rng.seed(rng.random())"))
    course.configure("c.Nbexact.pool_size = 30")
    release(Course.open(course.root), "ps")
    assert (frozen.read_bytes(), source.read_bytes(), course.released("ps")) == before

    with pytest.raises(AuthorError, match="numbers are frozen"):
        released(course, exercise("ridge_conditioning", "variant: chapter"))
    assert (frozen.read_bytes(), course.released("ps")) == (before[0], before[2])

    course.hand_in("ps", "s001", {})
    frozen.unlink()
    released(course, exercise("ridge_conditioning"))
    assert (frozen.read_bytes(), course.released("ps")) == (before[0], before[2])


def test_nothing_released_holds_a_solution(course):
    course.write(
        "exercises/secret.py",
        "from nbexact import Exercise, Number\n"
        "exercise = Exercise(lambda rng: dict(n=1), en='Statement')\n"
        "exercise.ask('result', Number(), en='Prompt')\n",
    )
    course.write(
        "solutions/secret.py",
        "from nbexact import mistake\n"
        "def result(n):\n    return 918273645 * n\n"
        "@mistake(result, en='Telltale hint')\ndef telltale(n):\n    return 5\n",
    )
    released(course, exercise("secret"))
    packed = re.search(r'b64decode\("(.*?)"', cell_of(course.released("ps"), "nbexact--setup").source)[1]
    texts = [path.read_text() for path in course.root.glob("exchange/**/*.*")]
    texts += [
        zlib.decompress(base64.b64decode(packed)).decode(),
        (course.root / "source/ps/ps.variants.json").read_text(),
    ]
    assert len(texts) == 3
    assert not [text for text in texts if re.search(r"(?i)918273|918000000|telltale", text)]


def test_an_instructors_decimals_are_read_exactly(course):
    released(course, exercise("ridge_conditioning", "values: {low: 1e-1, high: 90.5, lam: 8}"))
    frozen = json.loads((course.root / "source/ps/ps.variants.json").read_text())
    assert frozen["exercises"]["ridge_conditioning"]["variants"] == [{"low": 0.1, "high": 90.5, "lam": 8}]


@pytest.mark.parametrize(
    ("name", "more", "message"),
    [
        ("normal_equations", "values: {xs: [1, 1, 1], ys: [0, 1, 2]}", "singular"),
        (
            "support_vectors",
            "values: {points: [[0, 0], [1, 1], [2, 2]], labels: [1, -1, 1], new_point: [5, 0], new_label: 1}",
            "separa",
        ),
        (
            "ridge_conditioning",
            "values: {low: 1, hihg: 9, lam: 1}",
            "high is missing, hihg is not a parameter",
        ),
        ("ridge_conditioning", "variant: chaptre", "Did you mean chapter"),
        ("ridge_conditionning", "", "Did you mean ridge_conditioning"),
    ],
)
def test_bad_data_is_a_clear_error_and_nothing_is_released(course, name, more, message):
    with pytest.raises(AuthorError, match=f"ps.ipynb, exercise {name}: .*{message}"):
        released(course, exercise(name, more))
    assert not any((course.root / "exchange").iterdir())
    assert not (course.root / "source/ps/ps.variants.json").exists()


def write_quiz(course, options, more=""):
    course.write(
        "exercises/quiz.py",
        "from nbexact import Choice, Exercise\nexercise = Exercise(en='Quiz')\n"
        f"exercise.ask('pick', Choice({options}), en='Which?')\n{more}",
    )
    course.write("solutions/quiz.py", "def pick():\n    return 'yes'\ndef other():\n    return 'a'")


def test_an_option_may_be_reworded_or_added_but_not_moved(course):
    write_quiz(course, ["yes", "no"])
    released(course, exercise("quiz"))
    course.hand_in("ps", "s001", {"quiz-pick-answer": "pick = 'a'"})
    write_quiz(course, ["yes", "never", "perhaps"])
    released(course, exercise("quiz"))
    write_quiz(course, ["no", "yes"])
    with pytest.raises(AuthorError, match="line 3: 'yes' was released as the option a of pick"):
        released(course, exercise("quiz"))
    assert "released as the option a" in course.nbexact("grade", "ps", status=1)
    assert course.grades("ps") == {"s001": {"quiz-pick": (None, True)}}

    # As a merge brings it, from a colleague who has released the new order.
    frozen = course.root / "source/ps/ps.variants.json"
    frozen.write_text(frozen.read_text().replace('"a": "yes", "b": "no"', '"a": "no", "b": "yes"'))
    assert "does not hold the options of quiz" in course.nbexact("grade", "ps", status=2)
    assert "released as the option a" in course.nbexact("release", "ps", status=1)
    frozen.unlink()
    assert "released as the option a" in course.nbexact("release", "ps", status=1)


def test_parts_change_with_a_warning_until_somebody_is_graded(course):
    write_quiz(course, ["yes", "no"])
    assert released(course, exercise("quiz")) == []
    write_quiz(course, ["yes", "no"], "exercise.ask('other', Choice(['x', 'y']), en='And?')")
    assert "now adds quiz-other. Whoever fetched it earlier" in "".join(released(course, exercise("quiz")))
    course.hand_in("ps", "s001", {})
    course.nbexact("grade", "ps")
    frozen = (course.root / "source/ps/ps.variants.json").read_bytes()
    write_quiz(course, ["yes", "no"])
    with pytest.raises(AuthorError, match=r"adds ridge_conditioning-rate, .* removes quiz-other.*points=0"):
        released(course, exercise("quiz"), exercise("ridge_conditioning"))
    assert (course.root / "source/ps/ps.variants.json").read_bytes() == frozen
