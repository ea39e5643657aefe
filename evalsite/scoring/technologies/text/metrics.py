"""Compares each string with its accepted answers. The answer that suits it best counts, metric by metric."""

import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
import pyarrow.compute as pc
from rapidfuzz.distance import LCSseq, Levenshtein

from evalsite.common.arrays import Floats, Ints, Strings, arrow, distinct, distinct_words
from evalsite.common.scales import Proportion, Rate, Scale
from evalsite.scoring.metrics import Metric, ratio, share
from evalsite.scoring.technologies.text.words import spaced_rouge_words, spaced_words

ROWS = "rows"
NORMALISING = ("lowercase", "strip_punctuation", "squad")
_Symbols = str | Sequence[int]
_LARGEST_KEY = 2**61
_FRACTIONS = Proportion(counted=False)


def _metric(key: str, title: str, part: str, whole: str, scale: Scale, *options: str) -> Metric:
    return share(key, title, part, whole, whole, scale=scale, options=(*NORMALISING, *options))


METRICS = (
    _metric("exact_match", "Exact match", "exact", ROWS, Proportion()),
    _metric("token_f1", "Token F1", "token_f1", ROWS, _FRACTIONS),
    _metric("edit_distance", "Edit distance", "character_edits", ROWS, Rate(percent=False, unit="edits")),
    _metric("wer", "WER", "word_edits", "words", Rate()),
    _metric("cer", "CER", "character_edits", "characters", Rate()),
    _metric("rouge1", "ROUGE-1", "rouge1", ROWS, _FRACTIONS, "rouge_characters"),
    _metric("rouge2", "ROUGE-2", "rouge2", ROWS, _FRACTIONS, "rouge_characters"),
    _metric("rouge_l", "ROUGE-L", "rouge_l", ROWS, _FRACTIONS, "rouge_characters"),
)


class _WordPairs:
    """Pairs of spaced texts as numbered words: first the words of all answers, then those of all outputs."""

    def __init__(self, texts: Strings) -> None:
        self.pairs = len(texts) // 2
        self.word, _, starts = distinct_words(pc.split_pattern(texts, " "))
        self.lengths = np.diff(starts)
        self.text = np.repeat(np.arange(len(texts)), self.lengths)

    def compare(self, measure: Callable[[_Symbols, _Symbols], int]) -> Ints:
        words = self._symbols()
        starts = [0, *np.cumsum(self.lengths).tolist()]
        answers = (words[start:end] for start, end in pairwise(starts[: self.pairs + 1]))
        outputs = (words[start:end] for start, end in pairwise(starts[self.pairs :]))
        return np.fromiter(map(measure, answers, outputs), np.int64, self.pairs)

    def _symbols(self) -> _Symbols:
        """A character for each word where Unicode has enough, since text is compared much more quickly."""
        if not len(self.word) or self.word.max() >= sys.maxunicode:
            return list(self.word.tolist())
        # NumPy would drop the character 0 from the end of a text.
        return str((self.word + 1).view(f"U{len(self.word)}").item())

    def f1(self, shared: Ints, n: int = 1, empty: float = 0.0) -> Floats:
        ngrams = np.maximum(self.lengths - n + 1, 0)
        return ratio(2 * shared.astype(np.float64), ngrams[: self.pairs] + ngrams[self.pairs :], empty)

    def shared_words(self) -> Ints:
        return self._shared(self.word, self.text)

    def shared_bigrams(self) -> Ints:
        within_text = self.text[:-1] == self.text[1:]
        bigrams = self.word[:-1].astype(np.int64) * (self.word.max(initial=0) + 1) + self.word[1:]
        return self._shared(bigrams[within_text], self.text[1:][within_text])

    def _shared(self, item: Ints, text: Ints) -> Ints:
        """How many items the two texts of each pair share, each as often as both have it."""
        size = int(item.max(initial=0)) + 1
        if size * self.pairs >= _LARGEST_KEY:
            item = distinct(arrow(item))[0]
            size = len(item)
        first_output = np.searchsorted(text, self.pairs)
        # The last bit tells an output's item from an answer's, so one sort brings the two side by side.
        keys = (text * size + item) * 2
        keys[first_output:] -= 2 * size * self.pairs - 1
        keys.sort()
        # Where only the last bit changes, an answer's run of an item ends and the output's starts.
        changes = keys[:-1] ^ keys[1:]
        middles = np.flatnonzero(changes == 1)
        shared = np.ones(len(middles), np.int64)
        # Most runs are of one, so only the others are measured.
        are_long = (changes.take(middles - 1) == 0) & (changes.take(middles + 1, mode="clip") == 0)
        long_middles = middles[are_long]
        in_answer = long_middles + 1 - np.searchsorted(keys, keys[long_middles])
        in_output = np.searchsorted(keys, keys[long_middles + 1], "right") - (long_middles + 1)
        shared[are_long] = np.minimum(in_answer, in_output)
        pair = keys.take(middles) // (2 * size)
        return np.bincount(pair, shared, self.pairs).astype(np.int64)


@dataclass(frozen=True)
class Comparison:
    """Every accepted answer beside the output for its row. Rows are in order, and each has an answer."""

    row: Ints
    answers: list[str]
    outputs: list[str]
    rouge_characters: str

    def counters(self) -> dict[str, Callable[[], Ints | Floats]]:
        """How to count each column."""
        return {
            ROWS: lambda: np.ones(len(self._first_answers), np.int64),
            "exact": lambda: self._highest(self._are_equal()),
            "token_f1": lambda: self._highest(self._words.f1(self._words.shared_words(), empty=1.0)),
            "word_edits": lambda: self._of_nearest(self._word_edits, self._word_edits),
            "words": lambda: self._of_nearest(self._word_edits, self._words.lengths),
            "character_edits": lambda: self._of_nearest(self._character_edits, self._character_edits),
            "characters": lambda: self._of_nearest(self._character_edits, self._lengths()),
            "rouge1": lambda: self._highest(self._rouge.f1(self._rouge.shared_words())),
            "rouge2": lambda: self._highest(self._rouge.f1(self._rouge.shared_bigrams(), n=2)),
            "rouge_l": lambda: self._highest(self._rouge.f1(self._rouge.compare(LCSseq.similarity))),
        }

    @cached_property
    def _first_answers(self) -> Ints:
        return np.flatnonzero(np.diff(self.row, prepend=-1))

    @cached_property
    def _words(self) -> _WordPairs:
        return _WordPairs(spaced_words([*self.answers, *self.outputs]))

    @cached_property
    def _rouge(self) -> _WordPairs:
        return _WordPairs(spaced_rouge_words([*self.answers, *self.outputs], self.rouge_characters))

    @cached_property
    def _word_edits(self) -> Ints:
        return self._words.compare(Levenshtein.distance)

    @cached_property
    def _character_edits(self) -> Ints:
        return np.array(list(map(Levenshtein.distance, self.answers, self.outputs)), np.int64)

    def _are_equal(self) -> Ints:
        return np.array(list(map(str.__eq__, self.answers, self.outputs)), np.int64)

    def _lengths(self) -> Ints:
        return np.array(list(map(len, self.answers)), np.int64)

    def _highest(self, scores: Ints | Floats) -> Ints | Floats:
        return np.maximum.reduceat(scores, self._first_answers)

    def _of_nearest(self, edits: Ints, values: Ints) -> Ints:
        """The value of each row's answer with the fewest edits, the first of them in a tie."""
        return values[np.lexsort((edits, self.row))[self._first_answers]]
