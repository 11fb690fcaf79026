"""A language is one more set of catalogue entries, and needs no change to the code."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import nbexact

SCRIPT = r"""
import json, pathlib
from nbexact._catalogue import LANGUAGES
from nbexact._exercise.variant import Worksheet
from nbexact._pages.question import ShownExercise
from nbexact._notebooks.release.cells import exercise_cells, helper_entry, opening_cells
from worksheets import mark, written

solved = written(
    pathlib.Path.cwd(),
    '''
    exercise = Exercise(lambda rng: dict(x=[0.5, 2]), en="Halves", de="Hälften")
    exercise.ask("half", Number(abs=0.5), en="Half?", de="Die Hälfte?", points=1.5)
    exercise.ask("sign", Choice([dict(en="Yes", de="Ja"), ("No", "Non")]), en="Positive?")
    ''',
    '''
    def half(x):
        return x[0] / 2
    def sign():
        return "a"
    @mistake(half, en="Divide.", de="Teilen Sie.")
    def doubled(half):
        return 10 * half
    ''',
)
variant = {"x": [0.5, 2]}
exec(opening_cells({"quiz": helper_entry(solved, [variant])}, "de", None)[2]["source"], {})
records = mark(Worksheet(solved, variant), {"half": 2.5, "sign": "ja"})
cells = [cell["source"] for cell in exercise_cells(solved, None, "de", variant, filled=False)]
texts = [records["half"].hint, records["half"].answer, records["sign"].message]
data = ShownExercise(solved, variant, "de").data
print(json.dumps([LANGUAGES, cells, data, [text["de"] for text in texts]]))
"""
GERMAN = {
    "language": {"name": "Deutsch", "decimal": ",", "latex_decimal": "{,}", "latex_list": ";"},
    "notebook": {"points": "{points} Punkte", "point": "{points} Punkt"},
    "kinds": {"correct": "Richtig."},
}


def test_german_is_added_in_the_catalogue_alone(tmp_path):
    package = shutil.copytree(Path(nbexact.__file__).parent, tmp_path / "nbexact")
    for name, entries in GERMAN.items():
        path = package / "_catalogue" / f"{name}.toml"
        text = path.read_text("utf-8")
        for key, words in entries.items():
            text = text.replace(f"[{key}]\n", f"[{key}]\nde = '{words}'\n")
        path.write_text(text, "utf-8")
    shutil.copy(Path(__file__).parents[1] / "worksheets.py", tmp_path)
    done = subprocess.run([sys.executable, "-c", SCRIPT], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    ready, result = done.stdout.splitlines()
    languages, (statement, _, half, _, _, sign, *_), data, texts = json.loads(result)
    assert (set(languages), statement) == ({"en", "fr", "de"}, "Hälften")
    assert half.startswith("**1. (1,5 Punkte)** Die Hälfte?")
    assert data.endswith("= (0{,}5;2)")
    assert texts == ["Teilen Sie.", "2{,}5", "Richtig."]
    # What is not translated reads as English, with German numbers.
    assert ready == "✓ Set-up done."
    assert "within ±0,5" in half
    assert sign.startswith("**2. (1 Punkt)** Positive?")
    assert "`a`: Ja\n- `b`: No" in sign
