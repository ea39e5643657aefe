"""What intervals need to know of a gold, whatever its technology."""

import hashlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from evalsite.common.arrays import Floats, Ints, Strings, distinct
from evalsite.scoring.counts import Tally


@dataclass(frozen=True)
class Marks:
    """The document and the domain of each sentence, numbered from 0; None where the gold has no marks."""

    document: Ints | None = None
    domain: Ints | None = None
    domains: tuple[str, ...] = ()
    # Gives each sentence's text where that is not the corpus's own words, to show unmarked documents.
    read_text: Callable[[], Strings | None] | None = field(default=None, compare=False)
    # Whether the corpus's own words may not be used for that.
    text_only: bool = False


@dataclass(frozen=True)
class Corpus:
    """A "sentence" is a row of the counts: also a segment, a classified row or a word type."""

    # Tokens in each sentence; 1 for a row without text.
    tokens: Ints
    marks: Marks = Marks()
    # Gives all the tokens in order. A function, since a bare score does not need them.
    read_words: Callable[[], Strings] | None = None
    # The gold's entities, tags, classes or errors, in order.
    answers: Tally | None = None
    # The gold's number for each sentence, where its answers are numbers. Cards know a corpus by them.
    answer_numbers: Floats | None = None
    # Whether each sentence is one labelled row, so that the file may be sorted by label.
    one_answer_each: bool = False
    # Spelling: the misspelled words in order, labelled by word, for their type-token ratio.
    error_words: Tally | None = None
    # More candidate variables, each a part and a whole for each sentence, such as the share of deletions.
    shares: Mapping[str, tuple[Ints | Floats, Ints | Floats]] = field(default_factory=dict)
    # Shown wherever this corpus's scores are, to anyone: for instance, that its errors are seeded.
    notes: tuple[str, ...] = ()
    # Those of `notes` that draw on the answers. They wait while a part of the gold is hidden.
    notes_on_answers: tuple[str, ...] = ()
    # Shown beside the scores wherever counts may be, such as the error density. Never for participants.
    owner_notes: tuple[str, ...] = ()
    # For whoever owns the gold, such as repairs made while reading it. Never for participants.
    warnings: tuple[str, ...] = ()
    # Whether its words are what systems have to find, as a translation's references are.
    words_are_answers: bool = False
    # Whether `answer_numbers` are checksums of its answers, which no other corpus has by chance.
    numbers_are_checksums: bool = False
    # Which of several columns was read, with its first items. Never for participants.
    reading: str = ""

    @property
    def sentences(self) -> int:
        return len(self.tokens)

    @property
    def labels(self) -> tuple[str, ...]:
        return self.answers.labels if self.answers else ()

    @cached_property
    def word_types(self) -> Ints | None:
        """A number for each token, the same for the same word."""
        return distinct(self.read_words())[0] if self.read_words else None

    @cached_property
    def fingerprint(self) -> str:
        """Equal for two copies of a corpus, however each was saved. It holds no text."""
        answers = (self.answers.sentence, self.answers.label) if self.answers else ()
        digest = hashlib.sha256()
        for numbers in (self.tokens, self.word_types, *answers):
            if numbers is not None:
                digest.update(np.ascontiguousarray(numbers, "<i8").data)
        if self.answer_numbers is not None:
            digest.update(np.ascontiguousarray(self.answer_numbers, "<f8").data)
        return digest.hexdigest()
