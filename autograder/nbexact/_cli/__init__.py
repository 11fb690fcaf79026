"""The command line. Commands import what they need when they run, so that `--help` is instant."""

import atexit
import gc
import os
import sys
import sysconfig
from typing import Any

import click

from nbexact._cli import authoring, cycle, lms, practice, setup, site, sync, teaching, term
from nbexact._errors import AuthorError, CourseError


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise
        except (AuthorError, CourseError, OSError) as error:
            click.echo(f"Error: {error}", err=True)
            raise SystemExit(1 if isinstance(error, AuthorError) else 2) from error


@click.group(
    cls=_Commands,
    commands=[
        *(setup.demo, setup.init, setup.doctor),
        *(authoring.list_, authoring.new, authoring.preview, authoring.check),
        *(teaching.release, teaching.collect, teaching.grade, teaching.review),
        *(teaching.feedback, teaching.report),
        *(term.adjust, term.extend),
        *(site.links, site.lti, practice.serve),
        *(lms.handout, lms.import_, lms.export),
        *(sync.token, sync.pull, sync.push, cycle.cycle),
    ],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(package_name="nbexact")
def commands() -> None:
    """Maths exercises through nbgrader, with each student's own numbers. Run it in a course folder.

    Exit status: 0 done; 1 some submission or exercise could not be handled; 2 a wrong call or a broken
    course.
    """


def skip_unused_grammar() -> None:
    """jsonschema spends half of nbgrader's import time on an optional grammar that no notebook needs."""
    sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]


def main() -> None:
    skip_unused_grammar()
    # By default the collector walks all of nbgrader's objects again and again, as notebooks are read.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    # nbgrader runs `alembic` by name for a new gradebook, and our environment may not be activated.
    os.environ["PATH"] = os.pathsep.join([os.environ.get("PATH", os.defpath), sysconfig.get_path("scripts")])
    commands(prog_name="nbexact")
