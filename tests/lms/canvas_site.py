"""A stand-in for Canvas's API, with the habits that a client must allow for."""

from datetime import UTC, datetime
from urllib.parse import urlencode

from lms.sites import TEACHER, TOKEN, Site, Student


def _iso(seconds):
    return f"{datetime.fromtimestamp(seconds, UTC):%FT%TZ}" if seconds else None


class Canvas(Site):
    path, domain = "/courses/2/assignments", ""
    SAVE, FILE, LIST = "PUT", "GET /files", "GET .*/submissions "
    #: Whatever is asked for.
    PAGE = 2
    late_policy = False

    def answer(self, request):
        if request.bearer != TOKEN:
            return 401, {"WWW-Authenticate": "Bearer"}, {"errors": [{"message": "Invalid access token."}]}
        match [
            request.method,
            *request.path.removeprefix("/api/v1").removeprefix("/courses/2").split("/")[1:],
        ]:
            case ["GET", "assignments"]:
                usual = {"due_at": _iso(self.due), "points_possible": self.maximum, "grading_type": "points"}
                both = [{"id": 7, "name": self.title} | self.settings, {"id": 70, "name": "Essay"}]
                return self._page(request, [usual | each for each in both])
            case ["GET", "users" | "search_users"]:
                users = [
                    {"id": own.number, "sortable_name": f"Müller, {login}", "login_id": login}
                    | {"email": f"{login}@example.org", "sis_user_id": None}
                    for login, own in self.students.items()
                ]
                return self._page(request, users)
            case ["GET", "assignments", "7", "submissions"]:
                everyone = [*self.students.values(), Student(999, {"test student.ipynb": b""})]
                return self._page(
                    request, [self._submission(own, request.form["include[]"]) for own in everyone]
                )
            case ["GET", "late_policy"] if self.late_policy:
                return 200, {}, {"late_policy": {"id": 1, "late_submission_deduction_enabled": True}}
            case ["GET", "files", user, index, "download"]:
                self.storage.files.append(list(self.user(user).files.items())[int(index)])
                return 302, {"Location": f"{self.storage.url}/{len(self.storage.files) - 1}"}, b""
            case ["POST", "assignments", "7", "submissions", _, "comments", "files"]:
                then = {"success_url": f"{self.url}/api/v1/files/create_success"}
                return 200, {}, {"upload_url": f"{self.storage.url}/", "upload_params": then}
            case ["GET", "files", "create_success"]:
                return 200, {}, {"id": int(request.form["id"]), "url": f"{self.url}/files/1/download"}
            case ["PUT", "assignments", "7", "submissions", user]:
                return 200, {}, self._grade(self.user(user), request.form)
        return 404, {}, {"errors": [{"message": "The specified resource does not exist."}]}

    def _page(self, request, rows):
        page = int(request.form.get("page", 1))
        link = f'<{self.url}{request.path}?{urlencode(request.form | {"page": page + 1}, True)}>; rel="next"'
        return (
            200,
            {"Link": link} if rows[page * self.PAGE :] else {},
            rows[(page - 1) * self.PAGE :][: self.PAGE],
        )

    def _submission(self, own, include):
        work = next(
            (o for o in self.students.values() if own.group and o.group == own.group and o.files), own
        )
        deducted = self.late_policy and own.mark and work.time > (own.extension or self.due)
        row = {"user_id": own.number, "assignment_id": 7, "excused": own.excused or None}
        row |= {"entered_score": own.mark, "score": own.mark - 1 if deducted else own.mark}
        row |= {
            "submitted_at": _iso(work.files and work.time),
            "attempt": work.attempt if work.files else None,
        }
        row |= {"cached_due_date": _iso(own.extension or self.due), "late_policy_status": None}
        if work.files:
            row["attachments"] = [
                {"id": 100 * work.attempt + index, "display_name": name, "size": len(content)}
                | {"url": f"{self.url}/files/{work.number}/{index}/download?verifier={len(self.requests)}"}
                for index, (name, content) in enumerate(work.files.items())
            ]
        if "group" in include:
            row["group"] = {"id": own.group or None, "name": f"R & D {own.group}" if own.group else None}
        if "submission_comments" in include:
            comments = enumerate(own.comments)
            row["submission_comments"] = [
                {"id": n, "author_id": TEACHER, "comment": c[0]} for n, c in comments
            ]
        return row

    def _grade(self, own, form):
        for each in self.students.values():
            if (each is own or (own.group and each.group == own.group)) and not each.locked:
                each.mark = float(form["submission[posted_grade]"])
        if text := form.get("comment[text_comment]"):
            files = dict(self.storage.files[int(index)] for index in form["comment[file_ids][]"])
            own.comments.append((text, files, int(form.get("comment[attempt]", 1))))
        return self._submission(own, ["submission_comments"])
