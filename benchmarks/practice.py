"""Load `nbexact serve` over loopback, in a course of its own, with simulated students.

    python benchmarks/practice.py [--students 300] [--every 10] [--seconds 60] [--answers 20000] [--cold]

The server is left to draw numbers ahead, for a minute at most. Then the class arrives within one interval,
and each student answers once in every interval: a preview as they type, then Check. They take new numbers
after the last part. Then a few students answer without a pause, while the memory of the server and its
workers is sampled.
"""

import argparse
import asyncio
import itertools
import json
import random
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter, defaultdict
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import Any

import psutil
from classes import typed_exercises
from tornado.httpclient import AsyncHTTPClient

from nbexact._exercise.variant import Worksheet
from nbexact._notebooks.nbgrader.course import Course
from nbexact._setup.creating import create_course
from nbexact._web.practice.numbers import numbers_of
from nbexact._web.practice.offer import offer_of

#: The students who answer without a pause.
EAGER = 4
#: The class arrives after this many seconds, even if the server is still drawing ahead.
LONGEST_REST = 60


class Hall:
    """All the students are behind one address."""

    def __init__(self, course: Course, address: str, size: int) -> None:
        self.offer, self.names, self.address = offer_of(course, True), typed_exercises(course.root), address
        self.client = AsyncHTTPClient(max_clients=size + EAGER)
        self.seconds: defaultdict[str, list[float]] = defaultdict(list)
        self.outcomes, self.errors = Counter[str](), Counter[str]()

    async def ask(self, name: str, action: str, **message: object) -> dict[str, Any]:
        began = time.perf_counter()
        address, body = f"{self.address}{name}/{action}", json.dumps(message)
        response = await self.client.fetch(
            address, method="POST", body=body, request_timeout=60, raise_error=False
        )
        self.seconds[action].append(time.perf_counter() - began)
        if response.code != 200:
            self.errors[f"{action} {response.code}"] += 1
            return {}
        return json.loads(response.body)

    async def practise(self, number: int, go_on: Callable[[], Awaitable[bool]], draws: int) -> None:
        rng = random.Random(number)
        for draw in range(draws):
            name, visitor = rng.choice(self.names), f"{number} {draw}"
            if not (ticket := (await self.ask(name, "new", visitor=visitor)).get("ticket")):
                return
            # A student would work from the page. Here the answers come from the course's own files.
            numbers = numbers_of(self.offer, name)
            sheet, answers = Worksheet(numbers.solved, numbers.of(ticket)), {}
            for part in sheet.solved.parts:
                for place, answer in enumerate(tries(sheet, part, rng)):
                    if not await go_on():
                        return
                    answers[part], about = answer, {"visitor": visitor, "ticket": ticket}
                    await self.ask(name, "preview", **about, answers={part: answer})
                    reply = await self.ask(name, "check", **about, answers=answers, tried={part: not place})
                    self.outcomes[reply["parts"][part]["outcome"] if reply else "none"] += 1


def tries(sheet: Worksheet, name: str, rng: random.Random) -> list[str]:
    """Half go wrong first, and a fifth of those leave their slip in place for the later parts."""
    part = sheet.solved.parts[name]
    right = part.kind.as_captured(sheet.target(name))
    if rng.random() < 0.5:
        return [right]
    slipped = re.sub(r"(?<![\w.])\d", lambda digit: str(int(digit[0]) % 9 + 1), right, count=1)
    mistaken = [part.kind.as_captured(wrong) for rule in part.mistakes for wrong in sheet.values(part, rule)]
    wrong = rng.choice([slipped, slipped, '["text", "2 +"]', *mistaken[:2]])
    return [wrong] if rng.random() < 0.2 else [wrong, right]


async def lecture(hall: Hall, students: int, every: float, seconds: float) -> None:
    start = time.monotonic()

    async def student(number: int) -> None:
        arrival = every * random.Random(f"arrival {number}").random()
        moments = itertools.count(arrival + every, every)

        async def go_on() -> bool:
            if (moment := next(moments)) > every + seconds:
                return False
            await asyncio.sleep(start + moment - time.monotonic())
            return True

        await asyncio.sleep(arrival)
        await hall.practise(number, go_on, int(seconds / every) + 1)

    await asyncio.gather(*map(student, range(students)))
    print(f"{students} students, each answering every {every:g} s for {seconds:g} s")
    for action, label in {"check": "verdicts", "preview": "previews", "new": "new numbers"}.items():
        times = sorted(1000 * each for each in hall.seconds[action]) or [0]
        middle, high = statistics.median(times), times[int(0.95 * (len(times) - 1))]
        print(f"  {len(times):6} {label:12} median {middle:4.0f} ms, 95% {high:4.0f}, worst {times[-1]:4.0f}")


async def endurance(hall: Hall, server: psutil.Process, answers: int) -> None:
    given, began = itertools.count(1), time.monotonic()
    print(f"{answers} answers without a pause: memory of the server and its workers (proportional set size)")

    async def go_on() -> bool:
        if (count := next(given)) <= answers and count % max(1, answers // 10) == 0:
            processes = [server, *server.children(recursive=True)]
            size = sum(each.memory_full_info().pss for each in processes) / 2**20
            print(f"  after {count:6}: {size:4.0f} MB in {len(processes)} processes", flush=True)
        return count <= answers

    await asyncio.gather(*(hall.practise(-1 - number, go_on, answers) for number in range(EAGER)))
    print(f"  {answers / (time.monotonic() - began):.0f} answers a second")


async def rested(server: psutil.Process) -> None:
    """Wait until the server has drawn its spare numbers, as one that was started before the lecture has."""

    def seconds_used() -> float:
        return sum(each.cpu_times().user for each in server.children(recursive=True))

    began = time.monotonic()
    while time.monotonic() < began + LONGEST_REST:
        before = seconds_used()
        await asyncio.sleep(2)
        if seconds_used() - before < 0.05:
            break
    print(f"The server drew ahead for {time.monotonic() - began:.0f} s")


async def measure(course: Course, server: "subprocess.Popen[str]", options: argparse.Namespace) -> bool:
    address = next(found[0] for line in server.stdout or () if (found := re.search(r"http://\S+", line)))
    hall = Hall(course, address, options.students)
    for name in hall.names:
        # So that the students' own first imports do not count as the server's time.
        numbers = numbers_of(hall.offer, name)
        numbers.new()
    if not options.cold:
        await rested(psutil.Process(server.pid))
    await lecture(hall, options.students, options.every, options.seconds)
    if options.answers:
        await endurance(hall, psutil.Process(server.pid), options.answers)
    print(f"Verdicts: {dict(hall.outcomes.most_common())}\nErrors: {dict(hall.errors) or 'none'}")
    return not hall.errors


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--students", type=int, default=300)
    parser.add_argument("--every", type=float, default=10, help="seconds between one student's answers")
    parser.add_argument("--seconds", type=float, default=60, help="how long the class answers for")
    parser.add_argument("--answers", type=int, default=20_000, help="for the memory; 0 leaves that out")
    parser.add_argument("--cold", action="store_true", help="arrive before the server has drawn ahead")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        create_course(root := Path(folder), "en", None)
        nbexact = [sys.executable, "-m", "nbexact"]
        # Each request is then held against a frozen pool, as in term.
        subprocess.run([*nbexact, "release", "optimisation"], cwd=root, check=True, capture_output=True)
        command = [*nbexact, "serve", *typed_exercises(root), "--port", "0"]
        with subprocess.Popen(command, cwd=root, stdout=subprocess.PIPE, text=True) as server:
            try:
                faultless = asyncio.run(measure(Course.open(root), server, options))
            finally:
                server.terminate()
    sys.exit(not faultless)


if __name__ == "__main__":
    main()
