"""Find the marks that may have been lost because the grader lacks something that the student had."""

import re
from collections.abc import Iterator, Mapping

from nbformat import NotebookNode

from nbexact._notebooks.submission.matching import Matching
from nbexact._notebooks.submission.script import grade_id
from nbexact._records import PartRecord

#: How Python, IPython and R say that a library is not installed.
_LIBRARY = re.compile(
    r"\b(ModuleNotFoundError|ImportError)\b.*|UsageError.*not found.*|.*is not a recognised GUI.*"
    r"|.*is not a valid value for backend.*|there is no package called.*"
)
#: How they say that a file or a folder is out of reach.
_FILE = re.compile(
    r"(FileNotFoundError|NotADirectoryError).*|PermissionError.*: ['\"].*"
    r"|cannot (change working directory|open the connection|open file).*|'[^'\n]*' does not exist.*"
)
#: Code that names a place on the student's own computer.
_OWN_COMPUTER = re.compile(r"""\b(setwd|chdir)\(|["'](?:[A-Za-z]:[/\\]|~[/\\]|/\w+/|\.\.[/\\])""")
_SYNTAX = re.compile(r"SyntaxError.*")
MODULE = re.compile(r"(?:No module named|optional dependency) '(\w+)")


def lacking(
    matching: Matching, ran: NotebookNode, parts: Mapping[str, PartRecord]
) -> Iterator[tuple[str, str]]:
    """The grade id of each test that such an error may have cost marks, and the error."""
    slots = {slot.grade_id: slot for slot in matching.slots if slot.grade_id}
    blank = {
        matching.slots[test].grade_id
        for question in matching.template.questions
        if question.answers and all(map(matching.untouched, question.answers))
        for test in question.tests
    }
    newer = {cell.source for cell in matching.cells if cell.maybe_newer_syntax}
    earlier = nearby = ""
    for cell in (cell for cell in ran.cells if cell.cell_type == "code"):
        slot, part = slots.get(name := grade_id(cell) or ""), parts.get(name)
        errors = [f"{o.ename}: {o.evalue[:200]}" for o in cell.outputs if o.output_type == "error"]
        said = part.message["en"] if part else "\n".join(errors)
        # In a locked cell, a missing file may be the assignment's own.
        had_the_file = (slot and slot.locked) or _OWN_COMPUTER.search(cell.source)
        found = _LIBRARY.search(said) or (_FILE.search(said) if had_the_file else None)
        found = found or (_SYNTAX.search(said) if cell.source in newer else None)
        own = found[0][:200] if found else ""
        if slot and slot.test:
            # Further down, an answer that was worked out and is wrong owes nothing to the error.
            judged = part.captured is not None if part else said.startswith("AssertionError")
            if (cause := own or nearby or ("" if judged else earlier)) and name not in blank:
                yield name, cause
            nearby = ""
        elif own:
            earlier = nearby = own
