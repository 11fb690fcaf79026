"""Check a homework answer: which answers are marked with it, and what that costs."""

import re
from collections.abc import Mapping

from nbexact._book.sitting import Check, Sitting, Typed, is_blank
from nbexact._notebooks.submission.outline import Field, Section
from nbexact._records import PartRecord
from nbexact._web.refusal import Refused
from nbexact._web.site import answering, corrections, tasks
from nbexact._web.site.assignments import SiteAssignment
from nbexact._web.site.beside_a_notebook import parts_from_it
from nbexact._web.site.site import Site

_Facts = Mapping[str, tasks.PartFacts]
#: The causes of review that are faults of ours, or of the exercise's author.
_FAULTS = ("failed", "not_ruled_out", "no_longer_asked", "program:broken_reference")
#: The doubts that stand in for no verdict of "wrong", and show no case of a function.
_DOUBTS = ("undecided", "unearned", "other_reading")


def tries_allowed(assignment: SiteAssignment, facts: tasks.PartFacts) -> int:
    return 1 if facts.is_choice else assignment.schedule.tries


async def check(
    site: Site, assignment: SiteAssignment, student: str, section: Section, field: Field
) -> Sitting:
    """Code waits in a queue of its own, so that it holds up nothing else."""
    variant = site.marker.variant(assignment, section, student)
    drawn = await site.marker.drawn(variant, site.course.language, section)
    needs_a_run = drawn.parts[field.part].needs_a_run
    async with site.code.admitted(student) if needs_a_run else site.gate.admitted("", student):
        sitting = await site.read(answering.read, assignment.book, student)
        sitting = await corrections.follow(site, assignment, sitting)
        answers = {each.part: save.answer for each in section.fields if (save := sitting.current(each.id))}
        involved = _involved(drawn.parts, field.part, answers)
        # A notebook's answer has no tries, so a verdict that built on it would test it for free.
        from_notebook = await parts_from_it(site, assignment, sitting, section)
        if from_notebook.intersection(involved) - {field.part}:
            raise Refused("in_notebook")
        return await _check(site, assignment, sitting, section, variant, drawn, involved)


async def _check(
    site: Site,
    assignment: SiteAssignment,
    sitting: Sitting,
    section: Section,
    variant: tasks.Variant,
    drawn: tasks.Drawn,
    involved: list[str],
) -> Sitting:
    """The earlier answers that the part uses are checked with it, or its verdict would test them for free."""
    language, facts = site.course.language, drawn.parts
    ids = {each.part: each.id for each in section.fields}
    checked = {part: last.answer for part, key in ids.items() if (last := sitting.last_check(key))}
    new = {}
    for part in involved:
        current, last = sitting.current(ids[part]), sitting.last_check(ids[part])
        # A correction runs no code, so it leaves the same code to be checked again.
        has_verdict = last is not None and not (last.renews and facts[part].needs_a_run)
        if not current or (has_verdict and current.answer == checked[part]) or sitting.is_settled(ids[part]):
            continue
        # To tick no box is an answer, if that is the part which is being checked.
        if not is_blank(current.answer) or (part == involved[-1] and current.answer == []):
            new[part] = current
    if not new:
        return sitting

    # Code is not judged again by the way: it could be tried for free, by editing what it calls.
    again = {part: answer for part, answer in checked.items() if not facts[part].needs_a_run}
    answers = {part: save.answer for part, save in new.items()}
    if not all(facts[part].is_code for part in new):
        answers = again | answers
    if any(facts[part].needs_a_run for part in new):
        used = {part: checked[part] for part in involved if part in checked}
        marked = await _mark_with_code(site, assignment, sitting, section, facts, used | answers)
    else:
        marked = await site.marker.ask(tasks.mark, variant, language, answers)
    records = await site.marker.ask(tasks.told, variant, language, marked, answers)
    shown = await site.marker.ask(tasks.shown, variant, language, records)

    checks = []
    for part, save in new.items():
        record, key, allowed = records[part], ids[part], tries_allowed(assignment, facts[part])
        doubted = sum(each.shown[key][language]["outcome"] == "review" for each in sitting.standing(key))
        spends = _spends_a_try(record, doubt_is_free=doubted < allowed)
        is_last_try = spends and sitting.tries_spent(key) + 1 >= allowed
        # Code meets other cases when it is graded, so its author may always improve it.
        is_right = record.outcome == "correct" and not facts[part].is_code
        verdicts = {ids[each]: shown[each] for each in shown if each == part or each not in new}
        edition = drawn.edition if facts[part].needs_a_run else ""
        checks.append(
            Check(key, save.answer, save.time, spends, is_right or is_last_try, verdicts, edition=edition)
        )
    fields = [ids[part] for part in (*answers, *involved)]
    return await site.write(answering.record, assignment.book, sitting, checks, fields)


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


def _spends_a_try(record: PartRecord, doubt_is_free: bool) -> bool:
    """Full marks by follow-through are free, so the answer can still be changed when the earlier one is."""
    cause = record.cause or ""
    if cause in _FAULTS or (doubt_is_free and cause.startswith(_DOUBTS)):
        return False
    return record.credit < 1 and record.outcome not in ("unreadable", "missing")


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
