"""Lists and reads the files in a zip, a tar, or a gzip, bzip2 or xz file, within limits.

Nothing is written to disk and no link is followed, so no name in an archive can do harm.
"""

import bz2
import gzip
import io
import lzma
import posixpath
import re
import tarfile
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property, partial
from typing import IO, Any, cast

from evalsite.common import limits
from evalsite.common.errors import InputError, quote

# So many first bytes tell whether a file is packed.
HEAD_BYTES = 512
SUFFIX = re.compile(r"(\.tar)?\.(gz|bz2|xz)$|\.(zip|tar|tgz|tbz2?|txz)$", re.IGNORECASE)
# A workbook starts so too.
ZIP_START = b"PK\x03\x04"
_EMPTY_ZIP = b"PK\x05\x06"
_TAR = re.compile(rb".{257}ustar(\x0000|  \x00)", re.DOTALL)
_COMPRESSIONS: dict[bytes, Callable[[IO[bytes]], Any]] = {
    rb"\x1f\x8b": gzip.open,
    rb"BZh[1-9](1AY&SY|\x17rE8P)": bz2.open,
    rb"\xfd7zXZ\x00": lzma.open,
}
_MAX_TAR_HEADER_BYTES = 4_096
_FORMAT_FAULTS = (zipfile.BadZipFile, tarfile.TarError, zlib.error, lzma.LZMAError)
_READ_FAULTS = (OSError, EOFError, RuntimeError, ValueError, OverflowError, IndexError)


class DamagedError(InputError):
    """An archive is damaged, or locked with a password."""


class TooLargeError(InputError):
    """A file is past a limit on its size."""


@dataclass(frozen=True)
class Member:
    """One file in an archive. Its path has forward slashes and composed accents."""

    path: str
    size: int
    read: Callable[[], bytes]

    @property
    def is_hidden(self) -> bool:
        """Whether the file is hidden, or one that macOS or Windows adds to a folder unasked."""
        for part in self.path.lower().split("/"):
            if part in ("__macosx", "thumbs.db", "desktop.ini") or (part.startswith(".") and part != ".."):
                return True
        return False


@dataclass(frozen=True)
class Archive:
    """The files of one archive, without folders and links. A gzip, bzip2 or xz file has one."""

    name: str
    members: list[Member]

    @property
    def visible(self) -> list[Member]:
        return [member for member in self.members if not member.is_hidden]

    @cached_property
    def by_path(self) -> dict[str, Member]:
        return {member.path: member for member in self.members}

    @property
    def is_workbook(self) -> bool:
        return "xl/workbook.xml" in self.by_path

    def read(self, path: str) -> bytes:
        if path not in self.by_path:
            raise InputError(f"It lacks the file {quote(path)}.", "Pack it again.", self.name)
        return self.by_path[path].read()


def is_packed(data: bytes) -> bool:
    """Whether these bytes start an archive or a compressed file. A workbook is a zip too."""
    return bool(data.startswith((ZIP_START, _EMPTY_ZIP)) or _TAR.match(data) or _decompressor(data))


def open_archive(
    name: str,
    content: bytes | IO[bytes],
    max_members: int = limits.MAX_ARCHIVE_MEMBERS,
    max_bytes: int = limits.MAX_UNPACKED_BYTES,
) -> Archive:
    """List an archive, whose kind its bytes tell. A file must stay open while its members are read."""
    file = io.BytesIO(content) if isinstance(content, bytes) else content
    with _explaining_damage(name):
        if decompress := _decompressor(_head(file)):
            # Unpacked in memory, since a compressed stream has to start again for each step back.
            most = min(max_bytes, limits.MAX_UNPACKED_BYTES)
            data = decompress(file).read(most + 1)
            _check_size(name, len(data), most)
            if not _TAR.match(data):
                path = SUFFIX.sub("", posixpath.basename(name)).lstrip(".")
                return Archive(name, [Member(path, len(data), lambda: data)])
            file = io.BytesIO(data)
        if _TAR.match(_head(file)):
            members = _tar_members(name, file, max_members)
        else:
            members = _zip_members(name, file, max_members)
    _check_size(name, sum(member.size for member in members), max_bytes)
    _check_size(name, max((member.size for member in members), default=0), limits.MAX_FILE_BYTES)
    return Archive(name, members)


def unpack_all(
    name: str,
    content: bytes | IO[bytes],
    max_members: int = limits.MAX_ARCHIVE_MEMBERS,
    max_bytes: int = limits.MAX_UNPACKED_BYTES,
    *,
    hidden: bool = False,
) -> Iterator[tuple[str, bytes]]:
    """The path and bytes of each file in an archive, and in the archives within it, one at a time.

    The limits hold for all levels together. Workbooks stay whole. A file that is not packed gives itself.
    """
    member_count = 0
    byte_count = 0

    def unpack(path: str, file: IO[bytes], depth: int) -> Iterator[tuple[str, bytes]]:
        nonlocal member_count, byte_count
        archive = None
        if is_packed(_head(file)):
            archive = open_archive(posixpath.join(name, path).rstrip("/"), file, max_members, max_bytes)
            member_count += len(archive.members)
            byte_count += sum(member.size for member in archive.members)
            _check_count(name, member_count, max_members)
            _check_size(name, byte_count, max_bytes)
        if archive is None or archive.is_workbook:
            file.seek(0)
            yield path or name, file.read()
            return
        if depth > limits.MAX_ARCHIVE_NESTING:
            cause = f"Archives are packed in one another more than {limits.MAX_ARCHIVE_NESTING} deep."
            raise InputError(cause, "Pack the files once.", name)
        for member in archive.members if hidden else archive.visible:
            yield from unpack(posixpath.join(path, member.path), io.BytesIO(member.read()), depth + 1)

    return unpack("", io.BytesIO(content) if isinstance(content, bytes) else content, 1)


def _zip_members(name: str, file: IO[bytes], max_members: int) -> list[Member]:
    # Counted before the directory is parsed, which takes far more memory than the zip has bytes.
    blocks = iter(partial(file.read, limits.MEGABYTE), b"")
    _check_count(name, sum(block.count(b"PK\x01\x02") for block in blocks), max_members)
    archive = zipfile.ZipFile(file)

    def read(info: zipfile.ZipInfo) -> bytes:
        with _explaining_damage(name), archive.open(info) as member:
            return member.read(info.file_size)

    members = []
    for info in archive.infolist():
        # zipfile bounds what it unpacks at a time only for these two methods.
        if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise InputError("The zip uses an unusual compression.", "Pack it with plain deflate.", name)
        if not info.filename.endswith(("/", "\\")):
            members.append(Member(plain_path(info.filename), info.file_size, partial(read, info)))
    return members


def _tar_members(name: str, file: IO[bytes], max_members: int) -> list[Member]:
    def read(info: tarfile.TarInfo) -> bytes:
        file.seek(info.offset_data)
        return file.read(info.size)

    members = []
    headers = cast(IO[bytes], _TarHeaders(file, max_members))
    with tarfile.TarFile(fileobj=headers, encoding="utf-8", errors="replace") as archive:
        for count, info in enumerate(archive, 1):
            _check_count(name, count, max_members)
            if info.size < 0 or info.issparse():
                raise tarfile.ReadError
            if info.isfile():
                members.append(Member(plain_path(info.name), info.size, partial(read, info)))
        # tarfile takes a damaged or missing header for the end, which is really a block of zeros.
        file.seek(archive.offset)
        if file.read(tarfile.BLOCKSIZE) != bytes(tarfile.BLOCKSIZE):
            raise tarfile.ReadError
    return members


class _TarHeaders:
    """A tar as tarfile sees it while listing it. Alone, tarfile would parse a header of any size."""

    def __init__(self, file: IO[bytes], max_members: int) -> None:
        self.file = file
        self.seek = file.seek
        self.tell = file.tell
        self.bytes_left = (max_members + 1) * _MAX_TAR_HEADER_BYTES

    def read(self, size: int) -> bytes:
        self.bytes_left -= size
        if not 0 <= size <= _MAX_TAR_HEADER_BYTES or self.bytes_left < 0:
            raise tarfile.ReadError
        return self.file.read(size)


def _head(file: IO[bytes]) -> bytes:
    file.seek(0)
    head = file.read(HEAD_BYTES)
    file.seek(0)
    return head


def _decompressor(head: bytes) -> Callable[[IO[bytes]], Any] | None:
    for signature, decompress in _COMPRESSIONS.items():
        if re.match(signature, head):
            return decompress
    return None


def plain_path(path: str) -> str:
    """The path as a member has it."""
    return posixpath.normpath(unicodedata.normalize("NFC", path.replace("\\", "/")))


def _check_count(name: str, count: int, limit: int) -> None:
    if count > limit:
        raise InputError(f"The archive holds more than {limit:,} files.", "Pack fewer.", name)


def _check_size(name: str, size: int, limit: int) -> None:
    if size > limit:
        cause = f"Unpacked, it is larger than the limit of {limit // limits.MEGABYTE:,} MB."
        raise TooLargeError(cause, "Pack less.", name)


@contextmanager
def _explaining_damage(name: str) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except _FORMAT_FAULTS + _READ_FAULTS:
        cause = "This is not a zip or a tar, or it is damaged, cut short or locked with a password."
        raise DamagedError(cause, "Pack it again.", name) from None
