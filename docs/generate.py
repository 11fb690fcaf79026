"""Write the manual's reference from the code, between each `<!-- generated: NAME -->` and its `<!-- end -->`.

The result is committed, so that it can be read in the repository. With `--check`, nothing is written, and the
exit status is 1 if a page is out of date.
"""

import ast
import inspect
import re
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


def names_in(exercise: str) -> tuple[list[str], list[str]]:
    """Its parts and its parameters. The file is parsed and not run, since running it may need PyTorch."""
    tree = ast.parse((ROOT / "exercises" / f"{exercise}.py").read_text())
    calls = [node for node in ast.walk(tree) if isinstance(node, ast.Call)]
    parts = [call.args[0].value for call in calls if ast.unparse(call.func) == "exercise.ask"]
    draw = next(node for node in tree.body if isinstance(node, ast.FunctionDef) and node.name == "draw")
    return parts, [key.value for key in draw.body[-1].value.keys]


def exercise_lines() -> Iterator[str]:
    yield "| Exercise | Assignment | Parts | Parameters |\n|---|---|---|---|"
    for path in sorted((ROOT / "source").glob("*/*.ipynb")):
        for cell in nbformat.read(path, as_version=4).cells:
            name = yaml.safe_load(cell.source)["exercise"]
            columns = [[name], [path.stem], *names_in(name)]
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


def main() -> None:
    for page in sorted(DOCS.glob("*.md")):
        text = page.read_text()
        current = re.sub(r"<!-- generated: (\w+) -->.*?<!-- end -->", filled, text, flags=re.DOTALL)
        if current == text:
            continue
        if "--check" in sys.argv:
            sys.exit(f"docs/{page.name} is out of date: run `make docs`, and commit it.")
        page.write_text(current)


if __name__ == "__main__":
    main()
