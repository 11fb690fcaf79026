"""What a page or a notebook may send. No message has a place for a number of the exercise."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

_Short = Annotated[str, Meta(max_length=64)]


class Message(Struct, forbid_unknown_fields=True):
    #: Made up by the tab or the kernel, and used only to limit its rate.
    visitor: Annotated[str, Meta(min_length=1, max_length=64)]
    ticket: _Short = ""
    #: Who is asking. It decides how verdicts are worded and shown.
    dialect: Literal["browser", "python", "r"] = "browser"
    #: By part, as `_answers.capture` writes them.
    answers: dict[str, str] = {}
    #: The part whose verdict a notebook wants, or whose solution alone a page wants.
    part: _Short = ""
    #: The parts whose answer is new, each with whether the sender knows of no earlier one.
    tried: dict[str, bool] = {}
    #: The address of the exercise's page as the student's browser has it, to write in a notebook.
    page: Annotated[str, Meta(max_length=2000, pattern=r"\A(https?://[\w.:\[\]~%/@+=,-]+)?\Z")] = ""
