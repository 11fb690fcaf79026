"""The id that a student wrote in their notebook."""

import re

from nbexact._submission.reading import Submitted

# Unlike `^`, a line break lets the search leap through a long cell.
_ASSIGNED = re.compile(r"""\nSTUDENT_ID *(?:=|<-) *(?:(["'])(.{0,200}?)\1|(\d{1,100})\b)""")


def typed_id(submitted: Submitted) -> str:
    """The last one, in Python or R. Empty if there is none."""
    code = (f"\n{cell.source}" for cell in submitted.cells if cell.cell_type == "code")
    found = [quoted or digits for source in code for _, quoted, digits in _ASSIGNED.findall(source)]
    return found[-1].strip() if found else ""
