"""Give a part's tries back when a corrected exercise overturns what a check told the student."""

from datetime import UTC

from nbexact._book import timetable
from nbexact._book.facts import utc_now
from nbexact._book.sitting import Check, Sitting
from nbexact._catalogue import LANGUAGES
from nbexact._notebooks.submission.outline import Section
from nbexact._web.exercise import verdicts
from nbexact._web.site import answering, tasks
from nbexact._web.site.assignments import SiteAssignment
from nbexact._web.site.site import Site


async def follow(site: Site, assignment: SiteAssignment, sitting: Sitting) -> Sitting:
    """A student would otherwise stay locked on an answer that the page calls right and the grader wrong."""
    done, key = site.marker.rechecked, (assignment.name, sitting.student)
    if key in done or timetable.phase(assignment.book, sitting, utc_now()) not in ("open", "late"):
        return sitting
    edited = max((nanoseconds / 1e9 for _, nanoseconds, _ in site.assignments.sources), default=0)
    checks = []
    if any(each.time.replace(tzinfo=UTC).timestamp() < edited for each in sitting.checks):
        for section in assignment.outline.sections_for(sitting.student):
            if section.sort == "exercise":
                variant = site.marker.variant(assignment, section, sitting.student)
                drawn = await site.marker.drawn(variant, site.course.language, section)
                checks += _renewals_of_code(sitting, section, drawn)
                checks += await _renewals(site, sitting, section, variant, drawn)
    renewed = await site.write(answering.renew, assignment.book, sitting, checks) if checks else sitting
    if renewed is None:
        return await site.read(answering.read, assignment.book, sitting.student)
    done.add(key)
    return renewed


def _renewals_of_code(sitting: Sitting, section: Section, drawn: tasks.Drawn) -> list[Check]:
    """To run every check again would hold up the class, so any edit of the exercise makes them void."""
    checks = (sitting.last_check(each.id) for each in section.fields)
    stale = (each for each in checks if each and each.edition not in ("", drawn.edition))
    void = {language: verdicts.void(language) for language in LANGUAGES}
    return [
        Check(each.field, each.answer, each.time, False, False, {each.field: void}, renews=True)
        for each in stale
    ]


async def _renewals(
    site: Site, sitting: Sitting, section: Section, variant: tasks.Variant, drawn: tasks.Drawn
) -> list[Check]:
    """Each check is made again, beside the answers that had been checked by then. No code is run."""
    language = site.course.language
    parts = {each.id: each.part for each in section.fields if not drawn.parts[each.part].needs_a_run}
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
    answers = {part: each.answer for part, each in last.items() if part in overturned}
    found = await site.marker.ask(tasks.told, variant, language, records, answers)
    shown = await site.marker.ask(tasks.shown, variant, language, found)
    renewals = []
    for part, record in found.items():
        key, answer, time = last[part].field, last[part].answer, last[part].time
        current = sitting.current(key)
        settles = record.outcome == "correct" and current is not None and current.answer == answer
        renewals.append(Check(key, answer, time, False, settles, {key: shown[part]}, renews=True))
    return renewals
