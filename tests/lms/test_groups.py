import shutil
from datetime import UTC, datetime
from pathlib import Path

import pytest
from grading.terms import Term

from nbexact._book.lateness import extension
from nbexact._book.sitting_store import SittingStore
from nbexact._lms.arrangements import record_extensions
from nbexact._lms.groups import record_groups
from nbexact._lms.notices import Notices
from nbexact._notebooks.nbgrader.course import Course
from nbexact._notebooks.nbgrader.gradebook.keeper import read_book
from nbexact._notebooks.nbgrader.site_database import site_database
from nbexact._student.layout import IDENTITY


@pytest.fixture(scope="module")
def released(tmp_path_factory):
    return Term.released_in(tmp_path_factory.mktemp("groups") / "course")


@pytest.fixture
def term(released, tmp_path):
    return released.copy(tmp_path / "course")


def hand_in(term, holder, worked_as, typed, timestamp="2026-01-01 10:00:00 UTC"):
    """With the answer written out for the numbers that the notebook shows to `worked_as`."""
    notebook, names = term.released("ps"), {}
    identity = next(cell for cell in notebook.cells if cell.id == IDENTITY)
    identity.source = f"STUDENT_ID = {worked_as!r}"
    for cell in notebook.cells:
        if "n" not in names and cell.cell_type == "code":
            exec(cell.source, names)
    notebook = term.released("ps", {"twice-double-answer": f"double = {2 * names['n']}", "work": "x = 1"})
    next(cell for cell in notebook.cells if cell.id == IDENTITY).source = f"STUDENT_ID = {typed!r}"
    term.hand_in("ps", holder, notebook, timestamp=timestamp)
    return names["n"]


def test_a_group_has_one_set_of_numbers_and_one_mark(term):
    course = Course.open(term.root)
    groups = {"A": ["ben", "ann"], "B": ["cy", "di"], "C": ["ed", "flo"]}
    holders = record_groups(course, "ps", groups, Notices())
    assert (holders["ben"], holders["di"]) == ("ann", "cy")
    assert hand_in(term, "ann", "ann", "ann") != hand_in(term, "ann", "ben", " Ben")
    assert hand_in(term, "cy", "cy", None) != hand_in(term, "cy", "di", None)
    term.grade()
    marks = term.exported()
    assert (marks["ann"], marks["ben"]) == (("graded", 3),) * 2
    assert (marks["cy"], marks["di"]) == (("open", 2),) * 2
    assert "names no member" in str(term.verdicts("ps", "cy"))
    term.mark_by_hand("cy", "twice-double", 1)
    assert term.exported()["di"] == ("open", 3)
    with term.gradebook() as gradebook:
        gradebook.find_submission_notebook("ps", "ps", "cy").flagged = False
        gradebook.db.commit()
    assert term.exported()["di"] == ("graded", 3)

    assert record_groups(course, "ps", groups | {"A": ["al", "ann", "ben"]}, Notices())["al"] == "ann"
    assert term.exported()["al"] == ("outdated", 3)


def test_lateness_counts_from_the_latest_extension_in_the_group(term):
    course = Course.open(term.root)
    record_groups(course, "ps", {"A": ["ann", "bob"]}, Notices())
    hand_in(term, "ann", "ann", "ann", "2026-01-04 13:00:00 UTC")
    term.grade()

    def after(deadline):
        record_extensions(course, "ps", {"bob": deadline})
        score = term.exported()["bob"][1]
        with term.gradebook() as gradebook:
            return gradebook.find_submission("ps", "ann").total_seconds_late / 3600, score

    assert after(datetime(2026, 1, 4, 12, tzinfo=UTC)) == (1, 0)
    assert after(datetime(2026, 1, 4, 14, tzinfo=UTC)) == (0, 3)
    assert "still holds for bob" in term.nbexact("extend", "ps", "bob", "--cancel")
    assert after(None) == (61, 0)


@pytest.mark.parametrize(
    ("groups", "marks"),
    [
        ({"A": ["ben"], "B": ["di"]}, {"ben": 2.5, "di": 0}),
        ({"A": ["ben"], "B": ["ann", "cy", "di"]}, {"ben": 2.5, "ann": 0, "cy": 0, "di": 0}),
        ({"A": ["ben", "cy"], "B": ["ann", "di"]}, {"ben": 2.5, "cy": 2.5, "ann": 0, "di": 0}),
        ({"C": ["ben"], "D": ["cy", "di", "ed"]}, {"ben": 2.5, "cy": 0, "di": 0, "ed": 0}),
    ],
    ids=["holders leave", "one moves", "two swap", "renamed as well"],
)
def test_work_and_scores_stay_with_their_group(term, groups, marks):
    course = Course.open(term.root)
    record_groups(course, "ps", {"A": ["ann", "ben"], "B": ["cy", "di"]}, Notices())
    hand_in(term, "ann", "ben", "ben")
    hand_in(term, "cy", "di", "di", "2026-01-09 10:00:00 UTC")
    term.grade()
    term.mark_by_hand("ann", "twice-double", 0.5)
    holders = record_groups(course, "ps", groups, Notices())
    term.grade()
    final = {student: score for student, (status, score) in term.exported().items() if status == "graded"}
    assert final == marks
    assert term.totals("ps") == {holder: marks[holder] for holder in holders.values()}


@pytest.mark.parametrize(
    "steps",
    [
        [{"B": ["ben", "cy", "di"]}, {"B": ["ben", "cy", "di"], "C": ["ann", "ed"]}],
        [{"A": ["cy", "di"], "B": ["ann", "ben"]}],
        [{"A": ["cy", "di", "ben"], "B": ["ann"]}],
    ],
    ids=["dissolved earlier", "all exchanged", "alone in another"],
)
def test_a_groups_work_never_counts_for_another(term, steps):
    course, first = Course.open(term.root), {"A": ["ann", "ben"], "B": ["cy", "di"]}
    numbers = {name: {"pull": str(ord(name))} for name in "ABC"}
    record_groups(course, "ps", first, Notices(), numbers)
    hand_in(term, "ann", "ben", "ben")
    term.grade()
    for groups in steps:
        holders = record_groups(course, "ps", groups, Notices(), numbers)
    hand_in(term, holders["ann"], "ann", "ann", "2026-01-09 10:00:00 UTC")
    term.grade()
    assert term.exported()["ann"] == ("graded", 0)


def test_in_canvas_work_stays_with_the_students_whatever_their_groups_name(term):
    course = Course.open(term.root)
    record_groups(course, "ps", {"A": ["ann", "ben"], "B": ["cy", "di"]}, Notices(), in_canvas=True)
    hand_in(term, "ann", "ben", "ben")
    holders = record_groups(course, "ps", {"B": ["ann", "ben", "ed"], "A": ["cy"]}, Notices(), in_canvas=True)
    assert holders["ben"] == "ann"


def test_a_group_that_has_begun_on_the_site_keeps_the_member_whose_numbers_it_has(term):
    course, notices = Course.open(term.root), Notices()
    record_groups(course, "ps", {"A": ["ann", "ben"], "B": ["cy", "di"]}, notices)
    with site_database(course) as engine, engine.begin() as connection:
        store = SittingStore(connection, "ps", "ann")
        store.set_times(store.take(), started=datetime(2026, 1, 1))
    holders = record_groups(course, "ps", {"A": ["ben"], "B": ["ann", "cy", "di"]}, notices)
    book = read_book(course, "ps")
    assert (book.team("ben"), book.team("di")) == (("ann", "ben"), ("cy", "di"))
    # What she now hands in to the LMS is her new group's.
    assert (holders["ann"], holders["ben"]) == ("cy", "ann")
    assert "ann has left 'A', but keeps its mark" in notices.warnings[0]


def test_the_stored_sample_opens(term):
    sample = Path(__file__).parents[1] / "formats/adjustments/v1-groups.json"
    shutil.copy(sample, term.write("adjustments/ps.json", ""))
    term.forget_book()
    stored = read_book(Course.open(term.root), "ps")
    assert extension(stored, "ann") == extension(stored, "bob") == datetime(2026, 1, 4, 12)
    assert stored.in_force.teams["ann"].name == "Team_B"
