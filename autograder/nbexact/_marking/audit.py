"""Audit variants before anyone gets them, and draw pools of those that pass."""

import random
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from nbexact._answers.capture import capture
from nbexact._errors import AuthorError
from nbexact._exercise.dealing import dealt_parts
from nbexact._exercise.errors import explain
from nbexact._exercise.loader import Solved, SolvedPart, ValuePart, load
from nbexact._exercise.parameters import Parameters, plain_parameters
from nbexact._exercise.pool import variant_key
from nbexact._exercise.variant import Worksheet
from nbexact._kinds.formula.matrices.undeclared import called_matrices
from nbexact._kinds.verdict import NotRead, Outcome
from nbexact._marking.function_audit import audit_function, require_same_cases
from nbexact._marking.part import Marked, earns_full_marks, mark_part, written
from nbexact._marking.time_limit import OutOfTime, time_bound

#: Drawing gives up after this many draws in a row that bring nothing new.
PATIENCE = 200
#: With fewer unused variants than this, so many classmates would share one that used ones are better.
FEWEST_NEW = 10
#: A choice is left uneven after this many draws in a row with the answer that it has enough of.
UNEVEN = 20
#: A part hardly varies when this share of a pool has the same answer. A fair choice of two stays below it.
COMMON = 0.75
#: To find that answer, so many are first tried on so many variants.
GUESSES, SAMPLE = 4, 12


@dataclass(frozen=True)
class Audit:
    variants: tuple[Parameters, ...]
    #: For the author; none of them stops a release.
    remarks: tuple[str, ...]


class _Choices:
    """Keeps any one answer to a choice to half of a pool, where the draws allow."""

    def __init__(self, solved: Solved, size: int) -> None:
        self._names = [name for name, part in solved.value_parts.items() if part.kind.options]
        self._half = (size + 1) // 2
        self._counts: Counter[tuple[str, Any]] = Counter()
        self._refused = dict.fromkeys(self._names, 0)

    def admit(self, sheet: Worksheet) -> bool:
        # In a shuffle, what could be guessed is the letter.
        even = (name for name in self._names if self._refused[name] < UNEVEN)
        answers = [(name, sheet.kind(name).as_captured(sheet.target(name))) for name in even]
        for name, answer in answers:
            self._refused[name] = self._refused[name] + 1 if self._counts[name, answer] >= self._half else 0
        if any(self._refused[name] for name, _ in answers):
            return False
        self._counts.update(answers)
        return True


def draw_pool(solved: Solved, size: int, seed: str, used: Collection[str] = ()) -> Audit:
    """`used` are the keys of variants that students have had. They come back only if others are too few."""
    rng = random.Random(seed)
    kept: list[tuple[Parameters, Worksheet]] = []
    spare: list[tuple[Parameters, Worksheet]] = []
    seen = set(used)
    failures: Counter[str] = Counter()
    passed: set[object] = set()
    choices = _Choices(solved, size)
    crashed, fruitless = False, 0
    while len(kept) < size and fruitless < PATIENCE:
        fruitless += 1
        parameters = draw_one(solved, rng)
        if (key := variant_key(parameters)) in seen:
            continue
        seen.add(key)
        sheet = Worksheet(solved, parameters)
        try:
            if clashes := _audit(sheet, passed):
                raise AuthorError(clashes[0])
        except AuthorError as error:
            if isinstance(error.__cause__, OutOfTime):
                raise
            failures[str(error)] += 1
            crashed |= _is_crash(error)
        else:
            if choices.admit(sheet):
                kept.append((parameters, sheet))
            else:
                spare.append((parameters, sheet))
            fruitless = 0
    kept += spare[: size - len(kept)]
    if used and len(kept) < min(size, FEWEST_NEW):
        again = draw_pool(solved, size, seed)
        remark = (
            "Numbers that this course has used come back, as draw() has too few others: widen its ranges."
        )
        return Audit(again.variants, (*again.remarks, remark)) if solved.parameters else again
    if not kept:
        raise AuthorError(failures.most_common(1)[0][0])
    _require_repeatable(solved, kept[-1][0])
    sheets = [sheet for _, sheet in kept]
    remarks = [*_variety(solved, sheets), *_tolerances(solved, sheets), *_without_shapes(solved)]
    if len(kept) < size and solved.parameters:
        which = "good variants that this course has not used" if used else "good variants"
        remarks.append(f"draw() gives only {len(kept)} {which}, not {size}: widen its ranges.")
    # A few draws that a reference turns down, or on which a mistake does not show, are routine.
    if crashed or failures.total() > len(kept):
        remarks.append(f"Redrawn: {failures.total()}, most often for {failures.most_common(1)[0][0]}")
    return Audit(tuple(parameters for parameters, _ in kept), tuple(remarks))


def audit_fixed(solved: Solved, variants: Sequence[Parameters]) -> Audit:
    """Numbers that cannot be redrawn. A mistake that gives the right answer on them is only remarked on."""
    passed: set[object] = set()
    clashes = [clash for parameters in variants for clash in _audit(Worksheet(solved, parameters), passed)]
    if variants:
        _require_repeatable(solved, variants[-1])
    return Audit(tuple(variants), (*dict.fromkeys(clashes), *_without_shapes(solved)))


def fault_of(solved: Solved, parameters: Parameters) -> str | None:
    """Why a pool would not take this draw."""
    try:
        return next(iter(_audit(Worksheet(solved, parameters), set())), None)
    except AuthorError as error:
        if isinstance(error.__cause__, OutOfTime):
            raise
        return str(error)


def draw_one(solved: Solved, rng: random.Random) -> Parameters:
    try:
        with time_bound():
            return plain_parameters(solved.draw.function(rng), solved.parameters, solved.datasets)
    except (Exception, OutOfTime) as error:
        raise AuthorError(explain(error, solved.root, solved.draw.where)) from error


def _require_repeatable(solved: Solved, parameters: Parameters) -> None:
    """Cases and references are worked out again in each process that grades, and must come out the same."""
    first, second = (Worksheet(each, parameters) for each in (solved, load(solved.root, solved.name)))
    require_same_cases(first, second)
    for name, part in solved.parts.items():
        if not _is_right(first, part, second.target(name)):
            raise AuthorError(
                f"{part.reference.where}: {name}() changes from one run to the next. Draw in draw(), with "
                "`rng`, and take the result as a parameter. A function that draws by itself needs a "
                "@condition."
            )


def _is_crash(error: BaseException) -> bool:
    while isinstance(error, AuthorError) and error.__cause__:
        error = error.__cause__
    return type(error) not in (AuthorError, ValueError)


def _require_assumptions(sheet: Worksheet) -> None:
    for rule in sheet.solved.assumptions:
        try:
            with time_bound():
                holds = bool(sheet.call(rule))
        except (Exception, OutOfTime) as error:
            # A number where the test expects a list, say.
            if not isinstance(error.__cause__, TypeError):
                raise AuthorError(explain(error, sheet.solved.root, rule.where)) from error
            holds = False
        if not holds:
            raise AuthorError(f"{rule.where}: {rule.hint['en']}")


def _audit(sheet: Worksheet, passed: set[object]) -> list[str]:
    """Raise if a right answer could lose marks; return the mistakes that could earn them.

    `passed` holds the results of the functions already audited, which most variants share.
    """
    _require_assumptions(sheet)
    earlier: dict[str, Marked] = {}
    clashes: list[str] = []
    try:
        with time_bound():
            for name, part in sheet.solved.parts.items():
                rules = (part.reference, *part.mistakes) if part.groups else ()
                results = tuple(sheet.values(part, rule) for rule in rules)
                if results and results in passed:
                    continue
                right = _right_answer(sheet, part, earlier)
                clashes += _accepted_mistakes(sheet, part, earlier)
                earlier[name] = right
                if not clashes:
                    passed.add(results)
    except (Exception, OutOfTime) as error:
        raise AuthorError(explain(error, sheet.solved.root, part.reference.where)) from error
    return clashes


def _right_answer(sheet: Worksheet, part: SolvedPart, earlier: dict[str, Marked]) -> Marked:
    name, kind = part.name, part.kind
    target = sheet.target(name)
    if name in sheet.solved.function_parts:
        audit_function(sheet, sheet.solved.function_parts[name])
    right = mark_part(
        sheet, part, written(sheet.kind(name) if name in dealt_parts(sheet.solved) else kind, target), earlier
    )
    where = f"{part.reference.where}: {name}()"
    if right.outcome is not Outcome.CORRECT or not kind.compare(target, target):
        why = f"{right.verdict.message} {right.hint['en']}"
        raise AuthorError(f"{where} does not earn full marks itself. {why}".strip())
    if mark_part(sheet, part, capture({}, name), earlier).verdict.credit:
        raise AuthorError(f"{where} gives marks to a blank.")
    if not isinstance(part, ValuePart):
        return right
    if not part.kind.in_domain(target):
        raise AuthorError(f"{where} is outside the part's between=: widen it, or correct the reference.")
    for rule in part.conditions:
        if not all(sheet.call(rule, {name: value}) for value in dict.fromkeys([target, right.value])):
            raise AuthorError(
                f"{rule.where}: the reference, exact or rounded, fails {rule.name}(): allow for it."
            )
    for rule in part.routes:
        if not all(_is_right(sheet, part, value) for value in sheet.values(part, rule)):
            raise AuthorError(f"{rule.where}: {rule.name}() disagrees with {name}(): correct one of them.")
    return right


def _is_right(sheet: Worksheet, part: SolvedPart, value: Any) -> bool:
    if part.kind.compare(value, sheet.target(part.name)):
        return True
    conditions = part.conditions if isinstance(part, ValuePart) else ()
    return bool(conditions) and all(sheet.call(rule, {part.name: value}) for rule in conditions)


def _accepted_mistakes(sheet: Worksheet, part: SolvedPart, earlier: dict[str, Marked]) -> Iterator[str]:
    kind, target = part.kind, sheet.target(part.name)

    def accepted(wrong: Any) -> bool:
        try:
            rounded = kind.read(written(kind, wrong), target)
        except NotRead:
            return False
        return bool(kind.compare(wrong, target)) or earns_full_marks(sheet, part, rounded, earlier)

    for rule in part.mistakes:
        if any(map(accepted, sheet.values(part, rule))):
            yield (
                f"{rule.where}: the mistake {rule.name} earns full marks for {part.name}. "
                "Return None where it makes no difference, or tighten the tolerance."
            )


def _variety(solved: Solved, sheets: list[Worksheet]) -> Iterator[str]:
    """Answers that look different may be one: multiples, bases of a space, numbers within a tolerance."""
    for name, part in solved.value_parts.items():
        is_shuffled = name in dealt_parts(solved) and dealt_parts(solved)[name].shuffled
        if len(sheets) < 2 or not part.part.points or is_shuffled:
            continue
        targets = [sheet.target(name) for sheet in sheets]
        guesses = [target for target, _ in Counter(targets).most_common(GUESSES)]
        guess = max(guesses, key=lambda each: _hits(part, each, targets[:SAMPLE]))
        likely = _hits(part, guess, targets[:SAMPLE]) > len(targets[:SAMPLE]) / 2
        if likely and (count := _hits(part, guess, targets)) > COMMON * len(sheets):
            yield f"{name} hardly varies: {count} of {len(sheets)} variants have the same answer."


def _hits(part: ValuePart, guess: Any, targets: Sequence[Any]) -> int:
    return sum(guess.shape == target.shape and part.kind.accepts(guess, target) for target in targets)


def _tolerances(solved: Solved, sheets: list[Worksheet]) -> Iterator[str]:
    for name, part in solved.value_parts.items():
        # Where conditions decide, an answer need not be near the reference.
        if not part.conditions and (advice := part.kind.advice([sheet.target(name) for sheet in sheets])):
            yield f"{name} {advice}"


def _without_shapes(solved: Solved) -> Iterator[str]:
    for name, part in solved.value_parts.items():
        reader = part.kind.reader(None)
        numbers = set(getattr(reader, "names", None) or ()) - set(getattr(reader, "shapes", None) or ())
        question = " ".join([*solved.statement.values(), *part.part.prompt.values()])
        if letters := called_matrices(sorted(numbers), question):
            yield f"{name} takes {', '.join(letters)} for numbers, which commute: give sizes in shapes=."
