"""Which modules and files an author's code has used in this worker process, and in what state."""

import os
import site
import sys
import sysconfig
import time
from collections.abc import Iterable, Iterator
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any

from nbexact._digests import PACKAGE, source_digest

#: The grader only names this module, and so does without sympy.
TASKS = "nbexact._marking.tasks"
#: In place of a digest: the file was edited while it was in use.
UNSTEADY = "unsteady"
_LIBRARIES = [Path(folder) for folder in (*site.getsitepackages(), site.getusersitepackages())]
_ENGINE = [Path(sysconfig.get_path("stdlib")), Path(__file__).parents[1]]


def watched(task: str, root: Path, *arguments: object) -> tuple[Any, dict[str, str]]:
    """The result of a function of `TASKS`, and the digest of each source that it or an earlier one used."""
    function = getattr(import_module(TASKS), task)
    watch = _watch(root)
    return function(root, *arguments), watch.sources()


def source_names(root: Path, files: Iterable[str]) -> Iterator[str]:
    """As `source_digest` takes them. Python's own files and ours are left out."""
    for path in map(Path, files):
        if library := next((folder for folder in _LIBRARIES if path.is_relative_to(folder)), None):
            yield PACKAGE + path.relative_to(library).parts[0].partition(".")[0]
        elif not any(map(path.is_relative_to, _ENGINE)) and path.suffix != ".pyc" and path.is_file():
            yield str(path.relative_to(root) if path.is_relative_to(root) else path)


def module_files(names: Iterable[str]) -> set[str]:
    found = (getattr(sys.modules.get(name), "__dict__", {}).get("__file__") for name in names)
    return {file for file in found if isinstance(file, str)}


class _Watch:
    def __init__(self, root: Path) -> None:
        self._root, self._began = root, time.time_ns()
        self._modules = set(sys.modules)
        #: The libraries that marking itself needs go with our version.
        self._ours = {n for n in source_names(root, module_files(self._modules)) if n.startswith(PACKAGE)}
        self._opened: set[str] = set()
        self._sources: dict[str, str] = {}
        sys.addaudithook(self._hear)

    def _hear(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open" and isinstance(arguments[0], str | Path) and not arguments[2] & os.O_ACCMODE:
            path = os.path.abspath(arguments[0])  # noqa: PTH100 (links stay as the author named them)
            if path.startswith(f"{self._root}{os.sep}"):
                self._opened.add(path)

    def sources(self) -> dict[str, str]:
        imported = sys.modules.keys() - self._modules
        self._modules |= imported
        files = self._opened | module_files(imported)
        for name in set(source_names(self._root, files)) - self._ours - self._sources.keys():
            edited = not name.startswith(PACKAGE) and (self._root / name).stat().st_ctime_ns > self._began
            self._sources[name] = UNSTEADY if edited else source_digest(self._root, name)
        self._opened.clear()
        return self._sources


_watch = cache(_Watch)
