"""The commands that make a course and check it."""

import csv
import os
import shlex
import shutil
import sys
from collections.abc import Iterator
from datetime import date, timedelta
from pathlib import Path
from typing import TYPE_CHECKING

import click

from nbexact._catalogue import LANGUAGES
from nbexact._cli import site, teaching
from nbexact._cli.terminal import progress, table

if TYPE_CHECKING:
    from nbexact._notebooks.nbgrader.course import Course

#: Where `serve` listens by default.
_ADDRESS = "http://127.0.0.1:8000/"
#: As the user's shell has it, before `main` adds our own programs.
_USERS_PATH = os.environ.get("PATH", os.defpath)

language_option = click.option(
    "--lang", type=click.Choice(LANGUAGES), default="en", show_default=True, help="What students read."
)


@click.command()
@click.argument("folder", metavar="[DIR]", type=click.Path(path_type=Path), default="demo")
@click.option(
    "--students", type=click.IntRange(1, 10_000), default=24, show_default=True, help="The class size."
)
@language_option
@click.pass_context
def demo(context: click.Context, folder: Path, students: int, lang: str) -> None:
    """Take a simulated class through the whole cycle."""
    from nbexact._runner.host_check import check_host
    from nbexact._setup.demo import (
        ASSIGNMENT,
        HOMEWORK,
        PRACTISED,
        TEACHER,
        TEST,
        close_on_the_site,
        demo_course,
        simulate_class,
    )

    def step(title: str) -> None:
        click.secho(f"\n{title}", bold=True)

    step(f"nbexact init {folder}")
    course = context.obj = context.with_resource(demo_course(folder.resolve(), lang))
    step(f"nbexact release {ASSIGNMENT}")
    context.invoke(teaching.release, assignment=ASSIGNMENT)
    step(f"A simulated class of {students} fetches, answers and submits")
    with progress("Students", students) as advance:
        for _ in simulate_class(course, students):
            advance()
    step(f"nbexact collect {ASSIGNMENT}")
    context.invoke(teaching.collect, assignment=ASSIGNMENT)
    # The demo's notebooks are our own, so they may run where nothing can be confined.
    unconfined = not all(finding.holds for finding in check_host())
    step(f"nbexact grade {ASSIGNMENT}{' --no-sandbox' * unconfined}")
    context.invoke(teaching.grade, assignment=ASSIGNMENT, no_sandbox=unconfined)
    step(f"nbexact feedback {ASSIGNMENT} --release")
    context.invoke(teaching.feedback, assignment=ASSIGNMENT, deliver=True)
    step(f"nbexact report {ASSIGNMENT}")
    context.invoke(teaching.report, assignment=ASSIGNMENT)
    close_on_the_site(course)
    due = f"{date.today() + timedelta(days=7)} 18:00 UTC"
    step(f"nbexact release {HOMEWORK} --site --due '{due}'")
    context.invoke(teaching.release, assignment=HOMEWORK, site=True, due=due)
    step(f"nbexact release {TEST} --site --due '{due}' --minutes 30")
    context.invoke(teaching.release, assignment=TEST, site=True, due=due, minutes=30)
    step(f"nbexact links --staff {TEACHER} --url {_ADDRESS} -o links.csv")
    context.invoke(site.links, staff=(TEACHER,), url=_ADDRESS, output=course.root / "links.csv")
    with (course.root / "links.csv").open() as file:
        links = {row["student_id"]: row["link"] for row in csv.DictReader(file)}

    headings, *rows = _marks(course, ASSIGNMENT)
    table(headings, rows)
    student = f"s{min(2, students):03}"
    click.echo(f"Class report:     {course.root / 'reports' / ASSIGNMENT}.html")
    click.echo(f"A student's page: {course.feedback(ASSIGNMENT, student) / ASSIGNMENT}.html")
    program = (
        "nbexact"
        if shutil.which("nbexact", path=_USERS_PATH)
        else f"{shlex.quote(sys.executable)} -m nbexact"
    )
    click.echo("\nTo see the course site, with homework, a test and practice, start it and follow a link:")
    click.echo(f"  cd {shlex.quote(str(folder))} && {program} serve {' '.join(PRACTISED)}")
    click.echo(f"  As a student: {links[student]}")
    click.echo(f"  As a teacher: {links[TEACHER]}")


def _marks(course: "Course", assignment: str) -> Iterator[list[str]]:
    from nbexact._notebooks.grading.status import read_status

    status = read_status(course, assignment)
    exercises = list(dict.fromkeys(cell.name.partition("-")[0] for cell in status.book.cells))
    yield ["Student", *exercises, "Total", ""]
    for student, own in status.students.items():
        if own.marks:
            cells = own.marks.cells
            points = [sum(m.score for m in cells if m.cell.name.startswith(f"{e}-")) for e in exercises]
            total = f"{own.marks.score:g}/{status.book.maximum:g}"
            yield [student, *(f"{p:g}" for p in points), total, "review" if own.doubts else ""]


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(file_okay=False, path_type=Path))
@language_option
@click.option("--exchange", type=click.Path(path_type=Path), help="The exchange.  [default: DIR/exchange]")
def init(folder: Path, lang: str, exchange: Path | None) -> None:
    """Make a course with the bundled exercises."""
    from nbexact._notebooks.nbgrader.course import Course
    from nbexact._setup.creating import create_course
    from nbexact._setup.ignoring import keep_out_of_git

    is_new = create_course(folder, lang, exchange)
    keep_out_of_git(Course.open(folder))
    if is_new:
        click.echo(
            f"Made a course in {folder}. There, run `nbexact doctor`, then `nbexact release optimisation`."
        )
    else:
        click.echo(f"Added the missing bundled exercises and assignments to {folder.resolve()}.")
        if b"nbexact" not in (folder / "nbgrader_config.py").read_bytes():
            click.echo("Now end its nbgrader_config.py with `import nbexact; nbexact.configure(c)`.")


@click.command()
def doctor() -> None:
    """Show what this host can confine, and whether the course is set up right."""
    from nbexact._notebooks.nbgrader.course import Course
    from nbexact._runner.host_check import Diagnosis, check_host
    from nbexact._setup.doctor import examine_course

    def show(title: str, findings: list[Diagnosis]) -> bool:
        click.secho(title, bold=True)
        for finding in findings:
            detail = f": {finding.detail}" if finding.detail else ""
            click.echo(f"  {'ok' if finding.holds else 'NO'}  {finding.name}{detail}")
        return all(finding.holds for finding in findings)

    if not (confined := show("Confinement on this host", list(check_host()))):
        click.echo("  Grading here needs --no-sandbox, or --scheduler with Linux workers.")
    course = Course.open()
    if not course.assignments() and not (course.root / "nbgrader_config.py").exists():
        click.echo(f"There is no course in {course.root}.")
    elif not show(f"The course in {course.root}", list(examine_course(course))):
        raise SystemExit(2)
    if not confined:
        raise SystemExit(1)
