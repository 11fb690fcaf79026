import stat
import struct
import zipfile

import pytest
from lms.downloads import CANVAS, FEUILLE, GRADEBOOK, TABELLE, WORKSHEET, zipped

ZOE = "lefèvrezoé_1101_9001_ps1.ipynb"
PARIS = "c.Exchange.timezone = 'Europe/Paris'"
MOODLE = {
    "Zoé Lefèvre_501_assignsubmission_file/ps1.ipynb": "z",
    "Loïc Martin_502_assignsubmission_file/ps1.ipynb": "l",
}


def claiming(size, name, others=()):
    """A zip whose last file declares a size, without the time that it takes to compress as much."""
    data = bytearray(zipped({**dict(others), name: "x"}))
    struct.pack_into("<I", data, data.rindex(b"PK\x01\x02") + 24, size)
    return bytes(data)


def link(name):
    info = zipfile.ZipInfo(name)
    info.external_attr = (stat.S_IFLNK | 0o777) << 16
    return info


def test_canvas_files_go_to_their_owners_under_their_own_names(course):
    output = course.take(
        {
            "lefèvrezoé_1101_9001_ps1-2.ipynb": "z",
            "lefèvrezoé_1101_9002_run_1102_7_notes-1.txt": "n",
            "martinloïc_LATE_1102_9003_ps1.ipynb": "first Martin",
            "submissions/martinloïc_1103_9004_Copy of ps1.ipynb": "second Martin",
            "__MACOSX/submissions/._martinloïc_1103_9004_Copy of ps1.ipynb": "",
        }
    )
    assert course.files("submitted") == {
        "00417/ps1/ps1.ipynb": b"z",
        "00417/ps1/run_1102_7_notes.txt": b"n",
        "00417/ps1/run_1102_7_notes-1.txt": b"n",
        "lmartin/ps1/ps1.ipynb": b"first Martin",
        "lmartin2/ps1/Copy of ps1.ipynb": b"second Martin",
    }
    assert "their marks stay open (1): lmartin." in output
    assert "No submission (1): soneil." in output
    with course.gradebook() as gradebook:
        zoe = gradebook.find_student("00417")
        assert (zoe.first_name, zoe.last_name, zoe.lms_user_id) == ("Zoé", "Lefèvre", "1101")
        assert len(gradebook.students) == 4


def test_two_uploads_with_one_name_are_both_kept(course):
    course.take({ZOE: "old", ZOE.replace("9001", "9002"): "new"})
    files = course.files("submitted/00417/ps1")
    assert (files.pop("ps1.ipynb"), list(files.values())) == (b"new", [b"old"])


@pytest.mark.parametrize("joint", ["/", "_/", "_"])
def test_each_form_of_moodle_download_is_read(course, joint):
    course.take({f"Loïc Martin_503_assignsubmission_file{joint}my_ps1.ipynb": "x"}, TABELLE)
    assert course.files("submitted") == {"lmartin2@example.org/ps1/my_ps1.ipynb": b"x"}


def test_names_in_utf8_that_the_zip_does_not_declare_are_read(course):
    data = zipped({"Zo__ Lef__vre_501_assignsubmission_file/ps1.ipynb": "z"})
    course.take(data.replace(b"Zo__ Lef__vre", "Zoé Lefèvre".encode()), WORKSHEET)
    assert course.files("submitted") == {"zoe@example.org/ps1/ps1.ipynb": b"z"}


@pytest.mark.parametrize("encoding", ["utf-8", "cp850"], ids=["macOS", "Windows"])
def test_accents_in_a_students_own_zip_are_read(course, encoding):
    name = "été.ipynb".encode(encoding)
    course.take({"z_1101_1_work.zip": zipped({"#" * len(name): "z"}).replace(b"#" * len(name), name)})
    assert course.files("submitted") == {"00417/ps1/été.ipynb": b"z"}


def test_unmatched_files_are_listed_and_the_rest_imported(course):
    output = course.take({ZOE: "z", "oneilsam_7777_1104_ps1.ipynb": "?", "notes.txt": ""}, status=1)
    assert list(course.files("submitted")) == ["00417/ps1/ps1.ipynb"]
    assert "'oneilsam' is left out" in output
    assert "'notes.txt' is left out" in output


def test_a_group_is_not_taken_for_the_participant_with_its_number(course):
    output = course.take({"Group B_501_assignsubmission_file/ps1.ipynb": "g"}, WORKSHEET, status=1)
    assert "501 is 'Zoé Lefèvre'" in output
    assert not course.files("submitted")


def test_an_id_that_lost_its_zeros_since_the_handout_is_not_imported(course):
    course.nbexact("handout", "ps1", "--roster", course.write("first.csv", CANVAS))
    assert "leading zeros" in course.take({ZOE: "z"}, CANVAS.replace("00417", "417"), status=1)
    assert not course.files("submitted")


def test_other_ids_than_the_handouts_are_pointed_out(course):
    course.nbexact("handout", "ps1", "--roster", course.write("first.csv", "id\nzoe\n"))
    assert "No handout was made under these ids (1): 00417" in course.take({ZOE: "z"})


@pytest.mark.parametrize(
    ("files", "roster", "cause"),
    [
        (MOODLE, GRADEBOOK, "must be the grading worksheet"),
        ({ZOE: ""}, WORKSHEET, "Canvas download"),
        ({"anon_x7Kq2_9001_ps1.ipynb": ""}, CANVAS, "anonymous"),
        ({"ps1.ipynb": ""}, CANVAS, "No file in the archive"),
        (b"<html>Sign in</html>", CANVAS, "not a zip"),
        (zipped({ZOE: "z"}).replace(b"\xab\x02\x00", b"\xab\x00\x00"), CANVAS, "damaged"),
        *(({ZOE: "", name: ""}, CANVAS, "escapes") for name in ("../x", "a/../../x", "..\\x", "C:\\x")),
        ({ZOE: "", link("oneilsam_1104_1_ps1.ipynb"): "elsewhere"}, CANVAS, "link"),
        ({ZOE: "", "a/" * 21 + "x": ""}, CANVAS, "limit of 20"),
        (claiming(2001 * 2**20, ZOE), CANVAS, "limit of 2,000 MB"),
    ],
    ids=range(13),
)
def test_a_refused_download_writes_nothing(course, files, roster, cause):
    before = course.files(".")
    assert cause in course.take(files, roster, status=2)
    after = course.files(".")
    assert {name for name in after if after[name] != before.get(name)} == {"roster.csv", "download.zip"}


def test_a_path_hidden_behind_the_prefix_stays_inside(course):
    files = {**MOODLE, "Loïc Martin_503_assignsubmission_file_../x.ipynb": "x"}
    assert "x.ipynb' is left out" in course.take(files, WORKSHEET, status=1)
    assert not list(course.root.parent.rglob("x.ipynb"))


def test_one_student_past_the_limit_does_not_stop_the_class(course):
    output = course.take(claiming(201 * 2**20, "oneilsam_1104_1_film.mp4", {ZOE: "z"}), status=1)
    assert "soneil is left out: the submission unpacks past the limit of 200 MB" in output
    assert list(course.files("submitted")) == ["00417/ps1/ps1.ipynb"]


def test_a_students_zip_is_unpacked_without_its_timestamp(course):
    inner = zipped({"work/ps1.ipynb": "z", "work/lib/a.py": "a", "work/timestamp.txt": "2020"})
    course.take({"z_1101_1_work.zip": inner, "s_1104_2_data.zip": inner, "s_1104_3_ps1.ipynb": "s"})
    assert course.files("submitted") == {
        "00417/ps1/ps1.ipynb": b"z",
        "00417/ps1/lib/a.py": b"a",
        "00417/ps1/student-timestamp.txt": b"2020",
        "soneil/ps1/data.zip": inner,
        "soneil/ps1/ps1.ipynb": b"s",
    }


@pytest.mark.parametrize(
    "inner", [zipped({"../ps1.ipynb": ""}), claiming(201 * 2**20, "ps1.ipynb"), b"not a zip"], ids=range(3)
)
def test_a_students_bad_zip_is_left_packed(course, inner):
    assert "left packed" in course.take({"z_1101_1_work.zip": inner}, status=1)
    assert course.files("submitted") == {"00417/ps1/work.zip": inner}


def test_importing_twice_changes_nothing_and_keeps_a_repair(course):
    course.take({ZOE: "z"})
    course.write("submitted/00417/ps1/ps1.ipynb", "repaired")
    before = course.files("submitted"), course.files("imports")
    assert "0 new, 0 replaced, 1 unchanged" in course.take({ZOE: "z"})
    assert (course.files("submitted"), course.files("imports")) == before


@pytest.mark.parametrize("lms", ["canvas", "moodle"])
@pytest.mark.parametrize("order", ["12", "21", "121"])
def test_the_newer_submission_wins_in_any_order_and_both_are_kept(course, lms, order):
    for step, n in enumerate(order):
        older = n == "1" and step > 0
        if lms == "canvas":
            output = course.take({f"z_1101_900{n}_ps1-{n}.ipynb": n}, status=older)
        else:
            output = course.take({next(iter(MOODLE)): n}, WORKSHEET, status=older, day=int(n))
        assert ("older than" in output) == older
    assert list(course.files("submitted").values()) == [b"2"]
    assert [data for name, data in course.files("imports").items() if name.endswith(".ipynb")] == [b"1"]


def test_going_back_to_an_earlier_file_is_a_newer_submission(course):
    for upload, content in enumerate("aba", 1):
        course.take({f"z_1101_{upload}_ps1.ipynb": content})
    assert course.files("submitted") == {"00417/ps1/ps1.ipynb": b"a"}


@pytest.mark.parametrize(("day", "status", "expected"), [("01", 0, b"z"), ("09", 1, b"exchange")])
def test_a_submission_from_the_exchange_gives_way_only_to_a_later_one(course, day, status, expected):
    course.configure(PARIS)
    course.hand_in("ps1", "zoe@example.org", b"exchange", timestamp=f"2026-02-{day} 10:00:00.000000 UTC")
    course.take(MOODLE, WORKSHEET, status=status)
    assert course.files("submitted")["zoe@example.org/ps1/ps1.ipynb"] == expected
    assert {b"z", b"exchange"} - {expected} <= set(course.files("imports").values())


def stamps(course):
    return {name.split("@")[0]: data for name, data in course.files("submitted").items() if "stamp" in name}


@pytest.mark.parametrize("roster", [WORKSHEET, FEUILLE], ids=["en", "fr"])
def test_moodles_times_are_used_once_their_zone_is_stated(course, roster):
    assert "c.Exchange.timezone" in course.take(MOODLE, roster)
    assert stamps(course) == {}
    course.configure(PARIS)
    assert "with another time (2)" in course.take(MOODLE, roster)
    assert stamps(course) == {
        "zoe": b"2026-02-02 22:30:00.000000 UTC",
        "lmartin": b"2026-02-03 00:59:00.000000 UTC",
    }


def test_in_the_wrong_zone_nobody_is_later_than_moodle_says(course):
    course.configure("c.Exchange.timezone = 'America/Toronto'")
    said = course.take(MOODLE, WORKSHEET)
    assert "not late according to Moodle" in said and "as late as Moodle says" in said
    assert stamps(course) == {}


def test_a_date_that_may_be_read_two_ways_is_not_used(course):
    course.configure(PARIS)
    output = course.take(MOODLE, FEUILLE.replace("lundi 2 février 2026,", "01/02/2026"))
    assert "No time is recorded (1): zoe@example.org" in output
    assert list(stamps(course)) == ["lmartin"]


def test_the_same_files_keep_their_first_time(course):
    course.configure(PARIS)
    course.take(MOODLE, FEUILLE)
    course.take(MOODLE, FEUILLE.replace("mardi 3", "jeudi 5"))
    assert stamps(course)["lmartin"] == b"2026-02-03 00:59:00.000000 UTC"


def test_a_later_zip_does_not_replace_when_its_worksheet_says_earlier(course):
    name = next(iter(MOODLE))
    course.take({name: "new"}, FEUILLE)
    course.take({name: "old"}, FEUILLE.replace("lundi 2", "dimanche 1"), day=2, status=1)
    assert list(course.files("submitted").values()) == [b"new"]


def test_drafts_are_imported_and_named(course):
    output = course.take(MOODLE, FEUILLE.replace("Remis pour évaluation,", "Brouillon (non remis),"))
    assert "Drafts, which are graded here (1): zoe@example.org." in output
    assert len(course.files("submitted")) == 2
