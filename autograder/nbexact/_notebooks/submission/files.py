"""A submission's files: list them without following links, and find its notebooks."""

import errno
import os
import re
import shutil
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from fnmatch import fnmatch
from pathlib import Path, PurePath

MAX_FILES = 20_000
MAX_DEPTH = 30
MAX_MB = 2000
#: This file is in each folder of `submitted/` that we wrote from answers typed on the site.
STAND_IN = "typed-on-the-site.txt"


@dataclass(frozen=True)
class FileListing:
    #: Regular files, by their path inside the folder.
    files: dict[PurePath, Path]
    #: Links, pipes and the like, which are never opened.
    passed_over: tuple[PurePath, ...]
    #: The listing stopped at a limit.
    too_large: bool = False


def list_files(folder: Path, ignore: Sequence[str]) -> FileListing:
    """Raises OSError if anything is unreadable: a mark without it would be wrong."""
    if folder.is_symlink():
        return FileListing({}, (PurePath(folder.name),))
    files, passed_over, size, seen = {}, [], 0, 0
    pending = [PurePath()]
    while pending:
        inside = pending.pop()
        with os.scandir(folder / inside) as entries:
            for entry in entries:
                seen += 1
                if any(fnmatch(entry.name, pattern) for pattern in ignore):
                    continue
                if entry.is_dir(follow_symlinks=False):
                    pending.append(inside / entry.name)
                elif entry.is_file(follow_symlinks=False):
                    if not os.access(entry, os.R_OK):
                        raise PermissionError(errno.EACCES, os.strerror(errno.EACCES), entry.path)
                    files[inside / entry.name] = Path(entry.path)
                    size += entry.stat().st_size
                else:
                    passed_over.append(inside / entry.name)
                if seen > MAX_FILES or len(inside.parts) > MAX_DEPTH or size > MAX_MB * 2**20:
                    return FileListing({}, (), too_large=True)
    return FileListing(dict(sorted(files.items())), tuple(sorted(passed_over)))


def copy_files(files: Mapping[PurePath, Path], folder: Path) -> None:
    for inside in {name.parent for name in files}:
        (folder / inside).mkdir(parents=True, exist_ok=True)
    for name, path in files.items():
        shutil.copyfile(path, folder / name)
        if os.access(path, os.X_OK):
            (folder / name).chmod(0o755)


def is_notebook(file: PurePath) -> bool:
    """Browsers and mail programs add their own ending to a notebook's."""
    hidden = any(part.startswith((".", "__MACOSX")) for part in file.parts)
    return not hidden and bool(re.search(r"\.ipynb(\.(txt|json))?$", file.name, re.IGNORECASE))


def find_notebooks(
    names: Sequence[str], files: Iterable[PurePath], handed_out: Iterable[PurePath]
) -> dict[str, list[PurePath]]:
    """The files that each of the assignment's notebooks could be: none, one, or several."""
    files = set(files)
    found = {name: [exact] for name in names if (exact := PurePath(f"{name}.ipynb")) in files}
    spare = sorted(set(filter(is_notebook, files)) - set(handed_out) - {exact for (exact,) in found.values()})
    for name in sorted(names, key=len, reverse=True):
        # The longest name chooses first, and a name counts as a whole word: `ps1` is not in `ps10`.
        pattern = re.compile(rf"(?<![^\W\d_]){re.escape(name)}(?![^\W_])", re.IGNORECASE)
        if alike := [file for file in spare if pattern.search(file.name)]:
            found.setdefault(name, alike)
            spare = [file for file in spare if file not in alike]
    missing = [name for name in names if name not in found]
    # A single stray file could be any of several missing notebooks: listed twice, it counts as several.
    return found | dict.fromkeys(missing, spare * len(missing))
