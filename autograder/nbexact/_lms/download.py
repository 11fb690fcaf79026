"""Tell from the names in a Canvas or Moodle download whose files are whose."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from pathlib import PurePosixPath
from typing import NamedTuple

from nbexact._errors import CourseError
from nbexact._lms.archive import ArchivedFile
from nbexact._lms.copies import earlier_names
from nbexact._lms.notices import Notices
from nbexact._lms.roster import Roster, Student
from nbexact._lms.sheet import key, words

_MOODLE = re.compile(
    r"(?:.*?/)??(?P<name>[^/]*?)(?:_(?P<id>\d+))?_assignsubmission_[a-z0-9]+(?:_?/|_)(?P<file>.+)", re.DOTALL
)
_CANVAS = re.compile(
    r"(?P<name>.*?)(?P<late>_LATE|_late)?_(?P<id>\d+)_(?:(?P<upload>\d{1,20})_|(?=(?:text|link)\.html$))"
    r"(?P<file>.+)",
    re.DOTALL,
)
#: What Moodle takes out of a group's name, or leaves there of an HTML entity, to name its folder.
_CLEANED = re.compile(r"""(?:amp|lt|gt|quot|#0?39);|[&<>"'`|:/\\\s_]""")
_ANONYMOUS = re.compile(r"(LATE_)?anon_[A-Za-z0-9]{5}_")
#: What remains of the name of `team_1`'s file, if its 1 is taken for the user's number.
_NUMBERED = re.compile(r"(\d{1,20})_(.+)", re.DOTALL)
_SHEETS = {
    "canvas": "a Canvas download, so the roster must be its gradebook with the ID column (Grades, Export)",
    "worksheet": "a Moodle download, so the roster must be the grading worksheet of the same assignment "
    "(tick Offline grading worksheet in its feedback types): no other sheet has the participant ids",
}


@dataclass(frozen=True)
class Bundle:
    """One student's files in a download, or one group's."""

    #: For a group, one of its members.
    student: Student
    #: With their paths in the student's folder, the latest upload first.
    members: list[ArchivedFile]
    #: Canvas numbers uploads in order. 0 for Moodle.
    upload: int
    #: Canvas's marker.
    late: bool
    #: For a group, the number in the name of its files, which Moodle's default group lacks.
    group_number: str | None = None

    @property
    def packed(self) -> str:
        """The latest date in the zip: of the upload or of the download, in an unknown time zone."""
        return "{:04}-{:02}-{:02} {:02}:{:02}:{:02}".format(*max(m.info.date_time for m in self.members))


class _File(NamedTuple):
    form: str
    name: str
    lms_id: str
    upload: int
    late: bool
    member: ArchivedFile


def sort_out(
    members: list[ArchivedFile], roster: Roster, released: Collection[str], notices: Notices
) -> list[Bundle]:
    owners: dict[tuple[str, str], list[_File]] = defaultdict(list)
    students = {student.lms_id: student for student in roster.students}
    for member in members:
        if (
            (file := _parse(member))
            and file.form == roster.columns.form
            and roster.columns.lms_id is not None
        ):
            file = _reread(file, students) if file.form == "canvas" else file
            owners[file.lms_id, file.name].append(file)
        else:
            notices.problems.append(f"{str(member.path)!r} is left out: its name does not say whose it is.")
    if not owners:
        raise CourseError(_mismatch(members, roster))

    matched: dict[Student, list[_File]] = defaultdict(list)
    groups, shared = _Groups(roster, owners), []
    for (lms_id, name), files in owners.items():
        student = students.get(lms_id)
        left_out = f"The submission of {name!r} is left out"
        if one := groups.member(name):
            shared.append(replace(_delivery(one, files, released), group_number=lms_id))
        elif student and roster.columns.form == "canvas" and key(student.group) == key(name) != "":
            shared.append(replace(_delivery(student, files, released), group_number=lms_id))
        elif groups.resembles(name):
            notices.problems.append(
                f"{left_out}: several groups have a name like it. Rename them in Moodle, and download both "
                "files again."
            )
        elif student is None and not lms_id:
            notices.problems.append(f"{left_out}: the roster has no group of that name.")
        elif student is None:
            notices.problems.append(
                f"{left_out}: no usable row of the roster has the number {lms_id}. "
                "Download the roster again, from the same assignment as the zip, and import again."
            )
        elif groups.found and _differ(name, student.person.name or "Participant"):
            notices.problems.append(
                f"{left_out}: the roster has no group of that name. Download it again, and import again."
            )
        elif roster.columns.form == "worksheet" and _differ(name, student.person.name):
            notices.problems.append(
                f"{left_out}: in the roster, {lms_id} is {student.person.name!r}. "
                "If that name is garbled, the sheet was saved in another encoding: download it again. "
                "Otherwise give this assignment's worksheet, with its Group column if it has groups."
            )
        else:
            matched[student] += files
            if roster.columns.form == "canvas" and not _is_named_after(name, student):
                notices.problems.append(
                    f"The files of {student.id} bear the name {name!r}, as a group's would, and its other "
                    "members are not known. Import again with --groups, and the CSV of Canvas's group set."
                )
    return [*shared, *(_delivery(student, files, released) for student, files in matched.items())]


class _Groups:
    """A worksheet names groups and does not number them, so their folders are known by name alone."""

    def __init__(self, roster: Roster, folders: Collection[tuple[str, str]]) -> None:
        self._members: dict[str, dict[str, Student]] = defaultdict(dict)
        for student in roster.students:
            if student.group and roster.columns.form == "worksheet":
                self._members[_bare(student.group)].setdefault(student.group, student)
        self._folders = Counter(_bare(name) for _, name in folders)
        self.found = not self._folders.keys().isdisjoint(self._members)

    def resembles(self, folder: str) -> bool:
        return _bare(folder) in self._members

    def member(self, folder: str) -> Student | None:
        groups = list(self._members.get(_bare(folder), {}).values())
        return groups[0] if len(groups) == self._folders[_bare(folder)] == 1 else None


def _bare(group: str) -> str:
    return _CLEANED.sub("", group).strip(".")


def _parse(member: ArchivedFile) -> _File | None:
    if found := "_assignsubmission_" in str(member.path) and _MOODLE.fullmatch(str(member.path)):
        form, upload, late = "worksheet", 0, False
    elif found := not _ANONYMOUS.match(member.path.name) and _CANVAS.fullmatch(member.path.name):
        form, upload, late = "canvas", int(found["upload"] or 0), bool(found["late"])
    else:
        return None
    # Taking the prefix off can uncover a path that the check of the whole name did not see.
    path = PurePosixPath(found["file"])
    if path.is_absolute() or ".." in path.parts or not path.parts:
        return None
    return _File(form, found["name"], found["id"] or "", upload, late, ArchivedFile(path, member.info))


def _reread(file: _File, students: Mapping[str, Student]) -> _File:
    """A group's name may end in a number, so `team_1_123_456_ps1.ipynb` can be read in two ways."""
    other = _NUMBERED.fullmatch(str(file.member.path))
    first, second = students.get(file.lms_id), students.get(str(file.upload))
    if not other or not second or file.late or other[2] in (".", ".."):
        return file
    if first and (_is_named_after(file.name, first) or key(first.group) == key(file.name)):
        return file
    member = ArchivedFile(PurePosixPath(other[2]), file.member.info)
    return _File("canvas", f"{file.name}_{file.lms_id}", second.lms_id, int(other[1]), False, member)


def _is_named_after(name: str, student: Student) -> bool:
    """Canvas joins the words of a name, the family name first. A name may have been shortened since."""
    person = student.person
    if not key(person.name) or "?" in person.name:
        return True
    starts = [*words(person.last_name)[:1], *words(person.first_name)[:1]]
    return any(key(name).startswith(word) or word.startswith(key(name)) for word in starts)


def _mismatch(members: list[ArchivedFile], roster: Roster) -> str:
    if any(_ANONYMOUS.match(member.path.name) for member in members):
        return "This download is anonymous. Turn anonymous grading off in Canvas, and download it again."
    if file := next(filter(None, map(_parse, members)), None):
        return f"This is {_SHEETS[file.form]}. {roster.sheet.path} is not."
    return (
        "No file in the archive is named as Canvas or Moodle names a submission. Give the zip from "
        "Download Submissions (Canvas) or Download all submissions (Moodle)."
    )


def _differ(folder: str, name: str) -> bool:
    """Moodle numbers a group's folder by the group, and that number may also be some participant's."""
    # Windows-1252 leaves question marks for the letters that it lacks.
    if not key(name) or "?" in name or key(folder) == "participant":
        return False
    own, other = (set(words(re.sub(r"[^\w\s]", "", text))) for text in (folder, name))
    return own.isdisjoint(other) and set(words(folder)).isdisjoint(words(name))


def _delivery(student: Student, files: list[_File], released: Collection[str]) -> Bundle:
    members = []
    taken = {str(file.member.path) for file in files}
    for file in sorted(files, key=lambda file: -file.upload):
        path = file.member.path
        earlier = earlier_names(path.name) if file.form == "canvas" and path.name not in released else []
        free = [name for name in earlier if name not in taken]
        if original := next((name for name in free if name in released), None):
            path = PurePosixPath(original)
            taken.add(original)
        elif free and path.suffix != ".ipynb":
            # The notebook may ask for `data-1.csv` or for `data.csv`, so it finds both.
            members.append(ArchivedFile(PurePosixPath(free[-1]), file.member.info))
            taken.add(free[-1])
        members.append(ArchivedFile(path, file.member.info))
    return Bundle(student, members, max(file.upload for file in files), any(file.late for file in files))
