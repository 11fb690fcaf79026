"""Function parts in an exercise: drivers, arguments, results, conditions, forbidden calls and time."""

import json
import time
from textwrap import dedent

import numpy as np
import pytest
import scipy.special
from worksheets import mark, written

from nbexact._answers.capture import capture
from nbexact._errors import AuthorError
from nbexact._exercise.variant import Worksheet
from nbexact._marking.audit import draw_pool
from nbexact._marking.exercise import mark_exercise
from nbexact._marking.terms import likely_terms, on_terms
from nbexact._student.layout import second_run

VECTORS = "some=lambda rng: dict(x=np.array([rng.uniform(1, 2) for _ in range(3)]))"


@pytest.fixture
def asked(tmp_path):
    """The audited worksheet of an exercise whose one part is `f`."""

    def ask(kind, solution, above=""):
        text = f"import numpy as np\n{dedent(above)}\nexercise = Exercise(en='A program.')\n"
        text += f"exercise.ask('f', {kind}, en='Write it.')"
        solved = written(tmp_path, text, "import numpy as np\n" + dedent(solution))
        draw_pool(solved, 1, "")
        return Worksheet(solved, {}).for_submission("ann")

    return ask


def record(sheet, answer):
    return mark(sheet, {"f": answer})["f"]


def in_a_notebook(sheet, code):
    namespace = {"__name__": "__main__", "np": np}
    exec(dedent(code), namespace)
    parts = sheet.solved.parts
    return {name: capture(namespace, name, sheet.calls(part)) for name, part in parts.items()}


@pytest.mark.parametrize(
    ("forbid", "code", "outcome"),
    [
        ("scipy", "def f(x): return 1 / (1 + np.exp(-x))", "correct"),
        ("scipy", "import scipy.special\ndef f(x): return 1 / (1 + np.exp(-x))", "correct"),
        ("scipy", "from scipy.special import expit as g\ndef f(x): return g(x)", "wrong"),
        ("scipy", "from scipy.special import expit as f", "wrong"),
        ("scipy", "def f(x):\n    import scipy.special as s\n    return s.expit(x)", "wrong"),
        ("scipy.special.expit", "import scipy.special as s\nf = lambda x: s.expit(x)", "wrong"),
        (
            "scipy.special.expit",
            "from scipy.special import exp2\nf = lambda x: 1 / (1 + np.e**-x)",
            "correct",
        ),
        ("numpy.exp", "g = np.exp\ndef h(x): return g(-x)\ndef f(x): return 1 / (1 + h(x))", "wrong"),
        ("sklearn", "import sklearn.svm\nf = lambda x: np.linalg.inv([[1]]) / (1 + np.exp(-x))", "correct"),
        ("numpy.random", "f = lambda x: np.random.permutation(1) + 1 / (1 + np.exp(-x))", "wrong"),
        ("math", "from math import exp\ndef f(x): return [1 / (1 + exp(-z)) for z in x]", "wrong"),
        ("sorted", "def f(x): return sorted(x) and 1 / (1 + np.exp(-x))", "wrong"),
        ("sorted", "import statistics\nf = lambda x: statistics.median(x) and 1 / (1 + np.e**-x)", "correct"),
        ("numpy.ndarray.sum", "def f(x): return x.sum() and 1 / (1 + np.exp(-x))", "wrong"),
        ("numpy.linalg.lstsq", "def f(x): return np.linalg.lstsq([x], [1]) and 1 / (1 + np.e**-x)", "wrong"),
        ("numpy.linalg.lstsq", "def f(x): return np.polyfit(x, x, 1)[0] / (1 + np.exp(-x))", "review"),
        ("numpy.linalg.lstsq", "np.linalg.lstsq([[1]], [1])\nf = lambda x: 1 / (1 + np.exp(-x))", "correct"),
    ],
)
def test_a_forbidden_call_is_seen_under_any_name(asked, forbid, code, outcome):
    before = scipy.special.expit, np.exp, np.linalg.lstsq
    sheet = asked(f"Function(Vector(), forbid=[{forbid!r}], {VECTORS})", "f = lambda x: 1 / (1 + np.exp(-x))")
    found = mark_exercise(sheet, in_a_notebook(sheet, code))["f"]
    assert found.outcome == outcome
    assert outcome == "correct" or f"calls {forbid}" in found.message["en"]
    assert (scipy.special.expit, np.exp, np.linalg.lstsq) == before
    assert f"`{forbid}`" in sheet.solved.parts["f"].kind.instruction()["fr"]


MEAN = """
class f:
    def fit(self, X, y):
        self.mean = self.average(y)
        return self

    def average(self, y):
        return y.mean()

    def predict(self, X):
        return np.full(len(X), self.mean)

@mistake(f, en="Not the median.")
class Median(f):
    def average(self, y):
        return np.median(y)
"""
FITTED = f"Function(Vector(), use=lambda M, x: M().fit(x[:, None], x).predict(x[:, None]), %s {VECTORS})"


def test_a_class_starts_from_the_methods_that_its_driver_uses_and_may_have_mistakes(asked):
    sheet = asked(FITTED % "", MEAN)
    starter = sheet.solved.parts["f"].starter
    assert (
        starter == "class f:\n    def fit(self, X, y):\n        ...\n\n    def predict(self, X):\n        ..."
    )
    assert mark_exercise(sheet, in_a_notebook(sheet, starter))["f"].outcome == "missing"
    assert record(sheet, sheet.solved.module.Median).mistake == "Median"
    selfless = starter.replace("...", "self.X = X")
    assert (
        "'NoneType' object has no" in mark_exercise(sheet, in_a_notebook(sheet, selfless))["f"].message["en"]
    )


def test_a_network_starts_as_a_module_with_its_forward(asked):
    pytest.importorskip("torch")
    solution = "import torch\nclass f(torch.nn.Module):\n    def forward(self, x): return 2 * x"
    sheet = asked(f"Function(Vector(), use=lambda M, x: M()(x), {VECTORS})", solution)
    starter = sheet.solved.parts["f"].starter
    assert starter == "import torch\n\n\nclass f(torch.nn.Module):\n    def forward(self, x):\n        ..."
    assert mark_exercise(sheet, in_a_notebook(sheet, starter))["f"].outcome == "missing"
    assert mark_exercise(sheet, in_a_notebook(sheet, starter.replace("...", "return x + x")))["f"].credit == 1


@pytest.mark.parametrize(
    ("returns", "result", "labels"),
    [
        ("dict(w=Vector(abs=0.5), n=Number(exact=True))", "dict(w=x, n=3)", ("`w`", "`n`")),
        ("(Vector(abs=0.5), Number(exact=True))", "x, 3", ("result 1", "result 2")),
    ],
)
def test_the_prompt_says_which_result_has_which_precision(asked, returns, result, labels):
    kind = asked(f"Function({returns}, {VECTORS})", f"def f(x): return {result}").solved.parts["f"].kind
    assert kind.instruction()["en"].endswith("±0.5 ({}). Its results must be exact ({}).".format(*labels))


def test_a_mistake_that_overflows_prints_no_warning(asked, recwarn):
    asked(
        f"Function(Vector(), {VECTORS})",
        "def f(x): return x\n@mistake(f, en='No.')\ndef naive(x): return x / np.exp(1000 * x)",
    )
    assert not [each for each in recwarn if "overflow" in str(each.message)]


def test_a_librarys_class_is_a_forbidden_call_even_through_the_driver(asked):
    from sklearn.dummy import DummyRegressor

    assert record(asked(FITTED % "", MEAN), DummyRegressor).outcome == "correct"
    assert record(asked(FITTED % "forbid='sklearn',", MEAN), DummyRegressor).outcome == "wrong"


def test_doing_nothing_earns_nothing_where_a_group_needs_nothing_done(asked):
    sheet = asked(
        "Function(Vector(), use=lambda f, x: f(x) and 0 or x, mixed=lambda rng: dict(x=[9, rng.random(), 5]),"
        " ready=lambda rng: dict(x=[rng.random(), 5]))",
        "def f(x):\n    x.sort()",
    )
    assert record(sheet, list.sort).outcome == "correct"
    assert record(sheet, sorted).credit == 0
    assert record(sheet, lambda x: x.reverse() if len(x) > 2 else None).credit == 0.5


def test_a_constant_earns_nothing_from_the_group_that_it_happens_to_suit(asked):
    sheet = asked(
        "Function(Number(), odd=lambda rng: dict(n=2 * rng.randint(1, 99) + 1),"
        " even=lambda rng: dict(n=2 * rng.randint(1, 99)))",
        "def f(n):\n    return n % 2 == 1",
    )
    assert record(sheet, lambda n: n & 1).outcome == "correct"
    assert record(sheet, lambda n: True).credit == 0


def test_a_count_is_exact_by_default(asked):
    sheet = asked(
        "Function((Number(), Number()), some=lambda rng: dict(n=rng.randint(5000, 9000)))",
        "f = lambda n: (10 * n, n)",
    )
    sheet = Worksheet(on_terms(sheet.solved, likely_terms(sheet.solved)), {})
    assert record(sheet, lambda n: (10.0 * n, n)).outcome == "correct"
    assert record(sheet, lambda n: (10 * n + 1, n)).outcome == "wrong"


def test_a_generator_counts_as_its_items_and_an_endless_one_is_cut_off(asked):
    sheet = asked(f"Function(Vector(), {VECTORS})", "f = lambda x: 2 * x")
    assert record(sheet, lambda x: (2 * each for each in x)).outcome == "correct"
    assert record(sheet, lambda x: map(abs, range(10**6))).outcome == "wrong"


def test_a_failure_of_ours_to_make_the_arguments_costs_the_student_nothing(asked):
    sheet = asked("Function(Number(), one=lambda rng: dict(g=np.tanh))", "f = lambda g: g(1)")
    plan = sheet.calls(sheet.solved.parts["f"]).replace("numpy:", "not_installed:")
    assert mark_exercise(sheet, {"f": capture({"f": abs}, "f", plan)})["f"].cause == "program:uncalled"


def test_the_prompt_does_not_ask_for_what_the_driver_returns(asked):
    kind = f"Function(dict(low=Number()), %s {VECTORS})"
    plain = asked(kind % "", "f = lambda x: dict(low=min(x))")
    driven = asked(kind % "use=lambda f, x: {'low': f(x)},", "f = lambda x: min(x)")
    assert "keys `low`" in plain.solved.parts["f"].kind.instruction()["en"]
    assert "keys" not in driven.solved.parts["f"].kind.instruction()["en"]


def test_results_by_name(asked):
    sheet = asked(
        f"Function(dict(low=Number(), high=Number()), {VECTORS})",
        "f = lambda x: dict(low=min(x), high=max(x))",
    )
    assert record(sheet, lambda x: {"high": x.max(), "spare": None, "low": x.min()}).outcome == "correct"
    swapped = record(sheet, lambda x: {"high": x.min(), "low": x.max()})
    assert swapped.outcome == "wrong" and "for low, which is not right" in swapped.message["en"]
    assert record(sheet, lambda x: (x.min(), x.max())).outcome == "review"
    assert "no key low" in record(sheet, lambda x: x.min()).message["en"]


def test_functions_arrive_with_what_they_close_over_and_no_more(asked):
    above = """
    SCALE = 3
    SECRET = 'unsent'
    def triple(x):
        return SCALE * x
    def case(rng):
        a = rng.random()
        def power(n: int, base=a):
            return base * power(n - 1) if n else 1
        return dict(fs=[lambda x: x + a, lambda x: triple(x) * a, np.tanh, triple, power, lambda x: 7], x=2)
    """
    sheet = asked("Function(Vector(rel=1e-9), some=case)", "f = lambda fs, x: [g(x) for g in fs]", above)

    def by_hand(fs, x):
        a = fs[0](0)
        return [2 + a, 6 * a, np.tanh(2), 6, a * a, 7]

    assert record(sheet, by_hand).outcome == "correct"
    assert "unsent" not in sheet.calls(sheet.solved.parts["f"])
    assert "(lambda x: x + a; a = 0." in record(sheet, lambda fs, x: [x] * 6).message["en"]


def test_a_data_frame_keeps_its_types_gaps_and_labels(asked):
    above = """
    import pandas as pd
    TABLE = pd.DataFrame(
        {
            "n": pd.array([1, None], "Int64"),
            "x": [np.nan, 0.1],
            "text": ["07", None],
            "day": pd.to_datetime(["2026-01-31", None]),
            "size": pd.Categorical(["big", "small"], ["small", "big"], ordered=True),
            "flag": [True, False],
        },
        pd.Index(["a", "b"], name="key"),
    )
    """
    sheet = asked("Function(Number(), one=lambda rng: dict(t=TABLE, s=TABLE.x))", "f = lambda t, s: 1", above)
    table = sheet.solved.parts["f"].kind.groups["one"].__wrapped__(None)["t"]
    assert record(sheet, lambda t, s: t.equals(table) and s.equals(table.x) and t.index.name == "key").credit


@pytest.mark.parametrize(
    ("city", "outcome"),
    [
        ("t.city.str.lower().str.strip()", "correct"),
        ("t.city.str.lower().str.strip().astype('category')", "correct"),
        ("t.city.str.lower()", "review"),
        ("t.city.str.strip()", "review"),
        ("t.city", "review"),
        ("t.city, n=0", "wrong"),
    ],
)
@pytest.mark.parametrize("last", ["Nice", "lyon "])
def test_text_that_is_left_untidy_does_not_pass_for_tidy(asked, last, city, outcome):
    case = (
        f"lambda rng: dict(t=pd.DataFrame(dict(city=[' Paris', 'LYON', {last!r}], n=[rng.random(), 1, 2])))"
    )
    solution = "def f(t): return t.assign(city=t.city.str.strip().str.lower())"
    sheet = asked(f"Function(Table(), some={case})", solution, "import pandas as pd")
    answers = in_a_notebook(sheet, f"def f(t): return t.assign(city={city})")
    assert mark_exercise(sheet, answers)["f"].outcome == outcome


def test_a_module_of_the_authors_own_arrives_whole(asked):
    torch = pytest.importorskip("torch")
    above = """
    import torch
    from torch import nn
    class Net(nn.Module):
        def __init__(self):
            super().__init__()
            self.body = nn.Sequential(nn.Conv1d(1, 2, 2, bias=False), nn.BatchNorm1d(2), nn.ReLU())
        def forward(self, x):
            return self.body(x)
    case = lambda rng: dict(net=Net().eval(), x=torch.randn(2, 1, 3, requires_grad=True))
    """
    sheet = asked("Function(Array(abs=1e-5), some=case)", "f = lambda net, x: net(x)", above)
    assert len({case.text for case in sheet.target("f").cases.each}) == 5

    def by_hand(net, x):
        assert x.is_leaf and x.requires_grad
        return torch.relu(torch.nn.functional.conv1d(x, net.body[0].weight) / (1 + 1e-5) ** 0.5)

    assert record(sheet, by_hand).outcome == "correct"
    assert "2 × 2 × 2 is asked for" in record(sheet, lambda net, x: net(x).flatten(1)).message["en"]


SHUFFLE = """
def f(x):
    return np.random.permutation(len(x))

@condition(f, en="Each index once.")
def permutes(x, result):
    return sorted(x[result]) == sorted(x)
"""


def test_conditions_decide_and_leave_to_a_person_what_they_cannot(asked):
    sheet = asked(f"Function(Vector(), {VECTORS})", SHUFFLE)
    assert record(sheet, np.argsort).outcome == "correct"
    repeated = record(sheet, lambda x: [0, 1, 1])
    assert (repeated.outcome, repeated.hint["en"]) == ("wrong", "Each index once.")
    assert record(sheet, lambda x: [0, 1]).outcome == "wrong"
    assert record(sheet, lambda x: [1, 2, 3]).cause == "program:condition_failed"


def test_code_that_draws_at_random_is_marked_alike_every_time_and_leaves_the_generator_alone(asked):
    sheet = asked(f"Function(Vector(), {VECTORS})", SHUFFLE)
    code = "import random\ndef f(x): return np.random.rand(3) + random.random()"
    np.random.seed(0)
    first = in_a_notebook(sheet, code)
    assert np.random.rand() == np.random.RandomState(0).rand()
    assert first == in_a_notebook(sheet, code)
    assert len(set(map(str, json.loads(first["f"])[1]))) == 7


def test_slow_code_goes_to_a_person_even_if_it_catches_everything(asked):
    sheet = asked(f"Function(Vector(), seconds=0.1, {VECTORS})", "f = lambda x: x")

    def stubborn(x):
        try:
            time.sleep(5)
        except BaseException:
            return -x
        return x

    found = record(sheet, stubborn)
    assert found.cause == "program:slow" and "`time.sleep(5)`" in found.message["en"]
    assert mark_exercise(sheet, {"f": '["unfinished"]'})["f"].cause == "program:slow"


def test_the_time_follows_the_references_own(asked):
    busy = """
    import time
    def f(x):
        end = time.process_time() + 0.02
        while time.process_time() < end:
            pass
        return x
    """
    sheet = asked(f"Function(Vector(), {VECTORS})", busy)
    assert json.loads(sheet.calls(sheet.solved.parts["f"]))["seconds"] >= 6


def test_a_failure_gives_its_cause_then_the_smallest_input_then_the_students_line(asked):
    sheet = asked(
        "Function(Number(), some=lambda rng: dict(x=[1] * rng.randint(1, 4)))", "f = lambda x: len(x)"
    )

    def fifth(x):
        return np.take(x, 5)

    message = record(sheet, lambda x: fifth(x)).message["en"]
    shortest = min((case.arguments["x"] for case in sheet.target("f").cases.each), key=len)
    assert message.startswith("Your code raised IndexError")
    assert message.endswith(
        f"Input (group some): x = {shortest}. Your line, in fifth: `return np.take(x, 5)`."
    )


@pytest.mark.parametrize(
    ("kind", "solution", "above", "words"),
    [
        ("forbid=['sklean']", "f = lambda x: x", "", "misspelt or not installed"),
        ("forbid=['set']", "f = lambda x: x", "", "cannot be seen"),
        ("forbid=['sorted'], use=lambda f, x: sorted(f(x))", "f = lambda x: x", "", "the driver uses sorted"),
        ("use=lambda f, y: f(y)", "f = lambda x: x", "", "must take the answer, then the case's inputs: x"),
        (
            "use=lambda g, x: g(x) + f(x)",
            "f = lambda x: x",
            "from ..solutions.quiz import f",
            "sent to students",
        ),
        ("use=lambda f, x: f(x) or x", "def f(x):\n    x[0] += 0", "", "full marks as it is handed out"),
        ("starter='def g(x): ...'", "f = lambda x: x", "", "starter= must define f"),
        ("seconds=1", "class f: ...", "", "is a class"),
        ("seconds=0", "f = lambda x: x", "", "time for one call"),
        ("seconds=1", "f = lambda x: np.random.rand(3)", "", "needs a @condition"),
        ("seconds=1", "f = lambda x: np.arange(9000) / 7", "", "too large to send"),
    ],
)
def test_an_authors_error_is_refused_by_name(asked, kind, solution, above, words):
    with pytest.raises(AuthorError, match=words):
        asked(f"Function(Vector(), {kind}, {VECTORS})", solution, above)


CHAIN = f"""
import numpy as np
exercise = Exercise(en="A chain.")
exercise.ask("square", Function(Vector(), {VECTORS}), en="Square.")
exercise.ask("norm", Function(Number(), {VECTORS}), en="Norm.", follow_through=%s)
exercise.ask("again", Function(Vector(), {VECTORS}), en="Square, in another way.")
"""
SLIP = "def square(x): return 2 * x\n"
MENDED = "def square(x): return x * x\n"
NORM = "def norm(x): return square(x).sum() ** 0.5\n"


@pytest.fixture
def chain(tmp_path):
    def marked(code, second=None, share=1):
        sheet = Worksheet(written(tmp_path, CHAIN % share, MENDED + NORM + "def again(x): return x**2"), {})
        answers = in_a_notebook(sheet, SLIP + code)
        if second:
            answers |= {second_run(name): text for name, text in in_a_notebook(sheet, second + code).items()}
        return mark_exercise(sheet, answers)

    return marked


@pytest.mark.parametrize(
    "code",
    [
        NORM,
        "g = square\ndef helper(x): return g(x)\ndef norm(x): return helper(x).sum() ** 0.5",
        "def norm(x, g=square): return g(x).sum() ** 0.5",
        "g = np.vectorize(square)\ndef norm(x): return g(x).sum() ** 0.5",
        "class A:\n    @staticmethod\n    def g(x): return square(x)\nnorm = lambda x: A.g(x).sum() ** 0.5",
    ],
)
def test_a_function_that_calls_a_faulty_one_waits_for_a_second_run(chain, code):
    waiting = chain(code)["norm"]
    assert waiting.cause == "program:relies" and "It calls square" in waiting.message["en"]
    followed = chain(code, MENDED)["norm"]
    assert (followed.outcome, followed.credit, followed.follows) == ("follow_through", 1, ("square",))


def test_a_function_is_not_blank_for_calling_a_blank_one(chain):
    assert chain("def square(x): raise NotImplementedError\n" + NORM)["norm"].cause == "program:relies"


def test_a_fault_of_its_own_is_not_excused_and_the_second_run_is_never_quoted(chain):
    assert chain("def norm(x): return np.square(x).sum()")["norm"].outcome == "wrong"
    code = "def norm(x): return 12345 if square(3) == 9 else square(x).sum()"
    found = chain(code, MENDED)["norm"]
    assert found.outcome == "wrong" and "12345" not in str(found)
    telling = "def norm(x):\n    raise ValueError(square(111))"
    assert "12321" not in str(chain(telling, MENDED)["norm"])


def test_what_the_solution_cannot_take_or_does_all_by_itself_goes_to_a_person(chain):
    assert chain("def norm(x): return sum(square(list(x))) ** 0.5", MENDED)["norm"].cause == "program:relies"
    assert chain("def again(x): return square(x)", MENDED)["again"].cause == "program:relies"


@pytest.mark.parametrize(("share", "outcome"), [(0, "wrong"), (0.5, "follow_through")])
def test_the_parts_own_share_of_follow_through_holds(chain, share, outcome):
    found = chain(NORM, MENDED, share)["norm"]
    assert (found.outcome, found.credit) == (outcome, share)
