"""A stand-in for Canvas's API, with the habits that a client must allow for."""

from dataclasses import dataclass
from datetime import UTC, datetime
from urllib.parse import quote_plus, urlencode

from lms.sites import TEACHER, TOKEN, Site, Student


def _iso(seconds):
    return f"{datetime.fromtimestamp(seconds, UTC):%FT%TZ}" if seconds else None


@dataclass
class Record:
    """What Canvas keeps on a student's submission, beside the mark."""

    #: The student whose files it holds, as a group's submission is copied to the members of that moment.
    work: Student | None = None
    #: That of the last submission, mark or comment.
    group: int = 0
    #: None leaves it to the posting policy, for a mark that a test has set as a teacher would.
    posted: bool | None = None
    seconds_late: int | None = None
    in_closed_period: bool = False
    #: What Canvas calls a file whose name it had seen before.
    renamed: dict | None = None


class Canvas(Site):
    path, domain = "/courses/2/assignments", ""
    SAVE, FILE, LIST = "PUT", "GET /files", "GET .*/submissions "
    #: Whatever is asked for.
    PAGE = 2
    late_policy = False
    grades_published = False

    def __init__(self):
        super().__init__()
        self._records, self._regrouped = {}, False

    def record(self, own):
        record = self._records.setdefault(own.number, Record())
        if not self._regrouped:
            fellows = (o for o in self.students.values() if own.group and o.group == own.group and o.files)
            record.work = next(fellows, own if own.files else None)
            record.group = own.group if record.work or own.mark is not None else 0
        return record

    def move(self, login, group):
        """Changes a student's group after the hand-in."""
        for each in self.students.values():
            self.record(each)
        self._regrouped, self.students[login].group = True, group

    def answer(self, request):
        if request.bearer != TOKEN:
            return 401, {"WWW-Authenticate": "Bearer"}, {"errors": [{"message": "Invalid access token."}]}
        match [
            request.method,
            *request.path.removeprefix("/api/v1").removeprefix("/courses/2").split("/")[1:],
        ]:
            case ["GET", "assignments"]:
                return self._page(request, self._assignments())
            case ["GET", "assignment_groups"]:
                asked = "grades_published" in request.form["include[]"]
                more = {"grades_published": self.grades_published} if asked else {}
                return self._page(
                    request, [{"id": 1, "assignments": [a | more for a in self._assignments()]}]
                )
            case ["GET", "grading_periods"]:
                return 200, {}, {"grading_periods": [{"id": n, "is_closed": n == 1} for n in (1, 2)]}
            case ["GET", "group_categories", "4", "groups"]:
                numbers = sorted({own.group for own in self.students.values() if own.group})
                return self._page(request, [{"id": n, "name": f"R & D {n}"} for n in numbers])
            case ["GET", "groups", number, "users"]:
                members = [{"id": own.number} for own in self.students.values() if own.group == int(number)]
                return self._page(request, members)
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
                return self._grade(self.user(user), request.form)
        return 404, {}, {"errors": [{"message": "The specified resource does not exist."}]}

    def _assignments(self):
        usual = {"due_at": _iso(self.due), "points_possible": self.maximum, "grading_type": "points"}
        closed = any(record.in_closed_period for record in self._records.values())
        usual |= {"published": True, "moderated_grading": False, "in_closed_grading_period": closed}
        both = [{"id": 7, "name": self.title} | self.settings, {"id": 70, "name": "Essay"}]
        return [usual | each for each in both]

    def _page(self, request, rows):
        page = int(request.form.get("page", 1))
        link = f'<{self.url}{request.path}?{urlencode(request.form | {"page": page + 1}, True)}>; rel="next"'
        return (
            200,
            {"Link": link} if rows[page * self.PAGE :] else {},
            rows[(page - 1) * self.PAGE :][: self.PAGE],
        )

    def _submission(self, own, include):
        record = self.record(own)
        work, due = record.work, own.extension or self.due
        deducted = self.late_policy and own.mark and work and work.time > due
        row = {"user_id": own.number, "assignment_id": 7, "excused": own.excused or None}
        row |= {"entered_score": own.mark, "score": own.mark - 1 if deducted else own.mark}
        row |= {"submitted_at": _iso(work and work.time), "attempt": work and work.attempt}
        row |= {"cached_due_date": _iso(due), "grading_period_id": 1 if record.in_closed_period else 2}
        automatic = own.mark is not None and not self.settings.get("post_manually")
        posted = automatic if record.posted is None else record.posted
        row |= {"posted_at": "2026-01-05T09:00:00Z" if posted else None}
        if record.seconds_late is None:
            row |= {
                "late_policy_status": None,
                "seconds_late": max(0, work.time - due) if work and due else 0,
            }
        else:
            row |= {"late_policy_status": "late", "seconds_late": record.seconds_late}
        if work:
            row["attachments"] = [
                {"id": 10_000 * work.attempt + 100 * work.number + index, "size": len(content)}
                | {"filename": quote_plus(name), "display_name": (record.renamed or {}).get(name, name)}
                | {"url": f"{self.url}/files/{work.number}/{index}/download?verifier={len(self.requests)}"}
                for index, (name, content) in enumerate(work.files.items())
            ]
        if "group" in include:
            name = f"R & D {record.group}" if record.group else None
            row["group"] = {"id": record.group or None, "name": name}
        if "submission_comments" in include:
            comments = enumerate(own.comments)
            row["submission_comments"] = [
                {"id": n, "author_id": TEACHER, "comment": c[0]} for n, c in comments
            ]
        return row

    def _grade(self, own, form):
        record, settings = self.record(own), self.settings
        moderating = settings.get("moderated_grading") and not self.grades_published
        if moderating or record.in_closed_period or not settings.get("published", True):
            refusal = {"message": "user not authorized to perform that action"}
            return 401, {}, {"status": "unauthorized", "errors": [refusal]}
        group = not settings.get("grade_group_students_individually") and own.group
        for each in self.students.values():
            if (each is own or (each.group == group != 0 and not each.excused)) and not each.locked:
                each.mark, kept = float(form["submission[posted_grade]"]), self.record(each)
                kept.group, kept.posted = each.group, kept.posted or not settings.get("post_manually")
        if text := form.get("comment[text_comment]"):
            attempt = int(form.get("comment[attempt]", 1))
            if attempt > (record.work.attempt if record.work else 1):
                invalid = {"message": "attempt must not be larger than number of submission attempts"}
                return 400, {}, {"errors": {"attempt": [invalid]}}
            files = dict(self.storage.files[int(index)] for index in form["comment[file_ids][]"])
            own.comments.append((text, files, attempt))
        return 200, {}, self._submission(own, ["submission_comments"])
