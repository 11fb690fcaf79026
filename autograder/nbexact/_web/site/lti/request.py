"""What the addresses of LTI share: their pages, and refusals that say what to do."""

from typing import Any

from nbexact._lms.lti.platform import LtiError
from nbexact._web.site.request import SiteHandler

_STATUS = {"no_keys": 502, "no_such_student": 400, "not_offered": 404}


class LtiHandler(SiteHandler):
    def arguments(self) -> dict[str, str]:
        """From the query or the form, exactly as they were sent."""
        given = self.request.query_arguments | self.request.body_arguments
        return {name: values[-1].decode(errors="replace") for name, values in given.items()}

    def log_exception(self, kind: Any, error: BaseException | None, trace: Any) -> None:
        if not isinstance(error, LtiError):
            super().log_exception(kind, error, trace)

    def write_error(self, status_code: int, **details: Any) -> None:
        error = details.get("exc_info", [None] * 3)[1]
        if not isinstance(error, LtiError):
            super().write_error(status_code, **details)
            return
        self.set_status(_STATUS.get(error.reason, 403))
        message = error.words[self.language]
        if "Nbexact-Proof" in self.request.headers:
            self.send({"refused": error.reason, "message": message})
        else:
            self.page("lti-refused", reason=error.reason, message=message)
