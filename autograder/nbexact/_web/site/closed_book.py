"""While a student sits a test, their other work on the same exercises is shut to them.

It would give them a worked solution, their own right code, or a verdict on what they are about to answer.
"""

from collections.abc import Iterable

from sqlalchemy import Connection

from nbexact._book import timetable
from nbexact._book.facts import utc_now
from nbexact._book.sitting_store import sittings
from nbexact._web.site.assignments import SiteAssignment


def _exercises(assignment: SiteAssignment, person: str) -> set[str]:
    sections = assignment.outline.sections_for(assignment.book.holder(person))
    # An assignment that is done in a notebook has no sections on a page, but it has feedback.
    return {each.exercise for each in sections or assignment.outline.sections if each.exercise}


def tests_helped(
    wanted: SiteAssignment, others: Iterable[SiteAssignment], person: str
) -> list[SiteAssignment]:
    """A sealed test gives nothing away, so two that are sat at once do not shut each other."""
    if timetable.is_sealed(wanted.book, utc_now()):
        return []
    sealed = (each for each in others if timetable.is_sealed(each.book, utc_now()))
    return [each for each in sealed if _exercises(each, person) & _exercises(wanted, person)]


def is_sitting(connection: Connection, tests: Iterable[SiteAssignment], person: str) -> bool:
    return any(
        timetable.phase(test.book, sitting, utc_now()) == "open"
        for test in tests
        for sitting in sittings(connection, test.name, test.book.holder(person))
    )
