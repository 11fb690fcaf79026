"""Turn what a notebook's process sends into valid, bounded outputs, as nbclient would record them."""

import json
import re
from typing import Any

import msgspec

from nbexact._answers.capture import MAX_BYTES
from nbexact._runner.job import MB, Limits
from nbexact._runner.wire import Message

Output = dict[str, Any]

#: What a cell may always show, however noisy the earlier ones were.
_ALLOWANCE = 8192
#: Charged for each output, so that a flood of empty ones is bounded too.
_OVERHEAD = 200
_SHORT = 1000
_DEPTH = 40
_JSON_TYPE = re.compile(r"application/(.*\+)?json")
_R_PREFIX = re.compile(r"^Err\w+(?: \w+ (?:eval\(expr, envir|parse\(text = x)[^)]*\))? ?:? (?:<text>:)?")


class Garbled(Exception):
    """Bytes that the runner's own code would not have sent."""


def longest_message(limits: Limits) -> int:
    # An answer is JSON text inside JSON, where escapes can triple its size.
    return max(limits.cell_output_bytes, 3 * MAX_BYTES) + _ALLOWANCE


def parse(line: bytes) -> Message:
    """A message free of what a notebook file cannot hold: lone surrogates, NaN and infinities."""
    try:
        return msgspec.json.decode(line, type=Message)
    except (msgspec.DecodeError, ValueError, RecursionError):
        raise Garbled from None


def error(name: str, text: str) -> Output:
    return {
        "output_type": "error",
        "ename": name,
        "evalue": text,
        "traceback": [f"\x1b[31m{name}\x1b[39m: {text}"],
    }


def told(raised: Output) -> tuple[str, str]:
    """An error's name and message. R's have no name, and often start with a call that is the kernel's own."""
    if raised["ename"] != "ERROR":
        return raised["ename"], raised["evalue"]
    return "Error", _R_PREFIX.sub("", raised["evalue"]).strip()


class Recorder:
    """The outputs of one notebook."""

    def __init__(self, limits: Limits) -> None:
        self._left = limits.output_mb * MB
        self._displays: dict[str, list[Output]] = {}
        self._cell: CellOutputs | None = None

    def freeze(self) -> None:
        """What has been displayed so far can no longer be updated."""
        self._displays.clear()

    def cell(self, count: int | None) -> "CellOutputs":
        """Begin the next cell, which may use half of what is left."""
        if self._cell:
            self._left = max(0, self._left - self._cell.used)
        self._cell = CellOutputs(count, max(self._left // 2, _ALLOWANCE), self._displays)
        return self._cell


class CellOutputs:
    def __init__(self, count: int | None, room: int, displays: dict[str, list[Output]]) -> None:
        self.count = count
        self.used = 0
        self.cut = False
        self.answer: str | None = None
        self._room = room
        self._displays = displays
        self._outputs: list[Output] = []
        self._kinds: set[str] = set()
        self._streams = {"stdout": bytearray(), "stderr": bytearray()}
        self._clear_next = False
        #: What was spent on outputs of other cells, which clearing this one does not give back.
        self._updates = 0
        self._shown: list[str] = []

    def write(self, name: str, data: bytes) -> None:
        self._before_output()
        kept = data[: max(self._room - self.used, 0 if name in self._kinds else _SHORT)]
        self.cut |= len(kept) < len(data)
        self.used += len(kept)
        self._streams[name] += kept
        if kept:
            self._kinds.add(name)

    def take(self, message: Message) -> bool:
        """Record a message. True if it ends the cell."""
        self.cut |= message.get("cut") is True
        match message:
            case {"type": "stream", "name": "stdout" | "stderr" as name, "text": str(text)}:
                self.write(name, text.encode())
            case {"type": "clear_output"}:
                self._clear_next = True
                if not message.get("wait"):
                    self._before_output()
            case {"type": "error"}:
                self._error(message)
            case {"type": "execute_result" | "display_data" | "update_display_data" as kind}:
                self._display(kind, message)
            case {"type": "done", "answer": str() | None as answer, "error": dict() | None as failure}:
                self.answer = answer if answer is None or len(answer.encode()) <= MAX_BYTES else None
                # nbgrader adds an error that the reply reports and the outputs lack.
                if failure and not any(
                    output.get("ename") == failure.get("ename") for output in self._outputs
                ):
                    self._error(failure)
                return True
            case _:
                raise Garbled
        return False

    def outputs(self) -> list[Output]:
        self._end_streams()
        return self._outputs

    def _before_output(self) -> None:
        if self._clear_next:
            self._clear_next = False
            self._end_streams()
            cleared = set(map(id, self._outputs))
            for name in set(self._shown):
                self._displays[name] = [
                    output for output in self._displays[name] if id(output) not in cleared
                ]
                if not self._displays[name]:
                    del self._displays[name]
            self._outputs, self._kinds, self._shown, self.used = [], set(), [], self._updates

    def _end_streams(self) -> None:
        # How two pipes interleave is a matter of timing; one order keeps the outputs repeatable.
        for name, data in self._streams.items():
            if data:
                text = data.decode(errors="replace")
                self._outputs.append({"output_type": "stream", "name": name, "text": text})
                data.clear()

    def _add(self, output: Output, shortened: Output | None) -> Output | None:
        """Past the limit, the first error and the first result are kept, shortened: they set the score."""
        self._before_output()
        kind = output["output_type"]
        if self.used + _size(output) > self._room:
            if shortened is None or kind in self._kinds:
                self.cut = True
                return None
            self.cut |= shortened != output
            output = shortened
        self._end_streams()
        self.used += _size(output)
        self._outputs.append(output)
        self._kinds.add(kind)
        return output

    def _error(self, message: Message) -> None:
        name, value, lines = (message.get(key) for key in ("ename", "evalue", "traceback"))
        name = _short(name) if isinstance(name, str) else "Error"
        value = value if isinstance(value, str) else ""
        output = error(name, value)
        if isinstance(lines, list) and lines and all(isinstance(line, str) for line in lines):
            output["traceback"] = lines
        self._add(output, error(name, _short(value)))

    def _display(self, kind: str, message: Message) -> None:
        data, metadata = message.get("data"), message.get("metadata")
        bundle = {
            "data": _bundle(data) if isinstance(data, dict) else {},
            "metadata": metadata if isinstance(metadata, dict) and _shallow(metadata) else {},
        }
        match message:
            case {"transient": {"display_id": str(name)}} if len(name) <= _OVERHEAD:
                self._update(name, bundle)
            case _:
                name = ""
        added = None
        if kind == "display_data":
            added = self._add({"output_type": kind, **bundle}, None)
        elif kind == "execute_result":
            # nbgrader raises on a result without text.
            text = bundle["data"]["text/plain"] = bundle["data"].get("text/plain") or " "
            result = {"output_type": kind, "execution_count": self.count, **bundle}
            added = self._add(result, {**result, "data": {"text/plain": _short(text)}, "metadata": {}})
        if added and name and kind == "display_data":
            self._displays.setdefault(name, []).append(added)
            self._shown.append(name)

    def _update(self, name: str, bundle: Output) -> None:
        size = _size(bundle)
        for output in self._displays.get(name, ()):
            growth = max(0, size - _size({key: output[key] for key in bundle}))
            if self.used + growth > self._room:
                self.cut = True
                return
            self.used += growth
            self._updates += growth
            output.update(bundle)


def _bundle(data: dict[str, Any]) -> dict[str, Any]:
    kept = {}
    for mime, value in data.items():
        if _JSON_TYPE.fullmatch(mime):
            if _shallow(value):
                kept[mime] = value
        elif isinstance(value, str):
            kept[mime] = value
        elif isinstance(value, list) and all(isinstance(line, str) for line in value):
            kept[mime] = "".join(value)
    return kept


def _shallow(value: object, depth: int = _DEPTH) -> bool:
    if not isinstance(value, dict | list):
        return True
    items = value.values() if isinstance(value, dict) else value
    return depth > 0 and all(_shallow(item, depth - 1) for item in items)


def _size(output: Output) -> int:
    return len(json.dumps(output)) + _OVERHEAD


def _short(text: str) -> str:
    return text if len(text) <= _SHORT else text[:_SHORT] + "…"
