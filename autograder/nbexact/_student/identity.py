"""Whose numbers a notebook shows. Copied into the set-up cell: standard library of Python 3.9 only."""

from __future__ import annotations

import getpass
import hashlib
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from nbexact._answers.tree import Rejected

#: In a published variant, says that its pool ignores the case and spaces of ids. No parameter has this name.
FOLDED = "_fold_ids"


def pick_variant(exercise: str, student: str, size: int) -> int:
    """Released notebooks hold a copy of this rule, so it can never change."""
    return int.from_bytes(hashlib.sha256(f"{exercise}\n{student}".encode()).digest(), "big") % size


def id_key(student: str, fold: bool) -> str:
    """What `pick_variant` takes of an id. This can never change either."""
    return "".join(student.split()).lower() if fold else student


def login_name(by_exchange: bool = False) -> str:
    """A hub's name for the user where the account is shared, and otherwise the account's.

    With `by_exchange`, the id under which nbgrader's exchange files a submission. To that, root is root.
    """
    try:
        import pwd

        name = pwd.getpwuid(os.getuid()).pw_name
    except (ImportError, KeyError):
        name = getpass.getuser()
    shared = name == "jovyan" or (name == "root" and not by_exchange)
    return os.environ.get("JUPYTERHUB_USER", name) if shared else name


def identify(namespace: Mapping[str, Any], folder: Path, known: Mapping[str, Any], fold: bool) -> str:
    """The student's id, or `Rejected`. The notebook is in `folder`; `known` is what its release knew."""
    typed = _typed_id(namespace.get("STUDENT_ID"))
    # Binder is a JupyterHub too, whose logins are made up.
    on_hub = "JUPYTERHUB_USER" in os.environ and "BINDER_SERVICE_HOST" not in os.environ
    by_exchange = os.access(known["outbound"], os.F_OK)
    fetched = by_exchange and folder.name == known["assignment"]
    if not (typed or on_hub or fetched):
        raise Rejected("no_id")
    student = typed or login_name(by_exchange)
    key = id_key(student, fold)
    sure = [_typed_id(namespace.get("CONFIRMED_ID")), login_name(by_exchange) if fetched else ""]
    listed = not known["marks"] or pick_variant(known["salt"], key, known["size"]) in known["marks"]
    if not listed and key not in (id_key(each, fold) for each in sure):
        raise Rejected("unknown_id", student=student)
    return student


def _typed_id(value: object) -> str:
    return "" if value is None or value is Ellipsis else str(value).strip()
