"""What a person keeps in a course stays there, and students' data stays out of its repository."""

import shutil
import subprocess

import pytest
from courses import TestCourse
from grading.terms import Term


def test_the_demo_again_keeps_what_a_person_wrote(tmp_path, small_pools):
    home = TestCourse(tmp_path, plain=True)
    home.nbexact("demo", "--students", 2)
    mine = home.write("demo/exercises/mine.py", "# A first try.\n")
    home.nbexact("demo", "--students", 1)
    assert mine.read_text() == "# A first try.\n"
    assert [path.name for path in (tmp_path / "demo/submitted").iterdir()] == ["s001"]
    assert "mine.py" not in (tmp_path / "demo/.nbexact-demo").read_text()

    edited = home.write("demo/solutions/adam.py", "# Mine now.\n")
    assert "solutions/adam.py has changed" in home.nbexact("demo", status=2)
    # The first release's demo left this note, and no list.
    home.write("demo/.nbexact-demo", "The next demo in this folder replaces it.\n")
    assert "no list of its own files" in home.nbexact("demo", status=2)
    assert edited.read_text() == "# Mine now.\n" and (tmp_path / "demo/gradebook.db").exists()


@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
def test_git_takes_the_course_and_none_of_its_students_data(tmp_path):
    course = Term.released_in(tmp_path)
    course.configure("c.CourseDirectory.autograded_directory = 'marked'")
    course.write(".gitignore", "!/prices.csv")
    course.nbexact("init", ".")
    first = (tmp_path / ".gitignore").read_text()
    course.nbexact("init", ".")
    assert (tmp_path / ".gitignore").read_text() == first

    course.submit("ada")
    course.grade()
    course.nbexact("feedback", "ps")
    course.nbexact("report", "ps")
    course.exported()
    for name in ("prices.csv", "roster.csv", "download.zip", ".nbexact/practice/key.json"):
        course.write(name, "")
    course.run("git", "init", "-q")
    course.run("git", "add", ".")
    staged = subprocess.check_output(["git", "ls-files"], cwd=tmp_path, text=True).split()
    assert "source/ps/ps.variants.json" in staged
    tops = {name.partition("/")[0] for name in staged}
    assert tops == {".gitignore", "exercises", "nbgrader_config.py", "prices.csv", "solutions", "source"}
