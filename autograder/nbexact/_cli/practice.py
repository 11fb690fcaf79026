"""The command that serves practice and the course site."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from nbexact._cli.authoring import known_exercises
from nbexact._cli.teaching import open_course
from nbexact._cli.terminal import table

if TYPE_CHECKING:
    from nbexact._web.practice.tasks import OfferedExercise


@click.command()
@click.argument("names", metavar="[NAME]...", nargs=-1)
@click.option(
    "--port", type=click.IntRange(0, 65535), default=8000, show_default=True, help="0 takes a free one."
)
@click.option(
    "--host",
    metavar="ADDRESS",
    default="127.0.0.1",
    show_default=True,
    help="0.0.0.0 lets other machines in.",
)
@click.option(
    "--prefix",
    metavar="PATH",
    default="/",
    envvar="JUPYTERHUB_SERVICE_PREFIX",
    help="The path that a proxy leaves in front of each address. JupyterHub sets it.",
)
@click.option("--no-solutions", is_flag=True, help="Withhold worked solutions and right answers.")
@click.option("--statistics", is_flag=True, help="Serve nothing: show which parts and mistakes are hardest.")
def serve(
    names: tuple[str, ...], port: int, host: str, prefix: str, no_solutions: bool, statistics: bool
) -> None:
    """Serve the course site, with practice on the named exercises."""
    from nbexact._notebooks.nbgrader.site_database import has_site

    course = open_course()
    with_site = not statistics and has_site(course)
    if not (names or statistics or with_site):
        raise click.UsageError(
            "Name the exercises to offer for practice: `nbexact list` shows them. For the course site, run "
            "`nbexact links` or `nbexact lti` first."
        )
    wanted = list(dict.fromkeys(known_exercises(course.root, names))) if names or statistics else []
    if statistics:
        _show_statistics(course.root, wanted)
        return

    import asyncio
    import os
    import resource
    from contextlib import suppress

    from nbexact._web.listening import Endpoint
    from nbexact._web.serving import serve

    def announce(address: str, offered: dict[str, "OfferedExercise"]) -> None:
        for name, exercise in offered.items():
            if exercise.withheld or exercise.unvarying:
                click.echo(_note(name, exercise))
        click.echo(f"{'The site' if with_site else 'Practice'} is at {address}")
        click.echo("Ctrl+C stops it. `nbexact serve --statistics` shows what students find hard.")

    # Each browser keeps several connections open, and a process usually starts with room for 1024.
    with suppress(ValueError):
        most = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
        resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
    endpoint = Endpoint(host, port, f"/{prefix.strip('/')}/".replace("//", "/"))
    # The grader's own code changes to this folder for a while, which must not surprise another thread.
    os.chdir(course.root)
    asyncio.run(serve(course, wanted, endpoint, not no_solutions, with_site, announce))


def _note(name: str, exercise: "OfferedExercise") -> str:
    if exercise.withheld:
        return (
            f"Note: {name} is set in homework or a test that has not closed. Until it has, "
            f"practice leaves out the verdict and the solution of {', '.join(exercise.withheld)}."
        )
    return (
        f"Note: in {name}, the answer to {', '.join(exercise.unvarying)} is the same whatever the numbers. "
        "If you set it as homework later, students who practised will know it."
    )


def _show_statistics(root: Path, names: list[str]) -> None:
    from nbexact._web.practice.statistics import read_statistics, rows

    exercises, parts, mistakes = rows(read_statistics(root), names)
    if not exercises:
        click.echo("Nobody has practised yet.")
        return
    table(["Exercise", "Draws", "Answers", "Solutions opened"], exercises)
    if parts:
        table(["Part, hardest first", "First tries", "Right at once", "Later tries", "Unreadable"], parts)
    if mistakes:
        table(["Mistake, commonest first", "Part", "Times", "Of the part's answers"], mistakes)
