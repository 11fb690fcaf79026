"""The site's tables open whole. site/v1.sql holds a course that was made up for it."""

import json
import sqlite3
from contextlib import closing, contextmanager
from datetime import datetime
from pathlib import Path

import pytest
from courses import TestCourse
from formats.test_stored import holds

from nbexact._book.decisions import Decision
from nbexact._book.sitting_store import SittingStore
from nbexact._book.store import decode, encode
from nbexact._book.uploads import uploads
from nbexact._errors import NewerFormat
from nbexact._lms.lti.deliveries import activities, deliveries
from nbexact._lms.lti.members import members
from nbexact._lms.lti.platform import read_platform
from nbexact._notebooks.nbgrader.course import Course
from nbexact._notebooks.nbgrader.site_database import site_database
from nbexact._web.site.accounts import accounts

HERE = Path(__file__).parent


@contextmanager
def opened(root, edit=""):
    TestCourse(root, plain=True)
    (root / "site").mkdir()
    with closing(sqlite3.connect(root / "site" / "site.db")) as database:
        database.executescript((HERE / "site" / "v1.sql").read_text() + edit)
    with site_database(Course.open(root)) as engine, engine.connect() as connection:
        yield connection


def test_version_1_keeps_links_answers_and_receipts(tmp_path):
    with opened(tmp_path) as connection:
        sitting = SittingStore(connection, "hw", "s1").read(whole=True)
        (upload,) = uploads(connection, "hw", "s1")
        found = {each.id: (each.staff, each.token) for each in accounts(connection).values()}
    assert found == {"s1": (False, "aaaa"), "teacher": (True, "bbbb")}
    assert (sitting.started, sitting.finished) == (datetime(2027, 1, 4, 9, 1), datetime(2027, 1, 4, 9, 6))
    assert {key: save.answer for key, save in sitting.counted().items()} == {
        "hw/slope": "42",
        "hw/shape": ["a", "c"],
    }
    assert sitting.counted(until=datetime(2027, 1, 4, 9, 1))["hw/slope"].answer == "4"
    assert (sitting.earlier("hw/slope"), sitting.tries_spent("hw/slope")) == (["43"], 1)
    assert sitting.is_settled("hw/slope")
    assert (upload.files, upload.remarks[0]["fr"]) == ({"hw.ipynb": 876}, "Une réponse est vide.")


def test_version_1_keeps_what_the_lms_is_and_holds(tmp_path):
    with opened(tmp_path) as connection:
        ((column, assignment),) = activities(connection).items()
        delivery = deliveries(connection, column)["5"]
        assert (assignment, delivery.arrived, delivery.held, delivery.sent) == ("hw", True, 0.5, (0.25,))
        assert members(connection)["5"].person == "s1"
        assert read_platform(connection).registered.client_id == "client"


def test_the_books_acts_of_the_site_open_whole():
    stored = (HERE / "book" / "v1-site-acts.json").read_text()
    decision = decode(stored, Decision)
    assert len({type(act) for act in decision.acts}) == 5
    assert holds(json.loads(encode(decision)), json.loads(stored))


def test_a_newer_version_is_refused(tmp_path):
    edit = "UPDATE nbexact_site_setting SET value = '99' WHERE name = 'version';"
    with pytest.raises(NewerFormat, match="version 99"), opened(tmp_path, edit):
        pass
