"""A variant's data sets, as files to download."""

import csv
import io

from nbexact._exercise.datasets import ARRAY, FRAME
from nbexact._exercise.loader import Solved
from nbexact._exercise.parameters import Parameters


def data_files(solved: Solved, parameters: Parameters) -> dict[str, str]:
    """Each data set that students get, as CSV."""

    def text(stored: dict) -> str:
        if FRAME in stored:
            rows = [list(stored[FRAME]), *zip(*stored[FRAME].values(), strict=True)]
        else:
            rows = [row if isinstance(row, list) else [row] for row in stored[ARRAY]]
        file = io.StringIO()
        csv.writer(file).writerows(rows)
        return file.getvalue()

    return {name: text(parameters[name]) for name in solved.datasets if name not in solved.hidden}
