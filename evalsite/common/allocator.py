"""Keeps the C library from handing freed memory back between batches of arrays."""

from functools import cache

from evalsite.common.limits import MEGABYTE


@cache
def keep_freed_memory() -> None:
    """Getting the same few megabytes from the system for each batch can take a fifth of the time.

    glibc keeps free memory up to twice the largest block that was freed: see M_MMAP_THRESHOLD in mallopt(3).
    """
    bytes(8 * MEGABYTE)
