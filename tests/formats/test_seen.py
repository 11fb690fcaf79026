"""What practice has seen opens whole."""

import sqlite3
from contextlib import closing
from pathlib import Path

from nbexact._web.practice.ledger import PracticeLedger
from nbexact._web.practice.offer import Offer


def test_version_1_knows_which_parts_were_right(tmp_path):
    folder = tmp_path / ".nbexact" / "practice"
    folder.mkdir(parents=True)
    with closing(sqlite3.connect(folder / "seen.db")) as database:
        database.executescript((Path(__file__).with_name("seen") / "v1.sql").read_text())
    assert PracticeLedger(Offer(tmp_path, (), "sample", True)).right("ticket", ["slope", "moved"]) == [
        "slope"
    ]
