"""GLEU (Napoles et al. 2015, 2016): n-gram precision, with a penalty for keeping what a reference changed.

The published scorer draws one reference for each sentence, 500 times, and averages the scores. Here each
sentence's counts are the mean over its references, which is what those draws give on average.
"""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from evalsite.common.arrays import Floats
from evalsite.scoring.metrics import Metric, first_column, ratio

ORDERS = range(1, 5)
COLUMNS = (
    "gleu_reference_length",
    *(f"gleu_{part}_{order}" for part in ("matched", "total") for order in ORDERS),
)

Tokens = Sequence[str]


def _gleu(reference_length: Floats, *ngrams: Floats) -> Floats:
    matched = np.stack(ngrams[: len(ORDERS)])
    total = np.stack(ngrams[len(ORDERS) :])
    brevity = np.exp(np.minimum(0, 1 - ratio(reference_length, total[0])))
    return brevity * np.maximum(ratio(matched, total), 0).prod(axis=0) ** (1 / len(ORDERS))


GLEU = Metric("gleu", "GLEU", COLUMNS, _gleu, first_column, options=())


def gleu_columns(
    sources: Sequence[Tokens], references: Sequence[Sequence[Tokens]], outputs: Sequence[Tokens]
) -> dict[str, Floats]:
    rows = [_sentence(*sentence) for sentence in zip(sources, references, outputs, strict=True)]
    return dict(zip(COLUMNS, np.array(rows, np.float64).T, strict=True))


def _sentence(source: Tokens, references: Sequence[Tokens], output: Tokens) -> list[float]:
    matched = []
    total = []
    for order in ORDERS:
        given = _ngrams(output, order)
        kept = given & _ngrams(source, order)
        credit = 0
        for reference in references:
            wanted = _ngrams(reference, order)
            wrongly_kept = sum(times for ngram, times in kept.items() if ngram not in wanted)
            credit += max(0, (given & wanted).total() - wrongly_kept)
        matched.append(credit / len(references))
        total.append(given.total())
    return [sum(map(len, references)) / len(references), *matched, *total]


def _ngrams(tokens: Tokens, order: int) -> Counter[tuple[str, ...]]:
    return Counter(zip(*(tokens[start:] for start in range(order)), strict=False))
