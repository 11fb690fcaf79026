"""Practice marks as `grade` does, and gives away nothing that is graded."""

import json
from dataclasses import replace

import pytest
from courses import exercise
from worksheets import bundled

from nbexact._answers.capture import capture
from nbexact._exercise.pool import Pool, write_frozen
from nbexact._notebooks.nbgrader.course import Course
from nbexact._student import layout, python
from nbexact._web.practice import tasks
from nbexact._web.practice.messages import Message
from nbexact._web.practice.offer import offer_of
from nbexact._web.refusal import Refused


def drawn(server, name, count=40):
    tickets = [server.ask(f"{name}/new")["ticket"] for _ in range(count)]
    return {server.parameters(name, ticket)["n"]: ticket for ticket in tickets}


def test_numbers_that_are_released_while_it_runs_are_withdrawn(server, course):
    def release(*values, folder="source/later"):
        variants = tuple({"who": "A", "n": n} for n in values)
        write_frozen(course.root / folder / "later.variants.json", {"few": Pool("drawn", variants)})

    # 4 is a named variant. Whatever `who` is, the answer would be the same.
    tickets = drawn(server, "few", 60)
    assert set(tickets) == {1, 2, 3}
    release(1.0)
    assert set(drawn(server, "few")) == {2, 3}
    for action in ("question", "check", "preview", "solution", "data"):
        assert server.ask(f"few/{action}", ticket=tickets[1])["refused"] == "withdrawn"
    release(2, folder=".nbexact/draws/earlier")
    assert set(drawn(server, "few", 10)) == {3}
    assert server.ask("few/new", ticket=tickets[3])["status"] == 200

    damaged = course.write("source/later/later.variants.json", "{")
    reply = server.ask("few/solution", ticket=tickets[1])
    release(1, 3)
    assert reply["refused"] == "broken" and damaged.name not in reply["message"]
    assert server.ask("few/new")["refused"] == "exhausted"
    assert "few has no numbers to spare" in tasks.prepare(server.offer, ["few"], "en")["few"]
    release(1)
    assert server.check("few", tickets[3], {"double": 6})["parts"]["double"]["outcome"] == "correct"


def test_a_draw_that_fails_the_audit_is_never_offered(server):
    # On 2, the mistake gives the right answer.
    tickets = drawn(server, "clash")
    assert set(tickets) == {3, 4}
    assert server.parameters("clash", server.ask("clash/new", ticket=tickets[3])["ticket"]) == {"n": 4}


def test_an_exercise_that_cannot_be_practised_is_refused_by_name(offer):
    assert tasks.prepare(offer, ["unruly"], "en")["unruly"].startswith("unruly: draw() changes")


def test_an_exercise_with_no_draw_is_offered_and_not_marked_while_it_is_homework(offer, course):
    def outcome(closed=()):
        ticket = tasks.answer(offer, "fixed", "en", "new", Message("-")).content["ticket"]
        message = Message("-", ticket, answers={"one": '["text", "1"]'})
        reply = tasks.answer(offer, "fixed", "en", "check", message, frozenset(closed))
        return reply.content["parts"]["one"]["outcome"]

    offered = tasks.prepare(offer, ["fixed", "alone"], "en")
    assert (offered["fixed"].unvarying, offered["alone"].in_notebook) == (["one"], ["twice"])
    assert outcome() == "correct"
    folder = course.root / "source" / "fixed"
    write_frozen(folder / "fixed.variants.json", {"fixed": Pool("drawn", ({},))})
    assert (outcome(), outcome([str(folder)])) == ("withheld", "correct")


def test_a_request_cannot_choose_its_numbers(server):
    ticket = server.ask("clash/new")["ticket"]
    name, _, signature = ticket.partition(".")
    for made_up in ("", name, f"0.{signature}", f"{name}.é", server.ask("costly/new")["ticket"]):
        assert server.ask("clash/solution", ticket=made_up)["refused"] == "withdrawn"
    assert server.ask("clash/new", parameters={"n": 2})["refused"] == "garbled"


def test_no_reply_holds_a_hidden_parameter_or_a_reference(server):
    ticket, numbers, _ = server.drawn("sample")
    page = server.address + "sample"
    answers = {"total": '["text", "1"]', "guess": '["text", "5"]'}
    replies = [
        server.ask(f"sample/{a}", ticket=ticket, answers=answers)
        for a in ("question", "data", "preview", "check")
    ]
    replies.append(server.ask("sample/notebook", ticket=ticket, dialect="python", page=page))
    assert {reply["status"] for reply in replies} == {200}
    assert str(numbers["centre"]) not in json.dumps(replies) and replies[3]["figure"] == ""
    assert str(numbers["centre"]) in server.ask("sample/solution", ticket=ticket)["html"]


def test_solutions_can_be_withheld_and_tickets_outlive_the_server(server, course):
    first, again = (offer_of(Course.open(course.root), solutions=False) for _ in range(2))
    ticket = tasks.answer(first, "clash", "en", "new", Message("a")).content["ticket"]
    assert "Square it" in tasks.answer(again, "clash", "en", "question", Message("a", ticket)).content["html"]
    assert replace(again, secret=server.offer.secret, solutions=True) == server.offer
    opened = tasks.answer(replace(again, solutions=True), "clash", "en", "solution", Message("a", ticket))
    assert opened.revealed == ("square",)
    with pytest.raises(Refused, match="withheld"):
        tasks.answer(again, "clash", "en", "solution", Message("a", ticket))


def test_practice_and_grade_give_the_same_verdicts(server, course):
    name = "stable_least_squares"
    ticket, parameters, sheet = server.drawn(name, start=1000)
    solved, parts = bundled(name), sheet.solved.value_parts
    written = {key: part.kind.written(sheet.target(key)) for key, part in parts.items()}
    mistaken = {
        key: part.kind.written(wrong)
        for key, part in parts.items()
        for rule in part.mistakes
        for wrong in sheet.values(part, rule)
    }
    first, *later = parts
    own = {first: parts[first].kind.target(-sheet.answer(first))}
    for key in later:
        (own[key],) = sheet.values(parts[key], parts[key].reference, own)
    fit = "import numpy as np\ndef fit(X, y):\n    return {}".format
    students = {
        "right": (written, fit("np.linalg.lstsq(X, y, rcond=None)[0]")),
        "mistaken": (written | mistaken, fit("np.linalg.solve(X.T @ X, X.T @ y)")),
        "carried": ({key: parts[key].kind.written(value) for key, value in own.items()}, fit("1 / 0")),
        "careless": (dict.fromkeys(parts, "2 +") | {first: "17/3", later[0]: None}, fit("y")),
    }
    practised, sources = {}, {}
    for student, (values, function) in students.items():
        sources[student] = {key: python.assign({key: value}) for key, value in values.items()} | {
            "fit": function
        }
        exec("\n".join(sources[student].values()), namespace := {})
        answers = {
            key: capture(namespace, key, sheet.calls(part)) for key, part in sheet.solved.parts.items()
        }
        verdicts = server.ask(f"{name}/check", ticket=ticket, answers=answers)["parts"]
        practised[student] = {key: [v["outcome"], v["credit"], v["mistake"]] for key, v in verdicts.items()}
    assert "np.linalg.qr" in server.ask(f"{name}/solution", ticket=ticket)["html"]

    course.source("same", [exercise(name, f"values: {json.dumps(parameters)}")])
    course.nbexact("release", "same")
    for student, code in sources.items():
        course.hand_in("same", student, {layout.answer_id(name, key): code[key] for key in solved.parts})
    course.nbexact("grade", "same", "--jobs", "1")
    for student in students:
        graded = course.verdicts("same", student)["notebooks"][0]["exercises"][0]["parts"]
        # Nobody reviews practice, so it calls unreadable what `grade` shows to a person.
        for verdict in graded:
            if (verdict.get("cause") or "").startswith("unreadable:"):
                verdict["outcome"] = "unreadable"
        assert practised[student] == {v["name"]: [v["outcome"], v["credit"], v["mistake"]] for v in graded}
    seen = {verdict[0] for verdicts in practised.values() for verdict in verdicts.values()}
    assert seen >= {"correct", "mistake", "wrong", "follow_through", "unreadable", "missing"}

    # Now that they are graded, these numbers are gone, and so is the code that is everyone's answer.
    assert server.ask(f"{name}/solution", ticket=ticket)["refused"] == "withdrawn"
    solution = server.ask(f"{name}/solution", ticket=server.ask(f"{name}/new")["ticket"])["html"]
    assert "np.linalg.qr" not in solution and "also asked for in graded work" in solution


def test_a_solution_that_fails_on_a_small_draw_is_named_as_the_cause(course, offer):
    course.write(
        "exercises/failing.py",
        "from nbexact import *\n"
        "exercise = Exercise(lambda rng: dict(n=rng.randint(1, 3)), en='Halve.')\n"
        "exercise.ask('half', Number(), en='Halve n.')\n",
    )
    course.write("solutions/failing.py", "def half(n): return 'half of it'")
    assert "solutions/failing.py" in tasks.prepare(offer, ["failing"], "en")["failing"]
