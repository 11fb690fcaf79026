"""The parts of Moodle's replies that nbexact reads."""

from collections.abc import Sequence
from datetime import UTC, datetime

from msgspec import Struct

from nbexact._lms.sync.remote import HandIn, RemoteFile


class _Config(Struct):
    plugin: str
    subtype: str
    name: str
    value: str | None


class Assignment(Struct):
    """Its `duedate` is left out, as Moodle gives the caller's own, with any override that covers them."""

    id: int
    cmid: int
    name: str
    #: The maximum. A scale has a negative number.
    grade: float
    teamsubmission: bool
    blindmarking: bool
    revealidentities: bool
    markingworkflow: bool
    attemptreopenmethod: str
    maxattempts: int
    configs: list[_Config]

    def takes(self, feedback: str) -> bool:
        return _Config(feedback, "assignfeedback", "enabled", "1") in self.configs

    @property
    def reopens(self) -> bool:
        """Whether a mark may open a new attempt."""
        return self.attemptreopenmethod in ("untilpass", "automatic") and self.maxattempts != 1


class User(Struct):
    id: int
    firstname: str = ""
    lastname: str = ""
    email: str = ""
    groupid: int = 0
    groupname: str = ""


class _File(Struct):
    filename: str
    filepath: str
    filesize: int
    fileurl: str


class _Area(Struct):
    files: list[_File] = []


class _Text(Struct):
    text: str


class _Plugin(Struct):
    type: str
    fileareas: list[_Area] = []
    editorfields: list[_Text] = []


class Submission(Struct):
    #: 0 in a group's submission. Its members' own submissions are empty.
    userid: int
    groupid: int
    attemptnumber: int
    timemodified: int
    status: str
    plugins: list[_Plugin] = []

    @property
    def work(self) -> HandIn | None:
        files, draft = _uploads(self.plugins), self.status != "submitted"
        if draft and not files:
            return None
        return HandIn(datetime.fromtimestamp(self.timemodified, UTC), files, self.attemptnumber, draft)


class Flags(Struct):
    userid: int
    extensionduedate: int = 0
    workflowstate: str | None = None


class Grade(Struct):
    userid: int
    attemptnumber: int
    grade: str | None = None

    @property
    def mark(self) -> float | None:
        mark = float(self.grade or -1)
        return mark if mark >= 0 else None


class Feedback(Struct):
    grade: Grade | None = None
    plugins: list[_Plugin] = []

    @property
    def text(self) -> str:
        comments = [each for each in self.plugins if each.type == "comments"]
        return "".join(field.text for each in comments for field in each.editorfields)

    @property
    def files(self) -> tuple[RemoteFile, ...]:
        return _uploads(self.plugins)


class _Attempt(Struct):
    submission: Submission | None = None
    grade: Grade | None = None


class _LastAttempt(Struct):
    submissiongroup: int = 0


class Status(Struct):
    """All that Moodle shows of one student."""

    lastattempt: _LastAttempt | None = None
    #: Absent under a marking workflow until it is released.
    feedback: Feedback | None = None
    previousattempts: list[_Attempt] = []

    @property
    def earlier_work(self) -> HandIn | None:
        """The latest of the previous attempts in which something was handed in."""
        works = [each.submission.work for each in self.previousattempts if each.submission]
        return max(filter(None, works), key=lambda work: work.attempt, default=None)

    def mark(self, attempt: int) -> float | None:
        grades = [each.grade for each in (self.feedback, *self.previousattempts) if each and each.grade]
        return next((each.mark for each in grades if each.attemptnumber == attempt), None)


def _uploads(plugins: Sequence[_Plugin]) -> tuple[RemoteFile, ...]:
    files = (
        file for each in plugins if each.type == "file" for area in each.fileareas for file in area.files
    )
    return tuple(RemoteFile(f.filepath.removeprefix("/") + f.filename, f.filesize, f.fileurl) for f in files)
