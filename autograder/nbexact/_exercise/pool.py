"""The frozen variants of a notebook: a file beside its source, which holds no answer."""

import hashlib
import hmac
import json
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property
from pathlib import Path

from nbexact._errors import CourseError
from nbexact._exercise.parameters import Parameters
from nbexact._storage import restore, store
from nbexact._student.identity import FOLDED, id_key, pick_variant

SUFFIX = ".variants.json"
_VERSION = 3
#: The origin of a lone variant that was read back from a notebook, which does not say how it was chosen.
RECOVERED = "recovered"
#: The demo, the tests and the benchmark set this environment variable, to draw the same numbers each time.
FIXED_SEED = "_NBEXACT_SEED"
#: In a published variant, the digest that stands for its hidden parameters. No parameter can have this name.
SEAL = "_seal"


@dataclass(frozen=True)
class Pool:
    #: "drawn", "values", "variant: <name>", or `RECOVERED`.
    origin: str
    variants: tuple[Parameters, ...]
    #: For each `Choice`, the labels that students were shown, by key.
    options: dict[str, dict[str, str]] = field(default_factory=dict)
    #: The parameters that students do not get, and the key of the seals and of each submission's own cases.
    hidden: tuple[str, ...] = ()
    secret: str = ""
    #: Whether the letter case and the spaces of an id are ignored.
    fold_ids: bool = False
    #: The id of the course that drew it, and the day, by which a copy in a later course is known.
    drawn_for: str = ""
    drawn_on: date | None = None
    #: By part, what its prompt asked for by default: see `_marking.terms`. An older release asked nothing.
    terms: dict[str, tuple[str, ...]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if not self.variants:
            raise ValueError("a pool has no variant")

    @classmethod
    def recovered(cls, published: Sequence[Parameters]) -> "Pool":
        """As far as a released notebook tells."""
        variants = tuple({k: v for k, v in variant.items() if k != FOLDED} for variant in published)
        return cls("drawn" if len(variants) > 1 else RECOVERED, variants, fold_ids=FOLDED in published[0])

    def position(self, exercise: str, student: str) -> int:
        """Which variant is this student's."""
        return pick_variant(exercise, id_key(student, self.fold_ids), len(self.variants))

    def given(self, index: int) -> Parameters:
        """What a student gets of a variant."""
        return {name: value for name, value in self.variants[index].items() if name not in self.hidden}

    def case_seed(self, student: str, work: Sequence[str]) -> str:
        """Draws a submission's own cases. `work` is the text of its cells.

        A pool may have no secret. A table of these cases then still cannot be written into the notebook,
        because writing it changes them.
        """
        return hmac.new(self.secret.encode(), json.dumps([student, *work]).encode(), "sha256").hexdigest()

    @cached_property
    def published(self) -> tuple[Parameters, ...]:
        """The variants as a released notebook holds them. Pools that agree here agree in every number.

        A seal has a key, or trying each value would open it; and a position, or equal values would show.
        """

        def seal(index: int) -> str:
            sealed = json.dumps([index, {name: self.variants[index].get(name) for name in self.hidden}])
            return hmac.new(self.secret.encode(), sealed.encode(), "sha256").hexdigest()[:16]

        sealed = (self.given(index) | {SEAL: seal(index)} for index in range(len(self.variants)))
        rule = {FOLDED: True} if self.fold_ids else {}
        return tuple(variant | rule for variant in (sealed if self.hidden else self.variants))

    @property
    def whole(self) -> bool:
        """False if it was read back from a notebook, which lacks its hidden parameters."""
        return SEAL not in self.variants[0]


@dataclass(frozen=True)
class _File:
    exercises: dict[str, Pool]


def read_frozen(
    path: Path, remedy: str = "Run `nbexact release`, which says how to restore it."
) -> dict[str, Pool]:
    return restore(path, _File, remedy, newest=_VERSION).exercises if path.exists() else {}


def read_draws(folder: Path) -> dict[Path, dict[str, Pool]]:
    """All the frozen files of a folder that can be read."""
    draws = {}
    for path in sorted(folder.glob(f"*{SUFFIX}")):
        with suppress(CourseError):
            draws[path] = read_frozen(path)
    return draws


def draw_name(numbers: Mapping[str, Sequence[Parameters]]) -> str:
    """A file name that depends on the published variants alone, so that a released notebook leads to it."""
    return hashlib.sha256(json.dumps(numbers, sort_keys=True).encode()).hexdigest()[:8] + SUFFIX


def write_frozen(path: Path, pools: dict[str, Pool]) -> None:
    store(path, _File(pools), version=_VERSION)


def variant_key(parameters: Parameters) -> str:
    """The same for the same numbers, and short even for a data set.

    It gives the order of shuffled options, so the marks of released work depend on it.
    """
    return hashlib.sha256(json.dumps(parameters, sort_keys=True).encode()).hexdigest()[:32]
