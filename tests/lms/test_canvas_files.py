"""Canvas's download of submissions, as its `ContentZipper` and `make_unique_filename` name the files."""

import json

import pytest
from lms.downloads import CANVAS, zipped

UUID = "0b6f3c1e-52a4-4d0e-9a57-7d1f0c2be914"
GROUPS = """\
name,canvas_user_id,user_id,login_id,sections,group_name,canvas_group_id,group_id
"Lefèvre, Zoé",1101,20260001,00417,A,team_1,5,
"Martin, Loïc",1102,20260002,lmartin,A,team_1,5,
"Martin, Loïc",1103,20260003,lmartin2,B,,,
"O'Neil, Sam",1104,20260004,soneil,B,R & D,6,
"""


@pytest.mark.parametrize("copy", ["-1", f"-{UUID}", " (1)-2"])
def test_a_file_that_was_uploaded_again_is_found_under_its_first_name(course, copy):
    names = [f"ps1{copy}.ipynb", f"utils{copy}.py", f"big{copy}.csv.gz"]
    course.take({f"lefèvrezoé_1101_{n}_{name}": name for n, name in enumerate(names, 1)})
    found = {name: content.decode() for name, content in course.files("submitted/00417/ps1").items()}
    assert found == {
        "ps1.ipynb": names[0],
        **dict.fromkeys(["utils.py", names[1]], names[1]),
        **dict.fromkeys(["big.csv.gz", names[2]], names[2]),
    }


def test_a_groups_name_that_ends_in_a_number_is_not_read_as_a_user(course):
    roster = CANVAS.replace(",1104,", ",1,")
    said = course.take({"team_1_1102_456_ps1.ipynb": "team", "oneilsam_1_1101_2_data.txt": "sam"}, roster, 1)
    assert course.files("submitted") == {"lmartin/ps1/ps1.ipynb": b"team", "soneil/ps1/2_data.txt": b"sam"}
    assert "The files of lmartin bear the name 'team_1'" in said and "--groups" in said


def test_every_member_of_a_group_gets_its_mark(course):
    work = json.dumps(course.released("ps1", {"x": "x = 2"}))
    course.write("roster.csv", CANVAS)
    course.write("groups.csv", GROUPS)
    names = "team_1_1102_456_ps1.ipynb", "rd_LATE_1104_457_ps1.ipynb"
    course.write("download.zip", zipped(dict.fromkeys(names, work)))
    command = "import", "ps1", "download.zip", "--roster", "roster.csv", "--groups"
    assert "canvas_user_id and group_name" in course.nbexact(*command, "roster.csv", status=2)
    assert "No submission (1): lmartin2." in course.nbexact(*command, "groups.csv")
    course.nbexact("grade", "ps1", "--no-sandbox", "--jobs", 1)
    course.nbexact("export", "ps1", "--format", "canvas", "--roster", "roster.csv", "-o", "marks.csv")
    rows = (course.root / "marks.csv").read_text().splitlines()[2:]
    assert [row.split(",")[-3::2] for row in rows] == [[s, "12.50"] for s in ("00417", "lmartin", "soneil")]
