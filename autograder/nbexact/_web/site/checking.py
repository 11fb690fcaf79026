"""Check a homework answer: which answers are marked with it, and what that costs."""

import re
from collections.abc import Mapping
from contextlib import AbstractAsyncContextManager

from nbexact._book.sitting import Check, Sitting, Typed, is_blank
from nbexact._notebooks.submission.outline import Field, Section
from nbexact._records import PartRecord
from nbexact._web.site import answering, tasks
from nbexact._web.site.assignments import SiteAssignment
from nbexact._web.site.site import Site

_Facts = Mapping[str, tasks.PartFacts]


def tries_allowed(assignment: SiteAssignment, facts: tasks.PartFacts) -> int:
    return 1 if facts.is_choice else assignment.schedule.tries


async def turn(
    site: Site, assignment: SiteAssignment, student: str, section: Section, field: Field
) -> AbstractAsyncContextManager[None]:
    """Code waits in a queue of its own, so that it holds up nothing else."""
    variant = site.marker.variant(assignment, section, student)
    facts = (await site.marker.drawn(variant, site.course.language, section)).parts
    return site.code.admitted(student) if needs_a_run(facts, field.part) else site.gate.admitted("", student)


async def check(
    site: Site, assignment: SiteAssignment, sitting: Sitting, section: Section, field: Field
) -> Sitting:
    """The earlier answers that the part uses are checked with it, or its verdict would test them for free."""
    language = site.course.language
    variant = site.marker.variant(assignment, section, sitting.student)
    facts = (await site.marker.drawn(variant, language, section)).parts
    ids = {each.part: each.id for each in section.fields}
    checked = {part: last.answer for part, key in ids.items() if (last := sitting.last_check(key))}
    saves = {part: save for part, key in ids.items() if (save := sitting.current(key))}
    involved = _involved(facts, field.part, {part: save.answer for part, save in saves.items()})
    new = {}
    for part in involved:
        current = saves.get(part)
        if not current or current.answer == checked.get(part) or sitting.is_settled(ids[part]):
            continue
        # To tick no box is an answer, if that is the part which is being checked.
        if not is_blank(current.answer) or (part == field.part and current.answer == []):
            new[part] = current
    if not new:
        return sitting

    # Code is not judged again by the way: it could be tried for free, by editing what it calls.
    again = {part: answer for part, answer in checked.items() if not needs_a_run(facts, part)}
    answers = {part: save.answer for part, save in new.items()}
    if not all(facts[part].is_code for part in new):
        answers = again | answers
    if any(needs_a_run(facts, part) for part in new):
        used = {part: checked[part] for part in involved if part in checked}
        marked = await _mark_with_code(site, assignment, sitting, section, facts, used | answers)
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
    fields = [ids[part] for part in (*answers, *involved)]
    return await site.write(answering.record, assignment.book, sitting, checks, fields)


def needs_a_run(facts: _Facts, part: str) -> bool:
    return any(facts[each].is_code for each in (*facts[part].uses, part))


def _involved(facts: _Facts, part: str, answers: Mapping[str, Typed]) -> list[str]:
    """In order: the parts that its reference takes, the earlier functions that its code names, and itself."""
    found, earlier = {part}, list(facts)
    while earlier:
        last = earlier.pop()
        if last in found:
            words = set(re.findall(r"\w+", str(answers.get(last, "")))) if facts[last].is_code else set()
            found.update(
                facts[last].uses, (each for each in earlier if facts[each].is_code and each in words)
            )
    return [each for each in facts if each in found]


def _spends_a_try(record: PartRecord) -> bool:
    """Full marks by follow-through are free, so the answer can still be changed when the earlier one is."""
    return record.credit < 1 and record.outcome not in ("unreadable", "missing") and record.cause != "failed"


async def _mark_with_code(
    site: Site,
    assignment: SiteAssignment,
    sitting: Sitting,
    section: Section,
    facts: _Facts,
    answers: Mapping[str, Typed],
) -> dict[str, PartRecord]:
    """The code that was typed further up runs first, as it will when the work is graded."""
    typed = {key: save.answer for key, save in sitting.counted().items()}
    last = max(place for place, each in enumerate(section.fields) if each.part in answers)
    for place, each in enumerate(section.fields):
        if each.part in answers:
            typed[each.id] = answers[each.part]
        elif place > last or not facts[each.part].is_code:
            typed.pop(each.id, None)
    return await site.code.mark(assignment, site.assignments.sources, section, sitting.student, typed)
