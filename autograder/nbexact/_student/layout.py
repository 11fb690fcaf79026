"""The names and the marks of an exercise's cells, shared by release, grading and feedback."""

import re

INTRODUCTION = "nbexact--introduction"
#: The hidden cell that defines `_nbexact` in a student's notebook.
SETUP = "nbexact--setup"
#: The cell in which a student can set their id. It has this cell id, and no grade id.
IDENTITY = "nbexact--id"
#: By this the set-up cell is known, even in a copy that has lost its metadata.
UNPACK = "exec(_zlib.decompress(_base64.b64decode("
UNPACK_R = ".digits <- match(utf8ToInt("
#: The metadata of a cell that grading adds for markers. No page shows such a cell.
FOR_MARKERS = {"nbexact": "for markers"}
#: The key, in a graded cell's metadata, of the outputs that a page shows in place of the cell's own.
SHOWN_OUTPUTS = "nbexact_shown"
#: The key, in the same place, that marks an answer as given on the site. For a value it holds the `text`.
TYPED = "nbexact_typed"

_CHECK = re.compile(r'^(?:_nbexact\.|\.nbexact\$)check\("(\w+)", "(\w+)"\)$', re.MULTILINE)
#: What follows the name of the part in the answer cell of a plot.
NEW_FIGURE = ", ax = plt.subplots()"


def statement_id(exercise: str) -> str:
    return f"{exercise}--statement"


def data_id(exercise: str) -> str:
    return f"{exercise}--data"


def prompt_id(exercise: str, part: str) -> str:
    return f"{exercise}-{part}-prompt"


def answer_id(exercise: str, part: str) -> str:
    return f"{exercise}-{part}-answer"


def check_id(exercise: str, part: str) -> str:
    return f"{exercise}-{part}"


def checked_part(grade_id: str, source: str) -> tuple[str, str] | None:
    """The exercise and the part, if this is a check cell."""
    match = _CHECK.search(source)
    return (match[1], match[2]) if match and grade_id == check_id(match[1], match[2]) else None


def second_run(part: str) -> str:
    """Among an exercise's answers: what a function gave once the earlier ones were mended."""
    return f"{part} mended"


def interrupted(part: str) -> str:
    """Among an exercise's answers: present if one of the part's cells raised an error."""
    return f"{part} interrupted"
