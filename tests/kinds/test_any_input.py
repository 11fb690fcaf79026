"""Whatever comes from the student's process ends in a verdict or a clean rejection."""

import json

from hypothesis import given, settings
from hypothesis import strategies as st

from nbexact import (
    Basis,
    Choice,
    Formula,
    Function,
    Interval,
    Match,
    Matrix,
    Number,
    Set,
    Table,
    Vector,
    Words,
)
from nbexact._kinds.function.cases import draw_cases
from nbexact._kinds.verdict import NotRead

seeded = settings(derandomize=True, deadline=None, database=None, max_examples=200)
FUNCTION = Function((Number(), Choice(["x", "y"])), only=lambda rng: {})
PARTS = [
    (kind, kind.target(expected))
    for kind, expected in [
        (Number(), 1),
        (Number(exact=True), "sqrt(2)"),
        (Vector(partial=True), [1, 2]),
        (Matrix(), [[1, 2], [3, 4]]),
        (Set(), {1, 2}),
        (Formula("x", "y"), "x"),
        (Formula("x", "y", positive="y"), "x < y"),
        (Formula("x", "y", integer="y"), ["x = 1", "y = 2"]),
        (Choice(["x", "y"], several=True), "a"),
        (Match(["x", "y"], ["e", "i"]), ["a", "b"]),
        (Interval(unit="m"), (0, "oo")),
        (Number(infinite=True), "oo"),
        (Words(), "x"),
        (Set(), {(1, "x")}),
        (Set(), {"x", "y"}),
        (Vector(), {"x": 1, "y": 2}),
        (Number(complex=True, unit="m"), 1j),
        (Set(complex=True), {1, 1j}),
        (Vector(complex=True, up_to="scale"), [1, 1j]),
        (Basis(), [[1, 2]]),
        (Table(partial=True), {"x": 1, "y": "e"}),
        (Formula("x", "y", form="factored"), "x"),
        (Formula("x", up_to="constant"), "x"),
        (Formula("x", up_to="constants"), "A x"),
    ]
] + [(FUNCTION, FUNCTION.behaviour(draw_cases(FUNCTION.groups), lambda: (1, "a")))]

PIECES = r"""0 1 2 0,5 1e9 1e-300 .5 x y e i ∠ ° m pi oo True + - * / ^ ! % ( ) [ ] { } | , ; < <= =
    != & or in √ ² ½ \frac sin log max exp Piecewise Eq"""
soup = st.lists(st.sampled_from([*PIECES.split(), " ", "\n", "\ud800", "\0"]), max_size=10).map("".join)
terms = st.recursive(
    st.sampled_from(["x", "y", "0", "1", "-2", "0.5", "1e200", "pi", "oo", "1.23456789012345"]),
    lambda inner: st.builds(
        str.format,
        st.sampled_from(
            ["({}+{})", "({}*{})", "({}/{})", "({})^({})", "max({}, {})", "Piecewise(({}, {} < 1))", "({})!"]
            + [
                f"{name}({{}})"
                for name in ["sqrt", "log", "exp", "abs", "sign", "floor", "tan", "acos", "erf"]
            ]
        ),
        inner,
        inner,
    ),
    max_leaves=5,
)
formulas = st.builds(
    str.format,
    st.sampled_from(["{}", "{}", "{} < {}", "0 <= {} < {}", "{} = 1, {} = y", "[{}, {}]"]),
    terms,
    terms,
)
tags = st.sampled_from(
    [
        "number",
        "complex",
        "text",
        "list",
        "tuple",
        "set",
        "bool",
        "other",
        "limit",
        "missing",
        "raised",
        "function",
    ]
)
nodes = st.recursive(
    st.one_of(
        st.tuples(tags),
        st.tuples(tags, soup | st.booleans() | st.floats() | st.none()),
        st.tuples(tags, soup, soup),
    ),
    lambda inner: st.tuples(tags, st.lists(inner, max_size=3)) | st.dictionaries(tags, inner, max_size=1),
    max_leaves=5,
)


def ends_cleanly(captured):
    for kind, target in PARTS:
        try:
            value = kind.read(captured, target)
        except NotRead as rejection:
            verdict = rejection.verdict
            assert verdict.outcome in ("missing", "unreadable", "review") or "dimension" in verdict.message
        else:
            hash(value)
            verdict = kind.compare(value, target)
            assert verdict.outcome in ("correct", "partial", "wrong", "review")
            assert kind is FUNCTION or not set(kind.latex(value, "fr")) & set('$%#"\n')
        assert 0 < len(verdict.text["fr"].encode()) < 2000


@settings(seeded, max_examples=60)
@given(st.binary(max_size=40))
def test_any_bytes(data):
    text = data.decode(errors="replace")
    ends_cleanly(text)
    # Bare bytes are seldom JSON, so they also go in each place from which a reader takes text.
    for node in (
        ["text", text],
        ["number", text],
        ["complex", text],
        ["other", text],
        ["raised", text, text],
    ):
        ends_cleanly(json.dumps(node))
        ends_cleanly(json.dumps(["list", [node, ["number", "1"]]]))
        ends_cleanly(json.dumps(["calls", [["tuple", [node, node]], node] * 2 + [node]]))


@seeded
@given(nodes)
def test_any_json(node):
    ends_cleanly(json.dumps(node))
    ends_cleanly(json.dumps(["calls", [node] * 5]))


@seeded
@given(soup | st.text(max_size=10))
def test_any_typed_text(text):
    ends_cleanly(json.dumps(["text", text]))


@seeded
@given(terms)
def test_a_formula_written_out_reads_as_itself(text):
    kind = Formula("x", "y")
    try:
        value = kind.read(json.dumps(["text", text]), None)
    except NotRead:
        return
    assert kind.compare(kind.read(kind.as_captured(value), value), value).outcome != "wrong"


@seeded
@given(formulas)
def test_any_formula(text):
    ends_cleanly(json.dumps(["text", text]))
