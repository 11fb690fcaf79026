"""Read the numbers out of a set-up cell, without running any of it."""

import ast
import base64
import json
import re
import zlib
from collections.abc import Callable
from typing import Any

from nbexact._student.identity import FOLDED

#: By exercise: its variants, in order.
Numbers = dict[str, tuple[dict[str, Any], ...]]

_MAX_BYTES = 2**28
# A code formatter may have broken the line, or changed its quotes.
_PACKED = re.compile(
    r"""(?:_base64\.b64decode|\.digits\s*+<-\s*+match\(\s*+utf8ToInt)\(\s*+["']([A-Za-z0-9+/=]++)"""
)
_LAST_LINE = re.compile(rb"helper = Helper\(notebook, \*json\.loads\(('(?:[^'\\]++|\\['\\])*+')\)\)")


def is_packed(source: str) -> bool:
    return bool(_PACKED.search(source))


def unpack_numbers(source: str, max_bytes: int = _MAX_BYTES) -> Numbers:
    """Empty for any other cell, for a damaged one, and for one that unpacks to more than `max_bytes`."""
    return _unpack(source, max_bytes, _variants)


def unpack_texts(source: str) -> dict[str, list[dict[str, str]]]:
    """By exercise and variant: the Markdown that its cells show, by part and as `_statement`."""
    return _unpack(source, _MAX_BYTES, lambda entry: entry.get("texts", []))


def unpack_terms(source: str) -> dict[str, dict[str, tuple[str, ...]]]:
    """By exercise and part: what its prompt asked for by default."""
    return _unpack(source, _MAX_BYTES, _terms)


def _terms(entry: dict[str, Any]) -> dict[str, tuple[str, ...]]:
    return {part: tuple(own) for part, own in entry.get("terms", {}).items()}


def _unpack(source: str, max_bytes: int, take: Callable[[dict[str, Any]], Any]) -> dict[str, Any]:
    if not (packed := _PACKED.search(source)):
        return {}
    try:
        program = zlib.decompressobj().decompress(base64.b64decode(packed[1]), max_bytes)
        entries = _in_r(program) if program.startswith(b"[") else _in_python(program)
        return {exercise: take(entry) for exercise, entry in entries.items() if entry["pool"]}
    except (zlib.error, ValueError, SyntaxError, LookupError, TypeError, AttributeError, RecursionError):
        return {}


def _in_python(program: bytes) -> Any:
    call = _LAST_LINE.fullmatch(program.rstrip().rpartition(b"\n")[2])
    return json.loads(ast.literal_eval(call[1].decode()))[-1] if call else {}


def _in_r(program: bytes) -> Any:
    head, *lines = program.split(b"\n")
    entries = json.loads(head)[-1]
    for entry in entries.values():
        variants = [json.loads(line) for line in lines[entry["first"] :][: entry["size"]]]
        entry["pool"], entry["texts"] = ([variant[n] for variant in variants] for n in (0, 1))
    return entries


def _variants(entry: dict[str, Any]) -> tuple[dict[str, Any], ...]:
    names, rows = entry["names"], entry["pool"]
    if "seals" in entry:
        names, rows = (
            [*names, "_seal"],
            [[*row, seal] for row, seal in zip(rows, entry["seals"], strict=True)],
        )
    rule = {FOLDED: True} if entry.get("fold_ids") else {}
    return tuple(dict(zip(names, row, strict=True)) | rule for row in rows)
