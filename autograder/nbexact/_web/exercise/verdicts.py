"""A verdict as the server sends it to a student who has asked for it."""

from dataclasses import replace

from nbexact._catalogue import say
from nbexact._exercise.variant import Worksheet
from nbexact._pages.advice import positions
from nbexact._pages.templating import Templates
from nbexact._pages.verdict import ShownVerdict, at_once, not_marked
from nbexact._records import PartRecord

Content = dict[str, object]


def for_page(sheet: Worksheet, record: PartRecord, language: str) -> Content:
    return _summary(record) | _as_html(_shown(sheet, record), record.credit, language)


def for_notebook(sheet: Worksheet, record: PartRecord, language: str) -> Content:
    # A page shows how the answer was read as it is typed. A notebook learns it here.
    return _summary(record) | _as_output(replace(_shown(sheet, record), answer=record.answer), language)


def withheld(language: str) -> Content:
    """For a part that open homework asks, on the page or in a notebook."""
    shown = not_marked(say("practice.in_homework"))
    summary: Content = {"outcome": "withheld", "credit": 0, "mistake": None}
    return summary | _as_html(shown, 0, language) | _as_output(shown, language)


def void(language: str) -> Content:
    """For code that was checked before its exercise was edited."""
    summary: Content = {"outcome": "void", "credit": 0, "mistake": None}
    return summary | _as_html(not_marked(say("work.void")), 0, language)


def _shown(sheet: Worksheet, record: PartRecord) -> ShownVerdict:
    has_places = record.name in sheet.solved.value_parts and positions(record)
    shape = sheet.target(record.name).shape if has_places else ()
    return at_once(record, list(sheet.solved.parts), shape[-1] if shape else None)


def _summary(record: PartRecord) -> Content:
    return {"outcome": record.outcome, "credit": record.credit, "mistake": record.mistake}


def _as_html(shown: ShownVerdict, credit: float, language: str) -> Content:
    html = Templates(__file__).render("result", language, verdict=shown, credit=credit)
    return {"tone": shown.tone, "html": html.strip()}


def _as_output(shown: ShownVerdict, language: str) -> Content:
    return {"markdown": shown.as_markdown(language), "plain": shown.as_text(language)}
