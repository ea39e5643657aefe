"""A file as a user hands it over, plain or packed, and its lines."""

import codecs
import gzip
import io
import os
import re
import zipfile
import zlib
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from evalsite.common import limits
from evalsite.common.errors import InputError, quote
from evalsite.scoring.arrays import Ints, Strings, distinct, matches, strings_between, take

PathLike = str | os.PathLike[str]
_ARCHIVE_FAULTS = (OSError, EOFError, zlib.error, zipfile.BadZipFile, RuntimeError, ValueError)
_BLANK = re.compile(rb"(?:\xef\xbb\xbf)?\s*+")
_BLOCK = 4 * limits.MEGABYTE


@dataclass(frozen=True, repr=False)
class Source:
    """The unpacked bytes of one file, under the name that messages call it."""

    name: str
    data: bytes

    @classmethod
    def open(cls, path: PathLike) -> "Source":
        name = os.fspath(path)
        try:
            if Path(path).stat().st_size > limits.MAX_FILE_BYTES:
                raise _too_large("The file", limits.MAX_FILE_BYTES, name)
            with Path(path).open("rb") as file:
                data = file.read(limits.MAX_FILE_BYTES + 1)
        except OSError as error:
            raise InputError(f"Cannot read it: {error.strerror}.", "Check the path.", name) from None
        return cls.unpack(name, data)

    @classmethod
    def unpack(cls, name: str, data: bytes) -> "Source":
        """The file itself, or the one file inside a gzip or zip archive."""
        if len(data) > limits.MAX_FILE_BYTES:
            raise _too_large("The file", limits.MAX_FILE_BYTES, name)
        try:
            if data.startswith(b"\x1f\x8b"):
                data = gzip.GzipFile(fileobj=io.BytesIO(data)).read(limits.MAX_UNPACKED_BYTES + 1)
            elif data.startswith((b"PK\x03\x04", b"PK\x05\x06")):
                data = _only_file_in_zip(name, data)
            else:
                return cls(name, data)
        except InputError:
            raise
        except _ARCHIVE_FAULTS:
            cause = "The archive is damaged, cut short or locked with a password."
            raise InputError(cause, "Pack it again, or send the plain file.", name) from None
        if len(data) > limits.MAX_UNPACKED_BYTES:
            raise _too_large("Unpacked, the file", limits.MAX_UNPACKED_BYTES, name)
        return cls(name, data)

    @property
    def stem(self) -> str:
        # A file's name may be any bytes, and this one goes into reports and cards.
        path = Path(os.fsencode(self.name).decode(errors="replace"))
        return Path(path.stem).stem if path.suffix.lower() in (".gz", ".zip") else path.stem

    @property
    def is_workbook(self) -> bool:
        """Whether this is an `.xlsx` file, the one kind of zip that stays packed."""
        return self.data.startswith(b"PK\x03\x04")

    def error(self, cause: str, fix: str = "", line: int | None = None) -> InputError:
        return InputError(cause, fix, self.name, line)

    def text(self) -> str:
        """The text, without a byte order mark."""
        self.check_text()
        return self.data.decode("utf-8-sig")

    def check_text(self) -> None:
        """Refuse anything but UTF-8, and an empty file."""
        if self.is_workbook:
            raise self.error("This is a spreadsheet or an archive.", "Save it as plain UTF-8 text.")
        try:
            # Arrow checks in place. Python's text can take four times the file's size.
            strings_between(self.data, np.array([0, len(self.data)])).validate(full=True)
        except pa.ArrowInvalid:
            try:
                self.data.decode()
            except UnicodeDecodeError as error:
                raise self._not_utf8(error.start) from None
        if b"\0" in self.data:
            raise self._not_utf8(self.data.index(b"\0"))
        if _BLANK.fullmatch(self.data):
            raise self.error("The file is empty.", "Check that it was written and saved in full.", 1)

    def lines(self) -> Strings:
        """Every line, blank ones too, without its LF or CRLF. Line n is at index n - 1."""
        return pc.ascii_rtrim(self.lines_with_ends(), "\r\n")

    def distinct_lines(self) -> tuple[Ints, Strings]:
        """A code for each line, and the distinct lines with their line ends."""
        return distinct(self.lines_with_ends())

    def lines_with_ends(self) -> Strings:
        """A view of the file's own bytes."""
        self.check_text()
        data = np.frombuffer(self.data, np.uint8)
        ends, found = [], 0
        for start in range(0, len(data), _BLOCK):
            ends.append(
                np.flatnonzero(data[start : start + _BLOCK] == ord("\n")).astype(np.int32) + start + 1
            )
            found += len(ends[-1])
            if found > limits.MAX_LINES:
                raise self.error(f"The file has more than {limits.MAX_LINES:,} lines.", "Split it.")
        first = len(codecs.BOM_UTF8) if self.data.startswith(codecs.BOM_UTF8) else 0
        last = [] if self.data.endswith(b"\n") else [len(data)]
        offsets = np.concatenate([[first], *ends, last], dtype=np.int32, casting="unsafe")
        sizes = np.diff(offsets)
        too_long = np.flatnonzero(sizes > limits.MAX_LINE_BYTES)
        if len(too_long):
            cause = f"The line is longer than {limits.MAX_LINE_BYTES // limits.MEGABYTE} MB."
            raise self.error(cause, "Check that lines end in LF or CRLF.", too_long[0] + 1)
        lines = strings_between(self.data, offsets)
        # Normalising takes time quadratic in a run of accents, which only a long line can make count.
        long = np.flatnonzero(sizes > 1_000)
        # The full pattern is slow to compile, so a short one goes first.
        for run in (3, limits.MAX_ACCENTS + 1):
            long = long[matches(take(lines, long), rf"\pM{{{run}}}")] if len(long) else long
        if len(long):
            cause = f"A letter has more than {limits.MAX_ACCENTS} accents."
            raise self.error(cause, "Remove the run of combining marks.", long[0] + 1)
        return lines

    def _not_utf8(self, position: int) -> InputError:
        fix = "Save the file as plain text with the UTF-8 encoding. To pack it, use gzip or zip alone."
        return self.error("The text is not UTF-8.", fix, self.data.count(b"\n", 0, position) + 1)


def _too_large(what: str, limit: int, name: str) -> InputError:
    cause = f"{what} is larger than the limit of {limit // limits.MEGABYTE:,} MB."
    return InputError(cause, "Split it.", name)


def _only_file_in_zip(name: str, data: bytes) -> bytes:
    # Counted before the directory is parsed, which takes far more memory than the archive has bytes.
    if data.count(b"PK\x01\x02") > limits.MAX_ZIP_ENTRIES:
        cause = f"The zip holds more than {limits.MAX_ZIP_ENTRIES:,} files."
        raise InputError(cause, "Pack only the one file to score.", name)
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        entries = archive.infolist()
        if sum(entry.file_size for entry in entries) > limits.MAX_UNPACKED_BYTES:
            raise _too_large("Unpacked, the file", limits.MAX_UNPACKED_BYTES, name)
        if "xl/workbook.xml" in archive.namelist():
            return data
        candidates = [entry for entry in entries if not entry.is_dir() and not _is_litter(entry.filename)]
        if len(candidates) != 1:
            names = ", ".join(quote(entry.filename) for entry in candidates[:10])
            cause = f"The zip holds {len(candidates)} files{': ' if names else ''}{names}."
            raise InputError(cause, "Pack exactly one file, or send it plain.", name)
        if candidates[0].compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            # zipfile bounds what it unpacks at a time only for these two methods.
            raise InputError("The zip uses an unusual compression.", "Pack it with plain deflate.", name)
        with archive.open(candidates[0]) as file:
            return file.read(limits.MAX_UNPACKED_BYTES + 1)


def _is_litter(filename: str) -> bool:
    """What macOS and Windows add to a folder unasked."""
    parts = PurePosixPath(filename.replace("\\", "/").lower()).parts
    return any(part.startswith(".") or part in ("__macosx", "thumbs.db", "desktop.ini") for part in parts)
