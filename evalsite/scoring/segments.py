"""Files with one sentence or segment a line, in which a blank line is data."""

import unicodedata

from evalsite.common.errors import counted
from evalsite.scoring.files.kinds import NOT_TEXT, WORD_TAGS, explaining_failure, refuse_other_formats
from evalsite.scoring.files.sources import Source


def read_lines(source: Source, *, compose_accents: bool = True, keep_indent: bool = False) -> list[str]:
    """Every line, by default with accents composed and no space at either end. Line n is at index n - 1."""
    lines = source.lines().to_pylist()
    if compose_accents:
        lines = [unicodedata.normalize("NFC", line) for line in lines]
    return list(map(str.rstrip if keep_indent else str.strip, lines))


def read_exactly(
    source: Source,
    wanted: int,
    expected: str,
    spare: int = 0,
    *,
    compose_accents: bool = True,
    keep_indent: bool = False,
) -> list[str]:
    """`wanted` lines of text and `spare` more, which may be absent. Further blank lines are dropped."""
    lines = read_lines(source, compose_accents=compose_accents, keep_indent=keep_indent)
    if len(lines) < wanted or any(lines[wanted + spare :]):
        cause = f"It has {counted(len(lines), 'line')}, but the test set has {wanted:,}."
        fix = f"Keep the order, and leave a line empty where there is no text. Expected: {expected}"
        with explaining_failure(source, (*NOT_TEXT, WORD_TAGS), expected):
            raise source.error(cause, fix, min(len(lines), wanted + 1))
    refuse_other_formats(source, NOT_TEXT, expected)
    return (lines + [""] * spare)[: wanted + spare]


def empty_line_warnings(numbers: list[int]) -> list[str]:
    if not numbers:
        return []
    empty = counted(len(numbers), "empty line")
    return [f"The file has {empty}, scored as such. The first is line {numbers[0]}."]


def drift_warning(first_line: int) -> str:
    return (
        f"The output seems out of step with the input, first near line {first_line}. It is scored as it "
        "stands: check for a line that was dropped, added, split or joined."
    )
