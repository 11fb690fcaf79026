"""Digests of what a mark depends on: texts, files, folders, installed packages and our own code."""

import hashlib
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from importlib.util import find_spec
from pathlib import Path

#: A larger file is known by its size and date.
_LARGE_BYTES = 20 * 2**20
#: So are the files of a folder that has more.
_MANY_FILES = 300
#: Stands before the name of an installed package, in a list of paths.
PACKAGE = "import "
#: These packages show verdicts and add them up, afresh each time, so a change in them outdates none.
_AFTER_VERDICTS = ("_book", "_pages")
_File = Path | os.DirEntry[str]
_OWN_IMPORT = re.compile(rb"^ *(?:from|import) nbexact(?:\.| import )(_\w+)", re.MULTILINE)


def digest(texts: Iterable[str], files: Iterable[Path] = ()) -> str:
    whole = hashlib.sha256("\0".join(texts).encode(errors="replace"))
    for path in files:
        whole.update(b"\0" + (_stamp(path).encode() if _is_large(path) else path.read_bytes()))
    return whole.hexdigest()


def source_digest(root: Path, source: str) -> str:
    """Of a file or folder, by its path from the course, or of a `PACKAGE`. It need not exist."""
    installed = source.startswith(PACKAGE)
    files = _files(_package(source.removeprefix(PACKAGE)) if installed else root / source)
    if len(files) <= _MANY_FILES:
        return digest(files, map(Path, files.values()))
    # A library's dates would differ between two installations of one version.
    return digest(
        f"{name} {file.stat().st_size if installed else _stamp(file)}" for name, file in files.items()
    )


@cache
def own_code_digest(module: str) -> str:
    """Of the package of ours that holds `module`, and of all those that it imports, directly or not.

    Packages count whole, as they load some of their files by name. A file of the catalogue counts only if
    that code names it, so that the wording of a page does not.
    """
    top = Path(__file__).parent
    contents: dict[str, bytes] = {}
    waiting, seen = {module.split(".")[1]}, set(_AFTER_VERDICTS)
    while waiting:
        seen.add(package := waiting.pop())
        place = top / package if (top / package).is_dir() else top / f"{package}.py"
        for name, file in _files(place).items():
            contents[package + name] = content = Path(file).read_bytes()
            waiting |= {found.decode() for found in _OWN_IMPORT.findall(content)} - seen
    code = b"".join(content for name, content in contents.items() if not name.endswith(".toml"))
    quoted = {word.decode() for word in re.findall(rb'"(\w+)[."]', code)}
    return digest(
        f"{name} {hashlib.sha256(content).hexdigest()}"
        for name, content in sorted(contents.items())
        if not name.endswith(".toml") or Path(name).stem in quoted
    )


def _is_large(path: Path) -> bool:
    return path.stat().st_size > _LARGE_BYTES


def _stamp(path: _File) -> str:
    status = path.stat()
    return f"{status.st_size} {status.st_mtime_ns}"


def _package(name: str) -> Path | None:
    try:
        spec = find_spec(name)
    except (ImportError, ValueError):
        return None
    places = [*(spec.submodule_search_locations or ()), spec.origin] if spec else []
    return next(map(Path, filter(None, places)), None)


def _files(top: Path | None) -> dict[str, _File]:
    if top is None or not top.is_dir():
        return {"": top} if top and top.is_file() else {}
    return dict(_below(top, ""))


def _below(folder: _File, inside: str) -> Iterator[tuple[str, _File]]:
    """Without pathlib, which is slow on the thousands of files of a library."""
    with suppress(OSError):
        for entry in sorted(os.scandir(folder), key=lambda entry: (entry.is_dir(), entry.name)):
            if entry.is_file():
                yield f"{inside}/{entry.name}", entry
            elif entry.is_dir(follow_symlinks=False) and not entry.name.startswith((".", "__pycache__")):
                yield from _below(entry, f"{inside}/{entry.name}")
