"""The parts whose options differ by variant, in their order or in their fields."""

from collections.abc import Mapping
from functools import lru_cache

from nbexact._exercise.fields import FIELD
from nbexact._exercise.loader import Solved
from nbexact._kinds.options import WithOptions


@lru_cache(maxsize=256)
def dealt_parts(solved: Solved) -> Mapping[str, WithOptions]:
    def differs(kind: WithOptions) -> bool:
        texts = (text for label in kind.labels().values() for text in label.values())
        return kind.shuffled or any(name in solved.fields for text in texts for name in FIELD.findall(text))

    kinds = {name: part.kind for name, part in solved.value_parts.items()}
    return {name: kind for name, kind in kinds.items() if isinstance(kind, WithOptions) and differs(kind)}
