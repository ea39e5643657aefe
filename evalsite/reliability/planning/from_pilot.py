"""Runs the model backwards: the half-width at any size, and the size that a tolerance needs."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import msgspec
import numpy as np
from scipy.special import chdtri, stdtrit

from evalsite.common.display import rounded_down, rounded_up
from evalsite.common.scales import Scale, none_if_nan
from evalsite.reliability.comparison.paired import compare_paired
from evalsite.reliability.fitting.model import Model
from evalsite.reliability.intervals.dependence import MEASURED
from evalsite.reliability.intervals.estimates import MeasuredEstimate, estimate
from evalsite.reliability.intervals.evidence import weigh_evidence
from evalsite.reliability.intervals.jackknife import FEWEST_DF, score_effects, t_quantile
from evalsite.reliability.intervals.widths import grown_df, growth_needed, half_width
from evalsite.reliability.portable.prediction import LARGEST, require_within, tolerance_for
from evalsite.reliability.sampling.design import Design
from evalsite.scoring.counts import Sums
from evalsite.scoring.metrics import Metric

# The chance that a paired test finds the smallest detectable difference.
POWER = 0.8
# How much of the doubt about the pilot's variance the likely ranges take in.
LIKELY = 0.9
# Both were chosen by simulation. A pilot with heavy tails has seen less of them than there is.
HEAVY_TAILS = 0.3
FEW_DOCUMENTS_SHARE = 0.5
ROUND_SIZES = [step * 10**power for power in range(13) for step in (1, 2, 5)]


class Point(msgspec.Struct, frozen=True):
    """What to expect of a test set of one size. A linear model gives no documents and no likely range."""

    tokens: int
    documents: int | None
    half_width: float
    half_width_low: float | None
    half_width_high: float | None
    smallest_difference: float


class SystemPlan(msgspec.Struct, frozen=True, kw_only=True):
    name: str
    metric: str
    # None where the score is undefined.
    value: float | None
    # None where the tolerance is out of the model's range, or the pilot has no targets.
    tokens_needed: int | None = None
    tokens_needed_low: int | None = None
    tokens_needed_high: int | None = None
    documents_needed: int | None = None
    # At the size asked about, which is by default the pilot's.
    at: Point | None = None
    # The system that the smallest difference is paired with. With None, it is for unrelated errors.
    rival: str | None = None
    curve: tuple[Point, ...] = ()
    # With so few hits, misses or documents, the real size may lie far outside the likely range.
    rough: bool = False


class Plan(msgspec.Struct, frozen=True, kw_only=True):
    systems: tuple[SystemPlan, ...]
    metric_title: str
    scale: Scale
    tolerance: float
    # What "documents" are: documents, sentences, or blocks as long as the pilot's.
    documents_are: str = "documents"
    # What "tokens" are, such as the documents of a classification.
    size_noun: str = "tokens"
    notes: tuple[str, ...] = ()

    @property
    def hardest(self) -> SystemPlan:
        """The system that needs the most data."""
        return max(self.systems, key=lambda system: (bool(system.curve), system.tokens_needed or 0))


@dataclass(frozen=True)
class Pilot:
    """What one system's pilot, or a model of one, says of other sizes."""

    name: str
    value: float
    scale: Scale
    tokens: float
    documents: float
    effective_targets: float
    df: float
    has_blocks: bool
    # The degrees of freedom of the variance itself, which a few unusual documents lower.
    variance_df: float
    # The standard error of a difference at the pilot's size.
    difference_error: float
    rival: str | None = None
    rough: bool = False

    def plan(self, metric: str, tolerance: float, tokens: float | None, sizes: Sequence[int]) -> SystemPlan:
        least, most = self._doubt
        needed = self.tokens_needed(tolerance)
        return SystemPlan(
            name=self.name,
            metric=metric,
            value=self.value,
            tokens_needed=needed,
            tokens_needed_low=rounded_down(self._size(tolerance, least)),
            tokens_needed_high=rounded_up(self._size(tolerance, most)),
            documents_needed=self._documents(needed),
            at=self._point(round(tokens or self.tokens)),
            rival=self.rival,
            rough=self.rough,
            curve=tuple(map(self._point, sizes)),
        )

    def tokens_needed(self, tolerance: float) -> int:
        return rounded_up(self._size(tolerance, 1))

    def _size(self, tolerance: float, variance_factor: float) -> float:
        q = self.scale.scaled(self.value)
        effective = self.effective_targets / variance_factor
        growth = growth_needed(self.scale, q, effective, self.df, tolerance, fixed_df=self.has_blocks)
        return max(self.tokens * growth, 1)

    @property
    def _doubt(self) -> list[float]:
        """The least and the most that the true variance is likely to be, over the pilot's."""
        # A variance that rests on one document may be far too high. The like upper bound would say nothing.
        df = np.array([self.variance_df, max(self.variance_df, FEWEST_DF)])
        return (df / chdtri(df, [(1 - LIKELY) / 2, (1 + LIKELY) / 2])).tolist()

    def _documents(self, tokens: int) -> int:
        return math.ceil(tokens * self.documents / self.tokens - 1e-9)

    def _point(self, tokens: int) -> Point:
        growth = tokens / self.tokens
        q = self.scale.scaled(self.value)
        df = self.df if self.has_blocks else grown_df(self.df, growth)
        width, low, high = (
            half_width(self.scale, q, self.effective_targets * growth / factor, df)
            for factor in (1, *self._doubt)
        )
        difference = (t_quantile(df) + float(stdtrit(df, POWER))) * self.difference_error / math.sqrt(growth)
        difference = min(difference, self.scale.largest_difference)
        return Point(tokens, self._documents(tokens), width, low, high, difference)


def plan_from_pilot(
    design: Design,
    metric: Metric,
    systems: Mapping[str, Sums],
    model: Model | None,
    tolerance: float | None = None,
    tokens: float | None = None,
    cautions: Sequence[str] = (),
    size_noun: str = "tokens",
) -> Plan:
    """From each system's `design.sum_documents`. `tokens` is a size to ask about."""
    if tokens is not None:
        require_within(f"The number of {size_noun}", tokens, 1, LARGEST)
    scored = [design.scored_sums(sums, metric.columns) for sums in systems.values()]
    tolerance = tolerance_for(metric, tolerance) or metric.tolerance_on(scored)
    estimates = {name: estimate(design, metric, sums, model, tolerance) for name, sums in systems.items()}
    measured = {name: sums for name, sums in systems.items() if estimates[name].targets}
    pilots = _pilots(design, metric, measured, estimates)
    sizes = curve_sizes(list(pilots.values()), tolerance, tokens)
    notes = [*cautions, *design.notes]
    if model and model.problem:
        notes.append(model.problem)
    plans = []
    for name, found in estimates.items():
        if name in pilots:
            plans.append(pilots[name].plan(metric.key, tolerance, tokens, sizes))
        else:
            plans.append(SystemPlan(name=name, metric=metric.key, value=none_if_nan(found.value)))
        if found.reason:
            notes.append(f"No size can be planned for {name}. {found.reason}")
        elif name not in pilots:
            notes.append(
                f"{name} has no {metric.target_noun} in the pilot, so no size can be planned for it."
            )
        elif pilots[name].rough:
            notes.append(
                f"{name} has too few hits, misses or documents to plan from: its size is a rough guess."
            )
    if any(weigh_evidence(metric, documents).unseen_labels for documents in scored):
        notes.append(
            f"{metric.title} weighs rare labels as much as common ones, and the pilot has barely seen some. "
            "More data may bring new labels, so the real size may lie outside the likely range."
        )
    if design.whole_over_scored > 1:
        share = 1 / design.whole_over_scored
        notes.append(f"Sizes are those of the whole gold, of which about {share:.0%} is scored.")
    if design.has_blocks:
        length = f"{round(design.scored_tokens / design.scored_documents):,} {size_noun}"
        notes.append(f"In place of documents, the plan counts blocks of {length}, as in the pilot.")
    return Plan(
        systems=tuple(plans),
        metric_title=metric.title,
        scale=metric.scale,
        tolerance=tolerance,
        documents_are="blocks" if design.has_blocks else design.grouping,
        size_noun=size_noun,
        notes=tuple(notes),
    )


def _pilots(
    design: Design, metric: Metric, systems: Mapping[str, Sums], estimates: Mapping[str, MeasuredEstimate]
) -> dict[str, Pilot]:
    paired = compare_paired(design, metric, list(systems.values()))
    names = list(systems)
    pilots = {}
    for index, (name, sums) in enumerate(systems.items()):
        found = estimates[name]
        others = np.flatnonzero(paired.error[index] > 0)
        rival = min(others, key=lambda other: abs(paired.values[other] - found.value), default=None)
        error = math.sqrt(2 * found.variance) if rival is None else float(paired.error[index, rival])
        pilots[name] = Pilot(
            name=name,
            value=found.value,
            scale=metric.scale,
            tokens=max(design.scored_tokens, 1) * design.whole_over_scored,
            documents=design.scored_documents * design.whole_over_scored,
            effective_targets=found.effective_targets,
            df=found.df,
            has_blocks=design.has_blocks,
            variance_df=variance_df(design, metric, sums, found.df),
            difference_error=error,
            rival=None if rival is None else names[rival],
            rough=found.method == "counts",
        )
    return pilots


def variance_df(design: Design, metric: Metric, sums: Sums, df: float) -> float:
    """Adds two doubts: that of the documents seen, by Satterthwaite's rule on their squared effects on the
    score, and that of having seen only so many.
    """
    squares = score_effects(metric, design.scored_sums(sums, metric.columns)) ** 2
    # Where the gold marks none, it is in doubt too what the documents are.
    is_inferred = design.grouping == "passages" or design.overlap == MEASURED
    share = 1.0 if is_inferred else FEW_DOCUMENTS_SHARE
    seen = len(squares) * squares.var() / (2 * squares.sum() ** 2) if squares.any() else 1
    # Beside normal effects, for which it is 1.
    tails = max(float(seen) * len(squares), 1)
    return max(1 / (float(seen) * tails**HEAVY_TAILS + share / df), 1.0)


def curve_sizes(pilots: Sequence[Pilot], tolerance: float, tokens: float | None) -> list[int]:
    """Round sizes that reach past the pilot, the size asked about and the sizes needed."""
    if not pilots:
        return []
    marks = [pilots[0].tokens, tokens or pilots[0].tokens, max(p.tokens_needed(tolerance) for p in pilots)]
    return [size for size in ROUND_SIZES if min(marks) / 5 <= size <= max(marks) * 5]
