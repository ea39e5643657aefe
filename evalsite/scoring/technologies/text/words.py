"""Normalises strings, and cuts them into the words that each metric counts."""

import re
import string
import unicodedata
from collections.abc import Callable, Sequence

import numpy as np

from evalsite.common.arrays import Strings, strings, strings_between

_NOT_ASCII = re.compile(r"[^\x00-\x7f]+")
_SPACES = re.compile(r"\s\s+")
_ARTICLES = re.compile(r"\b(a|an|the)\b")
_WITHOUT_ASCII_PUNCTUATION = str.maketrans("", "", string.punctuation)
# Scripts that put no spaces between words, by the start of their characters' Unicode names.
_UNSPACED = (
    "CJK",
    "IDEOGRAPHIC",
    "HIRAGANA",
    "KATAKANA",
    "HALFWIDTH KATAKANA",
    "THAI",
    "LAO",
    "KHMER",
    "MYANMAR",
)


class _CharacterTable(dict[int, str]):
    """A table for `str.translate` that works out each character's replacement when it is first met."""

    def __init__(self, replace: Callable[[str], str]) -> None:
        self._replace = replace

    def __missing__(self, code: int) -> str:
        self[code] = self._replace(chr(code))
        return self[code]


def _unless_punctuation(character: str) -> str:
    return "" if unicodedata.category(character).startswith("P") else character


def _in_any_script(character: str) -> str:
    if unicodedata.category(character)[0] not in "LMN":
        return " "
    return f" {character} " if unicodedata.name(character, "").startswith(_UNSPACED) else character


_WITHOUT_PUNCTUATION = _CharacterTable(_unless_punctuation)
_IN_ANY_SCRIPT = _CharacterTable(_in_any_script)
# ASCII letters in lower case, a space for other ASCII signs, and the bytes of other characters as they are.
_ROUGE_BYTES = bytes(code if code > 127 or chr(code).isalnum() else ord(" ") for code in range(256)).lower()


def normalised(texts: list[str], *, lowercase: bool, strip_punctuation: bool, squad: bool) -> list[str]:
    if lowercase:
        texts = [text.casefold() for text in texts]
    if strip_punctuation:
        texts = [" ".join(text.translate(_WITHOUT_PUNCTUATION).split()) for text in texts]
    if squad:
        texts = [text.lower().translate(_WITHOUT_ASCII_PUNCTUATION) for text in texts]
        texts = [" ".join(_ARTICLES.sub(" ", text).split()) for text in texts]
    return texts


def spaced_words(texts: Sequence[str]) -> Strings:
    """The texts with spaces between words. As in jiwer, a lone no-break space parts no words."""
    return strings([text if text.isprintable() else _SPACES.sub(" ", text) for text in texts])


def spaced_rouge_words(texts: Sequence[str], characters: str) -> Strings:
    """The texts in lower case, with spaces around each run of letters and digits and nothing else."""

    def replace_run(run: re.Match[str]) -> str:
        return run[0].translate(_IN_ANY_SCRIPT) if characters == "unicode" else " "

    joined = strings(
        [text if text.isascii() else _NOT_ASCII.sub(replace_run, text.lower()) for text in texts]
    )
    _, offsets, data = joined.buffers()
    return strings_between(bytes(data).translate(_ROUGE_BYTES), np.frombuffer(offsets, np.int32))
