"""Draws the test sets of a case, and counts how often each method's interval holds the true score."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from benchmarks.corpora import Dataset, load
from benchmarks.coverage_cases import Case
from benchmarks.coverage_rivals import Rivals
from evalsite.reliability.fitting.model import fit_unverified, verify
from evalsite.reliability.intervals.estimates import GUARD, MeasuredEstimate, estimate
from evalsite.reliability.intervals.jackknife import degrees_of_freedom
from evalsite.reliability.sampling.design import Design
from evalsite.scoring.metrics import Metric

# The targets. The band and the width apply where the documents give enough degrees of freedom.
LOWEST = 0.90
BAND = (0.93, 0.97)
WIDEST = 1.25
ENOUGH_DF = 15
# With this share of intervals from the counts, a cell is one of rare events, and may be too safe.
RARE_SHARE = 0.2
ALWAYS_VERIFIED = 20


@dataclass
class Cell:
    case: Case
    metric: Metric
    truth: np.ndarray
    # For each test set and checked system: value, low, high, the documents' df, and whether from counts.
    results: list[list[tuple[float, ...]]] = field(default_factory=list)
    verifications: list[bool] = field(default_factory=list)
    rivals: dict[str, list[float]] = field(default_factory=dict)

    @property
    def test_sets(self) -> int:
        return len(self.results)

    def _columns(self) -> np.ndarray:
        """Value minus truth, and so on. A system whose score never varies has nothing to measure."""
        table = np.array(self.results).transpose(2, 0, 1)
        table[:3] -= self.truth
        varies = table[0].any(axis=0)
        return table[:, :, varies] if varies.any() else table

    @property
    def held(self) -> np.ndarray:
        _, low, high, *_ = self._columns()
        return (low <= 0) & (high >= 0)

    @property
    def coverage(self) -> float:
        return float(self.held.mean())

    @property
    def error(self) -> float:
        """The simulation's standard error. The systems share each test set, so it is over test sets."""
        return float(self.held.mean(axis=1).std(ddof=1) / np.sqrt(self.test_sets))

    @property
    def width(self) -> float:
        """Mean half-width over the distance within which 95% of the scores fall, averaged over systems."""
        errors, low, high, *_ = self._columns()
        spread = np.quantile(np.abs(errors), 0.95, axis=0)
        ratios = (high - low).mean(axis=0)[spread > 0] / 2 / spread[spread > 0]
        return float(np.median(ratios) if self.rare else ratios.mean()) if len(ratios) else np.inf

    @property
    def df(self) -> float:
        return float(np.median(self._columns()[3]))

    @property
    def rare(self) -> bool:
        return bool(self._columns()[4].mean() >= RARE_SHARE)

    @property
    def limits(self) -> tuple[float, float, float]:
        """The least and most coverage, and the most width, that meet the targets."""
        if self.df < ENOUGH_DF:
            return LOWEST, np.inf, np.inf
        return (BAND[0], np.inf, np.inf) if self.rare else (*BAND, WIDEST)

    @property
    def misses(self) -> list[str]:
        least, most, widest = self.limits
        found = {
            f"under {least:.0%}": self.coverage < least,
            f"over {most:.0%}": self.coverage > most,
            "wide": self.width > widest,
        }
        return [name for name, missed in found.items() if missed]


def measure(
    case: Case, test_sets: int, rival_sets: int = 0, metrics: Sequence[str] = (), seed: int = 0
) -> list[Cell]:
    """Every cell gets the same number of test sets. The first of them also go to the rivals."""
    data = case.population(load(case.corpus))
    cells = [
        Cell(case, metric, data.scores(metric)[case.checked])
        for metric in data.technology.metrics
        if all(metric.key in keys for keys in (case.metrics, metrics) if keys)
    ]
    random = np.random.default_rng([seed, case.size, zlib.crc32(f"{case.corpus}{case.situation}".encode())])
    rivals = Rivals(data, case.size, [cell.metric for cell in cells])
    for number in range(test_sets):
        test_set = case.draw(data, random, case.size)
        design = Design.cut(test_set.corpus, seed=number, **case.design)
        for cell in cells:
            _add_default(cell, test_set, design)
        if number < rival_sets:
            _add_rivals(cells, rivals.intervals(test_set, number))
    return cells


def _add_default(cell: Cell, test_set: Dataset, design: Design) -> None:
    metric, case = cell.metric, cell.case
    systems = [design.sum_documents(counts, metric.columns) for counts in test_set.counts.values()]
    checked = systems[case.checked]
    model = fit_unverified(design, metric, systems[case.fitted])
    # No tolerance, which spares working out the data needed.
    found = [estimate(design, metric, sums, model, np.inf) for sums in checked]
    # Verification takes three quarters of the time. Later test sets run it only where it decides whether
    # an interval holds, which gives the same coverage as running it always.
    sampled = cell.test_sets < ALWAYS_VERIFIED
    if sampled or any(
        _is_close_call(one, true) and _holds(one, true) != _holds(estimate(design, metric, sums), true)
        for one, true, sums in zip(found, cell.truth, checked, strict=True)
    ):
        model, _ = verify(model, design, metric, systems[case.fitted])
        if model.verification and sampled:
            cell.verifications.append(model.verification.passed)
        if not model.usable:
            found = [estimate(design, metric, sums, model, np.inf) for sums in checked]
    df = [degrees_of_freedom(metric.targets(design.scored_sums(sums, metric.columns))) for sums in checked]
    cell.results.append(
        [
            (one.value, one.low, one.high, own, one.method == "counts")
            for one, own in zip(found, df, strict=True)
        ]
    )


def _holds(found: MeasuredEstimate, truth: float) -> bool:
    return found.low <= truth <= found.high


def _is_close_call(found: MeasuredEstimate, truth: float) -> bool:
    """Whether the jackknife's interval might disagree. The guard keeps its arms this close to the model's."""
    arm = found.high - found.value if truth > found.value else found.value - found.low
    return found.method == "model" and GUARD[0] * arm <= abs(truth - found.value) <= GUARD[1] * arm


def _add_rivals(cells: list[Cell], intervals: dict[str, np.ndarray]) -> None:
    for name, by_metric in intervals.items():
        for cell, (low, high) in zip(cells, by_metric, strict=True):
            held = ((low <= cell.truth) & (cell.truth <= high))[np.isfinite(low + high)]
            cell.rivals.setdefault(name, []).extend(held.tolist())
