"""The commands that talk to Canvas and Moodle: pull, push."""

import os
import sys
from collections.abc import Collection
from datetime import datetime
from functools import cache, partial
from typing import TYPE_CHECKING

import click

from nbexact._cli.lms import tell
from nbexact._cli.teaching import assignment_argument, before_deadline_option, open_course, solutions_option
from nbexact._cli.terminal import progress
from nbexact._errors import CourseError

if TYPE_CHECKING:
    from nbexact._lms.notices import Notices
    from nbexact._lms.sync.remote import LmsAssignment
    from nbexact._notebooks.nbgrader.course import Course
    from nbexact._reports.solutions import Solutions


@cache
def _ask_for_token() -> str:
    return str(click.prompt("Your token for the LMS", hide_input=True, err=True))


def open_site(course: "Course", assignment: str) -> "LmsAssignment":
    from nbexact._lms.sync.connecting import connect
    from nbexact._notebooks.nbgrader.settings import TOKEN

    def get_token() -> str:
        if TOKEN in os.environ or not sys.stdin.isatty():
            return os.environ.get(TOKEN, "")
        return _ask_for_token()

    return connect(course, assignment, get_token)


@click.command()
def token() -> None:
    """Log in to Moodle, and print your token for NBEXACT_LMS_TOKEN."""
    from nbexact._lms.sync.connecting import moodle_address
    from nbexact._lms.sync.moodle.service import log_in

    url = moodle_address(open_course())
    username = click.prompt(f"Your username at {url}", err=True)
    password = click.prompt("Password", hide_input=True, err=True)
    click.echo(log_in(url, username, password))


@click.command()
@assignment_argument
def pull(assignment: str) -> None:
    """Fetch the roster, due dates, groups and new work from Canvas or Moodle."""
    course = open_course()
    notices = pull_from(open_site(course, assignment), course, assignment)
    notices.done.append(f"Next: `nbexact cycle {assignment}`.")
    tell(notices)


def pull_from(lms: "LmsAssignment", course: "Course", assignment: str) -> "Notices":
    from nbexact._lms.sync.pulling import pull, sharing_free_days

    with progress(f"Pulling from {lms.name}", None) as advance:
        notices = pull(course, assignment, lms, advance)
        for name in sharing_free_days(course, assignment):
            try:
                problems = pull(course, name, open_site(course, name), advance).problems
                notices.done.append(f"Also pulled {name}, whose late work takes free days first.")
            except CourseError as error:
                problems = [str(error)]
            notices.problems += [f"Pulling {name}, for its free late days: {each}" for each in problems]
    return notices


@click.command()
@assignment_argument
@click.option("--dry-run", is_flag=True, help="Only show what would change.")
@click.option("--yes", "-y", is_flag=True, help="Do not ask first.")
@click.option(
    "--overwrite", metavar="STUDENT", multiple=True, help="Replace a mark that was changed by hand."
)
@click.option("--drafts", is_flag=True, help="Also send the marks of drafts that are past their due date.")
@solutions_option
@before_deadline_option
def push(
    assignment: str,
    dry_run: bool,
    yes: bool,
    overwrite: tuple[str, ...],
    drafts: bool,
    solutions: bool,
    before_deadline: bool,
) -> None:
    """Send final marks and their feedback to Canvas or Moodle."""
    course = open_course()
    lms = open_site(course, assignment)
    allowed = allowed_solutions(course, assignment, lms, solutions, before_deadline)
    tell(push_to(lms, course, assignment, allowed, overwrite, drafts, dry_run=dry_run, ask=not yes)[0])


def allowed_solutions(
    course: "Course", assignment: str, lms: "LmsAssignment | None", asked: bool, confirmed: bool
) -> "Solutions":
    """The LMS is asked too, as a teacher may have given more time there since the last pull."""
    from nbexact._reports.solutions import sending

    def deadlines() -> list[datetime | None]:
        if not lms:
            return []
        listing = lms.listing()
        return [listing.due, *(who.deadline for who in listing.participants)]

    allowed = sending(course, assignment, asked, confirmed, deadlines)
    if allowed.warning:
        click.echo(f"Warning: {allowed.warning}", err=True)
    return allowed.solutions


def push_to(
    lms: "LmsAssignment",
    course: "Course",
    assignment: str,
    solutions: "Solutions",
    overwrite: Collection[str] = (),
    drafts: bool = False,
    dry_run: bool = False,
    ask: bool = False,
) -> tuple["Notices", list[str]]:
    """Shows the plan. Returns the outcome, and those whose final mark is held back until a person acts."""
    from nbexact._clock import cores
    from nbexact._lms.notices import Notices
    from nbexact._lms.sync.ledger import open_ledger
    from nbexact._lms.sync.pushing import Push
    from nbexact._notebooks.grading.status import read_status
    from nbexact._reports.feedback import current_pages, rewrite_for_sending
    from nbexact._reports.solutions import Solutions, record_sent
    from nbexact._student.identity import login_name

    with open_ledger(course, assignment, lms.address) as ledger:
        delivered = [sent.feedback for sent in ledger.sent.values()]
        unwritten = rewrite_for_sending(
            course, read_status(course, assignment, update_gradebook=True), solutions, cores(), delivered
        )
        pages = partial(current_pages, course, assignment)
        plan = Push(course, assignment, lms, ledger, pages, overwrite, drafts)
        # They end the command, so they wait until the rest is sent.
        problems, plan.notices.problems = plan.notices.problems, []
        tell(plan.notices)
        outcome = Notices()
        if plan.changes and not dry_run:
            if ask:
                click.confirm(f"Send these to {lms.address}?", abort=True)
            with progress(f"Pushing to {lms.name}", len(plan.changes)) as advance:
                outcome = plan.send(advance)
            if solutions is Solutions.TO_SEND:
                record_sent(course, assignment, login_name())
    outcome.problems += [*problems, *(f"{student}: {why}" for student, why in sorted(unwritten.items()))]
    return outcome, plan.stuck
