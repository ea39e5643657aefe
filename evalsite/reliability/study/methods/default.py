"""What the default model found."""

import numpy as np
from msgspec.structs import replace

from evalsite.common.arrays import Floats
from evalsite.reliability.fitting.model import unit_observations
from evalsite.reliability.fitting.regression import with_standard_errors
from evalsite.reliability.fitting.variables import DESCRIPTIONS
from evalsite.reliability.intervals.jackknife import t_quantile
from evalsite.reliability.portable.saved import SavedModel
from evalsite.reliability.study.methods.findings import Findings, UnitScores
from evalsite.reliability.test_set import ScoredSystems


def default_findings(scored: ScoredSystems) -> Findings | None:
    """None where there is too little data for a model."""
    design = scored.test_set.design
    technology = scored.test_set.technology
    metric = scored.metric
    model, verified = scored.verified
    if model.regression is None:
        return None
    seen = unit_observations(design, metric, scored.sums)
    regression = with_standard_errors(model.regression, seen)
    model = replace(model, regression=regression)
    signature = scored.test_set.signature(metric)
    saved = SavedModel.of(design, metric, scored.sums, model, technology.key, signature, technology.size_noun)
    assert saved is not None
    scale = model.scale
    t = t_quantile(model.df)
    fitted = regression.variances(seen)
    all_tokens = design.tokens[design.modelling].sum()
    half_width = t * np.sqrt(model.calibration * fitted * (1 - seen.tokens / all_tokens)) * scale.span
    scores = (scale.unscaled(seen.score), scale.unscaled(seen.overall))

    def band(system: int, tokens: Floats) -> tuple[Floats, Floats]:
        own = seen.system == system
        q = float(seen.overall[own][0])
        density = float(seen.targets[own].sum() / seen.tokens[own].sum())
        variance = model.design_effect(q, density) * scale.unit_variance(q) / (density * tokens)
        arm = t * np.sqrt(variance * np.maximum(1 - tokens / all_tokens, 0))
        return scale.unscaled(q - arm), scale.unscaled(q + arm)

    hidden = None
    if verified:
        hidden = UnitScores(
            verified.unit,
            verified.system,
            verified.tokens,
            score=scale.unscaled(verified.score),
            reference=scale.unscaled(verified.modelling_score),
            half_width=verified.half_width * scale.span,
        )
    cuts = ", then ".join(str(cut) for cut in np.unique(seen.cut))
    independent = scale.describe_variance(metric.target_noun)
    checked = model.verification
    return Findings(
        saved_model=saved,
        about_units=(
            f"The modelling data's {design.document_noun}s were shuffled, kept whole, and cut into {cuts} "
            "disjoint units of about equal size. The sets share their data, so the F tests are approximate."
        ),
        about_selection=(
            "Size is not a candidate: the model builds it in, so that intervals stay positive and shrink as "
            "they should. The candidates explain what is left, which is how much errors cluster."
        ),
        about_model=(
            f"The variance of a score q is {independent}, times a design effect. A Gamma regression with log "
            "link gives that effect as exp(intercept + Σ coefficient × variable), with errors clustered by "
            f"unit. It is then multiplied by {model.calibration:.2f}, to agree with the jackknife over "
            "documents."
        ),
        meanings=DESCRIPTIONS,
        variables=seen.variables,
        modelling=UnitScores(seen.unit, seen.system, seen.tokens, *scores, half_width),
        unit_set=-seen.cut,
        residual=np.sign(seen.score - seen.overall) * np.sqrt(seen.y / fitted),
        steps=regression.steps,
        terms=[(term.variable, term.coefficient, term.standard_error) for term in regression.terms],
        validation=hidden,
        verdict=model.problem or saved.describe_verification(),
        mspr=checked.mspr if checked else None,
        mse=checked.mse if checked else None,
        band=band,
    )
