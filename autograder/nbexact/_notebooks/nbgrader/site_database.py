"""The course site's database: the gradebook's server, or else an SQLite file of its own.

SQLite has one writer at a time, and a student's save must not wait while a class is graded.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from sqlalchemy import (
    Boolean,
    Column,
    Connection,
    Engine,
    String,
    Table,
    Text,
    create_engine,
    event,
    inspect,
    select,
)
from sqlalchemy.exc import SQLAlchemyError

from nbexact._book.sitting_store import SITE_TABLES, upsert
from nbexact._errors import CourseError, NewerFormat
from nbexact._notebooks.nbgrader.course import Course

VERSION = 1
#: Any number that no other program uses for an advisory lock.
_CREATING = 0x6E6265
_SETTINGS = Table(
    "nbexact_site_setting",
    SITE_TABLES,
    Column("name", String(128), primary_key=True),
    Column("value", Text, nullable=False),
)
ACCOUNTS = Table(
    "nbexact_site_account",
    SITE_TABLES,
    Column("id", String(128), primary_key=True),
    Column("staff", Boolean, nullable=False),
    Column("token", String(64), nullable=False, unique=True),
)


def staff_ids(connection: Connection) -> list[str]:
    return list(connection.scalars(select(ACCOUNTS.c.id).where(ACCOUNTS.c.staff)))


def setting(connection: Connection, name: str) -> str | None:
    return connection.scalar(select(_SETTINGS.c.value).where(_SETTINGS.c.name == name))


def put_setting(connection: Connection, name: str, value: str, replace: bool = True) -> None:
    insert = upsert(connection, _SETTINGS).values(name=name, value=value)
    if replace:
        connection.execute(insert.on_conflict_do_update(index_elements=["name"], set_={"value": value}))
    else:
        connection.execute(insert.on_conflict_do_nothing())


def has_site(course: Course) -> bool:
    """It makes nothing, so any command can ask."""
    if _is_sqlite(course) and not _file(course).exists():
        return False
    with _engine(course) as engine:
        return inspect(engine).has_table(_SETTINGS.name)


@contextmanager
def site_database(course: Course) -> Iterator[Engine]:
    """It makes those of `SITE_TABLES` that have been imported and are missing."""
    if _is_sqlite(course):
        _file(course).parent.mkdir(mode=0o770 if course.directory.groupshared else 0o700, exist_ok=True)
    with _engine(course) as engine:
        with engine.connect() as connection:
            present = set(inspect(connection).get_table_names())
            version = setting(connection, "version") if _SETTINGS.name in present else None
        if int(version or 0) > VERSION:
            raise NewerFormat(
                f"The site's tables have format version {version}, from a newer nbexact: upgrade."
            )
        if not present.issuperset(SITE_TABLES.tables):
            _create(engine)
        yield engine


def _create(engine: Engine) -> None:
    with engine.begin() as connection:
        is_sqlite = engine.dialect.name == "sqlite"
        connection.exec_driver_sql(
            "BEGIN IMMEDIATE" if is_sqlite else f"SELECT pg_advisory_xact_lock({_CREATING})"
        )
        SITE_TABLES.create_all(connection)
        put_setting(connection, "version", str(VERSION))


@contextmanager
def _engine(course: Course) -> Iterator[Engine]:
    if _is_sqlite(course):
        engine = create_engine(f"sqlite:///{_file(course)}", connect_args={"timeout": 30})
        event.listen(engine, "connect", _make_durable)
    else:
        engine = create_engine(course.directory.db_url, pool_pre_ping=True)
    try:
        yield engine
    except SQLAlchemyError as error:
        cause = str(getattr(error, "orig", None) or error).strip()
        raise CourseError(f"The site's database cannot be used: {cause}.") from error
    finally:
        engine.dispose()


def _make_durable(connection: Any, _: object) -> None:
    connection.execute("PRAGMA journal_mode = WAL")
    connection.execute("PRAGMA synchronous = FULL")


def _is_sqlite(course: Course) -> bool:
    return str(course.directory.db_url).startswith("sqlite")


def _file(course: Course) -> Path:
    return course.root / "site" / "site.db"
