"""Files that a command writes for people. Only our own unedited output is ever replaced.

The course keeps a digest of each file that was written, in `.nbexact/written/`.
"""

import hashlib
import shutil
from dataclasses import dataclass
from pathlib import Path

from nbexact._errors import CourseError
from nbexact._storage import restore, store, write_whole


@dataclass(frozen=True)
class _Written:
    #: Of the latest content and of the one before, as a write may have been cut short.
    digests: tuple[str, ...]


class Output:
    def __init__(self, root: Path, path: Path, option: str = "") -> None:
        """`option` is the one by which the user named the file, if they did."""
        self.path, self._option = path, option
        # A link is followed only where the user named it, as a student's files may include one.
        self._real = path.resolve() if option else path.parent.resolve() / path.name
        self._store = root / ".nbexact"
        # The name is relative where it can be, so that the course can be moved.
        inside = self._real.is_relative_to(root.resolve())
        self._name = self._real.relative_to(root.resolve()) if inside else self._real
        self._record = self._store / "written" / f"{_digest(bytes(self._name))[:32]}.json"

    def check(self) -> None:
        """Refuses a file that may hold a person's work. Call it early, where making the content is slow."""
        found = self._found()
        if not found or found in self._known():
            return
        remedy = f"Give {self._option} another name, or delete it." if self._option else "Move it away."
        if self._record.exists():
            raise CourseError(f"{self.path} was edited since nbexact wrote it, so it is kept. {remedy}")
        if self._option:
            raise CourseError(f"{self.path} exists, and is not known as nbexact's own output. {remedy}")

    def write(self, content: str | bytes) -> None:
        data = content.encode(errors="replace") if isinstance(content, str) else content
        found = self._found()
        if found not in ("", _digest(data), *self._known()):
            self.check()
            self._set_aside(found)
        self.expect(data, found)
        write_whole(self._real, data)

    def expect(self, data: bytes, before: str = "") -> None:
        """Records content that is about to be written, here or by nbgrader."""
        store(self._record, _Written((_digest(data), before)))

    def discard(self) -> None:
        """Deletes the file if it is our unedited output, and leaves it otherwise."""
        if self._real.is_file() and self._found() in self._known():
            self._real.unlink()
            self._record.unlink()

    def remove(self) -> None:
        """For a file that must not stay. An edited one is moved, and the error says where."""
        self.discard()
        if self._real.is_file():
            copy = self._set_aside(self._found())
            self._real.unlink()
            if self._record.exists():
                raise CourseError(f"{self.path} was edited by hand, and is now {copy}. Run this again.")

    def _found(self) -> str:
        """The digest of what is there. It is empty if there is nothing to lose."""
        if not self._real.exists():
            return ""
        if not self._real.is_file():
            raise CourseError(f"{self.path} is not an ordinary file, so it cannot be written.")
        if not self._real.stat().st_size:
            return ""
        with self._real.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()

    def _known(self) -> tuple[str, ...]:
        return restore(self._record, _Written, "Delete it.").digests if self._record.exists() else ()

    def _set_aside(self, found: str) -> Path:
        """A file in one of our folders with no record is most likely an earlier release's, but may not be."""
        copy = self._store / "replaced" / self._name.relative_to(self._name.anchor)
        copy.parent.mkdir(parents=True, exist_ok=True)
        return shutil.copyfile(self._real, copy.with_stem(f"{copy.stem}.{found[:8]}"))


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()
