"""Keeps a cell's text out of IPython's history and of `linecache`.

The module stands alone, because its source is also sent to kernels in which nothing of ours is installed.
"""

import linecache
from typing import Any


class _Secrecy:
    """IPython calls this as a transformer of syntax: after it has noted a cell's lines, before they run."""

    def __init__(self, shell: Any) -> None:
        self.hiding = False
        self._shell = shell
        self._known: set[str] = set()
        self._lines: dict[str, Any] = {}
        self._store, self._show = shell.history_manager.store_inputs, shell.showtraceback
        shell.history_manager.store_inputs, shell.showtraceback = self._store_inputs, self._showtraceback
        shell.ast_transformers.append(self)
        shell.events.register("post_run_cell", self._end)

    def begin(self) -> None:
        self.hiding, self._known = True, set(linecache.cache)

    def visit(self, tree: Any) -> Any:
        if self.hiding:
            for name in set(linecache.cache) - self._known:
                if self._shell.compile.format_code_name(name):
                    self._lines[name] = linecache.cache.pop(name)
        return tree

    def _store_inputs(self, number: int, source: str, raw: Any = None) -> None:
        """A hidden cell keeps its place, so that `In[n]` is still the nth cell."""
        if self.hiding:
            source = raw = "#"
        self._store(number, source, raw)

    def _showtraceback(self, *arguments: Any, **options: Any) -> None:
        """Markers read these lines in the formgrader. No traceback reaches a student's page."""
        linecache.cache.update(self._lines)
        try:
            self._show(*arguments, **options)
        finally:
            for name in self._lines:
                linecache.cache.pop(name, None)

    def _end(self, result: Any) -> None:
        if self.hiding and result:
            result.info.raw_cell = result.info.transformed_cell = ""
        self.hiding = False


def hide_next_cell(shell: Any) -> None:
    installed = [each for each in shell.ast_transformers if isinstance(each, _Secrecy)]
    (installed[0] if installed else _Secrecy(shell)).begin()
