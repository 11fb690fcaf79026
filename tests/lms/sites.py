"""What the stand-ins for Moodle and Canvas share: a server on the loopback interface, and its faults."""

import json
import re
import threading
from contextlib import contextmanager
from copy import deepcopy
from dataclasses import dataclass, field
from datetime import UTC, datetime
from email import message_from_bytes, policy
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qsl, unquote, urlsplit

TOKEN = "7~a0c1f3SecretToken9e"
#: That of `grading.terms`.
DUE = int(datetime(2026, 1, 2, tzinfo=UTC).timestamp())
HOUR = 3600
TEACHER = 3


@dataclass
class Student:
    number: int
    files: dict = field(default_factory=dict)
    time: int = DUE - HOUR
    attempt: int = 1
    extension: int = 0
    group: int = 0
    draft: bool = False
    mark: float | None = None
    locked: bool = False
    excused: bool = False
    workflow: str = ""
    #: Each has its text, its files by name, and the attempt on which it is shown.
    comments: list = field(default_factory=list)


@dataclass
class Request:
    method: str
    path: str
    form: dict
    files: dict
    bearer: str
    raw: bytes


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        body, url = self.rfile.read(int(self.headers.get("Content-Length", 0))), urlsplit(self.path)
        form, files, kind = parse_qsl(url.query), {}, self.headers.get("Content-Type", "")
        if kind.startswith("multipart"):
            parts = message_from_bytes(f"Content-Type: {kind}\n\n".encode() + body, policy=policy.HTTP)
            for part in parts.iter_parts():
                if part.get_filename():
                    files[part.get_filename()] = part.get_payload(decode=True)
                else:
                    form.append((part.get_param("name", header="content-disposition"), part.get_content()))
        else:
            form += parse_qsl(body.decode(), keep_blank_values=True)
        values = {k: [v for name, v in form if name == k] if k.endswith("[]") else v for k, v in form}
        bearer = self.headers.get("Authorization", "").removeprefix("Bearer ")
        raw = f"{self.path}{self.headers}".encode() + body
        request = Request(self.command, unquote(url.path), values, files, bearer, raw)
        site = self.server.site
        site.requests.append(request)
        fault = site.fault_for(request)
        if fault == "drop":
            return
        status, headers, content = fault if isinstance(fault, tuple) else site.answer(request)
        if fault == "drop after":
            return
        content = content if isinstance(content, bytes) else json.dumps(content).encode()
        self.send_response(status)
        for header in (headers | {"Content-Length": len(content)}).items():
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(content[: len(content) // 2] if fault == "cut short" else content)

    do_POST = do_PUT = do_GET

    def log_message(self, *_):
        pass


class Server:
    def __init__(self):
        self.requests, self._faults = [], []
        self._http = HTTPServer(("127.0.0.1", 0), _Handler)
        self._http.site = self
        self.url = f"http://127.0.0.1:{self._http.server_port}"
        threading.Thread(target=self._http.serve_forever, args=[0.01], daemon=True).start()

    def close(self):
        self._http.shutdown()
        self._http.server_close()

    def fail(self, where, *faults):
        """The next requests that match meet these: None, a word that the handler knows, or a reply."""
        self._faults.append((where, list(faults)))

    def recover(self):
        self._faults.clear()

    def fault_for(self, request):
        for where, faults in self._faults:
            if faults and re.search(where, f"{request.method} {request.path} {request.form}"):
                return faults.pop(0)
        return None


class Storage(Server):
    """Another host, as where Canvas keeps its files."""

    def __init__(self):
        super().__init__()
        self.files = []

    def answer(self, request):
        if request.method == "GET":
            return 200, {}, self.files[int(request.path[1:])][1]
        self.files += request.files.items()
        return 303, {"Location": f"{request.form.get('success_url')}?id={len(self.files) - 1}"}, b""


class Site(Server):
    def __init__(self):
        super().__init__()
        self.students, self.storage = {}, Storage()
        self.maximum, self.title, self.due = 20, "PS", DUE
        #: Further fields of the assignment.
        self.settings = {}

    def close(self):
        super().close()
        self.storage.close()

    @contextmanager
    def restored(self):
        """After the block, the site's students and settings are as they were, and it has no faults."""
        running = ("requests", "storage", "_faults", "_http")
        before = deepcopy({name: value for name, value in vars(self).items() if name not in running})
        yield
        before |= {name: vars(self)[name] for name in running}
        vars(self).clear()
        vars(self).update(before)
        self.recover()

    def add(self, login, **facts):
        self.students[login] = Student(10 + len(self.students), **facts)
        return self.students[login]

    def user(self, number):
        return next(each for each in self.students.values() if each.number == int(number))

    @property
    def marks(self):
        return {login: each.mark for login, each in self.students.items() if each.mark is not None}
