"""The commands for a term's decisions: adjust, extend."""

from typing import TYPE_CHECKING

import click

from nbexact._cli.teaching import assignment_argument, open_course

if TYPE_CHECKING:
    from nbexact._book.decisions import Adjustment


@click.command()
@assignment_argument
@click.option("--drop", metavar="PART", multiple=True, help="Count this part only for those whom it helps.")
@click.option("--even-if-lower", is_flag=True, help="With --drop: count it for nobody.")
@click.option("--give", metavar="PART", multiple=True, help="Give everyone this part's points.")
@click.option("--undo", metavar="PART", multiple=True, help="Count this part as usual again.")
def adjust(
    assignment: str, drop: tuple[str, ...], even_if_lower: bool, give: tuple[str, ...], undo: tuple[str, ...]
) -> None:
    """Drop a part of one assignment, or give everyone its points."""
    from nbexact._notebooks.grading.adjusting import adjust

    if even_if_lower and not drop:
        raise click.UsageError("--even-if-lower goes with --drop.")
    if len({*drop, *give, *undo}) < len(drop + give + undo):
        raise click.UsageError("Name each part once.")
    wishes: dict[str, Adjustment | None] = dict.fromkeys(
        drop, "drop even if lower" if even_if_lower else "drop"
    )
    wishes.update(dict.fromkeys(give, "give"))
    wishes.update(dict.fromkeys(undo))
    click.echo("\n".join(adjust(open_course(), assignment, wishes)))


@click.command()
@assignment_argument
@click.argument("students", metavar="STUDENT...", nargs=-1, required=True)
@click.option("--until", metavar="DATE", help="Such as '15 January 18:00 Europe/Paris', or 'Friday'.")
@click.option("--extra-time", metavar="AMOUNT", help="More time in a test, such as 33% or 20min.")
@click.option("--cancel", is_flag=True, help="Take their extension and extra time back.")
def extend(
    assignment: str, students: tuple[str, ...], until: str | None, extra_time: str | None, cancel: bool
) -> None:
    """Give students an extension, or extra time in a test."""
    from nbexact._notebooks.grading.extending import extend, give_extra_time

    if [until is not None, extra_time is not None, cancel].count(True) != 1:
        raise click.UsageError("Give one of --until DATE, --extra-time AMOUNT and --cancel.")
    if extra_time is None:
        said = extend(open_course(), assignment, students, until)
    else:
        said = give_extra_time(open_course(), assignment, students, extra_time)
    click.echo("\n".join(said))
