"""Undo what Canvas and browsers add to a file's name that they have seen before."""

import re

#: Canvas adds a number, and from the eighth copy a UUID. It goes before all the endings: `data-1.csv.gz`.
_COPY = re.compile(
    r"(.+?)(?:-[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|-\d+| ?\(\d+\))((?:\.[A-Za-z][A-Za-z0-9]*)*)"
)


def earlier_names(name: str) -> list[str]:
    """The names of which this may be a copy, the nearest first."""
    names = []
    while len(name) < 256 and (copy := _COPY.fullmatch(name)) and copy[1].strip("."):
        name = copy[1] + copy[2]
        names.append(name)
    return names
