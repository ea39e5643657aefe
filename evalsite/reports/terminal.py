"""Text that is safe to print in a terminal, and cells aligned in columns."""

import re
from collections.abc import Container, Iterable, Sequence

_CONTROL_CHARACTERS = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]")


def printable(text: object) -> str:
    """Users' text with its control characters spelled out, so that it cannot drive the terminal."""
    return _CONTROL_CHARACTERS.sub(lambda match: repr(match[0])[1:-1], str(text))


# In place of a row: a line across the table.
RULE: tuple[()] = ()


def aligned(header: Sequence[str], rows: Iterable[Sequence[object]], numbers: Container[int]) -> str:
    """Lines that are never cut or wrapped. `numbers` are the positions of the columns to align right."""
    from rich.cells import cell_len

    rows = list(rows)
    columns = []
    for position, cells in enumerate(zip(header, *filter(None, rows), strict=True)):
        texts = [printable(cell).replace("\n", " ") for cell in cells]
        width = max(map(cell_len, texts))
        texts.insert(1, "-" * width)
        justify = str.rjust if position in numbers else str.ljust
        # A wide character fills two cells of the terminal.
        columns.append([justify(text, width + len(text) - cell_len(text)) for text in texts])
    lines = ["  ".join(line).rstrip() for line in zip(*columns, strict=True)]
    for at, row in enumerate(rows):
        if not row:
            lines.insert(at + 2, lines[1])
    return "\n".join(lines)
