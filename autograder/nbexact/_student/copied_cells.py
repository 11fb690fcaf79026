"""Find the copied and split cells at which nbgrader's Validate stops before it runs anything.

Copied into the set-up cell: standard library of Python 3.9 only.
"""

from __future__ import annotations

import json
import os
from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path
from typing import Any

LARGEST_NOTEBOOK = 50 * 2**20


def spare_cells(namespace: Mapping[str, Any], folder: Path, released_as: str) -> list[dict[str, Any]]:
    """For each, in the notebook as it was last saved: the key of the advice, and that advice's fields."""
    session = namespace.get("__vsc_ipynb_file__") or os.environ.get("JPY_SESSION_NAME", "")
    for name in (Path(session).name, released_as):
        try:
            saved = (folder / name).stat()
            if name.endswith(".ipynb") and saved.st_size <= LARGEST_NOTEBOOK:
                return _spare_in(folder / name, (saved.st_mtime_ns, saved.st_size))
        except (OSError, ValueError, LookupError, TypeError, AttributeError):
            continue  # In Colab there is no file, and no Validate either.
    return []


@lru_cache(maxsize=1)
def _spare_in(path: Path, version: object) -> list[dict[str, Any]]:
    copies: dict[str, list[tuple[bool, int, str]]] = {}
    for position, cell in enumerate(json.loads(path.read_bytes())["cells"], 1):
        nbgrader, source = cell["metadata"].get("nbgrader", {}), "".join(cell["source"]).strip()
        if any(map(nbgrader.get, ("grade", "solution", "locked"))):
            # JupyterLab lets a pasted copy be deleted, but neither the original nor its split pieces.
            deletable = cell["metadata"].get("deletable") is not False
            start = source.partition("\n")[0][:50]
            copies.setdefault(nbgrader["grade_id"], []).append((deletable, position, start))
    found = []
    for alike in copies.values():
        (_, kept, kept_start), *spare = sorted(alike)
        for deletable, position, start in spare:
            key = "checking.copied_cell" if deletable else "checking.split_cell"
            found.append(
                {"key": key, "position": position, "start": start, "kept": kept, "kept_start": kept_start}
            )
    return sorted(found, key=lambda cell: cell["position"])
