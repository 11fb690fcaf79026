"""Grade one student's folder in a scratch copy, and lay out what `autograded/` will hold."""

import itertools
import shutil
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import replace
from pathlib import Path, PurePath

from nbexact._notebooks.grading.assignment import Assignment
from nbexact._notebooks.grading.changes import draft_folder, require_unchanged
from nbexact._notebooks.grading.notebook import NotebookGrading, Session
from nbexact._notebooks.grading.store import as_file
from nbexact._notebooks.nbgrader.attempt_files import keep_files, keep_typed, kept
from nbexact._notebooks.submission import files
from nbexact._notebooks.submission.files import (
    FileListing,
    copy_files,
    find_notebooks,
    is_notebook,
    list_files,
)
from nbexact._notebooks.submission.graded import Graded, GradedNotebook, Submission
from nbexact._notebooks.submission.matching import Matching
from nbexact._notebooks.submission.notes import Refusal, note
from nbexact._notebooks.submission.reading import Submitted, read_notebook
from nbexact._notebooks.submission.repair import repair
from nbexact._notebooks.submission.scores import Score
from nbexact._notebooks.submission.template import Template
from nbexact._notebooks.submission.typed import has_code
from nbexact._records import Note, NotebookRecord
from nbexact._runner.folders import remove
from nbexact._storage import write_whole

#: The exchange's files, which come from `submitted/` whatever the notebook does to its copies.
_STAMPS = (PurePath("timestamp.txt"), PurePath("submission_secret.txt"))
#: How many of a submission's other notebooks are searched for answers.
_COPIES = 10


def workplace(assignment: Assignment) -> Path:
    """The nearest folder that holds every student's folder of `autograded/`."""
    return next(p for p in assignment.course.autograded(assignment.name, "\0").parents if "\0" not in str(p))


def working_folder(session: Session, student: str) -> AbstractContextManager[Path]:
    assignment = session.assignment
    usual = assignment.course.autograded(assignment.name, student)
    return session.runner.scratch.folder(usual.relative_to(workplace(assignment)))


def runs_code(assignment: Assignment, submission: Submission) -> bool:
    listing, typed = submission.listing, submission.typed
    if listing is None:
        return False
    if typed is None or any(map(is_notebook, listing.files)):
        return True
    return any(has_code(template, typed) for template in assignment.templates)


def grade_submission(session: Session, submission: Submission) -> Graded:
    """The attempt's files and graded notebooks are kept, as a later one may fall back on them."""
    assignment, listing = session.assignment, submission.listing
    draft = draft_folder(assignment.course, assignment.name, submission.student)
    remove(draft)
    draft.mkdir(parents=True)
    if listing is None:
        return Graded(submission, (), draft)
    graded = _grade(session, submission, listing, draft)
    handed_in, notebooks = kept(assignment.course, assignment.name, submission.student, submission.attempt)
    if graded.refused:
        require_unchanged(submission)
    else:
        own = {file: path for file, path in listing.files.items() if file not in assignment.masters}
        if submission.typed:
            keep_typed(submission.typed, handed_in)
        keep_files(own, handed_in, lambda: require_unchanged(submission))
    for each in graded.notebooks:
        if each.notebook:
            write_whole(notebooks / f"{each.record.name}.ipynb", as_file(each.notebook))
    return graded


def _grade(session: Session, submission: Submission, listing: FileListing, draft: Path) -> Graded:
    assignment, student = session.assignment, submission.student
    typed, refusal = submission.typed, _refusal(listing)
    if refusal and not typed:
        refused = (GradedNotebook(NotebookRecord(t.name, notes=(refusal,))) for t in assignment.templates)
        return Graded(submission, tuple(refused), draft)

    notes = [note("repair", "link", files=_names(listing.passed_over))] if listing.passed_over else []
    if refusal and listing != FileListing({}, ()):
        notes.append(note("review", "typed_alone", why=refusal.text))
    if typed and typed.passed_over:
        notes.append(note("repair" if typed.answers or listing.files else "review", typed.passed_over))
    if _STAMPS[0] in listing.files and not submission.timestamp:
        notes.append(note("review", "timestamp"))
    found = find_notebooks([t.name for t in assignment.templates], listing.files, assignment.source_files)
    found |= {name: [PurePath(file)] for name, file in submission.ruling.files.items() if name in found}
    taken = {*assignment.source_files, *itertools.chain(*found.values())}
    spare = [file for file in listing.files if is_notebook(file) and file not in taken]
    graded, failures = [], list[str]()

    runs = runs_code(assignment, submission)

    @contextmanager
    def fresh_folder(owner: str = f".{student}.again") -> Iterator[Path]:
        with working_folder(session, owner) if runs else _plain_folder() as folder:
            copy_files(_beside_notebooks(listing, found) | assignment.masters, folder)
            yield folder

    with fresh_folder(student) as folder:
        # One folder for all, in order of name: a notebook may read what an earlier one wrote.
        for template in (each.given_to(student) for each in assignment.templates):
            others = [] if template.name in submission.ruling.files else spare
            grading = NotebookGrading(session, template, submission, folder, fresh_folder if runs else None)
            graded.append(_grade_notebook(grading, template, found[template.name], listing, others, notes))
            failures += grading.failures.values()
            notes = []
        _keep(folder, draft, assignment.course.directory.ignore)
    # Those that could not be told apart stay, for the person who decides.
    unsure = [file for candidates in found.values() if len(candidates) > 1 for file in candidates]
    for file in [*_STAMPS, *unsure]:
        remove(draft / file)
        copy_files({file: listing.files[file]} if file in listing.files else {}, draft)
    if typed and submission.timestamp and _STAMPS[0] not in listing.files:
        write_whole(draft / _STAMPS[0], f"{submission.timestamp:%Y-%m-%d %H:%M:%S.%f} UTC")
    return Graded(submission, tuple(graded), draft, tuple(failures))


@contextmanager
def _plain_folder() -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="nbexact-") as folder:
        yield Path(folder)


def _refusal(listing: FileListing) -> Note | None:
    if listing.too_large:
        return note(
            "refusal", "too_many_files", files=files.MAX_FILES, size=files.MAX_MB, depth=files.MAX_DEPTH
        )
    if not any(map(is_notebook, listing.files)):
        found = note("refusal", "no_notebook")
        links = note("refusal", "link", files=_names(listing.passed_over))
        return replace(found, text=found.text + links.text) if listing.passed_over else found
    return None


def _names(paths: Sequence[PurePath]) -> str:
    names = list(dict.fromkeys(map(str, paths)))
    return ", ".join(names[:6]) + (", …" if len(names) > 6 else "")


def _beside_notebooks(listing: FileListing, found: Mapping[str, list[PurePath]]) -> dict[PurePath, Path]:
    """A notebook handed in inside a subfolder finds its neighbours where it expects them."""
    homes = {candidates[0].parent for candidates in found.values() if len(candidates) == 1} - {PurePath()}
    taken = {file.parts[0] for file in listing.files}
    return listing.files | {
        inside: path
        for home in sorted(homes)
        for file, path in listing.files.items()
        if home in file.parents and (inside := file.relative_to(home)).parts[0] not in taken
    }


def _grade_notebook(
    grading: NotebookGrading,
    template: Template,
    candidates: list[PurePath],
    listing: FileListing,
    spare: list[PurePath],
    notes: list[Note],
) -> GradedNotebook:
    name, graded = template.name, template.points
    if not candidates and grading.stands_alone:
        return grading.grade(None, notes)
    if not candidates:
        record = NotebookRecord(name, notes=(*notes, note("fault", "absent", notebook=name)))
        return GradedNotebook(record, None, dict.fromkeys(graded, Score(0.0)))
    if len(candidates) > 1:
        record = NotebookRecord(
            name, notes=(*notes, note("review", "which_notebook", notebook=name, files=_names(candidates)))
        )
        # The assignment's own cells stand in, so that the formgrader has a page to take the marks.
        blank = repair(template, Submitted((), {}, None, False)).notebook
        return GradedNotebook(record, blank, dict.fromkeys(graded, Score(None)))
    try:
        submitted = read_notebook(listing.files[candidates[0]])
    except Refusal as refusal:
        return grading.refuse(refusal.note, notes)
    notes = [*notes, *_fuller_copies(template, submitted, {file: listing.files[file] for file in spare})]
    if candidates[0] == PurePath(f"{name}.ipynb"):
        return grading.grade(submitted, notes)
    done = grading.grade(submitted, [*notes, note("repair", "renamed", file=candidates[0], notebook=name)])
    return replace(done, record=replace(done.record, renamed=str(candidates[0])))


def _fuller_copies(template: Template, graded: Submitted, spare: Mapping[PurePath, Path]) -> Iterator[Note]:
    """Students work in `ps-Copy1.ipynb`, and hand it in beside the untouched original."""

    def answered(notebook: Submitted) -> set[int]:
        matching = Matching(template, notebook.cells)
        return {i for i in matching.recognised if template.slots[i].answer and not matching.untouched(i)}

    for file, path in itertools.islice(spare.items(), _COPIES):
        with suppress(Refusal):
            if answered(read_notebook(path)) - answered(graded):
                yield note("review", "other_copy", file=file, notebook=template.name)


def _keep(folder: Path, draft: Path, ignore: list[str]) -> None:
    for file, path in list_files(folder, [*ignore, "*.ipynb"]).files.items():
        (draft / file).parent.mkdir(parents=True, exist_ok=True)
        shutil.move(path, draft / file)
