"""Fits quality = system + corpus + interaction, with all three drawn from populations of their own.

A quality is a score's logit or log. Each round solves for the effects in closed form, and then sets each
variance to its squares over its degrees of freedom (MacKay 1992).
"""

import math
from dataclasses import dataclass

import numpy as np

from evalsite.common.arrays import Floats, Ints
from evalsite.reliability.comparison.unshared.constants import Spreads

ROUNDS = 12
# These four were chosen on other draws than those that `benchmarks.league` reports.
# The tails of the interaction and of the systems, as the degrees of freedom of Student's t.
INTERACTION_DF = 15
SYSTEM_DF = 2
# A system's own interaction variance is drawn to the common one with this many degrees of freedom.
COMMON_VARIANCE_DF = 4
# Systems that often tie share parts, and differ on few corpora, which a handful of scores may miss.
TIE_WEIGHT = 1.5
# The variance of the log of a variance, before the scores are seen: a spread may well be e times the prior.
_DOUBT_OF_PRIOR = 4.0
# Of the prior's interaction variance. Scores are rounded, so an exact fit proves no more than this.
_LEAST_SHARE = 1e-4


@dataclass(frozen=True, eq=False)
class Effects:
    """The systems' effects, and then the corpora's."""

    means: Floats
    covariance: Floats
    # For each system: the variance of its interaction with a further corpus, and how well that is known.
    interaction: Floats
    df: Floats
    spreads: Spreads


def fit_effects(
    shape: tuple[int, int], system: Ints, corpus: Ints, quality: Floats, sampling: Floats, prior: Spreads
) -> Effects:
    """`shape` counts the systems and the corpora. The arrays have an item for each score."""
    systems = shape[0]
    column = systems + corpus
    level = quality.mean()
    quality = quality - level
    sampling = sampling + _LEAST_SHARE * prior.interaction**2
    spreads = prior
    score_weight = np.ones(len(quality))
    system_weight = np.ones(systems)
    own_share = np.ones(systems)
    for _ in range(ROUNDS):
        interaction = spreads.interaction**2 * own_share[system] / score_weight
        weight = 1 / (interaction + sampling)
        pull = system_weight / spreads.system**2
        precision = _precision(shape, system, column, weight, pull, spreads.corpus)
        covariance = np.asarray(np.linalg.inv(precision), np.float64)
        means = covariance @ _by_effect(shape, system, column, weight * quality)
        variances = covariance.diagonal()

        # Of each residual, only the interaction's part counts towards the interaction's variance.
        part = interaction * weight
        residual = part * (quality - means[system] - means[column])
        leverage = weight * (variances[system] + variances[column] + 2 * covariance[system, column])
        df = part * np.maximum(1 - leverage, 0)
        squares = score_weight * residual**2
        common = _spread((squares / own_share[system]).sum(), df.sum(), prior.interaction)
        common = max(common, math.sqrt(_LEAST_SHARE) * prior.interaction)
        own_df = COMMON_VARIANCE_DF + np.bincount(system, df, systems).astype(np.float64)
        own_share = (COMMON_VARIANCE_DF + np.bincount(system, squares, systems) / common**2) / own_df
        score_weight = (INTERACTION_DF + df) / (INTERACTION_DF + residual**2 / own_share[system] / common**2)

        corpus_df = (1 - variances[systems:] / spreads.corpus**2).sum()
        between_corpora = _spread((means[systems:] ** 2).sum(), corpus_df, prior.corpus)
        block = covariance[:systems, :systems]
        between_systems, system_weight = _system_spread(means[:systems], block, pull, system_weight, prior)
        spreads = Spreads(between_systems, between_corpora, common)

    usual_square = (residual**2).sum() / max(df.sum(), 1)
    unseen = TIE_WEIGHT * _share_of_ties(corpus, quality) * usual_square
    covariance[np.diag_indices(systems)] += unseen / np.bincount(system)
    means[:systems] += level
    return Effects(means, covariance, spreads.interaction**2 * own_share, own_df, spreads)


def _by_effect(shape: tuple[int, int], system: Ints, column: Ints, values: Floats) -> Floats:
    return np.bincount(system, values, sum(shape)) + np.bincount(column, values, sum(shape)).astype(float)


def _precision(
    shape: tuple[int, int], system: Ints, column: Ints, weight: Floats, pull: Floats, corpus_spread: float
) -> Floats:
    """Systems are pulled to their own mean, which is free, and corpora to zero."""
    systems, corpora = shape
    priors = np.append(pull, np.full(corpora, 1 / corpus_spread**2))
    precision = np.diag(priors + _by_effect(shape, system, column, weight))
    precision[system, column] = weight
    precision[column, system] = weight
    precision[:systems, :systems] -= np.outer(pull, pull) / pull.sum()
    return precision


def _system_spread(
    means: Floats, covariance: Floats, pull: Floats, weight: Floats, prior: Spreads
) -> tuple[float, Floats]:
    """The spread between systems, and each one's weight: a system far from the rest is pulled less."""
    share = pull / pull.sum()
    distance = means - share @ means
    variance = covariance.diagonal() - 2 * covariance @ share + share @ covariance @ share
    df = np.maximum(1 - share - variance * pull, 0)
    spread = _spread((weight * distance**2).sum(), df.sum(), prior.system)
    return spread, (SYSTEM_DF + df) / (SYSTEM_DF + (distance / spread) ** 2)


def _spread(squares: float, df: float, prior: float) -> float:
    """The likeliest standard deviation under a log-normal prior, by Newton's steps from that prior."""
    shift = 0.0
    for _ in range(12):
        seen = squares / prior**2 * math.exp(-shift)
        step = (seen - df - 2 * shift / _DOUBT_OF_PRIOR) / (seen + 2 / _DOUBT_OF_PRIOR)
        shift += min(max(step, -1.5), 1.5)
    return prior * math.exp(shift / 2)


def _share_of_ties(corpus: Ints, quality: Floats) -> float:
    """Of the pairs of scores on one corpus."""
    equal = np.unique(corpus + 1j * quality, return_counts=True)[1]
    together = np.bincount(corpus)
    return float((equal * (equal - 1)).sum() / max((together * (together - 1)).sum(), 1))
