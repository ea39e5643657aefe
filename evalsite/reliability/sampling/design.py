"""How a corpus is cut: its documents, which of them are scored, and the units that they form."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from evalsite.common.errors import InputError, counted, quote
from evalsite.reliability.fitting.variables import Variables
from evalsite.reliability.sampling.documents import BLOCKS, Grouping, find_documents
from evalsite.reliability.sampling.parts import counts_part
from evalsite.reliability.sampling.units import Fold, Units, cut_folds, cut_modelling_units
from evalsite.scoring.arrays import Bools, Floats, Ints
from evalsite.scoring.corpus import Corpus
from evalsite.scoring.counts import Counts, Sums

Validation = Literal["rotate", "holdout"]
HOLDOUT_PARTS = 5
# Beyond these, documents are merged at random. That keeps the variance, and bounds time and memory.
MAX_DOCUMENTS = 1_000
MAX_CELLS = 200_000
MIN_MERGED_DOCUMENTS = 100
FEW_DOCUMENTS = 10
# In tokens. A document often runs on through several blocks of this length.
SHORT_BLOCK = 1_000


@dataclass(frozen=True, eq=False)
class Design:
    """A "document" here is a marked document, a block of sentences, or a random group of either.

    Documents are numbered in shuffled order, those that are not scored first. Blocks that are all scored
    keep their order.
    """

    corpus: Corpus
    validation: Validation
    grouping: Grouping
    # For each sentence: its document, and the same before any were merged.
    document: Ints
    unmerged_document: Ints
    # For each document.
    tokens: Ints
    scored: Bools
    # From 0 to 1: how far neighbouring blocks may share the documents that the gold does not mark.
    overlap: float
    # Where the corpus is one part of a gold: which of the gold's sentences it has.
    kept: Bools | None = None

    @classmethod
    def cut(
        cls,
        corpus: Corpus,
        *,
        seed: int = 0,
        validation: Validation = "rotate",
        independent: bool = False,
        modelling_sentences: int | None = None,
    ) -> "Design":
        """With `modelling_sentences`, the corpus opens with that many sentences which are not scored."""
        if validation not in ("rotate", "holdout"):
            raise InputError(f"There is no validation {quote(validation)}.", "Choose rotate or holdout.")
        # NumPy promises that a bit generator's stream never changes, so a stored seed keeps its units.
        random = np.random.PCG64(seed)
        if (modelling_sentences or 0) >= corpus.sentences:
            raise InputError("There are no sentences to score.", "Give a gold file that has some.")
        if modelling_sentences:
            validation = "holdout"
            first, _ = find_documents(corpus, slice(modelling_sentences), independent=independent)
            second, grouping = find_documents(
                corpus, slice(modelling_sentences, None), independent=independent
            )
            unscored = _count(first)
            first = _shuffled(first, random)
            in_order = grouping == "blocks"
            second = second if in_order else _shuffled(second, random)
            unmerged = np.concatenate([first, second + unscored])
        else:
            parts = HOLDOUT_PARTS if validation == "holdout" else 1
            found, grouping = find_documents(corpus, independent=independent, blocks=BLOCKS * parts)
            in_order = grouping == "blocks" and validation == "rotate"
            unmerged = found if in_order else _shuffled(found, random)
            unscored = _count(found) * (parts - 1) // parts
        limit = min(max(MAX_CELLS // max(len(corpus.labels), 1), MIN_MERGED_DOCUMENTS), MAX_DOCUMENTS)
        modelling, scored = _merged(unscored, limit), _merged(_count(unmerged) - unscored, limit)
        document = np.concatenate([modelling, scored + _count(modelling)])[unmerged]
        tokens = np.bincount(document, corpus.tokens).astype(np.int64)
        is_scored = np.arange(len(tokens)) >= _count(modelling)
        overlap = 0.0
        if in_order and not corpus.one_answer_each:
            overlap = (SHORT_BLOCK / max(float(tokens[is_scored].mean()), SHORT_BLOCK)) ** 2
        return cls(corpus, validation, grouping, document, unmerged, tokens, is_scored, overlap)

    @property
    def documents(self) -> int:
        return len(self.tokens)

    @property
    def has_blocks(self) -> bool:
        """Blocks grow with the corpus, so more data brings no more of them."""
        return self.grouping in ("blocks", "label blocks")

    @property
    def modelling(self) -> Bools:
        """The documents that the model is fitted on."""
        return self.scored if self.validation == "rotate" else ~self.scored

    @cached_property
    def scored_sentences(self) -> Bools:
        return self.scored[self.document]

    @cached_property
    def scored_tokens(self) -> int:
        return int(self.tokens[self.scored].sum())

    @cached_property
    def scored_sentence_count(self) -> int:
        return int(np.count_nonzero(self.scored_sentences))

    @cached_property
    def scored_documents(self) -> int:
        """As the gold has them, before any were merged."""
        return int(np.count_nonzero(np.bincount(self.unmerged_document[self.scored_sentences])))

    @cached_property
    def variables(self) -> Variables:
        return Variables.measure(self.corpus, self.document, self.unmerged_document)

    @cached_property
    def modelling_units(self) -> Units:
        return cut_modelling_units(np.flatnonzero(self.modelling), self.tokens)

    @cached_property
    def folds(self) -> tuple[Fold, ...]:
        """The hidden validation units, each set with the modelling units that predict it."""
        return cut_folds(self.scored, self.tokens, rotate=self.validation == "rotate")

    @property
    def notes(self) -> tuple[str, ...]:
        """Advice for the gold's owner."""
        if self.has_blocks:
            rows = "rows" if self.corpus.one_answer_each else "sentences"
            blocks = counted(self.scored_documents, "block")
            cut = (
                f"and its rows are sorted by label, so intervals rest on {blocks} that share out each label"
                if self.grouping == "label blocks"
                else f"so intervals rest on {blocks} of consecutive {rows}"
            )
            return (
                f"The gold marks no separate documents, {cut}. Real marks would narrow them, "
                f"as would declaring the {rows} independent, if they are.",
            )
        if self.scored_documents < FEW_DOCUMENTS:
            return (
                f"Scores come from only {counted(self.scored_documents, self.grouping[:-1])}, so intervals "
                "are wide. More documents would narrow them more than longer ones.",
            )
        return ()

    def own_counts(self, counts: Counts) -> Counts:
        """The counts of this corpus's sentences, from these or from those of the whole gold."""
        if self.kept is None or counts.sentences == self.corpus.sentences:
            return counts
        return counts_part(counts, self.kept)

    def sum_documents(self, counts: Counts, columns: Iterable[str], only: Bools | None = None) -> Sums:
        """A row for each document, scored or not. `only` is a mask of the sentences to count."""
        document = self.document if only is None else np.where(only, self.document, -1)
        return self.own_counts(counts).sum_by(document, self.documents, columns)

    def scored_rows(self, sums: Sums, columns: Iterable[str]) -> Sums:
        """The scored documents' rows of `sum_documents`."""
        first = self.documents - int(np.count_nonzero(self.scored))
        rows: dict[str, Floats] = {name: sums[name][first:] for name in columns}
        return Sums(rows)


def _count(document: Ints) -> int:
    return int(document.max(initial=-1)) + 1


def _shuffled(document: Ints, random: np.random.PCG64) -> Ints:
    return np.argsort(random.random_raw(_count(document)))[document]


def _merged(documents: int, limit: int) -> Ints:
    """The group of each document. Groups are of one size, or their sizes would add to the variance."""
    return np.arange(documents) // max(-(-documents // limit), 1)
