"""Numbers as people read them. Apart from `metrics`, so that the client needs no NumPy."""


def display(value: float, kind: str = "share") -> str:
    """A score, bound or difference: a percentage for a share, and as it is for a rate."""
    return f"{value if kind == 'rate' else 100 * value:.2f}"


def roughly(size: int) -> int:
    """To two digits. An exact size would give a reference's length, or hint at which documents are scored."""
    return round(size, 2 - len(str(size)))
