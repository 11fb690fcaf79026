"""Extensions, groups, anonymous marking and feedback files, in the shapes that Moodle 4.5 writes."""

import csv
import io
import json
import re
import shutil
import zipfile
from pathlib import Path

import pytest
from courses import exercise
from grading.terms import Term
from lms.conftest import LmsCourse
from lms.downloads import CANVAS, FEUILLE, WORKSHEET

from nbexact._lms.memo import Filled, Memo, read_memo
from nbexact._notebooks.nbgrader.course import Course
from nbexact._student.layout import IDENTITY

PARIS = "c.Exchange.timezone = 'Europe/Paris'"
SUBMITTED, ON_TIME = "Submitted for grading -  - ", "Thursday, 1 January 2026, 9:05 AM"
TAIL = ["Grade", "Maximum grade", "Grade can be changed", "Last modified (submission)"]
TAIL += ["Last modified (grade)", "Feedback comments"]


def worksheet(titles, *rows):
    """Each row ends with its time of submission."""
    text = io.StringIO()
    body = ([f"Participant {n}", *cells, "", "30.00", "Yes", time, "-", ""] for n, *cells, time in rows)
    csv.writer(text).writerows([["Identifier", *titles, *TAIL], *body])
    return "\ufeff" + text.getvalue()


def named(*rows):
    people = (
        (n, name.title(), f"{name}@example.org", SUBMITTED, *group, ON_TIME) for n, name, *group in rows
    )
    return worksheet(["Full name", "Email address", "Status", *["Group"] * (len(rows[0]) > 2)], *people)


@pytest.fixture(scope="module")
def released(tmp_path_factory):
    """1 point on each student's own number, and 2 for a test."""
    return Term.released_in(tmp_path_factory.mktemp("moodle") / "course")


@pytest.fixture
def term(released, tmp_path):
    return LmsCourse(released.copy(tmp_path / "course").root, plain=True)


def work(course, worked_as, typed=True, x=1):
    """With the answer written out for the number that the notebook shows."""
    shown, names = course.released("ps"), {}
    next(cell for cell in shown.cells if cell.id == IDENTITY).source = f"STUDENT_ID = {worked_as!r}"
    for cell in shown.cells:
        if "n" not in names and cell.cell_type == "code":
            exec(cell.source, names)
    notebook = course.released(
        "ps", {"twice-double-answer": f"double = {2 * names['n']}", "work": f"x = {x}"}
    )
    if typed:
        next(cell for cell in notebook.cells if cell.id == IDENTITY).source = f"STUDENT_ID = {worked_as!r}"
    return json.dumps(notebook)


def folders(**works):
    return {f"{folder}_assignsubmission_file/ps.ipynb": content for folder, content in works.items()}


def uploads(course, status=0):
    """The marks by participant, the pages by folder, and what the commands said."""
    options = {"export": ["--format", "moodle", "-o", "marks.csv"], "feedback": ["--zip", "feedback.zip"]}
    said = "".join(
        course.nbexact(command, "ps", "--roster", "roster.csv", *more, status=status)
        for command, more in options.items()
    )
    rows = csv.DictReader(io.StringIO((course.root / "marks.csv").read_text("utf-8-sig")))
    with zipfile.ZipFile(course.root / "feedback.zip") as archive:
        pages = {name: archive.read(name).decode() for name in archive.namelist()}
    return {int(row["Identifier"].split()[1]): row["Grade"] for row in rows}, pages, said


def test_every_member_gets_the_groups_mark_and_the_group_its_page(term):
    groups = ["Team_B", "Team_B", "Salt & Pepper", "Salt & Pepper", "Default group", "Default group", "Idle"]
    sheet = named(*zip(range(1, 8), ["ann", "ben", "cy", "di", "ed", "flo", "gus"], groups, strict=True))
    files = {
        "Team B_3": work(term, "ben@example.org"),
        "Salt amp; Pepper_1": work(term, "cy@example.org", x=0),
        "Default group": work(term, "flo@example.org"),
    }
    said = term.take(folders(**files), sheet, assignment="ps")
    assert "No submission (2): ed@example.org, gus@example.org." in said
    assert "3 unchanged" in term.take(folders(**files), sheet, assignment="ps")
    del files["Team B_3"]
    term.take(folders(**files), sheet, assignment="ps")
    term.nbexact("grade", "ps", "--jobs", 1)
    marks, pages, said = uploads(term)
    assert marks == {1: "30.00", 2: "30.00", 3: "10.00", 4: "10.00", 6: "30.00"}
    assert list(pages) == [
        "Team B_3_assignsubmission_file/ps.html",
        "Salt Pepper_1_assignsubmission_file/ps.html",
    ]
    assert "Salt &amp; Pepper" in pages["Salt Pepper_1_assignsubmission_file/ps.html"]
    assert "their group's number (1): flo@example.org." in said

    term.write("roster.csv", sheet.replace(ON_TIME, "Thursday, 1 January 2026, 11:00 AM"))
    marks, pages, said = uploads(term, status=1)
    assert not marks and not pages and "The worksheet shows later work" in said

    term.write("roster.csv", sheet)
    term.write("submitted/ann@example.org/ps/ps.ipynb", work(term, "ann@example.org"))
    said = term.nbexact("feedback", "ps", "--zip", "feedback.zip", "--roster", "roster.csv", status=1)
    assert "ann@example.org: Not in the archive" in said and "Folders in feedback.zip: 1," in said


def test_marks_follow_a_swap_between_groups_once_it_is_imported(term):
    def sheet(*groups):
        return named(*zip(range(1, 5), ["ann", "ben", "cy", "di"], groups, strict=True))

    files = folders(A_1=work(term, "ben@example.org"), B_2=work(term, "di@example.org", x=0))
    term.take(files, sheet(*"AABB"), assignment="ps")
    term.nbexact("grade", "ps", "--jobs", 1)
    term.write("roster.csv", sheet(*"BAAB"))
    marks, _, said = uploads(term, status=1)
    assert not marks and "their group has changed" in said
    assert "2 unchanged" in term.take(files, sheet(*"BAAB"), assignment="ps")
    term.nbexact("grade", "ps", "--jobs", 1)
    assert uploads(term)[0] == {1: "10.00", 2: "30.00", 3: "30.00", 4: "10.00"}


def test_groups_that_take_each_others_names_keep_their_scores(term):
    people, works = ["ann", "ben", "cy", "di"], [work(term, f"{each}@example.org") for each in ("ben", "di")]
    for first, second in ("AB", "BC"):
        sheet = named(*zip(range(1, 5), people, 2 * first + 2 * second, strict=True))
        term.take(folders(**{f"{first}_1": works[0], f"{second}_2": works[1]}), sheet, assignment="ps")
        term.nbexact("grade", "ps", "--jobs", 1)
        if first == "A":
            with term.gradebook() as gradebook:
                gradebook.find_grade("test", "ps", "ps", "ann@example.org").manual_score = 0
                gradebook.db.commit()
    assert uploads(term)[0] == {1: "10.00", 2: "10.00", 3: "30.00", 4: "30.00"}


def test_the_default_groups_work_goes_to_nobody_if_it_names_nobody(course):
    sheet = named((1, "ann", "Default group"), (2, "ben", "Default group"))
    assert "names none of them" in course.take(folders(**{"Default group": "?"}), sheet, status=1)
    assert not course.files("submitted")


@pytest.mark.parametrize(
    ("folder", "cause"),
    [("Team B_1", "several groups have a name like it"), ("Gone_1", "no group of that name")],
)
def test_a_groups_folder_is_never_guessed(course, folder, cause):
    sheet = named((1, "ann", "Team_B"), (2, "ben", "Team B"), (3, "cy", "A+"), (4, "di", "A-"))
    assert cause in course.take(folders(**{folder: "?", "A-_2": "d"}), sheet, status=1)
    assert course.files("submitted") == {"di@example.org/ps1/ps.ipynb": b"d"}


def test_a_group_column_does_not_make_individual_work_a_groups(course):
    course.take(folders(Ann_1="a", Ben_2="b"), named((1, "ann", "Tuesday"), (2, "ben", "Tuesday")))
    assert list(course.files("submitted").values()) in ([b"a", b"b"], [b"b", b"a"])


def test_anonymous_work_is_marked_on_the_typed_id_and_keeps_its_marks_when_revealed(term):
    sheet = worksheet(["Status"], *((n, SUBMITTED, ON_TIME) for n in (17, 18, 19, 20)))
    files = folders(
        Participant_17=work(term, "ann@example.org"),
        Participant_18=work(term, "ann@example.org", x=0),
        Participant_19=work(term, "ann@example.org", typed=False),
    )
    with term.gradebook() as gradebook:
        for name in ("ann", "al_b", "ben", "cy"):
            gradebook.add_student(f"{name}@example.org")
    said = term.take(files, sheet, assignment="ps")
    assert "same numbers (2): moodle-participant-17, moodle-participant-18." in said
    assert "is anonymous" in term.nbexact("handout", "ps", "--roster", "roster.csv", status=2)
    assert "Final marks: 2 of 3. Not handed in: 1." in term.nbexact("cycle", "ps", "--jobs", 1)
    term.nbexact(
        "export",
        "ps",
        "--weight",
        "ps=1",
        "--format",
        "json",
        "--roster",
        term.write("class.csv", "id\nann@example.org\n"),
        "-o",
        "term.json",
    )
    totals = {
        each["student_id"]: each["status"]
        for each in json.loads((term.root / "term.json").read_text())["students"]
    }
    assert totals["ann@example.org"] == "open"
    assert "STUDENT_ID is not set" in str(term.verdicts("ps", "moodle-participant-19"))
    marks, pages, said = uploads(term, status=1)
    assert marks == {17: "30.00", 18: "10.00"}
    assert said.count("Not final, so left out (1): moodle-participant-19.") == 2
    assert list(pages) == [f"Participant_{n}_assignsubmission_file/ps.html" for n in (17, 18)]

    term.write("roster.csv", named((17, "ann"), (18, "al_b"), (19, "ben"), (20, "cy")))
    revealed, pages, _ = uploads(term, status=1)
    assert revealed == marks and "Al B_18_assignsubmission_file/ps.html" in pages

    with term.gradebook() as gradebook:
        gradebook.add_assignment("other")
    term.nbexact("export", "other", "--format", "json", "-o", "other.json", status=1)
    assert (
        json.loads((term.root / "other.json").read_text())["students"][0]["student_id"] == "al_b@example.org"
    )
    assert "participant" not in (term.root / "other.json").read_text()


EXTENSIONS = {
    "en": ("Extension granted until: Monday, 5 January 2026, 6:00 PM", "1 hour late", "40 secs late"),
    "fr": (
        "Prolongation accordée jusqu'au : lundi 5 janvier 2026, 18:00",
        "En retard de 1 heure",
        "40 s en retard",
    ),
}


@pytest.mark.parametrize("language", EXTENSIONS)
def test_lateness_counts_from_the_extension_and_to_the_second(term, language):
    until, hour, seconds = EXTENSIONS[language]
    term.configure(PARIS)

    def seconds_late(ben):
        sheet = worksheet(
            ["Full name", "Email address", "Status"],
            (1, "Ann", "ann@example.org", f"Submitted - {hour} - {until} -  - ", "5 January 2026, 7:00 PM"),
            (2, "Ben", "ben@example.org", f"Submitted - {ben} -  - ", "Sunday, 4 January 2026, 1:00 AM"),
            (3, "Cy", "cy@example.org", f"Submitted - {seconds} -  - ", "Friday, 2 January 2026, 1:00 AM"),
        )
        term.take(folders(Ann_1="a", Ben_2="b", Cy_3="c"), sheet, assignment="ps")
        with term.gradebook() as gradebook:
            for student in gradebook.students:
                stamp = (term.root / f"submitted/{student.id}/ps/timestamp.txt").read_text()
                gradebook.update_or_create_submission("ps", student.id, timestamp=stamp)
        term.nbexact("export", "ps", "--format", "json", "-o", "marks.json")
        with term.gradebook() as gradebook:
            return {s.student_id[:2]: s.total_seconds_late for s in gradebook.assignment_submissions("ps")}

    assert seconds_late(until) == {"an": 3600, "be": 0, "cy": 40}
    assert seconds_late("2 days late") == {"an": 3600, "be": 2 * 86400, "cy": 40}


def test_an_extension_that_cannot_be_read_leaves_no_time(course):
    course.configure(PARIS)
    sheet = FEUILLE.replace("en retard", "en retard - Prolongation accordée jusqu'au : 02/03/2026 00:00")
    said = course.take(folders(**{"Loïc Martin_502": "l"}), sheet)
    assert "their marks stay open (1): lmartin@example.org." in said
    assert list(course.files("submitted")) == ["lmartin@example.org/ps1/ps.ipynb"]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--zip", "out.zip"], "go together"),
        (["--zip", "download.zip", "--roster", "roster.csv"], "not known as nbexact's own output"),
        (["--zip", "out.zip", "--roster", "canvas.csv"], "not a Moodle grading worksheet"),
    ],
)
def test_a_feedback_archive_that_cannot_work_is_refused(course, options, cause):
    course.take(folders(**{"Loïc Martin_502": "l"}), WORKSHEET)
    course.write("canvas.csv", CANVAS)
    before = course.files(".")
    assert cause in course.nbexact("feedback", "ps1", *options, status=2)
    assert course.files(".") == before


def test_the_stored_sample_opens(course):
    shutil.copy(
        Path(__file__).parents[1] / "formats/moodle/v1.json", course.write("imports/ps1.moodle.json", "")
    )
    stored = read_memo(Course.open(course.root), "ps1")
    assert stored == Memo(
        {"Team_B": "2", "Default group": ""}, {"12": Filled("-", "17.50")}, {"ann@example.org": "12"}
    )


def test_a_first_release_can_take_the_class_and_then_catches_a_mistyped_id(our_course, released):
    for folder in ("exercises", "solutions"):
        shutil.copytree(released.root / folder, our_course.root / folder, dirs_exist_ok=True)
    our_course.source("ps", [exercise("twice")])
    our_course.write("class.csv", named((1, "ann"), (2, "ben")))
    our_course.write("anonymous.csv", worksheet(["Status"], (1, SUBMITTED, ON_TIME)))
    assert "no class list" in our_course.nbexact("release", "ps", "--roster", "anonymous.csv", status=2)
    assert str(our_course.root / "release/ps") in our_course.nbexact("release", "ps", "--roster", "class.csv")
    shown = "\n".join(cell.source for cell in our_course.released("ps").cells if cell.cell_type == "code")
    assert "email address in Moodle" in shown
    exec(shown.replace("STUDENT_ID = None", "STUDENT_ID = 'Ann@example.org'").partition("double =")[0], {})
    with pytest.raises(Exception, match="not on the class list"):
        exec(shown.replace("STUDENT_ID = None", "STUDENT_ID = 'ann@exmaple.org'"), {})


def test_a_cycle_on_imported_work_leads_to_the_files_and_tells_the_courses_time(term):
    term.configure(PARIS)
    term.take(folders(Ann_1=work(term, "ann@example.org")), named((1, "ann")), assignment="ps")
    assert "nowhere to send" in term.nbexact("cycle", "ps", "--release", status=2)
    said = term.nbexact("cycle", "ps", "--jobs", 1)
    assert "`nbexact export ps`" in said and "1 written" in said and "collect" not in said
    page = (term.root / "feedback/ann@example.org/ps/ps.html").read_text()
    assert re.search(r"2026-01-01 at 09:05\sCET", page)


def test_another_assignments_worksheet_is_refused(course):
    course.take(folders(Ann_1="a"), named((1, "ann"), (2, "ben")))
    course.write("old.csv", named((8, "ann"), (9, "ben")))
    for command in (
        ("export", "ps1", "--format", "moodle", "-o", "out"),
        ("feedback", "ps1", "--zip", "out"),
    ):
        said = course.nbexact(*command, "--roster", "old.csv", status=2)
        assert "another assignment's worksheet" in said
    assert not (course.root / "out").exists()


def test_a_worksheet_from_a_spreadsheet_is_written_ready_to_upload_and_spoils_no_name(course):
    course.take(folders(Minh_1="a"), named((1, "minh")).replace("Minh,", "Thị Minh,"))
    saved = "Week 1;;\r\n" + named((1, "minh"))[1:].replace("Minh,", "Th? Minh,").replace(",", ";")
    course.take(folders(Minh_1="a"), saved)
    course.nbexact(
        "export", "ps1", "--format", "moodle", "--roster", "roster.csv", "-o", "marks.csv", status=1
    )
    assert (course.root / "marks.csv").read_text("utf-8-sig").startswith("Identifier,Full name,")
    with course.gradebook() as gradebook:
        assert gradebook.find_student("minh@example.org").last_name == "Thị Minh"
    assert "compress that folder" in course.nbexact("import", "ps1", ".", "--roster", "roster.csv", status=2)
