"""The course's `.gitignore`."""

import os
import re

from nbexact._notebooks.nbgrader.course import Course
from nbexact._notebooks.nbgrader.folders import generated

_HEADING = "# Students' data and keys, with the rosters, downloads and exports at the top. Back these up."
_PATTERNS = (
    *(f"/*.{ending}" for ending in ("csv", "tsv", "xlsx", "ods", "json", "zip")),
    ".env",
    "/.nbexact-*/",
    ".ipynb_checkpoints/",
    "__pycache__/",
)


def keep_out_of_git(course: Course) -> None:
    """Adds the missing lines, and leaves the instructor's own as they are."""
    paths = (
        os.path.relpath(each, course.root) for each in [*generated(course), course.exchange_folder.parent]
    )
    inside = sorted({path for path in paths if path != "." and not path.startswith("../")})
    wanted = ["/" + re.sub(r"([][*?\\])", r"\\\1", path) for path in inside] + list(_PATTERNS)
    file = course.root / ".gitignore"
    present = file.read_bytes() if file.exists() else b""
    if missing := [line for line in wanted if line.encode() not in present.splitlines()]:
        # The instructor's lines come last, so that an exception of theirs, such as `!/data.csv`, holds.
        file.write_bytes("\n".join([_HEADING, *missing, "", ""]).encode() + present)
