"""Leagues from a few cells of the CoNLL 2017 table. The truth is the order of the whole table's means.

`python -m benchmarks.comparison league`. The model's settings were chosen on draws with another seed.
"""

import tempfile
import time
from pathlib import Path

import numpy as np

import evalsite
from benchmarks.conll17 import OTHER_HALF, complete_table
from evalsite.reliability.comparison.league.grid import MAX_CORPORA, MAX_SYSTEMS
from evalsite.reliability.comparison.league.ranking import League

SEED = 6
TRIALS = 100
PAIR_TRIALS = 5000
# Of the stated chance of the likelier order, from a half to one.
BINS = 5


def sparse_table(metric: str, treebanks: int, trials: int) -> dict[str, float]:
    """Each system on so many treebanks, drawn at random."""
    table = complete_table(metric)
    random = np.random.default_rng(SEED)
    a, b = np.triu_indices(len(table), 1)
    means = table.mean(axis=1)
    outcomes = []
    for _ in range(trials):
        drawn = np.array([random.choice(table.shape[1], treebanks, replace=False) for _ in table])
        league = _league(metric, table, [(system, each) for system, row in enumerate(drawn) for each in row])
        bare = np.take_along_axis(table, drawn, axis=1).mean(axis=1)
        decided = np.isin(league.verdicts[a, b], ["better", "worse"])
        outcomes.append([means[a] - means[b], bare[a] - bare[b], league.probability[a, b], decided])
    return _shares(*np.hstack(outcomes))


def two_scores(metric: str, trials: int) -> dict[str, float]:
    """Two systems, each on a treebank of its own from the half that the shipped spreads do not know."""
    means = complete_table(metric).mean(axis=1)
    table = complete_table(metric)[:, OTHER_HALF]
    random = np.random.default_rng(SEED)
    outcomes = []
    for _ in range(trials):
        a, b = random.choice(len(table), 2, replace=False)
        first, second = random.choice(table.shape[1], 2, replace=False)
        league = _league(metric, table, [(a, first), (b, second)])
        decided = league.verdicts[0, 1] in ("better", "worse")
        bare = table[a, first] - table[b, second]
        outcomes.append([means[a] - means[b], bare, league.probability[0, 1], decided])
    return _shares(*np.array(outcomes).T)


def largest_table_seconds() -> float:
    """Processor time from a full table's file to its JSON form."""
    random = np.random.default_rng(SEED)
    logits = random.normal(1, 0.3, (MAX_SYSTEMS, 1)) + random.normal(0, 0.6, MAX_CORPORA)
    scores = 100 / (1 + np.exp(-random.normal(logits, 0.2)))
    rows = (f"s{system},c{corpus},{score:.2f}\n" for (system, corpus), score in np.ndenumerate(scores))
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "scores.csv")
        file.write_text("system,corpus,score\n" + "".join(rows))
        start = time.process_time()
        evalsite.rank(file, technology="parsing").to_dict()
        return time.process_time() - start


def _league(metric: str, table: np.ndarray, cells: list[tuple[int, int]]) -> League:
    scores = [{"system": f"s{s}", "corpus": f"c{c}", "score": float(table[s, c])} for s, c in cells]
    return evalsite.rank(scores, technology="parsing", metric=metric).league


def _shares(truth: np.ndarray, bare: np.ndarray, chance: np.ndarray, decided: np.ndarray) -> dict[str, float]:
    """Pairs that truly tie have no right order. An answer of no order is half right."""
    kept = np.abs(truth) > 1e-12
    truth, bare, chance, decided = (each[kept] for each in (truth, bare, chance, decided))
    right = (1 + np.sign(chance - 0.5) * np.sign(truth)) / 2
    stated = np.maximum(chance, 1 - chance)
    bins = np.minimum((stated - 0.5) * 2 * BINS, BINS - 1).astype(int)
    return {
        "Bare means": float((1 + np.sign(bare) * np.sign(truth)).mean() / 2),
        "Right order": float(right.mean()),
        "Verdicts": float(decided.mean()),
        "Wrong verdicts": float((decided * (1 - right)).mean()),
        "Calibration error": float(np.abs(np.bincount(bins, stated - right)).sum() / len(right)),
    }


def main() -> None:
    print(f"\nleague: {TRIALS} tables, {PAIR_TRIALS} pairs of scores\n")
    print("| Metric | Treebanks | Bare means | Right order | Verdicts | Wrong verdicts | Calibration error |")
    print("|---|---|--:|--:|--:|--:|--:|")
    for metric in ("las", "upos"):
        rows = {"two scores alone": two_scores(metric, PAIR_TRIALS)}
        for treebanks in (3, 6, 12):
            rows[f"{treebanks} for each system"] = sparse_table(metric, treebanks, TRIALS)
        for name, shares in rows.items():
            print(
                f"| {metric.upper()} | {name} | {' | '.join(f'{share:.1%}' for share in shares.values())} |"
            )
    print(f"\n{MAX_SYSTEMS} systems on {MAX_CORPORA} corpora: {largest_table_seconds():.1f} s")
