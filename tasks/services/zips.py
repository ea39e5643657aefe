"""Zips of many files. Reading stays within limits and never touches the disk, so no name can do harm."""

import shutil
import tempfile
import unicodedata
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from django.core.files import File

from evalsite.common import limits
from evalsite.common.errors import InputError, quote
from evalsite.scoring.sources import Source
from tasks.models import StoredFile
from tasks.services import files

_FAULTS = (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError, OverflowError)
_DAMAGED = ("This is not a zip, or it is damaged, cut short or locked with a password.", "Pack it again.")


@dataclass(frozen=True)
class Zip:
    name: str
    archive: zipfile.ZipFile
    names: dict[str, zipfile.ZipInfo]

    def read(self, name: str) -> Source:
        if name not in self.names:
            raise InputError(f"It lacks the file {quote(name)}.", "Pack it again.", self.name)
        try:
            with self.archive.open(self.names[name]) as file:
                return Source(name, file.read(self.names[name].file_size))
        except _FAULTS:
            raise InputError(*_DAMAGED, self.name) from None


@contextmanager
def opened_zip(upload: files.Upload, max_entries: int, max_bytes: int) -> Iterator[Zip]:
    name, content = files.file_name(upload), files.as_file(upload)
    # Counted before the directory is parsed, which takes far more memory than the zip has bytes.
    if sum(chunk.count(b"PK\x01\x02") for chunk in content.chunks()) > max_entries:
        raise InputError(f"The zip holds more than {max_entries:,} files.", "Pack fewer.", name)
    try:
        archive = zipfile.ZipFile(content)
    except _FAULTS:
        raise InputError(*_DAMAGED, name) from None
    with archive:
        entries = archive.infolist()
        for size, limit in (
            (sum(entry.file_size for entry in entries), max_bytes),
            (max((entry.file_size for entry in entries), default=0), limits.MAX_FILE_BYTES),
        ):
            if size > limit:
                cause = f"Unpacked, it is past the limit of {limit // limits.MEGABYTE:,} MB."
                raise InputError(cause, "Pack less.", name)
        # zipfile bounds what it unpacks at a time only for these two methods.
        if any(entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for entry in entries):
            raise InputError("The zip uses an unusual compression.", "Pack it with plain deflate.", name)
        paths = {unicodedata.normalize("NFC", entry.filename.replace("\\", "/")): entry for entry in entries}
        yield Zip(name, archive, {path: entry for path, entry in paths.items() if _is_content(path)})


def write_zip(name: str, entries: Iterable[tuple[str, bytes | StoredFile]]) -> "File[Any]":
    """In a temporary file that goes when it is closed, with one entry in memory at a time."""
    file = tempfile.TemporaryFile()  # noqa: SIM115
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for path, content in entries:
            if isinstance(content, bytes):
                archive.writestr(path, content)
            else:
                with files.open_file(content) as source, archive.open(path, "w") as target:
                    shutil.copyfileobj(source, target)
    file.seek(0)
    return File(file, name)


def _is_content(path: str) -> bool:
    return not path.endswith("/") and "__MACOSX/" not in path and not path.rpartition("/")[2].startswith("._")
