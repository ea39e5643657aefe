"""Cuts lines into the words that BLEU and chrF++ count. BLEU's rules are sacrebleu's tokenizers.

Where the rules allow, they are applied to short pieces, which recur.
"""

import re
import string
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache, partial
from itertools import chain
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from evalsite.common.arrays import Ints, Strings, arrow, distinct_words, ints, strings, take

Tokenizer = Callable[[str], str]

# The commonest of the characters that the tokenizer `zh` sets apart.
_HAN_RUN = re.compile("([\u4e00-\u9fa5]+)")
_ANY_HAN = "\u4e00"
_ANY_LETTER = "a"
# For chrF++, a mark at the end of a word comes off. Only failing that does one at its start.
_MARK = f"[{re.escape(string.punctuation)}]"
_WORD_AND_MARK = re.compile(rf"(\S+)({_MARK})(?!\S)|({_MARK})(\S+)|(\S+)")


@dataclass(frozen=True)
class Words:
    """The words of several texts in turn."""

    vocabulary: Strings
    # Each word's position in the vocabulary.
    codes: Ints
    # Where each text starts, and last where they end.
    starts: Ints


def bleu_words(lines: list[str], tokenizer: Any) -> Words:
    if tokenizer.signature() == "13a":
        # Its rules never look past a space, and each needs a mark to act on.
        return _word_by_word(lines, partial(_with_marks, tokenizer))
    return _split(strings(tokenised(lines, tokenizer)))


def chrf_words(lines: list[str]) -> Words:
    return _word_by_word(lines, lambda word: " ".join(chain.from_iterable(_WORD_AND_MARK.findall(word))))


def tokenised(lines: list[str], tokenizer: Any) -> list[str]:
    """The lines with one space between tokens."""
    if tokenizer.signature() == "zh":
        return [" ".join(_between_han(line, tokenizer)) for line in lines]
    return [" ".join(tokenizer(line).split()) for line in lines]


def _split(texts: Strings) -> Words:
    """Cuts at ASCII's white space alone."""
    codes, vocabulary, starts = distinct_words(pc.ascii_split_whitespace(texts))
    return Words(vocabulary, codes, starts)


def _word_by_word(lines: list[str], cut: Tokenizer) -> Words:
    """Cuts each distinct word once, unless it is all letters and digits. `cut` sees to unusual spaces."""
    words = _split(strings(lines))
    has_marks = pc.invert(pc.utf8_is_alnum(words.vocabulary))
    spaced = [cut(word) for word in words.vocabulary.filter(has_marks).to_pylist()]
    parts = _split(pc.replace_with_mask(words.vocabulary, has_marks, strings(spaced)))
    parts_by_word = pa.LargeListArray.from_arrays(arrow(parts.starts), arrow(parts.codes))
    in_turn = take(parts_by_word, words.codes)
    return Words(parts.vocabulary, ints(in_turn.values), ints(in_turn.offsets)[words.starts])


# The outputs for one test set share most of their words.
@lru_cache(2**16)
def _with_marks(tokenizer: Tokenizer, word: str) -> str:
    stem = word[:-1]
    if stem.isalpha():
        # One mark after any letters is cut in the same way.
        return stem + tokenizer(_ANY_LETTER + word[-1]).removeprefix(_ANY_LETTER)
    return tokenizer(word)


def _between_han(line: str, tokenizer: Tokenizer) -> list[str]:
    """`zh` makes a token of each Han character, and its other rules never look past one."""
    pieces = _HAN_RUN.split(line)
    words: list[str] = []
    for number, piece in enumerate(pieces):
        is_han = number % 2 == 1
        if is_han:
            words.extend(piece)
        elif piece:
            # A mark is cut differently at the edge of a line, so each neighbour has a stand-in.
            before = _ANY_HAN if number > 0 else ""
            after = _ANY_HAN if number < len(pieces) - 1 else ""
            words += tokenizer(before + piece + after).removeprefix(before).removesuffix(after).split()
    return words
