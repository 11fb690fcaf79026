"""Turn the bytes of a submitted notebook into well-formed cells, or refuse them by name."""

import json
import re
import sys
from codecs import BOM_UTF8
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import nbformat
import puremagic

from nbexact._notebooks.submission.notes import Refusal

MAX_MB = 100
MAX_CELLS = 5000
MAX_CHARACTERS = 10_000_000
MAX_NESTING = 30
#: Metadata whose form nbformat or nbgrader prescribes, and which grading has no use for.
_PRESCRIBED = {"name", "collapsed", "scrolled", "execution", "jupyter", "format", "tags", "nbgrader"}
_PRESCRIBED_OF_NOTEBOOK = {"kernelspec", "language_info", "title", "authors", "orig_nbformat", "widgets"}
#: Why a file that is not JSON is refused, by what its content looks like.
_CAUSES = {".pdf": "pdf", ".zip": "archive", ".html": "web_page", ".xml": "web_page", ".json": "truncated"}
# Unlike `^`, a line break lets the search leap through a long cell.
_STUDENT_ID = re.compile(r"""\nSTUDENT_ID *(?:=|<-) *(?:(["'])(.{0,200}?)\1|(\d{1,100})\b)""")


@dataclass(frozen=True)
class SubmittedCell:
    cell_type: str
    source: str
    #: Its cell id, and the one that Colab keeps in the metadata.
    ids: tuple[str, ...]
    #: Its nbgrader metadata, in whatever state.
    nbgrader: dict[str, Any]
    metadata: dict[str, Any]
    attachments: dict[str, Any]
    #: The student's Python is newer than the grader's, and its saved outputs do not call the syntax wrong.
    maybe_newer_syntax: bool = False


@dataclass(frozen=True)
class Submitted:
    cells: tuple[SubmittedCell, ...]
    metadata: dict[str, Any]
    kernel: object
    #: It has a byte-order mark, or an old version of the notebook format or of nbgrader's.
    old_format: bool

    def typed_id(self) -> str:
        """The last `STUDENT_ID` that the student set, in Python or R. Empty if there is none."""
        code = (f"\n{cell.source}" for cell in self.cells if cell.cell_type == "code")
        found = [quoted or digits for source in code for _, quoted, digits in _STUDENT_ID.findall(source)]
        return found[-1].strip() if found else ""


def read_notebook(path: Path) -> Submitted:
    """Outputs are dropped."""
    if path.stat().st_size > MAX_MB * 2**20:
        raise Refusal("too_large", file=path.name, limit=MAX_MB)
    raw = path.read_bytes()
    try:
        data = json.loads(raw)
    except RecursionError:
        raise Refusal("too_deep", file=path.name, limit=MAX_NESTING) from None
    except ValueError:
        raise Refusal(_what_it_is(raw), file=path.name) from None
    try:
        old_format = not raw.lstrip().startswith(b"{") or "worksheets" in data
        if "worksheets" in data:
            data = nbformat.convert(nbformat.v3.to_notebook_json(data), 4)
        if len(data["cells"]) > MAX_CELLS:
            raise Refusal("too_many_cells", file=path.name, limit=MAX_CELLS)
        metadata = _mapping(data.get("metadata"))
        newer = _is_newer_python(_mapping(metadata.get("language_info")))
        cells = tuple(_cell(cell, newer) for cell in data["cells"])
        kept = _clean({key: value for key, value in metadata.items() if key not in _PRESCRIBED_OF_NOTEBOOK})
    except RecursionError:
        raise Refusal("too_deep", file=path.name, limit=MAX_NESTING) from None
    except (TypeError, KeyError, AttributeError, ValueError, nbformat.ValidationError):
        raise Refusal("not_notebook", file=path.name) from None
    if sum(len(cell.source) for cell in cells) > MAX_CHARACTERS:
        raise Refusal("too_long", file=path.name, limit=MAX_CHARACTERS)
    old_format |= any(cell.nbgrader and cell.nbgrader.get("schema_version") != 3 for cell in cells)
    return Submitted(cells, kept, _mapping(metadata.get("kernelspec")).get("name"), old_format)


def _what_it_is(raw: bytes) -> str:
    if not (content := raw.removeprefix(BOM_UTF8).lstrip()):
        return "empty"
    try:
        return next(_CAUSES[m.extension] for m in puremagic.magic_string(content) if m.extension in _CAUSES)
    except (puremagic.PureError, StopIteration):
        return "not_notebook"


def _mapping(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _clean(value: Any, depth: int = 0) -> Any:
    """The same data, fit to be written as UTF-8."""
    if depth > MAX_NESTING:
        raise RecursionError
    if isinstance(value, dict):
        return {_clean(key): _clean(entry, depth + 1) for key, entry in value.items()}
    if isinstance(value, list):
        return [_clean(entry, depth + 1) for entry in value]
    return value.encode(errors="replace").decode() if isinstance(value, str) else value


def _is_newer_python(language: dict[str, Any]) -> bool:
    version = re.match(r"python (\d)\.(\d\d?)\b", f"{language.get('name')} {language.get('version')}")
    return bool(version and tuple(map(int, version.groups())) > sys.version_info[:2])


def _cell(cell: dict[str, Any], newer_python: bool) -> SubmittedCell:
    outputs = outputs if isinstance(outputs := cell.get("outputs"), list) else []
    errors = [_mapping(output).get("ename") for output in outputs]
    metadata = _mapping(cell.get("metadata"))
    kept = {key: value for key, value in metadata.items() if key not in _PRESCRIBED}
    if isinstance(tags := metadata.get("tags"), list):
        kept["tags"] = sorted({tag for tag in tags if isinstance(tag, str) and tag and "," not in tag})
    attachments = {
        name: {
            kind: "".join(content) for kind, content in _mapping(bundle).items() if kind.startswith("image/")
        }
        for name, bundle in _mapping(cell.get("attachments")).items()
    }
    return SubmittedCell(
        cell_type=cell["cell_type"] if cell["cell_type"] in ("code", "raw") else "markdown",
        source=_clean("".join(cell.get("source") or "")),
        ids=tuple(key for key in (cell.get("id"), metadata.get("id")) if isinstance(key, str)),
        nbgrader=_mapping(metadata.get("nbgrader")),
        metadata=_clean(kept),
        attachments=_clean(attachments),
        maybe_newer_syntax=newer_python and "SyntaxError" not in errors,
    )
