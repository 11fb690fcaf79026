"""A term that was stored before the book existed opens whole.

v2-term/ was written by commit 85c9c32, for a simulated class: the course as an archive, and beside it that
release's own export of each assignment. In `ps`, most cases were settled at the desk or in the formgrader, a
part is dropped, and there are extensions, a group and late penalties. In `two`, most doubts are still open.
"""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from courses import TestCourse
from desks import RIGHT
from grading.terms import KILLING
from review.test_deciding import Marking

from nbexact._lms.sync.ledger import open_ledger
from nbexact._notebooks.nbgrader.course import Course
from nbexact._notebooks.nbgrader.gradebook.keeper import read_book
from nbexact._web.desk import cases
from nbexact._web.desk.desk import reading

HERE = Path(__file__).parent
SAMPLE = HERE / "v2-term"
ON_TIME = "2026-01-01 10:00:00.000000 UTC"
OLD_FILES = ("adjustments/ps.json", "reviews/ps/decisions.json", "reviews/ps/rulings.json", "lms/ps.json")


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    course = TestCourse(tmp_path_factory.mktemp("stored"), plain=True)
    shutil.unpack_archive(SAMPLE / "course.tar.xz", course.root, filter="data")
    with closing(sqlite3.connect(course.root / "gradebook.db")) as database:
        database.executescript((course.root / "gradebook.sql").read_text())
    return course


@pytest.fixture
def course(stored, tmp_path):
    return stored.copy(tmp_path / "course")


@pytest.fixture(scope="module")
def regraded(stored, tmp_path_factory):
    course = stored.copy(tmp_path_factory.mktemp("regraded"))
    # Ada's mark in `two` was kept against a PDF. Here the exchange still has the notebook that earned it.
    earlier = f"exchange/sample/inbound/ada+two+{ON_TIME}+x"
    course.write(f"{earlier}/two.ipynb", json.dumps(course.released("two", RIGHT)))
    course.write(f"{earlier}/timestamp.txt", ON_TIME)
    for name in ("ps", "two"):
        course.nbexact("grade", name, "--jobs", 1, status=1)
    return course


def marks(path):
    """By student: their status, and all the figures of their mark."""
    found = {}
    for row in json.loads(path.read_text())["students"]:
        cells = [(cell["grade_id"], cell["score"], cell["marked_by_hand"]) for cell in row["cells"]]
        totals = [row[field] for field in ("timestamp", "raw_score", "late_penalty", "score")]
        found[row["student_id"]] = row["status"], [*totals, *cells]
    return found


def exported(course, name):
    course.nbexact("export", name, "--format", "json", "-o", f"{name}.json")
    return marks(course.root / f"{name}.json")


def differences(before, after, field):
    assert before.keys() == after.keys()
    return {each: after[each][field] for each in before if before[each][field] != after[each][field]}


def comments(course):
    with course.gradebook() as gradebook:
        pages = gradebook.notebook_submissions("ps", "ps")
        return {
            (p.student.id, c.name): c.manual_comment for p in pages for c in p.comments if c.manual_comment
        }


def waiting(course, name):
    with reading(Course.open(course.root), name) as desk:
        needed = (group for group in cases.groups(desk) if group.needed)
        return {(paper.student, group.likeness.sort) for group in needed for paper in group.cases}


@pytest.mark.parametrize("name", ["ps", "two"])
def test_every_mark_is_as_it_was_and_waits_for_one_grading(course, name):
    before, after = marks(SAMPLE / f"{name}.json"), exported(course, name)
    assert differences(before, after, 1) == {}
    assert {status for status, _ in after.values()} <= {"outdated", "not graded", "no submission"}


def test_one_grading_makes_final_what_was_final(regraded):
    before, after = marks(SAMPLE / "ps.json"), exported(regraded, "ps")
    # Pia had handed in again, and her test has a score that was given by hand.
    # Quin's earlier notebook is gone, and nobody gave its scores by hand, so they cannot be vouched for.
    assert differences(before, after, 0) == {"pia": "open", "quin": "open"}
    assert differences(before, after, 1).keys() == {"pia"}
    assert waiting(regraded, "ps") == {
        *[("xia", "refusal"), ("lea", "lacking"), ("nia", "unearned")],
        *[("ola", "confirm"), ("pia", "replaced"), ("quin", "doubt")],
    }


def test_each_open_doubt_is_still_open_as_what_it_was(regraded):
    before, after = marks(SAMPLE / "two.json"), exported(regraded, "two")
    assert differences(before, after, 0) == differences(before, after, 1) == {}
    assert waiting(regraded, "two") == {
        *[("hana", "notebooks"), ("ivan", "replaced"), ("jo", "kept"), ("max", "timestamp")],
        *[("ola", "confirm"), ("quin", "kept"), ("vic", "whose")],
    }


def test_comments_and_old_files_are_kept(stored, regraded):
    before = comments(stored)
    assert before["bob", "pair-square-answer"] == "From the formgrader.\n\nFrom the desk."
    # Hers was about the answer that she has since replaced.
    del before["pia", "work"]
    assert comments(regraded) == before
    for name in OLD_FILES:
        assert (regraded.root / name).read_bytes() == (stored.root / name).read_bytes()


def test_the_history_is_kept_and_can_be_undone_and_redone(regraded, tmp_path):
    course = regraded.copy(tmp_path / "course")
    marking = Marking(course)
    old = json.loads((course.root / "reviews/ps/decisions.json").read_text())["decisions"]
    book = read_book(marking.course, "ps")
    assert [(each.number, each.action, each.sort, each.made.by) for each in book.decisions[: len(old)]] == [
        (each["number"], each["action"], each["sort"], each["made"]["by"]) for each in old
    ]
    assert set(book.in_force.undone) == {each["number"] for each in old if each["undone"]} == {2, 14}

    marking.undo(2, "redo")
    assert (marking.grade("eve"), marking.comment("eve")) == ((0.25, False), "Only the sign.")
    marking.undo(13)
    assert [marking.grade(student, "why")[0] for student in ("ada", "rae", "cleo")] == [2.5, 2, 1]
    marking.undo(6)
    assert marking.state("ivan") == "refused"
    marking.undo(5)
    assert marking.state("hana") == "outdated"
    course.nbexact("adjust", "ps", "--undo", "pair-double")
    course.nbexact("extend", "ps", "wes", "uma", "--cancel")
    totals = course.totals("ps")
    assert [totals[student] for student in ("ada", "vic", "uma", "sam", "tom")] == [5.75, 1.5, 1.5, 3, 3]


def test_what_was_sent_to_the_lms_is_remembered(course):
    address = "https://canvas.example.edu/courses/2/assignments/7"
    with open_ledger(Course.open(course.root), "ps", address) as ledger:
        assert ledger.sent["ada"].mark == 6.75


def test_a_migration_that_is_killed_has_done_nothing(stored, course):
    def tables(root):
        with closing(sqlite3.connect(root / "gradebook.db")) as database:
            return list(database.iterdump())

    course.configure(KILLING)
    course.write("kill", "0")
    course.nbexact("adjust", "ps", "--give", "test", status=-9)
    assert tables(course.root) == tables(stored.root)
    # The book is stored, and the first verdicts are not.
    course.write("kill", "1")
    course.nbexact("grade", "ps", "--student", "ada", status=-9)
    assert differences(marks(SAMPLE / "ps.json"), exported(course, "ps"), 1) == {}
    assert comments(course) == comments(stored)


def test_the_first_sample_of_the_desks_files_opens_whole(course):
    """Its gradebook is not part of it, so only the history is held against it."""
    shutil.copytree(HERE / "reviews-v1", course.root / "reviews/ps", dirs_exist_ok=True)
    book = read_book(Course.open(course.root), "ps")
    score, rubric, written, choice, undoing = (decision.acts[0] for decision in book.decisions[:5])
    assert (score.student, score.cell, score.points, score.comment) == (
        "bob",
        "pair-square",
        0.25,
        "Stored 7.",
    )
    assert book.in_force.rubrics["ps", "why"] == rubric.rubric
    assert [(item.id, item.text, item.points) for item in rubric.rubric.items] == [("95e53f68", "Sound", 2)]
    assert (written.student, written.ticked, written.points, written.comment) == (
        "ada",
        ("95e53f68",),
        0.5,
        "Short.",
    )
    assert (choice.student, choice.choice, undoing.number) == ("hana", "final.ipynb", 1)
