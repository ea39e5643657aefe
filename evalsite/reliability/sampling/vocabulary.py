"""The words of a corpus as numbers, for finding its documents. Text without spaces gives runs of letters."""

import math
from dataclasses import dataclass

import numpy as np
import pyarrow.compute as pc

from evalsite.common.arrays import Ints, Strings, distinct, ints
from evalsite.scoring.corpus import Corpus

# In characters. Where the average word is longer, spaces do not divide the text into words.
LONGEST_AVERAGE_WORD = 12
# A run of characters stands in for a word when it is about this unlikely.
BITS_IN_A_WORD = 18
LONGEST_RUN = 8
# Where a character tells more than this, as in Chinese and Japanese, most words have two.
IDEOGRAPHIC_BITS = 7
_PUNCTUATION = "!\"'(),.:;?[]«»“”„¿¡…।،"
_MIXER = np.uint64(0x9E3779B97F4A7C15)


@dataclass(frozen=True)
class Words:
    """For each word of a text: a number that is the same for the same word, and its sentence."""

    word: Ints
    sentence: Ints

    def among(self, order: Ints, sentences: int) -> "Words":
        """Those of the sentences in `order`, which are numbered by their place in it."""
        place = np.full(sentences, -1)
        place[order] = np.arange(len(order))
        sentence = place[self.sentence]
        inside = sentence >= 0
        return Words(self.word[inside], sentence[inside])


def words_of(corpus: Corpus) -> Words | None:
    """From the corpus's own words, or else from the text that came with its rows."""
    if corpus.read_words and corpus.word_types is not None and not corpus.marks.text_only:
        sentence: Ints = np.repeat(np.arange(corpus.sentences), corpus.tokens)
        return _character_runs(corpus.read_words(), sentence) or Words(corpus.word_types, sentence)
    text = corpus.marks.read_text() if corpus.marks.read_text else None
    if text is None:
        return None
    split = pc.utf8_split_whitespace(pc.utf8_lower(text))
    words = pc.utf8_trim(pc.list_flatten(split), _PUNCTUATION)
    sentence = ints(pc.list_parent_indices(split))
    return _character_runs(words, sentence) or Words(distinct(words)[0], sentence)


def _character_runs(words: Strings, sentence: Ints) -> Words | None:
    """None for text that spaces divide into words."""
    lengths = ints(pc.utf8_length(words))
    if lengths.sum() <= LONGEST_AVERAGE_WORD * len(lengths):
        return None
    characters = np.frombuffer("".join(words.to_pylist()).encode("utf-32-le"), np.uint32)
    sentence = np.repeat(sentence, lengths)
    shares = np.bincount(characters) / len(characters)
    bits = float(-shares[shares > 0] @ np.log2(shares[shares > 0]))
    length = min(math.ceil(BITS_IN_A_WORD / max(bits, 1)), LONGEST_RUN)
    # A word of letters gives several runs that overlap. One in so many is kept, the same ones everywhere.
    overlapping = 2 * length - 1
    if bits > IDEOGRAPHIC_BITS:
        length = 2
        overlapping = 1
    starts = len(characters) - length + 1
    hashes = np.zeros(starts, np.uint64)
    for offset in range(length):
        hashes = (hashes + characters[offset : offset + starts]) * _MIXER
    kept = (hashes >> np.uint64(40)) % np.uint64(overlapping) == 0
    kept &= sentence[:starts] == sentence[length - 1 :]
    return Words(np.unique(hashes[kept], return_inverse=True)[1], sentence[:starts][kept])
