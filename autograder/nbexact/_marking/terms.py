"""The terms that a part's references imply, so that its author need not state them.

- `whole`: no tolerance is stated and every reference is whole, so the answer must be exact.
- `solved`: every reference is solved for its unknown, so the answer must be too.
- `worked_out`: the question holds a formula that equals the answer, and repeating it earns nothing.

A prompt states its terms. They are frozen with the variants, so work is marked on those that it was set on.
"""

import random
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

from nbexact._errors import AuthorError
from nbexact._exercise.loader import Solved, ValuePart
from nbexact._exercise.parameters import Parameters
from nbexact._exercise.variant import Worksheet
from nbexact._kinds.formula.kind import Formula
from nbexact._kinds.formula.matrices.kind import MatrixFormula
from nbexact._marking.audit import draw_one
from nbexact._marking.repeating import WORKED_OUT, holds_its_answer
from nbexact._marking.time_limit import OutOfTime, time_bound

#: By part, for those that have any.
Terms = dict[str, tuple[str, ...]]
#: How many draws stand for an exercise that has no pool.
SAMPLE = 16


def on_terms(solved: Solved, terms: Mapping[str, Sequence[str]]) -> Solved:
    """The exercise as it is asked and marked. `solved` is as it was loaded."""
    changed = {
        name: replace(part, kind=part.kind.on_terms(terms[name]))  # type: ignore[arg-type]
        for name, part in solved.parts.items()
        if name in terms
    }
    return replace(solved, parts={**solved.parts, **changed}) if changed else solved


def terms_of(solved: Solved, variants: Sequence[Parameters]) -> Terms:
    """Variants on which the solution fails are passed over: the audit reports them."""
    sheets = []
    # A solution that is too slow would be so on each variant in turn.
    with suppress(OutOfTime):
        for sheet in (Worksheet(solved, each) for each in variants):
            sheets += [sheet] if _is_sound(sheet) else []
    terms = {}
    for name, part in solved.parts.items() if sheets else ():
        # Where conditions decide, a right answer need not be like the reference.
        if isinstance(part, ValuePart) and part.conditions:
            continue
        own = part.kind.default_terms([sheet.target(name) for sheet in sheets])
        is_formula = isinstance(part, ValuePart) and isinstance(part.kind, Formula | MatrixFormula)
        if is_formula and any(holds_its_answer(sheet, solved.value_parts[name]) for sheet in sheets[:SAMPLE]):
            own += (WORKED_OUT,)
        if own:
            terms[name] = own
    return terms


def likely_terms(solved: Solved) -> Terms:
    """Those of a few draws, which are the same at every run."""
    rng = random.Random(solved.name)
    count = SAMPLE if solved.parameters else 1
    return terms_of(solved, [draw_one(solved, rng) for _ in range(count)])


def _is_sound(sheet: Worksheet) -> bool:
    with suppress(AuthorError), time_bound():
        if all(sheet.call(rule) for rule in sheet.solved.assumptions):
            return all(sheet.target(name) for name in sheet.solved.parts)
    return False
