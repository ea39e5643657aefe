"""Chooses the sentences of a gold's hidden part. The choice never looks at an answer."""

from collections import defaultdict, deque
from collections.abc import Sequence

import numpy as np

from evalsite.common.arrays import Bools, Ints
from evalsite.scoring.corpus import Corpus

# A gold without documents is cut into stretches, and each stretch gives a run of sentences to either part.
STRETCHES = 20
# Labelled rows are often sorted by label, and short stretches bring every label into both parts.
ROWS_A_STRETCH = 10
# Keeps the choice apart from the order of the units, which the same seed gives.
_STREAM = 1


def choose_hidden(
    corpus: Corpus, share: float, seed: int, *, independent: bool = False, first: int = 0
) -> Bools:
    """For each sentence from `first` on. Both parts get some, unless there is only one, which stays public.

    Sizes are counted in documents or sentences, since the tokens of a translation's gold are its answers.
    """
    sentences = corpus.sentences - first
    if sentences < 2:
        return np.zeros(sentences, bool)
    random = np.random.PCG64([seed, _STREAM])
    if independent:
        return _choose_documents(np.arange(sentences), share, random)
    if corpus.marks.document is not None:
        document = np.unique(corpus.marks.document[first:], return_inverse=True)[1]
        if document.any():
            return _choose_documents(document, share, random)
    stretches = min(STRETCHES, sentences // 2)
    if corpus.one_answer_each:
        stretches = max(stretches, sentences // ROWS_A_STRETCH)
    return _choose_runs(sentences, stretches, share, random)


def carry_over(hidden: Bools, before: Sequence[str], after: Sequence[str]) -> Bools | None:
    """The hidden part of another version of a gold, from what identifies each sentence in both versions.

    A sentence keeps its side wherever it has moved. One that was edited or added is hidden only between
    hidden ones, since it may have been seen. None if the versions have too little in common to be one gold.
    """
    if _is_edited_in_place(before, after):
        return hidden.copy()
    origin = _origins(before, after)
    matched = np.flatnonzero(origin >= 0)
    if 2 * len(matched) < min(len(before), len(after)):
        return None
    side = hidden[origin[matched]]
    following = np.searchsorted(matched, np.arange(len(after)))
    carried = side[np.maximum(following - 1, 0)] & side[np.minimum(following, len(matched) - 1)]
    carried[matched] = side
    return carried


def agree_with(hidden: Bools, keys: Sequence[str], other_hidden: Bools, other_keys: Sequence[str]) -> Bools:
    """A gold's hidden part, with each sentence that another gold has too on the side that it has there."""
    if _is_edited_in_place(other_keys, keys):
        return other_hidden.copy()
    origin = _origins(other_keys, keys)
    return np.where(origin >= 0, other_hidden[origin], hidden)


def _origins(before: Sequence[str], after: Sequence[str]) -> Ints:
    """Where each sentence was before, or -1. Repeated sentences pair off in order."""
    places: dict[str, deque[int]] = defaultdict(deque)
    for place, key in enumerate(before):
        places[key].append(place)
    return np.array([places[key].popleft() if places[key] else -1 for key in after])


def _is_edited_in_place(before: Sequence[str], after: Sequence[str]) -> bool:
    """Whether no sentence has moved, however many were rewritten."""
    if len(before) != len(after):
        return False
    changed = [at for at in range(len(before)) if before[at] != after[at]]
    return {before[at] for at in changed}.isdisjoint(after[at] for at in changed)


def _hidden_count(items: int, share: float) -> int:
    return min(max(round(share * items), 1), items - 1)


def _choose_documents(document: Ints, share: float, random: np.random.PCG64) -> Bools:
    documents = int(document.max()) + 1
    place = np.argsort(random.random_raw(documents))
    return (place < _hidden_count(documents, share))[document]


def _choose_runs(sentences: int, stretches: int, share: float, random: np.random.PCG64) -> Bools:
    """Each stretch's hidden run starts at random, and wraps round to the stretch's beginning."""
    edges = np.arange(stretches + 1) * sentences // stretches
    sizes = np.diff(edges)
    hidden_before = edges * _hidden_count(sentences, share) // sentences
    starts = (random.random_raw(stretches) % sizes.astype(np.uint64)).astype(np.int64)
    stretch = np.repeat(np.arange(stretches), sizes)
    place = (np.arange(sentences) - edges[stretch] - starts[stretch]) % sizes[stretch]
    return place < np.diff(hidden_before)[stretch]
