"""Whom a user of the LMS is taken for, when all that says so is what they can edit."""

import pytest

from nbexact._book.facts import Person
from nbexact._lms.lti.matching import Known, Matched, match
from nbexact._lms.lti.profiles import Profile

CLASS = [f"s{number}" for number in range(300)]


def roster(key):
    return {key(each): Person(key(each), each, "Tester", f"{each}@example.org") for each in CLASS}


def user(student, login=None, **claims):
    login = login or student
    return Profile(
        f"user {login}", "", "student", student, "Tester", f"{student}@example.org", login, **claims
    )


def matched(users, people, is_canvas=False, taken=(), linked=()):
    return match(users, Known(people, (), dict(taken), (), linked), is_canvas)


@pytest.mark.parametrize("key", [str, "{}@example.org".format], ids=["logins", "addresses"])
def test_a_classmates_name_and_address_are_not_believed_where_logins_tell_who_is_who(key):
    people, honest, impostor = roster(key), list(map(user, CLASS[2:])), user("s0", login="s1")
    found = matched([*honest, impostor], people)
    assert [found[each.user].person for each in honest] == list(map(key, CLASS[2:]))
    assert found[impostor.user].person is None

    taken = {key(each.login): each for each in honest}
    assert matched([user("s0", login="visitor")], people, taken=taken) == {
        "user visitor": Matched(None, (key("s0"),))
    }
    # Nor does the impostor keep their classmate out.
    assert matched([impostor, user("s0")], people, taken=taken)["user s0"] == Matched(key("s0"))


@pytest.mark.parametrize(("is_canvas", "person"), [(True, "s0"), (False, None)])
def test_a_student_number_is_proof_in_canvas_but_can_be_edited_in_moodle(is_canvas, person):
    users = [*map(user, CLASS[1:]), user("s0", login="other", sourced_id="s0")]
    assert matched(users, roster(str), is_canvas)["user other"].person == person


def test_a_class_whose_logins_tell_nothing_comes_in_but_no_latecomer_takes_over_a_link():
    people, users = roster(str), [user(each, login=f"u{each}") for each in CLASS]
    assert [each.person for each in matched(users, people).values()] == CLASS
    taken = dict(zip(CLASS[1:], users[1:], strict=True))
    assert matched(users[:1], people, taken=taken)["user us0"].person == "s0"
    assert matched(users[:1], people, taken=taken, linked=CLASS)["user us0"].person is None
