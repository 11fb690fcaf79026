"""What users stored opens whole. Never change a sample: each was written by a release of its time."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import msgspec
import pytest
from courses import TestCourse
from grading.terms import KILLING

from nbexact._errors import CourseError
from nbexact._exercise.pool import read_frozen
from nbexact._lms.history import Receipt
from nbexact._notebooks.nbgrader.verdict_file import read_verdict_file
from nbexact._storage import restore
from nbexact._student.identity import pick_variant

V1 = Path(__file__).with_name("v1")
FROZEN = V1 / "course/source/ps/ps.variants.json"
READERS = {
    FROZEN: lambda path: {"exercises": read_frozen(path)},
    V1 / "verdicts.json": read_verdict_file,
    V1 / "receipt.json": lambda path: restore(path, Receipt, ""),
}


def holds(opened, stored):
    """Later releases may add fields."""
    if isinstance(stored, dict):
        return all(key in opened and holds(opened[key], value) for key, value in stored.items())
    if isinstance(stored, list):
        return len(opened) == len(stored) and all(map(holds, opened, stored))
    return opened == stored


@pytest.mark.parametrize("path", READERS, ids=lambda path: path.name)
def test_a_version_1_file_opens_whole(path):
    stored = json.loads(path.read_text())
    assert stored.pop("version") == 1
    assert holds(msgspec.to_builtins(READERS[path](path)), stored)


@pytest.mark.parametrize("folder", ["v3-variants", "v3-terms"])
def test_a_version_3_variants_file_opens_whole(folder):
    stored = json.loads((path := V1.with_name(folder) / "ps.variants.json").read_text())
    assert stored.pop("version") == 3
    assert holds(msgspec.to_builtins({"exercises": read_frozen(path)}), stored)


def test_a_version_2_verdict_file_opens_whole():
    stored = json.loads((path := V1.with_name("v2") / "verdicts.json").read_text())
    assert stored.pop("version") == 2
    assert holds(msgspec.to_builtins(read_verdict_file(path)), stored)


@pytest.mark.parametrize("path", READERS, ids=lambda path: path.name)
@pytest.mark.parametrize(
    ("content", "message"),
    [('{"version": 99}', "newer nbexact"), ('{"version": 1}', "damaged"), ("{", "damaged")],
)
def test_a_newer_or_damaged_file_is_refused_by_name(tmp_path, path, content, message):
    (tmp_path / path.name).write_text(content)
    with pytest.raises(CourseError, match=f"{path.name}.*{message}"):
        READERS[path](tmp_path / path.name)


def test_students_keep_their_variants():
    # printf 'adam\ns001' | sha256sum, then the remainder by 200 in bc.
    assert [pick_variant("adam", student, 200) for student in ("s001", "é")] == [126, 2]


def test_a_version_1_course_is_released_again_and_grades_a_notebook_of_the_time(tmp_path):
    course = TestCourse(tmp_path, plain=True)
    shutil.copytree(V1 / "course", tmp_path, dirs_exist_ok=True)
    course.nbexact("release", "ps")
    assert (tmp_path / "source/ps/ps.variants.json").read_bytes() == FROZEN.read_bytes()
    course.hand_in("ps", "s001", (V1 / "submitted.ipynb").read_bytes())
    course.nbexact("grade", "ps")

    def outcomes(verdicts):
        exercises = verdicts["notebooks"][0]["exercises"]
        return [
            (e["parameters"], p["outcome"], p["credit"], p["mistake"]) for e in exercises for p in e["parts"]
        ]

    # The one typed answer that could not be read now goes to a person.
    stored = json.loads((V1 / "verdicts.json").read_text().replace('"unreadable"', '"review"'))
    assert outcomes(course.verdicts("ps", "s001")) == outcomes(stored)
    assert course.totals("ps") == {"s001": 5}


def test_a_course_released_and_graded_by_the_first_release_opens_whole(tmp_path):
    """v1-graded/ holds what that release then wrote, with one manual mark and one comment."""
    course = TestCourse(tmp_path, plain=True)
    for folder in (V1 / "course", V1.with_name("v1-graded")):
        shutil.copytree(folder, tmp_path, dirs_exist_ok=True)
    with closing(sqlite3.connect(tmp_path / "gradebook.db")) as database:
        database.executescript((tmp_path / "gradebook.sql").read_text())
    course.write("submitted/s001/ps/ps.ipynb", (V1 / "submitted.ipynb").read_bytes())
    course.write("submitted/s001/ps/timestamp.txt", "2026-01-01 10:00:00.000000 UTC")
    (before,) = json.loads((tmp_path / "marks.json").read_text())["students"]

    def exported():
        course.nbexact("export", "ps", "--format", "json", "-o", "now.json")
        return json.loads((tmp_path / "now.json").read_text())["students"][0]

    course.configure(KILLING)
    course.write("kill", "0")
    course.nbexact("report", "ps", status=-9)
    assert holds(exported(), before | {"status": "outdated"})
    verdicts = "verdicts/s001/ps/verdicts.json"
    assert (tmp_path / verdicts).read_bytes() == (V1.with_name("v1-graded") / verdicts).read_bytes()
    for command in ("feedback", "report"):
        course.nbexact(command, "ps")
    assert "Nearly." in (tmp_path / "feedback/s001/ps/ps.html").read_text()
    course.nbexact("grade", "ps")
    # The one typed answer that could not be read now waits for a person. All else is as it was.
    (unread,) = (cell for cell in before["cells"] if cell["outcome"] == "unreadable")
    unread |= {"outcome": "review", "open": True}
    after = exported()
    assert holds(after["cells"], before["cells"]) and after["raw_score"] == before["raw_score"]
