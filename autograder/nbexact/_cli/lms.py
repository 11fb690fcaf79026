"""The commands that exchange files with Canvas and Moodle."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

import click

from nbexact._errors import CourseError

if TYPE_CHECKING:
    from nbexact._lms.account import Account

_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


@click.command()
@click.argument("assignment")
@click.option("--roster", type=_FILE, required=True, help="A Canvas or Moodle sheet, or a list of ids (CSV).")
def handout(assignment: str, roster: Path) -> None:
    """Write one self-contained notebook per student, for an LMS or Colab."""
    from nbexact._lms.handouts import hand_out

    _run(hand_out, assignment, roster)


@click.command("import")
@click.argument("assignment")
@click.argument("download", metavar="ZIP", type=_FILE)
@click.option("--roster", type=_FILE, required=True, help="Canvas's gradebook or Moodle's worksheet (CSV).")
def import_(assignment: str, download: Path, roster: Path) -> None:
    """Put a Canvas or Moodle download into submitted/."""
    from nbexact._lms.importing import import_download

    _run(import_download, assignment, download, roster)


@click.command()
@click.argument("assignment")
@click.option(
    "--format",
    "form",
    type=click.Choice(["csv", "json", "canvas", "moodle"], case_sensitive=False),
    required=True,
    help="A column per part, all the details, or the roster filled in.",
)
@click.option("--roster", type=_FILE, help="The sheet to fill in. With csv or json, more students to list.")
@click.option(
    "-o",
    "--output",
    type=click.Path(dir_okay=False, path_type=Path),
    required=True,
    help="The file to write.",
)
def export(assignment: str, form: str, roster: Path | None, output: Path) -> None:
    """Write the marks, for a spreadsheet, a program or an LMS."""
    from nbexact._lms.exporting import export_marks

    _run(export_marks, assignment, form, roster, output)


def _run(job: Callable[..., "Account"], assignment: str, *arguments: object) -> None:
    from nbexact._nbgrader.course import Course

    try:
        account = job(Course.open(), assignment.rstrip("/"), *arguments)
    except OSError as error:
        raise CourseError(f"{error}. Check the path, its permissions and the free space.") from error
    for line in account.done:
        click.echo(line)
    for line in account.warnings:
        click.echo(f"Warning: {line}", err=True)
    for line in account.problems:
        click.echo(f"Problem: {line}", err=True)
    if account.problems:
        raise SystemExit(1)
