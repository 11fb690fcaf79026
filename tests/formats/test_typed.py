"""The files of answers that were typed on the site stay readable."""

import shutil
from datetime import datetime
from pathlib import Path
from types import SimpleNamespace

from nbexact._book.typed_work import TypedIn
from nbexact._notebooks.nbgrader.attempt_files import kept_typed
from nbexact._notebooks.nbgrader.typed_files import collected

SAMPLES = Path(__file__).with_name("typed")
SLOPE, SHAPE = "hw/step-slope-answer", "hw/step-shape-answer"


def test_collected_answers_of_version_1(tmp_path):
    (folder := tmp_path / "attempts/hw/ada").mkdir(parents=True)
    shutil.copy(SAMPLES / "v1.json", folder / "typed.json")
    work = collected(SimpleNamespace(root=tmp_path), "hw", "ada").work
    assert work.finished == datetime(2026, 3, 2, 9, 31)
    assert work.at(datetime(2026, 3, 1, 12)).beside(None).answers == {SLOPE: "12"}
    assert work.states[-1].beside(datetime(2026, 3, 3)) == TypedIn({SLOPE: "12", SHAPE: ["a", "c"]}, (SLOPE,))


def test_an_attempts_answers_of_version_1(tmp_path):
    shutil.copy(SAMPLES / "v1-attempt.json", tmp_path / "typed.json")
    expected = TypedIn({SLOPE: "12", SHAPE: ["a", "c"]}, (SLOPE,), "after_finishing")
    assert kept_typed(tmp_path / "submitted") == expected
