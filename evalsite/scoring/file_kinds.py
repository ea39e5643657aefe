"""Recognises a file of another technology from its first lines, so that a refusal can say what it is."""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from evalsite.scoring.sources import Source

_SAMPLED_BYTES = 20_000
_SAMPLED_LINES = 100


@dataclass(frozen=True)
class Format:
    description: str
    fits: Callable[[list[str]], object]


def _any_line(pattern: str) -> Callable[[list[str]], object]:
    return lambda lines: any(map(re.compile(pattern).match, lines))


def _most_lines(pattern: str, share: float = 0.9) -> Callable[[list[str]], object]:
    return lambda lines: sum(map(bool, map(re.compile(pattern).match, lines))) >= max(2, share * len(lines))


def _is_table(lines: list[str]) -> object:
    cells = {cell.strip('" ') for cell in re.split("[,;\t]", lines[0].lower())}
    return {"id", "label"} <= cells and not cells & {"token", "word", "form"}


def _is_text(lines: list[str]) -> bool:
    """Sentences are long, and unlike rows they differ in length."""
    lengths = Counter(len(line.split()) for line in lines if "\t" not in line)
    long = sum(times for length, times in lengths.items() if length > 4)
    return long > len(lines) / 2 and max(lengths.values()) <= len(lines) / 2


def _is_tabbed(lines: list[str]) -> bool:
    tabs = Counter(line.strip().count("\t") for line in lines)
    return any(count and times >= max(2, 0.9 * len(lines)) for count, times in tabs.items())


M2 = Format("an M2 file", _any_line(r"A\s+-?\d+\s+-?\d+\s*\|\|\|"))
CHECKER_OUTPUT = Format("the output of a spelling checker", _any_line(r"@\(#\) International Ispell"))
JSON_LINES = Format("JSON Lines", _most_lines(r'\s*\{\s*".*\},?\s*$'))
TABLE = Format("a table of labels", _is_table)
CONLLU = Format("CoNLL-U", _most_lines(r"[\d.-]+(\t[^\t]+){9}$"))
ENTITY_TAGS = Format("a column file of tagged tokens", _most_lines(r"(\S+\s+){0,8}(O|[BIESLU]-\S+)\s*$"))
WORD_TAGS = Format(
    "a column file of tagged tokens", _most_lines(r"(\S+\s+[A-Z$]{2,6}|[^\w\s]+\s+[^\w\s]+)\s*$")
)
SPELLING_GOLD = Format("a spelling gold", _most_lines(r"[!-~\u00a1-\u2dff]{1,30}\t$", 0.7))
TABBED = Format("a file of tab-separated columns", _is_tabbed)
TEXT = Format("running text", _is_text)

NOT_COLUMNS = (M2, CHECKER_OUTPUT, JSON_LINES, TABLE, TEXT)
NOT_TEXT = (M2, CHECKER_OUTPUT, JSON_LINES, TABLE, CONLLU, ENTITY_TAGS, WORD_TAGS, SPELLING_GOLD, TABBED)


def first_lines(source: Source, *, comments: bool = True) -> list[str]:
    """The first lines that are not blank."""
    head = source.data[:_SAMPLED_BYTES].decode("utf-8-sig", errors="ignore")
    lines = head.replace("\r", "\n").split("\n")[: None if len(source.data) <= _SAMPLED_BYTES else -1]
    return [line for line in lines if line.strip() and (comments or line[0] != "#")][:_SAMPLED_LINES]


def refuse_formats(source: Source, formats: Iterable[Format], expected: str) -> None:
    lines = first_lines(source, comments=False)
    for other in formats if lines else ():
        if other.fits(lines):
            source.check_text()
            raise source.error(f"This looks like {other.description}.", f"Expected: {expected}", 1)
