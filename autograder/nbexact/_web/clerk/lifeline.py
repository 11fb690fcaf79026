"""Child processes that end with their parent, even a killed one: it alone holds their input open."""

import select
import sys

#: As the command line does, since jsonschema spends a second on an optional grammar that no notebook needs.
_START = (
    "import importlib, sys; sys.modules['rfc3987_syntax'] = None; "
    "importlib.import_module(sys.argv[1]).main(*sys.argv[2:])"
)


def command(module: str, *arguments: str) -> list[str]:
    """It calls the module's `main`. Start it with a pipe as its input."""
    return [sys.executable, "-P", "-c", _START, module, *arguments]


def is_cut(seconds: float | None) -> bool:
    """Waits this long, or for ever, for the parent to end or to let go."""
    return bool(select.select([sys.stdin], [], [], seconds)[0])
