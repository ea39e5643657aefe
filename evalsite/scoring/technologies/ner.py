"""Named entities and chunks: exact span and type."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from evalsite.scoring.answer_keys import AnswerKey
from evalsite.scoring.arrays import Ints
from evalsite.scoring.columns import ColumnFile, read_columns
from evalsite.scoring.columns.alignment import check_alignment
from evalsite.scoring.counts import Counts, Tally
from evalsite.scoring.file_kinds import NOT_COLUMNS, TEXT, explaining_failure
from evalsite.scoring.labels import match_labels
from evalsite.scoring.metrics import Breakdown, Metric
from evalsite.scoring.sources import Source
from evalsite.scoring.technologies import label_metrics
from evalsite.scoring.technologies.tag_schemes import Spans, has_inner_level, read_spans, tag_column
from evalsite.scoring.technologies.token_labels import (
    ColumnGold,
    TokenLabelling,
    column_corpus,
    label_totals,
    token_answers,
    tokens_file,
)
from evalsite.scoring.technology import Mistake, SideFiles

NOUN = "entities"
NO_ENTITY = "(none)"
_INNER_LEVEL = "The last column holds nested entities. The outer ones, in the column before it, are scored."


@dataclass(frozen=True)
class NerGold(ColumnGold):
    spans: Spans
    # Whether the file has a second column of tags, for entities inside others.
    nested: bool


@dataclass(frozen=True)
class _Pairs:
    """Every span that either side marks, with both sides' types. The last of `labels` means no entity."""

    first: Ints
    last: Ints
    gold: Ints
    system: Ints
    labels: tuple[str, ...]


class Ner(TokenLabelling[NerGold]):
    key = "ner"
    title = "Named entities"
    gold_format = (
        "CoNLL columns: the token first and the tag last, with a blank line after each sentence. "
        "`-DOCSTART-` or `# newdoc id = …` starts a document, and `# domain = …` names its domain."
    )
    system_format = (
        "One token a line with its tag last, or the tags alone, and a blank line after each sentence. "
        "Tags may be IOB1, IOB2, BIOES or BILOU."
    )
    count_limits = (("gold", "tokens"), ("predicted", "tokens"))

    @property
    def metrics(self) -> Sequence[Metric]:
        return [
            label_metrics.f1(NOUN),
            label_metrics.precision(NOUN),
            label_metrics.recall(NOUN),
            label_metrics.macro_f1(NOUN, of_task=bool(self.options.labels)),
        ]

    def read_label(self, name: str) -> str:
        """A task may list tags, such as B-PER, in place of types."""
        return re.sub(r"^(O$|[BIESLU]-)", "", unicodedata.normalize("NFC", name.strip()))

    @property
    def breakdowns(self) -> Sequence[Breakdown]:
        return [label_metrics.by_label("type", "By type", NOUN)]

    def read_gold(self, source: Source, side: SideFiles) -> NerGold:
        with explaining_failure(source, (*NOT_COLUMNS, TEXT), self.gold_format):
            file = read_columns(source)
            nested = has_inner_level(file)
            tags = tag_column(file, nested=nested)
        if file.width == 1:
            raise file.error("The gold has tags but no tokens.", "Put each token before its tag.", 0)
        spans = read_spans(file, tags, file.starts_sentence)
        answers = Tally(file.sentence[spans.first], spans.type, spans.types)
        warnings = list(spans.repairs)
        if nested:
            warnings.append(_INNER_LEVEL)
        return NerGold(column_corpus(file, side, answers, warnings), file, spans, nested)

    def count(self, gold: NerGold, system: Source) -> Counts:
        _, spans, warnings = _read_system(gold, system)
        given = Tally(spans.first, spans.type, spans.types)
        matched = self.match(system, given, gold.spans.types)
        pairs = _pair(gold.spans, spans, matched.of_system, matched.labels)
        sentence = gold.file.sentence[pairs.first]
        types = pairs.labels[:-1]
        in_gold = pairs.gold < len(types)
        in_system = pairs.system < len(types)
        columns = label_metrics.label_columns(
            gold.corpus.sentences,
            Tally(sentence[in_gold], pairs.gold[in_gold], types),
            Tally(sentence[in_system], pairs.system[in_system], types),
            (pairs.gold == pairs.system)[in_gold],
            matched.of_task,
        )
        columns[label_metrics.CONFUSION] = label_metrics.confusion(
            sentence, pairs.gold, pairs.system, pairs.labels
        )
        return Counts(gold.corpus.sentences, columns, (*warnings, *spans.repairs), label_totals(given))

    def mistakes(self, gold: NerGold, system: Source) -> Iterator[Mistake]:
        file, spans, _ = _read_system(gold, system)
        pairs = _pair(gold.spans, spans, *match_labels(spans.types, gold.spans.types))
        wrong = np.flatnonzero(pairs.gold != pairs.system)
        for pair in wrong[np.argsort(pairs.first[wrong], kind="stable")]:
            tokens = range(pairs.first[pair], pairs.last[pair] + 1)
            text = " ".join(gold.file.tokens[token] for token in tokens)
            line = int(file.line[pairs.first[pair]])
            yield Mistake(line, text, pairs.labels[pairs.gold[pair]], pairs.labels[pairs.system[pair]])

    def answer_keys(self, gold: NerGold) -> Sequence[AnswerKey]:
        return [token_answers(gold.file, tag_column(gold.file, nested=gold.nested))]

    def input_file(self, gold: NerGold) -> Source:
        return tokens_file("input.conll", gold.file)

    def sample_submission(self, gold: NerGold, labels: Sequence[str]) -> Source:
        return tokens_file("sample.conll", gold.file, "O")


def _read_system(gold: NerGold, system: Source) -> tuple[ColumnFile, Spans, list[str]]:
    with explaining_failure(system, (*NOT_COLUMNS, TEXT), Ner.system_format):
        file = read_columns(system)
        tags = tag_column(file, nested=gold.nested and file.numbered)
        warnings = check_alignment(gold.file, file, has_tokens=file.width > 1)
    return file, read_spans(file, tags, gold.file.starts_sentence), warnings


def _pair(gold: Spans, system: Spans, codes: Ints, types: tuple[str, ...]) -> _Pairs:
    """`codes` gives the place of each of the system's types among `types`."""
    system = replace(system, type=codes[system.type])
    _, in_gold, in_system = np.intersect1d(gold.first, system.first, assume_unique=True, return_indices=True)
    same_end = gold.last[in_gold] == system.last[in_system]
    answer = np.full(len(gold.first), len(types))
    answer[in_gold[same_end]] = system.type[in_system[same_end]]
    extra = np.delete(np.arange(len(system.first)), in_system[same_end])
    return _Pairs(
        first=np.concatenate([gold.first, system.first[extra]]),
        last=np.concatenate([gold.last, system.last[extra]]),
        gold=np.concatenate([gold.type, np.full(len(extra), len(types))]),
        system=np.concatenate([answer, system.type[extra]]),
        labels=(*types, NO_ENTITY),
    )
