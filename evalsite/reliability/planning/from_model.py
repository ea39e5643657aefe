"""Plans a test set from a saved or published model alone, with no pilot."""

import math
import statistics
from collections.abc import Mapping

from msgspec.structs import replace
from scipy.special import ndtri

from evalsite.common.display import rounded_up
from evalsite.common.errors import InputError
from evalsite.common.user_values import Typed
from evalsite.reliability.intervals.jackknife import LEVEL
from evalsite.reliability.planning.from_pilot import (
    POWER,
    ROUND_SIZES,
    Pilot,
    Plan,
    Point,
    SystemPlan,
    curve_sizes,
)
from evalsite.reliability.portable.linear import SIZE, LinearModel
from evalsite.reliability.portable.prediction import Query
from evalsite.reliability.portable.saved import AnyModel, SavedModel


def plan_from_model(
    model: AnyModel,
    score: Typed | None = None,
    tolerance: Typed | None = None,
    tokens: Typed | None = None,
    variables: Mapping[str, float] | None = None,
) -> Plan:
    """For a system that is expected to get `score`. A saved model can assume the middle of its systems'."""
    if score is None:
        if isinstance(model, LinearModel):
            raise InputError("This model needs the score that you expect.", "Give one such as 0.91 or 91%.")
        score = sum(model.score_range) / 2
    query = model.read_query(score, tokens=tokens, tolerance=tolerance, variables=variables)
    return plan_for_query(model, query)


def plan_for_query(model: AnyModel, query: Query) -> Plan:
    """Other sizes have as many targets and documents for each token as the query has."""
    return _plan_linear(model, query) if isinstance(model, LinearModel) else _plan_saved(model, query)


def _plan_saved(model: SavedModel, query: Query) -> Plan:
    plain = Query(query.score, query.tokens or model.tokens, variables=query.variables)
    warnings = model.predict(plain).warnings
    scale = model.scale
    tolerance = model.tolerance_of(query)
    asked = model.size_of(query)[0] if query.tokens or query.targets else None
    tokens = model.tokens
    documents = model.documents
    df = model.df
    effective = model.tokens * model.targets_per_token / model.design_effect(query.score)
    if asked and (query.targets or query.documents):
        tokens = asked
        documents = query.documents or model.documents * asked / model.tokens
        effective, df = model.evidence_at(query)
    unit_variance = scale.unit_variance(scale.scaled(query.score))
    if scale.has_own_variance:
        # Half a miss keeps the variance of a perfect score above zero.
        unit_variance = max(unit_variance, 0.5 / effective)
    variance = unit_variance / effective
    pilot = Pilot(
        name="expected",
        value=query.score,
        scale=scale,
        tokens=tokens,
        documents=documents,
        effective_targets=effective / statistics.fmean(model.stretch) ** 2,
        df=df,
        has_blocks=model.has_blocks,
        variance_df=model.variance_df,
        difference_error=math.sqrt(2 * variance) * scale.span,
    )
    system = pilot.plan(model.metric, tolerance, asked, curve_sizes([pilot], tolerance, asked))
    if asked and system.at:
        system = replace(system, at=_as_predicted(system.at, model.predict(query).half_width))
    return Plan(
        systems=(system,),
        metric_title=model.metric_title,
        scale=model.scale,
        tolerance=tolerance,
        documents_are="blocks" if model.has_blocks else model.grouping,
        size_noun=model.size_noun,
        notes=warnings,
    )


def _as_predicted(point: Point, half_width: float) -> Point:
    """A prediction also allows for the doubt in the model itself, and one query must have one answer."""
    factor = half_width / point.half_width
    low, high = (width and width * factor for width in (point.half_width_low, point.half_width_high))
    return replace(point, half_width=half_width, half_width_low=low, half_width_high=high)


def _plan_linear(model: LinearModel, query: Query) -> Plan:
    slope = model.coefficients.get(SIZE, 0)
    tolerance = model.tolerance_of(query)
    if not model.token_range or not model.size_divisor or slope >= 0:
        raise InputError(
            "This equation does not say how its width falls with size, so it cannot plan a size.",
            "Plan from a pilot or a default model, or use this one to predict for a corpus that you have.",
        )
    fewest = math.ceil(model.token_range[0])
    most = math.floor(model.token_range[1])
    smallest = model.predict(Query(query.score, fewest, variables=query.variables))
    errors = float(ndtri((1 + LEVEL) / 2))

    def point(tokens: int, width: float) -> Point:
        difference = (errors + float(ndtri(POWER))) * math.sqrt(2) * width / errors
        return Point(tokens, None, width, None, None, difference)

    per_token = slope / model.size_divisor
    sizes = sorted({fewest, *(size for size in ROUND_SIZES if fewest < size < most), most})
    widths = (smallest.half_width + per_token * (size - fewest) for size in sizes)
    curve = tuple(point(size, width) for size, width in zip(sizes, widths, strict=True) if width > 0)
    needed = fewest + max((tolerance - smallest.half_width) / per_token, 0)
    notes = list(smallest.warnings)
    if needed > most:
        reach = f"{fewest:,} to {most:,} {model.size_noun}"
        notes.insert(0, f"The tolerance is not reached within the model's range of {reach}.")
    system = SystemPlan(
        name="expected",
        metric=model.metric,
        value=query.score,
        tokens_needed=min(rounded_up(needed), most) if needed <= most else None,
        at=point(round(query.tokens), model.predict(query).half_width) if query.tokens else curve[-1],
        curve=curve,
    )
    return Plan(
        systems=(system,),
        metric_title=model.metric_title,
        scale=model.scale,
        tolerance=tolerance,
        size_noun=model.size_noun,
        notes=tuple(notes),
    )
