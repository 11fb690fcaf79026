"""The roster, due dates, groups and new work, from the LMS into the course."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from unicodedata import normalize

from nbexact._book.lateness import seconds_late
from nbexact._errors import CourseError
from nbexact._lms.account import Account
from nbexact._lms.archive import MAX_DEPTH, Allowance
from nbexact._lms.arrangements import record_extensions, record_groups, record_lateness
from nbexact._lms.history import Age, History, Outcome
from nbexact._lms.importing import STUDENT_LIMIT, tidy
from nbexact._lms.roster import enrol
from nbexact._lms.sync.connection import CutOff, LmsError
from nbexact._lms.sync.enrolment import Enrolment, identify
from nbexact._lms.sync.ledger import Ledger, open_ledger
from nbexact._lms.sync.site import Site, Work
from nbexact._lms.ungrouped import author, no_author
from nbexact._nbgrader.course import Course
from nbexact._nbgrader.dates import set_due_date, spelt
from nbexact._nbgrader.gradebook.keeper import read_book


def pull(course: Course, assignment: str, site: Site, advance: Callable[[], None]) -> Account:
    """`advance` is called once for each submission that is fetched."""
    with open_ledger(course, assignment, site.address) as ledger:
        listing = site.listing()
        account = Account(warnings=list(listing.warnings))
        enrolment = identify(course, assignment, listing, account)
        students = enrolment.students
        groups = f", in {len(enrolment.groups)} groups" * bool(enrolment.groups)
        account.done.append(f"Students in {site.name}'s {site.title!r}: {len(students)}{groups}.")
        ledger.anonymous = listing.anonymous
        if listing.anonymous:
            account.done.append("Marking is anonymous there, so the review desk hides students' names.")
        _warn_if_no_marks_are_taken(site, account)
        enrol(course, assignment, (who.person for who in students.values()))
        _follow_due_date(course, assignment, enrolment.due, account)
        holders = record_groups(course, assignment, enrolment.groups, account)
        record_extensions(course, assignment, {name: who.deadline for name, who in students.items()})
        ledger.terms = {name: enrolment.terms_digest(name) for name in students}

        outcomes: dict[str, list[str]] = defaultdict(list)
        bystanders = _bystanders(course, assignment, site, enrolment, ledger, account)
        for student, who in students.items():
            if holders.get(student, student) != student:
                ledger.work.pop(student, None)
                continue
            in_place = course.submitted(assignment, student).exists()
            if not who.work:
                outcome = "withdrawn" if in_place else "absent"
            elif student in bystanders:
                outcome = "same" if in_place else "absent"
            elif in_place and ledger.work.get(student) == enrolment.work_digest(student):
                outcome = "same"
            else:
                try:
                    outcome = _fetch(course, assignment, site, student, who.work, account)
                except CutOff as error:
                    account.problems.append(f"The pull stopped at {student}. {error}")
                    break
                except (LmsError, OSError) as error:
                    account.problems.append(f"{student} is left out: {error}")
                    continue
                advance()
            outcomes[outcome].append(student)
            if outcome != "not newer":
                ledger.work[student] = enrolment.work_digest(student)
    # The exact time settles what an imported download left open.
    timed = [student for outcome in ("new", "newer", "same", "retimed") for student in outcomes[outcome]]
    record_lateness(course, assignment, dict.fromkeys(timed, False), ())
    _sum_up(course, assignment, site, enrolment, outcomes, account)
    return account


def _warn_if_no_marks_are_taken(site: Site, account: Account) -> None:
    try:
        site.rules()
    except CourseError as error:
        account.warnings.append(f"`push` will not work. {error}")


def _bystanders(
    course: Course, assignment: str, site: Site, enrolment: Enrolment, ledger: Ledger, account: Account
) -> set[str]:
    """Those for whom the LMS lists an ownerless submission that is not theirs to be marked on."""
    works = {name: who.work for name, who in enrolment.students.items() if who.work and who.work.ownerless}
    placed = {name for name in works if course.submitted(assignment, name).exists()}
    unchanged = all(ledger.work.get(name) == enrolment.work_digest(name) for name in works)
    if not works or (placed and unchanged):
        return set(works)
    try:
        with _staged(course, site, "ungrouped", next(iter(works.values())), Account()) as folder:
            named = author(folder, works)
    except CutOff:
        raise
    except (LmsError, OSError) as error:
        account.problems.append(f"The submission of those who are in no group is left out: {error}")
        return set(works)
    if not named:
        account.problems.append(no_author(assignment, works))
    return works.keys() - {named}


def _follow_due_date(course: Course, assignment: str, due: datetime | None, account: Account) -> None:
    with course.gradebook(assignment) as gradebook:
        stored = gradebook.find_assignment(assignment).duedate
    zone, before = course.shown_zone, stored and stored.replace(tzinfo=UTC)
    if due and due != before:
        account.done.append(set_due_date(course, assignment, due.astimezone(zone)))
        if before:
            account.warnings.append(f"That replaces the due date set here, {spelt(before.astimezone(zone))}.")


@contextmanager
def _staged(course: Course, site: Site, student: str, work: Work, account: Account) -> Iterator[Path]:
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
            if len(content := site.download(file)) != file.size:
                raise LmsError(f"{file.path!r} came with {len(content)} bytes of {file.size}. Pull again.")
            target = folder / path
            target.parent.mkdir(parents=True, exist_ok=True)
            (target.with_name(f"{position}-{path.name}") if target.exists() else target).write_bytes(content)
        tidy(folder, account, Allowance(*STUDENT_LIMIT, "a student"))
        yield folder


def _fetch(
    course: Course, assignment: str, site: Site, student: str, work: Work, account: Account
) -> Outcome:
    with _staged(course, site, student, work, account) as folder:
        time = work.time.astimezone(UTC)
        age = Age(max((file.number for file in work.files), default=0), f"{time:%F %T}", f"{time:%F %T}")
        history = History(course, assignment, student)
        counted = (work.counted or time).astimezone(UTC)
        outcome = history.take(folder, age, f"{counted:%F %T.%f} UTC", live=True)
    if outcome == "not newer":
        account.problems.append(
            f"{student}: {history.current} did not come from the LMS, and may be newer. To use the LMS's "
            "work, move that folder away and pull again."
        )
    return outcome


def _sum_up(
    course: Course,
    assignment: str,
    site: Site,
    enrolment: Enrolment,
    outcomes: dict[str, list[str]],
    account: Account,
) -> None:
    account.done.append(
        f"Submissions: {len(outcomes['new'])} new, {len(outcomes['newer'])} replaced, "
        f"{len(outcomes['same'] + outcomes['retimed'])} unchanged; {len(outcomes['absent'])} not handed in."
    )
    account.warn_of(outcomes["newer"], "Replaced", f"The earlier submissions are in imports/{assignment}/.")
    account.warn_of(outcomes["withdrawn"], f"With work in submitted/, but none in {site.name}", "It is kept.")
    absent = set(outcomes["absent"])
    works = {name: who.work for name, who in enrolment.students.items() if who.work and name not in absent}
    drafts = [name for name in works if works[name].draft]
    account.warn_of(drafts, "Drafts, which are graded here", "`push` holds their marks back.")
    if enrolment.due:
        book = read_book(course, assignment)
        times = {name: (work.counted or work.time).astimezone(UTC) for name, work in works.items()}
        late = [name for name in works if seconds_late(book, name, times[name].replace(tzinfo=None))]
        account.warn_of(late, "Late by the LMS's time, with any extension")
