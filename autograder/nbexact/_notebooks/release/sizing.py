"""How many variants fit in a notebook, which carries every student's data sets and figures."""

import json
import zlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from nbexact._errors import AuthorError
from nbexact._exercise.loader import Solved
from nbexact._exercise.parameters import Parameters
from nbexact._marking.audit import draw_pool
from nbexact._notebooks.release.cells import helper_entry
from nbexact._notebooks.release.proofreading import proofread

MAX_BYTES = 2_000_000
#: The rest is for the set-up code, the lighter exercises, and the student's own work.
ROOM = 1_750_000
#: Data that packs tighter than this is counted by what it unpacks to, which is what takes time.
MAX_RATIO = 8
SAMPLE = 6


@dataclass(frozen=True)
class Weight:
    #: The bytes of each variant that is still to be drawn, and of all those that are settled.
    each: int = 0
    settled: int = 0


def weigh(solved: Solved, settled: Sequence[Parameters], language: str) -> Weight:
    """Nothing, without a figure or a data set that students get: such a pool is never cut."""
    if not (solved.plots or set(solved.datasets) - set(solved.hidden)):
        return Weight()
    sample = settled[:SAMPLE] or draw_pool(solved, SAMPLE, solved.name).variants
    proofread(solved, sample, language)
    text = json.dumps(helper_entry(solved, sample, language)).encode()
    # A packed cell is in base 64.
    each = max(len(zlib.compress(text)) * 4 // 3, len(text) // MAX_RATIO) // len(sample) + 1
    if each > ROOM:
        raise AuthorError(
            f"one variant takes {each / 1e6:.1f} MB, and a notebook is kept under {MAX_BYTES / 1e6:g} MB: "
            "draw fewer rows, or round them."
        )
    return Weight(settled=each * len(settled)) if settled else Weight(each=each)


def pool_size(own: Weight, together: Iterable[Weight], wanted: int, other_bytes: int = 0) -> int:
    """The heavy exercises of a notebook all get the same number of variants."""
    if not own.each:
        return wanted
    weights = list(together)
    room = ROOM - other_bytes - sum(weight.settled for weight in weights)
    if (fitting := room // sum(weight.each for weight in weights)) < min(2, wanted):
        raise AuthorError(
            f"there is no room for two variants in {MAX_BYTES / 1e6:g} MB, at {own.each / 1e3:.0f} kB each. "
            "Make the data smaller, or move the exercise to a notebook of its own."
        )
    return min(wanted, fitting)


def cost(own: Weight, size: int, wanted: int) -> tuple[str, ...]:
    remark = (
        f"{size} variants rather than {wanted}, to keep the notebook under {MAX_BYTES / 1e6:g} MB: each "
        f"takes {own.each / 1e3:.0f} kB. Fewer decimals, fewer rows or a plainer figure leave room for more."
    )
    return (remark,) if size < wanted else ()
