"""The check cell of a practice notebook in Python. It asks the server, and else checks the form alone.

Copied into the set-up cell, after the helper: standard library of Python 3.9 only.
"""

import json
import secrets
import urllib.error
import urllib.request
from http.client import HTTPException
from typing import Any

from nbexact._answers.capture import capture
from nbexact._answers.inspecting import functions_reached
from nbexact._student.checking import Unfit
from nbexact._student.helper import Helper

WAIT_SECONDS = 45


class PracticeHelper(Helper):
    def __init__(self, namespace: dict[str, Any], words: dict[str, str], exercises: dict) -> None:
        (entry,) = exercises.values()
        self._practice = entry["practice"]
        super().__init__(namespace, {**words, **self._practice["words"]}, exercises)
        self._visitor = secrets.token_hex(8)
        #: By part: the answer that was last marked.
        self._sent: dict[str, str] = {}

    def check(self, exercise: str, part: str) -> None:
        from IPython.display import display

        try:
            warnings, fit = [line for line in self._findings(exercise, part) if line[0] == "⚠"], True
        except Unfit:
            warnings, fit = [], False
        reply = self._ask(part)
        # The form check explains a wrong form better, but a known mistake may have one.
        marked = "outcome" in reply and (fit or reply["outcome"] in ("mistake", "partial"))
        if "outcome" not in reply:
            print("⚠", reply["message"], self._words["practice.form_alone"])
        if not (marked and fit):
            super().check(exercise, part)
        if marked:
            display({"text/markdown": reply["markdown"], "text/plain": reply["plain"]}, raw=True)
            for warning in warnings:
                print(warning)

    def _ask(self, part: str) -> dict[str, Any]:
        """Of the other functions, only those that this one may call are tried and sent."""
        plans = self._practice["calls"]
        earlier = json.loads(plans[part] or "{}").get("earlier", [])
        needed = [part, *functions_reached(self._namespace.get(part), self._namespace, earlier)]
        answers = {
            name: capture(self._namespace, name, plan)
            for name, plan in plans.items()
            if not plan or name in needed
        }
        message = {
            "visitor": self._visitor,
            "ticket": self._practice["ticket"],
            "dialect": "python",
            "part": part,
            "answers": answers,
            "tried": {} if answers[part] == self._sent.get(part) else {part: part not in self._sent},
        }
        page = str(self._namespace.get("PRACTICE_PAGE", self._practice["page"]))
        try:
            reply = _posted(f"{page}/check?lang={self._practice['language']}", message)
        except (OSError, ValueError, HTTPException):
            reply = None
        if not isinstance(reply, dict) or not reply.keys() & {"outcome", "refused"}:
            return {"message": self._words["practice.unreachable"].format(page=page)}
        if reply.get("outcome", "missing") != "missing":
            self._sent[part] = answers[part]
        return reply


def _posted(address: str, message: object) -> object:
    request = urllib.request.Request(
        address, json.dumps(message).encode(), {"Content-Type": "application/json"}
    )
    try:
        with urllib.request.urlopen(request, timeout=WAIT_SECONDS) as response:
            return json.load(response)
    except urllib.error.HTTPError as refusal:
        with refusal:
            return json.load(refusal)
