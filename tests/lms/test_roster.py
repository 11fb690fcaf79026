import csv
import io
import unicodedata
from datetime import datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lms.downloads import CANVAS, FEUILLE, GRADEBOOK, TABELLE, WORKSHEET, zipped

from nbexact._errors import CourseError
from nbexact._lms.roster import read_roster
from nbexact._lms.sheet import MAX_MB, number
from nbexact._lms.times import wall_clock

EMAILS = ["zoe@example.org", "lmartin@example.org", "lmartin2@example.org"]
PARTICIPANTS = list(zip(EMAILS, ["501", "502", "503"], strict=True))
SHEETS = {
    "canvas": (CANVAS, [("00417", "1101"), ("lmartin", "1102"), ("lmartin2", "1103"), ("soneil", "1104")]),
    "worksheet": (WORKSHEET, PARTICIPANTS),
    "french": (FEUILLE, PARTICIPANTS),
    "german": (TABELLE, PARTICIPANTS),
    "gradebook": (GRADEBOOK, [(email, "") for email in EMAILS]),
    "list": ('id,name\n00417,"Lefèvre, Zoé"\ns002,Sam\n', [("00417", ""), ("s002", "")]),
}


def separated(text, separator, **options):
    out = io.StringIO()
    csv.writer(out, delimiter=separator, **options).writerows(csv.reader(io.StringIO(text)))
    return out.getvalue()


SAVED = {
    "clean": lambda text: text.encode(),
    "byte-order mark": lambda text: text.encode("utf-8-sig"),
    "french excel": lambda text: separated(text, ";").replace(".00", ",00").encode("cp1252"),
    "unicode text": lambda text: separated(text, "\t").encode("utf-16"),
    "all quoted": lambda text: separated(text, ";", quoting=csv.QUOTE_ALL).encode(),
    "old mac": lambda text: text.replace("\n", "\r").encode(),
    "decomposed": lambda text: unicodedata.normalize("NFD", text).encode(),
    "empty rows": lambda text: text.replace("\n", "\n,,,\n\n").encode(),
    "title": lambda text: separated(f'"Marks, spring 2026",,\n,,\n{text}', ";").encode(),
    "separator line": lambda text: f"sep=;\n{separated(text, ';')}".encode(),
    "total": lambda text: f"{text}Total\n".encode(),
    "kept as text": lambda text: text.replace("00417", '="00417"').encode(),
}


@pytest.fixture
def read(tmp_path):
    def read(content, known=()):
        path = tmp_path / "roster.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_roster(path, known)

    return read


@pytest.mark.parametrize("saved", SAVED)
@pytest.mark.parametrize("sheet", SHEETS)
def test_a_sheet_saved_again_has_the_same_students(read, sheet, saved):
    text, expected = SHEETS[sheet]
    roster = read(SAVED[saved](text))
    assert [(student.id, student.lms_id) for student in roster.students] == expected
    assert roster.students[0].person.name == "Zoé Lefèvre"
    assert not roster.problems


@pytest.mark.parametrize("name", ["Zoé", "Noël Çà", "Cœur d’Hélène"])
def test_a_short_windows_file_keeps_its_accents(read, name):
    assert read(f"id;nom\na;{name}\n".encode("cp1252")).people["a"].name == name


def test_a_comma_in_a_moodle_name_does_not_turn_it_round(read):
    roster = read(WORKSHEET.replace("Zoé Lefèvre", '"Zoé Lefèvre, Jr."'))
    assert roster.students[0].person.name == "Zoé Lefèvre, Jr."


@pytest.mark.parametrize("separator", ",;\t")
@pytest.mark.parametrize(("assignments", "students"), [(1, 600), (150, 20), (900, 3)])
def test_the_separator_of_a_long_or_wide_sheet_is_told_from_its_start(read, separator, assignments, students):
    titles = "".join(f',"Quiz {n}, part A ({n})"' for n in range(assignments))
    marks = ',"4,50"' * assignments
    rows = "".join(f'"Martin, Zoé",{n},s{n}{marks}\n' for n in range(students))
    assert len(read(separated(f"Student,ID,SIS Login ID{titles}\n{rows}", separator)).people) == students


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Student,ID,SIS User ID,Section\nA,1,u7,S\n", "u7"),
        ("Student,ID,SIS User ID,SIS Login ID,Section\nA,1,,,S\n", "1"),
        ("LastName,FirstName,ID,SIS Login ID,Section\nA,B,1,ab,S\n", "ab"),
        ("Student,ID,SIS Login ID,Section,student_id\nA,1,ab,S,hub7\n", "hub7"),
        ("Email,Username\na@example.org,ab\n", "ab"),
        ("Nom;Prénom;Numéro étudiant\nA;B;007\n", "007"),
        ("Vorname,Nachname,E-Mail-Adresse\nA,B,AB@example.org\n", "ab@example.org"),
        ("id\ns001\n", "s001"),
        ("id,a,b,c,d,e,f,g\ns001,A,,20,x,x,x,x\n", "s001"),
    ],
)
def test_the_id_comes_from_the_first_column_of_the_rule(read, text, expected):
    assert list(read(text).people) == [expected]


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        *((f"{name},A", "cannot name a folder") for name in ("../x", "a/b", "a\\b", ".", "*", "a b", "-a")),
        ("x" * 101 + ",A", "cannot name a folder"),
        ("2.026E+11,A", "turned its id into the number"),
        ("417.0,A", "turned its id into the number"),
        ("417,A", "leading zeros"),
        ("Sam,A", "the course has sam"),
        (",A", "no id"),
        ("twin,A\nTwin,B", "rows 3, 4 share the id"),
        ("b,Lefèvre, Zoé", "more cells than the header"),
    ],
)
def test_a_row_that_cannot_be_used_is_named_and_the_rest_kept(read, rows, cause):
    roster = read(f"id,name\nok,Fine\n{rows}\n", known=["00417", "sam"])
    assert list(roster.people) == ["ok"]
    assert "row 3" in roster.problems[0]
    assert cause in roster.problems[0]


def test_a_student_listed_twice_is_one_student(read):
    roster = read("id,name,section\na,A,1\na,A,2\n")
    assert (list(roster.people), roster.problems) == (["a"], ())


def test_two_rows_with_one_lms_number_are_both_left_out(read):
    assert list(read(CANVAS.replace("1103", "1102")).people) == ["00417", "soneil"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (zipped({"xl/workbook.xml": ""}), r"no workbook \(.xlsx"),
        (b"", "no header"),
        (b"s001\ns002\n", "titled `id`"),
        (b"a@example.org\nb@example.org\n", "titled `id`"),
        (b"id,name\n", "no students"),
        (b'id,name\na,"A\nb,B\n', "row 2: a quotation mark"),
        (b"id,id\na,b\n", "two columns"),
        (b"id\n\x00\x01", "not text"),
        (b"Identifier,Full name,Grade,Maximum Grade\nParticipant 1,Ann Lee,,10\n", "no column of ids"),
    ],
    ids=range(9),
)
def test_an_unusable_file_is_refused_with_its_cause(read, content, cause):
    with pytest.raises(CourseError, match=cause):
        read(content)


def test_a_roster_past_the_limit_is_refused(read):
    with pytest.raises(CourseError, match="limit of 20 MB"):
        read(b"id\n" + b"a" * MAX_MB * 2**20)


def test_any_damage_ends_in_safe_ids_or_a_message(read):
    @settings(derandomize=True, deadline=None, database=None, max_examples=200)
    @given(
        st.sampled_from([text for text, _ in SHEETS.values()]),
        st.integers(0, 400),
        st.integers(0, 60),
        st.text(',;"\n\r./\\ é@1', max_size=5),
    )
    def check(text, start, length, insert):
        try:
            people = read(text[:start] + insert + text[start + length :]).people
        except CourseError as error:
            assert "roster.csv" in str(error)
        else:
            assert not any("/" in name or "\\" in name or name.startswith(".") for name in people)

    check()


@pytest.mark.parametrize(
    ("text", "expected"),
    [("20", 20), ("12,5", 12.5), ("1,000.00", 1000), ("1.000,00", 1000), ("1 000,00", 1000), ("1,000", None)],
)
def test_numbers_are_read_only_when_beyond_doubt(text, expected):
    assert number(text) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Friday, 10 October 2025, 12:30 AM", datetime(2025, 10, 10, 0, 30)),
        ("Tuesday, March 3, 2026, 12:05 PM", datetime(2026, 3, 3, 12, 5)),
        ("mardi 3 mars 2026, 01:59", datetime(2026, 3, 3, 1, 59)),
        ("samedi 1 aout 2026, 18:00", datetime(2026, 8, 1, 18)),
        ("2026-02-03 01:59", datetime(2026, 2, 3, 1, 59)),
        ("2026-02-03T01:59:00+05:00", datetime(2026, 2, 3, 1, 59)),
        *((text, None) for text in ("-", "03/02/2026 01:59", "3 February 2026", "31 février 2026, 10:00")),
    ],
)
def test_times_are_read_only_when_beyond_doubt(read, text, expected):
    roster = read(WORKSHEET.replace("Monday, 2 February 2026, 11:30 PM", text))
    assert wall_clock(roster.students[0]) == expected
