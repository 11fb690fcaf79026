"""Stored files: written whole or not at all, and read according to their version."""

import json
import os
from pathlib import Path
from typing import TypeVar

import msgspec

from nbexact._catalogue import Text
from nbexact._errors import CourseError, NewerFormat

T = TypeVar("T")


def write_whole(path: Path, content: str | bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{os.getpid()}.draft")
    try:
        draft.write_bytes(content.encode(errors="replace") if isinstance(content, str) else content)
        draft.replace(path)
    except OSError:
        draft.unlink(missing_ok=True)
        raise


def store(path: Path, value: object, version: int = 1) -> None:
    write_whole(path, json.dumps({"version": version, **msgspec.to_builtins(value)}) + "\n")


def restore(path: Path, shape: type[T], remedy: str, newest: int = 1) -> T:
    try:
        data = json.loads(path.read_bytes())
        version = msgspec.convert(data, _Versioned).version
        if version > newest:
            raise NewerFormat(f"{path} has format version {version}, from a newer nbexact: upgrade nbexact.")
        return convert(data, shape)
    except (ValueError, RecursionError, msgspec.ValidationError) as error:
        raise CourseError(f"{path} is damaged ({error}). {remedy}") from error


def convert(data: object, shape: type[T]) -> T:
    """From what JSON holds to our own types."""
    return msgspec.convert(data, shape, dec_hook=_text)


def _text(_: type, value: object) -> Text:
    return Text(msgspec.convert(value, dict[str, str]))


class _Versioned(msgspec.Struct):
    version: int
