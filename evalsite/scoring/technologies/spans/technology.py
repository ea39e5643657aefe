"""Counts and metrics for spans."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Annotated, Any

import numpy as np
import pyarrow.compute as pc

from evalsite.common.arrays import Ints, are_empty, bools, strings
from evalsite.common.errors import refuse_any
from evalsite.common.scales import Proportion
from evalsite.scoring.answer_keys import AnswerKey, RowAnswers
from evalsite.scoring.corpus import Corpus
from evalsite.scoring.counts import Column, Counts, Tally
from evalsite.scoring.files.memory import is_list, is_table
from evalsite.scoring.files.sources import Source
from evalsite.scoring.labels import label_metrics
from evalsite.scoring.labels.labelling import Labelling, LabelOptions
from evalsite.scoring.labels.matching import match_labels
from evalsite.scoring.metrics import f_score, ratio, share
from evalsite.scoring.tables import Table
from evalsite.scoring.tables.choice import ANSWER, Layout
from evalsite.scoring.tables.from_memory import is_record, records_from_memory, write_json_lines
from evalsite.scoring.tables.layouts import read_records
from evalsite.scoring.tables.records import GoldRecords
from evalsite.scoring.technologies.record_technology import RecordGold
from evalsite.scoring.technologies.spans import files
from evalsite.scoring.technologies.spans.overlap import LabelledSpans, Overlap
from evalsite.scoring.technology import Mistake, SideFiles, means

NOUN = "spans"
NO_SPAN = "(none)"
_CHARACTERS = ("correct_characters", "predicted_characters", "gold_characters")
_METRICS = (
    label_metrics.f1(NOUN),
    label_metrics.precision(NOUN),
    label_metrics.recall(NOUN),
    f_score("overlap_f1", "Overlap F1", ("overlapping", "predicted", "gold"), NOUN),
    f_score("char_f1", "Character F1", _CHARACTERS, "characters"),
    share("iou", "IoU", "iou", "texts", "texts", scale=Proportion(counted=False)),
)


class SpanOptions(LabelOptions, frozen=True):
    ignore_labels: Annotated[bool, means("Compare the offsets alone.")] = False
    id_column: Annotated[str, means("The key of the gold's ids, or `none`.")] = ""
    text_column: Annotated[str, means("The key of the texts, if it is not `text`.")] = ""
    gold_column: Annotated[str, means("The key of the gold's spans.")] = ""
    system_column: Annotated[str, means("The key of a system's spans.")] = ""


@dataclass(frozen=True)
class SpansGold(RecordGold):
    texts: list[str]
    text_lengths: Ints
    spans: LabelledSpans
    labels: tuple[str, ...]

    @property
    def has_labels(self) -> bool:
        return self.labels != (files.UNLABELLED,)


class Spans(Labelling[SpansGold]):
    key = "spans"
    title = "Spans"
    gold_format = (
        "JSON Lines with `id`, `text` and `spans`, and optionally `document` and `domain`. A span has a "
        "`start`, an exclusive `end` and optionally a `label`, as an object or as a list of those."
    )
    system_format = (
        'JSON Lines such as `{"id": 1, "spans": [{"start": 0, "end": 4, "label": "PER"}]}`, for every text. '
        "Offsets count characters from 0, and `end` is exclusive."
    )
    options_type = SpanOptions
    sentence_break = b""
    metrics = tuple(replace(metric, options=("labels", "ignore_labels")) for metric in _METRICS)
    count_limits = (
        ("correct", "overlapping"),
        ("overlapping", "gold"),
        ("overlapping", "predicted"),
        ("correct_characters", "gold_characters"),
        ("correct_characters", "predicted_characters"),
        ("iou", "texts"),
        ("texts", "sentences"),
    )
    breakdowns = (label_metrics.by_label("label", "By label", NOUN),)

    def read_gold(self, source: Source, side: SideFiles) -> SpansGold:
        files.require_json(source)
        table = read_records(source, self._layout(self.options.gold_column, self.options.id_column))
        records = GoldRecords(table, side, "record")
        texts = files.written_texts(table)
        lengths = np.array([len(text) for text in texts], np.int64)
        found = files.read_spans(table, lengths, with_labels=not self.options.ignore_labels)
        if not found.labels:
            raise source.error("No text has a span.", files.FIX, 1)
        corpus = Corpus(
            np.array([len(text.split()) for text in texts]),
            records.marks(),
            read_words=lambda: strings(" ".join(texts).split()),
            answers=Tally(found.spans.record, found.spans.label, found.labels),
            warnings=found.warnings,
        )
        return SpansGold(corpus, records, texts, lengths, found.spans, found.labels)

    def count(self, gold: SpansGold, system: Source) -> Counts:
        _, found = self._read_system(gold, system)
        given = Tally(found.spans.record, found.spans.label, found.labels)
        matched = self.match(system, given, gold.labels)
        # Labels outside the task's share one place, and their spans still count one by one.
        spans = replace(found.spans, label=matched.of_system[found.spans.label])
        size = gold.corpus.sentences
        columns: dict[str, Column] = {"texts": np.ones(size, np.int64)}
        columns |= label_metrics.label_columns(
            size,
            Tally(gold.spans.record, gold.spans.label, matched.labels),
            Tally(spans.record, spans.label, matched.labels),
            gold.spans.found_in(spans),
            matched.of_task,
        )
        overlap = Overlap(gold.spans, spans, gold.text_lengths)
        characters = overlap.characters()
        both, predicted, wanted = (characters[name].astype(np.float64) for name in _CHARACTERS)
        columns |= characters
        columns["overlapping"] = overlap.pairs()
        columns["iou"] = ratio(both, predicted + wanted - both, empty=1.0)
        return Counts(size, columns, found.warnings, given.totals_by_label())

    def mistakes(self, gold: SpansGold, system: Source) -> Iterator[Mistake]:
        table, found = self._read_system(gold, system)
        codes, labels = match_labels(found.labels, gold.labels)
        wanted = set(gold.spans.rows())
        given = set(replace(found.spans, label=codes[found.spans.label]).rows())
        sides: dict[tuple[int, int, int], tuple[list[str], list[str]]] = {}
        for row in sorted(wanted ^ given):
            missed, extra = sides.setdefault(row[:3], ([], []))
            (extra if row in given else missed).append(labels[row[3]])
        for (record, start, end), (missed, extra) in sides.items():
            text = gold.texts[record][start:end]
            yield Mistake(
                int(table.lines[record]), text, ", ".join(missed) or NO_SPAN, ", ".join(extra) or NO_SPAN
            )

    def input_file(self, gold: SpansGold) -> Source:
        ids = gold.records.ids.to_pylist()
        records = ({"id": ids[row], "text": gold.texts[row]} for row in gold.records.by_id)
        return write_json_lines("input.jsonl", records)

    def sample_submission(self, gold: SpansGold, labels: Sequence[str]) -> Source:
        """The first character of each text, as a span."""
        ids = gold.records.ids.to_pylist()
        span: dict[str, object] = {"start": 0, "end": 1}
        if labels:
            span["label"] = labels[0]
        heading = self.options.system_column or "spans"
        records = ({"id": ids[row], heading: [span] if gold.texts[row] else []} for row in gold.records.by_id)
        return write_json_lines("sample.jsonl", records)

    def sentence_keys(self, gold: SpansGold) -> list[str]:
        return list(gold.records.ids.to_pylist()) if "id" in gold.records.table.columns else gold.texts

    def answer_keys(self, gold: SpansGold) -> Sequence[AnswerKey]:
        columns = gold.records.table.columns
        answers = columns[ANSWER].to_pylist()
        return [RowAnswers(answers, [gold.records.ids.to_pylist()]), RowAnswers(answers, [gold.texts])]

    def from_memory(self, name: str, values: Any, *, gold: bool) -> Source:
        """Records as in a file, spaCy's pairs of a text and its entities, or each text's spans."""
        if not is_table(values):
            values = [{"text": item[0], **item[1]} if _is_spacy_pair(item) else item for item in values]
        named = self.options.gold_column if gold else self.options.system_column
        return records_from_memory(name, values, [named or "spans", *files.HEADINGS, "text"])

    def is_one_record(self, value: Any) -> bool:
        if isinstance(value, Mapping):
            return is_record(value, ("id", "text", *files.HEADINGS))
        if _is_spacy_pair(value):
            return True
        span = next(iter(value))
        if isinstance(span, Mapping):
            return is_record(span, files.START_KEYS)
        return is_list(span) and len(span) > 0 and not is_list(next(iter(span))) and not _is_spacy_pair(span)

    def _layout(self, column: str, id_column: str = "") -> Layout:
        return Layout(
            files.FIX,
            files.HEADINGS,
            empty=True,
            nested=True,
            inputs=[self.options.text_column] if self.options.text_column else [],
            id_column=id_column,
            answer_columns=[column] if column else [],
        )

    def _read_system(self, gold: SpansGold, system: Source) -> tuple[Table, files.FileSpans]:
        files.require_json(system)
        table = gold.records.read_system(system, self._layout(self.options.system_column))
        _refuse_other_texts(table, gold.records.table)
        return table, files.read_spans(table, gold.text_lengths, with_labels=gold.has_labels)


def _is_spacy_pair(value: Any) -> bool:
    is_pair = isinstance(value, tuple | list) and len(value) == 2
    return is_pair and isinstance(value[0], str) and isinstance(value[1], Mapping)


def _refuse_other_texts(system: Table, gold: Table) -> None:
    """Offsets into another text would be scored as if they were into the input."""
    column = files.text_column(system)
    if column is None:
        return
    given = system.columns[column]
    differs = bools(pc.not_equal(given, gold.columns[files.text_column(gold) or "text"]))
    differs &= ~are_empty(given)
    fix = "Give offsets into the text as the input has it. The text itself may be left out."
    refuse_any(system.problems(differs, "The text is not the input's.", fix))
