"""Writes a file where the user asked for it."""

import os
from pathlib import Path

from evalsite.common.errors import InputError


def write_file(path: str | os.PathLike[str], data: bytes) -> None:
    """Write the file, and make its folder if there is none."""
    try:
        Path(path).parent.mkdir(parents=True, exist_ok=True)
        Path(path).write_bytes(data)
    except OSError as error:
        raise InputError(f"Cannot write it: {error.strerror}.", "Check the path.", str(path)) from None
