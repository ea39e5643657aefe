"""The thesis's procedure as written: least squares on how far units of random sentences deviate.

A random fifth of the sentences is kept for validation. The rest is cut into sets of ten disjoint units,
each set's twice the size of the one before, up to the size that uses it all.
"""

import math
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import fdtri

from evalsite.common.arrays import Floats, Ints
from evalsite.reliability.fitting.least_squares import LeastSquares, Solution
from evalsite.reliability.fitting.stepwise import Step, stepwise
from evalsite.reliability.intervals.jackknife import LEVEL
from evalsite.reliability.portable.linear import DENSITY, QUALITY, SIZE, LinearModel
from evalsite.reliability.portable.prediction import model_header
from evalsite.reliability.sampling.documents import equal_parts
from evalsite.scoring.corpus import Corpus
from evalsite.scoring.counts import Counts, Tally
from evalsite.scoring.metrics import Metric

MODELLING_SHARE = 0.8
UNITS_IN_A_SET = 10
MOST_SETS = 5
FEWEST_SENTENCES_IN_A_UNIT = 10
# Enough for two sizes.
FEWEST_SENTENCES = math.ceil(2 * UNITS_IN_A_SET * FEWEST_SENTENCES_IN_A_UNIT / MODELLING_SHARE)
FEWEST_OBSERVATIONS = 10


@dataclass(frozen=True)
class UnitObservations:
    """An observation for each unit with targets and each system."""

    unit_set: Ints
    unit: Ints
    system: Ints
    tokens: Floats
    score: Floats
    # The system's mean over the unit's set; for a validation unit, over the largest modelling set.
    mean: Floats
    variables: dict[str, Floats]

    @property
    def deviation(self) -> Floats:
        return np.abs(self.score - self.mean)


@dataclass(frozen=True)
class ClassicFit:
    model: LinearModel
    steps: tuple[Step, ...]
    solution: Solution
    modelling: UnitObservations
    validation: UnitObservations

    def half_widths(self, variables: Mapping[str, Floats]) -> Floats:
        """For each observation. Where the equation goes below zero, the interval is the bare score."""
        return np.maximum(np.zeros(np.shape(variables[SIZE])) + self.model.equation(variables), 0)

    def measure(
        self, gold: "GoldVariables", weights: Ints, scores: Floats, targets: Floats
    ) -> dict[str, Floats]:
        """The model's variables for each system, on the test set that has each sentence `weights` times."""
        wanted = self.model.coefficients
        return gold.of(weights, scores, targets, self.model.size_divisor or 1, wanted)


@dataclass(frozen=True)
class GoldVariables:
    """The thesis's variables in its own forms, most of which change with size."""

    corpus: Corpus

    def of(
        self,
        weights: Ints,
        scores: Floats,
        targets: Floats,
        divisor: float,
        only: Iterable[str] | None = None,
    ) -> dict[str, Floats]:
        tokens = max(float(weights @ self.corpus.tokens), 1)
        of_gold = {SIZE: tokens / divisor}
        for name, measure in self._measures.items():
            if only is None or name in only:
                of_gold[name] = measure(weights)
        found = {name: np.full(len(scores), value, np.float64) for name, value in of_gold.items()}
        return {**found, QUALITY: scores, DENSITY: targets / tokens}

    @cached_property
    def _measures(self) -> dict[str, Callable[[Ints], float]]:
        corpus = self.corpus
        every = np.arange(corpus.sentences)
        found: dict[str, Callable[[Ints], float]] = {}
        if (words := corpus.word_types) is not None:
            found["ttr"] = _type_token_ratio(Tally(np.repeat(every, corpus.tokens), words, ()))
        if corpus.marks.domain is not None:
            found["heterogeneity"] = _types(Tally(every, corpus.marks.domain, ()))
        if corpus.answers:
            found["tags"] = _types(corpus.answers)
        if corpus.error_words:
            found["error_ttr"] = _type_token_ratio(corpus.error_words)
        return found | {name: _share(part, whole) for name, (part, whole) in corpus.shares.items()}


def fit_classic(
    corpus: Corpus,
    metric: Metric,
    systems: Collection[Counts],
    *,
    seed: int = 0,
    technology: str = "unknown",
    signature: str | None = None,
    size_noun: str = "tokens",
) -> ClassicFit | None:
    """None with fewer than `FEWEST_SENTENCES`, or where too few units have targets or scores that differ."""
    if corpus.sentences < FEWEST_SENTENCES or not corpus.tokens.any():
        return None
    random = np.random.default_rng(seed)
    shuffled = random.permutation(corpus.sentences)
    modelling, hidden = np.split(shuffled, [int(corpus.sentences * MODELLING_SHARE)])
    halvings = int(math.log2(len(modelling) / UNITS_IN_A_SET / FEWEST_SENTENCES_IN_A_UNIT))
    # Into how many parts each set is cut, from the smallest units to the largest.
    cuts = [UNITS_IN_A_SET * 2**halved for halved in range(min(halvings, MOST_SETS - 1), -1, -1)]
    sets = [_cut(corpus, random.permutation(modelling), parts, UNITS_IN_A_SET) for parts in cuts]
    divisor = max(float(corpus.tokens[modelling].sum()) / UNITS_IN_A_SET, 1)
    gold = GoldVariables(corpus)
    seen = _observe(gold, metric, systems, sets, divisor)
    if len(seen.score) < FEWEST_OBSERVATIONS or not seen.deviation.max() > 1e-12:
        return None
    squares = LeastSquares(seen.deviation, seen.variables)
    steps = stepwise(squares.candidates, squares.partial_f, float(fdtri(1, len(seen.score) - 2, LEVEL)))
    solution = squares.solve(steps[-1].selected)
    model = LinearModel(
        **model_header(technology, metric, signature),
        size_noun=size_noun,
        constant=solution.constant,
        see=solution.see,
        coefficients=solution.coefficients,
        size_divisor=divisor,
        token_range=(max(float(seen.tokens.min()), 1), max(float(seen.tokens.max()), 1)),
        ranges={name: (float(x.min()), float(x.max())) for name, x in seen.variables.items()},
    )
    # The validation part holds two and a half of the largest units; its sets are of the modelling sizes.
    hidden_cuts = [math.ceil(parts * len(hidden) / len(modelling)) for parts in cuts]
    hidden_sets = [_cut(corpus, random.permutation(hidden), parts, 4) for parts in hidden_cuts]
    means = np.full(len(systems), np.nan)
    means[seen.system] = seen.mean  # The last observations, which are those of the largest set, win.
    validation = _observe(gold, metric, systems, hidden_sets, divisor, means)
    return ClassicFit(model, steps, solution, seen, validation)


def _cut(corpus: Corpus, sentences: Ints, parts: int, keep: int) -> Ints:
    """The unit of each sentence of the corpus, or -1: the first `keep` of `parts` equal ones."""
    unit = np.full(corpus.sentences, -1)
    unit[sentences] = equal_parts(corpus.tokens[sentences], parts)
    return np.where(unit < keep, unit, -1)


def _observe(
    gold: GoldVariables,
    metric: Metric,
    systems: Collection[Counts],
    sets: Sequence[Ints],
    divisor: float,
    means: Floats | None = None,
) -> UnitObservations:
    columns: list[Sequence[np.ndarray]] = []
    variables: list[dict[str, Floats]] = []
    for number, unit in enumerate(sets):
        units = int(unit.max()) + 1
        sums = [counts.sum_by(unit, units, metric.columns) for counts in systems]
        scores = np.transpose([metric.value(one) for one in sums])
        targets = np.transpose([metric.targets(one) for one in sums])
        seen = (targets > 0) & np.isfinite(scores)
        scores = np.where(seen, scores, 0)
        mean = scores.sum(axis=0) / np.maximum(seen.sum(axis=0), 1) if means is None else means
        for place in range(units):
            at = np.flatnonzero(seen[place] & np.isfinite(mean))
            weights = (unit == place).astype(np.intp)
            tokens = float(weights @ gold.corpus.tokens)
            columns.append(np.broadcast_arrays(number, len(columns), at, tokens, scores[place, at], mean[at]))
            variables.append(gold.of(weights, scores[place, at], targets[place, at], divisor))
    unit_set, unit, system, size, score, mean = map(np.concatenate, zip(*columns, strict=True))
    joined = {name: np.concatenate([each[name] for each in variables]) for name in variables[0]}
    return UnitObservations(unit_set, unit, system, size, score, mean, joined)


def _types(tally: Tally) -> Callable[[Ints], float]:
    return lambda weights: float(np.count_nonzero(np.bincount(tally.label[(weights > 0)[tally.sentence]])))


def _type_token_ratio(tally: Tally) -> Callable[[Ints], float]:
    types = _types(tally)
    in_sentence = np.bincount(tally.sentence)
    return lambda weights: types(weights) / max(float(weights[: len(in_sentence)] @ in_sentence), 1)


def _share(part: Floats | Ints, whole: Floats | Ints) -> Callable[[Ints], float]:
    return lambda weights: float(weights @ part) / max(float(weights @ whole), 1)
