"""What the audit asks of a function part, beyond what it asks of every part."""

import json

from nbexact._answers.capture import MAX_BYTES
from nbexact._errors import AuthorError
from nbexact._exercise.loader import FunctionPart
from nbexact._exercise.variant import Worksheet
from nbexact._kinds.function.forbidden import check_forbidden

#: A student's results take more room than the reference's: on their own cases, and with more digits.
ROOM = 1.6


def audit_function(sheet: Worksheet, part: FunctionPart) -> None:
    where = f"exercises/{sheet.solved.name}.py, line {part.part.line}"
    target = sheet.target(part.name)
    try:
        check_forbidden(part.kind.forbid, part.kind.driver.get("code", ""))
    except ValueError as error:
        raise AuthorError(f"{where}: {error}") from None
    if ROOM * len(json.dumps([result.node for result in target.each], separators=(",", ":"))) > MAX_BYTES:
        raise AuthorError(f"{where}: the results of {part.name} are too large to send: draw smaller cases.")
    if target.setting.starter and part.kind.compare(target.setting.starter(), target):
        raise AuthorError(
            f"{where}: {part.name} earns full marks as it is handed out. Leave more out of its starter, or "
            "draw cases on which doing nothing is wrong."
        )


def require_same_cases(first: Worksheet, second: Worksheet) -> None:
    """Of two loads of one exercise."""
    for name, part in first.solved.function_parts.items():
        these, those = ([case.text for case in sheet.target(name).cases.each] for sheet in (first, second))
        if these != those:
            raise AuthorError(
                f"{part.groups[0].where}: the cases of {name} change from one run to the next. Draw them "
                "with `rng`, or with np.random.default_rng(rng.getrandbits(32))."
            )
