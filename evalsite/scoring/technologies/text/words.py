"""Normalises strings, and cuts them into the words that each metric counts."""

import re
import string
import unicodedata
from collections.abc import Callable, Sequence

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


def _in_ascii(character: str) -> str:
    return character if character.isascii() and character.isalnum() else " "


_WITHOUT_PUNCTUATION = _CharacterTable(_unless_punctuation)
_ROUGE_CHARACTERS = {"unicode": _CharacterTable(_in_any_script), "ascii": _CharacterTable(_in_ascii)}


def normalised(texts: list[str], *, lowercase: bool, strip_punctuation: bool, squad: bool) -> list[str]:
    if lowercase:
        texts = [text.casefold() for text in texts]
    if strip_punctuation:
        texts = [" ".join(text.translate(_WITHOUT_PUNCTUATION).split()) for text in texts]
    if squad:
        texts = [text.lower().translate(_WITHOUT_ASCII_PUNCTUATION) for text in texts]
        texts = [" ".join(_ARTICLES.sub(" ", text).split()) for text in texts]
    return texts


def spaced_words(texts: Sequence[str]) -> list[str]:
    """The texts with one space between words. As in jiwer, a lone no-break space parts no words."""
    return [text if text.isprintable() and "  " not in text else _SPACES.sub(" ", text) for text in texts]


def spaced_rouge_words(texts: Sequence[str], characters: str) -> list[str]:
    """The texts in lower case, with spaces around each run of letters and digits and nothing else."""
    table = _ROUGE_CHARACTERS[characters]
    return [text.lower().translate(table) for text in texts]
