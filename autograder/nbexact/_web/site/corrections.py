"""Give a part's tries back when a corrected exercise overturns what a check told the student."""

from datetime import UTC

from nbexact._book import timetable
from nbexact._book.sitting import Check, Sitting
from nbexact._notebooks.submission.outline import Section
from nbexact._web.site import answering, checking, tasks
from nbexact._web.site.assignments import SiteAssignment
from nbexact._web.site.site import Site, now


async def follow(site: Site, assignment: SiteAssignment, sitting: Sitting) -> Sitting:
    """A student would otherwise stay locked on an answer that the page calls right and the grader wrong."""
    done, key = site.marker.rechecked, (assignment.name, sitting.student)
    if key in done or timetable.phase(assignment.book, sitting, now()) not in ("open", "late"):
        return sitting
    edited = max((nanoseconds / 1e9 for _, nanoseconds, _ in site.assignments.sources), default=0)
    checks = []
    if any(each.time.replace(tzinfo=UTC).timestamp() < edited for each in sitting.checks):
        for section in assignment.outline.sections_for(sitting.student):
            if section.sort == "exercise":
                checks += await _renewals(site, assignment, sitting, section)
    renewed = await site.write(answering.renew, assignment.book, sitting, checks) if checks else sitting
    if renewed is None:
        return await site.read(answering.read, assignment.book, sitting.student)
    done.add(key)
    return renewed


async def _renewals(
    site: Site, assignment: SiteAssignment, sitting: Sitting, section: Section
) -> list[Check]:
    """Each check is made again, beside the answers that had been checked by then. No code is run."""
    language = site.course.language
    variant = site.marker.variant(assignment, section, sitting.student)
    facts = (await site.marker.drawn(variant, language, section)).parts
    parts = {each.id: each.part for each in section.fields if not checking.needs_a_run(facts, each.part)}
    last: dict[str, Check] = {}
    records, overturned = {}, set()
    for check in (each for each in sitting.checks if each.field in parts):
        part = parts[check.field]
        last[part] = check
        answers = {name: each.answer for name, each in last.items()}
        records = await site.marker.ask(tasks.mark, variant, language, answers)
        was, outcome = check.shown[check.field][language]["outcome"], records[part].outcome
        is_overturned = (was == "correct") != (outcome == "correct") and records[part].cause != "failed"
        if is_overturned and check in sitting.standing(check.field):
            overturned.add(part)
    if not overturned:
        return []
    found = {part: records[part].unattended() for part in last if part in overturned}
    shown = await site.marker.ask(tasks.shown, variant, language, found)
    renewals = []
    for part, record in found.items():
        key, answer, time = last[part].field, last[part].answer, last[part].time
        current = sitting.current(key)
        settles = record.outcome == "correct" and current is not None and current.answer == answer
        renewals.append(Check(key, answer, time, False, settles, {key: shown[part]}, renews=True))
    return renewals
