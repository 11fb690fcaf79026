"""What each graded cell asks, in one line, from the instructor's own text."""

import re

from nbexact._pages.disclosure import Notebook
from nbexact._student import layout

#: A longer question is cut at the next space outside its maths and code.
LENGTH = 90

_GENERATED = re.compile(r"cell-[0-9a-f]{8,}")
_PROMPT_HEADING = re.compile(r"\*\*\d+\. \(.*?\)\*\* ")
_PIECE = re.compile(r"(?:\$\$.+?\$\$|\$.+?\$|`.+?`|\*\*.+?\*\*|\[[^\[\]]*\]\(\S*\)|\S)+")


def is_generated(grade_id: str) -> bool:
    """The notebook's editor made this id up, so it tells a reader nothing."""
    return bool(_GENERATED.fullmatch(grade_id))


def questions(released: Notebook) -> dict[str, str]:
    """Inline Markdown, by grade id: a task's own text, or else the last text above the cell."""
    found, last, author = {}, "", ""
    for cell in released["cells"]:
        role = cell["metadata"].get("nbgrader", {})
        name = role.get("grade_id", "")
        if cell["cell_type"] == "markdown" and not role.get("solution"):
            last, author = _line(cell["source"]) or last, name
        if role.get("grade") or role.get("task"):
            part = layout.checked_part(name, cell["source"])
            # A prompt that differs by student is a code cell.
            found[name] = "" if part and author != layout.prompt_id(*part) else last
            last = "" if part or role.get("task") else last
    return found


def _line(source: str) -> str:
    """The cell's last heading, and the paragraph that follows it."""
    source = re.sub(
        r"(?ms)^```.*?^```|!\[[^\[\]]*\]\([^()]*\)|</?[a-z]+( [^<>$]*)?/?>|^[-=*_]{3,} *$", "", source
    )
    *before, rest = re.split(r"(?m)^#{1,6} +(.*)$", source)
    paragraph = _PROMPT_HEADING.sub("", rest.strip().partition("\n\n")[0], 1)
    text = ""
    for word in _PIECE.findall(" ".join(" — ".join(filter(None, [*before[-1:], paragraph])).split())):
        if len(text) > LENGTH:
            return f"{text.strip()}…".replace("$$", "$")
        text += f" {word}"
    return text.strip().replace("$$", "$")
