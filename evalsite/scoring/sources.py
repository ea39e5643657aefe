"""A file as a user hands it over, plain or packed, and its lines."""

import codecs
import os
import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from evalsite.common import limits
from evalsite.common.errors import InputError, quote
from evalsite.scoring import archives
from evalsite.scoring.arrays import Ints, Strings, distinct, matches, strings_between, take

PathLike = str | os.PathLike[str]
_BLANK = re.compile(rb"(?:\xef\xbb\xbf)?\s*+")
_BLOCK = 4 * limits.MEGABYTE
_PACK_ONE = "Pack exactly one file, or send it plain."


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
                raise _too_large(name)
            with Path(path).open("rb") as file:
                data = file.read(limits.MAX_FILE_BYTES + 1)
        except OSError as error:
            raise InputError(f"Cannot read it: {error.strerror}.", "Check the path.", name) from None
        return cls.unpack(name, data)

    @classmethod
    def unpack(cls, name: str, data: bytes, max_bytes: int = limits.MAX_UNPACKED_BYTES) -> "Source":
        """The file itself, or the one file inside it if it is packed. `max_bytes` limits what is unpacked."""
        if len(data) > limits.MAX_FILE_BYTES:
            raise _too_large(name)
        if not archives.is_packed(data):
            return cls(name, data)
        files = archives.unpack_all(name, data, max_bytes=max_bytes)
        first = next(files, None)
        others = [path for path, _ in files]
        if first is None:
            raise InputError("The archive holds 0 files.", _PACK_ONE, name)
        path, data = first
        if others:
            paths = ", ".join(map(quote, [path, *others[:9]]))
            raise InputError(f"The archive holds {len(others) + 1} files: {paths}.", _PACK_ONE, name)
        return cls(name, data)

    @property
    def stem(self) -> str:
        # A file's name may be any bytes, and this one goes into reports and cards.
        name = os.fsencode(self.name).decode(errors="replace")
        return Path(archives.SUFFIX.sub("", name)).stem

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
        fix = "Save the file as plain text with the UTF-8 encoding. To pack it, use zip, tar or gzip."
        return self.error("The text is not UTF-8.", fix, self.data.count(b"\n", 0, position) + 1)


def _too_large(name: str) -> InputError:
    cause = f"The file is larger than the limit of {limits.MAX_FILE_BYTES // limits.MEGABYTE:,} MB."
    return InputError(cause, "Split it.", name)
