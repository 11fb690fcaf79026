"""Work on the numbers of an id that the student typed goes to a person, who is told so."""

from courses import TestCourse, exercise

from nbexact._exercise.pool import read_frozen
from nbexact._notebooks.grading.whose_numbers import beside_typed_numbers
from nbexact._records import ExerciseRecord, PartRecord


def test_a_typed_id_is_named_only_where_the_answers_do_better_on_its_numbers(tmp_path):
    course = TestCourse(tmp_path / "course")
    course.write(
        "exercises/double.py",
        "from nbexact import Exercise, Number\n"
        "exercise = Exercise(lambda rng: dict(n=rng.randrange(1, 99)), en='Statement')\n"
        "exercise.ask('result', Number(), en='Double n.')\n",
    )
    course.write("solutions/double.py", "def result(n):\n    return 2 * n\n")
    course.source("ps", [exercise("double")])
    course.nbexact("release", "ps")
    pool = read_frozen(course.root / "source/ps/ps.variants.json")["double"]

    def double(student):
        return 2 * pool.variants[pool.position("double", student)]["n"]

    assert double("ann") != double("anne")
    work = {"ann": ("anne", double("anne")), "bob": ("bobby", double("bob")), "cy": ("cyril", -1)}
    for student, (typed, result) in (work | {"dee": ("DEE", double("dee"))}).items():
        notebook = course.released("ps", {"double-result-answer": f"result = {result}"})
        cell = next(cell for cell in notebook.cells if "\nSTUDENT_ID =" in f"\n{cell.source}")
        cell.source = f"STUDENT_ID = {typed!r}"
        course.hand_in("ps", student, notebook)
    course.nbexact("grade", "ps")

    def found(student):
        [notebook] = course.verdicts("ps", student)["notebooks"]
        [part] = notebook["exercises"][0]["parts"]
        return notebook.get("typed_id"), part.get("cause") or part["outcome"]

    assert [found(student) for student in (*work, "dee")] == [
        ("anne", "typed_id"),
        ("bobby", "correct"),
        ("cyril", "wrong"),
        (None, "correct"),
    ]


def test_the_students_own_id_in_another_case_is_said_to_be_so_and_no_classmate_is_named():
    own = ExerciseRecord("double", 0, {}, (PartRecord("result", "review", other_variant="3", cause="fits"),))
    [part] = beside_typed_numbers(own, {"result": PartRecord("result", "correct", 1)}, "Ann", "ann").parts
    assert (part.cause, part.other_variant) == ("typed_case", None)
    assert "another letter case, “Ann”" in part.reason["en"]
