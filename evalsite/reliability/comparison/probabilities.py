"""The probability that one system is better than another, as a figure and in words."""

import math

import numpy as np
from scipy.special import ndtr, ndtri, stdtr

from evalsite.common.arrays import Floats
from evalsite.common.scales import Scale
from evalsite.reliability.comparison.unshared.constants import Spreads, broad_spreads
from evalsite.reliability.intervals.jackknife import LEVEL

# Where nothing bounds a difference there is no verdict, so the probability stays short of a verdict's.
MOST_WITHOUT_VERDICT = 0.97
# Spreads that were measured elsewhere count as this many degrees of freedom.
BORROWED_SPREAD_DF = 4
_NEAR_END = 1e-3
_WORDS = ((0.995, "almost certainly"), (0.9, "very probably"), (0.7, "probably"), (0.55, "perhaps"))


def chances_from_intervals(scale: Scale, difference: Floats, low: Floats, high: Floats) -> Floats:
    """For intervals of a minus b. One that ends at zero gives 97.5%, so the verdicts agree."""
    arm = np.where(difference > 0, difference - low, high - difference)
    z = ndtri((1 + LEVEL) / 2) * difference / np.maximum(arm, 1e-200)
    return ndtr(z if scale.higher_is_better else -z)


def chance_from_interval(scale: Scale, difference: float, low: float, high: float) -> float:
    return float(chances_from_intervals(scale, *map(np.asarray, (difference, low, high))))


def chance_from_bare_scores(scale: Scale, a: float, b: float, *, same_corpus: bool) -> float:
    """From how much systems and corpora usually differ, for scores that bring no variance of their own."""
    qualities = finite_qualities(scale, np.array([a, b]))
    spreads = spreads_in_units_of(scale, qualities)
    noise = spreads.interaction**2
    if not same_corpus:
        noise += spreads.corpus**2
    trusted = spreads.system**2 / (spreads.system**2 + noise)
    t = (qualities[0] - qualities[1]) * math.sqrt(trusted / (2 * noise))
    chance = stdtr(BORROWED_SPREAD_DF, t if scale.higher_is_better else -t)
    return float(short_of_a_verdict(chance))


def short_of_a_verdict(chances: Floats) -> Floats:
    return np.clip(chances, 1 - MOST_WITHOUT_VERDICT, MOST_WITHOUT_VERDICT)


def finite_qualities(scale: Scale, values: Floats) -> Floats:
    """Logits or logs. A score at the end of its range has none, and moves half way to the nearest other."""
    q = scale.scaled(values)
    bottom, top = map(scale.scaled, scale.bounds)
    if math.isfinite(bottom):
        nearest = q[q > bottom].min(initial=2 * _NEAR_END)
        q = np.maximum(q, nearest / 2)
    if math.isfinite(top):
        nearest = q[q < top].max(initial=top - 2 * _NEAR_END)
        q = np.minimum(q, (nearest + top) / 2)
    return np.asarray(scale.quality(q))


def spreads_in_units_of(scale: Scale, qualities: Floats) -> Spreads:
    """The broad spreads. A number without bounds has a unit of its own, which only its scores can show."""
    broad = broad_spreads()
    if math.isfinite(scale.bounds[0]):
        return broad
    unit = (float(qualities.std()) or 1.0) / math.hypot(broad.system, broad.corpus, broad.interaction)
    return Spreads(broad.system * unit, broad.corpus * unit, broad.interaction * unit)


def shown_chance(chance: float) -> str:
    if chance >= 0.995:
        return "over 99%"
    if chance <= 0.005:
        return "under 1%"
    return f"{chance:.0%}"


def chance_in_words(chance: float, a: str, b: str) -> str:
    """A clause that names the likelier winner first."""
    if chance < 0.5:
        return chance_in_words(1 - chance, b, a)
    for least, words in _WORDS:
        if chance >= least:
            return f"{a} is {words} better than {b} ({shown_chance(chance)})"
    return f"{a} and {b} are about as likely to be the better ({shown_chance(chance)} for {a})"
