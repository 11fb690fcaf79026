"""What `nbexact check` finds beyond a wrong reference."""

import pytest
from worksheets import written

from nbexact._notebooks.release.expand import check


def remarks(root, kind, solution, draw="dict(k=rng.randint(2, 999))"):
    exercise = f"""
    import numpy as np, pandas as pd
    exercise = Exercise(lambda rng: {draw}, en="?")
    exercise.ask("part", {kind}, en="?")
    """
    written(root, exercise, solution)
    return "\n".join(check(root, "quiz", 16, "en")[1])


@pytest.mark.parametrize(
    ("kind", "alike", "varied"),
    [
        ("Vector(up_to='scale')", "[k, 2 * k]", "[k, 2]"),
        ("Basis()", "[[k, 1, 0], [0, k, 0]]", "[[k, 1, 0], [0, 1, k]]"),
        ("Number(abs=2)", "50 + k / 1000", "50 + k"),
        ("Table(rel=0.1)", "dict(a=1, b=20 + k / 1000)", "dict(a=1, b=k)"),
        ("Formula('x')", "f'{k}*x < {k}'", "f'x < {k}'"),
    ],
)
def test_an_answer_that_suits_every_variant_is_remarked_on_however_it_is_written(
    tmp_path, kind, alike, varied
):
    for folder in ("alike", "varied"):
        (tmp_path / folder).mkdir()
    assert "part hardly varies: 16 of 16" in remarks(tmp_path / "alike", kind, f"def part(k): return {alike}")
    (only,) = remarks(tmp_path / "varied", kind, f"def part(k): return {varied}").splitlines()
    assert only.startswith("Answers that ignore the data earn about 0.")


def test_large_samples_of_one_population_have_one_mean(tmp_path):
    draw = "dict(data=pd.DataFrame(dict(x=[round(rng.gauss(50, 2), 1) for _ in range(400)])))"
    assert "hardly varies" in remarks(
        tmp_path, "Number(rel=0.01)", "def part(data): return data.x.mean()", draw
    )


@pytest.mark.parametrize(
    ("more", "remark"),
    [
        (
            "@explain('r')\ndef ratio(k): return k.size",
            "The worked solution fails: solutions/quiz.py, line 4",
        ),
        (
            "def figure(ax, k): ax.plott(k)",
            "The figure fails on the right answers: solutions/quiz.py, line 3",
        ),
        (
            "def figure(ax, part): ax.plot(float(part))",
            "The figure fails when every answer is None: solutions/",
        ),
    ],
)
def test_feedback_that_could_not_be_made_is_remarked_on_once(tmp_path, more, remark):
    said = remarks(tmp_path, "Number()", f"def part(k): return k\n{more}")
    assert said.startswith(remark) and said.count(" fails") == 1, said
