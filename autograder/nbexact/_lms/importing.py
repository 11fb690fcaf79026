"""A Canvas or Moodle download, into `submitted/`."""

import shutil
from collections import defaultdict
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZipFile

from nbexact._book.people import is_pseudonym
from nbexact._errors import CourseError
from nbexact._lms.archive import Allowance, ArchiveError, extract, opened
from nbexact._lms.arrangements import record_lateness
from nbexact._lms.authorship import author, no_author, warn_of_shared_ids
from nbexact._lms.canvas_groups import with_groups
from nbexact._lms.download import Bundle, sort_out
from nbexact._lms.groups import record_groups
from nbexact._lms.history import SECRET, TIMESTAMP, Age, SubmissionArchive
from nbexact._lms.memo import read_memo, remember_import, write_memo
from nbexact._lms.notices import Notices
from nbexact._lms.roster import Roster, enrol, open_roster
from nbexact._lms.times import is_draft, may_be_late, take_extensions, timestamps, wall_clock
from nbexact._notebooks.nbgrader.course import Course
from nbexact._notebooks.nbgrader.gradebook.keeper import read_book
from nbexact._notebooks.nbgrader.secrecy import read_decisions, why_no_files

#: Megabytes and files, unpacked.
DOWNLOAD_LIMIT = 2000, 50_000
STUDENT_LIMIT = 200, 2000


def import_download(
    course: Course, assignment: str, download: Path, roster_path: Path, groups: Path | None
) -> Notices:
    if download.is_dir():
        raise CourseError(
            f"{download} is a folder. If your browser unpacked the download, compress that folder into a "
            "zip again, and import the zip."
        )
    roster = open_roster(course, assignment, roster_path)
    if reason := why_no_files(read_decisions(course, assignment)):
        raise CourseError(f"Nothing was imported, as {reason}.")
    if groups:
        roster = with_groups(roster, groups)
    notices = roster.notices()
    released = {path.name for path in course.released(assignment).glob("*")}
    # In the course, so that a staged folder is put in place by one rename.
    with TemporaryDirectory(prefix=".import-", dir=course.root) as scratch:
        try:
            with opened(download) as (archive, members):
                allowance = Allowance(*DOWNLOAD_LIMIT, "a download")
                allowance.spend(members)
                deliveries = sort_out(members, roster, released, notices)
                staged = [d for d in deliveries if _stage(archive, d, Path(scratch), allowance, notices)]
        except ArchiveError as error:
            raise CourseError(
                f"{download} {error}. Nothing was imported: download the submissions again, or fewer at once."
            ) from error
        enrol(course, assignment, (each for each in roster.people.values() if not is_pseudonym(each.id)))
        staged = _credit_ungrouped(course, assignment, roster, staged, Path(scratch), notices)
        holders = _take_groups(course, assignment, roster, staged, notices)
        take_extensions(course, assignment, roster, notices)
        stamps = timestamps(course, assignment, roster.columns.form, staged, notices)
        doubted = may_be_late(course, assignment, roster, staged)
        outcomes, late, modified = defaultdict(list), {}, dict[str, str]()
        fellows = defaultdict(list)
        for each in roster.students:
            fellows[holders.get(each.id)].append(each)
        for delivery in staged:
            sender = delivery.student.id
            student = holders.get(sender, sender)
            age = Age(delivery.upload, delivery.packed, str(wall_clock(delivery.student) or ""))
            history = SubmissionArchive(course, assignment, student)
            outcome = history.take(Path(scratch, sender), age, stamps.get(sender, ""))
            outcomes[outcome].append(student)
            if outcome == "not newer":
                notices.problems.append(
                    f"{student}: this download is older than {history.current}, or cannot be shown to be "
                    f"newer, so it is only kept in {history.folder}. To use it, move the first folder away "
                    "and import again."
                )
            else:
                late[student] = sender in doubted
                rows = (delivery.student, *fellows[student])
                modified |= {each.lms_id: str(wall_clock(each) or "") for each in rows}
    record_lateness(course, assignment, late, outcomes["new"] + outcomes["newer"])
    if staged:
        remember_import(course, assignment, roster, {who: time for who, time in modified.items() if time})
    unchanged = outcomes["same"] + outcomes["retimed"]

    notices.done.append(
        f"Submissions: {len(outcomes['new'])} new, {len(outcomes['newer'])} replaced, "
        f"{len(unchanged)} unchanged. Next: `nbexact cycle {assignment}`."
    )
    notices.warn_of(outcomes["retimed"], "The same files, with another time", "A late penalty may change.")
    notices.warn_of(outcomes["newer"], "Replaced", f"The earlier submissions are in imports/{assignment}/.")
    drafts = [d.student.id for d in staged if is_draft(d.student)]
    notices.warn_of(drafts, "Drafts, which are graded here", "`export` holds their marks back from Moodle.")
    if absent := [
        name for name in roster.people if not course.submitted(assignment, holders.get(name, name)).exists()
    ]:
        notices.done.append(f"No submission ({len(absent)}): {', '.join(absent)}.")
    warn_of_shared_ids(course, assignment, roster.people, notices)
    if (given := course.handouts(assignment)).exists():
        notices.warn_of(
            [
                d.student.id
                for d in staged
                if not (is_pseudonym(d.student.id) or (given / d.student.id).exists())
            ],
            "No handout was made under these ids",
            "The id picks the numbers: check that the roster's ids are those that `handout` used.",
        )
    return notices


def _credit_ungrouped(
    course: Course, assignment: str, roster: Roster, staged: list[Bundle], scratch: Path, notices: Notices
) -> list[Bundle]:
    """The deliveries, with that of Moodle's default group under its author, or left out if it has none."""
    credited = []
    for delivery in staged:
        if delivery.group_number != "":
            credited.append(delivery)
            continue
        sharing = {each.id: each for each in roster.students if each.group == delivery.student.group}
        folder = scratch / delivery.student.id
        if named := (author(folder, sharing) if len(sharing) > 1 else delivery.student.id):
            folder.rename(scratch / named)
            credited.append(replace(delivery, student=sharing[named]))
        elif any(course.submitted(assignment, each).exists() for each in sharing):
            notices.warnings.append(no_author(assignment, sharing))
        else:
            notices.problems.append(no_author(assignment, sharing))
    return credited


def _take_groups(
    course: Course, assignment: str, roster: Roster, deliveries: list[Bundle], notices: Notices
) -> dict[str, str]:
    """Returns, for each member of a group that has handed in, the id under which its work is filed."""
    numbers = {d.student.group: d.group_number for d in deliveries if d.group_number is not None}
    earlier = read_book(course, assignment).in_force.teams
    if not numbers:
        return {member: holder for holder, group in earlier.items() for member in group.members}
    # A download may hold only some of the groups.
    wanted, members = {*numbers, *(group.name for group in earlier.values())}, defaultdict(list)
    # Moodle's default group, which alone has no number, is no team.
    wanted -= {name for name, number in numbers.items() if not number}
    for student in roster.students:
        if student.group in wanted:
            members[student.group].append(student.id)
    if roster.columns.form == "worksheet":
        memo = read_memo(course, assignment)
        memo.groups |= numbers
        write_memo(course, assignment, memo)
    notices.done.append(f"Groups: {len(members)}. Each is graded once, and its members share the mark.")
    in_canvas = roster.columns.form == "canvas"
    known = {name: {"download": number} for name, number in numbers.items() if not in_canvas}
    return record_groups(course, assignment, members, notices, known, in_canvas)


def _stage(archive: ZipFile, delivery: Bundle, scratch: Path, whole: Allowance, notices: Notices) -> bool:
    student, own = delivery.student.id, Allowance(*STUDENT_LIMIT, "a student")
    folder = scratch / student
    try:
        extract(archive, delivery.members, folder, own)
    except ArchiveError as error:
        notices.problems.append(f"{student} is left out: the submission {error}. Copy it in by hand.")
        return False
    tidy(folder, notices, own, whole)
    return True


def tidy(folder: Path, notices: Notices, *allowances: Allowance) -> None:
    """Make a staged folder, named by its student's id, fit for `submitted/`."""
    student = folder.name
    # Beside a notebook, a zip is the notebook's data.
    if not any(folder.rglob("*.ipynb")):
        for inner in sorted(folder.glob("*.[zZ][iI][pP]")):
            try:
                _unpack(inner, folder.with_name(".inner"), *allowances)
            except ArchiveError as error:
                notices.problems.append(f"{student}: {inner.name!r} {error}, so it is left packed.")
    if not any(folder.rglob("*.ipynb")):
        notices.warnings.append(f"{student} handed in no .ipynb file.")
    # nbgrader believes these two files, which a student must not supply.
    for name in (TIMESTAMP, SECRET):
        if (folder / name).exists():
            (folder / name).replace(folder / f"student-{name}")


def _unpack(inner: Path, scratch: Path, *allowances: Allowance) -> None:
    """Replace a student's zip by what it holds, less a single folder that wraps it all."""
    shutil.rmtree(scratch, ignore_errors=True)
    scratch.mkdir()
    with opened(inner) as (archive, members):
        extract(archive, members, scratch, *allowances)
    top = list(scratch.iterdir())
    content = top[0] if len(top) == 1 and top[0].is_dir() else scratch
    inner.unlink()
    if any((inner.parent / path.name).exists() for path in content.iterdir()):
        content.rename(inner)
    else:
        for path in list(content.iterdir()):
            path.rename(inner.parent / path.name)
