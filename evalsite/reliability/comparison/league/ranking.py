"""The league: each system's score on the average corpus, its possible ranks, and an answer for each pair."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

import numpy as np
from numpy.typing import NDArray
from scipy.sparse.csgraph import connected_components
from scipy.special import stdtr

from evalsite.common.arrays import Bools, Floats
from evalsite.common.scales import HOSTED_DECIMALS, Proportion
from evalsite.reliability.comparison.league.effects import Effects, fit_effects
from evalsite.reliability.comparison.league.grid import Grid
from evalsite.reliability.comparison.league.one_corpus import (
    PairedScores,
    independent_differences,
    pair_scores,
    unshared_part,
)
from evalsite.reliability.comparison.paired import ALPHA, t_quantiles
from evalsite.reliability.comparison.probabilities import (
    chances_from_intervals,
    finite_qualities,
    short_of_a_verdict,
    spreads_in_units_of,
)
from evalsite.reliability.comparison.standings import Standing, rank_systems, told_apart_by_row
from evalsite.reliability.comparison.unshared.adjustments import why_unlike
from evalsite.reliability.comparison.unshared.constants import Spreads, constants_for
from evalsite.reliability.comparison.unshared.contenders import Contender, require_one_signature
from evalsite.reliability.comparison.unshared.logits import Z
from evalsite.reliability.comparison.unshared.pairs import UnsharedComparison, tolerance_among
from evalsite.reliability.comparison.verdicts import verdicts

# A run failed if it scored at most the first of these shares, where the middle score is over the second.
FAILED_SHARE = 0.01
WORKING_SHARE = 0.1
# Of a failed run's logit, where its system has no other score.
_FAILED_VARIANCE = 1.0
# Systems with the same scores tie, whatever the arithmetic leaves in further digits.
_DIGITS = 10


@dataclass(frozen=True, eq=False)
class Answers:
    """NaN stands for a bound that nothing gives."""

    # Three rows, of value, low and high, with an item for each system.
    scores: Floats
    # The same three for the row's system minus the column's.
    differences: Floats
    # That the row's system is better than the column's.
    probability: Floats


class League:
    """Contenders of one signature. Those of one name are one system.

    With `rounded`, figures have no more digits than a hosted task gives out.
    """

    def __init__(
        self,
        contenders: Sequence[Contender],
        *,
        same_population: bool = False,
        tolerance: float | None = None,
        rounded: bool = False,
    ) -> None:
        require_one_signature(contenders)
        self.contenders = contenders
        self.grid = Grid(contenders)
        self.metric = contenders[0].metric
        self.scale = self.metric.scale
        self.tolerance = tolerance or tolerance_among(contenders)
        self.same_population = same_population
        self.is_rounded = rounded
        # Three rows, of value, low and high, with an item for each score.
        self.scores = np.array([(c.value, *(c.interval or (math.nan, math.nan))) for c in contenders]).T

    @cached_property
    def system_scores(self) -> Floats:
        """Three rows, of value, low and high, with an item for each system."""
        return self.shown(self._exact_answers.scores)

    @cached_property
    def probability(self) -> Floats:
        """That the row's system is better than the column's."""
        exact = self._exact_answers.probability
        return exact.round(HOSTED_DECIMALS) if self.is_rounded else exact

    def differences(self, pairs: Sequence[tuple[int, int]]) -> list[list[float]]:
        """For each pair, the first system minus the second: value, low and high."""
        first, second = np.array(pairs, int).reshape(-1, 2).T
        return self.shown(self._exact_answers.differences[:, first, second]).T.tolist()

    def shown(self, figures: Floats) -> Floats:
        if not self.is_rounded:
            return figures
        return np.reshape([self.scale.rounded(figure) for figure in figures.ravel().tolist()], figures.shape)

    @cached_property
    def _exact_answers(self) -> Answers:
        if self.two_scores:
            return self._from_two_scores(self.two_scores)
        if self.is_one_population:
            return self._from_sampling()
        return self._from_effects()

    @cached_property
    def verdicts(self) -> NDArray[np.str_]:
        _, low, high = self._exact_answers.differences
        return verdicts(self.metric, low, high, self.tolerance)

    @cached_property
    def standings(self) -> list[Standing]:
        chance = self._exact_answers.probability
        p_values = 2 * np.minimum(chance, 1 - chance)
        np.fill_diagonal(p_values, np.nan)
        apart = told_apart_by_row(p_values, ALPHA)
        return rank_systems(self.scale, self.system_scores[0], self.verdicts == "better", apart)

    @cached_property
    def order(self) -> list[int]:
        """The systems, the best first."""
        return sorted(range(len(self.standings)), key=lambda system: self.standings[system].rank)

    @cached_property
    def two_scores(self) -> UnsharedComparison | None:
        """Two systems with a score each leave nothing to pool, and are compared as scores."""
        if not len(self.contenders) == len(self.grid.systems) == 2:
            return None
        return UnsharedComparison(
            self.contenders, same_population=self.same_population, tolerance=self.tolerance
        )

    @cached_property
    def is_one_population(self) -> bool:
        """Whether sampling is the only variance, and is known for every score."""
        is_alike = len(self.grid.corpora) == 1 or (self.same_population and not self._has_unlike_corpora)
        return is_alike and bool(np.isfinite(self.scores).all())

    @cached_property
    def failed(self) -> Bools:
        """For each score."""
        shares = self.scale.scaled(self.scores[0])
        can_fail = isinstance(self.scale, Proportion) and self.scale.higher_is_better
        if not can_fail or self.two_scores or self.is_one_population or np.median(shares) <= WORKING_SHARE:
            return np.zeros(len(shares), bool)
        return np.asarray(shares <= FAILED_SHARE)

    @cached_property
    def linked_group(self) -> NDArray[np.int_]:
        """For each system. A chain of shared corpora joins those of one group."""
        worked = (self.grid.filled & ~self.failed[self.grid.cells]).astype(float)
        return np.asarray(connected_components(worked @ worked.T, directed=False)[1])

    @cached_property
    def paired(self) -> list[PairedScores]:
        return pair_scores(self.contenders, self.grid, self.tolerance)

    @cached_property
    def effects(self) -> Effects:
        grid = self.grid
        quality, sampling = self._qualities
        sampling = sampling.copy()
        for paired in self.paired:
            _, low, high = self.scores[:, paired.positions]
            sampling[paired.positions] *= unshared_part(paired, (high - low) / 2)
        sampling[self.failed] = _FAILED_VARIANCE
        has_worked = np.bincount(grid.system, ~self.failed) > 0
        used = ~self.failed | ~has_worked[grid.system]
        prior = spreads_in_units_of(self.scale, quality)
        if known := self._known_spreads:
            prior = Spreads(prior.system, *known)
        return fit_effects(
            grid.cells.shape, grid.system[used], grid.corpus[used], quality[used], sampling[used], prior
        )

    @cached_property
    def corpus_scores(self) -> Floats:
        """What the average system would score on each corpus."""
        systems = len(self.grid.systems)
        means = self.effects.means
        return self.shown(self._as_scores(means[:systems].mean() + means[systems:]))

    @cached_property
    def _qualities(self) -> tuple[Floats, Floats]:
        """Each score's logit or log, and its sampling variance. An unknown one is left to the interaction."""
        quality = finite_qualities(self.scale, self.scores[0])
        ends = np.where(np.isfinite(self.scores), self.scores, self.scores[0])[1:]
        low, high = finite_qualities(self.scale, ends)
        return quality, ((high - low) / 2 / Z) ** 2

    @cached_property
    def _has_unlike_corpora(self) -> bool:
        kinds = {(facts.language, *facts.labels.items()): facts for facts in self.grid.corpus_facts}
        technology = self.contenders[0].technology
        return any(why_unlike(a, b, technology) for a, b in combinations(kinds.values(), 2))

    @cached_property
    def _known_spreads(self) -> tuple[float, float] | None:
        """The corpora's and the interaction's, which together make the spread that two scores get."""
        known = constants_for(self.contenders[0].technology.key, self.metric.key)
        if not known.spread or not known.linked_spread or self._has_unlike_corpora:
            return None
        interaction = min(known.linked_spread, known.spread / math.sqrt(2))
        return math.sqrt(known.spread**2 - interaction**2), interaction

    def _from_two_scores(self, comparison: UnsharedComparison) -> Answers:
        pair = comparison.pairs[0]
        found = pair.judgement
        ends = (found.low, found.high) if found.bounded else (None, None)
        differences = np.zeros((3, 2, 2))
        differences[:, 0, 1] = np.array([found.difference, *ends], float)
        differences[:, 1, 0] = -differences[[0, 2, 1], 0, 1]
        probability = np.array([[0.5, pair.probability], [1 - pair.probability, 0.5]])
        return Answers(self.scores, differences, probability)

    def _from_sampling(self) -> Answers:
        system = self.grid.system
        quality, sampling = self._qualities
        weight = 1 / np.maximum(sampling, 1e-30)
        total = np.bincount(system, weight)
        centre = np.bincount(system, weight * quality) / total
        arm = Z / np.sqrt(total)
        scores = self._as_scores(np.array([centre, centre - arm, centre + arm]))
        is_alone = np.bincount(system)[system] == 1
        scores[:, system[is_alone]] = self.scores[:, is_alone]
        differences = independent_differences(scores)
        for paired in self.paired:
            kept = np.flatnonzero(is_alone[paired.positions])
            difference = paired.difference[np.ix_(kept, kept)]
            arm = paired.arm[np.ix_(kept, kept)]
            members = system[paired.positions[kept]]
            differences[:, members[:, None], members] = difference, difference - arm, difference + arm
        probability = np.nan_to_num(chances_from_intervals(self.scale, *differences), nan=0.5)
        return Answers(scores, differences, probability)

    def _from_effects(self) -> Answers:
        effects = self.effects
        systems, corpora = self.grid.cells.shape
        on_average = np.hstack([np.eye(systems), np.full((systems, corpora), 1 / corpora)])
        centre = on_average @ effects.means
        covariance = on_average @ effects.covariance @ on_average.T
        variance = covariance.diagonal()
        arm = t_quantiles(effects.df) * np.sqrt(variance)
        scores = self._as_scores(np.array([centre, centre - arm, centre + arm]))

        gap = np.round(centre[:, None] - centre, _DIGITS)
        error = np.sqrt(np.maximum(variance[:, None] + variance - 2 * covariance, 1e-200))
        df = np.floor(effects.df[:, None] + effects.df)
        reach = t_quantiles(df) * error
        middle = (centre[:, None] + centre) / 2
        gaps = np.array([gap, gap - reach, gap + reach])
        differences = self._as_scores(middle + gaps / 2) - self._as_scores(middle - gaps / 2)
        probability = stdtr(df, (gap if self.scale.higher_is_better else -gap) / error)
        if not self._known_spreads:
            unlinked = self.linked_group[:, None] != self.linked_group
            differences[1:, unlinked] = np.nan
            probability[unlinked] = short_of_a_verdict(probability[unlinked])
        return Answers(scores, differences, probability)

    def _as_scores(self, qualities: Floats) -> Floats:
        q = self.scale.from_quality(np.round(qualities, _DIGITS))
        return np.asarray(self.scale.unscaled(q))
