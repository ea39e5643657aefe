"""Sizes as people read them: to two significant digits, since more would be false precision."""

import math


def roughly(size: int) -> int:
    """An exact size would give a reference's length, or hint at which documents are scored."""
    return round(size, 2 - len(str(size)))


def rounded_up(size: float) -> int:
    return math.ceil(size / _step(size)) * _step(size)


def rounded_down(size: float) -> int:
    return int(size // _step(size) * _step(size))


def _step(size: float) -> int:
    return 10 ** max(math.floor(math.log10(size)) - 1, 0)
