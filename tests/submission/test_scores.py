import pytest
from courses import asserts
from nbformat.v4 import new_output

from nbexact._notebooks.submission.scores import score_cell


def scored(*outputs, points=2):
    cell = asserts("q", "", points)
    cell.outputs = list(outputs)
    score, note = score_cell(cell)
    return score, note and note.cause


def result(text):
    return new_output("execute_result", {"text/plain": text}, execution_count=1)


@pytest.mark.parametrize(
    "text",
    [
        "np.float64(0.0)",
        "False",
        "np.False_",
        "-1",
        "nan",
        "3/2",
        "Fraction(1, 2)",
        "tensor(0.5000)",
        "array([ True, False])",
    ],
)
def test_a_result_that_nbgrader_misreads_keeps_its_score_and_is_doubted(text):
    assert scored(result(text)) == (2, "misread")


@pytest.mark.parametrize(
    "text", ["True", "np.True_", "np.float64(2.0)", "2", "2.0", "'done'", "<Figure size 640x480>"]
)
def test_an_ordinary_result_is_not_doubted(text):
    assert scored(result(text)) == (2, None)


def test_partial_credit_is_read_and_capped():
    assert scored(result("0.5")) == (0.5, None)
    assert scored(result("3")) == scored(result("inf")) == (2, "above_maximum")
    assert scored(result(repr(0.1 + 0.2)), points=0.3) == (0.3, None)


def test_a_warning_gives_nbgraders_zero_and_is_doubted():
    warning = new_output("stream", name="stderr", text="careful")
    assert scored(warning) == (0, "stderr")
    assert scored(warning, new_output("error", ename="AssertionError", evalue="", traceback=[])) == (0, None)


def test_a_test_worth_nothing_is_scored_whatever_it_gives():
    assert scored(result("1"), points=0) == (0, None)
