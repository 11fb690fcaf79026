"""Calls to the course's exchange."""

import glob
import os
import pwd
import re
import shutil
from contextlib import ExitStack, suppress
from datetime import datetime, tzinfo
from functools import cached_property
from pathlib import Path
from typing import Any

from nbgrader.auth import Authenticator
from nbgrader.exchange import ExchangeError, ExchangeFactory
from nbgrader.exchange.default import ExchangeCollect, ExchangeReleaseFeedback
from nbgrader.utils import ignore_patterns, parse_utc, temp_attrs

from nbexact._book import lateness
from nbexact._errors import CourseError
from nbexact._notebooks.nbgrader.course import Course, require_findable
from nbexact._notebooks.nbgrader.gradebook.keeper import read_book
from nbexact._notebooks.nbgrader.secrecy import read_decisions, why_no_files
from nbexact._notebooks.nbgrader.typed_files import making_way
from nbexact._notebooks.nbgrader.zones import read_stamp


class Collect(ExchangeCollect):
    """Copies links as links: nbgrader follows them, with the instructor's rights, into the solutions.

    One submission that cannot be taken neither stops nor displaces the others.
    """

    problems: list[str]
    src_records: list[dict[str, Any]]

    def init_src(self) -> None:
        """nbgrader's `*` passes over the ids that start with a dot."""
        hidden = []
        if self.coursedir.student_id in ("", "*"):
            with temp_attrs(self.coursedir, student_id=".*"):
                super().init_src()
            hidden = self.src_records
        super().init_src()
        self.src_records += hidden
        course = Course(self.coursedir, self)
        if self.src_records and (
            reason := why_no_files(read_decisions(course, self.coursedir.assignment_id))
        ):
            self.log.warning("Submissions left in the exchange, as %s: %d.", reason, len(self.src_records))
            self.src_records = []
        if self.before_duedate and self.duedate:
            self._follow_extensions()

    def _follow_extensions(self) -> None:
        """nbgrader holds everyone to the assignment's due date, and so takes a draft from before it."""
        book = read_book(Course(self.coursedir, self), self.coursedir.assignment_id)
        for index, chosen in enumerate(self.src_records):
            deadline = lateness.deadline(book, chosen["username"])
            if deadline and deadline > self.duedate:
                in_time = [
                    each for each in self._sent_by(chosen["username"]) if each["timestamp"] <= deadline
                ]
                self.src_records[index] = max(in_time, key=lambda record: record["timestamp"], default=chosen)

    def _path_to_record(self, path: str) -> dict[str, Any]:
        try:
            record = self._read_name(Path(path).name)
            if record["username"] in (".", ".."):
                problem = "its id cannot be the name of a folder"
            elif self.check_owner and _is_forged(Path(path), record["username"]):
                problem = f"it belongs to the user {os.lstat(path).st_uid}, not to {record['username']}"
            else:
                return record
        except (ValueError, OverflowError):
            problem = "its name has no time in it"
        # Under a name of its own, as nbgrader keeps only the latest record of each student.
        return {"username": repr(path), "filename": path, "timestamp": datetime.min, "problem": problem}

    def _read_name(self, name: str) -> dict[str, Any]:
        """nbgrader's own reading takes most zones for UTC, and breaks on one that is written +03."""
        assignment = re.escape(self.coursedir.assignment_id)
        if not (found := re.fullmatch(rf"(.+)\+{assignment}\+(.+?(?: \+\d+)?)(?:(?<! )\+[^+]*)?", name)):
            raise ValueError(name)
        record = {"username": found[1], "filename": name, "timestamp": parse_utc(found[2]), "stamp": found[2]}
        with suppress(ValueError):
            record["timestamp"] = read_stamp(found[2], self._zone)
        return record

    @cached_property
    def _zone(self) -> tzinfo:
        return Course(self.coursedir, self).shown_zone

    def do_copy(self, src: str, dest: str, log: object = None) -> None:
        directory = self.coursedir
        ignore = ignore_patterns(directory.ignore, directory.include, directory.max_file_size, self.log)
        shutil.copytree(src, dest, symlinks=True, ignore=ignore)
        if directory.groupshared:
            for path in [Path(dest), *Path(dest).rglob("*")]:
                if not path.is_symlink():
                    path.chmod(path.stat().st_mode | (0o2770 if path.is_dir() else 0o660))

    def copy_files(self) -> None:
        self.problems, records = [], self.src_records
        course = Course(self.coursedir, self)
        if not records:
            super().copy_files()
        for record in records:
            source = Path(self.inbound_path, record["filename"])
            try:
                if "problem" in record:
                    raise OSError(record["problem"])
                if source.is_symlink() or not source.is_dir():
                    raise OSError("the submission is not a folder")
                if self.get_size(source) > 1000 * self.coursedir.max_dir_size:
                    raise OSError("the submission is larger than CourseDirectory.max_dir_size")
                with making_way(course, self.coursedir.assignment_id, record["username"]):
                    self._protect(record)
                    # nbgrader compares this time with its own reading of the one already collected.
                    self.src_records = [record | {"timestamp": parse_utc(record["stamp"])}]
                    super().copy_files()
            except (OSError, ValueError, RecursionError) as error:
                self.problems.append(f"{record['username']} was not collected: {error}")
                self.log.error("%s", self.problems[-1])
        self.src_records = records

    def _protect(self, record: dict[str, Any]) -> None:
        """nbgrader deletes what it replaces, even work that came by email and is nowhere else."""
        course, name, student = Course(self.coursedir, self), self.coursedir.assignment_id, record["username"]
        folder = course.submitted(name, student)
        if not (self.update or self.before_duedate) or not any(folder.glob("*")):
            return
        stamp = folder / "timestamp.txt"
        if not stamp.is_file():
            raise OSError(
                f"{folder} has other work, with no time. Move it away, or write its time in {stamp.name}."
            )
        held, offered = self.coursedir.get_existing_timestamp(str(folder)), parse_utc(record["stamp"])
        replaced = offered != held if self.before_duedate else offered > held
        if replaced and all(parse_utc(each["stamp"]) != held for each in self._sent_by(student)):
            copy = course.root / ".nbexact" / "replaced" / name / student / f"{held:%Y-%m-%d %H.%M.%S}"
            shutil.copytree(folder, copy, symlinks=True, dirs_exist_ok=True)
            self.log.warning("%s: work that did not come through the exchange is now in %s.", student, copy)

    def _sent_by(self, student: str) -> list[dict[str, Any]]:
        start = glob.escape(f"{student}+{self.coursedir.assignment_id}+")
        records = (self._path_to_record(str(path)) for path in Path(self.inbound_path).glob(f"{start}*"))
        return [record for record in records if record["username"] == student]


def _is_forged(submission: Path, student: str) -> bool:
    """Whether one account has submitted as another, which nbgrader only warns of. Staff may."""
    try:
        return submission.lstat().st_uid not in (pwd.getpwnam(student).pw_uid, os.getuid(), 0)
    except KeyError:
        return False


class ReleaseFeedback(ExchangeReleaseFeedback):
    """Passes over a submission that did not come through the exchange, where nbgrader stops."""

    src_path: str

    def copy_files(self) -> None:
        pattern = self.src_path
        for folder in sorted(glob.glob(pattern)):  # noqa: PTH207
            if reason := self.why_not(Path(folder)):
                self.log.warning("Not released, as %s: %s", reason, folder)
            else:
                # nbgrader copies a page's mode, which under a strict umask locks its student out.
                for page in Path(folder).glob("*.html"):
                    if (mode := page.stat().st_mode) & 0o044 != 0o044:
                        page.chmod(mode | 0o044)
                self.src_path = glob.escape(folder)
                super().copy_files()
        self.src_path = pattern

    def why_not(self, folder: Path) -> str:
        return _without_receipts(folder)


def _without_receipts(folder: Path) -> str:
    has_all = all((folder / name).is_file() for name in ("submission_secret.txt", "timestamp.txt"))
    return "" if has_all else "the submission did not come through the exchange"


def send_feedback(course: Course, assignment: str, student: str) -> str:
    """Returns why the student's pages were not sent, if so. Only nbgrader's own exchange uses a secret."""
    own = issubclass(ExchangeFactory(parent=course.parent).release_feedback, ExchangeReleaseFeedback)
    if own and (reason := _without_receipts(course.feedback(assignment, student))):
        return reason
    try:
        exchange(course, "release_feedback", assignment, student)
    except CourseError as error:
        if own:
            raise
        return f"the exchange failed ({error})"
    return ""


def exchange(course: Course, action: str, assignment: str, student: str = "*", **options: object) -> Any:
    """Run one of `ExchangeFactory`'s plugins, and return it."""
    require_findable(course.source(assignment), course.exchange_folder)
    plugin = getattr(ExchangeFactory(parent=course.parent), action)
    ours: dict[type, Any] = {ExchangeCollect: Collect, ExchangeReleaseFeedback: ReleaseFeedback}
    # Our commands have read the marks' status already, which the formgrader's plugin would do again.
    plugin = ReleaseFeedback if issubclass(plugin, ReleaseFeedback) else plugin
    instance = ours.get(plugin, plugin)(
        coursedir=course.narrowed(assignment, student),
        authenticator=Authenticator(parent=course.parent),
        parent=course.parent,
        **options,
    )
    try:
        with course.listening() as heard, ExitStack() as stack:
            if action == "collect" and not isinstance(instance, Collect):
                # Another plugin would take a stand-in for later work, and leave the notebook behind.
                for each in course.students(assignment):
                    stack.enter_context(making_way(course, assignment, each))
            instance.start()
        # Plugins such as ngshare's log a failure, and return as usual.
        if heard.errors and not isinstance(instance, Collect):
            raise ExchangeError(" ".join([*heard.errors[:3], *map(str, heard.exceptions[:1])]))
    except (ExchangeError, OSError, RuntimeError) as error:
        advice = "No course id is set: set c.CourseDirectory.course_id in nbgrader_config.py."
        cause = " ".join(each for each in heard.errors[:3] if each not in str(error))
        raise CourseError(
            f"The exchange refused: {error} {cause}".strip() if course.directory.course_id else advice
        ) from error
    return instance
