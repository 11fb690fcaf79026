"""Canvas's gradebook names no groups, so they come from the CSV of a group set."""

from dataclasses import replace
from pathlib import Path

from nbexact._errors import CourseError
from nbexact._lms.roster import Roster
from nbexact._lms.sheet import key, read_sheet

_USER, _GROUP = key("canvas_user_id"), key("group_name")


def with_groups(roster: Roster, path: Path) -> Roster:
    if roster.columns.form != "canvas":
        raise CourseError("--groups is for Canvas. Moodle's worksheet has the groups in it.")
    rows = iter(read_sheet(path).rows)
    for row in rows:
        columns = {key(title): column for column, title in row.items()}
        if {_USER, _GROUP} <= columns.keys():
            groups = {each[columns[_USER]]: each[columns[_GROUP]] for each in rows}
            students = (replace(each, group=groups.get(each.lms_id, "")) for each in roster.students)
            return replace(roster, students=tuple(students))
    raise CourseError(
        f"{path} has no columns canvas_user_id and group_name. In Canvas, open People, the group set, "
        "Import, and choose Download Course Roster CSV."
    )
