"""Who may come in: each person's link, and the session that a link or an LMS gives."""

import hashlib
import secrets
from dataclasses import dataclass

from sqlalchemy import Connection, select

from nbexact._book.sitting_store import upsert
from nbexact._notebooks.nbgrader.site_database import ACCOUNTS


@dataclass(frozen=True)
class Account:
    id: str
    #: Whether the link opens the staff pages.
    staff: bool
    #: The secret in the link.
    token: str

    @property
    def stamp(self) -> str:
        """A session holds this, so it ends when the link is renewed or its rights change."""
        return hashlib.sha256(f"{self.token} {self.staff}".encode()).hexdigest()[:16]

    def link(self, url: str) -> str:
        """A browser sends no fragment, so the secret is in no server's log."""
        return f"{url}-/enter#{self.token}"


@dataclass(frozen=True)
class SignIn:
    """What the signed cookie holds."""

    id: str
    staff: bool
    stamp: str
    #: Every change must repeat it, and no page of another site can read it.
    proof: str
    #: In seconds since 1970.
    expires: float


def accounts(connection: Connection) -> dict[str, Account]:
    return {row.id: Account(*row) for row in connection.execute(select(ACCOUNTS))}


def by_id(connection: Connection, person: str) -> Account | None:
    row = connection.execute(select(ACCOUNTS).where(ACCOUNTS.c.id == person)).first()
    return Account(*row) if row else None


def by_token(connection: Connection, token: str) -> Account | None:
    row = connection.execute(select(ACCOUNTS).where(ACCOUNTS.c.token == token)).first()
    return Account(*row) if row else None


def admit(connection: Connection, person: str, staff: bool = False) -> Account:
    """An account that exists stays as it is."""
    insert = upsert(connection, ACCOUNTS).values(id=person, staff=staff, token=_new_token())
    connection.execute(insert.on_conflict_do_nothing())
    account = by_id(connection, person)
    assert account
    return account


def renew(connection: Connection, person: str, staff: bool) -> None:
    connection.execute(
        ACCOUNTS.update().where(ACCOUNTS.c.id == person).values(token=_new_token(), staff=staff)
    )


def _new_token() -> str:
    return secrets.token_hex(20)
