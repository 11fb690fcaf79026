"""Unpack an upload, and read it as the grader will. This runs in a worker, which a time bound can end."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path, PurePath

from nbexact._catalogue import Text, say
from nbexact._lms.archive import Allowance
from nbexact._lms.importing import tidy
from nbexact._lms.notices import Notices
from nbexact._notebooks.submission.files import find_notebooks, is_notebook, list_files
from nbexact._notebooks.submission.matching import Matching
from nbexact._notebooks.submission.notes import Refusal
from nbexact._notebooks.submission.reading import read_notebook
from nbexact._notebooks.submission.repair import is_unrelated
from nbexact._notebooks.submission.template import Template
from nbexact._student.identity import id_key

#: The limits of one upload: as it is sent, and once it is unpacked.
SENT_MB, UNPACKED_MB, FILES, NAME_BYTES = 20, 50, 200, 200
#: How long a notebook may take to read.
READING_SECONDS = 30


@dataclass(frozen=True)
class Expected:
    templates: tuple[Template, ...]
    #: The files that came with the assignment.
    handed_out: tuple[PurePath, ...]
    #: The patterns of names that grading passes over.
    ignore: tuple[str, ...]
    #: The student's id, or those of their team.
    ids: tuple[str, ...]

    def find(self, files: Collection[PurePath]) -> dict[str, list[PurePath]]:
        return find_notebooks([each.name for each in self.templates], files, self.handed_out)


@dataclass(frozen=True)
class Examined:
    #: Why it cannot be taken.
    refusals: tuple[Text, ...] = ()
    #: What the student may want to put right.
    remarks: tuple[Text, ...] = ()


def examine(folder: Path, sent: Sequence[tuple[str, bytes]], expected: Expected) -> Examined:
    """It makes `folder`, which must be alone in its parent."""
    if refusal := _unpack(folder, sent):
        return Examined((refusal,))
    files = list_files(folder, expected.ignore).files
    if refusal := _refuse_names([str(file) for file in files]):
        return Examined((refusal,))
    found = expected.find(files)
    if not any(found.values()):
        return Examined((say("handing.no_notebook"),))
    refusals, remarks = [], list[Text]()
    for template in expected.templates:
        candidates = found[template.name]
        if len(candidates) > 1:
            names = ", ".join(sorted(set(map(str, candidates)))[:6])
            refusals.append(say("handing.which_notebook", notebook=template.name, files=names))
        elif candidates:
            try:
                remarks += _read(files[candidates[0]], template, expected.ids)
            except Refusal as refused:
                refusals.append(refused.note.text)
    graded = {*expected.handed_out, *(file for candidates in found.values() for file in candidates)}
    if spare := [str(file) for file in files if is_notebook(file) and file not in graded]:
        remarks.append(say("handing.spare", files=", ".join(spare[:6])))
    return Examined(tuple(refusals), tuple(remarks))


def answered(folder: Path, expected: Expected, notebook: str) -> set[str | None]:
    """The grade ids of the answer cells that are filled in, in a notebook that they handed in."""
    files = list_files(folder, expected.ignore).files
    (template,) = (each for each in expected.templates if each.name == notebook)
    for file in expected.find(files)[notebook]:
        with suppress(Refusal):
            matching = Matching(template, read_notebook(files[file]).cells)
            answers = (index for index in matching.cell_of if template.slots[index].answer)
            return {template.slots[index].grade_id for index in answers if not matching.untouched(index)}
    return set()


def _unpack(folder: Path, sent: Sequence[tuple[str, bytes]]) -> Text | None:
    # Some browsers send the whole path.
    names = [name.replace("\\", "/").rpartition("/")[2] for name, _ in sent]
    if refusal := _refuse_names(names):
        return refusal
    folder.mkdir()
    for name, (_, content) in zip(names, sent, strict=True):
        (folder / name).write_bytes(content)
    notices = Notices()
    tidy(folder, notices, Allowance(UNPACKED_MB, FILES, "an upload"))
    return say("handing.bad_zip", megabytes=UNPACKED_MB, files=FILES) if notices.problems else None


def _refuse_names(names: Sequence[str]) -> Text | None:
    if len(names) > FILES:
        return say("handing.too_many", files=FILES)
    for name in names:
        # A name may hold any kind of space, as those of macOS's screenshots do.
        is_plain = all(each.isprintable() or (each.isspace() and each > "\x85") for each in name)
        if name in ("", ".", "..") or not is_plain or len(name.encode()) > NAME_BYTES:
            return say("handing.bad_name", file=ascii(name[:40]))
        if names.count(name) > 1:
            return say("handing.same_name", file=name)
    return None


def _read(path: Path, template: Template, ids: Sequence[str]) -> Iterator[Text]:
    """It runs nothing, so it cannot tell whether an answer is right."""
    submitted = read_notebook(path)
    matching = Matching(template, submitted.cells)
    if is_unrelated(matching):
        raise Refusal("unrelated", notebook=template.name)
    answers = [index for index, slot in enumerate(template.slots) if slot.answer]
    if blank := sum(index not in matching.cell_of or matching.untouched(index) for index in answers):
        yield say("handing.blank", file=path.name, blank=blank, answers=len(answers))
    typed = submitted.typed_id()
    if typed and id_key(typed, True) not in {id_key(each, True) for each in ids}:
        yield say("handing.other_id", file=path.name, typed=typed, student=ids[0])
