"""One person has several names: an id, an email address, a login, a number in an LMS."""

from collections import defaultdict
from collections.abc import Iterable

from nbexact._book.facts import Person

#: Anonymous work is filed under this and a number. Moodle's participant numbers are new in each assignment.
_ANONYMOUS = "moodle-participant-"


def pseudonym(participant: str) -> str:
    return _ANONYMOUS + participant if participant else ""


def is_pseudonym(student: str) -> bool:
    return student.startswith(_ANONYMOUS)


class Directory:
    """Finds who is meant by a name, whatever its letter case and spaces. A shared name means nobody."""

    def __init__(self, people: Iterable[Person]) -> None:
        self._ids: set[str] = set()
        self._by: dict[tuple[str, str], set[str]] = defaultdict(set)
        for person in people:
            self._ids.add(person.id)
            for kind, name in _names(person):
                self._by[kind, name].add(person.id)

    def identify(self, person: Person) -> str | None:
        """The id under which the course already knows this person, if it does."""
        for key in _names(person):
            # An id may be an email address, which its owner can change to another's. A number never changes.
            if key[0] != "lms" and person.id in self._ids:
                return person.id
            if len(found := self._by.get(key, set())) == 1:
                return min(found)
        return None

    def find(self, typed: str) -> str | None:
        """By what someone typed: an id, or an email address."""
        return self.identify(Person(typed.strip(), email=typed))


def _names(person: Person) -> list[tuple[str, str]]:
    """The surest first."""
    names = [("lms", person.lms_user_id), ("id", person.id), ("email", person.email)]
    return [(kind, "".join(name.split()).casefold()) for kind, name in names if name]
