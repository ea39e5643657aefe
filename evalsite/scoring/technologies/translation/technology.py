"""The technology `translation`, which counts segment by segment."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from evalsite.common.arrays import Ints, strings
from evalsite.scoring import segments
from evalsite.scoring.answer_keys import AnswerKey, TextAnswers
from evalsite.scoring.corpus import Corpus
from evalsite.scoring.counts import Column, Counts
from evalsite.scoring.documents_file import read_marks
from evalsite.scoring.files.column_choice import with_signed_columns
from evalsite.scoring.files.kinds import NOT_TEXT, WORD_TAGS, likeness_warnings
from evalsite.scoring.files.memory import is_table, lines_from_memory
from evalsite.scoring.files.sources import Source
from evalsite.scoring.metrics import Metric
from evalsite.scoring.tables import Table, json_lines
from evalsite.scoring.tables.from_memory import records_from_memory
from evalsite.scoring.tables.layouts import input_columns
from evalsite.scoring.tables.records import GoldRecords, join_records
from evalsite.scoring.technologies.translation import files, markup, reading
from evalsite.scoring.technologies.translation.inputs import first_drift, read_input, without_telling_input
from evalsite.scoring.technologies.translation.metrics import (
    TER,
    count_limits,
    headline_columns,
    headline_metrics,
    ter_columns,
)
from evalsite.scoring.technologies.translation.statistics import BleuStatistics, ChrfStatistics, Statistics
from evalsite.scoring.technologies.translation.tokenizers import SEGMENTING, require_tokenizer, tokenizer_for
from evalsite.scoring.technology import Gold, Mistake, SideFiles, Technology

_EXACT = "The option compose_accents=false gives sacrebleu's own scores."
_REFERENCES_COMPOSED = f"Accents in the references were composed (NFC), which sacrebleu does not do. {_EXACT}"
_OUTPUT_COMPOSED = f"Its accents were composed (NFC), so sacrebleu's signatures do not hold for it. {_EXACT}"


@dataclass(frozen=True)
class TranslationGold(Gold):
    references: tuple[list[str], ...]
    statistics: tuple[Statistics, ...]
    # The text to translate, if it was given with a segment a line.
    input: list[str] | None
    tokenizer: str
    # Where the gold is markup, a table or JSON.
    records: GoldRecords | None = None

    @property
    def line_order(self) -> Ints | None:
        return self.records.by_line if self.records else super().line_order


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
    options_type = reading.TranslationOptions
    sentence_break = b""
    count_limits = count_limits()
    further_metrics = (TER,)

    @cached_property
    def metrics(self) -> Sequence[Metric]:
        return headline_metrics(self.options.word_order)

    def read_gold(self, source: Source, side: SideFiles) -> TranslationGold:
        options = self.options
        source = self._reader.as_declared(source)
        records = self._reader.read_records(source, side)
        references, size = self._reader.read_references(source, records, side)
        lines = references[0][:size]
        tokenizer = tokenizer_for(lines) if options.tokenize == "auto" else options.tokenize
        require_tokenizer(tokenizer)
        for_chrf = ChrfStatistics(references, options.word_order, lowercase=options.lowercase)
        for_bleu = BleuStatistics(references, tokenizer, lowercase=options.lowercase)
        # Text without spaces has no size in words until it is tokenised.
        spaced = for_bleu.spaced(lines) if tokenizer in SEGMENTING else lines
        signatures = f"chrF {for_chrf.signature}, BLEU {for_bleu.signature}"
        note = f"sacreBLEU signatures: {signatures}."
        if any(map(self._reader.is_changed_by_composing, (source, *side.references))):
            note = _REFERENCES_COMPOSED
        may_be_markup = not self.reads_as_first_release and not options.plain_lines
        inputs = read_input(side.input, references, size, may_be_markup=may_be_markup)
        if records:
            records = without_telling_input(records, references)
            for column in input_columns(records.table)[:1]:
                inputs = self._reader.segments_in(records.table, column)
        marks = records.marks() if records else read_marks(side.documents, len(lines))
        warnings = [
            *segments.empty_line_warnings(reading.empty_lines(lines)),
            *_tokenizer_warnings(lines, tokenizer),
        ]
        if not records:
            warnings += likeness_warnings(source, (*NOT_TEXT, WORD_TAGS))
        corpus = Corpus(
            tokens=np.array([len(line.split()) for line in spaced]),
            marks=replace(marks, read_text=lambda: strings(inputs) if inputs else None),
            read_words=lambda: strings(" ".join(spaced).split()),
            words_are_answers=True,
            notes=(note,),
            warnings=tuple(warnings),
            reading=reading.describe_source(records.table, is_gold=True) if records else "",
        )
        return TranslationGold(corpus, references, (for_chrf, for_bleu), inputs, tokenizer, records)

    def for_gold(self, gold: TranslationGold) -> Self:
        return self.with_options(tokenize=gold.tokenizer)

    def signed_options(self, metric: Metric) -> dict[str, Any]:
        options = super().signed_options(metric) | {"gold_column": self.options.gold_column}
        options = with_signed_columns(options)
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
        warnings = segments.empty_line_warnings(reading.empty_lines(lines))
        if table is None:
            warnings += likeness_warnings(self._reader.as_declared(system), NOT_TEXT)
        tokenised = sum(line.endswith(" .") for line in lines)
        if self.options.tokenize != "none" and tokenised > max(10, len(lines) / 4):
            warnings.append(
                f"{tokenised:,} lines end in ' .', as tokenised text does. Detokenise the output."
            )
        if _REFERENCES_COMPOSED not in gold.corpus.notes and self._reader.is_changed_by_composing(system):
            warnings.append(_OUTPUT_COMPOSED)
        if gold.input and (line := first_drift(gold.input, lines)):
            warnings.append(segments.drift_warning(line))
        note = "" if table is None else reading.describe_source(table, is_gold=False)
        columns = headline_columns(gold.statistics, output, len(lines))
        return Counts(len(lines), columns, tuple(warnings), reading=note)

    def count_further(
        self, gold: TranslationGold, system: Source, counts: Counts, metric: Metric
    ) -> Mapping[str, Column]:
        lines, _ = self._read_output(gold, system)
        return ter_columns(gold.references, lines, counts.sentences, asian=self._is_asian)

    def input_file(self, gold: TranslationGold) -> Source | None:
        if gold.records is None or not input_columns(gold.records.table):
            return None
        if reading.has_own_ids(gold.records.table):
            return gold.records.input_file()
        return self.from_memory("input.txt", gold.input or [], gold=False)

    def sample_submission(self, gold: TranslationGold, labels: Sequence[str]) -> Source:
        if gold.records and reading.has_own_ids(gold.records.table):
            return gold.records.sample_submission({"translation": "Translation of the segment."})
        lines = [f"Translation of segment {number}." for number in range(1, gold.corpus.sentences + 1)]
        return self.from_memory("sample.txt", lines, gold=False)

    def mistakes(self, gold: TranslationGold, system: Source) -> Iterator[Mistake]:
        output, _ = self._read_output(gold, system)
        for index, line in enumerate(output[: gold.corpus.sentences]):
            references = [reference[index] for reference in gold.references]
            if line.lstrip() not in map(str.lstrip, references):
                yield Mistake(index + 1, gold.input[index] if gold.input else "", references[0], line)

    def from_memory(self, name: str, values: Any, *, gold: bool) -> Source:
        """A segment for each line, a mapping from ids to segments, or a data frame."""
        if is_table(values) and not self.options.plain_lines:
            return records_from_memory(name, values, ["translation"])
        return lines_from_memory(name, values).as_plain()

    def join_golds(self, first: Source, second: Source) -> Source:
        sources = map(self._reader.as_declared, (first, second))
        tables = [self._reader.read_records(source, SideFiles()) for source in sources]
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
        return [TextAnswers(reference) for reference in gold.references]

    def gold_settings(self, gold: TranslationGold) -> Mapping[str, object]:
        return {"nrefs": len(gold.references)}

    @property
    def _is_asian(self) -> bool:
        return self.options.tokenize in ("zh", "ja-mecab")

    @property
    def _reader(self) -> reading.SegmentReader:
        return reading.SegmentReader(
            self.options, self.reads_as_first_release, self.gold_format, self.system_format
        )

    def _read_output(self, gold: TranslationGold, system: Source) -> tuple[list[str], Table | None]:
        size = gold.corpus.sentences
        system = self._reader.as_declared(system)
        return self._reader.read_output(system, gold.records, size, spare=len(gold.references[0]) - size)


def _tokenizer_warnings(lines: list[str], tokenizer: str) -> list[str]:
    text = "".join(lines[:1000])
    if tokenizer in SEGMENTING or len(text) < 200 or text.count(" ") > len(text) / 25:
        return []
    return ["The references have few spaces. For BLEU, set the option tokenize to zh or char."]
