"""Mark simulated students, by sound solutions and by planted errors, and hold the results to their targets.

    python benchmarks/fairness.py [--size 300] [--errors 2] [--seed 0] [--cases] [EXERCISE ...]

docs/marking.md has the figures. The exit status is 1 if a target is missed.

The students are simulated, and their answers go straight to the marking, with no notebook. Each bundled
exercise has a pool of 200 variants, and is sat by these:

- Honest (60): the solution's answers: as sympy or numpy objects, text or LaTeX, rounded, or rounded at each
  step.
- Slipping (300): at least one slip, carried on rightly. It is, in turn, a named mistake, a sign, a digit, a
  factor, bad arithmetic in every entry, or a number of the data misread throughout. Each other part has a
  further slip one time in 10, and is left blank one time in 20.
- Copying (37): all the answers to another variant, rounded.
- Data-blind (one for each variant): the same answers for everyone. A search tries 15 sets on 25 variants,
  starting from placeholders and the pool's commonest answers, and scores the best on the whole pool.

Exercises are marked on a release's default terms. Those with `Steps` are slow to mark, so they have 100
variants, a fifth of the first three sorts of student, and a search of 6 sets on 8 variants. The assignment
`training` is mostly code, and is left out.

A carried slip is a later part that is rightly worked from a slip, and so differs from the true answer. The
data-blind figure counts the points given without a person, out of all but those for choices. The one-part
exercises are six with small answers, from a yes or no to a pair of integers, which the benchmark writes
itself.

For the witness, each exercise is also sat by a class of 300, on 40 of its variants. Students differ in
ability and parts in difficulty, and about seven parts in ten are right. A third of the students round their
answers. What goes wrong is a named mistake (30%), one misconception that the class shares and nobody has
named (20%), bad arithmetic (15%), a blank (15%), or a sign, a digit, a factor or rounding to two figures (5%
each). These rates are assumed, not observed. The class is cut into ten classes of 30 to count the sound parts
that are held. Its decisions are its holds, and one for each part and cause of review.

Errors are planted at random in the source: a sign, a factor of 2 or swapped arguments in a reference, or
`rel=1e-6` as a part's tolerance. There are up to two of each sort for an exercise, or `--errors`. Those that
a release refuses, or that harm nobody, are not counted. A class of 30 then hands in one by one. An error is
held in time only if no mark that it lowers, in any part, is final at any moment. The students round as the
sound prompt asks. The planted errors are all in exercises, none in an assert test.
"""

import argparse
import itertools
import random
import tempfile
import warnings
from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import nbformat
import students
import witnesses
import yaml
from classes import typed_exercises
from planting import SORTS
from tallies import Tally, added, count, failures, percent, share, table

from nbexact._clock import cores
from nbexact._exercise.loader import load_once
from nbexact._exercise.variant import Worksheet
from nbexact._kinds.steps.kind import Steps
from nbexact._marking.audit import draw_pool
from nbexact._marking.exercise import mark_exercise
from nbexact._marking.guessing import best_guess
from nbexact._marking.terms import likely_terms, on_terms
from nbexact._records import PartRecord

ROOT = Path(__file__).parents[1]
POOL = 200
#: The class that bears witness draws on so many of these variants, as each planted error works them all out.
WITNESS_POOL = 40
#: Steps are slow to mark: their exercises have half the pool, and this many times fewer students.
FEWER = 5
#: Exercises of one part, in which a slip is often somebody else's answer: the kind, and the solution.
SMALL = {
    "yes_or_no": ("Choice(['yes', 'no'])", "'ab'[(a + b) % 2]"),
    "remainder": ("Number(exact=True)", "a * b % 7"),
    "product": ("Number(exact=True)", "a * b"),
    "fraction": ("Number(exact=True)", "a / b"),
    "root": ("Number()", "(a**2 + b**2) ** 0.5"),
    "pair": ("Vector(exact=True)", "[a + b, a - b]"),
}


class Sitting:
    """One exercise, sat by every sort of student."""

    def __init__(self, root: Path, name: str, options: argparse.Namespace) -> None:
        loaded = load_once(root, name)
        solved = on_terms(loaded, likely_terms(loaded))
        self.name, self.options, self.rng = name, options, random.Random(f"{name} {options.seed}")
        slow = any(isinstance(part.kind, Steps) for part in solved.parts.values())
        self.size, self.sample = (max(10, options.size // FEWER), 8) if slow else (options.size, 25)
        self.variants = draw_pool(solved, POOL // 2 if slow else POOL, f"{name} {options.seed}").variants
        self.sheets = [Worksheet(solved, parameters) for parameters in self.variants]
        self.tally: Tally = defaultdict(float)

    def mark(self, index: int, work: students.Work) -> dict[str, PartRecord]:
        others = {str(n): sheet for n, sheet in enumerate(self.sheets) if n != index}
        records = mark_exercise(self.sheets[index], work.captured, others)
        broken = any(record.cause in ("failed", "not_ruled_out") for record in records.values())
        self.count("marked", not broken, index, records)
        return {name: records[name] for name in work.captured}

    def count(
        self, key: str, good: bool, index: int, records: dict[str, PartRecord], about: str = ""
    ) -> None:
        count(self.tally, key, good, about)
        if self.options.cases and not good:
            print(f"{self.name}, {key} {about}: {self.variants[index]}"[:200])
            for name, record in records.items():
                true = record.reference["en"]
                print(f"    {name}: {record.cause or record.outcome}, {record.answer['en']} for {true}"[:200])

    def honest(self) -> None:
        for form in itertools.islice(itertools.cycle(students.FORMS), self.size // 5):
            sheet = self.sheets[index := self.rng.randrange(len(self.sheets))]
            work = students.Work(students.right(sheet, form).captured | students.code(sheet).captured)
            for name, record in self.mark(index, work).items():
                self.count(
                    "no zero", bool(record.credit) or record.outcome == "review", index, {name: record}
                )
                self.count("full marks", record.credit == 1, index, {name: record})

    def slipping(self) -> None:
        for index, slip, work in itertools.islice(self._slipped(), self.size):
            records = self.mark(index, work)
            self.count("not flagged", not _is_flagged(records), index, records, slip)
            for name in work.carried:
                self.count("carried", bool(records[name].credit), index, records, slip)
                self.tally["carried to review"] += records[name].outcome == "review"

    def _slipped(self) -> Iterator[tuple[int, str, students.Work]]:
        for slip in itertools.islice(itertools.cycle(students.SLIPS), 10 * self.size):
            index = self.rng.randrange(len(self.sheets))
            if work := students.slipping(self.sheets[index], self.variants[index], slip, self.rng):
                yield index, slip, work

    def copying(self) -> None:
        for _ in range(self.size // 8):
            index, classmate = self.rng.sample(range(len(self.sheets)), 2)
            records = self.mark(index, students.right(self.sheets[classmate], "rounded"))
            self.count("copies", _is_flagged(records), index, records)
            if named := {record.other_variant for record in records.values()} - {None}:
                self.count("named", named == {str(classmate)}, index, records)

    def blind(self) -> None:
        found = best_guess(self.sheets, tries=max(6, self.size // 20), sample=self.sample, scored=POOL)
        self.tally["blind"], self.tally["blind: good"] = found.out_of, found.points
        if self.options.cases:
            parts = self.sheets[0].solved.value_parts
            print(self.name, {name: parts[name].kind.written(x) for name, x in found.answers.items()})

    def witness(self) -> None:
        with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
            sound, trials = witnesses.sat(self.sheets[0].solved, self.variants[:WITNESS_POOL], self.options)
        self.tally |= witnesses.judged(sound, trials, self.options.cases)


def _is_flagged(records: dict[str, PartRecord]) -> bool:
    return any(record.cause == "fits" for record in records.values())


def sit(options: argparse.Namespace, name: str) -> Tally:
    if name not in SMALL:
        sitting = Sitting(ROOT, name, options)
        for group in (sitting.honest, sitting.slipping, sitting.copying, sitting.blind, sitting.witness):
            group()
        return sitting.tally
    kind, formula = SMALL[name]
    draw = "lambda rng: dict(a=rng.randint(2, 20), b=rng.randint(2, 20))"
    exercise = (
        f"from nbexact import *\nexercise = Exercise({draw}, en='One')\nexercise.ask('x', {kind}, en='?')"
    )
    with tempfile.TemporaryDirectory() as root:
        for folder, text in [("exercises", exercise), ("solutions", f"def x(a, b):\n    return {formula}")]:
            Path(root, folder).mkdir()
            Path(root, folder, f"{name}.py").write_text(text)
        sitting = Sitting(Path(root), name, options)
        sitting.slipping()
        sitting.copying()
        return sitting.tally


def assignments() -> Iterator[tuple[str, list[str]]]:
    for path in sorted(ROOT.glob("source/*/*.ipynb")):
        cells = (cell for cell in nbformat.read(path, as_version=4).cells if cell.cell_type == "raw")
        yield path.parent.name, [yaml.safe_load(cell.source)["exercise"] for cell in cells]


def report(tallies: dict[str, Tally], size: int) -> bool:
    """Print the tables, as Markdown. True if every target is met."""
    bundled = added(tally for name, tally in tallies.items() if name not in SMALL)
    small = added(tally for name, tally in tallies.items() if name in SMALL)
    sets = {
        name: added(map(tallies.__getitem__, held)) for name, held in assignments() if {*held} <= {*tallies}
    }

    def row(name: str, tally: Tally) -> list[str]:
        kept = [failures(tally, "no zero"), percent(tally, "carried"), failures(tally, "not flagged")]
        return [name, *kept, percent(tally, "copies"), percent(tally, "blind")]

    columns = ["Final zeros", "Carried slips credited", "Honest, flagged", "Copies flagged", "Blind points"]
    table(["Exercise", *columns], *itertools.starmap(row, tallies.items()))
    table(["Assignment", *columns], *itertools.starmap(row, sets.items()))
    table(
        ["First slip", *columns[1:3]],
        *(
            [s, percent(bundled, f"carried {s}"), failures(bundled, f"not flagged {s}")]
            for s in students.SLIPS
        ),
    )
    table(["Planted error", "Held in time"], *([s, percent(bundled, f"planted {s}")] for s in SORTS))
    decisions = max((tally["decisions"] for tally in sets.values()), default=bundled["decisions"])
    worst = max(sets.values(), key=lambda tally: share(tally, "blind"), default=bundled)
    waiting = bundled["carried to review"] / (bundled["carried"] or 1)
    figures = [
        ("Exercises on which the marking failed", failures(bundled, "marked"), "None"),
        ("Right answers with a final zero", failures(bundled, "no zero"), "None"),
        ("Right answers with less than full marks", failures(bundled, "full marks"), ""),
        ("Carried slips credited without a person", percent(bundled, "carried"), "At least 95%"),
        ("Carried slips sent to a person", f"{waiting:.1%}", ""),
        ("Points for data-blind answers, in the worst assignment", percent(worst, "blind"), "At most 10%"),
        ("Slipping students flagged as copying", failures(bundled, "not flagged"), "Under 1 in 1,000"),
        ("The same, on one-part exercises", failures(small, "not flagged"), "Under 1 in 1,000"),
        ("Whole copies flagged", percent(bundled, "copies"), "At least 95%"),
        ("The same, on one-part exercises", percent(small, "copies"), ""),
        ("Flagged copies that name the wrong variant", failures(bundled, "named"), ""),
        (
            "Planted errors held before any mark that they harm is final",
            percent(bundled, "planted"),
            "At least 95%",
        ),
        ("The same, where right answers look unexplained", percent(bundled, "planted, unexplained"), ""),
        ("The same, where they look like a named mistake", percent(bundled, "planted, looks named"), ""),
        ("Sound parts held, in classes of 30", failures(bundled, "not held"), "At most 1 in 10"),
        (f"Decisions for a class of {size}, in the worst assignment", f"{decisions:g}", "Under 30"),
        ("Parts that this class gets right", percent(bundled, "passing"), ""),
    ]
    table(["Measure", "Result", "Target"], *figures)
    floors = {"marked": 1, "no zero": 1, "carried": 0.95, "copies": 0.95, "planted": 0.95, "not held": 0.9}
    return (
        all(share(bundled, key) >= floor for key, floor in floors.items() if bundled[key])
        and all(share(tally, "not flagged") > 0.999 for tally in (bundled, small) if tally["not flagged"])
        and share(worst, "blind") <= 0.1
        and decisions < 30
    )


def main() -> None:
    known = [*typed_exercises(ROOT), *SMALL]
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("exercises", nargs="*", metavar="EXERCISE", help=f"Among {', '.join(known)}")
    parser.add_argument("--size", type=int, default=300, help="Slipping students, and members of the class")
    parser.add_argument(
        "--errors", type=int, default=2, help="Planted errors of each sort, for each exercise"
    )
    parser.add_argument("--seed", type=int, default=0, help="For the pools and the students")
    parser.add_argument("--cases", action="store_true", help="Show each case that counts against the marking")
    options = parser.parse_args()
    if unknown := [name for name in options.exercises if name not in known]:
        parser.error(f"there is no exercise {unknown[0]}")
    names = options.exercises or known
    with ProcessPoolExecutor(cores()) as pool:
        met = report(dict(zip(names, pool.map(partial(sit, options), names), strict=True)), options.size)
    print("Every target is met." if met else "A target is missed.")
    raise SystemExit(not met)


if __name__ == "__main__":
    main()
