"""Reads M2: an `S` line for each sentence, and after it an `A` line for each edit."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pyarrow.compute as pc

from evalsite.common import limits
from evalsite.common.arrays import Bools, Ints, Strings, encode, ints, take
from evalsite.common.errors import MAX_PROBLEMS, Problem, quote, refuse_any
from evalsite.scoring.files.sources import Source
from evalsite.scoring.labels.matching import merged

NO_CORRECTION = "-NONE-"
# ERRANT's type for an error that is marked but not corrected.
UNCORRECTED = "UNK"
UNTYPED = "Untyped"
MAX_ANNOTATORS = 100
_FIELDS = 6
_LAYOUT_FIX = "Write an edit as `A start end|||type|||correction|||REQUIRED|||-NONE-|||annotator`."
_SPAN = re.compile(r"A\s+(-?[0-9]{1,6})\s+(-?[0-9]{1,6})\s*")
_NO_SPAN = (-1, -1)
_BAD_SPAN = (-2, -2)
_POSITIONS = 10**6


@dataclass(frozen=True)
class Edits:
    """Edits in order of their reading. A reading is one annotator's view of one sentence."""

    reading: Ints
    start: Ints
    end: Ints
    # Positions in `types` and in `corrections`.
    type: Ints
    correction: Ints
    types: list[str]
    # Each holds the alternatives that one `A` line gives.
    corrections: list[tuple[str, ...]]

    def __len__(self) -> int:
        return len(self.reading)

    def pick(self, rows: Ints | Bools, reading: Ints | None = None) -> "Edits":
        """Some of these edits, moved to other readings if those are given."""
        columns = (self.start[rows], self.end[rows], self.type[rows], self.correction[rows])
        if reading is None:
            reading = self.reading[rows]
        return Edits(reading, *columns, self.types, self.corrections)

    def has_type(self, name: str) -> Bools:
        return self.type == (self.types.index(name) if name in self.types else -1)

    def alternatives(self, row: int) -> tuple[str, ...]:
        return self.corrections[self.correction[row]]

    def span_keys(self, group: Ints) -> Ints:
        """A number that is the same for edits of one span in one group."""
        return (group.astype(np.int64) * _POSITIONS + self.start) * _POSITIONS + self.end


@dataclass(frozen=True)
class M2:
    sentences: list[str]
    sentence_lines: Ints
    # The sentence of each reading, in order. A sentence without `A` lines has one reading, without edits.
    sentence_of: Ints
    annotators: int
    edits: Edits
    edit_lines: Ints
    # Sentences whose annotators are chosen apart from those of the others.
    hidden: frozenset[int] = frozenset()

    @cached_property
    def tokens(self) -> list[list[str]]:
        return [sentence.split() for sentence in self.sentences]

    @cached_property
    def lengths(self) -> Ints:
        return np.array([len(sentence.split()) for sentence in self.sentences])

    @cached_property
    def first_readings(self) -> Ints:
        """Where each sentence's readings start, and last how many there are."""
        return np.searchsorted(self.sentence_of, np.arange(len(self.sentences) + 1))

    @cached_property
    def in_first_reading(self) -> Bools:
        return self.edits.reading == self.first_readings[self.sentence_of[self.edits.reading]]

    def past_the_end(self, lengths: Ints) -> Bools:
        return self.edits.end > lengths[self.sentence_of[self.edits.reading]]


def _kind(head: str) -> str:
    """Blank lines, comments and the `I` lines of NUCLE's tools have none. ChERRANT adds `T0-A0` lines."""
    if head.startswith("#") or head.strip() == "I":
        return ""
    return "T" if re.fullmatch(r"T[\d ]", head) else head.strip()


def _lines_by_kind(source: Source, expected: str) -> tuple[Strings, Ints, Ints, Ints]:
    """The tidied lines, and which of them are sentences, edits and neither."""
    lines = pc.utf8_trim_whitespace(pc.utf8_ltrim(source.lines(), "\ufeff"))
    accented = lines.filter(pc.invert(pc.string_is_ascii(lines))).to_pylist()
    if not all(unicodedata.is_normalized("NFC", line) for line in accented):
        lines = pc.utf8_normalize(lines, "NFC")
    code, heads = encode(pc.utf8_slice_codeunits(lines, 0, 2))
    kinds = np.array([_kind(head) for head in heads])
    sentence_rows = np.flatnonzero((kinds == "S")[code])
    edit_rows = np.flatnonzero((kinds == "A")[code])
    stray = np.flatnonzero(~np.isin(kinds, ["S", "A", "T", ""])[code])
    if not len(sentence_rows) or len(stray) > len(sentence_rows):
        line = stray[0] + 1 if len(stray) else 1
        raise source.error("This is not an M2 file.", f"Expected: {expected}", line)
    return lines, sentence_rows, edit_rows, stray


def read_m2(source: Source, expected: str) -> M2:
    lines, sentence_rows, edit_rows, stray = _lines_by_kind(source, expected)
    fields = pc.split_pattern(take(lines, edit_rows), "|||")
    offsets = ints(fields.offsets)
    whole = np.diff(offsets) >= _FIELDS
    faults = [
        (stray, "The line is neither a sentence nor an edit", "Start it with `S ` or `A `, or remove it."),
        (edit_rows[~whole], f"The edit has fewer than {_FIELDS} fields", _LAYOUT_FIX),
        (edit_rows[edit_rows < sentence_rows[0]], "The edit comes before any sentence", "Add its `S` line."),
    ]
    edit_rows = edit_rows[whole]
    firsts = offsets[:-1][whole]
    lasts = offsets[1:][whole] - 1
    span, spans = encode(take(fields.values, firsts))
    kind, types = encode(take(fields.values, firsts + 1))
    correction, corrections = encode(take(fields.values, firsts + 2))
    annotator, annotators = encode(take(fields.values, lasts))
    start, end = np.array([_span(text) for text in spans], np.int64).reshape(-1, 2)[span].T
    annotator, names = merged(annotator, [_annotator(text) for text in annotators])
    bad_span = start == _BAD_SPAN[0]
    bad_annotator = np.array([not name for name in names], bool)[annotator]
    faults += [
        (edit_rows[bad_span], "The span cannot be read", "Give two token offsets from 0, the lower first."),
        (edit_rows[bad_annotator], "The annotator is not a number", _LAYOUT_FIX),
    ]
    refuse_any(_problems(source, lines, faults))
    if len(names) > MAX_ANNOTATORS:
        raise source.error(f"It has more than {MAX_ANNOTATORS} annotators.", _LAYOUT_FIX)
    if len(types) > limits.MAX_LABELS:
        raise source.error(f"It has more than {limits.MAX_LABELS:,} error types.", _LAYOUT_FIX)

    sentence = np.searchsorted(sentence_rows, edit_rows) - 1
    reading, sentence_of = _readings(sentence, annotator, len(sentence_rows))
    kind, tidy_types = merged(kind, [" ".join(name.split()) or UNTYPED for name in types])
    if re.search(rb"\nT\d+-A\d+ ", source.with_line_feeds):
        # In ChERRANT, this is a deletion, and so matches an empty correction too.
        corrections = [f"||{text}" if text == NO_CORRECTION else text for text in corrections]
    alternatives = [_alternatives(text) for text in corrections]
    edits = Edits(reading, start, end, kind, correction, list(tidy_types), alternatives)
    rows = np.flatnonzero((start >= 0) & ~edits.has_type("noop"))
    rows = rows[np.argsort(reading[rows], kind="stable")]
    sentences = [line[2:] for line in take(lines, sentence_rows).to_pylist()]
    annotator_count = max(len(names), 1)
    edit_lines = edit_rows[rows] + 1
    return M2(sentences, sentence_rows + 1, sentence_of, annotator_count, edits.pick(rows), edit_lines)


def with_unknown_as_untyped(m2: M2) -> M2:
    """The file, with UNK as no type at all if that is what it means there."""
    if not _corrects_without_types(m2):
        return m2
    types = [UNTYPED if name == UNCORRECTED else name for name in m2.edits.types]
    return replace(m2, edits=replace(m2.edits, types=types))


def _corrects_without_types(m2: M2) -> bool:
    """Whether every edit is typed UNK and yet some change words, as m2scorer's edit creator writes them."""
    edits = m2.edits
    if not edits.has_type(UNCORRECTED).all():
        return False
    for row in range(len(edits)):
        words = m2.tokens[m2.sentence_of[edits.reading[row]]][edits.start[row] : edits.end[row]]
        if edits.alternatives(row)[0] not in ("", NO_CORRECTION, " ".join(words)):
            return True
    return False


def _problems(source: Source, lines: Strings, faults: list[tuple[Ints, str, str]]) -> Iterator[Problem]:
    found = []
    for rows, cause, fix in faults:
        found += [(int(row), cause, fix) for row in rows[:MAX_PROBLEMS]]
    for row, cause, fix in sorted(found):
        yield Problem(f"{cause}: {quote(lines[row].as_py())}.", fix, source.name, row + 1)


def _span(text: str) -> tuple[int, int]:
    if not (match := _SPAN.fullmatch(text)):
        return _BAD_SPAN
    span = int(match[1]), int(match[2])
    return span if span == _NO_SPAN or 0 <= span[0] <= span[1] else _BAD_SPAN


def _annotator(text: str) -> str:
    """The annotator's number without leading zeros, or "" if it is no number."""
    if not text.strip().isdecimal():
        return ""
    return text.strip().lstrip("0") or "0"


def _alternatives(text: str) -> tuple[str, ...]:
    if text.isalnum():
        return (text,)
    if "||" not in text:
        return (" ".join(text.split()),)
    return tuple(" ".join(part.split()) for part in text.split("||"))


def _readings(sentence: Ints, annotator: Ints, sentences: int) -> tuple[Ints, Ints]:
    """Each `A` line's reading and each reading's sentence. Annotators keep their order, which breaks ties."""
    _, first, pair = np.unique(sentence * MAX_ANNOTATORS + annotator, return_index=True, return_inverse=True)
    bare = np.flatnonzero(np.bincount(sentence, minlength=sentences) == 0)
    sentence_of = np.concatenate([sentence[first], bare])
    order = np.lexsort((np.concatenate([first, bare]), sentence_of))
    return np.argsort(order)[pair], sentence_of[order]
