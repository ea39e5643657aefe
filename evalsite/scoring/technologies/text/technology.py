"""Counts for strings with one or more accepted answers."""

import zlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import Annotated, Any, Literal

import numpy as np

from evalsite.common.arrays import Ints, take
from evalsite.common.errors import quote
from evalsite.scoring import segments
from evalsite.scoring.answer_keys import AnswerKey, RowAnswers, TextAnswers
from evalsite.scoring.corpus import Corpus
from evalsite.scoring.counts import Counts
from evalsite.scoring.files.column_choice import PlainLines
from evalsite.scoring.files.kinds import explaining_failure, offering_plain_lines
from evalsite.scoring.files.memory import lines_from_memory
from evalsite.scoring.files.sources import Source
from evalsite.scoring.formulas.lazy_columns import LazyColumns
from evalsite.scoring.tables import Table, json_lines
from evalsite.scoring.tables.choice import ANSWER, NO_ID, Layout
from evalsite.scoring.tables.from_memory import is_record, records_from_memory
from evalsite.scoring.tables.layouts import (
    describe_gold_reading,
    describe_reading,
    input_columns,
    read_records,
)
from evalsite.scoring.tables.records import GoldRecords, join_records
from evalsite.scoring.technologies.bands import Bands
from evalsite.scoring.technologies.record_technology import RecordGold
from evalsite.scoring.technologies.text import files
from evalsite.scoring.technologies.text.metrics import METRICS, ROWS, Comparison
from evalsite.scoring.technologies.text.words import normalised
from evalsite.scoring.technology import Mistake, Options, SideFiles, Technology, listed_names, means

_BANDED = [metric for metric in METRICS if metric.key in ("exact_match", "token_f1", "wer")]
_LENGTHS = Bands("length", "By words in the answer", (1, 5, 20, 100), ROWS, _BANDED)
_RECORD_HEADINGS = ("id", "text", *files.GOLD_HEADINGS, *files.SYSTEM_HEADINGS)


class TextOptions(Options, frozen=True):
    lowercase: Annotated[bool, means("Ignore letter case.")] = False
    strip_punctuation: Annotated[bool, means("Remove punctuation in any script.")] = False
    squad: Annotated[
        bool,
        means("As SQuAD does: lower case, no ASCII punctuation, and no a, an or the."),
    ] = False
    rouge_characters: Annotated[
        Literal["unicode", "ascii"], means("The letters that ROUGE keeps. rouge-score keeps only ASCII.")
    ] = "unicode"
    id_column: Annotated[str, means("The heading of the gold's ids, or `none`.")] = ""
    text_column: Annotated[str, means("The headings of the input's columns, with commas between them.")] = ""
    gold_column: Annotated[str, means("The headings of the accepted answers, with commas between them.")] = ""
    system_column: Annotated[str, means("The heading of a system's answers.")] = ""
    plain_lines: PlainLines = False


@dataclass(frozen=True)
class TextGold(RecordGold):
    # Each row's accepted answers, as written.
    accepted: list[list[str]]
    # All of them in one list, normalised, and the row of each.
    answers: list[str]
    row: Ints
    files: int


class Text(Technology[TextGold]):
    key = "text"
    title = "Text"
    gold_format = (
        "CSV, TSV, JSON Lines or .xlsx with the columns `id` and `answer`, or `answers` with a list of "
        "accepted ones; `id<TAB>answer` without a header; or one answer a line."
    )
    system_format = (
        "CSV, TSV, JSON Lines or .xlsx with the columns `id` and `answer`, in any order of rows; "
        "`id<TAB>answer` without a header; or one answer a line, in the order of the input."
    )
    options_type = TextOptions
    sentence_break = b""
    count_limits = (
        (ROWS, "sentences"),
        *((column, ROWS) for column in ("exact", "token_f1", "rouge1", "rouge2", "rouge_l")),
    )
    metrics = METRICS
    breakdowns = (_LENGTHS.breakdown,)

    def read_gold(self, source: Source, side: SideFiles) -> TextGold:
        table = self._read_gold_table(source)
        references = map(self._as_declared, side.references)
        further = [segments.read_exactly(file, len(table), "One answer a line.") for file in references]
        accepted = files.accepted_answers(table, further)
        first = [answers[0] for answers in accepted]
        if not any(first):
            raise source.error("Every answer is empty.", files.FIX, 1)
        telling = [column for column in input_columns(table) if files.repeats_answers(table, column, first)]
        records = GoldRecords(files.with_one_answer(table, first, without=telling), side)
        warnings = files.empty_warnings(table, first, "The right output there is empty.")
        warnings += files.joined_word_warnings(table, first)
        warnings += files.other_kind_warnings(table)
        for column in telling:
            heading = quote(table.read_from[column])
            warnings.append(f"The column {heading} repeats the answers, so it is left out of the input.")
        corpus = Corpus(
            np.array([answer.count(" ") + 1 for answer in first]),
            records.marks(),
            answer_numbers=np.array([zlib.crc32(answer.encode()) for answer in first], np.float64),
            numbers_are_checksums=True,
            one_answer_each="id" in table.columns,
            warnings=tuple(warnings),
            reading=describe_gold_reading(records.table),
        )
        answers = self._normalised(list(chain.from_iterable(accepted)))
        row = np.repeat(np.arange(len(table)), [len(answers) for answers in accepted])
        return TextGold(corpus, records, accepted, answers, row, 1 + len(further))

    def count(self, gold: TextGold, system: Source) -> Counts:
        table = self._read_system(gold, system)
        outputs = table.columns[ANSWER].to_pylist()
        warnings = files.empty_warnings(table, outputs, "An empty answer is scored as such.")
        warnings += files.joined_word_warnings(table, outputs)
        warnings += files.other_kind_warnings(table)
        columns = LazyColumns(self._comparison(gold, outputs).counters())
        banded = _LENGTHS.added_to(columns, gold.corpus.tokens)
        return Counts(len(table), banded, tuple(warnings), reading=describe_reading(table))

    def mistakes(self, gold: TextGold, system: Source) -> Iterator[Mistake]:
        table = self._read_system(gold, system)
        outputs = table.columns[ANSWER].to_pylist()
        gold_table = gold.records.table
        shown = next((gold_table.columns[name] for name in input_columns(gold_table)), gold.records.ids)
        exact = self._comparison(gold, outputs).counters()["exact"]()
        for row in np.flatnonzero(exact == 0).tolist():
            wanted = " | ".join(gold.accepted[row])
            yield Mistake(int(table.lines[row]), shown[row].as_py(), wanted, outputs[row])

    def input_file(self, gold: TextGold) -> Source | None:
        records = gold.records
        if "id" in records.table.columns and not records.table.header:
            # Without a header the key is the input itself, such as a word to segment.
            return lines_from_memory("input.txt", take(records.ids, records.by_id).to_pylist())
        return records.input_file()

    def sample_submission(self, gold: TextGold, labels: Sequence[str]) -> Source:
        if self.options.plain_lines:
            return lines_from_memory("sample.txt", ["example"] * len(gold.records))
        return gold.records.sample_submission({self.options.system_column or "answer": "example"})

    def sentence_keys(self, gold: TextGold) -> list[str]:
        table = gold.records.table
        if "id" not in table.columns and (inputs := input_columns(table)):
            return list(table.columns[inputs[0]].to_pylist())
        return list(gold.records.ids.to_pylist())

    def answer_keys(self, gold: TextGold) -> Sequence[AnswerKey]:
        table = gold.records.table
        first = table.columns[ANSWER].to_pylist()
        inputs = [table.columns[name].to_pylist() for name in input_columns(table)]
        given = list(chain.from_iterable(inputs))
        keys: list[AnswerKey] = [TextAnswers(list(chain.from_iterable(gold.accepted)), given)]
        if "id" in table.columns:
            keys.append(RowAnswers(first, [gold.records.ids.to_pylist()]))
        else:
            keys.append(RowAnswers(first))
        keys += [RowAnswers(first, [column]) for column in inputs]
        return keys

    def gold_settings(self, gold: TextGold) -> Mapping[str, object]:
        return {"nrefs": gold.files}

    def from_memory(self, name: str, values: Any, *, gold: bool) -> Source:
        """An answer or a list of them for each row, a mapping from ids, records, or a data frame."""
        if name == "reference" or self.options.plain_lines:
            return lines_from_memory(name, values).as_plain()
        named = self.options.gold_column if gold else self.options.system_column
        return records_from_memory(name, values, [named or "answer", *_RECORD_HEADINGS])

    def is_one_record(self, value: Any) -> bool:
        return is_record(value, _RECORD_HEADINGS)

    def join_golds(self, first: Source, second: Source) -> Source:
        if self.options.plain_lines:
            return super().join_golds(Source(first.name, first.text().rstrip().encode()), second)
        tables = [self._read_gold_table(first), self._read_gold_table(second)]
        if json_lines.is_json(first) != json_lines.is_json(second):
            raise second.error("Only one of the two gold files is JSON Lines.", "Save both in one format.")
        joined = join_records(*tables)
        if json_lines.is_json(first):
            return super().join_golds(json_lines.as_lines(first), json_lines.as_lines(second))
        return joined

    def _layout(self, headings: Sequence[str], answers: str, id_column: str) -> Layout:
        return Layout(
            files.FIX,
            headings,
            empty=True,
            free_text=True,
            without_header=True,
            inputs=listed_names(self.options.text_column) or files.INPUT_HEADINGS,
            id_column=id_column,
            answer_columns=listed_names(answers),
        )

    def _as_declared(self, source: Source) -> Source:
        return source.as_plain() if self.options.plain_lines else source

    def _read_gold_table(self, source: Source) -> Table:
        source = self._as_declared(source)
        files.refuse_other_kinds(source, self.options.id_column)
        layout = self._layout(files.GOLD_HEADINGS, self.options.gold_column, self.options.id_column)
        with offering_plain_lines(source), explaining_failure(source, files.OTHER_KINDS, files.FIX):
            return files.without_blank_end(read_records(source, replace(layout, nested=True)), 0)

    def _read_system(self, gold: TextGold, system: Source) -> Table:
        system = self._as_declared(system)
        no_id = NO_ID if self.options.id_column == NO_ID else ""
        files.refuse_other_kinds(system, no_id)
        layout = self._layout(files.SYSTEM_HEADINGS, self.options.system_column, no_id)
        with explaining_failure(system, files.OTHER_KINDS, files.FIX):
            table = read_records(system, gold.records.system_layout(layout))
            table = files.without_blank_end(table, len(gold.records))
            table = table.take(gold.records.match(table, files.FIX))
        files.refuse_other_order(table, gold.records.table)
        return table

    def _normalised(self, texts: list[str]) -> list[str]:
        options = self.options
        return normalised(
            texts,
            lowercase=options.lowercase,
            strip_punctuation=options.strip_punctuation,
            squad=options.squad,
        )

    def _comparison(self, gold: TextGold, outputs: list[str]) -> Comparison:
        outputs = self._normalised(outputs)
        beside_answers = [outputs[row] for row in gold.row.tolist()]
        return Comparison(gold.row, gold.answers, beside_answers, self.options.rouge_characters)
