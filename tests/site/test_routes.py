"""Every address of the site, tried by a stranger, by a classmate, and by another site's page."""

import itertools
import re

import pytest
from courses import TestCourse, essay, exercise
from sites import add_step, from_now, right_answers, schedule, serving, until

from nbexact._web.site.routes import ROUTES

#: Stated here, and not read from the handlers, so that opening an address takes a change to this test.
PUBLIC = {"", "-/enter", "-/lti/register", "-/lti/keys", "-/lti/login", "-/lti/launch"}
SECRET = "Zanzibar"
MARKUP = "<script>alert(1)</script><img src=x onerror=alert(1)>"
#: What a classmate might add, in the hope that some address heeds it.
AS_ADA = dict.fromkeys(["student", "student_id", "id", "user"], "ada")


def examples(pattern):
    """Each choice of the pattern, for the homework, with ada wherever else a name goes."""
    pieces, names = [], itertools.chain(["hw"], itertools.repeat("hw" if "feedback/" in pattern else "ada"))
    for piece in re.split(r"(\([^()]*\))", pattern):
        if not piece.startswith("("):
            pieces.append([piece])
        else:
            pieces.append(piece[1:-1].split("|") if "|" in piece else [next(names)])
    paths = ["".join(each) for each in itertools.product(*pieces)]
    assert all(re.fullmatch(pattern, path) for path in paths)
    return paths


PRIVATE = [path for pattern in ROUTES if pattern not in PUBLIC for path in examples(pattern)]
STAFF = [path for path in PRIVATE if path.startswith(("-/staff", "-/lti"))]
OWN = [path for path in PRIVATE if path not in STAFF and path != "-/leave"]


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    course = TestCourse(tmp_path_factory.mktemp("site") / "course", pool_size=4)
    add_step(course)
    course.source("hw", [exercise("step"), essay("why", 0)])
    course.nbexact("release", "hw")
    schedule(course, "hw", from_now(days=1))
    with serving(course, ["ada", "bob", "cy", "dee", "eli"], ["teacher", "marker"]) as server:
        ada = server.visitor("ada")
        ada.save("hw", **right_answers(course, "hw", "ada"))
        ada.ask("hw", "finish", {"hw/why": f"{SECRET} {MARKUP}"})
        until(lambda: SECRET in ada.get("-/marks/hw/feedback/hw").text)
        yield server


def test_a_stranger_gets_nothing(server):
    stranger = server.visitor()
    for path in PRIVATE:
        assert [stranger.get(path).status_code, stranger.post(path, json={}).status_code] == [401, 401], path
    for path in PUBLIC:
        assert not re.search(rf"\b(ada|hw|{SECRET})\b", stranger.get(path).text), path


def test_a_cookie_that_was_edited_is_no_session(server):
    bob = server.visitor("bob")
    (cookie,) = bob.http.cookies
    *signed, signature = cookie.value.split("|")
    (adas,) = server.visitor("ada").http.cookies
    cookie.value = "|".join([*adas.value.split("|")[:-1], signature])
    assert signed and bob.get("-/work/hw").status_code == 401


def test_a_student_gets_no_staff_page(server):
    bob, teacher = server.visitor("bob"), server.visitor("teacher")
    for path in STAFF:
        assert [bob.get(path).status_code, bob.post(path, json={}).status_code] == [403, 403], path
    assert SECRET in teacher.get("-/staff/work/hw/student/ada").text


def test_a_classmate_reaches_only_their_own_work(server):
    ada, cy = server.visitor("ada"), server.visitor("cy")
    before = ada.save("hw")["fields"]
    for path in OWN:
        replies = [
            cy.get(path, params=AS_ADA),
            cy.post(path, params=AS_ADA, json={"field": "hw/why"}),
            cy.post(path, json=AS_ADA),
            cy.post(path, data=AS_ADA),
        ]
        assert not any(SECRET in each.text or each.status_code >= 500 for each in replies), path
    for path in ("-/marks/hw/feedback/..%2F..%2Fada%2Fhw%2Fhw", "_static/../site/site.db", "site/site.db"):
        assert cy.get(path).status_code in (404, 409), path
    assert ada.save("hw")["fields"] == before


def test_no_change_is_made_without_the_proof_or_from_another_site(server):
    others = {"Nbexact-Proof": server.visitor("ada").proof}
    for person, paths in [("dee", [*OWN, "-/leave"]), ("marker", STAFF)]:
        visitor = server.visitor(person)
        cross_site = {"Nbexact-Proof": visitor.proof, "Sec-Fetch-Site": "cross-site"}
        for path, headers in itertools.product(paths, [{}, others, cross_site]):
            assert visitor.post(path, headers, json={}).status_code == 403, (path, headers)
    token = server.links["ada"].partition("#")[2]
    assert server.visitor().post("-/enter", {}, json={"token": token}).status_code == 403


def test_a_students_text_stays_text_on_every_page(server):
    for person, paths in [("ada", OWN), ("teacher", STAFF)]:
        visitor = server.visitor(person)
        for path in paths:
            reply = visitor.get(path)
            assert not re.search(r"<script>alert|<img[^>]*onerror", reply.text), path
            assert "frame-ancestors" in reply.headers["Content-Security-Policy"], path


def test_size_and_rate_have_limits_and_no_link_is_in_the_log(server):
    eli = server.visitor("eli")
    assert eli.ask("hw", "save", {"hw/why": "a" * 60_000})["refused"] == "too_long"
    assert eli.ask("hw", "save", {"hw/why": "a" * 2_000_000})["refused"] == "too_large"
    assert any(eli.get("-/enter").status_code == 429 for _ in range(1000))
    assert server.visitor().get("").ok
    assert not any(link.partition("#")[2] in server.log.read_text() for link in server.links.values())
