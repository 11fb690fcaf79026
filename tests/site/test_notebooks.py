"""Notebooks are downloaded from a real server, and handed in to it."""

import html
import io
import json
import subprocess
import sys
from zipfile import ZIP_DEFLATED, ZipFile

import nbformat
import pytest
from browser import chromium  # noqa: F401
from courses import TestCourse, answer, asserts, cell_of, exercise
from sites import add_step, field, from_now, numbers, right_answers, schedule, serving, until

from nbexact._notebooks.grading.status import read_status
from nbexact._notebooks.nbgrader.course import Course

STUDENTS = [f"s{number}" for number in range(13)]
DOUBLE = "def double(x):\n    ### BEGIN SOLUTION\n    return 2 * x\n    ### END SOLUTION"
HIDDEN = "assert double(1) == 2\n### BEGIN HIDDEN TESTS\nassert double(7) == 14\n### END HIDDEN TESTS"
RIGHT = "def double(x):\n    return x + x"


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    course = TestCourse(tmp_path_factory.mktemp("notebooks") / "course", pool_size=6)
    add_step(course)
    for name in ("hw", "quiz"):
        course.source(name, [exercise("step")])
    for name in ("one", "two"):
        course.source("lab", [answer(f"{name}-code", DOUBLE), asserts(f"{name}-test", HIDDEN)], name)
    course.write("source/lab/data/points.csv", "1,2\n")
    for name in ("hw", "quiz", "lab"):
        course.nbexact("release", name)
        schedule(course, name, from_now(days=1), minutes=30 if name == "quiz" else 0)
    with serving(course, STUDENTS) as server:
        yield server


def send(visitor, assignment, files, **fields):
    parts = [("files", each) for each in files.items()]
    reply = visitor.post(f"-/hand-in/{assignment}", {}, files=parts, data={"_xsrf": visitor.proof, **fields})
    return reply.status_code, html.unescape(reply.text)


def lab(server, name, code=RIGHT):
    return json.dumps(server.course.released("lab", {f"{name}-code": code}, name)).encode()


def zipped(files):
    packed = io.BytesIO()
    with ZipFile(packed, "w", ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return packed.getvalue()


def handed_in(server, assignment, student):
    folder = server.course.root / "submitted" / student / assignment
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_a_notebook_is_downloaded_answered_handed_in_and_marked_in_a_browser(server, chromium, tmp_path):  # noqa: F811
    page = chromium.new_page()
    page.goto(server.links["s0"])
    page.get_by_role("link", name="hw").first.click()
    with page.expect_download() as download:
        page.get_by_text("Download your notebook").click()
    assert download.value.suggested_filename == "hw.ipynb"
    notebook = nbformat.read(download.value.path(), 4)
    assert any("STUDENT_ID = 's0'" in cell.source for cell in notebook.cells)
    for part, value in right_answers(server.course, "hw", "s0").items():
        cell_of(notebook, f"step-{part}-answer").source = f"{part} = {value!r}"
    nbformat.write(notebook, tmp_path / "hw (1).ipynb")

    page.get_by_text("Hand in a notebook").click()
    page.get_by_label("Your notebook").set_input_files(tmp_path / "hw (1).ipynb")
    page.get_by_role("button", name="Hand in").click(timeout=120_000)
    assert page.get_by_role("status").inner_text().strip() == "Your work was received, and can be read."
    assert "hw (1).ipynb" in page.locator("section").inner_text()
    until(lambda: server.course.totals("hw") == {"s0": 3}, 300)

    page.get_by_text("I have finished").click()
    page.get_by_role("button", name="Finish for good").click()
    until(lambda: page.reload() and page.get_by_text("Read your feedback").count(), 300)
    assert page.locator(".total").inner_text() == "3 / 3"
    page.get_by_text("Read your feedback").click()
    assert page.locator(".total").inner_text() == "3 / 3"
    assert page.evaluate("window.origin") == "null"
    assert send(server.visitor("s0"), "hw", {"hw.ipynb": nbformat.writes(notebook)})[0] == 409


def test_several_files_come_as_a_zip_without_hidden_tests(server):
    archive = ZipFile(io.BytesIO(server.visitor("s1").get("-/notebook/lab").content))
    assert sorted(archive.namelist()) == ["lab/data/points.csv", "lab/one.ipynb", "lab/two.ipynb"]
    assert b"double(7)" not in archive.read("lab/one.ipynb")


def test_no_result_of_a_hidden_test_shows_before_results_may_be_seen(server):
    student, cheat = server.visitor("s2"), "def double(x):\n    return 2"
    files = {"lab/one.ipynb": lab(server, "one"), "lab/two.ipynb": lab(server, "two", cheat)}
    assert send(student, "lab", {"lab.zip": zipped(files)})[0] == 200
    until(lambda: server.course.totals("lab").get("s2") == 1, 300)
    assert not any("/ 2" in student.get(path).text for path in ("", "-/work/lab", "-/marks/lab"))
    assert student.get("-/marks/lab/feedback/two").status_code == 409


def test_notebooks_may_come_one_at_a_time_and_earlier_work_is_kept(server):
    student, first, second = server.visitor("s3"), lab(server, "one", "x = 1"), lab(server, "one")
    assert "two.ipynb was not handed in" in send(student, "lab", {"one.ipynb": first, "aid.py": b"y = 1"})[1]
    send(student, "lab", {"two.ipynb": lab(server, "two")})
    send(student, "lab", {"one (2).ipynb": second})
    files = handed_in(server, "lab", "s3")
    assert files.keys() == {"one (2).ipynb", "two.ipynb", "aid.py", "timestamp.txt"}
    assert first in {path.read_bytes() for path in server.course.root.glob("imports/lab/s3/*/one.ipynb")}
    assert student.get("-/hand-in/lab").text.count("Received:") == 3
    assert "A notebook was handed in on" in student.get("-/work/lab").text


@pytest.mark.parametrize(
    ("files", "status", "words"),
    [
        ({"one.ipynb": b"%PDF-1.4 and so on"}, 422, "one.ipynb is a PDF"),
        ({"one.ipynb": b'{"cells": ['}, 422, "truncated"),
        ({"one.ipynb": b'{"cells": []}'}, 422, "none of this assignment’s cells"),
        ({"mine.ipynb": b"{}"}, 422, "not clear which file"),
        ({"notes.txt": b"hello"}, 422, "no notebook among these files"),
        ({"lab.zip": b"not a zip"}, 422, "cannot be unpacked"),
        ({"lab.zip": zipped({"../one.ipynb": "{}"})}, 422, "cannot be unpacked"),
        ({"lab.zip": zipped({"one.ipynb": bytes(51 * 2**20)})}, 422, "50 MB"),
        ({"x" * 300 + ".ipynb": b"{}"}, 422, "too long"),
        ({"..": b"{}"}, 422, "cannot be used"),
        ({"one.ipynb": bytes(21 * 2**20)}, 413, "20 MB"),
    ],
    ids=range(11),
)
def test_an_upload_that_cannot_be_read_replaces_nothing(server, files, status, words):
    student = server.visitor("s4")
    if not handed_in(server, "lab", "s4"):
        send(student, "lab", {"one.ipynb": lab(server, "one")})
    before = handed_in(server, "lab", "s4")
    found, page = send(student, "lab", files)
    assert (found, words in page, "This was not handed in" in page) == (status, True, True)
    assert handed_in(server, "lab", "s4") == before


def test_a_refusal_is_in_the_students_language_and_a_name_stays_text(server):
    student = server.visitor("s5")
    student.get("?lang=fr")
    parts = [("files", ("one <b>.ipynb", b""))]
    page = student.post("-/hand-in/lab", files=parts).text
    assert "one &lt;b&gt;.ipynb est vide" in page


def test_a_student_cannot_date_their_own_work(server):
    files = {"one.ipynb": lab(server, "one"), "timestamp.txt": b"2001-01-01 00:00:00 UTC"}
    send(server.visitor("s6"), "lab", files)
    assert not handed_in(server, "lab", "s6")["timestamp.txt"].startswith(b"2001")


def test_an_unsaved_notebook_and_another_students_are_remarked_on(server):
    theirs = server.visitor("s8").get("-/notebook/hw").content
    status, page = send(server.visitor("s7"), "hw", {"hw.ipynb": theirs})
    assert status == 200
    assert "left empty in hw.ipynb: 3 of 3" in page
    assert "STUDENT_ID is “s8”" in page


def test_the_page_says_how_a_notebook_stands_beside_typed_answers(server):
    student = server.visitor("s10")
    assert "replace those that you typed" not in student.get("-/work/hw").text
    assert send(student, "hw", {"hw.ipynb": json.dumps(server.course.released("hw", {})).encode()})[0] == 200
    assert "replace those that you typed" in student.get("-/work/hw").text
    only = student.get("-/work/lab").text
    assert "The last notebook that you hand in counts." in only
    assert "saved answers are handed in" not in only


def test_a_check_never_builds_on_another_answer_than_the_one_that_is_graded(server):
    course, student, key = server.course, server.visitor("s11"), field("hw", "moved")
    given = numbers(course, "hw", "s11")
    slip = given["c"] * given["start"]
    moved = f"{given['start'] - slip / 100:.2f}"
    student.check("hw", "slope", str(slip))
    notebook = course.released("hw", {"step-slope-answer": "slope = 1"})
    assert send(student, "hw", {"hw.ipynb": json.dumps(notebook).encode()})[0] == 200
    assert student.ask("hw", "check", {key: moved}, field=key).get("refused") == "in_notebook"

    student.save("hw", slope=str(slip))
    state = student.check("hw", "moved", moved)
    assert (state["verdict"]["outcome"], state["tries_left"]) == ("follow_through", 3)
    student.ask("hw", "finish")
    until(lambda: course.totals("hw").get("s11") == 1, 300)


def test_a_notebook_that_leaves_an_earlier_part_blank_holds_up_no_check(server):
    student, right = server.visitor("s12"), right_answers(server.course, "hw", "s12")
    notebook = server.course.released("hw", {"step-shape-answer": "shape = 'convex'"})
    assert send(student, "hw", {"hw.ipynb": json.dumps(notebook).encode()})[0] == 200
    assert student.check("hw", "moved", right["moved"])["verdict"]["outcome"] == "correct"


def test_a_test_and_homework_outside_its_dates_take_no_notebook(server):
    student, files = server.visitor("s9"), {"one.ipynb": lab(server, "one")}
    student.ask("quiz", "start")
    assert student.get("-/notebook/quiz").status_code == 409
    assert send(student, "quiz", {"quiz.ipynb": json.dumps(server.course.released("quiz"))})[0] == 409
    assert send(server.visitor("teacher"), "lab", files)[0] == 403
    schedule(server.course, "lab", from_now(days=2), opens=from_now(days=1))
    until(lambda: student.get("-/notebook/lab").status_code == 409)
    assert send(student, "lab", files)[0] == 409
    schedule(server.course, "lab", from_now(hours=-1))
    until(lambda: student.get("-/notebook/lab").ok)
    assert send(student, "lab", files)[0] == 409
    assert not handed_in(server, "lab", "s9")


#: It files an upload, and is killed just before its nth rename.
KILLED = """
import itertools, os, sys
from pathlib import Path
from nbexact._book.facts import utc_now
from nbexact._notebooks.nbgrader.course import Course
from nbexact._web.site.examining import Expected
from nbexact._web.site.filing import file_upload

course, renames = Course.open(), itertools.count(1)
sys.addaudithook(
    lambda event, _: event == "os.rename" and next(renames) == int(sys.argv[1]) and os.kill(os.getpid(), 9)
)
file_upload(course, "lab", "killed", Path("staged").resolve(), utc_now(), Expected((), (), (), ()))
"""


@pytest.mark.parametrize(("rename", "counts"), [(2, "x = 1"), (3, "x = 2")])
def test_a_kill_while_an_upload_is_filed_loses_nothing_and_needs_nobody(server, rename, counts):
    course, earlier = server.course, lab(server, "one", "x = 1")
    course.write("submitted/killed/lab/one.ipynb", earlier.decode())
    course.write("staged/one.ipynb", lab(server, "one", "x = 2").decode())
    server.stop()
    try:
        filing = subprocess.run([sys.executable, "-c", KILLED, str(rename)], cwd=course.root, check=False)
        assert filing.returncode == -9
        assert read_status(Course.open(course.root), "lab").students["killed"].state in (
            "not graded",
            "outdated",
        )
    finally:
        server.start()
    until(lambda: not (course.root / "imports/lab/killed/displaced").exists())
    assert counts in handed_in(server, "lab", "killed")["one.ipynb"].decode()
    assert earlier in {path.read_bytes() for path in course.root.glob("[is]*/*/*/**/one.ipynb")}
