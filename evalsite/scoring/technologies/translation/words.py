"""Cuts lines into BLEU's tokens with sacrebleu's tokenizers.

A tokenizer remembers its results. So where its rules allow, it is given short pieces, which recur.
"""

import re
from collections.abc import Callable
from typing import Any

Tokenizer = Callable[[str], str]

# The commonest of the characters that the tokenizer `zh` sets apart.
_HAN_RUN = re.compile("([\u4e00-\u9fa5]+)")
_ANY_HAN = "\u4e00"
_ANY_LETTER = "a"


def split_words(lines: list[str], tokenizer: Any) -> list[list[str]]:
    name = tokenizer.signature()
    if name == "13a":
        return [_word_by_word(line, tokenizer) for line in lines]
    if name == "zh":
        return [_between_han(line, tokenizer) for line in lines]
    return [tokenizer(line).split() for line in lines]


def _word_by_word(line: str, tokenizer: Tokenizer) -> list[str]:
    """The rules of `13a` never look past a space, and each needs a mark to act on."""
    words = [word if word.isalnum() else _with_marks(word, tokenizer) for word in line.split()]
    return " ".join(words).split()


def _with_marks(word: str, tokenizer: Tokenizer) -> str:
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
