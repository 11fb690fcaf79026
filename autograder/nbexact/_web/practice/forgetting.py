"""Keeps a worker's memory flat.

Marking's caches are sized for a class that shares one pool. Here each student has new numbers, so they would
grow for hours with what nobody asks for again.
"""

import gc
import itertools
import sys
from collections.abc import Iterator
from typing import Any

#: The tasks between two looks, and the entries past which a cache is emptied.
EVERY, MOST = 100, 300
#: Caches up to this size soon stop growing by themselves.
SMALL = 1000

_tasks = itertools.count(1)


def settle() -> None:
    """What is loaded by now stays, so the collector need not go through it again."""
    gc.freeze()


def tidy() -> None:
    if next(_tasks) % EVERY:
        return
    for cache in _caches():
        state = cache.cache_info()
        if (state.maxsize or 0) > SMALL and state.currsize > MOST:
            cache.cache_clear()


def _caches() -> Iterator[Any]:
    """The functions and methods of this package that have an `lru_cache`."""
    modules = [module for name, module in list(sys.modules.items()) if name.startswith("nbexact.")]
    for module in modules:
        for member in list(vars(module).values()):
            functions = vars(member).values() if isinstance(member, type) else [member]
            yield from (each for each in functions if callable(each) and hasattr(each, "cache_clear"))
