"""Array types, and the moves between Arrow and NumPy.

`pa.array`, `pa.scalar` and `to_numpy` all import pandas, which takes longer than scoring a usual file.
"""

from collections.abc import Sequence
from typing import Any, TypeAlias, cast

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

Bools = NDArray[np.bool_]
Ints = NDArray[np.integer[Any]]
Floats = NDArray[np.float64]
Strings: TypeAlias = pa.StringArray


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
    encoded = [text.encode() for text in texts]
    return strings_between(b"".join(encoded), np.cumsum([0, *map(len, encoded)]))


def take(array: pa.Array, positions: Ints) -> pa.Array:
    return array.take(arrow(positions))


def positions_in(values: pa.Array, known: pa.Array) -> Ints:
    """The first position of each value among the known ones, or -1."""
    absent = arrow(np.array([-1], np.int32))[0]
    return ints(pc.coalesce(pc.index_in(values, known), absent))


def matches(array: Strings, pattern: str) -> Bools:
    """Which strings hold a match of an RE2 pattern."""
    return bools(pc.match_substring_regex(array, pattern))


def distinct(array: Strings) -> tuple[Ints, Strings]:
    """A code for each string, and the distinct strings in order of first appearance."""
    encoded = pc.dictionary_encode(array)
    return ints(encoded.indices), encoded.dictionary


def encode(array: Strings) -> tuple[Ints, list[str]]:
    """A code for each string, and the distinct strings as a list. For columns with few values."""
    code, values = distinct(array)
    return code, values.to_pylist()
