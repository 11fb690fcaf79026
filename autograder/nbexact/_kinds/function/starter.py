"""The code that an answer cell starts with, where a driver leaves the reference to say what is asked for."""

import inspect
import re
from typing import Any

from nbexact._answers.inspecting import is_torch_module


def skeleton(name: str, reference: Any, driver: str) -> str:
    """A class shows only the methods that the driver calls, as the others are the solution's own."""
    if not inspect.isclass(reference):
        return f"def {name}{_signature(reference)}:\n    ..."
    is_network = any(map(is_torch_module, reference.__mro__))
    implied = ("__init__", "__call__", "forward") if is_network else ("__init__", "__call__")
    methods = [
        f"    def {key}{_signature(method)}:\n        ..."
        for key, method in vars(reference).items()
        if inspect.isfunction(method) and (key in implied or re.search(rf"\.{key}\b", driver))
    ]
    heading = f"import torch\n\n\nclass {name}(torch.nn.Module)" if is_network else f"class {name}"
    return f"{heading}:\n" + ("\n\n".join(methods) or "    ...")


def _signature(function: Any) -> str:
    """Without annotations, or any default that is more than a literal."""

    def plain(parameter: inspect.Parameter) -> inspect.Parameter:
        is_literal = parameter.default is parameter.empty or type(parameter.default) in (
            int,
            float,
            str,
            bool,
        )
        return parameter.replace(
            annotation=parameter.empty, default=parameter.default if is_literal else None
        )

    return str(inspect.Signature(list(map(plain, inspect.signature(function).parameters.values()))))
