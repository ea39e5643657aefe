"""Sizes as people read them."""


def roughly(size: int) -> int:
    """To two digits. An exact size would give a reference's length, or hint at which documents are scored."""
    return round(size, 2 - len(str(size)))
