"""What grading asks of a worker process about a frozen pool."""

from collections.abc import Collection, Mapping
from functools import cache
from pathlib import Path

from nbexact._catalogue import DIALECT
from nbexact._exercise.loader import load_once
from nbexact._exercise.pool import read_frozen
from nbexact._exercise.variant import Worksheet
from nbexact._marking.accepted import mark_with_accepted
from nbexact._marking.terms import on_terms
from nbexact._marking.time_limit import time_bound
from nbexact._records import PartRecord
from nbexact._student.code import CODES


@cache
def _sheets(root: Path, frozen: Path, exercise: str, language: str) -> dict[str, Worksheet]:
    """The named variants, then the pool, by name or position."""
    pool = read_frozen(frozen)[exercise]
    solved = on_terms(load_once(root, exercise), pool.terms)
    solved.require_keys(pool.options)
    variants = dict(solved.variants) | {str(n): p for n, p in enumerate(pool.variants)}
    return {label: Worksheet(solved, parameters, language) for label, parameters in variants.items()}


def sheet_of(root: Path, frozen: Path, exercise: str, variant: int, language: str) -> Worksheet:
    return _sheets(root, frozen, exercise, language)[str(variant)]


def function_inputs(
    root: Path, frozen: Path, exercise: str, variant: int, language: str, seed: str
) -> dict[str, str | None]:
    sheet = _sheets(root, frozen, exercise, language)[str(variant)].for_submission(seed)
    with time_bound():
        return {name: sheet.calls(part) for name, part in sheet.solved.parts.items()}


def controls(
    root: Path, frozen: Path, exercise: str, variant: int, language: str, seed: str
) -> dict[str, str]:
    parts = sheet_of(root, frozen, exercise, variant, language).solved.value_parts
    return {name: part.kind.control for name, part in parts.items()}


def mark(
    root: Path,
    frozen: Path,
    exercise: str,
    variant: int,
    language: str,
    seed: str,
    answers: Mapping[str, str | None],
    accepted: Collection[str] = (),
) -> dict[str, PartRecord]:
    others = dict(_sheets(root, frozen, exercise, language))
    return mark_with_accepted(others.pop(str(variant)).for_submission(seed), answers, others, accepted)


def repairs(
    root: Path, frozen: Path, exercise: str, variant: int, language: str, seed: str, faulty: Collection[str]
) -> dict[str, str]:
    """For those of these parts that are functions: the cell that mends each, or "" if there is none."""
    solved, parameters = load_once(root, exercise), read_frozen(frozen)[exercise].variants[variant]
    code = CODES[DIALECT.get()]
    return {
        name: code.mended_function(name, part.solution(code, solved.module, parameters))
        for name, part in solved.function_parts.items()
        if name in faulty
    }
