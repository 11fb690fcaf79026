"""Checks a part's `forbid=` before its release, since a name that cannot be watched would forbid nothing."""

import builtins
import inspect
import pkgutil
import re
from collections.abc import Sequence


def check_forbidden(names: Sequence[str], driver: str) -> None:
    """`driver` is the source of the part's driver, whose calls count as the student's."""
    for name in names:
        try:
            built_in = hasattr(builtins, name.partition(".")[0])
            thing = pkgutil.resolve_name(f"builtins:{name}" if built_in else name)
        except (ImportError, AttributeError, ValueError):
            raise ValueError(
                f"forbid= names {name}, which is misspelt or not installed. Give a package or a function in "
                'full, as in "sklearn" or "numpy.linalg.lstsq".'
            ) from None
        in_c = inspect.isclass(thing) and not any(map(inspect.isfunction, vars(thing).values()))
        if in_c or not (callable(thing) or inspect.ismodule(thing)):
            raise ValueError(f"forbid= names {name}, whose use cannot be seen: name a package or a function.")
        if re.search(rf"\b{re.escape(name.rpartition('.')[2])}\b", driver):
            raise ValueError(f"the driver uses {name}, which forbid= names: do that work in a @condition.")
