"""What it serves, what it refuses, and what it counts."""

import asyncio
import base64
import json
import re
import signal
import subprocess
import sys
import time
import zlib
from concurrent.futures import ThreadPoolExecutor

import pytest
from practising import Server
from worksheets import ROOT

from nbexact._notebooks.nbgrader.course import Course
from nbexact._web.limits import Gate, RequestLimits
from nbexact._web.practice.offer import offer_of
from nbexact._web.practice.statistics import read_statistics, rows
from nbexact._web.refusal import Refused

SAMPLE = ROOT / "tests" / "formats" / "practice"


@pytest.mark.parametrize(
    "path",
    [
        *(
            "fixed",
            "exercises/few.py",
            "solutions/few.py",
            "nbgrader_config.py",
            ".nbexact/practice/key.json",
        ),
        *("_static/feedback.html", "_static/../../solutions/few.py", "_static/..%2Fweb.py", "few/other"),
    ],
)
def test_nothing_is_served_but_the_named_exercises(server, path):
    assert server.fetch(path)[:2] == (404, b"There is no such page or exercise.")


def test_a_slash_too_many_or_too_few_leads_to_the_page(server):
    assert b"<h1" in server.fetch("few/")[1]
    assert b"Clash" in Server(server.offer, server.address.rstrip("/")).fetch("")[1]


@pytest.mark.parametrize(
    "body", [b"", b"[]", b"\xff", b"{}", b'{"visitor": "a", "answers": {"square": 4}}', b"[" * 99_999]
)
def test_a_garbled_request_is_refused(server, body):
    status, reply, _ = server.fetch("clash/check", body)
    assert (status, json.loads(reply)["refused"]) == (400, "garbled")


@pytest.mark.parametrize(
    "captured", ["", "[", '["calls", 1]', '["text", "\\ud800"]', '["text", "9^9^9^9"]', "[" * 9999]
)
def test_a_garbled_answer_gets_a_verdict(server, captured):
    ticket = server.drawn("clash")[0]
    assert (
        server.ask("clash/check", ticket=ticket, answers={"square": captured})["parts"]["square"]["credit"]
        == 0
    )
    assert (
        "html"
        not in server.ask("clash/preview", ticket=ticket, answers={"square": captured})["parts"]["square"]
    )


def test_a_large_request_is_refused_in_words(server):
    reply = server.ask("clash/check?lang=fr", answers={"square": "1" * 3_000_000})
    assert reply["status"] == 413 and "1000 ko" in reply["message"]
    packed = {"Nbexact-1": base64.b64encode(zlib.compress(b" " * 2_000_000)).decode()}
    assert json.loads(server.fetch("clash/check", headers=packed)[1])["refused"] == "too_large"


@pytest.mark.parametrize("first", [7, 8])
def test_a_costly_answer_stalls_nobody_and_still_gets_its_verdict(server, course, first):
    """The server has one worker for everyone else. On 8, the exercise catches the interruption."""
    go, working = (course.root / "solutions" / name for name in ("go", "working"))
    for flag in (go, working):
        flag.unlink(missing_ok=True)
    ticket, numbers, _ = server.drawn("costly")
    with ThreadPoolExecutor(1) as thread:
        costly = thread.submit(server.check, "costly", ticket, {"first": first, "second": 20})
        for _ in range(3000):
            if working.exists():
                break
            time.sleep(0.02)
        for _ in range(3):
            assert server.check("costly", ticket, {"first": numbers["n"]})["parts"]["first"]["credit"] == 1
        assert not costly.done()
        go.touch()
        assert costly.result()["parts"]["second"]["outcome"] == "wrong"


def test_one_eager_visitor_is_slowed_and_the_hall_is_not(server):
    def ask(visitor, address):
        body = json.dumps({"visitor": visitor}).encode()
        return server.fetch("clash/question", body, {"X-Real-Ip": address})

    replies = (ask("eager", "192.0.2.1") for _ in range(2000))
    _, body, headers = next(reply for reply in replies if reply[0] == 429)
    assert b"Wait 10 seconds" in body and headers["Retry-After"] == "10"
    assert ask("calm", "192.0.2.1")[0] == ask("eager", "192.0.2.2")[0] == 410


def test_an_address_has_its_own_rate_and_its_own_queue():
    async def crowd():
        async with gate.admitted("hall", "a"), gate.admitted("hall", "b"):
            with pytest.raises(Refused, match="busy"):
                await gate.admitted("hall", "c").__aenter__()
            async with gate.admitted("home", "c"):
                with pytest.raises(Refused, match="busy"):
                    await gate.admitted("library", "d").__aenter__()
        async with gate.admitted("hall", "c"):
            assert not gate.crowded

    gate = Gate(RequestLimits(per_address=2, waiting_per_address=2, waiting=3, waiting_for_previews=2), 1)
    asyncio.run(crowd())
    for address in ("hall", "hall", "home"):
        gate.count(address)
    with pytest.raises(Refused, match="too_fast"):
        gate.count("hall")


def test_the_command_serves_on_loopback_and_counts_without_names(course, tmp_path):
    own = course.copy(tmp_path)
    (own.root / "practice" / "statistics.json").unlink(missing_ok=True)
    assert "Name the exercises" in own.nbexact("serve", status=2)
    assert "Did you mean clash" in own.nbexact("serve", "clsh", status=2)
    assert "unruly: draw() changes" in own.nbexact("serve", "unruly", "--port", "0", status=1)
    command = [sys.executable, "-m", "nbexact", "serve", "clash", "--port", "0", "--no-solutions"]
    with subprocess.Popen(
        command, cwd=own.root, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    ) as process:
        try:
            server = Server(
                None, re.fullmatch(r"Practice is at (http://127.0.0.1:\d+/)\n", process.stdout.readline())[1]
            )
            for tries in (["2*{}", "{}*2", "{}^2"], ["{}^2"], ["(", "-{}^2"], ["2*{}"]):
                reply = server.ask("clash/new", visitor="somebody")
                (n,) = re.findall(r"<mn>(\d+)", reply["html"])
                for place, text in enumerate(tries):
                    server.check(
                        "clash", reply["ticket"], {"square": text.format(n)}, tried={"square": not place}
                    )
                # As after a reload, which is no new try.
                server.check("clash", reply["ticket"], {"square": text.format(n)})
            assert server.ask("clash/solution", ticket=reply["ticket"])["refused"] == "withheld"
            assert b'id="reveal"' not in server.fetch("clash")[1]
        finally:
            process.send_signal(signal.SIGINT)
        assert "127.0.0.1" not in process.stdout.read()
    assert process.returncode == 0
    assert (own.root / "practice" / "statistics.json").read_bytes() == (
        SAMPLE / "practice" / "statistics.json"
    ).read_bytes()
    shown = own.nbexact("serve", "--statistics")
    assert re.search(r"clash-square +4 +25% +3 +1", shown) and re.search(
        r"doubled +clash-square +3 +43%", shown
    )


def test_the_stored_statistics_and_key_open_whole(course, tmp_path):
    exercises, _, mistakes = rows(read_statistics(SAMPLE), ["clash"])
    assert exercises == [["clash", "4", "7", "0"]] and mistakes[1][0] == "(The opposite sign)"
    own = course.copy(tmp_path)
    own.write(".nbexact/practice/key.json", (SAMPLE / "key.json").read_bytes())
    assert offer_of(Course.open(own.root), True).secret == "0" * 64
