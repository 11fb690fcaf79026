"""Make the LMS's users people of the course, each with an account and a row in the gradebook."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from nbgrader import api
from sqlalchemy import Connection, Engine

from nbexact._book.facts import Person
from nbexact._book.people import Directory, is_pseudonym
from nbexact._book.sitting_store import sittings
from nbexact._lms.lti import matching
from nbexact._lms.lti.members import Member, forget_members, members, put_member
from nbexact._lms.lti.platform import LtiError, Platform
from nbexact._lms.lti.profiles import Profile
from nbexact._lms.roster import enrol
from nbexact._notebooks.nbgrader.course import Course
from nbexact._notebooks.nbgrader.gradebook.keeper import read_people
from nbexact._notebooks.nbgrader.site_database import put_setting, setting
from nbexact._web.site import accounts

_LISTED = "lti class listed"


class Enroller:
    """Its methods block. The site's database is never held while the gradebook is waited for."""

    def __init__(self, course: Course, engine: Engine, platform: Platform) -> None:
        self._course, self._engine, self._is_canvas = course, engine, platform.course.is_canvas

    def take(self, listed: Sequence[Profile] | None, launched: Profile | None = None) -> dict[str, Member]:
        """Take in the LMS's list of the class, if it could be had, and whoever has just launched."""
        people, worked = self._class()
        with self._engine.begin() as connection:
            before = _locked_members(connection)
            after = dict(before)
            present = [each for each in listed or () if each.role in ("staff", "student")]
            for profile in present:
                teaches, known = profile.role == "staff", after.get(profile.user) or Member(profile)
                after[profile.user] = replace(
                    known, profile=profile, teaches=teaches, staff=known.staff or teaches
                )
            if launched:
                known = after.get(launched.user) or Member(launched)
                is_staff = launched.role == "staff" or known.teaches
                after[launched.user] = replace(known, profile=launched, staff=is_staff)
                present.append(launched)
            # The first list was made before anyone could gain by a false name in it.
            is_first = listed is not None and not setting(connection, _LISTED)
            after |= self._matched(connection, after, people, worked, is_first)
            for user, member in after.items():
                if member != before.get(user):
                    _put(connection, member, before.get(user))
            if is_first:
                put_setting(connection, _LISTED, "yes")
        self._file([after[each.user] for each in present], people, worked)
        return after

    def confirm(self, user: str, typed: str) -> None:
        """Give a user the id that staff typed, or else a new one. Any other user who had it loses it."""
        people, worked = self._class()
        with self._engine.begin() as connection:
            everyone, known = _locked_members(connection), accounts.accounts(connection)
            if not (member := everyone.get(user)):
                raise LtiError("nobody")
            if typed:
                person = Directory(people.values()).find(typed)
                if not person or (person in known and known[person].staff):
                    raise LtiError("no_such_student", typed)
            else:
                used = {name.casefold() for name in (*people, *known, *(p.email for p in people.values()))}
                person = matching.new_id(member.profile, used, self._is_canvas)
            for other in everyone.values():
                if other.person == person and other != member:
                    put_member(connection, replace(other, person=None, candidates=(person,), added=False))
                    accounts.renew(connection, person, staff=False)
            member = replace(member, person=person, candidates=(), added=not typed)
            _put(connection, member, None)
        self._set_numbers({person: member.profile.number}, [member.profile.number])
        self._file([member], people, worked)

    def forget(self) -> None:
        """Another LMS gives the same numbers to other people."""
        with self._engine.begin() as connection:
            numbers = [each.profile.number for each in _locked_members(connection).values()]
            forget_members(connection)
            put_setting(connection, _LISTED, "")
        self._set_numbers({}, numbers)

    def _class(self) -> tuple[dict[str, Person], set[str]]:
        """The gradebook's people, and the ids of those who have work."""
        with self._course.gradebook(None) as gradebook:
            people = read_people(gradebook.db.connection())
            worked = {name for (name,) in gradebook.db.query(api.SubmittedAssignment.student_id).distinct()}
        with self._engine.connect() as connection:
            worked |= {each.student for each in sittings(connection)}
        submitted = self._course.root / self._course.directory.submitted_directory
        worked |= {folder.name for folder in submitted.glob("*")}
        return {key: person for key, person in people.items() if not is_pseudonym(key)}, worked

    def _matched(
        self,
        connection: Connection,
        everyone: Mapping[str, Member],
        people: Mapping[str, Person],
        worked: set[str],
        is_first: bool,
    ) -> dict[str, Member]:
        linked = accounts.accounts(connection)
        known = matching.Known(
            {key: Person(key) for key in linked} | dict(people),
            {key for key, account in linked.items() if account.staff},
            {each.person: each.profile for each in everyone.values() if each.person},
            guarded=() if is_first else worked,
            linked=() if is_first else linked,
        )
        newcomers = [each for each in everyone.values() if not each.person]
        profiles = [replace(each.profile, role="staff" if each.staff else "student") for each in newcomers]
        return {
            user: replace(
                everyone[user],
                person=found.person,
                candidates=found.candidates,
                added=bool(found.person) and found.person not in known.people,
            )
            for user, found in matching.match(profiles, known, self._is_canvas).items()
        }

    def _file(self, present: Sequence[Member], people: Mapping[str, Person], worked: set[str]) -> None:
        """A name or an address that the gradebook has is kept, since a student can edit those in the LMS."""
        new, tutors = [], []
        for member in present:
            key, profile = member.person, member.profile
            if not key:
                continue
            if member.staff:
                if member.added and key in people and key not in worked:
                    tutors.append(key)
            elif key not in people:
                new.append(Person(key, profile.first_name, profile.last_name, profile.email, profile.number))
            elif profile.number and not people[key].lms_user_id:
                new.append(Person(key, lms_user_id=profile.number))
        if new:
            enrol(self._course, None, {each.id: each for each in new}.values())
        for key in set(tutors):
            with self._course.gradebook(None) as gradebook:
                gradebook.db.query(api.Student).filter_by(id=key).delete()
                gradebook.db.commit()

    def _set_numbers(self, given: Mapping[str, str], taken_back: Sequence[str]) -> None:
        with self._course.gradebook(None) as gradebook:
            for row in gradebook.db.query(api.Student):
                if row.id in given or row.lms_user_id in taken_back:
                    row.lms_user_id = given.get(row.id) or None
            gradebook.db.commit()


def _locked_members(connection: Connection) -> dict[str, Member]:
    """Writing a row makes any other process wait until this transaction ends."""
    put_setting(connection, "lti members lock", "")
    return members(connection)


def _put(connection: Connection, member: Member, before: Member | None) -> None:
    put_member(connection, member)
    if member.person:
        account = accounts.admit(connection, member.person, member.staff)
        if account.staff and before and before.staff and not member.staff:
            accounts.renew(connection, member.person, staff=False)
