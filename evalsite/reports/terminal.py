"""Text that is safe to print in a terminal, and cells aligned in columns."""

import re
from collections.abc import Container, Sequence

_CONTROL_CHARACTERS = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]")


def printable(text: object) -> str:
    """Users' text with its control characters spelled out, so that it cannot drive the terminal."""
    return _CONTROL_CHARACTERS.sub(lambda match: repr(match[0])[1:-1], str(text))


def aligned(
    header: Sequence[str], rows: Sequence[Sequence[str]], numbers: Container[int], rules_before: Sequence[int]
) -> str:
    """Lines that are never cut or wrapped. `numbers` are the positions of the columns to align right."""
    from rich.cells import cell_len

    columns = []
    for position, cells in enumerate(zip(header, *rows, strict=True)):
        texts = [printable(cell).replace("\n", " ") for cell in cells]
        width = max(map(cell_len, texts))
        texts.insert(1, "-" * width)
        justify = str.rjust if position in numbers else str.ljust
        # A wide character fills two cells of the terminal.
        columns.append([justify(text, width + len(text) - cell_len(text)) for text in texts])
    lines = ["  ".join(line).rstrip() for line in zip(*columns, strict=True)]
    for at in sorted(rules_before, reverse=True):
        lines.insert(at + 2, lines[1])
    return "\n".join(lines)
