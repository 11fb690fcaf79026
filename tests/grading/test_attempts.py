"""Attempts and decisions, through the real commands. `tests/book` has the rules themselves."""

import json
import re
import shutil

import pytest
from courses import answer, asserts, exercise
from grading.terms import KILLING, Term
from review.test_deciding import ME, Marking, form

from nbexact._lms.groups import record_groups
from nbexact._lms.notices import Notices
from nbexact._notebooks.nbgrader.course import Course
from nbexact._web.desk import cases, forms
from nbexact._web.desk.desk import Paper, reading, writing

EXERCISE = """
from nbexact import Exercise, Number

exercise = Exercise(lambda rng: dict(n=rng.randint(10**5, 10**6)), en="## Multiples")
exercise.ask("double", Number(exact=True, between=(0, None)), en="Compute $d = 2n$.")
exercise.ask("cube", Number(exact=True), en="Compute $d^3$.", follow_through=0.5)
"""
SOLUTION = """
from nbexact import mistake

def double(n): return {right} * n
def cube(double): return double**3

@mistake(double, en="That is another factor.")
def other_factor(n): return {wrong} * n
"""
ON_TIME, A_DAY_LATE, TWO_DAYS_LATE = (f"2026-01-0{day} 10:00:00.000000 UTC" for day in (1, 2, 3))


class Homework(Term):
    """`ps` has two parts of 1 point and a test of 2. Each day begun costs a quarter."""

    def submit(self, student, factor=2, x=1, timestamp=ON_TIME):
        answers = {"pair-double-answer": f"double = {factor} * n", "pair-cube-answer": "cube = double**3"}
        self.hand_in("ps", student, answers | {"work": f"x = {x}"}, timestamp=timestamp)

    def send(self, student, timestamp):
        """Moves what `submit` wrote to the exchange."""
        inbound = Course.open(self.root).exchange_folder / "inbound"
        shutil.move(self.root / "submitted" / student / "ps", inbound / f"{student}+ps+{timestamp}+x")

    def accept(self, student, cell):
        return self.decide(student, cell, remedy="accept")

    def decide(self, student, cell, **fields):
        with writing(Course.open(self.root), "ps") as desk:
            group = cases.find_group(desk, cases.every_id(desk.questions[f"ps/{cell}"]))
            case = f"{desk.alias(Paper(student))}:{desk.seen(group.cases[Paper(student)])}"
            return forms.decide(desk, group, form(case=case, **fields), ME).number


@pytest.fixture(scope="module")
def released(tmp_path_factory):
    config = f"{KILLING}c.Nbexact.late_percent_per_day = 25"
    course = Homework(tmp_path_factory.mktemp("attempts"), config, pool_size=5)
    course.write("exercises/pair.py", EXERCISE)
    course.write("solutions/pair.py", SOLUTION.format(right=2, wrong=5))
    course.source("ps", [exercise("pair", "points: 2"), answer("work"), asserts("test", "assert x == 1", 2)])
    course.nbexact("release", "ps", "--due", "2026-01-02 00:00 UTC")
    return course


@pytest.fixture
def course(released, tmp_path):
    return released.copy(tmp_path / "course")


def test_later_parts_take_an_accepted_answer_as_right(course):
    course.submit("half", factor=5)
    course.submit("outside", factor=-5)
    course.grade()
    assert course.exported() == {"half": ("graded", 2.5), "outside": ("graded", 2)}
    course.accept("half", "pair-double")
    number = course.accept("outside", "pair-double")
    assert {status for status, _ in course.exported().values()} == {"outdated"}
    course.grade()
    assert course.exported() == {"half": ("graded", 4), "outside": ("graded", 4)}
    assert course.verdicts("ps", "half")["notebooks"][0]["exercises"][0]["parts"][1]["outcome"] == "correct"
    Marking(course).undo(number)
    course.grade()
    assert course.exported()["outside"] == ("graded", 2)


def test_a_score_by_hand_is_asked_for_again_once_the_answer_before_it_is_accepted(course):
    for student, points in [("docked", 0.25), ("full", 1)]:
        course.submit(student, factor=5)
        course.grade()
        course.decide(student, "pair-cube", remedy="score", points=points, comment="From your own number.")
        course.accept(student, "pair-double")
    assert course.exported() == {"docked": ("open", 3.25), "full": ("graded", 4)}


def test_accepting_an_answer_reaches_an_attempt_that_a_late_one_has_overtaken(course):
    for student in ("ada", "bob"):
        course.submit(student, factor=7)
    course.grade()
    course.submit("ada", timestamp=A_DAY_LATE)
    course.grade()
    assert course.exported()["ada"] == ("graded", 3)
    marking = Marking(course)
    assert {student for _, student in marking.waiting()} <= {"bob"}
    marking.open("stray")("accept")
    course.grade()
    assert course.exported() == {"ada": ("graded", 4), "bob": ("graded", 4)}


def test_a_decision_is_undone_on_its_own_work_after_that_has_changed_hands(course):
    def regroup(*members):
        record_groups(Course.open(course.root), "ps", {"Team": members}, Notices())

    regroup("ada", "bob")
    course.submit("ada", x=0)
    course.grade()
    first = course.accept("ada", "test")
    regroup("bob")
    course.submit("ada", x=0)
    course.grade()
    course.accept("ada", "test")
    Marking(course).undo(first)
    assert course.exported() == {"ada": ("graded", 4), "bob": ("graded", 2)}


def test_an_extension_leaves_a_group_with_its_member(course):
    course.submit("ada", timestamp=TWO_DAYS_LATE)
    course.nbexact("extend", "ps", "bob", "--until", "2026-01-04 00:00 UTC")
    for members, score in [(["ada", "bob"], 4), (["ada", "cy"], 2)]:
        record_groups(Course.open(course.root), "ps", {"Team": members}, Notices())
        course.grade()
        marks = {student: mark for student, mark in course.exported().items() if mark[1] is not None}
        assert marks == dict.fromkeys(members, ("graded", score))
        assert course.totals("ps") == {"ada": score}


def test_work_that_was_replaced_still_counts_whether_or_not_it_was_collected_or_graded(course):
    course.submit("graded")
    course.grade()
    course.submit("graded", x=2, timestamp=A_DAY_LATE)
    for student in ("uncollected", "pdf"):
        course.submit(student)
        course.send(student, ON_TIME)
    course.submit("uncollected", x=2, timestamp=A_DAY_LATE)
    course.send("uncollected", A_DAY_LATE)
    course.hand_in("ps", "pdf", b"%PDF-1.4\n", "ps.pdf", A_DAY_LATE)
    course.send("pdf", A_DAY_LATE)
    course.nbexact("collect", "ps")
    course.grade(status=1)
    expected = {"graded": ("graded", 4), "uncollected": ("graded", 4), "pdf": ("open", 4)}
    assert course.exported() == expected
    assert course.totals("ps") == dict.fromkeys(expected, 4)

    # The attempts on time are graded again too, from the files that were kept.
    shutil.rmtree(course.root / "exchange")
    course.write("solutions/pair.py", SOLUTION.format(right=5, wrong=2))
    course.grade(status=1)
    assert course.exported() == {student: (status, 2.5) for student, (status, _) in expected.items()}


def test_late_work_that_is_collected_during_a_run_is_not_marked_as_on_time(course):
    course.submit("ada", timestamp=A_DAY_LATE)
    (course.root / "submitted/ada/ps").rename(course.root / "late")
    course.submit("ada", x=2)
    course.configure(
        "import shutil\n"
        "def collect(assignment, student, notebooks):\n"
        "    shutil.copytree('late', 'submitted/ada/ps', dirs_exist_ok=True)\n"
        "c.Autograde.pre_convert_hook = collect"
    )
    assert "replaced while they were being graded" in course.grade(status=1)
    course.grade()
    assert course.exported() == {"ada": ("graded", 3)}


def test_a_dropped_part_is_the_same_on_the_desk_in_the_export_and_on_the_page(course):
    course.submit("ada", factor=5, x=2)
    course.grade()
    course.nbexact("adjust", "ps", "--drop", "test")
    # 0.5 of the other 2 points is a quarter.
    assert course.exported() == {"ada": ("graded", 1)}
    (ada,) = json.loads((course.root / "marks.json").read_text())["students"]
    assert [cell["score"] for cell in ada["cells"]] == [0, 0.5, 0.5]
    with reading(Course.open(course.root), "ps") as desk:
        assert desk.mark(desk.questions["ps/test"].of(Paper("ada"))).score == 0.5
    course.nbexact("feedback", "ps")
    page = (course.root / "feedback/ada/ps/ps.html").read_text()
    assert re.findall(r'class="points">([^<]*)', page)[-1] == "0.5 / 2"
    assert "<strong>1</strong> / 4" in page


def test_an_adjustment_that_is_killed_or_finds_the_disk_full_is_not_made(course):
    course.submit("ada", x=2)
    course.grade()
    course.nbexact("adjust", "ps", "--give", "test")
    course.write("kill", "0")
    course.nbexact("adjust", "ps", "--undo", "test", status=-9)
    assert (course.totals("ps"), course.exported()) == ({"ada": 4}, {"ada": ("graded", 4)})

    course.configure(
        "import resource\n"
        "if '--undo' in sys.argv:\n"
        "    resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))"
    )
    said = course.nbexact("adjust", "ps", "--undo", "test", status=2)
    assert "disk" in said and "fall" not in said
    assert (course.totals("ps"), course.exported()) == ({"ada": 4}, {"ada": ("graded", 4)})
    assert "test: full points" in course.nbexact("adjust", "ps")


def test_free_days_go_in_order_of_due_date_and_a_resit_counts_once(course):
    course.configure("c.Nbexact.free_late_days = 2")
    course.source("first", [answer("work"), asserts("test", "assert x == 1", 4)])
    course.nbexact("release", "first", "--due", "2026-01-01 00:00 UTC")
    course.submit("ada", timestamp=TWO_DAYS_LATE)
    course.grade()
    assert course.exported() == {"ada": ("graded", 4)}
    # Work that was due earlier takes its day, once grading shows that it earns something.
    course.hand_in("first", "ada", {"work": "x = 1"}, timestamp=ON_TIME)
    said = course.nbexact("export", "ps", "--format", "csv", "-o", "ps.csv", status=1)
    assert "first, which is not settled" in said
    course.nbexact("grade", "first")
    assert (course.exported(), course.totals("ps")) == ({"ada": ("graded", 3)}, {"ada": 3})

    def total(*options):
        course.nbexact("export", "first", "ps", *options, "--format", "json", "-o", "term.json")
        (ada,) = json.loads((course.root / "term.json").read_text())["students"]
        return ada["status"], ada["total_percent"], ada["dropped"]

    assert total() == ("graded", 87.5, [])
    assert total("--best-of", "ps,first") == ("graded", 100, ["ps"])
    course.nbexact("extend", "first", "ada", "--until", "2026-01-01 12:00 UTC")
    assert course.exported() == {"ada": ("graded", 4)}


def test_a_late_mark_waits_until_the_free_days_of_earlier_work_are_known(course):
    course.configure("c.Nbexact.free_late_days = 2")
    course.source("first", [answer("work"), asserts("test", "assert x == 1", 4)])
    course.nbexact("release", "first", "--due", "2026-01-01 00:00 UTC")
    inbound = Course.open(course.root).exchange_folder / "inbound"
    early, late = "2025-12-31 10:00:00.000000 UTC", ON_TIME

    def send_first(student, x, timestamp):
        course.hand_in("first", student, {"work": f"x = {x}"}, timestamp=timestamp)
        shutil.move(course.root / "submitted" / student / "first", inbound / f"{student}+first+{timestamp}+x")

    send_first("late", 1, late)
    send_first("prompt", 1, early)
    send_first("worse", 1, early)
    send_first("worse", 0, late)
    for student in ("late", "prompt", "worse"):
        course.submit(student, timestamp=TWO_DAYS_LATE)
    course.nbexact("grade", "ps", status=None)

    def final():
        course.nbexact("export", "ps", "--format", "json", "-o", "ps.json", status=None)
        rows = json.loads((course.root / "ps.json").read_text())["students"]
        return {row["student_id"]: row["score"] for row in rows if row["status"] == "graded"}

    assert final() == {"prompt": 4}
    course.nbexact("collect", "first")
    assert final() == {"prompt": 4}
    course.nbexact("grade", "first")
    assert final() == {"late": 3, "prompt": 4, "worse": 4}
