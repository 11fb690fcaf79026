"""Calls to Moodle's web service. Each can be repeated without harm, and errors come with status 200."""

from collections.abc import Mapping
from typing import Any, TypeVar

import msgspec

from nbexact._lms.sync.connection import Connection, CutOff, LmsError, bad_token
from nbexact._lms.sync.moodle.replies import Status
from nbexact._lms.sync.remote import RemoteFile

T = TypeVar("T")


class FilteredOut(LmsError):
    """The teacher's view of the submissions leaves out the student who was asked about."""


def log_in(url: str, username: str, password: str) -> str:
    """The token that Moodle's mobile app would get."""
    http = Connection(url, password, bearer=False)
    with http.replies():
        login = {"username": username, "password": password, "service": "moodle_mobile_app"}
        return str(_post(http, url, "login/token.php", login)["token"])


class Service:
    """Use it within `replies()`, which turns any unexpected reply into an `LmsError`."""

    def __init__(self, url: str, token: str) -> None:
        self._url, self._token = url, token
        self._http = Connection(url, token, bearer=False)
        self.replies = self._http.replies

    def call(self, function: str, parameters: Mapping[str, object]) -> Any:
        call = {"wstoken": self._token, "wsfunction": function, "moodlewsrestformat": "json"}
        return _post(self._http, self._url, "webservice/rest/server.php", {**call, **parameters})

    def rows(self, assignment: int, what: str, shape: type[T]) -> list[T]:
        reply = self.call(f"mod_assign_get_{what}", {"assignmentids[0]": assignment})
        # Code 3 says only that there are none yet.
        if refusals := [each["message"] for each in reply["warnings"] if str(each["warningcode"]) != "3"]:
            raise LmsError(f"Moodle refuses: {refusals[0]}. The token must be a teacher's.")
        rows = (row for each in reply["assignments"] for row in each[what.replace("_", "")])
        return [msgspec.convert(row, shape) for row in rows]

    def status(self, assignment: int, user: int) -> Status:
        """Comments come as they are stored, since their displayed form would break if it were saved."""
        as_stored = {"moodlewssettingraw": 1, "moodlewssettingfileurl": 0}
        asked = {"assignid": assignment, "userid": user, **as_stored}
        return msgspec.convert(self.call("mod_assign_get_submission_status", asked), Status)

    def download(self, file: RemoteFile) -> bytes:
        response = self._http.post(file.url, {"token": self._token})
        if len(response.content) != file.size and b'"errorcode"' in response.content[:1000]:
            _checked(response.json())
        if not response.ok:
            raise LmsError(f"Moodle answers with status {response.status_code}.")
        return response.content

    def upload(self, files: Mapping[str, bytes]) -> int:
        """Returns the number of the draft area that now holds them."""
        parts = {f"file_{number}": file for number, file in enumerate(files.items(), 1)}
        area = {"token": self._token, "filearea": "draft", "itemid": 0}
        stored = _post(self._http, self._url, "webservice/upload.php", area, parts)
        return max(int(_checked(each)["itemid"]) for each in stored)


def _post(http: Connection, url: str, path: str, data: Mapping[str, object], files: Any = None) -> Any:
    response = http.post(f"{url}/{path}", data, files=files)
    if response.history:
        raise LmsError(f"{url} leads to {response.url}. Check c.Nbexact.lms_course.")
    if not response.ok:
        raise LmsError(f"Moodle answers with status {response.status_code}. Is its web service on?")
    return _checked(response.json())


def _checked(reply: Any) -> Any:
    if not isinstance(reply, dict) or not {"errorcode", "error"} & reply.keys():
        return reply
    refusal = f"Moodle refuses: {reply.get('message') or reply.get('error')}"
    match reply.get("errorcode"):
        case "invalidtoken":
            raise bad_token("Moodle")
        case "accessexception":
            raise CutOff(f"{refusal}. The token has expired, or is not one for the mobile web service.")
        case "userisfilteredout":
            raise FilteredOut(
                "Moodle gives no due date for students whom your list of submissions hides. Open the "
                "assignment's Submissions page. Clear its filters, initials included, and run this again."
            )
    raise LmsError(refusal)
