"""A student downloads their notebook, and hands it in."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from urllib.parse import quote

from sqlalchemy import Connection
from tornado.iostream import StreamClosedError

from nbexact._book import timetable
from nbexact._book.book import Book
from nbexact._book.facts import utc_now
from nbexact._book.sitting import Sitting
from nbexact._book.sitting_store import SittingStore
from nbexact._book.uploads import Upload, add_upload, last_uploads, uploads
from nbexact._catalogue import Text, say
from nbexact._errors import AuthorError
from nbexact._lms.handouts import pack_own_copy
from nbexact._notebooks.nbgrader.secrecy import why_withheld
from nbexact._web.listening import complain
from nbexact._web.refusal import Refused
from nbexact._web.site import answering, examining
from nbexact._web.site.assignments import SiteAssignment
from nbexact._web.site.filing import file_upload
from nbexact._web.site.request import SiteHandler

#: How often, and how much in all, one student may hand in for one assignment.
UPLOADS, TOTAL_MB = 100, 500
#: How many uploads of one person's may be on their way at once.
AT_ONCE = 3
_PIECE_BYTES = 2**20


class NotebookHandler(SiteHandler):
    def offered(self, name: str) -> SiteAssignment:
        assignment = self.opened(name)
        if why_withheld(self.site.course, assignment.book):
            raise Refused("closed")
        return assignment


class DownloadHandler(NotebookHandler):
    async def show(self, name: str) -> None:
        student, site = self.offered(name).book.holder(self.user.id), self.site
        async with site.gate.admitted("", f"{self.user.id} downloads"):
            # On disk, as an assignment may come with large data.
            with TemporaryFile() as file:
                called = await site.counter.in_thread(pack_own_copy, site.course, name, student, file)
                self.set_header("Content-Type", "application/octet-stream")
                self.set_header(
                    "Content-Disposition", f"attachment; filename*=UTF-8''{quote(called, safe='')}"
                )
                self.set_header("Content-Length", file.tell())
                file.seek(0)
                with suppress(StreamClosedError):
                    while piece := file.read(_PIECE_BYTES):
                        self.write(piece)
                        await self.flush()


class HandInHandler(NotebookHandler):
    body_bytes = examining.SENT_MB * 2**20

    def prepare(self) -> None:
        """A body is kept in memory, so one person may not send many at once."""
        if self._claimed and self.request.method == "POST":
            sending = self.site.counter.sending[self._claimed.id]
            if len(sending) >= AT_ONCE:
                raise Refused("too_fast")
            sending.add(self)

    def on_finish(self) -> None:
        if self._claimed:
            self.site.counter.sending[self._claimed.id].discard(self)

    def on_connection_close(self) -> None:
        super().on_connection_close()
        self.on_finish()

    async def post(self, *path: str) -> None:
        try:
            await super().post(*path)
        except Refused as refused:
            if refused.args[0] != "too_large":
                raise
            await self._refuse(path[0], 413, [say("handing.too_large", megabytes=examining.SENT_MB)])

    async def show(self, name: str, refusals: Sequence[Text] = ()) -> None:
        assignment = self.offered(name)
        sitting, receipts = await self.site.read(_read, assignment.book, self.user.id)
        self.page(
            "hand-in",
            assignment=assignment,
            phase=timetable.phase(assignment.book, sitting, utc_now()),
            ends=timetable.ends(assignment.book, sitting),
            receipts=receipts,
            refusals=refusals,
            is_new="received" in self.request.query_arguments,
            megabytes=examining.SENT_MB,
        )

    async def _refuse(self, name: str, status: int, refusals: Sequence[Text]) -> None:
        self.set_status(status)
        await self.show(name, refusals)

    async def act(self, name: str) -> None:
        assignment, site, arrived = self.offered(name), self.site, utc_now()
        book = assignment.book
        if self.user.staff:
            await self._refuse(name, 403, [say("handing.staff")])
            return
        if self.get_body_argument("finish", ""):
            await site.write(answering.finish, book, book.holder(self.user.id))
            self.redirect(self.address("marks", name), status=303)
            return
        async with site.gate.admitted("", f"{book.holder(self.user.id)} uploads"):
            sitting, receipts = await site.read(_read, book, self.user.id)
            if timetable.phase(book, sitting, arrived) not in ("open", "late"):
                await self._refuse(name, 409, [say("handing.closed")])
            elif len(receipts) >= UPLOADS or sum(each.size for each in receipts) >= TOTAL_MB * 2**20:
                await self._refuse(name, 409, [say("handing.too_often", count=UPLOADS, megabytes=TOTAL_MB)])
            elif refusals := await self._take(assignment, sitting, answering.in_time(book, sitting, arrived)):
                await self._refuse(name, 422, refusals)
            else:
                self.redirect(f"{self.address('hand-in', name)}?received", status=303)

    async def _take(self, assignment: SiteAssignment, sitting: Sitting, time: datetime) -> Sequence[Text]:
        """Returns why not, if it is not taken."""
        sent = [(each.filename, each.body) for each in self.request.files.get("files", [])]
        if not sent:
            return [say("handing.nothing")]
        site, book = self.site, assignment.book
        found = await site.counter.in_thread(self._file, assignment, sitting.student, sent, time)
        if isinstance(found, Upload):
            await site.write(_note, book, sitting.student, found)
            return ()
        return found

    def _file(
        self, assignment: SiteAssignment, student: str, sent: list[tuple[str, bytes]], time: datetime
    ) -> Upload | Sequence[Text]:
        course, name = self.site.course, assignment.name
        expected = assignment.expected(course, student)
        # In the course, so that it is put in place by one rename.
        (course.root / "site").mkdir(exist_ok=True)
        with TemporaryDirectory(prefix="upload-", dir=course.root / "site") as scratch:
            staged = Path(scratch, "work")
            try:
                examined = self.site.counter.workers.call(
                    examining.examine, staged, sent, expected, seconds=examining.READING_SECONDS
                )
            except AuthorError as error:
                complain(f"An upload for {name} could not be read: {error}")
                return [say("handing.unread")]
            if examined.refusals:
                return examined.refusals
            sizes = file_upload(course, name, student, staged, time, expected)
        absent = [
            say("notes.absent", notebook=each) for each, files in expected.find(sizes).items() if not files
        ]
        files = {str(file): size for file, size in sizes.items()}
        return Upload(time, self.user.id, files, (*absent, *examined.remarks))


def _read(connection: Connection, book: Book, person: str) -> tuple[Sitting, list[Upload]]:
    student = book.holder(person)
    return answering.read(connection, book, student), uploads(connection, book.assignment, student)


def _note(connection: Connection, book: Book, student: str, upload: Upload) -> None:
    """The sitting changes with it, which withdraws the published mark and calls the clerk."""
    store = SittingStore(connection, book.assignment, student)
    sitting = store.take()
    # The wait for its turn does not make it late, and two uploads within the grace are still two changes.
    earlier = [sitting.changed, last_uploads(connection, book.assignment).get(student)]
    time = max([upload.time, *(each + timedelta(microseconds=1) for each in earlier if each)])
    store.set_times(sitting, started=sitting.started or time, changed=time)
    add_upload(connection, book.assignment, student, time, upload)
