"""Measures how often the classic and the default interval hold, on test sets drawn from the corpus."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from evalsite.common.arrays import Ints
from evalsite.reliability.fitting.classic import ClassicFit, GoldVariables
from evalsite.reliability.fitting.regression import evenly_spaced
from evalsite.reliability.intervals.dependence import MEASURED
from evalsite.reliability.intervals.estimates import estimate_documents
from evalsite.reliability.sampling.documents import cut_blocks
from evalsite.reliability.test_set import ScoredSystems
from evalsite.reports.tables import Column, Table

TEST_SETS = 200
MOST_SYSTEMS = 4
# Unmarked text is drawn in this many runs of consecutive sentences, which keeps its local clustering.
RUNS = 125


@dataclass(frozen=True)
class Coverage:
    classic: float
    default: float
    classic_half_width: float
    tokens: int
    table: Table


def measure_coverage(scored: ScoredSystems, fit: ClassicFit) -> Coverage:
    """At the classic model's largest size. Both models stay as they were fitted."""
    corpus = scored.test_set.design.corpus
    metric = scored.metric
    document, unit = _drawn_whole(scored)
    sizes = np.bincount(document, corpus.tokens)
    measurable = [at for at, found in enumerate(scored.estimates) if not found.reason] or [0]
    chosen = evenly_spaced(measurable, MOST_SYSTEMS)
    systems = [scored.counts[scored.names[at]].sum_by(document, len(sizes), metric.columns) for at in chosen]
    truth = np.array([metric.value(sums.total()) for sums in systems])
    count = max(round((fit.model.size_divisor or 1) / sizes.mean()), 1)
    random = np.random.default_rng(scored.test_set.sampling.seed)
    gold = GoldVariables(corpus)
    errors = []
    # For each test set: a figure of the classic method, and the same of the default.
    held = []
    widths = []
    for _ in range(TEST_SETS):
        drawn = random.integers(len(sizes), size=count)
        tokens = int(sizes[drawn].sum())
        found = [estimate_documents(metric, sums.take(drawn), tokens, scored.model) for sums in systems]
        score, targets, low, high = np.array([(e.value, e.targets, e.low, e.high) for e in found]).T
        weights = np.bincount(drawn, minlength=len(sizes))[document]
        classic = fit.half_widths(fit.measure(gold, weights, score, targets))
        errors.append(np.abs(score - truth))
        held.append([np.mean(errors[-1] <= classic), np.mean((low <= truth) & (truth <= high))])
        widths.append([classic.mean(), (high - low).mean() / 2])
    classic_held, default_held = np.mean(held, axis=0).tolist()
    classic_width, default_width = np.mean(widths, axis=0).tolist()
    spread = np.quantile(errors, 0.95, axis=0).mean()
    tokens = round(count * sizes.mean())
    cells: dict[Column, Any] = {
        Column("method", "Method"): ["classic", "default"],
        Column("held", "Intervals that held", "share"): [classic_held, default_held],
        Column("standard_error", "Standard error", "share"): np.std(held, axis=0) / np.sqrt(TEST_SETS),
        Column("half_width", "Mean half-width", "width"): [classic_width, default_width],
        Column("true_spread", "True 95% spread", "width"): [spread, spread],
        Column("test_sets", "Test sets", "count"): [TEST_SETS, TEST_SETS],
        Column("tokens", f"{scored.size_title} in each", "count"): [tokens, tokens],
    }
    note = (
        f"Each test set is {count:,} of this corpus's {unit}, drawn whole with replacement. An interval "
        "holds when it contains the system's score on the whole corpus, and 95% should. Systems measured: "
        f"{len(systems)}."
    )
    measured = Table.from_columns("coverage", "Measured coverage", cells, note)
    return Coverage(classic_held, default_held, classic_width, tokens, measured)


def _drawn_whole(scored: ScoredSystems) -> tuple[Ints, str]:
    """For each sentence, what is drawn with it, and the name of those things."""
    design = scored.test_set.design
    if design.has_blocks:
        runs = cut_blocks(design.corpus, np.arange(design.corpus.sentences), RUNS)
        return runs.document, "runs of sentences"
    if design.overlap != MEASURED:
        return design.unmerged_document, f"{design.document_noun}s"
    run = design.unmerged_document * RUNS // design.corpus.sentences
    return np.unique(run, return_inverse=True)[1], "runs of sentences"
