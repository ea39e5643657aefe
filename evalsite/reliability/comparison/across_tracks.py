"""Weighted means of scores over tracks: each one's interval, and paired differences between them.

It needs no counts. A score's interval says how far it may move, and its influence says with what.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import ndtri

from evalsite.common.arrays import Floats
from evalsite.reliability.comparison.pair_errors import products_of_differences
from evalsite.reliability.intervals.dependence import MEASURED
from evalsite.reliability.intervals.jackknife import FEWEST_DF, LEVEL, score_effects
from evalsite.reliability.sampling.design import Design
from evalsite.scoring.counts import Sums
from evalsite.scoring.metrics import Metric

INFLUENCE_GROUPS = 100
_STANDARD_ERRORS_AN_ARM = float(ndtri((1 + LEVEL) / 2))


def influence(design: Design, metric: Metric, sums: Sums) -> Floats:
    """The jackknife's effects on a score, summed in groups of documents and scaled to length 1.

    On one layout of documents, the product of two of these is the correlation of the two scores.
    """
    effects = score_effects(metric, design.scored_sums(sums, metric.columns))
    place = np.arange(len(effects))
    if design.overlap == MEASURED and len(effects) > INFLUENCE_GROUPS:
        # Neighbouring rows may move together.
        place = place * INFLUENCE_GROUPS // len(effects)
    grouped = np.bincount(place % INFLUENCE_GROUPS, effects)
    return grouped / (np.linalg.norm(grouped) or 1)


@dataclass(frozen=True, eq=False)
class Texts:
    """Which tracks are scored on the same documents."""

    # The numbers of each text's tracks. Their influences are over the same groups of documents.
    tracks: Sequence[Sequence[int]]
    # Texts by texts: 1 where two may share items but cannot be paired, so that the worst is assumed.
    related: Floats

    def total(self, spreads: Sequence[Floats]) -> Floats:
        """The standard error of a sum, from that of each text's part in it."""
        stacked = np.array(spreads)
        return np.sqrt((np.tensordot(self.related, stacked, 1) * stacked).sum(axis=0))


@dataclass(frozen=True, eq=False)
class TrackScores:
    """The arrays are tracks by systems. NaN stands for a score or a bound that is lacking."""

    # They sum to 1.
    weights: Floats
    texts: Texts
    values: Floats
    lows: Floats
    highs: Floats
    # For each track, systems by groups of documents. A row of zeros is an influence that is not known.
    influences: Sequence[Floats]

    @cached_property
    def means(self) -> Floats:
        return self.weights @ self.values

    def intervals(self) -> tuple[Floats, Floats]:
        """Each mean's bounds. Each arm adds up the tracks' arms as errors add up (MOVER)."""
        below = self._added_up(self.values - self.lows)
        above = self._added_up(self.highs - self.values)
        return self.means - below, self.means + above

    def paired_errors(self) -> tuple[Floats, Floats]:
        """Systems by systems: the standard error of each difference of means, and its degrees of freedom."""
        spreads = []
        uncertainty = np.zeros((len(self.means), len(self.means)))
        for tracks in self.texts.tracks:
            effects = [self._errors[at, :, None] * self._directions[at] for at in tracks]
            total = np.sum(effects, axis=0)
            apart = sum(products_of_differences(each, each) for each in effects)
            # Tracks of one text are never taken to cancel each other out.
            variance = np.maximum(products_of_differences(total, total), apart)
            unknown = (self._errors[tracks] * ~self._is_known[tracks]).sum(axis=0) ** 2
            variance += np.add.outer(unknown, unknown)
            spreads.append(np.sqrt(variance))
            uncertainty += variance**2 / max(effects[0].shape[1] - 1, FEWEST_DF)
        # Welch and Satterthwaite's rule.
        squares = sum(spread**2 for spread in spreads) ** 2
        df = np.divide(squares, uncertainty, out=np.full_like(uncertainty, FEWEST_DF), where=uncertainty > 0)
        return self.texts.total(spreads), df

    def correlations(self, track: int) -> Floats:
        """Systems by systems, of their scores in one track. Zero where it is not known."""
        return self._directions[track] @ self._directions[track].T

    def cautious_errors(self, correlations: Sequence[Floats]) -> Floats:
        """As `paired_errors`, from nothing but the bounds and these correlations for each track.

        Tracks of one text are taken to move wholly together.
        """
        spreads = []
        for tracks in self.texts.tracks:
            spread = np.zeros((len(self.means), len(self.means)))
            for at in tracks:
                errors = self._errors[at]
                shared = 2 * correlations[at] * np.outer(errors, errors)
                spread += np.sqrt(np.maximum(np.add.outer(errors**2, errors**2) - shared, 0))
            spreads.append(spread)
        return self.texts.total(spreads)

    def _added_up(self, arms: Floats) -> Floats:
        arms = self.weights[:, None] * arms
        spreads = []
        for tracks in self.texts.tracks:
            effects = np.array([arms[at, :, None] * self._directions[at] for at in tracks])
            together = (effects.sum(axis=0) ** 2).sum(axis=1)
            apart = (effects**2).sum(axis=(0, 2))
            unknown = (arms[tracks] * ~self._is_known[tracks]).sum(axis=0)
            spreads.append(np.sqrt(np.maximum(together, apart)) + unknown)
        return self.texts.total(spreads)

    @cached_property
    def _errors(self) -> Floats:
        """Each track's part in the standard error of each mean."""
        return self.weights[:, None] * (self.highs - self.lows) / 2 / _STANDARD_ERRORS_AN_ARM

    @cached_property
    def _directions(self) -> list[Floats]:
        """Influences are stored rounded, which takes them off length 1."""
        directions = []
        for influences in self.influences:
            lengths = np.linalg.norm(influences, axis=1, keepdims=True)
            directions.append(influences / np.where(lengths > 0, lengths, 1))
        return directions

    @cached_property
    def _is_known(self) -> np.ndarray:
        return np.array([influences.any(axis=1) for influences in self.influences])
