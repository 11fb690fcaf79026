"""Writes the cells of a notebook in Python. The module is a `code.StudentCode`."""

import base64
import inspect
import json
import re
import textwrap
import zlib
from collections.abc import Mapping, Sequence
from importlib import import_module
from textwrap import fill
from types import ModuleType
from typing import Any

from nbexact._answers import STUDENT_MODULES
from nbexact._answers.arguments import GIVEN
from nbexact._answers.reading import Reader
from nbexact._catalogue import say, section
from nbexact._student import helper, layout

#: The modules of this package that the set-up cell holds, in order.
_PACKED = ("identity", "typed", "runs", "showing", "copied_cells", "checking", "helper")


def words(language: str) -> dict[str, str]:
    """The part of the catalogue that `helper` uses."""
    names = ("notebook", "checking", "reading", "language", "programs", "plots")
    return {f"{name}.{key}": entry[language] for name in names for key, entry in section(name).items()}


def _heirs(reader: type[Reader]) -> list[type[Reader]]:
    return [each for child in reader.__subclasses__() for each in (child, *_heirs(child))]


def program(extension: str = "") -> str:
    """The reading of answers and the helper, as one module that imports nothing of ours."""
    import_module("nbexact._kinds")  # For their readers. Late, as a course without exercises needs no sympy.
    modules = [import_module(f"nbexact._answers.{name}") for name in STUDENT_MODULES]
    readers = [each for each in _heirs(Reader) if inspect.getmodule(each) not in modules]
    sources: list[Any] = [*modules, *readers, *(import_module(f"nbexact._student.{n}") for n in _PACKED)]
    imports = r"(?m)^from (nbexact\S*|__future__) import (\([^)]*\)|.*)$"
    joined = "\n".join([*map(inspect.getsource, sources), extension])
    return "from __future__ import annotations\n" + re.sub(imports, "", joined)


def setup(entries: Mapping[str, Any], language: str, extension: str = "") -> str:
    """`extension` is source code that follows ours, and may define its names anew."""
    arguments = json.dumps([words(language), entries])
    source = f"{program(extension)}\nhelper = Helper(notebook, *json.loads({arguments!r}))"
    packed = base64.b64encode(zlib.compress(source.encode(), 9)).decode()
    return (
        f"# @title {say('notebook.setup')[language]}\n"
        f"# {say('notebook.packed')[language]}\n"
        "import base64 as _base64, zlib as _zlib\n"
        '_nbexact = {"__name__": "builtins", "notebook": globals()}\n'
        f'{layout.UNPACK}"{packed}")), _nbexact)\n'
        '_nbexact = _nbexact["helper"]\n'
        "_nbexact.begin()"
    )


def identity(student: str | None, language: str) -> str:
    confirmed = f"\nCONFIRMED_ID = {student!r}" if student else ""
    comment = fill(say("notebook.identity")[language], 100, initial_indent="# ", subsequent_indent="# ")
    return f"{comment}\nSTUDENT_ID = {student!r}{confirmed}"


def data(exercise: str, names: Sequence[str], language: str) -> str:
    targets = f"{', '.join(names)} = " if names else ""
    return f'# {say("notebook.data")[language]}\n{targets}_nbexact.data("{exercise}")'


def prompt(exercise: str, part: str, language: str) -> str:
    return f'# {say("notebook.prompt")[language]}\n_nbexact.prompt("{exercise}", "{part}")'


def check(exercise: str, part: str) -> str:
    return f'_nbexact.check("{exercise}", "{part}")'


def blank_value(part: str) -> str:
    return f"{part} = ..."


def blank_plot(part: str) -> str:
    return f"import matplotlib.pyplot as plt\n\n{part}{layout.NEW_FIGURE}"


def blank_function(part: str, inputs: Sequence[str]) -> str:
    return f"def {part}({', '.join(inputs)}):\n    ..."


def assign(values: Mapping[str, object]) -> str:
    return "\n".join(f"{name} = {_literal(value)}" for name, value in values.items())


def _literal(value: object) -> str:
    """A data set takes no name of the student's for its library."""
    if isinstance(value, dict) and len(value) == 1 and (form := next(iter(value))) in helper.DATASETS:
        library, maker = helper.DATASETS[form]
        return f"__import__({library!r}).{maker}({value[form]!r})"
    return repr(value)


def solved_function(
    part: str, inputs: Sequence[str] | None, solution: ModuleType, arguments: Mapping[str, object]
) -> str:
    """In a scope of its own, as the other references bear the names of the notebook's answers."""
    from nbexact._kinds.function.excerpt import excerpt  # Late, as the grader itself loads no kind.

    body = f"{excerpt(solution, [part])}\n\n"
    if inputs is None:
        body += f"return {part}"
    else:
        given = ", ".join(
            f"{name}={name if name in inputs else _literal(value)}" for name, value in arguments.items()
        )
        body += f"_reference = {part}\nreturn lambda {', '.join(inputs)}: _reference({given})"
    return f"def _solution():\n{textwrap.indent(body, '    ')}\n\n\n{part} = _solution()"


def mended_function(part: str, solved: str) -> str:
    scope = {"__name__": GIVEN}
    return f"{part} = (lambda scope: exec({solved!r}, scope) or scope[{part!r}])({scope!r})"


def stand_in(variants: Mapping[str, Mapping[str, object]]) -> str:
    """Students copy the lines of data and check cells into their own, so those must still work."""

    def returned(parameters: Mapping[str, object]) -> str:
        listed = ", ".join(map(_literal, parameters.values()))
        return f"[{listed}]" if len(parameters) > 1 else listed or "None"

    values = ", ".join(f"{name!r}: lambda: {returned(each)}" for name, each in variants.items())
    return (
        "class _nbexact:\n"
        f"    data = lambda exercise: {{{values}}}[exercise]()\n"
        "    check = prompt = lambda exercise, part: None"
    )
