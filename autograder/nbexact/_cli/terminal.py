"""Progress bars and tables."""

import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager

import click

from nbexact._lms.notices import Notices


@contextmanager
def progress(label: str, total: int | None) -> Iterator[Callable[[], None]]:
    """Yields the function that counts one step. Without a terminal it shows nothing."""
    if not sys.stderr.isatty():
        yield lambda: None
        return
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn

    count = [MofNCompleteColumn()] if total else []
    columns = [TextColumn("{task.description}", markup=False), BarColumn(), *count, TimeElapsedColumn()]
    with Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task(label, total=total)
        yield lambda: bar.advance(task)


def table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Column, Table

    drawn = Table(
        *(Column(heading, overflow="fold") for heading in headings), box=box.SIMPLE_HEAD, pad_edge=False
    )
    for row in rows:
        drawn.add_row(*row)
    console = Console(markup=False, highlight=False, emoji=False)
    console.width = console.width if console.is_terminal else 160
    console.print(drawn)


def tell(notices: Notices) -> None:
    for line in notices.done:
        click.echo(line)
    for line in notices.warnings:
        click.echo(f"Warning: {line}", err=True)
    for line in notices.problems:
        click.echo(f"Problem: {line}", err=True)
    if notices.problems:
        raise SystemExit(1)
