"""Audit what students will read: each variant's statement, prompts and figures, and its feedback."""

import re
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import partial

from nbexact._catalogue import LANGUAGES
from nbexact._errors import AuthorError
from nbexact._exercise.datasets import is_dataset
from nbexact._exercise.dealing import dealt_parts
from nbexact._exercise.errors import explain
from nbexact._exercise.fields import FIELD, misread
from nbexact._exercise.loader import Solved
from nbexact._exercise.parameters import Parameters
from nbexact._exercise.variant import Worksheet
from nbexact._exercise.worked import worked
from nbexact._kinds.options import WithOptions
from nbexact._marking.time_limit import OutOfTime, time_bound
from nbexact._pages.statements import Passage, Wording, text_of

#: With fewer different values than this, a hidden number may be in every text by chance.
TELLING = 3
#: Worked solutions and their figures are tried on this many variants.
SAMPLE = 10

#: All that one student gets, by where.
Reading = dict[str, Passage]


def proofread(solved: Solved, variants: Sequence[Parameters], language: str) -> tuple[str, ...]:
    """Raises if a text or a figure fails on a variant, and returns remarks."""
    texts = dict.fromkeys(text_of(solved, part, each) for part in (None, *solved.parts) for each in LANGUAGES)
    texts |= dict.fromkeys(_labels(kind, each) for kind in dealt_parts(solved).values() for each in LANGUAGES)
    remarks, seen = list(_unfilled(solved, "\n".join(texts))), []
    for parameters in variants if solved.fields or solved.plots or solved.hidden else ():
        wording = Wording(solved, parameters, language)
        try:
            with time_bound():
                seen.append(_read(solved, parameters, wording, language))
                for text in texts:
                    wording.fill(text)
                    if name := misread(text, solved.fields, wording.value):
                        remarks.append(
                            f"{{{{{name}}}}} gives the likes of `+ -3` or `1x` on some variants: show the "
                            "whole formula as one field, from a function that returns it in sympy."
                        )
        except (AuthorError, OutOfTime) as error:
            numbers = ", ".join(f"{k} = {v}" for k, v in parameters.items() if not is_dataset(v))[:200]
            raise AuthorError(
                f"{explain(error, solved.root, solved.draw.where)}\nThe question cannot be shown"
                f"{f' for {numbers}' if numbers else ''}. Correct it, or refuse such numbers with assume()."
            ) from error
    if solved.hidden:
        _require_answerable(solved, variants, seen)
        remarks += _exposed(solved, variants, seen)
    return tuple(dict.fromkeys(remarks))


def feedback_faults(solved: Solved, variants: Sequence[Parameters], language: str) -> tuple[str, ...]:
    """Remarks, as a fault in a worked solution or in its figure costs nobody a mark."""
    sheets = [Worksheet(solved, parameters) for parameters in variants[:SAMPLE]]
    faults = [
        _first_fault(solved, [("The worked solution fails", partial(worked, s, language)) for s in sheets])
    ]
    if solved.figure:
        cases = [("on the right answers", sheet, list[str]()) for sheet in sheets]
        cases += [("when every answer is None", sheets[0], list(solved.parts))]
        cases += [(f"when {name} is None", sheets[0], [name]) for name in solved.value_parts]
        trials = [
            (f"The figure fails {when}", partial(_draw, s, language, blank)) for when, s, blank in cases
        ]
        faults.append(_first_fault(solved, trials))
    return tuple(filter(None, faults))


def _first_fault(solved: Solved, trials: Sequence[tuple[str, Callable[[], object]]]) -> str:
    for what, trial in trials:
        try:
            with time_bound():
                trial()
        except (AuthorError, OutOfTime) as error:
            return f"{what}: {explain(error, solved.root)}"
    return ""


def _draw(sheet: Worksheet, language: str, blank: Collection[str]) -> None:
    from matplotlib.figure import Figure  # Late, as matplotlib is slow to import.

    solved = sheet.solved
    assert solved.figure
    absent = dict.fromkeys(name for name in solved.parts if name in blank or name not in solved.value_parts)
    sheet.call(solved.figure, absent | {"ax": Figure().add_subplot(), "language": language})


def _unfilled(solved: Solved, text: str) -> Iterator[str]:
    used = set(FIELD.findall("\n".join([text, *(alt for p in solved.plots for alt in p.rule.hint.values())])))
    # After a command, a brace or a power, double braces are likely to be LaTeX's own.
    for name in re.findall(rf"(?<![\w}}^]){FIELD.pattern}", text):
        if name not in solved.fields and (solved.fields or name in solved.parameters):
            yield f"{{{{{name}}}}} is left as it is written: name it in exercise.show() to fill it in."
    for name in sorted(solved.fields.keys() - used):
        yield f"exercise.show() names {name}, but no text has {{{{{name}}}}}. An f-string halves the braces."


def _labels(kind: WithOptions, language: str) -> str:
    return "\n\n".join(label[language] for label in kind.labels().values())


def _figures(value: object) -> set[float]:
    """The sizes of the numbers that it is written with."""
    return set(map(float, re.findall(r"\d+(?:\.\d+)?", str(value).replace("{,}", "."))))


def _read(solved: Solved, parameters: Parameters, wording: Wording, language: str) -> Reading:
    passages = {
        f"the parameter {k}": Passage(repr(v)) for k, v in parameters.items() if k not in solved.hidden
    }
    passages |= {f"the prompt of {part}": wording.prompt(part, "", []) for part in solved.parts}
    for part, kind in dealt_parts(solved).items():
        passages[f"the options of {part}"] = Passage(wording.fill(_labels(kind, language)))
    return passages | {"the statement": wording.statement()}


def _require_answerable(solved: Solved, variants: Sequence[Parameters], seen: list[Reading]) -> None:
    """Two students who read just the same must not be marked on different answers."""
    alike: dict[str, Parameters] = {}
    for parameters, reading in zip(variants, seen, strict=True):
        if (other := alike.setdefault(repr(reading), parameters)) is parameters:
            continue
        sheets = Worksheet(solved, parameters), Worksheet(solved, other)
        for name, part in solved.parts.items():
            if not part.conditions and not part.kind.compare(*(sheet.target(name) for sheet in sheets)):
                unseen = ", ".join(key for key in solved.hidden if parameters[key] != other[key])
                raise AuthorError(
                    f"{part.reference.where}: {name} cannot be answered from what students get: two variants "
                    f"read the same, but differ in {unseen} and in their answers. Show more, in a field or a "
                    "figure, or hide less."
                )


def _exposed(solved: Solved, variants: Sequence[Parameters], seen: list[Reading]) -> Iterator[str]:
    numbers = [{place: _figures((p.markdown, p.captions)) for place, p in each.items()} for each in seen]
    for name in solved.hidden:
        own = [frozenset(_figures(parameters[name])) for parameters in variants]
        if len(set(own)) < TELLING:
            continue
        for place in seen[0]:
            there = [each[place] for each in numbers]
            # A table of small whole numbers holds everybody's value, and tells nothing.
            if all(map(frozenset.issubset, own, there)) and not all(map(there[0].issuperset, own)):
                yield f"{name} is hidden, but every variant shows it in {place}."
                break
