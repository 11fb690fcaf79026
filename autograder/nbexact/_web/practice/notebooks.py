"""A practice notebook: the cells of a released one, for one variant, with checks that ask the server."""

import inspect
from pathlib import Path
from typing import Any

import nbformat

from nbexact._answers.r_capture import string
from nbexact._catalogue import DIALECT, say, wording
from nbexact._errors import AuthorError
from nbexact._exercise.loader import Solved
from nbexact._exercise.parameters import Parameters
from nbexact._exercise.variant import Worksheet
from nbexact._notebooks.release.cells import exercise_cells, helper_entry
from nbexact._notebooks.release.samples import PythonOnly
from nbexact._student import python, r
from nbexact._student.code import CODES
from nbexact._web.practice import asking
from nbexact._web.refusal import Refused

#: The characters of a message from R, once compressed. JupyterHub's proxy takes 16 kB of headers.
MOST_FROM_R = 15_000
_KERNELS = {
    "python": {"name": "python3", "display_name": "Python 3", "language": "python"},
    "r": {"name": "ir", "display_name": "R", "language": "R"},
}
#: What the cells say, by the key that they look up.
_WORDS = {
    "notebook.readable": "practice.readable",
    "checking.callable": "practice.callable",
    **{key: key for key in ("practice.unreachable", "practice.form_alone", "practice.too_large_for_r")},
}


def notebook(solved: Solved, parameters: Parameters, ticket: str, page: str, language: str) -> str:
    """In the dialect at hand. `page` is the address of the exercise."""
    dialect, sheet = DIALECT.get(), Worksheet(solved, parameters)
    code = CODES[dialect]
    practice = {
        "page": page,
        "ticket": ticket,
        "language": language,
        "calls": {name: sheet.calls(part) for name, part in solved.parts.items()},
        "words": {key: wording(entry)[language] for key, entry in _WORDS.items()},
        "most": MOST_FROM_R,
    }
    try:
        entries = {solved.name: helper_entry(solved, [parameters], language) | {"practice": practice}}
    except PythonOnly:
        raise Refused("not_in_r") from None
    address = f"# {say('practice.address')[language]}\n{code.assign({'PRACTICE_PAGE': page})}"
    setup = (_setup_in_r if dialect == "r" else _setup_in_python)(entries, language)
    new = nbformat.v4
    cells = [
        new.new_markdown_cell(
            say("practice.introduction", link=f"{page}?lang={language}#{ticket}")[language]
        ),
        new.new_code_cell(address),
        new.new_code_cell(setup, metadata={"jupyter": {"source_hidden": True}, "cellView": "form"}),
    ]
    # Without nbgrader's marks: it is not to be handed in.
    for cell in exercise_cells(solved, None, language, parameters, False, code):
        cells.append(nbformat.from_dict(cell | {"metadata": {}}))
    return new.writes(new.new_notebook(cells=cells, metadata={"kernelspec": _KERNELS[dialect]}))


def _setup_in_python(entries: dict[str, Any], language: str) -> str:
    return python.setup(entries, language, f"{inspect.getsource(asking)}\nHelper = PracticeHelper")


def _setup_in_r(entries: dict[str, Any], language: str) -> str:
    try:
        usual = r.setup(entries, language)
    except AuthorError:
        raise Refused("not_in_r") from None
    source = string(Path(__file__).with_name("asking.R").read_text("utf-8") + "check")
    beside_ours = f"base::eval(base::str2expression({source}), base::environment(.nbexact$check))"
    return f"{usual}\n.nbexact$check <- {beside_ours}"
