"""Homework and tests on a real server, through the requests that the page makes."""

import pytest
from courses import TestCourse, essay, exercise
from nbformat.v4 import new_markdown_cell
from sites import STEP_SOLUTION, add_step, field, from_now, numbers, right_answers, schedule, serving, until

STUDENTS = [f"s{number}" for number in range(20)]
SLOPE, MOVED = field("hw", "slope"), field("hw", "moved")


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    course = TestCourse(tmp_path_factory.mktemp("site") / "course", pool_size=6)
    add_step(course)
    course.source("hw", [new_markdown_cell("Read this first."), exercise("step"), essay("why", 2)])
    course.source("quiz", [new_markdown_cell("A secret preamble."), exercise("step")])
    for name in ("hw", "quiz"):
        course.nbexact("release", name)
    schedule(course, "hw", from_now(days=1))
    schedule(course, "quiz", from_now(days=1), minutes=30)
    with serving(course, STUDENTS) as server:
        yield server


def test_a_student_reads_their_own_numbers(server):
    page = server.visitor("s0").get("-/work/hw").text
    assert "Read this first." in page
    assert f"<mn>{numbers(server.course, 'hw', 's0')['start']}</mn>" in page
    assert "A model answer" not in page


def test_a_mistake_gets_its_hint_and_is_followed_through(server):
    student, given = server.visitor("s1"), numbers(server.course, "hw", "s1")
    slip = given["c"] * given["start"]
    slope = student.check("hw", "slope", str(slip))
    assert (slope["tries_left"], slope["verdict"]["mistake"]) == (2, "two_forgotten")
    moved = student.check("hw", "moved", f"{given['start'] - slip / 100:.2f}")
    assert (moved["verdict"]["credit"], moved["tries_left"], moved["settled"]) == (1, 3, False)


def test_an_unreadable_answer_and_a_repeated_check_cost_no_try(server):
    student = server.visitor("s2")
    unread = student.check("hw", "slope", "2 +* (")
    assert (unread["verdict"]["outcome"], unread["tries_left"]) == ("unreadable", 3)
    assert [student.check("hw", "slope", "1")["tries_left"] for _ in range(3)] == [2, 2, 2]


def test_an_answer_that_is_not_marked_costs_no_try_but_not_for_ever(server):
    student, right = server.visitor("s9"), right_answers(server.course, "hw", "s9")["slope"]
    states = [student.check("hw", "slope", f"{' ' * n}{right}%") for n in range(5)]
    assert {each["verdict"]["outcome"] for each in states} == {"review"}
    assert [each["tries_left"] for each in states] == [3, 3, 3, 2, 1]


def test_text_that_cannot_be_read_does_not_tell_whether_a_guess_in_it_is_right(server):
    student, right = server.visitor("s10"), right_answers(server.course, "hw", "s10")["slope"]
    for part, *guesses in (
        ("slope", "1 or 2", f"1 or {right}"),
        ("shape", "concave, neither", "concave, convex"),
    ):
        miss, hit = (student.check("hw", part, each) for each in guesses)
        assert (hit["verdict"], hit["tries_left"]) == (miss["verdict"], miss["tries_left"])
        assert (hit["verdict"]["outcome"], hit["settled"]) == ("unreadable", False)


def test_the_last_try_settles_a_part_and_later_typing_is_kept_aside(server):
    student, right = server.visitor("s3"), right_answers(server.course, "hw", "s3")
    for wrong in "123":
        student.check("hw", "slope", wrong)
    after = student.check("hw", "slope", right["slope"])
    assert (after["answer"], after["settled"], after["verdict"]["credit"]) == ("3", True, 0)
    assert after["earlier"] == [right["slope"]]


def test_a_choice_has_one_try(server):
    shape = server.visitor("s4").check("hw", "shape", "concave")
    assert (shape["tries_left"], shape["settled"]) == (0, True)


def test_a_later_part_cannot_test_an_earlier_one_for_free(server):
    student = server.visitor("s5")
    student.save("hw", slope="7")
    student.check("hw", "moved", "1")
    assert student.save("hw")["fields"][SLOPE]["tries_left"] == 2


def test_the_answer_typed_last_counts_whichever_arrives_last(server):
    laptop, phone = server.visitor("s6"), server.visitor("s6")
    phone.save("hw", slope="22")
    state = laptop.ask("hw", "save", {SLOPE: "11"}, age=60)["fields"][SLOPE]
    assert (state["answer"], state["earlier"]) == ("22", ["11"])
    state = laptop.save("hw", slope="33")["fields"][SLOPE]
    assert state["answer"] == "33"
    assert "22" in state["earlier"]


def test_a_test_shows_nothing_before_it_is_started_and_no_verdict_after(server):
    student, key = server.visitor("s7"), field("quiz", "slope")
    assert "preamble" not in student.get("-/work/quiz").text
    assert student.ask("quiz", "save")["fields"] == {}
    for action in ("save", "preview", "data", "check"):
        assert student.ask("quiz", action, {key: "1"}, field=key)["refused"] == "closed"
    assert 1790 < student.ask("quiz", "start")["seconds_left"] <= 1800
    assert "preamble" in student.get("-/work/quiz").text
    assert student.ask("quiz", "check", {key: "1"}, field=key)["refused"] == "closed"
    assert student.ask("quiz", "finish")["phase"] == "finished"
    assert student.save("quiz", slope="2")["fields"][key] == {"answer": "1", "earlier": ["2"]}


def test_a_renewed_link_ends_the_old_one_and_its_sessions(server):
    student, before = server.visitor("s8"), dict(server.links)
    server.let_in(STUDENTS, ["teacher"], "--renew=s8")
    assert {each for each in before if before[each] != server.links[each]} == {"s8"}
    until(lambda: student.get("-/work/hw").status_code == 401)
    assert student.post("-/enter", json={"token": before["s8"].partition("#")[2]}).status_code == 401
    assert server.visitor("s8").get("-/work/hw").ok


def test_a_corrected_solution_gives_back_the_tries_whose_verdicts_it_overturns(server):
    course, people = server.course, ("s17", "s18", "s19")
    praised, refused, wrong = map(server.visitor, people)
    right = {each: int(right_answers(course, "hw", each)["slope"]) for each in people}

    def slope(visitor):
        assert visitor.get("-/work/hw").ok
        state = visitor.save("hw")["fields"][SLOPE]
        return state["verdict"]["outcome"], state["tries_left"], state["settled"]

    praised.check("hw", "slope", str(right["s17"]))
    for answer in (right["s18"] + 1, 1, 2):
        refused.check("hw", "slope", str(answer))
    for answer in "123":
        wrong.check("hw", "slope", answer)
    try:
        course.write("solutions/step.py", STEP_SOLUTION.replace("2 * c * start", "2 * c * start + 1"))
        until(lambda: slope(praised) == ("wrong", 3, False))
        assert (slope(refused), slope(wrong)) == (("wrong", 3, False), ("wrong", 0, True))
        assert praised.check("hw", "slope", "1")["tries_left"] == 2
        assert refused.check("hw", "slope", str(right["s18"] + 1))["verdict"]["outcome"] == "correct"
        # What was given back once is not given back again.
        server.stop()
        server.start()
        assert slope(praised) == ("wrong", 2, False)
    finally:
        course.write("solutions/step.py", STEP_SOLUTION)
    until(lambda: slope(refused) == ("wrong", 3, False))


def test_a_student_whom_a_wrong_solution_misled_goes_to_a_person(server):
    course, people = server.course, ("s14", "s15", "s16")
    right = {each: int(right_answers(course, "hw", each)["slope"]) for each in people}
    typed = {"s14": [right["s14"]], "s15": [right["s15"] + 1, 1], "s16": [1, 2]}
    server.stop()
    server.start()
    for student, answers in typed.items():
        visitor = server.visitor(student)
        for answer in answers:
            visitor.check("hw", "slope", str(answer))
        visitor.ask("hw", "finish")
    try:
        course.write("solutions/step.py", STEP_SOLUTION.replace("2 * c * start", "2 * c * start + 1"))
        course.nbexact("grade", "hw", status=None)
        slopes = [course.verdicts("hw", each)["notebooks"][0]["exercises"][0]["parts"][0] for each in people]
        assert [each["cause"] for each in slopes] == ["overturned", "overturned", None]
    finally:
        course.write("solutions/step.py", STEP_SOLUTION)
