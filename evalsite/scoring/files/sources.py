"""A file as a user hands it over, plain or packed, and its lines."""

import codecs
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from evalsite.common import limits
from evalsite.common.arrays import (
    Bools,
    Ints,
    Strings,
    blocks,
    bools,
    distinct,
    ints,
    matches,
    strings_between,
    take,
)
from evalsite.common.errors import InputError, quote
from evalsite.scoring.files import archives

PathLike = str | os.PathLike[str]
_BLANK = re.compile(rb"(?:\xef\xbb\xbf)?\s*+")
_LONG_LINE_BYTES = 1_000
# Where every whole stretch of so many bytes has a line end, no line is long.
_STRETCH = 256
_PACK_ONE = "Pack exactly one file, or send it plain."


@dataclass(frozen=True, repr=False)
class Source:
    """The unpacked bytes of one file, under the name that messages call it."""

    name: str
    data: bytes
    # Whether the user has said that each line is one answer. Then its look counts for nothing.
    is_plain: bool = field(default=False, kw_only=True)

    @classmethod
    def open(cls, path: PathLike) -> "Source":
        name = os.fspath(path)
        try:
            size = Path(path).stat().st_size
            if size > limits.MAX_FILE_BYTES:
                raise _too_large(name)
            with Path(path).open("rb") as file:
                # Asking for the limit at once costs fresh memory for every file. Only a pipe has no size.
                data = file.read(size + 1)
                if len(data) > size:
                    data += file.read(limits.MAX_FILE_BYTES - size)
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
        return self.data.startswith(archives.ZIP_START)

    @property
    def with_line_feeds(self) -> bytes:
        """The bytes, with every line ended by LF or CRLF. This is the one rule for line ends.

        A CR alone ends a line only in a file without any LF, as spreadsheets on macOS save it.
        """
        return self.data if b"\n" in self.data else self.data.replace(b"\r", b"\n")

    def as_plain(self) -> "Source":
        return Source(self.name, self.data, is_plain=True)

    def error(self, cause: str, fix: str = "", line: int | None = None) -> InputError:
        return InputError(cause, fix, self.name, line)

    def text(self) -> str:
        """The text, without a byte order mark."""
        self.check_text()
        return self.with_line_feeds.decode("utf-8-sig")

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
        """Every line, blank ones too, without its line end. Line n is at index n - 1."""
        return pc.ascii_rtrim(self.lines_with_ends(), "\r\n")

    def distinct_lines(self) -> tuple[Ints, Strings]:
        """A code for each line, and the distinct lines with their line ends."""
        return distinct(self.lines_with_ends())

    def lines_with_ends(self) -> Strings:
        """Every line with its line end, as a view of the file's own bytes."""
        self.check_text()
        data = self.with_line_feeds
        offsets = self._line_offsets(data)
        too_long = np.flatnonzero(np.diff(offsets) > limits.MAX_LINE_BYTES)
        if len(too_long):
            cause = f"The line is longer than {limits.MAX_LINE_BYTES // limits.MEGABYTE} MB."
            raise self.error(cause, "Check that lines end in LF or CRLF.", too_long[0] + 1)
        lines = strings_between(data, offsets)
        self.refuse_accent_runs(lines)
        return lines

    def count_short_lines(self) -> int | None:
        """How many lines there are, without finding each. None if some may be long, or they are too many."""
        data = self.with_line_feeds
        count = int(not data.endswith(b"\n"))
        for _, is_line_feed in _line_feeds(data):
            whole = len(is_line_feed) - len(is_line_feed) % _STRETCH
            if not is_line_feed[:whole].reshape(-1, _STRETCH).any(axis=1).all():
                return None
            count += int(np.count_nonzero(is_line_feed))
        self.check_text()
        return count if count <= limits.MAX_LINES else None

    def top_lines(self, filled: int) -> Strings:
        """The start of `lines_with_ends`, with so many lines that are not empty. Nothing is checked."""
        data = self.with_line_feeds
        top = re.match(rb"(?:\n*+[^\n]++){0,%d}+\n*+" % filled, data)
        assert top
        return strings_between(data, self._line_offsets(top[0]))

    def refuse_accent_runs(self, texts: Strings, line_numbers: Ints | None = None) -> None:
        """Refuse a long run of accents, since normalising takes time quadratic in its length."""
        suspects = np.flatnonzero(ints(pc.binary_length(texts)) > _LONG_LINE_BYTES)
        if len(suspects):
            suspects = suspects[~bools(pc.string_is_ascii(take(texts, suspects)))]
        # The full pattern is slow to compile, so a short one goes first.
        for run in (3, limits.MAX_ACCENTS + 1):
            if len(suspects):
                suspects = suspects[matches(take(texts, suspects), rf"\pM{{{run}}}")]
        if len(suspects):
            line = suspects[0] + 1 if line_numbers is None else line_numbers[suspects[0]]
            cause = f"A letter has more than {limits.MAX_ACCENTS} accents."
            raise self.error(cause, "Remove the run of combining marks.", line)

    def _line_offsets(self, data: bytes) -> Ints:
        """Where each line starts, and last where the text ends."""
        first = len(codecs.BOM_UTF8) if data.startswith(codecs.BOM_UTF8) else 0
        offsets = [np.array([first], np.int32)]
        line_count = 0
        for start, is_line_feed in _line_feeds(data):
            line_feeds = np.flatnonzero(is_line_feed).astype(np.int32)
            offsets.append(line_feeds + start + 1)
            line_count += len(line_feeds)
            if line_count > limits.MAX_LINES:
                raise self.error(f"The file has more than {limits.MAX_LINES:,} lines.", "Split it.")
        if not data.endswith(b"\n"):
            offsets.append(np.array([len(data)], np.int32))
        return np.concatenate(offsets)

    def _not_utf8(self, position: int) -> InputError:
        fix = "Save the file as plain text with the UTF-8 encoding. To pack it, use zip, tar or gzip."
        return self.error("The text is not UTF-8.", fix, self.with_line_feeds.count(b"\n", 0, position) + 1)


def _line_feeds(data: bytes) -> Iterator[tuple[int, Bools]]:
    """For each block of the data, where it starts and which of its bytes are LF."""
    values = np.frombuffer(data, np.uint8)
    for block in blocks(len(values)):
        yield block.start, values[block] == ord("\n")


def _too_large(name: str) -> InputError:
    cause = f"The file is larger than the limit of {limits.MAX_FILE_BYTES // limits.MEGABYTE:,} MB."
    return InputError(cause, "Split it.", name)
