"""Keeps files in the default storage, which may be on another host."""

import hashlib
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import PureWindowsPath
from typing import Any

from django.core.files import File
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import OperationalError, connection, transaction

from evalsite.common import limits
from evalsite.common.errors import InputError
from evalsite.scoring.files.archives import TooLargeError
from evalsite.scoring.files.sources import Source
from tasks.models import StoredFile
from tasks.operations.stores import loose_files
from tasks.services.common.validation import one_line

# A file's bytes as they were sent, packed or not: a Django upload, or a `Source`.
Upload = Source | File
_written: ContextVar[list[str] | None] = ContextVar("written", default=None)


def file_name(upload: Upload) -> str:
    """The last part of the sender's name for a file. The end is kept, since it says what kind it is."""
    name = one_line(PureWindowsPath(upload.name or "").name)[-200:]
    return name if name.strip(". ") else "file"


def as_source(upload: Upload) -> Source:
    """The upload's bytes, still packed if they were."""
    if isinstance(upload, Source):
        return Source(file_name(upload), upload.data)
    return Source(file_name(upload), b"".join(as_file(upload).chunks()))


def unpacked(upload: Upload, max_bytes: int = limits.MAX_FILE_BYTES) -> Source:
    """The first step of parsing any file. `max_bytes` holds both before and after unpacking."""
    refuse_transaction()
    source = as_source(upload)
    if len(source.data) > max_bytes:
        cause = f"The file is larger than the limit of {max_bytes // limits.MEGABYTE:,} MB."
        raise TooLargeError(cause, file=source.name)
    return Source.unpack(source.name, source.data, min(max_bytes, limits.MAX_UNPACKED_BYTES))


def describe(upload: Upload) -> StoredFile:
    """The unsaved row of a file that is not stored yet."""
    content = as_file(upload)
    digest = hashlib.sha256()
    for chunk in content.chunks():
        digest.update(chunk)
    return StoredFile(name=file_name(upload), size=content.size, sha256=digest.hexdigest())


def write(file: StoredFile, upload: Upload) -> None:
    """Put the bytes in the storage, within `undoing_writes`. The caller saves the row, and calls `keep`."""
    # As a plain file it is copied. Django would move a large upload, which may be needed again.
    content = File(as_file(upload))
    digits = secrets.token_hex(16)
    key = f"{digits[:2]}/{digits[2:]}"
    loose_files.note(key)
    file.content.name = default_storage.save(key, content)
    if (written := _written.get()) is not None:
        written.append(file.content.name)


def keep(file: StoredFile) -> None:
    """Once its row is committed, a written file is out of the sweeper's reach for good."""
    key = str(file.content.name)
    transaction.on_commit(lambda: loose_files.forget(key))


def store(upload: Upload) -> StoredFile:
    file = describe(upload)
    write(file, upload)
    file.save()
    keep(file)
    return file


def read(file: StoredFile) -> Source:
    """The stored bytes, still packed if they were."""
    with default_storage.open(str(file.content.name)) as content:
        return Source(file.name, content.read())


def open_file(file: StoredFile) -> "File[Any]":
    """The stored file, for streaming, under its sender's name for it."""
    return File(default_storage.open(str(file.content.name)), file.name)


def discard(file: StoredFile) -> None:
    key = str(file.content.name)
    if file.pk:
        file.delete()
    loose_files.note(key)
    transaction.on_commit(lambda: loose_files.delete(key), robust=True)


@contextmanager
def undoing_writes() -> Iterator[None]:
    """Remove the files written within, if the block fails.

    A commit that fails may have gone through all the same, so then they stay for the sweeper to judge.
    """
    with noting_writes() as written:
        try:
            yield
        except Exception as error:
            may_have_committed = isinstance(error, OperationalError) and not connection.in_atomic_block
            if not may_have_committed:
                delete_written(written)
            raise


@contextmanager
def noting_writes() -> Iterator[list[str]]:
    """The storage's keys for the files that are written within."""
    outer = _written.get()
    written: list[str] = []
    token = _written.set(written)
    try:
        yield written
    finally:
        _written.reset(token)
        if outer is not None:
            outer.extend(written)


def delete_written(written: list[str]) -> None:
    while written:
        loose_files.delete(written.pop())


def in_transaction() -> bool:
    """As with Django's `durable`, the transaction that a test runs in does not count."""
    return any(not getattr(block, "_from_testcase", False) for block in connection.atomic_blocks)


def refuse_transaction() -> None:
    if in_transaction():
        raise RuntimeError("A user's file must not be parsed within a transaction. Use `read_apart`.")


def as_file(upload: Upload) -> "File[Any]":
    content = ContentFile(upload.data) if isinstance(upload, Source) else upload
    if content.size > limits.MAX_FILE_BYTES:
        cause = f"The file is larger than the limit of {limits.MAX_FILE_BYTES // limits.MEGABYTE} MB."
        raise InputError(cause, "Pack it with gzip or zip.", file_name(upload))
    return content
