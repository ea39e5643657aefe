"""Named entities and chunks: exact span and type."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from evalsite.common.arrays import Ints
from evalsite.scoring.columns import read_columns
from evalsite.scoring.columns.choice import choose_tags, describe_reading
from evalsite.scoring.columns.layouts import read_tokens
from evalsite.scoring.counts import Counts, Tally
from evalsite.scoring.files.sources import Source
from evalsite.scoring.labels import label_metrics, tagging
from evalsite.scoring.labels.labelling import LabelOptions
from evalsite.scoring.labels.matching import match_labels, stray_label_warnings
from evalsite.scoring.labels.tagging import ColumnGold, Tagged, TokenLabelling
from evalsite.scoring.metrics import Metric
from evalsite.scoring.technologies.ner import tag_columns
from evalsite.scoring.technologies.ner.tag_schemes import Spans, read_spans
from evalsite.scoring.technology import Mistake, SideFiles

NOUN = "entities"
NO_ENTITY = "(none)"
_INNER_LEVEL = "The last column holds nested entities. The outer ones, in the column before it, are scored."


class NerOptions(LabelOptions, frozen=True):
    gold_column: tagging.GoldTags = ""
    system_column: tagging.SystemTags = ""
    tag_names: tagging.TagNames = ""


@dataclass(frozen=True)
class NerGold(ColumnGold):
    spans: Spans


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
        "Tags may be IOB1, IOB2, IOE, BIOES or BILOU."
    )
    options_type = NerOptions
    count_limits = (("gold", "tokens"), ("predicted", "tokens"))
    breakdowns = (label_metrics.by_label("type", "By type", NOUN),)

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
        name = unicodedata.normalize("NFC", name.strip()).replace("\N{NO-BREAK SPACE}", " ")
        return re.sub(r"^(O$|[BIESLU]-)", "", name)

    def read_gold(self, source: Source, side: SideFiles) -> NerGold:
        file, chosen, tags = self.read_gold_tags(source)
        if not file.has_tokens:
            raise file.error("The gold has tags but no tokens.", "Put each token before its tag.", 0)
        spans = read_spans(file, tags, file.starts_sentence)
        answers = Tally(file.sentence[spans.first], spans.type, spans.types)
        warnings = [*spans.repairs, *stray_label_warnings(answers)]
        if chosen.place.position == file.width - 2 and tag_columns.has_inner_level(file):
            warnings.append(_INNER_LEVEL)
        reading = describe_reading(file, chosen.place, tags, outside="O")
        return NerGold(
            tagging.column_corpus(file, side, answers, reading, warnings), file, chosen, tags, spans
        )

    def count(self, gold: NerGold, system: Source) -> Counts:
        (file, chosen, tags), warnings = self.read_system_tags(gold, system)
        spans = read_spans(file, tags, gold.file.starts_sentence)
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
        warnings += spans.repairs
        reading = describe_reading(file, chosen.place, tags, outside="O")
        return Counts(gold.corpus.sentences, columns, tuple(warnings), given.totals_by_label(), reading)

    def mistakes(self, gold: NerGold, system: Source) -> Iterator[Mistake]:
        (file, _, tags), _ = self.read_system_tags(gold, system)
        spans = read_spans(file, tags, gold.file.starts_sentence)
        pairs = _pair(gold.spans, spans, *match_labels(spans.types, gold.spans.types))
        wrong = np.flatnonzero(pairs.gold != pairs.system)
        for pair in wrong[np.argsort(pairs.first[wrong], kind="stable")]:
            tokens = range(pairs.first[pair], pairs.last[pair] + 1)
            text = " ".join(gold.file.tokens[token] for token in tokens)
            line = int(file.line[pairs.first[pair]])
            yield Mistake(line, text, pairs.labels[pairs.gold[pair]], pairs.labels[pairs.system[pair]])

    def input_file(self, gold: NerGold) -> Source:
        return tagging.tokens_file("input.conll", gold.file)

    def sample_submission(self, gold: NerGold, labels: Sequence[str]) -> Source:
        return tagging.tokens_file("sample.conll", gold.file, "O")

    def read_tags_as_first_release(self, source: Source) -> Tagged:
        file = read_columns(source)
        return Tagged(file, *tag_columns.first_release_place(file))

    def read_tags(self, source: Source, gold: NerGold | None) -> Tagged:
        file = tag_columns.with_spaced_types(read_tokens(source, gold.file if gold else None))
        option = self.column_option(is_gold=gold is None)
        features = tag_columns.feature_places(file)
        chosen = choose_tags(file, tag_columns.ENTITY_TAGS, option, gold.chosen if gold else None, features)
        cells = self.with_names(file, tag_columns.entity_cells(file, chosen))
        has_rival = len(chosen.levels) > 1 or tag_columns.has_tags_before(file, chosen.place)
        return Tagged(file, chosen, tag_columns.entity_tags(file, cells, has_rival=has_rival))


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
