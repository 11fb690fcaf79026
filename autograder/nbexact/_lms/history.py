"""Put an imported submission in place, never losing an earlier one nor replacing a later one."""

import hashlib
import shutil
import time
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal, NamedTuple

from nbgrader.utils import parse_utc

from nbexact._lms.arrangements import record_corrected_time
from nbexact._notebooks.nbgrader.course import Course
from nbexact._notebooks.nbgrader.typed_files import displaced, making_way, settle
from nbexact._storage import restore, store, write_whole

TIMESTAMP, SECRET = "timestamp.txt", "submission_secret.txt"
Outcome = Literal["new", "same", "retimed", "newer", "not newer"]


class Age(NamedTuple):
    """What a download says about when a submission was made, the surest sign first."""

    upload: int
    packed: str
    modified: str


@dataclass(frozen=True)
class Receipt:
    """The last import that was put in place for a student."""

    digest: str
    age: Age
    #: What it wrote in `timestamp.txt`, if anything.
    timestamp: str
    #: When it was put in place, in seconds since 1970.
    imported: float
    #: The digests of those that came before it.
    earlier: tuple[str, ...] = ()


class SubmissionArchive:
    def __init__(self, course: Course, assignment: str, student: str) -> None:
        self._course, self._assignment, self._student = course, assignment, student
        self.current = course.submitted(assignment, student)
        self.folder = course.root / "imports" / assignment / student
        self._receipt = self.folder / "receipt.json"

    def receipt(self) -> Receipt | None:
        """None unless the current submission came from an import. Only the exchange writes a secret."""
        if not self._receipt.exists() or not self.current.exists() or (self.current / SECRET).exists():
            return None
        return restore(self._receipt, Receipt, "Delete it, and import again.")

    def take(self, staged: Path, age: Age, timestamp: str, live: bool = False) -> Outcome:
        """Move a staged folder into `submitted/`, or beside the earlier ones if it is not the latest.

        What is `live` comes straight from the LMS, and so is later than any download.
        """
        with making_way(self._course, self._assignment, self._student):
            return self._take(staged, age, timestamp, live)

    def _take(self, staged: Path, age: Age, timestamp: str, live: bool) -> Outcome:
        old, new = self.receipt(), Receipt(_digest(staged), age, timestamp, time.time())
        # The receipt is asked first so that the instructor's repairs in submitted/ survive.
        if old and old.digest == new.digest:
            return self._retime(old, new, live)
        if timestamp:
            write_whole(staged / TIMESTAMP, timestamp)
        exists = self.current.exists() and any(self.current.iterdir())
        if exists and _digest(self.current) == new.digest:
            return "same"
        if exists and not (live and old) and not self._is_later(new, old):
            self.keep(staged)
            return "not newer"
        self.put_in_place(staged)
        store(self._receipt, replace(new, earlier=(*old.earlier, old.digest) if old else ()))
        return "newer" if exists else "new"

    def put_in_place(self, staged: Path) -> None:
        """For a caller who is `making_way`. If it is killed, the next to collect or hand in settles it."""
        waiting = displaced(self._course, self._assignment, self._student)
        for folder in (self.folder, self.current.parent):
            folder.mkdir(parents=True, exist_ok=True)
        try:
            if self.current.exists():
                shutil.move(self.current, waiting)
            shutil.move(staged, self.current)
            if waiting.exists():
                self.keep(waiting)
        finally:
            settle(self._course, self._assignment, self._student)

    def _is_later(self, new: Receipt, old: Receipt | None) -> bool:
        if old:
            # A newer worksheet does not make an older zip newer.
            if new.digest in old.earlier:
                return new.age[:2] > old.age[:2]
            contradicted = new.age.modified and new.age.modified < old.age.modified
            return new.age[:2] >= old.age[:2] and not contradicted
        try:
            return bool(parse_utc(new.timestamp) > parse_utc((self.current / TIMESTAMP).read_text().strip()))
        except (OSError, ValueError):
            return False

    def _retime(self, old: Receipt, new: Receipt, live: bool) -> Outcome:
        """Follow a corrected zone or a more exact time, but no other: the same files were there before."""
        kept = replace(old, age=max(old.age, new.age._replace(modified=old.age.modified)))
        same_minute = live and old.timestamp[:16] in ("", new.timestamp[:16])
        same_reading = new.age.modified and old.age.modified in ("", new.age.modified)
        if new.timestamp != old.timestamp and (same_minute or same_reading):
            if wrong := self._course.time_in(self.current):
                record_corrected_time(self._course, self._assignment, self._student, wrong)
            if new.timestamp:
                write_whole(self.current / TIMESTAMP, new.timestamp)
            else:
                (self.current / TIMESTAMP).unlink(missing_ok=True)
            kept = replace(kept, timestamp=new.timestamp, age=kept.age._replace(modified=new.age.modified))
        if kept != old:
            store(self._receipt, kept)
        return "same" if kept.timestamp == old.timestamp else "retimed"

    def keep(self, submission: Path) -> None:
        """Move a folder beside the earlier work. One that is empty, or there already, is dropped."""
        target = self.folder / _digest(submission, skip=())[:12]
        self.folder.mkdir(parents=True, exist_ok=True)
        if target.exists() or not any(submission.iterdir()):
            shutil.rmtree(submission)
        else:
            shutil.move(submission, target)


def _digest(folder: Path, skip: tuple[str, ...] = (TIMESTAMP, SECRET)) -> str:
    whole = hashlib.sha256()
    for path in sorted(folder.rglob("*")):
        if path.is_file() and (name := path.relative_to(folder).as_posix()) not in skip:
            with path.open("rb") as file:
                whole.update(ascii(name).encode() + hashlib.file_digest(file, "sha256").digest())
    return whole.hexdigest()
