"""What a release asks of a worker process: an audited pool, and the cells that carry it."""

import hashlib
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from nbexact._catalogue import DIALECT
from nbexact._errors import AuthorError
from nbexact._exercise.datasets import is_dataset
from nbexact._exercise.errors import suggestion
from nbexact._exercise.loader import Solved, load_once
from nbexact._exercise.parameters import Parameters, plain_parameters
from nbexact._exercise.pool import RECOVERED, SEAL, Pool
from nbexact._exercise.variant import Worksheet
from nbexact._marking.audit import audit_fixed, draw_pool
from nbexact._marking.guessing import remark_on_guessing
from nbexact._marking.terms import Terms, likely_terms, on_terms, terms_of
from nbexact._notebooks.release.cells import CellJson, exercise_cells, helper_entry
from nbexact._notebooks.release.proofreading import feedback_faults, proofread
from nbexact._notebooks.release.r_audit import audit_in_r
from nbexact._notebooks.release.request import Request
from nbexact._notebooks.release.sizing import Weight, cost, pool_size, weigh
from nbexact._student.code import CODES

#: For drawing and auditing one exercise's pool.
POOL_SECONDS = 600


@dataclass(frozen=True)
class Expansion:
    pool: Pool
    parts: tuple[str, ...]
    cells: list[CellJson]
    #: For `cells.opening_cells`.
    entry: dict[str, Any]
    remarks: tuple[str, ...]


def expand(
    root: Path,
    request: Request,
    frozen: Pool | None,
    size: int,
    seed: str,
    used: Collection[str],
    language: str,
    solve_for: str | None,
) -> Expansion:
    """A frozen pool is audited again, but never changed. `solve_for` is a student id."""
    solved, terms, fixed = _as_asked(root, request, frozen)
    if frozen:
        solved.require_keys(frozen.options)
        audit = audit_fixed(solved, frozen.variants)
    else:
        audit = draw_pool(solved, size, seed, used) if fixed is None else audit_fixed(solved, [fixed])
    implied = terms_of(solved, audit.variants)
    if frozen:  # Students may have the prompts, so no term is added. One that no longer holds is dropped.
        kept = {part: tuple(x for x in own if x in terms.get(part, ())) for part, own in implied.items()}
        implied = {part: own for part, own in kept.items() if own}
    if implied != terms:
        solved, terms = on_terms(load_once(root, request.exercise), implied), implied
        audit_fixed(solved, audit.variants)
    variants = audit.variants
    secret = frozen.secret if frozen else _new_secret(solved, seed)
    options = (frozen and frozen.options) or solved.options()
    hidden, fold_ids = (frozen.hidden, frozen.fold_ids) if frozen else (solved.hidden, len(variants) > 1)
    pool = Pool(request.origin, variants, options, hidden, secret, fold_ids, terms=terms)
    sample = variants[pool.position(solved.name, solve_for or "")]
    remarks = audit.remarks + proofread(solved, variants, language)
    seals = {"seals": [variant[SEAL] for variant in pool.published]} if pool.hidden else {}
    return Expansion(
        pool,
        tuple(solved.parts),
        exercise_cells(
            solved, request.points, language, sample, bool(solve_for), CODES[DIALECT.get()], variants
        ),
        helper_entry(solved, variants, language, request.points)
        | seals
        | {"fold_ids": fold_ids, "terms": terms},
        remarks,
    )


def weight(root: Path, request: Request, frozen: Pool | None, language: str) -> Weight:
    solved, _, fixed = _as_asked(root, request, frozen)
    return weigh(solved, frozen.variants if frozen else [] if fixed is None else [fixed], language)


def check(
    root: Path, name: str, wanted: int, language: str, r_kernel: str | None = None
) -> tuple[int, tuple[str, ...]]:
    """The number of variants audited, and the remarks. `r_kernel` is that of a notebook that sets it."""
    loaded = load_once(root, name)
    solved = on_terms(loaded, likely_terms(loaded))
    named = audit_fixed(solved, list(solved.variants.values()))
    own = weigh(solved, [], language)
    size = pool_size(own, [own], wanted)
    drawn = draw_pool(solved, size, name)
    variants = named.variants + drawn.variants
    remarks = named.remarks + drawn.remarks + proofread(solved, variants, language)
    remarks += feedback_faults(solved, variants, language)
    if r_kernel:
        remarks += audit_in_r(solved, variants, language, r_kernel)
    guessing = remark_on_guessing([Worksheet(solved, parameters, language) for parameters in drawn.variants])
    return len(variants), remarks + cost(own, size, wanted) + guessing


def _as_asked(root: Path, request: Request, frozen: Pool | None) -> tuple[Solved, Terms, Parameters | None]:
    """The exercise on its terms, those terms, and the numbers if the cell fixes them."""
    solved = load_once(root, request.exercise)
    fixed = _fixed(solved, request)
    if frozen:
        _require_same(solved, request, fixed, frozen)
        terms = frozen.terms
    else:
        terms = likely_terms(solved) if fixed is None else terms_of(solved, [fixed])
    return on_terms(solved, terms), terms, fixed


def _fixed(solved: Solved, request: Request) -> Parameters | None:
    if request.variant:
        if request.variant not in solved.variants:
            raise AuthorError(
                f"there is no variant {request.variant}. {suggestion(request.variant, solved.variants)}"
            )
        return solved.variants[request.variant]
    if request.values is None:
        return None
    try:
        return plain_parameters(request.values, solved.parameters, solved.datasets)
    except ValueError as error:
        raise AuthorError(f"in `values`, {error}") from error


def _require_same(solved: Solved, request: Request, fixed: Parameters | None, frozen: Pool) -> None:
    if set(frozen.variants[0]) != set(solved.parameters):
        change = f"its parameters were {', '.join(frozen.variants[0])}"
    elif set(frozen.hidden) != set(solved.hidden):
        change = f"its hidden parameters were: {', '.join(frozen.hidden) or 'none'}"
    elif (were := [name for name, value in frozen.variants[0].items() if is_dataset(value)]) != [
        name for name in frozen.variants[0] if name in solved.datasets
    ]:
        change = f"its data sets were: {', '.join(were) or 'none'}"
    elif frozen.origin not in (request.origin, RECOVERED) or (
        request.values is not None and (fixed,) != frozen.variants
    ):
        change = "the cell now asks for other numbers"
    else:
        return
    raise AuthorError(
        f"its numbers are frozen, and {change}. Undo the change or, if there is no handout or submission "
        "yet, delete the .variants.json file beside it."
    )


def _new_secret(solved: Solved, seed: str) -> str:
    """Only hidden parameters and functions need one. The seed of a release is random, and is kept nowhere."""
    if solved.hidden or solved.function_parts:
        return hashlib.sha256(f"secret {seed}".encode()).hexdigest()[:32]
    return ""
