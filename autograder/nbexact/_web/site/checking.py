"""Check a homework answer: which answers are marked with it, and what that costs."""

from collections.abc import Mapping

from nbexact._book.sitting import Check, Sitting, Typed, is_blank
from nbexact._notebooks.submission.outline import Field, Section
from nbexact._records import PartRecord
from nbexact._web.refusal import Refused
from nbexact._web.site import answering, tasks
from nbexact._web.site.assignments import SiteAssignment
from nbexact._web.site.site import Site


def tries_allowed(assignment: SiteAssignment, facts: tasks.PartFacts) -> int:
    return 1 if facts.is_choice else assignment.schedule.tries


async def check(
    site: Site, assignment: SiteAssignment, sitting: Sitting, section: Section, field: Field
) -> Sitting:
    """The earlier answers that the part uses are checked with it, or its verdict would test them for free."""
    language = site.course.language
    variant = site.marker.variant(assignment, section, sitting.student)
    facts = (await site.marker.drawn(variant, language, section)).parts
    ids = {each.part: each.id for each in section.fields}
    checked = {part: last.answer for part, key in ids.items() if (last := sitting.last_check(key))}
    new = {}
    for part in (*facts[field.part].uses, field.part):
        current = sitting.current(ids[part])
        if not current or current.answer == checked.get(part) or sitting.is_settled(ids[part]):
            continue
        # To tick no box is an answer, if that is the part which is being checked.
        if not is_blank(current.answer) or (part == field.part and current.answer == []):
            new[part] = current
    if not new:
        return sitting

    answers = checked | {part: save.answer for part, save in new.items()}
    if any(facts[part].is_code for part in answers):
        marked = await _mark_with_code(site, assignment, sitting.student, section, answers)
    else:
        marked = await site.marker.ask(tasks.mark, variant, language, answers)
    records = {part: marked[part].unattended() for part in answers}
    shown = await site.marker.ask(tasks.shown, variant, language, records)

    checks = []
    for part, save in new.items():
        record = records[part]
        spends = _spends_a_try(record)
        is_last_try = spends and sitting.tries_spent(ids[part]) + 1 >= tries_allowed(assignment, facts[part])
        # Code meets other cases when it is graded, so its author may always improve it.
        is_right = record.outcome == "correct" and not facts[part].is_code
        verdicts = {ids[each]: shown[each] for each in shown if each == part or each not in new}
        checks.append(Check(ids[part], save.answer, save.time, spends, is_right or is_last_try, verdicts))
    return await site.write(answering.record, assignment.book, sitting, checks)


def _spends_a_try(record: PartRecord) -> bool:
    """Full marks by follow-through are free, so the answer can still be changed when the earlier one is."""
    return record.credit < 1 and record.outcome not in ("unreadable", "missing") and record.cause != "failed"


async def _mark_with_code(
    site: Site, assignment: SiteAssignment, student: str, section: Section, answers: Mapping[str, Typed]
) -> dict[str, PartRecord]:
    raise Refused("broken")
