"""A fitted default model as a file that applies elsewhere."""

import math
from collections.abc import Iterable, Sequence
from typing import Annotated

import msgspec
import numpy as np
from msgspec.structs import asdict

from evalsite.common.errors import InputError, counted, quote
from evalsite.common.scales import Scale
from evalsite.reliability.fitting.model import Model
from evalsite.reliability.fitting.variables import DENSITY, QUALITY
from evalsite.reliability.fitting.verification import describe_held
from evalsite.reliability.intervals.estimates import MeasuredEstimate, estimate
from evalsite.reliability.intervals.evidence import FEWEST_EVENTS
from evalsite.reliability.intervals.jackknife import FEWEST_DF, t_quantile
from evalsite.reliability.intervals.widths import grown_df, score_interval
from evalsite.reliability.planning.from_pilot import variance_df
from evalsite.reliability.portable.linear import LinearModel
from evalsite.reliability.portable.prediction import (
    LARGEST,
    Figure,
    ModelFile,
    Name,
    Prediction,
    Query,
    Size,
    model_header,
    require_within,
)
from evalsite.reliability.sampling.design import Design
from evalsite.reliability.sampling.documents import Grouping
from evalsite.scoring.counts import Sums
from evalsite.scoring.metrics import Metric

Positive = Annotated[float, msgspec.Meta(ge=1 / LARGEST, le=LARGEST)]
Share = Annotated[float, msgspec.Meta(ge=0, le=1)]
# A real number's design effect is in the square of its unit.
_LARGEST_EXPONENT = 2 * math.log(LARGEST)


class SavedTerm(msgspec.Struct, frozen=True):
    variable: Name
    coefficient: Figure
    standard_error: Figure | None
    # Predictions clamp the variable to this range, and take the corpus's own value unless they know better.
    low: Figure
    high: Figure
    corpus_value: Figure

    def __post_init__(self) -> None:
        if self.low > self.high:
            raise ValueError("`low` is above `high`")


class SavedVerification(msgspec.Struct, frozen=True):
    units: Annotated[int, msgspec.Meta(ge=1, le=10**9)]
    share_held: Share
    passed: bool


class SavedModel(ModelFile, frozen=True, kw_only=True, tag="default"):
    """design effect = calibration · exp(intercept + Σ coefficient · variable)."""

    intercept: Figure
    terms: Annotated[tuple[SavedTerm, ...], msgspec.Meta(max_length=100)]
    calibration: Positive
    # How much further below and above the score its systems' intervals reached than their variance alone
    # gives. Skew and rare labels do that, and a bare score shows neither.
    stretch: tuple[Size, Size]
    # The corpus that it was fitted on.
    grouping: Grouping
    tokens: Size
    documents: Size
    targets_per_token: Positive
    target_noun: Name
    df: Size
    # How well that corpus showed its own variance, as degrees of freedom.
    variance_df: Size
    systems: Annotated[int, msgspec.Meta(ge=1, le=10**9)]
    score_range: tuple[Figure, Figure]
    verification: SavedVerification | None

    @classmethod
    def of(
        cls,
        design: Design,
        metric: Metric,
        systems: Sequence[Sums],
        model: Model,
        technology: str,
        signature: str,
        size_noun: str = "tokens",
    ) -> "SavedModel | None":
        """From the `fit_model` of these systems. None where there was too little data for a fit."""
        if model.regression is None:
            return None
        intercept, *terms = model.regression.terms
        candidates = {candidate.variable: candidate for candidate in model.candidates}
        scale = metric.scale
        lowest = float(scale.unscaled(scale.from_quality(candidates[QUALITY].low)))
        highest = float(scale.unscaled(scale.from_quality(candidates[QUALITY].high)))
        estimates = [estimate(design, metric, sums, model) for sums in systems]
        scored = [design.scored_sums(sums, metric.columns) for sums in systems]
        doubts = [variance_df(design, metric, sums, model.df) for sums in systems]
        header = model_header(technology, metric, signature)
        if metric.spread:
            header["tolerance"] = metric.tolerance_on(scored)
        return cls(
            **header,
            intercept=intercept.coefficient,
            terms=tuple(
                SavedTerm(**asdict(term), corpus_value=candidates[term.variable].value) for term in terms
            ),
            calibration=model.calibration,
            stretch=_stretch(scale, estimates),
            grouping=model.grouping,
            tokens=max(model.tokens, 1),
            documents=model.documents,
            targets_per_token=model.targets_per_token,
            target_noun=metric.target_noun,
            size_noun=size_noun,
            df=model.df,
            variance_df=float(f"{np.median(doubts):.2g}"),
            systems=model.systems,
            score_range=(_rounded(scale, lowest), _rounded(scale, highest)),
            verification=msgspec.convert(model.verification, SavedVerification | None, from_attributes=True),
        )

    @property
    def has_blocks(self) -> bool:
        return self.grouping in ("blocks", "label blocks")

    @property
    def fewest_tokens(self) -> int:
        """One target, and two documents: the model describes how documents differ."""
        two_documents = 0 if self.has_blocks else 2 * self.tokens / self.documents
        return math.ceil(max(min(max(1 / self.targets_per_token, two_documents), self.tokens - 1), 1))

    def design_effect(self, score: float, targets_per_token: float | None = None) -> float:
        """A score's variance over that which independent targets would give."""
        known = {
            QUALITY: float(self.scale.quality(self.scale.scaled(score))),
            DENSITY: math.log(targets_per_token or self.targets_per_token),
        }
        slopes = 0.0
        for term in self.terms:
            value = known.get(term.variable, term.corpus_value)
            slopes += term.coefficient * min(max(value, term.low), term.high)
        exponent = self.intercept + slopes
        return self.calibration * math.exp(min(max(exponent, -_LARGEST_EXPONENT), _LARGEST_EXPONENT))

    def predict(self, query: Query) -> Prediction:
        self.require_score(query.score)
        warnings = list(self.warnings(query))
        effective, df = self.evidence_at(query)
        if self._has_few_events(query):
            warnings.append(
                f"With under {FEWEST_EVENTS} hits or misses, the interval is only a cautious guess."
            )
        score = score_interval(self.scale, query.score, effective, df, self.stretch)
        return Prediction(
            **asdict(score),
            half_width=score.half_width,
            reliable=score.half_width <= self.tolerance_of(query),
            method="model",
            warnings=tuple(warnings),
        )

    def evidence_at(self, query: Query) -> tuple[float, float]:
        """The effective targets and the degrees of freedom of an evaluation."""
        tokens, targets = self.size_of(query)
        scale = self.scale
        effect = self.design_effect(query.score, targets / tokens)
        growth = tokens / self.tokens
        if query.documents and self.grouping == "documents":
            # Longer documents hold more targets that err together. Shorter ones are given no credit.
            longer = max(growth * self.documents / query.documents, 1)
            # Only counted events have a part of their variance that is known not to grow with that.
            independent = 1 if scale.counts_events else 0
            effect = max(effect, independent + (effect - independent) * longer)
            growth = query.documents / self.documents
        # The level of the variance is known only as well as the model's own corpus showed it.
        df = self.df if self.has_blocks else min(self.df, grown_df(self.df, growth))
        if self._has_few_events(query):
            effect = max(effect, 1)
            df = FEWEST_DF
        effective = targets / effect
        if scale.has_own_variance:
            effective = max(effective, 1)
        return effective, df

    def _has_few_events(self, query: Query) -> bool:
        q = self.scale.scaled(query.score)
        targets = self.size_of(query)[1]
        return bool(self.scale.counts_events and self.scale.rarer_outcome(q, q) * targets < FEWEST_EVENTS)

    def warnings(self, query: Query) -> tuple[str, ...]:
        found = [
            f"The model does not take {quote(name)}: it uses its own corpus's." for name in query.variables
        ]
        if not self.score_range[0] <= _rounded(self.scale, query.score) <= self.score_range[1]:
            found.append(f"The score is {query.score:g}, but the model was fitted on {self._scores}.")
        if self.verification and not self.verification.passed:
            found.append("This model failed its verification, so its intervals may be too narrow.")
        return (
            *found,
            "This holds for data of the same kind as the model's corpus, in documents of like length.",
        )

    def describe_range(self) -> str:
        documents = counted(round(self.documents), self.grouping[:-1])
        corpus = f"{round(self.tokens):,} {self.size_noun} in {documents}"
        fitted = f"fitted on {corpus}, with {counted(self.systems, 'system')} and {self._scores}"
        return f"{self.fewest_tokens:,} {self.size_noun} or more; {fitted}"

    def describe_verification(self) -> str:
        if self.verification is None:
            return "Not verified: its corpus was too small to hide units from the fit."
        held = describe_held(self.verification.share_held, self.verification.units)
        return f"{'Passed' if self.verification.passed else 'Failed'}: its {held}."

    @property
    def _scores(self) -> str:
        low, high = self.score_range
        return f"a score of {low:g}" if low == high else f"scores of {low:g} to {high:g}"

    def size_of(self, query: Query) -> tuple[float, float]:
        """Its tokens and its targets."""
        if query.tokens:
            require_within(f"The number of {self.size_noun}", query.tokens, self.fewest_tokens, LARGEST)
            return query.tokens, query.targets or query.tokens * self.targets_per_token
        if query.targets:
            fewest = math.ceil(self.fewest_tokens * self.targets_per_token - 1e-9)
            require_within("The number of targets", query.targets, fewest, LARGEST)
            return query.targets / self.targets_per_token, query.targets
        raise InputError(
            "The size of the evaluation is missing.", f"Give its number of {self.size_noun} or of targets."
        )


AnyModel = SavedModel | LinearModel


def _stretch(scale: Scale, estimates: Iterable[MeasuredEstimate]) -> tuple[float, float]:
    """The mean ratio of the standard error that would put each bound where it is, to the real one."""
    ratios = []
    for found in estimates:
        if found.method in ("model", "jackknife"):
            q = scale.scaled(found.value)
            bounds = scale.scaled(np.array([found.low, found.high]))
            real = t_quantile(found.df) * math.sqrt(found.variance / scale.unit_variance(q)) / scale.span
            ratios.append(scale.reach(q, bounds) / real)
    below, above = np.clip(np.mean(ratios or [np.ones(2)], axis=0), 1, LARGEST).round(2).tolist()
    return below, above


def _rounded(scale: Scale, score: float) -> float:
    return round(score, 4) if scale.has_own_variance else float(f"{score:.4g}")
