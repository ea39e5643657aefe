"""How a corpus is cut: its documents, which of them are scored, and the units that they form."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from evalsite.common.arrays import Bools, Ints
from evalsite.common.errors import InputError, counted, quote
from evalsite.reliability.fitting.variables import Variables
from evalsite.reliability.intervals.dependence import MEASURED, Overlap
from evalsite.reliability.sampling.documents import (
    BLOCKS,
    Cutting,
    Documents,
    Grouping,
    cut_blocks,
    equal_parts,
    given_documents,
    infer_documents,
)
from evalsite.reliability.sampling.parts import counts_part
from evalsite.reliability.sampling.units import Fold, Units, cut_folds, cut_modelling_units
from evalsite.scoring.corpus import Corpus
from evalsite.scoring.counts import Counts, Sums

Validation = Literal["rotate", "holdout"]
PassageStarts = Sequence[Sequence[int]]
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
    """A "document" here is a marked one, a passage, a sentence, a block, or a group of any of them.

    Documents are numbered in shuffled order, those that are not scored first. Those whose neighbours may
    belong with them keep their order.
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
    overlap: Overlap
    # What the vocabulary showed: the starts of passages in the modelling gold, if any, and in the gold.
    passage_starts: PassageStarts = ()
    # Whether the scored rows came sorted by their answers.
    were_sorted: bool = False
    # Of a modelling gold, which come first.
    modelling_sentences: int = 0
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
        cutting: Cutting = "inferred",
        passage_starts: PassageStarts = (),
    ) -> "Design":
        """With `modelling_sentences`, the corpus opens with that many sentences which are not scored.

        `passage_starts` are those of an earlier design of this corpus, which spares finding them again.
        """
        if validation not in ("rotate", "holdout"):
            raise InputError(f"There is no validation {quote(validation)}.", "Choose rotate or holdout.")
        # NumPy promises that a bit generator's stream never changes, so a stored seed keeps its units.
        random = np.random.PCG64(seed)
        if (modelling_sentences or 0) >= corpus.sentences:
            raise InputError("There are no sentences to score.", "Give a gold file that has some.")

        def find(side: int, rows: Ints, parts: int = 1) -> Documents:
            if given := given_documents(corpus, rows, independent=independent):
                return given
            if cutting == "blocks":
                return cut_blocks(corpus, rows, BLOCKS * parts)
            starts = passage_starts[side] if side < len(passage_starts) else None
            return infer_documents(corpus, rows, parts, starts)

        rows = np.arange(corpus.sentences)
        if modelling_sentences:
            validation = "holdout"
            sides = [find(0, rows[:modelling_sentences]), find(1, rows[modelling_sentences:])]
            unscored = sides[0].count
            first = sides[0].document if _is_measured(sides[0]) else _shuffled(sides[0].document, random)
            second = sides[1].document if sides[1].in_order else _shuffled(sides[1].document, random)
            unmerged = np.concatenate([first, second + unscored])
        else:
            parts = HOLDOUT_PARTS if validation == "holdout" else 1
            sides = [find(0, rows, parts)]
            unscored = sides[0].count * (parts - 1) // parts
            unmerged = _numbered(sides[0], unscored, random)
        found = sides[-1]
        limit = min(max(MAX_CELLS // max(len(corpus.labels), 1), MIN_MERGED_DOCUMENTS), MAX_DOCUMENTS)
        modelling = _merged(unscored, limit)
        scored = _merged(_count(unmerged) - unscored, limit)
        document = np.concatenate([modelling, scored + _count(modelling)])[unmerged]
        tokens = np.bincount(document, corpus.tokens).astype(np.int64)
        is_scored = np.arange(len(tokens)) >= _count(modelling)
        overlap: Overlap = MEASURED if _is_measured(found) else 0.0
        has_neighbours = validation == "rotate" or modelling_sentences
        if found.grouping == "blocks" and has_neighbours and not corpus.one_answer_each:
            overlap = (SHORT_BLOCK / max(float(tokens[is_scored].mean()), SHORT_BLOCK)) ** 2
        return cls(
            corpus=corpus,
            validation=validation,
            grouping=found.grouping,
            document=document,
            unmerged_document=unmerged,
            tokens=tokens,
            scored=is_scored,
            overlap=overlap,
            passage_starts=[side.passage_starts for side in sides],
            were_sorted=found.were_sorted,
            modelling_sentences=modelling_sentences or 0,
        )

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
    def whole_over_scored(self) -> float:
        """How many times larger the whole gold is than what is scored. A modelling gold is no part of it."""
        first = self.modelling_sentences
        ratio = int(self.corpus.tokens[first:].sum()) / max(self.scored_tokens, 1)
        if self.kept is not None:
            # In sentences, since the other part's tokens may be its answers.
            ratio *= (len(self.kept) - first) / (self.corpus.sentences - first)
        return max(ratio, 1.0)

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

    def separate_documents(self, blocks: int = BLOCKS) -> Ints:
        """For each sentence, a document that may be shuffled. Sentences in order form this many blocks."""
        if self.overlap != MEASURED:
            return self.unmerged_document
        order = np.argsort(self.unmerged_document)
        scored = self.scored_sentences[order]
        block = np.zeros(len(order), np.intp)
        block[order[scored]] = equal_parts(self.corpus.tokens[order[scored]], blocks)
        return block

    @property
    def notes(self) -> tuple[str, ...]:
        """What the gold's owner should know of how it was cut. Some of it is found from the answers."""
        notes = []
        if self.were_sorted:
            notes.append(
                "The gold's rows are sorted by their answers, so intervals take them in mixed order."
            )
        if self.has_blocks:
            notes.append(self._note_on_blocks())
        elif self.grouping == "passages":
            notes.append(self._note_on_passages())
        elif self.overlap == MEASURED:
            notes.append(
                f"The gold marks no separate documents, so each interval allows for how far neighbouring "
                f"{self._rows} succeed and fail together. If related {self._rows} stand apart, mark them."
            )
        if self.scored_documents < FEW_DOCUMENTS and not self.has_blocks:
            notes.append(
                f"Scores come from only {counted(self.scored_documents, self.document_noun)}, so intervals "
                "are wide. More documents would narrow them more than longer ones."
            )
        return tuple(notes)

    @property
    def document_noun(self) -> str:
        """What stands for a document here, as readers know it."""
        if self.has_blocks:
            return "block"
        return (self._rows if self.grouping == "sentences" else self.grouping)[:-1]

    @property
    def _rows(self) -> str:
        return "rows" if self.corpus.tokens.max() <= 1 else "sentences"

    def _note_on_blocks(self) -> str:
        blocks = counted(self.scored_documents, "block")
        cut = f"so intervals rest on {blocks} of consecutive {self._rows}"
        if self.grouping == "label blocks":
            cut = f"and its rows are sorted by label, so intervals rest on {blocks} that share out each label"
        return f"The gold marks no separate documents, {cut}."

    def _note_on_passages(self) -> str:
        lengths = np.bincount(self.unmerged_document[self.scored_sentences])
        lengths = lengths[lengths > 0]
        return (
            f"The gold marks no separate documents, so intervals rest on {counted(len(lengths), 'passage')} "
            f"found from the vocabulary, of {lengths.min():,} to {lengths.max():,} {self._rows} "
            f"(median {np.median(lengths):,.0f}). If you know the real documents, mark them."
        )

    def own_counts(self, counts: Counts) -> Counts:
        """The counts of this corpus's sentences, from these or from those of the whole gold."""
        if self.kept is None or counts.sentences == self.corpus.sentences:
            return counts
        return counts_part(counts, self.kept)

    def sum_documents(self, counts: Counts, columns: Iterable[str], only: Bools | None = None) -> Sums:
        """The sums of each document, scored or not. `only` is a mask of the sentences to count."""
        document = self.document if only is None else np.where(only, self.document, -1)
        return self.own_counts(counts).sum_by(document, self.documents, columns)

    def scored_sums(self, sums: Sums, columns: Iterable[str]) -> Sums:
        """The scored documents' part of `sum_documents`."""
        first = self.documents - int(np.count_nonzero(self.scored))
        return Sums({name: sums[name][first:] for name in columns})

    def scored_domains(self) -> Iterator[tuple[str, Bools]]:
        """Each domain that has scored sentences, by name, with the mask of those."""
        marks = self.corpus.marks
        for index, domain in sorted(enumerate(marks.domains), key=lambda pair: pair[1]):
            within = (marks.domain == index) & self.scored_sentences
            if within.any():
                yield domain, within


def _count(document: Ints) -> int:
    return int(document.max(initial=-1)) + 1


def _is_measured(found: Documents) -> bool:
    return found.in_order and found.grouping == "sentences"


def _numbered(found: Documents, unscored: int, random: np.random.PCG64) -> Ints:
    """Each sentence's document, where that many documents are chosen at random to come first."""
    if found.in_order and not unscored:
        return found.document
    if not _is_measured(found):
        return _shuffled(found.document, random)
    is_scored = _shuffled(np.arange(found.count), random) >= unscored
    return np.argsort(np.argsort(is_scored, kind="stable"))[found.document]


def _shuffled(document: Ints, random: np.random.PCG64) -> Ints:
    return np.argsort(random.random_raw(_count(document)))[document]


def _merged(documents: int, limit: int) -> Ints:
    """The group of each document. Groups are of one size, or their sizes would add to the variance."""
    return np.arange(documents) // max(-(-documents // limit), 1)
