"""The numbers of practice: audited, never anyone's graded ones, and known outside only by a ticket.

A ticket is a random name with a signature. The numbers are drawn again from the name and the secret at each
request, so the server keeps nothing about a student, and nobody else can work out a hidden parameter.
"""

import glob
import hmac
import json
import random
import secrets
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from nbexact._errors import AuthorError
from nbexact._exercise.loader import Rule, Solved, SolvedPart, load_once
from nbexact._exercise.parameters import Parameters
from nbexact._exercise.pool import read_frozen
from nbexact._exercise.variant import Worksheet
from nbexact._marking.audit import PATIENCE, draw_one, fault_of
from nbexact._marking.terms import likely_terms, on_terms
from nbexact._web.practice.homework import Homework, likeness
from nbexact._web.practice.offer import Offer
from nbexact._web.refusal import Refused

#: An exercise has no numbers to spare once this many draws have all been graded ones, or failed the audit.
TRIES = 3000
#: Marking holds answers against this many other variants, to tell work from guesses.
OTHERS = 60
#: New numbers are the best of this many, where open homework has some of their inputs.
CHOICES = 20
#: Each frozen file, with what changes when it does.
_Files = tuple[tuple[str, int, int], ...]


class Numbers:
    """One exercise's, in a worker process."""

    def __init__(self, offer: Offer, name: str) -> None:
        self._offer = offer
        loaded = load_once(offer.root, name)
        self.solved = _with_other_cases(on_terms(loaded, likely_terms(loaded)))
        taken = {name for part in self.solved.parts.values() for r in _rules(part) for name in r.arguments}
        #: Two variants that differ only in what the statement shows have the same answers.
        self._deciding = tuple(name for name in self.solved.parameters if name in taken)
        self._sample = cache(self._draw_sample)
        self._files: _Files | None = None
        #: By the parameters that they have: an exercise may have gained one since it was released.
        self._graded: dict[tuple[str, ...], set[str]] = {}
        self._exhausted = self.released = False
        self._open: _Files = ()
        self._homework = Homework(self.solved, [], [])

    def refresh(self) -> None:
        """Take in what has been released by now. A frozen file that cannot be read is a `CourseError`."""
        files = frozen_files(self._offer)
        if files == self._files:
            return
        pools = [found[self.solved.name] for file in files if self.solved.name in (found := _read(*file))]
        graded: dict[tuple[str, ...], set[str]] = {}
        for variant in [*self.solved.variants.values(), *(v for pool in pools for v in pool.variants)]:
            if names := tuple(name for name in self._deciding if name in variant):
                graded.setdefault(names, set()).add(likeness(variant, names))
        self._graded, self._exhausted, self.released, self._files = graded, False, bool(pools), files

    def follow(self, closed: frozenset[str]) -> None:
        """Take in which homework is open: all but that whose frozen files are in the `closed` folders."""
        files = tuple(file for file in self._files or () if str(Path(file[0]).parent) not in closed)
        if files != self._open:
            pools = (_read(*file).get(self.solved.name) for file in files)
            variants = [variant for pool in pools if pool for variant in pool.variants]
            self._homework = Homework(self.solved, variants, self.unvarying() if variants else [])
            self._open = files

    def withheld(self, parameters: Parameters) -> set[str]:
        return self._homework.withheld(parameters)

    def new(self, after: str = "") -> tuple[str, Parameters]:
        """A ticket and its numbers. If there is a choice, they are not those of the ticket `after`."""
        last, again = after and self._drawn(after.partition(".")[0]), None
        faults: dict[str, str] = {}
        candidates = [] if self._exhausted else self._candidates()
        for name, parameters in candidates:
            if (text := json.dumps(parameters)) in faults:
                continue
            if again and parameters == last:
                continue
            if fault := fault_of(self.solved, parameters):
                faults[text] = fault
                if len(faults) == PATIENCE:
                    raise AuthorError(fault)
            elif parameters == last and parameters:
                again = self._ticket(name, parameters), parameters
            else:
                return self._ticket(name, parameters), parameters
        if again:
            return again
        if faults and not self.released:
            raise AuthorError(next(iter(faults.values())))
        self._exhausted = True
        raise Refused("exhausted")

    def of(self, ticket: str) -> Parameters:
        """A ticket lapses when its numbers are released, and when the exercise draws others."""
        name = ticket.partition(".")[0]
        parameters = self._drawn(name)
        signed = hmac.compare_digest(ticket.encode(), self._ticket(name, parameters).encode())
        if not signed or self._is_graded(parameters):
            raise Refused("withdrawn")
        return parameters

    def will_do(self, ticket: str, after: str) -> bool:
        """Whether a ticket that was drawn earlier is still good, and for other numbers than `after` is."""
        try:
            parameters = self.of(ticket)
        except Refused:
            return False
        return not after or parameters != self._drawn(after.partition(".")[0])

    def others(self, own: Parameters, language: str) -> dict[str, Worksheet]:
        """In place of the frozen pool, against which a verdict would say whether homework is right."""
        return {
            str(place): sheet
            for place, (parameters, sheet) in enumerate(self._sample(language))
            if parameters != own and not self._is_graded(parameters)
        }

    def unvarying(self) -> list[str]:
        """The parts whose answer is the same whatever the numbers."""

        def answers(name: str) -> set[object]:
            found = set()
            for _, sheet in self._sample("en"):
                try:
                    found.add(sheet.target(name))
                except AuthorError:
                    continue
                if len(found) > 1:
                    break
            return found

        values = self.solved.value_parts
        return [name for name in self.solved.parts if name not in values or len(answers(name)) == 1]

    def warm_up(self, language: str) -> None:
        """Work out the other variants' answers now, or the first wrong answers would wait for them."""
        for _, sheet in self._sample(language):
            for name in self.solved.value_parts:
                with suppress(AuthorError):
                    sheet.target(name)

    def _candidates(self) -> Iterator[tuple[str, Parameters]]:
        """Names and their numbers. Of each batch, those that leave most parts to practise come first."""
        waiting = []
        for _ in range(TRIES):
            parameters = self._drawn(name := secrets.token_hex(8))
            if self._is_graded(parameters):
                continue
            if not self._homework.is_avoidable(withheld := self.withheld(parameters)):
                yield name, parameters
                continue
            waiting.append((len(withheld), name, parameters))
            if len(waiting) == CHOICES:
                yield from (each[1:] for each in sorted(waiting))
                waiting = []
        yield from (each[1:] for each in sorted(waiting))

    def _draw_sample(self, language: str) -> list[tuple[Parameters, Worksheet]]:
        drawn = {json.dumps(each): each for each in (self._drawn(f"other {n}") for n in range(OTHERS))}
        return [(parameters, Worksheet(self.solved, parameters, language)) for parameters in drawn.values()]

    def _is_graded(self, parameters: Parameters) -> bool:
        # With answers that take no numbers, there are none to avoid. Open homework withholds all the parts.
        if not self._deciding:
            return False
        return any(likeness(parameters, names) in graded for names, graded in self._graded.items())

    def _drawn(self, name: str) -> Parameters:
        return draw_one(self.solved, random.Random(self._signature("seed", name)))

    def _ticket(self, name: str, parameters: Parameters) -> str:
        return f"{name}.{self._signature('ticket', name, parameters)[:24]}"

    def _signature(self, *content: object) -> str:
        message = json.dumps([self.solved.name, *content]).encode()
        return hmac.new(self._offer.secret.encode(), message, "sha256").hexdigest()


_numbers = cache(Numbers)


def numbers_of(offer: Offer, name: str) -> Numbers:
    numbers = _numbers(offer, name)
    numbers.refresh()
    return numbers


def frozen_files(offer: Offer) -> _Files:
    paths = sorted(path for pattern in offer.frozen for path in glob.glob(pattern))  # noqa: PTH207
    return tuple((path, (status := Path(path).stat()).st_ctime_ns, status.st_size) for path in paths)


@lru_cache(maxsize=64)
def _read(path: str, *_changes: int) -> dict[str, Any]:
    return read_frozen(Path(path), "Practice cannot tell which numbers are graded until it is restored.")


def _rules(part: SolvedPart) -> tuple[Rule, ...]:
    return (part.reference, *part.groups, *part.conditions)


def _with_other_cases(solved: Solved) -> Solved:
    """Students are sent the inputs on which their function is tried, so those must not be the graded ones."""

    def reseeded(function: Callable[..., Any]) -> Callable[..., Any]:
        return lambda rng, **parameters: function(random.Random(f"practice {rng.random()}"), **parameters)

    def changed(part: SolvedPart) -> SolvedPart:
        return replace(part, groups=tuple(replace(g, function=reseeded(g.function)) for g in part.groups))

    return replace(solved, parts={name: changed(part) for name, part in solved.parts.items()})
