"""The commands of an assignment's cycle: release, collect, grade, feedback, report."""

from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING

import click

from nbexact._cli.terminal import progress, tell
from nbexact._errors import CourseError

if TYPE_CHECKING:
    from nbexact._book.status import ClassStatus
    from nbexact._notebooks.nbgrader.course import Course


def assignment_name(value: str) -> str:
    """As the shell completes it, `source/ps1/` means ps1."""
    return value.rstrip("/").rpartition("/")[2]


assignment_argument = click.argument("assignment", type=assignment_name)
solutions_option = click.option(
    "--solutions", is_flag=True, help="Put reference values and worked solutions in the feedback."
)
before_deadline_option = click.option(
    "--before-deadline", is_flag=True, help="Send solutions even while someone's deadline is open."
)


def open_course() -> "Course":
    """The demo hands its own course to the commands that it runs."""
    from nbexact._notebooks.nbgrader.course import Course
    from nbexact._notebooks.nbgrader.sharing import shared_with_graders

    context = click.get_current_context()
    course: Course = context.obj or Course.open()
    context.with_resource(shared_with_graders(course))
    return course


def for_the_exchange(course: "Course", status: "ClassStatus", students: list[str]) -> list[str]:
    """Those of the students whose feedback may go through it now. It says why the others' does not."""
    from nbexact._lms.notices import Notices
    from nbexact._notebooks.nbgrader.secrecy import why_results_wait
    from nbexact._notebooks.nbgrader.site_collecting import came_by_site

    notices = Notices()
    if on_site := came_by_site(course, status.book.assignment).intersection(students):
        notices.done.append(f"To be read on the site, each when their results may be seen: {len(on_site)}.")
    rest = [student for student in students if student not in on_site]
    early = list(filter(status.results_wait, rest))
    notices.warn_of(early, f"Held back, as {why_results_wait(course, status.book)}")
    tell(notices)
    return [student for student in rest if student not in early]


def _warn(status: "ClassStatus") -> None:
    if students := status.to_grade("outdated"):
        names = ", ".join(students[:10]) + ", …" * (len(students) > 10)
        click.echo(
            f"Warning: something has changed since these were graded ({len(students)}): {names}. "
            f"Run `nbexact grade {status.book.assignment}`.",
            err=True,
        )
    for problem in status.problems():
        click.echo(f"Problem: {problem}", err=True)


@click.command()
@assignment_argument
@click.option("--due", metavar="DATE", help="Such as '1 February 18:00 Europe/Paris', or 'Friday'.")
@click.option(
    "--roster",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="The class (CSV), so that the notebook catches a mistyped id.",
)
@click.option("--site", is_flag=True, help="Also set it on the course site, as homework or a test.")
@click.option("--opens", metavar="DATE", help="When it opens on the site, or 'now'.  [default: now]")
@click.option("--tries", type=click.IntRange(1, 100), help="Checks for each part of homework.  [default: 3]")
@click.option("--minutes", type=click.IntRange(1, 7 * 24 * 60), help="Make it a test, with this time limit.")
def release(
    assignment: str,
    due: str | None,
    roster: Path | None,
    site: bool,
    opens: str | None,
    tries: int | None,
    minutes: int | None,
) -> None:
    """Audit, freeze the variants, generate and release.

    Releasing again keeps the dates and the site's settings, and changes only those that are given.
    """
    from nbexact._notebooks.grading.status import read_status
    from nbexact._notebooks.nbgrader.dates import read_deadline
    from nbexact._notebooks.release.assignment import release, require_releasable
    from nbexact._notebooks.release.scheduling import Options, described, read_opening

    course, now = open_course(), datetime.now(UTC)
    opening = None if opens is None else read_opening(course, opens, now)
    deadline = None if due is None else read_deadline(due, course.zone, now)
    options = Options(site, opening, deadline, tries, minutes, now)
    if roster:
        from nbexact._lms.roster import enrol_class

        require_releasable(course, assignment, options)
        tell(enrol_class(course, roster))
    with progress(f"Auditing and releasing {assignment}", None):
        remarks = release(course, assignment, options)
    click.echo("\n".join([*remarks, *described(course, assignment, options)]))
    if course.students(assignment):
        _warn(read_status(course, assignment, update_gradebook=True))


@click.command()
@assignment_argument
def collect(assignment: str) -> None:
    """Collect each student's latest submission from the exchange and the site."""
    from nbexact._notebooks.nbgrader.exchange import exchange
    from nbexact._notebooks.nbgrader.secrecy import read_decisions, why_no_files
    from nbexact._notebooks.nbgrader.site_collecting import collect_site

    course = open_course()
    course.require_source(assignment)
    problems: list[str] = []
    try:
        with course.listening() as heard:
            if reason := why_no_files(read_decisions(course, assignment)):
                click.echo(f"The exchange was not read, as {reason}.")
            else:
                problems = getattr(exchange(course, "collect", assignment, update=True), "problems", [])
    finally:
        typed = collect_site(course, assignment)
    if typed:
        click.echo(f"New or changed work from the site: {len(typed)}.")
    for line in [
        *heard.warnings,
        *problems,
        f"Submissions of {assignment} in all: {len(course.students(assignment))}.",
    ]:
        click.echo(line)
    if problems:
        raise SystemExit(1)


@click.command()
@assignment_argument
@click.option("--student", "chosen", metavar="ID", multiple=True, help="Only this student. May be repeated.")
@click.option(
    "--jobs", type=click.IntRange(1), help="Notebooks to run at once.  [default: one for each core]"
)
@click.option("--force", is_flag=True, help="Also grade what has not changed.")
@click.option("--scheduler", metavar="ADDRESS", help="Run the notebooks on this Dask cluster.")
@click.option("--no-sandbox", is_flag=True, help="Run students' code unconfined, with your own rights.")
def grade(
    assignment: str,
    chosen: tuple[str, ...],
    jobs: int | None,
    force: bool,
    scheduler: str | None,
    no_sandbox: bool,
) -> None:
    """Grade submitted/ into autograded/ and the gradebook."""
    if not scheduler:
        _warm_a_runner(assignment)
    from nbgrader.converters import Autograde

    from nbexact._clock import cores
    from nbexact._notebooks.grading.run import grade_students
    from nbexact._notebooks.grading.status import status_as_graded
    from nbexact._notebooks.grading.summary import Summary
    from nbexact._notebooks.grading.unreleased import saved_since_release
    from nbexact._notebooks.nbgrader.gradebook.keeper import read_book
    from nbexact._notebooks.nbgrader.site_collecting import collect_site

    course = open_course()
    course.require_source(assignment)
    if no_sandbox:
        course.parent.config.Nbexact.sandbox = False
    collect_site(course, assignment, chosen or None)
    students = course.students(assignment)
    if (student := next((each for each in chosen if each not in students), None)) is not None:
        raise CourseError(
            f"{student} has no submission: there is no {course.submitted(assignment, student)}."
        )
    if not students:
        raise CourseError(
            f"There is no submission of {assignment}: run `nbexact collect` or `nbexact import`."
        )
    students = list(dict.fromkeys(chosen)) or students
    directory = course.narrowed(assignment, chosen[0] if len(chosen) == 1 else "*")
    converter = Autograde(coursedir=directory, parent=course.parent, force=force)
    summary = Summary()
    with progress(f"Grading {assignment}", len(students)) as advance:
        for result in grade_students(converter, assignment, students, jobs or cores(), scheduler):
            summary.add(result)
            advance()
    summary.add_holds(status_as_graded(course, read_book(course, assignment)))
    for line in summary.lines():
        click.echo(line)
    if edited := saved_since_release(course, assignment):
        click.echo(
            f"Warning: edited since the last release: {', '.join(path.name for path in edited)}. Points and "
            f"assert tests come from the release: if they changed, run `nbexact release {assignment}` and "
            "grade again.",
            err=True,
        )
    if summary.failed:
        raise SystemExit(1)


def _warm_a_runner(assignment: str) -> None:
    """Importing nbgrader leaves the other cores idle for longer than a runner takes to start."""
    from nbexact._notebooks.grading.preload import likely_modules, may_have_notebooks

    if not may_have_notebooks(assignment):
        return
    from nbexact._runner.job import Setup
    from nbexact._runner.local import head_start

    guess = Setup(hidden=(Path.cwd(),), warm=likely_modules(assignment))
    click.get_current_context().with_resource(head_start(guess))


@click.command()
@assignment_argument
@click.option(
    "--port", type=click.IntRange(0, 65535), help="On this port.  [default: 8888, or the next free]"
)
@click.option("--no-browser", is_flag=True, help="Only print the address.")
def review(assignment: str, port: int | None, no_browser: bool) -> None:
    """Open the review desk, to settle what waits for a person."""
    from nbexact._notebooks.nbgrader.gradebook.keeper import keeping
    from nbexact._web.desk.server import serve

    with keeping(open_course(), assignment) as keeper:
        keeper.read_in_step()
    serve(assignment, port, not no_browser, click.echo)


@click.command()
@assignment_argument
@click.option("--release", "deliver", is_flag=True, help="Also send the pages through the exchange.")
@solutions_option
@before_deadline_option
@click.option(
    "--zip",
    "archive",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Also write the archive that Moodle takes as feedback files.",
)
@click.option(
    "--roster",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="With --zip: the assignment's grading worksheet.",
)
# For the course site, which runs this for whoever has signed in.
@click.option("--by", "sender", hidden=True, default="")
def feedback(
    assignment: str,
    deliver: bool,
    solutions: bool,
    before_deadline: bool,
    archive: Path | None,
    roster: Path | None,
    sender: str,
) -> None:
    """Write each student's feedback page."""
    from nbexact._clock import cores
    from nbexact._lms.feedback_zip import prepare_zip, write_zip
    from nbexact._notebooks.grading.status import read_status
    from nbexact._notebooks.nbgrader.exchange import send_feedback
    from nbexact._reports.feedback import current_pages, why_held_back, write_feedback
    from nbexact._reports.solutions import Solutions, record_sent, sending
    from nbexact._student.identity import login_name

    if bool(archive) != bool(roster):
        raise click.UsageError("--zip and --roster go together: the worksheet gives the archive's folders.")
    course = open_course()
    sheet = prepare_zip(course, assignment, roster, archive) if archive and roster else None
    status = read_status(course, assignment, update_gradebook=True)
    sends = deliver or bool(archive)
    allowed = sending(course, assignment, asked=solutions and sends, confirmed=before_deadline and sends)
    shown = allowed.solutions
    if solutions and not sends and shown is Solutions.NONE:
        shown = Solutions.TO_READ
        click.echo(
            "The solutions are for you to read. To send them, give --solutions to the command that sends."
        )
    elif allowed.warning:
        click.echo(f"Warning: {allowed.warning}", err=True)
    _warn(status)
    with progress("Writing feedback", len(status.handed_in)) as advance:
        problems = write_feedback(course, status, cores(), advance, shown)
    written = [each for each in status.handed_in if any(course.feedback(assignment, each).glob("*.html"))]
    click.echo(f"Students with feedback: {len(written)}, in {course.feedback(assignment, '<student>')}.")
    if sends and shown is Solutions.TO_SEND:
        record_sent(course, assignment, sender or login_name())
    if deliver:
        sent = 0
        for student in for_the_exchange(course, status, written):
            held = why_held_back(course, assignment, status.students[student])
            if reason := held or send_feedback(course, assignment, student):
                problems[student] = f"{problems.get(student, '')} Not released, as {reason}.".strip()
            sent += not reason
        click.echo(f"Released through the exchange: {sent}.")
    pages = {}
    for student in written if sheet else ():
        if current := current_pages(course, assignment, status.students[student]):
            pages[student] = current[0]
        else:
            left_out = f"Not in the archive, as the page is out of date: run `nbexact grade {assignment}`."
            problems[student] = f"{problems.get(student, '')} {left_out}".strip()
    for student, problem in sorted(problems.items()):
        if problem != status.students[student].problem:
            click.echo(f"{student}: {problem}")
    if sheet and archive:
        tell(write_zip(course, status, sheet, pages, archive))
    if problems or status.problem:
        raise SystemExit(1)


@click.command()
@assignment_argument
def report(assignment: str) -> None:
    """Write the class report."""
    from nbexact._notebooks.grading.status import read_status
    from nbexact._reports.classreport import write_report

    course = open_course()
    status = read_status(course, assignment, update_gradebook=True)
    click.echo(f"Wrote {write_report(course, status)}")
    _warn(status)
    if status.problems():
        raise SystemExit(1)
