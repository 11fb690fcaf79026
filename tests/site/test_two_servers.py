"""Two server processes that share one course."""

import csv
import signal
from concurrent.futures import ThreadPoolExecutor

from courses import TestCourse, exercise
from databases import url  # noqa: F401
from sites import Server, Visitor, add_step, field, from_now, right_answers

from nbexact._notebooks.nbgrader.course import Course
from nbexact._notebooks.nbgrader.gradebook.keeper import read_book

STUDENTS = [f"s{number}" for number in range(6)]
SLOPE = field("hw", "slope")


def at(server, visitor):
    """Another tab of the same browser, which the proxy sends to this server."""
    other = Visitor(server.address)
    other.http.cookies.update(visitor.http.cookies)
    other.proof = visitor.proof
    return other


def test_no_answer_is_lost_or_counted_twice(tmp_path, url):  # noqa: F811
    course = TestCourse(tmp_path / "course", f"c.CourseDirectory.db_url = {url!r}", pool_size=4)
    add_step(course)
    course.source("hw", [exercise("step")])
    course.nbexact("release", "hw", "--site", "--due", f"{from_now(days=2):%Y-%m-%d %H:%M} UTC")
    one, two = Server(course), Server(course)
    one.let_in(STUDENTS)

    def work(student):
        here = one.visitor(student)
        tabs, right = [here, at(two, here)], right_answers(course, "hw", student)
        with ThreadPoolExecutor(4) as threads:
            # The same wrong answer is checked four times at once, at both servers.
            here.save("hw", slope="1")
            list(threads.map(lambda tab: tab.ask("hw", "check", field=SLOPE), tabs * 2))
            assert [tab.save("hw")["fields"][SLOPE]["tries_left"] for tab in tabs] == [2, 2]
            # Each server takes another part at the same moment.
            list(
                threads.map(lambda tab, part: tab.save("hw", **{part: right[part]}), tabs, ["moved", "shape"])
            )
        for number in range(10):
            tabs[number % 2].save("hw", slope=str(number))
        assert tabs[1].save("hw", slope=right["slope"])["fields"][SLOPE]["answer"] == right["slope"]
        return tabs

    with ThreadPoolExecutor(len(STUDENTS)) as threads:
        try:
            list(threads.map(Server.start, [one, two]))
            everyone = list(threads.map(work, STUDENTS))
            two.stop(signal.SIGKILL)
            assert {tabs[0].ask("hw", "finish")["phase"] for tabs in everyone} == {"finished"}
        finally:
            one.stop()
            two.stop()
    assert "Traceback" not in one.log.read_text() + two.log.read_text()

    course.nbexact("grade", "hw")
    course.nbexact("export", "hw", "--format", "csv", "-o", "marks.csv")
    rows = csv.DictReader((course.root / "marks.csv").read_text("utf-8-sig").splitlines())
    assert {row["student_id"]: (row["status"], float(row["score"])) for row in rows} == dict.fromkeys(
        STUDENTS, ("graded", 3)
    )
    for attempts in read_book(Course.open(course.root), "hw").attempts.values():
        assert len({each.time for each in attempts}) == len(attempts)
