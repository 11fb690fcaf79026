"""Make the site known to the LMS: Moodle through one address, and Canvas by hand."""

import hashlib
import secrets
import time
from typing import Any
from urllib.parse import urlsplit

import msgspec
from sqlalchemy import Column, Connection, Float, String, Table

from nbexact._book.sitting_store import SITE_TABLES
from nbexact._lms.course_page import CoursePage
from nbexact._lms.lti.calls import call
from nbexact._lms.lti.platform import HOSTED_CANVAS, LtiError, Platform, Registration
from nbexact._lms.lti.vocabulary import GRADE_SCOPES, ROSTER_SCOPES, TOOL
from nbexact._notebooks.nbgrader.course import Course

INVITATION_DAYS = 14
#: Canvas calls itself this wherever it runs, unless its administrator has changed that.
CANVAS_ISSUER = "https://canvas.instructure.com"
_DESCRIPTION = "Homework, tests and practice"
_INVITATIONS = Table(
    "nbexact_site_lti_invitation",
    SITE_TABLES,
    Column("digest", String(64), primary_key=True),
    Column("expires", Float, nullable=False),
)


class _Configuration(msgspec.Struct):
    issuer: str
    authorization_endpoint: str
    jwks_uri: str
    token_endpoint: str
    registration_endpoint: str


class _Deployed(msgspec.Struct):
    deployment_id: str


class _Registered(msgspec.Struct):
    client_id: str
    tool: _Deployed = msgspec.field(name=TOOL)


def tool_name(course: Course) -> str:
    return str(course.directory.course_id or course.root.name)


def invite(connection: Connection) -> str:
    """Returns a secret that is good for one registration. It replaces any earlier one."""
    secret = secrets.token_hex(20)
    connection.execute(_INVITATIONS.delete())
    put_invitation(connection, secret, time.time() + INVITATION_DAYS * 86400)
    return secret


def put_invitation(connection: Connection, secret: str, expires: float) -> None:
    connection.execute(_INVITATIONS.insert().values(digest=_digest(secret), expires=expires))


def take_invitation(connection: Connection, secret: str) -> float:
    """Returns when it would have expired, for putting it back if the registration fails."""
    columns = _INVITATIONS.c
    taking = _INVITATIONS.delete().where(columns.digest == _digest(secret), columns.expires > time.time())
    if not (expires := connection.scalar(taking.returning(columns.expires))):
        raise LtiError("uninvited")
    return float(expires)


def _digest(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()


def register(course: CoursePage, site: str, name: str, configuration_url: str, token: str) -> Registration:
    """Only the Moodle that the instructor named is asked, whatever address the browser brings."""
    platform = Platform(course)
    if configuration_url != f"{course.site}/mod/lti/openid-configuration.php":
        raise LtiError("invited_another", course.site)
    offered = call(platform, "GET", configuration_url).read(_Configuration)
    endpoints = offered.authorization_endpoint, offered.jwks_uri, offered.token_endpoint
    if offered.issuer != course.site or not all(map(platform.owns, endpoints)):
        raise LtiError("invited_another", course.site)
    request = _moodle_request(site, name)
    done = call(platform, "POST", offered.registration_endpoint, token, json=request).read(_Registered)
    return Registration(offered.issuer, done.client_id, done.tool.deployment_id, *endpoints)


def _moodle_request(site: str, name: str) -> dict[str, Any]:
    launch = f"{site}-/lti/launch"
    return {
        "application_type": "web",
        "client_name": name,
        "response_types": ["id_token"],
        "grant_types": ["implicit", "client_credentials"],
        "token_endpoint_auth_method": "private_key_jwt",
        "initiate_login_uri": f"{site}-/lti/login",
        "redirect_uris": [launch],
        "jwks_uri": f"{site}-/lti/keys",
        "scope": " ".join(GRADE_SCOPES + ROSTER_SCOPES),
        TOOL: {
            "domain": urlsplit(site).netloc,
            "description": _DESCRIPTION,
            "target_link_uri": launch,
            "claims": ["iss", "sub", "name", "given_name", "family_name", "email"],
            "messages": [{"type": "LtiDeepLinkingRequest", "target_link_uri": launch}],
        },
    }


def canvas_key(site: str, name: str) -> dict[str, Any]:
    """What Canvas's administrator pastes to make a developer key."""
    launch = f"{site}-/lti/launch"
    placements = [
        {"placement": each, "message_type": "LtiDeepLinkingRequest", "target_link_uri": launch}
        for each in ("assignment_selection", "link_selection")
    ]
    return {
        "title": name,
        "description": _DESCRIPTION,
        "oidc_initiation_url": f"{site}-/lti/login",
        "target_link_uri": launch,
        "public_jwk_url": f"{site}-/lti/keys",
        "scopes": GRADE_SCOPES + ROSTER_SCOPES,
        "custom_fields": {"number": "$Canvas.user.id", "login": "$Canvas.user.loginId"},
        "extensions": [
            {
                "platform": "canvas.instructure.com",
                "privacy_level": "public",
                "settings": {"text": name, "placements": placements},
            }
        ],
    }


def canvas_registration(course: CoursePage, issuer: str, client_id: str, deployment_id: str) -> Registration:
    is_hosted = HOSTED_CANVAS.fullmatch(course.site) and issuer == CANVAS_ISSUER
    api = f"{'https://sso.canvaslms.com' if is_hosted else course.site}/api/lti"
    endpoints = f"{api}/authorize_redirect", f"{api}/security/jwks", f"{course.site}/login/oauth2/token"
    return Registration(issuer, client_id, deployment_id, *endpoints)
