"""Makes two corpora more alike: one mix of domains, one error density, or a shift by linking systems."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Any

import numpy as np
from scipy.special import stdtrit

from evalsite.common.arrays import Floats
from evalsite.common.scales import Scale
from evalsite.reliability.comparison.cards.groups import ANSWERS, SENTENCES, TOKENS, Groups, Statistic
from evalsite.reliability.comparison.reported.languages import plain_language
from evalsite.reliability.comparison.unshared.contenders import Contender, CorpusFacts
from evalsite.reliability.comparison.unshared.logits import Logit, excess_spread
from evalsite.reliability.intervals.evidence import FEWEST_EVENTS
from evalsite.reliability.intervals.widths import score_interval
from evalsite.reports.scores import Bounded
from evalsite.scoring.counts import Sums
from evalsite.scoring.metrics import Metric, ratio
from evalsite.scoring.technology import Technology

# A sample may lack rare labels by chance. Beyond both of these, it has another label set.
LACKING_SHARE = 0.02
LACKING_ANSWERS = 20
# How rarely two samples of one domain are to be taken for unlike.
UNLIKE_BY_CHANCE = 0.005


def why_unlike(a: CorpusFacts, b: CorpusFacts, technology: Technology[Any]) -> str | None:
    """Why no measured spread applies to these corpora, if none does."""
    if a.language and b.language and a.language != b.language:
        is_pair = technology.key == "translation"
        if plain_language(a.language, is_pair=is_pair) != plain_language(b.language, is_pair=is_pair):
            return "are in different languages"
    for one, other in ((a, b), (b, a)):
        known = {label.casefold() for label in other.labels}
        lacking = sum(share for label, share in one.labels.items() if label.casefold() not in known)
        expected = lacking * other.variables.get("answers", math.inf)
        if known and lacking > LACKING_SHARE and expected > LACKING_ANSWERS:
            return "have different label sets"
    return None


def common_mix(a: Groups, b: Groups) -> dict[str, float]:
    """A share for each domain of both corpora. The harmonic mean of its sizes wastes the least data."""
    shared = [name for name in a.strata if name and name in b.strata]
    sizes = {name: 1 / (1 / a.tokens(name) + 1 / b.tokens(name)) for name in shared}
    return {name: size / sum(sizes.values()) for name, size in sizes.items()}


def domains_agree(a: Groups, b: Groups, mix: dict[str, float]) -> bool:
    """Whether the golds themselves bear out that domains of one name hold one kind of text."""
    for statistic in (_density, lambda sums: ratio(sums[TOKENS], sums[SENTENCES])):
        x, x_variance, x_df = a.measure(statistic, mix)
        y, y_variance, y_df = b.measure(statistic, mix)
        limit = stdtrit(min(x_df, y_df), 1 - UNLIKE_BY_CHANCE / 2) * math.sqrt(x_variance + y_variance)
        if abs(x - y) > limit + 1e-9:
            return False
    return True


def common_density(a: Contender, b: Contender) -> float | None:
    """An error density between the two corpora's, if the metric depends on it."""
    if not a.groups or not b.groups or not a.technology.error_columns:
        return None
    totals = [a.groups.sums.total(), b.groups.sums.total()]
    densities = [float(_density(total)) for total in totals]
    if not all(0 < density < 1 for density in densities):
        return None
    density = math.sqrt(densities[0] * densities[1])
    halved = at_density(a.metric, a.technology.error_columns, density / 2)
    return density if any(abs(halved(total) - a.metric.value(total)) > 1e-9 for total in totals) else None


def at_density(metric: Metric, error_columns: Sequence[str], density: float) -> Statistic:
    """The metric, had the same correct words come with as many errors as this density asks."""

    def statistic(sums: Sums) -> Floats:
        factor = ratio(density / (1 - density) * (sums[TOKENS] - sums[ANSWERS]), sums[ANSWERS])
        scaled = {name: (sums[name].T * factor).T for name in error_columns if name in sums.columns}
        return metric.value(Sums({**sums.columns, **scaled}))

    return statistic


def adjusted_score(
    contender: Contender, groups: Groups, mix: dict[str, float] | None, density: float | None
) -> Bounded:
    metric = contender.metric
    scale = metric.scale
    statistic = at_density(metric, contender.technology.error_columns, density) if density else metric.value
    value, variance, df = groups.measure(statistic, mix)
    targets = max(sum(float(metric.targets(groups.strata[name]).sum()) for name in mix or groups.strata), 1)
    unit_variance = scale.unit_variance(scale.clamped(scale.scaled(value)))
    effective = unit_variance * scale.span**2 / variance if variance > 1e-20 else 0
    if not effective:
        effective = targets
    elif scale.counts_events and unit_variance * targets < FEWEST_EVENTS:
        effective = min(effective, targets)
    return score_interval(scale, value, effective, df)


def own_spread(contender: Contender, density: float | None) -> float:
    """How much this system's score varies between the domains of its own corpus."""
    groups = contender.groups
    scale = contender.metric.scale
    if not groups or len(groups.strata) < 2:
        return 0.0
    scores = (adjusted_score(contender, groups, {name: 1.0}, density) for name in groups.strata if name)
    logits = [Logit.of(scale, score) for score in scores]
    return excess_spread([(logit.centre, logit.variance) for logit in logits])


@dataclass(frozen=True)
class Link:
    """What systems that were scored on both corpora say of the first one's ease over the second's."""

    systems: tuple[str, ...]
    shift: float
    # Of the shift, from the sampling of documents.
    variance: float
    # How much the systems disagree about the shift, as a spread of each corpus.
    spread: float


def link_corpora(scale: Scale, both: Sequence[tuple[Contender, Contender]]) -> Link | None:
    """From each linking system's contenders on the two corpora. A score of none or all says nothing."""
    shifts = {}
    for first, second in both:
        scores = [e.bounded for e in (first, second) if scale.unit_variance(scale.scaled(e.value)) > 0]
        logits = [Logit.of(scale, score) for score in scores if score]
        if len(logits) == 2:
            one, other = logits
            shifts[first.system] = (one.centre - other.centre, one.variance + other.variance)
    if not shifts:
        return None
    values, variances = zip(*shifts.values(), strict=True)
    spread = float(np.std(values, ddof=1)) / math.sqrt(2) if len(values) > 1 else 0.0
    return Link(tuple(shifts), fmean(values), fmean(variances) / len(shifts), spread)


def _density(sums: Sums) -> Floats:
    return ratio(sums[ANSWERS], sums[TOKENS])
