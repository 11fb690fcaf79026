"""Turn what is typed on a page into the form in which a notebook's variable is captured."""

import json

from nbexact._marking.typed_tables import as_table


def as_captured(answer: str | list[str], control: str) -> str:
    """`control` is the kind's."""
    if isinstance(answer, list):
        return json.dumps(["list", [["text", each] for each in answer]])
    if not answer.strip():
        return '["missing"]'
    captured = json.dumps(["text", answer])
    return as_table(captured) if control == "table" else captured
