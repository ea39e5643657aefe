"""Opens an uploaded archive, and writes zips of many files."""

import shutil
import tempfile
import zipfile
from collections.abc import Iterable
from typing import IO, Any, cast

from django.core.files import File

from evalsite.common import limits
from evalsite.scoring.files.archives import Archive, open_archive
from tasks.models import StoredFile
from tasks.services.files import stored_files


def open_upload(
    upload: stored_files.Upload,
    max_members: int = limits.MAX_ARCHIVE_MEMBERS,
    max_bytes: int = limits.MAX_UNPACKED_BYTES,
) -> Archive:
    stored_files.refuse_transaction()
    content = cast(IO[bytes], stored_files.as_file(upload))
    return open_archive(stored_files.file_name(upload), content, max_members, max_bytes)


def write_zip(name: str, members: Iterable[tuple[str, bytes | StoredFile]]) -> "File[Any]":
    """A zip in a temporary file that goes when it is closed. One member is in memory at a time."""
    file = tempfile.TemporaryFile()  # noqa: SIM115
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for path, content in members:
            if isinstance(content, bytes):
                archive.writestr(path, content)
            else:
                with stored_files.open_file(content) as source, archive.open(path, "w") as target:
                    shutil.copyfileobj(source, target)
    file.seek(0)
    return File(file, name)
