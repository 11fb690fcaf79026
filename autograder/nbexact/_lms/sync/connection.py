"""HTTP to one site: with patience, and with a token that goes nowhere else."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from urllib.parse import quote_plus, urlsplit

import msgspec
import requests
from requests.adapters import HTTPAdapter

from nbexact._errors import CourseError
from nbexact._notebooks.nbgrader.settings import TOKEN

#: Seconds before each new try.
WAITS = (1, 2, 4, 8, 16, 32)
_LONGEST_WAIT = 120
#: Seconds to connect, and of silence.
_TIMEOUT = 15, 120
#: What reading a reply of another shape can raise.
_UNEXPECTED = (
    ValueError,
    LookupError,
    TypeError,
    AttributeError,
    msgspec.MsgspecError,
    requests.RequestException,
)


class LmsError(CourseError):
    """One call failed. Others may well succeed."""


class CutOff(LmsError):
    """No further call can succeed."""


def bad_token(lms: str) -> CutOff:
    return CutOff(f"{lms} refuses the token: it is mistyped, expired or another site's. Check {TOKEN}.")


class Connection(requests.Session):
    def __init__(self, url: str, token: str, bearer: bool) -> None:
        """With `bearer`, every request to the site itself gets the token as its header."""
        super().__init__()
        self._url, self._token = url, token
        for scheme in ("http://", "https://"):
            self.mount(scheme, _Adapter(url, token, bearer))

    @contextmanager
    def replies(self) -> Iterator[None]:
        """Whatever goes wrong becomes an `LmsError` that holds neither the token nor a control character."""
        try:
            yield
        except LmsError as error:
            raise type(error)(self._fit(str(error))) from None
        except requests.JSONDecodeError:
            raise LmsError(
                f"{self._url} gave an unexpected reply: a page, such as one for logging in or for "
                "maintenance. Open it in a browser, and check c.Nbexact.lms_course."
            ) from None
        except _UNEXPECTED as e:
            unexpected = f"{self._url} gave an unexpected reply ({e}). Check c.Nbexact.lms_course."
            raise LmsError(self._fit(unexpected)) from None

    def _fit(self, text: str) -> str:
        return "".join(c if c.isprintable() else " " for c in text.replace(self._token, "…")[:1000])


class _Adapter(HTTPAdapter):
    """Sees each hop of a redirect."""

    def __init__(self, url: str, token: str, bearer: bool) -> None:
        super().__init__()
        self._site, self._token, self._bearer = _origin(url), token, bearer

    def send(self, request: requests.PreparedRequest, **options: Any) -> requests.Response:  # type: ignore[override]
        request, origin = request.copy(), _origin(request.url or "")
        request.headers.pop("Authorization", None)
        if origin != self._site and quote_plus(self._token) in f"{request.url} {request.body!r}":
            raise LmsError(
                f"The site points to {origin[0]}://{origin[1]}, and the token is sent to no other address. "
                "If that is the site, put it in c.Nbexact.lms_course."
            )
        if origin == self._site and self._bearer:
            request.headers["Authorization"] = f"Bearer {self._token}"
        options["timeout"] = _TIMEOUT
        for wait in (*WAITS, None):
            asked = ""
            try:
                response = super().send(request, **options)
                body, status = response.content, response.status_code
            except requests.exceptions.SSLError as error:
                raise CutOff(
                    f"No secure connection to {origin[1]} could be made. If your institution signs its own "
                    "certificates, name their file in REQUESTS_CA_BUNDLE."
                ) from error
            except requests.RequestException:
                trouble, untouched = "the connection failed", False
            else:
                untouched = status == 429 or (status == 403 and b"Rate Limit Exceeded" in body)
                if not untouched and status not in (502, 503, 504):
                    return response
                trouble = "it asks for fewer requests" if untouched else f"it answers with status {status}"
                asked = response.headers.get("Retry-After", "")
            # Canvas adds a comment at each PUT, and this one may have arrived.
            if request.method == "PUT" and not untouched:
                raise LmsError(f"{origin[1]} did not confirm: {trouble}.")
            if wait is not None:
                time.sleep(min(int(asked), _LONGEST_WAIT) if asked.isdecimal() else wait)
        raise CutOff(
            f"{origin[1]} cannot be used now: {trouble}. Run this again later, and it will carry on."
        )


def _origin(url: str) -> tuple[str, str]:
    parts = urlsplit(url)
    return parts.scheme, parts.netloc.lower().removesuffix(":443" if parts.scheme == "https" else ":80")
