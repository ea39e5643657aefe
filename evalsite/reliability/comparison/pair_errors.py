"""The standard error of the difference between every two systems that were scored on the same documents."""

from collections.abc import Iterator, Sequence

import numpy as np

from evalsite.common.arrays import Floats, Ints
from evalsite.reliability.intervals.dependence import (
    DIFFERENCE_ODDS,
    MEASURED,
    Overlap,
    combined_df,
    measure_dependence,
    waves_by_band,
)
from evalsite.reliability.intervals.evidence import Evidence
from evalsite.reliability.intervals.jackknife import FEWEST_DF, score_effects
from evalsite.reliability.intervals.macro import LabelScores
from evalsite.scoring.counts import Sums
from evalsite.scoring.items import ItemSets
from evalsite.scoring.metrics import Metric

# Five documents that all favour one system are still a 1 in 16 chance.
FEWEST_TELLING_DOCUMENTS = 6
# Of the variance that rare labels hide in a macro average, the share that two systems do not have in common.
HIDDEN_SHARE = 0.25
STRIP_ROWS = 32
ALL = slice(None)


def strips(systems: int) -> Iterator[tuple[slice, slice]]:
    """The rows and columns of strips that cover the upper half of a table of all pairs.

    Work on a strip needs little memory, however many systems there are.
    """
    for start in range(0, systems, STRIP_ROWS):
        yield slice(start, start + STRIP_ROWS), slice(start, None)


def products_of_differences(x: Floats, y: Floats, rows: slice = ALL, columns: slice = ALL) -> Floats:
    """(x[a] - x[b]) · (y[a] - y[b]) for each row a and column b, or zero where that is negative."""
    own = np.einsum("ij,ij->i", x, y)
    across = x[rows] @ y[columns].T
    back = across if x is y else y[rows] @ x[columns].T
    return np.maximum(np.add.outer(own[rows], own[columns]) - across - back, 0)


class PairErrors:
    """It holds what each system brings to its pairs."""

    def __init__(
        self, metric: Metric, systems: Sequence[Sums], evidence: Sequence[Evidence], overlap: Overlap
    ) -> None:
        self._span = metric.scale.span
        self._overlap = overlap
        self._values = np.array([each.value for each in evidence])
        self._effects = np.array([score_effects(metric, groups) for groups in systems])
        self._bands = waves_by_band(self._effects) if overlap == MEASURED else []
        self._used = np.array([each.documents for each in evidence])
        self._targets = max(each.targets for each in evidence)
        self._digests = np.array([_digests(groups) for groups in systems])

        # The jackknife cannot see the chance in a score such as 3 right out of 3, nor that in rare labels.
        own = np.array([max(e.variance, e.independent_variance if e.rare else 0, 1e-30) for e in evidence])
        seen = (self._effects**2).sum(axis=1)
        self._unseen = np.maximum(own * self._span**2 - seen, 0) * [each.rare for each in evidence]
        labels = (LabelScores.find(metric, groups.total()) for groups in systems)
        self._hidden = np.array([each.hidden_variance if each and each.is_macro else 0 for each in labels])
        self._own = own
        # A system whose rarer outcome is in few documents has few degrees of freedom, and little variance.
        self._shares = own / [each.df for each in evidence]

    def between(self, rows: slice, columns: slice) -> tuple[Floats, Floats]:
        """Each difference's standard error and degrees of freedom."""

        def of_pairs(function: np.ufunc, figures: np.ndarray) -> np.ndarray:
            return function.outer(figures[rows], figures[columns])

        effects = self._effects
        documents = np.maximum(of_pairs(np.maximum, self._used), 1)
        # `jackknife_variance` of each difference of effects, for all pairs at once.
        squares = products_of_differences(effects, effects, rows, columns)
        if self._overlap == MEASURED:
            factor, df_left = self._dependence(rows, columns).reshape(2, *squares.shape)
            squares *= factor
        elif self._overlap:
            neighbours = products_of_differences(effects[:, 1:], effects[:, :-1], rows, columns)
            squares += 2 * self._overlap * neighbours
        variance = squares * (documents - 1) / documents
        variance += of_pairs(np.add, self._unseen) + HIDDEN_SHARE * of_pairs(np.maximum, self._hidden)

        differing = self._differing_documents(rows, columns)
        # What tossing a coin for each of those documents gives, at the least.
        by_chance = of_pairs(np.subtract, self._values) ** 2 / np.maximum(differing, 1)
        variance = np.where(differing < FEWEST_TELLING_DOCUMENTS, np.maximum(variance, by_chance), variance)
        widest = max(self._span, self._values.max()) ** 2
        variance = np.where(documents < 2, np.maximum(variance, widest), variance)

        df = of_pairs(np.add, self._own) / of_pairs(np.add, self._shares)
        df = np.minimum(df, np.maximum(differing - 1, FEWEST_DF))
        if self._overlap == MEASURED:
            df = combined_df(df, df_left)
        return np.where(differing > 0, np.sqrt(variance), 0), df

    def _dependence(self, rows: slice, columns: slice) -> Floats:
        """`measure_dependence` for each pair, row by row."""
        powers = [products_of_differences(band, band, rows, columns).ravel() for band in self._bands]
        count = self._effects.shape[1]
        return np.array(measure_dependence(np.column_stack(powers), count, self._targets, DIFFERENCE_ODDS))

    def _differing_documents(self, rows: slice, columns: slice) -> Ints:
        """For each pair, the number of documents in which their counts differ."""
        others = self._digests[columns]
        packed = (np.packbits(others != digest, axis=1) for digest in self._digests[rows])
        return np.array([np.bitwise_count(bits).sum(axis=1, dtype=np.int64) for bits in packed])


def _digests(documents: Sums) -> Floats:
    """A number for each document that changes with any of its counts."""
    columns = [each.digests() if isinstance(each, ItemSets) else each for each in documents.columns.values()]
    counts = np.column_stack(columns)
    return (counts * np.random.default_rng(0).random(counts.shape[1])).sum(axis=1)
