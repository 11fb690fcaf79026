from dataclasses import replace
from textwrap import dedent

import pytest
from courses import TestCourse
from practising import started
from worksheets import PORTABLE

from nbexact._notebooks.nbgrader.course import Course
from nbexact._web.practice.offer import offer_of

#: Each has its two files.
OWN = {
    "few": (
        """
        draw = lambda rng: dict(n=rng.randint(1, 4), who=rng.choice("AB"))
        exercise = Exercise(draw, variants={"book": dict(n=4, who="A")}, en="## Few")
        exercise.ask("double", Number(), en="Double it.")
        """,
        "def double(n):\n    return 2 * n",
    ),
    "clash": (
        """
        exercise = Exercise(lambda rng: dict(n=rng.randint(2, 4)), en="## Clash")
        exercise.ask("square", Number(), en="Square it.")
        """,
        """
        def square(n):
            return n * n

        @mistake(square, en="You doubled it.")
        def doubled(n):
            return 2 * n
        """,
    ),
    "costly": (
        """
        exercise = Exercise(lambda rng: dict(n=rng.randint(100, 900)), en="## Costly")
        exercise.ask("first", Number(), en="Copy it.")
        exercise.ask("second", Number(), en="Add one.")
        """,
        """
        import pathlib, time

        def first(n):
            return n

        def second(first):
            # On 7, it computes until the test lets it go. On 8 too, and it catches one interruption.
            folder, end = pathlib.Path(__file__).parent, time.monotonic() + 20
            for last in [first == 7, True] if first in (7, 8) else []:
                try:
                    while time.monotonic() < end and not (folder / "go").exists():
                        sum(range(200_000))
                        (folder / "working").touch()
                except BaseException:
                    if last:
                        raise
            return first + 1
        """,
    ),
    "sample": (
        """
        import pandas as pd

        def draw(rng):
            centre = rng.randint(10**6, 10**7)
            return dict(centre=centre, table=pd.DataFrame({"x": [rng.randint(1, 99) for _ in range(8)]}))

        exercise = Exercise(draw, hidden=["centre"], en="## A sample")
        exercise.ask("total", Number(), en="Add up x.")
        exercise.ask("guess", Number(), en="Guess the centre.")
        exercise.ask("evens", Choice(["2", "3", "4"], several=True), en="Which divide the total?")
        """,
        """
        def total(table):
            return table.x.sum()

        def guess(centre):
            return centre

        def evens(table):
            return [key for key, n in zip("abc", (2, 3, 4)) if table.x.sum() % n == 0]

        def figure(ax, centre, total):
            ax.plot([0, 1], [float(centre), float(total or 0)])
        """,
    ),
    "fixed": (
        'exercise = Exercise(en="## Fixed")\nexercise.ask("one", Number(), en="One?")',
        "def one():\n    return 1",
    ),
    "alone": (
        """
        exercise = Exercise(en="## Alone")
        exercise.ask("twice", Function(Number(), some=lambda rng: dict(x=rng.randint(1, 99))), en="Double x.")
        """,
        "def twice(x):\n    return 2 * x",
    ),
    "unruly": (
        """
        import random
        exercise = Exercise(lambda rng: dict(n=random.getrandbits(40)), en="## Unruly")
        exercise.ask("same", Number(), en="Copy it.")
        """,
        "def same(n):\n    return n",
    ),
}


@pytest.fixture(scope="package")
def course(tmp_path_factory):
    made = TestCourse(tmp_path_factory.mktemp("practice"))
    for name, texts in OWN.items():
        for folder, text in zip(("exercises", "solutions"), texts, strict=True):
            made.write(f"{folder}/{name}.py", "from nbexact import *\n" + dedent(text))
    return made


@pytest.fixture(scope="package")
def offer(course):
    return replace(offer_of(Course.open(course.root), solutions=True), secret="the same at each run")


@pytest.fixture(scope="package")
def server(offer):
    """Under a prefix, as a proxy has it."""
    with started(offer, [*PORTABLE, "few", "clash", "costly", "sample", "alone"], "/a/b/") as running:
        yield running
