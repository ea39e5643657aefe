"""A treebank as arrays: its words with their trees, and where its tokens lie in the text.

A token is a stretch of the text. It is one word, or several if it is a multiword token.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow.compute as pc

from evalsite.common.arrays import Bools, Ints, Strings, bools, encode, strings, take
from evalsite.common.errors import Problem, refuse_any
from evalsite.scoring.files.sources import Source

ID, FORM, LEMMA, UPOS, XPOS, FEATS, HEAD, DEPREL, DEPS, MISC = range(10)
WIDTH = 10
# The parent of a root.
ROOT = -1
# Unicode's category Zs, which takes no part in the alignment.
SPACES = " \u00a0\u1680\u2000-\u200a\u202f\u205f\u3000"
UNIVERSAL_FEATURES = frozenset(
    {
        *("Abbr", "Animacy", "Aspect", "Case", "Definite", "Degree", "Evident", "Foreign", "Gender", "Mood"),
        *("NumType", "Number", "Person", "Polarity", "Polite", "Poss", "PronType", "Reflex", "Tense"),
        *("VerbForm", "Voice"),
    }
)


@dataclass(frozen=True)
class Rows:
    """Lines of ten cells."""

    source: Source
    line: Ints
    # The cells of all lines in one array, and where each row starts in it.
    cells: Strings
    first_cell: Ints

    def __len__(self) -> int:
        return len(self.line)

    def column(self, index: int) -> Strings:
        return take(self.cells, self.first_cell + index)

    def cell(self, row: int, index: int) -> str:
        return self.cells[int(self.first_cell[row]) + index].as_py()

    def pick(self, rows: Bools) -> "Rows":
        return Rows(self.source, self.line[rows], self.cells, self.first_cell[rows])

    def refuse(self, faulty: Bools, cause: Callable[[int], str], fix: str) -> None:
        rows = map(int, np.flatnonzero(faulty))
        refuse_any(Problem(cause(row), fix, self.source.name, int(self.line[row])) for row in rows)


@dataclass(frozen=True)
class Spans:
    """Stretches that cover the text without gaps. Offsets count the bytes of the text without its spaces."""

    start: Ints
    end: Ints

    def __len__(self) -> int:
        return len(self.start)

    def find(self, others: "Spans") -> Ints:
        """The position here of each of the other spans, or -1."""
        position = self.holding(others.start)
        is_same = (self.start[position] == others.start) & (self.end[position] == others.end)
        return np.where(is_same, position, -1)

    def holding(self, offsets: Ints) -> Ints:
        return np.searchsorted(self.start, offsets, "right") - 1


@dataclass(frozen=True)
class Treebank:
    """Arrays have one entry for each word, unless they say otherwise."""

    words: Rows
    tokens: Rows
    # The tokens' forms without spaces. Together they are the text.
    token_forms: Strings
    token_spans: Spans
    token: Ints
    in_multiword: Bools
    sentence: Ints
    parent: Ints
    # Without subtypes: `nmod:poss` is `nmod`.
    relation: Ints
    relations: tuple[str, ...]

    @cached_property
    def text(self) -> bytes:
        return self.token_forms.buffers()[2].to_pybytes()[: self.token_spans.end[-1]]

    @cached_property
    def lengths(self) -> Ints:
        """Words in each sentence."""
        return np.bincount(self.sentence)

    @cached_property
    def first_tokens(self) -> Ints:
        """The token that starts each sentence."""
        return self.token[np.cumsum(self.lengths) - self.lengths]

    @cached_property
    def sentence_spans(self) -> Spans:
        start = self.token_spans.start[self.first_tokens]
        return Spans(start, np.append(start[1:], self.token_spans.end[-1]))

    @cached_property
    def features(self) -> Strings:
        """Each word's universal features, in one order."""
        code, spellings = encode(self.words.column(FEATS))
        return take(strings([_universal(features) for features in spellings]), code)

    def has_relation(self, names: frozenset[str]) -> Bools:
        return np.array([name in names for name in self.relations])[self.relation]

    def comments(self) -> tuple[Strings, Ints]:
        """The comment lines, and how many words come before each."""
        lines = trimmed_lines(self.words.source)
        found = np.flatnonzero(bools(pc.starts_with(lines, "#")))
        return take(lines, found), np.searchsorted(self.words.line, found + 1)


def trimmed_lines(source: Source) -> Strings:
    # A byte order mark inside a file is left by joining files.
    return pc.utf8_ltrim(source.lines(), " \t\ufeff")


def _universal(features: str) -> str:
    kept = [feature for feature in features.split("|") if feature.partition("=")[0] in UNIVERSAL_FEATURES]
    return "|".join(sorted(kept))
