"""Each query's scores, as trec_eval defines them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from evalsite.common.arrays import Floats, Ints
from evalsite.common.scales import Proportion
from evalsite.scoring.metrics import Metric, ratio, share

QUERIES = "queries"


@dataclass(frozen=True)
class GradedLists:
    """Documents in order of query and then of rank, each with its grade."""

    query: Ints
    grade: Floats

    @cached_property
    def rank(self) -> Ints:
        return places(self.query)

    def top(self, depth: int) -> "GradedLists":
        kept = self.rank <= depth
        return GradedLists(self.query[kept], self.grade[kept])

    def relevant(self, queries: int, lowest_grade: float) -> Ints:
        return np.bincount(self.query[self.grade >= lowest_grade], minlength=queries)

    def discounted_gain(self, queries: int) -> Floats:
        return np.bincount(self.query, self.grade / np.log2(self.rank + 1), queries).astype(np.float64)


def places(query: Ints) -> Ints:
    """Each item's place within its query, from 1. The items are in order of query."""
    sizes = np.bincount(query)
    return np.arange(1, len(query) + 1) - (np.cumsum(sizes) - sizes)[query]


def query_scores(
    run: GradedLists, ideal: GradedLists, queries: int, k: int, relevant_from: float
) -> dict[str, Ints | Floats]:
    """A column for each metric. `ideal` has every document with a grade above 0, the best first."""
    relevant = ideal.relevant(queries, relevant_from).astype(np.float64)
    is_hit = run.grade >= relevant_from
    query = run.query[is_hit]
    rank = run.rank[is_hit]
    hits_so_far = places(query)
    is_first = hits_so_far == 1
    hits_in_top = np.bincount(query[rank <= k], minlength=queries).astype(np.float64)
    return {
        QUERIES: np.ones(queries, np.int64),
        "ndcg": ratio(run.top(k).discounted_gain(queries), ideal.top(k).discounted_gain(queries)),
        "map": ratio(np.bincount(query, hits_so_far / rank, queries).astype(np.float64), relevant),
        "mrr": np.bincount(query[is_first], 1 / rank[is_first], queries),
        "precision": hits_in_top / k,
        "recall": ratio(hits_in_top, relevant),
        "success": (hits_in_top > 0).astype(np.int64),
    }


def ranking_metrics(k: int, depth: int) -> list[Metric]:
    cut = f"@{depth}" if depth else ""
    return [
        _mean("ndcg", f"nDCG@{k}", ("k", "depth")),
        _mean("map", f"MAP{cut}", ("depth", "relevant_from")),
        _mean("mrr", f"MRR{cut}", ("depth", "relevant_from")),
        _mean("precision", f"Precision@{k}", ("k", "depth", "relevant_from")),
        _mean("recall", f"Recall@{k}", ("k", "depth", "relevant_from")),
        _mean("success", f"Success@{k}", ("k", "depth", "relevant_from")),
    ]


def _mean(key: str, title: str, options: tuple[str, ...]) -> Metric:
    scale = Proportion(counted=key == "success")
    return share(key, title, key, QUERIES, QUERIES, scale=scale, options=options)
