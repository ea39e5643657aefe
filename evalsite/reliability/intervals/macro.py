"""Averages over labels. In a macro average, rare labels hide more than the jackknife can see."""

import math
from dataclasses import dataclass

import numpy as np

from evalsite.common.arrays import Bools, Floats
from evalsite.scoring.counts import Sums
from evalsite.scoring.metrics import Metric

# A set of labels has a long tail when one has few targets, both in number and beside the average label.
FEWEST_LABELS = 5
FEW_TARGETS = 10
TIMES_RARER = 30
# A long tail hides one label for each factor of e by which the average label's targets fall short of this.
WELL_SAMPLED = 4_500
# Of the labels that Chao's estimate adds, the share allowed to score zero.
CHAO_SHARE = 0.5
# Of the score that a barely seen label lacks, the share that it may gain on more data.
RECOVERY = 0.7


@dataclass(frozen=True)
class LabelScores:
    """The targets and the score of each label that occurs, for a metric that averages over labels."""

    metric: Metric
    present: Bools
    targets: Floats
    scores: Floats
    average: float

    @classmethod
    def find(cls, metric: Metric, total: Sums) -> "LabelScores | None":
        """None unless the metric is a plain proportion, and all its columns are tallies."""
        shapes = {total[name].shape for name in metric.columns}
        if len(shapes) > 1 or shapes == {()}:
            return None
        if metric.scale.bounds != (0, 1) or not metric.scale.counts_events:
            return None
        by_label = _label_by_label(total.only(metric.columns))
        targets = metric.targets(by_label)
        present = targets > 0
        return cls(
            metric, present, targets[present], metric.value(by_label)[present], float(metric.value(total))
        )

    @property
    def is_macro(self) -> bool:
        return self.metric.macro and len(self.scores) > 1

    @property
    def independent_variance(self) -> float:
        weights = 1 / len(self.targets) if self.is_macro else self.targets / self.targets.sum()
        return float(np.sum(weights**2 * self.scores * (1 - self.scores) / self.targets))

    def value(self, sums: Sums) -> Floats:
        """The macro average over the same labels: a label outlives the loss of its only document."""
        by_label = _label_by_label(
            sums.only(self.metric.columns).map(lambda column: column[..., self.present])
        )
        return np.where(self.metric.targets(by_label) > 0, self.metric.value(by_label), self.scores).mean(-1)

    @property
    def hidden_variance(self) -> float:
        """What the jackknife misses in labels that are nearly always right, or nearly always wrong."""
        n = self.targets
        score = self.scores
        smoothed = (score * n + 0.5) / (n + 1)
        missed = smoothed * (1 - smoothed) / (n + 1) - score * (1 - score) / n
        return float(np.maximum(missed, 0).sum()) / len(n) ** 2

    @property
    def shortfall(self) -> float:
        """How much higher the average may be: a label that occurs only as a false alarm scores zero."""
        barely_seen = RECOVERY * float(np.mean((1 - self.scores) * np.exp(-self.targets)))
        # So does a label of the task's own that has not occurred. It may do as well as the others.
        not_seen = max(float(self.scores.mean()) - self.average, 0.0)
        return barely_seen + not_seen

    @property
    def unseen_share(self) -> float:
        """The share of all labels that may not have occurred yet, and that may score zero when they do."""
        n = self.targets
        labels = len(n)
        if labels < FEWEST_LABELS or n.min() >= min(max(n.mean() / TIMES_RARER, 2), FEW_TARGETS):
            return 0.0
        once = np.count_nonzero(n <= 1)
        twice = np.count_nonzero((n > 1) & (n <= 2))
        unseen = max(min(math.log(WELL_SAMPLED / n.mean()), labels / FEWEST_LABELS), 1)
        unseen += CHAO_SHARE * once * (once - 1) / (2 * (twice + 1))
        return float(unseen / (labels + unseen))


def _label_by_label(sums: Sums) -> Sums:
    """Each label as if it were the only one, so that a metric gives a score for each."""
    return sums.map(lambda column: column[..., None])
