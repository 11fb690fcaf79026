"""A folder as plain values, to travel to a worker and back. Links and special files stay behind."""

import stat
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from nbexact._runner import folders
from nbexact._runner.job import RunnerError


@dataclass(frozen=True)
class PackedFile:
    #: None for a folder.
    content: bytes | None
    executable: bool = False


#: By relative path, each folder before what it holds. None stands for an entry that was deleted.
Files = dict[str, PackedFile | None]


def pack(folder: Path) -> Files:
    files: Files = {}
    for path, status in folders.walk(folder):
        name = path.relative_to(folder).as_posix()
        if stat.S_ISDIR(status.st_mode):
            files[name] = PackedFile(None)
        elif stat.S_ISREG(status.st_mode):
            files[name] = PackedFile(path.read_bytes(), bool(status.st_mode & stat.S_IXUSR))
    return files


def changes(before: Files, after: Files) -> Files:
    deleted: Files = dict.fromkeys(name for name in before if name not in after)
    return deleted | {name: entry for name, entry in after.items() if before.get(name) != entry}


def unpack(files: Files, folder: Path) -> None:
    root = folder.resolve()
    for name, entry in files.items():
        relative = PurePosixPath(name)
        path = root / relative
        plain = (
            relative.parts and not relative.is_absolute() and ".." not in relative.parts and "\0" not in name
        )
        if not plain or path.parent.resolve() != path.parent:
            raise RunnerError(f"The cluster sent a file whose path leaves the notebook's folder: {name!r}.")
        folders.remove(path)
        if entry is None:
            continue
        if entry.content is None:
            path.mkdir()
        else:
            path.touch(0o777 if entry.executable else 0o666)
            path.write_bytes(entry.content)
