"""A week's work in one command."""

import glob
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

import click

from nbexact._cli import teaching
from nbexact._cli.lms import tell
from nbexact._cli.sync import allowed_solutions, open_site, pull_from, push_to
from nbexact._cli.terminal import progress
from nbexact._errors import CourseError

if TYPE_CHECKING:
    from nbexact._book.status import ClassStatus
    from nbexact._notebooks.nbgrader.course import Course
    from nbexact._reports.solutions import Solutions

#: Names given for one cause.
_NAMES = 10


@click.command()
@teaching.assignment_argument
@click.option("--release", is_flag=True, help="Also push, without asking, or send feedback by the exchange.")
@click.option(
    "--every", metavar="SECONDS", type=click.IntRange(1), help="Repeat after this wait, until Ctrl-C."
)
@click.option(
    "--jobs", type=click.IntRange(1), help="Notebooks to run at once.  [default: one for each core]"
)
@teaching.solutions_option
@teaching.before_deadline_option
@click.pass_context
def cycle(
    context: click.Context,
    assignment: str,
    release: bool,
    every: int | None,
    jobs: int | None,
    solutions: bool,
    before_deadline: bool,
) -> None:
    """Collect or pull, grade, write feedback and the report, and say what needs a person."""
    if (solutions or before_deadline) and not release:
        raise click.UsageError(
            "--solutions and --before-deadline say what is sent, so they go with --release."
        )
    if every:
        options = {
            "--release": release,
            "--solutions": solutions,
            "--before-deadline": before_deadline,
            f"--jobs={jobs}": jobs,
        }
        _watch([*(option for option, given in options.items() if given), "--", assignment], every)
        return
    from nbexact._notebooks.grading.status import read_status
    from nbexact._notebooks.nbgrader.site_collecting import collect_site
    from nbexact._reports.classreport import write_report

    course = context.obj = teaching.open_course()
    site = open_site(course, assignment) if course.settings.lms_course else None
    if site and release:
        # An assignment that cannot take the marks is refused now, and not once all are graded.
        site.rules()
    imported = not site and _is_imported(course, assignment)
    by_files = (
        f"`nbexact export {assignment}` writes the marks to upload, and for Moodle, "
        f"`nbexact feedback {assignment} --zip` packs the pages."
    )
    if imported and release:
        raise CourseError(f"The work was imported, so --release has nowhere to send anything. {by_files}")
    failed, stuck = [], list[str]()

    def step(name: str, work: Callable[[], object]) -> None:
        """Some students' trouble does not stop the rest."""
        try:
            work()
        except SystemExit:
            failed.append(name)

    if site:
        step("pulling", lambda: tell(pull_from(site, course, assignment)))
    elif not imported:
        step("collecting", partial(context.invoke, teaching.collect, assignment=assignment))
    collect_site(course, assignment)
    if course.students(assignment):
        step("grading", partial(context.invoke, teaching.grade, assignment=assignment, jobs=jobs))
    status = read_status(course, assignment, update_gradebook=True)
    if status.handed_in:
        allowed = allowed_solutions(course, assignment, site, solutions, before_deadline)
        # A push sees to the solutions itself, as it knows which pages students have.
        step(
            "writing feedback", partial(_write_feedback, course, status, jobs, allowed, release and not site)
        )
        click.echo(f"Wrote {write_report(course, status)}")
        if release and site:
            outcome, stuck = push_to(site, course, assignment, allowed)
            step("pushing", partial(tell, outcome))
        elif release:
            step("releasing", partial(_release, course, status, allowed))
        elif imported:
            click.echo(f"Nothing was sent to students: {by_files}")
        else:
            command = f"push {assignment}" if site else f"feedback {assignment} --release"
            if status.book.in_force.schedule:
                click.echo(f"The site shows marks in due time. To send them too: `nbexact {command}`.")
            else:
                click.echo(f"Nothing was sent to students: `nbexact {command}` does that.")
    click.echo("\n" + "\n".join(_for_a_person(status, stuck, failed)))
    if failed or status.problems():
        raise SystemExit(1)


def _is_imported(course: "Course", assignment: str) -> bool:
    """Whether the work comes from an LMS's files, and none of it through the exchange."""
    from nbgrader.exchange import ExchangeFactory
    from nbgrader.exchange.default import ExchangeCollect

    from nbexact._lms.history import SubmissionArchive
    from nbexact._notebooks.nbgrader.site_collecting import came_by_site

    students = set(course.students(assignment)) - came_by_site(course, assignment)
    if not students or not all(
        SubmissionArchive(course, assignment, each).folder.exists() for each in students
    ):
        return False
    # Only collecting tells what an exchange plugin holds.
    in_folder = issubclass(ExchangeFactory(parent=course.parent).collect, ExchangeCollect)
    return in_folder and not any((course.exchange_folder / "inbound").glob(f"*+{glob.escape(assignment)}+*"))


def _write_feedback(
    course: "Course", status: "ClassStatus", jobs: int | None, solutions: "Solutions", for_exchange: bool
) -> None:
    from nbexact._clock import cores
    from nbexact._reports.feedback import current_pages, pages_unlike, write_feedback

    name, students = status.book.assignment, status.students
    done = [each for each in status.handed_in if each not in status.sitting]
    stale = {
        each: students[each]
        for each in done
        if not current_pages(course, name, students[each])
        or (for_exchange and pages_unlike(course.feedback(name, each), solutions))
    }
    with progress("Writing feedback", len(stale)) as advance:
        problems = stale and write_feedback(
            course, replace(status, students=stale), jobs or cores(), advance, solutions
        )
    written = sum(bool(current_pages(course, name, own)) for own in stale.values())
    click.echo(f"Feedback: {written} written, {len(done) - len(stale)} unchanged.")
    _end_with([f"{student}: {problem}" for student, problem in sorted(problems.items())])


def _release(course: "Course", status: "ClassStatus", solutions: "Solutions") -> None:
    from nbexact._notebooks.nbgrader.exchange import send_feedback
    from nbexact._reports.feedback import current_pages
    from nbexact._reports.solutions import Solutions, record_sent
    from nbexact._student.identity import login_name

    name = status.book.assignment
    ready = [each for each in status.handed_in if current_pages(course, name, status.students[each])]
    if solutions is Solutions.TO_SEND:
        record_sent(course, name, login_name())
    ready = teaching.for_the_exchange(course, status, ready)
    reasons = {student: send_feedback(course, name, student) for student in ready}
    click.echo(f"Released through the exchange: {list(reasons.values()).count('')}.")
    _end_with([f"{student}: not released, as {reason}." for student, reason in reasons.items() if reason])


def _end_with(problems: list[str]) -> None:
    from nbexact._lms.notices import Notices

    tell(Notices(problems=problems))


def _for_a_person(status: "ClassStatus", stuck: list[str], failed: list[str]) -> Iterator[str]:
    from nbexact._book.appeals import open_appeals
    from nbexact._book.marks import REFUSAL, TOO_EARLY

    def named(student: str) -> str:
        group = student in status.students and student not in stuck and status.students[student].group
        return f"{student} for {group}" if group else student

    name, everyone = status.book.assignment, status.everyone.values()
    absent = len(status.having("no submission"))
    final = sum(own.state == "graded" for own in everyone)
    yield f"Final marks: {final} of {len(everyone) - absent}. Not handed in: {absent}."
    if status.sitting:
        yield f"Still sitting the test: {len(status.sitting)}."
    ungraded = status.having("not graded") + status.having("outdated")
    to_review = list(dict.fromkeys(d.student for d in status.doubts() if d.cause not in (TOO_EARLY, REFUSAL)))
    if early := set(status.having("open")).difference(to_review):
        yield f"Waiting for more answers or the due date before lost marks are final: {len(early)}."
    questioned = list(dict.fromkeys(appeal.asked.student for appeal in open_appeals(status.book)))
    waiting = {
        "To review or to mark by hand": to_review,
        "Questioned a mark, which counts meanwhile": questioned,
        "Refused, so with no mark": status.having("refused"),
        "Could not be graded": [each for each in ungraded if each not in status.sitting],
        "Final, but held back from the LMS for the reason above": stuck,
    }
    yield (
        "Needs a person:"
        if failed or status.problems() or any(waiting.values())
        else "No mark needs a person."
    )
    for what, students in waiting.items():
        if students:
            names = ", ".join(map(named, students[:_NAMES])) + ", …" * (len(students) > _NAMES)
            yield f"  {what} ({len(students)}): {names}"
    yield from (f"  {problem}" for problem in status.problems())
    if failed:
        yield f"  The problems above, from {' and '.join(failed)}."
    if to_review or questioned or status.having("refused"):
        yield f"Next: `nbexact review {name}`, then `nbexact cycle {name}` again."


def _watch(arguments: list[str], seconds: int) -> None:
    """Each round is a new process, which sees edited settings and cannot take the others down with it."""
    click.echo(f"A round starts {seconds} s after the last one ends. Only changes are shown. Ctrl-C stops.")
    command, last = [sys.executable, "-P", "-m", "nbexact", "cycle", *arguments], None
    try:
        while True:
            done = subprocess.run(
                command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
            )
            if done.stdout != last:
                click.echo(f"\n--- {time.strftime('%F %T')}\n{done.stdout}", nl=False)
            # Later on, this is more likely an outage than a wrong setting.
            if done.returncode == 2 and last is None:
                raise SystemExit(2)
            last = done.stdout
            time.sleep(seconds)
    except KeyboardInterrupt:
        click.echo("Stopped.")
