"""A stand-in for Moodle's web service, with the habits that a client must allow for."""

import re
from urllib.parse import quote

from lms.sites import TOKEN, Site


class Moodle(Site):
    path, domain = "/lms/course/view.php?id=2", "@example.org"
    SAVE, FILE, LIST = "save_grade", "pluginfile", "get_submissions"

    def __init__(self):
        super().__init__()
        self.drafts, self.feedback = [], ["comments", "file"]

    def answer(self, request):
        form, script = request.form, request.path.removeprefix("/lms/webservice/")
        message = "Invalid token - token not found"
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
        _, area, user, name = script.split("/", 3)
        own = self.user(user)
        return 200, {}, (own.files if area == "submission_files" else own.comments[0][1])[name]

    def get_assignments(self, form):
        if form["courseids[0]"] != "2":
            return {
                "courses": [],
                "warnings": [{"item": "course", "warningcode": "2", "message": "No access"}],
            }
        enabled = {"subtype": "assignfeedback", "name": "enabled", "value": "1"}
        usual = dict.fromkeys(["teamsubmission", "blindmarking", "revealidentities", "markingworkflow"], 0)
        usual |= {"course": 2, "duedate": self.due, "grade": self.maximum}
        usual |= {"configs": [enabled | {"plugin": name} for name in self.feedback]}
        both = [
            {"id": 1, "cmid": 7, "name": self.title} | self.settings,
            {"id": 2, "cmid": 70, "name": "Essay"},
        ]
        return {"courses": [{"id": 2, "assignments": [usual | each for each in both]}], "warnings": []}

    def core_enrol_get_enrolled_users(self, form):
        return [
            {"id": own.number, "firstname": login, "lastname": "Müller", "email": login.title() + self.domain}
            for login, own in self.students.items()
        ]

    def list_participants(self, form):
        if self.settings.get("blindmarking"):
            return [{"id": own.number, "fullname": "Participant 17"} for own in self.students.values()]
        users = zip(self.core_enrol_get_enrolled_users(form), self.students.values(), strict=True)
        return [
            user | ({"groupid": own.group, "groupname": f"R &amp; D {own.group}"} if own.group else {})
            for user, own in users
        ]

    def _files(self, area, own, files):
        base = f"{self.url}/lms/webservice/pluginfile.php/{area}/{own.number}"
        listed = [
            {"filename": name.rpartition("/")[2], "filepath": "/" + re.sub("[^/]*$", "", name)}
            | {"filesize": len(content), "fileurl": f"{base}/{quote(name)}"}
            for name, content in files.items()
        ]
        return {"type": "file", "fileareas": [{"area": area, "files": listed}]}

    def get_submissions(self, form):
        def row(own, user, group, files):
            status = "draft" if own.draft else "submitted" if own.files else "new"
            plugins = [self._files("submission_files", own, files), {"type": "comments"}]
            about = {"userid": user, "groupid": group, "attemptnumber": own.attempt - 1}
            return about | {"timemodified": own.time, "status": status, "plugins": plugins}

        team, everyone = self.settings.get("teamsubmission"), self.students.values()
        rows = [row(own, own.number, 0, {} if team else own.files) for own in everyone]
        rows += [row(own, 0, own.group, own.files) for own in everyone if team and own.files]
        return _rows("submissions", rows)

    def get_user_flags(self, form):
        flagged = (own for own in self.students.values() if own.extension or own.workflow)
        rows = [
            {"userid": o.number, "extensionduedate": o.extension, "workflowstate": o.workflow}
            for o in flagged
        ]
        return _rows("userflags", rows)

    def get_grades(self, form):
        seen = (own for own in self.students.values() if own.files or own.mark is not None)
        return _rows(
            "grades", [{"userid": o.number, "grade": f"{-1 if o.mark is None else o.mark:.5f}"} for o in seen]
        )

    def get_submission_status(self, form):
        own = self.user(form["userid"])
        if not own.comments:
            return {"lastattempt": {}, "warnings": []}
        text, files, _ = own.comments[0]
        comments = {"type": "comments", "editorfields": [{"name": "comments", "text": text, "format": 1}]}
        return {
            "feedback": {"plugins": [comments, self._files("feedback_files", own, files)]},
            "warnings": [],
        }

    def save_grade(self, form):
        own, text = self.user(form["userid"]), form.get("plugindata[assignfeedbackcomments_editor][text]")
        if text is None:
            return _exception("dmlwriteexception", "Error writing to database")
        if (mark := float(form["grade"].partition(",")[0])) <= self.maximum and not own.locked:
            own.mark = mark
        draft = form.get("plugindata[files_filemanager]")
        own.comments = [(text, self.drafts[int(draft) - 1] if draft else {}, own.attempt)]
        own.workflow = form["workflowstate"]
        return None


def _exception(code, message):
    return {"exception": "core\\exception\\moodle_exception", "errorcode": code, "message": message}


def _rows(name, rows):
    none = [{"item": "assignment", "itemid": 1, "warningcode": "3", "message": f"No {name} found"}]
    return {
        "assignments": [{"assignmentid": 1, name: rows}] if rows else [],
        "warnings": [] if rows else none,
    }
