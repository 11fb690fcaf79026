"""Who worked together in Canvas, where groups may have changed since they handed in.

Canvas copies a submission to the members of that moment, but gives a mark to the members of today. The group
that it names on a submission changes with each mark or comment, so the files are the surer sign.
"""

from collections import Counter, defaultdict
from collections.abc import Hashable, Mapping, Sequence
from typing import NamedTuple

#: A number and a name.
Team = tuple[int, str]


class TeamMember(NamedTuple):
    user: int
    #: Equal for copies of one submission. None for a student who has none.
    work: Hashable | None
    #: The group on their submission, and the one that they are in today.
    recorded: Team | None
    present: Team | None


def teams(members: Sequence[TeamMember]) -> tuple[dict[int, Team], set[int]]:
    """Returns each user's team, and the users whose group of today cannot share one mark."""
    authors, today = defaultdict(list), defaultdict(list)
    for member in members:
        if member.work:
            authors[member.work].append(member)
        if member.present:
            today[member.present].append(member)
    found = {each.user: team for own in authors.values() if (team := _team(own)) for each in own}
    unsettled = set()
    for group, own in today.items():
        works, idle = {each.work for each in own if each.work}, [each for each in own if not each.work]
        if not works:
            found |= {each.user: (min(each.user for each in own), group[1]) for each in own}
        elif len(works) > 1 or (idle and not _is_the_groups(own, group, authors)):
            unsettled |= {each.user for each in own}
        elif idle:
            # They joined after the hand-in, and Canvas gives them the group's mark.
            team = next(found[each.user] for each in own if each.work)
            found |= {each.user: team for each in idle}
    return found, unsettled


def _team(authors: Sequence[TeamMember]) -> Team | None:
    """It is numbered by its first member, as two submissions may name one group."""
    names = Counter(each.recorded[1] for each in authors if each.recorded)
    if not names and len(authors) == 1:
        return None
    number = min(each.user for each in authors)
    return number, max(names, key=names.__getitem__, default=str(number))


def _is_the_groups(
    own: Sequence[TeamMember], group: Team, authors: Mapping[Hashable, Sequence[TeamMember]]
) -> bool:
    """Whether the one submission that a group's members hold was not brought from another group."""
    holders = [each for each in own if each.work]
    stayed = all(each.present in (group, None) for each in authors[holders[0].work])
    return stayed and all(each.recorded == group for each in holders)
