import random
from pathlib import Path

import pytest
from bs4 import BeautifulSoup
from worksheets import NAMES

from nbexact._errors import AuthorError
from nbexact._exercise.loader import load
from nbexact._exercise.parameters import plain_parameters
from nbexact._reports.preview import preview_page

ROOT = Path(__file__).parents[2]


def test_a_preview_shows_references_mistakes_the_figure_and_the_worked_solution(graded):
    page = BeautifulSoup(preview_page(load(graded.root, "areas"), {"a": 7, "b": 5}, "en"), "html.parser")
    assert [value.get_text() for value in page.select("dd")] == ["35", "105", "(7005)"]
    assert page.select_one("#part-area .hint").get_text().split()[:3] == ["Mistake", "perimeter", "24"]
    assert "ab=35" in page.select_one(".worked").get_text()
    assert page.select("figure img")


def test_a_worked_solution_that_returns_nothing_is_the_authors_error(graded, copy_of):
    solution = copy_of(graded).root / "solutions/areas.py"
    solution.write_text(solution.read_text().replace('return f"Multiply', 'f"Multiply'))
    with pytest.raises(AuthorError, match=r"solutions/areas.py, line \d+: worked\(\) returned NoneType"):
        preview_page(load(solution.parents[1], "areas"), {"a": 7, "b": 5}, "en")


@pytest.mark.parametrize("language", ["en", "fr"])
@pytest.mark.parametrize("name", NAMES)
def test_all_the_maths_of_the_bundled_exercises_is_typeset(name, language):
    solved = load(ROOT, name)
    parameters = next(iter(solved.variants.values()), None) or solved.draw.function(random.Random(1))
    parameters = plain_parameters(parameters, None, solved.datasets)
    page = BeautifulSoup(preview_page(solved, parameters, language), "html.parser")
    for code in page.select("pre"):
        code.decompose()
    assert page.select("math")
    assert not set("\\$") & set(page.main.get_text())
