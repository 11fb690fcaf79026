"""What the server asks of a worker process. Each task replies to a message about one exercise."""

import random
import re
import zlib
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from msgspec import structs

from nbexact._catalogue import Text, in_dialect, say
from nbexact._errors import AuthorError
from nbexact._exercise.errors import explain
from nbexact._exercise.loader import Solved, Step
from nbexact._exercise.variant import Worksheet
from nbexact._exercise.worked import worked
from nbexact._marking.audit import draw_one, fault_of
from nbexact._marking.exercise import mark_exercise
from nbexact._marking.time_limit import OutOfTime, time_bound
from nbexact._marking.typed_tables import as_table
from nbexact._pages.figures import draw
from nbexact._pages.markup import markdown
from nbexact._records import PartRecord
from nbexact._web.exercise import verdicts
from nbexact._web.exercise.data_files import data_files
from nbexact._web.exercise.readings import readings
from nbexact._web.practice import forgetting, homework, notebooks, sheet_view
from nbexact._web.practice.messages import Message
from nbexact._web.practice.numbers import Numbers, numbers_of
from nbexact._web.practice.offer import Offer
from nbexact._web.practice.statistics import Try
from nbexact._web.refusal import Refused


@dataclass(frozen=True)
class PracticeReply:
    content: dict[str, Any]
    #: Each new answer, as a text that tells it from others, and what the statistics count of it.
    tries: tuple[tuple[str, Try], ...] = ()
    #: For the instructor's terminal.
    problems: tuple[str, ...] = ()
    #: The parts whose solution it shows.
    revealed: tuple[str, ...] = ()


@dataclass(frozen=True)
class Spare:
    """Numbers that were drawn before anyone asked for them."""

    ticket: str
    language: str
    #: The question's HTML, compressed.
    page: bytes


@dataclass(frozen=True)
class OfferedExercise:
    title: Text
    #: The parts whose answer practice cannot keep from those who are graded on it.
    unvarying: list[str]
    #: Those that were withheld on the first numbers drawn, as open homework has them.
    withheld: list[str]
    #: The functions and plots, which are practised in a notebook.
    in_notebook: list[str]


def prepare(
    offer: Offer, names: list[str], language: str, closed: frozenset[str] = frozenset()
) -> dict[str, OfferedExercise | str]:
    """Each exercise, or why it cannot be offered. It also leaves the worker with all that it needs loaded."""

    def offered(name: str) -> OfferedExercise | str:
        try:
            numbers = numbers_of(offer, name)
            solved = numbers.solved
            if draw_one(solved, random.Random(0)) != draw_one(solved, random.Random(0)):
                return f"{name}: draw() changes from one run to the next. Draw with `rng` alone."
            ticket = answer(offer, name, language, "new", Message("-"), closed).content["ticket"]
            numbers.warm_up(language)
            with suppress(AuthorError):
                _figure(Worksheet(solved, numbers.of(ticket)), {}, language)
        except Refused:
            faults = [fault_of(solved, draw_one(solved, random.Random(seed))) for seed in range(5)]
            if all(faults):
                return f"{name}: {faults[0]}"
            cause = "all that draw() gives are released, or named variants"
            return f"{name} has no numbers to spare: {cause}. Widen its draw(), or leave it out."
        except AuthorError as error:
            return f"{name}: {error}"
        withheld = numbers.withheld(numbers.of(ticket))
        return OfferedExercise(
            Text.each(solved.title),
            numbers.unvarying(),
            [part for part in solved.parts if part in withheld],
            [part for part in solved.parts if not _is_typed(solved, part)],
        )

    found = {name: offered(name) for name in names}
    forgetting.settle()
    return found


def answer(
    offer: Offer,
    name: str,
    language: str,
    action: str,
    message: Message,
    closed: frozenset[str] = frozenset(),
) -> PracticeReply:
    """`closed` are the folders of the frozen files whose homework is over."""
    forgetting.tidy()
    if action == "solution" and not offer.solutions:
        raise Refused("withheld")
    numbers = numbers_of(offer, name)
    numbers.follow(closed)
    if not message.answers.keys() <= numbers.solved.parts.keys():
        raise Refused("withdrawn")
    if message.dialect == "browser":
        for part in message.answers.keys() & numbers.solved.value_parts.keys():
            if numbers.solved.value_parts[part].kind.control == "table":
                message.answers[part] = as_table(message.answers[part])
    return in_dialect(message.dialect, _ACTIONS[action], numbers, message, language)


def draw_spare(offer: Offer, name: str, language: str, closed: frozenset[str]) -> Spare:
    content = answer(offer, name, language, "new", Message("-"), closed).content
    return Spare(content["ticket"], language, zlib.compress(content["html"].encode()))


def hand_out(
    offer: Offer, name: str, language: str, spare: Spare, message: Message, closed: frozenset[str]
) -> PracticeReply:
    """As `answer` to a request for new numbers, with the spare ones if they will do."""
    forgetting.tidy()
    numbers = numbers_of(offer, name)
    if not numbers.will_do(spare.ticket, after=message.ticket):
        return answer(offer, name, language, "new", message, closed)
    if (spare.language, message.dialect) != (language, "browser"):
        return answer(
            offer, name, language, "question", structs.replace(message, ticket=spare.ticket), closed
        )
    return PracticeReply({"ticket": spare.ticket, "html": zlib.decompress(spare.page).decode()})


def _is_typed(solved: Solved, part: str) -> bool:
    return part in solved.value_parts and solved.value_parts[part].kind.control != "notebook"


def _new(numbers: Numbers, message: Message, language: str) -> PracticeReply:
    ticket, parameters = numbers.new(after=message.ticket)
    return PracticeReply({"ticket": ticket, "html": sheet_view.html(numbers.solved, parameters, language)})


def _question(numbers: Numbers, message: Message, language: str) -> PracticeReply:
    html = sheet_view.html(numbers.solved, numbers.of(message.ticket), language)
    return PracticeReply({"ticket": message.ticket, "html": html})


def _data(numbers: Numbers, message: Message, language: str) -> PracticeReply:
    return PracticeReply({"files": data_files(numbers.solved, numbers.of(message.ticket))})


def _notebook(numbers: Numbers, message: Message, language: str) -> PracticeReply:
    if message.dialect == "browser" or not message.page:
        raise Refused("garbled")
    solved, parameters = numbers.solved, numbers.of(message.ticket)
    text = notebooks.notebook(solved, parameters, message.ticket, message.page, language)
    return PracticeReply({"file": f"{solved.name}-practice-{message.dialect}.ipynb", "notebook": text})


def _preview(numbers: Numbers, message: Message, language: str) -> PracticeReply:
    sheet = Worksheet(numbers.solved, numbers.of(message.ticket), language)
    return PracticeReply({"parts": readings(sheet, message.answers, language)})


def _check(numbers: Numbers, message: Message, language: str) -> PracticeReply:
    parameters = numbers.of(message.ticket)
    sheet = Worksheet(numbers.solved, parameters, language)
    withheld = message.answers.keys() & numbers.withheld(parameters)
    if message.dialect != "browser" and message.part in withheld:
        return PracticeReply(verdicts.withheld(language))
    # Without these answers, or a later part's verdict would tell whether they are right.
    answers = {name: each for name, each in message.answers.items() if name not in withheld}
    marked = mark_exercise(sheet, answers, numbers.others(parameters, language))
    records = {name: record.unattended() for name, record in marked.items() if name in answers}
    problems = [record.reason["en"] for record in records.values() if record.cause == "failed"]
    content: dict[str, Any]
    if message.dialect != "browser":
        if message.part not in records:
            raise Refused("garbled")
        content = verdicts.for_notebook(sheet, records[message.part], language)
    else:
        content = {
            "parts": {name: verdicts.for_page(sheet, each, language) for name, each in records.items()}
        }
        content["parts"] |= {name: verdicts.withheld(language) for name in withheld}
        try:
            content["figure"] = _figure(sheet, records, language) if any(_values(sheet, records)) else ""
        except AuthorError as error:
            problems.append(f"The figure is left out: {error}")
    tries = (
        (
            _likeness(sheet, record),
            Try(name, record.outcome, message.tried[name], record.mistake, record.slip),
        )
        for name, record in records.items()
        if name in message.tried and record.outcome != "missing"
    )
    return PracticeReply(content, tuple(tries), tuple(problems))


def _likeness(sheet: Worksheet, record: PartRecord) -> str:
    """What is the same when an answer is sent again. A function's results come with their timings."""
    answer = record.captured if record.name in sheet.solved.value_parts else record.message["en"]
    return f"{record.outcome} {answer}"


def _values(sheet: Worksheet, records: dict[str, PartRecord]) -> dict[str, Any]:
    """The student's answers that the figure takes."""
    drawn = sheet.solved.figure.arguments if sheet.solved.figure else ()
    read = {name: sheet.read(name, records[name].captured) for name in drawn if name in records}
    return {name: value for name, value in read.items() if value}


def _figure(sheet: Worksheet, records: dict[str, PartRecord], language: str) -> str:
    solved = sheet.solved
    # It would give a hidden parameter away.
    revealing = solved.figure and not set(solved.hidden).isdisjoint(solved.figure.arguments)
    if revealing and not all(name in records and records[name].credit == 1 for name in solved.value_parts):
        return ""
    try:
        with time_bound():
            return draw(sheet, _values(sheet, records), language)
    except (Exception, OutOfTime) as error:
        raise AuthorError(explain(error, solved.root)) from error


def _solution(numbers: Numbers, message: Message, language: str) -> PracticeReply:
    parameters = numbers.of(message.ticket)
    withheld = numbers.withheld(parameters)
    solved, sheet = numbers.solved, Worksheet(numbers.solved, parameters)
    functions = "|".join(name for name in solved.parts if name not in solved.value_parts)

    def without_answer(code: re.Match[str]) -> str:
        """A function is the same answer for everyone."""
        graded = numbers.released and functions and re.search(rf"\b({functions}) *(\(.*\).*:|<-|=)", code[0])
        return f"*{say('practice.code_withheld')[language]}*" if graded else code[0]

    if message.part and message.part not in solved.parts:
        raise Refused("withdrawn")
    parts = (message.part,) if message.part else tuple(solved.parts)
    explained = homework.without(_up_to(solved, message.part) if message.part else solved, withheld)
    text = worked(Worksheet(explained, parameters), language)
    text = re.sub(r"(?s)```.*?```", without_answer, text)
    html = sheet_view.solution(sheet, markdown(text, language=language), language, withheld, message.part)
    return PracticeReply({"html": html}, revealed=parts)


def _up_to(solved: Solved, part: str) -> Solved:
    """The exercise with only the worked steps that lead from the last part to this one."""
    steps: list[Step] = []
    for step in solved.steps:
        steps.append(step)
        if step.rule.name == part:
            return replace(solved, steps=tuple(steps), worked=None)
        if step.rule.name in solved.parts:
            steps.clear()
    return replace(solved, steps=(), worked=None)


_ACTIONS: dict[str, Callable[[Numbers, Message, str], PracticeReply]] = {
    "new": _new,
    "question": _question,
    "data": _data,
    "notebook": _notebook,
    "preview": _preview,
    "check": _check,
    "solution": _solution,
}
