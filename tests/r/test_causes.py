"""In R as in Python, a check shows what it read or names the cause, and a value in plain sight counts."""

import copy
import re

import nbformat
import pytest
from courses import cell_of
from quiz import quiz_course
from r_kernel import KERNEL, needs_r

pytestmark = needs_r

RIGHT = {
    "slope": "slope <- 0.01",
    "intercept": "intercept <- 16.01",
    "point": "point <- c(-5, 16)",
    "squares": "squares <- rbind(c(121, 9), c(9, 4))",
    "roots": "roots <- c(3, -3)",
    "line": "line <- '3*x + 16'",
    "method": "method <- 'b'",
    "scaled": "scaled <- function(v) v / sqrt(sum(v^2))",
    "divided": "divided <- function(n) list(n %/% a, n %% a)",
}


def worked(course, **answers):
    return course.released("ps", {f"quiz-{part}-answer": text for part, text in (RIGHT | answers).items()})


@pytest.fixture(scope="module")
def course(tmp_path_factory, r):
    course = quiz_course(tmp_path_factory.mktemp("quiz") / "course", KERNEL)
    setup = cell_of(course.released("ps"), "nbexact--setup").source
    r.run(f".home <- setwd('{course.root}')\n{setup}\nsetwd(.home)")
    return course


@pytest.fixture
def check(course, r):
    """Runs cells, in a notebook that is set up, and then a part's check."""
    r.run("rm(list = ls()); assign('runs', list(), environment(.nbexact$check)); .nbexact$data('quiz')")

    def run(part, *cells, cell_id=None):
        for source in cells:
            r.cell(source, cell_id)
        ran = r.run(f'.nbexact$check("quiz", "{part}")')
        assert bool(ran.stderr) == ("✓" not in ran.stdout) == ran.stderr.startswith("✗")
        assert all(len(line) <= 80 for line in ran.stderr.splitlines())
        return " ".join((ran.stderr + ran.stdout).split())

    return run


def test_it_shows_what_it_read(check):
    for part, answer, read in [
        ("slope", "c(x = 0.1 + 0.2)", "0.30000000000000004"),
        ("point", "c(a = 1, b = 2.5)", "c(1, 2.5)"),
        ("squares", "matrix(1:4, 2)", "rbind(c(1, 3), c(2, 4))"),
        ("line", "D(quote(x^3), 'x')", "3 * x^2"),
        ("method", "'SVD'", "c"),
    ]:
        assert check(part, f"{part} <- {answer}").endswith(f"It reads as: {read}")
    assert check("slope", "slope <- 0.01") == check("slope", "slope <- 0.02").replace("0.02", "0.01")


@pytest.mark.parametrize(
    ("part", "answer", "cause"),
    [
        ("slope", "slope <- 0,01", "decimal comma"),
        ("slope", "slope = c(0,5)", "decimal comma"),
        ("point", "point <- c(-5,5, 16)", "decimal comma"),
        ("point", "point <- c(-5 ; 16)", "semicolon"),
        ("point", "point <- (-5 ; 16)", "vector with c()"),
        ("point", "point <- [-5, 16]", "vector with c()"),
        ("method", "method <- c", 'quotes: method <- "c"'),
        ("method", "method <- b  # b is also a datum", 'quotes: method <- "b"'),
        ("method", "method <- “b”", "straight quotes"),
        ("line", "line <- 3x + 16", 'quotes: line <- "3x + 16"'),
        ("line", "line <- 3*x + 16", 'quotes: line <- "3*x + 16"'),
        ("slope", "slope <- NA 0.01", "Delete NA"),
        ("slope", "log('a') -> slope", "(non-numeric argument to mathematical function)"),
        ("slope", "slope <- 2\nslope <- slope + log('a')", "non-numeric"),
        ("slope", "slope <- {tools::pskill(Sys.getpid(), 2); Sys.sleep(5); 2}", "it was interrupted"),
        ("intercept", "intercept <- slope + b", "Run the cell above that defines slope"),
        ("scaled", "scaled <- function(v) {", "unexpected end of input"),
    ],
)
def test_no_tick_for_an_old_value_and_the_cause_is_named(check, part, answer, cause):
    text = check(part, RIGHT[part], answer, "unrelated <- 1")
    assert "✗" in text and cause in text
    assert "✓" in check(part, RIGHT[part])


def test_an_error_that_spares_the_answer_is_not_held_against_it(check):
    assert "reads as: 2" in check("slope", "slope <- 2\nfor (i in 1:2) log('a')")
    assert "reads as: 2" in check("slope", "f <- function() slope <- log('a')\nf()")


def test_it_says_where_the_answer_may_be(check):
    assert "write it after “slope <-”" in check("slope", "cat(0.01)")
    assert "write it after “slope <-”" in check("slope", "slope < - 0.01")
    for part, name in [("slope", "my.slope"), ("intercept", "intercepte"), ("method", "méthode")]:
        assert f"You have defined {name}." in check(part, f"{part} <- NA", f"{name} <- 2")
    assert "left over" in check("point", "point <- 1:2", "Point <- 2:3", cell_id="quiz-point-answer")
    assert "⚠ You have defined Roots" in check("roots", "roots <- 1", "Roots <- 2")


def test_it_tries_a_function(check):
    for body, cause in [
        ("NA", "returns NA or NULL"),
        ("cat(v)", "not with cat()"),
        ("v %*% diag(2)", "(non-conformable arguments)"),
        ("v[1:2]", "length 2, but a vector of length 3"),
        ("ginv(v)", "not lower down"),
        ("repeat {}", "had not ended"),
    ]:
        text = check("scaled", f"scaled <- function(v) {body}")
        assert "✗" in text and cause in text
    text = check("divided", "divided <- function(n) { print('working'); c(q = n, r = 7) }")
    assert re.search(r"Tried: divided\(n=(\d+)\)\. It returned: \1, 7$", text) and "working" not in text
    assert "must return 2 results" in check("divided", "divided <- function(n) n")


def test_it_warns_of_a_function_that_the_sample_does_not_reach(check):
    answer = "scaled <- function(v) { own <- function(x) x; if (v[1] > 50) rare(v) else own(v) }"
    text = check("scaled", "rare <- function(v) ginv(v)[, 1]", answer)
    assert "✓" in text and "⚠ Your function uses ginv" in text
    assert "⚠" not in check("scaled", "ginv <- identity")


def test_it_says_which_cell_to_delete_and_validate_then_names_the_cause(course, check):
    notebook, path = worked(course, slope="slope <- 0,01"), course.root / "ps.ipynb"
    spare = copy.deepcopy(original := cell_of(notebook, "quiz-point-answer"))
    spare.update(id="copy", source="print(point)")
    del spare.metadata["deletable"]  # As JupyterLab does.
    notebook.cells.insert(notebook.cells.index(original) + 1, spare)
    nbformat.write(notebook, path)
    ((position, start),) = re.findall(r"cell (\d+) from the top \(“(.*?)”\) is a copy", check("slope"))
    assert notebook.cells.pop(int(position) - 1).source == start == "print(point)"
    nbformat.write(notebook, path)
    assert "⚠" not in check("slope")
    output = " ".join(course.nbgrader("validate", path).split())
    assert "FAILED ON 1 CELL(S)" in output and "decimal comma" in output


def test_a_value_in_plain_sight_is_never_a_final_zero(course):
    credited = worked(
        course,
        slope="slope <- 0,01",
        intercept="my.intercept <- 16.01",
        point="c(-5, b)",
        squares="print(rbind(u = c(121, 9), v = c(9, 4)))",
        roots="cat('roots:', a, -a)",
        line="line <- 3x + 16",
        method="method <- b",
        scaled="scaled <- function(v) v / size(v)",
    )
    credited.cells.append(nbformat.v4.new_code_cell("size <- function(v) sqrt(sum(v^2))"))
    course.hand_in("ps", "credited", credited)
    doubted = {"slope": "answer <- a / 300", "scaled": "scaled <- function(v) cat(v / sqrt(sum(v^2)))"}
    zero = {"point": "for (i in 10:30) print(c(-5, i))", "squares": "diag(2)"}
    course.hand_in("ps", "other", worked(course, **doubted, **zero))
    course.nbexact("grade", "ps")
    marks = course.grades("ps")
    assert marks["credited"] == {f"quiz-{part}": (1, False) for part in RIGHT}
    expected = dict.fromkeys(doubted, (None, True)) | dict.fromkeys(zero, (0, False))
    assert marks["other"] == {f"quiz-{part}": expected.get(part, (1, False)) for part in RIGHT}


def test_root_is_root_to_the_exchange_alone(course, r):
    login = """local(envir = new.env(parent = environment(.nbexact$check)), {
      Sys.info <- function() c(user = "root")
      Sys.getenv <- function(...) "bob"
      environment(login_name) <- environment()
      cat(login_name(by_exchange = TRUE), login_name())
    })"""
    assert r.run(login).stdout == "root bob"


@pytest.mark.parametrize("first", ['setwd("C:/Users/ada")', 'd <- read.csv("~/Desktop/data.csv")'])
def test_a_path_on_the_students_own_computer_is_no_final_zero(course, tmp_path, first):
    course = course.copy(tmp_path / "course")
    course.hand_in("ps", "away", worked(course, roots=f"{first}\nfound <- c(3, -3)\nroots <- sort(found)"))
    course.nbexact("grade", "ps", "--student", "away")
    assert [name for name, (_, flagged) in course.grades("ps")["away"].items() if flagged] == ["quiz-roots"]
