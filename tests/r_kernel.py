"""A real R kernel, as a student's notebook has it. Each start costs a second, so the tests share one."""

from contextlib import contextmanager
from dataclasses import dataclass, field

import pytest
from jupyter_client.kernelspec import find_kernel_specs
from jupyter_client.manager import run_kernel

from nbexact._answers import r_capture
from nbexact._catalogue import in_dialect
from nbexact._marking.exercise import mark_exercise
from nbexact._notebooks.release.cells import helper_entry
from nbexact._student import r

KERNEL = {"name": "ir", "display_name": "R", "language": "R"}
needs_r = pytest.mark.skipif("ir" not in find_kernel_specs(), reason="IRkernel is not installed")


@dataclass
class Ran:
    stdout: str = ""
    stderr: str = ""
    error: str = ""
    displayed: list = field(default_factory=list)

    def hear(self, message):
        content = message["content"]
        if message["msg_type"] == "stream":
            setattr(self, content["name"], getattr(self, content["name"]) + content["text"])
        elif message["msg_type"] == "error":
            self.error = content["evalue"]
        elif "data" in content:
            self.displayed.append(content["data"])


class R:
    def __init__(self, client, folder):
        self._client, self._folder = client, folder

    def cell(self, code, cell_id=None):
        ran = Ran()
        self._client.session.metadata = {"cellId": cell_id} if cell_id else {}
        self._client.execute_interactive(code, output_hook=ran.hear, stop_on_error=False, timeout=120)
        return ran

    def run(self, code):
        ran = self.cell(code)
        assert not ran.error, ran.error
        return ran

    def captured(self, name, calls=None):
        """As the grader's bridge asks for it."""
        self.run(r_capture.command(name, calls, self._folder / "answer"))
        return (self._folder / "answer").read_text()

    def set_up(self, solved, variants, language="en", **more):
        """A clean notebook that holds this exercise alone."""
        entry = in_dialect("r", helper_entry, solved, variants, language) | more
        self.run("rm(list = ls())")
        return self.run(in_dialect("r", r.setup, {solved.name: entry}, language))

    def marked(self, sheet):
        answers = {name: self.captured(name, sheet.calls(part)) for name, part in sheet.solved.parts.items()}
        return in_dialect("r", mark_exercise, sheet, answers)


@contextmanager
def started(folder):
    with run_kernel(kernel_name="ir", cwd=str(folder)) as client:
        yield R(client, folder)
