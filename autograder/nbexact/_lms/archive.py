"""Zip archives, checked as a whole before any of their files is written."""

import re
import shutil
import stat
import unicodedata
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from typing import NamedTuple
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from bs4 import UnicodeDammit

MAX_DEPTH = 20
_LITTER = {"__MACOSX", ".DS_Store", "Thumbs.db", ".ipynb_checkpoints"}
_ENCRYPTED, _UTF8 = 0x1, 0x800


class ArchiveError(Exception):
    """Its text continues a sentence that starts with the archive's name."""


class ArchivedFile(NamedTuple):
    path: PurePosixPath
    info: ZipInfo


class Allowance:
    """How much may still be unpacked. `zipfile` never yields more of a file than its declared size."""

    def __init__(self, megabytes: int, files: int, of: str) -> None:
        self._bytes, self._files = megabytes * 2**20, files
        self._limit = f"{megabytes:,} MB or {files:,} files for {of}"

    def spend(self, members: list[ArchivedFile]) -> None:
        size = sum(member.info.file_size for member in members)
        if size > self._bytes or len(members) > self._files:
            raise ArchiveError(f"unpacks past the limit of {self._limit}")
        self._bytes -= size
        self._files -= len(members)


@contextmanager
def opened(path: Path) -> Iterator[tuple[ZipFile, list[ArchivedFile]]]:
    try:
        with ZipFile(path) as archive:
            members = [ArchivedFile(_checked(info), info) for info in archive.infolist()]
            files = [m for m in members if m.path.parts and not m.info.filename.endswith(("/", "\\"))]
            yield archive, [member for member in files if _LITTER.isdisjoint(member.path.parts)]
    except (BadZipFile, zlib.error, EOFError, UnicodeDecodeError, NotImplementedError) as error:
        raise ArchiveError(f"is not a zip archive, or is damaged ({error})") from error
    except OSError as error:
        raise ArchiveError(f"cannot be unpacked ({error.strerror})") from error


def _checked(info: ZipInfo) -> PurePosixPath:
    name = info.filename
    if not name.isascii() and not info.flag_bits & _UTF8 and name == info.orig_filename:
        # macOS writes UTF-8 without saying so.
        name = UnicodeDammit(name.encode("cp437"), user_encodings=["utf-8", "cp437"]).unicode_markup or name
    path = PurePosixPath(unicodedata.normalize("NFC", name).replace("\\", "/"))
    if path.is_absolute() or ".." in path.parts or re.match("[A-Za-z]:/", str(path)):
        raise ArchiveError(f"holds {name!r}, which escapes its folder")
    if stat.S_IFMT(info.external_attr >> 16) not in (0, stat.S_IFREG, stat.S_IFDIR):
        raise ArchiveError(f"holds {name!r}, which is a link or a device")
    if len(path.parts) > MAX_DEPTH:
        raise ArchiveError(f"holds {name!r}, which is past the limit of {MAX_DEPTH} nested folders")
    if info.flag_bits & _ENCRYPTED:
        raise ArchiveError(f"holds {name!r}, which needs a password")
    # `zipfile` inflates the other methods without a bound on memory.
    if info.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
        raise ArchiveError(f"holds {name!r}, which is not compressed with the usual method, deflate")
    return path


def extract(archive: ZipFile, members: list[ArchivedFile], folder: Path, *allowances: Allowance) -> None:
    """Of two files with one name, the first keeps it and the second gets a prefix."""
    for allowance in allowances:
        allowance.spend(members)
    try:
        for path, info in members:
            target = folder / path
            target.parent.mkdir(parents=True, exist_ok=True)
            if target.exists():
                target = target.with_name(f"{info.CRC:08x}-{target.name}")
            with archive.open(info) as source, target.open("wb") as copy:
                shutil.copyfileobj(source, copy)
    except OSError as error:
        raise ArchiveError(f"cannot be written ({error.strerror})") from error
