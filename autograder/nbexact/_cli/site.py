"""The commands that let people in to the course site."""

from pathlib import Path

import click

from nbexact._cli.teaching import open_course


@click.command()
@click.option(
    "--roster", type=click.Path(exists=True, dir_okay=False, path_type=Path), help="The class (CSV), to add."
)
@click.option("--staff", metavar="ID", multiple=True, help="A teacher or a marker. May be repeated.")
@click.option("--renew", metavar="ID", multiple=True, help="Replace this link, and end its sessions.")
@click.option("--url", metavar="ADDRESS", help="Where students reach the site. It is remembered.")
@click.option(
    "-o", "--output", type=click.Path(dir_okay=False, path_type=Path), required=True, help="The CSV."
)
def links(
    roster: Path | None, staff: tuple[str, ...], renew: tuple[str, ...], url: str | None, output: Path
) -> None:
    """Write each person's own link to the site. Links that exist are kept."""
    from nbexact._web.site.links import make_links

    click.echo("\n".join(make_links(open_course(), roster, staff, renew, url, output)))
