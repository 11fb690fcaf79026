"""The reader that the student's check cell shares with the grader."""

import ast
import builtins
import json
import string
import symtable
from collections import Counter

import pytest

from nbexact import Choice, Formula, Function, Matrix, Number, Set, Vector
from nbexact._answers.capture import MAX_BYTES, capture
from nbexact._answers.reading import load
from nbexact._answers.tree import Rejected
from nbexact._catalogue import section
from nbexact._student.python import program


def reader(kind, expected=None):
    return kind.reader(None if expected is None else kind.target(expected))


NUMBER = reader(Number())
PAIR = reader(Vector(), [1, 2])
SQUARE = reader(Matrix(), [[1, 2], [3, 4]])
XY = Formula("x", "y")
FORMULA = reader(XY, "x")
CHOICE = reader(Choice(["a", "b"]))
FUNCTION = Function(Number(), only=dict)


def read(captured, spec):
    return spec.read(load(captured))


def rejection(captured, spec):
    with pytest.raises(Rejected) as caught:
        read(captured, spec)
    return caught.value


@pytest.mark.parametrize(
    ("answer", "spec", "key"),
    [
        (" ", NUMBER, "missing"),
        ((0, 5), NUMBER, "decimal_comma"),
        ([1, 5], NUMBER, "want_single"),
        ("2,828", NUMBER, "ambiguous_comma"),
        ("log(8,2)", NUMBER, "ambiguous_base"),
        ("2.10^-3", NUMBER, "ambiguous_point"),
        ("3 m", NUMBER, "word"),
        ("1 2", NUMBER, "syntax"),
        ("(1 + 2", NUMBER, "unfinished"),
        ("1/0", NUMBER, "not_real"),
        ("sqrt(-1)", NUMBER, "not_real"),
        (1j, NUMBER, "complex"),
        (float("inf"), NUMBER, "not_real"),
        ("2 < 3", NUMBER, "want_value"),
        ({"a": 1}, NUMBER, "type"),
        (abs, NUMBER, "uncalled"),
        ("10^10^10", NUMBER, "too_large"),
        ("exp(exp(100))", NUMBER, "too_large"),
        ("1e99999", NUMBER, "limit_digits"),
        ("1" * 2000, NUMBER, "limit_digits"),
        ("(" * 99 + "1" + ")" * 99, NUMBER, "limit_nesting"),
        ("-" * 99 + "1", NUMBER, "limit_nesting"),
        ("frac{1}" * 1400 + "{1}", NUMBER, "arguments"),
        ("(" + "pi+" * 300 + "1)*[" + "1," * 300 + "1]", PAIR, "limit_operations"),
        ([0, 5, 0, 5], PAIR, "comma_in_list"),
        ([0.5, 1.5, 2.5], PAIR, "vector_length"),
        (0.5, PAIR, "want_vector"),
        ({1, 2}, PAIR, "unordered"),
        ([1, ...], PAIR, "gap"),
        (True, PAIR, "boolean"),
        ([], PAIR, "empty"),
        ([[1, 2], [3, 4]], PAIR, "want_flat"),
        ([1, 2, 3, 4], SQUARE, "want_rows"),
        ([[1, 2], [3, 4], [5, 6]], SQUARE, "matrix_shape"),
        ([[1, 2], [3, 4, 5]], SQUARE, "ragged"),
        ([[[1, 2]] * 2] * 2, SQUARE, "too_deep"),
        ("{1,2, 3}", reader(Set()), "ambiguous_entries"),
        ("x + z", FORMULA, "unknown_name"),
        ("x.__class__", FORMULA, "character"),
        ("x/2y", FORMULA, "ambiguous_division"),
        ("e^2x", FORMULA, "ambiguous_power"),
        ("sin^-1 x", FORMULA, "ambiguous_power"),
        ("x + (x < 1)", FORMULA, "misplaced"),
        ("x < 1", FORMULA, "want_expression"),
        ("x", reader(XY, "x = 1"), "want_equation"),
        ("x = 1", reader(XY, "x < 1"), "want_inequality"),
        (b"x", FORMULA, "formula_type"),
        ("c", CHOICE, "unknown_key"),
        ("a, b", CHOICE, "want_one_key"),
        ([["a"]], CHOICE, "want_key"),
        (3, reader(FUNCTION), "want_function"),
    ],
    ids=lambda value: str(value)[:20] if isinstance(value, str) else "",
)
def test_the_cause_is_named_in_both_languages(answer, spec, key):
    found = rejection(capture({"a": answer}, "a"), spec)
    assert found.key == key
    assert found.outcome == ("missing" if key == "missing" else "unreadable")
    assert len({text.format(**found.fields) for text in section("reading")[key].values()}) == 2


@pytest.mark.parametrize(
    ("captured", "key"),
    [
        ("[" * 100_000, "garbled"),
        ("9" * 100_000, "garbled"),
        (" " * (MAX_BYTES + 1), "limit_bytes"),
        ('["list",[' * 60 + "]]" * 60, "limit_nesting"),
        (json.dumps(["list", [["number", "1"]] * 10_001]), "limit_entries"),
        (json.dumps(["list", [["text", "1+" * 3000 + "1"]] * 2]), "limit_characters"),
        (json.dumps(["number", "1e" + "9" * 5000]), "limit_digits"),
    ],
    ids=range(7),
)
def test_limits_hold_for_text_that_capture_did_not_make(captured, key):
    assert rejection(captured, reader(Vector())).key == key


@pytest.mark.parametrize(
    ("kind", "answer"),
    [
        (Number(), "1,5"),
        (Vector(), [1, 2, 3]),
        (Matrix(), [[1], [2]]),
        (Set(), []),
        (Formula("q"), "q < 1"),
        (Choice({"y": "", "z": ""}), "z"),
        (FUNCTION, abs),
    ],
)
def test_a_reader_needs_no_target(kind, answer):
    assert isinstance(read(capture({"a": answer}, "a"), reader(kind)).entries, tuple)


@pytest.mark.parametrize("name", ["reading", "kinds"])
def test_translations_use_the_same_fields(name):
    for entry in section(name).values():
        en, fr = (
            {field for _, field, _, _ in string.Formatter().parse(entry[code]) if field}
            for code in ("en", "fr")
        )
        assert en == fr


def test_the_modules_join_into_one_cell_for_python_3_9():
    cell = program()
    statements = ast.parse(cell, feature_version=(3, 9)).body
    names = [s.name for s in statements if isinstance(s, ast.FunctionDef | ast.ClassDef)]
    names += [ast.unparse(s.targets[0]) for s in statements if isinstance(s, ast.Assign)]
    assert max(Counter(names).values()) == 1
    notebook = {"__name__": "builtins", "answer": "(0,5 ; 3/2)"}
    exec(cell, notebook)
    value = notebook["MathsReader"](**vars(PAIR)).read(json.loads(notebook["capture"](notebook, "answer")))
    assert [leaf[1] for leaf in value.entries] == [0.5, 1.5]
    # A reader that used a name of its own module would fail only in a student's hands.
    assert global_names(symtable.symtable(cell, "", "exec")) <= {*notebook, *vars(builtins)}


def global_names(table):
    """Not the module's locals: from Python 3.12, they include the variables of its comprehensions."""
    own = {each.get_name() for each in table.get_symbols() if each.is_global() and not each.is_local()}
    return own.union(*map(global_names, table.get_children()))
