"""A stand-in for an LMS's side of LTI 1.3, on loopback. Its people are simulated.

Its messages, and the ways in which it refuses or ignores a score, are those of Moodle 4.5. `Canvas` differs
where Canvas's source does.
"""

import html
import json
import re
import secrets
import threading
import time
from dataclasses import dataclass
from datetime import datetime, timedelta, timezone
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlencode, urljoin, urlsplit

import jwt
import requests
from bs4 import BeautifulSoup
from cryptography.hazmat.primitives.asymmetric import rsa
from sites import Visitor

SPEC = "https://purl.imsglobal.org/spec/"
CLAIM, MEMBERSHIP = f"{SPEC}lti/claim/", "http://purl.imsglobal.org/vocab/lis/v2/membership#"


def new_key():
    return rsa.generate_private_key(public_exponent=65537, key_size=2048)


@dataclass
class User:
    login: str
    first: str
    last: str
    email: str
    role: str = "Learner"
    #: Its role in the list of the class, if that differs. "" leaves it out.
    listed_as: str | None = None


@dataclass
class Grade:
    raw: float | None = None
    override: float | None = None
    overridden: bool = False
    locked: bool = False
    comment: str | None = None
    modified: int = 0

    @property
    def final(self):
        return self.override if self.overridden else self.raw


def _form(action, fields):
    inputs = "".join(f'<input type="hidden" name="{k}" value="{html.escape(v)}">' for k, v in fields.items())
    return f'<form method="post" action="{action}">{inputs}</form><script>document.forms[0].submit()</script>'


def _get(url):
    with requests.Session() as http:
        http.trust_env = False
        return http.get(url, timeout=60).json()


class Moodle:
    COURSE, PAGE = "2", 3
    client_id, deployment_id = "Zk3client", "7"

    def __init__(self):
        self.key, self.kid, self.users, self.tool = new_key(), "first", {}, None
        #: Activities by number, each a Deep Linking item, and grades by (activity, user).
        self.activities, self.grades = {}, {}
        self.calls, self.scores, self.tokens, self.hints = [], [], {}, {}
        #: By a part of a path: the reply to give instead.
        self.faults = {}
        self.clock_ahead = 0
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.platform = self
        # To a browser, this is another site than 127.0.0.1.
        self.url = self.issuer = f"http://localhost:{self._server.server_port}"
        self.course_page = f"{self.url}/course/view.php?id={self.COURSE}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    def add(self, login, name=None, email=None, **fields):
        first, last = (name or f"{login.title()} Tester").split()
        number = str(len(self.users) + 3)
        self.users[number] = User(login, first, last, email or f"{login}@example.org", **fields)
        return number

    def number(self, login):
        return next(number for number, user in self.users.items() if user.login == login)

    def grade(self, activity, login):
        return self.grades.setdefault((activity, self.number(login)), Grade())

    def override(self, activity, login, score):
        grade = self.grade(activity, login)
        grade.override, grade.overridden, grade.modified = score, True, self._now()

    def sent(self, activity, login):
        return [score for key, score in self.scores if key == (activity, self.number(login))]

    def registration_query(self):
        configuration = f"{self.url}/mod/lti/openid-configuration.php"
        return {"openid_configuration": configuration, "registration_token": "registration-token"}

    def activity_page(self, login, activity=None):
        """With no activity, a teacher is choosing the content of a new one."""
        return f"{self.url}/view?" + urlencode({"login": login, "activity": activity or ""})

    def login_fields(self, login, activity=None, claims=(), key=None):
        hint = json.dumps({"cmid": activity, "launchid": secrets.token_hex(4)})
        self.hints[hint] = activity, dict(claims), key
        return {
            "iss": self.issuer,
            "target_link_uri": self.tool["redirect_uris"][0],
            "login_hint": self.number(login),
            "lti_message_hint": hint,
            "client_id": self.client_id,
            "lti_deployment_id": self.deployment_id,
        }

    def _now(self):
        return int(time.time()) + self.clock_ahead

    def _subject(self, number):
        return number

    def _columns_url(self, course):
        return f"{self.url}/mod/lti/services.php/{course}/lineitems?type_id=7"

    def _column_url(self, activity):
        return f"{self.url}/mod/lti/services.php/{self.COURSE}/lineitems/{activity}/lineitem?type_id=7"

    def _roster_url(self, course):
        return f"{self.url}/mod/lti/services.php/CourseSection/{course}/bindings/7/memberships"

    def in_course(self, course):
        """The claims that tell the course."""
        return {
            f"{CLAIM}context": {"id": course, "label": "ML", "title": "Learning", "type": ["CourseSection"]},
            f"{SPEC}lti-ags/claim/endpoint": {"lineitem": "", "lineitems": self._columns_url(course)},
            f"{SPEC}lti-nrps/claim/namesroleservice": {"context_memberships_url": self._roster_url(course)},
        }

    def _claims(self, number, activity):
        user = self.users[number]
        claims = self.in_course(self.COURSE) | {
            "iat": int(time.time()),
            "exp": int(time.time()) + 60,
            "iss": self.issuer,
            "aud": self.client_id,
            "sub": self._subject(number),
            "given_name": user.first,
            "family_name": user.last,
            "email": user.email,
            f"{CLAIM}deployment_id": self.deployment_id,
            f"{CLAIM}version": "1.3.0",
            f"{CLAIM}roles": [MEMBERSHIP + user.role],
            f"{CLAIM}lis": {"person_sourcedid": f"S-{user.login}", "course_section_sourcedid": ""},
            f"{CLAIM}ext": {"user_username": user.login, "lms": "moodle-2"},
            f"{CLAIM}custom": dict(self.activities.get(activity, {}).get("custom", {})),
        }
        if activity:
            if "lineItem" in self.activities[activity]:
                claims[f"{SPEC}lti-ags/claim/endpoint"]["lineitem"] = self._column_url(activity)
            return claims | {
                f"{CLAIM}message_type": "LtiResourceLinkRequest",
                f"{CLAIM}resource_link": {"id": activity, "title": "Activity", "description": ""},
            }
        settings = {
            "accept_types": ["ltiResourceLink"],
            "deep_link_return_url": f"{self.url}/mod/lti/contentitem_return.php?course=2&sesskey=SESSKEY",
            "data": "opaque",
        }
        return claims | {
            f"{CLAIM}message_type": "LtiDeepLinkingRequest",
            f"{SPEC}lti-dl/claim/deep_linking_settings": settings,
        }

    def _from_tool(self, token, audience):
        """Moodle finds the key by its id, and allows for no difference between the clocks."""
        keys = jwt.PyJWKSet.from_dict(_get(self.tool["jwks_uri"]))
        key = keys[jwt.get_unverified_header(token)["kid"]]
        claims = jwt.decode(token, key, ["RS256"], audience=audience, issuer=self.client_id)
        assert claims["iat"] <= time.time() - 5
        return claims

    def answer(self, method, path, query, headers, body):
        """The status, the content, and perhaps headers."""
        self.calls.append((method, path))
        for part, reply in list(self.faults.items()):
            if part in path:
                return reply
        bearer = headers.get("Authorization", "").removeprefix("Bearer ")
        form = dict(parse_qsl(body))
        if path == "/view":
            return 200, f'<h1>Course</h1><iframe width="805" height="654" src="/start?{urlencode(query)}">'
        if path == "/start":
            fields = self.login_fields(query["login"], query.get("activity"))
            return 200, _form(self.tool["initiate_login_uri"], fields)
        if path == "/manage":
            return 200, f'<iframe width="805" height="400" src="{html.escape(query["url"])}">'
        if path.endswith("openid-configuration.php"):
            names = {
                "authorization_endpoint": "auth",
                "jwks_uri": "certs",
                "token_endpoint": "token",
                "registration_endpoint": "openid-registration",
            }
            return 200, {"issuer": self.url} | {k: f"{self.url}/mod/lti/{v}.php" for k, v in names.items()}
        if path.endswith("openid-registration.php"):
            return self._register(bearer, json.loads(body))
        if path.endswith(("certs.php", "jwks")):
            public = jwt.algorithms.RSAAlgorithm.to_jwk(self.key.public_key(), as_dict=True)
            return 200, {"keys": [public | {"kid": self.kid, "alg": "RS256", "use": "sig"}]}
        if path.endswith(("auth.php", "authorize_redirect")):
            return self._authorise(query)
        if path.endswith("contentitem_return.php"):
            claims = self._from_tool(form["JWT"], self.issuer)
            assert claims[f"{CLAIM}message_type"] == "LtiDeepLinkingResponse"
            assert claims[f"{CLAIM}deployment_id"] == self.deployment_id
            assert claims[f"{SPEC}lti-dl/claim/data"] == "opaque"
            (item,) = claims[f"{SPEC}lti-dl/claim/content_items"]
            activity = str(len(self.activities) + 1)
            self.activities[activity] = item
            return 200, f'<p id="activity">{activity}</p>'
        if path.endswith(("token.php", "oauth2/token")):
            claims = self._from_tool(form["client_assertion"], self.url + path)
            assert claims["sub"] == self.client_id
            assert set(form["scope"].split()) <= set(self.tool["scope"].split())
            token = secrets.token_hex(16)
            self.tokens[token] = form["scope"]
            return 200, {"access_token": token, "token_type": "Bearer", "expires_in": 3600}
        return self._serve(path, query, self.tokens.get(bearer, ""), headers, body)

    def _register(self, bearer, tool):
        configuration = tool[f"{SPEC}lti-tool-configuration"]
        if bearer != "registration-token":
            return 401, "missing_registration_token"
        assert configuration["domain"] == urlsplit(configuration["target_link_uri"]).netloc
        assert tool["token_endpoint_auth_method"] == "private_key_jwt"
        self.tool = tool
        deployed = configuration | {"deployment_id": self.deployment_id}
        return 200, tool | {"client_id": self.client_id, f"{SPEC}lti-tool-configuration": deployed}

    def _authorise(self, query):
        wanted = {"scope": "openid", "response_type": "id_token", "response_mode": "form_post"}
        assert (wanted | {"client_id": self.client_id}).items() <= query.items()
        assert query["redirect_uri"] in self.tool["redirect_uris"]
        activity, changed, key = self.hints.pop(query["lti_message_hint"])
        claims = self._claims(query["login_hint"], activity) | {"nonce": query["nonce"]} | changed
        token = jwt.encode(claims, key or self.key, "RS256", {"kid": self.kid})
        return 200, _form(query["redirect_uri"], {"id_token": token, "state": query["state"]})

    def _serve(self, path, query, scopes, headers, body):
        service = path.rpartition("/")[2]
        scope, media = {
            "memberships": ("contextmembership.readonly", "lti-nrps.v2.membershipcontainer"),
            "names_and_roles": ("contextmembership.readonly", "lti-nrps.v2.membershipcontainer"),
            "lineitems": ("lineitem.readonly", "lis.v2.lineitemcontainer"),
            "line_items": ("lineitem.readonly", "lis.v2.lineitemcontainer"),
            "results": ("result.readonly", "lis.v2.resultcontainer"),
            "scores": ("score", "lis.v1.score"),
        }[service]
        if f"/scope/{scope}" not in scopes:
            return 401, {"status": 401, "reason": "Unauthorized"}
        if headers["Content-Type" if body else "Accept"] != f"application/vnd.ims.{media}+json":
            return 400, []
        if "member" in scope:
            listed = [self._member(key, query) for key, user in self.users.items() if user.listed_as != ""]
            page, link = self._page(listed, path, query)
            return 200, {"id": self.url + path, "members": page}, link
        if "lineitem" in scope:
            graded = {key: each["lineItem"] for key, each in self.activities.items() if "lineItem" in each}
            return 200, *self._page([v | {"id": self._column_url(k)} for k, v in graded.items()], path, query)
        activity = re.search(r"items/(\d+)", path)[1]
        if service == "scores":
            return self._score(activity, json.loads(body))
        known = [key for key, grade in list(self.grades.items()) if key[0] == activity and grade.modified]
        return 200, *self._page([self._result(*key) for key in known], path, query)

    def _page(self, rows, path, query):
        end = int(query.get("from", 0)) + self.PAGE
        link = f'<{self.url}{path}?{urlencode(query | {"from": end})}>; rel="next"'
        return rows[end - self.PAGE : end], {"Link": link} if end < len(rows) else {}

    def _member(self, number, query):
        user = self.users[number]
        return {
            "status": "Active",
            "roles": [user.listed_as or user.role],
            "user_id": self._subject(number),
            "lis_person_sourcedid": f"S-{user.login}",
            "given_name": user.first,
            "family_name": user.last,
            "email": user.email,
            "ext_user_username": user.login,
        }

    def _result(self, activity, number):
        grade, result = self.grades[activity, number], {"userId": self._subject(number)}
        if grade.final is None:
            return result
        result["resultScore"] = grade.final
        result["resultMaximum"] = self.activities[activity]["lineItem"]["scoreMaximum"]
        result["timestamp"] = datetime.fromtimestamp(grade.modified, timezone(timedelta(hours=1))).isoformat()
        return result | ({"comment": grade.comment} if grade.comment else {})

    def _score(self, activity, score):
        number = next(key for key in self.users if self._subject(key) == score["userId"])
        self.scores.append(((activity, number), score))
        if self.users[number].role != "Learner":
            return 400, []
        grade, stamp = self.grades.setdefault((activity, number), Grade()), score["timestamp"]
        if (
            not datetime.fromisoformat(stamp).tzinfo
            or int(datetime.fromisoformat(stamp).timestamp()) <= grade.modified
        ):
            return 409, []
        if grade.locked:
            return 500, []
        maximum = self.activities[activity]["lineItem"]["scoreMaximum"]
        grade.raw = None
        if score["gradingProgress"] == "FullyGraded" and "scoreGiven" in score:
            grade.raw = round(min(max(score["scoreGiven"] * maximum / score["scoreMaximum"], 0), maximum), 5)
        if not grade.overridden:
            grade.comment, grade.modified = score.get("comment"), self._now()
        return 200, ""


class Canvas(Moodle):
    """Its ids for people and courses are opaque, and it gives logins only as custom fields."""

    client_id, deployment_id = "10000000000042", "12:8865aa05"

    def __init__(self):
        super().__init__()
        self.issuer, self.course_page = "https://canvas.instructure.com", f"{self.url}/courses/{self.COURSE}"

    def paste(self, key):
        self.custom_fields = key["custom_fields"]
        self.tool = {
            "initiate_login_uri": key["oidc_initiation_url"],
            "redirect_uris": [key["target_link_uri"]],
            "jwks_uri": key["public_jwk_url"],
            "scope": " ".join(key["scopes"]),
        }

    def _subject(self, number):
        return f"535fa085-{int(number):04}"

    def _columns_url(self, course):
        return f"{self.url}/api/lti/courses/{course}/line_items"

    def _column_url(self, activity):
        return f"{self._columns_url(self.COURSE)}/{activity}"

    def _roster_url(self, course):
        return f"{self.url}/api/lti/courses/{course}/names_and_roles"

    def in_course(self, course):
        return super().in_course(course) | {f"{CLAIM}context": {"id": f"4dde05e8ca{course}"}}

    def _custom(self, number):
        values = {"$Canvas.user.id": number, "$Canvas.user.loginId": self.users[number].login}
        return {name: values.get(variable, variable) for name, variable in self.custom_fields.items()}

    def _claims(self, number, activity):
        claims = super()._claims(number, activity) | {"azp": self.client_id}
        del claims[f"{CLAIM}ext"]
        claims[f"{CLAIM}custom"] |= self._custom(number)
        return claims

    def _member(self, number, query):
        member = super()._member(number, query) | {"roles": [MEMBERSHIP + self.users[number].role]}
        del member["ext_user_username"]
        return member | ({"message": [{f"{CLAIM}custom": self._custom(number)}]} if "rlid" in query else {})


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        parts, body = urlsplit(self.path), self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if parts.path == "/favicon.ico":
            status, content, headers = 404, "", []
        else:
            asked = self.command, parts.path, dict(parse_qsl(parts.query)), self.headers, body.decode()
            status, content, *headers = self.server.platform.answer(*asked)
        is_page = isinstance(content, str)
        self.send_response(status)
        self.send_header("Content-Type", "text/html" if is_page else "application/json")
        for name, value in dict(*headers).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write((content if is_page else json.dumps(content)).encode())

    do_POST = do_GET

    def log_message(self, *_):
        pass


class Launched(Visitor):
    """A tab in which an activity is opened. `page` is where it ends up."""

    def __init__(self, address, lms, login, activity=None, stop=False, **forged):
        """With `stop`, the LMS's signed form is kept in `signed`, and not yet posted."""
        super().__init__(address)
        self.go("POST", lms.tool["initiate_login_uri"], lms.login_fields(login, activity, **forged))
        self.signed = self.form(self.page.form)
        if not stop:
            self.go("POST", *self.signed)

    def go(self, method, url, fields=None):
        for _ in range(10):
            self.reply = self.http.request(method, url, data=fields, allow_redirects=False, timeout=120)
            # A browser counts loopback as secure.
            for cookie in self.http.cookies:
                cookie.secure = False
            if not self.reply.is_redirect:
                break
            method, url, fields = "GET", urljoin(url, self.reply.headers["Location"]), None
        self.page = BeautifulSoup(self.reply.text, "html.parser")
        if proof := self.page.select_one("[name=_xsrf]"):
            self.proof = proof["value"]
        return self

    def form(self, form):
        fields = {each["name"]: each.get("value", "") for each in form.select("input")}
        return urljoin(self.reply.url, form.get("action", "")), fields

    def choose(self, title):
        """Returns the new activity."""
        row = next(each for each in self.page.select("li") if each.select_one(".what").text == title)
        return self.go("POST", *self.form(row.form)).page.select_one("#activity").text

    @property
    def refusal(self):
        return self.page.select_one("[data-reason]")["data-reason"] if not self.reply.ok else None

    @property
    def person(self):
        return self.page.select_one("#person").text
