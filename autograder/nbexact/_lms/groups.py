"""Enter an LMS's groups in the book. A group's work stays with it, and never counts for another."""

from collections.abc import Collection, Mapping
from contextlib import ExitStack

from nbexact._book import decisions as acts
from nbexact._book.book import Book
from nbexact._book.facts import Team
from nbexact._lms.arrangements import arranging
from nbexact._lms.notices import Notices
from nbexact._notebooks.nbgrader.course import Course
from nbexact._notebooks.nbgrader.gradebook.keeper import read_book
from nbexact._notebooks.nbgrader.refiling import refile, set_aside
from nbexact._notebooks.nbgrader.site_collecting import begun_sittings

Groups = Mapping[str, Collection[str]]


def record_groups(
    course: Course,
    assignment: str,
    groups: Groups,
    notices: Notices,
    numbers: Mapping[str, dict[str, str]] = {},
    in_canvas: bool = False,
) -> dict[str, str]:
    """Replace the assignment's groups by these, given as students' ids by the group's name.

    `numbers` has the `Team.numbers` of those groups for which the LMS gives any.

    Returns each member's holder: the one in whose folder of `submitted/` the group's work is to be put.
    """
    with ExitStack() as held:
        if _Regrouping(course, read_book(course, assignment), groups, numbers, in_canvas).moves:
            held.enter_context(course.changing_marks(assignment))
            held.enter_context(course.without_clerk(assignment))
        book, news = held.enter_context(arranging(course, assignment))
        plan = _Regrouping(course, book, groups, numbers, in_canvas)
        for move in plan.moves:
            if move.old:
                refile(course, assignment, move.old, move.new)
            else:
                set_aside(course, assignment, move.new)
        news += plan.moves
        if plan.teams != book.in_force.teams:
            news.append(acts.Teamed(plan.teams))
    notices.done += plan.notices.done
    notices.warnings += plan.notices.warnings
    return {member: holder for holder, team in plan.teams.items() for member in groups[team.name]}


class _Regrouping:
    """Works out the teams, and whose folders must move for them. It changes nothing."""

    def __init__(
        self,
        course: Course,
        book: Book,
        groups: Groups,
        numbers: Mapping[str, dict[str, str]],
        in_canvas: bool,
    ) -> None:
        self._book, self._groups, self._in_canvas = book, groups, in_canvas
        self._numbers = {name: dict(numbers.get(name, {})) for name in groups}
        self._begun = {each.student for each in begun_sittings(course, book.assignment)}
        self._placed = set(course.students(book.assignment))
        self._with_work = {*self._begun, *self._placed, *book.attempts}
        self._group_of = {member: name for name, members in groups.items() for member in members}
        self._earlier_names = {team.name for team in book.in_force.teams.values()}
        self.notices, self.moves = Notices(), list[acts.Refiled]()
        #: By group: the member who has its work so far.
        self._keepers: dict[str, str] = {}
        #: By student: the group that they have left, and whose work must stay under their id.
        self._bound: dict[str, str] = {}
        for holder, team in book.in_force.teams.items():
            if name := self._successor(holder, team):
                self._pass_on(holder, team, name)
                self._numbers[name] = team.numbers | self._numbers[name]

        self.teams: dict[str, Team] = {}
        for name, listed in groups.items():
            members = sorted(each for each in {*listed, *self._bound} if self._bound.get(each, name) == name)
            if members:
                self.teams[self._holder(name, members)] = Team(name, tuple(members), self._numbers[name])

    def _is_same(self, team: Team, name: str) -> bool:
        """Whether a group is this earlier one: by a member and its number or name, or else by its members."""
        before, now = set(team.members), set(self._groups[name])
        if before.isdisjoint(now):
            return False
        if sources := team.numbers.keys() & self._numbers[name].keys():
            return all(team.numbers[each] == self._numbers[name][each] for each in sources)
        # Moodle's submissions belong to the group. Canvas's go with the students, whatever it calls them.
        may_be_renamed = self._in_canvas or not (team.name in self._groups or name in self._earlier_names)
        return name == team.name or before == now or (may_be_renamed and (before <= now or now <= before))

    def _successor(self, holder: str, team: Team) -> str | None:
        joined = sorted({self._group_of[each] for each in team.members if each in self._group_of})
        names = [name for name in joined if name not in self._keepers and self._is_same(team, name)]
        return min(
            names, key=lambda name: (name != team.name, holder not in self._groups[name]), default=None
        )

    def _pass_on(self, holder: str, team: Team, name: str) -> None:
        heir = min(set(team.members).intersection(self._groups[name]))
        if holder in self._groups[name]:
            self._keepers[name] = holder
        elif holder not in self._with_work:
            return
        elif self._begun & {holder, heir}:
            self._keepers[name], self._bound[holder] = holder, name
            self.notices.warnings.append(
                f"{holder} has left {name!r}, but keeps its mark for {self._book.assignment}: its answers on "
                f"the site are worked on the numbers of {holder}."
            )
        else:
            self._keepers[name] = heir
            self.moves.append(acts.Refiled(holder, heir))
            self._with_work.remove(holder)
            self._with_work.add(heir)
            self._placed.discard(holder)
            self.notices.done.append(
                f"{holder} has left {name!r}, so its work and marks are now under {heir}."
            )

    def _holder(self, name: str, members: list[str]) -> str:
        """The one who has the group's work, else one who has their own, else one who has none."""
        keeper, held_for = self._keepers.get(name), self._book.in_force.held_for
        strangers = [
            each
            for each in members
            if each != keeper and each in self._with_work and each in held_for
            if not self._is_same(held_for[each], name)
        ]
        holder = min(
            members, key=lambda each: (each in strangers, each not in self._with_work, each != keeper, each)
        )
        if holder in strangers and holder not in self._begun:
            self.moves.append(acts.Refiled("", holder))
        for each in strangers:
            if self._book.holder(each) == each:
                self.notices.warnings.append(
                    f"{held_for[each].name!r} no longer exists as it was. Its work under {each}, with any "
                    f"scores that you gave it, does not count for {name!r}."
                )
        self.notices.warn_of(
            [each for each in members if each in self._placed and each not in (holder, *strangers)],
            f"In {name!r}, whose work is under {holder}, but with a submission of their own",
            "They get the group's mark: move their folders out of submitted/.",
        )
        return holder
