"""A written answer's score and comment, from a rubric and the items that were ticked."""

from dataclasses import dataclass
from math import fsum

from nbexact._catalogue import localised, say


@dataclass(frozen=True)
class Item:
    id: str
    text: str
    points: float


@dataclass(frozen=True)
class Rubric:
    items: tuple[Item, ...] = ()
    #: The items' points are added to full marks, not to zero.
    from_full: bool = False

    def start(self, maximum: float) -> float:
        return maximum if self.from_full else 0.0

    def score(self, ticked: tuple[str, ...], other_points: float, maximum: float) -> float:
        earned = [item.points for item in self.items if item.id in ticked]
        total = fsum([self.start(maximum), other_points, *earned])
        return min(maximum, max(0.0, round(total, 6)))

    def explanation(self, ticked: tuple[str, ...], lost_points: bool, language: str) -> str:
        """What the student reads of the items, as Markdown."""
        earned = [item for item in self.items if item.id in ticked]
        missed = [item for item in self.items if item.id not in ticked and item.points > 0]
        paragraphs = [_listed(earned, "+", language)]
        # What was done well does not say where the other points went.
        if earned and missed and lost_points and not self.from_full:
            paragraphs += [say("desk.not_earned")[language], _listed(missed, "", language)]
        return "\n\n".join(paragraphs)


def _listed(items: list[Item], sign: str, language: str) -> str:
    return "\n".join(f"- {item.text} ({localised(f'{item.points:{sign}g}', language)})" for item in items)
