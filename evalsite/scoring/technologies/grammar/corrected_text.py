"""The sentences of an M2 file with their edits made."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from evalsite.scoring.technologies.grammar.m2 import M2, NO_CORRECTION, UNCORRECTED


def corrected_tokens(m2: M2, sentence: int, rows: Sequence[int]) -> list[str]:
    """A sentence after these edits. Of an edit's alternatives, the first is taken."""
    edits = m2.edits
    tokens = list(m2.tokens[sentence])
    for row in sorted(rows, key=lambda row: (edits.start[row], edits.end[row], row), reverse=True):
        if edits.types[edits.type[row]] != UNCORRECTED:
            correction = edits.alternatives(row)[0].replace(NO_CORRECTION, "")
            tokens[edits.start[row] : edits.end[row]] = correction.split()
    return tokens


def corrected_readings(m2: M2) -> list[list[list[str]]]:
    """For each sentence, its tokens as each of its annotators corrected them."""
    first_rows = np.searchsorted(m2.edits.reading, np.arange(len(m2.sentence_of) + 1)).tolist()
    readings: list[list[list[str]]] = [[] for _ in m2.sentences]
    for sentence, rows in zip(m2.sentence_of.tolist(), pairwise(first_rows), strict=True):
        readings[sentence].append(corrected_tokens(m2, sentence, range(*rows)))
    return readings
