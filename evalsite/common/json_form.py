"""The one conversion from a structure to the dictionaries and lists of its JSON."""

from typing import Any

import msgspec


def json_form(value: object) -> Any:
    """Tuples become lists, NumPy's numbers become Python's, and NaN becomes None."""
    return msgspec.json.decode(msgspec.json.encode(value, enc_hook=lambda number: number.item()))
