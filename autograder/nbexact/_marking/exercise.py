"""Mark all the answers to an exercise, and record the verdicts."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from functools import lru_cache, partial

from nbexact._answers.capture import capture
from nbexact._answers.reading import load
from nbexact._answers.value import Value
from nbexact._catalogue import Text, say
from nbexact._exercise.dealing import dealt_parts
from nbexact._exercise.errors import explain
from nbexact._exercise.variant import Worksheet
from nbexact._kinds.doubt import typed_texts
from nbexact._kinds.kind import ValueKind
from nbexact._kinds.numeric import Numeric
from nbexact._kinds.plot.kind import Plot
from nbexact._kinds.printing import text_latex
from nbexact._kinds.verdict import AnswerDoubt, Cause, Outcome, Verdict
from nbexact._marking.copies import Fit, best_fit
from nbexact._marking.earning import earned
from nbexact._marking.part import Marked, as_chosen, mark_part, written
from nbexact._marking.slips import Slip, is_rounding, recognise, recognise_bug
from nbexact._marking.time_limit import OutOfTime, time_bound
from nbexact._records import PartRecord, for_review

#: A page shows this many characters of typed text that could not be read.
SHOWN = 200


def mark_exercise(
    sheet: Worksheet,
    answers: Mapping[str, str | None],
    others: Mapping[str, Worksheet] = {},
    taken_as_right: Collection[str] = (),
) -> dict[str, PartRecord]:
    """Never raises: whatever goes wrong in a part sends it to review."""
    solved = sheet.solved
    captured = {name: answers.get(name) or capture({}, name) for name in (*solved.parts, *answers)}
    marked: dict[str, Marked] = {}
    records = {}
    for name, part in solved.parts.items():
        try:
            with time_bound():
                marked[name] = mark_part(sheet, part, captured[name], marked, captured)
                records[name] = _record(as_chosen(sheet, marked), name, marked[name], captured[name])
                if name in taken_as_right and (value := marked[name].value):
                    marked[name] = Marked(Verdict(Outcome.CORRECT, 1.0), value, value, choice=True)
        except (Exception, OutOfTime, SystemExit) as error:
            marked[name] = Marked(Verdict(Outcome.REVIEW))
            records[name] = for_review(name, say("marking.failed", error=explain(error, solved.root)))

    try:
        with time_bound():
            if fit := best_fit(sheet, marked, others, captured):
                return records | _fitting(records, marked, fit)
            chosen = as_chosen(sheet, marked)
            for name, own in earned(chosen, marked, others.values()):
                records[name] = _record(chosen, name, own, captured[name])
                if own.outcome is Outcome.REVIEW:
                    records[name] = records[name].in_review(own.verdict.text, "unearned")
    except (Exception, OutOfTime) as error:
        reason = say("marking.not_ruled_out", error=explain(error, solved.root))
        records |= {n: records[n].in_review(reason, "not_ruled_out") for n in marked if marked[n].followed}
    return records


def _fitting(
    records: Mapping[str, PartRecord], marked: Mapping[str, Marked], fit: Fit
) -> dict[str, PartRecord]:
    """For review: the parts that are right only there, and those that follow-through would reward."""
    answered = [name for name, own in marked.items() if own.value]
    right = [name for name in answered if marked[name].outcome is Outcome.CORRECT]
    reason = say(
        "marking.fits" if fit.variant else "marking.fits_several",
        variant=fit.variant,
        there=len(fit.right),
        here=len(right),
        answered=len(answered),
    )
    return {
        name: replace(records[name].in_review(reason, "fits"), other_variant=fit.variant)
        for name in answered
        if name not in right and (name in fit.right or marked[name].followed)
    }


@lru_cache(maxsize=8192)
def _reference_latex(kind: ValueKind, target: Value) -> Text:
    return Text.each(partial(kind.reference_latex, target))


def _as_typed(captured: str) -> Text:
    """The text of an answer that is in doubt, as LaTeX, for the person who is to read it."""
    text = " ".join(", ".join(typed_texts(load(captured))).split())[:SHOWN]
    # `text_latex` drops the signs that are special to LaTeX, so their full-width forms stand for them.
    signs = {ord(sign): ord(sign) + 0xFEE0 for sign in "\\{}$^~<>"}
    return Text.untranslated(text_latex("".join(filter(str.isprintable, text)).translate(signs)))


def _slip(sheet: Worksheet, name: str, marked: Marked, captured: str) -> Slip | None:
    if marked.outcome not in (Outcome.WRONG, Outcome.PARTIAL, Outcome.MISTAKE):
        return None
    kind, target = sheet.solved.parts[name].kind, sheet.target(name)
    if not isinstance(kind, ValueKind):
        return None if marked.mistake else recognise_bug(kind.read(captured, target), target)
    if not marked.value:
        return None
    if name in dealt_parts(sheet.solved):
        # Like answers read differently on each variant, so they are known by the author's keys.
        keys = (" ".join(key for _, key in each.entries) or "∅" for each in (marked.value, target))
        return Slip("option", " ≠ ".join(keys))
    if any(is_rounding(kind, marked.value, right) for right in (target, *marked.implied)):
        return Slip("rounded")
    return recognise(kind, marked.value, target)


def _record(sheet: Worksheet, name: str, marked: Marked, captured: str) -> PartRecord:
    kind = sheet.kind(name) if name in sheet.solved.value_parts else None
    slip = _slip(sheet, name, marked, captured)
    doubt = marked.verdict.doubt or (
        AnswerDoubt(Cause.UNDECIDED) if marked.outcome is Outcome.REVIEW else None
    )
    answer = Text()
    if doubt and marked.value and isinstance(kind, Numeric) and load(captured)[0] == "text":
        # A person who is to choose between its readings must see the text, and not one of them.
        answer = _as_typed(captured)
    elif kind and marked.value and not marked.accepted:
        # What follows from an earlier slip is judged on its own question.
        against = marked.value if marked.follows else sheet.target(name)
        answer = Text.each(partial(kind.marked_latex, marked.value, against))
    elif kind and marked.value:
        answer = Text.each(partial(kind.latex, marked.value))
    elif kind and doubt:
        answer = _as_typed(captured)
    shows_plot = kind and isinstance(kind, Plot) and marked.outcome is not Outcome.CORRECT
    return PartRecord(
        name=name,
        outcome=(Outcome.REVIEW if doubt else marked.outcome).value,
        credit=float(marked.verdict.credit),
        message=marked.verdict.text,
        hint=marked.hint,
        mistake=marked.mistake,
        follows=marked.follows if marked.value or marked.followed else (),
        answer=answer,
        reference=_reference_latex(kind, sheet.target(name)) if kind else Text(),
        captured=captured if marked.value else None,
        reason=marked.verdict.text if doubt else Text(),
        cause=str(doubt) if doubt else None,
        slip=slip.key if slip else None,
        slip_text=slip.text if slip else Text(),
        reference_plot=written(kind, sheet.target(name)) if kind and shows_plot else None,
    )
