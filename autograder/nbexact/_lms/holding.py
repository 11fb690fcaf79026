"""Whose marks must not leave for an LMS by a file, and why."""

from collections import defaultdict
from collections.abc import Collection

from nbexact._book.marks import TOO_EARLY
from nbexact._book.status import ClassStatus, Status
from nbexact._lms.memo import read_memo
from nbexact._lms.notices import Notices
from nbexact._lms.roster import Roster, Student
from nbexact._lms.sheet import words
from nbexact._lms.times import is_draft, wall_clock
from nbexact._notebooks.nbgrader.course import Course
from nbexact._notebooks.nbgrader.secrecy import why_results_wait


def held_back(
    course: Course,
    status: ClassStatus,
    roster: Roster,
    notices: Notices,
    spared: Collection[str] = (),
    drafts: Collection[str] = (),
) -> set[str]:
    """Those who have work and no final mark, less the `spared`, and those whose results must wait.

    Each is named in `notices`. `drafts` are those whose draft counts as handed in once it is due.
    """
    name = status.book.assignment
    causes = {student: _cause(status, own) for student, own in status.everyone.items()}
    memo = read_memo(course, name)
    final = {student for student, own in status.everyone.items() if own.state == "graded"}
    reopened, groups, listed = [], defaultdict(set), set(roster.people)
    for student in roster.students:
        groups[student.group].add(student.id)
    for student in (each for each in roster.students if each.id in final):
        modified, team = str(wall_clock(student) or ""), status.book.team(student.id)
        has_draft = is_draft(student) if student.status else student.id in memo.drafts
        if _is_reopened(student):
            reopened.append(student.id)
        elif student.group and team and groups[student.group] != listed.intersection(team):
            # Moodle would pass the mark on to those who are in the group now.
            causes[student.id] = "The worksheet shows that their group has changed: import again"
        elif modified > memo.modified.get(student.lms_id, modified):
            later = "The worksheet shows later work: download the submissions, and import again"
            causes |= dict.fromkeys(team or [student.id], later)
        elif has_draft and not status.is_past_due(student.id):
            causes[student.id] = "Their work is a draft, and is not due yet"
        elif has_draft and student.id not in drafts:
            causes[student.id] = "They never submitted their draft. To count it, export with --drafts"
    notices.warn_of(reopened, "Left out, as Moodle has opened a new attempt, which a mark would use up")
    early = [student for student, own in status.everyone.items() if own.mark and status.results_wait(student)]
    if early:
        why = why_results_wait(course, status.book)
        notices.problems.append(f"Left out, as {why} ({len(early)}): {', '.join(early)}.")
    held = defaultdict(list)
    for student_id, cause in causes.items():
        if cause and student_id not in early and status.holder(student_id) not in spared:
            held[cause].append(student_id)
    for cause, students in held.items():
        notices.problems.append(f"Not final, so left out ({len(students)}): {', '.join(students)}. {cause}.")
    notices.problems += status.problems()
    return set(reopened).union(early, *held.values())


def _is_reopened(student: Student) -> bool:
    return not {"reopened", "rouvert", "reouvert"}.isdisjoint(words(student.status))


def _cause(status: ClassStatus, own: Status) -> str:
    name = status.book.assignment
    if own.state in ("graded", "no submission"):
        return ""
    if own.problem or status.problem:
        return "The cause is given below"
    if own.needs_grading:
        return f"Their work needs grading: run `nbexact cycle {name}`"
    if own.state == "refused":
        return f"Their work was refused: run `nbexact review {name}`"
    if all(doubt.cause == TOO_EARLY for doubt in own.doubts):
        return f"Too few have answered to vouch for their lost marks: wait, or run `nbexact review {name}`"
    return f"A person has yet to decide: run `nbexact review {name}`"
