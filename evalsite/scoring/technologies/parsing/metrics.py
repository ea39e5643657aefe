"""The F1 scores of parsing, and their counts for each gold sentence."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pyarrow.compute as pc

from evalsite.common.arrays import Bools, Ints, Strings, bools, positions_in, strings, take
from evalsite.scoring.counts import Column, Tally
from evalsite.scoring.labels import label_metrics
from evalsite.scoring.metrics import Metric, f_score
from evalsite.scoring.technologies.parsing.alignment import UNALIGNED
from evalsite.scoring.technologies.parsing.treebank import LEMMA, ROOT, UPOS, XPOS, Spans, Treebank

# As Zeman et al. (2018) divide the universal relations. `punct` is in neither set.
FUNCTION_RELATIONS = frozenset({"aux", "case", "cc", "clf", "cop", "det", "mark"})
CONTENT_RELATIONS = frozenset(
    {
        *("acl", "advcl", "advmod", "amod", "appos", "ccomp", "compound", "conj", "csubj", "dep"),
        *("discourse", "dislocated", "expl", "fixed", "flat", "goeswith", "iobj", "list", "nmod", "nsubj"),
        *("nummod", "obj", "obl", "orphan", "parataxis", "reparandum", "root", "vocative", "xcomp"),
    }
)


def _f1(key: str, title: str, noun: str = "words") -> Metric:
    counted = noun.replace(" ", "_")
    columns = (f"correct_{key}", f"predicted_{counted}", f"gold_{counted}")
    return replace(f_score(key, title, columns, noun), options=())


METRICS = (
    _f1("las", "LAS"),
    _f1("uas", "UAS"),
    _f1("clas", "CLAS", "content words"),
    _f1("mlas", "MLAS", "content words"),
    _f1("blex", "BLEX", "content words"),
    _f1("upos", "UPOS"),
    _f1("xpos", "XPOS"),
    _f1("ufeats", "UFeats"),
    _f1("lemmas", "Lemmas"),
    _f1("words", "Words"),
    _f1("tokens", "Tokens", "tokens"),
    _f1("sentences", "Sentences", "sentences"),
)


@dataclass(frozen=True)
class AlignedWords:
    """The pairs of aligned words. Each mask has an entry for each pair."""

    gold: Treebank
    system: Treebank
    # The gold word for each of the system's words.
    partner: Ints

    @cached_property
    def in_system(self) -> Ints:
        return np.flatnonzero(self.partner != UNALIGNED)

    @cached_property
    def in_gold(self) -> Ints:
        return self.partner[self.in_system]

    @cached_property
    def relations(self) -> tuple[str, ...]:
        """The gold's relations, and then those that only the system uses."""
        return tuple(dict.fromkeys([*self.gold.relations, *self.system.relations]))

    @cached_property
    def system_relation(self) -> Ints:
        return positions_in(strings(self.system.relations), strings(self.relations))[self.system.relation]

    @cached_property
    def same_head(self) -> Bools:
        given = np.append(self.partner, [ROOT])[self.system.parent[self.in_system]]
        return given == self.gold.parent[self.in_gold]

    @cached_property
    def same_arc(self) -> Bools:
        return self.same_head & (self.gold.relation[self.in_gold] == self.system_relation[self.in_system])

    def same(self, wanted: Strings, given: Strings) -> Bools:
        return bools(pc.equal(take(wanted, self.in_gold), take(given, self.in_system)))

    def same_cell(self, column: int) -> Bools:
        return self.same(self.gold.words.column(column), self.system.words.column(column))


def count_columns(pairs: AlignedWords) -> dict[str, Column]:
    """What is the system's alone counts in the gold sentence where it starts."""
    gold = pairs.gold
    system = pairs.system
    sentences = gold.sentence_spans
    pair_sentence = gold.sentence[pairs.in_gold]
    system_sentence = sentences.holding(system.token_spans.start)[system.token]
    system_sentence[pairs.in_system] = pair_sentence
    found = {
        "gold_words": gold.sentence,
        "predicted_words": system_sentence,
        "gold_content_words": gold.sentence[gold.has_relation(CONTENT_RELATIONS)],
        "predicted_content_words": system_sentence[system.has_relation(CONTENT_RELATIONS)],
        "correct_words": pair_sentence,
        **{f"correct_{key}": pair_sentence[is_right] for key, is_right in _right_pairs(pairs).items()},
        **_spans_found("tokens", gold.token_spans, system.token_spans, sentences),
        **_spans_found("sentences", sentences, system.sentence_spans, sentences),
    }
    columns: dict[str, Column] = {}
    for name, sentence in found.items():
        columns[name] = np.bincount(sentence, minlength=len(sentences))

    relations = pairs.relations
    wanted = gold.relation[pairs.in_gold]
    tallies = (
        Tally(found["correct_las"], wanted[pairs.same_arc], relations),
        Tally(system_sentence, pairs.system_relation, relations),
        Tally(gold.sentence, gold.relation, relations),
    )
    columns.update(zip(label_metrics.TALLIES, tallies, strict=True))
    given = pairs.system_relation[pairs.in_system]
    columns[label_metrics.CONFUSION] = label_metrics.confusion(pair_sentence, wanted, given, relations)
    return columns


def _right_pairs(pairs: AlignedWords) -> dict[str, Bools]:
    gold = pairs.gold
    upos = pairs.same_cell(UPOS)
    features = pairs.same(gold.features, pairs.system.features)
    has_no_lemma = bools(pc.equal(gold.words.column(LEMMA), strings(["_"])[0]))
    lemma = pairs.same_cell(LEMMA) | has_no_lemma[pairs.in_gold]
    is_content = gold.has_relation(CONTENT_RELATIONS)[pairs.in_gold]
    arc_and_tags = pairs.same_arc & upos & features
    return {
        "las": pairs.same_arc,
        "uas": pairs.same_head,
        "clas": is_content & pairs.same_arc,
        "mlas": is_content & arc_and_tags & _same_function_words(pairs, arc_and_tags),
        "blex": is_content & pairs.same_arc & lemma,
        "upos": upos,
        "xpos": pairs.same_cell(XPOS),
        "ufeats": features,
        "lemmas": lemma,
    }


def _same_function_words(pairs: AlignedWords, is_right: Bools) -> Bools:
    """Whether both words of a pair have the same function words below them, all of them right."""

    def children(treebank: Treebank, words: Ints | Bools) -> Ints:
        parents = treebank.parent[words]
        return np.bincount(parents[parents != ROOT], minlength=len(treebank.parent))

    is_function = pairs.gold.has_relation(FUNCTION_RELATIONS)
    wanted = children(pairs.gold, is_function)[pairs.in_gold]
    given = children(pairs.system, pairs.system.has_relation(FUNCTION_RELATIONS))[pairs.in_system]
    right = children(pairs.gold, pairs.in_gold[is_right & is_function[pairs.in_gold]])[pairs.in_gold]
    return (wanted == right) & (given == right)


def _spans_found(name: str, gold: Spans, system: Spans, sentences: Spans) -> dict[str, Ints]:
    """The gold sentence of each span that counts."""
    predicted = sentences.holding(system.start)
    return {
        f"gold_{name}": sentences.holding(gold.start),
        f"predicted_{name}": predicted,
        f"correct_{name}": predicted[gold.find(system) >= 0],
    }
