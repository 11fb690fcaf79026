"""The source of `capture.R`, for an R kernel in which nothing of ours is installed."""

import json
from pathlib import Path

from nbexact._answers.capture import LIMITS


def source() -> str:
    limits = ", ".join(f"{name} = {limit}" for name, limit in LIMITS.items())
    constants = f"LIMITS <- list({limits})"
    return f"{constants}\n{Path(__file__).with_name('capture.R').read_text(encoding='utf-8')}"


def string(text: str) -> str:
    """As R code. R's escapes are JSON's, but for surrogate pairs."""
    return json.dumps(text, ensure_ascii=False)


def command(name: str, calls: str | None, path: Path) -> str:
    """Code that writes the captured variable to a file, as the student may have diverted all output."""
    arguments = f"{string(name)}, {'NULL' if calls is None else string(calls)}"
    code = f"{source()}\nwriteLines(capture({arguments}), {string(str(path))}, sep = '')"
    return f"base::eval(base::str2expression({string(code)}), base::new.env(parent = base::baseenv()))"
