"""Write the manual's reference from the code, between each `<!-- generated: NAME -->` and its `<!-- end -->`.

The result is committed, so that it can be read in the repository. With `--check`, no page is changed, and the
exit status is 1 if a page is out of date. The pages are then gathered in `build/pages` for the site.
"""

import ast
import inspect
import re
import shutil
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import click
import nbformat
import yaml

import nbexact
from nbexact._cli import commands
from nbexact._notebooks.nbgrader.settings import Nbexact

DOCS = Path(__file__).parent
ROOT = DOCS.parent


def one_line(text: str) -> str:
    return " ".join(text.split())


def command_lines() -> Iterator[str]:
    for name, command in commands.commands.items():
        context = click.Context(command, info_name=name)
        usage = " ".join(piece for piece in command.collect_usage_pieces(context) if piece != "[OPTIONS]")
        yield f"### `{f'nbexact {name} {usage}'.strip()}`\n\n{one_line(command.help)}\n"
        records = [each.get_help_record(context) for each in command.params if isinstance(each, click.Option)]
        options = [f"- `{spelling}`: {one_line(meaning)}" for spelling, meaning in filter(None, records)]
        if options:
            yield "\n".join(options) + "\n"


def setting_lines() -> Iterator[str]:
    yield "| Setting | Default | Meaning |\n|---|---|---|"
    settings = Nbexact.class_own_traits(config=True)
    for name in vars(Nbexact):
        if name in settings:
            yield f"| `{name}` | `{settings[name].default()!r}` | {settings[name].help} |"


def described(name: str, function: Callable[..., Any]) -> str:
    """Annotations are left out, as they name private types."""
    parameters = inspect.signature(function).parameters.values()
    plain = [each.replace(annotation=each.empty) for each in parameters if each.name != "self"]
    return f"- **`{name}{inspect.Signature(plain)}`** {one_line(inspect.getdoc(function))}"


def python_lines() -> Iterator[str]:
    yield described("Exercise", nbexact.Exercise)
    for method in ("ask", "assume", "show", "plot", "require"):
        yield described(f"exercise.{method}", getattr(nbexact.Exercise, method))
    for name in nbexact.__all__:
        if name.islower():
            yield described(name, getattr(nbexact, name))


def parts_of(exercise: str) -> list[str]:
    """The file is parsed and not run, since running it may need PyTorch."""
    tree = ast.parse((ROOT / "exercises" / f"{exercise}.py").read_text())
    calls = [node for node in ast.walk(tree) if isinstance(node, ast.Call)]
    return [call.args[0].value for call in calls if ast.unparse(call.func) == "exercise.ask"]


def exercise_lines() -> Iterator[str]:
    yield "| Exercise | Assignment | Parts |\n|---|---|---|"
    for path in sorted((ROOT / "source").glob("*/*.ipynb")):
        for cell in nbformat.read(path, as_version=4).cells:
            name = yaml.safe_load(cell.source)["exercise"]
            columns = [[name], [path.stem], parts_of(name)]
            yield "| " + " | ".join(", ".join(f"`{each}`" for each in column) for column in columns) + " |"


SECTIONS = {
    "commands": command_lines,
    "settings": setting_lines,
    "python": python_lines,
    "exercises": exercise_lines,
}


def filled(match: re.Match[str]) -> str:
    body = "\n".join(SECTIONS[match[1]]()).strip()
    return f"<!-- generated: {match[1]} -->\n\n{body}\n\n<!-- end -->"


def refresh() -> None:
    for page in sorted(DOCS.glob("*.md")):
        text = page.read_text()
        current = re.sub(r"<!-- generated: (\w+) -->.*?<!-- end -->", filled, text, flags=re.DOTALL)
        if current == text:
            continue
        if "--check" in sys.argv:
            sys.exit(f"docs/{page.name} is out of date: run `make docs`, and commit it.")
        page.write_text(current)


def gather() -> None:
    """In the site, the repository's top pages stand beside the others, so their links are checked too."""
    folder = ROOT / "build" / "pages"
    shutil.rmtree(folder, ignore_errors=True)
    shutil.copytree(DOCS / "pictures", folder / "pictures")
    pages = {page.name: page for page in [*ROOT.glob("C*.md"), *DOCS.glob("*.md")]}
    pages["overview.md"] = ROOT / "README.md"
    contents = (ROOT / "mkdocs.yml").read_text().split()
    for name, page in pages.items():
        if name not in contents:
            sys.exit(f"Add {name} to the nav of mkdocs.yml.")
        (folder / name).write_text(re.sub(r"\]\((docs|\.\.)/", "](", page.read_text()))


if __name__ == "__main__":
    refresh()
    gather()
