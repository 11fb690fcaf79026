"""A simulated student, who fills in a released notebook with the faults that a real class has."""

import random
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from nbexact._answers.capture import capture
from nbexact._errors import AuthorError
from nbexact._exercise.variant import Worksheet
from nbexact._kinds.verdict import NotRead
from nbexact._student import layout, python

#: How the stronger students answer some parts.
_COMPUTED = {
    "gram": "import numpy as np\n\nX = np.column_stack([xs, np.ones(len(xs))])\ngram = X.T @ X",
    "slope": "import numpy as np\n\nslope = np.polyfit(xs, ys, 1)[0]",
    "rate": "from fractions import Fraction\n\nrate = Fraction(high - low) / Fraction(high + low)",
}


def simulated_answers(sheet: Worksheet, rng: random.Random, skill: float) -> dict[str, str]:
    """Each answered value part's code. A skill of 1 gets everything right; slips are carried on correctly."""
    code, own = {}, dict[str, Any]()
    for name, part in sheet.solved.value_parts.items():
        kind, target = sheet.kind(name), sheet.target(name)
        fault = (
            rng.choices(["mistake", "slip", "blank", "comma"], [6, 2, 1, 1])[0]
            if rng.random() > skill
            else ""
        )
        rule = rng.choice(part.mistakes) if fault == "mistake" and part.mistakes else part.reference
        value = None
        with suppress(AuthorError):
            value = next(iter(sheet.values(part, rule, own)), None)
        if value is None or fault == "blank":
            continue
        written = _slipped(kind.written(value), rng) if fault == "slip" else kind.written(value)
        if fault == "comma" and isinstance(written, float):
            code[name] = f"{name} = {written:.3f}".replace(".", ",")
        elif name in _COMPUTED and value == target and not fault and rng.random() < 0.5:
            code[name] = _COMPUTED[name]
        else:
            code[name] = python.assign({name: written})
            with suppress(NotRead):
                own[name] = kind.read(capture({name: written}, name), target) if fault == "slip" else value
    return code


def _slipped(written: Any, rng: random.Random) -> Any:
    if isinstance(written, list) and written:
        return [_slipped(written[0], rng), *written[1:]]
    if isinstance(written, int):
        return written + rng.choice([-2, -1, 1, 2]) * max(1, abs(written) // 10)
    return round(written * rng.uniform(0.8, 0.95), 3) if isinstance(written, float) else written


def fill_in(notebook: dict[str, Any], answers: Mapping[str, Mapping[str, str]]) -> None:
    """`answers` holds code by exercise and part."""
    code = {
        layout.answer_id(exercise, part): text
        for exercise in answers
        for part, text in answers[exercise].items()
    }
    for cell in notebook["cells"]:
        cell["source"] = code.get(cell["metadata"].get("nbgrader", {}).get("grade_id"), cell["source"])
