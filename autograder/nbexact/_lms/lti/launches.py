"""Ask the LMS who is at the browser, and believe its answer only if every check passes."""

import hashlib
import time
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlencode, urlsplit

import jwt
from sqlalchemy import Column, Connection, Float, String, Table

from nbexact._book.sitting_store import SITE_TABLES, upsert
from nbexact._lms.lti import profiles
from nbexact._lms.lti.calls import call
from nbexact._lms.lti.platform import LtiError, Platform
from nbexact._lms.lti.profiles import Profile, claim
from nbexact._lms.lti.vocabulary import CLAIM, DEEP_LINKING, GRADES, ROSTER

#: By how much the LMS's clock and ours may differ.
_LEEWAY_SECONDS = 60
_KEYS_KEPT_SECONDS = 3600
#: Anyone can name an unknown key, and must not make us ask the LMS more often than this.
_KEYS_ASKED_SECONDS = 5
_NONCES = Table(
    "nbexact_site_lti_nonce",
    SITE_TABLES,
    Column("nonce", String(64), primary_key=True),
    Column("expires", Float, nullable=False, index=True),
)


@dataclass(frozen=True)
class Choosing:
    """A teacher is asked what a new activity is to open."""

    #: It holds a secret of the teacher's session in Moodle.
    return_url: str
    data: object


@dataclass(frozen=True)
class Launch:
    profile: Profile
    nonce: str
    expires: float
    #: What the activity opens. With neither, it is the first page.
    assignment: str
    practice: str
    choosing: Choosing | None
    #: The addresses of the activity's column in the gradebook, of all our columns, and of the class list.
    column_url: str
    columns_url: str
    roster_url: str


def nonce_of(state: str) -> str:
    """It ties the LMS's answer to the browser that holds the state, with nothing stored for a stranger."""
    return hashlib.sha256(state.encode()).hexdigest()


def login_address(platform: Platform, site: str, asked: Mapping[str, str], state: str) -> str:
    known = platform.registered
    if asked.get("iss") != known.issuer or asked.get("client_id", known.client_id) != known.client_id:
        raise LtiError("other_platform")
    query = {name: asked[name] for name in ("login_hint", "lti_message_hint") if name in asked} | {
        "scope": "openid",
        "response_type": "id_token",
        "response_mode": "form_post",
        "prompt": "none",
        "client_id": known.client_id,
        "redirect_uri": f"{site}-/lti/launch",
        "state": state,
        "nonce": nonce_of(state),
    }
    return f"{known.login_url}?{urlencode(query)}"


class PlatformKeys:
    """The LMS's public keys. `fetch` blocks, and is for one thread at a time."""

    def __init__(self, platform: Platform) -> None:
        self._platform = platform
        self._keys: dict[str | None, jwt.PyJWK] = {}
        self._asked = self._fetched = float("-inf")

    def kept(self, token: str) -> jwt.PyJWK | None:
        try:
            name = jwt.get_unverified_header(token).get("kid")
        except (jwt.PyJWTError, RecursionError):
            raise LtiError("wrongly_signed") from None
        return self._keys.get(name) if time.monotonic() < self._fetched + _KEYS_KEPT_SECONDS else None

    def fetch(self, token: str) -> jwt.PyJWK:
        if not self.kept(token) and time.monotonic() > self._asked + _KEYS_ASKED_SECONDS:
            try:
                listed = call(self._platform, "GET", self._platform.registered.keys_url).read(dict)
                self._keys = {key.key_id: key for key in jwt.PyJWKSet.from_dict(listed).keys}
                self._fetched = time.monotonic()
            except (LtiError, jwt.PyJWTError):
                raise LtiError("no_keys") from None
            finally:
                self._asked = time.monotonic()
        if key := self.kept(token):
            return key
        raise LtiError("wrongly_signed" if self._asked - self._fetched < 1 else "no_keys")


def verified(platform: Platform, token: str, key: jwt.PyJWK, state: str) -> Launch:
    """The caller has seen that the browser holds `state`, and must go on to `spend` the launch."""
    claims, known = _signed_claims(platform, token, key), platform.registered
    if claims["nonce"] != nonce_of(state):
        raise LtiError("replayed")
    if claim(claims, f"{CLAIM}deployment_id") != known.deployment_id:
        raise LtiError("other_deployment", claim(claims, f"{CLAIM}deployment_id"))
    columns_url = claim(claims, GRADES, "lineitems")
    roster_url = claim(claims, ROSTER, "context_memberships_url")
    if not _is_our_course(platform, claims, columns_url or roster_url):
        raise LtiError("other_course")
    kind, choosing = claim(claims, f"{CLAIM}message_type"), None
    is_known = kind in ("LtiResourceLinkRequest", "LtiDeepLinkingRequest")
    if not is_known or claim(claims, f"{CLAIM}version") != "1.3.0":
        raise LtiError("unsupported", kind)
    if kind == "LtiDeepLinkingRequest":
        settings = f"{DEEP_LINKING}deep_linking_settings"
        return_url = claim(claims, settings, "deep_link_return_url")
        if not platform.owns(return_url):
            raise LtiError("other_platform")
        choosing = Choosing(return_url, claims[settings].get("data"))
    if platform.course.is_canvas:
        # Canvas lists logins and numbers only with an activity, and people are matched by them.
        link = claim(claims, f"{CLAIM}resource_link", "id")
        roster_url = roster_url and link and f"{roster_url}?{urlencode({'rlid': link})}"
    return Launch(
        profiles.from_launch(platform, claims),
        claims["nonce"],
        float(claims["exp"]) + 2 * _LEEWAY_SECONDS,
        claim(claims, f"{CLAIM}custom", "assignment"),
        claim(claims, f"{CLAIM}custom", "practice"),
        choosing,
        claim(claims, GRADES, "lineitem"),
        columns_url,
        roster_url,
    )


def _signed_claims(platform: Platform, token: str, key: jwt.PyJWK) -> dict[str, Any]:
    known = platform.registered
    try:
        claims = jwt.decode(
            token,
            key,
            algorithms=["RS256"],
            audience=known.client_id,
            issuer=known.issuer,
            leeway=_LEEWAY_SECONDS,
            options={"require": ["exp", "iat", "nonce"]},
        )
    except (jwt.ExpiredSignatureError, jwt.ImmatureSignatureError):
        raise LtiError("expired") from None
    except (jwt.InvalidAudienceError, jwt.InvalidIssuerError):
        raise LtiError("other_platform") from None
    except jwt.PyJWTError:
        raise LtiError("wrongly_signed") from None
    is_ours_alone = claims["aud"] in (known.client_id, [known.client_id])
    if claims.get("azp", known.client_id if is_ours_alone else None) != known.client_id:
        raise LtiError("other_platform")
    return claims


def _is_our_course(platform: Platform, claims: Mapping[str, Any], service_url: str) -> bool:
    """Canvas's id for a course is opaque. A custom field has its number, but any teacher can set one."""
    if platform.course.is_canvas:
        return urlsplit(service_url).path.startswith(f"/api/lti/courses/{platform.course.number}/")
    return claim(claims, f"{CLAIM}context", "id") == str(platform.course.number)


def spend(connection: Connection, launch: Launch) -> None:
    """A launch is good once, whichever process it reaches."""
    connection.execute(_NONCES.delete().where(_NONCES.c.expires < time.time()))
    insert = upsert(connection, _NONCES).values(nonce=launch.nonce, expires=launch.expires)
    if not connection.scalar(insert.on_conflict_do_nothing().returning(_NONCES.c.nonce)):
        raise LtiError("replayed")
