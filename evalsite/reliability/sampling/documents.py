"""Decides which sentences belong together: marked documents, or blocks that stand in for them."""

from typing import Literal

import numpy as np

from evalsite.scoring.arrays import Ints
from evalsite.scoring.corpus import Corpus
from evalsite.scoring.labels import is_sorted_by_label

Grouping = Literal["documents", "blocks", "label blocks", "sentences"]
# Shorter blocks cut through too many of the unmarked documents, and their intervals are too narrow.
BLOCKS = 10


def find_documents(
    corpus: Corpus, part: slice = slice(None), *, independent: bool = False, blocks: int = BLOCKS
) -> tuple[Ints, Grouping]:
    """The document of each sentence in `part`, numbered from 0 without gaps, and what a document is."""
    tokens = corpus.tokens[part]
    if independent:
        return np.arange(len(tokens)), "sentences"
    if corpus.marks.document is not None:
        marked = _renumbered(corpus.marks.document[part])
        # One mark at the top of a file says no more than none.
        if marked.any():
            return marked, "documents"
    if corpus.one_answer_each and corpus.answers and is_sorted_by_label(labels := corpus.answers.label[part]):
        return _label_blocks(labels, blocks), "label blocks"
    return _renumbered(equal_parts(tokens, blocks)), "blocks"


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
