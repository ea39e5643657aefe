"""Reads references and translations, and counts them segment by segment."""

import unicodedata
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Annotated, Any, Literal, Self

import msgspec
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from evalsite.common.arrays import Floats, Ints, strings
from evalsite.common.errors import quote
from evalsite.scoring import segments
from evalsite.scoring.answer_keys import AnswerKey, TextAnswers
from evalsite.scoring.corpus import Corpus
from evalsite.scoring.counts import Column, Counts
from evalsite.scoring.documents_file import read_marks
from evalsite.scoring.files.column_choice import (
    SHOWN_ITEMS,
    IdColumn,
    TextColumn,
    reading_note,
    with_signed_columns,
)
from evalsite.scoring.files.kinds import NOT_TEXT, WORD_TAGS, likeness_warnings, refuse_other_formats
from evalsite.scoring.files.sources import Source
from evalsite.scoring.metrics import Metric, ratio
from evalsite.scoring.tables import Table, json_lines
from evalsite.scoring.tables.choice import ANSWER, Layout
from evalsite.scoring.tables.layouts import (
    answer_columns,
    describe_gold_reading,
    describe_reading,
    input_columns,
)
from evalsite.scoring.tables.records import GoldRecords, join_records
from evalsite.scoring.technologies.translation import files, markup
from evalsite.scoring.technologies.translation.edit_rate import TER, ter_columns
from evalsite.scoring.technologies.translation.statistics import (
    BLEU_COLUMNS,
    CHARACTER_ORDER,
    BleuStatistics,
    ChrfStatistics,
    Statistics,
    bleu,
    chrf,
    chrf_columns,
)
from evalsite.scoring.technologies.translation.tokenizers import SEGMENTING, require_tokenizer, tokenizer_for
from evalsite.scoring.technology import Gold, Mistake, Options, SideFiles, Technology

DRIFT_WINDOW = 30
_EXACT = "The option compose_accents=false gives sacrebleu's own scores."
_REFERENCES_COMPOSED = f"Accents in the references were composed (NFC), which sacrebleu does not do. {_EXACT}"
_OUTPUT_COMPOSED = f"Its accents were composed (NFC), so sacrebleu's signatures do not hold for it. {_EXACT}"


class TranslationOptions(Options, frozen=True):
    tokenize: Annotated[
        Literal["auto", "13a", "intl", "zh", "ja-mecab", "char", "none"],
        msgspec.Meta(description="BLEU's tokenizer. With auto, the script of the references decides."),
    ] = "auto"
    lowercase: Annotated[bool, msgspec.Meta(description="Ignore letter case.")] = False
    word_order: Annotated[
        int, msgspec.Meta(ge=0, le=4, description="The longest word n-grams in chrF; 2 gives chrF++.")
    ] = 0
    compose_accents: Annotated[
        bool, msgspec.Meta(description="Read all spellings of an accent alike (NFC). sacrebleu does not.")
    ] = True
    id_column: IdColumn = ""
    text_column: TextColumn = ""
    gold_column: Annotated[
        str, msgspec.Meta(description="The heading of the references, or their translator in WMT's XML.")
    ] = ""
    system_column: Annotated[
        str, msgspec.Meta(description="The heading of a system's output, or its name in WMT's XML.")
    ] = ""


class _Columns(Mapping[str, Ints]):
    """Counts a metric's columns when one is first read, so that BLEU alone does not pay for chrF."""

    def __init__(self, statistics: Sequence[Statistics], lines: list[str], size: int) -> None:
        self._lines = lines
        self._size = size
        self._counted_by = {name: metric for metric in statistics for name in metric.columns}
        self._columns: dict[str, Ints] = {"segments": np.ones(size, np.int64)}

    def __getitem__(self, name: str) -> Ints:
        if name not in self._columns:
            metric = self._counted_by[name]
            # Text opposite the blank lines that end a gold counts, as in sacrebleu, with the last segment.
            table = np.add.reduceat(metric.count(self._lines), np.arange(self._size), axis=1)
            self._columns.update(zip(metric.columns, table, strict=True))
        return self._columns[name]

    def __iter__(self) -> Iterator[str]:
        return iter(["segments", *self._counted_by])

    def __len__(self) -> int:
        return 1 + len(self._counted_by)


@dataclass(frozen=True)
class TranslationGold(Gold):
    references: tuple[list[str], ...]
    statistics: tuple[Statistics, ...]
    # The text to translate, if it was given with a segment a line.
    input: list[str] | None
    tokenizer: str
    # Where the gold is markup, a table or JSON.
    records: GoldRecords | None = None


class Translation(Technology[TranslationGold]):
    key = "translation"
    title = "Machine translation"
    gold_format = (
        "Plain text with one reference translation a line, and a file for each further reference; "
        "or WMT's XML or SGML, a table with ids, or a JSON list."
    )
    system_format = (
        "Plain text with one translated segment a line, not tokenised, in the input's order; "
        "or WMT's XML or SGML, a table with ids, or a JSON list."
    )
    options_type = TranslationOptions
    sentence_break = b""
    count_limits = (
        ("segments", "sentences"),
        *((f"bleu_matched_{n}", f"bleu_total_{n}") for n in range(1, 5)),
        *(
            (f"chrf_matched_{n}", f"chrf_{whole}_{n}")
            for n in range(1, CHARACTER_ORDER + 1)
            for whole in ("total", "reference")
        ),
    )

    @cached_property
    def metrics(self) -> Sequence[Metric]:
        word_order = self.options.word_order
        return [
            _metric("chrf", "chrF" + "+" * word_order, chrf_columns(word_order), chrf, "word_order"),
            _metric("bleu", "BLEU", BLEU_COLUMNS, bleu, "tokenize"),
        ]

    @property
    def further_metrics(self) -> Sequence[Metric]:
        return (TER,)

    def read_gold(self, source: Source, side: SideFiles) -> TranslationGold:
        options = self.options
        records = self._read_gold_records(source, side)
        if records:
            own = [self._segments(records.table, column) for column in answer_columns(records.table)]
            size = len(records)
            if not any(own[0]):
                raise source.error("Every reference is empty.", files.FIX, 1)
        else:
            own = [segments.read_lines(source, compose_accents=options.compose_accents)]
            refuse_other_formats(source, NOT_TEXT, self.gold_format)
            size = _count_segments(own[0], side.documents)
            if len(_empty(own[0][:size])) > 1:
                # The missing references may be the sentence breaks of a column file.
                refuse_other_formats(source, [WORD_TAGS], self.gold_format)
        lines = own[0]
        further = [self._read_further(file, records, size, len(lines) - size) for file in side.references]
        references = (*own, *further)
        lines = lines[:size]
        tokenizer = tokenizer_for(lines) if options.tokenize == "auto" else options.tokenize
        require_tokenizer(tokenizer)
        for_chrf = ChrfStatistics(references, options.word_order, lowercase=options.lowercase)
        for_bleu = BleuStatistics(references, tokenizer, lowercase=options.lowercase)
        # Text without spaces has no size in words until it is tokenised.
        spaced = list(map(for_bleu.tokenizer, lines)) if tokenizer in SEGMENTING else lines
        signatures = f"chrF {for_chrf.signature}, BLEU {for_bleu.signature}"
        note = f"sacreBLEU signatures: {signatures}."
        if any(map(self._is_changed_by_composing, (source, *side.references))):
            note = _REFERENCES_COMPOSED
        inputs = _read_input(side.input, references, size, may_be_markup=not self.reads_as_first_release)
        if records:
            records = _without_telling_input(records, references)
            for column in input_columns(records.table)[:1]:
                inputs = self._segments(records.table, column)
        marks = records.marks() if records else read_marks(side.documents, len(lines))
        warnings = [*segments.empty_line_warnings(_empty(lines)), *_tokenizer_warnings(lines, tokenizer)]
        if not records:
            warnings += likeness_warnings(source, (*NOT_TEXT, WORD_TAGS))
        corpus = Corpus(
            tokens=np.array([len(line.split()) for line in spaced]),
            marks=replace(marks, read_text=lambda: strings(inputs) if inputs else None),
            read_words=lambda: strings(" ".join(spaced).split()),
            words_are_answers=True,
            notes=(note,),
            warnings=tuple(warnings),
            reading=_reading(records.table, is_gold=True) if records else "",
        )
        return TranslationGold(corpus, references, (for_chrf, for_bleu), inputs, tokenizer, records)

    def for_gold(self, gold: TranslationGold) -> Self:
        return self.with_options(tokenize=gold.tokenizer)

    def signed_options(self, metric: Metric) -> dict[str, Any]:
        options = with_signed_columns(
            super().signed_options(metric) | {"gold_column": self.options.gold_column}
        )
        if options.get("tokenize") == "auto":
            # No gold has decided, as for a score from a paper, so it is sacrebleu's default.
            options["tokenize"] = "13a"
        if metric is TER and self._is_asian:
            options["asian_support"] = True
        if not self.options.compose_accents:
            options["compose_accents"] = False
        return options

    def notes(self, gold: TranslationGold, systems: Iterable[Counts] = ()) -> tuple[str, ...]:
        if any(_OUTPUT_COMPOSED in counts.warnings for counts in systems):
            return tuple(note for note in gold.corpus.notes if note == _REFERENCES_COMPOSED)
        return gold.corpus.notes

    def count(self, gold: TranslationGold, system: Source) -> Counts:
        output, table = self._read_output(gold, system)
        lines = output[: gold.corpus.sentences]
        warnings = segments.empty_line_warnings(_empty(lines))
        if table is None:
            warnings += likeness_warnings(system, NOT_TEXT)
        tokenised = sum(line.endswith(" .") for line in lines)
        if self.options.tokenize != "none" and tokenised > max(10, len(lines) / 4):
            warnings.append(
                f"{tokenised:,} lines end in ' .', as tokenised text does. Detokenise the output."
            )
        if _REFERENCES_COMPOSED not in gold.corpus.notes and self._is_changed_by_composing(system):
            warnings.append(_OUTPUT_COMPOSED)
        if gold.input and (line := _first_drift(gold.input, lines)):
            warnings.append(segments.drift_warning(line))
        reading = "" if table is None else _reading(table, is_gold=False)
        return Counts(
            len(lines), _Columns(gold.statistics, output, len(lines)), tuple(warnings), reading=reading
        )

    def count_further(
        self, gold: TranslationGold, system: Source, counts: Counts, metric: Metric
    ) -> Mapping[str, Column]:
        lines, _ = self._read_output(gold, system)
        return ter_columns(gold.references, lines, counts.sentences, asian=self._is_asian)

    def input_file(self, gold: TranslationGold) -> Source | None:
        if gold.records is None or not input_columns(gold.records.table):
            return None
        if _has_own_ids(gold.records.table):
            return gold.records.input_file()
        return self.from_memory("input.txt", gold.input or [], gold=False)

    def sample_submission(self, gold: TranslationGold, labels: Sequence[str]) -> Source:
        if gold.records and _has_own_ids(gold.records.table):
            return gold.records.sample_submission({"translation": "Translation of the segment."})
        lines = [f"Translation of segment {number}." for number in range(1, gold.corpus.sentences + 1)]
        return self.from_memory("sample.txt", lines, gold=False)

    def mistakes(self, gold: TranslationGold, system: Source) -> Iterator[Mistake]:
        for index, line in enumerate(self._read_output(gold, system)[0][: gold.corpus.sentences]):
            references = [reference[index] for reference in gold.references]
            if line not in references:
                yield Mistake(index + 1, gold.input[index] if gold.input else "", references[0], line)

    def join_golds(self, first: Source, second: Source) -> Source:
        tables = [self._read_gold_records(source, SideFiles()) for source in (first, second)]
        if tables[0] and tables[1] and markup.is_markup(first) == markup.is_markup(second):
            if markup.is_markup(first):
                return markup.joined_markup(first, second)
            if json_lines.is_json(first) and json_lines.is_json(second):
                return files.joined_json(first, second)
            return join_records(tables[0].table, tables[1].table)
        if tables[0] or tables[1]:
            raise second.error("The two gold files are in different formats.", "Save both in one format.")
        return super().join_golds(Source(first.name, first.text().rstrip().encode()), second)

    def answer_keys(self, gold: TranslationGold) -> Sequence[AnswerKey]:
        return [TextAnswers(segments) for segments in gold.references]

    def gold_settings(self, gold: TranslationGold) -> Mapping[str, object]:
        return {"nrefs": len(gold.references)}

    @property
    def _is_asian(self) -> bool:
        return self.options.tokenize in ("zh", "ja-mecab")

    def _layout(self, *, is_gold: bool) -> Layout:
        options = self.options
        column = options.gold_column if is_gold else options.system_column
        return files.layout_of(
            is_gold=is_gold, id_column=options.id_column, text_column=options.text_column, column=column
        )

    def _read_gold_records(self, source: Source, side: SideFiles) -> GoldRecords | None:
        table = (
            None if self.reads_as_first_release else files.read_structured(source, self._layout(is_gold=True))
        )
        if table is None:
            return None
        # Segments of markup are handed out in the file's own order.
        is_secret = side.gold_is_secret and _has_own_ids(table)
        return GoldRecords(table, replace(side, gold_is_secret=is_secret), "translation")

    def _read_further(self, source: Source, records: GoldRecords | None, size: int, spare: int) -> list[str]:
        layout = replace(self._layout(is_gold=True), answer_columns=())
        table = None if self.reads_as_first_release else files.read_structured(source, layout)
        if table is None:
            return self._read_lines(source, size, self.gold_format, spare)
        return self._segments(files.in_gold_order(table, records, size), ANSWER) + [""] * spare

    def _read_output(self, gold: TranslationGold, system: Source) -> tuple[list[str], Table | None]:
        """The segments in the gold's order, and their table unless the file is plain text."""
        size = gold.corpus.sentences
        spare = len(gold.references[0]) - size
        layout = self._layout(is_gold=False)
        layout = gold.records.system_layout(layout) if gold.records else replace(layout, gold_id="")
        # An XML gold's further references are no columns that a system must have.
        layout = replace(layout, answer_columns=self._layout(is_gold=False).answer_columns)
        table = None if self.reads_as_first_release else files.read_structured(system, layout)
        if table is not None:
            lines = self._segments(files.in_gold_order(table, gold.records, size), ANSWER)
            return lines + [""] * spare, table
        lines = self._read_lines(system, size, self.system_format, spare)
        if gold.records:
            rows = gold.records.match(Table(system, {}, np.arange(size) + 1), files.FIX)
            lines = [lines[row] for row in rows.tolist()]
        return lines, None

    def _segments(self, table: Table, column: str) -> list[str]:
        lines = files.on_one_line(table, column)
        return (
            [unicodedata.normalize("NFC", line) for line in lines] if self.options.compose_accents else lines
        )

    def _read_lines(self, source: Source, size: int, expected: str, spare: int) -> list[str]:
        compose = self.options.compose_accents
        return segments.read_exactly(source, size, expected, spare, compose_accents=compose)

    def _is_changed_by_composing(self, source: Source) -> bool:
        return self.options.compose_accents and not unicodedata.is_normalized("NFC", source.text())


def _has_own_ids(table: Table) -> bool:
    return "id" in table.columns and not markup.is_markup(table.source)


def _reading(table: Table, *, is_gold: bool) -> str:
    if markup.is_markup(table.source):
        first = table.columns[ANSWER][:SHOWN_ITEMS].to_pylist()
        return reading_note("translations", quote(table.read_from[ANSWER]), first)
    return describe_gold_reading(table, "references") if is_gold else describe_reading(table, "translations")


def _holds_references(texts: Sequence[str], references: Sequence[list[str]]) -> bool:
    cells = {unicodedata.normalize("NFC", text.strip()) for text in texts} | set(texts)
    return any(sum(line in cells for line in each if line) > sum(map(bool, each)) / 2 for each in references)


def _without_telling_input(records: GoldRecords, references: Sequence[list[str]]) -> GoldRecords:
    """The records without any column of the input that repeats the references."""
    table = records.table
    telling = [
        name for name in input_columns(table) if _holds_references(files.on_one_line(table, name), references)
    ]
    columns = {name: cells for name, cells in table.columns.items() if name not in telling}
    return replace(records, table=replace(table, columns=columns))


def _tokenizer_warnings(lines: list[str], tokenizer: str) -> list[str]:
    text = "".join(lines[:1000])
    if tokenizer in SEGMENTING or len(text) < 200 or text.count(" ") > len(text) / 25:
        return []
    return ["The references have few spaces. For BLEU, set the option tokenize to zh or char."]


def _metric(
    key: str, title: str, columns: Sequence[str], formula: Callable[..., Floats], option: str
) -> Metric:
    def value(_segments: Floats, *statistics: Floats) -> Floats:
        return formula(*statistics)

    return Metric(
        key, title, ("segments", *columns), value, _segments, "segments", options=("lowercase", option)
    )


def _segments(count: Floats, *_: Floats) -> Floats:
    return count


def _empty(lines: list[str]) -> list[int]:
    return [number for number, line in enumerate(lines, 1) if not line]


def _count_segments(lines: list[str], documents: Source | None) -> int:
    """Blank lines at the end of a gold are no segments, unless the documents file lists them."""
    listed = sum(map(bool, segments.read_lines(documents))) if documents else 0
    return max(min(listed, len(lines)), next(n for n in range(len(lines), 0, -1) if lines[n - 1]))


def _read_input(
    source: Source | None, references: Sequence[list[str]], size: int, *, may_be_markup: bool
) -> list[str] | None:
    """The input's segments. Participants download this file, so it must not give the references away."""
    if source is None:
        return None
    lines = segments.read_lines(source)
    texts = [cell for line in lines for cell in line.split("\t")]
    if may_be_markup and markup.is_markup(source):
        versions = markup.read_versions(source)
        texts = [segment.text for version in versions for segment in version.segments.values()]
        lines = [" ".join(segment.text.split()) for segment in versions[0].segments.values()]
    if _holds_references(texts, references):
        raise source.error("The input holds the reference translations.", "Give the text to translate.")
    return lines[:size] if len(lines) >= size and not any(lines[size:]) else None


def _first_drift(inputs: list[str], outputs: list[str]) -> int | None:
    """The first line of a stretch whose lengths follow those of neighbouring input lines, not its own."""
    if len(inputs) < DRIFT_WINDOW + 3:
        return None

    def standardised(lines: list[str]) -> Floats:
        windows = sliding_window_view(np.log1p([len(line) for line in lines]), DRIFT_WINDOW)
        centred = windows - windows.mean(axis=1, keepdims=True)
        return ratio(centred, np.linalg.norm(centred, axis=1, keepdims=True))

    wanted = standardised(inputs)
    given = standardised(outputs)
    own = (wanted * given).sum(axis=1)
    shifted = [(np.roll(wanted, shift, axis=0) * given).sum(axis=1) for shift in (-3, -2, -1, 1, 2, 3)]
    drifting = np.flatnonzero((np.max(shifted, axis=0) > 0.85) & (own < 0.5))
    return int(drifting[0]) + 1 if len(drifting) else None
