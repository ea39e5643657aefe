"""Fits the regression of the design effect on some modelling units, and calibrates its level."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import msgspec
import numpy as np
from msgspec.structs import replace
from scipy.special import fdtri

from evalsite.common.arrays import Floats
from evalsite.reliability.fitting.gamma import GammaSearch
from evalsite.reliability.fitting.observations import Observations, observe_units
from evalsite.reliability.fitting.stepwise import Step, stepwise
from evalsite.reliability.fitting.variables import DENSITY, QUALITY
from evalsite.reliability.intervals.evidence import Evidence, weigh_evidence
from evalsite.reliability.intervals.jackknife import LEVEL
from evalsite.reliability.sampling.design import Design
from evalsite.reliability.sampling.units import Units
from evalsite.scoring.counts import Sums
from evalsite.scoring.metrics import Metric

INTERCEPT = "intercept"
FEWEST_UNITS = 5
# Systems share their units, so more would add time and no knowledge. They are taken evenly by rank.
MAX_SYSTEMS = 32


class Term(msgspec.Struct, frozen=True):
    variable: str
    coefficient: float
    # None in a fit that is used and not reported.
    standard_error: float | None
    # The range fitted on. Predictions clamp to it.
    low: float
    high: float


class Regression(msgspec.Struct, frozen=True):
    """log(design effect) = the sum of the terms, of which the intercept is the first."""

    terms: tuple[Term, ...]
    steps: tuple[Step, ...]
    units: int
    observations: int

    def design_effect(self, variables: Mapping[str, Floats | float]) -> Floats:
        """Before calibration: a score's variance over that which independent targets would give."""
        total = np.zeros(np.shape(variables[QUALITY])) + self.terms[0].coefficient
        for term in self.terms[1:]:
            total += term.coefficient * np.minimum(np.maximum(variables[term.variable], term.low), term.high)
        return np.exp(total)

    def variances(self, observed: Observations) -> Floats:
        """Of each observed score, before calibration."""
        return self.design_effect(observed.variables) * observed.independent_variance


@dataclass(frozen=True)
class Sample:
    """Some units, and the systems that have enough hits and misses on their documents to be modelled."""

    design: Design
    metric: Metric
    units: Units
    systems: Sequence[Sums]
    evidence: dict[int, Evidence]

    @classmethod
    def take(cls, design: Design, metric: Metric, units: Units, systems: Sequence[Sums]) -> "Sample":
        def on_units(system: int) -> Sums:
            return systems[system].only(metric.columns).take(units.documents)

        def score(system: int) -> float:
            total = {name: systems[system][name][units.documents].sum(axis=0) for name in metric.columns}
            return _sortable(metric.value(Sums(total)))

        chosen = list(range(len(systems)))
        if len(chosen) > MAX_SYSTEMS:
            ranked = sorted(chosen, key=score)
            chosen = sorted(evenly_spaced(ranked, MAX_SYSTEMS))
        found = {system: weigh_evidence(metric, on_units(system), design.overlap) for system in chosen}
        return cls(design, metric, units, systems, {at: one for at, one in found.items() if not one.rare})

    @property
    def scores(self) -> dict[int, float]:
        return {system: evidence.q for system, evidence in self.evidence.items()}

    def observe(self) -> Observations:
        return observe_units(self.design, self.metric, self.units, self.systems, self.scores)

    def variables(self) -> dict[str, Floats]:
        """On all these documents together. Quality and density have a value for each system."""
        q, targets = np.array([(one.q, one.targets) for one in self.evidence.values()]).T
        tokens = max(self.design.tokens[self.units.documents].sum(), 1)
        of_gold = {name: values[-1] for name, values in self.design.variables.of(self.units).items()}
        return {QUALITY: self.metric.scale.quality(q), DENSITY: np.log(targets / tokens), **of_gold}

    def predict(self, regression: Regression) -> Floats:
        """Each system's variance on all these documents, before calibration."""
        independent = [one.independent_variance for one in self.evidence.values()]
        return regression.design_effect(self.variables()) * independent

    def calibrate(self, regression: Regression) -> float:
        """The mean over the systems of jackknife variance over predicted variance."""
        return float(np.mean([one.variance for one in self.evidence.values()] / self.predict(regression)))


def evenly_spaced(systems: Sequence[int], most: int) -> list[int]:
    """The first and the last of these systems, and others at equal steps between them."""
    places = np.unique(np.linspace(0, len(systems) - 1, most).round().astype(int))
    return [systems[place] for place in places]


def _sortable(score: Floats) -> float:
    return -math.inf if math.isnan(score) else float(score)


def regress(observed: Observations) -> Regression | None:
    """None with too few units."""
    if observed.units < FEWEST_UNITS:
        return None
    search = _search(observed)
    steps = stepwise(search.candidates, search.partial_f, float(fdtri(1, search.units - 1, LEVEL)))
    selected = steps[-1].selected if search.has_solved(steps[-1].selected) else ()
    intercept, *slopes = search.coefficients(selected).tolist()
    terms = [Term(INTERCEPT, intercept, None, 1.0, 1.0)]
    for name, slope in zip(selected, slopes, strict=True):
        values = observed.variables[name]
        terms.append(Term(name, slope, None, float(values.min()), float(values.max())))
    return Regression(tuple(terms), steps, search.units, len(observed.y))


def with_standard_errors(regression: Regression, observed: Observations) -> Regression:
    """They change no interval, and loading statsmodels for them takes a second."""
    selected = tuple(term.variable for term in regression.terms[1:])
    coefficients = np.array([term.coefficient for term in regression.terms])
    _, errors = _search(observed).fit_with_statsmodels(selected, coefficients)
    pairs = zip(regression.terms, np.nan_to_num(errors).tolist(), strict=True)
    return replace(regression, terms=tuple(replace(term, standard_error=error) for term, error in pairs))


def _search(observed: Observations) -> GammaSearch:
    return GammaSearch(observed.y, np.log(observed.independent_variance), observed.unit, observed.variables)
