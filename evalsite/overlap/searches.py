"""Finds the items of one answer key in the pieces of a file: by their keys, their order or their words."""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, product
from typing import Generic, Literal, TypeVar

import numpy as np

from evalsite.common.arrays import Bools, Ints
from evalsite.overlap.agreement import Judge, Pairs, are_labels
from evalsite.overlap.hashes import (
    Hashes,
    answer_hashes,
    key_hashes,
    look_up,
    row_hashes,
    run_hashes,
    word_hashes,
)
from evalsite.overlap.readings import Column, Piece, Reading
from evalsite.scoring.answer_keys import AnswerKey, RowAnswers, TextAnswers, TokenAnswers

# Train and test sets share less than this by accident, in greetings, signatures and retweets.
LEAKED_SHARE = 0.1
MIN_EXCERPT_ITEMS = 20
# Unrelated texts seldom share a run of so many tokens, and a tagger seldom gets most such runs right.
_TOKENS_AN_ITEM = 8
_WORDS_A_PHRASE = 6
# Shorter answers, such as names, turn up in any large file.
_MIN_WORDS_OF_A_TEXT = 4
# Longer answers than this are not excerpts from the input.
_MAX_WORDS_OF_AN_EXCERPT = 7
# A column that names each item more often than this holds labels that look like ids.
_MAX_REPEATS = 20
_MAX_KEY_CHOICES = 16
_NATS_OF_AN_ANCHOR = 30
_MAX_ANCHOR_WIDTH = 256
# A column of answers may have a heading and a title.
_MAX_EXTRA_ROWS = 2

Notes = TypeVar("Notes")


@dataclass(frozen=True)
class Found:
    """The items whose answers a file holds."""

    items: Ints
    share_of_gold: float
    share_of_file: float


@dataclass(frozen=True)
class Signs:
    """Hashes of runs among a file's words, its columns' keys or answers, or the lengths of its columns."""

    among: Literal["words", "keys", "answers", "lengths"]
    width: int
    hashes: Hashes


class Search(ABC, Generic[Notes]):
    """Takes notes on each piece of a file, and then judges them together."""

    # Whether an input may rightly hold some of the answers, as one to correct holds its right sentences.
    may_be_given = False
    may_be_excerpts = False
    # The items that count. Repeats, and those that the input gives, do not.
    counted: Bools

    @abstractmethod
    def signs(self) -> Iterator[Signs]:
        """A file must have one of these for anything to be found in it."""

    @abstractmethod
    def note(self, piece: Piece) -> Notes: ...

    @abstractmethod
    def findings(self, notes: Sequence[Notes], agreement: float) -> Iterator[Found]:
        """With an `agreement` of 0: each answer that may be given and is, or each text that is there."""


# By the names of the columns: the pairs, and the number of rows that they were found among.
ColumnNotes = dict[tuple[str, ...], tuple[Pairs, int]]


class ColumnSearch(Search[ColumnNotes]):
    """An item is one row, or a few tokens in a row."""

    def __init__(
        self, answers: Hashes, starts: Ints, width: int, *, by_text: bool, by_position: bool
    ) -> None:
        self.starts = starts
        self.span = np.arange(width)
        self.counted = np.ones(len(starts), np.bool_)
        self.judge = Judge(answers[starts[:, None] + self.span], by_text, by_position, are_labels(answers))
        self.may_be_given = not self.judge.has_labels and width == 1

    def findings(self, notes: Sequence[ColumnNotes], agreement: float) -> Iterator[Found]:
        by_columns = defaultdict(list)
        for each in notes:
            for names, pairs_and_rows in each.items():
                by_columns[names].append(pairs_and_rows)
        for noted in by_columns.values():
            item = np.concatenate([pairs.item for pairs, _ in noted])
            given = np.concatenate([pairs.given for pairs, _ in noted])
            counts = self.counted[item]
            if counts.any():
                items = self._copied_items(Pairs(item[counts], given[counts]), agreement)
                # One row may be a header.
                rows = max(sum(rows for _, rows in noted) - 1, 1)
                yield Found(items, len(items) / self.counted.sum(), len(items) * len(self.span) / rows)

    def _copied_items(self, pairs: Pairs, agreement: float) -> Ints:
        if self.may_be_given and not agreement:
            return np.unique(pairs.item[(self.judge.answers[pairs.item] == pairs.given).all(axis=1)])
        if self.judge.by_text and not agreement:
            return np.unique(pairs.item)
        fewest = min(MIN_EXCERPT_ITEMS, int(LEAKED_SHARE * self.counted.sum()))
        return self.judge.copied_items(pairs, agreement, fewest)


class KeySearch(ColumnSearch):
    """Joins a file's rows to the gold's on any column, or pair of columns, that holds the gold's keys."""

    def __init__(
        self, answers: Hashes, keys: list[Hashes], starts: Ints, width: int, *, by_text: bool
    ) -> None:
        parts = [run_hashes(key, width)[starts] for key in keys]
        self.known_parts = [np.unique(part) for part in parts]
        joined = row_hashes(np.stack(parts, 1))
        # A key that comes again counts once, and an empty one names nothing.
        first = np.sort(np.unique(joined, return_index=True)[1])
        first = first[joined[first] != 0]
        self.item_of = np.argsort(joined[first])
        self.known = joined[first][self.item_of]
        super().__init__(answers, starts[first], width, by_text=by_text, by_position=False)

    def signs(self) -> Iterator[Signs]:
        yield Signs("keys", len(self.span), self.known_parts[0])

    def note(self, piece: Piece) -> ColumnNotes:
        notes: ColumnNotes = {}
        for reading in piece.readings:
            if len(reading) <= len(self.known_parts):
                continue
            for keys in self._key_columns(reading):
                joined = row_hashes(np.stack([run_hashes(key.keys, len(self.span)) for key in keys], 1))
                is_known, position = look_up(joined, self.known)
                if not len(position) or len(position) > _MAX_REPEATS * len(np.unique(position)):
                    continue
                rows = np.flatnonzero(is_known)[:, None] + self.span
                for column in reading:
                    if column not in keys:
                        pairs = Pairs(self.item_of[position], self._given(column, keys[0])[rows])
                        notes[(*(key.name for key in keys), column.name)] = pairs, len(column.cells)
        return notes

    def _given(self, column: Column, key: Column) -> Hashes:
        return column.answers

    def _key_columns(self, reading: Reading) -> Iterator[tuple[Column, ...]]:
        """The likeliest first."""
        choices = []
        for known in self.known_parts:
            hits = {}
            for column in reading:
                hits[column] = len(look_up(known, column.sorted_runs("keys", len(self.span)))[1])
            enough = max(max(hits.values()) / _MAX_REPEATS, 1)
            likely = [column for column in reading if hits[column] >= enough]
            choices.append(sorted(likely, key=hits.__getitem__, reverse=True))
        return islice(product(*choices), _MAX_KEY_CHOICES)


class TokenSearch(KeySearch):
    """An answer that repeats its token is the same as none."""

    def __init__(self, key: TokenAnswers, starts: Ints, width: int) -> None:
        answers = self._given(Column("", key.answers), Column("", key.tokens))
        super().__init__(answers, [key_hashes(key.tokens)], starts, width, by_text=True)

    def _given(self, column: Column, key: Column) -> Hashes:
        return np.where(column.answers == key.answers, np.uint64(0), column.answers)


class OrderSearch(ColumnSearch):
    """Finds answers that stand alone in the gold's order, from the top of a column or further down."""

    def __init__(self, answers: Hashes, starts: Ints, width: int) -> None:
        super().__init__(answers, starts, width, by_text=False, by_position=True)
        self.size = len(answers)
        shares = np.unique(answers, return_counts=True)[1] / len(answers)
        entropy = max(-(shares * np.log(shares)).sum(), _NATS_OF_AN_ANCHOR / _MAX_ANCHOR_WIDTH)
        self.anchor_width = int(np.ceil(_NATS_OF_AN_ANCHOR / entropy))
        anchors = run_hashes(answers, self.anchor_width)
        anchors, first, times = np.unique(anchors, return_index=True, return_counts=True)
        self.anchors = anchors[times == 1]
        self.anchor_starts = first[times == 1]

    def signs(self) -> Iterator[Signs]:
        yield Signs("answers", self.anchor_width, self.anchors)
        lengths = np.arange(max(self.size - _MAX_EXTRA_ROWS, 0), self.size + _MAX_EXTRA_ROWS + 1)
        yield Signs("lengths", 1, lengths.astype(np.uint64))

    def note(self, piece: Piece) -> ColumnNotes:
        notes: ColumnNotes = {}
        for reading in piece.readings:
            for column in reading:
                for name, shift in self._shifts(column).items():
                    starts = self.starts + shift
                    item = np.flatnonzero((starts >= 0) & (starts + len(self.span) <= len(column.cells)))
                    pairs = Pairs(item, column.answers[starts[item, None] + self.span])
                    notes[name, column.name] = pairs, len(column.cells)
        return notes

    def _shifts(self, column: Column) -> dict[str, int]:
        """How many rows further down the column may have the gold's first answer."""
        shifts = {}
        extra_rows = len(column.cells) - self.size
        if abs(extra_rows) <= _MAX_EXTRA_ROWS:
            shifts["end to end"] = extra_rows
        if look_up(self.anchors, column.sorted_runs("answers", self.anchor_width))[0].any():
            is_known, position = look_up(run_hashes(column.answers, self.anchor_width), self.anchors)
            distances = np.flatnonzero(is_known) - self.anchor_starts[position]
            seen, times = np.unique(distances, return_counts=True)
            shifts["anchored"] = int(seen[times.argmax()])
        return shifts


class WordSearch(Search[tuple[Ints, int]]):
    """An item is a text, and is found when a file has all its phrases, whatever stands around them."""

    def __init__(self, texts: list[Hashes], given: Sequence[str], usual_words: int) -> None:
        self.width = min(_WORDS_A_PHRASE, usual_words)
        self.may_be_given = not given
        self.may_be_excerpts = usual_words <= _MAX_WORDS_OF_AN_EXCERPT
        texts = list({words.tobytes(): words for words in texts}.values())
        self.sizes = np.array([len(words) for words in texts])
        item = np.repeat(np.arange(len(texts)), self.sizes)
        phrases = run_hashes(np.concatenate(texts), self.width)
        is_within_a_text = item[: len(phrases)] == item[self.width - 1 :]
        public = run_hashes(word_hashes("\n".join(given)), self.width)
        is_secret = is_within_a_text & ~np.isin(phrases, public)
        self.item = item[: len(phrases)][is_secret]
        self.known, self.phrase = np.unique(phrases[is_secret], return_inverse=True)
        self.phrases = np.bincount(self.item, minlength=len(texts))
        self.counted = self.phrases > 0

    def signs(self) -> Iterator[Signs]:
        yield Signs("words", self.width, self.known)

    def note(self, piece: Piece) -> tuple[Ints, int]:
        _, position = look_up(run_hashes(piece.words, self.width), self.known)
        return np.unique(position), len(piece.words)

    def findings(self, notes: Sequence[tuple[Ints, int]], agreement: float) -> Iterator[Found]:
        if not any(len(position) for position, _ in notes):
            return
        is_seen = np.zeros(len(self.known), np.bool_)
        for position, _ in notes:
            is_seen[position] = True
        seen = np.bincount(self.item, is_seen[self.phrase], len(self.sizes))
        is_whole = self.counted & (seen == self.phrases)
        is_touched = self.counted & (seen >= self.phrases / 4)
        words = self.sizes[is_whole].sum()
        # A system's output gets some texts right, but far more of them partly right.
        if words and words >= agreement / 2 * self.sizes[is_touched].sum():
            file_words = sum(size for _, size in notes)
            yield Found(np.flatnonzero(is_whole), words / self.sizes[self.counted].sum(), words / file_words)


def searches_for(key: AnswerKey) -> Iterator[ColumnSearch | WordSearch]:
    if not len(key.answers):
        return
    if isinstance(key, TextAnswers):
        texts = [word_hashes(answer) for answer in key.answers]
        usual_words = _median([len(words) for words in texts])
        if usual_words >= _MIN_WORDS_OF_A_TEXT and not are_labels(answer_hashes(key.answers)):
            yield WordSearch(texts, key.given, usual_words)
        elif not key.given:
            yield from searches_for(RowAnswers(key.answers))
    elif isinstance(key, TokenAnswers):
        width = min(_TOKENS_AN_ITEM, _median(key.lengths))
        starts = _item_starts(key.lengths, width)
        yield TokenSearch(key, starts, width)
        yield OrderSearch(answer_hashes(key.answers), starts, width)
    elif key.keys:
        by_text = _median([len(cell.split()) for cell in key.keys[0]]) > 2
        keys = [key_hashes(cells) for cells in key.keys]
        yield KeySearch(answer_hashes(key.answers), keys, np.arange(len(key.answers)), 1, by_text=by_text)
    else:
        yield OrderSearch(answer_hashes(key.answers), np.arange(len(key.answers)), 1)


def _item_starts(lengths: Sequence[int], width: int) -> Ints:
    """Runs of tokens that cover each long enough sentence, so that the order of sentences does not matter."""
    starts = []
    first = 0
    for length in lengths:
        if length >= width:
            last = first + length - width
            starts += [*range(first, last, width), last]
        first += length
    return np.array(starts)


def _median(sizes: Sequence[int]) -> int:
    return max(int(np.median(sizes)), 1)
