"""The default reliability model of one metric on one corpus: how it is fitted, and what is kept of it."""

import math
from collections.abc import Sequence

import msgspec
import numpy as np
from msgspec.structs import replace

from evalsite.common.errors import counted
from evalsite.common.scales import Scale
from evalsite.reliability.fitting.observations import Observations
from evalsite.reliability.fitting.regression import (
    FEWEST_UNITS,
    Regression,
    Sample,
    regress,
    with_standard_errors,
)
from evalsite.reliability.fitting.variables import DENSITY, QUALITY
from evalsite.reliability.fitting.verification import (
    HiddenUnits,
    Verification,
    describe_held,
    predict_hidden_units,
)
from evalsite.reliability.intervals.evidence import FEWEST_EVENTS
from evalsite.reliability.intervals.jackknife import degrees_of_freedom, jackknife_groups
from evalsite.reliability.sampling.design import Design, Validation
from evalsite.reliability.sampling.documents import BLOCKS, Grouping
from evalsite.reliability.sampling.units import VALIDATION_UNITS, cut_units
from evalsite.scoring.counts import Sums
from evalsite.scoring.metrics import Metric

FORMAT_VERSION = 1


class Candidate(msgspec.Struct, frozen=True):
    """A variable's value on the scored corpus (a mean over systems), and its range on the units."""

    variable: str
    value: float
    low: float
    high: float


class Model(msgspec.Struct, frozen=True, kw_only=True):
    """It holds no text, and no score of any unit."""

    format: int = FORMAT_VERSION
    metric: str
    scale: Scale
    validation: Validation
    grouping: Grouping
    # Of the scored data; targets and df are means over the systems.
    tokens: int
    documents: int
    targets: float
    df: float
    # Those that took part in the fit.
    systems: int = 0
    candidates: tuple[Candidate, ...] = ()
    regression: Regression | None = None
    calibration: float = 1.0
    # None where there is no fit, or too little data to predict any hidden unit.
    verification: Verification | None = None
    # Why scores do not get their intervals from this model. Fit to show to anyone.
    problem: str | None = None

    @property
    def usable(self) -> bool:
        return self.problem is None

    @property
    def targets_per_token(self) -> float:
        return self.targets / max(self.tokens, 1)

    def design_effect(self, q: float, targets_per_token: float | None = None) -> float:
        """Calibrated. The variance of q is this times `scale.unit_variance(q)` / targets."""
        if self.regression is None:
            raise ValueError(self.problem)
        variables = {candidate.variable: candidate.value for candidate in self.candidates}
        variables[QUALITY] = self.scale.quality(q)
        variables[DENSITY] = math.log(targets_per_token or self.targets_per_token)
        return self.calibration * float(self.regression.design_effect(variables))


def fit_model(design: Design, metric: Metric, systems: Sequence[Sums], *, report: bool = False) -> Model:
    """From each system's `design.sum_documents`. With too little data, `problem` says what is missing.

    `report` adds the standard errors of the regression's terms.
    """
    model, _ = verify(fit_unverified(design, metric, systems, report=report), design, metric, systems)
    return model


def verify(
    model: Model, design: Design, metric: Metric, systems: Sequence[Sums]
) -> tuple[Model, HiddenUnits | None]:
    """The model with its verification, and the units that it was verified on."""
    hidden = predict_hidden_units(design, metric, systems) if model.regression else None
    if hidden is None:
        return model, None
    verification = hidden.summary()
    problem = None
    if not verification.passed:
        held = describe_held(verification.share_held, verification.units)
        problem = (
            f"The model failed verification: its {held}, where 95% should. "
            "Intervals come from the jackknife over documents."
        )
    return replace(model, verification=verification, problem=problem), hidden


def fit_unverified(design: Design, metric: Metric, systems: Sequence[Sums], *, report: bool = False) -> Model:
    targets = []
    for sums in systems:
        groups = jackknife_groups(metric, design.scored_sums(sums, metric.columns))
        targets.append(metric.targets(groups))
    model = Model(
        metric=metric.key,
        scale=metric.scale,
        validation=design.validation,
        grouping=design.grouping,
        tokens=design.scored_tokens,
        documents=design.scored_documents,
        targets=float(np.mean([each.sum() for each in targets] or 0)),
        df=float(np.mean([degrees_of_freedom(each) for each in targets] or 0)),
    )
    if not systems:
        return _without_fit(model, "No system has been scored yet.")
    if (documents := int(design.modelling.sum())) < BLOCKS:
        noun = design.document_noun
        return _without_fit(model, f"A model needs {counted(BLOCKS, noun)} and has only {documents}.")
    modelling = scored = Sample.take(design, metric, design.modelling_units, systems)
    if design.validation == "holdout":
        hidden = cut_units(np.flatnonzero(design.scored), design.tokens, (VALIDATION_UNITS,))
        scored = Sample.take(design, metric, hidden, systems)
    if not modelling.evidence or not scored.evidence:
        return _without_fit(model, f"A model needs a system {_enough_evidence(metric.scale)}.")
    observed = modelling.observe()
    regression = regress(observed)
    if regression is None:
        return _without_fit(model, f"A model needs {metric.target_noun} in at least {FEWEST_UNITS} units.")
    if report:
        regression = with_standard_errors(regression, observed)
    return replace(
        model,
        targets=float(np.mean([evidence.targets for evidence in scored.evidence.values()])),
        df=float(np.mean([evidence.df for evidence in scored.evidence.values()])),
        systems=len(modelling.evidence),
        candidates=_candidates(scored, observed),
        regression=regression,
        calibration=scored.calibrate(regression),
    )


def unit_observations(design: Design, metric: Metric, systems: Sequence[Sums]) -> Observations:
    """What `fit_model` fits on. These are scores of units, so they are not for participants."""
    return Sample.take(design, metric, design.modelling_units, systems).observe()


def _enough_evidence(scale: Scale) -> str:
    varies = "whose score differs between documents"
    if not scale.counts_events:
        return varies
    events = f"hits and {FEWEST_EVENTS} misses" if scale.is_bounded else "events"
    return f"with at least {FEWEST_EVENTS} {events}, {varies}"


def _without_fit(model: Model, problem: str) -> Model:
    return replace(model, problem=f"{problem} Intervals come from each system's own counts.")


def _candidates(scored: Sample, observed: Observations) -> tuple[Candidate, ...]:
    overall = scored.variables()
    return tuple(
        Candidate(name, float(np.mean(overall[name])), float(values.min()), float(values.max()))
        for name, values in observed.variables.items()
    )
