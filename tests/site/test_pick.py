"""`pick`, from the release to the marks. The tests run in order, on one course."""

import csv
import json
import re
from collections import Counter

import pytest
from browser import chromium  # noqa: F401
from bs4 import BeautifulSoup
from courses import TestCourse, answer, asserts, essay, exercise
from desks import serving as serving_the_desk
from sites import from_now, numbers, serving

from nbexact._book.picks import Pick, not_given
from nbexact._notebooks.nbgrader.course import Course
from nbexact._web.desk import cases, deciding
from nbexact._web.desk.desk import reading

EXERCISE = """
from nbexact import Exercise, Number

exercise = Exercise(lambda rng: dict(n=rng.randint(10**4, 10**5)), en="# All about {name}")
for factor in range(2, {parts} + 2):
    exercise.ask(f"times{{factor}}", Number(exact=True), en=f"Multiply the {name}s by {{factor}}.")
"""
#: How many parts each has. With `points: 6`, a part is worth 6, 3 or 2.
PARTS = {"almond": 1, "banana": 2, "cherry": 3}
PICK = exercise("[almond, banana, cherry]", "pick: 1\npoints: 6")
STUDENTS = [f"s{number}" for number in range(12)]
#: This student gets their first part wrong.
CARELESS = "s0"


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    course = TestCourse(tmp_path_factory.mktemp("pick") / "course", pool_size=4)
    for name, parts in {**PARTS, "melon": 1}.items():
        course.write(f"exercises/{name}.py", EXERCISE.format(name=name, parts=parts))
        references = (f"def times{k}(n):\n    return {k} * n\n" for k in range(2, parts + 2))
        course.write(f"solutions/{name}.py", "\n".join(references))
    course.source("ps", [PICK, exercise("melon", "points: 4")])
    return course


def fruit_in(text):
    return {name for name in PARTS if name in text}


@pytest.mark.parametrize(
    ("cells", "options", "error"),
    [
        ([PICK], (), "`pick`, which is for the site alone"),
        ([PICK, answer("x"), asserts("t", "assert x")], ("--site",), "no place for assert cells"),
        ([exercise("[almond, banana]", "pick: 1")], ("--site",), "almond has 1, banana has 2"),
        ([exercise("[almond, banana]", "pick: 2")], ("--site",), "from 1 to 1"),
        ([exercise("[almond, banana]")], ("--site",), "add `pick: 1`"),
        ([exercise("almond", "pick: 1")], ("--site",), "two exercises or more"),
        ([exercise("[almond, almond]", "pick: 1")], ("--site",), "in the list twice"),
        ([PICK, exercise("cherry")], ("--site",), "cherry is already in this notebook"),
    ],
)
def test_a_pick_that_cannot_work_is_refused_by_name(course, cells, options, error):
    course.source("bad", cells)
    assert error in course.nbexact("release", "bad", *options, status=None)
    assert not list(course.root.glob("release/bad/*.ipynb"))


def test_nbgrader_does_not_make_a_notebook_of_it(course):
    assert "for the site alone" in " ".join(course.nbgrader("generate_assignment", "ps", status=1).split())


def test_the_choice_is_even_and_depends_on_the_seed():
    def choices(seed):
        pick = Pick("nb", {name: (name,) for name in "abcd"}, 2, seed)
        return [frozenset(not_given([pick], f"s{number}")) for number in range(1200)]

    counts = Counter(choices("one"))
    # There are 6 ways to leave out two of four, and 200 ± 52 is four standard deviations.
    assert len(counts) == 6 and all(148 < count < 252 for count in counts.values())
    assert (
        148 < sum(first == second for first, second in zip(choices("one"), choices("two"), strict=True)) < 252
    )


@pytest.fixture(scope="module")
def given(course):
    """By student, the fruit on their page. They have all answered, and the deadline has passed."""
    assert "to post" not in course.nbexact("release", "ps", "--site", "--due", "in 5 hours")
    found = {}
    with serving(course, STUDENTS) as server:
        for student in STUDENTS:
            visitor = server.visitor(student)
            page = visitor.get("-/work/ps").text
            (found[student],) = fruit_in(page)
            shown = re.findall(r"([\d.]+)\s+points?\b", BeautifulSoup(page, "html.parser").main.text)
            own = {found[student]: PARTS[found[student]], "melon": 1}
            parts = own[found[student]]
            assert list(map(float, shown))[-parts - 1 :] == [*[6 / parts] * parts, 4]
            answers = {
                f"ps/{name}-times{k}-answer": str(k * numbers(course, "ps", student, name)["n"])
                for name, parts in own.items()
                for k in range(2, parts + 2)
            }
            if student == CARELESS:
                answers[next(iter(answers))] = "1"
            assert visitor.ask("ps", "save", answers)["status"] == 200

            other = f"ps/{min(PARTS.keys() - own.keys())}-times2-answer"
            for action in ("save", "check", "preview"):
                assert visitor.ask("ps", action, {other: "1"}, field=other)["status"] >= 400
            assert not visitor.get("-/notebook/ps").ok
    with course.gradebook() as gradebook:
        gradebook.update_or_create_assignment("ps", duedate=from_now())
    course.nbexact("grade", "ps", "--jobs", 1)
    return found


def totals(given):
    return dict.fromkeys(STUDENTS, 10.0) | {CARELESS: 10 - 6 / PARTS[given[CARELESS]]}


def exported(course):
    course.nbexact("export", "ps", "--format", "json", "-o", "marks.json")
    return {
        each["student_id"]: each for each in json.loads((course.root / "marks.json").read_text())["students"]
    }


def test_each_student_is_marked_on_their_own_exercise_alone(course, given):
    assert len(set(given.values())) > 1
    assert not (Course.open(course.root).exchange_folder / "outbound/ps").exists()
    marks = exported(course)
    assert {name: (own["score"], own["max_score"]) for name, own in marks.items()} == {
        name: (total, 10) for name, total in totals(given).items()
    }
    course.nbexact("feedback", "ps", "--solutions")
    for student, fruit in given.items():
        assert {cell["exercise"] for cell in marks[student]["cells"]} == {fruit, "melon"}
        assert sum(cell["max_score"] for cell in marks[student]["cells"]) == 10
        assert fruit_in((course.root / f"feedback/{student}/ps/ps.html").read_text()) == {fruit}

    course.nbexact("export", "ps", "--format", "csv", "-o", "marks.csv")
    with (course.root / "marks.csv").open(encoding="utf-8-sig") as file:
        for row in csv.DictReader(file):
            assert fruit_in(str([title for title, value in row.items() if value])) == {
                given[row["student_id"]]
            }


def test_what_was_not_given_is_no_case_at_the_desk_and_no_miss_in_the_report(course, given):
    with reading(Course.open(course.root), "ps") as desk:
        assert {paper.student for group in cases.groups(desk) for paper in group.cases} == {CARELESS}
        question = desk.questions[f"ps/{given['s1']}-times2"]
        takers = {student for student in STUDENTS if given[student] == given["s1"]}
        assert {paper.student for paper in cases.find_group(desk, cases.every_id(question)).cases} == takers
        assert len(deciding.upholding(desk, question).passed) == len(takers - {CARELESS})
    course.nbexact("report", "ps")
    report = BeautifulSoup((course.root / "reports/ps.html").read_text(), "html.parser")
    rows = {next(row.stripped_strings): row.get_text(" ", strip=True) for row in report.select("tr")}
    for fruit, count in Counter(given.values()).items():
        assert f" {count - (given[CARELESS] == fruit)} / {count} " in rows[f"{fruit}-times2"]


def test_the_formgrader_agrees_and_takes_a_mark(course, given, chromium, tmp_path):  # noqa: F811
    with serving_the_desk(course, tmp_path) as address:
        page, origin = chromium.new_page(), address.partition("nbexact/")[0]
        page.set_default_timeout(120_000)
        page.goto(address)
        expected = {student: (total, 10) for student, total in totals(given).items()}
        for path, key in [
            ("submissions/ps", "student"),
            ("submitted_notebooks/ps/ps", "student"),
            ("students", "id"),
        ]:
            rows = page.request.get(f"{origin}formgrader/api/{path}").json()
            assert {row[key]: (row["score"], row["max_score"]) for row in rows} == expected, path
            assert not any(row.get("needs_manual_grade") for row in rows)
        assert page.request.get(f"{origin}formgrader/api/assignment/ps").json()["max_score"] == 10

        with course.gradebook() as gradebook:
            key = gradebook.find_submission_notebook("ps", "ps", CARELESS).id
        page.goto(f"{origin}formgrader/submissions/{key}/")
        assert fruit_in(" ".join(page.locator(".score").evaluate_all("all => all.map(each => each.id)"))) == {
            given[CARELESS]
        }
        box = page.locator(f"#{given[CARELESS]}-times2")
        page.wait_for_function("box => box.placeholder !== ''", arg=box.element_handle())
        with page.expect_response(lambda reply: reply.request.method == "PUT"):
            box.fill("1.5")
            box.blur()
    assert exported(course)[CARELESS]["score"] == totals(given)[CARELESS] + 1.5


def test_nbgraders_own_commands_keep_the_marks(course, given):
    before = course.totals("ps")
    course.nbgrader("autograde", "ps", "--student", "s1", "--force")
    course.nbgrader("generate_solution", "ps")
    assert course.totals("ps") == before
    assert fruit_in((course.root / "solution/ps/ps.ipynb").read_text()) >= set(PARTS)


def test_adjusting_a_part_touches_only_those_who_had_it(course, given):
    said = course.nbexact("adjust", "ps", "--give", f"{given[CARELESS]}-times2")
    assert "still out of 10: 1 rise, 11 stay" in said
    assert course.totals("ps") == dict.fromkeys(STUDENTS, 10)
    parts = [f"--drop={given['s1']}-times{k}" for k in range(2, PARTS[given["s1"]] + 2)]
    assert "without any points" in course.nbexact("adjust", "ps", *parts, "--drop=melon-times2", status=2)


def test_no_later_release_changes_what_a_student_was_given(course, given):
    course.source(
        "ps", [exercise("[cherry, almond, banana]", "pick: 1\npoints: 12"), exercise("melon", "points: 4")]
    )
    course.nbgrader("generate_assignment", "ps", "--force")
    course.nbexact("release", "ps")
    course.nbexact("grade", "ps", "--jobs", 1)
    for student, own in exported(course).items():
        assert (fruit_in(str(own["cells"])), own["score"], own["max_score"]) == ({given[student]}, 16, 16)
    with course.gradebook() as gradebook:
        assert gradebook.find_assignment("ps").max_score == 16

    course.source("ps", [exercise("[almond, banana, cherry]", "pick: 2\npoints: 6"), exercise("melon")])
    assert "`pick` cells of ps.ipynb changed" in course.nbexact("release", "ps", status=2)


def test_a_failed_release_leaves_the_picks_as_they_were(course):
    course.source("two", [PICK, essay("why")], name="first")
    course.nbexact("release", "two", "--site")
    course.source(
        "two", [exercise("[almond, banana, cherry]", "pick: 1\npoints: 9"), essay("why")], name="first"
    )
    course.source("two", [exercise("no_such_exercise")], name="second")
    course.nbexact("release", "two", status=1)
    with course.gradebook() as gradebook:
        assert gradebook.find_assignment("two").max_score == 7
