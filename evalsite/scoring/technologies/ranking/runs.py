"""Puts a run's documents in trec_eval's order, and gives each the grade that the gold has for it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from evalsite.common.arrays import Ints, arrow, distinct, ints, positions_in, take
from evalsite.scoring.tables.records import GoldRecords
from evalsite.scoring.technologies.ranking.files import Pairs
from evalsite.scoring.technologies.ranking.metrics import GradedLists
from evalsite.scoring.technology import Gold


@dataclass(frozen=True)
class RankingGold(Gold):
    queries: GoldRecords
    judgements: Pairs
    # The pairs with a grade above 0: by query with the best first, and their documents.
    ideal: GradedLists
    ideal_documents: pa.Array

    @cached_property
    def distinct_documents(self) -> tuple[Ints, pa.Array]:
        return distinct(self.ideal_documents)


@dataclass(frozen=True)
class Run:
    """A run's pairs for the gold's queries, in order of query and rank."""

    pairs: Pairs
    order: Ints
    query: Ints
    warnings: tuple[str, ...]


def in_order_of_rank(pairs: Pairs, query: Ints) -> Ints:
    """By query and score. trec_eval compares in single precision, and puts the later id first in a tie."""
    with np.errstate(over="ignore"):
        score = pairs.value.astype(np.float32)
    # Complex numbers sort by their real part first. One stable sort is quick on a run that is in order.
    keys = query.astype(np.complex128)
    keys.imag = -score
    order = np.argsort(keys, kind="stable")
    is_tie = keys[order[1:]] == keys[order[:-1]]
    tied = np.flatnonzero(np.append(is_tie, False) | np.append(False, is_tie))
    if len(tied):
        group = np.cumsum(np.append(False, ~is_tie))[tied]
        ids = take(pairs.documents, order[tied])
        ties = pa.Table.from_arrays([arrow(group), ids], ["group", "id"])
        order[tied] = order[tied][ints(pc.sort_indices(ties, [("group", "ascending"), ("id", "descending")]))]
    return order


def with_grades(gold: RankingGold, run: Run) -> GradedLists:
    """The run's lists with the gold's grades. A document that is not judged has grade 0."""
    relevant, names = gold.distinct_documents
    document = positions_in(run.pairs.documents, names)[run.order]
    candidates = np.flatnonzero(document >= 0)
    gold_keys = gold.ideal.query.astype(np.int64) * len(names) + relevant
    run_keys = run.query[candidates].astype(np.int64) * len(names) + document[candidates]
    found = positions_in(arrow(run_keys), arrow(gold_keys))
    grade = np.zeros(len(run.query))
    grade[candidates] = np.where(found >= 0, gold.ideal.grade[found], 0.0)
    return GradedLists(run.query, grade)
