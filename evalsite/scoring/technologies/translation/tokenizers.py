"""Chooses BLEU's tokenizer from the script of the references."""

import re
from collections.abc import Sequence
from importlib.util import find_spec

from evalsite.common.errors import InputError

# Those that cut text which has no spaces.
SEGMENTING = ("zh", "ja-mecab", "char")
SAMPLED_LINES = 1_000
# Low, because a name in Latin letters takes several times the characters of a word in these scripts.
UNSPACED_SHARE = 0.2
KANA_SHARE = 0.1
_LETTER = re.compile(r"[^\W\d_]")
_HAN = re.compile("[\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U000323af]")
_KANA = re.compile("[\u3041-\u30fa\uff66-\uff9d]")
# Thai, Lao, Tibetan, Burmese and Khmer.
_OTHER_UNSPACED = re.compile("[\u0e00-\u109f\u1780-\u17ff]")


def tokenizer_for(references: Sequence[str]) -> str:
    text = "".join(references[:: len(references) // SAMPLED_LINES + 1])
    han = len(_HAN.findall(text))
    kana = len(_KANA.findall(text))
    other = len(_OTHER_UNSPACED.findall(text))
    unspaced = han + kana + other
    if not unspaced or unspaced <= UNSPACED_SHARE * len(_LETTER.findall(text)):
        return "13a"
    if other > han + kana:
        return "char"
    if kana <= KANA_SHARE * han:
        return "zh"
    return "ja-mecab" if _has_mecab() else "char"


def count_unspaced_letters(text: str) -> int:
    """The letters of scripts that put no space between words."""
    return sum(len(script.findall(text)) for script in (_HAN, _KANA, _OTHER_UNSPACED))


def require_tokenizer(name: str) -> None:
    if name == "ja-mecab" and not _has_mecab():
        fix = "Install evalsite with its extra `ja`, or set the option tokenize to char."
        raise InputError("The tokenizer ja-mecab needs MeCab.", fix)


def _has_mecab() -> bool:
    return find_spec("MeCab") is not None and find_spec("ipadic") is not None
