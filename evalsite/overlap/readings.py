"""Reads a file of unknown layout in every likely way, a piece at a time.

A reader for scoring must refuse what it is unsure of. Here a wrong reading only finds nothing.
"""

import codecs
import csv
import html
import io
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain, islice, zip_longest

import numpy as np
import pyarrow as pa

from evalsite.common import limits
from evalsite.overlap.hashes import Hashes, answer_hashes, key_hashes, run_hashes, word_hashes
from evalsite.overlap.records import MAX_COLUMNS, columns_by_length, read_records
from evalsite.scoring.files.archives import ZIP_START
from evalsite.scoring.tables.workbooks import read_sheets

SEPARATORS = "\t,;|"
PIECE_CHARACTERS = limits.MEGABYTE
PIECE_RECORDS = 20_000
# A line with more words than this is taken for text, of which only the ends may be cells.
_MAX_SPACED_CELLS = 12
# Some exports leave a NUL in a text. Binary files have many near their start.
_STRAY_NULS = 4
# Comments, marks of documents, and the lines of CoNLL-U that are not words.
_NOT_A_ROW = re.compile(r"# [^\t]*=|# newdoc|# newpar|-DOCSTART-|\d+[-.]\d+(\t[^\t]*){9}$")
_TAGGED_WORD = re.compile(r"(?<!\S)(\S+)[/_|]([^\s/_|]+)(?!\S)")
_MARKUP = re.compile(r"<[^<>\n]*>")


@dataclass(frozen=True, eq=False)
class Column:
    name: str
    cells: Sequence[str]
    _runs: dict[tuple[str, int], Hashes] = field(default_factory=dict)

    @cached_property
    def keys(self) -> Hashes:
        return key_hashes(self.cells)

    @cached_property
    def answers(self) -> Hashes:
        return answer_hashes(self.cells)

    def sorted_runs(self, among: str, width: int) -> Hashes:
        """The sorted runs of its "keys" or its "answers". They are kept, since many golds ask for them."""
        if (among, width) not in self._runs:
            cells = self.keys if among == "keys" else self.answers
            self._runs[among, width] = np.sort(run_hashes(cells, width))
        return self._runs[among, width]


# Columns of one length.
Reading = list[Column]


class TextPiece:
    def __init__(self, text: str) -> None:
        is_markup = text.lstrip().startswith("<")
        self.text = html.unescape(_MARKUP.sub("\t", text)) if is_markup else text

    @cached_property
    def words(self) -> Hashes:
        return word_hashes(self.text)

    @cached_property
    def readings(self) -> list[Reading]:
        lines = rows_of(self.text)
        if not lines:
            return []
        readings = [[Column("line", lines)]]
        shares = {each: sum(each in line for line in lines) / len(lines) for each in SEPARATORS + " "}
        for separator, share in shares.items():
            # In a tabbed file, any other separator is part of the text.
            if share > 0.02 and (separator == "\t" or shares["\t"] < 0.9):
                readings.append(split_columns(lines, separator))
        if shares[" "] > 0.02:
            readings += self._readings_of_words()
        return readings

    def _readings_of_words(self) -> Iterator[Reading]:
        """A sentence a line, as `word/TAG` or as tags alone."""
        words = self.text.split()
        tagged = _TAGGED_WORD.findall(self.text)
        if len(tagged) > len(words) / 2:
            tokens, tags = zip(*tagged, strict=True)
            yield [Column("token", tokens), Column("tag", tags)]
        elif len(set(words)) <= MAX_COLUMNS:
            yield [Column("word", words)]


class RecordsPiece:
    def __init__(self, records: list[object]) -> None:
        self.readings = []
        for columns in columns_by_length(records):
            self.readings.append([Column(path, cells) for path, cells in columns.items()])

    @cached_property
    def words(self) -> Hashes:
        columns = chain.from_iterable(self.readings)
        return word_hashes("\n".join("\n".join(column.cells) for column in columns))


Piece = TextPiece | RecordsPiece


def read_pieces(data: bytes) -> Iterator[Piece]:
    """The pieces of one unpacked file. Sound, pictures and other binary files have none."""
    if data.startswith(b"PAR1"):
        yield from map(RecordsPiece, _parquet_batches(data))
    for text in texts_of(data):
        records = read_records(text)
        has_records = False
        while batch := list(islice(records, PIECE_RECORDS)):
            has_records = True
            yield RecordsPiece(batch)
        if not has_records:
            yield from map(TextPiece, _cut(text))


def texts_of(data: bytes) -> list[str]:
    """The text of a file, or each sheet of a workbook as CSV, with LF for line ends."""
    if data.startswith(ZIP_START):
        texts = list((read_sheets(data) or {}).values())
    elif data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        texts = [data.decode("utf-16", "replace")]
    elif data.count(b"\0", 0, 8_192) > _STRAY_NULS:
        texts = []
    else:
        texts = [data.decode("utf-8-sig", "replace")]
    return [text.replace("\r\n", "\n").replace("\r", "\n") for text in texts]


def rows_of(text: str) -> list[str]:
    return [line for line in text.split("\n") if line.strip() and not _NOT_A_ROW.match(line)]


def split_cells(lines: Sequence[str], separator: str) -> list[list[str]]:
    if separator == " ":
        return [line.split(None, _MAX_SPACED_CELLS) for line in lines]
    if separator in ",;":
        try:
            return list(csv.reader((f"{line}\n" for line in lines), delimiter=separator))
        except csv.Error:
            pass  # A quote that never closes is part of the text.
    return [line.split(separator) for line in lines]


def split_columns(lines: Sequence[str], separator: str) -> Reading:
    rows = split_cells(lines, separator)
    widths = sorted(map(len, rows))
    # A few long rows must not multiply the size of all others.
    width = min(widths[len(widths) * 99 // 100], MAX_COLUMNS)
    is_ragged = Counter(widths).most_common(1)[0][1] < 0.98 * len(rows)
    if separator == " " and widths[len(widths) // 2] > _MAX_SPACED_CELLS:
        width = 2
    cells = islice(zip_longest(*rows, fillvalue=""), width)
    columns = [Column(f"{separator}{index}", each) for index, each in enumerate(cells)]
    if len(rows) == len(lines) and (is_ragged or (separator == " " and widths[0] > 2)):
        # Text that holds the separator still has its label at one end.
        firsts = [line.strip().partition(separator) for line in lines]
        lasts = [line.strip().rpartition(separator) for line in lines]
        columns.append(Column(f"{separator}after first", [parts[2] for parts in firsts]))
        columns.append(Column(f"{separator}before last", [parts[0] for parts in lasts]))
        columns.append(Column(f"{separator}last", [parts[2] for parts in lasts]))
    return columns


def _cut(text: str) -> Iterator[str]:
    start = 0
    while start < len(text):
        end = start + PIECE_CHARACTERS
        line_end = text.find("\n", end, end + limits.MAX_LINE_BYTES)
        end = max(end, line_end + 1)
        yield text[start:end]
        start = end


def _parquet_batches(data: bytes) -> Iterator[list[object]]:
    from pyarrow.parquet import ParquetFile

    try:
        for batch in ParquetFile(io.BytesIO(data)).iter_batches(PIECE_RECORDS):
            yield batch.to_pylist()
    except (pa.ArrowException, OSError):
        return
