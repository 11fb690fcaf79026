"""The roster, due dates, groups and new work, from the LMS into the course."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from unicodedata import normalize

from nbexact._book.lateness import free_days_used, seconds_late
from nbexact._errors import CourseError
from nbexact._lms.archive import MAX_DEPTH, Allowance
from nbexact._lms.arrangements import record_extensions, record_lateness
from nbexact._lms.authorship import author, no_author
from nbexact._lms.groups import record_groups
from nbexact._lms.history import Age, Outcome, SubmissionArchive
from nbexact._lms.importing import STUDENT_LIMIT, tidy
from nbexact._lms.notices import Notices
from nbexact._lms.roster import enrol
from nbexact._lms.sync.connection import CutOff, LmsError
from nbexact._lms.sync.enrolment import Enrolment, identify
from nbexact._lms.sync.ledger import Ledger, open_ledger, was_pulled
from nbexact._lms.sync.remote import HandIn, LmsAssignment
from nbexact._notebooks.nbgrader.course import Course
from nbexact._notebooks.nbgrader.dates import set_due_date, spelt
from nbexact._notebooks.nbgrader.gradebook.keeper import read_book
from nbexact._notebooks.nbgrader.secrecy import read_decisions, why_no_files
from nbexact._notebooks.nbgrader.typed_files import handed_in_at, has_own_files


def pull(course: Course, assignment: str, lms: LmsAssignment, advance: Callable[[], None]) -> Notices:
    """`advance` is called once for each submission that is fetched."""
    with open_ledger(course, assignment, lms.address) as ledger:
        listing = lms.listing()
        notices = Notices(warnings=list(listing.warnings))
        enrolment = identify(course, assignment, listing, notices)
        students = enrolment.students
        groups = f", in {len(enrolment.groups)} groups" * bool(enrolment.groups)
        notices.done.append(f"Students in {lms.name}'s {lms.title!r}: {len(students)}{groups}.")
        ledger.anonymous = listing.anonymous
        if listing.anonymous:
            notices.done.append("Marking is anonymous there, so the review desk hides students' names.")
        _warn_if_no_marks_are_taken(lms, notices)
        enrol(course, assignment, (who.person for who in students.values()))
        book = read_decisions(course, assignment)
        # The LMS's dates could close a test early, and so show its results to those who have yet to sit it.
        if not book.is_test:
            _follow_due_date(course, assignment, enrolment.due, notices)
        holders = _take_groups(course, assignment, lms, enrolment, notices)
        if not book.is_test:
            record_extensions(course, assignment, {name: who.deadline for name, who in students.items()})
        ledger.terms = {name: enrolment.terms_digest(name) for name in students}
        if reason := why_no_files(book):
            ledger.work = {name: enrolment.work_digest(name) for name in students}
            notices.warn_of([name for name, who in students.items() if who.work], f"Not fetched, as {reason}")
            return notices

        outcomes: dict[str, list[str]] = defaultdict(list)
        bystanders = _bystanders(course, assignment, lms, enrolment, ledger, notices)
        for student, who in students.items():
            if holders.get(student, student) != student:
                ledger.work.pop(student, None)
                continue
            in_place = has_own_files(course, assignment, student)
            if not who.work:
                outcome = "withdrawn" if in_place else "absent"
            elif student in bystanders:
                outcome = "same" if in_place else "absent"
            elif in_place and ledger.work.get(student) == enrolment.work_digest(student):
                outcome = "same"
            else:
                try:
                    outcome = _fetch(course, assignment, lms, student, who.work, notices)
                except CutOff as error:
                    notices.problems.append(f"The pull stopped at {student}. {error}")
                    break
                except (LmsError, OSError) as error:
                    notices.problems.append(f"{student} is left out: {error}")
                    continue
                advance()
            outcomes[outcome].append(student)
            if outcome != "not newer":
                ledger.work[student] = enrolment.work_digest(student)
    # The exact time settles what an imported download left open.
    timed = [student for outcome in ("new", "newer", "same", "retimed") for student in outcomes[outcome]]
    record_lateness(course, assignment, dict.fromkeys(timed, False), ())
    _sum_up(course, assignment, lms, enrolment, outcomes, notices)
    return notices


def sharing_free_days(course: Course, assignment: str) -> list[str]:
    """The earlier assignments to pull again, as new late work there would take free days from work here."""
    if not course.settings.free_late_days:
        return []
    book = read_book(course, assignment)
    times = {student: handed_in_at(course, assignment, student) for student in course.students(assignment)}
    if not any(free_days_used(book, each, seconds_late(book, each, time)) for each, time in times.items()):
        return []
    return [each.assignment for each in book.policy.earlier if was_pulled(course, each.assignment)]


def _take_groups(
    course: Course, assignment: str, lms: LmsAssignment, enrolment: Enrolment, notices: Notices
) -> dict[str, str]:
    in_canvas, numbers = lms.name == "Canvas", {}
    for name, members in enrolment.groups.items():
        if not in_canvas and (group := enrolment.students[members[0]].group):
            numbers[name] = {"pull": str(group[0])}
    return record_groups(course, assignment, enrolment.groups, notices, numbers, in_canvas)


def _warn_if_no_marks_are_taken(lms: LmsAssignment, notices: Notices) -> None:
    try:
        lms.rules()
    except CourseError as error:
        notices.warnings.append(f"`push` will not work. {error}")


def _bystanders(
    course: Course,
    assignment: str,
    lms: LmsAssignment,
    enrolment: Enrolment,
    ledger: Ledger,
    notices: Notices,
) -> set[str]:
    """Those for whom the LMS lists an ownerless submission that is not theirs to be marked on."""
    works = {name: who.work for name, who in enrolment.students.items() if who.work and who.work.ownerless}
    placed = {name for name in works if has_own_files(course, assignment, name)}
    unchanged = all(ledger.work.get(name) == enrolment.work_digest(name) for name in works)
    if not works or (placed and unchanged):
        return set(works)
    try:
        with _staged(course, lms, "ungrouped", next(iter(works.values())), Notices()) as folder:
            named = author(folder, works)
    except CutOff:
        raise
    except (LmsError, OSError) as error:
        notices.problems.append(f"The submission of those who are in no group is left out: {error}")
        return set(works)
    if not named:
        notices.problems.append(no_author(assignment, works))
    return works.keys() - {named}


def _follow_due_date(course: Course, assignment: str, due: datetime | None, notices: Notices) -> None:
    with course.gradebook(assignment) as gradebook:
        stored = gradebook.find_assignment(assignment).duedate
    zone, before = course.shown_zone, stored and stored.replace(tzinfo=UTC)
    if due and due != before:
        notices.done.append(set_due_date(course, assignment, due.astimezone(zone)))
        if before:
            notices.warnings.append(f"That replaces the due date set here, {spelt(before.astimezone(zone))}.")


@contextmanager
def _staged(
    course: Course, lms: LmsAssignment, student: str, work: HandIn, notices: Notices
) -> Iterator[Path]:
    """A temporary folder that holds the work's files."""
    megabytes, count = STUDENT_LIMIT
    if len(work.files) > count or sum(file.size for file in work.files) > megabytes * 2**20:
        raise LmsError(f"the submission is past the limit of {megabytes} MB or {count:,} files.")
    # In the course, so that a staged folder is put in place by one rename.
    with TemporaryDirectory(prefix=".import-", dir=course.root) as scratch:
        (folder := Path(scratch, student)).mkdir()
        for position, file in enumerate(sorted(work.files, key=lambda file: -file.number)):
            path = PurePosixPath(normalize("NFC", file.path).replace("\0", ""))
            if path.is_absolute() or ".." in path.parts or not 0 < len(path.parts) <= MAX_DEPTH:
                raise LmsError(f"{file.path!r} cannot be the name of a file.")
            if len(content := lms.download(file)) != file.size:
                raise LmsError(f"{file.path!r} came with {len(content)} bytes of {file.size}. Pull again.")
            target = folder / path
            target.parent.mkdir(parents=True, exist_ok=True)
            (target.with_name(f"{position}-{path.name}") if target.exists() else target).write_bytes(content)
        tidy(folder, notices, Allowance(*STUDENT_LIMIT, "a student"))
        yield folder


def _fetch(
    course: Course, assignment: str, lms: LmsAssignment, student: str, work: HandIn, notices: Notices
) -> Outcome:
    with _staged(course, lms, student, work, notices) as folder:
        time = work.time.astimezone(UTC)
        age = Age(max((file.number for file in work.files), default=0), f"{time:%F %T}", f"{time:%F %T}")
        history = SubmissionArchive(course, assignment, student)
        counted = (work.counted or time).astimezone(UTC)
        outcome = history.take(folder, age, f"{counted:%F %T.%f} UTC", live=True)
    if outcome == "not newer":
        notices.problems.append(
            f"{student}: {history.current} did not come from the LMS, and may be newer. To use the LMS's "
            "work, move that folder away and pull again."
        )
    return outcome


def _sum_up(
    course: Course,
    assignment: str,
    lms: LmsAssignment,
    enrolment: Enrolment,
    outcomes: dict[str, list[str]],
    notices: Notices,
) -> None:
    notices.done.append(
        f"Submissions: {len(outcomes['new'])} new, {len(outcomes['newer'])} replaced, "
        f"{len(outcomes['same'] + outcomes['retimed'])} unchanged; {len(outcomes['absent'])} not handed in."
    )
    notices.warn_of(outcomes["newer"], "Replaced", f"The earlier submissions are in imports/{assignment}/.")
    notices.warn_of(outcomes["withdrawn"], f"With work in submitted/, but none in {lms.name}", "It is kept.")
    absent = set(outcomes["absent"])
    works = {name: who.work for name, who in enrolment.students.items() if who.work and name not in absent}
    drafts = [name for name in works if works[name].draft]
    notices.warn_of(drafts, "Drafts, which are graded here", "`push` holds their marks back.")
    if enrolment.due:
        book = read_book(course, assignment)
        times = {name: (work.counted or work.time).astimezone(UTC) for name, work in works.items()}
        late = [name for name in works if seconds_late(book, name, times[name].replace(tzinfo=None))]
        notices.warn_of(late, "Late by the LMS's time, with any extension")
