"""Tells from its first lines what kind of file a user has sent, so that a refusal can name it.

A kind is either marked or guessed. Markup, a header or tabs mark a file as structured, and a reader that
would score them as data refuses it. A guess from the shape of lines only explains a read that has failed.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from evalsite.common.errors import InputError
from evalsite.scoring.files.sources import Source

_SAMPLED_BYTES = 20_000
_SAMPLED_LINES = 100

Test = Callable[[list[str]], bool]


@dataclass(frozen=True)
class FileKind:
    description: str
    fits: Test


def _matching(pattern: str, lines: list[str]) -> int:
    return sum(bool(re.match(pattern, line)) for line in lines)


def _any_line(pattern: str) -> Test:
    return lambda lines: _matching(pattern, lines) > 0


def _most_lines(pattern: str, share: float = 0.9) -> Test:
    return lambda lines: _matching(pattern, lines) >= max(2, share * len(lines))


def _has_id_and_label(lines: list[str]) -> bool:
    cells = {cell.strip('" ') for cell in re.split("[,;\t]", lines[0].lower())}
    return {"id", "label"} <= cells and not cells & {"token", "word", "form"}


def _has_entity_markup(lines: list[str]) -> bool:
    """Whether lines end in tags, of which some are O and some open an entity."""
    ends_in_tags = _most_lines(r"(\S+\s+){0,8}(O|[BIESLU]-\S+)\s*$")(lines)
    return ends_in_tags and _any_line(r"(.*\s)?O\s*$")(lines) and _any_line(r"(.*\s)?[BISU]-\D")(lines)


def _has_tagged_words(lines: list[str]) -> bool:
    """Whether lines are a word and a tag in capitals. A line that is all in capitals may be two words."""
    is_tagged = _most_lines(r"(\S+\s+(O|[A-Z$]{2,6})|[^\w\s]+\s+[^\w\s]+)\s*$")(lines)
    return is_tagged and any(line.split()[0].islower() for line in lines)


def _is_text(lines: list[str]) -> bool:
    """Whether lines are long and, unlike the rows of a table, differ in length."""
    lengths = Counter(len(line.split()) for line in lines if "\t" not in line)
    long = sum(times for length, times in lengths.items() if length > 4)
    return long > len(lines) / 2 and max(lengths.values()) <= len(lines) / 2


def _is_tabbed(lines: list[str]) -> bool:
    tabs = Counter(line.strip().count("\t") for line in lines)
    return any(count and times >= max(2, 0.9 * len(lines)) for count, times in tabs.items())


_TAGGED = "a column file of tagged tokens"
M2 = FileKind("an M2 file", _any_line(r"A\s+-?\d+\s+-?\d+\s*\|\|\|"))
CHECKER_OUTPUT = FileKind("the output of a spelling checker", _any_line(r"@\(#\) International Ispell"))
JSON_LINES = FileKind("JSON Lines", _most_lines(r'\s*\{\s*".*\},?\s*$'))
TABLE = FileKind("a table of labels", _has_id_and_label)
CONLLU = FileKind("CoNLL-U", _most_lines(r"[\d.-]+(\t[^\t]+){9}$"))
ENTITY_TAGS = FileKind(_TAGGED, _has_entity_markup)
SPELLING_GOLD = FileKind("a spelling gold", _most_lines(r"[!-~\u00a1-\u2dff]{1,30}\t$", 0.7))
TABBED = FileKind("a file of tab-separated columns", _is_tabbed)
WORD_TAGS = FileKind(_TAGGED, _has_tagged_words)
TEXT = FileKind("running text", _is_text)

# The marked kinds that a reader of token columns, and a reader of plain lines, would take for data.
NOT_COLUMNS = (M2, CHECKER_OUTPUT, JSON_LINES, TABLE)
NOT_TEXT = (*NOT_COLUMNS, CONLLU, ENTITY_TAGS, SPELLING_GOLD, TABBED)


def first_lines(source: Source, *, comments: bool = True) -> list[str]:
    """The first lines that are not blank, at no cost for a large file."""
    head = Source(source.name, source.data[:_SAMPLED_BYTES]).with_line_feeds
    lines = re.split(r"\r*\n", head.decode("utf-8-sig", errors="ignore"))
    if len(source.data) > _SAMPLED_BYTES:
        lines.pop()  # It may be cut.
    if not comments:
        lines = [line for line in lines if not line.startswith("#")]
    return [line for line in lines if line.strip()][:_SAMPLED_LINES]


def refuse_kinds(source: Source, kinds: Iterable[FileKind], expected: str) -> None:
    """Refuse a file of one of these kinds. Before a read, give only marked ones."""
    lines = first_lines(source, comments=False)
    for kind in kinds:
        if lines and kind.fits(lines):
            source.check_text()
            raise source.error(f"This looks like {kind.description}.", f"Expected: {expected}", 1)


@contextmanager
def explaining_failure(source: Source, kinds: Iterable[FileKind], expected: str) -> Iterator[None]:
    """If the read within fails and the file looks like one of these kinds, say that instead."""
    try:
        yield
    except InputError:
        refuse_kinds(source, kinds, expected)
        raise
