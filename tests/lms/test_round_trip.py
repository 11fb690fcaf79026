import csv
import io
import json

import nbformat
from courses import cell_of, exercise
from lms.downloads import CANVAS, WORKSHEET

EXERCISE = """
from nbexact import Exercise, Number

exercise = Exercise(lambda rng: dict(a=rng.randint(3, 900)), en="Take the number $a$.")
exercise.ask("double", Number(exact=True), en="Double it.")
"""
SOLUTION = """
from nbexact import mistake

def double(a):
    return 2 * a

@mistake(double, en="That is the square.")
def squared(a):
    return a**2
"""


def shown_number(notebook):
    """What the student sees on running the notebook up to the question."""
    names = {}
    for cell in notebook.cells[: notebook.cells.index(cell_of(notebook, "twice-double-answer"))]:
        if cell.cell_type == "code":
            exec(cell.source, names)
    return names["a"]


def test_marks_come_back_for_the_numbers_that_were_handed_out(our_course):
    course = our_course
    course.configure("c.Exchange.timezone = 'Europe/Paris'\nc.LateSubmissionPlugin.penalty_method = 'zero'")
    course.write("exercises/twice.py", EXERCISE)
    course.write("solutions/twice.py", SOLUTION)
    course.source("hw", [exercise("twice", "points: 4")])
    sheet = course.write("sheet.csv", WORKSHEET.replace("No submission", "Submitted"))
    assert "nbexact release hw" in course.nbexact("handout", "hw", "--roster", sheet, status=2)
    course.nbexact("release", "hw")
    with course.gradebook() as gradebook:
        gradebook.update_or_create_assignment("hw", duedate="2026-02-02 22:59:00 UTC")
    course.nbexact("handout", "hw", "--roster", sheet)

    files, numbers = {}, set()
    for folder, student, power in [
        ("Zoé Lefèvre_501", "zoe", False),
        ("Loïc Martin_502", "lmartin", False),
        ("Loïc Martin_503", "lmartin2", True),
    ]:
        notebook = nbformat.read(course.root / f"handouts/hw/{student}@example.org/hw.ipynb", 4)
        numbers.add(a := shown_number(notebook))
        cell_of(notebook, "twice-double-answer").source = f"double = {a * a if power else a + a}"
        files[f"{folder}_assignsubmission_file/hw (1).ipynb"] = json.dumps(notebook)
    assert len(numbers) > 1
    course.take(files, sheet.read_text(), assignment="hw")
    course.nbexact("grade", "hw", "--no-sandbox", "--jobs", 1)

    course.nbexact("export", "hw", "--format", "moodle", "--roster", sheet, "-o", "out.csv")
    filled = csv.DictReader(io.StringIO((course.root / "out.csv").read_text(encoding="utf-8-sig")))
    assert [row["Grade"] for row in filled] == ["100.00", "0.00", "0.00"]
    course.nbexact("export", "hw", "--format", "json", "-o", "out.json")
    document = json.loads((course.root / "out.json").read_text())
    students = {student["student_id"].split("@")[0]: student for student in document["students"]}
    assert document["version"] == 1
    late = students["lmartin"]
    assert (late["raw_score"], late["late_penalty"], late["timestamp"]) == (4, 4, "2026-02-03T00:59:00+00:00")
    (cell,) = students["lmartin2"]["cells"]
    assert (cell["grade_id"], cell["outcome"], cell["mistake"]) == ("twice-double", "mistake", "squared")
    assert cell["variant"] in range(8)


def test_a_plain_assignment_is_handed_out_with_its_files(course):
    output = course.nbexact(
        "handout", "ps1", "--roster", course.write("r.csv", f"{CANVAS}X,7,,../x,A\n"), status=1
    )
    assert "'../x' cannot name a folder" in output
    assert sorted(path.name for path in (course.root / "handouts/ps1").iterdir()) == [
        *("00417", "lmartin", "lmartin2", "soneil")
    ]
    assert course.files("handouts/ps1/00417") == course.files("release/ps1")
