"""Checks the model on hidden units, with a model that was selected, fitted and calibrated without them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import msgspec
import numpy as np
from scipy.special import bdtr

from evalsite.common.arrays import Bools, Floats, Ints
from evalsite.common.errors import counted
from evalsite.reliability.fitting.observations import observe_units
from evalsite.reliability.fitting.regression import Sample, regress
from evalsite.reliability.intervals.jackknife import LEVEL, t_quantile
from evalsite.reliability.sampling.design import Design
from evalsite.scoring.counts import Sums
from evalsite.scoring.metrics import Metric

SIGNIFICANCE = 0.05


class Verification(msgspec.Struct, frozen=True):
    units: int
    # Of all pairs of a unit and a system.
    share_held: float
    # Of the one-sided exact binomial test against 0.95.
    p_value: float
    passed: bool
    # Mean of (squared error / predicted variance - 1)²: on the hidden units, and on the modelling units.
    mspr: float
    mse: float


@dataclass(frozen=True)
class HiddenUnits:
    """A figure for each validation unit and system. Scores and widths are scaled by the metric's scale."""

    unit: Ints
    system: Ints
    tokens: Floats
    score: Floats
    modelling_score: Floats
    # Predicted for the difference between the two scores.
    variance: Floats
    half_width: Floats
    # Of the fit that made this prediction.
    mse: Floats

    @property
    def held(self) -> Bools:
        return np.abs(self.score - self.modelling_score) <= self.half_width

    def summary(self) -> Verification:
        units = len(set(self.unit.tolist()))
        share = float(self.held.mean())
        p_value = float(bdtr(round(share * units), units, LEVEL))
        mspr = _mean_square((self.score - self.modelling_score) ** 2, self.variance)
        return Verification(units, share, p_value, p_value >= SIGNIFICANCE, mspr, float(self.mse.mean()))


def describe_held(share: float, units: int) -> str:
    """The share is of all the systems' scores, of which each unit has several."""
    return f"intervals held for {share:.0%} of the systems' scores on {counted(units, 'hidden unit')}"


def predict_hidden_units(design: Design, metric: Metric, systems: Sequence[Sums]) -> HiddenUnits | None:
    """None where no unit could be predicted. These are scores of units: not for participants."""
    folds = [vars(fold) for fold in _predict_folds(design, metric, systems)]
    if not folds:
        return None
    hidden = HiddenUnits(**{name: np.concatenate([fold[name] for fold in folds]) for name in folds[0]})
    return hidden if len(hidden.unit) else None


def _predict_folds(design: Design, metric: Metric, systems: Sequence[Sums]) -> Iterator[HiddenUnits]:
    first_unit = 0
    for fold in design.folds:
        sample = Sample.take(design, metric, fold.modelling, systems)
        observed = sample.observe()
        if regression := regress(observed):
            hidden = observe_units(design, metric, fold.validation, systems, sample.scores, within=False)
            place = np.searchsorted(list(sample.evidence), hidden.system)
            uncalibrated = regression.variances(hidden) + sample.predict(regression)[place]
            variance = sample.calibrate(regression) * uncalibrated
            t = np.array([t_quantile(evidence.df) for evidence in sample.evidence.values()])[place]
            yield HiddenUnits(
                unit=hidden.unit + first_unit,
                system=hidden.system,
                tokens=hidden.tokens,
                score=hidden.score,
                modelling_score=hidden.overall,
                variance=variance,
                half_width=t * np.sqrt(variance),
                mse=np.full(len(place), _mean_square(observed.y, regression.variances(observed))),
            )
        first_unit += len(fold.validation)


def _mean_square(squared_errors: Floats, predicted: Floats) -> float:
    return float(np.mean((squared_errors / predicted - 1) ** 2))
