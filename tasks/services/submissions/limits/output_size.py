"""Refuses a system file that is far larger than the input, before it is parsed."""

import math
from weakref import WeakKeyDictionary

from evalsite.common import limits
from evalsite.scoring.files.archives import TooLargeError
from evalsite.scoring.files.sources import Source
from tasks.services.files import stored_files
from tasks.services.golds.parsing import ParsedGold

# So that headers, comments and extra columns fit, however small the test set is.
ALWAYS_ALLOWED_MEGABYTES = 16
_FIX = "Check that it is the output for this input, and leave out anything that is not scored."
_limits: WeakKeyDictionary[ParsedGold, int] = WeakKeyDictionary()


def unpack_output(parsed: ParsedGold, upload: stored_files.Upload) -> Source:
    limit = largest_output(parsed)
    try:
        return stored_files.unpacked(upload, limit)
    except TooLargeError:
        cause = (
            "The file is far larger than the input. An output for this test set may have "
            f"{limit // limits.MEGABYTE:,} MB, counted unpacked."
        )
        raise TooLargeError(cause, _FIX, stored_files.file_name(upload)) from None


def largest_output(parsed: ParsedGold) -> int:
    """In bytes. It follows from the input alone: even the gold's size would tell of the answers."""
    if parsed not in _limits:
        input_file = parsed.input_file()
        input_bytes = len(input_file.data) if input_file else 0
        stated = parsed.technology.largest_output(parsed.gold, input_bytes)
        megabytes = max(math.ceil(stated / limits.MEGABYTE), ALWAYS_ALLOWED_MEGABYTES)
        _limits[parsed] = min(megabytes * limits.MEGABYTE, limits.MAX_FILE_BYTES)
    return _limits[parsed]
