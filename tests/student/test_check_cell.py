"""The check cell tells the truth about what it reads, and never whether that is right."""

import base64
import copy
import re
import zlib

import nbformat
import numpy as np
import pandas as pd
import pytest
from courses import cell_of
from quiz import RIGHT, quiz_course, worked

from nbexact._answers.capture import describe
from nbexact._kinds.basis import BasisReader
from nbexact._kinds.table.reader import TableReader
from nbexact._marking.tasks import function_inputs
from nbexact._student.checking import _read_text


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    return quiz_course(tmp_path_factory.mktemp("check") / "course")


@pytest.fixture
def check(course, kernel, tmp_path):
    """Runs cells, in a notebook that is set up, and then a part's check."""
    notebook = course.released("ps")
    kernel.restart(tmp_path)
    for name in ("nbexact--setup", "quiz--data"):
        assert not kernel.run(cell_of(notebook, name).source).failed

    def run(part, *cells, cell_id=None):
        for source in cells:
            kernel.run(source, cell_id)
        shown = kernel.run(cell_of(notebook, f"quiz-{part}").source)
        assert not shown.raised, shown.text
        assert shown.failed == ("✓" not in shown.text) == ("✗" in shown.text)
        return shown.text

    return run


@pytest.mark.parametrize(
    ("answer", "read"),
    [
        ("slope = 1 / 4", "0.25"),
        ("slope = '0,25'", "0.25"),
        ("slope = '2/8'", "1/4"),
        ("slope = 'a/(2b)'", "3/32"),
        ("slope = 'about 151 steps'", "151"),
        ("slope = 'b/a'", "16/3"),
        ("slope = 'about 151 steps'", "151"),
        ("slope = '2√2'", "2*sqrt(2)"),
        ("slope = 0.1 + 0.2", "0.30000000000000004"),
        ("point = '(-5 ; 1,6)'", "[-5, 1.6]"),
        ("import numpy as np\npoint = np.array([[1], [2]])", "[1, 2]"),
        ("squares = [[1, 2], [3, 4]]", "[[1, 2], [3, 4]]"),
        ("roots = {0,5}", "{0, 5}"),
        ("line = '2(x - 1)^2 - x/(x + 1)'", "2*(x - 1)^2 - x/(x + 1)"),
        ("line = 'x(x + 1)/2'", "x*(x + 1)/2"),
        ("method = 'SVD'", "c"),
    ],
)
def test_it_shows_what_it_read(check, answer, read):
    text = check(re.search(r"(?m)^(\w+) =", answer)[1], answer)
    assert text.endswith(f"It reads as: {read}\n")


def test_it_shows_a_table_by_its_labels_and_a_basis_by_its_vectors():
    def shown(reader, answer):
        return _read_text(reader, reader.read(describe(answer)))

    assert shown(TableReader(), pd.Series({"area": 80.5, "rooms": 4})) == "{area: 80.5, rooms: 4}"
    assert shown(TableReader(), pd.DataFrame({"x": [1, 2], "y": [3, 4]})) == "x: [1, 2], y: [3, 4]"
    assert shown(BasisReader(), np.array([[1, 4], [2, 5], [3, 6]])) == "[[1, 2, 3], [4, 5, 6]]"
    assert shown(BasisReader(), [[1, 2, 3]]) == "[[1, 2, 3]]"


def test_it_says_the_same_of_a_right_and_a_wrong_answer(check):
    assert check("slope", "slope = 0.01") == check("slope", "slope = 0.02").replace("0.02", "0.01")
    right, wrong = (check("scaled", source) for source in (RIGHT["scaled"], "scaled = lambda v: v"))
    assert right.partition("returned:")[0] == wrong.partition("returned:")[0]


def test_it_warns_of_a_caret_between_integers(check):
    text = check("squares", "squares = [[11^2, 3^2], [3^2, 4]]")
    assert "[[9, 1], [1, 4]]" in text and "⚠ Your code has 11 ^ 2" in text and "**" in text
    assert "⚠ Your code has a ^ 2" in check("slope", "top = a^2", "slope = top / 900")
    assert "⚠ Your code has n ^ 2" in check("divided", "def divided(n):\n    return n^2, 0")
    for filled in ("point = [0, 0]\npoint[0] = 3^2", "point = [0]\nfor i in [3]: point.append(i^2)"):
        assert "⚠" in check("point", filled)
    assert "⚠ Your code has slope ^= 2" in check("slope", "slope = 3\nslope ^= 2")
    for innocent in ("slope = '3^2'", "slope = 3**2  # 3^2", "other = 1 ^ 2\nslope = 1"):
        assert "⚠" not in check("slope", innocent)


@pytest.mark.parametrize(
    ("part", "answer", "cause"),
    [
        ("slope", "slope = 0,01", "decimal comma"),
        ("slope", "slope = 0,5", "decimal comma"),
        ("slope", "slope = 2,0", "decimal comma"),
        ("slope", "slope = 1,5e-3", "decimal comma"),
        ("point", "point = [0,05, 1]", "decimal comma"),
        ("point", "point = (-5 ; 16)", "semicolon"),
        ("squares", "squares = [1 2;\n  3 4]", "semicolon"),
        ("point", "point = [1 2]", 'quotes: point = "[1 2]"'),
        ("method", "method = c", 'quotes: method = "c"'),
        ("method", "method = b  # b is also a datum", 'quotes: method = "b"'),
        ("line", "line = 3x + 16", 'quotes: line = "3x + 16"'),
        ("line", "line = 3*x + 16", 'quotes: line = "3*x + 16"'),
        ("slope", "slope = −2", 'quotes: slope = "−2"'),
        ("slope", "slope = ... 0.01", "Delete the three dots"),
        ("slope", "slope = 0.01...", "Delete the three dots"),
        ("method", "method = “b”", "straight quotes"),
        ("slope", "slope = 0.1^2", "^ is not a power"),
        ("line", "from sympy.abc import x\nline = 0 < x < [a, b][0]", "(0 < x) & (x < 2)"),
        ("slope", "slope = 1 / 0", "ZeroDivisionError"),
        ("slope", "\n\n%config Nothing\nstep = int('x')\nslope = 2", "Error"),
        ("slope", "%%time\nslope = 1 / 0", "ZeroDivisionError"),
        ("slope", "%%capture\nslope = 1 / 0", "ZeroDivisionError"),
        ("intercept", "intercept = slope + b", "Run the cell above that defines slope"),
        ("scaled", "def scaled(v)\n    return v", "SyntaxError"),
    ],
)
def test_no_tick_for_an_old_value_and_the_cause_is_named(check, part, answer, cause):
    assert "✓" in check(part, RIGHT[part])
    for text in (check(part, answer), check(part, "unrelated = 1")):
        assert "✗" in text and cause in text
    assert "✓" in check(part, RIGHT[part])


def test_an_error_that_spares_the_answer_is_not_held_against_it(check):
    assert "reads as: 2" in check("slope", "\n\nslope = 2\nprint(slope / 0)")
    assert "reads as: 2" in check("slope", "def f():\n    slope = 1 / 0\nf()")
    assert "reads as: 3" in check("slope", "1 / 0", "%%capture\nslope = 3")


@pytest.mark.parametrize(
    ("part", "answer", "name"),
    [
        ("slope", "Slope = 2", "Slope"),
        ("slope", "my_slope = 2", "my_slope"),
        ("slope", "solpe = 2", "solpe"),
        ("intercept", "intercepte = 2", "intercepte"),
        ("method", "méthode = 'a'", "méthode"),
        ("scaled", "def scaled(v):\n    ...\ndef Scaled(v):\n    return v", "Scaled"),
    ],
)
def test_it_names_a_near_name(check, part, answer, name):
    text = check(part, f"{part} = ...", answer)
    assert "✗" in text and f"You have defined {name}." in text


@pytest.mark.parametrize("answer", ["print(0.01)", "slope = ...\n0.01", "slope == 0.01", "slope : 0.01"])
def test_it_says_how_to_keep_a_value_that_is_only_shown(check, answer):
    assert "write it after “slope =”" in check("slope", answer)


def test_a_value_left_by_an_earlier_version_of_the_cell_gets_no_tick(check):
    text = check("slope", "slope = 1", "Slope = 2", cell_id="quiz-slope-answer")
    assert "✗" in text and "left over" in text and "Slope" in text
    assert "⚠ You have defined Slope" in check("slope", "slope = 1", "Slope = 2")


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("...", "returns nothing"),
        ("raise NotImplementedError", "returns nothing"),
        ("print(v)", "`return`, not `print`"),
        ("return v[7]", "IndexError"),
        ("return v^2", "^ is not a power"),
        ("return v[:2]", "length 2, but a vector of length 3"),
        ("return 1.0", "a vector of 3 entries"),
        ("return np.abs(v)", "not lower down"),
        ("while True: pass", "had not ended"),
    ],
)
def test_it_tries_a_function(check, body, cause):
    text = check("scaled", f"def scaled(v):\n    {body}")
    assert "✗" in text and cause in text


def test_it_shows_a_call_and_counts_the_results(check):
    text = check("divided", "def divided(n):\n    print('working')\n    return n, 7")
    assert re.search(r"Tried: divided\(n=(\d+)\)\. It returned: \1, 7\n$", text) and "working" not in text
    assert "must return 2 results" in check("divided", "def divided(n):\n    return n")


def test_it_warns_of_a_name_that_the_sample_does_not_reach(check):
    helper = "def rare(v):\n    return [math.sqrt(x) for x in v]"
    text = check("scaled", helper, "def scaled(v):\n    return rare(v) if v[0] > 50 else v")
    assert "✓" in text and "⚠ Your function uses math" in text
    assert "⚠" not in check("scaled", "import math")


def test_it_warns_of_a_datum_used_in_place_of_an_argument(check):
    text = check("divided", "def divided(n):\n    return divmod(b, a)")
    assert "✓" in text and "⚠ Your function never uses its argument n, but does use b" in text
    assert "⚠" not in check("divided", "def divided(n):\n    return [n // k for k in (a, b)]")


def test_the_notebook_holds_no_graded_case_and_no_answer(course):
    packed = re.search(r'b64decode\("(.*?)"', cell_of(course.released("ps"), "nbexact--setup").source)[1]
    entries = zlib.decompress(base64.b64decode(packed)).decode().splitlines()[-1]
    graded = function_inputs(course.root, course.root / "source/ps/ps.variants.json", "quiz", 0, "en", "")[
        "scaled"
    ]
    # The two drawn entries of the sample, and neither of them divided by the norm.
    held = set(re.findall(r"\d\.\d{12,}", entries))
    assert len(held) == 2 and not held & set(re.findall(r"\d\.\d{12,}", graded))
    assert not re.search(r"(?<![\w.-])(16\.01|121)\b", entries)


def test_it_says_which_cells_to_delete_for_validate_to_run(course, check, tmp_path):
    notebook, path = worked(course, slope="top = a"), tmp_path / "ps.ipynb"

    def copied(name, offset, source=None):
        cell = copy.deepcopy(original := cell_of(notebook, name))
        cell.update(id=f"copy-{name}", source=source or cell.source)
        del cell.metadata["deletable"]  # As JupyterLab does.
        notebook.cells.insert(notebook.cells.index(original) + offset, cell)

    copied("quiz-slope-answer", 0, "slope = ...")
    notebook.cells[notebook.cells.index(cell_of(notebook, "quiz-slope-answer")) + 1].source = RIGHT["slope"]
    copied("quiz-point-answer", 1, "print(point)")
    copied("quiz-roots", 1)
    nbformat.write(notebook, path)
    assert "Duplicate grade id" in course.nbgrader("validate", path, status=1)
    told = re.findall(r"cell (\d+) from the top \(“(.*?)”\) is a copy", check("slope", RIGHT["slope"]))
    assert [start for _, start in told] == ["slope = ...", "print(point)", '_nbexact.check("quiz", "roots")']
    for position, _ in reversed(told):
        del notebook.cells[int(position) - 1]
    nbformat.write(notebook, path)
    assert "⚠" not in check("slope")
    assert "Success!" in course.nbgrader("validate", path)


def test_validate_reports_the_causes(course, tmp_path):
    notebook = worked(course, slope="slope = 0,01", scaled="def scaled(v):\n    return v / np.linalg.norm(v)")
    notebook.cells.append(nbformat.v4.new_code_cell("import numpy as np"))
    nbformat.write(notebook, tmp_path / "ps.ipynb")
    output = " ".join(course.nbgrader("validate", tmp_path / "ps.ipynb").split())
    assert "FAILED ON 2 CELL(S)" in output and "decimal comma" in output and "not lower down" in output
