"""What is typed on the site becomes an attempt in the book, alone or beside a notebook."""

import json
import re
import subprocess
import sys
from datetime import datetime, timedelta

import nbformat
import pytest
from courses import TestCourse, cell_of, essay, exercise
from nbformat.v4 import new_code_cell
from sites import add_step, from_now, right_answers, schedule
from typing_in import finish, type_in

from nbexact._book.decisions import Scored, Signature
from nbexact._book.marks import shown
from nbexact._notebooks.grading.status import read_status
from nbexact._notebooks.nbgrader import typed_files
from nbexact._notebooks.nbgrader.course import Course
from nbexact._notebooks.nbgrader.gradebook.keeper import changing
from nbexact._notebooks.nbgrader.site_collecting import collect_site
from nbexact._notebooks.nbgrader.site_database import site_database
from nbexact._web.site import accounts

DUE = datetime(2026, 3, 1, 12)
SLOPE, MOVED, SHAPE = (f"step-{part}-answer" for part in ("slope", "moved", "shape"))


def at(hours):
    return DUE + timedelta(hours=hours)


def stamp(hours):
    return f"{at(hours)}.000000 UTC"


@pytest.fixture(scope="module")
def released(tmp_path_factory):
    root = tmp_path_factory.mktemp("typed") / "course"
    course = TestCourse(root, "c.Nbexact.late_percent_per_day = 10", pool_size=6)
    add_step(course)
    course.source("hw", [new_code_cell("print('given')"), exercise("step"), essay("why", 2)])
    course.source("quiz", [exercise("step")])
    for name in ("hw", "quiz"):
        course.nbexact("release", name)
    schedule(course, "hw", DUE)
    schedule(course, "quiz", DUE, minutes=30)
    return course


@pytest.fixture
def course(released, tmp_path):
    return released.copy(tmp_path / "course")


def right(course, student, assignment="hw"):
    return {f"step-{part}-answer": each for part, each in right_answers(course, assignment, student).items()}


def notebook(course, student, assignment="hw"):
    """With every part right."""
    given = right_answers(course, assignment, student)
    return course.released(assignment, {f"step-{part}-answer": f"{part} = {given[part]!r}" for part in given})


def submit(course, student, hours, content):
    folder = f"exchange/{Course.open(course.root).directory.course_id}/inbound/{student}+hw+{stamp(hours)}"
    assert Course.open(course.root).exchange_folder / "inbound" == (course.root / folder).parent
    course.write(f"{folder}/hw.ipynb", json.dumps(content))
    course.write(f"{folder}/timestamp.txt", stamp(hours))


def statuses(course, assignment="hw"):
    return read_status(Course.open(course.root), assignment).students


def points(status):
    """Of slope, moved and shape."""
    return [cell.score for cell in status.marks.cells if cell.cell.name != "why"]


def causes(status):
    return [note.cause for record in status.records for note in record.notes]


WITHOUT_LINUX = """
import sys
sys.modules.update(dict.fromkeys(["nbexact._runner.confinement", "nbexact._runner.local"]))
from nbexact._cli import main
main()
"""


def test_answers_with_no_code_are_graded_with_no_runner_and_no_confinement(course):
    attack = f"__import__('pathlib').Path({str(course.root / 'ran')!r}).touch()"
    type_in(course, "hw", "ada", at(-5), right(course, "ada") | {"why": "As $f'' > 0$."})
    type_in(course, "hw", "bob", at(-4), {SLOPE: attack, MOVED: f'"; {attack} #\n{attack}'})
    course.run(sys.executable, "-c", WITHOUT_LINUX, "cycle", "hw")
    found = statuses(course)
    assert (points(found["ada"]), found["ada"].marks.timestamp) == ([1, 1, 1], at(-5))
    assert [doubt.cause for doubt in found["ada"].doubts] == ["written"]
    assert points(found["bob"]) == [0, 0, 0]
    assert not (course.root / "ran").exists()
    for folder in ("submitted", "autograded"):
        shown_notebook = nbformat.read(course.root / folder / "ada/hw/hw.ipynb", 4)
        nbformat.validate(shown_notebook)
        assert cell_of(shown_notebook, "why").source == "As $f'' > 0$."
        assert cell_of(shown_notebook, SHAPE).source == "shape = 'convex'"
    assert "Graded 0; 2 unchanged" in course.nbexact("grade", "hw")


def test_feedback_speaks_of_what_was_typed_and_not_of_cells(course):
    type_in(course, "hw", "ada", at(-5), {SLOPE: "<b>12</b>", SHAPE: "concave"})
    forged = notebook(course, "bob")
    forged.cells.append(new_code_cell("print('real')", metadata={"nbexact_typed": {"text": "forged"}}))
    course.hand_in("hw", "bob", forged)
    course.nbexact("grade", "hw")
    page = course.page("hw", "ada").partition("<body")[2]
    assert '<pre class="code">&lt;b&gt;12&lt;/b&gt;</pre>' in page
    assert "What is the slope there?" in page
    words = re.sub(r"<style.*?</style>|<[^>]*>", "", page, flags=re.DOTALL)
    assert not re.findall(r"(?i)\bcell|kernel|notebook|your code|answer here|answer first", words)
    assert "forged" not in course.page("hw", "bob")


def test_typing_late_beside_a_notebook_spends_free_days(course):
    course.configure("c.Nbexact.free_late_days = 1")
    course.source("next", [exercise("step")])
    course.nbexact("release", "next")
    schedule(course, "next", at(100))
    course.hand_in("hw", "ada", {}, timestamp=stamp(-5))
    type_in(course, "hw", "ada", at(5), right(course, "ada"))
    type_in(course, "next", "ada", at(105), right(course, "ada", "next"))
    course.nbexact("grade", "next")
    assert "free late days depend" in statuses(course, "next")["ada"].problem
    course.nbexact("grade", "hw")
    scores = [statuses(course, name)["ada"].marks.score for name in ("hw", "next")]
    assert scores == [3, pytest.approx(2.7)]


def test_stock_nbgrader_grades_what_was_collected(course):
    type_in(course, "hw", "ada", at(-5), right(course, "ada"))
    course.nbexact("collect", "hw")
    course.nbgrader("autograde", "hw")
    assert course.totals("hw") == {"ada": 3}


def test_typed_answers_and_notebooks_mix_part_by_part(course):
    wrong = {SHAPE: "concave"}
    for student in ("later", "earlier", "spent", "done", "before_done", "untouched"):
        own = notebook(course, student)
        if student == "untouched":
            cell_of(own, SHAPE).source = "shape = ..."
        submit(course, student, -5, own)
    type_in(course, "hw", "later", at(-4), wrong)
    type_in(course, "hw", "earlier", at(-6), wrong)
    type_in(course, "hw", "spent", at(-6), wrong, settles=True)
    type_in(course, "hw", "untouched", at(-6), {SHAPE: "convex"})
    type_in(course, "hw", "done", at(-7), {SHAPE: "convex"})
    finish(course, "hw", "done", at(-6))
    type_in(course, "hw", "before_done", at(-7), wrong)
    finish(course, "hw", "before_done", at(-4))
    # The site collects first, and the notebook of `later` is older than what it lays down.
    collect_site(Course.open(course.root), "hw")
    assert all("exchange" in each.problem for each in statuses(course).values())
    course.nbexact("cycle", "hw")
    found = statuses(course)
    assert {student: points(each) for student, each in found.items()} == {
        "later": [1, 1, 0],
        "earlier": [1, 1, 1],
        "spent": [1, 1, 0],
        "untouched": [1, 1, 1],
        "done": [0, 0, 1],
        "before_done": [1, 1, 1],
    }
    assert causes(found["done"]) == ["after_finishing"]
    assert (found["later"].marks.timestamp, found["earlier"].marks.timestamp) == (at(-4), at(-5))
    assert (course.root / "submitted/later/hw/timestamp.txt").read_text() == stamp(-5)


def test_a_typed_value_does_not_break_the_notebooks_own_working(course):
    given = right_answers(course, "hw", "ada")
    cells = {SLOPE: "slope = 2 * c * start", MOVED: "moved = start - slope / 100"}
    course.hand_in("hw", "ada", cells, timestamp=stamp(-5))
    type_in(course, "hw", "ada", at(-4), {SLOPE: given["slope"]})
    course.nbexact("grade", "hw")
    assert points(statuses(course)["ada"]) == [1, 1, 0]


def test_the_state_at_the_deadline_is_a_floor_though_nothing_was_collected_then(course):
    type_in(course, "hw", "ada", at(-1), right(course, "ada"))
    type_in(course, "hw", "ada", at(30), {SHAPE: "concave"})
    # This one was graded in time, before their notebook was collected.
    type_in(course, "hw", "bob", at(-1), {SHAPE: "convex"})
    course.nbexact("grade", "hw", "--student=bob")
    submit(course, "bob", -2, notebook(course, "bob"))
    type_in(course, "hw", "bob", at(1), {SHAPE: "concave"})
    course.nbexact("cycle", "hw")
    for status in statuses(course).values():
        assert (status.marks.score, status.marks.timestamp) == (3, at(-1))
    course.nbexact("grade", "hw", "--force")
    assert [each.marks.score for each in statuses(course).values()] == [3, 3]

    course.nbexact("extend", "hw", "ada", "--until", "2026-03-05 12:00 UTC")
    course.nbexact("grade", "hw")
    assert statuses(course)["ada"].marks.score == 2


def test_a_deadline_in_the_middle_of_a_minute_keeps_what_was_in_time(course):
    due = DUE + timedelta(seconds=30)
    schedule(course, "hw", due)
    type_in(course, "hw", "ada", due - timedelta(seconds=5), {SHAPE: "convex"}, due=due)
    type_in(course, "hw", "ada", due + timedelta(seconds=20), {SHAPE: "concave"}, due=due)
    course.nbexact("grade", "hw")
    assert statuses(course)["ada"].marks.score == 1


def test_no_mark_is_final_while_typing_is_uncollected_and_emptying_counts(course):
    type_in(course, "hw", "ada", at(-5), right(course, "ada"))
    assert statuses(course)["ada"].state == "not graded"
    course.nbexact("grade", "hw")
    type_in(course, "hw", "ada", at(-5), {})
    assert statuses(course)["ada"].state == "graded"
    type_in(course, "hw", "ada", at(-4), dict.fromkeys([SLOPE, MOVED, SHAPE], ""))
    assert statuses(course)["ada"].state == "outdated"
    course.nbexact("grade", "hw")
    status = statuses(course)["ada"]
    assert (status.state, status.marks.score) == ("graded", 0)


def test_a_score_by_hand_survives_a_change_to_another_answer(course):
    type_in(course, "hw", "ada", at(-5), {"why": "See [this](https://example.org).", SLOPE: "1 +* ("})
    course.nbexact("grade", "hw")
    with changing(Course.open(course.root), "hw") as book:
        attempt = book.attempts["ada"][-1]
        for cell, given in (("why", 1.5), ("step-slope", 0.5)):
            found = attempt.verdict.notebooks["hw"].findings[cell]
            score = Scored("ada", "hw", cell, shown(attempt, "hw", cell), (found.points, found.worth), given)
            book.decide("score", Signature.now("test"), [score])
    type_in(course, "hw", "ada", at(-4), {SHAPE: "convex"})
    course.nbexact("grade", "hw")
    status = statuses(course)["ada"]
    assert (status.state, status.marks.score) == ("graded", 3)
    type_in(course, "hw", "ada", at(-3), {"why": "Something else."})
    course.nbexact("grade", "hw")
    assert statuses(course)["ada"].state == "open"


def test_a_test_counts_only_what_was_typed_and_is_never_late(course):
    type_in(course, "quiz", "blank", at(-1), {})
    type_in(course, "quiz", "both", at(-1), {SHAPE: "convex"})
    type_in(course, "quiz", "over", at(2), right(course, "over", "quiz"))
    for student in ("both", "absent"):
        course.hand_in("quiz", student, notebook(course, student, "quiz"), timestamp=stamp(-1))
    course.nbexact("grade", "quiz")
    found = statuses(course, "quiz")
    assert {student: (each.state, each.marks.score) for student, each in found.items()} == {
        "blank": ("graded", 0),
        "both": ("graded", 1),
        "over": ("graded", 3),
        "absent": ("open", 0),
    }


def test_no_mark_is_final_while_the_test_is_being_sat(course):
    schedule(course, "quiz", from_now(days=1), minutes=30)
    type_in(course, "quiz", "ada", from_now(), right(course, "ada", "quiz"))
    course.nbexact("grade", "quiz")
    assert "still sitting" in statuses(course, "quiz")["ada"].problem
    finish(course, "quiz", "ada", from_now())
    course.nbexact("grade", "quiz")
    assert statuses(course, "quiz")["ada"].state == "graded"


def test_typed_answers_are_marked_beside_a_file_that_cannot_be_read(course):
    type_in(course, "hw", "ada", at(-6), right(course, "ada"))
    course.hand_in("hw", "ada", b"%PDF-1.4", timestamp=stamp(-5))
    course.nbexact("grade", "hw")
    status = statuses(course)["ada"]
    assert (points(status), [each.cause for each in status.doubts]) == ([1, 1, 1], ["typed_alone"])


def test_a_students_own_files_are_never_believed_or_overwritten(course):
    opened = Course.open(course.root)
    type_in(course, "hw", "ada", at(-6), right(course, "ada"))
    type_in(course, "hw", "cy", at(-6), {SHAPE: "concave"})
    collect_site(opened, "hw")
    course.hand_in("hw", "bob", {})
    for name in ("typed.json", "typed-on-the-site.txt"):
        course.write(f"submitted/bob/hw/{name}", (course.root / "attempts/hw/ada/typed.json").read_bytes())
    emailed = course.write("submitted/cy/hw/hw.ipynb", json.dumps(notebook(course, "cy")))
    before = emailed.read_bytes()
    type_in(course, "hw", "cy", at(-5), {SHAPE: "neither"})
    course.nbexact("grade", "hw")
    found = statuses(course)
    assert (points(found["bob"]), points(found["cy"]), emailed.read_bytes()) == ([0, 0, 0], [1, 1, 0], before)


def test_staff_hand_nothing_in(course):
    opened = Course.open(course.root)
    type_in(course, "hw", "teacher", at(-5), {SHAPE: "convex"})
    with site_database(opened) as engine, engine.begin() as connection:
        accounts.admit(connection, "teacher", staff=True)
    assert (collect_site(opened, "hw"), statuses(course)) == ([], {})


@pytest.mark.parametrize("writes", range(3))
def test_collecting_that_is_cut_short_is_finished_by_the_next(course, monkeypatch, writes):
    opened, write, left = Course.open(course.root), typed_files.write_whole, iter(range(writes))
    type_in(course, "hw", "ada", at(-6), {SHAPE: "concave"})
    collect_site(opened, "hw")
    type_in(course, "hw", "ada", at(-5), {SHAPE: "convex"})

    def dying(path, content):
        if next(left, None) is None:
            raise KeyboardInterrupt
        write(path, content)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(typed_files, "write_whole", dying)
        collect_site(opened, "hw")
    assert typed_files.is_stand_in(opened, "hw", "ada")
    collect_site(opened, "hw")
    folder = course.root / "submitted/ada/hw"
    assert cell_of(nbformat.read(folder / "hw.ipynb", 4), SHAPE).source == "shape = 'convex'"
    assert opened.time_in(folder) == at(-5)


def test_two_processes_may_collect_at_once(course):
    students = [f"s{number}" for number in range(30)]
    for student in students:
        type_in(course, "hw", student, at(-5), {SLOPE: student})
    command = [sys.executable, "-m", "nbexact", "collect", "hw"]
    both = [subprocess.Popen(command, cwd=course.root, stdout=subprocess.DEVNULL) for _ in range(2)]
    assert [each.wait(300) for each in both] == [0, 0]
    opened = Course.open(course.root)
    assert all(typed_files.is_stand_in(opened, "hw", each) for each in students)
    assert collect_site(opened, "hw") == []
