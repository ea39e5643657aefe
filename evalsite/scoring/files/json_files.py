"""Reads JSON files, such as cards and saved models, into checked structures."""

import re
from typing import TypeVar

import msgspec
import numpy as np

from evalsite.common import limits
from evalsite.scoring.files.sources import Source

T = TypeVar("T")
_ESCAPE = re.compile(rb"\\.")
# The outline of JSON is its quotes, brackets and line ends.
_NOT_IN_OUTLINE = bytes(set(range(256)) - set(b'"[]{}\n'))


def read_json(source: Source, structure: type[T], what: str, fix: str) -> T:
    """The file as this structure. `what` names it, as in "a card"; `fix` says how to get a good one."""
    if len(source.data) > limits.MAX_JSON_BYTES:
        cause = f"This is not {what}: it is larger than {limits.MAX_JSON_BYTES // limits.MEGABYTE} MB."
        raise source.error(cause, fix)
    data = source.text().encode()
    refuse_deep_json(source)
    try:
        return msgspec.json.decode(data, type=structure)
    except msgspec.DecodeError as error:
        cause = str(error)
        line = None
        if position := re.search(r" \(byte (\d+)\)$", cause):
            cause = cause[: position.start()]
            line = data.count(b"\n", 0, int(position[1])) + 1
        raise source.error(f"This is not {what}. {cause[:300]}.", fix, line) from None


def refuse_deep_json(source: Source) -> None:
    """Refuse JSON or JSON Lines that nests past the limit, before a parser recurses into it."""
    unescaped = _ESCAPE.sub(b"", source.data) if b"\\" in source.data else source.data
    outline = unescaped.translate(None, _NOT_IN_OUTLINE)
    data = np.frombuffer(outline, np.uint8)
    outside_strings = ~np.logical_xor.accumulate(data == ord('"'))
    opens = (data == ord("[")) | (data == ord("{"))
    closes = (data == ord("]")) | (data == ord("}"))
    brackets = np.flatnonzero((opens | closes) & outside_strings)
    too_deep = (
        np.cumsum(np.where(opens[brackets], np.int8(1), np.int8(-1)), dtype=np.int32) > limits.MAX_NESTING
    )
    if too_deep.any():
        line = outline.count(b"\n", 0, brackets[too_deep.argmax()]) + 1
        raise source.error(f"The JSON nests more than {limits.MAX_NESTING} levels deep.", "Flatten it.", line)
