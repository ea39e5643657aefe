"""Part-of-speech tags, or any one label for each token."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Annotated, Literal

import numpy as np
import pyarrow.compute as pc

from evalsite.common.arrays import arrow, bools, matches
from evalsite.common.errors import quote, refuse_any
from evalsite.scoring.columns import Column, ColumnFile, conllu, read_columns, write_columns
from evalsite.scoring.columns.alignment import holds_tokens
from evalsite.scoring.columns.choice import Chosen, cells_at, choose_tags, describe_reading
from evalsite.scoring.columns.layouts import read_tokens
from evalsite.scoring.columns.sentences import is_json
from evalsite.scoring.counts import Counts, Tally
from evalsite.scoring.files.column_choice import answer_option
from evalsite.scoring.files.kinds import CONLLU, NOT_COLUMNS, likeness_warnings, refuse_other_formats
from evalsite.scoring.files.sources import Source
from evalsite.scoring.labels import label_metrics, tagging
from evalsite.scoring.labels.matching import match_labels, plain_labels
from evalsite.scoring.labels.positive import PositiveOptions, WithPositiveLabel
from evalsite.scoring.labels.tagging import ColumnGold, Tagged, TokenLabelling
from evalsite.scoring.metrics import Metric
from evalsite.scoring.technologies.pos import tag_columns
from evalsite.scoring.technology import Mistake, SideFiles, means

NOUN = "tokens"
_EMPTY = "_"
_FIX = "Give CoNLL-U, or `token<TAB>tag` on each line."
_SCORED_BY_TOKEN = (
    "These are tags of entities or chunks, and each token is scored by itself. "
    "To score whole entities or chunks, use the technology ner."
)


class PosOptions(PositiveOptions, frozen=True):
    tagset: Annotated[Literal["upos", "xpos"], means("The CoNLL-U column to score.")] = "upos"
    gold_column: tagging.GoldTags = ""
    system_column: tagging.SystemTags = ""
    tag_names: tagging.TagNames = ""


@dataclass(frozen=True)
class PosGold(ColumnGold):
    tags: Tally
    # The share of its tags that are Universal Dependencies', which tells the task's tag set.
    universal: float
    # Whether its tags are those of chunks or entities, such as B-NP.
    has_chunks: bool
    # Whether the input is handed out as CoNLL-U.
    is_treebank: bool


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
    breakdowns = (label_metrics.by_label("tag", "By tag", NOUN),)

    @property
    def metrics(self) -> Sequence[Metric]:
        of_task = bool(self.options.labels)
        metrics = [label_metrics.accuracy(NOUN), label_metrics.macro_f1(NOUN, of_task=of_task)]
        return [*metrics, self.f_beta(NOUN)] if self.options.positive else metrics

    @property
    def further_metrics(self) -> Sequence[Metric]:
        return [] if self.options.positive else [self.f_beta(NOUN)]

    def read_gold(self, source: Source, side: SideFiles) -> PosGold:
        file, chosen, column = self.read_gold_tags(source)
        tags = Tally(file.sentence, *plain_labels(column.code, file.labels(column)))
        universal = float(column.matches(tag_columns.UNIVERSAL).mean())
        warnings = [] if is_json(source) else likeness_warnings(source, NOT_COLUMNS)
        has_chunks = tag_columns.are_entity_tags(column)
        if has_chunks:
            warnings.append(_SCORED_BY_TOKEN)
        corpus = tagging.column_corpus(file, side, tags, _reading(file, chosen, column), warnings)
        is_treebank = file.numbered and file.width >= len(conllu.KEPT_HEADINGS)
        return PosGold(corpus, file, chosen, column, tags, universal, has_chunks, is_treebank)

    def count(self, gold: PosGold, system: Source) -> Counts:
        _, given, warnings, reading = self._read_system(gold, system)
        columns = self.count_one_label_each(system, given, gold.tags, gold.corpus.sentences)
        return Counts(gold.corpus.sentences, columns, tuple(warnings), given.totals_by_label(), reading)

    def mistakes(self, gold: PosGold, system: Source) -> Iterator[Mistake]:
        file, given, _, _ = self._read_system(gold, system)
        codes, labels = match_labels(given.labels, gold.tags.labels)
        answer = gold.tags.label
        predicted = codes[given.label]
        for token in np.flatnonzero(answer != predicted).tolist():
            line = int(file.line[token])
            yield Mistake(line, gold.file.tokens[token], labels[answer[token]], labels[predicted[token]])

    def input_file(self, gold: PosGold) -> Source:
        file = gold.file
        if not gold.is_treebank:
            return tagging.tokens_file("input.tsv", file)
        positions = np.arange(len(file)) - file.sentence_offsets[file.sentence]
        ids = pc.cast(arrow(positions + 1), "string")
        empty_columns = [_EMPTY] * (len(conllu.HEADINGS) - 2)
        return write_columns("input.conllu", file, ids, file.tokens.strings(), *empty_columns)

    def sample_submission(self, gold: PosGold, labels: Sequence[str]) -> Source:
        return tagging.tokens_file("sample.tsv", gold.file, labels[0] if labels else "X")

    def read_tags_as_first_release(self, source: Source) -> Tagged:
        file = read_columns(conllu.words_and_tags(source) if CONLLU.is_look_of(source) else source)
        return Tagged(file, *tag_columns.first_release_place(file, self.options.tagset))

    def read_tags(self, source: Source, gold: PosGold | None) -> Tagged:
        file = self._read_tokens(source, gold)
        if gold is None and not file.has_tokens:
            raise file.error("The line has one column.", _FIX, 0)
        if gold and file.width == 1 and _share_of_gold_words(gold, file.tokens) > 0.5:
            raise file.error("The line has one column: a token without its tag.", _FIX, 0)
        return Tagged(file, *self._tags(file, gold))

    def _read_system(self, gold: PosGold, system: Source) -> tuple[ColumnFile, Tally, list[str], str]:
        """The file, its tags, the warnings about it, and which column was read."""
        (file, chosen, tags), warnings = self.read_system_tags(gold, system)
        _refuse_other_tag_set(gold, file, tags)
        given = Tally(gold.tags.sentence, *plain_labels(tags.code, file.labels(tags)))
        return file, given, warnings, _reading(file, chosen, tags)

    def _read_tokens(self, source: Source, gold: PosGold | None) -> ColumnFile:
        if not is_json(source):
            refuse_other_formats(source, NOT_COLUMNS, self.system_format if gold else self.gold_format)
        if self.column_option(is_gold=gold is None) or not conllu.is_conllu(source):
            return read_tokens(source, gold.file if gold else None)
        file = read_columns(conllu.words_and_tags(source))
        return replace(file, headings=conllu.KEPT_HEADINGS)

    def _tags(self, file: ColumnFile, gold: PosGold | None) -> tuple[Chosen, Column]:
        option = self.column_option(is_gold=gold is None)
        if file.headings in (conllu.HEADINGS, conllu.KEPT_HEADINGS):
            refuse_any(file.problems(file.widths < len(conllu.KEPT_HEADINGS), "The line is cut short.", _FIX))
        kind = (
            tag_columns.chunk_tags()
            if gold and gold.has_chunks
            else tag_columns.pos_tags(self.options.tagset)
        )
        chosen = choose_tags(file, kind, option, gold.chosen if gold else None)
        if not chosen.levels and not option:
            cause = f"It is not clear which of the {file.width} columns holds the tags."
            raise file.error(cause, f"Name it with the option {answer_option(is_gold=gold is None)}.", 0)
        is_only = file.width <= file.numbered + 2
        tags = cells_at(file, chosen.place) if is_only else file.column(chosen.place.position)
        tags = self.with_names(file, tags)
        untagged = tags.matches("^$") | (file.widths < min(file.width, 2))
        refuse_any(file.problems(untagged, "The line has no tag.", _FIX))
        if matches(tags.values, f"^{_EMPTY}$").all():
            cause = f"The {chosen.place.heading or 'tag'} column is empty throughout."
            raise file.error(cause, "Put the tags there.", 0)
        if len(tags.values) > 2 * len(file.tokens.values) and file.has_tokens and holds_tokens(file):
            cause = "There are far more distinct tags than tokens."
            raise file.error(cause, "Put the token before its tag.", 0)
        return chosen, tags


def _reading(file: ColumnFile, chosen: Chosen, tags: Column) -> str:
    """CoNLL-U leaves nothing to choose."""
    return "" if file.headings == conllu.KEPT_HEADINGS else describe_reading(file, chosen.place, tags)


def _share_of_gold_words(gold: PosGold, column: Column) -> float:
    is_word = bools(pc.is_in(column.values, gold.file.tokens.values))
    return float(is_word[column.code].mean())


def _refuse_other_tag_set(gold: PosGold, file: ColumnFile, tags: Column) -> None:
    """Refuse tags of another tag set. A few prove nothing, since a baseline may give just one."""
    if tag_columns.are_entity_tags(tags) and tag_columns.entity_share(gold.answers) < 0.5:
        cause = "These are entity tags, and part-of-speech tags were expected."
        raise file.error(cause, "Use the technology ner for entities and chunks.", 0)
    is_universal = matches(tags.values, tag_columns.UNIVERSAL)
    share = is_universal[tags.code].mean()
    if gold.universal > 0.9 and share < 0.5 and np.count_nonzero(~is_universal) > 2:
        token = int(is_universal[tags.code].argmin())
        cause = f"Most tags, such as {quote(tags[token])}, are of another tag set."
        raise file.error(cause, "Give Universal Dependencies tags (UPOS).", token)
    if gold.universal < 0.1 and share > 0.9 and np.count_nonzero(is_universal) > 2:
        cause = "These are Universal Dependencies tags (UPOS), and the task has another tag set."
        raise file.error(cause, "Give the task's tags. The option tagset=xpos reads them from CoNLL-U.", 0)
