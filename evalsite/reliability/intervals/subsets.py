"""Tells a scorer that runs elsewhere, ahead of time, which subsets of the sentences it has to score."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from evalsite.common.arrays import Ints
from evalsite.common.scales import RealNumber
from evalsite.reliability.fitting.model import fit_model
from evalsite.reliability.intervals.estimates import estimate
from evalsite.reliability.sampling.design import Design
from evalsite.scoring.counts import Counts
from evalsite.scoring.items import Items, subset_key
from evalsite.scoring.metrics import ItemMetric
from evalsite.scoring.scorers.figures import Subsets
from evalsite.scoring.scorers.technology import MOST_GROUPS


def subsets_to_score(
    designs: Sequence[Design], *, intervals: bool = True, with_model: bool = False
) -> Subsets:
    """What a user's own scorer must score, for any system and metric, on these designs of one gold."""
    metric = ItemMetric("any", "Any", ("any",), scale=RealNumber(), most_groups=MOST_GROUPS)
    first = designs[0]
    items = first.corpus.sentences if first.kept is None else len(first.kept)
    parts = []
    cuts = []
    for design in designs:
        part, *rest = subsets_needed(design, metric, with_model=with_model)
        parts.append(packed_subset(part, items))
        if intervals:
            cuts += [packed_subset(subset, items) for subset in rest]
    whole = packed_subset(np.arange(items), items)
    parts = [part for part in dict.fromkeys(parts) if part != whole]
    return Subsets(items, parts, [cut for cut in dict.fromkeys(cuts) if cut not in (whole, *parts)])


def packed_subset(members: Ints, items: int) -> bytes:
    return np.packbits(np.bincount(members, minlength=items) > 0).tobytes()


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
