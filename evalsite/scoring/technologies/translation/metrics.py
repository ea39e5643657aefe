"""chrF, BLEU and translation edit rate (Snover et al. 2006), with their counts for each segment."""

from collections.abc import Callable, Sequence
from functools import cache, partial

import numpy as np

from evalsite.common.arrays import Floats, Ints
from evalsite.common.scales import Rate
from evalsite.scoring.counts import Column
from evalsite.scoring.formulas.lazy_columns import LazyColumns
from evalsite.scoring.metrics import Metric, first_column, ratio
from evalsite.scoring.technologies.translation import statistics

_TER_COLUMNS = ("ter_edits", "ter_reference_length")


def headline_metrics(word_order: int) -> list[Metric]:
    chrf_title = "chrF" + "+" * word_order
    return [
        _of_segments("chrf", chrf_title, statistics.chrf_columns(word_order), statistics.chrf, "word_order"),
        _of_segments("bleu", "BLEU", statistics.BLEU_COLUMNS, statistics.bleu, "tokenize"),
    ]


def count_limits() -> tuple[tuple[str, str], ...]:
    limits = [("segments", "sentences")]
    for n in range(1, statistics.BLEU_ORDER + 1):
        limits.append((f"bleu_matched_{n}", f"bleu_total_{n}"))
    for n in range(1, statistics.CHARACTER_ORDER + 1):
        limits += [(f"chrf_matched_{n}", f"chrf_total_{n}"), (f"chrf_matched_{n}", f"chrf_reference_{n}")]
    return tuple(limits)


def headline_columns(
    prepared: Sequence[statistics.Statistics], lines: list[str], segments: int
) -> LazyColumns:
    """A metric's columns are counted when one is first read, so that BLEU alone does not pay for chrF."""

    @cache
    def table(metric: int) -> Ints:
        # Text opposite the blank lines that end a gold counts, as in sacrebleu, with the last segment.
        return np.add.reduceat(prepared[metric].count(lines), np.arange(segments), axis=1)

    def column(metric: int, row: int) -> Column:
        return table(metric)[row]

    counters: dict[str, Callable[[], Column]] = {"segments": lambda: np.ones(segments, np.int64)}
    for metric, each in enumerate(prepared):
        for row, name in enumerate(each.columns):
            counters[name] = partial(column, metric, row)
    return LazyColumns(counters)


def _of_segments(
    key: str, title: str, columns: Sequence[str], formula: Callable[..., Floats], option: str
) -> Metric:
    def value(_segments: Floats, *sums: Floats) -> Floats:
        return formula(*sums)

    options = ("lowercase", option)
    return Metric(key, title, ("segments", *columns), value, first_column, "segments", options=options)


def _rate(edits: Floats, words: Floats) -> Floats:
    # As in sacrebleu, any edit to an empty reference gives 1.
    return np.where(words > 0, ratio(edits, words), edits > 0)


TER = Metric("ter", "TER", _TER_COLUMNS, _rate, lambda _, words: words, "words", scale=Rate(), options=())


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
    return dict(zip(_TER_COLUMNS, table.T, strict=True))
