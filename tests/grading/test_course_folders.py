"""Every folder that a command writes is known to every guard."""

import pytest
from courses import TestCourse, answer, asserts

from nbexact._notebooks.nbgrader.course import Course
from nbexact._notebooks.nbgrader.folders import private

KEPT = [
    ".git/config",
    ".nbexact/practice/key.json",
    "adjustments/other.json",
    "handouts/ps/bob.ipynb",
    "imports/ps/bob/1/ps.ipynb",
    "lms/other.json",
    "practice/statistics.json",
    "previews/adam.html",
    "reviews/other/ledger.json",
]


@pytest.fixture
def course(tmp_path):
    course = TestCourse(tmp_path / "course")
    course.source("ps", [answer("work", "x = 1"), asserts("test", "assert x == 1")])
    course.nbexact("release", "ps", "--due", "2026-01-02 10:00 UTC")
    for name in KEPT:
        course.write(name, "{}")
    return course


def test_opening_the_course_folder_opens_only_the_instructors_other_files(course):
    course.configure("c.Nbexact.readable = ['.']")
    course.write("data.txt", "1")
    names = ["data.txt", "nbgrader_config.py", "gradebook.db", "source/ps/ps.ipynb", *KEPT]
    work = f"""
read = []
for name in {names}:
    try:
        open('../../../' + name).close()
        read.append(name)
    except OSError:
        pass
x = 1 if read == ['data.txt'] else read
"""
    course.hand_in("ps", "ada", {"work": work})
    course.nbexact("grade", "ps")
    assert course.totals("ps") == {"ada": 1}

    course.nbexact("extend", "ps", "ada", "--until", "2026-01-03 10:00 UTC")
    course.nbexact("feedback", "ps")
    course.nbexact("report", "ps")
    written = {path.resolve() for path in course.root.iterdir() if path.is_dir()}
    assert written <= set(private(Course.open(course.root)))


def test_sharing_a_course_opens_its_earlier_folders_to_the_group(course):
    folders = [(course.root / name).parent for name in KEPT[1:]]
    for folder in folders:
        folder.chmod(0o700)
    course.configure("c.CourseDirectory.groupshared = True")
    course.nbexact("report", "ps")
    assert [folder for folder in folders if folder.stat().st_mode & 0o070 != 0o070] == []
