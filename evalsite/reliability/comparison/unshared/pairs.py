"""Systems scored on data that they do not share: which rule applies to each pair, and its verdict."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from itertools import combinations
from statistics import median
from typing import Literal

import msgspec

from evalsite.common.errors import InputError
from evalsite.reliability.comparison.paired import compare_documents
from evalsite.reliability.comparison.probabilities import chance_from_bare_scores, chance_from_interval
from evalsite.reliability.comparison.unshared import adjustments
from evalsite.reliability.comparison.unshared.adjustments import Link
from evalsite.reliability.comparison.unshared.constants import Constants, constants_for
from evalsite.reliability.comparison.unshared.contenders import (
    Contender,
    distinct_names,
    name_key,
    require_one_signature,
)
from evalsite.reliability.comparison.unshared.logits import Z, moved, newcombe
from evalsite.reliability.comparison.verdicts import Verdict, verdict
from evalsite.reliability.intervals.jackknife import t_quantile
from evalsite.reports.scores import Bounded

MAX_CONTENDERS = 100
# Where no spread was measured, the linking systems must show it themselves.
FEWEST_LINKS_ALONE = 3
Rule = Literal["paired", "same corpus", "same population", "common domains", "linked", "spread", "none"]


class Judgement(msgspec.Struct, frozen=True):
    """The difference a minus b. Where nothing bounds it, its interval holds every possible difference."""

    difference: float
    # None where neither the scale nor anything else bounds it.
    low: float | None
    high: float | None
    verdict: Verdict
    bounded: bool = True


@dataclass(frozen=True)
class Grounds:
    """What a judgement rests on."""

    rule: Rule
    # Added to each side, on the logit scale.
    spread: float = 0.0
    mix: dict[str, float] | None = None
    density: float | None = None
    link: Link | None = None
    # Why no measured spread applies to the two corpora.
    unlike: str | None = None
    # Whether the golds differ even within the domains that they share.
    domains_disagree: bool = False


@dataclass(frozen=True)
class UnsharedPair:
    a: int
    b: int
    judgement: Judgement
    grounds: Grounds
    # With sampling as the only variance, and no adjustment.
    if_alike: Judgement
    # That a is better than b.
    probability: float


class UnsharedComparison:
    """Contenders of one signature, each pair judged by itself at 95%."""

    def __init__(
        self,
        contenders: Sequence[Contender],
        *,
        same_population: bool = False,
        tolerance: float | None = None,
        constants: Constants | None = None,
    ) -> None:
        if not 0 < len(contenders) <= MAX_CONTENDERS:
            raise InputError(
                f"There are {len(contenders):,} scores.",
                f"Compare at most {MAX_CONTENDERS}, or rank their systems.",
            )
        require_one_signature(contenders)
        self.contenders = contenders
        self.names = distinct_names(contenders)
        self.metric = contenders[0].metric
        self.same_population = same_population
        self.tolerance = tolerance or tolerance_among(contenders)
        self.constants = constants or constants_for(contenders[0].technology.key, self.metric.key)
        self._scale = self.metric.scale
        self._own_spread = cache(adjustments.own_spread)

    @cached_property
    def pairs(self) -> list[UnsharedPair]:
        return [self.pair(a, b) for a, b in combinations(range(len(self.contenders)), 2)]

    def pair(self, first: int, second: int) -> UnsharedPair:
        a = self.contenders[first]
        b = self.contenders[second]
        judgement, grounds, if_alike = self._judgements(a, b)
        if judgement.bounded and judgement.low is not None and judgement.high is not None:
            chance = chance_from_interval(self._scale, judgement.difference, judgement.low, judgement.high)
        else:
            is_alike = a.corpus.is_same(b.corpus) or (self.same_population and not grounds.unlike)
            chance = chance_from_bare_scores(self._scale, a.value, b.value, same_corpus=is_alike)
        return UnsharedPair(first, second, judgement, grounds, if_alike, chance)

    def _judgements(self, a: Contender, b: Contender) -> tuple[Judgement, Grounds, Judgement]:
        """The judgement, its grounds, and the judgement if the corpora are alike."""
        if a.interval and b.interval and a.pairing and b.pairing and a.pairing_key == b.pairing_key:
            sums = [a.pairing[1], b.pairing[1]]
            found = compare_documents(a.paired_metric, sums, self.tolerance, a.overlap).pair(0, 1)
            paired = Judgement(found.difference, found.low, found.high, found.verdict)
            return paired, Grounds("paired"), paired
        unbounded = self._unbounded(a.value - b.value)
        if not a.bounded or not b.bounded:
            return unbounded, Grounds("none"), unbounded
        if_alike = self._judge(a.bounded, b.bounded)
        grounds = self._grounds(a, b)
        if grounds.rule == "none":
            return unbounded, grounds, if_alike
        # Each score moves half the way, so that the order of a and b changes only the sign.
        half = grounds.link.shift / 2 if grounds.link else 0.0
        first = self._adjusted(a, a.bounded, grounds, -half)
        second = self._adjusted(b, b.bounded, grounds, half)
        return self._judge(first, second), grounds, if_alike

    def _grounds(self, a: Contender, b: Contender) -> Grounds:
        if a.corpus.is_same(b.corpus):
            return Grounds("same corpus")
        unlike = adjustments.why_unlike(a.corpus, b.corpus, a.technology)
        if self.same_population and not unlike:
            return Grounds("same population")
        density = adjustments.common_density(a, b)
        mix = adjustments.common_mix(a.groups, b.groups) if a.groups and b.groups and not unlike else None
        if mix and a.groups and b.groups and adjustments.domains_agree(a.groups, b.groups, mix):
            return Grounds("common domains", mix=mix, density=density)
        grounds = Grounds("none", unlike=unlike, domains_disagree=bool(mix))
        link = adjustments.link_corpora(self._scale, self._scored_on_both(a, b))
        if link and (spread := self._linked_spread(link, bool(unlike))) is not None:
            return replace(grounds, rule="linked", spread=spread, link=link)
        known = (density and self.constants.spread_at_one_density) or self.constants.spread
        if unlike or known is None:
            return grounds
        spread = max(known, self._own_spread(a, density), self._own_spread(b, density))
        return replace(grounds, rule="spread", spread=spread, density=density)

    def _linked_spread(self, link: Link, unlike: bool) -> float | None:
        count = len(link.systems)
        known = self.constants.linked_spread_if_unlike if unlike else self.constants.linked_spread
        if known is None and count < FEWEST_LINKS_ALONE:
            return None
        spread = link.spread * t_quantile(count - 1) / Z if known is None else max(known, link.spread)
        # The shift is itself a mean of such strays, and half of its sampling falls to each side.
        return math.sqrt(spread**2 * (1 + 1 / count) + link.variance / 2)

    def _adjusted(self, contender: Contender, score: Bounded, grounds: Grounds, shift: float) -> Bounded:
        if contender.groups and (grounds.mix or grounds.density):
            score = adjustments.adjusted_score(contender, contender.groups, grounds.mix, grounds.density)
        return moved(self._scale, score, grounds.spread, shift) if grounds.spread else score

    def _judge(self, a: Bounded, b: Bounded) -> Judgement:
        gap = newcombe(a, b)
        found = verdict(self.metric, gap.low, gap.high, self.tolerance)
        return Judgement(gap.value, gap.low, gap.high, found)

    def _unbounded(self, difference: float) -> Judgement:
        span = self._scale.largest_difference if self._scale.is_bounded else None
        return Judgement(difference, span and -span, span, "cannot tell", bounded=False)

    def _scored_on_both(self, a: Contender, b: Contender) -> list[tuple[Contender, Contender]]:
        """A system is known by its name. No system links a comparison with itself."""
        first = self._on_corpus_of[a]
        second = self._on_corpus_of[b]
        both = [(contender, second[name]) for name, contender in first.items() if name in second]
        return [contenders for contenders in both if contenders != (a, b)]

    @cached_property
    def _on_corpus_of(self) -> dict[Contender, dict[str, Contender]]:
        """For each contender, those on its corpus by name. A name that stands twice there is ambiguous."""
        found: dict[Contender, dict[str, Contender]] = {}
        for contender in self.contenders:
            beside = [other for other in self.contenders if contender.corpus.is_same(other.corpus)]
            names = Counter(name_key(other.system) for other in beside)
            found[contender] = {name_key(o.system): o for o in beside if names[name_key(o.system)] == 1}
        return found


def tolerance_among(contenders: Sequence[Contender]) -> float:
    """The metric's, or the middle one of the contenders' own. Those from papers know only their score."""
    if stated := contenders[0].metric.tolerance:
        return stated
    scale = contenders[0].metric.scale
    known = [contender.tolerance for contender in contenders if contender.tolerance]
    by_score = [scale.tolerance_at(contender.value) for contender in contenders if contender.value]
    return median(known or by_score or [scale.tolerance_at(1.0)])
