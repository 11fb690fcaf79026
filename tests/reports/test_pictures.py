import base64
import os

import pytest

from nbexact._pages.disclosure import MAX_IMAGE, ShownCell, ShownOutput
from nbexact._pages.markup import MAX_EMBEDDED, markdown
from nbexact._pages.pictures import with_pictures

PNG = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR"


@pytest.fixture
def folders(tmp_path):
    own, released = tmp_path / "own", tmp_path / "released"
    for path in ("own/sub/a.png", "own/both.png", "released/both.png", "outside.png", "own-2/a.png"):
        (tmp_path / path).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / path).write_bytes(PNG + path.encode())
    (own / "link.png").symlink_to(tmp_path / "outside.png")
    (own / "linked").symlink_to(tmp_path)
    (own / "loop.png").symlink_to(own / "loop.png")
    (own / "secret.png").write_text("not an image")
    (own / "empty.png").touch()
    (own / "large.png").write_bytes(PNG + bytes(MAX_IMAGE))
    os.mkfifo(own / "pipe.png")
    return own, released


def shown(folders, path, within="", grade_id=""):
    [cell] = with_pictures([ShownCell("", grade_id, "markdown", f'<img src="{path}">')], *folders, within)
    return [
        base64.b64decode(url.partition(",")[2]).removeprefix(PNG).decode() for url in cell.images.values()
    ]


@pytest.mark.parametrize("path", ["sub/a.png", "./sub/../sub/a.png", "sub\\a.png", "sub/a.png?raw=1"])
def test_a_path_is_read_as_people_write_it(folders, path):
    assert shown(folders, path) == ["own/sub/a.png"]


def test_a_path_starts_from_the_notebooks_own_folder(folders):
    assert shown(folders, "a.png", within="sub") == ["own/sub/a.png"]


def test_a_locked_cell_shows_the_assignments_file_and_any_other_the_students(folders):
    assert shown(folders, "both.png") == ["own/both.png"]
    assert shown(folders, "both.png", grade_id="locked") == ["released/both.png"]


REFUSED = """../outside.png %2e%2e/outside.png ../own-2/a.png {root}/outside.png file://{root}/outside.png
link.png linked/outside.png loop.png secret.png empty.png large.png pipe.png sub a%00.png absent.png"""


@pytest.mark.parametrize("path", REFUSED.split())
def test_nothing_else_is_embedded(folders, tmp_path, path):
    assert shown(folders, path.format(root=tmp_path)) == []


def test_an_output_may_name_a_file(folders):
    cell = ShownCell("", "", "code", "", outputs=(ShownOutput("html", '<img src="both.png">'),))
    assert list(with_pictures([cell], *folders)[0].images) == ["file:both.png"]


def test_a_page_has_one_limit_however_often_an_image_is_used(folders):
    (folders[0] / "big.png").write_bytes(PNG + bytes(1_000_000))
    cells = with_pictures([ShownCell("", "", "markdown", "![](big.png)" * 3)] * 50, *folders)
    page = "".join(markdown(cell.source, cell.images) for cell in cells)
    assert MAX_EMBEDDED / 2 < len(page) < MAX_EMBEDDED + 100_000
    assert "The image big.png cannot be shown" in page
