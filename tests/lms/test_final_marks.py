"""What the exchange or an LMS knows keeps a mark from being final, by every route."""

import csv
import json
import shutil

import pytest
from grading.terms import Term
from lms.downloads import CANVAS, TABELLE, WORKSHEET, zipped

ANSWERS = {"twice-double-answer": "double = 2 * n", "work": "x = 1"}
LOIC = "lmartin@example.org"


@pytest.fixture(scope="module")
def released(tmp_path_factory):
    """Out of 3, due on 2 January 2026 at midnight in UTC. Late work gets 0."""
    return Term.released_in(tmp_path_factory.mktemp("final") / "course")


@pytest.fixture
def term(released, tmp_path):
    return released.copy(tmp_path / "course")


def leave_in_exchange(term, student, time):
    inbound = next(term.root.glob("exchange/*/inbound")).relative_to(term.root)
    term.write(f"{inbound}/{student}+ps+{time}+abc/ps.ipynb", json.dumps(term.released("ps", ANSWERS)))
    term.write(f"{inbound}/{student}+ps+{time}+abc/timestamp.txt", time)


def stock_scores(term):
    term.nbgrader("export")
    with (term.root / "grades.csv").open() as file:
        return {row["student_id"]: row["score"] for row in csv.DictReader(file)}


def test_uncollected_work_and_a_refused_notebook_have_no_final_mark(term):
    for student in ("ann", "ben"):
        term.submit(student, x=0)
    term.hand_in("ps", "eve", b"%PDF", file="ps.pdf")
    with term.gradebook() as gradebook:
        gradebook.add_student("cy")
        gradebook.add_student("di")
    term.grade(status=1)
    leave_in_exchange(term, "ann", "2026-01-01 11:00:00.000000 UTC")
    leave_in_exchange(term, "ben", "2026-01-03 11:00:00.000000 UTC")
    leave_in_exchange(term, "cy", "2026-01-01 11:00:00.000000 UTC")
    options = "--format", "json", "-o", "term.json", "--weight", "ps=1"
    assert "cy: Their latest work is still in the exchange" in term.nbexact(
        "export", "ps", *options, status=1
    )
    rows = json.loads((term.root / "term.json").read_text())["students"]
    assert [row["student_id"] for row in rows if row["status"] == "graded"] == ["ben", "di"]
    assert stock_scores(term) == {"ann": "", "ben": "1.0", "cy": "", "di": "0.0", "eve": ""}

    term.nbexact("collect", "ps")
    term.grade(status=None)
    # The late work of ben earns nothing, so his earlier mark stands.
    assert stock_scores(term) == {"ann": "3.0", "ben": "1.0", "cy": "3.0", "di": "0.0", "eve": ""}
    term.write("grades.csv", "my own")
    assert "was edited" in term.nbgrader("export", status=1)


def take(term, name, roster):
    term.write("roster.csv", roster)
    term.write("download.zip", zipped({name: json.dumps(term.released("ps", ANSWERS))}))
    term.nbexact("import", "ps", "download.zip", "--roster", "roster.csv")
    term.grade()


def test_work_that_moodle_calls_late_is_open_until_its_time_is_known(term):
    term.configure("c.Exchange.timezone = 'Europe/Paris'")
    name, when = "Loïc Martin_502_assignsubmission_file/ps.ipynb", "Tuesday, 3 February 2026, 1:59 AM"
    # Another language, a date that reads two ways, and a time that is before our due date.
    for sheet in (
        TABELLE,
        *(WORKSHEET.replace(when, d) for d in ("03/02/2026 1:59", "1 January 2026, 23:00")),
    ):
        shutil.rmtree(term.root / "submitted", ignore_errors=True)
        take(term, name, sheet)
        assert term.exported()[LOIC] == ("open", 3)
    term.write(f"submitted/{LOIC}/ps/timestamp.txt", "2026-02-03 00:59:00 UTC")
    term.grade()
    assert term.exported()[LOIC] == ("graded", 0)


def test_an_extension_granted_in_moodle_takes_the_lateness_away(term):
    term.configure("c.Exchange.timezone = 'Europe/Paris'")
    name = "Loïc Martin_502_assignsubmission_file/ps.ipynb"
    sheet = WORKSHEET.replace("Tuesday, 3 February 2026, 1:59 AM", "Friday, 2 January 2026, 3:00 AM")
    take(term, name, sheet)
    assert term.exported()[LOIC] == ("graded", 0)
    take(term, name, sheet.replace(" - 2 hours late", ""))
    assert term.exported()[LOIC] == ("graded", 3)


def test_canvas_late_with_no_time_is_open_until_waived_or_no_penalty_is_set(term):
    take(term, "martinloïc_LATE_1102_7_ps.ipynb", CANVAS)
    assert term.exported()["lmartin"] == ("open", 3)
    term.nbexact("extend", "ps", "lmartin", "--until", "tomorrow 12:00 UTC")
    assert term.exported()["lmartin"] == ("graded", 3)
    term.nbexact("extend", "ps", "lmartin", "--cancel")
    assert term.exported()["lmartin"] == ("open", 3)
    term.configure("c.LateSubmissionPlugin.penalty_method = 'none'")
    term.grade()
    assert term.exported()["lmartin"] == ("graded", 3)
