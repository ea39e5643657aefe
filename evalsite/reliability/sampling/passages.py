"""Finds the documents of an unmarked text from its vocabulary, after Utiyama and Isahara (2001).

A document repeats its rarer words. The text is divided so that those repeats are as likely as they can be.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from evalsite.common.arrays import Ints
from evalsite.reliability.sampling.vocabulary import Words

# Only the edges of chunks may become boundaries, which keeps the work linear in the text.
CHUNKS = 800
# A word in more sentences than this, or than this share of them, says little about the document.
MOST_SENTENCES = 100
LARGEST_SHARE = 0.1
# A passage expects words as the whole text has them, until it has about this many of its own.
PRIOR_WORDS = 2_000
# In log-likelihood.
PASSAGE_COST = 1.0
FEWEST_PASSAGES = 6
# The text has documents if words return within this many sentences so much more often than by chance.
NEAR = 4
COHESION = 1.4
STANDARD_ERRORS = 4
# Likelihoods are added as whole numbers of this size, so that no rounding decides between two divisions.
_GRAIN = 1 / 1024


@dataclass(frozen=True)
class _Mentions:
    """Each telling word once for each sentence that has it, by word and then by sentence."""

    word: Ints
    sentence: Ints
    # In how many sentences the word stands.
    spread: Ints

    def repeats(self, place: Ints, reach: int) -> Iterator[tuple[int, Ints]]:
        """For k from 1: the mentions whose word's k-th next mention is less than `reach` places on."""
        first = np.arange(len(self.word))
        for lag in range(1, MOST_SENTENCES):
            first = first[first + lag < len(self.word)]
            second = first + lag
            first = first[(self.word[first] == self.word[second]) & (place[second] - place[first] < reach)]
            if not len(first):
                return
            yield lag, first


def find_passages(words: Words, sentences: int, parts: int = 1) -> list[int]:
    """The first sentence of each passage. Empty where neighbours share no more words than strangers do.

    There are enough of them to be shared among `parts`.
    """
    fewest = FEWEST_PASSAGES * parts
    if sentences < fewest * NEAR:
        return []
    mentions = _telling_mentions(words, sentences)
    if not _is_cohesive(mentions, sentences):
        return []
    chunks = min(CHUNKS, sentences)
    chunk = np.arange(sentences) * chunks // sentences
    likelihoods = _likelihoods(mentions, chunk[mentions.sentence], chunks, chunks // fewest)
    return np.searchsorted(chunk, _best_division(likelihoods)).tolist()


def _telling_mentions(words: Words, sentences: int) -> _Mentions:
    most = min(MOST_SENTENCES, max(int(LARGEST_SHARE * sentences), 2))
    # A word may stand several times in a sentence. Sorting the commonest would take most of the time.
    is_candidate = (np.bincount(words.word) <= 2 * most)[words.word]
    keys = np.sort(words.word[is_candidate].astype(np.int64) * sentences + words.sentence[is_candidate])
    word, sentence = np.divmod(keys[np.diff(keys, prepend=-1) > 0], sentences)
    spread = np.bincount(word)[word]
    telling = (spread > 1) & (spread <= most)
    return _Mentions(word[telling], sentence[telling], spread[telling])


def _is_cohesive(mentions: _Mentions, sentences: int) -> bool:
    # Each word has the same say, however many pairs of mentions it has.
    weight = 1 / (mentions.spread - 1)
    near = sum(weight[first].sum() for _, first in mentions.repeats(mentions.sentence, NEAR + 1))
    by_chance = len(weight) * NEAR / sentences
    return bool(near > max(COHESION * by_chance, by_chance + STANDARD_ERRORS * by_chance**0.5))


def _likelihoods(mentions: _Mentions, chunk: Ints, chunks: int, longest: int) -> Ints:
    """At [c, k], the log-likelihood of a passage of k + 1 chunks that ends with chunk c.

    A word that the passage has had j times, among n, has the chance (j + prior) / (n + `PRIOR_WORDS`).
    """
    prior = PRIOR_WORDS * mentions.spread / len(chunk)
    cells = []
    gains = []
    for lag, first in mentions.repeats(chunk, longest):
        last = chunk[first + lag]
        cells.append(last * longest + last - chunk[first])
        gains.append(np.log1p(1 / (prior[first] + lag - 1)))
    gain = np.bincount(np.concatenate(cells), np.concatenate(gains), chunks * longest)
    within = _in_grains(gain).reshape(chunks, longest).cumsum(axis=1)
    for end in range(1, chunks):
        within[end, 1:] += within[end - 1, :-1]

    before = np.append(0, np.bincount(chunk, minlength=chunks).cumsum())
    starts = np.maximum(np.arange(chunks)[:, None] - np.arange(longest), 0)
    size = before[1:, None] - before[starts]
    dilution = np.append(0, np.log1p(np.arange(size.max()) / PRIOR_WORDS).cumsum())
    return within - _in_grains(dilution + PASSAGE_COST)[size]


def _in_grains(likelihood: np.ndarray) -> Ints:
    return np.rint(likelihood / _GRAIN).astype(np.int64)


def _best_division(likelihoods: Ints) -> list[int]:
    """The first chunk of each passage."""
    chunks, longest = likelihoods.shape
    best = np.zeros(chunks + 1, np.int64)
    start_of = []
    for end in range(chunks):
        options = min(end + 1, longest)
        totals = best[end + 1 - options : end + 1][::-1] + likelihoods[end, :options]
        choice = int(totals.argmax())
        best[end + 1] = totals[choice]
        start_of.append(end - choice)
    starts = [start_of[-1]]
    while starts[-1]:
        starts.append(start_of[starts[-1] - 1])
    return starts[::-1]
