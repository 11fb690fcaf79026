"""A verdict as a student who is practising gets it. It never holds the reference."""

import re
from dataclasses import dataclass

from nbexact._catalogue import Text, say
from nbexact._exercise.variant import Worksheet
from nbexact._pages import advice
from nbexact._pages.templating import Templates
from nbexact._records import PartRecord

#: By outcome: the class of the feedback's style, and its sign.
_TONES = {
    "correct": ("full", "✓"),
    "follow_through": ("full", "✓"),
    "partial": ("some", "◐"),
    "review": ("open", "?"),
}


@dataclass(frozen=True)
class _Told:
    label: Text
    #: Plain text.
    messages: list[Text]
    #: Markdown.
    hint: Text
    next_step: Text


def _told(sheet: Worksheet, record: PartRecord) -> _Told:
    if record.outcome == "review":
        # No person will look at it.
        why = say("practice.unearned" if record.cause == "unearned" else "practice.undecided")
        if (record.cause or "").startswith(("other_reading", "program")):
            why = record.message
        return _Told(say("practice.is_review"), [why], Text(), Text())
    accepted = record.outcome in ("correct", "follow_through")
    messages = (
        [record.message] if record.message and not accepted and record.message != say("kinds.wrong") else []
    )
    if record.follows:
        numbers = [str(n) for n, name in enumerate(sheet.solved.parts, 1) if name in record.follows]
        parts = say(
            "practice.to_questions" if numbers[1:] else "practice.to_question", numbers=", ".join(numbers)
        )
        messages.append(advice.followed(record, parts))
    next_step = Text()
    if record.outcome in ("wrong", "partial", "follow_through"):
        shape = sheet.target(record.name).shape if record.name in sheet.solved.value_parts else ()
        next_step = advice.after_part(record, shape[-1] if shape else None, worked_on=True)
    return _Told(say(f"feedback.is_{record.outcome}"), messages, record.hint, next_step)


def _tone(record: PartRecord) -> tuple[str, str]:
    return _TONES.get("partial" if 0 < record.credit < 1 else record.outcome, ("none", "✗"))


def _summary(record: PartRecord) -> dict[str, object]:
    return {"outcome": record.outcome, "credit": record.credit, "mistake": record.mistake}


def for_page(sheet: Worksheet, record: PartRecord, language: str) -> dict[str, object]:
    html = Templates(__file__).render("verdict", language, told=_told(sheet, record), credit=record.credit)
    return _summary(record) | {"tone": _tone(record)[0], "html": html}


def for_notebook(sheet: Worksheet, record: PartRecord, language: str) -> dict[str, object]:
    told, sign = _told(sheet, record), _tone(record)[1]
    head, messages = f"{sign} {told.label[language]}", [each[language] for each in told.messages]
    advised = [say("practice.hint", hint=told.hint)[language]] * bool(told.hint) + [told.next_step[language]]
    # A message may quote the student, and stays text.
    escaped = [re.sub(r"[\\`*_\[\]<>|$&~#]", lambda found: f"&#{ord(found[0])};", each) for each in messages]
    read = [say("practice.read", latex=record.answer)[language]] * bool(record.answer)
    return _summary(record) | {
        "markdown": "\n\n".join(filter(None, [f"**{head}**", *read, *escaped, *advised])),
        "plain": "\n".join(filter(None, [head, *messages, *advised])),
    }
