"""What an LMS command has to tell the instructor."""

from collections.abc import Collection
from dataclasses import dataclass, field


@dataclass
class Notices:
    done: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    #: One for each student or file that could not be handled.
    problems: list[str] = field(default_factory=list)

    def warn_of(self, students: Collection[str], what: str, advice: str = "") -> None:
        if students:
            self.warnings.append(f"{what} ({len(students)}): {', '.join(students)}. {advice}".strip())
