"""Counts the n-grams that each segment shares with its references, for many segments at once.

Each position in the text gets a key: its segment, and then the symbols that start there. Once the keys are
sorted, equal n-grams of one segment lie together, for every order that the key holds.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pyarrow as pa

from evalsite.common.arrays import Ints, positions_in
from evalsite.scoring.technologies.translation.words import Words

# The characters of each segment, or their words.
Segments = list[str] | Words
# Few enough for a batch to stay in the processor's cache.
_BATCH_SYMBOLS = 12_000
_KEY_BITS = 63
# Each segment is followed by one of these, so an n-gram that runs past its end matches nothing.
_END_OF_OUTPUT = 0
_END_OF_REFERENCE = 1
_FIRST_SYMBOL = 2


@dataclass(frozen=True)
class _Text:
    # The symbols of all segments in turn, with their ends.
    symbols: Ints
    # Where each segment starts, and last where the text ends.
    starts: Ints

    def between(self, first: int, stop: int) -> "_Text":
        starts = self.starts[first : stop + 1]
        return _Text(self.symbols[starts[0] : starts[-1]], starts - starts[0])


class References:
    def __init__(self, references: Sequence[Segments], orders: int) -> None:
        vocabularies = [reference.vocabulary for reference in references if isinstance(reference, Words)]
        self._vocabulary = pa.concat_arrays(vocabularies) if vocabularies else None
        self._orders = orders
        self._texts = [self._text(reference, _END_OF_REFERENCE) for reference in references]
        self.lengths = np.stack([segment_lengths(reference) for reference in references])

    def totals(self, lengths: Ints) -> Ints:
        """How many n-grams segments of these lengths have, with a new first axis for the order."""
        return np.stack([np.maximum(lengths - extra, 0) for extra in range(self._orders)])

    def matches(self, segments: Segments, *, pooled: bool = False) -> Ints:
        """Shared n-grams by order, reference and segment. Pooled, the references count as one."""
        texts = [self._text(segments, _END_OF_OUTPUT), *self._texts]
        batch = np.sum([text.starts[1:] for text in texts], axis=0) // _BATCH_SYMBOLS
        tables = []
        for first, stop in pairwise([0, *np.flatnonzero(np.diff(batch)) + 1, len(batch)]):
            tables.append(_matches([text.between(first, stop) for text in texts], self._orders, pooled))
        return np.concatenate(tables, axis=2)

    def _text(self, segments: Segments, end: int) -> _Text:
        if isinstance(segments, Words):
            # Words that no reference has all get 0.
            symbols = (positions_in(segments.vocabulary, self._vocabulary) + 1).take(segments.codes)
        else:
            symbols = np.frombuffer("".join(segments).encode("utf-32-le"), "<i4")
        lengths = segment_lengths(segments)
        with_ends = np.insert(symbols + _FIRST_SYMBOL, np.cumsum(lengths), end)
        return _Text(with_ends, np.append(0, np.cumsum(lengths + 1)))


def _matches(texts: Sequence[_Text], orders: int, pooled: bool) -> Ints:
    """The first text is the output."""
    symbols = _renumbered(np.concatenate([text.symbols for text in texts], dtype=np.intp))
    segments = np.arange(len(texts[0].starts) - 1)
    segment = np.concatenate([np.repeat(segments, np.diff(text.starts)) for text in texts])
    text_of = np.repeat(np.arange(len(texts)), [len(text.symbols) for text in texts])
    sorted_starts = np.sum([text.starts[:-1] for text in texts], axis=0)
    table = []
    for positions, edges_by_order in _sorted_ngrams(symbols, segment, orders):
        sorted_text = text_of[positions]
        running = [np.append(0, np.cumsum(sorted_text == number)) for number in range(len(texts))]
        for edges in edges_by_order:
            given, *allowed = (np.diff(counts.take(edges)) for counts in running)
            if pooled:
                allowed = [np.max(allowed, axis=0)]
            first_ngrams = np.searchsorted(edges, sorted_starts)
            table.append([np.add.reduceat(np.minimum(given, limit), first_ngrams) for limit in allowed])
    return np.array(table)


def _sorted_ngrams(symbols: Ints, segment: Ints, orders: int) -> Iterator[tuple[Ints, Sequence[Ints]]]:
    """The positions in sorted order, and for each order of n-gram the edges between runs of equal ones.

    A key has no room for all the orders of a large alphabet. The runs are then numbered and sorted further.
    """
    symbol_bits = int(symbols.max()).bit_length()
    padded = np.append(symbols, np.full(orders, _END_OF_REFERENCE))
    group = segment
    done = 0
    while done < orders:
        room = (_KEY_BITS - int(group.max()).bit_length()) // symbol_bits
        taken = min(room, orders - done)
        keys = group.astype(np.int64)
        for offset in range(done, done + taken):
            keys <<= symbol_bits
            keys |= padded[offset : offset + len(keys)]
        positions = np.argsort(keys)
        keys = keys[positions]
        changed_bits = np.concatenate([[2**_KEY_BITS - 1], keys[1:] ^ keys[:-1], [2**_KEY_BITS - 1]])
        edges = [np.flatnonzero(changed_bits >= 1 << symbol_bits * later) for later in reversed(range(taken))]
        yield positions, edges
        done += taken
        if done < orders:
            group = np.empty_like(positions)
            group[positions] = np.cumsum(changed_bits[:-1] > 0)


def _renumbered(symbols: Ints) -> Ints:
    """The symbols in the same order without gaps between their numbers, so that more fit in a key."""
    is_used = np.zeros(symbols.max() + 1, bool)
    is_used[symbols] = True
    alphabet = np.flatnonzero(is_used)
    number_of = np.empty(len(is_used), np.int64)
    number_of[alphabet] = np.arange(len(alphabet))
    return number_of[symbols]


def segment_lengths(segments: Segments) -> Ints:
    if isinstance(segments, Words):
        return np.diff(segments.starts)
    return np.fromiter(map(len, segments), np.int64, len(segments))
