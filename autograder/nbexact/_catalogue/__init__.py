"""All that a student reads, in English and French. The key `a.b` is the table `b` of `a.toml`."""

import tomllib
from dataclasses import dataclass
from functools import cache
from pathlib import Path

LANGUAGES = ("en", "fr")


@dataclass(frozen=True)
class Text:
    """The same words in both languages."""

    en: str = ""
    fr: str = ""

    def __getitem__(self, language: str) -> str:
        return getattr(self, language) or self.en or self.fr

    def __bool__(self) -> bool:
        return bool(self.en or self.fr)

    def __add__(self, other: "Text") -> "Text":
        return Text(*(f"{self[language]} {other[language]}".strip() for language in LANGUAGES))


@cache
def section(name: str) -> dict[str, dict[str, str]]:
    return tomllib.loads(Path(__file__).with_name(f"{name}.toml").read_text(encoding="utf-8"))


def say(key: str, /, **fields: object) -> Text:
    """Fill in an entry's `{fields}`. A field that is itself a `Text` goes in in the same language."""
    name, entry = key.split(".")

    def fill(language: str) -> str:
        local = {k: v[language] if isinstance(v, Text) else v for k, v in fields.items()}
        return section(name)[entry][language].format(**local)

    return Text(*map(fill, LANGUAGES))
