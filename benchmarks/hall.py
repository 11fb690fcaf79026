"""A simulated hall sits a test on `nbexact serve`, over loopback, in a course of its own.

    python benchmarks/hall.py [--students 1000] [--arrival 60] [--every 10] [--seconds 180] [--db-url URL]

Each student follows their link, opens the test, starts it, and then saves an answer in every interval. The
server is killed at the end, and every answer that it called saved is looked for in its database.
"""

import argparse
import asyncio
import csv
import json
import random
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter, defaultdict
from datetime import UTC, datetime, timedelta
from pathlib import Path

import nbformat
import psutil
from tornado.httpclient import AsyncHTTPClient, HTTPResponse

from nbexact._book.sitting_store import SittingStore
from nbexact._notebooks.nbgrader.course import Course
from nbexact._notebooks.nbgrader.site_database import site_database
from nbexact._setup.creating import create_course

TEST = "midterm"
EXERCISES = ("normal_equations", "ridge_conditioning", "support_vectors")


class Hall:
    """All the students are behind one address."""

    def __init__(self, address: str, options: argparse.Namespace) -> None:
        self.address, self.options = address, options
        self.client = AsyncHTTPClient(max_clients=options.students)
        self.seconds: defaultdict[str, list[float]] = defaultdict(list)
        self.errors = Counter[str]()
        #: By student, then by field: the last answer that the server called saved.
        self.saved: defaultdict[str, dict[str, str]] = defaultdict(dict)

    async def fetch(
        self, label: str, path: str, headers: dict[str, str], body: object = None
    ) -> HTTPResponse:
        began = time.perf_counter()
        response = await self.client.fetch(
            self.address + path,
            method="GET" if body is None else "POST",
            headers=headers,
            body=None if body is None else json.dumps(body),
            request_timeout=60,
            raise_error=False,
        )
        self.seconds[label].append(time.perf_counter() - began)
        if response.code != 200:
            self.errors[f"{label} {response.code}"] += 1
        return response

    async def sit(self, student: str, link: str, start: float) -> None:
        rng, options, page = random.Random(student), self.options, f"-/work/{TEST}"
        await asyncio.sleep(options.arrival * rng.random())
        headers = {"Nbexact-Proof": "-"}
        entered = await self.fetch("signing in", "-/enter", headers, {"token": link.partition("#")[2]})
        headers["Cookie"] = entered.headers.get_list("Set-Cookie")[-1].partition(";")[0]
        await self.fetch("first pages", "", headers)
        waiting = await self.fetch("first pages", page, headers)
        headers["Nbexact-Proof"] = re.findall(r'name="_xsrf" value="(\w+)"', waiting.body.decode())[0]
        fields = list(json.loads((await self.fetch("starting", f"{page}/start", headers, {})).body)["fields"])
        await self.fetch("the questions", page, headers)
        began = time.monotonic()
        for count in range(1, int((start + options.seconds - began) / options.every) + 1):
            await asyncio.sleep(began + count * options.every - time.monotonic())
            field, answer = rng.choice(fields), f"{rng.randint(1, 999)}/{rng.randint(1, 99)}"
            message = {"tab": student, "answers": {field: {"answer": answer, "count": count}}}
            if (await self.fetch("saving", f"{page}/save", headers, message)).code == 200:
                self.saved[student][field] = answer


async def watch_memory(server: psutil.Process, seconds: float) -> None:
    print("Memory of the server and its children (proportional set size)")
    for step in range(7):
        await asyncio.sleep(seconds / 6 if step else 0)
        processes = [server, *server.children(recursive=True)]
        size = await asyncio.to_thread(lambda all_: sum(p.memory_full_info().pss for p in all_), processes)
        print(f"  after {step * seconds / 6:4.0f} s: {size / 2**20:4.0f} MB in {len(processes)} processes")


async def measure(address: str, links: dict[str, str], pid: int, options: argparse.Namespace) -> Hall:
    hall, start = Hall(address, options), time.monotonic()
    sitting = (hall.sit(student, link, start) for student, link in links.items())
    await asyncio.gather(watch_memory(psutil.Process(pid), options.seconds), *sitting)
    print(f"{len(links)} students start within {options.arrival:g} s, and save every {options.every:g} s")
    everything = [each for own in hall.seconds.values() for each in own]
    for label, seconds in {**hall.seconds, "all": everything}.items():
        times = sorted(1000 * each for each in seconds)
        middle, high = statistics.median(times), times[int(0.95 * (len(times) - 1))]
        print(f"  {len(times):6} {label:14} median {middle:4.0f} ms, 95% {high:4.0f}, worst {times[-1]:4.0f}")
    return hall


def set_up(root: Path, options: argparse.Namespace) -> dict[str, str]:
    """Returns the links."""
    create_course(root, "en", None)
    if options.db_url:
        with (root / "nbgrader_config.py").open("a") as config:
            config.write(f"\nc.CourseDirectory.db_url = {options.db_url!r}\n")
    notebook = nbformat.read(root / "source" / "optimisation" / "optimisation.ipynb", 4)
    notebook.cells = [nbformat.v4.new_raw_cell(f"exercise: {name}") for name in EXERCISES]
    (root / "source" / TEST).mkdir()
    nbformat.write(notebook, root / "source" / TEST / f"{TEST}.ipynb")
    (root / "class.csv").write_text("id\n" + "".join(f"s{n:04}\n" for n in range(options.students)))
    due = f"{datetime.now(UTC) + timedelta(hours=3):%Y-%m-%d %H:%M} UTC"
    for command in (
        ["release", TEST, "--site", "--minutes", "60", "--due", due],
        ["links", "--roster", "class.csv", "--url", "http://127.0.0.1/", "-o", "links.csv"],
    ):
        subprocess.run([sys.executable, "-m", "nbexact", *command], cwd=root, check=True, capture_output=True)
    with (root / "links.csv").open() as file:
        return {row["student_id"]: row["link"] for row in csv.DictReader(file)}


def lost_answers(root: Path, saved: dict[str, dict[str, str]]) -> int:
    lost = 0
    with site_database(Course.open(root)) as engine, engine.connect() as connection:
        for student, answers in saved.items():
            stored = SittingStore(connection, TEST, student).read().counted()
            lost += sum(key not in stored or stored[key].answer != each for key, each in answers.items())
    return lost


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--students", type=int, default=1000)
    parser.add_argument("--arrival", type=float, default=60, help="seconds within which they all start")
    parser.add_argument("--every", type=float, default=10, help="seconds between one student's saves")
    parser.add_argument("--seconds", type=float, default=180, help="how long it all lasts")
    parser.add_argument("--lead", type=float, default=45, help="seconds that the server has run before")
    parser.add_argument("--db-url", help="an empty PostgreSQL database, in place of SQLite")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        links = set_up(root := Path(folder), options)
        command = [sys.executable, "-m", "nbexact", "serve", "--port", "0"]
        with subprocess.Popen(command, cwd=root, stdout=subprocess.PIPE, text=True) as server:
            try:
                lines = server.stdout or ()
                address = next(found[0] for line in lines if (found := re.search(r"http://\S+", line)))
                time.sleep(options.lead)
                hall = asyncio.run(measure(address, links, server.pid, options))
            finally:
                server.kill()
        lost = lost_answers(root, hall.saved)
    print(
        f"Errors: {dict(hall.errors) or 'none'}\nAnswers lost: {lost} of {sum(map(len, hall.saved.values()))}"
    )
    sys.exit(bool(hall.errors or lost))


if __name__ == "__main__":
    main()
