"""One assignment in Moodle: finding it, reading its marks, and saving ours without losing a teacher's."""

import html
import json
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from urllib.parse import urlencode

import msgspec

from nbexact._errors import CourseError
from nbexact._lms.sync.connection import LmsError
from nbexact._lms.sync.moodle.comments import teachers_part, with_ours
from nbexact._lms.sync.moodle.listing import read_listing
from nbexact._lms.sync.moodle.replies import Assignment, Feedback, Flags, Grade, Submission
from nbexact._lms.sync.moodle.service import Service
from nbexact._lms.sync.remote import ClassListing, MarkRules, Participant, Posted, RemoteFile, choose


class Moodle:
    """`posted` and `deliver` go by the latest `listing`."""

    name = "Moodle"

    def __init__(self, url: str, course: int, token: str, assignment: str, wanted: str) -> None:
        self._course, self._service = course, Service(url, token)
        with self._service.replies():
            courses = self._service.call("mod_assign_get_assignments", {"courseids[0]": course})["courses"]
            if not courses:
                raise LmsError(f"The token's owner is not in course {course}. Check c.Nbexact.lms_course.")
            found = msgspec.convert(courses[0]["assignments"], list[Assignment], strict=False)
        by_address = {f"{url}/mod/assign/view.php?id={each.cmid}": each for each in found}
        self.address, self._own = choose(assignment, wanted, by_address)
        self.title = html.unescape(self._own.name)
        self._remember([], [])

    def _remember(self, participants: Sequence[Participant], submissions: Sequence[Submission]) -> None:
        self._students = [who for who in participants if not who.suspended]
        own_attempts = {each.userid: each.attemptnumber for each in submissions}
        #: Those whose marked attempt is not, or may no longer be, the one of which Moodle lists the grade.
        self._unlisted = {
            who.user for who in self._students if who.work and own_attempts.get(who.user) != who.work.attempt
        }
        self._saved: set[int] = set()
        # These two are slow to read, and a push looks at the marks again and again.
        self._unlisted_marks: dict[int, float | None] = {}
        self._fixed: set[int] | None = None

    def listing(self) -> ClassListing:
        with self._service.replies():
            submissions = self._service.rows(self._own.id, "submissions", Submission)
            listing = read_listing(self._service, self._course, self._own, submissions)
        self._remember(listing.participants, submissions)
        return listing

    def download(self, file: RemoteFile) -> bytes:
        with self._service.replies():
            return self._service.download(file)

    def rules(self) -> MarkRules:
        own = self._own
        if own.grade <= 0:
            raise CourseError(f"{self.title!r} takes no points. In Moodle, set its grade type to Point.")
        with self._service.replies():
            module = self._service.call("core_course_get_course_module", {"cmid": own.cmid})["cm"]
            has_rubric = any(area["method"] for area in module.get("advancedgrading", []))
        if has_rubric:
            raise CourseError(
                f"{self.title!r} is marked with a rubric or a guide, which a mark from here would erase. "
                "In Moodle, set its grading method to Simple direct grading."
            )
        return MarkRules(
            own.grade,
            allows_more=False,
            takes_files=own.takes("file"),
            shares_marks=own.teamsubmission and own.reopens,
            hides_marks=own.markingworkflow,
        )

    def posted(self) -> Mapping[int, Posted]:
        with self._service.replies():
            if self._fixed is None:
                self._fixed = self._fixed_in_gradebook()
            grades = self._grades()
            sealed = self._sealed(grades, self._states())
            return {
                who.user: Posted(
                    self._mark(who, grades.get(who.user)),
                    fixed=who.user in self._fixed,
                    sealed=who.user in sealed,
                )
                for who in self._students
            }

    def _grades(self) -> dict[int, Grade]:
        return {each.userid: each for each in self._service.rows(self._own.id, "grades", Grade)}

    def _states(self) -> dict[int, str]:
        """Each student's state in the marking workflow."""
        flags = self._service.rows(self._own.id, "user_flags", Flags) if self._own.markingworkflow else []
        return {each.userid: each.workflowstate or "" for each in flags}

    def _sealed(self, grades: Mapping[int, Grade], states: Mapping[int, str]) -> set[int]:
        """Those who may have feedback that no call can read. Without a grade's record there is none."""
        if not self._own.markingworkflow:
            return set()
        return {user for user in grades.keys() | self._unlisted if states.get(user) != "released"}

    def _mark(self, who: Participant, listed: Grade | None) -> float | None:
        if listed and listed.mark is not None:
            return listed.mark
        if not who.work or not (who.user in self._unlisted or who.user in self._saved):
            return None
        if who.user not in self._unlisted_marks:
            status = self._service.status(self._own.id, who.user)
            self._unlisted_marks[who.user] = status.mark(who.work.attempt)
        return self._unlisted_marks[who.user]

    def _fixed_in_gradebook(self) -> set[int]:
        report = self._service.call("gradereport_user_get_grade_items", {"courseid": self._course})
        return {
            student["userid"]
            for student in report["usergrades"]
            for item in student["gradeitems"]
            # Other numbers belong to the assignment's outcomes.
            if (item.get("cmid"), item.get("itemnumber")) == (self._own.cmid, 0)
            and (item.get("gradeisoverridden") or item.get("gradeislocked"))
        }

    def deliver(self, who: Participant, mark: float, comment: str, pages: Sequence[Path]) -> None:
        if who.user in self._saved:
            return
        with self._service.replies():
            states = self._states()
            fields = {
                "grade": f"{mark:.2f}",
                # A call that is repeated must not mark the attempt that the first one opened.
                "attemptnumber": who.work.attempt if who.work else -1,
                "addattempt": 0,
                "applytoall": 0,
                "workflowstate": states.get(who.user, ""),
            }
            members = self._marked_with(who)
            sealed = self._sealed(self._grades(), states) if self._own.markingworkflow else set()
            if sealed.isdisjoint(members):
                if len({states.get(user, "") for user in members}) > 1:
                    raise LmsError(_ALL_AT_ONCE)
                fields["applytoall"] = int(len(members) > 1)
                fields |= self._feedback(members, comment, pages)
                asked = {"assignmentid": self._own.id, "userid": who.user, **fields}
                self._service.call("mod_assign_save_grade", asked)
            elif comment:
                raise LmsError("Their group's or their own feedback has just changed in Moodle.")
            else:
                self._save_mark_alone(who, fields)
                members = [who.user]
        for user in members:
            self._saved.add(user)
            self._unlisted_marks.pop(user, None)

    def _marked_with(self, who: Participant) -> list[int]:
        """If one member's mark reopened a group's work, the others' would never reach the gradebook."""
        if who.group and self._own.reopens:
            return [each.user for each in self._students if each.group == who.group]
        return [who.user]

    def _feedback(self, members: Sequence[int], comment: str, pages: Sequence[Path]) -> dict[str, object]:
        """Saving replaces the comment and the files, so a teacher's own go back in."""
        there = [self._service.status(self._own.id, user).feedback or Feedback() for user in members]
        files = {page.name: page.read_bytes() for page in pages}
        kept = [[file for file in each.files if file.path not in files] for each in there]
        texts = {teachers_part(each.text) for each in there}
        if len(texts) > 1 or len({tuple(replace(file, url="") for file in each) for each in kept}) > 1:
            raise LmsError(_ALL_AT_ONCE)
        text = there[0].text
        fields: dict[str, object] = {
            "plugindata[assignfeedbackcomments_editor][text]": with_ours(text, comment) if comment else text,
            "plugindata[assignfeedbackcomments_editor][format]": 1,
        }
        if files:
            files |= {each.path.replace("/", "_"): self._service.download(each) for each in kept[0]}
            fields["plugindata[files_filemanager]"] = self._service.upload(files)
        return fields

    def _save_mark_alone(self, who: Participant, fields: Mapping[str, object]) -> None:
        """Through the grading form, in which the comment and the files keep what they hold."""
        if who.user in self._unlisted:
            raise LmsError("Moodle shows no mark for this member until it is released, so release it first.")
        form = {
            "assignmentid": self._own.id,
            "userid": who.user,
            "jsonformdata": json.dumps(urlencode(fields)),
        }
        if refusals := self._service.call("mod_assign_submit_grading_form", form):
            raise LmsError(f"Moodle refuses: {refusals[0]['message']}")


_ALL_AT_ONCE = (
    "This group's members have different feedback in Moodle, and their attempt can only be marked for all "
    "at once. Make it the same, or enter the mark there."
)
