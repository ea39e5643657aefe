"""A breakdown that sorts sentences into bands by a size, such as the length of their answer."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from evalsite.common.arrays import Ints
from evalsite.scoring.counts import Amounts, Column
from evalsite.scoring.formulas.lazy_columns import LazyColumns
from evalsite.scoring.metrics import Breakdown, Metric


@dataclass(frozen=True)
class Bands:
    key: str
    title: str
    # The largest size in each band but the last, which has no end.
    ends: Sequence[int]
    # The column that counts sentences, and the metrics to show.
    sentences: str
    metrics: Sequence[Metric]

    @property
    def breakdown(self) -> Breakdown:
        return Breakdown.of_metrics(
            self.key, self.title, self.metrics, ordered=True, counted=(self.sentences,)
        )

    def added_to(self, plain: Mapping[str, Column], sizes: Ints) -> LazyColumns:
        """The plain columns, and those of the breakdown for the bands that these sizes fall in."""

        def banded(column: str) -> Amounts:
            used, band = np.unique(np.searchsorted(self.ends, sizes), return_inverse=True)
            values = np.zeros((len(sizes), len(used)))
            values[np.arange(len(sizes)), band] = np.asarray(plain[column])
            return Amounts(values, tuple(map(self._label, used.tolist())))

        counters: dict[str, Callable[[], Column]] = {name: partial(plain.__getitem__, name) for name in plain}
        for column, tally in self.breakdown.tallies.items():
            counters[tally] = partial(banded, column)
        return LazyColumns(counters)

    def _label(self, band: int) -> str:
        if band == 0:
            return f"up to {self.ends[0]}"
        if band == len(self.ends):
            return f"over {self.ends[-1]}"
        return f"{self.ends[band - 1] + 1} to {self.ends[band]}"
