"""The sentences of an M2 file with their edits made, and the forms in which a copy may hold them."""

from collections.abc import Sequence
from itertools import groupby, pairwise

import numpy as np

from evalsite.scoring.answer_keys import TextAnswers
from evalsite.scoring.technologies.grammar.m2 import M2, NO_CORRECTION, UNCORRECTED

# An `A` line is like many others. After so many words of its sentence, it is not.
_WORDS_BEFORE_AN_EDIT = 5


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


def grammar_answer_keys(m2: M2) -> list[TextAnswers]:
    """The gold as the lines of an M2 file, and as each annotator's corrected sentences."""
    edits = m2.edits
    corrected: dict[int, list[str]] = {}
    annotated = []
    for reading, group in groupby(range(len(edits)), lambda row: int(edits.reading[row])):
        rows = list(group)
        sentence = int(m2.sentence_of[reading])
        annotator = reading - int(m2.first_readings[sentence])
        corrected.setdefault(annotator, []).append(" ".join(corrected_tokens(m2, sentence, rows)))
        if annotator == 0:
            first = rows[0]
            ending = " ".join(m2.tokens[sentence][-_WORDS_BEFORE_AN_EDIT:])
            kind = edits.types[edits.type[first]]
            annotated.append(f"{ending} A {edits.start[first]} {edits.end[first]} {kind}")
    return [TextAnswers(texts, given=m2.sentences) for texts in (annotated, *corrected.values())]
