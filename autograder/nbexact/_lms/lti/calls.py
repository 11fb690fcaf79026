"""One call to the LMS: to no other host, within a time and a size, and with no redirect followed."""

import time
from dataclasses import dataclass
from typing import Any, TypeVar

import msgspec
import requests
import urllib3

from nbexact._lms.lti.platform import LtiError, Platform, origin

T = TypeVar("T")
#: A call is given up after this long a silence, or when its reply is still coming after this long.
SECONDS = 20
#: Moodle lists a whole class in one reply, at some 300 bytes a person.
LONGEST_BYTES = 20_000_000


@dataclass(frozen=True)
class LmsReply:
    status: int
    body: bytes
    #: The address of the next page, if there is one.
    following: str

    def read(self, shape: type[T]) -> T:
        if self.status // 100 != 2:
            raise LtiError("call_refused", self.status)
        try:
            return msgspec.json.decode(self.body, type=shape, strict=False)
        except (msgspec.DecodeError, ValueError, RecursionError):
            raise LtiError("call_garbled") from None


def call(platform: Platform, method: str, url: str, token: str = "", **options: Any) -> LmsReply:
    if not platform.owns(url):
        raise LtiError("call_elsewhere", origin(url))

    def authorise(request: requests.PreparedRequest) -> requests.PreparedRequest:
        """As a header of the call, the token would give way to a password in ~/.netrc."""
        if token:
            request.headers["Authorization"] = f"Bearer {token}"
        return request

    def read(response: requests.Response, **_: object) -> None:
        """Requests reads all of a redirect's body unless a hook has come first."""
        while chunk := response.raw.read1(65536, decode_content=True):
            body.extend(chunk)
            if len(body) > LONGEST_BYTES or time.monotonic() > deadline:
                response.close()
                raise LtiError("call_too_long")

    body, deadline = bytearray(), time.monotonic() + SECONDS
    options |= {"auth": authorise, "hooks": {"response": read}, "timeout": SECONDS}
    try:
        with requests.request(method, url, allow_redirects=False, stream=True, **options) as response:
            return LmsReply(response.status_code, bytes(body), response.links.get("next", {}).get("url", ""))
    except requests.exceptions.SSLError:
        raise LtiError("call_insecure", origin(url)) from None
    except (requests.RequestException, urllib3.exceptions.HTTPError):
        raise LtiError("call_failed", origin(url)) from None
