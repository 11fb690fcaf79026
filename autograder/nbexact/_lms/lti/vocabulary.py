"""The names that the LTI specifications give to claims, scopes and roles."""

from collections.abc import Iterable
from typing import Literal

_SPEC = "https://purl.imsglobal.org/spec/"
CLAIM = f"{_SPEC}lti/claim/"
DEEP_LINKING = f"{_SPEC}lti-dl/claim/"
GRADES = f"{_SPEC}lti-ags/claim/endpoint"
ROSTER = f"{_SPEC}lti-nrps/claim/namesroleservice"
TOOL = f"{_SPEC}lti-tool-configuration"

GRADE_SCOPES = tuple(
    f"{_SPEC}lti-ags/scope/{name}" for name in ("lineitem.readonly", "result.readonly", "score")
)
ROSTER_SCOPES = (f"{_SPEC}lti-nrps/scope/contextmembership.readonly",)

#: A `visitor` has no part in the course's work, as an observer or a designer. A `dummy` is a test student.
Role = Literal["staff", "student", "visitor", "dummy"]


def role(names: Iterable[str]) -> Role:
    """Only a role in the course counts: Canvas also lists what a person is elsewhere in the institution."""
    own = {name.removeprefix("http://purl.imsglobal.org/vocab/lis/v2/membership#") for name in names}
    if "http://purl.imsglobal.org/vocab/lti/system/person#TestUser" in own:
        return "dummy"
    if "Instructor" in own:
        return "staff"
    return "student" if "Learner" in own else "visitor"
