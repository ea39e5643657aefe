"""Turns cells and words into numbers that ignore how they were saved. They hold within one process."""

import re
import unicodedata
from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from evalsite.common.arrays import Bools, Ints

Hashes = NDArray[np.uint64]

# Odd, so that it has an inverse in arithmetic that wraps around.
_BASE = 0x9E3779B97F4A7C15
_INVERSE = pow(_BASE, -1, 2**64)
_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(rf"[^\W_{_UNSPACED}]+|[{_UNSPACED}]")
_NOT_A_WORD = re.compile(r"[\W_]+")
# Normalising takes time quadratic in a run of accents.
_LONG_RUN = re.compile(r"[^\w\s]{30,}")
_WHOLE_NUMBER = re.compile(r"(-?\d+)[.,]0+")
_FRACTION = re.compile(r"-?\d{0,20}[.,]\d+(e-?\d{1,2})?")
_SCHEME_PREFIX = re.compile(r"^[bieslu]-")


def key_hashes(cells: Sequence[str]) -> Hashes:
    """Hashes of ids, tokens or texts, by their letters and digits."""
    return _hash_each(cells, _plain_key)


def answer_hashes(cells: Sequence[str]) -> Hashes:
    """Hashes of answers, in which signs and punctuation count. Fractions keep three digits."""
    return _hash_each(cells, _plain_answer)


def word_hashes(text: str) -> Hashes:
    """A hash of each word in order. In Chinese and Japanese, each character is a word."""
    return _hash_all(_WORD.findall(_fold(text)))


def run_hashes(hashes: Hashes, width: int) -> Hashes:
    """A hash of the run of `width` from each position, in time that does not depend on the width."""
    if width == 1:
        return hashes
    count = max(len(hashes) - width + 1, 0)
    sums = np.zeros(len(hashes) + 1, np.uint64)
    np.cumsum(hashes * _powers(_BASE, len(hashes)), out=sums[1:])
    return (sums[width:] - sums[:count]) * _powers(_INVERSE, count)


def row_hashes(table: Hashes) -> Hashes:
    if table.shape[1] == 1:
        return table[:, 0]
    return (table * _powers(_BASE, table.shape[1])).sum(axis=1, dtype=np.uint64)


def look_up(hashes: Hashes, known: Hashes) -> tuple[Bools, Ints]:
    """Which hashes are among the sorted `known` ones, and where those stand in it."""
    if not len(known):
        return np.zeros(len(hashes), np.bool_), np.zeros(0, np.intp)
    position = np.minimum(np.searchsorted(known, hashes), len(known) - 1)
    is_known = known[position] == hashes
    return is_known, position[is_known]


def _powers(base: int, count: int) -> Hashes:
    factors = np.full(count, base, np.uint64)
    factors[:1] = 1
    return np.cumprod(factors)


def _hash_all(texts: Sequence[str]) -> Hashes:
    return np.fromiter(map(hash, texts), np.int64, len(texts)).view(np.uint64)


def _hash_each(cells: Sequence[str], plain: Callable[[str], str]) -> Hashes:
    known = {cell: hash(plain(cell)) for cell in set(cells)}
    return np.fromiter(map(known.__getitem__, cells), np.int64, len(cells)).view(np.uint64)


def _fold(text: str) -> str:
    if text.isascii():
        return text.lower()
    return unicodedata.normalize("NFKC", _LONG_RUN.sub(" ", text)).casefold()


def _plain_key(cell: str) -> str:
    cell = _fold(cell).strip()
    if whole := _WHOLE_NUMBER.fullmatch(cell):
        cell = whole[1]
    return _NOT_A_WORD.sub("", cell)


def _plain_answer(cell: str) -> str:
    cell = " ".join(_fold(cell).replace('"', "").split())
    if whole := _WHOLE_NUMBER.fullmatch(cell):
        return whole[1]
    if _FRACTION.fullmatch(cell):
        return f"{float(cell.replace(',', '.')):.3g}"
    # The same entities are the same answer in IOB1, IOB2 and BIOES.
    return _SCHEME_PREFIX.sub("", cell)
