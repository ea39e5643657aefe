"""Decides which sentences belong together: marked documents, or what stands in for them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from evalsite.common.arrays import Ints
from evalsite.reliability.sampling.passages import find_passages
from evalsite.reliability.sampling.sorted_rows import unsorted_order
from evalsite.reliability.sampling.vocabulary import words_of
from evalsite.scoring.corpus import Corpus
from evalsite.scoring.labels.matching import is_sorted_by_label

Grouping = Literal["documents", "passages", "sentences", "blocks", "label blocks"]
# How a gold without marks is cut. A hosted gold keeps its rule, which is "blocks" if it dates from 0.1.0.
Cutting = Literal["inferred", "blocks"]
# Shorter blocks cut through too many of the unmarked documents, and their intervals are too narrow.
BLOCKS = 10


@dataclass(frozen=True)
class Documents:
    # For each sentence, numbered from 0 without gaps.
    document: Ints
    grouping: Grouping
    # Whether neighbours may belong together, so that the documents have to keep their order.
    in_order: bool = False
    # Where the vocabulary was asked: the first sentence of each passage, once any sorting is undone.
    passage_starts: Sequence[int] = ()
    were_sorted: bool = False

    @property
    def count(self) -> int:
        return int(self.document.max(initial=-1)) + 1


def given_documents(corpus: Corpus, rows: Ints, *, independent: bool) -> Documents | None:
    """Of the sentences in `rows`, if the gold's owner has said what they are."""
    if independent:
        return Documents(np.arange(len(rows)), "sentences")
    if corpus.marks.document is not None:
        marked = _renumbered(corpus.marks.document[rows])
        # One mark at the top of a file says no more than none.
        if marked.any():
            return Documents(marked, "documents")
    return None


def infer_documents(corpus: Corpus, rows: Ints, parts: int, starts: Sequence[int] | None) -> Documents:
    """Passages where the vocabulary shows some, and otherwise single sentences in their order.

    There are enough passages to be shared among `parts`. `starts` are those that were found before.
    """
    unsorted = unsorted_order(corpus, rows)
    order = rows if unsorted is None else unsorted
    place = np.argsort(order, kind="stable")
    if starts is None:
        words = words_of(corpus)
        starts = find_passages(words.among(order, corpus.sentences), len(rows), parts) if words else []
    if not starts:
        return Documents(place, "sentences", in_order=True, were_sorted=unsorted is not None)
    passage = _renumbered(np.searchsorted(np.sort(starts), place, side="right"))
    return Documents(passage, "passages", passage_starts=starts, were_sorted=unsorted is not None)


def cut_blocks(corpus: Corpus, rows: Ints, blocks: int) -> Documents:
    if corpus.one_answer_each and corpus.answers and is_sorted_by_label(labels := corpus.answers.label[rows]):
        return Documents(_label_blocks(labels, blocks), "label blocks")
    return Documents(_renumbered(equal_parts(corpus.tokens[rows], blocks)), "blocks", in_order=True)


def equal_parts(tokens: Ints, parts: int) -> Ints:
    """The part in which each item's middle falls, when the items are cut into parts of equal tokens."""
    sizes = tokens if tokens.any() else np.ones(len(tokens))
    middles = (np.cumsum(sizes) - sizes / 2) / max(sizes.sum(), 1)
    return np.minimum((middles * parts).astype(np.intp), parts - 1)


def _renumbered(numbers: Ints) -> Ints:
    return (np.cumsum(np.bincount(numbers) > 0) - 1)[numbers]


def _label_blocks(labels: Ints, blocks: int) -> Ints:
    """Block b takes the b-th part of each label's rows."""
    order = np.argsort(labels, kind="stable")
    rows = np.bincount(labels)
    rank = np.empty(len(labels))
    rank[order] = np.arange(len(labels)) - np.repeat(np.cumsum(rows) - rows, rows)
    # Each label starts at its own offset, or the rows of rare labels would all meet in the same blocks.
    offset = (labels * 0.618034 + 0.5) % 1
    return _renumbered(((rank + offset) * blocks / rows[labels]).astype(np.intp))
