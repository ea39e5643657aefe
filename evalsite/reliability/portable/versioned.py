"""Reads the files that people pass on, cards and saved models, each of which states its format."""

from typing import TypeVar

import msgspec

from evalsite.scoring.files.json_files import read_json
from evalsite.scoring.files.sources import Source

T = TypeVar("T")


class _Version(msgspec.Struct):
    format: int


def read_versioned(source: Source, structure: type[T], version: int, what: str, fix: str) -> T:
    """The format is read first, so that a later one is not taken for damage."""
    if (found := read_json(source, _Version, what, fix).format) != version:
        cause = f"This is {what} of format {found}, and this evalsite reads format {version}."
        raise source.error(cause, "Upgrade evalsite." if found > version else fix)
    return read_json(source, structure, what, fix)
