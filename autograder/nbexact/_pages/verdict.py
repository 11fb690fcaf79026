"""A verdict in words, for each of its readers. The macro `card` of `verdict.html` puts it on a page."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from nbexact._catalogue import Text, say
from nbexact._pages import advice
from nbexact._records import PartRecord

ACCEPTED = ("correct", "follow_through")
_SIGNS = {"full": "✓", "some": "◐", "open": "?", "none": "✗"}


@dataclass(frozen=True)
class ShownVerdict:
    """What is empty is left out."""

    label: Text = Text()
    #: A class of page.css: "full", "some", "none", "open" or "void".
    tone: str = ""
    #: LaTeX.
    answer: Text = Text()
    reference: Text = Text()
    #: The two as they were captured, from which a plot is drawn.
    captured: str | None = None
    reference_plot: str | None = None
    #: Plain text, which may quote the student.
    messages: Sequence[Text] = ()
    #: How the answer stands to the reference, which only a marker is told.
    slip: Text = Text()
    #: The author's Markdown.
    hint: Text = Text()
    #: Plain text: why a person had to look.
    reviewed: Sequence[Text] = ()
    #: Markdown.
    next_step: Text = Text()
    to_marker: bool = False

    def as_text(self, language: str) -> str:
        messages = [message[language] for message in self.messages]
        return "\n".join([self._heading(language), *messages, *self._advice(language)])

    def as_markdown(self, language: str) -> str:
        paragraphs = [f"**{self._heading(language)}**"]
        if self.answer:
            paragraphs.append(say("practice.read", latex=self.answer)[language])
        paragraphs += [_kept_as_text(message[language]) for message in self.messages]
        return "\n\n".join(paragraphs + self._advice(language))

    def _heading(self, language: str) -> str:
        return f"{_SIGNS[self.tone]} {self.label[language]}"

    def _advice(self, language: str) -> list[str]:
        hint = say("practice.hint", hint=self.hint) if self.hint else Text()
        return [text[language] for text in (hint, self.next_step) if text]


def _kept_as_text(words: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|$&~#]", lambda sign: f"&#{ord(sign[0])};", words)


def at_once(record: PartRecord, parts: Sequence[str], columns: int | None) -> ShownVerdict:
    """For a student who has just checked an answer, with no person to ask. It never holds the reference.

    `parts` are the exercise's, in order. `columns` is the width of the reference, if it has one.
    """
    if record.outcome == "review":
        return not_marked(_why_undecided(record))
    messages = []
    if record.message and record.outcome not in ACCEPTED and record.message != say("kinds.wrong"):
        messages.append(record.message)
    if record.follows:
        numbers = [str(number) for number, name in enumerate(parts, 1) if name in record.follows]
        entry = "practice.to_questions" if len(numbers) > 1 else "practice.to_question"
        messages.append(_followed(record, say(entry, numbers=", ".join(numbers))))
    next_step = Text()
    if record.outcome in ("wrong", "partial", "follow_through"):
        next_step = advice.after_part(record, columns, worked_on=True)
    label = say(f"feedback.is_{record.outcome}")
    return ShownVerdict(label, _tone(record), messages=messages, hint=record.hint, next_step=next_step)


def not_marked(why: Text) -> ShownVerdict:
    return ShownVerdict(say("practice.is_review"), "open", messages=[why])


def _why_undecided(record: PartRecord) -> Text:
    if (record.cause or "").startswith(("other_reading", "program")):
        return record.message
    return say("practice.unearned" if record.cause == "unearned" else "practice.undecided")


def _tone(record: PartRecord) -> str:
    if record.outcome == "partial" or 0 < record.credit < 1:
        return "some"
    return "full" if record.outcome in ACCEPTED else "none"


def in_feedback(record: PartRecord, solutions: bool) -> ShownVerdict:
    """For a student whose work is graded. It has no label or next step, which depend on the mark."""
    message = record.message
    if record.outcome in ACCEPTED:
        # The label says that it is right. The rest says where it was found, if not in its variable.
        right = say("kinds.correct")
        message = Text.each(lambda code: record.message[code].removeprefix(right[code]).strip())
    messages = [message] if message else []
    if record.follows:
        quoted = [say("feedback.quoted", name=name) for name in record.follows]
        messages.append(_followed(record, Text.each(lambda code: ", ".join(name[code] for name in quoted))))
    reference = record.reference if solutions and record.outcome != "correct" else Text()
    return ShownVerdict(
        answer=record.answer,
        reference=reference,
        captured=record.captured,
        reference_plot=record.reference_plot if reference else None,
        messages=messages,
        hint=record.hint,
    )


def _followed(record: PartRecord, parts: Text) -> Text:
    """How the answer stands to the earlier `parts`. Follow-through has a hint if it repeats their mistake."""
    if record.outcome != "follow_through":
        return say("feedback.followed_in_part", parts=parts)
    if record.hint:
        return say("feedback.repeated", parts=parts)
    # A function has no value to carry on.
    return say("feedback.followed" if record.answer or record.captured else "programs.followed", parts=parts)


def at_the_desk(record: PartRecord, mask: Callable[[str], str], with_slip: bool) -> ShownVerdict:
    """For a marker who compares many answers. `mask` takes the student's name out of a text."""
    messages = []
    if record.message and not record.answer and record.outcome != "review":
        messages.append(Text.each(lambda code: mask(record.message[code])))
    slip = record.slip_text if with_slip else Text()
    return ShownVerdict(
        answer=record.answer,
        reference=record.reference,
        captured=record.captured,
        reference_plot=record.reference_plot,
        messages=messages,
        slip=slip,
        to_marker=True,
    )


def in_formgrader(record: PartRecord) -> ShownVerdict:
    """For a marker who reads one notebook."""
    message = record.reason or record.message
    if record.follows and record.outcome != "review":
        followed = say("report.follows", parts=", ".join(record.follows))
        message = followed if record.outcome == "follow_through" else message + followed
    return ShownVerdict(
        Text.untranslated(f"{record.name}: {record.outcome}"),
        answer=record.answer,
        reference=record.reference,
        messages=[message],
        slip=record.slip_text,
        hint=record.hint,
        to_marker=True,
    )
