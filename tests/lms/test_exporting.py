import csv
import io
import json

import pytest
from lms.downloads import CANVAS, FEUILLE, GRADEBOOK, TABELLE, WORKSHEET

IDS = {"00417": "zoe@example.org", "lmartin": "lmartin@example.org", "lmartin2": "lmartin2@example.org"}


def mark_essay(course, student, points):
    with course.gradebook() as gradebook:
        grade = gradebook.find_grade("why", "ps1", "ps1", student)
        grade.manual_score, grade.needs_manual_grade = points, points is None
        gradebook.db.commit()


@pytest.fixture(scope="module")
def graded(released_ps1, tmp_path_factory):
    """Out of 8: 00417 has 6.5 with her essay, lmartin 2 with 0 for his, and lmartin2 is refused."""
    course = released_ps1.copy(tmp_path_factory.mktemp("graded") / "course")
    course.take(
        {
            "z_1101_1_ps1.ipynb": json.dumps(course.released("ps1", {"x": "x = 2", "why": "Because."})),
            "l_1102_2_ps1.ipynb": json.dumps(course.released("ps1", {"x": "x = 1", "why": "Hm."})),
            "l_1103_3_ps1.pdf": "%PDF",
        }
    )
    course.nbexact("grade", "ps1", "--no-sandbox", "--jobs", 1, status=1)
    mark_essay(course, "00417", 1.5)
    mark_essay(course, "lmartin", 0)
    return course


@pytest.fixture
def course(graded, tmp_path):
    return graded.copy(tmp_path / "course")


def export(course, form, roster=None, *more, status=None):
    """An LMS's sheet ends with status 1, for the refused work."""
    status = status or int(form in ("canvas", "moodle"))
    more += ("--roster", course.write("sheet.csv", roster)) if roster else ()
    output = course.nbexact("export", "ps1", "--format", form, "-o", "out", *more, status=status)
    return output, (course.root / "out").read_bytes().decode("utf-8-sig") if status < 2 else None


def table(course):
    output, text = export(course, "csv")
    return output, {row["student_id"]: row for row in csv.DictReader(io.StringIO(text))}


def with_ids(sheet):
    """A Moodle sheet with the course's own ids added, as the manual says."""
    header, *rows = sheet.splitlines()
    return "".join(f"{row},{name}\n" for row, name in zip([header, *rows], ["student_id", *IDS], strict=True))


def test_the_csv_has_a_column_per_cell_and_no_zero_for_no_mark(course):
    mark_essay(course, "lmartin", None)
    output, rows = table(course)
    columns = "status", "one", "two", "why", "score", "max_score"
    assert {name: [row[column] for column in columns] for name, row in rows.items()} == {
        "00417": ["graded", "2", "3", "1.5", "6.5", "8"],
        "lmartin": ["open", "2", "0", "0", "2", "8"],
        "lmartin2": ["refused", "", "", "", "", "8"],
        "soneil": ["no submission", "", "", "", "", "8"],
    }
    assert "Manually graded cells are still open (1): lmartin." in output
    assert "Refused, so with no mark (1): lmartin2." in output
    assert (course.root / "out").read_bytes().startswith(b"\xef\xbb\xbfstudent_id,")


def test_names_stay_text_in_a_spreadsheet(course):
    with course.gradebook() as gradebook:
        gradebook.update_or_create_student("00417", first_name="=1+1", last_name='Lefèvre, "Z"')
    row = table(course)[1]["00417"]
    assert (row["first_name"], row["last_name"], row["score"]) == ("'=1+1", 'Lefèvre, "Z"', "6.5")
    assert "\n'=1+1,1101," in export(course, "canvas", CANVAS.replace('"Lefèvre, Zoé"', "=1+1"))[1]


def test_reviews_and_work_not_graded_yet_are_pointed_out(course):
    with course.gradebook() as gradebook:
        gradebook.find_grade("two", "ps1", "ps1", "lmartin").needs_manual_grade = True
        gradebook.db.commit()
    course.take({"s_1104_4_ps1.ipynb": "{}", "z_1101_5_ps1.ipynb": "{}"})
    output, rows = table(course)
    assert "Reviews are still open (1): lmartin." in output
    assert "Not graded yet, so with no mark (1): soneil." in output
    assert "with their earlier mark (1): 00417." in output
    assert (rows["soneil"]["score"], rows["00417"]["status"]) == ("", "outdated")


def test_canvas_gets_scaled_marks_and_no_other_assignments_column(course):
    output, text = export(course, "canvas", CANVAS)
    assert text == (
        "Student,ID,SIS User ID,SIS Login ID,Section,PS 1 (12)\n    Points Possible,,,,,20.00\n"
        '"Lefèvre, Zoé",1101,20260001,00417,A,16.25\n"Martin, Loïc",1102,20260002,lmartin,A,5.00\n'
    )
    assert "scaled from 8 points to the sheet's 20" in output


def test_a_sheet_from_excel_keeps_its_separator_and_decimal_mark_and_loses_its_title(course):
    top = "Student;ID;SIS Login ID;Section;ps1 (12)\r\n    Points Possible;;;;8\r\n"
    body = "Lefèvre, Zoé;1101;00417;A;\r\nM;1102;lmartin;A;EX\r\nM;1103;lmartin2;A;3,5\r\n"
    output, text = export(course, "canvas", f"Notes;;;;\r\n{top};;;;\r\n{body}".encode("cp1252"))
    assert text == top + "Lefèvre, Zoé;1101;00417;A;6,50\r\n"
    assert "scaled" not in output
    assert "is kept in place of a mark (1): lmartin." in output


def marks_in(text):
    """By student, for a Canvas sheet and for a worksheet."""
    rows = csv.DictReader(io.StringIO(text))
    found = {
        row.get("SIS Login ID", row.get("student_id")): row.get("PS 1 (12)", row.get("Grade")) for row in rows
    }
    return {student: mark for student, mark in found.items() if student}


@pytest.mark.parametrize("form", ["canvas", "moodle"])
def test_only_final_marks_go_up_and_no_old_cell_goes_with_them(course, form):
    sheet = CANVAS.replace("EX,,", "EX,0,").replace("B,,,", "B,,4,")
    if form == "moodle":
        sheet = with_ids(WORKSHEET.replace("late,,", "late,0,").replace("submission,,", "submission,4,"))
    mark_essay(course, "lmartin", None)
    output, text = export(course, form, sheet)
    assert marks_in(text) == {"00417": "16.25" if form == "canvas" else "81.25"}
    assert "left out (1): lmartin. A person has yet to decide" in output
    assert "left out (1): lmartin2. Their work was refused" in output
    course.take({"z_1101_5_ps1.ipynb": "{}"})
    output, text = export(course, form, sheet)
    assert marks_in(text) == {} and "left out (1): 00417. Their work needs grading" in output


def test_a_teachers_mark_stays_until_overwritten_while_our_own_is_corrected(course):
    export(course, "canvas", CANVAS)
    sheet = CANVAS.replace("4.50,,", "4.50,16.25,").replace("EX,,", "EX,9.00,")
    mark_essay(course, "00417", 3)
    output, text = export(course, "canvas", sheet)
    assert marks_in(text) == {"00417": "20.00"} and "lmartin (9.00 there, 5 here)" in output
    text = export(course, "canvas", sheet, "--overwrite", "LMartin")[1]
    assert marks_in(text) == {"00417": "20.00", "lmartin": "5.00"}
    assert "no such student" in export(course, "canvas", sheet, "--overwrite", "x", status=2)[0]


def test_moodles_gradebook_needs_the_maximum_and_gets_no_other_column_back(course):
    assert "as in --out-of 20" in export(course, "moodle", with_ids(GRADEBOOK), status=2)[0]
    assert export(course, "moodle", with_ids(GRADEBOOK), "--out-of", 20)[1] == (
        "First name,Last name,ID number,Email address,Assignment: PS 1 (Real),student_id\n"
        "Zoé,Lefèvre,00417,zoe@example.org,16.25,00417\nLoïc,Martin,00418,lmartin@example.org,5.00,lmartin\n"
    )
    assert "the maximum is 20" in export(course, "canvas", CANVAS, "--out-of", 10, status=2)[0]


def test_another_assignments_column_is_never_filled(course):
    sheet = "Student,ID,SIS Login ID,Section,PS 10 (3)\nPoints Possible,,,,5\nZ,1,00417,A,4\nL,2,lmartin,A\n"
    output, text = export(course, "canvas", sheet)
    assert text == (
        "Student,ID,SIS Login ID,Section,ps1\nPoints Possible,,,,8.00\nZ,1,00417,A,6.50\nL,2,lmartin,A,2.00\n"
    )
    assert "one is added" in output


def test_canvas_does_not_get_our_id_column_back(course):
    sheet = "Student,ID,Section,student_id,ps1 (3)\nZ,1,A,00417,\nL,2,A,lmartin,\n"
    text = export(course, "canvas", sheet, "--out-of", 8)[1]
    assert text == "Student,ID,Section,ps1 (3)\nZ,1,A,6.50\nL,2,A,2.00\n"


@pytest.mark.parametrize(
    ("sheet", "expected"),
    [
        (WORKSHEET, ["81.25", "25.00"]),
        (FEUILLE, ["16.25", "5.00"]),
        (TABELLE, ["16.25", "5.00"]),
    ],
    ids=["en", "fr", "de"],
)
def test_moodle_gets_its_own_sheet_with_decimal_points(course, sheet, expected):
    rows = list(csv.reader(io.StringIO(with_ids(sheet))))[: 1 + len(expected)]
    for row, mark in zip(rows[1:], expected, strict=True):
        row[4] = mark
    written = list(csv.reader(io.StringIO(export(course, "moodle", with_ids(sheet))[1])))
    # Moodle needs the identifier, the mark and its time. Comments stay out, in any language.
    columns = [rows[0].index(title) for title in written[0]]
    assert {0, 4, 8} <= set(columns) and not [title for title in written[0] if "omment" in title]
    assert written == [[row[n] for n in columns] for row in rows]


@pytest.mark.parametrize("title", ["Feedback comments", "Feedback als Kommentar"])
def test_no_comment_is_uploaded_as_the_download_has_flattened_it(course, title):
    sheet = WORKSHEET.replace('PM",-,', 'PM",-,See this   ').replace("Feedback comments", title)
    text = export(course, "moodle", with_ids(sheet))[1]
    assert "See this" in sheet and "See this" not in text and title not in text


def test_a_reopened_attempt_gets_no_mark_and_a_draft_only_on_request(course):
    rows = list(csv.reader(io.StringIO(with_ids(WORKSHEET))))
    rows[1][3], rows[2][3] = "Reopened -  - ", "Draft (not submitted) -  - "
    csv.writer(sheet := io.StringIO()).writerows(rows)
    said, text = export(course, "moodle", sheet.getvalue())
    assert "would use up (1): 00417." in said and "(1): lmartin. They never submitted their draft" in said
    assert len(text.splitlines()) == 1
    text = export(course, "moodle", sheet.getvalue(), "--drafts")[1]
    assert [row[4] for row in csv.reader(io.StringIO(text))] == ["Grade", "25.00"]


def test_a_draft_is_held_back_from_the_gradebook_sheet_which_does_not_show_it(course):
    rows = list(csv.reader(io.StringIO(with_ids(WORKSHEET))))
    rows[2][3] = "Draft (not submitted) -  - "
    csv.writer(sheet := io.StringIO()).writerows(rows)
    work = (course.root / "submitted/lmartin/ps1/ps1.ipynb").read_text()
    number = rows[2][0].split()[-1]
    course.take({f"Loïc Martin_{number}_assignsubmission_file/ps1.ipynb": work}, sheet.getvalue())
    course.nbexact("grade", "ps1", "--no-sandbox", "--jobs", 1, status=1)
    said, text = export(course, "moodle", with_ids(GRADEBOOK), "--out-of", 20)
    assert "(1): lmartin. They never submitted their draft" in said and "lmartin" not in text
    assert "5.00,lmartin" in export(course, "moodle", with_ids(GRADEBOOK), "--out-of", 20, "--drafts")[1]


def test_rows_that_moodle_will_skip_are_named(course):
    sheet = with_ids(WORKSHEET.replace("late,,100.00,Yes", "late,,100.00,No"))
    assert "Moodle will ignore their rows (1): lmartin." in export(course, "moodle", sheet)[0]
    assert "Exported before" not in export(course, "moodle", sheet)[0]

    def with_essay(points, worksheet):
        with course.gradebook() as gradebook:
            gradebook.find_grade("why", "ps1", "ps1", "00417").manual_score = points
            gradebook.db.commit()
        return export(course, "moodle", worksheet)[0]

    assert "as old as this one (1): 00417." in with_essay(2, sheet)
    assert "Exported before" not in with_essay(2, sheet.replace('PM",-,', 'PM","4 February 2026, 9:00 AM",'))
    assert "Problem: 00417 is above the maximum" in with_essay(4, sheet)


def test_a_mark_with_no_row_is_named(course):
    output, text = export(course, "canvas", CANVAS.replace("lmartin,", "other,"), status=1)
    assert "lmartin has a mark, but no usable row" in output
    assert ",16.25\n" in text


@pytest.mark.parametrize(
    ("form", "sheet", "cause"),
    [
        ("canvas", None, "--roster FILE"),
        ("canvas", WORKSHEET, "not a Canvas gradebook"),
        ("moodle", CANVAS, "Use --format canvas"),
        ("canvas", CANVAS.replace("Quiz", "ps1"), "several columns"),
        ("canvas", CANVAS.replace("20.00", "1.000"), "not a number beyond doubt"),
        ("moodle", WORKSHEET.replace("Maximum Grade", "Scale"), "grade type to Point"),
    ],
    ids=range(6),
)
def test_a_sheet_that_cannot_be_filled_is_refused(course, form, sheet, cause):
    assert cause in export(course, form, sheet, status=2)[0]
    assert not (course.root / "out").exists()


@pytest.mark.parametrize("more", [["canvas", "--roster", "./roster.csv"], ["csv"], ["json"]])
def test_the_roster_is_never_overwritten(course, more):
    course.nbexact("export", "ps1", "-o", "roster.csv", "--format", *more, status=2)
    assert (course.root / "roster.csv").read_text() == CANVAS


@pytest.mark.parametrize(("form", "sheet"), [("csv", None), ("json", None), ("canvas", CANVAS)], ids=range(3))
def test_only_our_own_unedited_export_is_replaced(course, form, sheet):
    first = export(course, form, sheet)[1]
    mark_essay(course, "00417", 3)
    second = export(course, form, sheet)[1]
    assert second != first
    course.write("out", second + "my remarks")
    assert "was edited" in export(course, form, sheet, status=2)[0]
    assert (course.root / "out").read_bytes().endswith(b"my remarks")
    roster = ["--roster", "sheet.csv"] if sheet else []
    course.nbexact("export", "ps1", "--format", form, "-o", "gradebook.db", *roster, status=2)
    assert course.totals("ps1")["00417"] == 8


def test_the_record_of_exported_marks_opens(course, request):
    sample = request.config.rootpath / "tests/formats/exported/v1.json"
    course.write("imports/ps1.exported.json", sample.read_bytes())
    assert marks_in(export(course, "canvas", CANVAS.replace("4.50,,", "4.50,12.50,"))[1])["00417"] == "16.25"
