"""Undoes the sorting of a gold's rows by their answer, which says nothing of how they were sampled."""

from collections.abc import Iterator

import numpy as np

from evalsite.common.arrays import Floats, Ints
from evalsite.scoring.corpus import Corpus
from evalsite.scoring.labels.matching import is_sorted_by_label

# A file may join a few sorted ones. With more stretches than this, its rows come in clusters of one label.
STRETCHES_A_LABEL = 2
FEW_STRETCHES = 9
# A shorter stretch is a corrected label or two within a longer one.
SHORTEST_STRETCH = 3
# Sorted numbers change in one direction at least this often.
ONE_WAY = 0.9
FEWEST_CHANGES = 10
# Rows with several labels may be sorted by any label that at least this share of them has.
COMMON_LABEL = 0.1
# Keeps the mixing apart from the order of the units.
_STREAM = 2


def unsorted_order(corpus: Corpus, rows: Ints) -> Ints | None:
    """The rows with their answers mixed at random, and those of one answer in the order that they had.

    None unless they are sorted. Sharing each answer out evenly would hide that its share varies by chance.
    """
    for answers in _sort_keys(corpus):
        code = np.unique(answers[rows], return_inverse=True)[1]
        if _is_in_stretches(code) or (answers.dtype.kind == "f" and _is_one_way(code)):
            chance = np.random.PCG64([len(rows), _STREAM]).random_raw(len(rows))
            mixed = code[np.argsort(chance, kind="stable")]
            order = np.empty(len(rows), np.intp)
            order[np.argsort(mixed, kind="stable")] = np.argsort(code, kind="stable")
            return rows[order]
    return None


def _sort_keys(corpus: Corpus) -> Iterator[Ints | Floats]:
    """What the rows may be sorted by: a value for each row."""
    answers = corpus.answers
    if answers and corpus.one_answer_each:
        yield answers.label
    elif answers and not corpus.read_words:
        label_sets = np.zeros(corpus.sentences, np.uint64)
        hashes = np.random.PCG64(_STREAM).random_raw(len(answers.labels))
        np.add.at(label_sets, answers.sentence, hashes[answers.label])
        yield label_sets.view(np.int64)
        for label in np.flatnonzero(np.bincount(answers.label) >= COMMON_LABEL * corpus.sentences):
            yield np.bincount(answers.sentence[answers.label == label], minlength=corpus.sentences)
    if corpus.answer_numbers is not None:
        yield from corpus.answer_numbers.astype(np.float64).reshape(corpus.sentences, -1).T


def _is_in_stretches(code: Ints) -> bool:
    if not is_sorted_by_label(code):
        return False
    starts = np.flatnonzero(np.diff(code, prepend=-1))
    long_ones = code[starts][np.diff(starts, append=len(code)) >= SHORTEST_STRETCH]
    stretches = np.count_nonzero(np.diff(long_ones, prepend=-1))
    return bool(stretches <= max(STRETCHES_A_LABEL * (code.max() + 1), FEW_STRETCHES))


def _is_one_way(code: Ints) -> bool:
    steps = np.diff(code)
    changes = np.count_nonzero(steps)
    rises = np.count_nonzero(steps > 0)
    return bool(changes >= FEWEST_CHANGES and max(rises, changes - rises) >= ONE_WAY * changes)
