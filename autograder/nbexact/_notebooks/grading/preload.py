"""Choose the modules to import once, before the runner forks."""

import glob
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

from nbexact._exercise.datasets import FRAME, is_dataset
from nbexact._notebooks.submission.files import STAND_IN, list_files

if TYPE_CHECKING:
    from nbexact._notebooks.grading.assignment import Assignment

#: Students' notebooks may bring in these alone, as a preloaded module runs unconfined.
_SCIENTIFIC = {
    *("numpy", "sympy", "pandas", "matplotlib", "matplotlib.pyplot"),
    *("scipy", "scipy.linalg", "scipy.optimize", "scipy.special", "scipy.stats"),
    *("sklearn", "sklearn.linear_model", "sklearn.metrics", "sklearn.preprocessing", "sklearn.svm"),
    *("seaborn", "torch"),
}
_SAMPLE = 40
_IMPORT = re.compile(
    r'(?:^|"|\\n|; )(?:from ([\w.]+) import|import ([\w.]+(?: as \w+)?(?:, ?[\w.]+(?: as \w+)?)*))', re.M
)


def modules_to_preload(assignment: "Assignment", sample: Iterable[str]) -> tuple[str, ...]:
    """What the assignment imports, and the scientific libraries that several of these students do."""
    local = {file.parts[0].removesuffix(".py") for file in assignment.source_files}
    texts = [slot.master for template in assignment.templates for slot in template.slots]
    texts += [
        _head(path) for file, path in assignment.source_files.items() if file.suffix in (".py", ".ipynb")
    ]
    modules = set(_imports("\n".join(texts)))
    given = [v for pools in assignment.pools.values() for p in pools.values() for v in p.given(0).values()]
    modules |= {"pandas" if FRAME in value else "numpy" for value in given if is_dataset(value)}
    counts: Counter[str] = Counter()
    for student in list(sample)[:_SAMPLE]:
        with suppress(OSError):
            files = list_files(assignment.course.submitted(assignment.name, student), ()).files
            counts.update(
                {m for file, path in files.items() if file.suffix == ".ipynb" for m in _imports(_head(path))}
            )
    modules |= {module for module in _SCIENTIFIC if counts[module] > 1}
    return tuple(sorted(module for module in modules if module.split(".")[0] not in local))


def likely_modules(assignment: str) -> tuple[str, ...]:
    """A guess from nbgrader's default layout, for when the course's configuration is not yet read."""
    modules: set[str] = set()
    with suppress(OSError):
        for student in islice(Path("submitted").iterdir(), 3):
            files = list_files(student / assignment, ()).files
            modules.update(*(_imports(_head(path)) for path in files.values() if path.suffix == ".ipynb"))
    return tuple(sorted(modules & _SCIENTIFIC))


def may_have_notebooks(assignment: str) -> bool:
    """Also a guess. It is false if all the work that is there was typed on the site."""
    folders = Path("submitted").glob(f"*/{glob.escape(assignment)}")
    return not Path("source").is_dir() or not all((each / STAND_IN).exists() for each in folders)


def _head(path: Path) -> str:
    with path.open(encoding="utf-8", errors="replace") as file:
        return file.read(2_000_000)


def _imports(text: str) -> Iterator[str]:
    """In Python source, or in a notebook's JSON."""
    lines = (line for line in text.splitlines() if "import" in line)
    for package, modules in _IMPORT.findall("\n".join(lines)):
        yield from (name.split()[0] for name in (package or modules).split(",") if not name.startswith("."))
