"""Counts the n-grams that each segment shares with its references, for many segments at once."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, pairwise

import numpy as np

from evalsite.common.arrays import Ints

# Each segment is a string of characters or a list of words.
Segments = Sequence[Sequence[str]]
_SYMBOLS = 2**31
_BATCH_SYMBOLS = 1_000_000


@dataclass(frozen=True)
class _Order:
    """The distinct n-grams of one order, segment by segment."""

    # Sorted. A key joins the position of the first n - 1 symbols in the order before with the last symbol.
    keys: Ints
    segment: Ints
    # A row for each reference.
    counts: Ints


class References:
    def __init__(self, references: Sequence[Segments], orders: int) -> None:
        segments = list(chain.from_iterable(references))
        words = () if isinstance(segments[0], str) else dict.fromkeys(chain.from_iterable(segments))
        self._words = {word: number for number, word in enumerate(words)}
        self.lengths = _lengths(segments).reshape(len(references), -1)
        self._orders: list[_Order] = []
        owner, symbols, ends = self._flattened(segments)
        reference, segment = np.divmod(owner, self.lengths.shape[1])
        starts = np.arange(len(symbols))
        prefix = segment
        for extra in range(orders):
            fits = starts + extra < ends[starts]
            starts = starts[fits]
            keys, first, prefix = np.unique(
                prefix[fits] * _SYMBOLS + symbols[starts + extra], return_index=True, return_inverse=True
            )
            counts = np.bincount(
                reference[starts] * len(keys) + prefix, minlength=len(references) * len(keys)
            )
            self._orders.append(
                _Order(keys, segment[starts[first]], counts.reshape(len(references), len(keys)))
            )

    def totals(self, lengths: Ints) -> Ints:
        """How many n-grams segments of these lengths have, with a new first axis for the order."""
        return np.stack([np.maximum(lengths - extra, 0) for extra in range(len(self._orders))])

    def matches(self, segments: Segments, *, pooled: bool = False) -> Ints:
        """Shared n-grams by order, reference and segment. Pooled, the references count as one."""
        table = np.zeros((len(self._orders), 1 if pooled else len(self.lengths), len(segments)), np.int64)
        batch = np.cumsum(_lengths(segments)) // _BATCH_SYMBOLS
        for first, stop in pairwise([0, *np.flatnonzero(np.diff(batch)) + 1, len(segments)]):
            owner, symbols, ends = self._flattened(segments[first:stop])
            starts = np.arange(len(symbols))
            prefix = owner + first
            for extra, order in enumerate(self._orders):
                if not len(order.keys):
                    break
                fits = starts + extra < ends[starts]
                starts = starts[fits]
                keys = prefix[fits] * _SYMBOLS + symbols[starts + extra]
                prefix = np.minimum(np.searchsorted(order.keys, keys), len(order.keys) - 1)
                # Only an n-gram that the references have can grow into a longer one that they have.
                known = order.keys[prefix] == keys
                starts = starts[known]
                prefix = prefix[known]
                ngrams, times = np.unique(prefix, return_counts=True)
                allowed = order.counts[:, ngrams]
                for row, limit in enumerate([allowed.max(axis=0)] if pooled else allowed):
                    np.add.at(table[extra, row], order.segment[ngrams], np.minimum(times, limit))
        return table

    def _flattened(self, segments: Segments) -> tuple[Ints, Ints, Ints]:
        """For each symbol in turn: its segment, its number, and the position where its segment ends."""
        lengths = _lengths(segments)
        if isinstance(segments[0], str):
            symbols = np.frombuffer("".join(map(str, segments)).encode("utf-32-le"), "<i4")
        else:
            unknown = len(self._words)
            symbols = np.array(
                [self._words.get(word, unknown) for word in chain.from_iterable(segments)], np.int32
            )
        return np.repeat(np.arange(len(segments)), lengths), symbols, np.repeat(np.cumsum(lengths), lengths)


def _lengths(segments: Segments) -> Ints:
    return np.fromiter(map(len, segments), np.int64, len(segments))
