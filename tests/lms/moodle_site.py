"""A stand-in for Moodle's web service, with the habits of a live Moodle 4.5 that a client must allow for."""

import json
import re
from dataclasses import dataclass, field
from urllib.parse import parse_qsl, quote

from lms.sites import TEACHER, TOKEN, Site, Student

PASSWORD = "tr0ub4dor &3"


@dataclass
class MoodleStudent(Student):
    #: Their own due date, from a user or group override. 0 is none at all.
    override: int | None = None
    #: In the gradebook.
    overridden: bool = False
    suspended: bool = False
    #: A member who joined after the group handed in has no submission of their own.
    joined_late: bool = False
    reopened: bool = False
    #: Earlier attempts, each as the student then was.
    earlier: list = field(default_factory=list)


class Moodle(Site):
    path, domain = "/lms/course/view.php?id=2", "@example.org"
    SAVE, FILE, LIST = "save_grade", "pluginfile", "get_submissions"

    def __init__(self):
        super().__init__()
        self.drafts, self.feedback = [], ["comments", "file"]
        #: The due date of an override that covers the teacher.
        self.teachers_due = None
        self.preferences, self.rubric, self.pass_mark = {}, None, 0

    def add(self, login, **facts):
        self.students[login] = MoodleStudent(10 + len(self.students), **facts)
        return self.students[login]

    def reopen(self, own):
        for each in self._team(own):
            each.earlier = [*each.earlier, MoodleStudent(**vars(each))]
            each.attempt, each.reopened = each.attempt + 1, True
            each.files, each.mark, each.comments = {}, None, []

    def _team(self, own):
        if not self.settings.get("teamsubmission"):
            return [own]
        return [each for each in self.students.values() if each.group == own.group]

    def _active(self):
        return [own for own in self.students.values() if not own.suspended]

    def answer(self, request):
        form, script = request.form, request.path.removeprefix("/lms/webservice/")
        message = "Invalid token - token not found"
        if request.path == "/lms/login/token.php":
            if form == {"username": "prof", "password": PASSWORD, "service": "moodle_mobile_app"}:
                return 200, {}, {"token": TOKEN, "privatetoken": None}
            return 200, {}, {"error": "Invalid login, please try again", "errorcode": "invalidlogin"}
        if script == request.path:
            return 404, {}, b"<html>Not found</html>"
        if script == "rest/server.php":
            if form.get("wstoken") != TOKEN:
                return 200, {}, _exception("invalidtoken", message)
            return 200, {}, getattr(self, form["wsfunction"].removeprefix("mod_assign_"))(form)
        if form.get("token") != TOKEN:
            return 200, {}, {"error": message, "errorcode": "invalidtoken"}
        if script == "upload.php":
            self.drafts.append(request.files)
            stored = {"component": "user", "filearea": "draft", "itemid": len(self.drafts)}
            return 200, {}, [stored | {"filename": name, "filepath": "/"} for name in request.files]
        _, area, user, attempt, name = script.split("/", 4)
        own = _at(self.user(user), int(attempt))
        return 200, {}, (own.files if area == "submission_files" else own.comments[0][1])[name]

    def get_assignments(self, form):
        if form["courseids[0]"] != "2":
            return {
                "courses": [],
                "warnings": [{"item": "course", "warningcode": "2", "message": "No access"}],
            }
        enabled = {"subtype": "assignfeedback", "name": "enabled", "value": "1"}
        usual = dict.fromkeys(["teamsubmission", "blindmarking", "revealidentities", "markingworkflow"], 0)
        usual |= {"course": 2, "duedate": self.teachers_due or self.due, "grade": self.maximum}
        usual |= {"attemptreopenmethod": "untilpass", "maxattempts": -1 if self.pass_mark else 1}
        usual |= {"configs": [enabled | {"plugin": name} for name in self.feedback]}
        both = [
            {"id": 1, "cmid": 7, "name": self.title} | self.settings,
            {"id": 2, "cmid": 70, "name": "Essay"},
        ]
        return {"courses": [{"id": 2, "assignments": [usual | each for each in both]}], "warnings": []}

    def core_course_get_course_module(self, form):
        return {"cm": {"id": 7, "advancedgrading": [{"area": "submissions", "method": self.rubric}]}}

    def core_enrol_get_enrolled_users(self, form):
        return [
            {"id": own.number, "firstname": login, "lastname": "Müller", "email": login.title() + self.domain}
            for login, own in self.students.items()
        ]

    def core_user_get_user_preferences(self, form):
        listed = self.preferences | {"_lastloaded": 1767225600}
        return {"preferences": [{"name": name, "value": value} for name, value in listed.items()]}

    def core_user_set_user_preferences(self, form):
        self.preferences[form["preferences[0][name]"]] = form["preferences[0][value]"]
        return {"saved": [{"name": form["preferences[0][name]"], "userid": TEACHER}], "warnings": []}

    def gradereport_user_get_grade_items(self, form):
        def items(own):
            flags = {"gradeislocked": own.locked, "gradeisoverridden": own.overridden}
            return [
                {"itemtype": "mod", "cmid": 70, "gradeislocked": True, "gradeisoverridden": True},
                {"itemtype": "mod", "cmid": 7, "itemnumber": 0} | flags,
                {"itemtype": "course", "gradeislocked": False, "gradeisoverridden": True},
            ]

        return {"usergrades": [{"userid": own.number, "gradeitems": items(own)} for own in self._active()]}

    def list_participants(self, form):
        named = {user["id"]: user for user in self.core_enrol_get_enrolled_users(form)}
        if self.settings.get("blindmarking") and not self.settings.get("revealidentities"):
            named = {number: {"id": number, "fullname": "Participant 17"} for number in named}
        return [
            named[own.number]
            | ({"groupid": own.group, "groupname": f"R &amp; D {own.group}"} if own.group else {})
            for own in self._active()
        ]

    def get_participant(self, form):
        own = self.user(form["userid"])
        if own.suspended:
            return _exception("usernotincourse", "This user is not in this course!")
        if any(self.preferences.values()):
            return _exception("userisfilteredout", "This user does not match filters and table preferences!")
        return {"id": own.number, "duedate": self.due if own.override is None else own.override}

    def _files(self, area, own, files):
        base = f"{self.url}/lms/webservice/pluginfile.php/{area}/{own.number}/{own.attempt - 1}"
        listed = [
            {"filename": name.rpartition("/")[2], "filepath": "/" + re.sub("[^/]*$", "", name)}
            | {"filesize": len(content), "fileurl": f"{base}/{quote(name)}"}
            for name, content in files.items()
        ]
        return {"type": "file", "fileareas": [{"area": area, "files": listed}]}

    def _submission(self, own, user, group, files):
        status = "draft" if own.draft else "submitted" if own.files else "reopened" if own.reopened else "new"
        plugins = [self._files("submission_files", own, files), {"type": "comments"}]
        about = {"userid": user, "groupid": group, "attemptnumber": own.attempt - 1}
        return about | {"timemodified": own.time, "status": status, "plugins": plugins}

    def _work(self, own, attempt):
        """The student's submission, or their group's."""
        if not self.settings.get("teamsubmission"):
            return self._submission(_at(own, attempt), own.number, 0, _at(own, attempt).files)
        sender = max((_at(each, attempt) for each in self._team(own)), key=lambda each: bool(each.files))
        return self._submission(sender, 0, own.group, sender.files)

    def get_submissions(self, form):
        rows = {}
        for own in self.students.values():
            work = self._work(own, own.attempt - 1)
            rows[work["userid"], work["groupid"]] = work
            if not work["userid"] and not own.joined_late:
                rows[own.number, 0] = self._submission(own, own.number, 0, {}) | {"status": work["status"]}
        return _rows("submissions", list(rows.values()))

    def get_user_flags(self, form):
        flagged = (own for own in self.students.values() if own.extension or own.workflow)
        rows = [
            {"userid": o.number, "extensionduedate": o.extension, "workflowstate": o.workflow}
            for o in flagged
        ]
        return _rows("userflags", rows)

    def get_grades(self, form):
        """Only those of the attempt that a student's own submission is at."""
        seen = (own for own in self.students.values() if own.comments or own.mark is not None)
        return _rows("grades", [_grade(own) for own in seen if not own.joined_late])

    def _feedback(self, own, form):
        text, files, _ = own.comments[0] if own.comments else ("", {}, 0)
        if form.get("moodlewssettingfileurl") != "0":
            text = text.replace("@@PLUGINFILE@@", f"{self.url}/lms/webservice/pluginfile.php/feedback")
        if form.get("moodlewssettingraw") != "1":
            text = text.replace("\n", "<br />\n")
        comments = {"type": "comments", "editorfields": [{"name": "comments", "text": text, "format": 0}]}
        return [comments, self._files("feedback_files", own, files)]

    def get_submission_status(self, form):
        own = self.user(form["userid"])
        reply = {"lastattempt": {"submissiongroup": own.group} if own.group else {}, "warnings": []}
        hidden = self.settings.get("markingworkflow") and own.workflow != "released"
        if (own.comments or own.mark is not None) and not hidden:
            reply["feedback"] = {"grade": _grade(own), "plugins": self._feedback(own, form)}
        if own.earlier:
            reply["previousattempts"] = [
                {"attemptnumber": then.attempt - 1, "submission": self._work(own, then.attempt - 1)}
                | ({} if then.mark is None else {"grade": _grade(then)})
                for then in reversed(own.earlier)
            ]
        return reply

    def save_grade(self, form):
        text = form.get("plugindata[assignfeedbackcomments_editor][text]")
        if text is None:
            return _exception("dmlwriteexception", "Error writing to database")
        draft = form.get("plugindata[files_filemanager]")
        return self._save(self.user(form["userid"]), form, text, draft and self.drafts[int(draft) - 1])

    def submit_grading_form(self, form):
        """A field that is left out keeps what it holds."""
        fields = {"applytoall": "1"} | dict(parse_qsl(json.loads(form["jsonformdata"]), True))
        self._save(self.user(form["userid"]), fields, None, None)
        return []

    def _save(self, student, form, text, files):
        attempt = student.attempt - 1 if form["attemptnumber"] == "-1" else int(form["attemptnumber"])
        mark = float(form["grade"].partition(",")[0])
        for each in self._team(student) if form["applytoall"] == "1" else [student]:
            own = _at(each, attempt)
            if mark <= self.maximum and not (each.locked or each.overridden):
                own.mark, each.workflow = None if self.rubric else mark, form["workflowstate"]
            if text is not None:
                kept = own.comments[0][1] if own.comments else {}
                own.comments = [(text, files or kept, own.attempt)]
        if attempt == student.attempt - 1 and mark < self.pass_mark:
            self.reopen(student)


def _at(own, attempt):
    return next(each for each in (own, *own.earlier) if each.attempt - 1 == attempt)


def _grade(own):
    mark = -1 if own.mark is None else own.mark
    return {"userid": own.number, "attemptnumber": own.attempt - 1, "grade": f"{mark:.5f}"}


def _exception(code, message):
    return {"exception": "core\\exception\\moodle_exception", "errorcode": code, "message": message}


def _rows(name, rows):
    none = [{"item": "assignment", "itemid": 1, "warningcode": "3", "message": f"No {name} found"}]
    return {
        "assignments": [{"assignmentid": 1, name: rows}] if rows else [],
        "warnings": [] if rows else none,
    }
