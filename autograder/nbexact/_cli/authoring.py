"""The commands for writing exercises."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import click

from nbexact._catalogue import LANGUAGES
from nbexact._cli.terminal import table
from nbexact._errors import AuthorError, CourseError, NeedsExtra
from nbexact._exercise.files import exercise_names


def known_exercises(root: Path, names: tuple[str, ...]) -> list[str]:
    from nbexact._exercise.errors import suggestion

    known = exercise_names(root)
    if not known:
        raise CourseError(f"There is no exercise in {root}. Use `nbexact new NAME`, or `nbexact init DIR`.")
    # As the shell completes them.
    wanted = [Path(name).stem for name in names]
    if unknown := [name for name in wanted if name not in known]:
        raise CourseError(f"There is no exercise {unknown[0]}. {suggestion(unknown[0], known)}")
    return wanted or known


@click.command("list")
def list_() -> None:
    """List the course's exercises."""
    from nbexact._exercise.loader import load
    from nbexact._notebooks.nbgrader.course import Course

    course = Course.open()
    rows, errors, remarks = [], list[str](), list[str]()
    for name in known_exercises(course.root, ()):
        try:
            solved = load(course.root, name)
        except AuthorError as error:
            (remarks if isinstance(error, NeedsExtra) else errors).append(str(error))
            continue
        points = sum(part.part.points for part in solved.parts.values())
        rows.append(
            [
                name,
                solved.title(course.language),
                f"{len(solved.parts)}",
                f"{points:g}",
                ", ".join(solved.variants),
            ]
        )
    table(["Exercise", "Title", "Parts", "Points", "Named variants"], rows)
    for remark in remarks:
        click.echo(remark)
    if errors:
        raise AuthorError("\n".join(errors))


@click.command()
@click.argument("name")
def new(name: str) -> None:
    """Write a small working exercise to start from."""
    from nbexact._notebooks.nbgrader.course import Course
    from nbexact._setup.creating import create_exercise

    course = Course.open()
    for path in create_exercise(course.root, name, course.language):
        click.echo(f"Wrote {path.relative_to(course.root)}")
    click.echo(f"Edit both, then run `nbexact preview {name}` and `nbexact check {name}`.")
    click.echo(f"To set it, add a raw cell holding `exercise: {name}` to a notebook in source/.")


@click.command()
@click.argument("name")
@click.option("--variant", help="A named variant, or a number from the class report.")
@click.option("--assignment", help="Whose variants the number counts, if several set the exercise.")
@click.option("--lang", type=click.Choice(LANGUAGES), help="Instead of the course's language.")
def preview(name: str, variant: str | None, assignment: str | None, lang: str | None) -> None:
    """Show one variant with its solution, as HTML."""
    from nbexact._exercise.loader import load
    from nbexact._notebooks.nbgrader.course import Course
    from nbexact._notebooks.nbgrader.outputs import Output
    from nbexact._reports.preview import choose_variant, preview_page

    course = Course.open()
    loaded = load(course.root, known_exercises(course.root, (name,))[0])
    solved, parameters, origin = choose_variant(course, loaded, variant, assignment)
    path = course.root / "previews" / f"{solved.name}.html"
    Output(course.root, path).write(preview_page(solved, parameters, lang or course.language, origin))
    click.echo(f"{origin['en']}\nWrote {path}".strip())


@click.command()
@click.argument("names", nargs=-1)
def check(names: tuple[str, ...]) -> None:
    """Audit exercises, all of them by default."""
    from nbexact._clock import cores
    from nbexact._marking.workers import Workers
    from nbexact._notebooks.nbgrader.course import Course
    from nbexact._notebooks.release.notebook import EXPAND, r_kernels

    course = Course.open()
    starting = Workers(min(cores(), len(names) or cores()), ready=[EXPAND])
    workers = click.get_current_context().with_resource(starting)
    from nbexact._notebooks.release import expand

    in_r = r_kernels(course)

    def audit(name: str) -> tuple[bool, str]:
        try:
            arguments = (course.root, name, course.settings.pool_size, course.language, in_r.get(name))
            count, remarks = workers.call(expand.check, *arguments, seconds=expand.POOL_SECONDS)
        except AuthorError as error:
            if isinstance(error, NeedsExtra) and not names:
                return True, f"skipped {error}"
            return False, f"FAILED  {name}: {error}"
        return True, "\n        ".join([f"ok      {name}: {count} variant{'s' * (count != 1)}", *remarks])

    passed = True
    with ThreadPoolExecutor(workers.count) as threads:
        for good, text in threads.map(audit, known_exercises(course.root, names)):
            click.echo(text)
            passed &= good
    if not passed:
        raise SystemExit(1)
