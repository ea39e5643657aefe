"""Writes values held in memory as the file that would hold them, so that each format has one reader."""

from collections.abc import Iterable, Mapping, Sequence, Sized
from typing import Any

from evalsite.common.errors import InputError
from evalsite.scoring.columns import NO_TOKEN
from evalsite.scoring.files.sources import Source

# How NaN and pandas' missing value print.
_MISSING = ("None", "nan", "<NA>")


def is_list(value: object) -> bool:
    return isinstance(value, Sized) and not isinstance(value, str)


def is_table(values: object) -> bool:
    """Whether this is a mapping from ids or a data frame, of which a loop would give only the keys."""
    return isinstance(values, Mapping) or hasattr(values, "columns")


def as_text(name: str, value: object) -> str:
    """The value as a file would hold it. A missing value is empty."""
    if isinstance(value, str):
        return value
    if is_list(value):
        raise InputError("A list stands where one label or text should.", "Check how it is nested.", name)
    text = str(value)
    return "" if text in _MISSING else text


def lines_from_memory(name: str, values: Iterable[object]) -> Source:
    if is_table(values):
        raise InputError("A table stands where a list should.", "Give a value for each line.", name)
    texts = [as_text(name, value) for value in values]
    for line, text in enumerate(texts, 1):
        if "\n" in text:
            raise InputError("A value holds a line break.", "Replace it with a space.", name, line)
    return Source(name, "".join(f"{text}\n" for text in texts).encode())


def columns_from_memory(name: str, sentences: Sequence[Any]) -> Source:
    """A column file from a list for each sentence, or one flat list. A token is a label or a tuple."""
    if not all(map(is_list, sentences)):
        sentences = [sentences]
    return Source(name, "".join(_sentence(name, tokens) for tokens in sentences if len(tokens)).encode())


def _sentence(name: str, tokens: Sequence[Any]) -> str:
    start = f"{NO_TOKEN}\t"
    try:
        text = start + f"\n{start}".join(tokens)
        tabs = len(tokens)
    except TypeError:
        rows = [token if isinstance(token, tuple) else (NO_TOKEN, token) for token in tokens]
        text = "\n".join("".join(f"{as_text(name, cell)}\t" for cell in row) for row in rows)
        tabs = sum(map(len, rows))
    if text.count("\t") != tabs or text.count("\n") != len(tokens) - 1:
        raise InputError("A value holds a tab or a line break.", "Replace it with a space.", name)
    return f"{text}\n\n"
