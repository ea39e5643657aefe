"""Finds columns by their headings."""

import re
import unicodedata
from collections.abc import Mapping, Sequence

# The columns to read, each with the other headings that it may have, best first.
Headings = Mapping[str, Sequence[str]]


def plain_heading(cell: str) -> str:
    """The heading in lower case, with an underscore for spaces and hyphens."""
    text = unicodedata.normalize("NFC", cell).strip().lstrip("#").strip()
    return re.sub(r"[\s_-]+", "_", text.casefold())


def column_positions(header: Sequence[str], headings: Headings) -> dict[str, int]:
    """The position of each wanted column that this plain header has."""
    positions = {}
    for column, others in headings.items():
        for name in map(plain_heading, (column, *others)):
            if name in header:
                positions[column] = header.index(name)
                break
    return positions
