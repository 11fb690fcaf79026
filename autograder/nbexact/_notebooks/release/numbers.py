"""Choose the numbers of a release, so that those which students have are never replaced unawares."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import date, timedelta
from pathlib import Path

from nbexact._errors import CourseError
from nbexact._exercise.pool import Pool, draw_name, read_draws, read_frozen, variant_key, write_frozen
from nbexact._notebooks.nbgrader.course import Course
from nbexact._notebooks.nbgrader.site_collecting import is_begun
from nbexact._notebooks.release.request import Request
from nbexact._notebooks.submission.notes import Refusal
from nbexact._notebooks.submission.reading import read_notebook
from nbexact._student.layout import SETUP
from nbexact._student.unpacking import unpack_numbers, unpack_terms

Pools = dict[str, Pool]
#: Numbers this old, of which the course has no release and no submission, are an earlier term's.
_TERM = timedelta(days=90)


class LastRelease:
    """Made before nbgrader deletes that release. It saves every set of numbers that it finds."""

    def __init__(self, course: Course, assignment: str) -> None:
        self.course, self.assignment = course, assignment
        self._in_place = course.released(assignment).is_dir()
        self._in_use = _in_use(course, assignment)
        self._draws = read_draws(course.draws(assignment))
        self._made: list[Pools] = []
        self._discarded: list[Pools] = []
        #: By notebook, from the most trusted copy of it.
        self._shown: dict[str, Pools] = {}
        for copies in _copies(course, assignment):
            found = {name: self._recalled(pools) for name, pools in copies.items()}
            self._shown |= {name: pools for name, pools in found.items() if not self._shown.get(name)}

    def pools(self, name: str, requests: Iterable[Request], may_redraw: bool) -> tuple[Pools, list[str]]:
        """What the notebook's frozen file should hold, less what is to be drawn; and remarks."""
        path, shown = self.course.frozen(self.assignment, name), self._shown_in(name)
        remedy = f"To keep the released numbers, copy {self._saved(shown)} over it, and release again."
        if not all(pool.whole for pool in shown.values()):
            remedy = f"Restore {path.name} from a backup: no notebook holds the hidden parameters."
        pools = read_frozen(path, remedy if shown else "Restore it, or delete it to draw anew.")
        origins = {request.exercise: request.origin for request in requests}
        if not path.exists() and self._in_use and not self._shown:
            raise CourseError(
                f"{path} is missing, and students have {self.assignment}. Restore it, or put {name}.ipynb as "
                f"they got it in {self.course.released(self.assignment)}, and release again."
            )
        if not path.exists() and name in self._shown and shown and may_redraw and not self._in_use:
            return {}, []

        # As after renaming the notebook, or moving an exercise to it.
        for beside in read_draws(path.parent).values():
            for exercise, pool in beside.items():
                if (
                    origins.get(exercise) == pool.origin
                    and pool.published == shown.get(exercise, pool).published
                ):
                    pools.setdefault(exercise, pool)
        if may_redraw and pools and not (self._shown or self._in_use):
            return self._brought_in(path, pools)
        asked = {exercise: pool for exercise, pool in shown.items() if exercise in origins}
        for exercise in _differing(asked, pools):
            chosen = may_redraw and self._was_released(exercise, pools[exercise])
            if not chosen and (self._in_use or self._in_place):
                raise CourseError(f"{path} has other numbers for {exercise} than the last release. {remedy}")
        for exercise, pool in asked.items():
            if pool.options and exercise in pools and pools[exercise].published == pool.published:
                pools[exercise] = replace(pools[exercise], options=pool.options)
        lost = [exercise for exercise in asked if exercise not in pools]
        if beyond := [exercise for exercise in lost if not asked[exercise].whole]:
            raise CourseError(
                f"{path} lacks the numbers of {beyond[0]}, and so do the saved copies. {remedy}"
            )
        # A notebook does not say when its numbers were drawn, but they are this course's today.
        asked |= {
            exercise: self.dated(asked[exercise], None) for exercise in lost if not asked[exercise].drawn_on
        }
        remark = f"{path.name} lacked {', '.join(lost)}: the numbers of the last release were put back."
        if self._in_use:
            remark += f" There is no new draw while {self._in_use}."
        return asked | pools, [remark] if lost else []

    def _brought_in(self, path: Path, pools: Pools) -> tuple[Pools, list[str]]:
        """For numbers that precede the first release, in a copy of `source/` or a clone of the course."""
        drawn = {exercise: pool for exercise, pool in pools.items() if len(pool.variants) > 1}
        owners = {exercise: self._earlier_owner(exercise, pool) for exercise, pool in drawn.items()}
        kept = {exercise: pool for exercise, pool in pools.items() if not owners.get(exercise)}
        remarks = []
        if copied := [exercise for exercise in pools if exercise not in kept]:
            self._discarded.append(pools)
            write_frozen(self._saved(pools), pools)
            remarks.append(
                f"{path.name} had the numbers of {owners[copied[0]]} for {', '.join(copied)}, so new ones "
                f"are drawn. If this class has the old ones, copy {self._saved(pools)} over it, and release "
                "again."
            )
        if unknown := [exercise for exercise in drawn if exercise in kept]:
            remarks.append(
                f"{path.name} already had numbers for {', '.join(unknown)}, though nothing was released from "
                "this folder. They are kept. If an earlier class had them, delete the file and release again."
            )
        return kept, remarks

    def _earlier_owner(self, exercise: str, pool: Pool) -> str:
        """Who else is known to have had these numbers."""
        for other in self.course.assignments():
            released = read_draws(self.course.draws(other)).values() if other != self.assignment else ()
            if any(exercise in draw and draw[exercise].variants == pool.variants for draw in released):
                return f"the assignment {other}"
        if pool.drawn_for and pool.drawn_for != self.course.directory.course_id:
            return f"the course {pool.drawn_for}"
        if pool.drawn_on and pool.drawn_on < date.today() - _TERM:
            return f"a release of {pool.drawn_on:%B %Y}"
        return ""

    def used_elsewhere(self, name: str) -> dict[str, set[str]]:
        """By exercise, the keys of the variants that other notebooks of the course have or had."""
        course, own = self.course, self.course.frozen(self.assignment, name)
        folders = [path for path in course.draws("").glob("*/") if path != course.draws(self.assignment)]
        folders += map(course.source, course.assignments())
        draws = [draw for folder in folders for path, draw in read_draws(folder).items() if path != own]
        used: dict[str, set[str]] = {}
        for draw in [*draws, *self._discarded]:
            for exercise, pool in draw.items():
                used.setdefault(exercise, set()).update(map(variant_key, pool.variants))
        return used

    def dated(self, pool: Pool, frozen: Pool | None) -> Pool:
        if frozen:
            return replace(pool, drawn_for=frozen.drawn_for, drawn_on=frozen.drawn_on)
        return replace(pool, drawn_for=self.course.directory.course_id, drawn_on=date.today())

    def replace_with(self, name: str, pools: Pools) -> list[str]:
        """Returns a warning if the numbers change."""
        self._made.append(pools)
        shown = self._shown_in(name)
        if not (changed := _differing(shown, pools)):
            return []
        return [
            f"{name}.ipynb has new numbers for {', '.join(changed)}. Whoever fetched it earlier must fetch "
            f"it again, or gets reviews. To go back, copy {self._saved(shown)} over "
            f"{self.course.frozen(self.assignment, name)}, and release again."
        ]

    def succeeded(self) -> None:
        for pools in self._made:
            write_frozen(self._saved(pools), pools)

    def _recalled(self, pools: Pools) -> Pools:
        """The saved draw with these numbers, which also has the origins and options. A new one is saved."""
        if pools and (path := self._saved(pools)) not in self._draws:
            if not all(pool.whole for pool in pools.values()):
                return pools
            write_frozen(path, self._draws.setdefault(path, pools))
        return self._draws.get(self._saved(pools), {})

    def _shown_in(self, name: str) -> Pools:
        """A new name takes over from the notebooks that have left the source folder."""
        if name in self._shown:
            return self._shown[name]
        source = self.course.source(self.assignment)
        gone = [pools for old, pools in self._shown.items() if not (source / f"{old}.ipynb").exists()]
        return self._recalled({key: pool for pools in reversed(gone) for key, pool in pools.items()})

    def _saved(self, pools: Pools) -> Path:
        numbers = {exercise: pool.published for exercise, pool in pools.items()}
        return self.course.draws(self.assignment) / draw_name(numbers)

    def _was_released(self, exercise: str, pool: Pool) -> bool:
        return any(exercise in d and d[exercise].published == pool.published for d in self._draws.values())


def _differing(old: Pools, new: Pools) -> list[str]:
    return [
        exercise for exercise in old if exercise in new and new[exercise].published != old[exercise].published
    ]


def _pools(setup_cell: str) -> Pools:
    terms = unpack_terms(setup_cell)
    return {
        key: replace(Pool.recovered(each), terms=terms[key])
        for key, each in unpack_numbers(setup_cell).items()
    }


def _in_use(course: Course, assignment: str) -> str:
    """Why students are known to have the notebook. The exchange keeps no trace of a fetch."""
    inbound = course.exchange_folder / "inbound"
    if course.students(assignment):
        return f"there are submissions in {course.submitted(assignment, '*')}"
    if any(f"+{assignment}+" in path.name for path in inbound.glob("*")):
        return f"there are submissions in {inbound}"
    if any(course.handouts(assignment).glob("*/*.ipynb")):
        return f"there are handouts in {course.handouts(assignment)}"
    if is_begun(course, assignment):
        return "students have started on it on the site"
    return ""


def _copies(course: Course, assignment: str) -> Iterator[dict[str, Pools]]:
    """The instructor's own copies of the release, by notebook, the most trusted first."""
    yield _read_folder(course.released(assignment))
    cells = {}
    with suppress(CourseError), course.gradebook(assignment) as gradebook:
        for notebook in gradebook.find_assignment(assignment).notebooks:
            cells[notebook.name] = "".join(c.source for c in notebook.source_cells if c.name == SETUP)
    yield {name: _pools(source) for name, source in cells.items()}
    yield _read_folder(course.exchange_folder / "outbound" / assignment)
    yield from map(_read_folder, sorted(course.handouts(assignment).glob("*/"))[:1])


def _read_folder(folder: Path) -> dict[str, Pools]:
    found = {}
    for path in sorted(folder.glob("*.ipynb")):
        with suppress(Refusal, OSError):
            unpacked = (_pools(cell.source) for cell in read_notebook(path).cells)
            found[path.stem] = next(filter(None, unpacked), {})
    return found
