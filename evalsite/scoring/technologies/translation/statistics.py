"""sacrebleu's statistics for each segment, and its formulas over arrays of their sums.

sacrebleu splits the text. Its own counting, a segment at a time, gives the same numbers more slowly.
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from evalsite.common.arrays import Floats, Ints
from evalsite.scoring.metrics import f_measure, ratio
from evalsite.scoring.technologies.translation.ngrams import References, Segments, segment_lengths
from evalsite.scoring.technologies.translation.words import Words, bleu_words, chrf_words, tokenised

BLEU_ORDER = 4
CHARACTER_ORDER = 6
BLEU_COLUMNS = (
    "bleu_length",
    "bleu_reference_length",
    *(f"bleu_{part}_{n}" for part in ("matched", "total") for n in range(1, BLEU_ORDER + 1)),
)


def chrf_columns(word_order: int) -> tuple[str, ...]:
    orders = range(1, CHARACTER_ORDER + word_order + 1)
    return tuple(f"chrf_{part}_{n}" for n in orders for part in ("total", "reference", "matched"))


def bleu(length: Floats, reference_length: Floats, *ngrams: Floats) -> Floats:
    matched = np.stack(ngrams[:BLEU_ORDER])
    total = np.stack(ngrams[BLEU_ORDER:])
    # Exponential smoothing: the k-th order without a match counts 1 / 2^k matches.
    smoothed = np.where(matched > 0, matched, 0.5 ** np.cumsum(matched == 0, axis=0))
    brevity = np.exp(np.minimum(0, 1 - ratio(reference_length, length)))
    return brevity * ratio(smoothed, total).prod(axis=0) ** (1 / BLEU_ORDER) * matched.any(axis=0)


def chrf(*ngrams: Floats) -> Floats:
    given = np.stack(ngrams[0::3])
    wanted = np.stack(ngrams[1::3])
    matched = np.stack(ngrams[2::3])
    orders = ((given > 0) & (wanted > 0)).sum(axis=0)
    precision = ratio(ratio(matched, given).sum(axis=0), orders)
    recall = ratio(ratio(matched, wanted).sum(axis=0), orders)
    return f_measure(precision, recall, beta=2)


class Statistics(ABC):
    """Counts for one metric. The references are prepared once, when first needed."""

    columns: tuple[str, ...]
    signature: str

    @abstractmethod
    def count(self, lines: list[str]) -> Ints:
        """A row for each of `columns`, with a number for each line."""


class BleuStatistics(Statistics):
    columns = BLEU_COLUMNS

    def __init__(self, references: Sequence[list[str]], tokenize: str, *, lowercase: bool) -> None:
        from sacrebleu.metrics import BLEU

        self._references = references
        self._scorer = BLEU(lowercase=lowercase, tokenize=tokenize)
        self._scorer.num_refs = len(references)
        self.signature = str(self._scorer.get_signature())

    def spaced(self, lines: list[str]) -> list[str]:
        """The lines with a space between tokens, in their own letter case."""
        return tokenised(lines, self._scorer.tokenizer)

    def words(self, lines: list[str]) -> Words:
        lines = [line.lower() for line in lines] if self._scorer.lowercase else lines
        return bleu_words(lines, self._scorer.tokenizer)

    @cached_property
    def _prepared(self) -> References:
        return References([self.words(lines) for lines in self._references], BLEU_ORDER)

    def count(self, lines: list[str]) -> Ints:
        references = self._prepared
        words = self.words(lines)
        length = segment_lengths(words)
        # The closest reference length, and of two as close the shorter.
        lengths = np.sort(references.lengths, axis=0)
        closest = lengths[np.abs(lengths - length).argmin(axis=0), np.arange(len(lines))]
        return np.vstack(
            [length, closest, references.matches(words, pooled=True)[:, 0], references.totals(length)]
        )


class ChrfStatistics(Statistics):
    def __init__(self, references: Sequence[list[str]], word_order: int, *, lowercase: bool) -> None:
        from sacrebleu.metrics import CHRF

        self._references = references
        self._scorer = CHRF(CHARACTER_ORDER, word_order, lowercase=lowercase)
        self._scorer.num_refs = len(references)
        self._orders = [CHARACTER_ORDER, word_order] if word_order else [CHARACTER_ORDER]
        self.columns = chrf_columns(word_order)
        self.signature = str(self._scorer.get_signature())

    def _split(self, lines: list[str]) -> list[Segments]:
        """Each line's characters and, for chrF++, its words."""
        lines = [line.lower() for line in lines] if self._scorer.lowercase else lines
        parts: list[Segments] = [["".join(line.split()) for line in lines]]
        if self._scorer.word_order:
            parts.append(chrf_words(lines))
        return parts

    @cached_property
    def _prepared(self) -> list[References]:
        parts = zip(*map(self._split, self._references), strict=True)
        return [References(part, orders) for part, orders in zip(parts, self._orders, strict=True)]

    def count(self, lines: list[str]) -> Ints:
        rows = []
        for references, segments in zip(self._prepared, self._split(lines), strict=True):
            given = references.totals(segment_lengths(segments))
            wanted = references.totals(references.lengths)
            for own, theirs, matched in zip(given, wanted, references.matches(segments), strict=True):
                rows += [own * (theirs > 0), theirs, matched]
        # Each segment takes its best reference, judged in per cent so that ties round as in sacrebleu.
        best = (100 * chrf(*rows)).argmax(axis=0)
        return np.stack(rows)[:, best, np.arange(len(lines))]
