"""The source of `capture`, for a Python kernel in which nothing of ours is installed."""

import inspect
import re
from functools import cache
from importlib import import_module

from nbexact._answers import CAPTURE_MODULES


@cache
def source() -> str:
    modules = (import_module(f"nbexact._answers.{name}") for name in CAPTURE_MODULES)
    return re.sub(r"(?m)^from nbexact.*$", "", "\n".join(map(inspect.getsource, modules)))
