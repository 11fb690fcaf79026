"""Count what the fairness benchmark finds, and print it as Markdown."""

from collections import Counter, defaultdict
from collections.abc import Iterable

#: By key, how many cases there were; by "<key>: good", how many of them went well. "blind" counts points.
Tally = defaultdict[str, float]


def count(tally: Tally, key: str, good: bool, about: str = "") -> None:
    """Count a case under its key, and under "<key> <about>" too."""
    for each in {key, f"{key} {about}".strip()}:
        tally[each] += 1
        tally[f"{each}: good"] += good


def added(tallies: Iterable[Tally]) -> Tally:
    total = Counter[str]()
    for tally in tallies:
        total.update(tally)
    return defaultdict(float, total)


def share(tally: Tally, key: str) -> float:
    return tally[f"{key}: good"] / (tally[key] or 1)


def percent(tally: Tally, key: str) -> str:
    return f"{share(tally, key):.1%} of {tally[key]:,g}" if tally[key] else ""


def failures(tally: Tally, key: str) -> str:
    return f"{tally[key] - tally[f'{key}: good']:,g} of {tally[key]:,g}" if tally[key] else ""


def table(*rows: Iterable[str]) -> None:
    header, *lines = (list(row) for row in rows)
    print(*(f"| {' | '.join(row)} |" for row in (header, ["---"] * len(header), *lines)), "", sep="\n")
