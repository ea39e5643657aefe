"""What the regression is fitted on: how far each system's score on each unit lies from its overall score."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from evalsite.common.arrays import Floats, Ints
from evalsite.reliability.fitting.variables import DENSITY, QUALITY
from evalsite.reliability.sampling.design import Design
from evalsite.reliability.sampling.units import Units
from evalsite.scoring.counts import Sums
from evalsite.scoring.metrics import ItemMetric, Metric

# Keeps y above zero, where the Gamma distribution lives.
SMALLEST_Y = 1e-6


@dataclass(frozen=True)
class Observations:
    """One for each unit with targets and each system, by unit. Scores are scaled by the metric's scale."""

    unit: Ints
    # The position among the systems given.
    system: Ints
    # Into how many parts the documents were cut to make the unit.
    cut: Ints
    tokens: Floats
    targets: Floats
    score: Floats
    # The system's score on all the modelling data.
    overall: Floats
    # (score - overall)² / (1 - tokens / all tokens), and its mean if targets were independent.
    y: Floats
    independent_variance: Floats
    variables: dict[str, Floats]

    @property
    def units(self) -> int:
        return int(np.count_nonzero(np.bincount(self.unit)))


def observe_units(
    design: Design,
    metric: Metric,
    units: Units,
    systems: Sequence[Sums],
    overall: Mapping[int, float],
    *,
    within: bool = True,
) -> Observations:
    """Of the systems that `overall` has a score for. `within`: the units are part of what gave that score."""
    scale = metric.scale
    score, targets = np.empty((2, len(units), len(overall)))
    for column, system in enumerate(overall):
        sums = _sum_units(metric, units, systems[system])
        score[:, column] = metric.value(sums)
        targets[:, column] = metric.targets(sums)
    sizes = units.sum(design.tokens)
    rest = 1 - sizes[:-1] / max(sizes[-1], 1) if within else np.ones(len(units))
    is_proper_part = (sizes[:-1] > 0) & (rest > 0)
    unit, place = np.nonzero((targets > 0) & np.isfinite(score) & is_proper_part[:, None])

    q = np.array(list(overall.values()), np.float64)[place]
    tokens = sizes[unit]
    targets = targets[unit, place]
    score = scale.scaled(score[unit, place])
    independent = scale.unit_variance(q) / targets
    y = (score - q) ** 2 / rest[unit]
    floor = SMALLEST_Y * independent
    if not scale.has_own_variance and y.any():
        # The floor must not depend on the score's unit.
        floor *= np.mean(y / independent)
    y += floor
    variables = {QUALITY: scale.quality(q), DENSITY: np.log(targets / tokens)}
    variables |= {name: values[unit] for name, values in design.variables.of(units).items()}
    systems_seen = np.array(list(overall), np.intp)[place]
    return Observations(
        unit, systems_seen, units.cut[unit], tokens, targets, score, q, y, independent, variables
    )


def _sum_units(metric: Metric, units: Units, documents: Sums) -> Sums:
    documents = documents.only(metric.columns)
    if isinstance(metric, ItemMetric):
        place = np.arange(len(units.documents))
        members = np.zeros((len(units), len(documents[metric.columns[0]])))
        members[:, units.documents] = (units.starts[:, None] <= place) & (place < units.stops[:, None])
        return documents.weighted(members)
    return documents.map(lambda column: units.sum(column)[:-1])
