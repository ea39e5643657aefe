"""Pairs ids off and finds repeated ones by sorting, which is several times as quick as a large hash table.

Two ids may share a fingerprint, so a match of fingerprints is checked against the text.
"""

import numpy as np
import pyarrow.compute as pc
from numpy.typing import NDArray

from evalsite.common.arrays import (
    Bools,
    Ints,
    Strings,
    distinct,
    ints,
    rough_order,
    take,
    text_bytes,
    text_offsets,
)

Fingerprints = NDArray[np.uint64]
_WORD_BYTES = 8
# Longer ids are told apart by their last so many bytes, and where these agree by their text.
_MOST_BYTES = 128
# Odd, so that multiplying by it loses nothing. It carries every bit of a word into the highest bits.
_MIXER = np.uint64(0x9E3779B97F4A7C15)
# Few enough to stay in the processor's cache.
_IDS_AT_ONCE = 16_384


class IdOrder:
    """An order of ids that depends only on which ids there are, and not on where each stands."""

    def __init__(self, ids: Strings) -> None:
        self.ids = ids
        self.longest = _longest(ids)
        self.fingerprints = _fingerprints(ids, self.longest)
        self.rows, is_tied = _sorted_rows(self.fingerprints.copy())
        tied_rows = self.rows[is_tied]
        tied_ids = take(ids, tied_rows)
        self.has_repeats = len(pc.unique(tied_ids)) < len(tied_ids)
        if len(tied_rows):
            self.rows[is_tied] = tied_rows[ints(pc.sort_indices(tied_ids))]

    def rows_in(self, others: Strings) -> Ints | None:
        """The row of each id among the others, if those are the same ids in any order."""
        if len(others) != len(self.ids):
            return None
        other = IdOrder(others)
        rows = np.empty_like(self.rows)
        rows[self.rows] = other.rows
        if max(self.longest, other.longest) <= _WORD_BYTES:
            # Ids of one word have a fingerprint each, since the readers let no zero byte through.
            are_same = np.array_equal(other.fingerprints.take(rows), self.fingerprints)
        else:
            are_same = take(others, rows).equals(self.ids)
        return rows if are_same else None


def repeated_rows(ids: Strings, group: Ints | None = None) -> tuple[Ints, Ints]:
    """In order, each row whose id has come before in its group; and for each, the first row with that id."""
    fingerprints = _fingerprints(ids, _longest(ids))
    if group is not None:
        _mix_in(fingerprints, group.astype(np.uint64))
    rows, is_tied = _sorted_rows(fingerprints)
    suspects = np.sort(rows[is_tied])
    if not len(suspects):
        return suspects, suspects
    code, _ = distinct(take(ids, suspects))
    if group is not None:
        code = group[suspects].astype(np.int64) * len(suspects) + code
    _, first, inverse = np.unique(code, return_index=True, return_inverse=True)
    first_rows = suspects[first[inverse]]
    is_repeat = first_rows != suspects
    return suspects[is_repeat], first_rows[is_repeat]


def _longest(ids: Strings) -> int:
    return int(np.diff(text_offsets(ids)).max(initial=0))


def _fingerprints(ids: Strings, longest: int) -> Fingerprints:
    """A number for each id. Equal ids of one array get the same, and others hardly ever."""
    byte_count = min(longest, _MOST_BYTES)
    fingerprints = np.empty(len(ids), np.uint64)
    for start in range(0, len(ids), _IDS_AT_ONCE):
        block = slice(start, start + _IDS_AT_ONCE)
        fingerprints[block] = _of_last_bytes(ids[block], byte_count)
    return fingerprints


def _of_last_bytes(ids: Strings, byte_count: int) -> Fingerprints:
    """So many of each id's last bytes, mixed in a word at a time."""
    fingerprints = np.zeros(len(ids), np.uint64)
    offsets = text_offsets(ids).astype(np.intp)
    ends = offsets[1:] - offsets[0]
    lengths = np.diff(offsets)
    padded = np.concatenate([np.zeros(_WORD_BYTES, np.uint8), text_bytes(ids)])
    word_ending_at = np.ndarray(len(padded) - _WORD_BYTES + 1, "<u8", padded.data, strides=(1,))
    for done in range(0, byte_count, _WORD_BYTES):
        words = word_ending_at[np.maximum(ends - done, 0)]
        bytes_of_other_ids = np.maximum(done + _WORD_BYTES - lengths, 0)
        words >>= (8 * bytes_of_other_ids).view(np.uint64)
        _mix_in(fingerprints, words)
    return fingerprints


def _mix_in(fingerprints: Fingerprints, words: Fingerprints) -> None:
    fingerprints ^= fingerprints >> np.uint64(32)
    fingerprints ^= words
    fingerprints *= _MIXER


def _sorted_rows(fingerprints: Fingerprints) -> tuple[Ints, Bools]:
    """The rows in order of their fingerprints, which are used up; and which of them tie with a neighbour."""
    rows = rough_order(fingerprints)
    is_tied = np.zeros(len(rows), np.bool_)
    is_tied[1:] = fingerprints[1:] == fingerprints[:-1]
    is_tied[:-1] |= is_tied[1:]
    return rows, is_tied
