"""Fill in the templates of any page, with the filters and macros that all pages share."""

import base64
import hashlib
import math
from datetime import UTC, datetime, tzinfo
from functools import cache, lru_cache, partial
from pathlib import Path

import jinja2
from markupsafe import Markup

from nbexact._catalogue import Text, is_singular, localised, say, section
from nbexact._pages import markup

SHARED = Path(__file__).with_name("templates")
_FONT_PLACE = "<!--font-->"


class Templates:
    """The `templates` folder beside each module, then the shared one. Each template can use `names`."""

    def __init__(self, module_file: str, *others: str, **names: object) -> None:
        self.folder = Path(module_file).with_name("templates")
        self._folders = (self.folder, *(Path(each).with_name("templates") for each in others))
        self._names = names

    def render(self, template: str, language: str, **values: object) -> str:
        found = _environment(self._folders, language).get_template(f"{template}.html")
        page = found.render(self._names | values)
        return page.replace(_FONT_PLACE, str(font()) if "<math" in page else "", 1)


def script_source(script: str) -> Markup:
    """The source by which a content security policy allows this inline script."""
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    return Markup(f"'sha256-{digest}'")


def moment(when: datetime, zone: tzinfo, language: str) -> str:
    local = when.replace(tzinfo=when.tzinfo or UTC).astimezone(zone)
    return local.strftime(say("feedback.moment")[language])


def _number(value: float, language: str, places: int, style: str) -> str:
    text = format(round(value, places) + 0.0, style)
    return localised(text.replace("-", "−"), language)


def _points(value: float, language: str) -> str:
    shown = f"{round(value, 2):g}"
    entry = "notebook.point" if is_singular(shown, language) else "notebook.points"
    return say(entry, points=localised(shown, language))[language]


def duration(seconds: float, language: str) -> str:
    minutes = math.ceil(seconds / 60)
    units = {say("feedback.days")[language]: minutes // 1440, "h": minutes // 60 % 24, "min": minutes % 60}
    return " ".join(f"{count}\N{NO-BREAK SPACE}{unit}" for unit, count in units.items() if count)


@cache
def _environment(folders: tuple[Path, ...], language: str) -> jinja2.Environment:
    made = jinja2.Environment(
        loader=jinja2.FileSystemLoader([*folders, SHARED]),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
        finalize=lambda value: value[language] if isinstance(value, Text) else value,
    )
    made.globals.update(
        language=language, say=lru_cache(1024, typed=True)(say), font=font, NO_PREAMBLE=markup.NO_PREAMBLE
    )

    def script_words(*files: str) -> dict[str, str]:
        """The entries that a page's script fills in itself."""
        entries = (entry for file in files for entry in section(file).items())
        return {key.removeprefix("js_"): text[language] for key, text in entries if key.startswith("js_")}

    def plot(captured: str | None) -> str:
        from nbexact._pages.plots import picture  # Late, as few pages need the kinds.

        return picture(captured, language)

    made.globals.update(script_words=script_words)
    made.filters.update(
        plot=plot,
        clean=partial(markup.clean, language=language),
        code_lines=markup.code_lines,
        duration=lambda seconds: duration(seconds, language),
        comment=markup.comment,
        fixed=lambda value: _number(value, language, 2, ".2f"),
        formula=markup.formula,
        inline=markup.inline,
        inline_comment=markup.inline_comment,
        markdown=partial(markup.markdown, language=language),
        moment=lambda when, zone=UTC: moment(when, zone, language),
        number=lambda value, places=2: _number(value, language, places, ".10g"),
        points=lambda value: _points(value, language),
        percent=lambda share: say("feedback.percent", value=round(100 * share))[language],
    )
    return made


@cache
def font() -> Markup:
    """Brackets stretch only in a font made for maths, and most phones have none."""
    data = base64.b64encode((SHARED / "maths.woff2").read_bytes()).decode()
    face = f'font-family:"Page Math";src:url(data:font/woff2;base64,{data})'
    return Markup(f"<style>@font-face{{{face}}}</style>")
