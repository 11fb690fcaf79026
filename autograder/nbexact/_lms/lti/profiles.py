"""What an LMS says of a person, in a launch or in its list of the class."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from nbexact._lms.lti import vocabulary
from nbexact._lms.lti.platform import LtiError, Platform
from nbexact._lms.lti.vocabulary import CLAIM, Role


@dataclass(frozen=True)
class Profile:
    #: LTI's name for them. They can neither choose nor edit it, or the next.
    user: str
    #: As the LMS's web service and its exports have it.
    number: str
    role: Role
    first_name: str = ""
    last_name: str = ""
    email: str = ""
    login: str = ""
    #: The institution's number for them.
    sourced_id: str = ""

    @property
    def name(self) -> str:
        return f"{self.first_name} {self.last_name}".strip()


def from_launch(platform: Platform, claims: Mapping[str, Any]) -> Profile:
    fields = dict(claims) | {
        "user_id": claims.get("sub"),
        "roles": claims.get(f"{CLAIM}roles"),
        "ext_user_username": claim(claims, f"{CLAIM}ext", "user_username"),
        "lis_person_sourcedid": claim(claims, f"{CLAIM}lis", "person_sourcedid"),
        "message": [claims],
    }
    return from_listing(platform, fields)


def from_listing(platform: Platform, member: Mapping[str, Any]) -> Profile:
    user, login = claim(member, "user_id"), claim(member, "ext_user_username")
    if not user:
        raise LtiError("nobody")
    number = user
    if platform.course.is_canvas:
        (message, *_) = member.get("message") or [{}]
        custom = (claim(message, f"{CLAIM}custom", name) for name in ("number", "login"))
        # A variable for which Canvas has no value comes back as it was written.
        number, login = ("" if value.startswith("$") else value for value in custom)
    return Profile(
        user,
        number,
        vocabulary.role(map(str, member.get("roles") or ())),
        claim(member, "given_name"),
        claim(member, "family_name"),
        claim(member, "email"),
        login,
        claim(member, "lis_person_sourcedid"),
    )


def claim(claims: Any, *path: str) -> str:
    """The text at this place, or else nothing."""
    for name in path:
        claims = claims.get(name) if isinstance(claims, Mapping) else None
    return str(claims).replace("\0", "").strip() if isinstance(claims, str | int) else ""
