"""An assignment's own cells, ready for its page: texts with their pictures, code, and written questions."""

from collections.abc import Sequence
from pathlib import Path

from nbexact._notebooks.submission.outline import Section
from nbexact._pages.disclosure import ShownCell, attached_images
from nbexact._pages.markup import Preamble, preambles
from nbexact._pages.pictures import with_pictures


def shown_texts(sections: Sequence[Section], released: Path) -> list[ShownCell]:
    """One for each section, and an empty one for an exercise. Pictures are read from `released`."""
    sources = [each.slot.released if each.slot and each.sort == "text" else "" for each in sections]
    cells = [_cell(each, preamble) for each, preamble in zip(sections, preambles(sources), strict=True)]
    return with_pictures(cells, released, released)


def _cell(section: Section, preamble: Preamble) -> ShownCell:
    if not section.slot:
        return ShownCell("", "", "raw", "")
    source = section.slot.released
    if section.sort == "written" and "\n" not in source.strip():
        # One line is the stub that says where to answer. More lines are a frame to fill in.
        source = ""
    # A notebook's file may hold an image as a list of lines.
    attachments = {
        name: {kind: "".join(content) for kind, content in data.items() if kind.startswith("image/")}
        for name, data in section.slot.attachments.items()
    }
    images = attached_images(attachments)
    return ShownCell("", "", section.slot.cell_type, source, images=images, preamble=preamble)
