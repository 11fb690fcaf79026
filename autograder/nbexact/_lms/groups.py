"""Enter an LMS's groups in the book. A group's work stays with it, whoever joins or leaves."""

from collections.abc import Collection, Mapping
from contextlib import ExitStack

from nbexact._book import decisions as acts
from nbexact._book.book import Book
from nbexact._book.facts import Team
from nbexact._lms.arrangements import arranging
from nbexact._lms.notices import Notices
from nbexact._notebooks.nbgrader.course import Course
from nbexact._notebooks.nbgrader.gradebook.keeper import read_book
from nbexact._notebooks.nbgrader.refiling import refile
from nbexact._notebooks.nbgrader.site_collecting import begun_sittings


def record_groups(
    course: Course, assignment: str, groups: Mapping[str, Collection[str]], notices: Notices
) -> dict[str, str]:
    """Replace the assignment's groups by these, given as students' ids by the group's name.

    Returns each member's holder: the one in whose folder of `submitted/` the group's work is to be put.
    """
    begun = {each.student for each in begun_sittings(course, assignment)}
    with ExitStack() as held:
        if _left_behind(course, read_book(course, assignment), groups, begun):
            held.enter_context(course.changing_marks(assignment))
            held.enter_context(course.without_clerk(assignment))
        book, news = held.enter_context(arranging(course, assignment))
        keepers, bound = _keepers(book, groups), {}
        for name, (old, new) in _left_behind(course, book, groups, begun).items():
            if begun & {old, new}:
                bound[old] = name
                notices.warnings.append(
                    f"{old} has left {name!r}, but keeps its mark for {assignment}: its answers on the site "
                    f"are worked on the numbers of {old}."
                )
            else:
                refile(course, assignment, old, new)
                news.append(acts.Refiled(old, new))
                keepers[name] = new
                notices.done.append(f"{old} has left {name!r}, so its work and marks are now under {new}.")

        teams = {}
        for name, listed in groups.items():
            if members := sorted(each for each in {*listed, *bound} if bound.get(each, name) == name):
                team = Team(name, tuple(members))
                teams[_holder(course, book, team, keepers.get(name), begun, notices)] = team
        if teams != book.in_force.teams:
            news.append(acts.Teamed(teams))
    return {member: holder for holder, team in teams.items() for member in groups[team.name]}


def _holder(
    course: Course, book: Book, team: Team, keeper: str | None, begun: Collection[str], notices: Notices
) -> str:
    """A member who has work. Marks given by hand belong to a folder, so an earlier holder comes first."""
    placed = [each for each in team.members if course.submitted(book.assignment, each).exists()]
    with_work = [each for each in team.members if each in placed or each in begun]
    holder = min(
        with_work or team.members, key=lambda each: (each != keeper, each not in book.in_force.teams, each)
    )
    notices.warn_of(
        [each for each in placed if each != holder],
        f"In {team.name!r}, whose work is under {holder}, but with a submission of their own",
        "They get the group's mark: move their folders out of submitted/.",
    )
    return holder


def _keepers(book: Book, groups: Mapping[str, Collection[str]]) -> dict[str, str]:
    """By group: its holder so far. A group is the same while it has its name, and one of its members."""
    return {
        team.name: holder
        for holder, team in book.in_force.teams.items()
        if not set(team.members).isdisjoint(groups.get(team.name, ()))
    }


def _left_behind(
    course: Course, book: Book, groups: Mapping[str, Collection[str]], begun: Collection[str]
) -> dict[str, tuple[str, str]]:
    """For each group that has work and whose holder has left it: that holder, and a member who stays."""
    return {
        name: (holder, min(set(book.team(holder)).intersection(groups[name])))
        for name, holder in _keepers(book, groups).items()
        if holder not in groups[name]
        and (holder in begun or holder in book.attempts or course.submitted(book.assignment, holder).exists())
    }
