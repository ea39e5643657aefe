"""Differences in which only the sampling of documents counts: paired where the counts allow it."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from evalsite.common.arrays import Floats, Ints
from evalsite.reliability.comparison.league.grid import Grid
from evalsite.reliability.comparison.paired import compare_documents
from evalsite.reliability.comparison.unshared.contenders import Contender


@dataclass(frozen=True, eq=False)
class PairedScores:
    """Scores that have sums for the same documents."""

    positions: Ints
    # Scores by scores, unrounded: the difference, and the arm of its 95% interval.
    difference: Floats
    arm: Floats


def pair_scores(contenders: Sequence[Contender], grid: Grid, tolerance: float) -> list[PairedScores]:
    alike = defaultdict(list)
    for position, contender in enumerate(contenders):
        if contender.interval and contender.pairing:
            alike[grid.corpus[position], contender.pairing_key].append((position, contender.pairing[1]))
    found = []
    for members in alike.values():
        if len(members) > 1:
            positions, sums = zip(*members, strict=True)
            first = contenders[positions[0]]
            compared = compare_documents(first.paired_metric, sums, tolerance, first.overlap)
            found.append(PairedScores(np.array(positions), compared.differences, compared.arm))
    return found


def unshared_part(paired: PairedScores, own_arms: Floats) -> Floats:
    """The share of each score's sampling variance that does not move the others on its corpus alike."""
    others = ~np.eye(len(own_arms), dtype=bool)
    squares = paired.arm[others].reshape(len(own_arms), -1) ** 2
    share = np.median(squares, axis=1) / 2 / np.maximum(own_arms**2, 1e-200)
    return np.where(np.isfinite(share), np.minimum(share, 1), 1)


def independent_differences(scores: Floats) -> Floats:
    """Newcombe's interval. From rows of value, low and high, it gives the same three for all pairs."""
    value, low, high = scores
    difference = value[:, None] - value
    down = np.hypot((value - low)[:, None], high - value)
    return np.array([difference, difference - down, difference + down.T])
