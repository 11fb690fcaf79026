"""What leaves the student's process."""

import json
import signal
import subprocess
import sys
from collections import deque
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
import scipy.sparse
import sympy as sp

from nbexact._answers import python_capture
from nbexact._answers.capture import MAX_BYTES, capture


def plan(groups, seconds=2, total=20):
    return json.dumps({"groups": groups, "seconds": seconds, "total": total})


def captured(value, calls=None, **limits):
    return json.loads(capture({"answer": value}, "answer", calls and plan(calls, **limits)))


class Tensor:
    """Behaves as a PyTorch tensor that requires a gradient."""

    dtype = "torch.float32"

    def __init__(self, data, attached=True):
        self.data, self.attached = data, attached

    def detach(self):
        return Tensor(self.data, attached=False)

    def cpu(self):
        return self

    def numpy(self):
        if self.attached:
            raise RuntimeError("detach first")
        return np.array(self.data, dtype=np.float32)


@pytest.mark.parametrize(
    "value",
    [
        0.1,
        np.float32(0.1),
        np.float16(0.1),
        np.array(0.1),
        Decimal("0.1"),
        sp.Float(0.1),
        0.1 + 0j,
        Tensor(0.1),
    ],
)
def test_a_float_is_its_shortest_text(value):
    assert captured(value) == ["number", "0.1"]


@pytest.mark.parametrize("value", [Fraction(-1, 6), sp.Rational(-1, 6)])
def test_a_fraction_stays_exact(value):
    assert captured(value) == ["number", "-1/6"]


@pytest.mark.parametrize(
    "value",
    [
        range(1, 3),
        deque([1, 2]),
        np.array([1, 2]),
        {1: 0, 2: 0}.keys(),
        {"a": 1, "b": 2}.values(),
    ],
)
def test_sequences_become_lists(value):
    assert captured(value) == ["list", [["number", "1/1"], ["number", "2/1"]]]


@pytest.mark.filterwarnings("ignore::PendingDeprecationWarning")
@pytest.mark.parametrize("make", [np.matrix, sp.Matrix, scipy.sparse.csr_array, Tensor])
def test_tables_become_rows(make):
    rows = ["list", [["list", [["number", x]]] for x in ("0.1", "0.2")]]
    assert captured(make([[0.1], [0.2]])) in (rows, ["array", rows, ""])


def test_labels_go_beside_the_cells():
    labels = {"rows": [["7"]], "levels": [""], "columns": []}
    assert captured(pd.Series([0.5], index=[7])) == ["labelled", ["list", [["number", "0.5"]]], labels]
    labels = {"rows": [], "levels": [""], "columns": [["n"], ["name"]]}
    row = ["list", [["number", "1/1"], ["text", "a"]]]
    assert captured(pd.DataFrame({"n": [1], "name": ["a"]})) == ["labelled", ["list", [row]], labels]


def test_real_tensors():
    torch = pytest.importorskip("torch")
    weights = torch.tensor([0.05], requires_grad=True)
    assert captured(2 * weights) == ["list", [["number", "0.1"]]]
    assert captured(torch.tensor(0.5, dtype=torch.bfloat16)) == ["number", "0.5"]


@pytest.mark.parametrize("namespace", [{}, {"answer": None}, {"answer": ...}])
def test_no_answer_is_missing(namespace):
    assert json.loads(capture(namespace, "answer")) == ["missing"]


def endless_list():
    items = []
    items.append(items)
    return items


@pytest.mark.parametrize(
    ("make", "limit"),
    [
        (lambda: range(10**12), "entries"),
        (lambda: range(10**30), "entries"),
        (lambda: np.broadcast_to(0.0, (5000, 5000)), "entries"),
        (lambda: "1" * 10**6, "characters"),
        (lambda: 10**5000, "digits"),
        (lambda: sp.sqrt(2) * 10**5000, "digits"),
        (endless_list, "nesting"),
        (lambda: [10**900] * 5000, "bytes"),
    ],
)
def test_a_limit_is_named(make, limit):
    assert captured(make()) == ["limit", limit]


def test_an_object_that_raises_is_only_named():
    class Awkward:
        def __getattr__(self, name):
            sys.exit(1)

    assert captured(Awkward()) == ["other", "Awkward"]


def test_each_call_gets_fresh_arguments_and_prints_nothing(capsys):
    def spoil(items):
        print("noise")
        print("noise", file=sys.stderr)
        items += 1
        return items

    case = [{"array": [1], "dtype": "int64", "shape": [1]}]
    assert captured(spoil, [[case, case]]) == ["calls", [["list", [["number", "2/1"]]]] * 2]
    assert capsys.readouterr() == ("", "")


def test_a_call_that_raises_or_exits_costs_only_its_case():
    def fragile(x):
        return sys.exit("bye") if x == 2 else 1 / x

    line = 'return sys.exit("bye") if x == 2 else 1 / x'
    first, second, third = captured(fragile, [[[0], [2], [4]]])[1]
    assert first[:2] == ["raised", "ZeroDivisionError"]
    assert (second, third) == (["raised", "SystemExit", "bye", "fragile", line], ["number", "0.25"])


def test_a_loop_costs_only_its_group_and_the_alarm_is_restored():
    started = []

    def stubborn(x):
        started.append(x)
        for _ in range(10**9 * (x < 0)):
            try:
                sum(range(100))
            except Exception:
                continue
        return x

    handler = signal.getsignal(signal.SIGALRM)
    slow, *others = captured(stubborn, [[[-1], [-2]], [[3]]], seconds=0.2)[1]
    assert slow[:2] == ["slow", "stubborn"] and others == [["unfinished"], ["number", "3/1"]]
    assert started == [-1, 3]
    assert (signal.getsignal(signal.SIGALRM), signal.getitimer(signal.ITIMER_REAL)) == (handler, (0, 0))


def test_cases_left_when_time_is_up_are_not_called_slow():
    assert captured(abs, [[[1]]], total=-1)[1] == [["unfinished"]]


def test_results_are_bounded_together():
    assert len(capture({"f": lambda: [0.1234567] * 9000}, "f", plan([[[]] * 10]))) <= MAX_BYTES


def test_the_module_stands_alone():
    check = "import sys; exec(sys.argv[1], {}); "
    check += "print({'nbexact', 'numpy', 'sympy'} & set(sys.modules))"
    assert (
        subprocess.check_output([sys.executable, "-I", "-c", check, python_capture.source()], text=True)
        == "set()\n"
    )
