"""Reads references and outputs as lists of segments, in whatever form their files have them."""

import unicodedata
from dataclasses import dataclass, replace
from typing import Annotated, Literal

import numpy as np

from evalsite.common.errors import quote
from evalsite.scoring import segments
from evalsite.scoring.files.column_choice import SHOWN_ITEMS, IdColumn, PlainLines, TextColumn, reading_note
from evalsite.scoring.files.kinds import NOT_TEXT, WORD_TAGS, offering_plain_lines, refuse_other_formats
from evalsite.scoring.files.sources import Source
from evalsite.scoring.tables import Table
from evalsite.scoring.tables.choice import ANSWER, Layout
from evalsite.scoring.tables.layouts import answer_columns, describe_gold_reading, describe_reading
from evalsite.scoring.tables.records import GoldRecords
from evalsite.scoring.technologies.translation import files, markup
from evalsite.scoring.technology import Options, SideFiles, means


class TranslationOptions(Options, frozen=True):
    tokenize: Annotated[
        Literal["auto", "13a", "intl", "zh", "ja-mecab", "char", "none"],
        means("BLEU's tokenizer. With auto, the script of the references decides."),
    ] = "auto"
    lowercase: Annotated[bool, means("Ignore letter case.")] = False
    word_order: Annotated[int, means("The longest word n-grams in chrF; 2 gives chrF++.", ge=0, le=4)] = 0
    compose_accents: Annotated[
        bool, means("Read all spellings of an accent alike (NFC). sacrebleu does not.")
    ] = True
    id_column: IdColumn = ""
    text_column: TextColumn = ""
    gold_column: Annotated[
        str,
        means("The heading of the references, or their translator in WMT's XML."),
    ] = ""
    system_column: Annotated[str, means("The heading of a system's output, or its name in WMT's XML.")] = ""
    plain_lines: PlainLines = False


@dataclass(frozen=True)
class SegmentReader:
    options: TranslationOptions
    # Release 0.1.0 read every file as plain text.
    plain_only: bool
    # The formats, for messages.
    gold_format: str
    system_format: str

    def as_declared(self, source: Source) -> Source:
        return source.as_plain() if self.options.plain_lines else source

    def read_records(self, source: Source, side: SideFiles) -> GoldRecords | None:
        with offering_plain_lines(source):
            table = self._read_table(source, self._layout(is_gold=True))
        if table is None:
            return None
        # Segments of markup are handed out in the file's own order.
        is_secret = side.gold_is_secret and has_own_ids(table)
        return GoldRecords(table, replace(side, gold_is_secret=is_secret), "translation")

    def read_references(
        self, source: Source, records: GoldRecords | None, side: SideFiles
    ) -> tuple[tuple[list[str], ...], int]:
        """Each reference's lines, and how many are segments. Any after those are blank in the gold."""
        if records:
            own = [self.segments_in(records.table, column) for column in answer_columns(records.table)]
            size = len(records)
            if not any(own[0]):
                raise source.error("Every reference is empty.", files.FIX, 1)
        else:
            compose = self.options.compose_accents
            own = [segments.read_lines(source, compose_accents=compose, keep_indent=self._keeps_indent)]
            refuse_other_formats(source, NOT_TEXT, self.gold_format)
            size = _count_segments(own[0], side.documents)
            if len(empty_lines(own[0][:size])) > 1:
                # The missing references may be the sentence breaks of a column file.
                refuse_other_formats(source, [WORD_TAGS], self.gold_format)
        spare = len(own[0]) - size
        further = [
            self._read_further(self.as_declared(file), records, size, spare) for file in side.references
        ]
        return (*own, *further), size

    def read_output(
        self, system: Source, records: GoldRecords | None, size: int, spare: int
    ) -> tuple[list[str], Table | None]:
        """The segments in the gold's order, and their table unless the file is plain text."""
        layout = self._layout(is_gold=False)
        layout = records.system_layout(layout) if records else replace(layout, gold_id="")
        if records and has_own_ids(records.table) and not layout.gold_id:
            # A gold without a header has ids, and no heading for them.
            layout = replace(layout, gold_id="id")
        # An XML gold's further references are no columns that a system must have.
        layout = replace(layout, answer_columns=self._layout(is_gold=False).answer_columns)
        table = self._read_table(system, layout)
        if table is not None:
            lines = self.segments_in(files.in_gold_order(table, records, size), ANSWER)
            return lines + [""] * spare, table
        lines = self._read_lines(system, size, self.system_format, spare)
        if records:
            rows = records.match(Table(system, {}, np.arange(size) + 1), files.FIX)
            lines = [lines[row] for row in rows.tolist()]
        return lines, None

    def segments_in(self, table: Table, column: str) -> list[str]:
        lines = files.on_one_line(table, column)
        if not self.options.compose_accents:
            return lines
        return [unicodedata.normalize("NFC", line) for line in lines]

    def is_changed_by_composing(self, source: Source) -> bool:
        return self.options.compose_accents and not unicodedata.is_normalized("NFC", source.text())

    def _read_further(self, source: Source, records: GoldRecords | None, size: int, spare: int) -> list[str]:
        layout = replace(self._layout(is_gold=True), answer_columns=())
        table = self._read_table(source, layout)
        if table is None:
            return self._read_lines(source, size, self.gold_format, spare)
        return self.segments_in(files.in_gold_order(table, records, size), ANSWER) + [""] * spare

    def _read_lines(self, source: Source, size: int, expected: str, spare: int) -> list[str]:
        compose = self.options.compose_accents
        return segments.read_exactly(
            source, size, expected, spare, compose_accents=compose, keep_indent=self._keeps_indent
        )

    @property
    def _keeps_indent(self) -> bool:
        """sacrebleu strips only the end of a line, and its `intl` cuts " .5" unlike ".5"."""
        return self.options.tokenize == "intl" and not self.plain_only

    def _layout(self, *, is_gold: bool) -> Layout:
        column = self.options.gold_column if is_gold else self.options.system_column
        return Layout(
            files.FIX,
            files.GOLD_HEADINGS if is_gold else files.SYSTEM_HEADINGS,
            free_text=True,
            empty=True,
            inputs=[self.options.text_column] if self.options.text_column else files.SOURCE_HEADINGS,
            id_column=self.options.id_column,
            answer_columns=[column] if column else [],
        )

    def _read_table(self, source: Source, layout: Layout) -> Table | None:
        return None if self.plain_only or source.is_plain else files.read_structured(source, layout)


def has_own_ids(table: Table) -> bool:
    return "id" in table.columns and not markup.is_markup(table.source)


def describe_source(table: Table, *, is_gold: bool) -> str:
    if markup.is_markup(table.source):
        first = table.columns[ANSWER][:SHOWN_ITEMS].to_pylist()
        return reading_note("translations", quote(table.read_from[ANSWER]), first)
    return describe_gold_reading(table, "references") if is_gold else describe_reading(table, "translations")


def empty_lines(lines: list[str]) -> list[int]:
    return [number for number, line in enumerate(lines, 1) if not line]


def _count_segments(lines: list[str], documents: Source | None) -> int:
    """Blank lines at the end of a gold are no segments, unless the documents file lists them."""
    listed = sum(map(bool, segments.read_lines(documents))) if documents else 0
    last_filled = next(number for number in range(len(lines), 0, -1) if lines[number - 1])
    return max(min(listed, len(lines)), last_filled)
