"""The image files that a notebook names by path, embedded in its page."""

import base64
import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

import puremagic

from nbexact._pages.disclosure import MAX_IMAGE, ShownCell
from nbexact._pages.markup import FILE, MAX_EMBEDDED, images_in

_TYPES = ("image/png", "image/jpeg", "image/gif", "image/webp")
#: Further files are not looked for.
MAX_FILES = 500


def with_pictures(cells: Sequence[ShownCell], own: Path, released: Path, within: str = "") -> list[ShownCell]:
    """Files come from the submission `own`, whose notebook is in its subfolder `within`, or from the release.

    Each use of an image counts against one limit for the page.
    """
    room = MAX_EMBEDDED

    @cache
    def found(path: str, locked: bool) -> str:
        if found.cache_info().currsize >= MAX_FILES:
            return ""
        places = [(own, f"{within or '.'}/{path}"), (released, path)]
        return next(filter(None, (_embedded(*place) for place in places[:: -1 if locked else 1])), "")

    def images(cell: ShownCell) -> Mapping[str, str]:
        nonlocal room
        locked, chosen, refused = bool(cell.grade_id) and not cell.answer, {}, set()
        for key in _keys(cell):
            path = key.removeprefix(FILE).partition("?")[0]
            url = found(path, locked) if key.startswith(FILE) else cell.images.get(key, "")
            if len(url) > room:
                refused.add(key)
            else:
                chosen[key] = url
                room -= len(url)
        return {key: url for key, url in chosen.items() if url and key not in refused}

    return [replace(cell, images=urls) if (urls := images(cell)) or cell.images else cell for cell in cells]


def _keys(cell: ShownCell) -> Iterator[str]:
    if cell.kind == "markdown":
        yield from images_in(cell.source)
    for output in cell.outputs:
        if output.kind in ("html", "markdown"):
            yield from images_in(output.content, is_html=output.kind == "html")


def _embedded(root: Path, path: str) -> str:
    """Empty unless it is an image inside `root`, and no link leads there."""
    try:
        root = root.parent.resolve() / root.name
        file = Path(os.path.normpath(root / path.replace("\\", "/")))
        if not file.is_relative_to(root) or file.resolve() != file or not file.is_file():
            return ""
        with file.open("rb") as opened:
            content = opened.read(MAX_IMAGE + 1)
        kind = _type(file, content)
    except (OSError, ValueError, RuntimeError, puremagic.PureError):
        return ""
    return (
        f"data:{kind};base64,{base64.b64encode(content).decode()}"
        if kind and len(content) <= MAX_IMAGE
        else ""
    )


def _type(file: Path, content: bytes) -> str:
    if file.suffix.lower() == ".svg" and b"<svg" in content[:4096]:
        return "image/svg+xml"
    return next((m.mime_type for m in puremagic.magic_string(content[:4096]) if m.mime_type in _TYPES), "")
