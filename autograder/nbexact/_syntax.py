"""Parse Python in any thread. Before 3.11.8, two that do so at once can raise `SystemError` (gh-106905)."""

import ast
import threading

_one_at_a_time = threading.Lock()


def parse(source: str) -> ast.Module:
    with _one_at_a_time:
        return ast.parse(source)
