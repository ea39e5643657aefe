"""Tells what kind of file a user has sent, so that a message can name it.

The look of its first lines only explains a read that has failed, or adds a warning to one that has not. A
file that could be read is refused only if every line of it is valid in another format.
"""

import csv
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice

from evalsite.common.errors import InputError
from evalsite.scoring.files.sources import Source

_SAMPLED_BYTES = 20_000
_SAMPLED_LINES = 100
_ENDS_IN_TAG = r"(\S+\s+){0,8}(O|[BIESLU]-\S+)\s*$"
_M2_EDIT = r"A\s+-?\d+\s+-?\d+\s*\|\|\|"
_ISPELL_BANNER = r"@\(#\) International Ispell"
_JSON_OBJECT = r'\s*\{\s*".*\},?\s*$'
_CONLLU_WORD = r"[\d.-]+(\t[^\t]+){9}$"

Test = Callable[[list[str]], bool]


@dataclass(frozen=True)
class FileKind:
    description: str
    # Whether the first lines have this look.
    fits: Test
    # Whether all the lines of a file with this look are valid as this kind. Some kinds have no such rules.
    parses: Test | None = None

    def is_look_of(self, source: Source) -> bool:
        return _first_alike(source, [self]) is not None

    def is_format_of(self, source: Source) -> bool:
        if self.parses is None or not self.is_look_of(source):
            return False
        lines = source.lines().to_pylist()
        return self.parses([line for line in lines if line.strip() and not line.startswith("#")])


def _matching(pattern: str, lines: list[str]) -> int:
    return sum(map(bool, map(re.compile(pattern).match, lines)))


def _any_line(pattern: str) -> Test:
    return lambda lines: _matching(pattern, lines) > 0


def _most_lines(pattern: str, share: float = 0.9) -> Test:
    return lambda lines: _matching(pattern, lines) >= max(2, share * len(lines))


def _every_line(pattern: str) -> Test:
    return lambda lines: all(map(re.compile(pattern).match, lines))


def _is_table(lines: list[str]) -> bool:
    separator = max(",;\t", key=lines[0].count)
    try:
        return len({len(row) for row in csv.reader(lines, delimiter=separator)}) == 1
    except csv.Error:
        return False


def _are_entity_columns(lines: list[str]) -> bool:
    tokens = [line for line in lines if not line.startswith("-DOCSTART-")]
    return len({len(line.split()) for line in tokens}) == 1 and _every_line(_ENDS_IN_TAG)(tokens)


def _has_id_and_label(lines: list[str]) -> bool:
    cells = {cell.strip('" ') for cell in re.split("[,;\t]", lines[0].lower())}
    return {"id", "label"} <= cells and not cells & {"token", "word", "form"}


def _has_entity_markup(lines: list[str]) -> bool:
    """Whether lines end in tags, of which some are O and some open an entity."""
    ends_in_tags = _most_lines(_ENDS_IN_TAG)(lines)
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
M2 = FileKind("an M2 file", _any_line(_M2_EDIT), _every_line(rf"S(\s|$)|T\d+-A\d+ |{_M2_EDIT}"))
CHECKER_OUTPUT = FileKind(
    "the output of a spelling checker",
    _any_line(_ISPELL_BANNER),
    _every_line(rf"{_ISPELL_BANNER}|[*+&?-](\s|$)"),
)
JSON_LINES = FileKind("JSON Lines", _most_lines(_JSON_OBJECT), _every_line(r'\s*\{\s*"[^"]*"\s*:.*\},?\s*$'))
TABLE = FileKind("a table of labels", _has_id_and_label, _is_table)
CONLLU = FileKind("CoNLL-U", _most_lines(_CONLLU_WORD), _every_line(_CONLLU_WORD))
ENTITY_TAGS = FileKind(_TAGGED, _has_entity_markup, _are_entity_columns)
SPELLING_GOLD = FileKind(
    "a spelling gold", _most_lines(r"[!-~\u00a1-\u2dff]{1,30}\t$", 0.7), _every_line(r"\S+\t")
)
TABBED = FileKind("a file of tab-separated columns", _is_tabbed, _every_line(r"[^\t]*\t"))
CSV = FileKind("a CSV file", _most_lines(r"[^,]*,(?! )[^,]*,"), _is_table)
WORD_TAGS = FileKind(_TAGGED, _has_tagged_words, _every_line(r"\S+\s+\S+\s*$"))
TEXT = FileKind("running text", _is_text)

# The kinds that a reader of token columns, and a reader of plain lines, would take for data.
NOT_COLUMNS = (M2, CHECKER_OUTPUT, JSON_LINES, TABLE)
NOT_TEXT = (*NOT_COLUMNS, CONLLU, ENTITY_TAGS, SPELLING_GOLD, TABBED)


def first_lines(source: Source, *, comments: bool = True) -> list[str]:
    """The first lines that are not blank, at no cost for a large file."""
    head = Source(source.name, source.data[:_SAMPLED_BYTES]).with_line_feeds
    lines = head.decode("utf-8-sig", errors="ignore").split("\n")
    if b"\r" in head:
        lines[:-1] = [line.rstrip("\r") for line in lines[:-1]]
    if len(source.data) > _SAMPLED_BYTES:
        lines.pop()  # It may be cut.
    filled: Iterator[str] = filter(str.strip, lines)
    if not comments:
        filled = (line for line in filled if not line.startswith("#"))
    return list(islice(filled, _SAMPLED_LINES))


def refuse_other_formats(source: Source, kinds: Iterable[FileKind], expected: str) -> None:
    """Refuse a file that is one of these kinds from its first line to its last."""
    for kind in kinds:
        if kind.is_format_of(source):
            raise _refusal(source, kind, expected)


def likeness_warnings(source: Source, kinds: Iterable[FileKind]) -> list[str]:
    """For a file that was read although it looks like one of these kinds."""
    kind = _first_alike(source, kinds)
    return [f"The file looks like {kind.description}. Check that it is the right one."] if kind else []


def _first_alike(source: Source, kinds: Iterable[FileKind]) -> FileKind | None:
    lines = [] if source.is_plain else first_lines(source, comments=False)
    for kind in kinds:
        if lines and kind.fits(lines):
            return kind
    return None


@contextmanager
def explaining_failure(source: Source, kinds: Iterable[FileKind], expected: str) -> Iterator[None]:
    """If the read within fails and the file looks like one of these kinds, say that instead."""
    try:
        yield
    except InputError:
        for kind in kinds:
            if kind.is_look_of(source):
                source.check_text()
                raise _refusal(source, kind, expected) from None
        raise


@contextmanager
def offering_plain_lines(gold: Source) -> Iterator[None]:
    """If a gold of JSON objects fails as a table from its start, say how to read them as the answers."""
    try:
        yield
    except InputError as error:
        first = error.problems[0]
        if first.file != gold.name or first.line != 1 or not JSON_LINES.is_look_of(gold):
            raise
        fix = f"{first.fix} If each line is one answer, set the option plain_lines to true."
        raise gold.error(first.cause, fix, 1) from None


def _refusal(source: Source, kind: FileKind, expected: str) -> InputError:
    return source.error(f"This looks like {kind.description}.", f"Expected: {expected}", 1)
