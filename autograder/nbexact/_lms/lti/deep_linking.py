"""The signed reply that tells the LMS what a new activity opens."""

from typing import Any

from nbexact._lms.lti.launches import Choosing
from nbexact._lms.lti.platform import Platform
from nbexact._lms.lti.signing import ToolKey
from nbexact._lms.lti.vocabulary import CLAIM, DEEP_LINKING

#: The teacher has this long to choose.
_SECONDS = 3600


def assignment_item(name: str, maximum: float) -> dict[str, Any]:
    """It has no dates: they are the site's, and a copy in the LMS would miss every extension."""
    item: dict[str, Any] = {"title": name, "custom": {"assignment": name}}
    if maximum > 0:
        item["lineItem"] = {"label": name, "scoreMaximum": maximum, "resourceId": name}
    return item


def practice_item(name: str, title: str) -> dict[str, Any]:
    return {"title": title, "custom": {"practice": name}}


def reply(platform: Platform, key: ToolKey, site: str, choosing: Choosing, item: dict[str, Any]) -> str:
    known = platform.registered
    claims: dict[str, Any] = {
        "iss": known.client_id,
        "aud": known.issuer,
        f"{CLAIM}deployment_id": known.deployment_id,
        f"{CLAIM}message_type": "LtiDeepLinkingResponse",
        f"{CLAIM}version": "1.3.0",
        f"{DEEP_LINKING}content_items": [{"type": "ltiResourceLink", "url": f"{site}-/lti/launch"} | item],
    }
    if choosing.data is not None:
        claims[f"{DEEP_LINKING}data"] = choosing.data
    return key.sign(claims, _SECONDS)
