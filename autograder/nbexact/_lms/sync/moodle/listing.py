"""A Moodle assignment's students, each with their work, group and due date."""

import html
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import datetime

import msgspec

from nbexact._book.facts import Person
from nbexact._lms.sync.moodle.dates import as_time, due_dates
from nbexact._lms.sync.moodle.replies import Assignment, Flags, Submission, User
from nbexact._lms.sync.moodle.service import Service
from nbexact._lms.sync.remote import ClassListing, HandIn, Participant


def read_listing(
    service: Service, course: int, assignment: Assignment, submissions: Sequence[Submission]
) -> ClassListing:
    asked = {"assignid": assignment.id, "groupid": 0, "filter": "", "includeenrolments": 0}
    active = msgspec.convert(service.call("mod_assign_list_participants", asked), list[User])
    suspended = _suspended_members(service, assignment, active, submissions)
    anonymous = assignment.blindmarking and not assignment.revealidentities
    named = active
    if anonymous or suspended:
        enrolled = service.call("core_enrol_get_enrolled_users", {"courseid": course})
        named = msgspec.convert(enrolled, list[User])
    people = {u.id: Person(u.email.lower(), u.firstname, u.lastname, u.email, str(u.id)) for u in named}

    dates = due_dates(service, assignment.id, [user.id for user in active])
    # nbgrader has one due date, and extensions from it.
    due = min(filter(None, dates.values()), default=None)
    flags = service.rows(assignment.id, "user_flags", Flags)
    extensions = {each.userid: as_time(each.extensionduedate) for each in flags}
    works = _works(service, assignment, active, submissions)

    def participant(user: User) -> Participant:
        work = works[_owner(assignment, user)]
        deadline = _deadline(due, dates.get(user.id, due), extensions.get(user.id), work)
        in_a_group = assignment.teamsubmission and user.groupid
        group = (user.groupid, html.unescape(user.groupname)) if in_a_group else None
        return Participant(user.id, people.get(user.id, Person("")), work, deadline, group)

    participants = [participant(user) for user in active]
    participants += [replace(participant(user), suspended=True) for user in suspended if user.id in people]
    return ClassListing(due, participants, [], anonymous=anonymous)


def _owner(assignment: Assignment, user: User) -> tuple[int, int]:
    """The user and the group under which Moodle keeps this student's work. One of the two is 0."""
    return (0, user.groupid) if assignment.teamsubmission else (user.id, 0)


def _works(
    service: Service, assignment: Assignment, users: Sequence[User], submissions: Sequence[Submission]
) -> Mapping[tuple[int, int], HandIn | None]:
    """By owner. Until a new attempt is submitted, the earlier one stands."""
    latest = {(each.userid, 0 if each.userid else each.groupid): each for each in submissions}
    works = {}
    for owner, user in {_owner(assignment, user): user for user in users}.items():
        submission = latest.get(owner)
        work = submission.work if submission else None
        if submission and submission.attemptnumber and submission.status != "submitted":
            earlier = service.status(assignment.id, user.id).earlier_work
            work = replace(earlier, reopened=True) if earlier else work
        works[owner] = work
    # Moodle gives all who are in no group, or in several, one submission between them.
    if (shared := works.get((0, 0))) and sum(not user.groupid for user in users) > 1:
        works[0, 0] = replace(shared, ownerless=True)
    return works


def _suspended_members(
    service: Service, assignment: Assignment, active: Sequence[User], submissions: Sequence[Submission]
) -> list[User]:
    """Those who were in a group when it handed in, and whom Moodle no longer lists."""
    if not assignment.teamsubmission:
        return []
    groups = {user.groupid: user.groupname for user in active if user.groupid}
    handed_in = {each.userid for each in submissions if each.userid and each.status != "new"}
    members = []
    for user in sorted(handed_in - {user.id for user in active}):
        attempt = service.status(assignment.id, user).lastattempt
        if attempt and (group := attempt.submissiongroup) in groups:
            members.append(User(user, groupid=group, groupname=groups[group]))
    return members


def _deadline(
    due: datetime | None, own: datetime | None, extension: datetime | None, work: HandIn | None
) -> datetime | None:
    """The student's deadline, where it is not the class's."""
    if due and not own and not extension:
        # An override has taken their due date away, so their work is on time whenever it came.
        return work.time if work and work.time > due else None
    return max((each for each in (own, extension) if each and each != due), default=None)
