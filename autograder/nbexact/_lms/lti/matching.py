"""Which person of the course each user of the LMS is, when they are first met.

A student can edit their name and address, and in Moodle their student number, but not their login. So what
they can edit is believed only in a class whose logins do not tell who is who. Where there is doubt, they
wait for staff to say who they are.
"""

import hashlib
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass

from nbexact._book.facts import Person
from nbexact._book.people import is_pseudonym
from nbexact._lms.lti.profiles import Profile
from nbexact._lms.roster import id_fault


@dataclass(frozen=True)
class Known:
    #: Everyone in the gradebook or with a link, by id.
    people: Mapping[str, Person]
    #: Those whose link opens the staff pages.
    staff: Collection[str]
    #: Those who are some user of the LMS already, with that user.
    taken: Mapping[str, Profile]
    #: Those who may be matched by their LMS number alone.
    guarded: Collection[str]
    #: Those who may yet do work by a link, and so are matched by nothing that can be edited.
    linked: Collection[str]


@dataclass(frozen=True)
class Matched:
    #: None while there is doubt.
    person: str | None
    #: Whom they might be.
    candidates: tuple[str, ...] = ()


def match(newcomers: Sequence[Profile], known: Known, is_canvas: bool) -> dict[str, Matched]:
    """By user. Someone new is filed as `pull` would file them: by login in Canvas, or else by address."""
    by_name, by_number = defaultdict(set), defaultdict(set)
    for person in known.people.values():
        by_number[person.lms_user_id].add(person.id)
        for name in (person.id, person.email):
            by_name[_plain(name)].add(person.id)
    suspected, likely = {}, {}
    for each in newcomers:
        numbered = _under(by_number, (each.number, each.user))
        named = _under(by_name, map(_plain, (each.login, each.email, each.sourced_id)))
        suspected[each.user] = numbered or named
        fitting = numbered or {key for key in named if _fits(each, known.people[key], known)}
        likely[each.user] = {
            key
            for key in fitting
            if key not in known.taken and (each.role == "staff" or key not in known.staff)
        }
    pairs = [(each, key) for key, each in known.taken.items() if key in known.people]
    pairs += [(each, key) for each in newcomers for key in likely[each.user]]
    proven = {
        (each.user, key): _proves(each, known.people[key], is_canvas)
        for each, key in pairs
        if key not in known.staff
    }
    logins_tell = 2 * sum(proven.values()) > len(proven)
    for each in newcomers:
        if each.role != "staff" and not _under(by_number, (each.number, each.user)):
            unproven = {key for key in likely[each.user] if not proven[each.user, key]}
            likely[each.user] -= unproven if logins_tell else unproven.intersection(known.linked)
    wanted = Counter(key for keys in likely.values() for key in keys)
    uses = Counter(name for each in newcomers for name in {_plain(each.email), _plain(each.login)})
    unusable = {*by_name, *(name for name, count in uses.items() if count > 1)}
    matches = {}
    for each in newcomers:
        keys = likely[each.user]
        if len(keys) == 1 and wanted[min(keys)] == 1:
            matches[each.user] = Matched(min(keys))
        elif suspected[each.user] and each.role != "staff":
            matches[each.user] = Matched(None, tuple(sorted(suspected[each.user])))
        else:
            matches[each.user] = Matched(new_id(each, unusable, is_canvas))
    return matches


def new_id(profile: Profile, unusable: Collection[str], by_login: bool) -> str:
    """`unusable` is in lower case."""
    names = (profile.login, profile.email) if by_login else (profile.email, profile.login)
    for name in names:
        if not id_fault(name) and not is_pseudonym(name) and _plain(name) not in unusable:
            return name.lower() if "@" in name else name
    return f"lms-{hashlib.sha256(profile.user.encode()).hexdigest()[:12]}"


def _under(index: Mapping[str, set[str]], names: Iterable[str]) -> set[str]:
    return {key for name in names if name for key in index.get(name, ())}


def _fits(profile: Profile, person: Person, known: Known) -> bool:
    """Whether to believe a login, an address or a student number that is this person's."""
    if person.id in known.staff:
        return True
    if person.id in known.guarded or (person.lms_user_id and profile.number):
        return False
    ours, theirs = _words(person.name), _words(profile.name)
    return ours <= theirs or (len(theirs) > 1 and theirs <= ours)


def _proves(profile: Profile, person: Person, is_canvas: bool) -> bool:
    """Whether something that the user cannot edit is the person's id or address, or its part before the @."""
    fixed = (profile.login, profile.sourced_id if is_canvas else "")
    names = {_plain(part) for name in (person.id, person.email) for part in (name, name.partition("@")[0])}
    return any(each and _plain(each) in names for each in fixed)


def _plain(name: str) -> str:
    return "".join(name.split()).casefold()


def _words(name: str) -> set[str]:
    letters = (each for each in unicodedata.normalize("NFKD", name) if not unicodedata.combining(each))
    return set(re.findall(r"\w+", "".join(letters).casefold()))
