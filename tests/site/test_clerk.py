"""Work is graded, and marks are published, by a real server with no command."""

import signal

import psutil
import pytest
from courses import TestCourse, essay, exercise
from sites import STEP_SOLUTION, Server, add_step, field, from_now, right_answers, schedule, serving, until

from nbexact._book.decisions import Extended, Signature, Teamed
from nbexact._book.facts import Team
from nbexact._notebooks.nbgrader.course import Course
from nbexact._notebooks.nbgrader.gradebook.keeper import changing, read_book
from nbexact._notebooks.nbgrader.site_database import site_database
from nbexact._web.clerk.watching import HALL, Clerk
from nbexact._web.site import answering, published

STUDENTS = [f"s{number}" for number in range(8)]


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    root = tmp_path_factory.mktemp("clerk") / "course"
    course = TestCourse(root, "c.Nbexact.late_percent_per_day = 10", pool_size=6)
    add_step(course)
    course.source("hw", [exercise("step")])
    course.source("essay", [exercise("step"), essay("why", 2)])
    course.source("quiz", [essay("why", 2)])
    course.nbexact("release", "quiz")
    for name in ("hw", "essay"):
        course.nbexact("release", name)
        schedule(course, name, from_now(days=1))
    with changing(Course.open(root), "hw") as book:
        book.decide("lms", Signature.now("test"), [Teamed({"s6": Team("Sixes", ("s6", "s7"))})])
    with serving(course, STUDENTS) as server:
        yield server


def read(server, work, *arguments):
    with site_database(Course.open(server.course.root)) as engine, engine.connect() as connection:
        return work(connection, *arguments)


def row(server, name, student):
    return read(server, published.own, read_book(Course.open(server.course.root), name), student)


def settled(server, name, student, **wanted):
    """Waits for the student's row to be current, and as wanted."""

    def found():
        mark = row(server, name, student)
        return mark.current and all(getattr(mark, key) == value for key, value in wanted.items()) and mark

    return until(found, 300)


def finish(server, name, student, **changes):
    visitor = server.visitor(student)
    visitor.save(name, **right_answers(server.course, name, student) | changes)
    visitor.ask(name, "finish")
    return visitor


def clerks(server, module="watching"):
    children = psutil.Process(server.process.pid).children(recursive=True)
    return [each for each in children if is_running(each, f"nbexact._web.clerk.{module}")]


def is_running(process, word):
    try:
        return word in process.cmdline()
    except psutil.Error:
        return False


def test_finished_work_is_graded_and_work_being_typed_is_left_alone(server):
    typist = server.visitor("s1")
    typist.save("hw", **right_answers(server.course, "hw", "s1"))
    student = finish(server, "hw", "s0")
    finish(server, "hw", "s6")

    mark = settled(server, "hw", "s0", sendable=True)
    assert (mark.score, mark.maximum, [each.score for each in mark.questions]) == (3, 3, [1, 1, 1])
    assert settled(server, "hw", "s7", sendable=True).score == 3
    assert server.course.totals("hw") == {"s0": 3, "s6": 3}
    for path in ("", "-/work/hw"):
        assert "Mark: 3 / 3" in student.get(path).text
        assert "Mark:" not in typist.get(path).text
    assert "once you have finished" in typist.get("-/marks/hw").text


def test_feedback_is_a_students_own_and_inert_and_holds_no_solution_from_a_file(server):
    student = server.visitor("s0")
    server.course.nbexact("feedback", "hw", "--solutions", status=None)
    assert 'content="read"' in (server.course.root / "feedback/s0/hw/hw.html").read_text()
    until(lambda: student.get("-/marks/hw/feedback/hw").ok, 300)
    page = student.get("-/marks/hw/feedback/hw")
    assert "<bdi>s0</bdi>" in page.text
    assert 'name="nbexact-solutions" content="none"' in page.text
    assert page.headers["Content-Security-Policy"].startswith("sandbox; default-src 'none'")
    assert server.visitor("s1").get("-/marks/hw/feedback/hw").status_code == 409
    assert student.get("-/marks/hw/feedback/..%2F..%2Fsite").status_code == 404


def test_a_written_answer_is_being_marked_until_the_formgrader_has_scored_it(server):
    student = server.visitor("s2")
    student.ask("essay", "save", {"essay/why": "Because."})
    finish(server, "essay", "s2")
    assert not settled(server, "essay", "s2", state="open").sendable
    assert "Being marked" in student.get("-/work/essay").text
    assert "/ 5" not in student.get("-/marks/essay").text
    for change in ({"manual_score": 1.5}, {"needs_manual_grade": False}):
        with server.course.gradebook() as gradebook:
            setattr(gradebook.find_grade("why", "essay", "essay", "s2"), *change.popitem())
            gradebook.db.commit()
        settled(server, "essay", "s2", score=4.5)
    assert settled(server, "essay", "s2", sendable=True).score == 4.5


def test_a_command_does_not_fail_or_wait_for_a_round_that_is_stuck(server):
    course = server.course
    stuck = course.root.parent / "stuck"
    sleeps = (
        "import os, sys, time\n"
        "if 'nbexact._web.clerk.round' in sys.argv:\n"
        "    def hook(**_):\n"
        f"        if os.path.exists({str(stuck)!r}):\n"
        f"            open({str(stuck)!r}, 'w').write('asleep')\n"
        "            time.sleep(900)\n"
        "    c.Autograde.pre_convert_hook = hook\n"
    )
    before = (course.root / "nbgrader_config.py").read_text()
    stuck.touch()
    course.configure(sleeps)
    finish(server, "hw", "s3")
    until(stuck.read_text, 300)
    (round_,) = clerks(server, "round")
    course.nbexact("extend", "hw", "s5", "--until", f"{from_now(days=2):%Y-%m-%d %H:%M} UTC")
    assert round_.is_running()
    stuck.unlink()
    course.nbexact("grade", "hw", "--student", "s3")
    assert course.totals("hw")["s3"] == 3
    course.write("nbgrader_config.py", before)
    course.nbexact("extend", "hw", "s5", "--cancel")
    assert settled(server, "hw", "s3", sendable=True).score == 3


def test_a_failure_is_told_to_staff_and_a_corrected_solution_is_followed(server):
    server.course.write("solutions/step.py", STEP_SOLUTION + "\nraise ValueError('half an edit')\n")
    until(lambda: "half an edit" in read(server, published.troubles).get("hw", ""), 300)
    until(lambda: not row(server, "hw", "s0").sendable)
    until(lambda: "half an edit" in server.log.read_text())
    server.course.write("solutions/step.py", STEP_SOLUTION)
    assert settled(server, "hw", "s0", sendable=True).score == 3
    until(lambda: not read(server, published.troubles), 300)


def test_the_deadline_brings_marks_and_an_extension_hides_one_again(server):
    typist = server.visitor("s1")
    schedule(server.course, "hw", from_now(seconds=2))
    assert settled(server, "hw", "s1", sendable=True).score == 3
    assert row(server, "hw", "s4").is_absent
    with changing(Course.open(server.course.root), "hw") as book:
        book.decide("extend", Signature.now("test"), [Extended("s1", "staff", from_now(days=1))])
    assert not row(server, "hw", "s1").visible
    until(lambda: "Mark:" not in typist.get("").text)
    assert typist.get("-/marks/hw/feedback/hw").status_code == 409
    server.course.nbexact("extend", "hw", "s1", "--cancel")


def test_solutions_reach_students_when_they_are_sent_and_end_late_work(server):
    student, latecomer = server.visitor("s0"), server.visitor("s4")
    assert latecomer.save("hw")["phase"] == "late"
    output = server.course.nbexact("feedback", "hw", "--release", "--solutions")
    assert "Not released" not in output
    until(
        lambda: 'name="nbexact-solutions" content="send"' in student.get("-/marks/hw/feedback/hw").text, 300
    )
    assert latecomer.save("hw")["phase"] == "closed"


def test_nothing_is_graded_while_a_hall_sits_a_test(server):
    course = Course.open(server.course.root)
    schedule(server.course, "quiz", from_now(days=1), minutes=30)
    quiz, sitters = read_book(course, "quiz"), [f"sitter{number}" for number in range(HALL)]
    with site_database(course) as site, course.gradebook(None) as gradebook:
        with site.begin() as connection:
            for each in sitters:
                answering.start(connection, quiz, each)
        finish(server, "essay", "s4")
        assert Clerk(course, gradebook, site).look() == []
        assert not row(server, "essay", "s4").of_latest_work
        with site.begin() as connection:
            answering.finish(connection, quiz, sitters[0])
    assert settled(server, "essay", "s4", score=3)
    assert "quiz" not in read(server, published.troubles)


def test_a_dead_clerk_is_replaced_and_marks_are_rebuilt(server):
    read(server, lambda connection: (published.publish(connection, "hw", {}), connection.commit()))
    (first,) = until(lambda: clerks(server))
    assert first.nice() > psutil.Process(server.process.pid).nice()
    first.kill()
    assert settled(server, "hw", "s0", sendable=True).score == 3


def test_a_second_servers_clerk_takes_over_when_the_first_is_killed(server):
    other = Server(server.course)
    other.start()
    try:
        (first,) = until(lambda: clerks(server))
        server.stop(signal.SIGKILL)
        until(lambda: not is_running(first, "nbexact._web.clerk.watching"))
        server.start()
        server.visitor("s5").ask("essay", "save", {field("essay", "shape"): "convex"})
        server.visitor("s5").ask("essay", "finish")
        until(lambda: row(server, "essay", "s5").score == 1, 300)
    finally:
        other.stop()
