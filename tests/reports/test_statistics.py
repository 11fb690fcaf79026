import random

import pandas as pd
import pytest
from scipy.stats import pearsonr

from nbexact._book.facts import GradedCell
from nbexact._book.marks import CellMark, NotebookMarks, SubmissionMarks
from nbexact._records import NotebookRecord
from nbexact._reports.classreport import part_rows
from nbexact._reports.statistics import difficulty, discrimination, distribution


def test_the_distribution_agrees_with_pandas():
    rng = random.Random(1)
    scores = pd.Series([rng.randint(0, 32) / 2 for _ in range(57)] + [0, 16])
    found, expected = distribution(list(scores), 16), scores.describe()
    ours = [found.mean, found.deviation, found.lowest, found.quartiles[0], found.median, found.quartiles[1]]
    assert ours == pytest.approx(list(expected[["mean", "std", "min", "25%", "50%", "75%"]]))
    edges = [0, 2, 4, 6, 8, 10, 12, 14, 16.01]
    assert [b.count for b in found.bins] == list(pd.cut(scores, edges, right=False).value_counts(sort=False))


@pytest.mark.parametrize("maximum", [0, 0.3, 1, 7, 13, 100, 1234.5])
def test_every_score_falls_in_one_bar_even_with_extra_credit(maximum):
    bins = distribution([0, maximum / 3, maximum, maximum, maximum * 1.1], maximum).bins
    assert sum(b.count for b in bins) == 5 and len(bins) <= 12


def test_parts_agree_with_scipy_and_leave_open_marks_out():
    rng = random.Random(2)
    cells = [
        GradedCell("ps", name, points, False) for name, points in [("a", 1), ("b", 2), ("c", 5), ("d", 1)]
    ]
    abilities = [rng.random() for _ in range(40)]
    table = pd.DataFrame(
        [
            {c.name: c.maximum * (rng.random() < able) * rng.choice([1, 1, 0.5]) for c in cells}
            for able in abilities
        ]
    )
    table.loc[::7, "c"] = None

    def mark(cell, score):
        return CellMark(cell, 0, waits="written") if pd.isna(score) else CellMark(cell, score, score)

    def submission(row):
        marks = {cell.name: mark(cell, row[cell.name]) for cell in cells}
        notebook = NotebookMarks("ps", None, NotebookRecord("ps"), marks, {}, ())
        return SubmissionMarks(None, None, 0, 0, {"ps": notebook})

    submissions = [submission(row) for _, row in table.iterrows()]
    points = pd.Series({cell.name: cell.maximum for cell in cells})
    for row in part_rows(cells, submissions):
        name = row.cell.name
        settled = table.dropna(subset=name)
        others = settled.drop(columns=name)
        expected = pearsonr(settled[name], others.sum(axis=1) / (others.notna() * points).sum(axis=1))
        assert (row.count, row.full) == (len(settled), (settled[name] == points[name]).sum())
        assert row.difficulty == pytest.approx(settled[name].mean() / points[name])
        found = row.discrimination
        assert [found.value, found.low, found.high] == pytest.approx(
            [expected.statistic, *expected.confidence_interval()]
        )


def test_no_figure_is_claimed_for_too_few_students():
    assert distribution([1, 2, 3, 4], 5) is None and difficulty([1, 0, 1, 1], 1) is None
    nine = distribution(range(9), 9)
    assert (nine.mean, nine.deviation, nine.quartiles) == (4, None, None)
    assert discrimination(range(19), range(19)) is None
    assert discrimination(range(20), range(20)).value == pytest.approx(1)


def test_a_part_that_everyone_gets_right_or_that_is_worth_nothing_has_no_figure():
    assert discrimination([1] * 30, range(30)) is None
    assert difficulty([0] * 30, 0) is None
