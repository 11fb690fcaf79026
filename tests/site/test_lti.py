"""The site in an LMS: registration, launches, Deep Linking, the class and marks, against a stand-in."""

import json
import os
import re
import signal
import socket
from types import SimpleNamespace
from urllib.parse import urlencode

import pytest
from browser import chromium  # noqa: F401
from courses import TestCourse, exercise
from databases import url  # noqa: F401
from lti_platform import CLAIM, MEMBERSHIP, SPEC, Canvas, Launched, Moodle, new_key
from sites import Server, add_step, field, from_now, right_answers, schedule, until

from nbexact._book.facts import Person
from nbexact._book.people import Directory
from nbexact._lms.course_page import course_page
from nbexact._lms.lti import calls
from nbexact._lms.lti.platform import LtiError, Platform
from nbexact._notebooks.nbgrader.course import Course

STUDENTS = ["ann", "bob", "cy", "di", "ed", "flo", "gus", "hal", "ivy", "jo", "kim", "lee"]


def make_course(root, config=""):
    course = TestCourse(root / "course", config, pool_size=4)
    add_step(course)
    course.source("hw", [exercise("step")])
    course.nbexact("release", "hw")
    schedule(course, "hw", from_now(days=1))
    return course


def secret_of(printed):
    return re.search(r"/-/lti/register#(\w+)", printed)[1]


def register(server, secret, query):
    offer = {
        "secret": secret,
        "configuration": query["openid_configuration"],
        "token": query["registration_token"],
    }
    return server.visitor().post("-/lti/register", json=offer).json()


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """Ann and Bob were on a roster before there was an LMS."""
    course = make_course(tmp_path_factory.mktemp("lti"))
    course.source("quiz", [exercise("step")])
    course.nbexact("release", "quiz")
    schedule(course, "quiz", from_now(days=1), minutes=30)
    server = Server(course, ["step"])
    server.let_in(["ann", "bob", "absent"], ["tess@example.org"])
    with Moodle() as lms:
        for login in STUDENTS:
            lms.add(login)
        lms.users[lms.number("ann")].login = "a.tester"
        lms.add("tess", role="Instructor")
        lms.add("tom", role="Instructor", listed_as="Learner")
        secret = secret_of(course.nbexact("lti", "--lms-course", lms.course_page))
        server.start()
        try:
            assert register(server, secret, lms.registration_query()) == {"registered": True}

            def launch(login, activity=None, **options):
                return Launched(server.address, lms, login, activity, **options)

            made = {name: launch("tess").choose(name) for name in ("hw", "quiz", "Descent")}
            yield SimpleNamespace(
                course=course, server=server, lms=lms, launch=launch, secret=secret, hw=made["hw"], made=made
            )
        finally:
            server.stop()
    log = server.log.read_text()
    assert not any(each in log for each in ("Traceback", "SESSKEY", secret)), log


def class_of(course):
    with Course.open(course.root).gradebook(None) as gradebook:
        return {each.id: each.lms_user_id for each in gradebook.students}


def staff_page(site):
    teacher = site.launch("tess", site.hw)
    return teacher.go("GET", f"{site.server.address}-/lti")


def why(site, student, assignment="hw"):
    row = staff_page(site).page.select_one(f'[data-assignment={assignment}] [data-student="{student}"]')
    return row["data-reason"] if row else None


def try_again(site):
    teacher = staff_page(site)
    teacher.go("POST", teacher.reply.url, {"_xsrf": teacher.proof})


def hand_in(site, login, right=("slope", "moved", "shape"), assignment="hw", activity=None):
    """Each part is worth a point. Returns their id."""
    student = site.launch(login, activity or site.made[assignment])
    answers = right_answers(site.course, assignment, student.person)
    student.ask(assignment, "start")
    student.ask(assignment, "finish", {field(assignment, part): answers[part] for part in right})
    return student.person


def rescore(site, person, score):
    """The slope, as the formgrader would."""
    with Course.open(site.course.root).gradebook(None) as gradebook:
        notebook = gradebook.find_submission_notebook("hw", "hw", person)
        next(each for each in notebook.grades if "slope" in each.name).manual_score = score
        gradebook.db.commit()


def holds(site, login, score, activity=None):
    until(lambda: site.lms.grade(activity or site.hw, login).final == score)


def test_a_secret_registers_once_and_only_with_the_named_moodle(site):
    lms, query = site.lms, site.lms.registration_query()
    assert register(site.server, site.secret, query)["refused"] == "uninvited"
    assert "It is registered" in site.course.nbexact("lti")
    secret = secret_of(site.course.nbexact("lti", "--renew"))
    with Moodle() as other:
        assert register(site.server, "", other.registration_query())["refused"] == "uninvited"
        assert register(site.server, secret, other.registration_query())["refused"] == "invited_another"
        assert other.calls == []
    assert register(site.server, secret, query | {"registration_token": "stale"})["refused"] == "call_refused"
    assert register(site.server, secret, query) == {"registered": True}
    assert register(site.server, secret, query)["refused"] == "uninvited"
    assert f"{SPEC}lti-ags/scope/lineitem" not in lms.tool["scope"].split()


@pytest.mark.parametrize(
    ("options", "said"),
    [
        (["--lms-course", "https://moodle.example.edu/"], "Give --lms-course"),
        (["--lms-course", "http://moodle.example.edu/course/view.php?id=2"], "must start with https://"),
        (["--lms-course", "https://moodle.example.edu/course/view.php?id=2"], "add --renew"),
        (["--url", "http://maths.example.edu/"], "needs https://"),
        (["--url", "https://maths.example.edu/"], "add --renew"),
        (["--client-id", "1"], "Give both"),
        (["--issuer", "https://canvas.example.edu"], "--issuer is part of a Canvas registration"),
        (["--client-id", "1", "--deployment-id", "2"], "are for Canvas"),
    ],
)
def test_a_wrong_call_changes_nothing(site, options, said):
    assert said in site.course.nbexact("lti", *options, status=2)
    assert site.lms.course_page in site.course.nbexact("lti")


def test_deep_linking_gives_an_assignment_a_column_and_practice_none(site):
    homework, practice = (site.lms.activities[site.made[name]] for name in ("hw", "Descent"))
    assert homework["lineItem"] == {"label": "hw", "scoreMaximum": 3, "resourceId": "hw"}
    assert "lineItem" not in practice
    assert site.launch("cy", site.made["Descent"]).reply.url == f"{site.server.address}step"
    assert site.launch("cy").refusal == "not_a_teacher"


def test_a_student_reaches_the_assignment_and_a_teacher_the_staff_pages(site):
    student = site.launch("cy", site.hw)
    assert (student.reply.url, student.person) == (f"{site.server.address}-/work/hw", "cy@example.org")
    assert f"frame-ancestors 'self' {site.lms.url}" in student.reply.headers["Content-Security-Policy"]
    assert [student.get(path).status_code for path in ("-/staff", "-/lti")] == [403, 403]
    teacher = site.launch("tess", site.hw)
    assert (teacher.person, teacher.get("-/staff").status_code) == ("tess@example.org", 200)


@pytest.mark.parametrize(
    ("claims", "refusal"),
    [
        ({"exp": 1_700_000_060, "iat": 1_700_000_000}, "expired"),
        ({"iss": "https://moodle.example.edu"}, "other_platform"),
        ({"aud": "another-tool"}, "other_platform"),
        ({"aud": [Moodle.client_id, "another-tool"]}, "other_platform"),
        ({f"{CLAIM}deployment_id": "8"}, "other_deployment"),
        ({f"{CLAIM}context": {"id": "3"}}, "other_course"),
        ({f"{CLAIM}context": None}, "other_course"),
        ({"nonce": "of another login"}, "replayed"),
        ({f"{CLAIM}message_type": "LtiSubmissionReviewRequest"}, "unsupported"),
        ({"sub": ""}, "nobody"),
        (
            {f"{CLAIM}roles": ["http://purl.imsglobal.org/vocab/lis/v2/institution/person#Instructor"]},
            "visitor",
        ),
        ({f"{CLAIM}roles": [f"{MEMBERSHIP}Learner"]}, "dummy"),
        ({f"{CLAIM}custom": {"assignment": "<b>gone</b>"}}, "not_offered"),
    ],
)
def test_a_launch_is_refused(site, claims, refusal):
    visitor = site.launch("tess", site.made["Descent"], claims=claims)
    assert (visitor.refusal, visitor.page.b) == (refusal, None)
    assert visitor.get("-/work/hw").status_code == 401


def test_a_launch_is_good_once_and_in_the_browser_that_asked(site):
    student, stranger = (site.launch("cy", site.hw, stop=True) for _ in range(2))
    cookies = student.http.cookies.copy()
    assert stranger.go("POST", *student.signed).refusal == "replayed"
    assert student.go("POST", *student.signed).refusal is None
    stranger.http.cookies = cookies
    assert stranger.go("POST", *student.signed).refusal == "replayed"


def test_only_the_platforms_key_is_believed_and_it_may_change(site):
    assert site.launch("cy", site.hw, key=new_key()).refusal == "wrongly_signed"
    student = site.launch("cy", site.hw, stop=True)
    address, fields = student.signed
    for token in ("", "a.b.c", fields["id_token"].rpartition(".")[0] + "."):
        assert student.go("POST", address, fields | {"id_token": token}).refusal == "wrongly_signed"
    site.lms.key, site.lms.kid = new_key(), "second"
    until(lambda: site.launch("cy", site.hw).refusal is None)


def test_a_login_from_another_platform_goes_nowhere(site):
    fields = site.lms.login_fields("cy", site.hw) | {"iss": "https://moodle.example.edu"}
    reply = site.server.visitor().post("-/lti/login", headers={}, data=fields, allow_redirects=False)
    assert (reply.status_code, "does not know" in reply.text) == (403, True)


def test_the_whole_class_is_enrolled_and_a_tutor_leaves_it(site):
    known = class_of(site.course)
    assert known["ann"] == site.lms.number("a.tester")
    assert {"lee@example.org", "tom@example.org"} <= known.keys()
    assert not {"ann@example.org", "tess@example.org"} & known.keys()
    assert site.launch("tom", site.hw).get("-/staff").status_code == 200
    site.lms.add("late")
    try_again(site)
    until(lambda: "late@example.org" in class_of(site.course))
    assert "tom@example.org" not in class_of(site.course)


def test_a_link_and_a_launch_are_one_person_in_either_order(site):
    slope = field("hw", "slope")
    site.server.visitor("ann").save("hw", slope="41")
    assert site.launch("a.tester", site.hw).save("hw")["fields"][slope]["answer"] == "41"

    site.launch("di", site.hw).save("hw", slope="42")
    site.server.let_in(["di"], [])
    assert "di" not in site.server.links
    assert site.server.visitor("di@example.org").save("hw")["fields"][slope]["answer"] == "42"


def test_an_edited_address_makes_nobody_a_classmate_or_staff(site):
    lms = site.lms
    lms.users[lms.number("ed")].email = "bob@example.org"
    assert site.launch("ed", site.hw).person == "ed@example.org"
    as_pulled = Person("cy@example.org", email="cy@example.org", lms_user_id=lms.number("ed"))
    people = [Person(key, lms_user_id=number or "") for key, number in class_of(site.course).items()]
    assert Directory(people).identify(as_pulled) == "ed@example.org"

    lms.add("eve", "Bob Tester", "bob@example.org")
    lms.add("fay", "Tess Tester", "tess@example.org")
    lms.add("gil", email="absent@example.org")
    assert [site.launch(each, site.hw).refusal for each in ("eve", "fay", "gil")] == ["unconfirmed"] * 3

    teacher = staff_page(site)
    assert [each.text for each in teacher.page.select("form h3")] == [
        "Bob Tester",
        "Tess Tester",
        "Gil Tester",
    ]
    assert "bob already comes in by another account" in teacher.page.text
    for login, typed, status in [("fay", "tess@example.org", 400), ("fay", "", 200), ("gil", "absent", 200)]:
        fields = {"_xsrf": teacher.proof, "user": lms.number(login), "person": typed}
        assert teacher.go("POST", f"{site.server.address}-/lti", fields).reply.status_code == status
    assert [site.launch(each, site.hw).person for each in ("fay", "gil")] == ["fay", "absent"]


def test_a_newcomer_does_not_inherit_work_by_a_name(site):
    site.server.let_in(["worker"], [])
    site.server.visitor("worker").save("hw", slope="1")
    site.lms.add("thief", "Worker Tester", "worker@example.org")
    assert site.launch("thief", site.hw).refusal == "unconfirmed"


def test_a_newcomer_does_not_become_a_classmate_who_has_yet_to_come(site):
    site.server.let_in(["awaited"], [])
    site.lms.add("double", "Awaited Tester", "awaited@example.org")
    assert site.launch("double", site.hw).refusal == "unconfirmed"
    site.lms.add("awaited")
    assert site.launch("awaited", site.hw).person == "awaited"


def test_a_mark_goes_back_when_final_and_again_when_it_changes(site):
    lms = site.lms
    site.launch("bob", site.hw).save("hw", slope="1")
    # Its clock is ahead of ours, so that a second score with our own time would be refused.
    lms.clock_ahead = 3600
    person = hand_in(site, "flo", ["slope", "shape"])
    holds(site, "flo", 2)
    lms.clock_ahead = 0
    lms.grade(site.hw, "flo").comment = "See me."
    rescore(site, person, 0.25)
    holds(site, "flo", 1.25)
    until(lambda: why(site, person) is None)
    assert [each["scoreGiven"] for each in lms.sent(site.hw, "flo")] == [2, 1.25]
    assert lms.grade(site.hw, "flo").comment == "See me."
    assert lms.sent(site.hw, "bob") == []


def test_a_teachers_override_is_left_alone_until_it_is_lifted(site):
    lms, person = site.lms, hand_in(site, "gus")
    holds(site, "gus", 3)
    lms.override(site.hw, "gus", 1.5)
    rescore(site, person, 0)
    until(lambda: why(site, person) == "overridden")
    row = staff_page(site).page.select_one(f'[data-assignment=hw] [data-student="{person}"]')
    assert all(each in row.text for each in ("Gus Tester", "1.5 / 3", "lift the override"))
    assert row.form is None
    assert len(lms.sent(site.hw, "gus")) == 1
    lms.grade(site.hw, "gus").overridden = False
    try_again(site)
    holds(site, "gus", 2)


def test_staff_see_why_a_mark_has_not_arrived(site):
    lms = site.lms
    lms.grade(site.hw, "hal").locked = True
    lms.override(site.hw, "ivy", None)
    locked, hidden = hand_in(site, "hal"), hand_in(site, "ivy")
    site.server.let_in(["guest"], [])
    site.server.visitor("guest").ask("hw", "finish", {field("hw", "shape"): "convex"})
    until(
        lambda: (
            [why(site, each) for each in (locked, hidden, "guest")] == ["locked", "not_kept", "not_in_lms"]
        )
    )
    until(lambda: "To look at in the LMS" in site.launch("tess", site.hw).get("-/staff").text)
    lms.grade(site.hw, "hal").locked = False
    try_again(site)
    holds(site, "hal", 3)


def test_a_mark_waits_through_an_outage_and_a_restart(site):
    lms = site.lms
    lms.faults["scores"] = 503, "Maintenance"
    person = hand_in(site, "jo")
    until(lambda: why(site, person) == "call_refused")
    site.server.stop(signal.SIGINT)
    lms.faults.clear()
    site.server.start()
    holds(site, "jo", 3)
    lms.tokens.clear()
    rescore(site, person, 0)
    holds(site, "jo", 2)


def test_a_tests_marks_wait_for_its_close_and_are_rescaled(site):
    lms, quiz = site.lms, site.made["quiz"]
    lms.activities[quiz]["lineItem"]["scoreMaximum"] = 20
    person = hand_in(site, "kim", ["slope"], "quiz")
    # Homework that is handed in later arrives, so the test has had its chance.
    hand_in(site, "kim")
    holds(site, "kim", 3)
    assert lms.sent(quiz, "kim") == []
    with site.course.gradebook() as gradebook:
        gradebook.update_or_create_assignment("quiz", duedate=from_now())
    holds(site, "kim", 6.66667, quiz)
    until(lambda: "1 of 1" in staff_page(site).page.select_one("[data-assignment=quiz]").text)
    assert why(site, person, "quiz") is None


def test_a_copied_activity_that_opens_other_work_gets_no_marks(site):
    copy = str(len(site.lms.activities) + 1)
    site.lms.activities[copy] = site.lms.activities[site.hw] | {"custom": {"assignment": "quiz"}}
    site.launch("tess", copy)
    until(lambda: "last opened something else" in staff_page(site).page.text)


def test_an_activity_that_is_given_other_content_loses_the_first_ones_marks(site):
    lms, logins = site.lms, ("max", "ned", "oz")
    reused = site.launch("tess").choose("hw")
    for login in logins:
        lms.add(login)
        hand_in(site, login)
    for login in logins:
        holds(site, login, 3, reused)
    lms.override(reused, "ned", 1.5)
    lms.grade(reused, "oz").locked = True

    # Another test gives the quiz's own column a new maximum.
    quiz = lms.activities[site.made["quiz"]]
    lms.activities[reused] = quiz | {"lineItem": quiz["lineItem"] | {"scoreMaximum": 3}}
    site.launch("tess", reused)
    until(lambda: "opened before: 1." in staff_page(site).page.text)
    assert [lms.grade(reused, each).final for each in logins] == [None, 1.5, 3]
    assert lms.grade(reused, "ned").raw is None
    lms.grade(reused, "oz").locked = False
    try_again(site)
    holds(site, "oz", None, reused)
    until(lambda: "opened before" not in staff_page(site).page.text)

    lms.activities[reused] = lms.activities[site.hw]
    site.launch("tess", reused)
    holds(site, "max", 3, reused)


def test_in_a_frame_with_third_party_cookies_blocked(site, chromium):  # noqa: F811
    lms = site.lms
    with chromium.new_context() as context:
        page, errors = context.new_page(), []
        page.on("pageerror", errors.append)
        restriction = dict.fromkeys(
            (
                "enableThirdPartyCookieRestriction",
                "disableThirdPartyCookieMetadata",
                "disableThirdPartyCookieHeuristics",
            ),
            True,
        )
        devtools = context.new_cdp_session(page)
        devtools.send("Network.enable")
        devtools.send("Network.setCookieControls", restriction)
        frame = page.frame_locator("iframe")

        secret = secret_of(site.course.nbexact("lti", "--renew"))
        address = f"{site.server.address}-/lti/register?{urlencode(lms.registration_query())}#{secret}"
        page.goto(f"{lms.url}/manage?{urlencode({'url': address})}")
        frame.locator("#done").wait_for()

        page.goto(lms.activity_page("tess"))
        frame.get_by_label("Choose hw").click()
        activity = frame.locator("#activity").inner_text()

        page.goto(lms.activity_page("lee", activity))
        frame.locator("main[data-ready]").wait_for()
        probe = "document.cookie = 'probe=1; SameSite=None; Secure', document.cookie"
        assert "probe" not in page.frames[1].evaluate(probe)
        # Chromium fetches a link that has the attribute `download` without the frame's cookies.
        for place in ("work", "hand-in"):
            page.frames[1].goto(f"{site.server.address}-/{place}/hw")
            with page.expect_download() as download:
                frame.get_by_text("Download your notebook").click()
            assert "lee@example.org" in download.value.path().read_text()
        page.goto(lms.activity_page("lee", activity))
        frame.locator("main[data-ready]").wait_for()
        slope = frame.locator("form[data-part=slope]")
        slope.locator("[name=answer]").fill(right_answers(site.course, "hw", "lee@example.org")["slope"])
        slope.locator("button.check").click()
        frame.locator("form[data-part=slope][data-outcome=correct]").wait_for()
        frame.locator("#finish").click()
        frame.locator("#confirm").click()
        holds(site, "lee", 1, activity)

        page.goto(lms.activity_page("lee", site.made["Descent"]))
        frame.locator("form[data-part=slope] [name=answer]").wait_for()
        assert errors == []


def test_a_browser_that_keeps_no_cookie_is_offered_a_new_tab(site):
    student = site.launch("cy", site.hw, stop=True)
    login = site.lms.tool["initiate_login_uri"]
    first = student.http.post(login, site.lms.login_fields("cy", site.hw), allow_redirects=False)
    student.http.cookies.clear()
    student.go("GET", site.server.address + first.headers["Location"][1:])
    student.go("GET", site.server.address + student.page.select_one("a[target=_blank]")["href"][1:])
    assert student.go("POST", *student.form(student.page.form)).person == "cy@example.org"


def test_a_call_goes_to_the_platform_alone_and_is_bounded(monkeypatch):
    with Moodle() as lms, Moodle() as other:
        platform = Platform(course_page(lms.course_page, ""))
        lms.faults = {
            "moved": (302, "", {"Location": f"{other.url}/view"}),
            "long": (302, "x" * 200_000, {"Location": "/"}),
        }
        monkeypatch.setattr(calls, "LONGEST_BYTES", 100_000)
        host = other.url.removeprefix("http://")
        for address, reason in [
            (other.url, "call_elsewhere"),
            (f"{lms.url}@{host}/", "call_elsewhere"),
            (f"{lms.url}\\@{host}/", "call_elsewhere"),
            (f"{lms.url}/moved", "call_refused"),
            (f"{lms.url}/long", "call_too_long"),
        ]:
            with pytest.raises(LtiError) as refused:
                calls.call(platform, "GET", address, "token").read(dict)
            assert refused.value.reason == reason
        assert other.calls == []


def test_a_call_to_a_silent_platform_is_given_up(monkeypatch):
    monkeypatch.setattr(calls, "SECONDS", 0.1)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        address = f"http://127.0.0.1:{silent.getsockname()[1]}"
        with pytest.raises(LtiError, match="did not answer"):
            calls.call(Platform(course_page(f"{address}/courses/1", "")), "GET", address)


@pytest.mark.parametrize(
    "url", ["postgresql" if os.getenv("NBEXACT_TEST_POSTGRES") else "sqlite"], indirect=True
)
def test_canvas_is_set_up_by_hand_and_served_by_two_processes(tmp_path, url):  # noqa: F811
    course = make_course(tmp_path, f"c.CourseDirectory.db_url = {url!r}")
    server, twin = Server(course), Server(course)
    with Canvas() as lms:
        number = lms.add("ann")
        lms.add("bob")
        lms.add("tess", role="Instructor")
        with Course.open(course.root).gradebook(None) as gradebook:
            gradebook.add_student("s1001", lms_user_id=number)
        printed = course.nbexact("lti", "--lms-course", lms.course_page, "--url", server.address)
        lms.paste(json.loads(printed[printed.index("{") : printed.rindex("}") + 1]))
        course.nbexact("lti", "--client-id", lms.client_id, "--deployment-id", lms.deployment_id)
        server.start()
        try:
            twin.start()

            def launch(login, activity=None, **options):
                return Launched(server.address, lms, login, activity, **options)

            site = SimpleNamespace(course=course, server=server, lms=lms, launch=launch)
            assert launch("tess", claims=lms.in_course("21")).refusal == "other_course"
            site.hw = launch("tess").choose("hw")
            student = launch("bob", site.hw, stop=True)
            cookies = student.http.cookies.copy()
            assert student.go("POST", f"{twin.address}-/lti/launch", student.signed[1]).person == "bob"
            student.http.cookies = cookies
            assert student.go("POST", *student.signed).refusal == "replayed"
            assert hand_in(site, "ann", activity=site.hw) == "s1001"
            assert class_of(course) == {"s1001": number, "bob": lms.number("bob")}
            holds(site, "ann", 3)

            until(lambda: "1 of 1" in staff_page(site).page.text)
            # Canvas has no overrides: a teacher's mark simply replaces the tool's.
            grade = lms.grade(site.hw, "ann")
            grade.raw, grade.comment = 1, "Added once."
            rescore(site, "s1001", 0)
            until(lambda: why(site, "s1001") == "overridden")
            teacher = staff_page(site)
            teacher.go("POST", *teacher.form(teacher.page.select_one("[data-student] form")))
            holds(site, "ann", 2)
        finally:
            server.stop()
            twin.stop()
    first, second = lms.sent(site.hw, "ann")
    extension = "https://canvas.instructure.com/lti/submission"
    assert [each[extension]["new_submission"] for each in (first, second)] == [True, False]
    assert first["submission"] == second["submission"]
    assert "comment" not in second
