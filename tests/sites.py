"""A real `nbexact serve` on loopback, and people who talk to it as the page's script does."""

import csv
import html
import itertools
import re
import signal
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta

import requests

from nbexact._book.decisions import Scheduled, Signature
from nbexact._exercise.pool import read_frozen
from nbexact._notebooks.nbgrader.course import Course
from nbexact._notebooks.nbgrader.gradebook.keeper import changing

STEP = """
from nbexact import Choice, Exercise, Number


def draw(rng):
    return dict(c=rng.randint(3, 9), start=rng.randint(11, 99))


exercise = Exercise(draw, en="# Descent\\n\\nDescend $f(x) = {{c}} x^2$ from $x = {{start}}$.")
exercise.show("c", "start")
exercise.ask("slope", Number(exact=True), en="What is the slope there?")
exercise.ask("moved", Number(), en="Where does one step of size 0.01 lead?")
exercise.ask("shape", Choice(dict(convex="Convex", concave="Concave", neither="Neither")), en="What is $f$?")
"""
STEP_SOLUTION = """
from nbexact import mistake


def slope(c, start):
    return 2 * c * start


def moved(start, slope):
    return start - slope / 100


def shape():
    return "convex"


@mistake(slope, en="The derivative of $x^2$ is $2x$.")
def two_forgotten(c, start):
    return c * start
"""


def add_step(course):
    course.write("exercises/step.py", STEP)
    course.write("solutions/step.py", STEP_SOLUTION)


def numbers(course, assignment, student, exercise="step"):
    pool = read_frozen(course.root / "source" / assignment / f"{assignment}.variants.json")[exercise]
    return pool.variants[pool.position(exercise, student)]


def right_answers(course, assignment, student):
    """To `step`, by part, worked out here."""
    given = numbers(course, assignment, student)
    slope = 2 * given["c"] * given["start"]
    return {"slope": str(slope), "moved": f"{given['start'] - slope / 100:.2f}", "shape": "convex"}


def field(assignment, part, exercise="step"):
    return f"{assignment}/{exercise}-{part}-answer"


def from_now(**delta):
    return datetime.now(UTC).replace(tzinfo=None) + timedelta(**delta)


def schedule(course, assignment, due=None, **fields):
    """Straight into the book, for times to the second, which no command takes."""
    with course.gradebook() as gradebook:
        gradebook.update_or_create_assignment(assignment, duedate=due)
    with changing(Course.open(course.root), assignment) as book:
        book.decide("schedule", Signature.now("test"), [Scheduled(**fields)])


def until(condition, seconds=120):
    """Waits for something that the server does by itself."""
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.2)
    return found


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        return taken.getsockname()[1]


class Visitor:
    """One tab of a browser."""

    _tabs = itertools.count()

    def __init__(self, address, link=None):
        self.address, self.http, self.proof = address, requests.Session(), "-"
        self.http.trust_env = False
        self.tab, self._counts = f"tab {next(self._tabs)}", itertools.count(1)
        if link:
            self.post("-/enter", json={"token": link.partition("#")[2]}).raise_for_status()
            self.proof = html.unescape(re.search(r'name="_xsrf" value="(\w+)"', self.get("").text)[1])

    def get(self, path, **options):
        return self.http.get(self.address + path, timeout=120, **options)

    def post(self, path, headers=None, **options):
        headers = {"Nbexact-Proof": self.proof} if headers is None else headers
        return self.http.post(self.address + path, headers=headers, timeout=120, **options)

    def ask(self, assignment, action, answers=None, age=0, **message):
        """`answers` are by field."""
        entries = {
            key: {"answer": each, "count": next(self._counts), "age": age}
            for key, each in (answers or {}).items()
        }
        reply = self.post(
            f"-/work/{assignment}/{action}", json={"tab": self.tab, "answers": entries, **message}
        )
        return reply.json() | {"status": reply.status_code}

    def save(self, assignment, **parts):
        return self.ask(assignment, "save", {field(assignment, part): each for part, each in parts.items()})

    def check(self, assignment, part, answer, exercise="step"):
        """The field's state."""
        key = field(assignment, part, exercise)
        return self.ask(assignment, "check", {key: answer}, field=key)["fields"][key]


class Server:
    def __init__(self, course, practice=(), port=None):
        self.course, self.practice, self.port = course, practice, port or free_port()
        self.address, self.links = f"http://127.0.0.1:{self.port}/", {}
        self.log = course.root.parent / f"serve-{self.port}.log"

    def let_in(self, students, staff=("teacher",), *more):
        rows = "".join(f"{each},{each.title()},Tester,{each}@example.org\n" for each in students)
        self.course.write("class.csv", f"id,first_name,last_name,email\n{rows}")
        options = [f"--staff={each}" for each in staff]
        self.course.nbexact(
            "links", "--roster=class.csv", *options, *more, "--url", self.address, "-o", "links.csv"
        )
        with (self.course.root / "links.csv").open() as file:
            self.links = {row["student_id"]: row["link"] for row in csv.DictReader(file)}

    def start(self):
        command = [sys.executable, "-m", "nbexact", "serve", *self.practice, "--port", str(self.port)]
        with self.log.open("w") as log:
            self.process = subprocess.Popen(command, cwd=self.course.root, stdout=log, stderr=log)
        until(lambda: " is at " in self.log.read_text() or self.process.poll() is not None, 300)
        assert self.process.poll() is None, self.log.read_text()

    def stop(self, how=signal.SIGTERM):
        self.process.send_signal(how)
        self.process.wait(120)

    def visitor(self, person=None):
        return Visitor(self.address, self.links[person] if person else None)

    def shows(self, *assignments):
        """Waits until it has read a release."""
        visitor = self.visitor(next(iter(self.links)))
        until(lambda: all(visitor.get(f"-/work/{each}").ok for each in assignments))


@contextmanager
def serving(course, students, staff=("teacher",), practice=()):
    server = Server(course, practice)
    server.let_in(students, staff)
    server.start()
    try:
        yield server
    finally:
        server.stop()
    assert "Traceback" not in server.log.read_text(), server.log.read_text()
