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


@click.command()
@click.option(
    "--lms-course",
    metavar="ADDRESS",
    help="The course's page in Moodle or Canvas. It is remembered; at first, c.Nbexact.lms_course is used.",
)
@click.option("--url", metavar="ADDRESS", help="Where students reach the site. It is remembered.")
@click.option("--client-id", metavar="NUMBER", help="For Canvas: the developer key's number.")
@click.option("--deployment-id", metavar="ID", help="For Canvas: the app's deployment id.")
@click.option(
    "--issuer", metavar="ADDRESS", help="For a Canvas that is not https://canvas.instructure.com to LTI."
)
@click.option("--renew", is_flag=True, help="Register again, or move the site to another address or course.")
def lti(
    lms_course: str | None,
    url: str | None,
    client_id: str | None,
    deployment_id: str | None,
    issuer: str | None,
    renew: bool,
) -> None:
    """Set up LTI 1.3, and print what to give the LMS's administrator."""
    from nbexact._lms.lti.registration import CANVAS_ISSUER
    from nbexact._web.site.lti.setting_up import set_up

    canvas_ids = None
    if client_id and deployment_id:
        canvas_ids = issuer or CANVAS_ISSUER, client_id.strip(), deployment_id.strip()
    elif issuer:
        raise click.UsageError(
            "--issuer is part of a Canvas registration: give it with both --client-id and --deployment-id."
        )
    elif client_id or deployment_id:
        raise click.UsageError("Give both --client-id and --deployment-id.")
    click.echo(set_up(open_course(), lms_course, url, canvas_ids, renew))
