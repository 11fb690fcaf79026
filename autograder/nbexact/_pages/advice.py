"""Why points were lost where the verdict does not say, and what the student can do next."""

from nbexact._catalogue import Text, say, section
from nbexact._records import PartRecord

#: The entry `advice.slip_<entry>` for each slip. It says where to look, and stops short of the reference.
_SLIPS = {
    "signs": ("opposite", "signs", "some_signs"),
    "factor": ("times", "divided", "multiple"),
    "count": ("one_more", "one_less"),
    "quantity": ("reciprocal", "complement", "square", "root"),
    "order": ("reversed", "transposed"),
    "copy": ("digit",),
    "rounding": ("rounded",),
    "term": ("term", "terms"),
    "entries": ("entries", "some_entries"),
    "extra": ("extra_member",),
    "other": ("other_member",),
    "missing": ("missing_member",),
}
_ENTRY_OF = {slip: entry for entry, slips in _SLIPS.items() for slip in slips}


def why_reviewed(part: PartRecord) -> Text:
    """In words for the student: the instructor's reason may name classmates and files."""
    entry = f"why_{part.cause or ('fits' if part.other_variant else '')}"
    return say(f"advice.{entry}" if entry in section("advice") else "advice.why_other")


def positions(part: PartRecord) -> list[int]:
    """Of the entries that are off, row by row and from 1."""
    name, _, detail = (part.slip or "").partition(":")
    return [*map(int, detail.split(","))] if name in ("entries", "signs") else []


def after_part(part: PartRecord, columns: int | None, worked_on: bool) -> Text:
    """For a part that lost points. `columns` is the width of its reference, if known."""
    if part.outcome == "missing" and say("marking.prevented", error="")["en"].strip() in part.message["en"]:
        return say("advice.mend_error")
    if part.outcome == "missing":
        return say("advice.not_assigned" if worked_on else "advice.blank", part=part.name)
    if part.outcome == "unreadable":
        return say("advice.unreadable", part=part.name)
    if part.outcome == "correct" or part.hint:
        return Text()
    if part.outcome == "follow_through":
        return say("advice.earlier")
    entry = _ENTRY_OF.get((part.slip or "").partition(":")[0])
    if entry and part.answer:
        return _places(positions(part), columns) + say(f"advice.slip_{entry}")
    if part.outcome == "review":
        return Text()
    if not part.answer:
        return say("advice.try_case")
    # Any other message has named the cause.
    return say("advice.rework") if say("kinds.wrong")["en"] in part.message["en"] else Text()


def _places(found: list[int], columns: int | None) -> Text:
    if not found or not columns:
        return Text()
    places = [
        say("advice.row_column", row=(n - 1) // columns + 1, column=(n - 1) % columns + 1)
        if columns > 1
        else say("advice.entry", position=n)
        for n in found
    ]
    between = say("advice.separator")
    return say("advice.off", places=Text.each(lambda code: between[code].join(p[code] for p in places)))
