"""The commands that exchange files with Canvas and Moodle."""

from pathlib import Path

import click

from nbexact._cli.teaching import assignment_argument, assignment_name, open_course
from nbexact._cli.terminal import tell
from nbexact._errors import CourseError

_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


@click.command()
@assignment_argument
@click.option("--roster", type=_FILE, required=True, help="A Canvas or Moodle sheet, or a list of ids.")
def handout(assignment: str, roster: Path) -> None:
    """Write one self-contained notebook per student, for an LMS or Colab."""
    from nbexact._lms.handouts import hand_out

    tell(hand_out(open_course(), assignment, roster))


@click.command("import")
@assignment_argument
@click.argument("download", metavar="ZIP", type=click.Path(exists=True, path_type=Path))
@click.option("--roster", type=_FILE, required=True, help="Canvas's gradebook or Moodle's worksheet.")
@click.option("--groups", type=_FILE, help="For group work in Canvas: the CSV of its group set.")
def import_(assignment: str, download: Path, roster: Path, groups: Path | None) -> None:
    """Put a Canvas or Moodle download into submitted/."""
    from nbexact._lms.importing import import_download

    tell(import_download(open_course(), assignment, download, roster, groups))


@click.command()
@click.argument("assignments", metavar="ASSIGNMENT...", type=assignment_name, nargs=-1, required=True)
@click.option(
    "--format",
    "form",
    type=click.Choice(["csv", "json", "canvas", "moodle"], case_sensitive=False),
    required=True,
    help="A column per part, all the details, or the roster with the final marks.",
)
@click.option("--roster", type=_FILE, help="The sheet to fill in. With csv or json, more students to list.")
@click.option(
    "-o",
    "--output",
    type=click.Path(dir_okay=False, path_type=Path),
    required=True,
    help="The file to write.",
)
@click.option("--weight", metavar="A=W", multiple=True, help="In the term's total.  [default: A's points]")
@click.option("--best-of", metavar="A,B", multiple=True, help="A resit: the better of these counts, once.")
@click.option(
    "--drop-lowest", metavar="N", type=click.IntRange(0), default=0, help="Leave out each student's N worst."
)
@click.option(
    "--out-of",
    metavar="N",
    type=click.FloatRange(0, 1e6, min_open=True),
    help="The maximum in the LMS, if its sheet does not give it.",
)
@click.option(
    "--overwrite", metavar="STUDENT", multiple=True, help="Replace a mark that was given in the LMS."
)
@click.option(
    "--drafts", is_flag=True, help="Also give Moodle the marks of drafts that are past their due date."
)
def export(
    assignments: tuple[str, ...],
    form: str,
    roster: Path | None,
    output: Path,
    weight: tuple[str, ...],
    best_of: tuple[str, ...],
    drop_lowest: int,
    out_of: float | None,
    overwrite: tuple[str, ...],
    drafts: bool,
) -> None:
    """Write the marks, for a spreadsheet, a program or an LMS. Several assignments give the term's sheet."""
    from nbexact._lms.exporting import export_marks, export_term
    from nbexact._lms.uploading import export_sheet
    from nbexact._notebooks.nbgrader.outputs import Output

    names = list(dict.fromkeys(assignments))
    term, for_lms = len(names) > 1 or weight or best_of or drop_lowest, form in ("canvas", "moodle")
    if for_lms and term:
        raise CourseError(f"--format {form} takes one assignment, unweighted. For the term, use csv or json.")
    if for_lms and not roster:
        raise CourseError(
            f"--format {form} fills in your own sheet: download it, and give it as --roster FILE."
        )
    if not for_lms and (out_of or overwrite or drafts):
        raise CourseError("--out-of, --overwrite and --drafts are for --format canvas or moodle.")
    if output.suffix.lower() in (".xlsx", ".xls", ".ods"):
        raise CourseError(
            f"{output} would not be a workbook, as exports are CSV or JSON. Give -o another name."
        )
    if roster and output.exists() and output.samefile(roster):
        raise CourseError(f"{output} is the roster itself. Give -o another name.")
    course = open_course()
    target = Output(course.root, output, "-o")
    if for_lms and roster:
        tell(export_sheet(course, names[0], form, roster, target, out_of, overwrite, drafts))
    elif term:
        tell(export_term(course, names, form, roster, target, weight, best_of, drop_lowest))
    else:
        tell(export_marks(course, names[0], form, roster, target))
