"""Writes the cells of a notebook in R. The module is a `code.StudentCode`."""

import base64
import inspect
import json
import re
import zlib
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from textwrap import fill
from types import ModuleType
from typing import Any

from nbexact._answers import r_capture
from nbexact._answers.r_capture import string
from nbexact._catalogue import say, section, wording
from nbexact._errors import AuthorError
from nbexact._student import helper, layout

_PACKED = ("identity", "runs", "reading", "copied_cells", "checking", "helper")
_RESERVED = re.compile(
    r"_.*|repeat|function|next|TRUE|FALSE|NULL|Inf|NaN|NA(_(integer|real|complex|character)_)?"
)


def words(language: str) -> dict[str, str]:
    """The part of the catalogue that the R sources use."""
    names = ("notebook", "checking", "reading", "language", "programs", "r")
    keys = (f"{name}.{key}" for name in names for key in section(name))
    return {key: wording(key)[language] for key in keys if key.count(".") == 1}


def program() -> str:
    sources = (Path(__file__).with_name(f"{name}.R").read_text("utf-8") for name in _PACKED)
    return "\n".join([r_capture.source(), *sources])


def setup(entries: Mapping[str, Any], language: str) -> str:
    if faults := [f"exercise {name}: {fault}" for name, entry in entries.items() for fault in _faults(entry)]:
        raise AuthorError("\n".join(faults))
    known, exercises, variants = words(language), {}, list[object]()
    for name, entry in entries.items():
        exercises[name] = {key: value for key, value in entry.items() if key not in ("pool", "texts")}
        exercises[name] |= {"first": len(variants), "size": len(entry["pool"])}
        for row, texts in zip(entry["pool"], entry.get("texts") or [{}] * len(entry["pool"]), strict=True):
            variants.append([row, texts, _shown(dict(zip(entry["names"], row, strict=True)), entry, known)])
    # Each variant has a line of JSON to itself, so that R parses only the student's own.
    lines = [
        json.dumps(x, ensure_ascii=False, separators=(",", ":")) for x in [[known, exercises], *variants]
    ]
    packed = zlib.compress("\n".join([*lines, program()]).encode(), 9)
    return f"""# {say("notebook.setup")[language]}
# {say("notebook.packed")[language]}
.nbexact <- base::local(envir = base::new.env(parent = base::baseenv()), {{
  {layout.UNPACK_R}"{base64.b64encode(packed).decode()}"), c(65:90, 97:122, 48:57, 43, 47), 1)
  .words <- colSums(matrix(.digits - 1, 4) * 64^(3:0))
  .bytes <- as.raw(rbind(.words %/% 65536, .words %/% 256 %% 256, .words %% 256)[1:{len(packed)}])
  .lines <- strsplit(rawToChar(memDecompress(.bytes, "gzip")), "\\n", fixed = TRUE, useBytes = TRUE)[[1]]
  Encoding(.lines) <- "UTF-8"
  eval(str2expression(.lines[-(1:{len(lines)})]))
  begin(.lines[1:{len(lines)}])
}})"""


def _faults(entry: Mapping[str, Any]) -> Iterator[str]:
    for name in filter(_RESERVED.fullmatch, [*entry["names"], *entry["readers"]]):
        yield f"{name} cannot be a variable in R: rename it."
    for index, name in enumerate(entry["names"]):
        if any(_too_long(row[index]) for row in entry["pool"]):
            yield f"{name} holds a whole number above 2^53, which R would round: use smaller ones."


def _too_long(value: Any) -> bool:
    if isinstance(value, list | dict):
        return any(map(_too_long, value.values() if isinstance(value, dict) else value))
    return type(value) is int and abs(value) > 2**53


def _shown(parameters: Mapping[str, Any], entry: Mapping[str, Any], known: dict[str, str]) -> list[str]:
    """What a data cell displays, in Markdown and as plain text, so that R need not typeset anything."""
    listed = {name: value for name, value in parameters.items() if not isinstance(value, dict)}
    maths = helper.parameters_latex(listed, entry["symbols"], known)
    lines = (f"- `{name}`: ${latex}$" for name, latex in zip(listed, maths, strict=True))
    return ["\n".join(lines), assign(listed)]


def identity(student: str | None, language: str) -> str:
    written = f"{string(student)}\nCONFIRMED_ID <- {string(student)}" if student else "NULL"
    comment = fill(say("notebook.identity")[language], 100, initial_indent="# ", subsequent_indent="# ")
    return f"{comment}\nSTUDENT_ID <- {written}"


def data(exercise: str, names: Sequence[str], language: str) -> str:
    return f'# {say("notebook.data")[language]}\n.nbexact$data("{exercise}")'


def prompt(exercise: str, part: str, language: str) -> str:
    return f'# {say("notebook.prompt")[language]}\n.nbexact$prompt("{exercise}", "{part}")'


def check(exercise: str, part: str) -> str:
    return f'.nbexact$check("{exercise}", "{part}")'


def blank_value(part: str) -> str:
    return f"{part} <- NA"


def blank_function(part: str, inputs: Sequence[str]) -> str:
    return f"{part} <- function({', '.join(map(_name, inputs))}) {{\n  NA\n}}"


def _name(name: str) -> str:
    return f"`{name}`" if _RESERVED.fullmatch(name) else name


def literal(value: object) -> str:
    """As `rebuild` in capture.R has it: like entries make a vector, and like rows a matrix."""
    match value:
        case None | bool():
            return {None: "NA", True: "TRUE", False: "FALSE"}[value]
        case str():
            return string(value)
        case {"data_array": list(entries)}:
            return literal(entries)
        case {"data_frame": dict(columns)}:
            each = (f"{string(key)} = c({', '.join(map(literal, cells))})" for key, cells in columns.items())
            return f"list2DF(list({', '.join(each)}))"
        case dict() if _has_levels(value):
            return _long_table(value)
        case dict() if value and all(map(_has_levels, value.values())):
            return _long_table({(*k, name): x for name, each in value.items() for k, x in each.items()})
        case dict():
            return (
                f"list({', '.join(f'{string(str(key))} = {literal(item)}' for key, item in value.items())})"
            )
    if not isinstance(value, list | tuple):
        return repr(value)
    if not value:
        return "numeric(0)"
    first, *others = set(map(_sort, value))
    joint = "list" if others or not first else "rbind" if len(first) > 1 else "c"
    return f"{joint}({', '.join(map(literal, value))})"


def _has_levels(value: object) -> bool:
    return isinstance(value, dict) and bool(value) and all(isinstance(key, tuple) for key in value)


def _long_table(cells: Mapping[tuple[object, ...], object]) -> str:
    """R's names have one level, so each level of the labels becomes a column."""
    columns = {f"label_{n}": level for n, level in enumerate(zip(*cells, strict=True), 1)}
    return literal({"data_frame": columns | {"value": cells.values()}})


def _sort(value: object) -> tuple[object, ...]:
    """What the entries of a vector, or the rows of a matrix, have in common. Empty for anything else."""
    if isinstance(value, list | tuple):
        sorts = set(map(_sort, value))
        return (*sorts, len(value)) if len(sorts) == 1 and len(*sorts) == 1 else ()
    return {int: (float,), float: (float,), str: (str,), bool: (bool,)}.get(type(value), ())


def assign(values: Mapping[str, object]) -> str:
    return "\n".join(f"{name} <- {literal(value)}" for name, value in values.items())


def solved_function(
    part: str, inputs: Sequence[str] | None, solution: ModuleType, arguments: Mapping[str, object]
) -> str:
    """A reference cannot be translated. The author may give the same function in R."""
    written = getattr(solution, "IN_R", {}).get(part)
    return inspect.cleandoc(written) if written else _untranslated() + blank_function(part, inputs or ())


def mended_function(part: str, solved: str) -> str:
    if solved.startswith(_untranslated()):
        return ""
    return f"{part} <- base::local({{\n{solved}\n{part}\n}})"


def _untranslated() -> str:
    return "".join(f"# {line}\n" for line in say("r.python_reference").values())


def stand_in(variants: Mapping[str, Mapping[str, object]]) -> str:
    """Students copy the lines of data and check cells into their own, so those must still work."""
    cases = ", ".join(f"{string(name)} = {literal(dict(each))}" for name, each in variants.items())
    return (
        ".nbexact <- list(\n"
        f"  data = function(exercise) invisible(list2env(switch(exercise, {cases}), globalenv())),\n"
        "  check = function(exercise, part) invisible(), prompt = function(exercise, part) invisible()\n"
        ")"
    )
