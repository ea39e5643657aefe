"""Tells a scorer that runs elsewhere, ahead of time, which subsets of the sentences it has to score."""

from dataclasses import replace

import numpy as np

from evalsite.reliability.fitting.model import fit_model
from evalsite.reliability.intervals.estimates import estimate
from evalsite.reliability.sampling.design import Design
from evalsite.scoring.arrays import Ints
from evalsite.scoring.counts import Counts
from evalsite.scoring.items import Items, subset_key
from evalsite.scoring.metrics import ItemMetric


def subsets_needed(design: Design, metric: ItemMetric, *, with_model: bool = False) -> list[Ints]:
    """The sentences of each subset, for `Items.scored_elsewhere`. The first is all that are scored.

    They serve every system's interval, comparisons and plans. The model needs several times as many.
    """
    sentences = design.corpus.sentences if design.kept is None else len(design.kept)
    random = np.random.default_rng(0)
    middle = metric.scale.unscaled(0.5)
    noise = random.uniform(-0.1, 0.1, sentences) * metric.scale.span
    asked: dict[str, Ints] = {}

    def record(subset: Ints) -> float:
        asked.setdefault(subset_key(subset), subset)
        return middle + noise[subset].mean()

    # A dry run cannot drift from what the real one asks for.
    recorder = replace(metric, columns=("sentence",), formula=record, spread=None)
    counts = Counts(sentences, {"sentence": Items(np.arange(sentences))})
    sums = design.sum_documents(counts, recorder.columns)
    estimate(design, recorder, sums)
    if with_model:
        fit_model(design, recorder, [sums])
    return list(asked.values())
