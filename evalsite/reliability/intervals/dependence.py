"""Measures how far neighbouring rows move a score together, where nothing says which belong together.

The jackknife's effects, in the rows' order, are split into cosine waves. Independent rows give all waves the
same power. Clusters add power to the waves that are longer than they are, and a score's variance is the
power of the longest. Each possible number and strength of clusters is weighed by how well it fits.
"""

from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from typing import Final, Literal

import numpy as np

from evalsite.common.arrays import Floats

# How far neighbouring documents belong together. For blocks it follows from their length, from 0 to 1.
Overlap = float | Literal["measured"]
MEASURED: Final = "measured"
# The odds on clusters before the effects are seen, which all the kinds of clusters share.
SCORE_ODDS = 1.0
# A cluster that is hard for both systems drops out of their difference.
DIFFERENCE_ODDS = 0.25
# A kind's odds are halved where its clusters would vary this much, beside the targets within them.
USUAL_LIKENESS = 0.1
FEWEST_CLUSTERS = 4
# The variance that clusters add, as a multiple of that of independent rows.
STRENGTHS = 2.0 ** np.arange(1, 10, 0.5)
# How fast their power fades in shorter waves: slowly where clusters are of all sizes, fast where of one.
FADINGS = (1, 2)
FEWEST_DF = 7
FEWEST_EFFECTS = 10
SERIES_AT_ONCE = 2_000


@dataclass(frozen=True)
class _Kinds:
    """The kinds of clusters that are weighed, after independent rows as the first."""

    # Each band's power beside that of an endless wave.
    shapes: Floats
    # What all of a kind's clusters add up to: their number times their strength.
    added_variances: Floats


def waves_by_band(effects: Floats) -> list[Floats]:
    """The amplitudes of the waves along the last axis, in bands from the longest waves to the shortest."""
    count = effects.shape[-1]
    # The cosine transform, by way of the mirrored series: importing SciPy's would slow every command.
    mirrored = np.fft.rfft(np.concatenate([effects, effects[..., ::-1]], axis=-1))[..., :count]
    waves = (mirrored * np.exp(-0.5j * np.pi * np.arange(count) / count)).real / np.sqrt(2 * count)
    return [waves[..., start:stop] for start, stop in pairwise(_band_edges(count))]


def measure_dependence(powers: Floats, count: int, targets: float, odds: float) -> tuple[Floats, Floats]:
    """The factor by which dependence raises the jackknife's variance, and the degrees of freedom it leaves.

    `powers` has a row for each series of `count` effects: the sum of squares in each of its bands.
    """
    if count < FEWEST_EFFECTS:
        return np.ones(len(powers)), np.full(len(powers), np.inf)
    kinds = _kinds(count)
    likeness = kinds.added_variances / max(targets, count)
    prior = odds / (len(likeness) - 1) / (1 + likeness / USUAL_LIKENESS)
    prior[0] = 1
    pieces = np.array_split(powers, len(powers) // SERIES_AT_ONCE + 1)
    factor, doubt = np.concatenate([_weigh(piece, count, prior) for piece in pieces], axis=1)
    # A variance on df degrees of freedom has a squared relative error of 2 / df.
    return factor, np.maximum(2 / np.maximum(doubt, 1e-12), FEWEST_DF)


def combined_df(df: Floats | float, left_by_dependence: Floats | float) -> Floats:
    """Both sources of doubt about a variance add up, down to `FEWEST_DF`."""
    return np.maximum(1 / (1 / np.asarray(df) + 1 / left_by_dependence), np.minimum(df, FEWEST_DF))


def _weigh(powers: Floats, count: int, prior: Floats) -> Floats:
    """For each series: the mean factor, and the variance of its logarithm."""
    shapes = _kinds(count).shapes
    widths = np.diff(_band_edges(count))
    total = powers.sum(axis=1, keepdims=True)
    # A series without any power shows no dependence.
    shares = np.where(total > 0, powers / np.maximum(total, 1e-300), widths / (count - 1))
    log_factor = np.log(shares @ (1 / shapes).T)
    log_weight = np.log(prior) - np.log(shapes) @ widths / 2 - (count - 1) / 2 * log_factor
    weight = np.exp(log_weight - log_weight.max(axis=1, keepdims=True))
    weight /= weight.sum(axis=1, keepdims=True)
    mean = (weight * log_factor).sum(axis=1)
    doubt = (weight * (log_factor - mean[:, None]) ** 2).sum(axis=1)
    return np.array([np.exp(mean + doubt / 2), doubt])


@lru_cache(32)
def _band_edges(count: int) -> tuple[int, ...]:
    """Two bands to an octave. The wave numbered 0 is the mean, and is in none."""
    edges = np.unique(np.rint(2 ** np.arange(1.5, np.log2(max(count, 1)), 0.5)).astype(int))
    return (1, *edges[edges < count].tolist(), max(count, 1))


@lru_cache(32)
def _kinds(count: int) -> _Kinds:
    edges = np.array(_band_edges(count))
    middles = (edges[:-1] + edges[1:] - 1) / 2
    shapes = [np.ones(len(middles))]
    added_variances = [0.0]
    for clusters in 2 ** np.arange(np.log2(FEWEST_CLUSTERS), np.log2(count / 2)):
        for fading in FADINGS:
            reach = 1 / (1 + (middles / clusters) ** fading)
            shapes += [(1 + strength * reach) / (1 + strength) for strength in STRENGTHS]
            added_variances.extend(STRENGTHS * clusters)
    return _Kinds(np.array(shapes), np.array(added_variances))
