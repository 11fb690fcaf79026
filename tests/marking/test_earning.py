"""Follow-through is automatic for work on the student's own data, and earns nothing when it is trivial."""

import numpy as np
import pytest
from worksheets import bundled, carried_on, mark, pool

from nbexact._exercise.loader import load
from nbexact._exercise.variant import Worksheet

LINE = {"xs": [1, 2, 4], "ys": [3, 4, 9]}


def records(name, parameters, answers):
    own = Worksheet(bundled(name), pool(name)[0][0] | parameters)
    return mark(own, answers(own) if callable(answers) else answers, [s for _, s in pool(name, 40)[1:]])


def found(name, parameters, answers):
    marked = records(name, parameters, answers).values()
    return [record.cause or record.outcome for record in marked if record.outcome != "missing"]


@pytest.mark.parametrize(
    ("slips", "later"),
    [
        ({"gram": [[21, 7], [7, 4]], "rhs": [47, -16]}, "follow_through"),
        ({"gram": [[30, 5], [5, 2]]}, "follow_through"),
        ({"gram": [[30, 5], [5, 2]], "rhs": [11, 23]}, "unearned"),
    ],
    ids=["recognised slips", "another part is right", "made up"],
)
def test_follow_through_is_automatic_only_in_touch_with_the_data(slips, later):
    assert found("normal_equations", LINE, lambda own: carried_on(own, slips))[2:] == [later] * 3


@pytest.mark.parametrize(
    ("name", "answers"),
    [
        ("normal_equations", {"gram": [[1, 0], [0, 1]], "rhs": [1, 1], "slope": 1, "intercept": 1}),
        ("normal_equations", {"gram": [[1, 0], [0, 1]], "rhs": [47, 16], "slope": 47, "intercept": 16}),
        ("stable_least_squares", {"eigenvalues": [3, 3], "gram_kappa": 1, "digits_left": 16}),
        ("support_vectors", {"w": [17, 5], "new_w": [17, 5]}),
    ],
)
def test_a_step_that_the_wrong_answer_made_trivial_earns_nothing(name, answers):
    data = {"points": [[3, 2], [1, 0]], "labels": [1, -1], "new_point": [5, 4], "new_label": 1}
    marked = records(name, LINE if "gram" in answers else data if "w" in answers else {}, answers)
    assert {marked[part].outcome for part in answers if part != "rhs"} == {"wrong"}
    assert any("left nothing to work out" in record.message["en"] for record in marked.values())


def test_a_right_answer_that_many_variants_share_shows_nothing():
    def answers(own):
        return {"ridge_w": [17, 5], "budget": 314, "multiplier": own.answer("multiplier")}

    assert found("ridge_kkt", {"lam": 2}, answers) == ["wrong", "unearned", "correct"]


def test_a_slip_is_carried_past_blank_parts():
    # From this matrix and the right-hand side (47, 16), the line is (76 x + 7) / 35.
    answers = {"gram": [[21, 7], [7, 4]], "rhs": [47, 16]}
    answers["residuals"] = [y - (76 * x + 7) / 35 for x, y in zip(*LINE.values(), strict=True)]
    marked = records("normal_equations", LINE, answers)
    assert (marked["slope"].outcome, marked["slope"].follows) == ("missing", ())
    assert (marked["residuals"].outcome, marked["residuals"].follows) == ("follow_through", ("gram",))


def test_a_repeated_mistake_repeats_its_hint_and_a_function_is_judged_on_its_own():
    def uncorrected(theta, gradients, alpha):
        m = s = 0
        for g in gradients:
            m, s = 0.9 * m + 0.1 * g, 0.999 * s + 0.001 * g**2
            theta = theta - alpha * m / (s**0.5 + 1e-8)
        return theta

    data = {"origin": [1, 2], "learning_rate": 0.1, "g_1": [3, -4], "g_2": [1, 5]}
    steps = np.array([data["g_1"], data["g_2"]])
    by_hand = {f"adam_{k}": uncorrected(np.array([1, 2]), steps[:k], 0.1) for k in (1, 2)}
    marked = records("adam", data, by_hand | {"run_adam": uncorrected})
    first, second, code = (marked[name] for name in ("adam_1", "adam_2", "run_adam"))
    assert [r.outcome for r in (first, second, code)] == ["mistake", "follow_through", "mistake"]
    assert "bias correction" in first.hint["en"] and first.hint == second.hint == code.hint
    assert code.credit == records("adam", data, {"run_adam": uncorrected})["run_adam"].credit < 1


def test_a_step_on_the_students_own_data_vouches_for_itself_and_not_for_those_before_it():
    # The made-up system gives the line 30 x + 5, and only the residuals need the data.
    answers = {"gram": [[2, 0], [0, 2]], "rhs": [60, 10], "slope": 30, "intercept": 5}
    answers["residuals"] = [y - 30 * x - 5 for x, y in zip(*LINE.values(), strict=True)]
    assert found("normal_equations", LINE, answers)[2:4] == ["unearned", "unearned"]
    alone = {name: answers[name] for name in ("slope", "intercept", "residuals")}
    assert found("normal_equations", LINE, alone) == ["wrong", "wrong", "follow_through"]


@pytest.mark.parametrize(("slope", "outcome"), [(2.35, "follow_through"), (2.2, "wrong")])
def test_a_slip_may_be_written_rounded_and_carried_on_unrounded(slope, outcome):
    # With 20.449 for 21, the slope is 29 / 12.347 = 2.349; with the 20.4 that is written, 2.377.
    answers = {"gram": [[20.4, 7], [7, 3]], "rhs": [47, 16], "slope": slope}
    assert found("normal_equations", LINE, answers)[2] == outcome


def test_a_misread_number_is_a_slip():
    data = {"plus": [3, 2], "minus": [2, -2], "offset": 2, "query": [3, -2]}
    # With (2, -3) for the second point, both squared lengths are 13 and the dot product is 0.
    answers = {"kernel": [[225, 4], [4, 225]], "dual": "2*a - 221*a^2", "best_a": "1/221"}
    assert found("kernel_trick", data, answers) == ["wrong", "follow_through", "follow_through"]


def test_a_wrong_sign_is_explained_even_among_few_variants():
    own = Worksheet(bundled("normal_equations"), pool("normal_equations")[0][0] | LINE)
    answers = carried_on(own, {"gram": [[-21, -7], [-7, -3]], "rhs": [11, 23]})
    assert mark(own, answers, [])["slope"].outcome == "follow_through"


@pytest.mark.parametrize(("slope", "moved", "outcome"), [(0, 41, "wrong"), (264, 38.36, "follow_through")])
def test_a_datum_that_is_copied_past_a_zero_is_no_work(tmp_path, slope, moved, outcome):
    (tmp_path / "exercises").mkdir()
    (tmp_path / "exercises/step.py").write_text(
        "from nbexact import Exercise, Number\n"
        "exercise = Exercise(lambda rng: dict(start=rng.randint(11, 99)), en='Descend.')\n"
        "exercise.ask('slope', Number(exact=True), en='The slope?')\n"
        "exercise.ask('moved', Number(), en='And after a step?')\n"
    )
    (tmp_path / "solutions").mkdir()
    (tmp_path / "solutions/step.py").write_text(
        "def slope(start): return 6 * start\ndef moved(start, slope): return start - slope / 100\n"
    )
    own, *others = (Worksheet(load(tmp_path, "step"), {"start": start}) for start in range(41, 81))
    assert mark(own, {"slope": slope, "moved": moved}, others)["moved"].outcome == outcome
