"""Translation edit rate (Snover et al. 2006), from the edits that sacrebleu finds in each segment."""

from collections.abc import Sequence

import numpy as np

from evalsite.common.arrays import Floats
from evalsite.common.scales import Rate
from evalsite.scoring.metrics import Metric, ratio

COLUMNS = ("ter_edits", "ter_reference_length")


def _rate(edits: Floats, words: Floats) -> Floats:
    # As in sacrebleu, any edit to an empty reference gives 1.
    return np.where(words > 0, ratio(edits, words), edits > 0)


TER = Metric("ter", "TER", COLUMNS, _rate, lambda _, words: words, "words", scale=Rate(), options=())


def ter_columns(
    references: Sequence[Sequence[str]], lines: Sequence[str], segments: int, *, asian: bool
) -> dict[str, Floats]:
    """With `asian`, each Chinese or Japanese character is a word. Spare lines join the last segment."""
    from sacrebleu.metrics import TER as Scorer

    scorer = Scorer(normalized=asian, asian_support=asian)
    rows = []
    for number, line in enumerate(lines):
        score = scorer.sentence_score(line, [reference[number] for reference in references])
        rows.append((score.num_edits, score.ref_length))
    table = np.add.reduceat(np.array(rows, np.float64), np.arange(segments))
    return dict(zip(COLUMNS, table.T, strict=True))
