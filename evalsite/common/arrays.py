"""Array types, and the moves between Arrow and NumPy.

`pa.array`, `pa.scalar` and `to_numpy` all import pandas, which takes longer than scoring a usual file.
"""

from collections.abc import Iterator, Sequence, Sized
from typing import Any, TypeAlias, cast

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

Bools = NDArray[np.bool_]
Ints = NDArray[np.integer[Any]]
Floats = NDArray[np.float64]
Strings: TypeAlias = pa.StringArray
_BLOCK_BYTES = 2**18


def blocks(size: int) -> Iterator[slice]:
    """So many bytes in stretches that are small enough to stay in the processor's cache."""
    return (slice(start, start + _BLOCK_BYTES) for start in range(0, size, _BLOCK_BYTES))


def ints(array: pa.Array) -> Ints:
    """A read-only view of Arrow integers without nulls."""
    return cast(Ints, np.from_dlpack(array))


def bools(array: pa.Array) -> Bools:
    bits = np.frombuffer(array.buffers()[1] or b"", np.uint8)
    unpacked = np.unpackbits(bits, count=array.offset + len(array), bitorder="little")
    return unpacked[array.offset :].view(np.bool_)


def arrow(values: Ints) -> pa.Array:
    values = np.ascontiguousarray(values)
    return pa.Array.from_buffers(pa.from_numpy_dtype(values.dtype), len(values), [None, pa.py_buffer(values)])


def strings_between(data: bytes | pa.Buffer, offsets: Ints) -> Strings:
    """The stretches of UTF-8 `data` from each offset to the next, without a copy."""
    buffers = [None, pa.py_buffer(offsets.astype(np.int32, copy=False)), pa.py_buffer(data)]
    return pa.Array.from_buffers(pa.string(), len(offsets) - 1, buffers)


def strings(texts: Sequence[str]) -> Strings:
    encoded: Sequence[Sized] = texts
    joined = "".join(texts)
    if not joined.isascii():
        encoded = list(map(str.encode, texts))
    offsets = np.zeros(len(texts) + 1, np.int64)
    np.cumsum(np.fromiter(map(len, encoded), np.int64, len(texts)), out=offsets[1:])
    return strings_between(joined.encode(), offsets)


def text_offsets(array: Strings) -> Ints:
    """Where each string starts in the array's buffer, and last where they end."""
    return np.frombuffer(array.buffers()[1], np.int32, len(array) + 1, 4 * array.offset)


def text_bytes(array: Strings) -> NDArray[np.uint8]:
    """A view of all the strings' bytes, end to end."""
    offsets = text_offsets(array)
    return np.frombuffer(array.buffers()[2] or b"", np.uint8)[offsets[0] : offsets[-1]]


def holds_any(array: Strings, signs: bytes) -> bool:
    """Whether any string holds one of these ASCII signs. This is much quicker than a search of each."""
    data = text_bytes(array)
    return any((data[block] == sign).any() for block in blocks(len(data)) for sign in signs)


def are_empty(array: Strings) -> Bools:
    offsets = text_offsets(array)
    return cast(Bools, offsets[1:] == offsets[:-1])


def take(array: pa.Array, positions: Ints) -> pa.Array:
    return array.take(arrow(positions))


def rough_order(keys: NDArray[np.uint64]) -> Ints:
    """Sort the keys in place by their higher bits, clear the others, and return where each key came from."""
    # With the position in the lowest bits, a plain sort does the work of a much slower argsort.
    position_bits = np.uint64(2 ** len(keys).bit_length() - 1)
    keys &= ~position_bits
    keys |= np.arange(len(keys), dtype=np.uint32)
    keys.sort()
    order = keys.astype(np.uint32)
    order &= np.uint32(position_bits)
    keys &= ~position_bits
    return order.view(np.int32)


def positions_in(values: pa.Array, known: pa.Array) -> Ints:
    """The first position of each value among the known ones, or -1."""
    absent = arrow(np.array([-1], np.int32))[0]
    return ints(pc.coalesce(pc.index_in(values, known), absent))


def matches(array: Strings, pattern: str) -> Bools:
    """Which strings hold a match of an RE2 pattern."""
    return bools(pc.match_substring_regex(array, pattern))


def distinct(array: Strings) -> tuple[Ints, Strings]:
    """A code for each string, and the distinct strings in order of first appearance."""
    if _are_single_bytes(array):
        # Single bytes, such as the digits of most labels, need no hashing.
        encoded = pc.dictionary_encode(arrow(text_bytes(array)))
        values = ints(encoded.dictionary).tobytes()
        return ints(encoded.indices), strings_between(values, np.arange(len(values) + 1))
    encoded = pc.dictionary_encode(array)
    return ints(encoded.indices), encoded.dictionary


def _are_single_bytes(array: pa.Array) -> bool:
    if array.type != pa.string() or array.null_count or not len(array):
        return False
    return len(text_bytes(array)) == len(array) and not are_empty(array).any()


def distinct_words(pieces: pa.ListArray) -> tuple[Ints, Strings, Ints]:
    """As `distinct` for the pieces of split texts, less the empty ones; and where each text's words start."""
    filled = np.flatnonzero(~are_empty(pieces.values))
    codes, vocabulary = distinct(pieces.values)
    return codes.take(filled), vocabulary, np.searchsorted(filled, ints(pieces.offsets))


def encode(array: Strings) -> tuple[Ints, list[str]]:
    """A code for each string, and the distinct strings as a list. For columns with few values."""
    code, values = distinct(array)
    return code, values.to_pylist()
