"""The staff's pages, the desk and questioned marks, on a real server."""

import csv
import html
import io
import re
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime

import pytest
from browser import chromium  # noqa: F401
from courses import TestCourse, essay, exercise
from nbformat.v4 import new_markdown_cell
from sites import STEP, Visitor, add_step, field, from_now, numbers, right_answers, schedule, serving, until

from nbexact._book.decisions import Appealed, Replied, Signature, Teamed
from nbexact._book.facts import Team
from nbexact._notebooks.nbgrader.course import Course
from nbexact._notebooks.nbgrader.gradebook.keeper import changing, read_book

STUDENTS = ["ada", "bob", "cleo", "dan", "eve", "finn", "gus", "hana"]
HOSTILE = "<script>alert(1)</script><img src=x onerror=alert(2)> **plain** {{ 7 * 7 }}"


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    course = TestCourse(tmp_path_factory.mktemp("staff") / "course", pool_size=6)
    add_step(course)
    course.write(
        "exercises/step.py", STEP.replace("Where does one step", "From ${{start}}$, where does one step")
    )
    course.source("hw", [exercise("step")])
    course.source("quiz", [exercise("step"), new_markdown_cell("Why does it descend?"), essay("why", 2)])
    course.source("later", [new_markdown_cell("A secret preamble."), exercise("step")])
    for name in ("hw", "quiz", "later"):
        course.nbexact("release", name)
    schedule(course, "hw", from_now(days=1))
    schedule(course, "quiz", from_now(days=1), minutes=30)
    schedule(course, "later", from_now(days=9), opens=from_now(days=8))
    with serving(course, STUDENTS, staff=("teacher", "assistant")) as server:
        yield server


@pytest.fixture(scope="module")
def teacher(server):
    return server.visitor("teacher")


def send(visitor, path, **fields):
    """As a page's form does."""
    return visitor.post(path, headers={}, data={"_xsrf": visitor.proof, **fields})


def words(markup):
    bare = re.sub(r"(?s)<(style|script).*?</\1>|<[^>]*>", " ", markup)
    return " ".join(html.unescape(bare).split())


def row(teacher, name, student):
    rows = re.findall(r"(?s)<tr data-is.*?</tr>", teacher.get(f"-/staff/work/{name}").text)
    return words(next(each for each in rows if f'/student/{student}"' in each))


def book(server, name):
    return read_book(Course.open(server.course.root), name)


def test_the_class_list_shows_who_is_how_far_and_their_time(server, teacher):
    ada, bob = server.visitor("ada"), server.visitor("bob")
    for each in (ada, bob):
        each.ask("quiz", "start")
    ada.save("quiz", slope="1", moved="2")
    bob.save("quiz", slope="3")
    bob.ask("quiz", "finish")
    assert re.search(r"Working 2 / 4 (30|29|28) min left", row(teacher, "quiz", "ada"))
    assert "Finished 1 / 4" in row(teacher, "quiz", "bob")
    assert "Not started" in row(teacher, "quiz", "cleo")
    assert "Started 2 / 8 Working 1 Finished 1" in words(teacher.get("-/staff").text)


def test_what_came_too_late_is_shown_as_text_and_finished_work_can_be_reopened(server, teacher):
    dan, page = server.visitor("dan"), "-/staff/work/quiz/student/dan"
    dan.ask("quiz", "start")
    dan.save("quiz", slope="4711")
    dan.ask("quiz", "finish")
    dan.ask("quiz", "save", {"quiz/why": HOSTILE})
    shown = teacher.get(page).text
    assert "<img src=x" not in shown
    assert re.search(f"4711 .*No answer Not counted.*{re.escape(HOSTILE)}", words(shown))
    assert "The change is saved" in send(teacher, page, action="reopen").text
    assert dan.save("quiz", slope="5")["fields"][field("quiz", "slope")]["answer"] == "5"


def test_time_is_given_and_taken_back_in_the_name_of_whoever_is_signed_in(server, teacher):
    eve, page = server.visitor("eve"), "-/staff/work/quiz/student/eve"
    eve.ask("quiz", "start")
    assert send(
        teacher, "-/staff/work/quiz", action="extra_time", students="eve, finn@example.org", amount="50%"
    ).ok
    until(lambda: eve.ask("quiz", "save")["seconds_left"] > 1800)
    assert "Extra time: 15 min" in row(teacher, "quiz", "finn")
    assert (
        "Extension until"
        in send(server.visitor("assistant"), page, action="extend", until="2099-03-04T05:06").text
    )
    granted = book(server, "quiz").in_force.extensions["eve"]["staff"].until
    zone = Course.open(server.course.root).shown_zone
    assert granted.replace(tzinfo=UTC) == datetime(2099, 3, 4, 5, 6, tzinfo=zone)
    assert "Extension until" not in send(teacher, page, action="cancel").text
    until(lambda: eve.ask("quiz", "save")["seconds_left"] <= 1800)
    assert [each.made.by for each in book(server, "quiz").decisions[-3:]] == [
        "teacher",
        "assistant",
        "teacher",
    ]


@pytest.mark.parametrize(
    ("fields", "why"),
    [
        ({"action": "extra_time", "students": "ada", "amount": "lots"}, "cannot be read as extra time"),
        ({"action": "extra_time", "students": "adda", "amount": "5min"}, "Did you mean ada?"),
        ({"action": "extend", "students": "ada", "until": ""}, "Choose a date"),
        ({"action": "extend", "students": " ", "until": "2099-03-04T05:06"}, "Name at least one"),
    ],
)
def test_a_faulty_form_says_why_and_changes_nothing(server, teacher, fields, why):
    before = book(server, "quiz").decisions
    reply = send(teacher, "-/staff/work/quiz", **fields)
    assert (reply.status_code, why in words(reply.text)) == (409, True)
    assert book(server, "quiz").decisions == before


def test_a_students_link_can_be_renewed_and_a_colleagues_cannot(server, teacher):
    old = server.visitor("gus")
    page = send(teacher, "-/staff/work/hw/student/gus", action="renew").text
    assert old.get("-/work/hw").status_code == 401
    assert Visitor(server.address, re.search('id="link">(.*?)<', page)[1]).get("-/work/hw").ok
    assert send(teacher, "-/staff/work/hw/student/assistant", action="renew").status_code == 404


@pytest.mark.parametrize(
    "path", ["work/none", "work/..%2F..", "work/hw/student/nobody", "desk/hw/student/abc"]
)
def test_what_does_not_exist_is_not_found(teacher, path):
    assert teacher.get(f"-/staff/{path}").status_code == 404


def test_a_student_saves_while_a_staff_page_waits_for_the_lock(server, teacher):
    hana = server.visitor("hana")
    with Course.open(server.course.root).lock("hw", 60), ThreadPoolExecutor(1) as threads:
        waiting = threads.submit(send, teacher, "-/staff/desk/hw/history", undo="1")
        saved = 0
        while not waiting.done() and saved < 20:
            saved += hana.save("hw", slope=str(saved))["status"] == 200
        assert "this assignment is being graded" in waiting.result().text
    assert saved > 2


def test_staff_try_an_assignment_before_it_opens_and_hand_nothing_in(server, teacher):
    assert "preamble" not in server.visitor("ada").get("-/work/later").text
    assert "preamble" in teacher.get("-/work/later").text
    right = right_answers(server.course, "later", "teacher")
    assert teacher.check("later", "slope", right["slope"])["verdict"]["credit"] == 1
    assert teacher.ask("later", "finish")["phase"] == "finished"
    server.course.nbexact("collect", "later", status=None)
    assert Course.open(server.course.root).students("later") == []
    assert send(teacher, "-/staff/work/later/again").ok
    state = teacher.ask("later", "save")
    assert (state["phase"], state["fields"][field("later", "slope")]["answer"]) == ("open", None)


def hand_in(server, student, **wrong):
    visitor = server.visitor(student)
    visitor.save("hw", **right_answers(server.course, "hw", student) | wrong)
    visitor.ask("hw", "finish")
    return visitor


@pytest.fixture(scope="module")
def marked(server):
    """Six are right, which vouches for the solution. Ada and Bob lose the point of `shape`."""
    wrong = {"ada": {"shape": "concave"}, "bob": {"shape": "neither"}}
    server.let_in(STUDENTS, ("teacher", "assistant"))
    students = {each: hand_in(server, each, **wrong.get(each, {})) for each in STUDENTS}
    for each in students.values():
        until(lambda each=each: "<textarea" in each.get("-/appeal/hw").text)
    return students


def ask(student, text, part="shape"):
    return send(student, "-/appeal/hw", part=f"hw/step-{part}", text=text)


def exported(teacher):
    rows = csv.DictReader(io.StringIO(teacher.get("-/staff/work/hw/export/csv").content.decode("utf-8-sig")))
    return {each["student_id"]: (each["status"], float(each["score"])) for each in rows}


def appeal_cases(teacher):
    """The address of the first group of questioned marks, its page, and the values that tick its cases."""
    link = re.search(r'href="/([^"]*)">[^\n]*Questioned marks', teacher.get("-/staff/desk/hw").text)
    page = teacher.get(link[1]).text
    return link[1], page, re.findall(r'name="case" value="([\w:]+)"', page)


def test_no_mark_can_be_questioned_before_it_is_shown(server):
    student = server.visitor("cleo")
    assert send(student, "-/appeal/quiz", part="quiz/step-slope", text="Is it right?").status_code == 409
    assert "<textarea" not in student.get("-/appeal/quiz").text
    assert all(each.action != "appeal" for each in book(server, "quiz").decisions)


def test_a_prompt_is_shown_with_the_students_own_numbers(server, teacher, marked):
    for name in ("ada", "bob"):
        # Their homework stays shut while they sit the quiz, which has the same exercise.
        marked[name].ask("quiz", "finish")
        start = numbers(server.course, "hw", name)["start"]
        pages = [marked[name].get(f"-/{each}/hw") for each in ("marks", "appeal")]
        for page in (*pages, teacher.get(f"-/staff/work/hw/student/{name}")):
            assert re.search(rf"From {start}\b[^?]*where does one step", words(page.text)), page.url


def test_the_downloads_are_what_the_commands_write(server, teacher, marked):
    course = server.course
    course.nbexact("export", "hw", "--format=json", "-o", "one.json")
    assert teacher.get("-/staff/work/hw/export/json").content == (course.root / "one.json").read_bytes()
    course.nbexact(
        "export", "hw", "later", "--weight=hw=7", "--weight=later=3", "--format=csv", "-o", "term.csv"
    )
    term = teacher.get("-/staff/term/csv?assignment=hw&assignment=later&weight-hw=7&weight-later=3")
    assert term.content == (course.root / "term.csv").read_bytes()
    assert term.headers["Content-Disposition"].startswith("attachment")
    assert teacher.get("-/staff/term/csv?assignment=hw&weight-hw=much").status_code == 409
    assert "2 / 3 Final" in row(teacher, "hw", "ada")


def test_a_questioned_mark_stays_final_until_a_marker_replies(server, teacher, marked):
    ada, question = marked["ada"], f"I am Ada Tester. {HOSTILE}"
    asked = ask(ada, question).text
    assert question in words(asked)
    assert "<img src=x" not in asked
    assert "I am Ada" not in marked["bob"].get("-/appeal/hw?sent=1").text
    again = ask(ada, "And another thing")
    assert (again.status_code, "And another thing" in again.text) == (409, True)

    assert exported(teacher)["ada"] == ("graded", 2)
    assert "wait for a reply: 1" in teacher.get("-/staff").text
    assert "Marks that students have questioned" in teacher.get("-/staff/work/hw/report").text
    said = server.course.nbexact("cycle", "hw", status=None)
    assert "Questioned a mark, which counts meanwhile (1): ada" in said

    hidden = server.visitor("assistant")
    send(hidden, "-/staff/desk/hw/preferences", anonymous="on", language="en")
    address, page, ticked = appeal_cases(hidden)
    assert f"I am ••• •••. {HOSTILE}" in words(page)
    assert "Answer concave Reference convex" in words(page)
    for each in (page, hidden.get("-/staff/desk/hw/history").text):
        assert not re.search(r"(?i)\bada\b|formgrader/", words(each))
    assert send(hidden, address, case=ticked, remedy="stand").status_code == 409
    assert send(hidden, address, case=ticked, remedy="score", points="0.5", comment="Half of it.").ok
    assert send(teacher, address, case=ticked, remedy="stand", comment="No.").status_code == 409
    until(lambda: re.search("0.5 / 1 .*Half of it.", words(ada.get("-/appeal/hw").text)))
    assert exported(teacher)["ada"] == ("graded", 2.5)

    appeal, reply = book(server, "hw").decisions[-2:]
    assert (appeal.made.by, reply.made.by) == ("ada", "assistant")
    assert send(teacher, "-/staff/desk/hw/history", undo=appeal.number).status_code == 409
    assert send(teacher, "-/staff/desk/hw/history", undo=reply.number).ok
    until(lambda: "Waiting for a reply" in ada.get("-/appeal/hw").text)
    assert exported(teacher)["ada"] == ("graded", 2)
    assert send(teacher, "-/staff/desk/hw/history", undo=appeal.number).ok
    assert "Questioned marks" not in teacher.get("-/staff/desk/hw").text


def test_appeals_are_bounded_in_length_and_number(server, teacher, marked):
    bob = marked["bob"]
    assert [ask(bob, text).status_code for text in (" \0", "x" * 2001, "x" * 200_000)] == [409, 409, 413]
    assert ask(bob, "Which?", part="none").status_code == 404
    keeper = Course.open(server.course.root)
    with changing(keeper, "hw") as own:
        for _ in range(9):
            own.decide("appeal", Signature.now("bob"), [Appealed("bob", "hw", "step-shape", "Why?")])
            own.decide("stand", Signature.now("teacher"), [Replied("bob", "hw", "step-shape", "So.")])
    with ThreadPoolExecutor(3) as threads:
        replies = threads.map(lambda part: ask(bob, "é" * 2000, part), ["slope", "moved", "shape"])
        assert sorted(each.status_code for each in replies) == [200, 409, 409]
    address, _, ticked = appeal_cases(teacher)
    assert send(teacher, address, case=ticked, remedy="stand", comment="It stands.").ok
    until(lambda: "It stands." in bob.get("-/appeal/hw").text)
    assert "<textarea" not in bob.get("-/appeal/hw").text
    assert exported(teacher)["bob"] == ("graded", 2)


def test_solutions_are_sent_only_under_the_commands_guards(server, teacher, marked):
    said = words(send(teacher, "-/staff/work/hw/feedback", solutions="on").text)
    assert "Worked solutions are left out, as work can be handed in until" in said
    forced = send(teacher, "-/staff/work/quiz/feedback", solutions="on", **{"before-deadline": "on"})
    assert "Worked solutions are left out" in forced.text
    assert [book(server, name).decisions[-1].action == "solutions" for name in ("hw", "quiz")] == [False] * 2
    send(teacher, "-/staff/work/later/feedback", solutions="on", **{"before-deadline": "on"})
    sent = book(server, "later").decisions[-1]
    assert (sent.action, sent.made.by) == ("solutions", "teacher")


@pytest.mark.parametrize("width", [1200, 360])
def test_the_pages_work_in_a_browser(server, marked, chromium, width):  # noqa: F811
    student = {1200: "cleo", 360: "dan"}[width]
    # Their homework would stay shut while they sat the quiz, which has the same exercise.
    server.visitor(student).ask("quiz", "finish")
    complaints = []
    with chromium.new_context(viewport={"width": width, "height": 800}) as context:
        page = context.new_page()
        page.on("console", lambda message: complaints.append(message.text))
        page.on("pageerror", lambda error: complaints.append(str(error)))

        def fits():
            return page.evaluate("document.documentElement.scrollWidth") <= width

        page.goto(server.links[student])
        page.wait_for_url(server.address)
        page.goto(f"{server.address}-/marks/hw")
        page.get_by_role("link", name="Question a mark").click()
        page.get_by_text("Question this mark").first.click()
        page.locator("textarea").first.fill(HOSTILE)
        page.get_by_role("button", name="Send").click()
        page.get_by_text("Waiting for a reply").wait_for()
        assert fits()

        page.clock.install()
        page.goto(server.links["teacher"])
        page.get_by_role("link", name="hw", exact=True).click()
        page.get_by_label("Find by name").fill("BOB tes")
        assert page.locator("#rows tr:visible a").all_inner_texts() == ["Bob Tester"]
        page.get_by_label("Find by name").fill("")
        page.get_by_label("Show").select_option("waits")
        assert page.locator("#rows tr:visible a").all_inner_texts() == [f"{student.title()} Tester"]
        page.evaluate("document.querySelector('#rows').dataset.old = 1")
        page.clock.fast_forward(31_000)
        page.locator("#rows:not([data-old])").wait_for()
        assert page.locator("#rows tr:visible").count() == 1
        assert fits()

        page.get_by_role("link", name="wait for a reply").click()
        page.get_by_role("link", name="Questioned marks").click()
        page.get_by_label("Reply to the student").fill("You have every point.")
        assert fits()
        page.get_by_role("button", name="Decide").click()
        page.get_by_text("Reply given, score kept").wait_for()
        page.goto(f"{server.address}-/staff/work/quiz/student/dan?lang=fr")
        page.get_by_role("button", name="Accorder ce temps").wait_for()
        assert fits()
    assert complaints == []


def test_a_team_shares_what_its_members_ask(server, marked):
    with changing(Course.open(server.course.root), "hw") as own:
        own.decide("lms", Signature.now("test"), [Teamed({"eve": Team("Pair", ("eve", "finn"))})])
    until(lambda: ask(marked["eve"], "We both wonder.").ok)
    until(lambda: "We both wonder." in marked["finn"].get("-/appeal/hw").text)
    assert ask(marked["finn"], "So do I.").status_code == 409
    assert "We both wonder." not in marked["gus"].get("-/appeal/hw").text


def test_a_finished_test_says_when_results_come_and_the_desk_that_an_answer_is_unmarked(server, teacher):
    course, student = server.course, server.visitor("hana")
    course.source("resit", [new_markdown_cell("Why does it descend?"), essay("why", 2)])
    course.nbexact("release", "resit")
    schedule(course, "resit", from_now(days=1), minutes=30)
    server.shows("resit")
    student.ask("resit", "start")
    student.ask("resit", "finish", {"resit/why": "It follows the slope."})
    course.nbexact("extend", "resit", "gus", "--until", "2099-03-04 12:00 UTC")
    for page in ("work", "marks"):
        until(lambda page=page: "That will be on 2099-03-04" in student.get(f"-/{page}/resit").text)

    until(lambda: "To mark: 1 of 1" in teacher.get("-/staff/desk/resit").text)
    desk = teacher.get("-/staff/desk/resit").text
    assert "Written answers are still to be marked" in desk
    assert "No doubt waits" not in desk
