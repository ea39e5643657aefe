"""Measures how often the classic and the default interval hold, on test sets drawn from the corpus."""

from dataclasses import dataclass

import numpy as np

from evalsite.reliability.fitting.classic import ClassicFit, GoldVariables
from evalsite.reliability.intervals.estimates import estimate_rows
from evalsite.reliability.sampling.documents import find_documents
from evalsite.reliability.test_set import ScoredSystems
from evalsite.reports.tables import Column, Table, table

TEST_SETS = 200
MOST_SYSTEMS = 4
# Unmarked text is drawn in this many runs of consecutive sentences, which keeps its local clustering.
RUNS = 125
COLUMNS = (
    Column("method", "Method"),
    Column("held", "Intervals that held", "share"),
    Column("standard_error", "Standard error", "share"),
    Column("half_width", "Mean half-width", "width"),
    Column("true_spread", "True 95% spread", "width"),
    Column("test_sets", "Test sets", "count"),
    Column("tokens", "Tokens in each", "count"),
)


@dataclass(frozen=True)
class Coverage:
    classic: float
    default: float
    classic_half_width: float
    tokens: int
    table: Table


def measure_coverage(scored: ScoredSystems, fit: ClassicFit) -> Coverage:
    """At the classic model's largest size. Both models stay as they were fitted."""
    corpus, metric = scored.test_set.design.corpus, scored.metric
    document, grouping = find_documents(
        corpus, independent=scored.test_set.design.grouping == "sentences", blocks=RUNS
    )
    sizes = np.bincount(document, corpus.tokens)
    chosen = np.unique(np.linspace(0, len(scored.names) - 1, MOST_SYSTEMS).round().astype(int))
    systems = [scored.counts[scored.names[at]].sum_by(document, len(sizes), metric.columns) for at in chosen]
    truth = np.array([metric.value(rows.total()) for rows in systems])
    count = max(round((fit.model.size_divisor or 1) / sizes.mean()), 1)
    random, gold = np.random.default_rng(scored.test_set.sampling.seed), GoldVariables(corpus)
    errors, held, widths = [], [], []
    for _ in range(TEST_SETS):
        drawn = random.integers(len(sizes), size=count)
        tokens = int(sizes[drawn].sum())
        found = [estimate_rows(metric, rows.take(drawn), tokens, scored.model) for rows in systems]
        score, targets, low, high = np.array([(e.value, e.targets, e.low, e.high) for e in found]).T
        weights = np.bincount(drawn, minlength=len(sizes))[document]
        classic = fit.half_widths(fit.measure(gold, weights, score, targets))
        errors.append(np.abs(score - truth))
        held.append([np.mean(errors[-1] <= classic), np.mean((low <= truth) & (truth <= high))])
        widths.append([classic.mean(), (high - low).mean() / 2])
    shares, means = np.mean(held, axis=0).tolist(), np.mean(widths, axis=0).tolist()
    spread, tokens = np.quantile(errors, 0.95, axis=0).mean(), round(count * sizes.mean())
    standard_errors = np.std(held, axis=0) / np.sqrt(TEST_SETS)
    rows = (
        (*row, spread, TEST_SETS, tokens)
        for row in zip(("classic", "default"), shares, standard_errors, means, strict=True)
    )
    unit = "runs of sentences" if grouping.endswith("blocks") else grouping
    note = (
        f"Each test set is {count:,} of this corpus's {unit}, drawn whole with replacement. An interval "
        "holds when it contains the system's score on the whole corpus, and 95% should. Systems measured: "
        f"{len(systems)}."
    )
    return Coverage(
        shares[0], shares[1], means[0], tokens, table("coverage", "Measured coverage", COLUMNS, rows, note)
    )
