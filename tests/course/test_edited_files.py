"""Only our own unedited output is ever replaced."""

import hashlib

import pytest
from grading.terms import Term

from nbexact._notebooks.nbgrader.outputs import Output


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    term = Term.released_in(tmp_path_factory.mktemp("edited") / "course")
    term.write("roster.csv", "id\nann\n")
    term.submit("ann")
    term.grade()
    return term


@pytest.fixture
def term(graded, tmp_path):
    return graded.copy(tmp_path / "course")


@pytest.mark.parametrize(
    ("command", "file", "status"),
    [
        ("handout ps --roster roster.csv", "handouts/ps/ann/ps.ipynb", 1),
        ("feedback ps", "feedback/ann/ps/ps.html", 1),
        ("report ps", "reports/ps.html", 2),
        ("preview twice", "previews/twice.html", 2),
    ],
)
def test_an_edited_file_is_kept_and_one_of_unknown_origin_is_set_aside(term, command, file, status):
    path = term.write(file, "from before")
    term.nbexact(*command.split())
    assert [each.read_text() for each in term.root.glob(".nbexact/replaced/**/*.*")] == ["from before"]
    edited = path.read_bytes() + b"Well done!"
    path.write_bytes(edited)
    assert "was edited" in term.nbexact(*command.split(), status=status)
    assert path.read_bytes() == edited


def test_a_page_that_nbgrader_wrote_is_ours_and_an_edited_one_with_solutions_is_moved(term):
    term.nbexact("feedback", "ps")
    term.mark_by_hand("ann", "test", 1)
    term.nbgrader("generate_feedback", "ps", "--force")
    term.nbexact("feedback", "ps", "--solutions")
    page = term.root / "feedback/ann/ps/ps.html"
    page.write_bytes(page.read_bytes() + b"Well done!")
    assert "was edited by hand, and is now" in term.nbexact("feedback", "ps", status=1)
    (kept,) = term.root.glob(".nbexact/replaced/**/*.html")
    assert kept.read_bytes().endswith(b"Well done!") and not page.exists()


def test_a_file_that_is_no_longer_released_leaves_the_handouts(term):
    slip = term.write("release/ps/answers.txt", "42")
    term.nbexact("handout", "ps", "--roster", "roster.csv")
    slip.unlink()
    term.write("handouts/ps/ann/note.txt", "For Ann.")
    term.nbexact("handout", "ps", "--roster", "roster.csv")
    assert sorted(each.name for each in term.root.glob("handouts/ps/ann/*")) == ["note.txt", "ps.ipynb"]


def test_the_stored_record_opens(tmp_path, request):
    record = tmp_path / ".nbexact/written" / f"{hashlib.sha256(b'marks.csv').hexdigest()[:32]}.json"
    record.parent.mkdir(parents=True)
    record.write_bytes((request.config.rootpath / "tests/formats/written/v1.json").read_bytes())
    (path := tmp_path / "marks.csv").write_text("ours")
    Output(tmp_path, path, "-o").write("new")
    assert path.read_text() == "new"
