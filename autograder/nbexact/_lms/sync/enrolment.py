"""The LMS's participants, under the ids that this course knows them by."""

from collections import Counter, defaultdict
from dataclasses import dataclass, replace
from datetime import datetime

from nbexact._book.people import Directory
from nbexact._digests import digest
from nbexact._lms.notices import Notices
from nbexact._lms.roster import id_fault
from nbexact._lms.sync.remote import ClassListing, Participant
from nbexact._notebooks.nbgrader.course import Course
from nbexact._notebooks.nbgrader.gradebook.keeper import read_people


@dataclass(frozen=True)
class Enrolment:
    due: datetime | None
    students: dict[str, Participant]
    #: Members by the group's name.
    groups: dict[str, list[str]]
    #: By student: their group's members, themselves included.
    fellows: dict[str, list[str]]

    def work_digest(self, student: str) -> str:
        """Without the files' addresses, which may be signed anew each time."""
        work = self.students[student].work
        facts = work and (work.time, work.attempt, [(f.path, f.size, f.number) for f in work.files])
        texts = [repr(facts)]
        if work and work.ownerless:
            texts.append("ownerless")
        if work and work.counted:
            texts.append(repr(work.counted))
        return digest(texts)[:16]

    def terms_digest(self, student: str) -> str:
        deadlines = [(each, self.students[each].deadline) for each in self.fellows[student]]
        return digest([repr((self.due, deadlines))])[:16]


def identify(course: Course, assignment: str, listing: ClassListing, notices: Notices) -> Enrolment:
    """A student whom the gradebook has under another id, a login say, keeps it and so their numbers."""
    with course.gradebook(assignment) as gradebook:
        directory = Directory(read_people(gradebook.db.connection()).values())

    def named(who: Participant) -> Participant:
        return replace(who, person=replace(who.person, id=directory.identify(who.person) or who.person.id))

    everyone = list(map(named, {each.user: each for each in listing.participants}.values()))
    uses = Counter(who.person.id.casefold() for who in everyone)
    students = {}
    for who in sorted(everyone, key=lambda who: who.person.id):
        name = who.person.id
        if not name:
            fault: str | None = "the LMS hides their email address, which is their id here."
        else:
            fault = id_fault(name) or (f"{name} is another's id too." if uses[name.casefold()] > 1 else None)
        if fault:
            notices.problems.append(f"{who.person.name!r} (user {who.user}) is left out: {fault}")
        elif name not in course.directory.student_id_exclude.split(","):
            students[name] = who

    teams = defaultdict(list)
    for name, who in students.items():
        if who.group:
            teams[who.group].append(name)
    titles = Counter(title for _, title in teams)
    groups = {t if titles[t] == 1 else f"{t} ({n})": members for (n, t), members in teams.items()}
    fellows = {name: teams[who.group] if who.group else [name] for name, who in students.items()}
    for members in groups.values():
        # In Canvas, one who joined a group after it handed in has no work of their own.
        latest = max(filter(None, (students[m].work for m in members)), key=lambda w: w.time, default=None)
        for member in members:
            own = students[member].work
            work = replace(latest, attempt=own.attempt) if latest and own else latest
            students[member] = replace(students[member], work=work)
    return Enrolment(listing.due, students, groups, fellows)
