"""Mark an exercise in which a person has accepted some answers that the machine did not."""

from collections.abc import Collection, Mapping

from nbexact._exercise.variant import Worksheet
from nbexact._marking.exercise import mark_exercise
from nbexact._records import PartRecord


def mark_with_accepted(
    sheet: Worksheet,
    answers: Mapping[str, str | None],
    others: Mapping[str, Worksheet],
    accepted: Collection[str],
) -> dict[str, PartRecord]:
    """Later parts are also marked with those answers as right, and keep the better verdict.

    An accepted part keeps its own verdict, since that is what the person's score was given against.
    """
    records = mark_exercise(sheet, answers, others)
    if not accepted:
        return records
    for name, again in mark_exercise(sheet, answers, others, taken_as_right=accepted).items():
        first = records[name]
        is_better = again.credit > first.credit or (
            again.credit == first.credit and first.outcome != "review"
        )
        if is_better and name not in accepted:
            records[name] = again
    return records
