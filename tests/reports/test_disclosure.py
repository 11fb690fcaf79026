"""Ways for a hidden test to reach a page that a graded class does not bring up by itself."""

import pytest
from courses import answer, asserts
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output

from nbexact._pages.disclosure import disclose

SHOWN = "\nassert f(1) == 1\nassert f(2) == 4"
RAN = "\nassert f(1) == 1\n# BEGIN\nassert f(31) < 962\n# END\nassert f(2) == 4"


def disclosed(test_outputs=(), later_outputs=(), hidden_messages=False, **flags):
    test = asserts("test", RAN)
    test.update(outputs=list(test_outputs), execution_count=2)
    test.metadata.nbgrader.update(flags)
    cells = [
        answer("f", "class Mine(Exception): ...") | {"execution_count": 1},
        test,
        new_code_cell("g()", outputs=list(later_outputs)),
    ]
    released = new_notebook(cells=[answer("f"), asserts("test", SHOWN)])
    return disclose({"cells": cells}, released, hidden_messages)


def error(name="AssertionError", message="", *traceback):
    return new_output("error", ename=name, evalue=message, traceback=list(traceback))


@pytest.mark.parametrize(("number", "line"), [(1, 1), (3, None), (5, 2)])
def test_a_failing_line_is_found_on_either_side_of_the_hidden_ones(number, line):
    failure = disclosed([error("AssertionError", "961", f"\x1b[36mCell\x1b[39m In[2], line {number}")])[
        1
    ].failure
    assert (failure.line, failure.hidden, failure.message) == (
        line,
        line is None,
        "" if line is None else "961",
    )


def test_a_traceback_of_another_kernel_is_not_called_hidden():
    failure = disclosed([error("TypeError", "961", "at main.jl:3")])[1].failure
    assert (failure.error, failure.message, failure.line, failure.hidden) == ("TypeError", "", None, False)


@pytest.mark.parametrize(
    ("name", "shown"), [("called_with_31", ""), ("Mine", "Mine"), ("KeyError", "KeyError")]
)
def test_the_name_of_an_error_cannot_spell_a_hidden_argument(name, shown):
    assert disclosed([error(name)])[1].failure.error == shown


def test_a_test_that_the_student_relabelled_as_an_answer_is_still_cut():
    assert disclosed(solution=True, locked=False)[1].source == SHOWN


@pytest.mark.parametrize(
    "output",
    [
        new_output("stream", name="stderr", text="/tmp/1.py:3: UserWarning\n  assert f(31) < 962\n"),
        new_output("stream", text="\x1b[32massert\x1b[0m f(31) < 962"),
        new_output("display_data", {"text/html": "<b>assert</b> f(31) &lt; 962"}),
        new_output("display_data", {"text/markdown": "assert f(31) < 962"}),
    ],
)
def test_an_output_that_quotes_a_hidden_line_is_withheld(output):
    [shown] = disclosed(later_outputs=[output])[2].outputs
    assert (shown.kind, shown.content) == ("withheld", "")


def test_an_error_elsewhere_keeps_its_message_unless_it_came_through_hidden_lines():
    assert disclosed(later_outputs=[error("KeyError", "mine")])[2].failure.message == "mine"
    through = error("KeyError", "31", "Cell In[2], line 3, in g()")
    assert disclosed(later_outputs=[through])[2].failure.message == ""


def test_long_output_keeps_its_two_ends():
    [shown] = disclosed(later_outputs=[new_output("stream", text="start" + "x" * 10**6 + "end")])[2].outputs
    assert shown.content.startswith("start") and shown.content.endswith("end")
    assert len(shown.content) < 11_000


def test_a_pasted_picture_is_kept():
    cell = new_markdown_cell("![](attachment:a.png)", attachments={"a.png": {"image/png": 'AAAA"\n'}})
    assert disclose({"cells": [cell]}, {"cells": []})[0].images == {"a.png": "data:image/png;base64,AAAA"}


@pytest.mark.parametrize(
    ("name", "deeper", "shown"),
    [
        ("AssertionError", [], "961"),
        ("KeyError", [], ""),
        ("AssertionError", ["Cell In[1], line 1, in f(x)"], ""),
        ("AssertionError", ["File /lib/numpy/testing.py:9, in assert_equal(a, b)"], ""),
    ],
)
def test_the_setting_shows_only_a_hidden_asserts_own_message(name, deeper, shown):
    failed = error(name, "961", "Cell In[2], line 3", *deeper)
    assert disclosed([failed], hidden_messages=True)[1].failure.message == shown


def test_a_model_is_shown_as_text_and_a_data_frame_as_a_table():
    from pandas import DataFrame
    from sklearn.linear_model import Ridge

    model, frame = Ridge(alpha=2).fit([[0], [1]], [0, 1]), DataFrame({"a": [1, 2]})
    outputs = [
        new_output("display_data", {"text/html": each._repr_html_(), "text/plain": repr(each)})
        for each in (model, frame)
    ]
    shown_model, shown_frame = disclosed(later_outputs=outputs)[2].outputs
    assert (shown_model.content, shown_frame.kind) == ("Ridge(alpha=2)", "html")
