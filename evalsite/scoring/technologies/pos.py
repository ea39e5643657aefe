"""Part-of-speech tags, or any one label for each token."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Annotated, Literal

import msgspec
import numpy as np
import pyarrow.compute as pc

from evalsite.common.errors import quote, refuse_any
from evalsite.scoring.answer_keys import AnswerKey
from evalsite.scoring.arrays import arrow, bools, matches
from evalsite.scoring.columns import Column, ColumnFile, read_columns, write_columns
from evalsite.scoring.columns.alignment import check_alignment, holds_tokens
from evalsite.scoring.columns.conllu import words_and_tags
from evalsite.scoring.counts import Counts, Tally
from evalsite.scoring.file_kinds import NOT_COLUMNS, TEXT, explaining_failure, refuse_kinds
from evalsite.scoring.labels import match_labels, plain_labels
from evalsite.scoring.metrics import Breakdown, Metric
from evalsite.scoring.sources import Source
from evalsite.scoring.technologies import label_metrics
from evalsite.scoring.technologies.chosen_labels import PositiveOptions, WithPositiveLabel
from evalsite.scoring.technologies.tag_schemes import TAG as ENTITY_TAG
from evalsite.scoring.technologies.token_labels import (
    ColumnGold,
    TokenLabelling,
    column_corpus,
    label_totals,
    token_answers,
    tokens_file,
)
from evalsite.scoring.technology import Mistake, SideFiles

NOUN = "tokens"
_EMPTY = "_"
_CONLLU_WIDTH = 10
_CONLLU_COLUMNS = {"upos": 3, "xpos": 4}
_UNIVERSAL = "(?i)^(ADJ|ADP|ADV|AUX|C?CONJ|DET|INTJ|NOUN|NUM|PART|PRON|PROPN|PUNCT|SCONJ|SYM|VERB|X)$"
_FIX = "Give CoNLL-U, or `token<TAB>tag` on each line."


class PosOptions(PositiveOptions, frozen=True):
    tagset: Annotated[Literal["upos", "xpos"], msgspec.Meta(description="The CoNLL-U column to score.")] = (
        "upos"
    )


@dataclass(frozen=True)
class PosGold(ColumnGold):
    tags: Tally
    # The share of its tags that are Universal Dependencies', which tells the task's tag set.
    universal: float


class Pos(WithPositiveLabel[PosGold], TokenLabelling[PosGold]):
    key = "pos"
    title = "Part-of-speech tagging"
    gold_format = (
        "CoNLL-U, or `token<TAB>tag` with a blank line after each sentence. "
        "`# newdoc id = …` starts a document, and `# domain = …` names its domain."
    )
    system_format = "CoNLL-U, or `token<TAB>tag` for each word with a blank line after each sentence."
    options_type = PosOptions
    count_limits = (("gold", "tokens"), ("predicted", "gold"), ("gold", "predicted"))

    @property
    def metrics(self) -> Sequence[Metric]:
        of_task = bool(self.options.labels)
        metrics = [label_metrics.accuracy(NOUN), label_metrics.macro_f1(NOUN, of_task=of_task)]
        return [*metrics, self.f_beta(NOUN)] if self.options.positive else metrics

    @property
    def further_metrics(self) -> Sequence[Metric]:
        return [] if self.options.positive else [self.f_beta(NOUN)]

    @property
    def breakdowns(self) -> Sequence[Breakdown]:
        return [label_metrics.by_label("tag", "By tag", NOUN)]

    def read_gold(self, source: Source, side: SideFiles) -> PosGold:
        # Under the same name, here and in `count`, so that the whole treebank can be freed.
        source = words_and_tags(source)
        refuse_kinds(source, NOT_COLUMNS, self.gold_format)
        with explaining_failure(source, [TEXT], self.gold_format):
            file = read_columns(source)
            if file.width == 1:
                raise file.error("The line has one column.", _FIX, 0)
            column = self._tags(file)
        tags = Tally(file.sentence, *plain_labels(column.code, file.labels(column)))
        universal = float(column.matches(_UNIVERSAL).mean())
        return PosGold(column_corpus(file, side, tags), file, tags, universal)

    def count(self, gold: PosGold, system: Source) -> Counts:
        system = words_and_tags(system)
        _, given, warnings = self._read_system(gold, system)
        columns = self.count_one_label_each(system, given, gold.tags, gold.corpus.sentences)
        return Counts(gold.corpus.sentences, columns, tuple(warnings), label_totals(given))

    def mistakes(self, gold: PosGold, system: Source) -> Iterator[Mistake]:
        file, given, _ = self._read_system(gold, words_and_tags(system))
        codes, labels = match_labels(given.labels, gold.tags.labels)
        answer = gold.tags.label
        predicted = codes[given.label]
        for token in np.flatnonzero(answer != predicted).tolist():
            line = int(file.line[token])
            yield Mistake(line, gold.file.tokens[token], labels[answer[token]], labels[predicted[token]])

    def answer_keys(self, gold: PosGold) -> Sequence[AnswerKey]:
        return [token_answers(gold.file, self._tags(gold.file))]

    def input_file(self, gold: PosGold) -> Source:
        file = gold.file
        if not _is_conllu(file):
            return tokens_file("input.tsv", file)
        positions = np.arange(len(file)) - file.sentence_offsets[file.sentence]
        ids = pc.cast(arrow(positions + 1), "string")
        empty_columns = [_EMPTY] * (_CONLLU_WIDTH - 2)
        return write_columns("input.conllu", file, ids, file.tokens.strings(), *empty_columns)

    def sample_submission(self, gold: PosGold, labels: Sequence[str]) -> Source:
        return tokens_file("sample.tsv", gold.file, labels[0] if labels else "X")

    def _read_system(self, gold: PosGold, system: Source) -> tuple[ColumnFile, Tally, list[str]]:
        refuse_kinds(system, NOT_COLUMNS, self.system_format)
        with explaining_failure(system, [TEXT], self.system_format):
            file = read_columns(system)
            if file.width == 1 and _share_of_gold_words(gold, file.tokens) > 0.5:
                raise file.error("The line has one column: a token without its tag.", _FIX, 0)
            tags = self._tags(file)
            warnings = check_alignment(gold.file, file, has_tokens=file.width > 1)
        _refuse_other_tag_set(gold, file, tags)
        return file, Tally(gold.tags.sentence, *plain_labels(tags.code, file.labels(tags))), warnings

    def _tags(self, file: ColumnFile) -> Column:
        tagset = self.options.tagset
        if _is_conllu(file):
            is_cut = file.widths <= _CONLLU_COLUMNS["xpos"]
            refuse_any(file.problems(is_cut, "The line is cut short.", _FIX))
            tags = file.column(_CONLLU_COLUMNS[tagset])
        else:
            tags = _tag_column(file, tagset)
        untagged = tags.matches("^$") | (file.widths < min(file.width, 2))
        refuse_any(file.problems(untagged, "The line has no tag.", _FIX))
        if matches(tags.values, f"^{_EMPTY}$").all():
            raise file.error(f"The {tagset.upper()} column is empty throughout.", "Put the tags there.", 0)
        if len(tags.values) > 2 * len(file.tokens.values) and holds_tokens(file):
            cause = "There are far more distinct tags than tokens."
            raise file.error(cause, "Put the token before its tag.", 0)
        if _are_entity_tags(tags):
            cause = "These are entity tags, and part-of-speech tags were expected."
            raise file.error(cause, "Use the technology ner for entities and chunks.", 0)
        return tags


def _share_of_gold_words(gold: PosGold, column: Column) -> float:
    is_word = bools(pc.is_in(column.values, gold.file.tokens.values))
    return float(is_word[column.code].mean())


def _refuse_other_tag_set(gold: PosGold, file: ColumnFile, tags: Column) -> None:
    """Refuse tags of another tag set. A few prove nothing, since a baseline may give just one."""
    is_universal = matches(tags.values, _UNIVERSAL)
    share = is_universal[tags.code].mean()
    if gold.universal > 0.9 and share < 0.5 and np.count_nonzero(~is_universal) > 2:
        token = int(is_universal[tags.code].argmin())
        cause = f"Most tags, such as {quote(tags[token])}, are of another tag set."
        raise file.error(cause, "Give Universal Dependencies tags (UPOS).", token)
    if gold.universal < 0.1 and share > 0.9 and np.count_nonzero(is_universal) > 2:
        cause = "These are Universal Dependencies tags (UPOS), and the task has another tag set."
        raise file.error(cause, "Give the task's tags. The option tagset=xpos reads them from CoNLL-U.", 0)


def _is_conllu(file: ColumnFile) -> bool:
    return file.numbered and file.width > _CONLLU_COLUMNS["xpos"]


def _are_entity_tags(column: Column) -> bool:
    values = column.values
    return bool(
        matches(values, ENTITY_TAG).all() and matches(values, "^O$").any() and matches(values, "^.-").any()
    )


def _tag_column(file: ColumnFile, tagset: str) -> Column:
    """The one column after the token that can hold tags: not numbers, fillers, lemmas or chunks."""
    after_token = range(file.numbered + 1, min(file.width, 20))
    if len(after_token) < 2:
        # Without tabs, a longer line is a token with a space in it. With them, it has a further column.
        return file.column(file.width - 1 if file.tabbed else -1)
    words = pc.utf8_lower(file.tokens.strings())
    columns = []
    for column in map(file.column, after_token):
        is_filler = matches(column.values, r"^([-+]?[\d.,]+(e[-+]?\d+)?|[-_]|)$").all()
        if is_filler or _are_entity_tags(column):
            continue
        equals_word = bools(pc.equal(words, pc.utf8_lower(column.strings())))
        if equals_word.mean() < 0.4:
            columns.append(column)
    if len(columns) > 1:
        wants_universal = tagset == "upos"
        columns = [each for each in columns if (each.matches(_UNIVERSAL).mean() > 0.4) == wants_universal]
    if len(columns) != 1:
        raise file.error(f"It is not clear which of the {file.width} columns holds the tags.", _FIX, 0)
    return columns[0]
