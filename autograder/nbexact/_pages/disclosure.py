"""What a student may see of their autograded notebook, which holds hidden tests and mark schemes.

A locked cell shows its released text. A cell that had more than that shows no output. No traceback is
shown anywhere: a failure is told by pointing at lines that are on the page already, or, on a page with
solutions, by the one hidden statement that failed.
"""

import ast
import base64
import builtins
import difflib
import html
import json
import re
import textwrap
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from nbexact._errors import CourseError
from nbexact._pages.markup import NO_PREAMBLE, Preamble, preambles
from nbexact._runner.outputs import told
from nbexact._student import layout
from nbexact._syntax import parse

#: Text kept of one output.
MAX_OUTPUT = 10_000
#: An image or an HTML output that is larger is left out.
MAX_IMAGE, MAX_HTML = 5_000_000, 200_000

_COLOURS = re.compile(r"\x1b\[[\d;]*[A-Za-z]")
_FRAME = re.compile(r"^ *Cell In ?\[(\d+)\], line (\d+)(, in )?", re.MULTILINE)
_LIBRARY_FRAME = re.compile(r"^ *File ", re.MULTILINE)
#: HTML that means nothing, or something else, once these are taken out.
_INTERACTIVE = re.compile(r"<(script|input|iframe|svg|canvas|video|audio)\b", re.IGNORECASE)
_ERRORS = {*vars(builtins), "LinAlgError", "NotFittedError", "ShapeError", "StdinNotImplementedError"}
_IMAGES = ("image/png", "image/jpeg", "image/gif", "image/svg+xml")

Notebook = Mapping[str, Any]


@dataclass(frozen=True)
class ShownOutput:
    kind: Literal["text", "stderr", "html", "markdown", "image", "withheld", "large"]
    content: str = ""

    @property
    def has_columns(self) -> bool:
        """Text that is laid out with spaces, and that wrapping would scramble."""
        return (
            self.kind == "text" and "\n" in self.content.strip() and bool(re.search(r"  |[|│]", self.content))
        )


@dataclass(frozen=True)
class Failure:
    #: The exception's name; empty when even that could carry something hidden.
    error: str
    message: str
    #: The index of the failing line in the cell as shown.
    line: int | None
    #: The failing line is known to be a hidden one.
    hidden: bool
    #: The line of another cell, such as the student's function, that raised the error.
    origin: str
    #: The error came through a hidden line, or may have, so its message is left out.
    withheld: bool
    #: The hidden statement that failed, on a page with solutions.
    statement: str = ""


@dataclass(frozen=True)
class ShownCell:
    id: str
    grade_id: str
    #: "code", "markdown" or "raw".
    kind: str
    source: str
    #: The student's to fill in.
    answer: bool = False
    has_hidden: bool = False
    outputs: tuple[ShownOutput, ...] = ()
    failure: Failure | None = None
    images: Mapping[str, str] = field(default_factory=dict)
    preamble: Preamble = NO_PREAMBLE
    #: An answer that is as it was released.
    untouched: bool = False
    #: An answer that was given on the site, and its text if it is a value.
    on_site: bool = False
    typed: str | None = None


def is_for_markers(cell: Mapping[str, Any]) -> bool:
    return cell["metadata"] == layout.FOR_MARKERS and cell["cell_type"] == "markdown"


def read_cells(path: Path, remedy: str) -> Notebook:
    try:
        # nbformat's reader takes several times as long.
        notebook = json.loads(path.read_bytes(), object_hook=_with_lines_joined)
        return {"cells": notebook["cells"], "metadata": notebook.get("metadata", {})}
    except FileNotFoundError:
        raise CourseError(f"{path} is missing. {remedy}") from None
    except (ValueError, KeyError, TypeError, RecursionError) as error:
        raise CourseError(f"{path} is damaged ({error}). {remedy}") from error


def _with_lines_joined(entry: dict[str, Any]) -> dict[str, Any]:
    for key, value in entry.items():
        if type(value) is list and key.startswith(("source", "text", "image/")):
            entry[key] = "".join(map(str, value))
    return entry


def disclose(
    autograded: Notebook, released: Notebook, hidden_messages: bool = False, solutions: bool = False
) -> list[ShownCell]:
    """Of a hidden assert that failed, `hidden_messages` shows the message, and `solutions` the statement."""
    originals = {_grade_id(cell): cell for cell in released["cells"]}
    views = [_View(cell, originals) for cell in autograded["cells"] if not is_for_markers(cell)]
    censor = _Censor(views, hidden_messages, solutions)
    before = preambles([view.source if view.cell["cell_type"] == "markdown" else "" for view in views])
    return [_disclosed(view, censor, preamble) for view, preamble in zip(views, before, strict=True)]


def _grade_id(cell: Mapping[str, Any]) -> str:
    return str(cell["metadata"].get("nbgrader", {}).get("grade_id") or "")


class _View:
    """A cell as it ran, and as it is shown. Roles come from the release: students can edit metadata."""

    def __init__(self, cell: Mapping[str, Any], originals: Mapping[str, Any]) -> None:
        self.cell, self.grade_id = cell, _grade_id(cell)
        original = originals.get(self.grade_id) if self.grade_id else None
        role = original["metadata"]["nbgrader"] if original else {}
        self.answer = bool(role.get("solution"))
        self.source: str = cell["source"]
        if self.grade_id and not self.answer:
            self.source = original["source"] if original else ""
        self.untouched = self.answer and self.source.split() == (original or cell)["source"].split()
        self.has_hidden = self.source.split() != cell["source"].split()

    def shown_line(self, number: int) -> int | None:
        """Where a line of a traceback is in the cell as shown; None if it is not shown."""
        ran, shown = self.cell["source"].split("\n"), self.source.split("\n")
        # IPython counts from the first line that is not blank.
        index = number - 1 + next((n for n, line in enumerate(ran) if line.strip()), 0)
        if ran == shown:
            return index if 0 <= index < len(shown) else None
        for block in difflib.SequenceMatcher(None, ran, shown, autojunk=False).get_matching_blocks():
            if block.a <= index < block.a + block.size:
                return block.b + index - block.a
        return None

    def statement(self, number: int) -> str:
        """The statement at a line of a traceback. For a loop, or what cannot be parsed, that line alone."""
        source = re.sub(r"\A\s*\n", "", self.cell["source"])
        first = last = number
        with suppress(SyntaxError, ValueError):
            for node in ast.walk(parse(source)):
                is_simple = not (hasattr(node, "body") or hasattr(node, "cases"))
                if (
                    isinstance(node, ast.stmt)
                    and is_simple
                    and node.lineno <= number <= (node.end_lineno or 0)
                ):
                    first, last = node.lineno, node.end_lineno or number
        return textwrap.dedent("\n".join(source.split("\n")[first - 1 : last]))


class _Censor:
    def __init__(self, views: list[_View], hidden_messages: bool, solutions: bool) -> None:
        self.hidden_messages, self.solutions = hidden_messages, solutions
        self.visible = "\n".join(view.source for view in views)
        self.by_count = {str(view.cell.get("execution_count")): view for view in views}
        lines = {
            line.strip() for view in views if view.has_hidden for line in view.cell["source"].split("\n")
        }
        # Shorter lines, such as `else:`, tell nothing and would match by chance.
        self.secrets = [line for line in lines if len(line) >= 8 and line not in self.visible]

    def quotes(self, text: str) -> bool:
        """Warnings and printed tracebacks quote the lines that they come through."""
        return any(secret in text for secret in self.secrets)

    def frames(self, traceback: str) -> list[tuple[_View, int, bool]]:
        """Each frame's cell and line, and whether it is inside a function."""
        found = _FRAME.findall(traceback)
        return [
            (self.by_count[n], int(line[:9]), bool(inner)) for n, line, inner in found if n in self.by_count
        ]


def _disclosed(view: _View, censor: _Censor, preamble: Preamble) -> ShownCell:
    outputs = view.cell.get("outputs", [])
    errors = [output for output in outputs if output["output_type"] == "error"]
    # Grading put these there if the real ones came after a hidden test or case, and could tell of it.
    rehearsed = view.cell["metadata"].get(layout.SHOWN_OUTPUTS, outputs)
    others = [output for output in rehearsed if output["output_type"] != "error" and not view.has_hidden]
    attachments = view.cell.get("attachments", {})
    typed = view.cell["metadata"].get(layout.TYPED)
    typed = typed if isinstance(typed, dict) else None
    return ShownCell(
        id=view.cell.get("id", ""),
        grade_id=view.grade_id,
        kind=view.cell["cell_type"],
        source=view.source,
        answer=view.answer,
        has_hidden=view.has_hidden,
        outputs=tuple(shown for output in others if (shown := _output(output, censor))),
        failure=_failure(errors[0], view, censor, errors[0] in rehearsed) if errors else None,
        images=attached_images(attachments),
        preamble=preamble,
        untouched=view.untouched,
        on_site=typed is not None,
        typed=str(typed["text"]) if typed and "text" in typed else None,
    )


def _failure(error: Mapping[str, Any], view: _View, censor: _Censor, is_own: bool) -> Failure:
    """`is_own` tells that the student's code raises the same error without hidden tests."""
    traceback = _COLOURS.sub("", "\n".join(error["traceback"]))
    frames = censor.frames(traceback)
    own = [number for place, number, inner in frames if place is view and not inner]
    line = view.shown_line(own[-1]) if own else None
    origin = ""
    if frames and (place := frames[-1][0]) is not view and not place.has_hidden:
        index = place.shown_line(frames[-1][1])
        origin = "" if index is None else place.source.split("\n")[index].strip()
    name, message = told({"ename": error["ename"], "evalue": _COLOURS.sub("", error["evalue"])})
    hidden = bool(own) and line is None and view.has_hidden
    if view.has_hidden:
        # Its traceback quotes the lines around the failing one, and is never shown.
        withheld = not own or any(p.has_hidden and p.shown_line(n) is None for p, n, _ in frames)
    else:
        withheld = any(place.has_hidden for place, *_ in frames) or censor.quotes(traceback)
    withheld = withheld or not is_own
    if hidden and censor.hidden_messages and name == "AssertionError":
        # Not one that a library or the student's code raised, which could hold the test's values.
        withheld = not all(place is view for place, *_ in frames) or bool(_LIBRARY_FRAME.search(traceback))
    if withheld := withheld or censor.quotes(message):
        # A student's code chooses the name of what it raises, and could spell a test's arguments in it.
        defined = re.search(rf"\bclass {re.escape(name[:80])}\b", censor.visible)
        name, message = name if name in _ERRORS or defined else "", ""
    statement = view.statement(own[-1]) if hidden and censor.solutions else ""
    return Failure(name[:80], _shortened(message), line, hidden, origin, withheld, statement)


def _output(output: Mapping[str, Any], censor: _Censor) -> ShownOutput | None:
    data = output.get("data", {})
    texts = [output.get("text", ""), *(value for key, value in data.items() if key.startswith("text/"))]
    if censor.secrets:
        marked_up = re.sub(r"<[^<>]*>", "", data.get("text/html", "") + data.get("image/svg+xml", ""))
        if censor.quotes(_COLOURS.sub("", "\n".join([*texts, html.unescape(marked_up)]))):
            return ShownOutput("withheld")
    if output["output_type"] == "stream":
        text = _shortened(_COLOURS.sub("", output["text"]))
        return ShownOutput("stderr" if output["name"] == "stderr" else "text", text) if text.strip() else None
    if any(kind in data for kind in _IMAGES):
        return ShownOutput("image", url) if (url := _image(data)) else ShownOutput("large")
    if "text/html" in data and len(data["text/html"]) <= MAX_HTML:
        has_text = not re.fullmatch(r"(<.*>)?", data.get("text/plain", ""))
        if not (has_text and _INTERACTIVE.search(data["text/html"])):
            return ShownOutput("html", data["text/html"])
    for kind in ("text/markdown", "text/latex"):
        if kind in data and len(data[kind]) <= MAX_OUTPUT:
            return ShownOutput("markdown", data[kind])
    return (
        ShownOutput("text", _shortened(_COLOURS.sub("", data["text/plain"])))
        if "text/plain" in data
        else None
    )


def attached_images(attachments: Mapping[str, Mapping[str, str]]) -> dict[str, str]:
    """A cell's attachments as data URLs, by name."""
    return {name: url for name, data in attachments.items() if (url := _image(data))}


def _image(data: Mapping[str, str]) -> str | None:
    """In an `img` element, an SVG runs no script and loads nothing."""
    kind = next((kind for kind in _IMAGES if kind in data), None)
    if kind is None or len(data[kind]) > MAX_IMAGE:
        return None
    content = data[kind]
    if content.lstrip().startswith("<"):
        content = base64.b64encode(content.encode(errors="replace")).decode()
    return f"data:{kind};base64,{re.sub(r'[^A-Za-z0-9+/=]', '', content)}"


def _shortened(text: str) -> str:
    half = MAX_OUTPUT // 2
    return text if len(text) <= MAX_OUTPUT else f"{text[:half]}\n[…]\n{text[-half:]}"
