"""Give each person of a course their own way in to its site."""

import csv
import io
from collections.abc import Sequence
from pathlib import Path
from urllib.parse import urlsplit

from nbexact._book.people import Directory, is_pseudonym
from nbexact._errors import CourseError
from nbexact._lms.roster import enrol_class
from nbexact._notebooks.nbgrader.course import Course
from nbexact._notebooks.nbgrader.gradebook.keeper import read_people
from nbexact._notebooks.nbgrader.outputs import Output
from nbexact._notebooks.nbgrader.site_database import put_setting, setting, site_database
from nbexact._web.site import accounts


def public_address(typed: str) -> str:
    """With a slash at its end."""
    parts = urlsplit(typed.strip())
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.query or parts.fragment:
        raise CourseError(
            f"--url is {typed!r}: give the site's whole address, such as https://maths.example.edu/."
        )
    if not all(each.isascii() and (each.isalnum() or each in "/-_.~%") for each in parts.path):
        raise CourseError(f"--url is {typed!r}: keep its path to letters, digits, and - _ . ~")
    return f"{parts.scheme}://{parts.netloc.lower()}{parts.path.rstrip('/')}/"


def make_links(
    course: Course,
    roster: Path | None,
    staff: Sequence[str],
    renewed: Sequence[str],
    url: str | None,
    file: Path,
) -> list[str]:
    """Returns what to tell the instructor."""
    output, address = Output(course.root, file, "-o"), url and public_address(url)
    output.check()
    said = enrol_class(course, roster).done if roster else []
    with course.gradebook(None) as gradebook, gradebook.engine.connect() as connection:
        people = {key: person for key, person in read_people(connection).items() if not is_pseudonym(key)}
    directory = Directory(people.values())
    with site_database(course) as engine, engine.begin() as connection:
        address = address or setting(connection, "url")
        if not address:
            raise CourseError("Give --url, the address at which students reach the site.")
        put_setting(connection, "url", address)
        for student in people:
            accounts.admit(connection, student)
        named = {directory.find(each) or each.strip() for each in staff}
        for person in named:
            if not 0 < len(person) <= 128 or not person.isprintable():
                raise CourseError(f"--staff is {person!r}: give an id of at most 128 characters.")
            # A link that was sent out as a student's must not come to open the staff pages.
            if not accounts.admit(connection, person, staff=True).staff:
                accounts.renew(connection, person, staff=True)
        for typed in renewed:
            person = directory.find(typed) or typed
            if not (account := accounts.by_id(connection, person)):
                raise CourseError(f"{typed} has no link to renew.")
            accounts.renew(connection, person, account.staff)
        everyone = sorted(accounts.accounts(connection).values(), key=lambda each: (each.staff, each.id))
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(["student_id", "link"])
    writer.writerows([each.id, each.link(address)] for each in everyone)
    output.write(text.getvalue())
    file.chmod(0o600)
    teachers = [each.id for each in everyone if each.staff]
    said.append(f"Links in {file}: {len(everyone)}. Send each person their own, and nobody the file.")
    if teachers:
        said.append(f"The last rows are staff, whose links open everything: {', '.join(teachers)}.")
    return said
