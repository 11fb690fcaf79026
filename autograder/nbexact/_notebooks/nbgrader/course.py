"""A course folder: its configuration, its paths and its gradebook, as nbgrader sees them."""

import difflib
import glob
import logging
import os
import re
import sys
import traceback
from collections.abc import Iterator
from contextlib import chdir, contextmanager, suppress
from datetime import UTC, datetime, tzinfo
from fnmatch import fnmatchcase
from pathlib import Path
from zoneinfo import ZoneInfo

from filelock import FileLock, Timeout
from nbgrader.api import Gradebook, MissingEntry
from nbgrader.apps.baseapp import NbGrader
from nbgrader.coursedir import CourseDirectory
from nbgrader.dbutil import ALEMBIC_DIR
from sqlalchemy import NullPool, create_engine, text
from sqlalchemy.exc import SQLAlchemyError
from traitlets.config import LoggingConfigurable

from nbexact._errors import CourseError
from nbexact._exercise.pool import SUFFIX
from nbexact._notebooks.nbgrader.settings import Nbexact
from nbexact._notebooks.nbgrader.zones import machine_zone, read_stamp, zone_named
from nbexact._storage import write_whole

#: Jupyter's and ours, which some values of `directory_structure` put beside the students' folders.
_WORKING_FOLDER = re.compile(r"\.ipynb_checkpoints|\..+\.(draft|old)")


class Heard(logging.Filter):
    """What nbgrader logs: its warnings and errors, and the exceptions that it swallows."""

    def __init__(self) -> None:
        super().__init__()
        self.warnings: list[str] = []
        self.errors: list[str] = []
        self.exceptions: list[BaseException] = []

    def filter(self, record: logging.LogRecord) -> bool:
        if record.levelno == logging.WARNING:
            self.warnings.append(" ".join(record.getMessage().split()))
        elif record.levelno > logging.WARNING:
            self.errors.append(" ".join(record.getMessage().split()))
            self.exceptions += filter(None, [sys.exception()])
        # An outer listener hears it too. Our commands' log has no handler that would show it.
        return True


class Course:
    def __init__(self, directory: CourseDirectory, parent: LoggingConfigurable) -> None:
        #: Pass these as `coursedir=` and `parent=` to anything of nbgrader's.
        self.directory, self.parent = directory, parent
        self.root = Path(directory.root)
        self.settings = Nbexact(parent=parent)

    @classmethod
    def open(cls, folder: Path | None = None) -> "Course":
        """Read the configuration as nbgrader does, but stop at an error, where nbgrader carries on."""
        app = NbGrader(raise_config_file_errors=True, log_level=logging.CRITICAL)
        try:
            with chdir(folder or Path.cwd()):
                app.init_syspath()
                app.load_config_file(suppress_errors=False)
                directory = CourseDirectory(parent=app)
                if directory.root != str(Path.cwd()):
                    with chdir(directory.root):
                        app.load_config_file(suppress_errors=False)
                    directory = CourseDirectory(parent=app, root=directory.root)
            course = cls(directory, app)
        except (Exception, SystemExit) as error:
            raise CourseError(_config_error(error)) from error
        # What matters comes back as an exception, or through `listening`.
        app.log.handlers = [logging.NullHandler()]
        if unknown := set(app.config.Nbexact) - set(course.settings.trait_names(config=True)):
            known = ", ".join(course.settings.trait_names(config=True))
            raise CourseError(
                f"nbgrader_config.py: c.Nbexact.{min(unknown)} is no setting. They are: {known}."
            )
        return course

    @contextmanager
    def listening(self) -> Iterator[Heard]:
        heard = Heard()
        self.parent.log.addFilter(heard)
        try:
            yield heard
        finally:
            self.parent.log.removeFilter(heard)

    def narrowed(self, assignment: str, student: str = "*") -> CourseDirectory:
        """The course directory as nbgrader's commands have it, set to one assignment."""
        ids = {"assignment_id": assignment, "student_id": student}
        return CourseDirectory(parent=self.parent, root=self.directory.root, **ids)

    @property
    def zone(self) -> ZoneInfo | None:
        """Of every time that names none: the course's setting, or else the machine's. None if that is UTC."""
        name = self.parent.config.Exchange.get("timezone")
        return zone_named(name, "nbgrader_config.py: c.Exchange.timezone = ") if name else machine_zone()

    @property
    def shown_zone(self) -> tzinfo:
        """Of the times on pages. They name it, so UTC will do for a zone that only nbgrader can read."""
        with suppress(CourseError):
            return self.zone or UTC
        return UTC

    @property
    def language(self) -> str:
        return str(self.settings.language)

    def _path(self, step: str, assignment: str, student: str = ".") -> Path:
        return Path(os.path.normpath(self.directory.format_path(step, student, assignment)))

    def source(self, assignment: str) -> Path:
        return self._path(self.directory.source_directory, assignment)

    def released(self, assignment: str) -> Path:
        return self._path(self.directory.release_directory, assignment)

    def submitted(self, assignment: str, student: str) -> Path:
        return self._path(self.directory.submitted_directory, assignment, student)

    def autograded(self, assignment: str, student: str) -> Path:
        return self._path(self.directory.autograded_directory, assignment, student)

    def feedback(self, assignment: str, student: str) -> Path:
        return self._path(self.directory.feedback_directory, assignment, student)

    def verdicts(self, assignment: str, student: str) -> Path:
        """Apart from `autograded/`, whose files come from the student and are copied into `feedback/`."""
        return self._path("verdicts", assignment, student) / "verdicts.json"

    def frozen(self, assignment: str, notebook: str) -> Path:
        return self.source(assignment) / f"{notebook}{SUFFIX}"

    def draws(self, assignment: str) -> Path:
        """A frozen file for each set of numbers that has been released."""
        return self.root / ".nbexact" / "draws" / assignment

    def time_in(self, folder: Path) -> datetime | None:
        """When the submission in this folder was handed in, in UTC, if that is beyond doubt."""
        path = folder / "timestamp.txt"
        with suppress(OSError, ValueError, OverflowError):
            if path.is_file() and not path.is_symlink() and path.stat().st_size < 1000:
                return read_stamp(path.read_text(encoding="utf-8-sig").strip(), self.shown_zone)
        return None

    def lock(self, assignment: str, seconds: float) -> FileLock:
        """Held by whoever changes the assignment's marks. It waits this long, or for ever if negative."""
        return FileLock(self.root / ".nbexact" / f"{assignment}.lock", timeout=seconds, mode=0o664)

    @contextmanager
    def changing_marks(self, assignment: str, wait: bool = False) -> Iterator[None]:
        """Hold the lock, from before the marks are read until all that follows from them is written."""
        # A decision at the review desk holds it for a moment.
        lock = self.lock(assignment, -1 if wait else 2)
        try:
            lock.acquire()
        except Timeout:
            raise CourseError(
                f"Another process is grading {assignment}. Run this again when it has finished."
            ) from None
        try:
            yield
        finally:
            lock.release()

    def grading(self, assignment: str) -> FileLock:
        """Held by whoever grades, the site's clerk included. The clerk takes no other, so no desk waits."""
        return FileLock(self.root / ".nbexact" / f"{assignment}.grading", mode=0o664)

    def wanting(self, assignment: str) -> FileLock:
        """The clerk ends its round when it finds this held."""
        return FileLock(self.root / ".nbexact" / f"{assignment}.wanted", mode=0o664)

    def last_turn(self, assignment: str) -> Path:
        """Its date tells the clerk that a person has graded or released."""
        return self.root / ".nbexact" / f"{assignment}.turn"

    @contextmanager
    def without_clerk(self, assignment: str) -> Iterator[None]:
        with self.wanting(assignment), self.grading(assignment):
            try:
                yield
            finally:
                write_whole(self.last_turn(assignment), "")

    def handouts(self, assignment: str) -> Path:
        return self.root / "handouts" / assignment

    @property
    def exchange_folder(self) -> Path:
        """The course's part of nbgrader's own exchange. With a plugin, there is nothing in it."""
        from nbgrader.exchange.default import Exchange

        return self.root / str(Exchange(parent=self.parent).root) / str(self.directory.course_id)

    def assignments(self) -> list[str]:
        return [name for name in self._matching(self.source("\0")) if not name.startswith(".")]

    def students(self, assignment: str) -> list[str]:
        """Those who have a folder in `submitted/`, less `student_id_exclude`."""
        excluded = self.directory.student_id_exclude.split(",")
        names = self._matching(self.submitted(assignment, "\0"))
        return [name for name in names if name not in excluded and not _WORKING_FOLDER.fullmatch(name)]

    @staticmethod
    def _matching(path: Path) -> list[str]:
        """The names that can stand for the NUL in a folder's path."""
        pattern = re.compile(re.escape(str(path)).replace("\0", "([^/]+)"))
        found = glob.glob(glob.escape(str(path)).replace("\0", "*") + os.sep, include_hidden=True)  # noqa: PTH207
        return sorted(match[1] for folder in found if (match := pattern.fullmatch(folder.rstrip(os.sep))))

    def require_source(self, assignment: str) -> None:
        if assignment.startswith(".") and self.source(assignment).is_dir():
            raise CourseError(
                f"The name {assignment!r} starts with a dot, which hides it from nbgrader: rename its folder."
            )
        if assignment not in (known := self.assignments()):
            close = difflib.get_close_matches(assignment, known, 1)
            advice = f"Did you mean {close[0]}?" if close else f"There are: {', '.join(known)}."
            raise CourseError(
                f"There is no assignment {assignment!r} in {self.source(assignment).parent}. "
                + (advice if known else "Run this in a course folder, or make one with `nbexact init DIR`.")
            )

    @property
    def lacks_gradebook_file(self) -> bool:
        url = self.directory.db_url
        return url.startswith("sqlite:///") and not Path(url.removeprefix("sqlite:///")).exists()

    @contextmanager
    def gradebook(self, assignment: str | None) -> Iterator[Gradebook]:
        """The gradebook, in which the assignment is known to exist. With None, it is made if need be."""
        unknown = f"The gradebook has no assignment {assignment!r}: run `nbexact release {assignment}` first."
        url, is_new = self.directory.db_url, self.lacks_gradebook_file
        if is_new and assignment is not None:
            self.require_source(assignment)
            raise CourseError(unknown)
        try:
            if is_new:
                _stamp_version(url)
            with _connect(url, self.directory.course_id) as gradebook:
                if assignment is not None:
                    try:
                        gradebook.find_assignment(assignment)
                    except MissingEntry:
                        self.require_source(assignment)
                        raise CourseError(unknown) from None
                yield gradebook
        except SQLAlchemyError as error:
            cause = str(getattr(error, "orig", None) or error).strip()
            raise CourseError(
                f"The gradebook cannot be used: {cause}. Check CourseDirectory.db_url."
            ) from error


def _stamp_version(url: str) -> None:
    """On an empty database, nbgrader spends seconds starting the `alembic` program to learn this value."""
    from alembic.script import ScriptDirectory

    head = ScriptDirectory(ALEMBIC_DIR).get_current_head()
    with create_engine(url, poolclass=NullPool).begin() as connection:
        connection.execute(text("CREATE TABLE alembic_version (version_num VARCHAR(32) NOT NULL)"))
        connection.execute(text("INSERT INTO alembic_version VALUES (:head)"), {"head": head})


def _connect(url: str, course_id: str) -> Gradebook:
    try:
        return Gradebook(url, course_id)
    except ImportError as error:
        raise CourseError(
            f"The driver that CourseDirectory.db_url needs is not installed ({error}). For PostgreSQL, "
            "install nbexact's `postgres` extra, and start the address with postgresql+psycopg://."
        ) from error


def require_findable(*paths: Path) -> None:
    """nbgrader searches with a path as its pattern, and then finds nothing, or ignores nothing."""
    for path in paths:
        if names := [name for name in path.parts if not fnmatchcase(name, name)]:
            raise CourseError(
                f"nbgrader cannot find files in {path}, because of the square brackets in {names[0]!r}. "
                "Give that folder a name without them."
            )


def _config_error(error: BaseException) -> str:
    places = [(frame.filename, frame.lineno) for frame in traceback.extract_tb(error.__traceback__)]
    if isinstance(error, SyntaxError):
        places.append((error.filename or "", error.lineno))
    where = [f"{name}, line {line}" for name, line in places if name.endswith("nbgrader_config.py")]
    return f"{where[-1] if where else 'nbgrader_config.py'}: {type(error).__name__}: {error}"
